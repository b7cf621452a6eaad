//! All that a plan must know of types. It goes by their symbols, so a later build has it without reading their files.

use dino_arena::Name;
use dino_hir::{Definition, Program, Ty, TyKind};
use dino_nir::{DefKind, LangItem};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::Use;
use super::cycles::{Cycles, inline_parts};

/// It has each type that has been noted, and all that those lead to here.
#[derive(Default, Serialize, Deserialize)]
pub struct Structures {
    /// With the types that lie in a value of it, whatever the plan.
    kinds: FxHashMap<Name, (Kind, Vec<Name>)>,
    /// Of the structs and records that are made.
    fields: FxHashMap<Name, Vec<Name>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Scalar,
    /// A union or an enum.
    Sum,
    Interface,
    Function,
    List,
    Buffer,
    Pointer,
    /// Any other lang item.
    BuiltIn,
    Other,
}

/// Puts the types of this build in [`Structures`], in place of what an earlier one has found of them.
pub struct Survey<'p> {
    pub structures: Structures,
    program: &'p dyn Program,
    symbols: FxHashMap<Ty, Name>,
    described: FxHashSet<Ty>,
    made: FxHashSet<Ty>,
    boxed: Cycles,
}

impl Structures {
    pub(super) fn kind(&self, ty: Name) -> Kind {
        self.kinds[&ty].0
    }

    pub(super) fn parts(&self, ty: Name) -> &[Name] {
        &self.kinds[&ty].1
    }

    pub(super) fn fields(&self, ty: Name) -> &[Name] {
        &self.fields[&ty]
    }
}

impl<'p> Survey<'p> {
    pub fn new(program: &'p dyn Program) -> Self {
        let (structures, symbols, described, made, boxed) = Default::default();
        Self { structures, program, symbols, described, made, boxed }
    }

    pub fn symbol(&mut self, ty: Ty) -> Name {
        *self.symbols.entry(ty).or_insert_with(|| Name::from(&self.program.type_symbol(ty)))
    }

    /// Describes all that matters to such a use.
    pub fn add(&mut self, ty: Ty, what: Use) {
        let mut pending = vec![ty];
        if matches!(what, Use::Made(_)) && self.made.insert(ty) {
            pending.extend(self.fields(ty));
            let (symbol, fields) = (self.symbol(ty), pending[1..].iter().map(|it| self.symbol(*it)).collect());
            self.structures.fields.insert(symbol, fields);
        }
        while let Some(ty) = pending.pop() {
            if self.described.insert(ty) {
                let (symbol, kind, parts) = (self.symbol(ty), self.kind(ty), self.parts(ty));
                let symbols = parts.iter().map(|part| self.symbol(*part)).collect();
                self.structures.kinds.insert(symbol, (kind, symbols));
                pending.extend(parts);
            }
        }
    }

    fn kind(&self, ty: Ty) -> Kind {
        let def = match self.program.kind(ty) {
            TyKind::Bool | TyKind::Char | TyKind::Number(_) => return Kind::Scalar,
            TyKind::Union(_) => return Kind::Sum,
            TyKind::Function(..) => return Kind::Function,
            TyKind::Never | TyKind::Nil | TyKind::Tuple(_) | TyKind::Record(_) => return Kind::Other,
            TyKind::Named(def, _) => self.program.names().def(def),
        };
        match (def.kind, def.lang) {
            (DefKind::Enum, _) => Kind::Sum,
            (DefKind::Interface, _) => Kind::Interface,
            (_, Some(LangItem::List)) => Kind::List,
            (_, Some(LangItem::Buffer)) => Kind::Buffer,
            (_, Some(LangItem::Pointer)) => Kind::Pointer,
            (_, Some(_)) => Kind::BuiltIn,
            (_, None) => Kind::Other,
        }
    }

    fn parts(&mut self, ty: Ty) -> Vec<Ty> {
        let program = self.program;
        let is_enum =
            matches!(program.kind(ty), TyKind::Named(def, _) if program.names().def(def).kind == DefKind::Enum);
        let is_boxed = is_enum && self.boxed.contains(program, ty, &mut |ty| inline_parts(program, ty));
        if is_boxed { Vec::new() } else { inline_parts(program, ty) }
    }

    fn fields(&self, ty: Ty) -> Vec<Ty> {
        match self.program.kind(ty) {
            TyKind::Record(fields) => fields.iter().map(|field| field.1).collect(),
            _ => match &*self.program.definition(ty) {
                Definition::Struct { fields, .. } => fields.iter().map(|field| field.1).collect(),
                _ => unreachable!("only structs and records are noted as made"),
            },
        }
    }
}
