//! Reading and storing the entries of a map.
//!
//! A store is told which entry the look-up before it found, so that `counts[word] += 1` searches once. That is only a
//! guess, which `prim` tests. It is kept in a local, since a map that is only read must not change.

use dino_arena::Name;
use dino_hir::Ty;
use dino_nir::{DefId, ExprId, ExprKind, LangItem, LocalId as VariableId};
use rustc_hash::FxHashMap;

use super::Lowerer;
use crate::ir::*;
use crate::lower::emit::Value;

/// The entry of the latest look-up that no store has followed, by the map's type and the last name written for it.
pub type FoundEntries = FxHashMap<(Ty, Option<LastName>), LocalId>;

#[derive(PartialEq, Eq, Hash)]
pub enum LastName {
    Variable(VariableId),
    Global(DefId),
    Field(Name),
}

impl Lowerer<'_, '_> {
    /// `expr` is the whole of `map[key]`. A miss is a panic, unless there is a `nilable` type to give.
    pub(super) fn read_entry(&mut self, expr: ExprId, map: &Value, key: Value, nilable: Option<Ty>) -> Option<Value> {
        self.at(expr);
        let (key, entry) = self.emit.map_entry(map, key)?;
        let found = self.emit.code.variable_from_start(Operand::int(-1));
        self.emit.code.assign(found, entry);
        self.found_entries.insert((map.ty, self.last_name(expr)), found);
        self.emit.map_value(map, key, entry, nilable)
    }

    pub(super) fn write_entry(&mut self, expr: ExprId, map: &Value, key: Value, value: Value) -> Option<Value> {
        self.at(expr);
        let Some(found) = self.found_entries.remove(&(map.ty, self.last_name(expr))) else {
            return self.emit.set_element(map, key, value);
        };
        let update = self.emit.cx.program.lang_function(LangItem::MapUpdate, &self.emit.type_args(map.ty));
        self.emit.call(update, vec![map.clone(), key, value, self.emit.int(found.into())])
    }

    /// `edges` for `graph.edges[from][to]`.
    fn last_name(&self, mut expr: ExprId) -> Option<LastName> {
        loop {
            match *self.kind(expr) {
                ExprKind::Index { base, .. } => expr = base,
                ExprKind::Field { name, .. } => return Some(LastName::Field(name.name)),
                ExprKind::Local(variable) => return Some(LastName::Variable(variable)),
                ExprKind::Global(def) => return Some(LastName::Global(def)),
                _ => return None,
            }
        }
    }
}
