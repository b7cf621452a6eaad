//! Following manifests to the graph of packages.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use dino_arena::{Arena, Name};
use dino_diagnostics::{Code, Diagnostic, SourceMap, Span};
use dino_package::Archive;
use petgraph::algo::{astar, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::manifest::{self, Dependency, Manifest, Place};
use super::{ARCHIVE_EXTENSION, Kind, LIBRARY_ROOT, Origin, PROGRAM_ROOT, Package, PackageId};
use crate::builtins;
use crate::inputs::read_source;
use crate::report::{Report, Result, io_error, shown};

/// The package in `folder` and all that it needs, each after its dependencies.
pub fn load(folder: &Path) -> Result<Arena<PackageId, Package>> {
    let mut loader = Loader::default();
    loader.add_folder(folder, None);
    while let Some((dependent, dependency)) = loader.unvisited.pop() {
        loader.follow(dependent, &dependency);
    }
    // A compiled package knows only the names of its dependencies, so these wait until the manifests have been read.
    while let Some((dependent, archive)) = loader.unlinked.pop().filter(|_| loader.errors.is_empty()) {
        loader.link_archive(dependent, &archive);
    }
    let order = loader.order();
    match loader.errors.is_empty() {
        true => Ok(loader.finish(&order)),
        false => Err(Report::new(loader.errors, loader.sources)),
    }
}

#[derive(Default)]
struct Loader {
    /// An edge leads to a dependency, and holds the name by which the dependent calls it.
    graph: DiGraph<Package, Name>,
    /// No node stands for a package whose errors have been reported.
    by_path: FxHashMap<PathBuf, Option<NodeIndex>>,
    by_name: FxHashMap<Name, NodeIndex>,
    unvisited: Vec<(NodeIndex, Dependency)>,
    unlinked: Vec<(NodeIndex, Rc<Archive>)>,
    sources: SourceMap,
    errors: Vec<Diagnostic>,
}

impl Loader {
    fn follow(&mut self, dependent: NodeIndex, dependency: &Dependency) {
        let (Place::Folder(written) | Place::Compiled(written)) = &dependency.place;
        let found = match (self.graph[dependent].path().join(written).canonicalize(), &dependency.place) {
            (Ok(folder), Place::Folder(_)) if folder.join(manifest::FILE_NAME).is_file() => {
                self.add_folder(&folder, Some(dependency.span))
            }
            (Ok(file), Place::Compiled(_)) if !file.is_dir() => self.add_archive(&file, Some(dependency.span)),
            (found, _) => self.refuse(missing_dependency(dependency, written, found.is_ok())),
        };
        if let Some(node) = found {
            self.graph.add_edge(dependent, node, dependency.name.as_str().into());
        }
    }

    fn add_folder(&mut self, folder: &Path, requested: Option<Span>) -> Option<NodeIndex> {
        if let Some(&known) = self.by_path.get(folder) {
            return known;
        }
        self.by_path.insert(folder.to_owned(), None);
        let Manifest { name, name_span, version, dependencies, mut link } = self.read_manifest(folder)?;
        let kind = self.kind(folder, &name, requested.is_none(), requested.unwrap_or(name_span));
        let origin = Origin::Folder { folder: folder.to_owned(), version, kind };
        link.paths.iter_mut().for_each(|path| *path = folder.join(&path));
        let package = Package { link, ..Package::new(name.as_str().into(), origin) };
        if builtins::NAMES.contains(&name.as_str()) && (requested.is_some() || package.builtins_folder().is_none()) {
            let error = Diagnostic::error(Code::Manifest, format!("`{name}` is the name of a built-in package"));
            return self.refuse(error.label(name_span, "").help("give this package another name"));
        }
        let node = self.add(package, requested)?;
        self.unvisited.extend(dependencies.into_iter().rev().map(|dependency| (node, dependency)));
        Some(node)
    }

    fn read_manifest(&mut self, folder: &Path) -> Option<Manifest> {
        let path = folder.join(manifest::FILE_NAME);
        let bytes = read_source(&path).map_err(|error| self.errors.push(io_error("read", &path, &error))).ok()?;
        let (file, error) = dino_diagnostics::decode(self.sources.next_id(), shown(&path), &bytes.unwrap_or_default());
        let id = self.sources.alloc(Arc::new(file));
        if let Some(error) = error {
            return self.refuse(error);
        }
        manifest::parse(id, self.sources[id].text.as_deref()?).map_err(|errors| self.errors.extend(errors)).ok()
    }

    fn kind(&mut self, folder: &Path, name: &str, is_root: bool, named_at: Span) -> Kind {
        let has = |root| folder.join("src").join(root).is_file();
        if is_root && has(PROGRAM_ROOT) {
            return Kind::Program;
        }
        if !has(LIBRARY_ROOT) {
            let (lacks, help) = match is_root {
                true => ("no root module", "create `src/main.dino` for a program, or `src/lib.dino` for a library"),
                false => ("no `src/lib.dino`", "only a library can be a dependency: put its `pub` items in that file"),
            };
            let error = Diagnostic::error(Code::Manifest, format!("the package `{name}` has {lacks}"));
            self.errors.push(error.label(named_at, "").help(help));
        }
        Kind::Library
    }

    fn add_archive(&mut self, file: &Path, requested: Option<Span>) -> Option<NodeIndex> {
        if let Some(&known) = self.by_path.get(file) {
            return known;
        }
        self.by_path.insert(file.to_owned(), None);
        let bytes = std::fs::read(file).map_err(|error| io_error("read", file, &error));
        let archive = match bytes.and_then(|bytes| Archive::open(bytes, &shown(file))) {
            Ok(archive) => Rc::new(archive),
            Err(error) => return self.refuse(labelled(error, requested)),
        };
        let is_copy = |node: &NodeIndex| match &self.graph[*node].origin {
            Origin::Compiled { archive: other, .. } => other.hash() == archive.hash(),
            _ => false,
        };
        if let Some(original) = self.by_name.get(&archive.name()).copied().filter(is_copy) {
            self.by_path.insert(file.to_owned(), Some(original));
            return Some(original);
        }
        let origin = Origin::Compiled { file: file.to_owned(), archive: archive.clone() };
        let node = self.add(Package::new(archive.name(), origin), requested)?;
        self.unlinked.push((node, archive));
        Some(node)
    }

    /// Each dependency is the project's package of that name, or else the compiled one beside this one.
    fn link_archive(&mut self, dependent: NodeIndex, archive: &Archive) {
        for needed in archive.dependencies() {
            let name = &needed.package;
            let beside = self.graph[dependent].path().with_file_name(format!("{name}.{ARCHIVE_EXTENSION}"));
            let found = match self.by_name.get(&Name::from(name)) {
                Some(&node) => Some(node),
                None if beside.is_file() => self.add_archive(&beside, None),
                None => {
                    let message = format!("the compiled package `{}` needs the package `{name}`", archive.name());
                    let help = format!("add `{name}` to `[dependencies]`, or put it at `{}`", shown(&beside));
                    self.refuse(Diagnostic::error(Code::Manifest, message).help(help))
                }
            };
            if let Some(node) = found {
                self.graph.add_edge(dependent, node, needed.key.as_str().into());
            }
        }
    }

    fn add(&mut self, package: Package, requested: Option<Span>) -> Option<NodeIndex> {
        let (name, path) = (package.name, package.path().to_owned());
        if let Some(&other) = self.by_name.get(&name) {
            let (first, second) = (shown(self.graph[other].path()), shown(&path));
            let message = format!("two different packages are named `{name}`: `{first}` and `{second}`");
            let error = Diagnostic::error(Code::Manifest, message);
            return self
                .refuse(labelled(error, requested).help("make every manifest name the same one, or rename one"));
        }
        let node = self.graph.add_node(package);
        self.by_name.insert(name, node);
        self.by_path.insert(path, Some(node));
        Some(node)
    }

    /// Dependencies first. Reports each cycle.
    fn order(&mut self) -> Vec<NodeIndex> {
        let groups = tarjan_scc(&self.graph);
        let cycles: Vec<_> = groups.iter().filter_map(|group| self.cycle(group)).collect();
        self.errors.extend(cycles);
        groups.concat()
    }

    fn cycle(&self, group: &[NodeIndex]) -> Option<Diagnostic> {
        let first = *group.iter().min()?;
        let next = self.graph.neighbors(first).find(|next| group.contains(next))?;
        let (_, back) = astar(&self.graph, next, |node| node == first, |_| 1, |_| 0)?;
        let names: Vec<_> = [first].iter().chain(&back).map(|&node| format!("`{}`", self.graph[node].name)).collect();
        let manifest = shown(&self.graph[first].path().join(manifest::FILE_NAME));
        let message = format!("packages depend on each other in a cycle: {}", names.join(" → "));
        let help = format!("move what they share to a new package; the cycle starts in `{manifest}`");
        Some(Diagnostic::error(Code::PackageCycle, message).help(help))
    }

    fn finish(&self, order: &[NodeIndex]) -> Arena<PackageId, Package> {
        let ids: FxHashMap<_, _> = order.iter().copied().zip((0..).map(PackageId)).collect();
        let package = |&node: &NodeIndex| {
            let mut dependencies: Vec<_> = self.graph.edges(node).map(|it| (*it.weight(), ids[&it.target()])).collect();
            dependencies.sort();
            Package { dependencies, ..self.graph[node].clone() }
        };
        order.iter().map(package).collect()
    }

    fn refuse<T>(&mut self, error: Diagnostic) -> Option<T> {
        self.errors.push(error);
        None
    }
}

fn labelled(error: Diagnostic, requested: Option<Span>) -> Diagnostic {
    requested.into_iter().fold(error, |error, span| error.label(span, "required here"))
}

fn missing_dependency(dependency: &Dependency, written: &Path, exists: bool) -> Diagnostic {
    let (why, help) = match (&dependency.place, exists) {
        (Place::Folder(_), true) => {
            ("has no `dino.toml`", "`path` names a package's folder; for a `.dpk`, write `file`")
        }
        (Place::Folder(_), false) => ("does not exist", "`path` is relative to the folder of this manifest"),
        (Place::Compiled(_), true) => ("is a folder", "`file` names a `.dpk`; for a package's folder, write `path`"),
        (Place::Compiled(_), false) => ("does not exist", "`dinoc build` in a library's folder makes its `.dpk`"),
    };
    Diagnostic::error(
        Code::Manifest,
        format!("cannot find the dependency `{}`: `{}` {why}", dependency.name, written.display()),
    )
    .label(dependency.span, "required here")
    .help(help)
}
