//! The rules that teach inference nothing, and so are checked on typed HIR: coverage, casts, formats, the ranges of
//! literals, what crosses to C or to another thread, and the order of globals. It also reads from typed HIR where the
//! cause of an error is, and finds the warnings that need types.

mod body;
mod coverage;
mod foreign;
mod globals;
mod numbers;
mod origin;
mod refusal;
mod sending;
mod sharing;
mod warnings;

use dino_diagnostics::Diagnostic;
use dino_hir::{Instance, InstanceId, InstanceKind, Program, Protocol, Ty, TyKind, TypedBody};
use dino_nir::{DefId, ExprId, LangItem, PkgId};

pub use body::check_body;
pub use globals::{GlobalOrder, cyclic_globals, in_order_of_initialization, order_globals, place_of_global};
pub use origin::{with_member_origin, with_missed_member, with_origin, with_returned_nil};
pub use warnings::warnings;

/// A program that may have errors.
pub trait Draft: Program {
    /// Whether the type stands for one that an error has hidden, or holds such a one. Nothing is said of it.
    fn has_error(&self, ty: Ty) -> bool;

    /// What an instance is of, which is known without solving it.
    fn item(&self, instance: InstanceId) -> Option<DefId>;

    /// The method that the type uses for a protocol, unless that is derived or is the standard library's.
    fn own_method(&self, ty: Ty, protocol: Protocol) -> Option<DefId>;

    fn lang_item(&self, ty: Ty) -> Option<LangItem> {
        if let TyKind::Named(def, _) = self.kind(ty) { self.names().def(def).lang } else { None }
    }

    fn is_result(&self, ty: Ty) -> bool {
        self.lang_item(ty) == Some(LangItem::Result)
    }

    fn may_be_nil(&self, ty: Ty) -> bool {
        self.kind(ty).members(ty).last().is_some_and(|last| self.kind(*last) == TyKind::Nil)
    }
}

/// The errors of an instance. Each is in the code of the instance's own item.
pub fn check_instance(program: &dyn Draft, instance: &Instance) -> Vec<Diagnostic> {
    match &instance.kind {
        InstanceKind::Body(_, body) => check_body(program, body),
        InstanceKind::Extern(def) => foreign::check_signature(program, *def, instance),
        InstanceKind::Declared(_)
        | InstanceKind::Constructor(_)
        | InstanceKind::Derived { .. }
        | InstanceKind::Dispatch(_)
        | InstanceKind::Virtual(_)
        | InstanceKind::Implementation(_) => Vec::new(),
    }
}

/// The errors of the expression `call` of `body`, which calls or mentions a function that has rules of its own.
pub fn check_call(program: &dyn Draft, callee: &Instance, body: &TypedBody, call: ExprId) -> Vec<Diagnostic> {
    match callee.kind {
        InstanceKind::Extern(_) => Vec::from_iter(
            foreign::check_callbacks(program, callee, &body.body, call)
                .or_else(|| refusal::check(program, callee, &body.body, call)),
        ),
        _ if let Some(def) = callee.item().filter(|def| def.package == PkgId::STD) => {
            match program.names().def(def).lang {
                Some(LangItem::RunsInParallel) => sharing::plain_writes(program, def, body, call),
                Some(LangItem::Sends) => Vec::from_iter(sending::check(program, callee.type_args[0], &body.body, call)),
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}
