//! Moves the locations of a unit to a table that another unit defines.
//!
//! Code names a location by its offset in the table. An entry's room does not depend on its line, so a line that is
//! added to the source changes the table and no code.

use rustc_hash::FxHashMap;

use crate::ir::*;
use crate::statics::location_text;

/// For a unit that has only its functions so far.
///
/// Gives the table, if the unit needs one. The lines of `prim` and `std` do not change, so a common unit needs none.
pub fn take_locations(unit: &mut Unit) -> Option<Static> {
    if unit.is_common {
        return None;
    }
    let mut table = Table {
        symbol: Symbol::new(&format!("dino.locations.{}", unit.name)),
        bytes: Vec::new(),
        offsets: FxHashMap::default(),
    };
    unit.functions.iter_mut().flat_map(|function| &mut function.body).for_each(|body| table.rewrite(body));
    if table.bytes.is_empty() {
        return None;
    }
    let with = |linkage, contents| Static {
        symbol: table.symbol,
        linkage,
        mutable: false,
        copies: Copies::One,
        align: 1,
        contents,
    };
    unit.statics.push(with(Linkage::Imported, vec![Datum::Zeros(table.bytes.len() as u32)]));
    Some(with(Linkage::Exported, vec![Datum::Bytes(table.bytes)]))
}

struct Table {
    symbol: Symbol,
    bytes: Vec<u8>,
    offsets: FxHashMap<Symbol, usize>,
}

impl Table {
    /// Computes the address of each location just before its use, which the back end folds to a constant.
    fn rewrite(&mut self, body: &mut Body) {
        let Body { locals, blocks, .. } = body;
        let mut replace = |operand: &mut Operand, position, statements: &mut Vec<Statement>| {
            let Some(offset) = operand.as_address().and_then(|symbol| self.offset(symbol)) else { return };
            let (base, index) = (Operand::address(self.symbol), Operand::int(offset as i64));
            let local = LocalId(locals.len() as u32);
            locals.push(Local { scalar: Scalar::Ptr, single: true });
            let inst = Inst::Assign(local, Rvalue::Offset { base, index, stride: 1, in_bounds: true });
            statements.push(Statement { inst, position });
            *operand = local.into();
        };
        for Block { statements, terminator, position } in blocks {
            let guards = statements.iter().filter(|statement| matches!(statement.inst, Inst::Guard { .. })).count();
            for mut statement in std::mem::replace(statements, Vec::with_capacity(statements.len() + guards + 1)) {
                statement.inst.operands_mut(|operand| replace(operand, statement.position, statements));
                statements.push(statement);
            }
            terminator.operands_mut(|operand| replace(operand, *position, statements));
        }
    }

    /// Absent if `symbol` is no location.
    fn offset(&mut self, symbol: Symbol) -> Option<usize> {
        let (text, room) = location_text(symbol)?;
        Some(*self.offsets.entry(symbol).or_insert_with(|| {
            let offset = self.bytes.len();
            self.bytes.extend(text.as_bytes());
            self.bytes.resize(offset + room, 0);
            offset
        }))
    }
}
