//! Names that tell definitions apart in symbols, whatever order they were needed in.

use dino_arena::Name;
use dino_nir::{DefId, DefKind, Names};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::modules::LoadedFile;
use crate::{Origin, Resolver};

impl Resolver {
    pub(crate) fn path_of(&self, def: DefId) -> String {
        if let Origin::Compiled(linked) = self.origin(def.package) {
            return linked.unique_path(def);
        }
        let Some((file, _)) = self.site(def) else { return self.shown_path(def) };
        if !self.unique_paths.borrow().contains_key(&def) {
            self.name_definitions(&file);
        }
        self.unique_paths.borrow()[&def].clone()
    }

    /// The second of a path in a file gets `#1`, and the third `#2`. A type or function that is named as a file below
    /// the module gets `#0` in the paths of what is inside it.
    fn name_definitions(&self, file: &LoadedFile) {
        let mut paths = self.unique_paths.borrow_mut();
        let mut counts: FxHashMap<String, u32> = FxHashMap::default();
        let parents: FxHashSet<DefId> = file.defs().filter_map(|def| self.def(def).parent).collect();
        // The entries of a prompt share a module.
        let entry = (self.prompt.borrow().module == Some(file.module)).then(|| format!("#{}", file.def_range.start));
        let mut prefixes =
            FxHashMap::from_iter([(file.module, self.shown_path(file.module) + &entry.unwrap_or_default())]);
        for id in file.defs() {
            let def = self.def(id);
            let parent = def.parent.expect("only a root module has no parent");
            let label = if def.kind == DefKind::Impl { self.target_label(file, id) } else { def.name };
            let labelled = format!("{}::{label}", prefixes[&parent]);
            let plain = if def.kind == DefKind::Impl { format!("{labelled}::impl") } else { labelled.clone() };
            let earlier = *counts.entry(plain.clone()).and_modify(|count| *count += 1).or_default();
            let path = if earlier == 0 { plain } else { format!("{plain}#{earlier}") };
            if parents.contains(&id) {
                let prefix = if def.kind == DefKind::Impl { &labelled } else { &path };
                let is_shadow = parent == file.module && self.child_module(parent, label).is_some();
                prefixes.insert(id, format!("{prefix}{}", if is_shadow { "#0" } else { "" }));
            }
            paths.insert(id, path);
        }
    }

    fn target_label(&self, file: &LoadedFile, block: DefId) -> Name {
        let ast::ItemKind::Impl(block) = &file.ast[self.modules.borrow().sites[&block].item].kind else {
            return Name::default();
        };
        match &file.ast[block.ty].kind {
            ast::TypeKind::Path(path) => path.segments[path.segments.len() - 1].name.name,
            ast::TypeKind::List(_) => "list".into(),
            ast::TypeKind::Tuple(_) => "tuple".into(),
            ast::TypeKind::Record { .. } => "record".into(),
            ast::TypeKind::Function { .. } => "fn".into(),
            _ => "type".into(),
        }
    }
}
