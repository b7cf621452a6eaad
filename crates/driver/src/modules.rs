//! The files of modules: finding, reading and parsing them as the resolver asks.

mod ahead;
mod kept;
mod opened;
mod tree;

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::Name;
use dino_diagnostics::{FileId, LineColumn, SourceFile, SourceMap, Span};
use dino_nir::PkgId;
use dino_resolve::{Parsed, Sources};
use rustc_hash::FxHashMap;

use self::ahead::{Lookahead, likely_modules};
pub use self::kept::{Edited, Kept};
use self::opened::Opened;
use self::tree::Tree;
use crate::builtins::{self, Builtins};
use crate::inputs::{Depth, Inputs, read_source, source_files};
use crate::project::{PROGRAM_ROOT, Package, TESTS_FOLDER};
use crate::report::{io_error, shown};

pub struct Modules {
    /// By `PkgId`. A package that is here only as a `.dpk` has none.
    trees: Vec<Option<Tree>>,
    /// The package that a `tests` folder makes.
    tests: OnceCell<(PkgId, Tree)>,
    /// The packages that are one module, which is on no disk.
    generated: RefCell<FxHashMap<PkgId, Parsed>>,
    builtins: Rc<Builtins>,
    sources: RefCell<SourceMap>,
    parsed: RefCell<FxHashMap<(PkgId, PathBuf), Option<Parsed>>>,
    ahead: Lookahead,
    owners: RefCell<FxHashMap<FileId, PkgId>>,
    inputs: RefCell<Inputs>,
    edited: Option<Edited>,
}

impl Modules {
    /// The packages are those after `prim` and `std`, in the order of their ids.
    pub fn new<'a>(builtins: Rc<Builtins>, packages: impl IntoIterator<Item = &'a Package>) -> Self {
        let trees = builtins::NAMES.into_iter().map(|name| Some(Tree::library(None, name)));
        let trees = trees.chain(packages.into_iter().map(Tree::of)).collect();
        Self {
            trees,
            tests: OnceCell::new(),
            generated: RefCell::default(),
            builtins,
            sources: RefCell::default(),
            parsed: RefCell::default(),
            ahead: Lookahead::default(),
            owners: RefCell::default(),
            inputs: RefCell::default(),
            edited: None,
        }
    }

    pub fn edited(self, edited: Option<Edited>) -> Self {
        Self { edited, ..self }
    }

    /// Makes the files in `folder`, which is called [`TESTS_FOLDER`], the modules of `package`.
    pub fn add_tests(&self, package: PkgId, folder: PathBuf) {
        let (prefix, root_file) = (TESTS_FOLDER.into(), PROGRAM_ROOT.into());
        _ = self.tests.set((package, Tree { folder: Some(folder), prefix, root_file, depth: Depth::Descendants }));
    }

    /// Makes `file` the only module of `package`.
    pub fn add_generated(&self, package: PkgId, mut file: SourceFile) {
        // An editor's session knows a file by its name, so this one would take the place of the one it was made from.
        if self.edited.is_some() {
            file.name += " (generated)";
        }
        let file = Arc::new(file);
        let parsed = Opened::of_text(self.add_file(file.clone()), file).parse();
        self.generated.borrow_mut().insert(package, parsed);
    }

    /// Starts to parse all files of the package on other cores, for a command that will need each.
    pub fn parse_ahead(&self, package: PkgId) {
        self.files(package).into_iter().for_each(|file| self.start_parsing(package, file));
    }

    /// Says that only the code of the files that [`Sources::expect`] names is likely to be checked.
    pub fn expect_few(&self) {
        self.ahead.follow_only_leads();
    }

    /// The packages whose files are on disk.
    pub fn on_disk(&self) -> impl Iterator<Item = PkgId> {
        let packages = (0..self.trees.len() as u32).map(PkgId).chain(self.tests_package());
        packages.filter(|package| self.tree(*package).is_some_and(|tree| tree.folder.is_some()))
    }

    pub fn tests_package(&self) -> Option<PkgId> {
        self.tests.get().map(|(package, _)| *package)
    }

    /// The files of the package that have been parsed, in the order of their names.
    pub fn parsed(&self, package: PkgId) -> Vec<(PathBuf, Parsed)> {
        let parsed = self.parsed.borrow();
        let own = parsed.iter().filter(|((owner, _), _)| *owner == package);
        let mut files: Vec<_> = own.filter_map(|((_, file), it)| Some((file.clone(), it.clone()?))).collect();
        files.sort_by(|(a, _), (b, _)| a.cmp(b));
        files
    }

    /// How many files the package has. Asking is no input of the build.
    pub fn count(&self, package: PkgId) -> usize {
        match self.tree(package) {
            Some(Tree { folder: Some(folder), depth, .. }) => source_files(folder, *depth).count(),
            _ => self.files(package).len(),
        }
    }

    /// The package whose source holds the file.
    pub fn owner(&self, file: FileId) -> Option<PkgId> {
        self.owners.borrow().get(&file).copied()
    }

    /// The path in the package of the module that an absolute path is the file of.
    pub fn module_at(&self, package: PkgId, file: &Path) -> Option<Vec<Name>> {
        let tree = self.tree(package)?;
        tree.module_of(file.strip_prefix(self.folder_of(tree)?).ok()?)
    }

    /// As `file:line:column`. It does not panic, whatever was interrupted.
    pub fn place(&self, span: Span) -> Option<String> {
        let file = self.sources.try_borrow().ok()?.values().nth(span.file.0 as usize)?.clone();
        let LineColumn { line, column } = file.line_column(span.start);
        Some(format!("{}:{line}:{column}", file.name))
    }

    pub fn inputs(&self) -> Inputs {
        self.inputs.borrow().clone()
    }

    /// The source map for showing diagnostics: files go by the paths that lead to them from here, and those of
    /// compiled packages have their text if it is at hand.
    pub fn source_map(&self) -> SourceMap {
        self.sources.borrow().values().map(|file| self.for_display(file).map_or(file.clone(), Arc::new)).collect()
    }

    /// Where the file is, if its package has source in a folder.
    pub fn path_of(&self, file: &SourceFile) -> Option<PathBuf> {
        let (tree, relative) = self.tree_of(file)?;
        Some(tree.folder.as_ref()?.join(relative))
    }

    /// A file of a compiled package is read for its text, if it is at hand, and so becomes an input of the build.
    pub fn with_text(&self, id: FileId) -> Arc<SourceFile> {
        let file = self.file(id);
        let path = self.path_of(&file).filter(|_| file.text.is_none());
        match path.and_then(|path| self.inputs.borrow_mut().read(&path).ok()?) {
            Some(bytes) => Arc::new(dino_diagnostics::decode(id, file.name.clone(), &bytes).0),
            None => file,
        }
    }

    fn tree_of<'a>(&self, file: &'a SourceFile) -> Option<(&Tree, &'a Path)> {
        let name = Path::new(&file.name);
        let owners = self.trees.iter().flatten().chain(self.tests.get().map(|(_, tree)| tree));
        let owners = owners.filter_map(|tree| Some((tree, name.strip_prefix(&tree.prefix).ok()?)));
        owners.max_by_key(|(tree, _)| tree.prefix.as_os_str().len())
    }

    fn for_display(&self, file: &SourceFile) -> Option<SourceFile> {
        let (name, (tree, relative)) = (Path::new(&file.name), self.tree_of(file)?);
        let path = match &tree.folder {
            Some(folder) => Some(folder.join(relative)),
            None => self.builtins.folder.as_ref().map(|folder| folder.join(name)),
        };
        let shown_name = path.as_deref().map_or(file.name.clone(), shown);
        if file.text.is_some() {
            return Some(SourceFile { name: shown_name, ..file.clone() });
        }
        let bytes = self.builtins.files.get(name).cloned().or_else(|| Some(read_source(&path?).ok()??.into()))?;
        let (found, _) = dino_diagnostics::decode(FileId(0), shown_name, &bytes);
        (found.line_starts == file.line_starts).then_some(found)
    }

    fn tree(&self, package: PkgId) -> Option<&Tree> {
        match self.tests.get() {
            Some((id, tree)) if *id == package => Some(tree),
            _ => self.trees.get(package.0 as usize)?.as_ref(),
        }
    }

    fn files(&self, package: PkgId) -> Vec<PathBuf> {
        let Some(tree) = self.tree(package) else { return Vec::new() };
        let mut files = match &tree.folder {
            Some(folder) => self.inputs.borrow_mut().list(folder, tree.depth),
            None => self.builtins.under(&tree.prefix).map(Path::to_owned).collect(),
        };
        if let Some((edited, folder)) = self.edited.as_ref().zip(tree.folder.as_ref()) {
            let is_deep_enough = |file: &&Path| tree.depth == Depth::Descendants || file.iter().count() == 1;
            let new = edited.under(folder).filter(is_deep_enough).filter(|file| !files.iter().any(|it| it == file));
            files.extend(new.map(Path::to_owned).collect::<Vec<_>>());
        }
        files.retain(|file| !tree.is_root_module(file));
        files.insert(0, tree.root_file.clone());
        files
    }

    /// Where an editor finds the files.
    fn folder_of(&self, tree: &Tree) -> Option<PathBuf> {
        tree.folder.clone().or_else(|| Some(self.edited.as_ref()?.builtins_folder.join(&tree.prefix)))
    }

    fn read(&self, package: PkgId, file: &Path) -> Option<Parsed> {
        let tree = self.tree(package)?;
        let Some(edited) = &self.edited else {
            let ahead = self.ahead.get(&(package, file.to_owned()));
            let read = ahead.map(|ahead| (ahead.parsed(), ahead.opened.digest));
            let (parsed, digest) = read.or_else(|| self.open(package, file).map(|it| (it.parse(), it.digest))).unzip();
            // One that cannot be read is neither there nor absent.
            if let (Some(folder), None | Some(Some(_))) = (&tree.folder, digest) {
                self.inputs.borrow_mut().note(&folder.join(file), digest.flatten());
            }
            return parsed;
        };
        let embedded =
            if tree.folder.is_none() { Some(&**self.builtins.files.get(&tree.prefix.join(file))?) } else { None };
        let version = edited.parse(&self.folder_of(tree)?.join(file), embedded)?;
        self.owners.borrow_mut().insert(self.add_file(version.file.clone()), package);
        Some(version.parsed.clone())
    }

    fn start_parsing(&self, package: PkgId, file: PathBuf) {
        // An editor's session finds nearly all of them parsed, and must not wait for another's share of the cores.
        let Some(tree) = self.tree(package).filter(|_| self.edited.is_none()) else { return };
        let key = (package, file);
        if !self.parsed.borrow().contains_key(&key) {
            self.ahead.start(key, |(_, file)| {
                let is_file = tree.folder.as_ref().is_none_or(|folder| folder.join(file).is_file());
                is_file.then(|| self.open(package, file)).flatten()
            });
        }
    }

    fn open(&self, package: PkgId, file: &Path) -> Option<Opened> {
        let tree = self.tree(package)?;
        let name = tree.prefix.join(file);
        let bytes = match tree.folder.as_ref().map(|folder| folder.join(file)) {
            Some(path) => {
                let read = read_source(&path).transpose()?;
                read.map(Cow::Owned).map_err(|error| io_error("read", &path, &error))
            }
            None => Ok(self.builtins.files.get(&name)?.clone()),
        };
        let id = self.sources.borrow().next_id();
        let opened = Opened::of_bytes(id, &name, bytes.as_deref().map_err(Clone::clone));
        self.owners.borrow_mut().insert(self.add_file(opened.file.clone()), package);
        Some(opened)
    }
}

impl Sources for Modules {
    fn has_module(&self, package: PkgId, path: &[Name]) -> bool {
        let Some(tree) = self.tree(package) else { return false };
        let Some(file) = tree.file_of(path) else { return false };
        match &tree.folder {
            _ if path.is_empty() => true,
            Some(folder) => {
                let stem = folder.join(file).with_extension("");
                self.edited.as_ref().is_some_and(|edited| edited.has_module(&stem))
                    || self.inputs.borrow_mut().has_module(stem)
            }
            None => {
                let file = tree.prefix.join(file);
                self.builtins.files.contains_key(&file)
                    || self.builtins.under(&file.with_extension("")).next().is_some()
            }
        }
    }

    fn has_folder(&self, package: PkgId, path: &[Name]) -> bool {
        let Some(tree) = self.tree(package) else { return false };
        let stem: PathBuf = path.iter().map(Name::as_str).collect();
        match tree.folder.as_ref().map(|folder| folder.join(&stem)) {
            Some(stem) => {
                self.edited.as_ref().is_some_and(|edited| edited.under(&stem).next().is_some())
                    || self.inputs.borrow_mut().has_folder(stem)
            }
            None => self.builtins.under(&tree.prefix.join(stem)).next().is_some(),
        }
    }

    fn parse(&self, package: PkgId, path: &[Name]) -> Option<Parsed> {
        let Some(tree) = self.tree(package) else { return self.generated.borrow().get(&package).cloned() };
        let key = (package, tree.file_of(path)?);
        if let Some(known) = self.parsed.borrow().get(&key) {
            return known.clone();
        }
        let parsed = self.read(package, &key.1);
        let is_followed = tree.folder.is_some() && self.edited.is_none() && self.ahead.follows(&key);
        self.parsed.borrow_mut().insert(key, parsed.clone());
        let likely = parsed.iter().filter(|_| is_followed).flat_map(|parsed| likely_modules(&parsed.ast, path));
        likely.filter_map(|module| tree.file_of(&module)).for_each(|file| self.start_parsing(package, file));
        parsed
    }

    fn expect(&self, package: PkgId, path: &[Name]) {
        if let Some(file) = self.tree(package).and_then(|tree| tree.file_of(path)) {
            self.ahead.add_lead((package, file.clone()));
            self.start_parsing(package, file);
        }
    }

    fn is_program(&self, package: PkgId) -> bool {
        self.tree(package)
            .is_some_and(|tree| tree.depth == Depth::Children || tree.root_file == Path::new(PROGRAM_ROOT))
    }

    fn modules(&self, package: PkgId) -> Vec<Vec<Name>> {
        let Some(tree) = self.tree(package) else { return Vec::new() };
        self.files(package).iter().filter_map(|file| tree.module_of(file)).collect()
    }

    fn file(&self, id: FileId) -> Arc<SourceFile> {
        self.sources.borrow()[id].clone()
    }

    fn add_file(&self, file: Arc<SourceFile>) -> FileId {
        let mut sources = self.sources.borrow_mut();
        let Some(edited) = &self.edited else { return sources.alloc(file) };
        let id = edited.kept.id_of(Path::new(&file.name));
        // No span of this session names the ids between.
        while sources.get(id).is_none() {
            sources.alloc(file.clone());
        }
        sources[id] = file;
        id
    }
}
