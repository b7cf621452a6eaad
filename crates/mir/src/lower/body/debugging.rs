//! Tells a debugger of a function and its variables.
//!
//! Each variable opens a scope once it has its value. Where paths meet, the builder keeps the scope that they share,
//! so a variable is seen only where it has been given one.

use dino_diagnostics::Span;
use dino_nir::{DefKind, LocalId as VariableId};

use super::Lowerer;
use super::variables::Storage;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Captured,
    Parameter,
    Body,
}

impl Lowerer<'_, '_> {
    /// The code of `prim` and `std` has no source, so that a debugger steps over it.
    pub fn describe_function(&mut self, span: Span) {
        let (cx, def) = (&self.emit.cx, self.owner.def);
        let Some(sources) = cx.request.debug.filter(|_| !def.package.is_builtin()) else { return };
        let (path, kind) = (cx.program.names().unique_path(def), cx.program.names().def(def).kind);
        let role = match (self.origin, kind) {
            (Origin::Captured, _) => "::closure",
            (_, DefKind::Global) => "::initializer",
            _ => "",
        };
        // gdb finds a function only by its whole name.
        let name = Symbol::new(&format!("{}{role}", path.strip_prefix("package::").unwrap_or(&path)));
        let (file, line) = (Symbol(sources.path(span.file)), self.emit.code.position.line);
        let result = self.emit.cx.result_type(self.result);
        self.emit.code.body.source = Some(Source { name, file, line, result });
    }

    /// Follows the variable's first assignment.
    pub fn describe(&mut self, variable: VariableId) {
        let (ty, request) = (self.typed.locals[variable], self.emit.cx.request);
        let sources = request.debug.filter(|_| self.emit.code.body.source.is_some());
        let Some(name) = sources.and_then(|it| it.variable_name(self.nodes.locals[variable].span)) else { return };
        let cx = &mut *self.emit.cx;
        let (label, parts): (_, Operands) = match &self.variables[&variable] {
            &Storage::Cell(cell) => {
                let slots = cx.layouts.cell(ty).fields.remove(0);
                let label = cx.label(name, ty, Some(&slots));
                (Label { indirections: label.indirections + 1, ..label }, [cell].as_slice().into())
            }
            Storage::Locals(locals) => (cx.label(name, ty, None), locals.iter().map(|&local| local.into()).collect()),
            Storage::Fixed(parts) if request.optimize => (cx.label(name, ty, None), parts.clone()),
            // Nothing reads the copy, but it gives the line some code to stop at.
            Storage::Fixed(parts) => {
                (cx.label(name, ty, None), parts.iter().map(|&part| self.emit.code.variable(part).into()).collect())
            }
        };
        let code = &mut self.emit.code;
        if self.origin == Origin::Body {
            code.position.scope = code.body.open_scope(code.position);
            self.scopes.insert(variable, code.position.scope);
        }
        let (position, is_parameter) = (code.position, self.origin == Origin::Parameter);
        let parts = Some(parts).filter(|parts| !parts.is_empty());
        code.body.variables.push(Variable { label, position, is_parameter, is_kept: !request.optimize, parts });
    }

    /// Follows its assignment on a further path through its pattern.
    pub fn describe_again(&mut self, variable: VariableId) {
        let current = &mut self.emit.code.position.scope;
        *current = self.scopes.get(&variable).map_or(*current, |&scope| scope.max(*current));
    }

    /// The variables that `lower` declares are not seen after it.
    pub fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.emit.code.position.scope;
        let result = lower(self);
        self.emit.code.position.scope = outer;
        result
    }
}
