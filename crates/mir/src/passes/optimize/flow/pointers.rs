//! Finds the region of each pointer, in one walk over the program that merges the regions on both sides of each copy.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::regions::{OUTSIDE, Part, Region, Regions, Traits};
use crate::ir::*;
use crate::module::{Module, Routine};
use crate::passes::optimize::ranges::Interval;
use crate::passes::units::symbols_in;
use crate::statics::is_location;

/// A much larger body could take quadratic time, and counts as outside. So does a very wide one.
const MAX_BLOCKS: usize = 4000;

/// A smaller constant is nil or an empty variant.
const LEAST_ADDRESS: u64 = 1 << 10;

pub struct Pointers {
    /// The functions that are followed, each with a region for each of its locals, and then for each of its results.
    pub functions: IndexMap<Symbol, Vec<Region>, FxBuildHasher>,
    /// Those that may be called with anything.
    pub open: FxHashSet<Symbol>,
    /// The static data that can change.
    globals: FxHashMap<Symbol, Region>,
    merged_into: Vec<Region>,
    traits: Vec<Traits>,
}

struct Walk<'a> {
    module: &'a Module,
    regions: Regions,
    functions: IndexMap<Symbol, Vec<Region>, FxBuildHasher>,
    open: FxHashSet<Symbol>,
    globals: FxHashMap<Symbol, Region>,
    /// The integers in each static datum, unless it holds other things than numbers.
    images: FxHashMap<Symbol, Option<Option<Interval>>>,
    /// What outside code can name, and has not been looked at.
    exposed: Vec<Symbol>,
    /// The position in `functions` of the one that is being walked.
    current: usize,
}

impl Pointers {
    pub fn of(module: &Module) -> Self {
        let (functions, open, globals, images) = Default::default();
        let exposed = module.roots.iter().copied().chain(module.allocate).chain(module.write_barrier).collect();
        let mut walk = Walk { module, regions: Regions::new(), functions, open, globals, images, exposed, current: 0 };
        loop {
            if let Some(symbol) = walk.exposed.pop() {
                walk.expose(symbol);
            } else if walk.current < walk.functions.len() {
                walk.function();
                walk.current += 1;
            } else {
                let (merged_into, traits) = walk.regions.finish();
                return Self { functions: walk.functions, open: walk.open, globals: walk.globals, merged_into, traits };
            }
        }
    }

    /// Of a pointer in a function that has these `locals`. Absent if that is outside, or is constant data.
    pub fn region(&self, locals: &[Region], pointer: Operand) -> Option<Region> {
        let region = match pointer {
            Operand::Local(local) => locals[local.0 as usize],
            Operand::Constant(Constant::Address(symbol)) => *self.globals.get(&symbol)?,
            Operand::Constant(Constant::Bits(..)) => return None,
        };
        Some(self.merged_into[region.0 as usize]).filter(|&region| region != OUTSIDE)
    }

    pub fn traits(&self, region: Region) -> Traits {
        self.traits[region.0 as usize]
    }
}

impl<'a> Walk<'a> {
    fn expose(&mut self, symbol: Symbol) {
        if !self.open.insert(symbol) {
            return;
        }
        let Some(routine) = self.module.routines.get(&symbol) else {
            let region = self.address(symbol);
            self.exposed.extend(self.module.statics.get(symbol).into_iter().flat_map(symbols_in));
            return self.regions.merge(region, OUTSIDE);
        };
        let Signature { params, results, .. } = &routine.function.signature;
        match self.follow(symbol) {
            Some(position) => {
                let regions = &self.functions[position];
                let ends = regions[..params.len()].iter().chain(&regions[regions.len() - results.len()..]);
                ends.for_each(|&region| self.regions.merge(region, OUTSIDE));
            }
            None => routine.function.body.iter().for_each(|body| body.symbols(|named| self.exposed.push(named))),
        }
    }

    /// Gives its position in `functions`, unless it counts as outside.
    fn follow(&mut self, symbol: Symbol) -> Option<usize> {
        self.functions.get_index_of(&symbol).or_else(|| {
            let routine = Some(&self.module.routines[&symbol]).filter(|routine| can_be_followed(routine))?;
            let (signature, body) = (&routine.function.signature, routine.function.body.as_ref()?);
            let scalars = body.locals.iter().map(|local| local.scalar).chain(signature.results.iter().copied());
            let regions = scalars.map(|scalar| if scalar.is_pointer() { self.regions.fresh() } else { OUTSIDE });
            Some(self.functions.insert_full(symbol, regions.collect()).0)
        })
    }

    fn function(&mut self) {
        let routine = &self.module.routines[self.functions.get_index(self.current).expect("it is there").0];
        let body = routine.function.body.as_ref().expect("only functions with bodies are followed");
        let keeps_classes = routine.is_common();
        body.insts().for_each(|inst| self.inst(body, inst, keeps_classes));
        for block in &body.blocks {
            if let Terminator::Return(values) = &block.terminator {
                for (result, &value) in (body.locals.len()..).zip(values) {
                    self.flow(value, self.functions[self.current][result]);
                }
            }
        }
    }

    fn inst(&mut self, body: &Body, inst: &Inst, keeps_classes: bool) {
        let access = |this: &mut Self, memory: Memory, value: Operand| {
            let (base, scalar) = (this.region(memory.base), body.scalar(value));
            let traits = this.regions.traits(base);
            traits.has_elements |= memory.alias.is_element();
            traits.has_pointers |= scalar.is_pointer();
            traits.keeps_classes |= keeps_classes;
            traits.is_changed |= matches!(inst, Inst::Store(..));
            let part = Part::of(memory.alias, memory.offset, scalar);
            if part.is_none() && (scalar.is_pointer() || matches!(inst, Inst::Store(..))) {
                this.regions.merge(base, OUTSIDE);
            }
            if scalar.is_pointer() {
                let target = part.map_or(OUTSIDE, |part| this.regions.target(base, part));
                this.flow(value, target);
            }
        };
        match *inst {
            Inst::Assign(result, Rvalue::Load(memory)) => access(self, memory, result.into()),
            Inst::Assign(result, ref rvalue) => self.compute(body, result, rvalue),
            Inst::Store(memory, value) => access(self, memory, value),
            Inst::Heap(HeapOp::New { result, ref fields, .. }) => {
                self.originate(result);
                fields.iter().for_each(|it| access(self, Memory::at(result.into(), it.offset, it.alias), it.value));
            }
            Inst::Copy { to, from, .. } => {
                let region = self.region(to);
                self.regions.traits(region).is_changed = true;
                self.flow(from, region);
            }
            Inst::Call { ref results, callee, ref args } => self.call(results, callee, args),
            Inst::Guard { handler, ref args, .. } => self.call(&[], Callee::Direct(handler), args),
            Inst::Overflowing { .. } | Inst::Prefetch(_) | Inst::Heap(HeapOp::Barrier { .. }) => {}
        }
    }

    fn compute(&mut self, body: &Body, result: LocalId, rvalue: &Rvalue) {
        let (region, scalar) = (self.region(result.into()), body.scalar(result.into()));
        match *rvalue {
            Rvalue::Compare(..) | Rvalue::IsShared(_) => {}
            Rvalue::Convert(_, source) if body.scalar(source) == Scalar::Ref && !scalar.is_pointer() => {
                let source = self.region(source);
                self.regions.traits(source).is_seen_as_bits = true;
            }
            Rvalue::Use(source) => self.flow(source, region),
            Rvalue::Select { then, otherwise, .. } => {
                [then, otherwise].into_iter().for_each(|it| self.flow(it, region))
            }
            Rvalue::Offset { base, .. } => {
                self.regions.traits(region).is_changed |= scalar == Scalar::Ref;
                self.flow(base, region);
            }
            // An address that becomes an integer, or the reverse.
            _ => {
                self.regions.merge(region, OUTSIDE);
                rvalue.operands(|&operand| self.flow(operand, OUTSIDE));
            }
        }
    }

    fn call(&mut self, results: &[LocalId], callee: Callee, args: &[Operand]) {
        match callee {
            Callee::Direct(symbol) => {
                if let Some(position) = self.follow(symbol) {
                    let first_result = self.functions[position].len() - results.len();
                    let results = (first_result..).zip(results.iter().map(|&local| local.into()));
                    let ends = args.iter().copied().enumerate().chain(results);
                    return ends.for_each(|(end, operand)| self.flow(operand, self.functions[position][end]));
                }
                self.exposed.push(symbol);
                if self.module.buffer_allocators.contains(&symbol) {
                    return self.originate(results[0]);
                } else if self.module.bookkeepers.contains(&symbol) {
                    return;
                }
            }
            Callee::Indirect(code) => self.flow(code, OUTSIDE),
        }
        args.iter().copied().chain(results.iter().map(|&local| local.into())).for_each(|it| self.flow(it, OUTSIDE));
    }

    fn originate(&mut self, object: LocalId) {
        let region = self.region(object.into());
        self.regions.traits(region).origins += 1;
    }

    /// `value` is copied to or from a place that points into `region`. If it is no pointer, both are outside already.
    fn flow(&mut self, value: Operand, region: Region) {
        match value.as_bits() {
            Some(0) => {}
            Some(..LEAST_ADDRESS) => self.regions.traits(region).origins += 1,
            _ => {
                let own = self.region(value);
                self.regions.merge(own, region);
            }
        }
    }

    fn region(&mut self, pointer: Operand) -> Region {
        match pointer {
            Operand::Local(local) => self.functions[self.current][local.0 as usize],
            Operand::Constant(Constant::Address(symbol)) => self.address(symbol),
            Operand::Constant(Constant::Bits(..)) => OUTSIDE,
        }
    }

    /// Each mention of constant data has a region of its own. All empty lists share a buffer, and yet are unrelated.
    fn address(&mut self, symbol: Symbol) -> Region {
        if is_location(symbol) {
            return OUTSIDE;
        } else if let Some(&region) = self.globals.get(&symbol) {
            return region;
        }
        let item = self.module.statics.get(symbol);
        let Some(initial) = *self.images.entry(symbol).or_insert_with(|| integers_in(item?)) else {
            self.exposed.push(symbol);
            return OUTSIDE;
        };
        let (region, is_global) = (self.regions.fresh(), item.is_some_and(|item| item.mutable));
        *self.regions.traits(region) = Traits { origins: 1, initial, keeps_classes: is_global, ..Traits::default() };
        self.globals.extend(is_global.then_some((symbol, region)));
        region
    }
}

pub fn can_be_followed(routine: &Routine) -> bool {
    let Function { effort, body, .. } = &routine.function;
    body.as_ref().is_some_and(|it| it.blocks.len() <= MAX_BLOCKS) && *effort != Effort::None && !routine.is_of_runtime()
}

/// Absent unless it holds only numbers. Its zeros are never read: they are padding, or a global that is yet to be set.
fn integers_in(item: &Static) -> Option<Option<Interval>> {
    (item.linkage != Linkage::Imported).then_some(())?;
    item.contents.iter().try_fold(None, |so_far: Option<Interval>, datum| match *datum {
        Datum::Scalar(Constant::Bits(scalar, bits)) if scalar.is_integer() || scalar == Scalar::Bool => {
            let number = Interval::of_constant(scalar, bits);
            Some(Some(so_far.map_or(number, |so_far| so_far.union(number))))
        }
        Datum::Scalar(Constant::Bits(scalar, 1..)) if scalar.is_pointer() => None,
        Datum::Scalar(Constant::Bits(..)) | Datum::Zeros(_) => Some(so_far),
        Datum::Scalar(Constant::Address(_)) | Datum::Bytes(_) => None,
    })
}
