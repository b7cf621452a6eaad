//! Puts what has been found into the bodies.
//!
//! It removes no check of an index. It only states what loads give, and leaves the proofs to the passes on loops, some of
//! which depend on how a check was shown not to fail.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::integers::{Findings, Subject};
use super::pointers::Pointers;
use super::regions::Region;
use crate::ir::*;
use crate::module::Module;
use crate::passes::functions_mut;
use crate::passes::optimize::nest::Site;
use crate::passes::optimize::ranges::Interval;
use crate::statics::{self, Statics};

pub fn apply(module: &mut Module, pointers: &Pointers, findings: &Findings, target: &Target) {
    let mut memory = Memories { pointers, classes: FxHashMap::default(), tables: FxHashMap::default() };
    let mut functions = Vec::new();
    for (symbol, regions) in &pointers.functions {
        // Other programs can share its machine code only if it stays as it is.
        let routine = &mut module.routines[symbol];
        if let (false, Some(body)) = (routine.is_common(), &mut routine.function.body) {
            memory.make_tables(body, regions, &mut module.statics, target);
            functions.push((*symbol, regions));
        }
    }
    for &(symbol, regions) in &functions {
        module.routines[&symbol].function.body.iter_mut().for_each(|body| memory.refine(symbol, body, regions));
    }
    let changed = FxHashSet::from_iter(functions.iter().map(|it| it.0));
    functions_mut(&mut module.routines).filter(|function| changed.contains(&function.symbol)).for_each(|function| {
        let position = pointers.functions.get_index_of(&function.symbol).expect("it has been followed");
        use_intervals(function, findings.about(position));
    });
}

struct Memories<'a> {
    pointers: &'a Pointers,
    /// The class that takes the place of another in a region.
    classes: FxHashMap<(Region, Symbol), Alias>,
    /// For the regions that have become one static table each.
    tables: FxHashMap<Region, Operand>,
}

impl Memories<'_> {
    /// Makes static data of each buffer of constants that is never written.
    fn make_tables(&mut self, body: &mut Body, regions: &[Region], statics: &mut Statics, target: &Target) {
        for inst in body.insts_mut() {
            let Inst::Heap(HeapOp::New { result, shape, ref fields }) = *inst else { continue };
            let Some(region) = self.pointers.region(regions, result.into()) else { continue };
            let traits = self.pointers.traits(region);
            let element =
                |field: &Field| Some((field.offset, field.value.as_constant().filter(|_| field.alias.is_element())?));
            let values = fields.iter().map(element).collect::<Option<Vec<_>>>();
            let Some(values) = values.filter(|values| !values.is_empty() && !traits.is_changed) else { continue };
            let table = statics.constant(OBJECT_ALIGN, statics::placed(values, statics.shape_of(shape).size, target));
            *inst = Inst::Assign(result, Rvalue::Use(table));
            self.tables.extend((traits.origins == 1).then_some((region, table)));
        }
    }

    /// Gives each region classes of its own, so that a push to one list is known not to change the length of another.
    fn refine(&mut self, function: Symbol, body: &mut Body, regions: &[Region]) {
        let (pointers, first_new) = (self.pointers, self.classes.len());
        let mut rename = |base: Operand, alias: &mut Alias| {
            let region = pointers.region(regions, base).filter(|&region| !pointers.traits(region).keeps_classes);
            let (Some(region), Alias::Class(class)) = (region, *alias) else { return };
            // Passes know immutable memory by its class. And if a store is known to change no other list of numbers,
            // the back end carries their elements from round to round, which makes for poor vector code.
            if *alias != Alias::immutable() && (!alias.is_element() || pointers.traits(region).has_pointers) {
                // This name changes only with the function that uses it first.
                let number = self.classes.len() - first_new;
                let name = || Alias::named(&format!("{class} #{number} of {function}"));
                *alias = *self.classes.entry((region, class)).or_insert_with(name);
            }
        };
        for inst in body.insts_mut() {
            match inst {
                Inst::Assign(result, rvalue @ Rvalue::Load(Memory { holds: Holds::NonNull, .. }))
                    if let Some(&table) =
                        pointers.region(regions, (*result).into()).and_then(|it| self.tables.get(&it)) =>
                {
                    *rvalue = Rvalue::Use(table)
                }
                Inst::Assign(_, Rvalue::Load(memory)) | Inst::Store(memory, _) => {
                    rename(memory.base, &mut memory.alias)
                }
                Inst::Heap(HeapOp::New { result, fields, .. }) => {
                    fields.iter_mut().for_each(|field| rename((*result).into(), &mut field.alias))
                }
                _ => {}
            }
        }
    }
}

fn use_intervals(function: &mut Function, findings: impl Iterator<Item = (Subject, Interval)>) {
    let Function { body: Some(body), params_hold, .. } = function else { return };
    let mut constants = FxHashMap::default();
    for (subject, interval) in findings {
        let constant = |scalar| interval.single().map(|number| Operand::bits(scalar, number as u64));
        match subject {
            Subject::Local(local) => {
                let (index, Local { scalar, single }) = (local.0 as usize, body.locals[local.0 as usize]);
                constants.extend(constant(scalar).filter(|_| single).map(|constant| (local, constant)));
                params_hold.get_mut(index).into_iter().for_each(|it| state(it, scalar, interval));
            }
            Subject::Load(site) => {
                let Body { blocks, locals, .. } = body;
                let Inst::Assign(local, rvalue) = &mut blocks[site.block].statements[site.index].inst else { continue };
                let scalar = locals[local.0 as usize].scalar;
                match (constant(scalar), rvalue) {
                    (Some(constant), rvalue) => *rvalue = Rvalue::Use(constant),
                    (None, Rvalue::Load(memory)) => state(&mut memory.holds, scalar, interval),
                    _ => {}
                }
            }
            Subject::Choice(site) => {
                if let Inst::Assign(_, Rvalue::Select { condition, .. }) = body.inst_mut(site) {
                    *condition = constant(Scalar::Bool).unwrap_or(*condition);
                }
            }
            Subject::Overflow(site) if interval.high == 0 => match body.inst_mut(site) {
                Inst::Assign(_, Rvalue::Binary(op, ..)) => *op = op.exact(),
                _ => body.remove_guard(Site { index: site.index + 1, ..site }),
            },
            Subject::Overflow(_) => {}
            // A branch that only states a fact is for the range analysis.
            Subject::Test(block) if body.blocks[block].targets().any(|to| body.blocks[to].is_never_reached()) => {}
            Subject::Test(block) => {
                let mut terminator = std::mem::take(&mut body.blocks[block].terminator);
                terminator.operands_mut(|tested| *tested = constant(body.scalar(*tested)).unwrap_or(*tested));
                body.blocks[block].terminator = terminator;
            }
        }
    }
    if !constants.is_empty() {
        body.operands_mut(|it| *it = it.as_local().and_then(|local| constants.get(&local)).copied().unwrap_or(*it));
    }
}

/// Says as much of the interval as can be said, unless something is said already.
fn state(holds: &mut Holds, scalar: Scalar, interval: Interval) {
    *holds = match (i32::try_from(interval.low), i32::try_from(interval.high)) {
        _ if *holds != Holds::Anything || !scalar.is_integer() || interval == Interval::of_type(scalar) => return,
        (Ok(low), Ok(high)) => Holds::Within(low, high),
        (Ok(low), Err(_)) => Holds::AtLeast(low),
        (Err(_), _) => return,
    };
}
