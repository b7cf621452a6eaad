//! Type inference and checking, an item at a time.
