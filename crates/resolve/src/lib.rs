//! Name resolution, an item at a time, and the lints.
