//! Jumps between the blocks of a function, and the guards inside them.

use dino_mir::{BlockId, Body, Operand, Position, Symbol, Terminator};

use crate::assembler::{Assembler, Label};
use crate::calls;
use crate::convention::Passing;
use crate::function::Emitter;
use crate::instructions::*;

/// A switch with more cases than this is halved.
const MOST_CASES_IN_TURN: usize = 4;

pub struct Control<'a> {
    body: &'a Body,
    passing: &'a Passing,
    blocks: Vec<Label>,
    /// The last guard whose arguments are all constant, and its call of the handler.
    last_failure: Option<(Failure<'a>, Label)>,
    /// The offsets of the instructions that return.
    pub returns: Vec<u32>,
}

/// A handler, its arguments, and the place of the call.
type Failure<'a> = (Symbol, &'a [Operand], Position);

impl<'a> Control<'a> {
    pub fn new(code: &mut Assembler, body: &'a Body, passing: &'a Passing) -> Self {
        let blocks = body.blocks.iter().map(|_| code.label()).collect();
        Self { body, passing, blocks, last_failure: None, returns: Vec::new() }
    }

    pub fn start_block(&self, code: &mut Assembler, index: usize) {
        code.place(self.blocks[index]);
    }

    /// The failure stays in line, which keeps each scope in one piece.
    pub fn guard(&mut self, emit: &mut Emitter, failed: Operand, failure: Failure<'a>) {
        let (condition, (handler, args, _)) = (emit.test(failed), failure);
        // The checks of `a * b + c` fail alike.
        if let Some((_, call)) = self.last_failure.filter(|(last, _)| *last == failure) {
            return emit.code.jump(Some(condition), call);
        }
        let (call, skip) = (emit.code.label(), emit.code.skip_if(!condition));
        emit.code.place(call);
        calls::call_handler(emit, handler, args);
        emit.code.end_skip(skip);
        self.last_failure = args.iter().all(|arg| matches!(arg, Operand::Constant(_))).then_some((failure, call));
    }

    pub fn end_block(&mut self, emit: &mut Emitter, index: usize) {
        let (block, next) = (&self.body.blocks[index], BlockId(index as u32 + 1));
        match block.terminator {
            // A debugger can stop only at a line that has code, such as this jump for a lone `break`.
            Terminator::Jump(to) if to == next && !block.statements.is_empty() => {}
            Terminator::Jump(to) => emit.code.jump(None, self.label(to)),
            Terminator::Branch { condition, then, otherwise, .. } => {
                let holds = emit.test(condition);
                let (holds, then, otherwise) =
                    if then == next { (!holds, otherwise, then) } else { (holds, then, otherwise) };
                emit.code.jump(Some(holds), self.label(then));
                if otherwise != next {
                    emit.code.jump(None, self.label(otherwise));
                }
            }
            Terminator::Switch { value, ref cases, otherwise } => {
                let (value, mut cases) = (emit.in_register(value, RAX), cases.clone());
                cases.sort_unstable_by_key(|case| case.0);
                self.search(emit.code, value, &cases, otherwise);
            }
            Terminator::Return(ref results) => self.returns.push(calls::leave(emit, self.passing, results)),
            Terminator::Unreachable => emit.code.raw(UD2),
        }
    }

    fn search(&self, code: &mut Assembler, value: Place, cases: &[(u64, BlockId)], otherwise: BlockId) {
        let compare = |code: &mut Assembler, bits: u64| match i32::try_from(bits as i64) {
            Ok(constant) => code.with_constant(CMP, value, constant),
            Err(_) => {
                code.load_constant(RCX, bits);
                code.op(CMP.on_place, value, RCX);
            }
        };
        if cases.len() <= MOST_CASES_IN_TURN {
            for &(bits, to) in cases {
                compare(code, bits);
                code.jump(Some(Condition::EQUAL), self.label(to));
            }
            return code.jump(None, self.label(otherwise));
        }
        let ((lower, upper), in_upper) = (cases.split_at(cases.len() / 2), code.label());
        compare(code, upper[0].0);
        code.jump(Some(!Condition::BELOW), in_upper);
        self.search(code, value, lower, otherwise);
        code.place(in_upper);
        self.search(code, value, upper, otherwise);
    }

    fn label(&self, block: BlockId) -> Label {
        self.blocks[block.0 as usize]
    }
}
