//! The warnings that find bugs: code that is well typed, and yet is unlikely to do what was meant.

mod defer;
mod fallback;
mod keys;
mod numbers;
mod question_dot;
mod results;

use dino_diagnostics::{Diagnostic, Span};
use dino_hir::{Ty, TypedBody};
use dino_nir::{Code, DefId, ExprId, LangItem};

use crate::Draft;

/// Of one instance of `item`. Those of several instances may be about the same place.
pub fn warnings(program: &dyn Draft, item: DefId, body: &TypedBody) -> Vec<Diagnostic> {
    let view = View { program, body, code: &body.body.code };
    let others = [question_dot::find, fallback::compared, numbers::find, defer::last_in_block, keys::without_hash];
    others.into_iter().flat_map(|find| find(view)).chain(results::dropped(view, item)).collect()
}

/// A body with its types.
#[derive(Clone, Copy)]
struct View<'a> {
    program: &'a dyn Draft,
    body: &'a TypedBody,
    code: &'a Code,
}

impl View<'_> {
    fn type_of(self, expr: ExprId) -> Option<Ty> {
        crate::body::known_type(self.program, self.body, expr)
    }

    fn lang_item(self, ty: Ty) -> Option<LangItem> {
        self.program.lang_item(ty)
    }

    fn span(self, expr: ExprId) -> Span {
        self.code.exprs[expr].span
    }

    /// Where to insert text after the expression.
    fn after(self, expr: ExprId) -> Span {
        let span = self.span(expr);
        Span { start: span.end, ..span }
    }
}
