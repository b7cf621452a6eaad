//! Names that tell definitions apart in symbols, whatever order they were needed in.

use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_nir::{DefId, DefKind, Names, PkgId};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::definitions::{Definitions, LoadedFile, Origin};

pub(crate) struct UniquePaths {
    defs: Rc<Definitions>,
    paths: Memo<DefId, String>,
}

/// Finds definitions by their unique paths.
pub(crate) struct ByPath {
    defs: Rc<Definitions>,
    /// For a file, or the root of a compiled package, all that is in it.
    contents: Memo<DefId, Rc<FxHashMap<Name, DefId>>>,
}

impl ByPath {
    pub fn new(defs: Rc<Definitions>) -> Self {
        Self { defs, contents: Memo::default() }
    }

    pub fn find(&self, names: &dyn Names, path: Name) -> Option<DefId> {
        let mut packages = (0..).map(PkgId).take_while(|package| self.defs.packages().contains(*package));
        packages.find_map(|package| {
            let rest = path.strip_prefix(self.defs.def(package.root()).name.as_str())?;
            if rest.is_empty() {
                return Some(package.root());
            }
            let (mut modules, rest) = (vec![package.root()], rest.strip_prefix("::")?);
            if self.defs.origin(package) != Origin::Compiled {
                let below = |module: &mut DefId, name: &str| {
                    self.defs.child_module(*module, name.into()).inspect(|child| *module = *child)
                };
                let folders = rest.rsplit_once("::").into_iter().flat_map(|(outer, _)| outer.split("::"));
                modules.extend(folders.scan(package.root(), below));
            }
            // The innermost first, so that no file is read in vain.
            modules.into_iter().rev().find_map(|module| self.contents_of(names, module).get(&path).copied())
        })
    }

    fn contents_of(&self, names: &dyn Names, module: DefId) -> Rc<FxHashMap<Name, DefId>> {
        self.contents.get_or(module, || {
            self.defs.open(module);
            let defs = match self.defs.origin(module.package) {
                Origin::Compiled => self.defs.all_defs(module.package),
                _ => self.defs.file_of(module).into_iter().flat_map(|file| file.defs()).collect(),
            };
            let items = defs.into_iter().filter(|def| self.defs.has_header(*def));
            Rc::new(items.map(|def| (Name::from(&names.unique_path(def)), def)).collect())
        })
    }
}

impl UniquePaths {
    pub fn new(defs: Rc<Definitions>) -> Self {
        Self { defs, paths: Memo::default() }
    }

    /// For a definition of a source package.
    pub fn of(&self, def: DefId) -> String {
        let Some((file, _)) = self.defs.site(def) else { return self.defs.shown_path(def) };
        self.paths.get(&def).unwrap_or_else(|| {
            self.name_definitions(&file);
            self.of(def)
        })
    }

    /// The second of a path in a file gets `#1`, and the third `#2`. A type or function that is named as a file below
    /// the module gets `#0` in the paths of what is inside it.
    fn name_definitions(&self, file: &LoadedFile) {
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        let parents: FxHashSet<DefId> = file.defs().filter_map(|def| self.defs.def(def).parent).collect();
        // The texts of a growing module are told apart by a number.
        let entry = self.defs.growing().contains(file.module).then(|| format!("#{}", file.first_def.0));
        let mut prefixes =
            FxHashMap::from_iter([(file.module, self.defs.shown_path(file.module) + &entry.unwrap_or_default())]);
        // What is in a block comes last, so that editing a body changes no path that another file uses.
        let has_body = |def| self.defs.def(def).kind.may_have_body();
        let (in_blocks, others): (Vec<_>, Vec<_>) =
            file.defs().partition(|def| self.defs.ancestry(*def).skip(1).any(has_body));
        for id in others.into_iter().chain(in_blocks) {
            let def = self.defs.def(id);
            let parent = def.parent.expect("only a root module has no parent");
            let label = if def.kind == DefKind::Impl { self.target_label(file, id) } else { def.name };
            let labelled = format!("{}::{label}", prefixes[&parent]);
            let plain = if def.kind == DefKind::Impl { format!("{labelled}::impl") } else { labelled.clone() };
            let earlier = *counts.entry(plain.clone()).and_modify(|count| *count += 1).or_default();
            let path = if earlier == 0 { plain } else { format!("{plain}#{earlier}") };
            if parents.contains(&id) {
                let prefix = if def.kind == DefKind::Impl { &labelled } else { &path };
                let is_shadow = parent == file.module && self.defs.child_module(parent, label).is_some();
                prefixes.insert(id, format!("{prefix}{}", if is_shadow { "#0" } else { "" }));
            }
            self.paths.keep(id, path);
        }
    }

    fn target_label(&self, file: &LoadedFile, block: DefId) -> Name {
        let ast::ItemKind::Impl(block) = &file.ast[file.site(block).item].kind else {
            return Name::default();
        };
        match &file.ast[block.ty].kind {
            ast::TypeKind::Path(path) => path.last().name.name,
            ast::TypeKind::List(_) => "list".into(),
            ast::TypeKind::Tuple(_) => "tuple".into(),
            ast::TypeKind::Record { .. } => "record".into(),
            ast::TypeKind::Function { .. } => "fn".into(),
            _ => "type".into(),
        }
    }
}
