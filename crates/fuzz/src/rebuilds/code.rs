//! The code of an item, as a tree of the grammar's forms, and how one is made up.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::grammar::{self, Form, Hole, Mention, Wanted};
use super::project::{Item, ItemId, Project};

/// From this depth on, forms with few parts come first.
const DEEP: usize = 3;

#[derive(Clone, Debug)]
pub struct Code {
    pub rule: &'static str,
    pub form: &'static Form,
    pub depth: usize,
    /// By the keys of the holes.
    pub fillings: BTreeMap<&'static str, Filling>,
    /// What is written in its place for a few builds.
    pub stand_in: Option<Box<Code>>,
}

#[derive(Clone, Debug)]
pub enum Filling {
    Code(Code),
    Item(ItemId),
    Text(String),
}

/// Makes up code for one place in a project.
pub struct Author<'a> {
    pub project: &'a Project,
    pub package: usize,
    /// How many of the project's items come before this code.
    pub rank: usize,
    pub rng: &'a mut Rng,
}

impl Code {
    /// The items that it names, also in what a stand-in hides.
    pub fn mentions(&self) -> Vec<ItemId> {
        let within = self.fillings.values().flat_map(|filling| match filling {
            Filling::Code(code) => code.mentions(),
            Filling::Item(id) => vec![*id],
            Filling::Text(_) => Vec::new(),
        });
        within.chain(self.stand_in.iter().flat_map(|code| code.mentions())).collect()
    }

    /// Visits itself, and then what has become its parts.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Code)) {
        visit(self);
        for filling in self.fillings.values_mut() {
            if let Filling::Code(code) = filling {
                code.walk(visit);
            }
        }
    }
}

impl Author<'_> {
    /// Gives nothing if every form needs an item that cannot be named here.
    pub fn write(&mut self, rule: &'static str, depth: usize) -> Option<Code> {
        self.write_with(rule, grammar::forms(rule), depth, &BTreeMap::new())
    }

    /// The holes that `kept` has fillings for get those.
    pub fn write_with(
        &mut self,
        rule: &'static str,
        forms: &'static [Form],
        depth: usize,
        kept: &BTreeMap<&'static str, Filling>,
    ) -> Option<Code> {
        let mut forms = Vec::from_iter(forms.iter().flat_map(|form| std::iter::repeat_n(form, form.weight)));
        self.rng.shuffle(&mut forms);
        if depth >= DEEP {
            forms.sort_by_key(|form| form.holes().filter(|hole| hole.wants == Wanted::Form).count());
        }
        forms.into_iter().find_map(|form| {
            let mut fillings = BTreeMap::new();
            for hole in form.holes() {
                if !fillings.contains_key(hole.key) {
                    fillings.insert(hole.key, kept.get(hole.key).cloned().or_else(|| self.fill(hole, depth))?);
                }
            }
            Some(Code { rule, form, depth, fillings, stand_in: None })
        })
    }

    pub fn fill(&mut self, hole: Hole, depth: usize) -> Option<Filling> {
        let Self { project, package, .. } = *self;
        Some(match hole.wants {
            Wanted::Form => Filling::Code(self.write(hole.rule(), depth + 1)?),
            Wanted::Digit => Filling::Text(self.rng.u8(1..=9).to_string()),
            Wanted::Somewhere => {
                let item = self.choose(&project.items, |item| project.package_of(item) == package)?;
                Filling::Text(format!("{}::{}", project.modules[item.module].path_from(package), item.name))
            }
            Wanted::Item(mention) => {
                let items = if mention == Mention::Recursive { &project.items } else { &project.items[..self.rank] };
                let fits = |item: &Item| {
                    item.code.rule == hole.rule() && item.original.is_none() && project.package_of(item) <= package
                };
                Filling::Item(self.choose(items, fits)?.id)
            }
        })
    }

    /// Later items are likelier, which makes long chains.
    fn choose<'i>(&mut self, items: &'i [Item], fits: impl Fn(&Item) -> bool) -> Option<&'i Item> {
        let fitting = Vec::from_iter(items.iter().filter(|item| fits(item)));
        let index = self.rng.choice(0..fitting.len()).max(self.rng.choice(0..fitting.len()))?;
        Some(fitting[index])
    }
}
