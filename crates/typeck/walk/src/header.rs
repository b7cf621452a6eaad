//! Reading the types that are written in a header.

use dino_diagnostics::Span;
use dino_nir::{DefId, Header, Signature, TypeId};
use dino_solver::Solver;
use dino_types::{Term, Terms};

use crate::walker::Walker;
use crate::written::Reading;
use crate::{Aliases, Rows, Scope, written};

pub struct HeaderReader<'a, 'n>(Walker<'a, 'n>);

impl<'a, 'n> HeaderReader<'a, 'n> {
    pub fn new(solver: &'a mut Solver<'n>, aliases: &'a Aliases, scope: Scope, header: &'a Header, rows: Rows) -> Self {
        Self(Walker::for_header(solver, scope, &header.code, Reading::new(aliases, rows)))
    }

    pub fn lower(&mut self, ty: TypeId) -> Term {
        written::lower(&mut self.0, ty)
    }

    pub fn params(&mut self, signature: &Signature) -> Terms {
        written::params(&mut self.0, signature)
    }

    pub fn expand_alias(&mut self, alias: DefId, args: &[Term], span: Span) -> Term {
        written::expand_alias(&mut self.0, alias, args, span)
    }

    /// Whether a record that was read ends with `..`.
    pub fn saw_row(&self) -> bool {
        self.0.reading.saw_row()
    }
}
