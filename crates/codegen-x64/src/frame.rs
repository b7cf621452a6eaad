//! Where each local of a function is.
//!
//! A variable, and any local that lives beyond a block, has a slot on the stack to itself. The others take turns in a
//! few registers, or in slots if they live across a call.

use dino_mir::{Block, Body, Inst, LocalId, Operand, Rvalue, Terminator, Variable, lay_out_parts};

use crate::calls::{library_function, passing_of};
use crate::convention::Passing;
use crate::instructions::*;
use crate::{LAYOUT, bytes_of};

/// Instructions work in RAX, RCX, RDX, XMM0 and XMM1, and copies in R11. A call may change any of all these.
const INTEGER_REGISTERS: [Place; 5] = [R10, R9, R8, RSI, RDI];
const FLOAT_REGISTERS: std::ops::Range<u8> = 8..16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// Nothing reads it.
    Nowhere,
    At(Place),
    /// It is a condition that only the next instruction reads.
    Flags,
}

pub struct Frame {
    /// By [`LocalId`]. An instruction's results never share a register with its operands.
    pub homes: Vec<Home>,
    /// From RBP, for each of the body's variables that has any bytes.
    pub variables: Vec<Option<i32>>,
    /// For the address at which the caller wants the results, if it passes one.
    pub results_address: Option<Place>,
    /// Below RBP.
    pub bytes: i32,
}

impl Frame {
    pub fn of(body: &Body, own: &Passing) -> Self {
        let (lives, mut slots) = (lives(body), Slots::default());
        let mut homes = vec![Home::Nowhere; body.locals.len()];
        let variables = body.variables.iter().map(|it| house(it, body, &mut slots, &mut homes)).collect();
        let results_address = own.area.map(|_| slots.for_one(8));
        let mut turns = Turns::new(&lives, homes, slots);

        (0..own.arguments.len() as u32).for_each(|param| turns.assign(body, LocalId(param)));
        let (mut time, mut for_calls) = (0, 8 * own.on_x87().count() as i32);
        for block in &body.blocks {
            for (index, statement) in block.statements.iter().enumerate() {
                time += 1;
                if let Some(condition) = condition_read_next(block, index).filter(|it| turns.is_read_once(body, *it)) {
                    turns.homes[condition.0 as usize] = Home::Flags;
                }
                statement.inst.results().into_iter().for_each(|result| turns.assign(body, result));
                statement.inst.operands(|operand| turns.release(*operand, time));
                for_calls = for_calls.max(passing_of(body, &statement.inst).map_or(0, |it| it.stack_bytes));
            }
            time += 1;
            block.terminator.operands(|operand| turns.release(*operand, time));
        }
        let bytes = (turns.slots.bytes + for_calls as u32).next_multiple_of(16) as i32;
        Self { homes: turns.homes, variables, results_address, bytes }
    }
}

/// Its parts lie together, as a debugger is told.
fn house(variable: &Variable, body: &Body, slots: &mut Slots, homes: &mut [Home]) -> Option<i32> {
    let parts = variable.parts.as_ref().filter(|_| variable.is_kept)?;
    let offsets = lay_out_parts(parts.iter().map(|&part| body.scalar(part)), &LAYOUT);
    let sizes = || parts.iter().map(|&part| bytes_of(body.scalar(part)));
    let start = slots.take(offsets.last()? + sizes().next_back()?, sizes().max()?);
    for (part, offset) in parts.iter().zip(offsets) {
        let Operand::Local(local) = part else { unreachable!("a kept variable has locals of its own") };
        homes[local.0 as usize] = Home::At(RBP.at(start + offset as i32));
    }
    Some(start)
}

/// The condition that a statement sets, if the next one or the terminator jumps on it.
fn condition_read_next(block: &Block, index: usize) -> Option<LocalId> {
    let (Inst::Assign(set, Rvalue::Compare(..)) | Inst::Overflowing { overflowed: set, .. }) =
        block.statements[index].inst
    else {
        return None;
    };
    match (block.statements.get(index + 1).map(|next| &next.inst), &block.terminator) {
        (Some(Inst::Guard { failed: read, .. }), _) | (None, Terminator::Branch { condition: read, .. }) => {
            (*read == Operand::Local(set)).then_some(set)
        }
        _ => None,
    }
}

/// When a local is in use. Statements and terminators are numbered from 1, in the order of the blocks.
#[derive(Clone, Copy, Default)]
struct Life {
    reads: u32,
    last_read: u32,
    leaves_block: bool,
    outlives_call: bool,
}

fn lives(body: &Body) -> Vec<Life> {
    // For each local, the block that has assigned it, and how many calls came before.
    let (mut lives, mut births) = (vec![Life::default(); body.locals.len()], vec![(0, 0); body.locals.len()]);
    let (mut time, mut calls) = (0, 0);
    for (index, block) in body.blocks.iter().enumerate() {
        let mut read = |operand: &Operand, births: &[(usize, u32)], time, calls| {
            let Operand::Local(LocalId(local)) = *operand else { return };
            let (life, (born_in, calls_before)) = (&mut lives[local as usize], births[local as usize]);
            (life.reads, life.last_read) = (life.reads + 1, time);
            life.leaves_block |= born_in != index;
            life.outlives_call |= calls_before != calls;
        };
        for statement in &block.statements {
            time += 1;
            statement.inst.operands(|operand| read(operand, &births, time, calls));
            let calls_library = library_function(body, &statement.inst).is_some();
            calls += u32::from(calls_library || matches!(statement.inst, Inst::Call { .. }));
            statement.inst.results().into_iter().for_each(|result| births[result.0 as usize] = (index, calls));
        }
        time += 1;
        block.terminator.operands(|operand| read(operand, &births, time, calls));
    }
    lives
}

#[derive(Default)]
struct Slots {
    bytes: u32,
}

impl Slots {
    /// Gives its offset from RBP.
    fn take(&mut self, bytes: u32, align: u32) -> i32 {
        self.bytes = (self.bytes + bytes).next_multiple_of(align);
        -(self.bytes as i32)
    }

    fn for_one(&mut self, bytes: u32) -> Place {
        RBP.at(self.take(bytes, bytes))
    }
}

/// Hands out homes in the order of the code.
struct Turns<'a> {
    lives: &'a [Life],
    homes: Vec<Home>,
    /// Whether a local will give its home back.
    is_borrowed: Vec<bool>,
    slots: Slots,
    free_registers: Vec<Place>,
    free_floats: Vec<Place>,
    free_slots: Vec<Place>,
}

impl<'a> Turns<'a> {
    fn new(lives: &'a [Life], homes: Vec<Home>, slots: Slots) -> Self {
        let (free_registers, free_floats) = (INTEGER_REGISTERS.into(), FLOAT_REGISTERS.map(Place::Float).collect());
        let is_borrowed = vec![false; homes.len()];
        Self { lives, homes, is_borrowed, slots, free_registers, free_floats, free_slots: Vec::new() }
    }

    fn is_read_once(&self, body: &Body, local: LocalId) -> bool {
        let index = local.0 as usize;
        self.homes[index] == Home::Nowhere && body.locals[index].single && self.lives[index].reads == 1
    }

    fn assign(&mut self, body: &Body, local: LocalId) {
        let index = local.0 as usize;
        let (life, local) = (self.lives[index], body.locals[index]);
        if self.homes[index] != Home::Nowhere || life.reads == 0 {
            return;
        }
        self.is_borrowed[index] = local.single && !life.leaves_block;
        let place = if self.is_borrowed[index] {
            let registers = if local.scalar.is_float() { &mut self.free_floats } else { &mut self.free_registers };
            let register = registers.pop_if(|_| !life.outlives_call);
            register.or_else(|| self.free_slots.pop()).unwrap_or_else(|| self.slots.for_one(8))
        } else {
            self.slots.for_one(bytes_of(local.scalar))
        };
        self.homes[index] = Home::At(place);
    }

    fn release(&mut self, operand: Operand, time: u32) {
        let Operand::Local(LocalId(index)) = operand else { return };
        let index = index as usize;
        if let Home::At(place) = self.homes[index]
            && self.lives[index].last_read == time
            && std::mem::take(&mut self.is_borrowed[index])
        {
            match place {
                Place::Register(_) => self.free_registers.push(place),
                Place::Float(_) => self.free_floats.push(place),
                Place::Memory(..) => self.free_slots.push(place),
            }
        }
    }
}
