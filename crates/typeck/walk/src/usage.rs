//! What the text of a body says before any type is known: where it looks for nil, and where it assigns.

use dino_diagnostics::Span;
use dino_nir::{
    Body, Code, DefId, ExprId, ExprKind, Header, HeaderKind, LangItem, LocalId, Names, PatId, PatKind, Statement,
    TypeId, TypeKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::forms::{as_local, compared_with_nil, has_nil_alternative, is_irrefutable};

#[derive(Default)]
pub struct Usage {
    /// The index expressions whose miss is a nil.
    pub keeps_miss: FxHashSet<ExprId>,
    /// The variables that are tested for nil and for nothing else that a type could be.
    pub nil_tested: FxHashSet<LocalId>,
    /// The variables that are called.
    pub called: FxHashSet<LocalId>,
    /// The variables that stand where an index would keep its miss.
    sought: FxHashSet<LocalId>,
    /// Each `let name = a[i]` with no written type.
    named_indexes: Vec<(LocalId, ExprId)>,
    /// For each variable, where its assignments start, in order.
    assignments: FxHashMap<LocalId, Vec<u32>>,
}

/// Where the value of a body goes.
pub struct Outcome<'a> {
    pub body: &'a Body,
    pub header: &'a Header,
    pub result: Option<TypeId>,
    pub is_function: bool,
}

struct Scan<'a> {
    names: &'a dyn Names,
    code: &'a Code,
    usage: Usage,
    /// The variables that stand left of `?`.
    tried: FxHashSet<LocalId>,
    makes_result: bool,
    /// The value of each `return`.
    returned: Vec<ExprId>,
    /// Each closure's body, and whether its written result admits nil.
    closures: Vec<(ExprId, bool)>,
}

impl Usage {
    #[inline(never)]
    pub fn of(names: &dyn Names, code: &Code, outcome: Option<Outcome>) -> Usage {
        if code.exprs.is_empty() {
            return Usage::default();
        }
        let (usage, tried, makes_result, returned, closures) = Default::default();
        let mut scan = Scan { names, code, usage, tried, makes_result, returned, closures };
        code.exprs.values().for_each(|expr| scan.expr(&expr.kind, expr.span));
        for ty in code.types.values() {
            if let TypeKind::TypeOf(operand) = ty.kind {
                scan.seek(operand);
            }
        }
        outcome.iter().for_each(|outcome| scan.tried_params(outcome));
        scan.results(outcome);
        scan.usage.keep_sought_misses();
        scan.usage.assignments.values_mut().for_each(|starts| starts.sort_unstable());
        scan.usage
    }

    /// Adds the tests that the functions which `item` uses make of its variables.
    pub fn add_capturing_functions(&mut self, names: &dyn Names, item: DefId, code: &Code) {
        let bound =
            code.pats.values().filter_map(|pat| if let PatKind::Bind(local) = pat.kind { Some(local) } else { None });
        let undecided =
            bound.filter(|local| code.locals[*local].reassigned).chain(self.named_indexes.iter().map(|it| it.0));
        let shared = undecided.filter(|local| code.locals[*local].shared.is_some());
        let own: FxHashMap<Span, LocalId> = shared.map(|local| (code.locals[local].span, local)).collect();
        if own.is_empty() {
            return;
        }
        let (module, is_script) = (names.def(item).module, names.header(item).is_script());
        let (mut pending, mut seen) = (vec![item], FxHashSet::from_iter([item]));
        while let Some(function) = pending.pop() {
            let inner = &names.body(function).code;
            let (usage, own) = (Usage::of(names, inner, None), |local: &LocalId| own.get(&inner.locals[*local].span));
            self.nil_tested.extend(usage.nil_tested.iter().filter_map(own));
            self.sought.extend(usage.sought.iter().filter_map(own));
            let may_capture = |def: &DefId| match &names.header(*def).kind {
                HeaderKind::Function(it) => it.link.is_none() && (is_script || !it.captures.is_empty()),
                _ => false,
            };
            for expr in inner.exprs.values() {
                let named = match &expr.kind {
                    ExprKind::Functions { set, .. } => set.to_vec(),
                    ExprKind::MethodCall { name, .. } | ExprKind::Member { name, .. } if is_script => {
                        names.members(module, name.name)
                    }
                    _ => continue,
                };
                pending.extend(
                    named
                        .into_iter()
                        .filter(|def| names.def(*def).module == module && seen.insert(*def) && may_capture(def)),
                );
            }
        }
        self.keep_sought_misses();
    }

    pub fn is_assigned_within(&self, local: LocalId, span: Span) -> bool {
        let starts = self.assignments.get(&local).map_or(&[][..], Vec::as_slice);
        starts.get(starts.partition_point(|start| *start < span.start)).is_some_and(|start| *start < span.end)
    }

    fn keep_sought_misses(&mut self) {
        let kept = self.named_indexes.iter().filter(|(local, _)| self.sought.contains(local));
        self.keeps_miss.extend(kept.map(|(_, index)| *index));
    }
}

impl Scan<'_> {
    fn expr(&mut self, kind: &ExprKind, span: Span) {
        let code = self.code;
        match kind {
            ExprKind::Coalesce { value, .. } | ExprKind::Optional { value, .. } => self.test(*value, true),
            ExprKind::Try(value) => {
                self.seek(*value);
                self.tried.extend(as_local(code, *value));
            }
            ExprKind::Variant(path) => {
                let parent = self.names.def(path.def).parent;
                self.makes_result |= parent.is_some() && parent == self.names.lang(LangItem::Result);
            }
            ExprKind::Is { value, ty } => self.test(*value, matches!(code.types[*ty].kind, TypeKind::Nil)),
            ExprKind::Binary { op, left, right } => {
                if let Some(operand) = compared_with_nil(code, *op, *left, *right) {
                    self.test(operand, true);
                }
            }
            ExprKind::Let { pattern, value } => self.test(*value, is_irrefutable(code, *pattern)),
            ExprKind::Match { subject, arms } => {
                if arms.iter().any(|arm| has_nil_alternative(code, arm.pattern)) {
                    self.test(*subject, true);
                }
                if let ExprKind::Tuple(elements) = &code.exprs[*subject].kind {
                    arms.iter().for_each(|arm| self.test_elements(elements, arm.pattern));
                }
            }
            ExprKind::Call { callee, args } => {
                self.usage.called.extend(as_local(code, *callee));
                if let (ExprKind::Functions { set, .. }, [operand]) = (&code.exprs[*callee].kind, &args[..])
                    && matches!(code.exprs[last_step(code, *operand)].kind, ExprKind::Index { .. } | ExprKind::Local(_))
                    && self.names.def(set[0]).lang == Some(LangItem::TypeName)
                {
                    self.seek(*operand);
                }
            }
            ExprKind::Assign { place, .. } => {
                if let ExprKind::Local(local) = code.exprs[*place].kind {
                    self.usage.assignments.entry(local).or_default().push(span.start);
                }
            }
            ExprKind::Block { statements, .. } => statements.iter().for_each(|statement| self.statement(statement)),
            ExprKind::Return(value) => self.returned.extend(value),
            ExprKind::Closure(closure) => {
                self.closures
                    .push((closure.body, closure.result.is_some_and(|ty| admits_nil(self.names, code, ty, 0))));
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let Statement::Let { pattern, ty, value: Some(value), otherwise, .. } = *statement else { return };
        let last = last_step(self.code, value);
        match (ty, otherwise, &self.code.pats[pattern].kind, &self.code.exprs[last].kind) {
            (_, Some(_), ..) => self.test(value, is_irrefutable(self.code, pattern)),
            (Some(ty), ..) if admits_nil(self.names, self.code, ty, 0) => self.seek(value),
            (None, _, PatKind::Bind(local), ExprKind::Index { .. }) => self.usage.named_indexes.push((*local, last)),
            _ => {}
        }
    }

    fn results(&mut self, outcome: Option<Outcome>) {
        let code = self.code;
        let admits = |it: &Outcome| it.result.is_some_and(|ty| admits_nil(self.names, &it.header.code, ty, 0));
        let own_admits_nil = outcome.as_ref().is_some_and(admits);
        let is_inferred = outcome.as_ref().is_some_and(|it| it.is_function && it.result.is_none());
        let mut results: Vec<_> = self.closures.iter().map(|(body, admits_nil)| (*body, Some(*admits_nil))).collect();
        results.extend(outcome.map(|it| (it.body.value, None)));
        for value in &self.returned {
            let (inner, span) = (code.exprs[*value].span, |body: ExprId| code.exprs[body].span);
            let around = self
                .closures
                .iter()
                .filter(|(body, _)| span(*body).start < inner.start && inner.end <= span(*body).end);
            results.push((*value, around.max_by_key(|(body, _)| span(*body).start).map(|(_, admits_nil)| *admits_nil)));
        }
        for (mut result, closure) in results {
            while let ExprKind::Block { tail: Some(tail), .. } = code.exprs[result].kind {
                result = tail;
            }
            let result = last_step(code, result);
            if closure.unwrap_or(own_admits_nil) {
                self.seek_in_branches(result);
            } else if closure.is_none() && is_inferred && matches!(code.exprs[result].kind, ExprKind::Index { .. }) {
                self.usage.keeps_miss.insert(result);
            }
        }
    }

    fn seek_in_branches(&mut self, result: ExprId) {
        let mut stack = vec![result];
        while let Some(expr) = stack.pop() {
            match &self.code.exprs[expr].kind {
                ExprKind::Block { tail, .. } => stack.extend(tail),
                ExprKind::If { then, otherwise: Some(otherwise), .. } => stack.extend([then, otherwise]),
                ExprKind::Match { arms, .. } => stack.extend(arms.iter().map(|arm| arm.value)),
                _ => self.seek(expr),
            }
        }
    }

    fn test(&mut self, operand: ExprId, is_for_nil: bool) {
        self.seek(operand);
        if let (ExprKind::Local(local), true) = (&self.code.exprs[operand].kind, is_for_nil) {
            self.usage.nil_tested.insert(*local);
        }
    }

    /// `match (a, b) { (nil, _) => … }` tests `a` for nil.
    fn test_elements(&mut self, elements: &[ExprId], pattern: PatId) {
        let code = self.code;
        match &code.pats[pattern].kind {
            PatKind::Or(alternatives) => {
                alternatives.iter().for_each(|it| dino_arena::deep(|| self.test_elements(elements, *it)));
            }
            PatKind::Tuple(parts) => {
                let tested = elements.iter().zip(parts).filter(|(_, part)| has_nil_alternative(code, **part));
                self.usage.nil_tested.extend(tested.filter_map(|(element, _)| as_local(code, *element)));
            }
            _ => {}
        }
    }

    /// `param?` tests for nil, unless the function deals in `Result`s.
    fn tried_params(&mut self, outcome: &Outcome) {
        let may_be_nil = outcome.result.is_none_or(|ty| admits_nil(self.names, &outcome.header.code, ty, 0));
        for param in outcome.body.params.iter().filter(|_| may_be_nil && !self.makes_result) {
            if let PatKind::Bind(local) = self.code.pats[*param].kind {
                self.usage.nil_tested.extend(self.tried.get(&local));
            }
        }
    }

    fn seek(&mut self, operand: ExprId) {
        let operand = last_step(self.code, operand);
        match self.code.exprs[operand].kind {
            ExprKind::Index { .. } => self.usage.keeps_miss.insert(operand),
            ExprKind::Local(local) => self.usage.sought.insert(local),
            _ => false,
        };
    }
}

/// In `a&.b[i]` the index stands where the whole chain does.
fn last_step(code: &Code, expr: ExprId) -> ExprId {
    if let ExprKind::Optional { rest, .. } = code.exprs[expr].kind { rest } else { expr }
}

fn admits_nil(names: &dyn Names, code: &Code, ty: TypeId, aliases_followed: u32) -> bool {
    // Only an alias that contains itself, which is an error, leads further.
    const MAX_ALIASES: u32 = 16;
    match &code.types[ty].kind {
        TypeKind::Nil => true,
        TypeKind::Union(members) => members.iter().any(|member| admits_nil(names, code, *member, aliases_followed)),
        TypeKind::Named { def, .. }
            if aliases_followed < MAX_ALIASES && names.def(*def).kind == dino_nir::DefKind::Alias =>
        {
            let header = names.header(*def);
            matches!(header.kind, HeaderKind::Alias(ty) if admits_nil(names, &header.code, ty, aliases_followed + 1))
        }
        _ => false,
    }
}
