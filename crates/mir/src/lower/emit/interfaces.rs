//! Values of interfaces. Each is a table, and one reference that holds the original value as a closure holds what it
//! has captured.

use dino_hir::{InstanceId, Supplier, TableEntry, Ty, TyKind};
use dino_nir::{DefKind, LangItem};
use smallvec::smallvec;

use super::{Emitter, Environment, Value};
use crate::ir::*;
use crate::layout::Use;
use crate::lower::Note;
use crate::lower::tables::{Filling, Table};
use crate::statics;

impl Emitter<'_, '_> {
    pub fn is_interface(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), TyKind::Named(def, _) if self.cx.program.names().def(def).kind == DefKind::Interface)
    }

    /// The members of `ty` that an interface can hold.
    pub fn original_types(&self, ty: Ty) -> Vec<Ty> {
        self.members(ty).iter().copied().filter(|&it| it != self.cx.types.nil && !self.is_interface(it)).collect()
    }

    /// Whether the original type of an interface's value is `ty`.
    pub fn holds(&mut self, interface: &Value, ty: Ty) -> Operand {
        let (found, wanted) = (self.identity_in(interface), self.identity(ty));
        self.code.compare(Comparison::Eq, found, wanted)
    }

    /// The value that an interface is known to hold.
    pub fn original(&mut self, interface: &Value, ty: Ty) -> Value {
        let holder = self.holder_of(ty);
        Value { ty, parts: self.captured(&holder, interface.parts[1]) }
    }

    /// Whether two values of an interface were made of one reference, whatever their tables.
    pub fn hold_the_same(&mut self, left: &Value, right: &Value) -> Operand {
        let [left, right] =
            [left, right].map(|it| Value { ty: it.ty, parts: smallvec![self.identity_in(it), it.parts[1]] });
        self.same(&left, &right)
    }

    /// `value is ty`, if that has to look into an interface.
    pub fn is_original_type(&mut self, value: &Value, ty: Ty) -> Option<Operand> {
        self.members(value.ty).iter().find(|&&member| self.is_interface(member) && !self.fits(member, ty))?;
        let originals = Some(self.original_types(ty)).filter(|originals| !originals.is_empty())?;
        let found = self.match_members(value.clone(), self.cx.types.bool, |emit, member| {
            let mut found = Operand::bool(emit.fits(member.ty, ty));
            for &original in if emit.is_interface(member.ty) { &originals[..] } else { &[] } {
                let holds = emit.holds(&member, original);
                found = emit.code.binary(BinaryOp::Or, found, holds);
            }
            Some(emit.bool(found))
        });
        found.map(|found| found.scalar())
    }

    pub fn convert_with_interfaces(&mut self, value: Value, to: Ty) -> Option<Value> {
        let (targets, originals) = (self.members(to), self.original_types(to));
        self.match_members(value, to, |emit, member| {
            let implementation = targets.iter().find_map(|&it| emit.cx.implementations.get(&(member.ty, it)).copied());
            let converted = match implementation {
                _ if targets.contains(&member.ty) => member,
                Some(implementation) => emit.implement(implementation, member),
                None if emit.is_interface(member.ty) => emit.one_of(&member, &originals, to)?,
                None => emit.convert(member, emit.cx.program.intern(TyKind::Union(originals[..].into())))?,
            };
            emit.convert(converted, to)
        })
    }

    /// For the name of a function that converts each of `from` to its `to`. Other code may do so with other tables.
    pub fn tables_between(&self, from: &[Ty], to: &[Ty]) -> String {
        if from == to || self.cx.implementations.is_empty() {
            return String::new();
        }
        let mut tables: Vec<String> = self.cx.implementations.values().map(|id| self.cx.program.symbol(*id)).collect();
        tables.sort();
        format!(".by.{}", &blake3::hash(tables.join("\n").as_bytes()).to_hex()[..24])
    }

    /// Calls an [`dino_hir::InstanceKind::Virtual`].
    pub fn call_virtual(&mut self, method: InstanceId, slot: u32, args: Vec<Value>) -> Operands {
        let result = self.cx.program.instance(method).result;
        let Some(dispatcher) = self.cx.dispatcher(method, slot) else {
            return self.call_slot(slot, args, result);
        };
        let results = self.cx.layouts.scalars(result);
        self.code.call(Callee::Direct(dispatcher), args.into_iter().flat_map(|arg| arg.parts).collect(), &results)
    }

    pub fn call_slot(&mut self, slot: u32, args: Vec<Value>, result: Ty) -> Operands {
        let entry = self.entry_in(&args[0], slot);
        let args = std::iter::once(entry[1]).chain(args.into_iter().flat_map(|arg| arg.parts).skip(1)).collect();
        let results = self.cx.layouts.scalars(result);
        self.code.call(Callee::Indirect(entry[0]), args, &results)
    }

    /// Returns what a call has given.
    pub fn finish_with(&mut self, ty: Ty, parts: Operands) {
        self.returned(Value { ty, parts }).into_iter().for_each(|value| self.return_value(value));
    }

    /// The whole of the code in a slot of the table for `from`.
    pub fn table_entry(&mut self, from: Ty, TableEntry { method, supplier }: TableEntry) -> Option<()> {
        let method = self.cx.program.instance(method);
        let mut args: Vec<Value> = method.params.iter().map(|&ty| self.param(ty)).collect();
        let interface = args.remove(0);
        // A panic in a method of `std` names the interface.
        if let TyKind::Named(def, _) = self.kind(interface.ty) {
            self.span = Some(self.cx.program.names().def(def).span);
        }
        let original = match supplier {
            Supplier::Default(_) => interface,
            _ if self.is_interface(from) => Value { ty: from, ..interface },
            _ => self.original(&interface, from),
        };
        let result = match supplier {
            Supplier::Method { call, iterator } => {
                let receiver = match iterator {
                    Some(iterator) => self.call(iterator, vec![original])?,
                    None => original,
                };
                self.call_as_checked(call, [vec![receiver], args].concat())?
            }
            Supplier::Field(name) => {
                let function = self.field_named(&original, name);
                self.call_value(&function, args)?
            }
            Supplier::Default(body) => self.call(body, [vec![original], args].concat())?,
            Supplier::TypeName => {
                let text = self.str(&format!("<{}>", self.cx.program.type_name(from)));
                match args.first() {
                    Some(out) => self.call_lang(LangItem::BuilderText, &[], &[&out.parts, &text.parts])?,
                    None => text,
                }
            }
            Supplier::Unreachable => return self.code.unreachable(),
        };
        let result = self.convert(result, method.result)?;
        self.return_value(result);
        Some(())
    }

    fn implement(&mut self, implementation: InstanceId, value: Value) -> Value {
        let (ty, table) = (self.cx.program.instance(implementation).result, self.cx.table(implementation));
        self.note(Note::Implements(table.symbol));
        if self.is_interface(value.ty) {
            return Value { ty, parts: smallvec![self.table_from(&value, ty, &table), value.parts[1]] };
        }
        self.note_use(value.ty, Use::InInterface);
        let data = match self.holder_of(value.ty) {
            Environment::Empty => Operand::NULL,
            Environment::Direct => value.scalar(),
            Environment::Object(object) => self.new_object(&object, &value.parts, None),
        };
        Value { ty, parts: smallvec![self.static_table(value.ty, ty, &table), data] }
    }

    fn static_table(&mut self, from: Ty, to: Ty, table: &Table) -> Operand {
        if self.cx.module.statics.get(table.symbol).is_some() {
            return Operand::address(table.symbol);
        }
        let mut words = Vec::from_iter(self.identity(from).as_constant());
        for filling in &table.slots {
            let (Filling::Default(code) | Filling::Adapter(code)) = *filling else {
                unreachable!("only an interface has slots to copy")
            };
            words.extend([code, table.symbol].map(Constant::Address));
        }
        let layout = self.cx.table_layout(to);
        let contents = statics::image(&layout.fields.concat(), &words, layout.shape.size, self.cx.request.target);
        self.cx.module.statics.named_constant(table.symbol, OBJECT_ALIGN, contents)
    }

    /// Which table `source` has is only known when the program runs, so the new one is an object.
    fn table_from(&mut self, source: &Value, to: Ty, table: &Table) -> Operand {
        let mut words = vec![self.identity_in(source)];
        for filling in &table.slots {
            match *filling {
                Filling::Default(code) => words.extend([Operand::address(code), Operand::NULL]),
                Filling::Adapter(code) => words.extend([Operand::address(code), source.parts[0]]),
                Filling::Copy((_, slot)) => words.extend(self.entry_in(source, slot)),
            }
        }
        let layout = self.cx.table_layout(to);
        let object = self.new_object(&layout, &words, None);
        for (slots, filling) in layout.fields[1..].iter().zip(&table.slots) {
            if let Filling::Default(_) = filling {
                self.store(object, &slots[1..], &[object]);
            }
        }
        object
    }

    /// The value of an interface that is known to hold one of `originals`.
    fn one_of(&mut self, interface: &Value, originals: &[Ty], to: Ty) -> Option<Value> {
        let Some((&last, others)) = originals.split_last() else { return self.code.unreachable() };
        let join = self.join(to);
        for &ty in others {
            let (holds, then, next) = (self.holds(interface, ty), self.code.block(), self.code.block());
            self.code.branch(holds, then, next);
            self.code.enter(then)?;
            let value = self.original(interface, ty);
            self.arrive(&join, value);
            self.code.enter(next)?;
        }
        let value = self.original(interface, last);
        self.arrive(&join, value);
        self.joined(&join)
    }

    fn holder_of(&mut self, ty: Ty) -> Environment {
        let leaves = self.layout(ty).leaves.clone();
        self.cx.environment(leaves)
    }

    /// The address that stands for a type in the whole program.
    fn identity(&mut self, ty: Ty) -> Operand {
        let symbol = Symbol::new(&format!("dino.type.{}", self.cx.program.type_symbol(ty)));
        self.cx.module.statics.shared(symbol, 1, vec![Datum::Zeros(1)])
    }

    fn identity_in(&mut self, interface: &Value) -> Operand {
        self.table_field(interface, 0)[0]
    }

    /// The code and the context.
    fn entry_in(&mut self, interface: &Value, slot: u32) -> Operands {
        self.table_field(interface, 1 + slot as usize)
    }

    fn table_field(&mut self, interface: &Value, field: usize) -> Operands {
        let layout = self.cx.table_layout(interface.ty);
        self.load(interface.parts[0], &layout.fields[field])
    }
}
