//! Decides which brackets are at fault, from how many of each kind there are and how they are indented.

use crate::token::{Kind, Token};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    /// An opener with no closer. It ends at the latest before a line with this indentation.
    Unclosed { indent: u16 },
    /// A closer with no opener.
    Stray,
    /// A closer of the wrong kind.
    Mismatched,
    /// A token that a `{` should come before.
    LacksBrace,
}

pub struct Survey<'t> {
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
    pub fn of(tokens: &'t [Token]) -> Vec<Option<Fault>> {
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
