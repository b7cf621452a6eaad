//! Hands a library over to be stored, numbered by its text and not by the order in which it was needed.

use std::hash::Hash;
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::{Id, Name};
use dino_diagnostics::{FileId, SourceFile, Span};
use dino_nir::*;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::definitions::{Definitions, LoadedFile, Place};
use crate::items::{Items, Notes};
use crate::linking::Externals;
use crate::roots::{Named, reach};

pub(crate) fn export(items: &Items, package: PkgId) -> Library {
    let cx = items.context();
    let reached = reach(items, package).reached;
    let (defs, files) = (cx.defs.all_defs(package), cx.defs.files_read(package));
    let name = cx.defs.packages()[package].name;
    let mut numbering = Numbering::new(items, package, &defs, &files);
    let is_stored = |def: DefId| cx.defs.has_header(def) && reached.contains(&def);
    let stored = defs.iter().map(|def| is_stored(*def).then(|| numbering.item(*def))).collect();
    // `prim` and `std` are only ever built together, so what they rely on cannot change.
    let relying = if package.is_builtin() { &[] } else { &defs[..] };
    let reliances =
        relying.iter().map(|def| if is_stored(*def) { numbering.reliance(*def) } else { Reliance::default() });
    let reliances = reliances.collect();
    let aliases = defs.iter().filter(|def| !is_stored(**def)).filter_map(|def| numbering.alias(*def)).collect();
    let outline = Outline {
        name,
        files: files.iter().map(|file| line_table(cx.defs, name, file)).collect(),
        defs: defs.iter().map(|def| numbering.def(*def, is_stored(*def))).collect(),
        imports: files.iter().flat_map(|file| file.imports()).map(|id| numbering.import(id)).collect(),
        blocks: numbering.blocks(&defs),
        externals: numbering.externals,
        lists: numbering.lists.entries,
        aliases,
        assumptions: numbering.assumptions.entries,
        reliances,
    };
    let Numbering { references, list_numbers, files: file_numbers, .. } = numbering;
    Library { outline, items: stored, references, list_numbers, file_numbers }
}

/// A file without its text, under a name that does not depend on where the package is kept.
fn line_table(defs: &Definitions, package: Name, file: &LoadedFile) -> Arc<SourceFile> {
    let source = defs.sources().file(file.ast.span.file);
    let path = defs.module_tree().path(file.module).unwrap_or_default();
    let stem =
        if path.is_empty() { "lib".to_owned() } else { path.iter().map(Name::as_str).collect::<Vec<_>>().join("/") };
    Arc::new(SourceFile {
        name: format!("{package}/src/{stem}.dino"),
        text: None,
        line_starts: source.line_starts.clone(),
        continuation_bytes: source.continuation_bytes.clone(),
    })
}

struct Numbering<'a> {
    items: &'a Items,
    cx: Context<'a>,
    package: PkgId,
    named: Named,
    references: FxHashMap<DefId, Reference>,
    externals: Vec<External>,
    files: FxHashMap<FileId, u32>,
    blocks: Table<ScId>,
    lists: Table<Vec<Reference>>,
    list_numbers: FxHashMap<*const DefId, u32>,
    /// Whether each list that has been asked about names only the package's own definitions.
    is_own: FxHashMap<*const DefId, bool>,
    assumptions: Table<Assumption<OutlineScope, DefIndex, u32>>,
}

/// Equal entries have one number.
struct Table<T> {
    entries: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T: Clone + Eq + Hash> Table<T> {
    fn new() -> Self {
        Self { entries: Vec::new(), numbers: FxHashMap::default() }
    }

    fn number(&mut self, entry: T) -> u32 {
        *self.numbers.entry(entry).or_insert_with_key(|entry| {
            self.entries.push(entry.clone());
            self.entries.len() as u32 - 1
        })
    }
}

impl<'a> Numbering<'a> {
    fn new(items: &'a Items, package: PkgId, defs: &[DefId], files: &[Rc<LoadedFile>]) -> Self {
        let mut blocks = Table::new();
        for file in files {
            // The scopes of one file were made in written order.
            let mut scopes: Vec<ScId> = file.block_scopes.values().copied().collect();
            scopes.sort_unstable();
            scopes.into_iter().for_each(|scope| _ = blocks.number(scope));
        }
        let own = |(position, def): (usize, &DefId)| (*def, Reference::Own(DefIndex::from_index(position)));
        Self {
            items,
            cx: items.context(),
            package,
            named: Named::default(),
            references: defs.iter().enumerate().map(own).collect(),
            externals: Vec::new(),
            files: files.iter().map(|file| file.ast.span.file).zip(0..).collect(),
            blocks,
            lists: Table::new(),
            list_numbers: FxHashMap::default(),
            is_own: FxHashMap::default(),
            assumptions: Table::new(),
        }
    }

    fn item(&mut self, def: DefId) -> LibraryItem {
        let (items, mut named) = (self.items, Vec::new());
        self.named.by(items, def, |def| named.push(def));
        named.into_iter().for_each(|def| _ = self.reference(def));
        let (header, body) = (items.header(def), items.has_body(def).then(|| items.body(def)));
        for expr in body.iter().map(|body| &body.code).chain([&header.code]).flat_map(|code| code.exprs.values()) {
            if let ExprKind::Functions { set, .. } = &expr.kind {
                self.list(set);
            }
        }
        let modules = if self.package.is_builtin() { items.extension_modules(def) } else { Rc::default() };
        LibraryItem { header, body, extension_modules: modules.iter().map(|module| self.reference(*module)).collect() }
    }

    fn reliance(&mut self, def: DefId) -> Reliance {
        let [header, body] = self.items.notes(def).map(|notes| notes.map(|it| self.assumed(&it)).unwrap_or_default());
        Reliance { header, body, scopes: self.items.places(def).into_iter().map(|it| self.scope(it.scope)).collect() }
    }

    fn assumed(&mut self, notes: &Notes) -> Vec<u32> {
        let mut numbers = Vec::new();
        for Assumption { scope, path, claim } in &notes.assumptions {
            let claim = match claim {
                Claim::Names(role, defs) => {
                    let is_own = || defs.iter().all(|def| def.package == self.package);
                    if *self.is_own.entry(defs.as_ptr()).or_insert_with(is_own) {
                        continue;
                    }
                    Claim::Names(*role, self.list(defs))
                }
                Claim::Declared { node, self_type } => {
                    Claim::Declared { node: *node, self_type: self_type.map(|def| self.own(def)) }
                }
            };
            numbers.push(self.assumptions.number(Assumption {
                scope: self.scope(scope.scope),
                path: path.clone(),
                claim,
            }));
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }

    fn alias(&mut self, def: DefId) -> Option<(DefIndex, Reference)> {
        let is_alias = self.cx.defs.def(def).kind == DefKind::Alias;
        let target = is_alias.then(|| self.cx.lookups.behind_aliases(def))??;
        Some((self.own(def), self.reference(target)))
    }

    fn def(&self, id: DefId, is_reached: bool) -> OutlineDef {
        let Def { name, kind, parent, span, public, lang, default_of, since, .. } = self.cx.defs.def(id);
        OutlineDef {
            name,
            kind,
            parent: parent.map(|parent| self.own(parent)),
            span: self.span(span),
            public,
            lang,
            default_of: default_of.map(|owner| self.own(owner)),
            since,
            is_file: self.cx.defs.module_tree().path(id).is_some(),
            is_reached,
            unique_path: self.items.unique_path(id),
        }
    }

    fn blocks(&self, all: &[DefId]) -> Vec<OutlineBlock> {
        let defs = self.cx.defs;
        let block = |&scope: &ScId| {
            let place = Place { package: self.package, scope };
            let outer = defs.with_items(place, |items| items.outer).expect("a block is in a scope");
            OutlineBlock { owner: self.own(defs.owner(place)), outer: self.scope(outer), defs: Vec::new() }
        };
        let mut blocks: Vec<_> = self.blocks.entries.iter().map(block).collect();
        for &def in
            all.iter().filter(|def| !matches!(defs.def(**def).kind, DefKind::Variant(_)) && !defs.is_default(**def))
        {
            if let Some(number) = defs.site(def).and_then(|(_, site)| self.blocks.numbers.get(&site.scope)) {
                blocks[*number as usize].defs.push(self.own(def));
            }
        }
        blocks
    }

    fn import(&self, id: ImportId) -> OutlineImport {
        let Import { scope, path, name, public, span, .. } = self.cx.defs.import(self.package, id);
        let path = path.into_iter().map(|name| Ident { span: self.span(name.span), ..name }).collect();
        OutlineImport { scope: self.scope(scope), path, name, public, span: self.span(span) }
    }

    fn scope(&self, scope: ScId) -> OutlineScope {
        match self.blocks.numbers.get(&scope) {
            Some(block) => OutlineScope::Block(*block),
            None => OutlineScope::Module(self.own(self.cx.defs.owner(Place { package: self.package, scope }))),
        }
    }

    fn list(&mut self, defs: &[DefId]) -> u32 {
        if let Some(known) = self.list_numbers.get(&defs.as_ptr()) {
            return *known;
        }
        let references = defs.iter().map(|def| self.reference(*def)).collect();
        *self.list_numbers.entry(defs.as_ptr()).or_insert(self.lists.number(references))
    }

    fn reference(&mut self, def: DefId) -> Reference {
        *self.references.entry(def).or_insert_with(|| {
            self.externals.push(Externals::describe(self.cx, def));
            Reference::External(self.externals.len() as u32 - 1)
        })
    }

    fn own(&self, def: DefId) -> DefIndex {
        match self.references[&def] {
            Reference::Own(index) => index,
            Reference::External(_) => unreachable!("what a definition is written in belongs to its package"),
        }
    }

    /// A folder has no file, and takes the start of the first one.
    fn span(&self, span: Span) -> Span {
        Span { file: FileId(self.files.get(&span.file).copied().unwrap_or(0)), ..span }
    }
}
