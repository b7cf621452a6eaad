//! Typed instances to machine-level functions with explicit memory.
