//! Follows what the code names, from the entry, and lowers each part that was not kept or no longer holds.

use dino_arena::Name;
use dino_diagnostics::FileId;
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::{Failure, History};
use crate::ir::*;
use crate::layout::{Survey, Usage};
use crate::lower::{Lowering, Note};
use crate::module::Support;
use crate::passes::units::symbols_in;
use crate::statics::is_location;
use crate::{Piece, Roots};

#[derive(Serialize, Deserialize)]
pub struct Parts<T> {
    pub roots: Vec<Symbol>,
    /// All that those lead to, in an order that follows from the code alone.
    pub list: Vec<Part<T>>,
}

/// A routine, a static or the table of an interface. A location is none, since its symbol says all of it.
#[derive(Serialize, Deserialize)]
pub struct Part<T> {
    pub symbol: Symbol,
    /// As [`crate::module::Routine::owner`]. A part with none, such as a table or a global's first value, holds as long
    /// as anything that needs it does: an edit that changes it makes those stale too, and lowering them makes it anew.
    owner: Option<Symbol>,
    needs: Vec<Symbol>,
    pub notes: Vec<Note<Name>>,
    /// Absent if it has just been lowered.
    pub content: Option<T>,
}

pub struct Walk<'a, 'p, 's, 'h> {
    pub lowering: &'a mut Lowering<'p>,
    pub survey: &'a mut Survey<'s>,
    pub history: Option<&'a mut (dyn History + 'h)>,
}

impl Walk<'_, '_, '_, '_> {
    pub fn reach<T>(mut self, roots: Roots, kept: Parts<T>) -> Result<Parts<T>, Failure> {
        let holds_entry = !kept.roots.is_empty() && self.history.as_ref().is_some_and(|history| history.holds_entry());
        let roots = if holds_entry { kept.roots } else { self.lowering.entry(roots) };
        let mut list = Vec::with_capacity(kept.list.len());
        let mut kept = FxHashMap::from_iter(kept.list.into_iter().map(|part| (part.symbol.0, part)));
        let mut reached = IndexSet::<_, FxBuildHasher>::from_iter(roots.iter().map(|root| root.0));
        while let Some(&name) = reached.get_index(list.len()) {
            let part = self.part(Symbol(name), kept.remove(&name));
            let part = part.ok_or(Failure::Outdated("something that was kept is not found"))?;
            reached.extend(part.needs.iter().map(|needed| needed.0));
            list.push(part);
        }
        Ok(Parts { roots, list })
    }

    fn part<T>(&mut self, symbol: Symbol, kept: Option<Part<T>>) -> Option<Part<T>> {
        if !self.lowering.defines(symbol) {
            let holds = |owner| self.history.as_ref().is_some_and(|history| history.holds(owner));
            let owner = match &kept {
                Some(Part { owner: Some(owner), .. }) if !holds(*owner) => *owner,
                Some(_) => return kept,
                None => symbol,
            };
            self.lowering.instance(self.lowering.instance_of(owner).or_else(|| self.history.as_mut()?.find(owner))?);
        }
        self.lowering.defines(symbol).then(|| self.fresh_part(symbol))
    }

    fn fresh_part<T>(&mut self, symbol: Symbol) -> Part<T> {
        let (module, mut needs, mut notes) =
            (self.lowering.module(), IndexSet::<_, FxBuildHasher>::default(), Vec::new());
        let (routine, mut need) =
            (module.routines.get(&symbol), |it: Symbol| needs.extend((!is_location(it)).then_some(it.0)));
        if let Some(body) = routine.and_then(|routine| routine.function.body.as_ref()) {
            body.symbols(&mut need);
            for inst in body.insts() {
                if let Inst::Heap(HeapOp::New { shape, .. }) = inst {
                    need(*shape);
                }
            }
        }
        module.statics.get(symbol).into_iter().flat_map(symbols_in).for_each(&mut need);
        for &note in self.lowering.notes(symbol).into_iter().flat_map(|notes| &notes.list) {
            if let Note::Uses(ty, what) = note {
                self.survey.add(ty, what);
            }
            note.needs().for_each(&mut need);
            notes.push(note.map(|ty| self.survey.symbol(ty)));
        }
        let (owner, needs) = (routine.and_then(|routine| routine.owner), needs.into_iter().map(Symbol).collect());
        Part { symbol, owner, needs, notes, content: None }
    }
}

impl<T> Parts<T> {
    /// Gives content to those that have none.
    pub fn complete(&mut self, content_of: impl Fn(Symbol) -> T + Sync)
    where
        T: Send,
    {
        let fresh = Vec::from_iter(self.list.iter_mut().filter(|part| part.content.is_none()));
        fresh.into_par_iter().for_each(|part| part.content = Some(content_of(part.symbol)));
    }

    pub fn contents(&self) -> Vec<(Symbol, &T)> {
        self.list.iter().filter_map(|part| Some((part.symbol, part.content.as_ref()?))).collect()
    }

    pub fn owners(&self) -> impl Iterator<Item = Symbol> {
        self.list.iter().filter_map(|part| part.owner)
    }

    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for note in self.list.iter().flat_map(|part| &part.notes) {
            match *note {
                Note::Uses(ty, what) => usage.add(ty, what),
                Note::CallsC => usage.calls_c = true,
                Note::Needs(Support::OwnerTests(_)) => usage.checks_owners = true,
                _ => {}
            }
        }
        usage
    }

    /// Adds the owners of the parts with no content. Each answers for the files of the parts with no owner that it needs.
    pub fn fresh_pieces(&self, lowering: &Lowering, pieces: &mut FxHashMap<Piece, Vec<FileId>>) {
        let unowned = self.list.iter().filter(|part| part.owner.is_none());
        let unowned = FxHashMap::from_iter(unowned.map(|part| (part.symbol.0, part)));
        for part in self.list.iter().filter(|part| part.content.is_none()) {
            let piece = match part.owner.and_then(|owner| lowering.instance_of(owner)) {
                Some(instance) => Piece::Instance(instance),
                None if self.roots.contains(&part.symbol) => Piece::Entry,
                None => continue,
            };
            let (files, mut pending, mut seen) = (pieces.entry(piece).or_default(), vec![part], FxHashSet::default());
            while let Some(part) = pending.pop() {
                files.extend(lowering.notes(part.symbol).into_iter().flat_map(|notes| &notes.files));
                let needed = part.needs.iter().filter_map(|needed| unowned.get(&needed.0).copied());
                pending.extend(needed.filter(|needed| seen.insert(needed.symbol.0)));
            }
        }
    }
}

impl<T> Default for Parts<T> {
    fn default() -> Self {
        Self { roots: Vec::new(), list: Vec::new() }
    }
}
