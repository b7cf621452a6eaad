//! The model of a project: a program, the libraries under it, and its tests.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::code::{Author, Code};
use super::grammar;

/// Each may use those before it. The last stands for the program's `tests` folder.
pub const PACKAGES: [&str; 4] = ["base", "middle", "app", "tests"];
pub const APP: usize = 2;
pub const TESTS: usize = 3;

/// How many items a new project has besides one of each kind.
const MORE_ITEMS: usize = 14;
/// How many modules a program has if it starts with all the items.
const SPREAD_MODULES: usize = 24;

#[derive(Clone, Debug)]
pub struct Project {
    /// The first are the roots of the packages. One with no items has no file, so none is ever removed from here.
    pub modules: Vec<Module>,
    /// An item names only earlier ones, so there is no recursion but that of `cycle`s. The last is `main`.
    pub items: Vec<Item>,
    /// The last number of each package's version.
    pub versions: [u8; TESTS],
    /// A file that hides a dependency or `std` from the program.
    pub stray_module: Option<&'static str>,
    names_made: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub package: usize,
    pub path: Vec<String>,
    /// Whether it is written as a `mod` in its package's root, if it can be.
    pub is_inline: bool,
    pub lines_above: usize,
    /// How it names the items of each other module.
    pub imports: BTreeMap<usize, Import>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Import {
    #[default]
    FullPath,
    FromRoot,
    Module,
    Named,
    Renamed,
    Wildcard,
    Reexported,
    ReexportedByWildcard,
    /// Through another name that the facade has for the module.
    ModuleAlias,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemId(usize);

#[derive(Clone, Debug)]
pub struct Item {
    pub id: ItemId,
    pub name: String,
    pub module: usize,
    /// Orders the items of a file.
    pub position: u32,
    pub lines_above: usize,
    /// It is `pub` anyway if another package names it.
    pub is_public: bool,
    /// The item whose name it has taken, to hide it or to overload it.
    pub original: Option<ItemId>,
    pub code: Code,
}

impl Project {
    pub fn new(rng: &mut Rng) -> Self {
        let roots = (0..PACKAGES.len()).map(|package| Module { package, ..Module::default() });
        let mut project = Self {
            modules: roots.collect(),
            items: Vec::new(),
            versions: [0; TESTS],
            stray_module: None,
            names_made: 0,
        };
        // An edit of a library redoes all of the program, and so hides what a rebuild would miss. So does a file that
        // names nearly everything.
        let is_spread = rng.u8(..3) != 0;
        for package in [0, 1].into_iter().chain(std::iter::repeat_n(APP, if is_spread { SPREAD_MODULES } else { 3 })) {
            project.add_module(package, rng);
        }
        let kinds = grammar::forms("item").iter().flat_map(|form| form.holes()).map(|hole| hole.rule());
        for kind in kinds.chain(Vec::from_iter((0..MORE_ITEMS).map(|_| random_kind(rng)))) {
            // Early items go to the libraries, so that these have something to build on.
            let in_library = !is_spread && rng.usize(..MORE_ITEMS * 3) > project.items.len() + MORE_ITEMS / 2;
            let package = if in_library { rng.usize(..APP) } else { APP };
            let module = project.home_for(kind, package, rng);
            project.add_item(kind, module, project.items.len(), rng);
        }
        project.add_item("main", APP, project.items.len(), rng).expect("`main` needs no other item");
        project
    }

    pub fn item(&self, id: ItemId) -> &Item {
        self.items.iter().find(|item| item.id == id).expect("code names only items that exist")
    }

    pub fn package_of(&self, item: &Item) -> usize {
        self.modules[item.module].package
    }

    /// What `main` or a test names, directly or not.
    pub fn reached(&self) -> BTreeSet<ItemId> {
        let roots = self.items.iter().filter(|item| matches!(item.code.rule, "main" | "test"));
        let (mut reached, mut waiting) = (BTreeSet::new(), Vec::from_iter(roots.map(|item| item.id)));
        while let Some(id) = waiting.pop() {
            if reached.insert(id) {
                waiting.extend(self.item(id).code.mentions());
            }
        }
        reached
    }

    /// A module of that package, unless such an item cannot be there. The program's root holds only `main`, since a
    /// script would take its globals for variables.
    pub fn home_for(&self, kind: &str, package: usize, rng: &mut Rng) -> usize {
        let package = match kind {
            "test" if rng.bool() => return TESTS,
            "test" | "store" => APP,
            _ => package.min(APP),
        };
        let homes = (0..self.modules.len()).filter(|&index| index != APP && self.modules[index].package == package);
        rng.choice(Vec::from_iter(homes)).expect("each package has a module")
    }

    pub fn add_module(&mut self, package: usize, rng: &mut Rng) -> usize {
        let (index, path) = (self.modules.len(), self.new_path(package, rng));
        self.modules.push(Module { package, path, ..Module::default() });
        for other in 0..index {
            self.modules[index].imports.insert(other, Import::random(rng));
            self.modules[other].imports.insert(index, Import::random(rng));
        }
        index
    }

    /// At the top of the package, or in the folder of one of its modules.
    pub fn new_path(&mut self, package: usize, rng: &mut Rng) -> Vec<String> {
        let parent = rng.choice(&self.modules).filter(|module| module.package == package);
        let mut path = parent.map_or(Vec::new(), |module| module.path.clone());
        path.push(self.new_name("module"));
        path
    }

    pub fn new_name(&mut self, kind: &str) -> String {
        self.names_made += 1;
        format!("{kind}{}", self.names_made)
    }

    pub fn add_item(&mut self, kind: &'static str, module: usize, rank: usize, rng: &mut Rng) -> Option<&mut Item> {
        let code = Author { project: self, package: self.modules[module].package, rank, rng }.write(kind, 0)?;
        let (name, id) = (self.new_name(kind), ItemId(self.names_made));
        let (position, is_public) = (rng.u32(..), rng.u8(..4) == 0);
        self.items.insert(rank, Item { id, name, module, position, lines_above: 0, is_public, original: None, code });
        Some(&mut self.items[rank])
    }
}

impl Module {
    /// As code in that package writes it.
    pub fn path_from(&self, package: usize) -> String {
        let root = if package == self.package { "package" } else { PACKAGES[self.package] };
        self.path.iter().fold(root.to_owned(), |path, name| path + "::" + name)
    }
}

impl Import {
    pub fn random(rng: &mut Rng) -> Self {
        use Import::*;
        let direct = [FullPath, FromRoot, Module, Named, Named, Renamed, Wildcard, Wildcard];
        let all = [&direct[..], &[Reexported, ReexportedByWildcard, ModuleAlias]].concat();
        all[rng.usize(..all.len())]
    }
}

pub fn random_kind(rng: &mut Rng) -> &'static str {
    let weighted = grammar::forms("item").iter().flat_map(|form| std::iter::repeat_n(form, form.weight));
    rng.choice(Vec::from_iter(weighted.flat_map(|form| form.holes()))).expect("there are kinds of item").rule()
}
