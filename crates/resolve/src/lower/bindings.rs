//! Opens a scope with the variables of a pattern, or of a list of parameters.

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::*;
use dino_syntax::ast;

use super::Lowerer;
use super::pattern::{Bindings, Patterns};

impl Lowerer<'_> {
    /// Lowers a pattern, and opens a scope with its variables.
    pub(super) fn binding_pattern(&mut self, pattern: ast::PatternId) -> (PatId, ScId) {
        let (pattern, bindings) = self.unopened_pattern(pattern);
        (pattern, self.open_bindings(bindings))
    }

    /// Lowers a pattern whose variables are not visible yet.
    pub(super) fn unopened_pattern(&mut self, pattern: ast::PatternId) -> (PatId, Bindings) {
        let mut patterns = Patterns::new(self);
        (patterns.pattern(pattern), patterns.bindings)
    }

    pub(super) fn open_bindings(&mut self, bindings: Bindings) -> ScId {
        let locals = self.declare(bindings);
        self.names.open_scope(ScopeKind::BlockVars(locals))
    }

    /// The name of `let name;`, which binds whatever else it may mean.
    pub(super) fn plain_binding(&mut self, name: Ident) -> (PatId, ScId) {
        let local = self.names.new_variable(&mut self.code, name);
        self.names.variables.make_visible(local);
        (self.add_pat(PatKind::Bind(local), name.span), self.names.open_scope(ScopeKind::BlockVars(vec![local])))
    }

    /// Lowers the patterns of a function's or closure's parameters, and opens its scope.
    pub(super) fn parameters(&mut self, params: &[ast::Param], type_params: Vec<Name>) -> Vec<PatId> {
        let mut patterns = Patterns::new(self);
        let lowered = params.iter().map(|param| patterns.parameter(param)).collect();
        let bindings = patterns.bindings;
        let params = self.declare(bindings);
        self.names.open_scope(ScopeKind::Function { type_params, params });
        lowered
    }

    pub(super) fn add_pat(&mut self, kind: PatKind, span: Span) -> PatId {
        self.code.pats.alloc(Pat { kind, span })
    }

    fn declare(&mut self, bindings: Bindings) -> Vec<LocalId> {
        bindings.into_locals().inspect(|local| self.names.variables.make_visible(*local)).collect()
    }
}
