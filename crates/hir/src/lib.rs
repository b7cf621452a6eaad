//! Types, and function instances typed with them.
