//! Calls of instances: Dino functions, constructors, intrinsics and C.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Call, Instance, InstanceId, InstanceKind, Ty, TyKind};
use dino_nir::{DefId, HeaderKind, Link};

use super::{Emitter, Value};
use crate::ir::*;
use crate::layout::Form;
use crate::module::Routine;

impl Emitter<'_, '_> {
    /// Converts the arguments to the types of the parameters.
    pub fn call(&mut self, id: InstanceId, args: Vec<Value>) -> Option<Value> {
        let instance = self.cx.program.instance(id);
        let args = args.into_iter().zip(&instance.params).map(|(arg, &ty)| self.convert(arg, ty));
        let args: Vec<Value> = args.collect::<Option<_>>()?;
        let parts = match instance.kind {
            InstanceKind::Constructor(index) => return self.variant(instance.result, index as usize, args),
            InstanceKind::Extern(def) => self.call_extern(def, &instance, &args)?,
            InstanceKind::Body(..) | InstanceKind::Derived { .. } => {
                let symbol = self.cx.declare(id);
                let mut args: Vec<Operand> = args.into_iter().flat_map(|arg| arg.parts).collect();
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
        let mut result = self.call(call.callee, args)?;
        if call.negated {
            result.parts[0] = self.code.unary(UnaryOp::Not, result.scalar());
        }
        Some(result)
    }

    /// `args` has the leaves of each parameter.
    pub fn call_lang(&mut self, name: &str, type_args: &[Ty], args: &[&[Operand]]) -> Option<Value> {
        let id = self.cx.program.lang_function(name, type_args);
        let params = &self.cx.program.instance(id).params;
        self.call(id, params.iter().zip(args).map(|(&ty, &parts)| Value { ty, parts: parts.into() }).collect())
    }

    /// Nothing follows a result of type `never`.
    pub fn returned(&mut self, result: Value) -> Option<Value> {
        if self.kind(result.ty) == TyKind::Never { self.code.unreachable() } else { Some(result) }
    }

    fn call_extern(&mut self, def: DefId, instance: &Instance, args: &[Value]) -> Option<Operands> {
        let header = self.cx.program.names().header(def);
        let HeaderKind::Function(dino_nir::Signature { link: Some(link), .. }) = &header.kind else {
            unreachable!("an extern instance has a link")
        };
        match self.intrinsic(def, &link.name, instance, args) {
            Some(result) => result,
            None => self.call_c(def, link, instance, args),
        }
    }

    fn call_c(&mut self, def: DefId, link: &Link, instance: &Instance, args: &[Value]) -> Option<Operands> {
        if let Some(&ty) = instance.params.iter().chain([&instance.result]).find(|&&ty| !self.crosses_to_c(def, ty)) {
            let message = format!("`{}` cannot be passed to or from C", self.cx.program.type_name(ty));
            let error = Diagnostic::error(Code::TypeMismatch, message).help("use a number, a `bool` or a `char`");
            self.cx.report(error, Some(self.cx.program.names().def(def).span), "in this C function");
            return self.code.unreachable();
        }
        let args: Vec<Operand> = args.iter().filter_map(|arg| self.c_argument(arg)).collect();
        let params = args.iter().map(|&arg| self.code.scalar(arg)).collect();
        let results = self.cx.layouts.scalars(instance.result);
        let symbol = Symbol(link.name);
        let operands = self.code.call(Callee::Direct(symbol), args, &results);

        let signature = Signature { convention: Convention::C, params, results };
        let mut routine = Routine::new(symbol, signature, self.cx.request.linking);
        routine.function.linkage = Linkage::Imported;
        self.cx.module.routines.entry(symbol).or_insert(routine);
        self.cx.libraries.extend(link.library.map(|name| name.to_string()));
        Some(operands)
    }

    /// Only `prim` and `std` may hand C a collected buffer.
    fn crosses_to_c(&mut self, def: DefId, ty: Ty) -> bool {
        let layout = self.layout(ty);
        match &layout.leaves[..] {
            [] => true,
            [leaf] => matches!(layout.form, Form::Opaque) && (leaf.scalar != Scalar::Ref || def.package.is_builtin()),
            _ => false,
        }
    }

    fn c_argument(&mut self, arg: &Value) -> Option<Operand> {
        let operand = *arg.parts.first()?;
        let conversion = if self.is_signed(arg.ty) { Conversion::Signed } else { Conversion::Unsigned };
        let is_narrow = self.code.scalar(operand).width() < 32;
        Some(if is_narrow { self.code.convert(conversion, operand, Scalar::I32) } else { operand })
    }
}
