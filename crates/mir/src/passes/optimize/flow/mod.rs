//! Follows pointers and integers through the whole program, to find what its memory can hold.
//!
//! `pointers` sorts the objects into `regions`, so that two lists of one type are told apart unless some variable or
//! field can hold either. `integers` and `locals` then make a `graph` of how each integer follows from others, through
//! calls and through the fields and elements of each region. The `solver` gives each an interval, which `rewrite` puts
//! to use: the rows of `[[0; 9]; 9]` have the length 9 wherever they are read.

mod graph;
mod integers;
mod locals;
mod pointers;
mod regions;
mod rewrite;
mod solver;

use self::integers::Integers;
use self::pointers::Pointers;
use crate::ir::Target;
use crate::module::Module;
use crate::passes::survey;

/// The bodies must be clean, and need cleaning afterwards.
pub fn run(module: &mut Module, target: &Target) {
    let (pointers, live) = rayon::join(|| Pointers::of(module), || survey(&module.routines, locals::live_integers));
    let findings = Integers::solve(module, &pointers, live);
    rewrite::apply(module, &pointers, &findings, target);
}
