//! What can cross to C: which types, and which functions as callbacks.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{InstanceId, MAX_C_SCALARS};
use dino_nir::{Body, DefId, ExprId, ExprKind, HeaderKind, Intrinsic, LangItem, Special};

use super::Key;
use crate::context::Infer;
use crate::items::SignatureTerms;
use crate::lang::is_value_struct;
use crate::types::{Head, MAX_TYPE_PARTS, Term};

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
    Type(Term),
    Field { owner: Term, ty: Term },
    TooLarge(Term),
}

impl Infer<'_> {
    /// The errors in the types of an instance that has no body.
    pub(super) fn check_foreign(&mut self, def: DefId, signature: &SignatureTerms) -> Vec<Diagnostic> {
        let (params, at_name) = (signature.params(), self.names.def(def).span);
        let mut found: Vec<(Result<(), Refusal>, Span)> = Vec::new();
        match self.foreign_use(def) {
            None => {}
            Some(Use::Memory) => found.push((self.c_data(signature.generics()[0]), at_name)),
            Some(Use::Callback) if self.is_function(params[0]) => found.push((self.c_function(params[0]), at_name)),
            Some(Use::Callback) => return vec![not_a_name(at_name)],
            Some(Use::Call) => {
                for (index, (&ty, &span)) in params.iter().zip(&self.written(def).param_spans).enumerate() {
                    found.push((self.c_parameter(ty, index > 0 && index + 1 == params.len()), span));
                }
                found.push((self.c_result(signature.result()), at_name));
            }
        }
        found.into_iter().filter_map(|(outcome, span)| Some(self.refuse(outcome.err()?, span))).collect()
    }

    /// C is given only the address of code, so where `callee` takes a function, `call` must name one.
    pub(super) fn check_callbacks(&self, callee: InstanceId, body: &Body, call: ExprId) -> Option<Diagnostic> {
        let Key::Item(def, terms, _) = self.instances.key(callee) else { return None };
        let inputs = &terms[..terms.len() - 1];
        if !inputs.iter().any(|ty| self.is_function(*ty)) || self.foreign_use(*def).is_none_or(|it| it == Use::Memory) {
            return None;
        }
        let params = &inputs[self.names.header(*def).generics.len() + 1..];
        let exprs = &body.code.exprs;
        let is_name = |arg: ExprId| matches!(exprs[arg].kind, ExprKind::Functions { .. } | ExprKind::Member { .. });
        let mut functions = (0..params.len()).filter(|&index| self.is_function(params[index]));
        let wrong = match &exprs[call].kind {
            ExprKind::Call { args, .. } => {
                functions.find_map(|index| args.get(index).copied().filter(|&it| !is_name(it)))
            }
            // The C function is itself used as a value, so its arguments are not known.
            _ => functions.next().map(|_| call),
        };
        wrong.map(|expr| not_a_name(exprs[expr].span))
    }

    fn foreign_use(&self, def: DefId) -> Option<Use> {
        let header = self.names.header(def);
        let HeaderKind::Function(dino_nir::Signature { link: Some(link), .. }) = &header.kind else { return None };
        match link.intrinsic {
            _ if !def.package.is_builtin() => Some(Use::Call),
            Some(Intrinsic::Special(Special::FfiCallback)) => Some(Use::Callback),
            Some(Intrinsic::Special(Special::FfiSizeOf | Special::FfiLoad | Special::FfiStore)) => Some(Use::Memory),
            _ => None,
        }
    }

    fn c_parameter(&mut self, ty: Term, may_be_variadic: bool) -> Result<(), Refusal> {
        if self.is_function(ty) {
            return self.c_function(ty);
        }
        if !may_be_variadic || !self.is_variadic(ty) {
            return if ty == Term::NEVER { Ok(()) } else { self.c_data(ty) };
        }
        let values = self.store.args(ty)[0];
        let types =
            if self.store.head(values) == Some(Head::Tuple) { self.store.args(values).to_vec() } else { vec![values] };
        match types.iter().find(|value| !self.is_c_scalar(**value)) {
            Some(&value) => Err(Refusal::Field { owner: ty, ty: value }),
            None if types.len() > MAX_C_SCALARS => Err(Refusal::TooLarge(ty)),
            None => Ok(()),
        }
    }

    fn c_function(&mut self, ty: Term) -> Result<(), Refusal> {
        let types = self.store.args(ty);
        types[..types.len() - 1].iter().try_for_each(|param| self.c_data(*param))?;
        self.c_result(types[types.len() - 1])
    }

    fn c_result(&mut self, ty: Term) -> Result<(), Refusal> {
        if ty == Term::UNIT || ty == Term::NEVER { Ok(()) } else { self.c_data(ty) }
    }

    /// A scalar, or a value struct of such data, in which a tuple of one type stands for an array.
    fn c_data(&mut self, whole: Term) -> Result<(), Refusal> {
        let (mut pending, mut scalars) = (vec![(whole, None, 0)], 0);
        // A type that is deeper contains itself, which is reported where it is declared.
        while let Some((ty, owner, depth)) = pending.pop().filter(|it| it.2 < MAX_TYPE_PARTS) {
            if self.is_c_scalar(ty) {
                scalars += 1;
                if scalars > MAX_C_SCALARS {
                    return Err(Refusal::TooLarge(whole));
                }
                continue;
            }
            let args = self.store.args(ty);
            let (parts, parts_owner): (Vec<Term>, _) = match self.store.head(ty) {
                Some(Head::Tuple) if owner.is_some() && args.iter().all(|it| *it == args[0]) => (args.to_vec(), owner),
                Some(head) if self.is_c_struct(head) => {
                    (self.fields_of(ty)[0].iter().map(|it| it.1).collect(), Some(ty))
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

    fn is_c_scalar(&self, ty: Term) -> bool {
        match self.store.head(ty) {
            _ if self.store.has_error(ty) => true,
            Some(head @ Head::Number(_)) => self.lang.def_of(head).is_none(),
            Some(Head::Named(def)) => self.names.def(def).lang.is_some_and(LangItem::is_ffi_scalar),
            head => matches!(head, Some(Head::Bool | Head::Char)),
        }
    }

    /// The fields of the standard library's other value structs are its own business.
    fn is_c_struct(&self, head: Head) -> bool {
        match head {
            Head::Named(def) => !def.package.is_builtin() && is_value_struct(self.names, def),
            _ => self.lang.def_of(head).is_some(),
        }
    }

    fn is_function(&self, ty: Term) -> bool {
        self.store.head(ty) == Some(Head::Function)
    }

    fn is_variadic(&self, ty: Term) -> bool {
        matches!(self.store.head(ty), Some(Head::Named(def)) if self.names.def(def).lang == Some(LangItem::Variadic))
    }

    fn refuse(&self, refusal: Refusal, span: Span) -> Diagnostic {
        let cannot_cross =
            |ty| Diagnostic::error(Code::TypeMismatch, format!("`{}` cannot cross to C", self.spell(ty)));
        match refusal {
            Refusal::Type(ty) => cannot_cross(ty).label(span, "C has no such type").help(self.instead_of(ty)),
            Refusal::Field { owner, ty } => {
                let help = if self.is_variadic(owner) { "only numbers and pointers can" } else { self.instead_of(ty) };
                cannot_cross(owner).label(span, format!("it holds a `{}`", self.spell(ty))).help(help)
            }
            Refusal::TooLarge(ty) => {
                let message = format!("`{}` is too large to cross to C", self.spell(ty));
                Diagnostic::error(Code::Limit, message)
                    .label(span, format!("it has more than {MAX_C_SCALARS} numbers and pointers"))
                    .help("keep it in a `Ptr<u8>`, and reach its parts with `offset` and `cast`")
            }
        }
    }

    fn instead_of(&self, ty: Term) -> &'static str {
        match self.store.head(ty) {
            _ if ty == self.lang.str => {
                "use a `std::ffi::Ptr<u8>`: `ffi::c_str` makes one, and `ffi::read_str` reads one"
            }
            _ if ty == Term::NEVER => "nothing tells what the pointer points to: write its type",
            _ if ty == Term::UNIT => "`()` is only a result, or what a `Ptr` points to until it is cast",
            _ if self.is_variadic(ty) => "a `Variadic` is only the last parameter of a C function, and not its first",
            head if ty == self.lang.bstr || head == Some(self.lang.list) => {
                "use a `std::ffi::Ptr`: `ffi::buffer` gives one to the elements"
            }
            Some(Head::Function) => {
                "a function is only a parameter of a C function; elsewhere use `std::ffi::Callback`"
            }
            Some(Head::Union) => "C has no nil: a `std::ffi::Ptr` can be null, and for an enum or a union use a number",
            Some(Head::Tuple) => "use a `value struct`; a tuple of one type stands for an array only as a field of one",
            _ => "use a number, a `bool`, a `std::ffi::Ptr`, or a `value struct` with fields of these",
        }
    }
}

fn not_a_name(span: Span) -> Diagnostic {
    Diagnostic::error(Code::TypeMismatch, "C can call back only a function that is named here")
        .label(span, "this is not the name of a function")
        .help("define it with `fn` and pass its name; to pass that on, wrap it with `std::ffi::callback`")
}
