//! Hands a library over to be stored, numbered by its text and not by the order in which it was needed.

use std::sync::Arc;

use dino_arena::{Id, Name};
use dino_diagnostics::{FileId, SourceFile, Span};
use dino_nir::*;
use rustc_hash::FxHashMap;

use crate::Resolver;
use crate::lookup::Place;
use crate::modules::LoadedFile;

impl Resolver {
    /// Resolves what the roots of a source package reach by name; of `prim` and `std`, everything. This may report
    /// errors, and then the library must not be stored.
    pub fn export(&self, package: PkgId) -> Library {
        let reached = self.reach(package).reached;
        let defs = self.all_defs(package);
        let files = self.files_read(package);
        let name = self.packages.borrow()[package].name;
        let mut numbering = Numbering {
            resolver: self,
            references: defs
                .iter()
                .enumerate()
                .map(|(at, def)| (*def, Reference::Own(DefIndex::from_index(at))))
                .collect(),
            externals: Vec::new(),
            files: files.iter().map(|file| file.ast.span.file).zip(0..).collect(),
        };
        let is_stored = |def: DefId| self.has_header(def) && reached.contains(&def);
        let items: Vec<_> = defs.iter().map(|def| is_stored(*def).then(|| numbering.item(*def))).collect();
        let outline = Outline {
            name,
            files: files.iter().map(|file| self.line_table(name, file)).collect(),
            defs: defs.iter().map(|def| numbering.def(*def, is_stored(*def))).collect(),
            imports: files
                .iter()
                .flat_map(|file| file.imports())
                .filter_map(|id| numbering.import(package, id))
                .collect(),
            externals: numbering.externals,
        };
        Library { outline, items, references: numbering.references, file_numbers: numbering.files }
    }

    /// A file without its text, under a name that does not depend on where the package is kept.
    fn line_table(&self, package: Name, file: &LoadedFile) -> Arc<SourceFile> {
        let source = self.sources.file(file.ast.span.file);
        let path = self.module_path(file.module).unwrap_or_default();
        let stem = if path.is_empty() {
            "lib".to_owned()
        } else {
            path.iter().map(Name::as_str).collect::<Vec<_>>().join("/")
        };
        Arc::new(SourceFile {
            name: format!("{package}/src/{stem}.dino"),
            text: None,
            line_starts: source.line_starts.clone(),
            continuation_bytes: source.continuation_bytes.clone(),
        })
    }
}

struct Numbering<'a> {
    resolver: &'a Resolver,
    references: FxHashMap<DefId, Reference>,
    externals: Vec<External>,
    files: FxHashMap<FileId, u32>,
}

impl Numbering<'_> {
    fn item(&mut self, def: DefId) -> LibraryItem {
        let resolver = self.resolver;
        resolver.each_named(def, |named| {
            self.reference(named);
        });
        LibraryItem {
            header: resolver.header(def),
            body: resolver.has_body(def).then(|| resolver.body(def)),
            extension_modules: resolver.extension_modules(def).iter().map(|module| self.reference(*module)).collect(),
        }
    }

    fn def(&self, id: DefId, is_reached: bool) -> OutlineDef {
        let Def { name, kind, parent, span, public, lang, .. } = self.resolver.def(id);
        OutlineDef {
            name,
            kind,
            parent: parent.and_then(|parent| self.own(parent)),
            span: self.span(span),
            public,
            lang,
            is_file: self.resolver.module_path(id).is_some(),
            is_reached,
            unique_path: self.resolver.unique_path(id),
        }
    }

    /// The imports of blocks have done their work, and are not kept.
    fn import(&self, package: PkgId, id: ImportId) -> Option<OutlineImport> {
        let Import { scope, path, name, public, span, .. } = self.resolver.import(package, id);
        let owner = self.resolver.owner(Place { package, scope });
        let module = self.own(owner).filter(|_| self.resolver.def(owner).kind == DefKind::Module)?;
        let path = path.into_iter().map(|name| Ident { span: self.span(name.span), ..name }).collect();
        Some(OutlineImport { module, path, name, public, span: self.span(span) })
    }

    fn reference(&mut self, def: DefId) -> Reference {
        *self.references.entry(def).or_insert_with(|| {
            self.externals.push(self.resolver.external(def));
            Reference::External(self.externals.len() as u32 - 1)
        })
    }

    fn own(&self, def: DefId) -> Option<DefIndex> {
        match self.references.get(&def)? {
            Reference::Own(index) => Some(*index),
            Reference::External(_) => None,
        }
    }

    /// A folder has no file, and takes the start of the first one.
    fn span(&self, span: Span) -> Span {
        Span { file: FileId(self.files.get(&span.file).copied().unwrap_or(0)), ..span }
    }
}
