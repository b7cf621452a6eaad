//! Paths of fields, such as `self.next`, and where a test has found them not to be nil.
//!
//! Unlike a variable, a field can change behind the test's back, so its type is not narrowed. See `insist`.

use dino_arena::{Arena, Name, id};
use dino_diagnostics::Span;
use dino_nir::{Code, DefId, ExprId, ExprKind, LocalId, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::Flow;
use crate::forms;
use crate::walker::Walker;

id!(pub PathId);

/// Empty for a body that has no use for it.
#[derive(Default)]
pub struct Paths {
    all: Arena<PathId, Path>,
    by_step: FxHashMap<Step, PathId>,
    of_expr: FxHashMap<ExprId, PathId>,
    /// The expressions that were walked where their paths had been found not to be nil.
    tested: FxHashSet<ExprId>,
}

struct Path {
    /// The path without its last field.
    base: Option<PathId>,
    /// Where its assignments start, in order.
    assignments: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Step {
    Local(LocalId),
    Global(DefId),
    Field(PathId, Name),
}

impl Paths {
    pub fn of(code: &Code) -> Self {
        let mut paths = Self::default();
        if !code.exprs.values().any(|expr| may_test_a_path(code, &expr.kind)) {
            return paths;
        }
        for (id, expr) in code.exprs.iter() {
            let path = match expr.kind {
                ExprKind::Local(local) => Some(paths.intern(Step::Local(local))),
                ExprKind::Global(def) => Some(paths.intern(Step::Global(def))),
                ExprKind::Field { base, name } => paths.at(base).map(|base| paths.intern(Step::Field(base, name.name))),
                ExprKind::Unwrap(operand) => paths.at(operand),
                ExprKind::Assign { place, .. } => {
                    paths.at(place).into_iter().for_each(|path| paths.all[path].assignments.push(expr.span.start));
                    None
                }
                _ => None,
            };
            paths.of_expr.extend(path.map(|path| (id, path)));
        }
        paths.all.values_mut().for_each(|path| path.assignments.sort_unstable());
        paths
    }

    pub fn is_tested(&self, expr: ExprId) -> bool {
        self.tested.contains(&expr)
    }

    fn at(&self, expr: ExprId) -> Option<PathId> {
        self.of_expr.get(&expr).copied()
    }

    fn intern(&mut self, step: Step) -> PathId {
        let base = if let Step::Field(base, _) = step { Some(base) } else { None };
        *self.by_step.entry(step).or_insert_with(|| self.all.alloc(Path { base, assignments: Vec::new() }))
    }

    /// The path, and each that it starts with.
    fn starts(&self, path: PathId) -> impl Iterator<Item = PathId> {
        std::iter::successors(Some(path), |path| self.all[*path].base)
    }
}

/// Notes in `flow` that `operand` is not nil, if it is a field on a path.
pub fn note_test(walker: &Walker, operand: ExprId, flow: &mut Flow) {
    if let ExprKind::Field { .. } = walker.code.exprs[operand].kind {
        add(flow, walker.paths.at(operand));
    }
}

/// Notes that a variable is not nil, though its type does not say so.
pub fn note_present(walker: &mut Walker, local: LocalId) {
    add(&mut walker.flow, walker.paths.by_step.get(&Step::Local(local)).copied());
}

pub fn note_read(walker: &mut Walker, expr: ExprId) {
    if !walker.flow.present.is_empty()
        && walker.paths.at(expr).is_some_and(|path| walker.flow.present.binary_search(&path).is_ok())
    {
        walker.paths.tested.insert(expr);
    }
}

/// For `base.name(…)`, where no expression stands for the field.
pub fn is_field_present(walker: &Walker, base: ExprId, name: Name) -> bool {
    let path = walker.paths.at(base).and_then(|base| walker.paths.by_step.get(&Step::Field(base, name)));
    path.is_some_and(|path| walker.flow.present.binary_search(path).is_ok())
}

pub fn note_assignment(walker: &mut Walker, place: ExprId) {
    let paths = &walker.paths;
    if let Some(assigned) = paths.at(place) {
        walker.flow.present.retain(|path| paths.starts(*path).all(|start| start != assigned));
    }
}

/// Forgets the paths that are assigned within `span`, or with no span anywhere.
pub fn forget_assigned(walker: &mut Walker, span: Option<Span>) {
    let (paths, (from, to)) = (&walker.paths, span.map_or((0, u32::MAX), |span| (span.start, span.end)));
    let is_assigned = |path: PathId| {
        let starts = &paths.all[path].assignments;
        starts.get(starts.partition_point(|start| *start < from)).is_some_and(|start| *start < to)
    };
    walker.flow.present.retain(|path| !paths.starts(*path).any(is_assigned));
}

/// Each list is sorted.
pub fn common(a: &[PathId], b: &[PathId]) -> Vec<PathId> {
    a.iter().copied().filter(|path| b.binary_search(path).is_ok()).collect()
}

fn add(flow: &mut Flow, path: Option<PathId>) {
    if let Some(path) = path
        && let Err(position) = flow.present.binary_search(&path)
    {
        flow.present.insert(position, path);
    }
}

fn may_test_a_path(code: &Code, kind: &ExprKind) -> bool {
    let tested = match *kind {
        ExprKind::Binary { op, left, right } => forms::compared_with_nil(code, op, left, right),
        ExprKind::Is { value, ty } => matches!(code.types[ty].kind, TypeKind::Nil).then_some(value),
        ExprKind::Match { subject, .. } => return matches!(code.exprs[subject].kind, ExprKind::Tuple(_)),
        _ => None,
    };
    tested.is_some_and(|operand| matches!(code.exprs[operand].kind, ExprKind::Field { .. }))
}
