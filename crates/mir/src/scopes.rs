//! The tree of a body's scopes.

use crate::ir::*;

/// Back ends recurse over scopes, so variables past this depth share one.
const MAX_DEPTH: usize = 200;

/// A function with more scopes and variables loses them when it is inlined, or their number could double at each level.
const MAX_INLINED: usize = 200;

impl Body {
    /// The scope of a variable that is declared at `start`.
    pub(crate) fn open_scope(&mut self, start: Position) -> ScopeId {
        let outwards = std::iter::successors(Some(start.scope), |&scope| self.parent_scope(scope));
        if outwards.count() > MAX_DEPTH { start.scope } else { self.new_scope(Scope { start, inlined: None }) }
    }

    /// The innermost scope around both.
    pub(crate) fn common_scope(&self, mut a: ScopeId, mut b: ScopeId) -> ScopeId {
        while a != b {
            match self.parent_scope(a.max(b)).filter(|_| a.min(b) != ScopeId::FUNCTION) {
                Some(parent) => (a, b) = (a.min(b), parent),
                None => return ScopeId::FUNCTION,
            }
        }
        a
    }

    /// Takes over the scopes and variables of a function that is inlined at `call`. Gives what its positions become.
    pub(crate) fn adopt_scopes(&mut self, callee: &mut Body, call: Position) -> impl Fn(Position) -> Position + use<> {
        let is_described = callee.scopes.len() + callee.variables.len() <= MAX_INLINED;
        let own =
            callee.source.filter(|_| is_described).map(|it| self.new_scope(Scope { start: call, inlined: Some(it) }));
        let first = self.scopes.len() as u32;
        let moved = move |position: Position| match (position.scope, own) {
            _ if !is_described => call,
            (ScopeId::FUNCTION, None) => call,
            (ScopeId::FUNCTION, Some(scope)) => Position { scope, ..position },
            (ScopeId(scope), _) => Position { scope: ScopeId(first + scope), ..position },
        };
        if is_described {
            self.scopes.extend(callee.scopes.drain(..).map(|scope| Scope { start: moved(scope.start), ..scope }));
            self.variables.extend(callee.variables.drain(..).map(|it| Variable { position: moved(it.position), ..it }));
        }
        moved
    }

    fn new_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() as u32)
    }

    fn parent_scope(&self, scope: ScopeId) -> Option<ScopeId> {
        Some(self.scopes[scope.0.checked_sub(1)? as usize].start.scope)
    }
}
