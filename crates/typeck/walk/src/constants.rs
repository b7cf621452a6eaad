//! The integers that an expression can be, which decide what indexing a tuple gives.

use dino_arena::{Name, deep};
use dino_nir::{BinaryOp, Constant, DefId, ExprId, ExprKind, HeaderKind, Literal, LocalId, Names, TypeKind, UnaryOp};
use dino_solver::{Constants, members};
use dino_types::Term;
use rustc_hash::FxHashMap;

use crate::walker::Walker;

/// Those of the variables that are never reassigned.
#[derive(Default)]
pub struct KnownValues(FxHashMap<LocalId, Constants>);

impl KnownValues {
    pub fn note(&mut self, local: LocalId, constants: Constants) {
        if !matches!(constants, Constants::Any) {
            self.0.insert(local, constants);
        }
    }
}

/// The integers that a walked expression can be.
pub fn constants_of(walker: &Walker, expr: ExprId) -> Constants {
    branch_constants(walker, expr).unwrap_or(Constants::Any)
}

/// `None` for a branch that gives no value.
fn branch_constants(walker: &Walker, expr: ExprId) -> Option<Constants> {
    let either = |branches: &mut dyn Iterator<Item = ExprId>| {
        branches.filter_map(|branch| deep(|| branch_constants(walker, branch))).reduce(Constants::either)
    };
    Some(match &walker.code.exprs[expr].kind {
        _ if walker.tables.exprs[expr] == Term::NEVER => return None,
        ExprKind::Literal(Literal::Int(value, _)) => Constants::of_literal(*value),
        ExprKind::Local(local) => walker.constants.0.get(local).cloned().unwrap_or(Constants::Any),
        ExprKind::Const(def) => value_of(walker.solver.names, *def),
        ExprKind::Member { name, .. } => member_constant(walker, expr, name.name),
        ExprKind::Unary { op: UnaryOp::Neg, operand } => {
            Constants::One(0).combine(BinaryOp::Sub, deep(|| constants_of(walker, *operand)))
        }
        ExprKind::Unary { op: UnaryOp::Not, operand } => deep(|| constants_of(walker, *operand)).inverted(),
        // Only an operator of the user's takes integers of two types.
        ExprKind::Binary { op, left, right }
            if !matches!(op, BinaryOp::Shl | BinaryOp::Shr) && differ(walker, *left, *right) =>
        {
            Constants::Any
        }
        ExprKind::Binary { op, left, right } => match deep(|| constants_of(walker, *right)) {
            Constants::Any => Constants::Any,
            right => deep(|| constants_of(walker, *left)).combine(*op, right),
        },
        ExprKind::Block { tail: Some(tail), .. } => return deep(|| branch_constants(walker, *tail)),
        ExprKind::If { then, otherwise: Some(otherwise), .. } => {
            return either(&mut [*then, *otherwise].into_iter());
        }
        ExprKind::Match { arms, .. } => return either(&mut arms.iter().map(|arm| arm.value)),
        _ => Constants::Any,
    })
}

/// The value of `Type::NAME`, if it is an integer constant in the type's own module.
fn member_constant(walker: &Walker, expr: ExprId, name: Name) -> Constants {
    let ExprKind::Member { ty, .. } = walker.code.exprs[expr].kind else { return Constants::Any };
    let names = walker.solver.names;
    let owner = match walker.code.types[ty].kind {
        TypeKind::Named { def, .. } => Some(def),
        _ => walker.solver.store.head(walker.scope.owner).and_then(|head| walker.solver.lang.def_of(head)),
    };
    let extends_owner = |member: &DefId| {
        let header = members::owner_of(names, *member).map(|block| names.header(block));
        header.is_some_and(|header| match header.kind {
            HeaderKind::Impl { target } => {
                matches!(header.code.types[target].kind, TypeKind::Named { def, .. } if Some(def) == owner)
            }
            _ => false,
        })
    };
    let members = owner.map(|owner| names.members(names.def(owner).module, name)).unwrap_or_default();
    members.into_iter().find(extends_owner).map_or(Constants::Any, |constant| value_of(walker.solver.names, constant))
}

fn value_of(names: &dyn Names, constant: DefId) -> Constants {
    match names.header(constant).kind {
        HeaderKind::Const { value: Some(Constant::Int(value)), .. } => Constants::One(value),
        _ => Constants::Any,
    }
}

fn differ(walker: &Walker, left: ExprId, right: ExprId) -> bool {
    let [left, right] = [left, right].map(|operand| walker.solver.store.resolve(walker.tables.exprs[operand]));
    left != right && left.is_ground() && right.is_ground()
}
