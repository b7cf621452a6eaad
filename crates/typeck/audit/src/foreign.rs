//! What can cross to C: which types, and which functions as callbacks.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{Definition, Instance, InstanceKind, MAX_C_SCALARS, Ty, TyKind};
use dino_nir::{Body, DefId, ExprId, ExprKind, HeaderKind, Intrinsic, LangItem, Names, Signature, Special};

use crate::Draft;

/// A value struct that is nested deeper contains itself, which is reported where it is declared.
const MAX_DEPTH: usize = 10_000;

/// What the checker asks of a function with no body.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    /// It is C's.
    Call,
    /// `ffi::callback`, which takes a function.
    Callback,
    /// It reads, writes or measures memory of its first generic type.
    Memory,
}

/// Why a type has no form in C.
enum Refusal {
    Type(Ty),
    Field { owner: Ty, ty: Ty },
    TooLarge(Ty),
}

/// The errors in the types of an instance that has no body.
pub fn check_signature(program: &dyn Draft, def: DefId, instance: &Instance) -> Vec<Diagnostic> {
    let (names, params) = (program.names(), &instance.params);
    let (header, at_name) = (names.header(def), names.def(def).span);
    let mut found: Vec<(Result<(), Refusal>, Span)> = Vec::new();
    match (use_of(names, def), &header.kind) {
        (Some(Use::Memory), _) => found.push((c_data(program, instance.type_args[0]), at_name)),
        (Some(Use::Callback), _) if is_function(program, params[0]) => {
            found.push((c_parameter(program, params[0], false), at_name))
        }
        (Some(Use::Callback), _) => return vec![not_a_name(at_name)],
        (Some(Use::Call), HeaderKind::Function(signature)) => {
            for (index, (ty, written)) in params.iter().zip(&signature.params).enumerate() {
                found.push((c_parameter(program, *ty, index > 0 && index + 1 == params.len()), written.span));
            }
            found.push((c_result(program, instance.result), at_name));
        }
        _ => {}
    }
    found.into_iter().filter_map(|(outcome, span)| Some(refuse(program, outcome.err()?, span))).collect()
}

/// C is given only the address of code, so where a function with no body takes a function, each call must name one.
pub fn check_callbacks(program: &dyn Draft, callee: &Instance, body: &Body, call: ExprId) -> Option<Diagnostic> {
    let InstanceKind::Extern(def) = callee.kind else { return None };
    let mut functions = (0..callee.params.len()).filter(|&index| is_function(program, callee.params[index])).peekable();
    functions.peek().and_then(|_| use_of(program.names(), def)).filter(|it| *it != Use::Memory)?;
    let exprs = &body.code.exprs;
    let is_name = |arg: ExprId| matches!(exprs[arg].kind, ExprKind::Functions { .. } | ExprKind::Member { .. });
    let wrong = match &exprs[call].kind {
        ExprKind::Call { args, .. } => {
            functions.find_map(|index| args.get(index).copied().filter(|&it| !is_name(it)))?
        }
        // The C function is itself used as a value, so its arguments are not known.
        _ => call,
    };
    Some(not_a_name(exprs[wrong].span))
}

fn use_of(names: &dyn Names, def: DefId) -> Option<Use> {
    let HeaderKind::Function(Signature { link: Some(link), .. }) = &names.header(def).kind else { return None };
    match link.intrinsic {
        _ if !def.package.is_builtin() => Some(Use::Call),
        Some(Intrinsic::Special(Special::FfiCallback)) => Some(Use::Callback),
        Some(Intrinsic::Special(Special::FfiSizeOf | Special::FfiLoad | Special::FfiStore)) => Some(Use::Memory),
        _ => None,
    }
}

fn c_parameter(program: &dyn Draft, ty: Ty, may_be_variadic: bool) -> Result<(), Refusal> {
    match program.kind(ty) {
        TyKind::Never => Ok(()),
        TyKind::Function(params, result) => {
            params.iter().try_for_each(|param| c_data(program, *param))?;
            c_result(program, result)
        }
        TyKind::Named(_, args) if may_be_variadic && is_variadic(program, ty) => {
            let types = if let TyKind::Tuple(types) = program.kind(args[0]) { types } else { args };
            match types.iter().find(|value| !is_c_scalar(program, **value)) {
                Some(&value) => Err(Refusal::Field { owner: ty, ty: value }),
                None if types.len() > MAX_C_SCALARS => Err(Refusal::TooLarge(ty)),
                None => Ok(()),
            }
        }
        _ => c_data(program, ty),
    }
}

fn c_result(program: &dyn Draft, ty: Ty) -> Result<(), Refusal> {
    match program.kind(ty) {
        TyKind::Never => Ok(()),
        TyKind::Tuple(elements) if elements.is_empty() => Ok(()),
        _ => c_data(program, ty),
    }
}

/// A scalar, or a value struct of such data, in which a tuple of one type stands for an array.
fn c_data(program: &dyn Draft, whole: Ty) -> Result<(), Refusal> {
    let (mut pending, mut scalars) = (vec![(whole, None, 0)], 0);
    while let Some((ty, owner, depth)) = pending.pop().filter(|it| it.2 < MAX_DEPTH) {
        if is_c_scalar(program, ty) {
            scalars += 1;
            if scalars > MAX_C_SCALARS {
                return Err(Refusal::TooLarge(whole));
            }
            continue;
        }
        let (parts, parts_owner) = match program.kind(ty) {
            TyKind::Tuple(types) if owner.is_some() && types.iter().all(|it| *it == types[0]) => {
                (types.to_vec(), owner)
            }
            // The fields of the standard library's other value structs are its own business.
            TyKind::Named(def, _)
                if let Definition::Struct { is_value: true, fields } = &*program.definition(ty)
                    && (!def.package.is_builtin() || program.lang_item(ty) == Some(LangItem::Complex)) =>
            {
                (fields.iter().map(|(_, field)| *field).collect(), Some(ty))
            }
            _ => (Vec::new(), None),
        };
        if parts.is_empty() {
            return Err(owner.map_or(Refusal::Type(ty), |owner| Refusal::Field { owner, ty }));
        }
        pending.extend(parts.into_iter().rev().map(|part| (part, parts_owner, depth + 1)));
    }
    Ok(())
}

fn is_c_scalar(program: &dyn Draft, ty: Ty) -> bool {
    program.has_error(ty)
        || matches!(program.kind(ty), TyKind::Bool | TyKind::Char | TyKind::Number(_))
        || program.lang_item(ty).is_some_and(LangItem::is_ffi_scalar)
}

fn is_function(program: &dyn Draft, ty: Ty) -> bool {
    matches!(program.kind(ty), TyKind::Function(..))
}

fn is_variadic(program: &dyn Draft, ty: Ty) -> bool {
    program.lang_item(ty) == Some(LangItem::Variadic)
}

fn refuse(program: &dyn Draft, refusal: Refusal, span: Span) -> Diagnostic {
    let cannot_cross =
        |ty| Diagnostic::error(Code::TypeMismatch, format!("`{}` cannot cross to C", program.type_name(ty)));
    match refusal {
        Refusal::Type(ty) => cannot_cross(ty).label(span, "C has no such type").help(instead_of(program, ty)),
        Refusal::Field { owner, ty } => {
            let help =
                if is_variadic(program, owner) { "only numbers and pointers can" } else { instead_of(program, ty) };
            cannot_cross(owner).label(span, format!("it holds a `{}`", program.type_name(ty))).help(help)
        }
        Refusal::TooLarge(ty) => {
            let message = format!("`{}` is too large to cross to C", program.type_name(ty));
            Diagnostic::error(Code::Limit, message)
                .label(span, format!("it has more than {MAX_C_SCALARS} numbers and pointers"))
                .help("keep it in a `Ptr<u8>`, and reach its parts with `offset` and `cast`")
        }
    }
}

fn instead_of(program: &dyn Draft, ty: Ty) -> &'static str {
    match (program.lang_item(ty), program.kind(ty)) {
        (Some(LangItem::Str), _) => "use a `std::ffi::Ptr<u8>`: `ffi::c_str` makes one, and `ffi::read_str` reads one",
        (Some(LangItem::Variadic), _) => "a `Variadic` is only the last parameter of a C function, and not its first",
        (Some(LangItem::Bstr | LangItem::List), _) => "use a `std::ffi::Ptr`: `ffi::buffer` gives one to the elements",
        (_, TyKind::Never) => "nothing tells what the pointer points to: write its type",
        (_, TyKind::Tuple(elements)) if elements.is_empty() => {
            "`()` is only a result, or what a `Ptr` points to until it is cast"
        }
        (_, TyKind::Function(..)) => {
            "a function is only a parameter of a C function; elsewhere use `std::ffi::Callback`"
        }
        (_, TyKind::Union(_)) => "C has no nil: a `std::ffi::Ptr` can be null, and for an enum or a union use a number",
        (_, TyKind::Tuple(_)) => "use a `value struct`; a tuple of one type stands for an array only as a field of one",
        _ => "use a number, a `bool`, a `std::ffi::Ptr`, or a `value struct` with fields of these",
    }
}

fn not_a_name(span: Span) -> Diagnostic {
    Diagnostic::error(Code::TypeMismatch, "C can call back only a function that is named here")
        .label(span, "this is not the name of a function")
        .help("define it with `fn` and pass its name; to pass that on, wrap it with `std::ffi::callback`")
}
