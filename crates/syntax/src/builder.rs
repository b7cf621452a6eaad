//! The grammar's state: the nodes made so far, and the errors, of which it drops those that follow from another.

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Span};

use crate::ast::*;
use crate::token::{Kind, Place, Source};
use crate::{advice, syntax_error};

pub struct Builder<'t> {
    pub source: &'t Source<'t>,
    pub nodes: Nodes,
    pub errors: Vec<Diagnostic>,
    /// How many errors have been met, those that were dropped included.
    pub faults: usize,
    /// How many forms that nest with no brackets are open.
    pub depth: usize,
    /// An operand that has been read already, for the expression parser to go on from.
    pub first_operand: Option<ExprId>,
    /// The text is typed at a prompt, so its end serves as a `;`.
    pub is_entry: bool,
    /// The first mistake is that the text ends.
    pub stops_short: bool,
    /// An error at a token before this one follows from the last.
    quiet_before: usize,
}

impl<'t> Builder<'t> {
    pub fn new(source: &'t Source<'t>) -> Self {
        let (nodes, errors, is_entry, stops_short) = Default::default();
        Self { source, nodes, errors, faults: 0, depth: 0, first_operand: None, is_entry, stops_short, quiet_before: 0 }
    }

    pub fn expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.nodes.exprs.alloc(Expr { kind, span })
    }

    pub fn pattern(&mut self, kind: PatternKind, span: Span) -> PatternId {
        self.nodes.patterns.alloc(Pattern { kind, span })
    }

    pub fn ty(&mut self, kind: TypeKind, span: Span) -> TypeId {
        self.nodes.types.alloc(Type { kind, span })
    }

    pub fn error_block(&mut self, span: Span) -> BlockId {
        let tail = Some(self.expr(ExprKind::Error, span));
        self.nodes.blocks.alloc(Block { statements: Vec::new(), tail, span })
    }

    /// Makes an expression an error, since what it was meant to be is not known.
    pub fn spoil(&mut self, expr: ExprId) {
        self.nodes.exprs[expr].kind = ExprKind::Error;
    }

    pub fn span_of(&self, expr: ExprId) -> Span {
        self.nodes[expr].span
    }

    pub fn name(&self, span: Span) -> Ident {
        Ident { name: Name::from(self.source.slice(span)), span }
    }

    /// The comments of `kind` between the token before `place` and `place`.
    pub fn docs_before(&self, place: Place, kind: CommentKind) -> Option<Docs> {
        let from = if place.index == 0 { 0 } else { place.previous().token().end };
        let comments = &self.source.comments;
        let mut docs = None::<Docs>;
        let between = comments[comments.partition_point(|comment| comment.span.start < from)..]
            .iter()
            .take_while(|comment| comment.span.end <= place.token().start);
        for &Comment { span, .. } in between.filter(|comment| comment.kind == kind) {
            let line = &self.source.slice(span)["///".len()..];
            docs = join_docs(docs, Some(Docs { text: line.strip_prefix(' ').unwrap_or(line).into(), span }));
        }
        docs
    }

    /// Reports a mistake that leaves no doubt about what follows it.
    pub fn report(&mut self, error: Diagnostic) {
        self.faults += 1;
        self.errors.push(error);
    }

    /// Reports a mistake at a token, unless it follows from another.
    pub fn report_at(&mut self, place: Place, error: impl FnOnce() -> Diagnostic) {
        self.stops_short |= self.faults == 0 && place.is(Kind::End);
        self.faults += 1;
        if place.index >= self.quiet_before && !place.token().quiet {
            self.errors.push(error());
        }
        self.quiet_through(place);
    }

    pub fn quiet_through(&mut self, place: Place) {
        self.quiet_before = self.quiet_before.max(place.index + 1);
    }

    /// Reports that `found` does not go on with what came before it.
    pub fn expected(&mut self, what: &str, found: Place) {
        self.report_at(found, || advice::advise(expectation(what, found), found));
    }

    /// The same, with help for when there is none more particular.
    pub fn expected_with_help(&mut self, what: &str, found: Place, help: &str) {
        self.report_at(found, || advice::advise(expectation(what, found).help(help), found));
    }

    /// Reports a `;` or `,` that is missing before `found`.
    pub fn missing_separator(&mut self, separator: Kind, what: &str, found: Place) {
        self.report_at(found, || {
            let error = advice::advise(expectation(what, found), found);
            if error.help.is_none() && (found.starts_line() || found.kind().ends_group()) {
                let shown = separator.describe();
                error.help(format!("add {shown}")).fix(found.previous().end(), shown.trim_matches('`'))
            } else {
                error
            }
        });
    }

    /// Reports that `found` cannot start what must come next.
    pub fn unexpected(&mut self, what: &str, found: Place, help: Option<&str>) {
        self.report_at(found, || {
            let message = format!("expected {what}, found {}", found.describe());
            let error = syntax_error(found.span(), message, format!("expected {what}"));
            advice::advise(Diagnostic { help: help.map(Into::into), ..error }, found)
        });
    }
}

pub fn join_docs(first: Option<Docs>, second: Option<Docs>) -> Option<Docs> {
    match (first, second) {
        (Some(first), Some(second)) => {
            Some(Docs { text: first.text + "\n" + &second.text, span: first.span.to(second.span) })
        }
        (first, second) => first.or(second),
    }
}

/// What is missing at the end of a line is shown there, and not on the next.
fn expectation(what: &str, found: Place) -> Diagnostic {
    let message = format!("expected {what}, found {}", found.describe());
    if found.starts_line() && found.index > 0 {
        syntax_error(found.previous().span(), message, format!("expected {what} after this"))
    } else {
        syntax_error(found.span(), message, format!("expected {what}"))
    }
}
