//! The syntax tree with names replaced by definitions.
