//! The bytes of a section of code, with its jumps and the symbols that it names.

use std::ops::Range;

use dino_mir::Symbol;

use crate::instructions::*;

#[derive(Default)]
pub struct Assembler {
    bytes: Vec<u8>,
    references: Vec<Reference>,
    /// Where each label is, once it has been placed.
    labels: Vec<Option<u32>>,
    /// The ends of the jumps whose 32 bits are filled in last.
    long_jumps: Vec<(u32, Label)>,
    /// The functions that are called through a jump at the end of the section.
    relayed: Vec<(Symbol, Label)>,
}

/// A short jump forward, which has no end yet.
#[must_use]
pub struct Skip(usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(usize);

/// The 32 bits at `offset` stand for a symbol.
#[derive(Clone, Copy)]
pub struct Reference {
    pub offset: u32,
    pub symbol: Symbol,
    pub reach: Reach,
}

/// How code finds a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// By its distance, since it is in the same program.
    Near,
    /// By its distance, or that of a stub which the linker adds.
    Called,
    /// By an address that the loader writes into a table.
    InLibrary,
    /// By its distance from the thread's pointer.
    PerThread,
}

impl Assembler {
    pub fn offset(&self) -> u32 {
        self.bytes.len() as u32
    }

    pub fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    pub fn align(&mut self, bytes: usize) {
        const TRAP: u8 = 0xcc;
        self.bytes.resize(self.bytes.len().next_multiple_of(bytes), TRAP);
    }

    pub fn op(&mut self, op: Op, register: Place, other: Place) {
        const HAS_INDEX_BYTE: u8 = 4;
        const NEEDS_OFFSET: u8 = 5;
        let (register, base) = (register.number(), other.number());
        self.opcode(op, register, base);
        let fields = (register & 7) << 3 | base & 7;
        let Place::Memory(_, offset) = other else { return self.bytes.push(0xc0 | fields) };
        let (mode, offset_bytes) = match offset {
            0 if base & 7 != NEEDS_OFFSET => (0x00, 0),
            -128..=127 => (0x40, 1),
            _ => (0x80, 4),
        };
        self.bytes.push(mode | fields);
        // It says that there is no index.
        self.bytes.extend((base & 7 == HAS_INDEX_BYTE).then_some(0x24));
        self.raw(&offset.to_le_bytes()[..offset_bytes]);
    }

    pub fn unary(&mut self, Unary(op, member): Unary, place: Place) {
        self.op(op, Place::Register(member), place);
    }

    pub fn with_constant(&mut self, op: Arithmetic, place: Place, constant: i32) {
        let (form, bytes) = if i8::try_from(constant).is_ok() { (op.on_byte, 1) } else { (op.on_word, 4) };
        self.unary(form, place);
        self.raw(&constant.to_le_bytes()[..bytes]);
    }

    pub fn shift(&mut self, shift: Shift, register: Place, count: u32) {
        self.unary(Unary(SHIFT_BY_CONSTANT.of(8), shift as u8), register);
        self.bytes.push(count as u8);
    }

    /// It leaves the flags alone.
    pub fn load_constant(&mut self, register: Place, bits: u64) {
        let (number, bytes) = (register.number(), if u32::try_from(bits).is_ok() { 4 } else { 8 });
        self.opcode(Op { prefix: None, rex: if bytes == 8 { MOV.rex } else { 0 }, code: &[] }, 0, number);
        self.bytes.push(0xb8 | number & 7);
        self.raw(&bits.to_le_bytes()[..bytes]);
    }

    /// It may use R11, and leaves the flags alone.
    pub fn load_address(&mut self, register: Place, symbol: Symbol, reach: Reach) {
        if reach == Reach::PerThread {
            self.raw(THREAD_POINTER_TO_R11);
            // A large offset gets the form with 32 bits, and the linker's then takes its place.
            self.op(LEA, register, R11.at(i32::MAX));
            self.bytes.truncate(self.bytes.len() - 4);
        } else {
            const FROM_NEXT_INSTRUCTION: u8 = 5;
            self.opcode(if reach == Reach::InLibrary { MOV } else { LEA }, register.number(), 0);
            self.bytes.push((register.number() & 7) << 3 | FROM_NEXT_INSTRUCTION);
        }
        self.refer(symbol, reach);
    }

    pub fn call(&mut self, symbol: Symbol) {
        self.bytes.push(CALL_NEAR);
        self.refer(symbol, Reach::Called);
    }

    /// For a function that is called from many places, and seldom. The linker then fills in only one.
    pub fn call_by_relay(&mut self, symbol: Symbol) {
        let relay = self.relayed.iter().find(|it| it.0 == symbol).map(|it| it.1).unwrap_or_else(|| {
            let relay = self.label();
            self.relayed.push((symbol, relay));
            relay
        });
        self.raw(&[CALL_NEAR, 0, 0, 0, 0]);
        self.long_jumps.push((self.offset(), relay));
    }

    /// Comes after the last function.
    pub fn add_relays(&mut self) -> Range<u32> {
        let start = self.offset();
        for (symbol, relay) in std::mem::take(&mut self.relayed) {
            self.place(relay);
            self.bytes.push(JUMP_NEAR);
            self.refer(symbol, Reach::Called);
        }
        start..self.offset()
    }

    /// Makes `al` 1 or 0.
    pub fn set_al(&mut self, condition: Condition) {
        self.raw(&[0x0f, 0x90 | condition.0, 0xc0]);
    }

    pub fn label(&mut self) -> Label {
        self.labels.push(None);
        Label(self.labels.len() - 1)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label.0] = Some(self.offset());
    }

    /// With no condition it always jumps.
    pub fn jump(&mut self, condition: Option<Condition>, to: Label) {
        let back = self.labels[to.0].map(|target| i64::from(target) - i64::from(self.offset() + 2));
        if let Some(distance) = back.and_then(|distance| i8::try_from(distance).ok()) {
            return self.raw(&[condition.map_or(0xeb, |it| 0x70 | it.0), distance as u8]);
        }
        match condition {
            Some(condition) => self.raw(&[0x0f, 0x80 | condition.0]),
            None => self.bytes.push(JUMP_NEAR),
        }
        self.raw(&[0; 4]);
        self.long_jumps.push((self.offset(), to));
    }

    /// What it skips must be under 128 bytes.
    pub fn skip_if(&mut self, condition: Condition) -> Skip {
        self.raw(&[0x70 | condition.0, 0]);
        Skip(self.bytes.len())
    }

    pub fn end_skip(&mut self, Skip(start): Skip) {
        self.bytes[start - 1] = i8::try_from(self.bytes.len() - start).expect("a few instructions are skipped") as u8;
    }

    /// `offset_of` gives the symbols that are sure to be in this section. The other references are left for the linker.
    pub fn finish(mut self, offset_of: impl Fn(Symbol) -> Option<u32>) -> (Vec<u8>, Vec<Reference>) {
        let mut point = |end: u32, target: u32| {
            self.bytes[end as usize - 4..end as usize].copy_from_slice(&target.wrapping_sub(end).to_le_bytes());
        };
        for (end, label) in self.long_jumps {
            point(end, self.labels[label.0].expect("every label is placed"));
        }
        self.references.retain(|it| offset_of(it.symbol).map(|target| point(it.offset + 4, target)).is_none());
        (self.bytes, self.references)
    }

    fn opcode(&mut self, op: Op, register: u8, base: u8) {
        let rex = op.rex | register >> 3 << 2 | base >> 3;
        self.bytes.extend(op.prefix);
        self.bytes.extend((rex != 0).then_some(REX | rex));
        self.raw(op.code);
    }

    fn refer(&mut self, symbol: Symbol, reach: Reach) {
        self.references.push(Reference { offset: self.offset(), symbol, reach });
        self.raw(&[0; 4]);
    }
}
