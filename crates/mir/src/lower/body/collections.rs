//! The literals of lists, maps and sets. Each element is stored as soon as it is known, so few are live at once.

use dino_hir::{InstanceId, Ty};
use dino_nir::{ExprId, ExprKind, LangItem};

use super::Lowerer;
use super::rows::MANY_ROWS;
use crate::ir::*;
use crate::lower::emit::{Panic, Value};

/// A list of at least this many constants is copied from static data.
const MIN_TABLE: usize = 8;
/// All the elements of a walked list are live at once, so a longer one is made like any other.
const MAX_WALKED: usize = 32;

impl Lowerer<'_, '_> {
    pub fn list(&mut self, expr: ExprId, items: &[ExprId]) -> Option<Value> {
        let Some(ty) = self.element_type(expr) else { return self.only_evaluate(items.iter().copied()) };
        let buffer = self.buffer_of(ty, items)?;
        self.emit.list(self.ty(expr), buffer, Operand::int(items.len() as i64))
    }

    /// A literal that only a `for` can reach. If all of it is constant, its elements stay in static data.
    pub fn walked_list(&mut self, expr: ExprId, items: &[ExprId]) -> Option<Value> {
        let Some(ty) = self.element_type(expr).filter(|_| items.len() <= MAX_WALKED) else {
            return self.list(expr, items);
        };
        let values = items.iter().map(|&item| self.expr_as(item, ty));
        let values: Vec<Value> = values.collect::<Option<_>>()?;
        let len = Operand::int(values.len() as i64);
        let table: Option<Vec<_>> = values.iter().flat_map(|it| &it.parts).map(|part| part.as_constant()).collect();
        let buffer = match table.filter(|table| !table.is_empty()) {
            Some(table) => self.emit.table(ty, &table).0,
            None => {
                let buffer = self.emit.new_buffer(ty, len);
                (0..).zip(&values).for_each(|(index, item)| self.emit.buffer_set(buffer, Operand::int(index), item));
                buffer
            }
        };
        self.emit.list(self.ty(expr), buffer, len)
    }

    /// `[item; count]`
    pub fn repeat(&mut self, expr: ExprId, item: ExprId, count: ExprId) -> Option<Value> {
        let Some(ty) = self.element_type(expr) else { return self.only_evaluate([item, count]) };
        let count = self.expr(count)?;
        let len = self.emit.widen(&count);
        self.at(expr);
        let is_negative = self.emit.code.compare(Comparison::Lt, len, Operand::int(0));
        self.emit.panic_if(is_negative, Panic::NegativeCount(len));
        let (buffer, filled) = (self.emit.new_buffer(ty, len), self.emit.code.block());
        let fill = |this: &mut Self, index| {
            let item = this.expr_as(item, ty)?;
            this.emit.buffer_set(buffer, index, &item);
            Some(())
        };
        self.count_up_to(filled, |_| len, fill);
        self.emit.code.enter(filled)?;
        self.emit.list(self.ty(expr), buffer, len)
    }

    /// A map, whose entries have two expressions, or a set, whose have one.
    pub fn table(&mut self, expr: ExprId, entries: impl Iterator<Item = Vec<ExprId>>) -> Option<Value> {
        let (new, insert) = match self.emit.layout(self.ty(expr)).lang {
            Some(LangItem::Map) => (LangItem::MapNew, LangItem::MapInsert),
            Some(LangItem::Set) => (LangItem::SetNew, LangItem::SetInsert),
            _ => return self.only_evaluate(entries.flatten()),
        };
        let type_args = self.emit.type_args(self.ty(expr));
        let table = self.emit.call_lang(new, &type_args, &[])?;
        let entries: Vec<_> = entries.collect();
        if entries.len() >= MANY_ROWS && entries.iter().flatten().all(|&part| self.row(part).is_some()) {
            self.at(expr);
            let insert = self.emit.cx.program.lang_function(insert, &type_args);
            return self.insert_rows(&table, insert, &entries).map(|()| table);
        }
        for entry in entries {
            let args = [vec![table.clone()], self.operands(&entry)?].concat();
            self.at(expr);
            self.emit.call(self.emit.cx.program.lang_function(insert, &type_args), args)?;
        }
        Some(table)
    }

    fn buffer_of(&mut self, ty: Ty, items: &[ExprId]) -> Option<Operand> {
        if let Some(object) = self.emit.short_buffer(ty, items.len() as u64) {
            let values: Vec<Value> = items.iter().map(|&item| self.expr_as(item, ty)).collect::<Option<_>>()?;
            return Some(self.emit.new_object(
                &object,
                &Vec::from_iter(values.into_iter().flat_map(|it| it.parts)),
                None,
            ));
        }
        let buffer = self.emit.new_buffer(ty, Operand::int(items.len() as i64));
        let (mut constants, mut rows) = (Vec::new(), Vec::new());
        for (index, &item) in (0..).zip(items) {
            let is_constant = matches!(self.kind(item), ExprKind::Literal(_) | ExprKind::Variant(_));
            if items.len() >= MANY_ROWS
                && !is_constant
                && let Some(row) = self.row(item)
            {
                rows.push((index, row));
                continue;
            }
            let item = self.expr_as(item, ty)?;
            if item.parts.iter().all(|part| part.as_constant().is_some()) {
                constants.push((index, item));
            } else {
                self.emit.buffer_set(buffer, Operand::int(index), &item);
            }
        }
        let table: Vec<_> = constants.iter().flat_map(|it| &it.1.parts).filter_map(|part| part.as_constant()).collect();
        if constants.len() == items.len() && items.len() >= MIN_TABLE && !table.is_empty() {
            self.emit.fill_from_table(ty, buffer, &table);
        } else {
            constants.iter().for_each(|(index, item)| self.emit.buffer_set(buffer, Operand::int(*index), item));
        }
        self.store_rows(buffer, ty, &rows).map(|()| buffer)
    }

    /// Lays each column of the entries out in a buffer, and inserts them in a loop.
    fn insert_rows(&mut self, table: &Value, insert: InstanceId, entries: &[Vec<ExprId>]) -> Option<()> {
        let mut columns = Vec::new();
        for (position, &ty) in self.emit.type_args(table.ty).iter().enumerate() {
            let items: Vec<_> = entries.iter().map(|entry| entry[position]).collect();
            columns.push((ty, self.buffer_of(ty, &items)?));
        }
        let done = self.emit.code.block();
        let round = |this: &mut Self, index| {
            let entry = columns.iter().map(|&(ty, buffer)| this.emit.buffer_get(ty, buffer, index));
            let args = [table.clone()].into_iter().chain(entry).collect();
            this.emit.call(insert, args).map(drop)
        };
        self.count_up_to(done, |_| Operand::int(entries.len() as i64), round);
        self.emit.code.enter(done)
    }

    fn element_type(&mut self, list: ExprId) -> Option<Ty> {
        (self.emit.layout(self.ty(list)).lang == Some(LangItem::List)).then(|| self.emit.type_args(self.ty(list))[0])
    }

    /// For a literal that has no type because one of its operands leaves.
    fn only_evaluate(&mut self, operands: impl IntoIterator<Item = ExprId>) -> Option<Value> {
        self.exprs(operands)?;
        self.emit.code.unreachable()
    }
}
