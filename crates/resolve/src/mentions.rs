//! What each name that is written in a file means, for tools.
//!
//! Asking reports the file's errors again, and those of its dead branches, so take the diagnostics first.

use dino_diagnostics::Span;
use dino_nir::{DefId, DefKind, Ident, ImportId, Names, Namespace, PkgId};

use crate::lookup::{Place, Within};
use crate::{Resolver, lower};

/// A name where it is declared or used. One that stands for an overload set is a mention of each function.
#[derive(Clone, Copy, Debug)]
pub struct Mention {
    pub name: Ident,
    /// The whole path of a value, and otherwise the name.
    pub path: Span,
    pub meaning: Meaning,
}

/// A span is that of the name where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Variable(Span),
    TypeParameter(Span),
    Item(DefId),
}

impl Mention {
    pub(crate) fn new(name: Ident, meaning: Meaning) -> Self {
        Self { name, path: name.span, meaning }
    }
}

impl Resolver {
    /// Those in the file that is `module`, dead branches included, in no order and some twice. Fields and the names
    /// after a `.` are not among them, since types decide what those mean.
    pub fn mentions(&self, module: DefId) -> Vec<Mention> {
        let Some(file) = self.file_of(module) else { return Vec::new() };
        let mut mentions = Vec::new();
        for id in file.defs() {
            let def = self.def(id);
            if def.kind != DefKind::Impl {
                mentions.push(Mention::new(Ident { name: def.name, span: def.span }, Meaning::Item(id)));
            }
            if self.has_header(id) {
                mentions.extend(lower::mentions(self, id));
            }
        }
        mentions.extend(file.imports().flat_map(|id| self.import_mentions(module.package, id)));
        // A module that is a file has no span until it has been read.
        for mention in &mentions {
            if let Meaning::Item(def) = mention.meaning
                && self.def(def).kind == DefKind::Module
            {
                self.open(def);
            }
        }
        mentions
    }

    /// The modules that the segments before a `::` name, of which the last may be a type.
    pub(crate) fn qualifiers(&self, place: Place, path: &[Ident]) -> Vec<Mention> {
        let step = |within: &mut Within, &name: &Ident| {
            let ty = || self.find(place, *within, name.name, Namespace::Types).ok()?.defs.first().copied();
            let def = self.module_at(place, *within, name).ok()?.or_else(ty)?;
            *within = Within::Def(def);
            Some(Mention::new(name, Meaning::Item(def)))
        };
        path.iter().scan(Within::Scope(place), step).collect()
    }

    fn import_mentions(&self, package: PkgId, id: ImportId) -> Vec<Mention> {
        let import = self.import(package, id);
        let (&last, prefix) = import.path.split_last().expect("an import has a path");
        let alias = import.name.filter(|name| *name != last.name).map(|name| {
            let span = Span { start: import.span.end - name.len() as u32, ..import.span };
            Ident { name, span }
        });
        let mut mentions = self.qualifiers(Place { package, scope: import.scope }, prefix);
        for target in self.import_targets(package, id).unwrap_or_default() {
            mentions.extend([last].into_iter().chain(alias).map(|name| Mention::new(name, Meaning::Item(target))));
        }
        mentions
    }
}
