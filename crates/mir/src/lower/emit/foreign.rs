//! Calls of the C functions that programs declare, and the calls that C makes back.
//!
//! C may keep a callback and run it during any later call. So each call counts as one that can collect, and first
//! leaves the end of the shadow stack where a callback will find it.

use dino_hir::{InstanceId, Ty, TyKind};
use dino_nir::{LangItem, Link, Signature as Header};

use super::{Emitter, Value};
use crate::builder::Builder;
use crate::foreign::{CFunction, CSignature, CType};
use crate::ir::*;
use crate::lower::{Context, Note};
use crate::module::{Facts, Routine, RoutineKind};

impl Emitter<'_, '_> {
    /// The checker has seen to it that every type can cross.
    pub(super) fn call_foreign(&mut self, id: InstanceId, header: &Header, link: &Link, args: &[Value]) -> Operands {
        let result = self.cx.program.instance(id).result;
        let mut signature = CSignature { params: Vec::new(), result: self.c_type(result), fixed: None };
        let mut operands = Vec::new();
        for arg in args {
            if self.layout(arg.ty).lang == Some(LangItem::Variadic) {
                signature.fixed = Some(signature.params.len());
                for operand in self.promoted(arg) {
                    signature.params.push(CType::Scalar { scalar: self.code.scalar(operand), signed: true });
                    operands.push(operand);
                }
            } else if let TyKind::Function(..) = self.kind(arg.ty) {
                signature.params.push(CType::Scalar { scalar: Scalar::Ptr, signed: false });
                operands.push(self.callback(arg));
            } else {
                signature.params.extend(self.c_type(arg.ty));
                operands.extend(&arg.parts);
            }
        }
        self.note(Note::CallsC);
        if !header.hints.no_alloc {
            // The arguments are read after this, so they are among the references that it saves.
            let before = self.cx.before_c_call();
            self.code.call(Callee::Direct(before), Vec::new(), &[]);
        }
        let symbol = Symbol::new(&format!("{}.call", self.cx.program.symbol(id)));
        let params = operands.iter().map(|&operand| self.code.scalar(operand)).collect();
        let results = self.cx.layouts.scalars(result);
        let returned = self.code.call(Callee::Direct(symbol), operands, &results);
        let convention = Convention::CallsC(Box::new(CFunction { name: Symbol(link.name), signature }));
        self.cx.import(symbol, Signature { convention, params, results }, link);
        returned
    }

    /// The address by which C calls `function`, which the checker has seen to be a function's name.
    pub(super) fn callback(&mut self, function: &Value) -> Operand {
        self.cx.module.has_callbacks = true;
        // No task may switch, and no panic be caught, across the frames of C.
        let depth = self.cx.global(self.cx.program.names().lang(LangItem::CallbackDepth).expect("`prim` has it"));
        self.c_entry(function, "callback", Some(depth.slots[0].at(depth.address)))
    }

    /// While it runs, the `int` at `counter` is one more.
    pub(super) fn c_entry(&mut self, function: &Value, suffix: &str, counter: Option<Memory>) -> Operand {
        let Some(Constant::Address(code)) = function.parts[0].as_constant() else {
            unreachable!("the code of a named function is a constant")
        };
        let symbol = Symbol::new(&format!("{code}.{suffix}"));
        if !self.cx.module.routines.contains_key(&symbol) {
            let (params, result) = self.cx.function_type(function.ty);
            let c_params = params.iter().filter_map(|&ty| self.c_type(ty)).collect();
            let c_signature = CSignature { params: c_params, result: self.c_type(result), fixed: None };
            let signature = Signature {
                convention: Convention::CalledFromC(Box::new(c_signature)),
                params: params.iter().flat_map(|&ty| self.cx.layouts.scalars(ty)).collect(),
                results: self.cx.layouts.scalars(result),
            };
            let mut body = Builder::new();
            let args = signature.params.iter().map(|&scalar| body.local(scalar).into());
            let args = [Operand::NULL].into_iter().chain(args).collect();
            let count = |body: &mut Builder, step| {
                if let Some(counter) = counter {
                    let old = body.load(Scalar::I64, counter);
                    let new = body.binary(BinaryOp::Add, old, Operand::int(step));
                    body.push(Inst::Store(counter, new));
                }
            };
            count(&mut body, 1);
            let results = body.call(Callee::Direct(code), args, &signature.results);
            count(&mut body, -1);
            body.terminate(Terminator::Return(results));
            let mut routine = Routine::new(symbol, signature, self.cx.request.linking);
            (routine.home, routine.kind) = (self.cx.module.routines[&code].home, RoutineKind::Callback);
            routine.function.body = Some(body.body);
            self.cx.module.routines.insert(symbol, routine);
        }
        Operand::address(symbol)
    }

    /// Absent for a type that has no scalars.
    fn c_type(&mut self, ty: Ty) -> Option<CType> {
        let layout = self.layout(ty);
        let scalar = layout.leaves.first()?.scalar;
        if !layout.is_value_product() {
            return Some(CType::Scalar { scalar, signed: self.is_signed(ty) });
        }
        let element = self.cx.layouts.element(ty);
        let fields = element.slots.iter().map(|slot| (slot.offset, slot.leaf.scalar)).collect();
        Some(CType::Struct { bytes: element.shape.size, fields })
    }

    /// What stands for C's `...`: no integer there is narrower than 32 bits, and no float than 64.
    fn promoted(&mut self, variadic: &Value) -> Vec<Operand> {
        let values = self.field(variadic, 0);
        let values = match self.kind(values.ty) {
            TyKind::Tuple(types) => (0..types.len()).map(|index| self.field(&values, index)).collect(),
            _ => vec![values],
        };
        let promote = |value: &Value| match self.widened(value)? {
            float if self.code.scalar(float).is_float() => {
                Some(self.code.convert(Conversion::FloatToFloat, float, Scalar::F64))
            }
            other => Some(other),
        };
        values.iter().filter_map(promote).collect()
    }
}

impl Context<'_> {
    /// A function that takes the shadow stack as an allocator does, and notes its end for callbacks.
    fn before_c_call(&mut self) -> Symbol {
        let symbol = Symbol::new("dino.before_c_call");
        if !self.module.routines.contains_key(&symbol) {
            let mut code = Builder::new();
            let roots_end = code.local(Scalar::Ptr).into();
            code.push(Inst::Store(self.module.statics.callback_roots(self.request.target), roots_end));
            code.terminate(Terminator::Return(Operands::new()));
            let signature = Signature { params: vec![Scalar::Ptr], ..Signature::default() };
            let mut routine = Routine::new(symbol, signature, self.request.linking);
            routine.kind = RoutineKind::Allocator;
            routine.facts = Facts::OF_ALLOCATOR;
            routine.function.body = Some(code.body);
            self.module.routines.insert(symbol, routine);
        }
        symbol
    }
}
