//! Each name in a file with what it means: the resolver's answers, completed by the checker's.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_nir::{DefId, DefKind, Field, HeaderKind, Names, VariantShape};
use dino_resolve::Meaning;
use dino_typeck::Referent;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Analysis, File};

/// A name that can mean several things is a mention of each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mention {
    pub span: Span,
    pub target: Target,
}

/// A span is that of the name where it is declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    Variable(Span),
    TypeParameter(Span),
    Item(DefId),
    /// Of a struct or a variant.
    Field(DefId, Name),
}

impl File<'_, '_> {
    /// In written order. In `{x}` the variable comes before the field.
    pub fn mentions(&self) -> Rc<[Mention]> {
        let mut known = self.analysis.mentions.borrow_mut();
        known.entry(self.module).or_insert_with(|| self.find_mentions().into()).clone()
    }

    /// Those of the name that an offset is in, or at the end of.
    pub fn mentions_at(&self, offset: u32) -> Vec<Mention> {
        let all = self.mentions();
        let begun = &all[..all.partition_point(|mention| mention.span.start <= offset)];
        let Some(last) = begun.last().filter(|last| offset <= last.span.end) else { return Vec::new() };
        begun[begun.partition_point(|mention| mention.span.start < last.span.start)..].to_vec()
    }

    /// Checks another file that calls the function around an offset, if a field or method there is still unknown.
    pub fn mentions_through_callers(&self, offset: u32) -> Vec<Mention> {
        let is_here = |(span, _): &(Span, Referent)| (span.start..=span.end).contains(&offset);
        let before_word = self.text.as_str()[..offset as usize].trim_end_matches(dino_syntax::typing::is_in_word);
        let found = self.mentions_at(offset);
        let Some(item) = self.body_at(offset).filter(|_| found.is_empty() && before_word.ends_with('.')) else {
            return found;
        };
        self.analysis.look_for_a_call(item, || self.analysis.queries.referents(item).iter().any(is_here));
        self.analysis.mentions.borrow_mut().remove(&self.module);
        self.mentions_at(offset)
    }

    fn find_mentions(&self) -> Vec<Mention> {
        let Analysis { resolver, queries, .. } = self.analysis;
        let items = self.checked_items();
        let mut typed: FxHashMap<Span, Vec<Target>> = FxHashMap::default();
        for &item in items.iter().filter(|item| resolver.has_body(**item)) {
            for (span, referent) in queries.referents(item) {
                let (Referent::Item(def) | Referent::Field(def, _)) = referent;
                if self.analysis.callers.is_in_example(def) {
                    continue;
                }
                typed.entry(span).or_default().push(match referent {
                    Referent::Item(def) => Target::Item(def),
                    Referent::Field(owner, name) => Target::Field(owner, name),
                });
            }
        }
        let mut mentions = Vec::new();
        let mut paths = FxHashSet::default();
        for written in resolver.mentions(self.module) {
            let target = match written.meaning {
                Meaning::Variable(declared) => Target::Variable(declared),
                Meaning::TypeParameter(declared) => Target::TypeParameter(declared),
                Meaning::Item(def) => Target::Item(def),
            };
            // Of an overload set, only those count that the checker has chosen, if it has.
            let chosen = typed.get(&written.path).or(typed.get(&written.name.span));
            if chosen.is_none_or(|chosen| chosen.contains(&target) || !matches!(chosen[0], Target::Item(_))) {
                mentions.push(Mention { span: written.name.span, target });
            }
            paths.extend((written.path != written.name.span).then_some(written.path));
        }
        for (&span, targets) in typed.iter().filter(|(span, _)| !paths.contains(span)) {
            mentions.extend(targets.iter().map(|&target| Mention { span, target }));
        }
        for owner in items.iter().flat_map(|&item| self.analysis.field_owners(item)) {
            let declared = |field: Field| Mention { span: field.span, target: Target::Field(owner, field.name) };
            mentions.extend(self.analysis.named_fields(owner).into_iter().map(declared));
        }
        let mut seen = FxHashSet::default();
        mentions.retain(|mention| seen.insert(*mention));
        mentions.sort_by_key(|mention| mention.span.start);
        mentions
    }
}

impl Analysis<'_> {
    /// The span of the name where it is declared, which is the same in every session.
    pub fn declaration(&self, target: Target) -> Option<Span> {
        match target {
            Target::Variable(span) | Target::TypeParameter(span) => Some(span),
            Target::Item(def) => Some(self.resolver.def(def).span),
            Target::Field(owner, name) => Some(self.named_fields(owner).iter().find(|it| it.name == name)?.span),
        }
    }

    /// A struct itself, or the variants of an enum.
    fn field_owners(&self, item: DefId) -> Vec<DefId> {
        match &self.resolver.header(item).kind {
            HeaderKind::Struct { .. } => vec![item],
            HeaderKind::Enum { variants } => variants.iter().map(|variant| variant.def).collect(),
            _ => Vec::new(),
        }
    }

    fn named_fields(&self, owner: DefId) -> Vec<Field> {
        let def = self.resolver.def(owner);
        let item = def.parent.filter(|_| matches!(def.kind, DefKind::Variant(_))).unwrap_or(owner);
        match &self.resolver.header(item).kind {
            HeaderKind::Struct { fields, .. } => fields.clone(),
            HeaderKind::Enum { variants } => {
                let variant = variants.iter().find(|it| it.def == owner && it.shape == VariantShape::Named);
                variant.map(|variant| variant.fields.clone()).unwrap_or_default()
            }
            _ => Vec::new(),
        }
    }
}
