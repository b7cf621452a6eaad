//! Places in the code that may help to explain a later error.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_nir::{DefId, Names};
use dino_types::Term;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

/// What reading a body shows. It is kept with the body's scheme, for a build that does not read the body.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Clue {
    /// A parameter with no written type is called.
    CalledParam {
        param: Span,
        call: Span,
    },
    /// An `e?`.
    Question(Span, Leaves),
    Unit(Span, UnitSource),
    /// A value of this type becomes a member of an inferred union.
    Member {
        item: DefId,
        member: Term,
        joined_at: Span,
    },
    /// An argument of a closure that has been called before.
    LaterClosureArg {
        arg: Span,
        first_call: Span,
        variable: Span,
    },
    /// The `a` of a condition `let x = a && b`, with the text that a comma would replace.
    BoundBeforeAnd {
        value: Span,
        and: Option<Span>,
    },
}

/// Each kind of [`Clue`] by what it is about. One is kept for each thing.
#[derive(Default)]
pub struct Clues {
    /// The index expressions that may give nil for a miss, to blame when that nil is not handled.
    pub(crate) kept_misses: FxHashSet<Span>,
    pub(crate) called_params: FxHashMap<Span, Span>,
    pub(crate) questions: FxHashMap<Span, Leaves>,
    pub(crate) units: FxHashMap<Span, UnitSource>,
    members: FxHashMap<(DefId, Term), Span>,
    later_closure_args: FxHashMap<Span, (Span, Span)>,
    bound_before_and: FxHashMap<Span, Option<Span>>,
}

/// What a `?` returns from.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Leaves {
    Function,
    Closure,
}

/// Why something that was meant to have a value gives `()`.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum UnitSource {
    Loop,
    IfWithNoElse,
    Semicolon,
}

impl Clues {
    pub fn add(&mut self, clue: Clue) {
        match clue {
            Clue::CalledParam { param, call } => _ = self.called_params.entry(param).or_insert(call),
            Clue::Question(expr, leaves) => _ = self.questions.insert(expr, leaves),
            Clue::Unit(span, source) => _ = self.units.entry(span).or_insert(source),
            Clue::Member { item, member, joined_at } => {
                let first = self.members.entry((item, member)).or_insert(joined_at);
                *first = joined_at.min(*first);
            }
            Clue::LaterClosureArg { arg, first_call, variable } => {
                self.later_closure_args.insert(arg, (first_call, variable));
            }
            Clue::BoundBeforeAnd { value, and } => _ = self.bound_before_and.insert(value, and),
        }
    }

    pub(crate) fn member_origin(&self, item: DefId, member: Term) -> Option<Span> {
        self.members.get(&(item, member)).copied()
    }

    /// A `?` that was meant to leave the function around its closure is a mistake whatever the caller passes.
    pub(crate) fn is_about_leaving_a_closure(&self, diagnostic: &Diagnostic) -> bool {
        let leaves = diagnostic.labels.first().and_then(|label| self.questions.get(&label.span));
        diagnostic.code == Code::TypeMismatch && leaves == Some(&Leaves::Closure)
    }

    /// Adds what is known of the place of a mismatch.
    pub(crate) fn explain(&self, names: &dyn Names, item: DefId, diagnostic: Diagnostic) -> Diagnostic {
        if let Some(and) = diagnostic.labels.first().and_then(|label| self.bound_before_and.get(&label.span))
            && matches!(diagnostic.code, Code::TypeMismatch | Code::MaybeNil)
        {
            let help =
                "`let` binds the value of the whole `&&`; put a comma between conditions: `if let x = f(), x > 0`";
            let diagnostic = Diagnostic { fix: None, ..diagnostic.help(help) };
            return and.iter().fold(diagnostic, |diagnostic, and| diagnostic.fix(*and, ", "));
        }
        let first_call = diagnostic.labels.first().and_then(|label| self.later_closure_args.get(&label.span));
        let Some((first_call, variable)) = first_call.filter(|_| diagnostic.code == Code::TypeMismatch) else {
            return diagnostic;
        };
        Diagnostic {
            labels: diagnostic.labels[..1].to_vec(),
            fix: names.closure_as_function(item, *variable),
            ..diagnostic
        }
        .label(*first_call, "this call has given the closure its type")
        .help("a closure has one type: to use it at several, make it a `fn`")
    }
}
