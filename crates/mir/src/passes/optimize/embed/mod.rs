//! Lays an object inside the one that it belongs to, such as a list in the struct whose field it is.
//!
//! A reference may point into an object, so reading the field becomes an addition. That takes a field that is never
//! assigned, and that starts as an object to which nothing else refers (`origins`). No reference that is read from it
//! may be stored (`keeping`), or the part would keep the whole alive.

mod keeping;
mod origins;

use dino_arena::deep;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::origins::{Kind, Origins, Part};
use super::escape;
use crate::ir::*;
use crate::layout::Shape;
use crate::module::Module;
use crate::passes::{cleanup, functions_mut};
use crate::statics::Statics;

/// The collector scans a larger object more slowly.
const MAX_WORDS: u32 = 64;

/// For a whole program. The bodies must be clean, and stay so.
pub fn run(module: &mut Module, target: &Target) {
    let Some(origins) = Origins::of(module) else { return };
    let mut plan = Plan { origins: &origins, wholes: FxHashMap::default(), places: FxHashMap::default() };
    origins.holders().for_each(|kind| _ = plan.lay_out(kind, &mut module.statics, target));
    if plan.places.is_empty() {
        return;
    }
    functions_mut(&mut module.routines).for_each(|function| {
        if function.body.as_mut().is_some_and(|body| plan.rewrite(body)) {
            cleanup::function(function);
            // The inner objects that it makes are now only read.
            if function.effort != Effort::None && escape::replace_objects(function) {
                cleanup::function(function);
            }
        }
    });
}

struct Plan<'a> {
    origins: &'a Origins,
    /// Absent while it is being laid out.
    wholes: FxHashMap<Kind, Option<Whole>>,
    /// By the class of the field that it was in.
    places: FxHashMap<Alias, Place>,
}

/// An object with all that lies in it.
#[derive(Clone)]
struct Whole {
    shape: Shape,
    parts: Vec<Part>,
}

struct Place {
    offset: u32,
    inner: Whole,
    outer_shape: Symbol,
}

impl Plan<'_> {
    /// Absent for one that would lie in itself.
    fn lay_out(&mut self, kind: Kind, statics: &mut Statics, target: &Target) -> Option<Whole> {
        if let Some(known) = self.wholes.get(&kind) {
            return known.clone();
        }
        self.wholes.insert(kind, None);
        let (shape, fields) = self.origins.describe(kind);
        let (mut parts, mut inners, mut most_bytes) = (Vec::new(), Vec::new(), statics.shape_of(shape).size);
        for &field in fields {
            let inner = self.origins.inner(field.alias).and_then(|it| deep(|| self.lay_out(it, statics, target)));
            match inner.filter(|inner| most_bytes + inner.shape.size <= MAX_WORDS * target.pointer_bytes) {
                Some(inner) => {
                    most_bytes += inner.shape.size;
                    inners.push((field, inner));
                }
                None => parts.push(field),
            }
        }
        // The other fields stay where they are. An object of one word takes the place of its reference.
        let fits = |inner: &Whole| inner.shape.size == target.pointer_bytes;
        let staying = parts.iter().chain(inners.iter().filter(|it| fits(&it.1)).map(|it| &it.0));
        let end = staying.map(|part| part.offset + part.scalar.bytes(target)).max().unwrap_or(0);
        let (mut size, mut offsets) = (end.next_multiple_of(OBJECT_ALIGN), Vec::new());
        for (field, inner) in &inners {
            let offset = if fits(inner) { field.offset } else { size };
            size = size.max(offset + inner.shape.size);
            parts.extend(inner.parts.iter().map(|&part| Part { offset: offset + part.offset, ..part }));
            offsets.push(offset);
        }
        let shape = Shape::with(size, parts.iter().filter(|it| it.scalar == Scalar::Ref).map(|it| it.offset).collect());
        for ((field, inner), offset) in inners.into_iter().zip(offsets) {
            self.places.insert(field.alias, Place { offset, inner, outer_shape: statics.shape(&shape, target) });
        }
        self.wholes.entry(kind).insert_entry(Some(Whole { shape, parts })).get().clone()
    }

    /// Gives whether it changed anything.
    fn rewrite(&self, body: &mut Body) -> bool {
        let is_concerned = |inst: &Inst| match inst {
            Inst::Assign(_, Rvalue::Load(memory)) => self.places.contains_key(&memory.alias),
            Inst::Heap(HeapOp::New { fields, .. }) => fields.iter().any(|it| self.places.contains_key(&it.alias)),
            _ => false,
        };
        if !body.insts().any(is_concerned) {
            return false;
        }
        for index in 0..body.blocks.len() {
            for Statement { mut inst, position } in std::mem::take(&mut body.blocks[index].statements) {
                let mut loads = Vec::new();
                match &mut inst {
                    Inst::Assign(_, rvalue) => self.read_field(rvalue),
                    Inst::Heap(HeapOp::New { shape, fields, .. }) => loads = self.fill(body, shape, fields),
                    _ => {}
                }
                let insts = loads.into_iter().chain([inst]);
                body.blocks[index].statements.extend(insts.map(|inst| Statement { inst, position }));
            }
        }
        true
    }

    fn read_field(&self, rvalue: &mut Rvalue) {
        if let Rvalue::Load(Memory { base, alias, .. }) = *rvalue
            && let Some(place) = self.places.get(&alias)
        {
            *rvalue = Rvalue::Offset { base, index: Operand::int(place.offset.into()), stride: 1, in_bounds: true };
        }
    }

    /// Makes a new object start with copies of those that lie in it. Gives the loads that must come before.
    fn fill(&self, body: &mut Body, shape: &mut Symbol, fields: &mut Vec<Field>) -> Vec<Inst> {
        let mut loads = Vec::new();
        for field in std::mem::take(fields) {
            let Some(place) = self.places.get(&field.alias) else {
                fields.push(field);
                continue;
            };
            *shape = place.outer_shape;
            for &Part { offset, alias, scalar } in &place.inner.parts {
                let value = body.new_local(scalar);
                loads.push(Inst::Assign(value, Rvalue::Load(Memory::at(field.value, offset, alias))));
                fields.push(Field { offset: place.offset + offset, alias, value: value.into() });
            }
        }
        loads
    }
}
