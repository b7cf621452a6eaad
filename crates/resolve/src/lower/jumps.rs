//! Where `break`, `continue`, `return` and `?` can go, and the errors for those that can go nowhere.

use std::mem;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, Span, closest};
use dino_nir::{Ident, LoopId};

#[derive(Default)]
pub(super) struct Jumps {
    inside: Inside,
    /// The open loops of the innermost function or closure, outermost first.
    loops: Vec<OpenLoop>,
    /// Whether there is a loop around the innermost closure.
    has_cut_loop: bool,
    loops_made: u32,
}

/// What the code is directly in.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Inside {
    /// A header, a default, or the value of a constant or a global.
    #[default]
    NoFunction,
    /// Or a closure.
    Function,
    Defer,
}

#[derive(Clone, Copy)]
struct OpenLoop {
    id: LoopId,
    label: Option<Name>,
    takes_value: bool,
}

/// Its error is not reported yet.
pub(super) type Checked<T> = Result<T, Box<Diagnostic>>;

impl Jumps {
    /// Goes into code from which no loop can be left. It gives what [`Jumps::leave`] takes.
    pub fn enter(&mut self, inside: Inside) -> Self {
        let has_cut_loop = self.has_cut_loop || !self.loops.is_empty();
        mem::replace(self, Self { inside, loops: Vec::new(), has_cut_loop, loops_made: self.loops_made })
    }

    pub fn leave(&mut self, outside: Self) {
        *self = Self { loops_made: self.loops_made, ..outside };
    }

    pub fn enter_loop(&mut self, label: Option<Ident>, takes_value: bool) -> LoopId {
        let id = LoopId(self.loops_made);
        self.loops_made += 1;
        self.loops.push(OpenLoop { id, label: label.map(|label| label.name), takes_value });
        id
    }

    pub fn leave_loop(&mut self) {
        self.loops.pop();
    }

    /// `what` is `return` or `?`, in backquotes.
    pub fn check_return(&self, what: &str, span: Span) -> Checked<()> {
        let error = match self.inside {
            Inside::Function => return Ok(()),
            Inside::Defer => leaves_defer(what, span),
            Inside::NoFunction => Diagnostic::error(Code::Syntax, format!("{what} is outside any function"))
                .label(span, "there is nothing to return from")
                .help("move this code into a function, and call that"),
        };
        Err(error.into())
    }

    pub fn continued(&self, label: Option<Ident>, span: Span) -> Checked<LoopId> {
        Ok(self.target("continue", label, span)?.id)
    }

    pub fn broken(&self, label: Option<Ident>, has_value: bool, span: Span) -> Checked<LoopId> {
        let target = self.target("break", label, span)?;
        if has_value && !target.takes_value {
            let error = Diagnostic::error(Code::TypeMismatch, "only a `loop` can be left with a value")
                .label(span, "this leaves a `while` or a `for`, which gives `()`")
                .help("assign the value to a variable before `break`, or use `loop`");
            return Err(error.into());
        }
        Ok(target.id)
    }

    fn target(&self, keyword: &str, label: Option<Ident>, span: Span) -> Checked<OpenLoop> {
        let target = self.loops.iter().rfind(|open| label.is_none_or(|label| open.label == Some(label.name)));
        target.copied().ok_or_else(|| self.no_target(keyword, label, span).into())
    }

    fn no_target(&self, keyword: &str, label: Option<Ident>, span: Span) -> Diagnostic {
        if self.inside == Inside::Defer && self.has_cut_loop {
            return leaves_defer(&format!("`{keyword}`"), span);
        }
        let error = match label {
            Some(label) => {
                Diagnostic::error(Code::UnresolvedName, format!("no loop here is labelled `'{}`", label.name))
                    .label(label.span, "unknown label")
            }
            None => {
                Diagnostic::error(Code::Syntax, format!("`{keyword}` is outside any loop")).label(span, "not in a loop")
            }
        };
        let labels = self.loops.iter().filter_map(|open| Some(open.label?.as_str()));
        match (label.and_then(|label| closest(&label.name, labels)), label) {
            (Some(near), _) => error.help(format!("did you mean `'{near}`?")),
            _ if self.has_cut_loop => {
                error.help("a closure cannot leave a loop around it; `return` leaves the closure")
            }
            (_, Some(label)) => error.help(format!("label the loop: `'{}: loop {{ … }}`", label.name)),
            _ => error.help("`return` leaves a function"),
        }
    }
}

fn leaves_defer(what: &str, span: Span) -> Diagnostic {
    let help = match what {
        "`?`" => "leave the `?` out to drop the error, or handle it with `match` or `!`",
        _ => "put what follows under an `if`, or move the code into a function and defer a call of that",
    };
    Diagnostic::error(Code::Syntax, format!("{what} cannot leave a `defer`"))
        .label(span, "this runs when the block is being left already")
        .help(help)
}
