//! Writes a project as source files and manifests, with the imports that its code needs.

use std::collections::{BTreeMap, BTreeSet};

use super::code::{Code, Filling};
use super::grammar::{Mention, Piece, Wanted};
use super::project::{APP, Import, Item, ItemId, Module, PACKAGES, Project, TESTS};
use crate::source::Files;

/// The module through which a package re-exports its items.
const FACADE: &str = "facade";

pub fn files(project: &Project) -> Files {
    let mut writer = Writer { project, exported: exported(project), needs: Needs::default() };
    let mut files = Files::new();
    let mut append = |path: String, text: &str| files.entry(path).or_default().push_str(text);
    for (index, module) in project.modules.iter().enumerate() {
        let Some(text) = writer.module(index) else { continue };
        let shares_name = |other: &&Module| other.path.first() == module.path.first();
        match &module.path[..] {
            [name] if module.is_inline && project.modules.iter().filter(shares_name).count() == 1 => {
                append(source_file(module.package, &[]), &format!("\npub mod {name} {{\n{text}}}\n"));
            }
            path => append(source_file(module.package, path), &text),
        }
    }
    for (package, line) in &writer.needs.reexports {
        append(source_file(*package, &[FACADE.into()]), line);
    }
    if let Some(name) = project.stray_module {
        append(source_file(APP, &[name.into()]), "");
    }
    for (package, version) in project.versions.iter().enumerate() {
        let manifest = format!("{}/dino.toml", PACKAGES[package]);
        let name = PACKAGES[package];
        append(
            manifest.clone(),
            &format!("[package]\nname = \"{name}\"\nversion = \"0.1.{version}\"\n[dependencies]\n"),
        );
        for used in (0..package).filter(|&used| writer.needs.dependencies.contains(&(package, used))) {
            append(manifest.clone(), &format!("{0} = {{ path = \"../{0}\" }}\n", PACKAGES[used]));
        }
        append(source_file(package, &[]), "");
    }
    files
}

fn source_file(package: usize, path: &[String]) -> String {
    let stem = match (package, path) {
        (TESTS, _) => return format!("{}/tests/outside.dino", PACKAGES[APP]),
        (APP, []) => "main".into(),
        (_, []) => "lib".into(),
        _ => path.join("/"),
    };
    format!("{}/src/{stem}.dino", PACKAGES[package])
}

/// The items that another package may come to name: through `^method`, also the types that those extend.
fn exported(project: &Project) -> BTreeSet<ItemId> {
    let mut exported = BTreeSet::new();
    for item in &project.items {
        let named = item.code.mentions().into_iter().map(|id| project.item(id));
        let named = named.flat_map(|named| [Some(named), extended_type(project, named)]).flatten();
        exported.extend(named.filter(|it| project.package_of(it) != project.package_of(item)).map(|it| it.id));
    }
    exported
}

fn extended_type<'a>(project: &'a Project, item: &Item) -> Option<&'a Item> {
    match item.code.fillings.get("Struct") {
        Some(Filling::Item(id)) if item.code.rule == "method" => Some(project.item(*id)),
        _ => None,
    }
}

/// What the code that has been written relies on.
#[derive(Default)]
struct Needs {
    /// The `use` lines of each module.
    imports: BTreeMap<usize, BTreeSet<String>>,
    /// A package, and a line of its facade.
    reexports: BTreeSet<(usize, String)>,
    /// A package, and one that it uses.
    dependencies: BTreeSet<(usize, usize)>,
}

struct Writer<'a> {
    project: &'a Project,
    exported: BTreeSet<ItemId>,
    needs: Needs,
}

impl Writer<'_> {
    fn module(&mut self, index: usize) -> Option<String> {
        let mut items = Vec::from_iter(self.project.items.iter().filter(|item| item.module == index));
        items.sort_by_key(|item| item.position);
        let written = |item: &&Item| "\n".repeat(item.lines_above + 1) + &self.code(&item.code, item) + "\n";
        let body = String::from_iter(items.iter().map(written));
        let top = "// A line at the top.\n".repeat(self.project.modules[index].lines_above);
        let imports = String::from_iter(self.needs.imports.remove(&index).unwrap_or_default());
        (!items.is_empty()).then(|| top + &imports + &body)
    }

    fn code(&mut self, code: &Code, owner: &Item) -> String {
        let code = code.stand_in.as_deref().unwrap_or(code);
        let is_public = owner.is_public || self.exported.contains(&owner.id);
        let written = |piece: &Piece| match *piece {
            Piece::Text(text) => text.to_owned(),
            Piece::OwnName => self.project.item(owner.original.unwrap_or(owner.id)).name.clone(),
            Piece::Pub => if is_public { "pub " } else { "" }.to_owned(),
            Piece::Hole(hole) => match &code.fillings[hole.key] {
                Filling::Text(text) => text.clone(),
                Filling::Code(part) => self.code(part, owner),
                Filling::Item(id) => self.mention(hole.wants, self.project.item(*id), owner.module),
            },
        };
        code.form.pieces.iter().map(written).collect()
    }

    fn mention(&mut self, how: Wanted, item: &Item, from: usize) -> String {
        match how {
            Wanted::Item(Mention::Method) => {
                self.import(from, item.module, "::*");
                item.name.clone()
            }
            Wanted::Item(Mention::ExtendedType) => {
                self.path(extended_type(self.project, item).expect("a method extends a struct"), from)
            }
            _ => self.path(item, from),
        }
    }

    fn path(&mut self, item: &Item, from: usize) -> String {
        let (project, name) = (self.project, &item.name);
        let (user, home) = (&project.modules[from], &project.modules[item.module]);
        let namesakes = Vec::from_iter(project.items.iter().filter(|other| other.original == Some(item.id)));
        let import = user.imports.get(&item.module).copied().unwrap_or_default();
        let hider = namesakes.iter().find(|other| other.module == from);
        let full_path = format!("{}::{name}", self.module_path(from, item.module));
        match (import, home.path.last()) {
            _ if item.module == from => name.clone(),
            // Only what a wildcard brings in can be hidden, and only by an item of the same kind.
            _ if hider.is_some_and(|hider| import != Import::Wildcard || hider.code.rule != item.code.rule) => {
                full_path
            }
            (Import::FromRoot, Some(_)) => full_path.trim_start_matches("package::").to_owned(),
            (Import::Module, Some(module)) => {
                self.import(from, item.module, "");
                format!("{module}::{name}")
            }
            (Import::ModuleAlias, Some(_)) => {
                let alias = format!("module{}", item.module);
                let line = format!("pub use {} as {alias};\n", home.path_from(home.package));
                format!("{}::{alias}::{name}", self.facade(from, home.package, line))
            }
            (Import::FullPath | Import::FromRoot | Import::Module | Import::ModuleAlias, _) => full_path,
            (Import::Named, _) => {
                let is_visible = |it: &Item| {
                    let package = project.package_of(it);
                    package == user.package || package < user.package && it.is_public
                };
                for each in
                    namesakes.into_iter().filter(|it| it.code.rule == "overload" && is_visible(it)).chain([item])
                {
                    self.import(from, each.module, &format!("::{name}"));
                }
                name.clone()
            }
            (Import::Renamed, _) => {
                self.import(from, item.module, &format!("::{name} as {name}_"));
                format!("{name}_")
            }
            (Import::Wildcard, _) => {
                self.import(from, item.module, "::*");
                name.clone()
            }
            (Import::Reexported | Import::ReexportedByWildcard, _) => {
                let what = if import == Import::Reexported { name } else { "*" };
                let line = format!("pub use {}::{what};\n", home.path_from(home.package));
                format!("{}::{name}", self.facade(from, home.package, line))
            }
        }
    }

    /// Adds a line to the facade of a package, and gives the path of that.
    fn facade(&mut self, from: usize, package: usize, line: String) -> String {
        self.needs.reexports.insert((package, line));
        format!("{}::{FACADE}", self.project.modules[package].path_from(self.project.modules[from].package))
    }

    fn import(&mut self, from: usize, module: usize, ending: &str) {
        if from != module {
            let line = format!("use {}{ending};\n", self.module_path(from, module));
            self.needs.imports.entry(from).or_default().insert(line);
        }
    }

    fn module_path(&mut self, from: usize, module: usize) -> String {
        let (user, module) = (self.project.modules[from].package, &self.project.modules[module]);
        self.needs.dependencies.insert((user.min(APP), module.package));
        module.path_from(user)
    }
}
