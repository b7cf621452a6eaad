//! One walk over a body, which gives each expression a type and states what the types must satisfy.
//!
//! The walk decides nothing that a constraint could. It looks at what is already known only to save work, and to see
//! that a call does not return.

mod calls;
mod control;
mod expr;
mod flow;
mod literals;
mod pattern;
mod place;
mod tables;
mod types;
mod usage;

use std::rc::Rc;

use dino_diagnostics::{Diagnostic, Span};
use dino_nir::{Body, Code, DefId, DefKind, ExprId, Header, HeaderKind, LocalId, PatKind, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::{Loop, OpenJoin, Sink};
use self::flow::{Facts, Flow};
use self::pattern::Binding;
pub use self::tables::{Check, CheckKind, Tables};
pub use self::types::Rows;
use self::usage::Usage;
use crate::context::Infer;
use crate::items::SignatureTerms;
use crate::solve::{Constants, Goal, Origin};
use crate::types::{Term, Terms};

/// What the names of types mean in an item.
#[derive(Clone)]
pub struct Scope {
    pub item: DefId,
    pub generics: Terms,
    pub owner: Term,
}

pub struct Walker<'a, 'n> {
    infer: &'a mut Infer<'n>,
    scope: Scope,
    code: &'a Code,
    usage: Usage,
    tables: Tables,
    /// False for code that is typed but never run.
    runs: bool,
    /// The function's parameters and generics, which only a use may decide.
    inputs: Terms,
    order: u32,

    rows: Rows,
    pub saw_row: bool,
    expanding: Vec<types::Expansion>,

    flow: Flow,
    facts: Facts,
    joins: Vec<OpenJoin>,
    loops: Vec<Loop>,
    /// Where `return` goes: the function, then the closures being walked.
    results: Vec<Sink>,
    /// Variables declared with neither a type nor a value, until their first assignment.
    untyped: FxHashSet<LocalId>,
    params: Vec<LocalId>,
    receiver: Option<LocalId>,
    constants: FxHashMap<LocalId, Constants>,
    /// The values of arithmetic on integer literals alone.
    folded: FxHashMap<ExprId, i128>,
}

impl<'a, 'n> Walker<'a, 'n> {
    pub fn for_header(infer: &'a mut Infer<'n>, scope: Scope, code: &'a Code, rows: Rows) -> Self {
        let usage = Usage::of(infer.names, code, None);
        Self { runs: false, rows, ..Self::new(infer, scope, code, usage) }
    }

    /// Gives the body's types, and the parameters that are walkers if the function is recursive.
    pub fn walk_body(
        infer: &'a mut Infer<'n>,
        item: DefId,
        header: &Header,
        body: &'a Body,
        signature: &SignatureTerms,
    ) -> (Tables, Terms) {
        let (params, has_self, result) = match &header.kind {
            HeaderKind::Function(it) => (&it.params[..], it.has_self, it.result),
            HeaderKind::Const { ty, .. } | HeaderKind::Global { ty } => (&[][..], false, *ty),
            _ => (&[][..], false, None),
        };
        let result = result.filter(|ty| !matches!(header.code.types[*ty].kind, TypeKind::Infer));
        let is_function = infer.names.def(item).kind == DefKind::Function;
        let usage = Usage::of(infer.names, &body.code, Some(usage::Outcome { body, header, result, is_function }));
        let scope = Scope { item, generics: signature.generics().into(), owner: signature.owner() };
        let mut walker = Self { inputs: signature.inputs().into(), ..Self::new(infer, scope, &body.code, usage) };
        let is_generic = signature.inputs().iter().any(|input| !input.is_ground());
        let mut nil_tested = Terms::new();
        for (position, (pattern, ty)) in body.params.iter().zip(signature.params()).enumerate() {
            if let PatKind::Bind(local) = body.code.pats[*pattern].kind {
                let is_self = has_self && position == 0;
                walker.receiver = walker.receiver.or(is_self.then_some(local));
                walker.params.push(local);
                if is_generic && !body.code.locals[local].reassigned {
                    walker.constants.insert(local, Constants::Param(position as u32));
                }
                if !is_self && params[position].ty.is_none() {
                    nil_tested.extend(walker.prepare_walker_param(local, *ty));
                }
            }
            walker.irrefutable(*pattern, *ty, Binding::Exact);
        }
        let sink = match result {
            Some(ty) => Sink::Place(signature.result(), Some(header.code.types[ty].span)),
            None => walker.open_join(signature.result()),
        };
        walker.function_body(body.value, sink);
        walker.tables.keeps_miss = walker.usage.keeps_miss;
        (walker.tables, nil_tested)
    }

    fn new(infer: &'a mut Infer<'n>, scope: Scope, code: &'a Code, usage: Usage) -> Self {
        Self {
            infer,
            inputs: scope.generics.clone(),
            scope,
            code,
            usage,
            tables: Tables::new(code),
            runs: true,
            order: 0,
            rows: Rows::AsRequirements,
            saw_row: false,
            expanding: Vec::new(),
            flow: Flow::start(),
            facts: Facts::default(),
            joins: Vec::new(),
            loops: Vec::new(),
            results: Vec::new(),
            untyped: FxHashSet::default(),
            params: Vec::new(),
            receiver: None,
            constants: FxHashMap::default(),
            folded: FxHashMap::default(),
        }
    }

    /// Makes a parameter that is tested for nil and reassigned nilable; gives one that is only tested.
    fn prepare_walker_param(&mut self, local: LocalId, ty: Term) -> Option<Term> {
        if !self.usage.nil_tested.contains(&local) {
            return None;
        }
        if self.code.locals[local].reassigned {
            let nilable = self.infer.open_nil();
            self.infer.store.bind(ty, nilable, self.code.locals[local].span);
            return None;
        }
        self.infer.store.mark(ty, |var| var.patient = true);
        Some(ty)
    }

    fn span(&self, expr: ExprId) -> Span {
        self.code.exprs[expr].span
    }

    fn at(&mut self, span: Span) -> Origin {
        self.order += 1;
        Origin { span, item: self.scope.item, expr: None, guard: self.flow.guard, order: (0, self.order) }
    }

    /// The origin of a constraint that may find a callee for `expr`.
    fn site(&mut self, expr: ExprId) -> Origin {
        Origin { expr: self.runs.then_some(expr), ..self.at(self.span(expr)) }
    }

    fn require(&mut self, goal: Goal, inputs: &[Term], outputs: &[Term], at: Origin) {
        self.infer.require(goal, inputs, outputs, at);
        self.infer.propagate();
    }

    /// States a constraint with one output, which uses of it wait for.
    fn derive(&mut self, goal: Goal, inputs: &[Term], at: Origin) -> Term {
        let output = self.infer.store.patient();
        self.require(goal, inputs, &[output], at);
        output
    }

    fn convert(&mut self, from: Term, to: Term, span: Span, because: Option<Span>) {
        if from != to {
            let at = self.at(span);
            self.require(Goal::Convert(because), &[from, to], &[], at);
        }
    }

    /// Reports an error, unless the code proves dead.
    fn error(&mut self, diagnostic: Diagnostic) -> Term {
        let at = self.at(diagnostic.labels[0].span);
        self.require(Goal::Fail(Rc::new(diagnostic)), &[], &[], at);
        Term::ERROR
    }

    /// Leaves a check for when the types are known in full.
    fn check(&mut self, kind: CheckKind, terms: &[Term], span: Span) {
        self.tables.checks.push(Check { kind, terms: terms.into(), guard: self.flow.guard, span });
    }

    fn is_surely_live(&self) -> bool {
        self.infer.store.resolve(self.flow.guard) == Term::LIVE
    }
}
