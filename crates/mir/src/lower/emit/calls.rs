//! Calls of instances: Dino functions, constructors, intrinsics and C.

use dino_hir::{Call, Instance, InstanceId, InstanceKind, Ty};
use dino_nir::{DefId, HeaderKind, LangItem, Link};

use super::{Emitter, Value};
use crate::ir::*;
use crate::lower::{Context, Note};
use crate::module::{Routine, Support};

impl Emitter<'_, '_> {
    /// Converts the arguments to the types of the parameters.
    pub fn call(&mut self, id: InstanceId, args: Vec<Value>) -> Option<Value> {
        let instance = self.cx.program.signature(id);
        let args = args.into_iter().zip(&instance.params).map(|(arg, &ty)| self.convert(arg, ty));
        let args: Vec<Value> = args.collect::<Option<_>>()?;
        let parts = match instance.kind {
            InstanceKind::Constructor(index) => return self.variant(instance.result, index as usize, args),
            InstanceKind::Dispatch(ref dispatch) => return self.dispatch(dispatch, instance.result, args),
            InstanceKind::Extern(def) => self.call_extern(id, def, &instance, &args)?,
            InstanceKind::Virtual(slot) => self.call_virtual(id, slot, args),
            InstanceKind::Implementation(_) => unreachable!("only a conversion uses an implementation"),
            InstanceKind::Body(..) | InstanceKind::Declared(_) | InstanceKind::Derived { .. } => {
                let symbol = self.cx.declare(id);
                self.note_library_call(symbol, &instance);
                let mut args: Vec<Operand> =
                    self.handed_args(&instance).into_iter().chain(args.into_iter().flat_map(|arg| arg.parts)).collect();
                if self.cx.module.routines[&symbol].facts.takes_location {
                    args.push(self.location());
                }
                let results = self.cx.layouts.scalars(instance.result);
                self.code.call(Callee::Direct(symbol), args, &results)
            }
        };
        self.returned(Value { ty: instance.result, parts })
    }

    /// `args` are in written order.
    pub fn call_as_checked(&mut self, call: Call, mut args: Vec<Value>) -> Option<Value> {
        if call.swapped {
            args.reverse();
        }
        self.keep_comparison_exact(call.callee, &mut args);
        let mut result = self.call(call.callee, args)?;
        if call.negated {
            result.parts[0] = self.code.unary(UnaryOp::Not, result.scalar());
        }
        Some(result)
    }

    /// `args` has the leaves of each parameter.
    pub fn call_lang(&mut self, item: LangItem, type_args: &[Ty], args: &[&[Operand]]) -> Option<Value> {
        let id = self.cx.program.lang_function(item, type_args);
        let params = &self.cx.program.signature(id).params;
        self.call(id, params.iter().zip(args).map(|(&ty, &parts)| Value { ty, parts: parts.into() }).collect())
    }

    /// Nothing follows a result of type `never`.
    pub fn returned(&mut self, result: Value) -> Option<Value> {
        if result.ty == self.cx.types.never { self.code.unreachable() } else { Some(result) }
    }

    /// So that an error about what the target lacks can point into the user's code.
    fn note_library_call(&mut self, callee: Symbol, instance: &Instance) {
        let Some(span) = self.span.filter(|_| self.cx.request.target.is("wasm")) else { return };
        let is_library = instance.item().is_some_and(|def| def.package.is_builtin())
            || self.cx.module.routines[&callee].function.linkage == Linkage::Imported;
        let file = self.cx.program.names().location(span).0;
        if is_library && !["prim/", "std/"].iter().any(|package| file.as_str().starts_with(package)) {
            self.cx.module.library_calls.push((callee, span));
        }
    }

    fn call_extern(&mut self, id: InstanceId, def: DefId, instance: &Instance, args: &[Value]) -> Option<Operands> {
        let header = self.cx.program.names().header(def);
        let HeaderKind::Function(header @ dino_nir::Signature { link: Some(link), .. }) = &header.kind else {
            unreachable!("an extern instance has a link")
        };
        match link.intrinsic {
            Some(intrinsic) => self.intrinsic(intrinsic, instance, args),
            None if def.package.is_builtin() => Some(self.call_libc(link, instance.result, args)),
            None => Some(self.call_foreign(id, header, link, args)),
        }
    }

    /// `prim` and `std` pass C only scalars, and are never called back.
    fn call_libc(&mut self, link: &Link, result: Ty, args: &[Value]) -> Operands {
        let args: Vec<Operand> = args.iter().filter_map(|arg| self.widened(arg)).collect();
        let params = args.iter().map(|&arg| self.code.scalar(arg)).collect();
        let (symbol, results) = (Symbol(link.name), self.cx.layouts.scalars(result));
        let operands = self.code.call(Callee::Direct(symbol), args, &results);
        self.cx.import(symbol, Signature { convention: Convention::C, params, results }, link);
        operands
    }

    /// The value's scalar, if it has one, with 32 bits at least.
    pub(super) fn widened(&mut self, arg: &Value) -> Option<Operand> {
        let operand = *arg.parts.first()?;
        let conversion = if self.is_signed(arg.ty) { Conversion::Signed } else { Conversion::Unsigned };
        let is_narrow = self.code.scalar(operand).width() < 32;
        Some(if is_narrow { self.code.convert(conversion, operand, Scalar::I32) } else { operand })
    }
}

impl Context<'_> {
    /// Declares the function through which the C function of `link` is called.
    pub(super) fn import(&mut self, symbol: Symbol, mut signature: Signature, link: &Link) {
        // Callers differ in which kind of pointer they pass, and it must not matter which came first.
        let pointers = signature.params.iter_mut().chain(&mut signature.results).filter(|it| it.is_pointer());
        pointers.for_each(|scalar| *scalar = Scalar::Ptr);
        let mut routine = Routine::new(symbol, signature, self.request.linking);
        routine.function.linkage = Linkage::Imported;
        self.module.routines.entry(symbol).or_insert(routine);
        link.library.into_iter().for_each(|library| self.note(symbol, Note::Needs(Support::Library(symbol, library))));
    }
}
