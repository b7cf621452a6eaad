//! The intrinsics of `prim` and `std`, as instructions.

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Instance, Ty};
use dino_nir::{Intrinsic, LangItem, Special};
use smallvec::smallvec;

use super::{Emitter, Value};
use crate::Linking;
use crate::ir::*;
use crate::layout::Slot;
use crate::layout::Use;
use crate::module::{ROOTS_END, ROOTS_START};

impl Emitter<'_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, instance: &Instance, args: &[Value]) -> Option<Operands> {
        match intrinsic {
            Intrinsic::Scalar(_, op) => Some(smallvec![self.scalar_method(op, args)]),
            Intrinsic::Special(special) => self.special(special, instance, args),
            Intrinsic::Reflection(it) => super::reflection::emit(self, it, instance, args).map(|value| value.parts),
        }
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

    /// The arguments have the types that the intrinsic's signature states.
    fn special(&mut self, special: Special, instance: &Instance, args: &[Value]) -> Option<Operands> {
        use Special::*;
        let arg = |index: usize| args[index].scalar();
        let element = || instance.type_args[0];
        self.note_seen(special, instance);
        let result = match special {
            TypeName => return Some(self.str(&self.cx.program.type_name(args[0].ty)).parts),
            Same if self.is_interface(args[0].ty) => self.hold_the_same(&args[0], &args[1]),
            Same => self.same(&args[0], &args[1]),
            CastLike => return self.cast(args[0].clone(), instance.result).map(|value| value.parts),
            MissingKey => return self.missing_key(args[0].clone()).map(|value| value.parts),
            Caller => self.location(),
            // Only debug builds link code that was compiled separately.
            IsDebugBuild => {
                Operand::bool(!self.cx.request.optimize || matches!(self.cx.request.linking, Linking::Separate { .. }))
            }
            IsParallelBuild => Operand::bool(self.cx.request.is_parallel()),
            TargetIs => self.target_is(arg(0)),
            EnvironLocation => self.cx.module.statics.of_c("environ", self.cx.request.target),
            CanBeCyclic => Operand::bool(self.cx.layouts.can_be_cyclic(element())),
            HoldsReals => Operand::bool(self.holds_reals(element())),
            HoldsReferences => Operand::bool(self.cx.layouts.scalars(element()).contains(&Scalar::Ref)),
            PrecedesByParts => self.precedes_by_parts(&args[0], &args[1], arg(2))?,
            SizeOf | FfiSizeOf => Operand::int(self.stride(element()).into()),
            Select => self.code.select(arg(0), arg(1), arg(2)),
            Identity => self.address_of(&args[0]),
            PrefetchReferents => {
                self.prefetch_referents(&args[0]);
                return Some(Operands::new());
            }
            Reinterpret => {
                let leaves = args[0].parts.iter().zip(self.cx.layouts.scalars(instance.result));
                return Some(leaves.map(|(&part, scalar)| self.code.reinterpret(part, scalar)).collect());
            }
            CharFromCode => self.code.reinterpret(arg(0), Scalar::I32),
            AddressNull => Operand::bits(Scalar::Ptr, 0),
            AddressFromInt | BufferAddress => self.code.reinterpret(arg(0), Scalar::Ptr),
            AddressSize => Operand::int(self.cx.request.target.pointer_bytes.into()),
            AddressToInt => self.code.reinterpret(arg(0), Scalar::I64),
            AddressOffset => self
                .code
                .compute(Scalar::Ptr, Rvalue::Offset { base: arg(0), index: arg(1), stride: 1, in_bounds: false }),
            AddressLoad | FfiLoad => {
                let slots = self.raw_slots(instance.result);
                return Some(self.load(arg(0), &slots));
            }
            AddressStore => {
                let slots = self.raw_slots(args[1].ty);
                self.store(arg(0), &slots, &args[1].parts);
                return Some(Operands::new());
            }
            FfiStore => {
                let slots = self.raw_slots(args[1].ty);
                self.check_owner(arg(0));
                self.store(arg(0), &slots, &args[1].parts);
                // This barrier allows for an address outside the heap.
                if slots.iter().any(Slot::is_reference) {
                    let bytes = Operand::int(self.cx.layouts.element(args[1].ty).shape.size.into());
                    self.call_lang(LangItem::WriteBarrierRange, &[], &[&[arg(0)], &[bytes]])?;
                }
                return Some(Operands::new());
            }
            AddressPrefetch => {
                self.code.push(Inst::Prefetch(arg(0)));
                return Some(Operands::new());
            }
            BufferNew => self.new_buffer(element(), arg(0)),
            BufferEmpty => self.empty_buffer(),
            BufferGet => return Some(self.buffer_get(element(), arg(0), arg(1)).parts),
            BufferSet => {
                self.check_buffer_owner(arg(0));
                self.buffer_set(arg(0), arg(1), &args[2]);
                return Some(Operands::new());
            }
            BufferSetUnchecked => {
                let (address, element) =
                    (self.element_address(element(), arg(0), arg(1)), self.cx.layouts.element(element()));
                self.store(address, &element.slots, &args[2].parts);
                return Some(Operands::new());
            }
            BufferCopy => {
                self.check_buffer_owner(arg(0));
                return self.copy_items(element(), [0, 1, 2, 3, 4].map(arg)).map(|()| Operands::new());
            }
            BufferRelease => {
                self.check_buffer_owner(arg(0));
                self.release_elements(element(), arg(0), arg(1), arg(2))?;
                return Some(Operands::new());
            }
            BufferSkip => {
                let stride = self.stride(element());
                self.code.offset(Scalar::Ref, arg(0), arg(1), stride)
            }
            CallMarked => {
                self.call_marked(&args[0]);
                return Some(Operands::new());
            }
            CallAtTop => {
                self.call_at_top(args);
                return Some(Operands::new());
            }
            PanicRootsLocation => self.cx.module.statics.shadow_stack_base(self.cx.request.target).base,
            ParallelCode => return Some(smallvec![self.parallel_code(&args[0]), args[0].parts[1]]),
            RootsStart => self.place_in_shadow_stack(ROOTS_START),
            RootsEnd => self.place_in_shadow_stack(ROOTS_END),
            BareEntry => self.c_entry(&args[0], "bare", None),
            FfiCallback => self.callback(&args[0]),
        };
        Some(smallvec![result])
    }

    /// Notes the types whose layouts an intrinsic lets the program see.
    fn note_seen(&mut self, special: Special, instance: &Instance) {
        use Special::*;
        let what = match special {
            Same => Use::Compared,
            Identity | Reinterpret | AddressLoad | AddressStore | FfiLoad | FfiStore | FfiSizeOf => Use::Exposed,
            _ => return,
        };
        instance.type_args.iter().for_each(|&ty| self.note_use(ty, what));
    }

    /// Null unless the value is one reference.
    pub(super) fn address_of(&mut self, value: &Value) -> Operand {
        match self.cx.layouts.scalars(value.ty)[..] {
            [Scalar::Ref] => self.code.reinterpret(value.scalar(), Scalar::Ptr),
            _ => Operand::bits(Scalar::Ptr, 0),
        }
    }

    fn stride(&mut self, element: Ty) -> u32 {
        self.cx.layouts.element(element).shape.size
    }

    fn prefetch_referents(&mut self, value: &Value) {
        for &part in &value.parts {
            if self.code.scalar(part) == Scalar::Ref {
                self.code.push(Inst::Prefetch(part));
            }
        }
    }

    /// Equal literals have one address.
    fn target_is(&mut self, name: Operand) -> Operand {
        if name.as_constant().is_none() {
            self.cx.report(Diagnostic::error(Code::TypeMismatch, "`target_is` takes a literal"), self.span, "here");
        }
        let mut traits = self.cx.request.target.traits.iter();
        Operand::bool(traits.any(|it| self.cx.module.statics.bytes(it.as_bytes()) == name))
    }

    fn raw_slots(&mut self, ty: Ty) -> Vec<Slot> {
        self.cx.layouts.element(ty).slots.iter().map(|&slot| Slot { alias: Alias::Any, ..slot }).collect()
    }

    /// A store for each reference, since an optimiser knows what those cannot change, and not what a fill cannot.
    fn release_elements(&mut self, ty: Ty, buffer: Operand, from: Operand, count: Operand) -> Option<()> {
        let references = Vec::from_iter(self.cx.layouts.element(ty).slots.iter().copied().filter(Slot::is_reference));
        let clear = |emit: &mut Self, index| {
            let address = emit.element_address(ty, buffer, index);
            emit.store(address, &references, &vec![Operand::NULL; references.len()]);
        };
        if references.is_empty() {
            return Some(());
        }
        if count.as_bits() == Some(1) {
            clear(self, from);
            return Some(());
        }
        let (end, counter) = (self.code.binary(BinaryOp::AddExact, from, count), self.code.variable(from));
        let (head, done) = (self.code.loop_head(), self.code.block());
        let index = self.code.variable(counter.into()).into();
        let more = self.code.compare(Comparison::Lt, index, end);
        self.code.require(more, done)?;
        clear(self, index);
        let next = self.code.binary(BinaryOp::AddExact, index, Operand::int(1));
        self.code.assign(counter, next);
        self.code.jump(head);
        self.code.enter(done)
    }

    /// Each buffer is followed by the index at which to start in it.
    pub fn copy_items(&mut self, ty: Ty, [to, to_index, from, from_index, count]: [Operand; 5]) -> Option<()> {
        let shape = &self.cx.layouts.element(ty).shape;
        let (to, from) = (self.element_address(ty, to, to_index), self.element_address(ty, from, from_index));
        let bytes = self.code.binary(BinaryOp::Mul, count, Operand::int(shape.size.into()));
        self.code.push(Inst::Copy { to, from, bytes });
        if !shape.references.is_empty() {
            self.call_lang(LangItem::WriteBarrierRange, &[], &[&[to], &[bytes]])?;
        }
        Some(())
    }
}
