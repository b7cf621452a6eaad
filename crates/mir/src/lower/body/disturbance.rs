//! Tells whether a short piece of code is sure to leave the elements of some lists as they are.

use dino_diagnostics::FileId;
use dino_hir::{InstanceId, InstanceKind, Program, Role, Ty, TyKind, TypedBody};
use dino_nir::{ExprId, ExprKind, HeaderKind, Intrinsic, LangItem, Node, Special};
use rustc_hash::FxHashSet;

use crate::layout::Layouts;

/// With those of its callees. Longer code takes so long that a copy of the lists hardly counts.
const MAX_NODES: usize = 400;

const ROLES: [Role; 6] = [Role::Main, Role::Iterator, Role::Store, Role::ToStr, Role::ErrorToStr, Role::Matches];

pub struct Search<'a, 'p> {
    program: &'p dyn Program,
    layouts: &'a mut Layouts<'p>,
    /// The types of the lists.
    watched: &'a [Ty],
    entered: FxHashSet<InstanceId>,
    nodes: usize,
    /// Those of the callees whose bodies it has read.
    pub files: Vec<FileId>,
}

impl<'a, 'p> Search<'a, 'p> {
    pub fn new(program: &'p dyn Program, layouts: &'a mut Layouts<'p>, watched: &'a [Ty]) -> Self {
        Self { program, layouts, watched, entered: FxHashSet::default(), nodes: 0, files: Vec::new() }
    }

    /// That includes the closures and the named functions in it.
    pub fn is_harmless(&mut self, typed: &TypedBody, node: Node) -> bool {
        self.nodes += 1;
        let mut so_far = self.nodes <= MAX_NODES;
        if let (true, Node::Expr(expr)) = (so_far, node) {
            let mut calls = ROLES.iter().filter_map(|&role| typed.calls.get(&(expr, role)));
            so_far = self.shows_all_that_it_does(typed, expr) && calls.all(|call| self.is_harmless_call(call.callee));
        }
        typed.body.code.each_child(node, |child| so_far = so_far && self.is_harmless(typed, child));
        so_far
    }

    /// Whether its calls are all that could change a list.
    fn shows_all_that_it_does(&mut self, typed: &TypedBody, expr: ExprId) -> bool {
        let has = |role| typed.calls.contains_key(&(expr, role));
        let mut lang = |expr: ExprId| self.layouts.of(typed.exprs[expr]).lang;
        match typed.body.code.exprs[expr].kind {
            ExprKind::Call { .. } | ExprKind::MethodCall { .. } => has(Role::Main),
            ExprKind::Construct { .. } => !has(Role::Default(0)),
            // A key may have its own `hash` and `eq`.
            ExprKind::Map(_) | ExprKind::Set(_) => false,
            ExprKind::Index { base, .. } => lang(base) != Some(LangItem::Map),
            ExprKind::For { iterable, .. } => {
                matches!(lang(iterable), Some(LangItem::List | LangItem::Range | LangItem::Steps))
            }
            ExprKind::Assign { place, .. } => self.is_elsewhere(typed, place),
            _ => true,
        }
    }

    fn is_elsewhere(&mut self, typed: &TypedBody, mut place: ExprId) -> bool {
        while let ExprKind::Field { base, .. } | ExprKind::Index { base, .. } = typed.body.code.exprs[place].kind {
            let ty = typed.exprs[base];
            if self.watched.contains(&ty) || matches!(self.program.kind(ty), TyKind::Union(_)) {
                return false;
            }
            // An object changes apart from whatever refers to it.
            if self.layouts.of(ty).is_shared {
                break;
            }
            place = base;
        }
        true
    }

    fn is_harmless_call(&mut self, callee: InstanceId) -> bool {
        if !self.entered.insert(callee) {
            return true;
        }
        let instance = self.program.instance(callee);
        match &instance.kind {
            _ if self.program.kind(instance.result) == TyKind::Never => true,
            InstanceKind::Constructor(_) => true,
            InstanceKind::Body(def, typed) => {
                self.files.push(self.program.names().def(*def).span.file);
                self.is_harmless(typed, Node::Expr(typed.body.value))
            }
            InstanceKind::Extern(def) => {
                let HeaderKind::Function(function) = &self.program.names().header(*def).kind else { return false };
                let intrinsic = function.link.as_ref().and_then(|link| link.intrinsic);
                matches!(
                    intrinsic,
                    Some(Intrinsic::Scalar(..) | Intrinsic::Special(Special::BufferGet | Special::CastLike))
                )
            }
            _ => false,
        }
    }
}
