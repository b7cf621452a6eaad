//! What a channel cannot carry to another thread.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Definition, Ty, TyKind};
use dino_nir::{Body, ExprId, ExprKind, LangItem};
use rustc_hash::FxHashSet;

use crate::Draft;

/// A generic type can hold ever larger types of itself, so the search needs an end.
const MAX_TYPES: usize = 100_000;

/// `call` sends a value of the type `sent`.
pub fn check(program: &dyn Draft, sent: Ty, body: &Body, call: ExprId) -> Option<Diagnostic> {
    let (part, what) = unsendable_part(program, sent)?;
    let exprs = &body.code.exprs;
    let value = match &exprs[call].kind {
        ExprKind::MethodCall { args, .. } | ExprKind::Call { args, .. } => args.last().copied().unwrap_or(call),
        _ => call,
    };
    let label = match part == sent {
        true => format!("this is {what}"),
        false => format!("this holds a `{}`, which is {what}", program.type_name(part)),
    };
    let message = format!("`{}` cannot be sent to another thread", program.type_name(sent));
    Some(
        Diagnostic::error(Code::NotSendable, message).label(exprs[value].span, label).help(
            "send plain data that says what to do; what is made before `parallel::run` can be read by every thread",
        ),
    )
}

fn unsendable_part(program: &dyn Draft, whole: Ty) -> Option<(Ty, &'static str)> {
    let (mut pending, mut seen) = (vec![whole], FxHashSet::default());
    while let Some(ty) = pending.pop().filter(|_| seen.len() < MAX_TYPES) {
        if program.has_error(ty) || !seen.insert(ty) {
            continue;
        }
        match program.kind(ty) {
            TyKind::Function(..) => return Some((ty, "a function")),
            TyKind::Tuple(parts) | TyKind::Union(parts) => pending.extend(parts.iter().rev()),
            TyKind::Record(fields) => pending.extend(fields.iter().rev().map(|field| field.1)),
            TyKind::Named(_, args) => match (program.lang_item(ty), &*program.definition(ty)) {
                (Some(LangItem::Unsendable), _) => return Some((ty, "bound to the thread that has it")),
                (Some(LangItem::Pointer | LangItem::Callback), _) => return Some((ty, "a pointer")),
                (Some(LangItem::Iter), _) => return Some((ty, "made of a function")),
                (_, Definition::Interface { .. }) => return Some((ty, "an interface")),
                (_, Definition::Struct { fields, .. }) => pending.extend(fields.iter().rev().map(|field| field.1)),
                (_, Definition::Enum(variants)) => {
                    pending.extend(variants.iter().flat_map(|variant| &variant.fields).rev().map(|field| field.1))
                }
                (_, Definition::Primitive) => pending.extend(args.iter()),
            },
            TyKind::Never | TyKind::Nil | TyKind::Bool | TyKind::Char | TyKind::Number(_) => {}
        }
    }
    None
}
