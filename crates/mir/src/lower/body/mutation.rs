//! Finds which variables change, and which of those a closure must share and not copy.

use dino_arena::deep;
use dino_hir::TypedBody;
use dino_nir::{Code, ExprId, ExprKind, LocalId, Node, PatId, PatKind, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::layout::Layouts;

#[derive(Default)]
pub struct Mutation {
    /// Assigned, or changed in place.
    pub changed: FxHashSet<LocalId>,
    /// May change after a closure has captured them.
    pub shared: FxHashSet<LocalId>,
}

/// Visits expressions in the order of evaluation.
struct Walk<'a> {
    code: &'a Code,
    /// The variable that each assignment changes.
    targets: FxHashMap<ExprId, LocalId>,
    /// Counts the assignments so far.
    now: usize,
    /// When each loop or closure around the current expression began: what is in one can run many times.
    repeats: Vec<usize>,
    /// How many of `repeats` are around each variable's declaration.
    depths: FxHashMap<LocalId, usize>,
    first_capture: FxHashMap<LocalId, usize>,
    last_change: FxHashMap<LocalId, usize>,
}

impl Mutation {
    pub fn of(typed: &TypedBody, layouts: &mut Layouts) -> Self {
        let code = &typed.body.code;
        let target = |(id, expr): (ExprId, &dino_nir::Expr)| match expr.kind {
            ExprKind::Assign { place, .. } => Some((id, changed_variable(typed, layouts, place)?)),
            _ => None,
        };
        let targets: FxHashMap<_, _> = code.exprs.iter().filter_map(target).collect();
        let changed = targets.values().copied().collect();
        if targets.is_empty() || !code.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Closure(_))) {
            return Self { changed, ..Self::default() };
        }
        let (depths, first_capture, last_change) = Default::default();
        let mut walk = Walk { code, targets, now: 0, repeats: Vec::new(), depths, first_capture, last_change };
        walk.expr(typed.body.value);
        let changes_later = |(local, captured): &(&LocalId, &usize)| walk.last_change.get(local) > Some(captured);
        Self { changed, shared: walk.first_capture.iter().filter(changes_later).map(|it| *it.0).collect() }
    }
}

/// The variable that holds the place, if no reference is followed on the way.
fn changed_variable(typed: &TypedBody, layouts: &mut Layouts, mut place: ExprId) -> Option<LocalId> {
    loop {
        place = match typed.body.code.exprs[place].kind {
            ExprKind::Local(local) => return Some(local),

            ExprKind::Field { base, .. } | ExprKind::Index { base, .. } => {
                (!layouts.of(typed.exprs[base]).is_shared).then_some(base)?
            }
            _ => return None,
        };
    }
}

impl Walk<'_> {
    fn expr(&mut self, id: ExprId) {
        deep(|| match &self.code.exprs[id].kind {
            ExprKind::Assign { place, value, .. } => {
                self.all([*place, *value]);
                self.now += 1;
                self.last_change.extend(self.targets.get(&id).map(|&local| (local, self.now)));
            }
            ExprKind::Closure(closure) => {
                for local in &closure.captures {
                    // A capture in a loop comes before all of the loop's next round, unless the variable is new then.
                    let time = self.repeats.get(self.depths.get(local).copied().unwrap_or(0)).unwrap_or(&self.now);
                    self.first_capture.entry(*local).or_insert(*time);
                }
                self.repeated(closure.params.iter().map(|param| param.0), [closure.body]);
            }
            ExprKind::Loop { body, .. } => self.repeated([], [*body]),
            ExprKind::While { condition, body, .. } => self.repeated([], [*condition, *body]),
            ExprKind::For { pattern, iterable, body, .. } => {
                self.expr(*iterable);
                self.repeated([*pattern], [*body]);
            }
            ExprKind::Let { pattern, value } => {
                self.expr(*value);
                self.declare(*pattern);
            }
            ExprKind::Match { subject, arms } => {
                self.expr(*subject);
                for arm in arms {
                    self.declare(arm.pattern);
                    // A guard runs again for each alternative of its pattern.
                    self.repeated([], arm.guard);
                    self.expr(arm.value);
                }
            }
            ExprKind::Block { statements, tail, .. } => {
                statements.iter().for_each(|statement| self.statement(statement));
                self.all(*tail);
            }
            ExprKind::Repeat { value, count } => {
                self.expr(*count);
                self.repeated([], [*value]);
            }
            _ => self.code.each_child(Node::Expr(id), |child| {
                if let Node::Expr(operand) = child {
                    self.expr(operand);
                }
            }),
        })
    }

    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Let { pattern, value, otherwise, .. } => {
                self.all(value.into_iter().chain(otherwise));
                self.declare(pattern);
            }
            Statement::Expr(expr) | Statement::Defer(expr) => self.expr(expr),
        }
    }

    fn all(&mut self, exprs: impl IntoIterator<Item = ExprId>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn repeated(&mut self, patterns: impl IntoIterator<Item = PatId>, exprs: impl IntoIterator<Item = ExprId>) {
        self.repeats.push(self.now);
        patterns.into_iter().for_each(|pattern| self.declare(pattern));
        self.all(exprs);
        self.repeats.pop();
    }

    fn declare(&mut self, pattern: PatId) {
        if let PatKind::Bind(local) = self.code.pats[pattern].kind {
            self.depths.insert(local, self.repeats.len());
        }
        self.code.each_child(Node::Pat(pattern), |child| {
            if let Node::Pat(part) = child {
                deep(|| self.declare(part));
            }
        });
    }
}
