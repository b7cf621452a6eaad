//! Where the locals of a function are: in registers, or in stack slots, which is where a debugger finds variables.

use std::ops::Range;

use dino_mir::{LocalId, Operand, Variable, lay_out_parts};
use inkwell::values::{BasicValueEnum, PointerValue};

use crate::body::BodyGenerator;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub enum Home<'ctx> {
    /// A register whose definition is still to come.
    Pending,
    Register(BasicValueEnum<'ctx>),
    /// With an offset into it.
    Slot(PointerValue<'ctx>, u32),
}

impl<'ctx> BodyGenerator<'_, 'ctx> {
    pub fn make_homes(&mut self) -> Result<()> {
        let entry = *self.blocks.first().ok_or_else(|| Error("there is no entry block".to_owned()))?;
        self.builder().position_at_end(entry);
        let body = self.body;
        self.homes = vec![Home::Pending; body.locals.len()];
        if let Some(mut scopes) = self.scopes.take() {
            for variable in &body.variables {
                let slots = self.house(variable)?;
                self.unit.debug.iter().for_each(|debug| debug.declare(&mut scopes, variable, &slots, entry));
            }
            self.scopes = Some(scopes);
        }
        for (local, _) in (0..).map(LocalId).zip(&body.locals).filter(|(_, local)| !local.single) {
            self.slot_of(local)?;
        }
        for (index, param) in self.function.get_param_iter().enumerate() {
            self.write(LocalId(index as u32), param)?;
        }
        Ok(())
    }

    pub fn read_local(&self, local: LocalId) -> Result<BasicValueEnum<'ctx>> {
        match self.homes[local.0 as usize] {
            Home::Pending => Err(Error(format!("{local:?} is read before its definition"))),
            Home::Register(value) => Ok(value),
            Home::Slot(slot, offset) => {
                let ty = self.unit.scalar_type(self.body.scalar(local.into()));
                Ok(self.builder().build_load(ty, self.inside(slot, offset)?, "")?)
            }
        }
    }

    pub fn write(&mut self, local: LocalId, value: BasicValueEnum<'ctx>) -> Result<()> {
        match self.homes[local.0 as usize] {
            Home::Slot(slot, offset) => _ = self.builder().build_store(self.inside(slot, offset)?, value)?,
            Home::Pending | Home::Register(_) => self.homes[local.0 as usize] = Home::Register(value),
        }
        Ok(())
    }

    /// Gives the variable's slots, each with the bytes of it that it holds. An optimiser follows them from there.
    fn house(&mut self, variable: &Variable) -> Result<Vec<(PointerValue<'ctx>, Range<u32>)>> {
        let (body, parts) = (self.body, variable.parts.as_deref().unwrap_or_default());
        let offsets = lay_out_parts(parts.iter().map(|&part| body.scalar(part)), &self.unit.layout);
        let bytes = |(&part, offset): (&Operand, u32)| offset..offset + body.scalar(part).bytes(&self.unit.layout);
        let ranges: Vec<_> = parts.iter().zip(offsets).map(bytes).collect();
        if let ([_, .., last], true) = (&ranges[..], variable.is_kept) {
            let slot =
                self.builder().build_alloca(self.unit.context.i64_type().array_type(last.end.div_ceil(8)), "")?;
            for (part, bytes) in parts.iter().zip(&ranges) {
                let Operand::Local(local) = part else { return Err(Error("a kept variable is constant".to_owned())) };
                self.homes[local.0 as usize] = Home::Slot(slot, bytes.start);
            }
            return Ok(vec![(slot, 0..last.end)]);
        }
        let mut slots = Vec::new();
        for (&part, bytes) in parts.iter().zip(ranges) {
            let slot = match part {
                Operand::Local(local) => self.slot_of(local)?,
                Operand::Constant(constant) => {
                    // The unit does not declare a symbol that no code names.
                    let Ok(value) = self.unit.constant(constant) else { return Ok(Vec::new()) };
                    let slot = self.builder().build_alloca(value.get_type(), "")?;
                    self.builder().build_store(slot, value)?;
                    slot
                }
            };
            slots.push((slot, bytes));
        }
        Ok(slots)
    }

    /// Gives the local one if it has none.
    fn slot_of(&mut self, local: LocalId) -> Result<PointerValue<'ctx>> {
        if let Home::Slot(slot, _) = self.homes[local.0 as usize] {
            return Ok(slot);
        }
        let slot = self.builder().build_alloca(self.unit.scalar_type(self.body.scalar(local.into())), "")?;
        self.homes[local.0 as usize] = Home::Slot(slot, 0);
        Ok(slot)
    }

    /// It is computed at each access, where instruction selection makes it part of the load or the store.
    fn inside(&self, slot: PointerValue<'ctx>, offset: u32) -> Result<PointerValue<'ctx>> {
        if offset == 0 {
            return Ok(slot);
        }
        let (byte, offset) =
            (self.unit.context.i8_type(), self.unit.context.i32_type().const_int(offset.into(), false));
        // SAFETY: one index suits any type of element.
        Ok(unsafe { self.builder().build_in_bounds_gep(byte, slot, &[offset], "") }?)
    }
}
