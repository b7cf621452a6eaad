//! The Dino compiler.
