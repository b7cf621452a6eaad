//! Constraints that are stated by hand, with no program behind them.

mod joins;
mod overloads;

use std::rc::Rc;

use dino_diagnostics::{FileId, Span};
use dino_nir::{DefId, DefIndex, Number, PkgId};
use dino_resolve::{Layout, MemorySources, Resolver};
use dino_types::{Shape, Term};

use crate::*;

const REAL: Term = Term::number(Number::Real);
const HERE: Span = Span { file: FileId(0), start: 0, end: 0 };

/// Gives `test` a solver with an open frame. The function `n` has the signature at that position, whose last type is
/// its result; `ANY` stands for a type that is not written.
fn with_solver(signatures: &[&[Term]], test: impl FnOnce(&mut Solver, Origin)) {
    let resolver = Resolver::new(Rc::new(MemorySources::default()));
    for name in ["prim", "std"] {
        resolver.add_source(name.into(), Vec::new(), Layout::Package);
    }
    let items = Rc::new(Signatures(signatures.iter().map(|it| it.to_vec()).collect()));
    let mut solver = Solver::new(&resolver, items, Options::default());
    solver.open_frame(Purpose::Ground);
    test(&mut solver, Origin::at_item(PkgId::PRIM.root(), HERE));
}

const ANY: Term = Term::ERROR;

fn function(position: usize) -> DefId {
    DefId { package: PkgId(2), index: DefIndex(position as u32) }
}

struct Signatures(Vec<Vec<Term>>);

impl Items for Signatures {
    fn written(&self, solver: &mut Solver, def: DefId) -> Rc<Written> {
        let types = &self.0[def.index.0 as usize];
        let shape = solver.store.scratch(|store| {
            let terms: Vec<Term> =
                [Term::UNIT].iter().chain(types).map(|ty| if *ty == ANY { store.fresh() } else { *ty }).collect();
            store.shape(&terms)
        });
        Rc::new(Written { shape, arity: types.len() - 1, has_result: types.last() != Some(&ANY), ..Written::default() })
    }

    fn wins_over(&self, solver: &mut Solver, a: DefId, b: DefId) -> bool {
        overload::accepts_no_more(solver, a, b) && !overload::accepts_no_more(solver, b, a)
    }

    fn module_variable(&self, _: &mut Solver, _: DefId, _: dino_nir::Slot) -> Term {
        unreachable!("nothing is captured")
    }

    fn edition(&self) -> Edition {
        Edition::default()
    }

    fn known_scheme(&self, _: DefId) -> Option<Rc<Scheme>> {
        None
    }

    fn index_params(&self, _: DefId) -> Option<Vec<u32>> {
        None
    }

    fn recall(&self, _: &Solver, _: DefId, _: &dyn Fn(&Solver) -> crate::Question) -> Option<crate::Reply> {
        None
    }

    fn end_pass(&self, _: &Solver) {}

    fn callable(&self, _: &mut Solver, _: DefId) -> Option<Callable> {
        unreachable!("nothing is called")
    }

    fn scheme(&self, _: &mut Solver, _: DefId) -> Option<Rc<Scheme>> {
        unreachable!("nothing has a body")
    }

    fn data(&self, _: &mut Solver, _: DefId) -> Rc<Data> {
        unreachable!("there are no structs")
    }

    fn extended_type(&self, _: &mut Solver, _: DefId) -> Rc<Shape> {
        unreachable!("there are no methods")
    }

    fn members(&self, _: &mut Solver, _: MemberKey) -> Rc<[DefId]> {
        unreachable!("there are no methods")
    }

    fn extension_modules(&self, _: DefId) -> Rc<[DefId]> {
        unreachable!("there are no methods")
    }
}
