//! The blocks of one function: locals, calls and control flow.

use dino_mir::{BlockId, Body, Callee, Inst, LocalId, Operand, Position, Symbol, Terminator};
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::values::{BasicMetadataValueEnum, BasicValueEnum, CallSiteValue, FunctionValue, IntValue, PointerValue};

use crate::debug::Scopes;
use crate::editions::Edition;
use crate::feedback::ways_out;
use crate::generator::Generator;
use crate::homes::Home;
use crate::{Error, Result};

pub struct BodyGenerator<'a, 'ctx> {
    pub unit: &'a mut Generator<'ctx>,
    pub body: &'a Body,
    pub function: FunctionValue<'ctx>,
    pub blocks: Vec<BasicBlock<'ctx>>,
    pub homes: Vec<Home<'ctx>>,
    pub scopes: Option<Scopes<'ctx>>,
    /// Present if the function has several. It then calls the same edition of others.
    edition: Option<Edition>,
    /// What the builder gives to instructions.
    position: Option<Position>,
    /// The last guard whose arguments are all constant, and the block that calls its handler.
    last_failure: Option<(Failure<'a>, BasicBlock<'ctx>)>,
}

/// A handler, its arguments, and the place of the call.
type Failure<'a> = (Symbol, &'a [Operand], Option<Position>);

pub fn generate<'ctx>(
    unit: &mut Generator<'ctx>,
    symbol: Symbol,
    function: FunctionValue<'ctx>,
    body: &Body,
    edition: Option<Edition>,
) -> Result<()> {
    let blocks = body.blocks.iter().map(|_| unit.context.append_basic_block(function, "")).collect();
    let scopes = unit.debug.as_ref().and_then(|debug| debug.describe(function, body));
    let (homes, position, last_failure) = Default::default();
    let mut generator = BodyGenerator { unit, body, function, blocks, homes, scopes, edition, position, last_failure };
    generator.make_homes()?;
    let counters = generator.unit.counters.as_ref();
    let mut counter = counters.map_or(Ok(0), |counters| counters.enter(generator.unit, symbol, function))?;
    for (index, block) in body.blocks.iter().enumerate() {
        generator.builder().position_at_end(generator.blocks[index]);
        for statement in &block.statements {
            generator.locate(statement.position);
            generator.inst(&statement.inst)?;
        }
        generator.locate(block.position);
        generator.terminator(&block.terminator, counter)?;
        counter += ways_out(block);
    }
    generator.builder().unset_current_debug_location();
    Ok(())
}

impl<'a, 'ctx> BodyGenerator<'a, 'ctx> {
    pub fn builder(&self) -> &Builder<'ctx> {
        &self.unit.builder
    }

    pub fn read(&self, operand: Operand) -> Result<BasicValueEnum<'ctx>> {
        match operand {
            Operand::Constant(constant) => self.unit.constant(constant),
            Operand::Local(local) => self.read_local(local),
        }
    }

    pub fn read_int(&self, operand: Operand) -> Result<IntValue<'ctx>> {
        self.read(operand)?.try_into().map_err(|()| Error(format!("{operand:?} is not an integer")))
    }

    pub fn read_pointer(&self, operand: Operand) -> Result<PointerValue<'ctx>> {
        self.read(operand)?.try_into().map_err(|()| Error(format!("{operand:?} is not a pointer")))
    }

    fn locate(&mut self, position: Position) {
        if let Some((debug, scopes)) = self.unit.debug.as_ref().zip(self.scopes.as_ref())
            && self.position.replace(position) != Some(position)
        {
            self.builder().set_current_debug_location(debug.location(scopes, position));
        }
    }

    fn inst(&mut self, inst: &'a Inst) -> Result<()> {
        match *inst {
            Inst::Assign(local, ref rvalue) => {
                let value = self.rvalue(rvalue, self.body.scalar(Operand::Local(local)))?;
                self.write(local, value)
            }
            Inst::Overflowing { result, overflowed, op, signed, left, right } => {
                let pair = self.overflowing(op, signed, left, right)?;
                self.write_results(&[result, overflowed], pair)
            }
            Inst::Store(memory, value) => self.store(memory, value),
            Inst::Copy { to, from, bytes } => self.copy(to, from, bytes),
            Inst::Call { ref results, callee, ref args } => {
                match self.call(callee, args, results)?.try_as_basic_value().basic() {
                    Some(returned) => self.write_results(results, returned),
                    None => Ok(()),
                }
            }
            Inst::Guard { failed, handler, ref args } => self.guard(failed, handler, args),
            Inst::Prefetch(address) => self.prefetch(address),
            Inst::Heap(_) => Err(Error("a heap operation was not expanded".to_owned())),
        }
    }

    /// `returned` is the one result, or a struct of several.
    fn write_results(&mut self, results: &[LocalId], returned: BasicValueEnum<'ctx>) -> Result<()> {
        if let [only] = *results {
            return self.write(only, returned);
        }
        for (index, &result) in results.iter().enumerate() {
            let value = self.builder().build_extract_value(returned.into_struct_value(), index as u32, "")?;
            self.write(result, value)?;
        }
        Ok(())
    }

    /// The type comes from the call and not the callee, since a C function may be declared in several ways.
    fn call(&self, callee: Callee, args: &[Operand], results: &[LocalId]) -> Result<CallSiteValue<'ctx>> {
        let code = match callee {
            Callee::Direct(symbol) => {
                let edition = self.edition.and_then(|edition| self.unit.editions.as_ref()?.get(symbol, edition));
                edition.map_or_else(|| self.unit.global(symbol), |it| Ok(it.as_global_value()))?.as_pointer_value()
            }
            Callee::Indirect(code) => self.read_pointer(code)?,
        };
        let params: Vec<_> = args.iter().map(|&arg| self.body.scalar(arg)).collect();
        let results: Vec<_> = results.iter().map(|&result| self.body.scalar(Operand::Local(result))).collect();
        let args: Vec<BasicMetadataValueEnum> =
            args.iter().map(|&arg| Ok(self.read(arg)?.into())).collect::<Result<_>>()?;
        Ok(self.builder().build_indirect_call(self.unit.function_type(&params, &results), code, &args, "")?)
    }

    /// The failure stays in line, which keeps each scope in one piece. An optimiser takes it to be cold, and moves it.
    fn guard(&mut self, failed: Operand, handler: Symbol, args: &'a [Operand]) -> Result<()> {
        let failed = self.read_int(failed)?;
        let current = self.builder().get_insert_block().ok_or_else(|| Error("there is no block".to_owned()))?;
        let onward = self.unit.context.insert_basic_block_after(current, "");
        // The checks of `a * b + c` fail alike.
        let failure = (handler, args, self.position);
        let known = self.last_failure.filter(|(last, _)| *last == failure).map(|(_, block)| block);
        let block = known.unwrap_or_else(|| self.unit.context.insert_basic_block_after(current, ""));
        self.builder().build_conditional_branch(failed, block, onward)?;
        if known.is_none() {
            self.builder().position_at_end(block);
            self.call(Callee::Direct(handler), args, &[])?;
            self.builder().build_unreachable()?;
            self.last_failure = args.iter().all(|arg| matches!(arg, Operand::Constant(_))).then_some((failure, block));
        }
        self.builder().position_at_end(onward);
        Ok(())
    }

    /// `counter` is the index of the first that counts its ways out.
    fn terminator(&self, terminator: &Terminator, counter: usize) -> Result<()> {
        let (builder, successors) = (self.builder(), terminator.successors());
        let counters = self.unit.counters.as_ref().filter(|_| successors.len() > 1);
        let target = |(to, index): (&BlockId, usize)| {
            let block = self.blocks[to.0 as usize];
            counters.map_or(Ok(block), |counters| counters.on_way_to(self.unit, block, index))
        };
        let targets = successors.iter().zip(counter..).map(target).collect::<Result<Vec<_>>>()?;
        let mut indices = Vec::from_iter(counter..counter + targets.len());
        let built = match *terminator {
            Terminator::Jump(_) => builder.build_unconditional_branch(targets[0])?,
            Terminator::Branch { condition, expected, .. } => {
                let branch = builder.build_conditional_branch(self.read_int(condition)?, targets[0], targets[1])?;
                if let Some(expected) = expected {
                    self.unit.facts.expect(branch, expected)?;
                }
                branch
            }
            Terminator::Switch { value, ref cases, .. } => {
                let value = self.read_int(value)?;
                let bits = cases.iter().map(|case| value.get_type().const_int(case.0, false));
                // LLVM lists the default first.
                indices.rotate_right(1);
                builder.build_switch(value, targets[cases.len()], &Vec::from_iter(bits.zip(targets.iter().copied())))?
            }
            Terminator::Return(ref results) => {
                self.unit.build_return(&results.iter().map(|&result| self.read(result)).collect::<Result<Vec<_>>>()?)?
            }
            Terminator::Unreachable => builder.build_unreachable()?,
        };
        counters.map_or(Ok(()), |counters| counters.weigh(self.unit, built, &indices))
    }
}
