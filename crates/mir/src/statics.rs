//! Static data. Each is named by its contents, so that a unit does not depend on what else was compiled.

use std::collections::hash_map::Entry;

use dino_nir::LangItem;
use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::layout::{Shape, Slot};

/// The symbol of a location is this and its text.
const LOCATION: &str = "dino.at.";
/// What follows the file's name in all but the longest locations.
const WIDEST_POSITION: &str = ":99999:999";

/// Where the runtime expects each part of a shape's record, in words. The words that are not named are its own.
#[derive(Clone, Copy)]
pub struct ShapeWords {
    /// Objects are allocated from here up to `limit`.
    pub cursor: u32,
    pub limit: u32,
    bytes: u32,
    reference_count: u32,
    /// The first of the references' offsets, which end the record.
    references: u32,
}

pub struct Statics {
    pub shape_words: ShapeWords,
    per_thread: Copies,
    items: FxHashMap<Symbol, Static>,
    shapes: FxHashMap<Symbol, Shape>,
}

impl ShapeWords {
    pub fn read(constant: impl Fn(LangItem) -> u32) -> Self {
        Self {
            cursor: constant(LangItem::ShapeCursor),
            limit: constant(LangItem::ShapeLimit),
            bytes: constant(LangItem::ShapeBytes),
            reference_count: constant(LangItem::ShapeReferenceCount),
            references: constant(LangItem::ShapeReferences),
        }
    }

    fn record(self, shape: &Shape) -> impl Iterator<Item = u32> {
        let word = move |index| match index {
            _ if index == self.bytes => shape.size,
            _ if index == self.reference_count => shape.references.len() as u32,
            _ => 0,
        };
        (0..self.references).map(word).chain(shape.references.iter().copied())
    }
}

impl Statics {
    pub fn new(shape_words: ShapeWords, per_thread: Copies) -> Self {
        Self { shape_words, per_thread, items: FxHashMap::default(), shapes: FxHashMap::default() }
    }

    pub fn get(&self, symbol: Symbol) -> Option<&Static> {
        self.items.get(&symbol)
    }

    pub fn shape_of(&self, symbol: Symbol) -> &Shape {
        &self.shapes[&symbol]
    }

    pub fn as_shape(&self, symbol: Symbol) -> Option<&Shape> {
        self.shapes.get(&symbol)
    }

    /// Never empty, so that it has an address of its own. A NUL follows, for C.
    pub fn bytes(&mut self, bytes: &[u8]) -> Operand {
        self.constant(1, vec![Datum::Bytes([bytes, b"\0"].concat())])
    }

    /// The text that a panic names, with a NUL after it.
    pub fn location(&mut self, file: &str, line: u32, column: u32) -> Operand {
        self.location_named(Symbol::new(&format!("{LOCATION}{file}:{line}:{column}")))
    }

    /// Its symbol says all of it.
    pub fn location_named(&mut self, symbol: Symbol) -> Operand {
        let contents = vec![Datum::Bytes([&symbol.as_str().as_bytes()[LOCATION.len()..], b"\0"].concat())];
        let linkage = Linkage::Internal;
        self.define(Static { symbol, linkage, mutable: false, copies: Copies::One, align: 1, contents })
    }

    /// For a global that turns out never to be written. Each unit then has a copy, and knows its value.
    pub fn make_constant(&mut self, symbol: Symbol) {
        if let Some(item) = self.items.get_mut(&symbol).filter(|it| it.mutable && it.linkage != Linkage::Imported) {
            (item.linkage, item.mutable, item.copies) = (Linkage::Internal, false, Copies::One);
        }
    }

    pub fn constant(&mut self, align: u32, contents: Vec<Datum>) -> Operand {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&align.to_le_bytes());
        for datum in &contents {
            match datum {
                Datum::Bytes(bytes) => hasher.update(&bytes.len().to_le_bytes()).update(bytes),
                other => hasher.update(format!("{other:?}").as_bytes()),
            };
        }
        let symbol = Symbol::new(&format!("dino.data.{}", &hasher.finalize().to_hex()[..24]));
        self.define(Static { symbol, linkage: Linkage::Internal, mutable: false, copies: Copies::One, align, contents })
    }

    /// One of which the whole program has a single copy.
    pub fn shared(&mut self, symbol: Symbol, align: u32, contents: Vec<Datum>) -> Operand {
        self.define(Static { symbol, linkage: Linkage::Merged, mutable: true, copies: Copies::One, align, contents })
    }

    /// One of which each thread has a copy, if the program has threads.
    pub fn per_thread(&mut self, symbol: Symbol, align: u32, contents: Vec<Datum>) -> Operand {
        let copies = self.per_thread;
        self.define(Static { symbol, linkage: Linkage::Merged, mutable: true, copies, align, contents })
    }

    /// A constant that has a name of its own, so that it can hold its own address.
    pub fn named_constant(&mut self, symbol: Symbol, align: u32, contents: Vec<Datum>) -> Operand {
        self.define(Static { symbol, linkage: Linkage::Merged, mutable: false, copies: Copies::One, align, contents })
    }

    pub fn shape(&mut self, shape: &Shape, target: &Target) -> Symbol {
        if let Entry::Vacant(entry) = self.shapes.entry(shape.symbol) {
            entry.insert(shape.clone());
            let word = |value: u32| Datum::Scalar(Constant::Bits(Scalar::integer(target.pointer_bytes), value.into()));
            // Threads number it by an `int` in it, on any target.
            self.shared(shape.symbol, OBJECT_ALIGN, self.shape_words.record(shape).map(word).collect());
        }
        shape.symbol
    }

    /// Gives each shape a cursor and a limit for each thread, in place of those in its record.
    pub fn define_runs(&mut self, target: &Target) {
        let bytes = (self.shape_words.cursor.max(self.shape_words.limit) + 1) * target.pointer_bytes;
        for shape in Vec::from_iter(self.shapes.keys().copied()) {
            self.per_thread(run_of(shape), target.pointer_bytes, vec![Datum::Zeros(bytes)]);
        }
    }

    /// The word that holds the start of the shadow stack.
    pub fn shadow_stack_base(&mut self, target: &Target) -> Memory {
        self.thread_word("dino.shadow_stack_base", target)
    }

    /// The word that holds the first free slot of the shadow stack while C runs.
    pub fn callback_roots(&mut self, target: &Target) -> Memory {
        self.thread_word("dino.callback_roots", target)
    }

    /// A pointer that the C library defines.
    pub fn of_c(&mut self, name: &str, target: &Target) -> Operand {
        let (symbol, align) = (Symbol::new(name), target.pointer_bytes);
        self.define(Static {
            symbol,
            linkage: Linkage::Imported,
            mutable: true,
            copies: Copies::One,
            align,
            contents: vec![Datum::Zeros(align)],
        })
    }

    fn thread_word(&mut self, name: &str, target: &Target) -> Memory {
        let bytes = target.pointer_bytes;
        Memory::at(self.per_thread(Symbol::new(name), bytes, vec![Datum::Zeros(bytes)]), 0, Alias::named(name))
    }

    pub fn define(&mut self, item: Static) -> Operand {
        Operand::address(self.items.entry(item.symbol).or_insert(item).symbol)
    }
}

pub fn is_location(symbol: Symbol) -> bool {
    symbol.as_str().starts_with(LOCATION)
}

/// The text of a location, and a number of bytes that would hold it and its NUL on nearly any line.
pub fn location_text(symbol: Symbol) -> Option<(&'static str, usize)> {
    let text = symbol.as_str().strip_prefix(LOCATION)?;
    let file = text.rsplitn(3, ':').last()?;
    Some((text, text.len().max(file.len() + WIDEST_POSITION.len()) + 1))
}

impl Static {
    /// Whether the C library defines it. An imported constant is another unit's.
    pub fn is_of_c(&self) -> bool {
        self.linkage == Linkage::Imported && self.mutable
    }

    /// The value that starts at `offset`, if it never changes.
    pub(crate) fn constant_at(&self, offset: u32, target: &Target) -> Option<Constant> {
        let starts =
            self.contents.iter().scan(0, |end, datum| Some(std::mem::replace(end, *end + datum.bytes(target))));
        match starts.zip(&self.contents).find(|&(start, _)| start >= offset)? {
            (start, &Datum::Scalar(value)) if start == offset && !self.mutable => Some(value),
            _ => None,
        }
    }
}

impl Datum {
    fn bytes(&self, target: &Target) -> u32 {
        match *self {
            Self::Bytes(ref bytes) => bytes.len() as u32,
            Self::Zeros(count) => count,
            Self::Scalar(Constant::Bits(scalar, _)) => scalar.bytes(target),
            Self::Scalar(Constant::Address(_)) => target.pointer_bytes,
        }
    }
}

pub fn run_of(shape: Symbol) -> Symbol {
    Symbol::new(&format!("{shape}.run"))
}

/// The `size` bytes that have each of `values` in its slot, and zeros between.
pub fn image(slots: &[Slot], values: &[Constant], size: u32, target: &Target) -> Vec<Datum> {
    placed(slots.iter().map(|slot| slot.offset).zip(values.iter().copied()).collect(), size, target)
}

/// The same for values that come with their offsets.
pub fn placed(mut values: Vec<(u32, Constant)>, size: u32, target: &Target) -> Vec<Datum> {
    values.sort_by_key(|&(offset, _)| offset);
    let (mut contents, mut end) = (Vec::new(), 0);
    for (offset, value) in values {
        contents.extend((offset > end).then(|| Datum::Zeros(offset - end)));
        contents.push(Datum::Scalar(value));
        end = offset + Datum::Scalar(value).bytes(target);
    }
    contents.extend((size > end).then(|| Datum::Zeros(size - end)));
    contents
}
