//! Puts a local for each field in the place of the objects of the webs that have not been refused.

use rustc_hash::FxHashMap;

use super::lifetimes::Births;
use super::webs::{PRESENT, Slot, Webs, tested};
use crate::ir::*;

pub fn dissolve(body: &mut Body, webs: &Webs, mut births: Births) {
    let is_gone = |parts: &mut Operands| parts.iter().any(|&part| webs.index(part).is_some());
    body.variables.iter_mut().for_each(|variable| _ = variable.parts.take_if(is_gone));
    let mut blocks = std::mem::take(&mut body.blocks);
    let mut rewriter =
        Rewriter { body, webs, fields: FxHashMap::default(), made: FxHashMap::default(), out: Vec::new() };
    // Where a member may be nil, a field would otherwise have no value on some path.
    for web in webs.all.iter().filter(|web| !web.is_refused && web.is_optional && !web.overlaps) {
        rewriter.clear(web.members[0]);
    }
    for (index, block) in blocks.iter_mut().enumerate() {
        let statements = std::mem::take(&mut block.statements);
        let mut born_at = |position| births.remove(&(index, position)).unwrap_or_default();
        let count = statements.len();
        for (at, Statement { inst, position }) in statements.into_iter().enumerate() {
            born_at(at).into_iter().for_each(|local| rewriter.make(local));
            rewriter.rewrite(inst);
            block.statements.extend(rewriter.out.drain(..).map(|inst| Statement { inst, position }));
        }
        born_at(count).into_iter().for_each(|local| rewriter.make(local));
        block.statements.extend(rewriter.out.drain(..).map(|inst| Statement { inst, position: block.position }));
        block.terminator.operands_mut(|operand| *operand = rewriter.real(*operand));
    }
    body.blocks = blocks;
}

struct Rewriter<'a> {
    body: &'a mut Body,
    webs: &'a Webs,
    /// By a member and an offset. The members of a web share those of its first, unless it overlaps.
    fields: FxHashMap<(LocalId, u32), LocalId>,
    /// For each web, the object that was last made of it.
    made: FxHashMap<usize, Operand>,
    out: Vec<Inst>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, mut inst: Inst) {
        let is_member = |operand: Operand| self.webs.index(operand).is_some();
        match inst {
            Inst::Heap(HeapOp::New { result, fields, .. }) if is_member(result.into()) => {
                fields.iter().for_each(|field| self.set(result.into(), field.offset, self.real(field.value)));
                self.keep_for_tests(result, Operand::bits(Scalar::Ref, PRESENT));
            }
            Inst::Assign(result, Rvalue::Use(source)) if is_member(result.into()) => self.copy(result, source),
            Inst::Assign(result, Rvalue::Load(memory)) if let Some(field) = self.field(memory.base, memory.offset) => {
                self.out.push(Inst::Assign(result, Rvalue::Use(field.into())))
            }
            Inst::Store(memory, value) if is_member(memory.base) => {
                self.set(memory.base, memory.offset, self.real(value))
            }
            Inst::Assign(result, Rvalue::IsShared(object)) if is_member(object) => {
                self.out.push(Inst::Assign(result, Rvalue::Use(Operand::bool(false))))
            }
            Inst::Heap(HeapOp::Barrier { base, .. }) if is_member(base) => {}
            _ => {
                if tested(&inst).is_none() {
                    inst.operands_mut(|operand| *operand = self.real(*operand));
                }
                self.out.push(inst);
            }
        }
    }

    fn copy(&mut self, to: LocalId, from: Operand) {
        self.keep_for_tests(to, from);
        if !self.webs.index(to.into()).is_some_and(|web| self.webs.all[web].overlaps) {
            return;
        }
        for slot in self.slots(to) {
            let value = self.field(from, slot.offset).map_or(Operand::bits(slot.scalar, 0), Operand::from);
            self.set(to.into(), slot.offset, value);
        }
    }

    fn clear(&mut self, member: LocalId) {
        self.slots(member).into_iter().for_each(|it| self.set(member.into(), it.offset, Operand::bits(it.scalar, 0)));
    }

    /// The member itself goes on saying whether there is an object, if anything asks.
    fn keep_for_tests(&mut self, member: LocalId, value: Operand) {
        if self.webs.index(member.into()).is_some_and(|web| self.webs.all[web].is_compared) {
            self.out.push(Inst::Assign(member, Rvalue::Use(value)));
        }
    }

    /// Allocates the object that `member` stands for.
    fn make(&mut self, member: LocalId) {
        let Some(web) = self.webs.index(member.into()) else { return };
        let Some((shape, slots)) = &self.webs.all[web].object else { return };
        let field = |&Slot { offset, alias, .. }| {
            Some(Field { offset, alias, value: self.field(member.into(), offset)?.into() })
        };
        let (fields, result) = (slots.iter().filter_map(field).collect(), self.body.new_local(Scalar::Ref));
        self.out.push(Inst::Heap(HeapOp::New { result, shape: *shape, fields }));
        self.made.insert(web, result.into());
    }

    /// For an operand that escapes.
    fn real(&self, operand: Operand) -> Operand {
        self.webs.index(operand).map_or(operand, |web| self.made[&web])
    }

    fn set(&mut self, member: Operand, offset: u32, value: Operand) {
        let field = self.field(member, offset);
        self.out.extend(field.map(|field| Inst::Assign(field, Rvalue::Use(value))));
    }

    fn slots(&self, member: LocalId) -> Vec<Slot> {
        let object = self.webs.index(member.into()).and_then(|web| self.webs.all[web].object.as_ref());
        object.map(|(_, slots)| slots.clone()).unwrap_or_default()
    }

    /// Absent if `member` is none, or nothing needs the field.
    fn field(&mut self, member: Operand, offset: u32) -> Option<LocalId> {
        let web = &self.webs.all[self.webs.index(member)?];
        let slots = &web.object.as_ref()?.1;
        let slot = slots[slots.binary_search_by_key(&offset, |slot| slot.offset).ok()?];
        let owner = if web.overlaps { member.as_local()? } else { web.members[0] };
        let is_needed = slot.is_read || web.escapes > 0;
        is_needed.then(|| *self.fields.entry((owner, offset)).or_insert_with(|| self.body.new_local(slot.scalar)))
    }
}
