//! Groups the locals that hold only objects made in their own function. Locals that are copied to each other are one *web*.

use crate::ir::*;

/// Stands for any object where a local is compared with nil or an empty variant, all of which are smaller.
pub const PRESENT: u64 = 1 << 8;
/// An object is copied to the heap in at most so many places, and only if it has at most so many scalars.
const MAX_ESCAPES: usize = 8;
const MAX_ESCAPING_FIELDS: usize = 16;

pub struct Webs {
    /// For each local, its position in `all`.
    of_local: Vec<Option<usize>>,
    pub all: Vec<Web>,
}

#[derive(Default)]
pub struct Web {
    pub members: Vec<LocalId>,
    /// The shape and the fields of all its objects.
    pub object: Option<(Symbol, Vec<Slot>)>,
    /// A member may be nil.
    pub is_optional: bool,
    pub is_compared: bool,
    pub is_changed: bool,
    /// Two of its objects can be in use at once.
    pub overlaps: bool,
    pub escapes: usize,
    pub is_refused: bool,
    is_read: bool,
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub offset: u32,
    pub alias: Alias,
    pub scalar: Scalar,
    pub is_read: bool,
}

impl Webs {
    /// Refuses those that can be seen, with no regard to the order of instructions, not to be worth dissolving.
    pub fn of(body: &Body, params: usize) -> Self {
        let mut webs = Self::connect(body, params);
        for inst in body.insts() {
            if let Inst::Heap(HeapOp::New { result, shape, fields }) = inst
                && let Some(web) = webs.web_mut((*result).into())
            {
                web.add_object(*shape, fields, body);
            }
        }
        for block in &body.blocks {
            let mut escaping = Vec::new();
            for Statement { inst, .. } in &block.statements {
                webs.note(inst, body);
                webs.escaping(inst, |operand| escaping.push(operand));
            }
            block.terminator.operands(|&operand| escaping.push(operand));
            escaping.into_iter().for_each(|operand| webs.web_mut(operand).into_iter().for_each(|web| web.escapes += 1));
        }
        webs.all.iter_mut().for_each(|web| web.is_refused |= !web.is_worth_dissolving());
        webs
    }

    /// The web that has `operand`, unless that has been refused.
    pub fn index(&self, operand: Operand) -> Option<usize> {
        self.of_local.get(operand.as_local()?.0 as usize)?.filter(|&index| !self.all[index].is_refused)
    }

    /// Visits the operands of `inst` that need a real object. The value of a barrier goes with the store before it.
    pub fn escaping(&self, inst: &Inst, mut visit: impl FnMut(Operand)) {
        match *inst {
            Inst::Assign(_, Rvalue::Load(_) | Rvalue::IsShared(_)) | Inst::Heap(HeapOp::Barrier { .. }) => {}
            Inst::Assign(result, Rvalue::Use(_)) if self.of_local[result.0 as usize].is_some() => {}
            Inst::Store(_, value) => visit(value),
            _ if tested(inst).is_some() => {}
            _ => inst.operands(|&operand| visit(operand)),
        }
    }

    fn web_mut(&mut self, operand: Operand) -> Option<&mut Web> {
        self.index(operand).map(|index| &mut self.all[index])
    }

    fn connect(body: &Body, params: usize) -> Self {
        let mut copies = vec![Vec::new(); body.locals.len()];
        let (mut made, mut foreign) = (Vec::new(), Vec::from_iter(0..params));
        for inst in body.insts() {
            match *inst {
                Inst::Heap(HeapOp::New { result, .. }) => made.push(result),
                Inst::Assign(result, Rvalue::Use(source)) if body.scalar(result.into()) == Scalar::Ref => {
                    match source {
                        Operand::Local(source) if body.scalar(source.into()) == Scalar::Ref => {
                            copies[source.0 as usize].push(result.0 as usize)
                        }
                        _ => foreign.extend((!is_empty_case(source)).then_some(result.0 as usize)),
                    }
                }
                _ => foreign.extend(inst.results().iter().map(|result| result.0 as usize)),
            }
        }
        let is_foreign = crate::passes::spread(foreign, &copies);
        let mut neighbours = copies.clone();
        (0..copies.len()).for_each(|source| copies[source].iter().for_each(|&copy| neighbours[copy].push(source)));

        let mut webs = Self { of_local: vec![None; body.locals.len()], all: Vec::new() };
        for first in made {
            let (mut pending, mut members) = (vec![first.0 as usize], Vec::new());
            while let Some(local) = pending.pop() {
                if !is_foreign[local] && webs.of_local[local].is_none() {
                    webs.of_local[local] = Some(webs.all.len());
                    members.push(LocalId(local as u32));
                    pending.extend(&neighbours[local]);
                }
            }
            webs.all.extend((!members.is_empty()).then(|| Web { members, ..Web::default() }));
        }
        webs
    }

    fn note(&mut self, inst: &Inst, body: &Body) {
        match *inst {
            Inst::Assign(result, Rvalue::Load(memory)) if let Some(web) = self.web_mut(memory.base) => {
                web.is_read = true;
                web.slot(memory.offset, body.scalar(result.into())).into_iter().for_each(|slot| slot.is_read = true);
            }
            Inst::Store(memory, value) if let Some(web) = self.web_mut(memory.base) => {
                web.is_changed = true;
                web.slot(memory.offset, body.scalar(value));
            }
            Inst::Assign(result, Rvalue::Use(Operand::Constant(_))) if let Some(web) = self.web_mut(result.into()) => {
                web.is_optional = true
            }
            _ => tested(inst).and_then(|it| self.web_mut(it)).into_iter().for_each(|web| web.is_compared = true),
        }
    }
}

impl Web {
    fn add_object(&mut self, shape: Symbol, fields: &[Field], body: &Body) {
        let slot =
            |it: &Field| Slot { offset: it.offset, alias: it.alias, scalar: body.scalar(it.value), is_read: false };
        let (known, slots) = self.object.get_or_insert_with(|| {
            let mut slots = Vec::from_iter(fields.iter().map(slot));
            slots.sort_by_key(|slot| slot.offset);
            (shape, slots)
        });
        self.is_refused |= *known != shape || slots.len() != fields.len();
        for new in fields.iter().map(slot) {
            self.is_refused |= self.slot(new.offset, new.scalar).is_none_or(|slot| slot.alias != new.alias);
        }
    }

    /// Refuses the web if its objects have no such field, as where it holds several variants of an enum.
    fn slot(&mut self, offset: u32, scalar: Scalar) -> Option<&mut Slot> {
        let slots = &mut self.object.as_mut()?.1;
        let found = slots.binary_search_by_key(&offset, |slot| slot.offset).ok().map(|index| &mut slots[index]);
        let found = found.filter(|slot| slot.scalar.is_like(scalar));
        self.is_refused |= found.is_none();
        let slot = found?;
        // The address of static data is a `Ptr`, even in a field that holds references.
        slot.scalar = if scalar == Scalar::Ref { scalar } else { slot.scalar };
        Some(slot)
    }

    fn is_worth_dissolving(&self) -> bool {
        let is_small = self.object.as_ref().is_some_and(|(_, slots)| slots.len() <= MAX_ESCAPING_FIELDS);
        let can_escape = (self.is_read || self.is_changed) && !self.is_optional && is_small;
        self.escapes <= if can_escape { MAX_ESCAPES } else { 0 }
    }
}

/// The operand that `inst` compares with nil or an empty variant.
pub fn tested(inst: &Inst) -> Option<Operand> {
    match *inst {
        Inst::Assign(_, Rvalue::Compare(Comparison::Eq | Comparison::Ne, value, case)) if is_empty_case(case) => {
            Some(value)
        }
        _ => None,
    }
}

fn is_empty_case(operand: Operand) -> bool {
    operand.as_bits().is_some_and(|bits| bits < PRESENT)
}
