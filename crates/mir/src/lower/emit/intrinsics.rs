//! The bodiless functions of `prim` that are instructions, found by their link names.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Instance, Ty};
use dino_nir::{DefId, Number};
use smallvec::smallvec;

use super::{Emitter, Value};
use crate::Linking;
use crate::ir::*;
use crate::layout::Slot;

impl Emitter<'_, '_> {
    /// Gives `None`, having emitted nothing, if the function is not an intrinsic.
    pub fn intrinsic(
        &mut self,
        def: DefId,
        name: &str,
        instance: &Instance,
        args: &[Value],
    ) -> Option<Option<Operands>> {
        let (owner, method) = name.split_once("__").unwrap_or(("", name));
        let is_scalar = matches!(owner, "bool" | "char") || Number::ALL.iter().any(|number| number.name() == owner);
        Some(Some(match (owner, method) {
            ("char", "from_code") => smallvec![self.code.reinterpret(*args.first()?.parts.first()?, Scalar::I32)],
            _ if is_scalar => smallvec![self.scalar_method(method, args)?],
            _ if !def.package.is_builtin() => return None,
            ("address", _) => self.address_method(method, instance.result, args)?,
            ("ffi", _) => self.ffi_function(method, instance, args)?,
            ("buffer", "copy") => return Some(self.copy_elements(instance.type_args[0], args)),
            ("buffer", _) => self.buffer_method(method, instance.type_args[0], args)?,
            ("", "cast_like") => return Some(self.cast(args[0].clone(), instance.result).map(|value| value.parts)),
            ("", _) => self.free_intrinsic(method, instance, args)?,
            _ => return None,
        }))
    }

    /// Whether two values of one type have the same bits.
    pub fn same(&mut self, left: &Value, right: &Value) -> Operand {
        left.parts.iter().zip(&right.parts).fold(Operand::bool(true), |so_far, (&left, &right)| {
            let [left, right] = [left, right].map(|part| match self.code.scalar(part) {
                scalar if scalar.is_float() => self.code.reinterpret(part, Scalar::I64),
                _ => part,
            });
            let equal = self.code.compare(Comparison::Eq, left, right);
            self.code.binary(BinaryOp::And, so_far, equal)
        })
    }

    fn free_intrinsic(&mut self, name: &str, instance: &Instance, args: &[Value]) -> Option<Operands> {
        let result = match name {
            "type_name" => return Some(self.str(&self.cx.program.type_name(args[0].ty)).parts),
            "size_of" => Operand::int(self.cx.layouts.element(instance.type_args[0]).shape.size.into()),
            "identity" => match self.cx.layouts.scalars(args[0].ty)[..] {
                [Scalar::Ref] => self.code.reinterpret(args[0].scalar(), Scalar::Ptr),
                _ => Operand::bits(Scalar::Ptr, 0),
            },
            "reinterpret" => {
                let leaves = args[0].parts.iter().zip(self.cx.layouts.scalars(instance.result));
                return Some(leaves.map(|(&part, scalar)| self.code.reinterpret(part, scalar)).collect());
            }
            "prefetch_referents" => {
                for &part in &args[0].parts {
                    if self.code.scalar(part) == Scalar::Ref {
                        self.code.push(Inst::Prefetch(part));
                    }
                }
                return Some(Operands::new());
            }
            "select" => self.code.select(args[0].scalar(), args[1].scalar(), args[2].scalar()),
            "same" => self.same(&args[0], &args[1]),
            "caller" => self.location(),
            // Only debug builds link code that was compiled separately.
            "is_debug_build" => {
                Operand::bool(!self.cx.request.optimize || matches!(self.cx.request.linking, Linking::Separate { .. }))
            }
            "target_is" => self.target_is(args[0].scalar()),
            _ => return None,
        };
        Some(smallvec![result])
    }

    /// Equal literals have one address.
    fn target_is(&mut self, name: Operand) -> Operand {
        if name.as_constant().is_none() {
            self.cx.report(Diagnostic::error(Code::TypeMismatch, "`target_is` takes a literal"), self.span, "here");
        }
        let mut traits = self.cx.request.target.traits.iter();
        Operand::bool(traits.any(|it| self.cx.module.statics.bytes(it.as_bytes()) == name))
    }

    fn address_method(&mut self, name: &str, result: Ty, args: &[Value]) -> Option<Operands> {
        let result = match name {
            "null" => Operand::bits(Scalar::Ptr, 0),
            "size" => Operand::int(self.cx.request.target.pointer_bytes.into()),
            "from_int" => self.code.reinterpret(args[0].scalar(), Scalar::Ptr),
            "to_int" => self.code.reinterpret(args[0].scalar(), Scalar::I64),
            "offset" => {
                let (base, index) = (args[0].scalar(), args[1].scalar());
                self.code.compute(Scalar::Ptr, Rvalue::Offset { base, index, stride: 1, in_bounds: false })
            }
            "load" => {
                let slots = self.raw_slots(result);
                return Some(self.load(args[0].scalar(), &slots));
            }
            "store" => {
                let slots = self.raw_slots(args[1].ty);
                self.store(args[0].scalar(), &slots, &args[1].parts);
                return Some(Operands::new());
            }
            "prefetch" => {
                self.code.push(Inst::Prefetch(args[0].scalar()));
                return Some(Operands::new());
            }
            _ => self.scalar_method(name, args)?,
        };
        Some(smallvec![result])
    }

    fn ffi_function(&mut self, name: &str, instance: &Instance, args: &[Value]) -> Option<Operands> {
        match name {
            "callback" => Some(smallvec![self.callback(&args[0])]),
            "load" => self.address_method(name, instance.result, args),
            "store" => {
                let slots = self.raw_slots(args[1].ty);
                self.store_with_barrier(args[0].scalar(), &slots, &args[1].parts);
                Some(Operands::new())
            }
            _ => self.free_intrinsic(name, instance, args),
        }
    }

    fn raw_slots(&mut self, ty: Ty) -> Vec<Slot> {
        self.cx.layouts.element(ty).slots.iter().map(|&slot| Slot { alias: Alias::Any, ..slot }).collect()
    }

    fn buffer_method(&mut self, name: &str, ty: Ty, args: &[Value]) -> Option<Operands> {
        let shape = &self.cx.layouts.element(ty).shape;
        let arg = |index: usize| args[index].scalar();
        Some(match name {
            "new" => smallvec![self.new_buffer(ty, arg(0))],
            "empty" => smallvec![self.empty_buffer()],
            "get" => self.buffer_get(ty, arg(0), arg(1)).parts,
            "skip" => smallvec![self.code.offset(Scalar::Ref, arg(0), arg(1), shape.size)],
            "address" => smallvec![self.code.reinterpret(arg(0), Scalar::Ptr)],
            "set" => {
                self.buffer_set(arg(0), arg(1), &args[2]);
                Operands::new()
            }
            "release" if shape.references.is_empty() => Operands::new(),
            "release" => {
                let to = self.element_address(ty, arg(0), arg(1));
                let bytes = self.code.binary(BinaryOp::Mul, arg(2), Operand::int(shape.size.into()));
                self.code.push(Inst::Fill { to, value: Operand::bits(Scalar::I8, 0), bytes });
                Operands::new()
            }
            _ => return None,
        })
    }

    fn copy_elements(&mut self, ty: Ty, args: &[Value]) -> Option<Operands> {
        let shape = &self.cx.layouts.element(ty).shape;
        let to = self.element_address(ty, args[0].scalar(), args[1].scalar());
        let from = self.element_address(ty, args[2].scalar(), args[3].scalar());
        let bytes = self.code.binary(BinaryOp::Mul, args[4].scalar(), Operand::int(shape.size.into()));
        self.code.push(Inst::Copy { to, from, bytes });
        if !shape.references.is_empty() {
            self.call_lang("write_barrier_range", &[], &[&[to], &[bytes]])?;
        }
        Some(Operands::new())
    }
}
