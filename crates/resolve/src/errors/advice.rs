//! The help for a missing name: what to write instead, what to import, or what it may be a misspelling of.

use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_diagnostics::{Diagnostic, closest};
use dino_nir::{DefId, DefKind, Ident, Namespace, PkgId};
use rustc_hash::FxHashMap;

use crate::definitions::{Definitions, Place};
use crate::scopes::{Lookups, View, Wanted, Within};

/// Names from other languages, and the name that Dino has for the same thing.
const RENAMED: &[(&[&str], &str)] = &[
    (&["null", "NULL", "None", "undefined", "nullptr", "Nil"], "nil"),
    (&["True"], "true"),
    (&["False"], "false"),
    (&["this"], "self"),
    (&["crate"], "package"),
    (&["println", "printf", "puts", "echo"], "print"),
    (&["eprintln"], "eprint"),
    (&["String", "string"], "str"),
    (&["i64", "isize", "usize", "long", "integer", "Int", "Integer"], "int"),
    (&["u64"], "uint"),
    (&["f64", "float", "double", "Float"], "real"),
    (&["boolean", "Boolean"], "bool"),
    (&["byte"], "u8"),
    (&["void", "unit"], "()"),
];

/// Names from other languages whose job is done another way.
const REPLACED: &[(&[&str], &str)] = &[
    (&["Some"], "write the value itself: a `T?` is a `T` or `nil`, with no wrapper; unwrap one with `if let x = e`"),
    (&["Option", "Optional"], "write `T?` for a value that may be `nil`"),
    (&["defer"], "`defer` is read as a name here: write what it puts off as statements in braces, `defer { …; }`"),
    (&["console", "System"], "write `print(x)`"),
    (&["len"], "write `x.len()`"),
    (&["Math", "math"], "these are methods of the number, as in `x.sqrt()`, and constants such as `real::PI`"),
    (&["range"], "write `0..n` or `a..b`"),
    (&["format"], "write the values in the string: `\"x is ${x}\"`"),
    (&["input"], "write `std::io::read_line()`"),
    (&["number"], "write `int` or `real`"),
    (&["Vec", "vec", "List", "list", "Array"], "the type of a list is `[T]`, and an empty one is `[]`"),
    (&["HashMap", "BTreeMap", "Map", "dict", "Dict"], "the type of a map is `map<K, V>`, and an empty one is `@{}`"),
    (&["HashSet", "BTreeSet", "Set"], "the type of a set is `set<T>`, and an empty one is `set::new()`"),
    (&["VecDeque"], "use `std::collections::Deque`"),
    (&["BinaryHeap"], "use `std::collections::Heap`, which gives the least first"),
    (&["Box", "Rc", "Arc", "RefCell"], "write the value itself: structs are shared and enums may be recursive"),
    (&["any", "Any", "object"], "leave the type out, and it is inferred"),
    (&["todo", "unimplemented", "unreachable"], "write `panic(\"why\")`"),
];

/// Functions in other languages, and methods in Dino.
const METHODS: &[&str] = &["abs", "sqrt", "floor", "ceil", "round", "sum", "sorted", "reversed", "enumerate", "zip"];

/// A package of more files is not searched for a name that could be imported.
const FILES_SEARCHED: usize = 500;

pub(super) struct Adviser {
    defs: Rc<Definitions>,
    lookups: Rc<Lookups>,
    /// The names at the top of each file of a package, and the path of each.
    top_level_names: Memo<PkgId, Rc<FxHashMap<Name, String>>>,
}

pub(super) struct Missing {
    pub within: Within,
    pub name: Ident,
    pub wanted: Wanted,
    /// The variables or type parameters that it may be a misspelling of.
    pub nearby: Vec<Name>,
}

impl Adviser {
    pub fn new(defs: Rc<Definitions>, lookups: Rc<Lookups>) -> Self {
        Self { defs, lookups, top_level_names: Memo::default() }
    }

    pub fn advise(&self, diagnostic: Diagnostic, Missing { within, name, wanted, nearby }: Missing) -> Diagnostic {
        let written = name.name.as_str();
        if let Some(help) = self.other_kind(within, name.name, wanted) {
            return diagnostic.help(help);
        }
        if let Within::Scope(place) = within {
            if let Some(help) = self.variant_in_scope(place, name.name).or_else(|| self.own_import(place, name.name)) {
                return diagnostic.help(help);
            }
            if let Some(right) = entry(RENAMED, written) {
                return diagnostic.help(format!("write `{right}`")).fix(name.span, right);
            }
            if let Some(help) = entry(REPLACED, written) {
                return diagnostic.help(help);
            }
            if METHODS.contains(&written) {
                return diagnostic.help(format!("it is a method: write `x.{written}(…)`"));
            }
            if let Some(path) = self.in_standard_library(place.package, name.name, wanted) {
                return diagnostic.help(format!("import it: `use {path};`"));
            }
        }
        let mut candidates = self.visible_names(within, wanted);
        candidates.extend(nearby);
        match (closest(written, candidates.iter().map(Name::as_str)), within) {
            (Some(near), _) => diagnostic.help(format!("did you mean `{near}`?")).fix(name.span, near),
            (None, Within::Scope(_)) if wanted == Wanted::Qualifier => diagnostic
                .help(format!("a module is a file `{written}.dino`, or a dependency that is listed in `dino.toml`")),
            (None, Within::Def(owner)) if self.defs.def(owner).kind != DefKind::Module => {
                diagnostic.help("only the variants of an enum can be named here")
            }
            _ => diagnostic,
        }
    }

    /// Says so if the name is there, but is another kind of thing.
    fn other_kind(&self, within: Within, name: Name, wanted: Wanted) -> Option<String> {
        let def = Namespace::ALL.into_iter().find_map(|namespace| {
            let found = match within {
                Within::Scope(place) => self.lookups.lexical(place, name, namespace),
                Within::Def(owner) => self.lookups.inside(owner, name, namespace, View::Definitions),
            };
            found.ok()?.defs.first().copied()
        })?;
        Some(match (self.defs.def(def).kind, wanted) {
            (DefKind::Struct, Wanted::Value | Wanted::Variant) if def.package != PkgId::PRIM => {
                format!("`{name}` is a struct: write `{name} {{field: …}}`")
            }
            (DefKind::Enum, Wanted::Value | Wanted::Variant | Wanted::Constant) => {
                format!("`{name}` is an enum: name one of its variants, as in `{name}::…`")
            }
            (_, Wanted::Value) if def.package == PkgId::PRIM => match name.as_str() {
                "str" => "`str` is a type: write `x.to_str()` for the text of a value".to_owned(),
                "map" | "set" => format!("`{name}` is a type: write `{name}::new()`, or call a method `x.{name}(…)`"),
                _ => format!("`{name}` is a type: convert a number with `x as {name}`, or text with `parse_int`"),
            },
            (kind, _) => format!("`{name}` is {}", described(kind)),
        })
    }

    fn variant_in_scope(&self, place: Place, name: Name) -> Option<String> {
        let mut types = self.visible_names(Within::Scope(place), Wanted::Type);
        types.sort_unstable();
        let has_variant = |ty: &Name| {
            // Only what is defined here: following an import could read a file that nothing needs.
            let defined =
                |scope| self.defs.with_items(scope, |items| items.defined(Namespace::Types, *ty).first().copied());
            let def =
                self.defs.enclosing(place).find_map(defined).filter(|def| self.defs.def(*def).kind == DefKind::Enum);
            def.is_some_and(|def| self.defines(def, name, Wanted::Variant))
        };
        types.into_iter().find(has_variant).map(|ty| format!("write `{ty}::{name}`, or import it: `use {ty}::*;`"))
    }

    /// Where else in the user's package the name is defined.
    fn own_import(&self, place: Place, name: Name) -> Option<String> {
        let module = self.defs.def(self.defs.owner(place)).module;
        let file = self.defs.file_of(module)?;
        let is_importable = |def: &DefId| {
            let def = self.defs.def(*def);
            def.name == name && def.parent == Some(def.module)
        };
        let path = match file.defs().find(is_importable) {
            Some(def) => self.defs.shown_path(def).split_once("::")?.1.to_owned(),
            None => self
                .top_level_names
                .get_or(place.package, || self.read_top_level_names(place.package))
                .get(&name)?
                .clone(),
        };
        Some(format!("import it: `use package::{path};`"))
    }

    /// Parses the files without using them, so that their errors stay unreported.
    fn read_top_level_names(&self, package: PkgId) -> Rc<FxHashMap<Name, String>> {
        let is_package = self.defs.origin(package).owns_its_folder();
        let mut paths = if is_package { self.defs.sources().modules(package) } else { vec![Vec::new()] };
        paths.sort_unstable();
        let mut names = FxHashMap::default();
        for path in paths.iter().take(FILES_SEARCHED) {
            let Some(parsed) = self.defs.sources().parse(package, path) else { continue };
            for Ident { name, .. } in parsed.ast.root.items.iter().filter_map(|id| parsed.ast[*id].kind.name()) {
                let full = || path.iter().chain([&name]).map(Name::as_str).collect::<Vec<_>>().join("::");
                names.entry(name).or_insert_with(full);
            }
        }
        Rc::new(names)
    }

    fn in_standard_library(&self, user: PkgId, name: Name, wanted: Wanted) -> Option<String> {
        let root = self.lookups.standard_library(user)?;
        if wanted == Wanted::Qualifier && self.defs.child_module(root, name).is_some() {
            return Some(format!("std::{name}"));
        }
        let has_name =
            |module: &Name| self.defs.child_module(root, *module).is_some_and(|it| self.defines(it, name, wanted));
        self.defs
            .module_tree()
            .child_names(root)
            .into_iter()
            .find(has_name)
            .map(|module| format!("std::{module}::{name}"))
    }

    fn defines(&self, owner: DefId, name: Name, wanted: Wanted) -> bool {
        let has =
            |namespace| self.lookups.inside(owner, name, namespace, View::Public).is_ok_and(|found| !found.is_empty());
        wanted.namespaces().iter().copied().any(has)
    }

    fn visible_names(&self, within: Within, wanted: Wanted) -> Vec<Name> {
        let mut names = Vec::new();
        for (place, view) in self.lookups.searched_scopes(within) {
            let packages = self.defs.packages();
            let tree = &packages[place.package].tree;
            let items = tree.items(place.scope);
            let is_hidden = view == View::Public || place.package.is_builtin();
            for &namespace in wanted.namespaces() {
                let is_public = |name: &Name| {
                    items.defined(namespace, *name).iter().any(|def| packages[*def].public)
                        || items.named_imports.get(name).into_iter().flatten().any(|id| tree.imports[*id].public)
                };
                names.extend(items.names(namespace).filter(|name| !is_hidden || is_public(name)));
            }
        }
        if wanted.namespaces().contains(&Namespace::Modules) {
            match within {
                Within::Def(module) => names.extend(self.defs.module_tree().child_names(module)),
                Within::Scope(Place { package, .. }) => {
                    names.extend(self.defs.module_tree().child_names(package.root()));
                    names.extend(self.defs.packages()[package].dependencies.iter().map(|(name, _)| *name));
                    names.push(Name::from("std"));
                }
            }
        }
        names
    }
}

pub(crate) fn described(kind: DefKind) -> &'static str {
    match kind {
        DefKind::Module => "a module",
        DefKind::Function => "a function",
        DefKind::Struct => "a struct",
        DefKind::Enum => "an enum",
        DefKind::Interface => "an interface",
        DefKind::Variant(_) => "a variant",
        DefKind::Alias | DefKind::Primitive => "a type",
        DefKind::Impl => "an `impl` block",
        DefKind::Const => "a constant",
        DefKind::Global => "a global variable",
    }
}

fn entry(table: &[(&[&str], &'static str)], name: &str) -> Option<&'static str> {
    table.iter().find(|(names, _)| names.contains(&name)).map(|(_, answer)| *answer)
}
