//! A file whose items have their definitions, and where in it each one is written.

use std::ops::Range;
use std::sync::Arc;

use dino_diagnostics::Span;
use dino_nir::{DefId, DefIndex, DefKind, ImportId, ScId};
use dino_syntax::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

/// A text whose items have been collected.
pub(crate) struct LoadedFile {
    pub ast: Arc<ast::File>,
    pub module: DefId,
    /// Where its syntax errors are.
    pub errors: Vec<Span>,
    /// The scope of each block that has items.
    pub block_scopes: FxHashMap<ast::BlockId, ScId>,
    /// The function that evaluates each default.
    pub defaults: FxHashMap<ast::ExprId, DefId>,
    pub first_def: DefIndex,
    /// One for each definition.
    pub(super) sites: Vec<Site>,
    pub(super) imports: Range<u32>,
}

/// Where a definition is written. A variant has the site of its enum.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub item: ast::ItemId,
    /// The innermost scope around it that holds items.
    pub items: ScId,
    /// The scope directly around it.
    pub scope: ScId,
    pub extern_block: Option<ast::ItemId>,
    /// What it evaluates, if it is the function for a default of `item`.
    pub default: Option<DefaultSite>,
}

#[derive(Clone, Copy)]
pub(crate) struct DefaultSite {
    pub value: ast::ExprId,
    pub of: Defaulted,
}

#[derive(Clone, Copy)]
pub(crate) enum Defaulted {
    /// At this position.
    Param(usize),
    /// Of this type.
    Field(ast::TypeId),
}

impl LoadedFile {
    /// In written order, each before those inside it.
    pub fn defs(&self) -> impl Iterator<Item = DefId> + use<> {
        let package = self.module.package;
        (self.first_def.0..).take(self.sites.len()).map(move |index| DefId { package, index: DefIndex(index) })
    }

    /// The `main` that its statements make, if it is a script.
    pub fn script(&self) -> Option<DefId> {
        self.ast.root.script.and(self.defs().next())
    }

    pub fn imports(&self) -> impl Iterator<Item = ImportId> + use<> {
        self.imports.clone().map(ImportId)
    }

    /// Of one of its definitions.
    pub fn site(&self, def: DefId) -> Site {
        self.sites[(def.index.0 - self.first_def.0) as usize]
    }

    /// Whether a syntax error has taken fields or type parameters from one of its types or variants.
    pub fn is_damaged(&self, def: DefId, kind: DefKind) -> bool {
        let is_broken = |generics: &Option<ast::Delimited<_>>| generics.as_ref().is_some_and(|list| list.broken);
        match (&self.ast[self.site(def).item].kind, kind) {
            _ if self.errors.is_empty() => false,
            (ItemKind::Struct(item), _) => item.fields.broken || is_broken(&item.generics),
            (ItemKind::Interface(item), _) => item.members.broken || is_broken(&item.generics),
            (ItemKind::Alias(item), _) => is_broken(&item.generics),
            (ItemKind::Enum(item), DefKind::Variant(position)) => match &item.variants.items[position as usize].payload
            {
                ast::Payload::Unit => false,
                ast::Payload::Tuple(types) => types.broken,
                ast::Payload::Fields(fields) => fields.broken,
            },
            (ItemKind::Enum(item), _) => is_broken(&item.generics),
            _ => false,
        }
    }
}
