//! Parsing files on other cores before they are asked for.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use dino_arena::{Name, deep};
use dino_nir::PkgId;
use dino_resolve::Parsed;
use dino_syntax::ast::{self, ExprKind, ItemKind, UseKind, UseTree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Opened;
use crate::parallel;

/// Nothing deeper is guessed at, so that a long path costs no more than its length.
const MAX_DEPTH: usize = 8;

type Key = (PkgId, PathBuf);

/// The files that may be asked for, and are no input of the build until they are.
#[derive(Default)]
pub(super) struct Lookahead {
    started: RefCell<FxHashMap<Key, Option<Arc<Parsing>>>>,
    /// The files whose mentions of others are followed. If absent, all are.
    leads: RefCell<Option<FxHashSet<Key>>>,
}

pub(super) struct Parsing {
    pub opened: Opened,
    parsed: OnceLock<Parsed>,
}

impl Lookahead {
    pub fn start(&self, file: Key, open: impl FnOnce(&Key) -> Option<Opened>) {
        self.started.borrow_mut().entry(file).or_insert_with_key(|file| {
            let parsing = Arc::new(Parsing { opened: open(file)?, parsed: OnceLock::new() });
            let shared = parsing.clone();
            parallel::start_threads();
            rayon::spawn(move || drop(shared.parsed()));
            Some(parsing)
        });
    }

    pub fn get(&self, file: &Key) -> Option<Arc<Parsing>> {
        self.started.borrow().get(file)?.clone()
    }

    pub fn follow_only_leads(&self) {
        self.leads.borrow_mut().get_or_insert_default();
    }

    pub fn add_lead(&self, file: Key) {
        self.leads.borrow_mut().as_mut().map(|leads| leads.insert(file));
    }

    pub fn follows(&self, file: &Key) -> bool {
        self.leads.borrow().as_ref().is_none_or(|leads| leads.contains(file))
    }
}

impl Parsing {
    /// It waits for another core, or does the work itself if none has begun.
    pub fn parsed(&self) -> Parsed {
        self.parsed.get_or_init(|| self.opened.parse()).clone()
    }
}

/// A guess at the modules that the file of `own` names, in written order. Most need not exist.
pub(super) fn likely_modules(file: &ast::File, own: &[Name]) -> Vec<Vec<Name>> {
    let mut paths = Vec::new();
    for item in file.nodes.items.values() {
        if let ItemKind::Use(tree) = &item.kind {
            add_imported(tree, Vec::new(), &mut paths);
        }
    }
    for expr in file.nodes.exprs.values() {
        if let ExprKind::Path(ast::Path { segments, .. }) = &expr.kind
            && let [modules @ .., _] = &segments[..]
            && !modules.is_empty()
        {
            paths.push(modules.iter().map(|segment| segment.name.name).collect());
        }
    }
    let (mut modules, mut seen) = (Vec::new(), FxHashSet::default());
    for path in paths.iter().filter(|path| seen.insert(*path)) {
        let mut module = own.to_vec();
        for name in path.iter().take(MAX_DEPTH) {
            match name.as_str() {
                "package" => module.clear(),
                "super" => _ = module.pop(),
                "self" => {}
                "std" => break,
                _ => {
                    module.push(*name);
                    modules.push(module.clone());
                }
            }
        }
    }
    modules
}

fn add_imported(tree: &UseTree, mut path: Vec<Name>, paths: &mut Vec<Vec<Name>>) {
    path.extend(tree.path.iter().map(|segment| segment.name));
    match &tree.kind {
        UseKind::Group(_) if path.len() > MAX_DEPTH => {}
        UseKind::Group(trees) => trees.items.iter().for_each(|inner| deep(|| add_imported(inner, path.clone(), paths))),
        UseKind::Single { .. } | UseKind::Wildcard(_) => paths.push(path),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imports_and_paths_are_followed_from_the_file() {
        let text = "use package::{a, b::f}; use super::c; use std::json; fn main() { d::g(); h(); }";
        let (file, _) = dino_syntax::parse(dino_diagnostics::FileId(0), text);
        let modules = likely_modules(&file, &["x".into(), "y".into()]);
        let shown = Vec::from_iter(modules.iter().map(|path| Vec::from_iter(path.iter().map(Name::as_str)).join("/")));
        assert_eq!(shown, ["a", "b", "b/f", "x/c", "x/y/d"]);
    }
}
