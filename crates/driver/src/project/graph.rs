//! Following manifests to the graph of packages.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use dino_arena::{Arena, Name};
use dino_diagnostics::{Code, Diagnostic, SourceMap, Span};
use dino_package::Archive;
use petgraph::algo::{astar, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use super::git::Pins;
use super::manifest::{self, Dependency, Manifest, Place};
use super::{ARCHIVE_EXTENSION, Kind, LIBRARY_ROOT, Origin, PROGRAM_ROOT, Package, PackageId};
use crate::builtins;
use crate::report::{Report, Result, io_error, shown};

/// The package in `folder` and all that it needs, each after its dependencies. `edited` stands in for its manifest.
pub fn load(folder: &Path, edited: Option<&str>, pins: &mut Pins) -> Result<Arena<PackageId, Package>> {
    let mut loader = Loader::default();
    loader.add_folder(folder, edited, None);
    while let Some((dependent, dependency)) = loader.unvisited.pop() {
        loader.follow(dependent, &dependency, pins);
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
    /// The first that led to each package.
    requests: FxHashMap<NodeIndex, Request>,
    unvisited: Vec<(NodeIndex, Dependency)>,
    unlinked: Vec<(NodeIndex, Rc<Archive>)>,
    sources: SourceMap,
    errors: Vec<Diagnostic>,
}

/// A dependency of a manifest, and what it has led to.
#[derive(Clone)]
struct Request {
    by: Name,
    span: Span,
    /// What is required, for a message.
    what: String,
    /// The files of the commit that the package is part of. Its paths may not lead out of them.
    tree: Option<PathBuf>,
}

impl Loader {
    fn follow(&mut self, dependent: NodeIndex, dependency: &Dependency, pins: &mut Pins) -> Option<()> {
        let (found, request) = self.locate(dependent, dependency, pins).map_err(|it| self.errors.push(it)).ok()?;
        let node = match dependency.place {
            Place::Compiled(_) => self.add_archive(&found, Some(request))?,
            _ => self.add_folder(&found, None, Some(request))?,
        };
        if let Place::Git { source, .. } = &dependency.place {
            pins.need(&self.graph[node].name, source, self.graph[dependent].path());
        }
        self.graph.add_edge(dependent, node, dependency.name.as_str().into());
        Some(())
    }

    /// The folder or the file of a dependency, which is fetched if need be.
    fn locate(
        &self,
        dependent: NodeIndex,
        dependency: &Dependency,
        pins: &mut Pins,
    ) -> std::result::Result<(PathBuf, Request), Diagnostic> {
        let (Dependency { place, span, .. }, home) = (dependency, self.graph[dependent].path());
        let own_tree = self.requests.get(&dependent).and_then(|request| request.tree.clone());
        let (path, tree) = match place {
            Place::Git { source, .. } if own_tree.is_some() && source.relative_folder().is_some() => {
                return Err(leads_outside(dependency, source.url()));
            }
            Place::Git { source, folder } => {
                let tree = pins.tree(source, home).map_err(|error| labelled(error, Some(*span)))?;
                (tree.join(folder), Some(tree))
            }
            _ => (home.join(place.path()), own_tree),
        };
        let found = path.canonicalize().map_err(|_| missing_dependency(dependency, false))?;
        if tree.as_ref().is_some_and(|tree| !found.starts_with(tree)) {
            return Err(leads_outside(dependency, &place.path().to_string_lossy()));
        }
        let what = match place {
            Place::Compiled(_) if found.is_dir() => return Err(missing_dependency(dependency, true)),
            Place::Compiled(_) => format!("`{}`", shown(&found)),
            _ if !found.join(manifest::FILE_NAME).is_file() => return Err(missing_dependency(dependency, true)),
            Place::Git { source, .. } => source.to_string(),
            Place::Folder(_) => format!("`{}`", shown(&found)),
        };
        Ok((found, Request { by: self.graph[dependent].name, span: *span, what, tree }))
    }

    fn add_folder(&mut self, folder: &Path, edited: Option<&str>, request: Option<Request>) -> Option<NodeIndex> {
        if let Some(&known) = self.by_path.get(folder) {
            return known;
        }
        self.by_path.insert(folder.to_owned(), None);
        let read = manifest::read(folder, edited, &mut self.sources).map_err(|errors| self.errors.extend(errors));
        let Manifest { name, name_span, version, dependencies, mut link } = read.ok()?;
        let requested = request.as_ref().map(|request| request.span);
        let kind = self.kind(folder, &name, requested.is_none(), requested.unwrap_or(name_span));
        let origin = Origin::Folder { folder: folder.to_owned(), version, kind };
        link.paths.iter_mut().for_each(|path| *path = folder.join(&path));
        let package = Package { link, ..Package::new(name.as_str().into(), origin) };
        if builtins::NAMES.contains(&name.as_str()) && (requested.is_some() || package.builtins_folder().is_none()) {
            let error = Diagnostic::error(Code::Manifest, format!("`{name}` is the name of a built-in package"));
            return self.refuse(error.label(name_span, "").help("give this package another name"));
        }
        let node = self.add(package, request)?;
        self.unvisited.extend(dependencies.into_iter().rev().map(|dependency| (node, dependency)));
        Some(node)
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

    fn add_archive(&mut self, file: &Path, request: Option<Request>) -> Option<NodeIndex> {
        if let Some(&known) = self.by_path.get(file) {
            return known;
        }
        self.by_path.insert(file.to_owned(), None);
        let bytes = std::fs::read(file).map_err(|error| io_error("read", file, &error));
        let archive = match bytes.and_then(|bytes| open_archive(bytes, file)) {
            Ok(archive) => Rc::new(archive),
            Err(error) => return self.refuse(labelled(error, request.map(|request| request.span))),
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
        let node = self.add(Package::new(archive.name(), origin), request)?;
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

    fn add(&mut self, package: Package, request: Option<Request>) -> Option<NodeIndex> {
        let (name, path) = (package.name, package.path().to_owned());
        if let Some(&other) = self.by_name.get(&name) {
            return self.refuse(conflict(
                name,
                [(self.graph[other].path(), self.requests.get(&other)), (&path, request.as_ref())],
            ));
        }
        let node = self.graph.add_node(package);
        self.requests.extend(request.map(|request| (node, request)));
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

/// The names in it become those of files.
fn open_archive(bytes: Vec<u8>, file: &Path) -> std::result::Result<Archive, Diagnostic> {
    let archive = Archive::open(bytes, &shown(file))?;
    let mut names = archive.dependencies().iter().map(|needed| needed.package.as_str());
    if manifest::is_package_name(&archive.name()) && names.all(manifest::is_package_name) {
        return Ok(archive);
    }
    let message = format!("`{}` names a package as no manifest could", shown(file));
    Err(Diagnostic::error(Code::BadPackage, message).help("build it again from its source"))
}

/// Each package is given by where it is, and by who has asked for it.
fn conflict(name: Name, packages: [(&Path, Option<&Request>); 2]) -> Diagnostic {
    let [first, second] = packages.map(|(path, request)| match request {
        Some(Request { by, what, .. }) => format!("`{by}` requires {what}"),
        None => format!("one is `{}`", shown(path)),
    });
    let message = format!("two different packages are named `{name}`: {first}, and {second}");
    let error = Diagnostic::error(Code::Manifest, message)
        .help("a build holds one package of a name: make every manifest name the same one, or rename one");
    let requests = packages.into_iter().rev().filter_map(|(_, request)| request);
    requests.fold(error, |error, request| error.label(request.span, format!("required by `{}`", request.by)))
}

fn leads_outside(dependency: &Dependency, written: &str) -> Diagnostic {
    let message = format!("cannot use the dependency `{}`: `{written}` is outside the repository", dependency.name);
    Diagnostic::error(Code::Manifest, message)
        .label(dependency.span, "required here")
        .help("a package from git can name only what is in its own repository, or another by its whole URL")
}

fn missing_dependency(dependency: &Dependency, exists: bool) -> Diagnostic {
    let written = dependency.place.path().display();
    let (what, help) = match (&dependency.place, exists) {
        (Place::Folder(_), true) => {
            (format!("`{written}` has no `dino.toml`"), "`path` names a package's folder; for a `.dpk`, write `file`")
        }
        (Place::Folder(_), false) => {
            (format!("`{written}` does not exist"), "`path` is relative to the folder of this manifest")
        }
        (Place::Compiled(_), true) => {
            (format!("`{written}` is a folder"), "`file` names a `.dpk`; for a package's folder, write `path`")
        }
        (Place::Compiled(_), false) => {
            (format!("`{written}` does not exist"), "`dinoc build` in a library's folder makes its `.dpk`")
        }
        (Place::Git { source, folder }, _) => (
            format!("{source} has no `{}`", folder.join(manifest::FILE_NAME).display()),
            "if the package is not at the top of the repository, name its folder there with `path`",
        ),
    };
    Diagnostic::error(Code::Manifest, format!("cannot find the dependency `{}`: {what}", dependency.name))
        .label(dependency.span, "required here")
        .help(help)
}
