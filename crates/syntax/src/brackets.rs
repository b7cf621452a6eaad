//! Pairs the brackets before parsing, so that the grammar can look past a pair, and recover at its end, in one step.
//!
//! Afterwards every bracket has a partner and none is nested too deep. Where the text's do not pair, the indentation
//! says which are at fault and where the missing ones belong.

use dino_diagnostics::Diagnostic;

use crate::token::{Kind, Source, Token};
use crate::{MAX_NESTING, nesting_error, syntax_error};

pub fn balance(source: &mut Source) -> Vec<Diagnostic> {
    if link(&mut source.tokens).is_some_and(|depth| depth <= MAX_NESTING) {
        return Vec::new();
    }
    let faults = Survey::of(&source.tokens);
    let (tokens, mut errors) = mend(source, &faults);
    source.tokens = tokens;
    if let Some(too_deep) = empty_the_deepest(&mut source.tokens) {
        errors = vec![nesting_error(source.span(too_deep.start, too_deep.end))];
    }
    link(&mut source.tokens);
    errors
}

/// Links each bracket to its partner, and if all have one gives their greatest depth.
pub fn link(tokens: &mut [Token]) -> Option<usize> {
    let mut open = Vec::new();
    let mut deepest = 0;
    for index in 0..tokens.len() {
        let kind = tokens[index].kind;
        if kind.opens() {
            open.push(index);
            deepest = deepest.max(open.len());
        } else if kind.closes() {
            let opener = open.pop().filter(|&opener| tokens[opener].kind.closer() == Some(kind))?;
            (tokens[opener].link, tokens[index].link) = (index as u32, opener as u32);
        }
    }
    open.is_empty().then_some(deepest)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fault {
    /// An opener with no closer. It ends at the latest before a line with this indentation.
    Unclosed { indent: u16 },
    /// A closer with no opener.
    Stray,
    /// A closer of the wrong kind.
    Mismatched,
    /// A token that a `{` should come before.
    LacksBrace,
}

/// Decides which tokens are at fault.
struct Survey<'t> {
    tokens: &'t [Token],
    faults: Vec<Option<Fault>>,
    open: Vec<Open>,
    /// For each kind of closer, the positions in `open` of the brackets that it would close.
    waiting: [Vec<usize>; Kind::COUNT],
    /// For each kind of closer, how many fewer there are than openers, leaving out the faults found so far.
    shortage: [i64; Kind::COUNT],
    /// For each closer seen, its opener.
    openers: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Open {
    index: usize,
    closer: Kind,
    /// The indentation where the statement or element that holds the opener starts.
    indent: u16,
}

impl<'t> Survey<'t> {
    fn of(tokens: &'t [Token]) -> Vec<Option<Fault>> {
        let mut survey = Survey {
            tokens,
            faults: vec![None; tokens.len()],
            open: Vec::new(),
            waiting: std::array::from_fn(|_| Vec::new()),
            shortage: [0; Kind::COUNT],
            openers: (0..tokens.len()).collect(),
        };
        for token in tokens {
            survey.shortage[token.kind.closer().unwrap_or(token.kind) as usize] +=
                if token.kind.opens() { 1 } else { -1 };
        }
        let mut indent = 0;
        for (index, token) in tokens.iter().enumerate() {
            let before = tokens[index.saturating_sub(1)].kind;
            if before.opens()
                || matches!(before, Kind::Semicolon | Kind::Comma | Kind::CloseBrace)
                || token.indent < indent
            {
                indent = token.indent;
            }
            if let Some(closer) = token.kind.closer() {
                survey.waiting[closer as usize].push(survey.open.len());
                survey.open.push(Open { index, closer, indent });
            } else if token.kind.closes() {
                indent = survey.close(index).map_or(indent, |open| open.indent);
            }
        }
        survey.abandon_from(0);
        survey.faults
    }

    fn close(&mut self, index: usize) -> Option<Open> {
        let token = self.tokens[index];
        let kind = token.kind as usize;
        if token.kind == Kind::CloseBrace && token.starts_line {
            while self.shortage[kind] > 0 && self.innermost_brace_is_indented_past(token.indent) {
                self.abandon_from(self.waiting[kind].last().copied()?);
            }
        }
        let barrier = self.waiting[Kind::CloseInterpolation as usize].last();
        let own = self.waiting[kind].last().filter(|&own| Some(own) >= barrier).copied();
        let top = self.open.last().copied();
        let is_spare = self.shortage[kind] < 0;
        let fault = match top {
            Some(top) if top.closer == token.kind => {
                let is_outdone = token.starts_line && token.indent > self.tokens[top.index].indent;
                (is_spare && is_outdone && token.kind == Kind::CloseBrace).then_some(Fault::Stray)
            }
            Some(top) if is_spare && self.shortage[top.closer as usize] > 0 => Some(Fault::Mismatched),
            _ => (own.is_none() || is_spare && token.kind != Kind::CloseBrace).then_some(Fault::Stray),
        };
        self.faults[index] = fault;
        if fault.is_some() {
            self.shortage[kind] += 1;
        }
        match fault {
            None => self.abandon_from(own? + 1),
            Some(Fault::Mismatched) => self.shortage[top?.closer as usize] -= 1,
            Some(_) => {
                if let Some(first) = self.start_of_braceless_body(index) {
                    (self.faults[first], self.faults[index], self.openers[index]) =
                        (Some(Fault::LacksBrace), None, first);
                }
                return None;
            }
        }
        let open = self.pop()?;
        self.openers[index] = open.index;
        Some(open)
    }

    fn innermost_brace_is_indented_past(&self, indent: u16) -> bool {
        let barrier = self.waiting[Kind::CloseInterpolation as usize].last();
        match &self.waiting[Kind::CloseBrace as usize][..] {
            [.., outer, inner] => Some(outer) > barrier && self.open[*inner].indent > indent,
            _ => false,
        }
    }

    /// The first of the indented lines that the `}` at `closer` ends, if the line before them could open a block.
    fn start_of_braceless_body(&self, closer: usize) -> Option<usize> {
        let brace = self.tokens[closer];
        if brace.kind != Kind::CloseBrace || !brace.starts_line {
            return None;
        }
        let floor = self.open.last().map_or(0, |open| open.index);
        let mut first = closer;
        while first > floor + 1 && self.tokens[first - 1].indent > brace.indent {
            first = self.openers[first - 1];
        }
        let head = self.tokens[first.checked_sub(1)?];
        let is_open_ended =
            !head.kind.opens() && !matches!(head.kind, Kind::Semicolon | Kind::Comma | Kind::CloseBrace);
        let starts_body = first < closer && self.tokens[first].starts_line && self.faults[first].is_none();
        (starts_body && is_open_ended && head.indent == brace.indent).then_some(first)
    }

    fn abandon_from(&mut self, position: usize) {
        while self.open.len() > position
            && let Some(open) = self.pop()
        {
            self.faults[open.index] = Some(Fault::Unclosed { indent: open.indent });
            self.shortage[open.closer as usize] -= 1;
        }
    }

    fn pop(&mut self) -> Option<Open> {
        let open = self.open.pop()?;
        self.waiting[open.closer as usize].pop();
        Some(open)
    }
}

/// Adds, changes and drops brackets until they pair.
fn mend(source: &Source, faults: &[Option<Fault>]) -> (Vec<Token>, Vec<Diagnostic>) {
    let mut mender = Mender { source, tokens: Vec::new(), errors: Vec::new(), open: Vec::new(), hush: false };
    for (index, &fault) in faults.iter().enumerate() {
        mender.close_unclosed_before(index, fault);
        mender.take(index, fault);
    }
    (mender.tokens, mender.errors)
}

struct Mender<'t> {
    source: &'t Source<'t>,
    tokens: Vec<Token>,
    errors: Vec<Diagnostic>,
    /// Each open bracket, and if it is unclosed the indentation that ends it.
    open: Vec<(usize, Kind, Option<u16>)>,
    /// The next token follows a mended place.
    hush: bool,
}

impl Mender<'_> {
    fn close_unclosed_before(&mut self, index: usize, fault: Option<Fault>) {
        let place = self.source.at(index);
        let mut reported = false;
        while let Some(&(opener, closer, Some(indent))) = self.open.last() {
            let opener = self.source.at(opener);
            let is_inline = !opener.next().starts_line();
            let ends_here = match place.kind() {
                Kind::Semicolon => {
                    closer == Kind::CloseParen
                        || is_inline && place.next().starts_line() && opener.opens_record()
                        || closer == Kind::CloseBracket && place.next().starts_line()
                }
                kind if kind.ends_group() => fault != Some(Fault::Stray),
                _ => place.starts_line() && place.token().indent <= indent,
            };
            if !ends_here {
                break;
            }
            // What was swallowed by text that has been reported is no new error.
            if !reported && !place.previous().is(Kind::Error) && !place.previous().previous().is(Kind::Error) {
                let message = format!("this {} is never closed", opener.kind().describe());
                self.errors.push(
                    syntax_error(opener.span(), message, "it is opened here")
                        .label(place.previous().span(), format!("expected {} after this", closer.describe()))
                        .help(format!("add the missing {}", closer.describe())),
                );
            }
            reported = true;
            self.open.pop();
            self.insert(closer);
        }
    }

    fn take(&mut self, index: usize, fault: Option<Fault>) {
        let place = self.source.at(index);
        let mut token = *place.token();
        match (fault, self.open.last()) {
            (Some(Fault::Stray), _) => {
                if !token.quiet && !self.hush {
                    let message = format!("this {} closes nothing", place.describe());
                    let error = syntax_error(place.span(), message, "no bracket is open for it");
                    self.errors.push(error.help("remove it, or add its opening bracket"));
                }
                return self.hush_line();
            }
            (Some(Fault::Mismatched), Some(&(opener, closer, _))) => {
                let message = format!("expected {}, found {}", closer.describe(), place.describe());
                self.errors.push(
                    syntax_error(place.span(), message, "the wrong kind of bracket")
                        .label(self.source.at(opener).span(), "to close this")
                        .help(format!("write {}", closer.describe()))
                        .fix(place.span(), closer.describe().trim_matches('`')),
                );
                token.kind = closer;
                self.hush_line();
            }
            (Some(Fault::LacksBrace), _) => {
                let head = place.previous();
                let error = syntax_error(head.span(), "expected `{` at the end of this line", "after this");
                self.errors.push(error.help("the `}` below has no `{`").fix(head.end(), " {"));
                self.open.push((index, Kind::CloseBrace, None));
                self.insert(Kind::OpenBrace);
            }
            _ => {}
        }
        // Where a bracket that holds no lines of its own should have ended is a guess.
        let is_guessed = |&(opener, _, indent): &(usize, Kind, Option<u16>)| {
            indent.is_some() && !self.source.at(opener).next().starts_line()
        };
        token.quiet |= std::mem::take(&mut self.hush) || self.open.last().is_some_and(is_guessed);
        self.tokens.push(token);
        if let Some(closer) = token.kind.closer() {
            let indent = if let Some(Fault::Unclosed { indent }) = fault { Some(indent) } else { None };
            self.open.push((index, closer, indent));
        } else if token.kind.closes() {
            self.open.pop();
        }
    }

    /// Adds a bracket of no width after the last token.
    fn insert(&mut self, kind: Kind) {
        if let Some(&last) = self.tokens.last() {
            self.tokens.push(Token { kind, starts_line: false, quiet: true, start: last.end, ..last });
        }
        self.hush = true;
    }

    /// Quiets the line so far, where the bracket that is really at fault may be, and the next token.
    fn hush_line(&mut self) {
        for token in self.tokens.iter_mut().rev() {
            if std::mem::replace(&mut token.quiet, true) || token.starts_line {
                break;
            }
        }
        self.hush = true;
    }
}

/// Replaces the contents of brackets that are nested too deep with an error token, and gives the first such bracket.
fn empty_the_deepest(tokens: &mut Vec<Token>) -> Option<Token> {
    let mut first = None;
    let mut depth = 0;
    for token in std::mem::take(tokens) {
        depth += usize::from(token.kind.opens());
        if depth <= MAX_NESTING {
            tokens.push(token);
        } else if depth == MAX_NESTING + 1 && token.kind.opens() {
            first.get_or_insert(token);
            tokens.push(Token { quiet: true, ..token });
            tokens.push(Token { kind: Kind::Error, starts_line: false, quiet: true, start: token.end, ..token });
        } else if depth == MAX_NESTING + 1 && token.kind.closes() {
            tokens.push(Token { quiet: true, ..token });
        }
        depth -= usize::from(token.kind.closes());
    }
    first
}
