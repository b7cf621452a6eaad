//! Tests of the whole crate: source text in, tree and errors out.
