//! Object code through LLVM.
