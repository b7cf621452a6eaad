//! Which definitions are shown, and where.
//!
//! A definition is shown in the module that it is written in. If no dependent can name it there, or the module
//! around that passes it on, it is shown in the first module that re-exports it. `prim` has no pages: `std` shows those
//! of its types that a program can meet.

use dino_arena::{Name, deep};
use dino_nir::{DefId, DefKind, HeaderKind, LangItem, Names, PkgId, TypeKind};
use dino_resolve::Resolver;
use rustc_hash::FxHashMap;

use crate::{Audience, Package};

/// The types that have syntax in place of a name.
const UNNAMED_BUILTINS: [LangItem; 4] = [LangItem::List, LangItem::Range, LangItem::RangeFrom, LangItem::RangeTo];

#[derive(Default)]
pub struct Catalog {
    /// The root module of each package.
    pub roots: Vec<DefId>,
    /// Everything that is shown, each after what holds it.
    pub shown: Vec<DefId>,
    entries: FxHashMap<DefId, Entry>,
    /// The first of each name under each holder.
    members: FxHashMap<(DefId, Name), DefId>,
    types: FxHashMap<Name, Vec<DefId>>,
}

pub struct Entry {
    pub name: Name,
    pub kind: DefKind,
    /// The module or type under which it is shown.
    pub holder: Option<DefId>,
    /// From the site's folder.
    pub page: String,
    /// Present unless the page is its own.
    pub anchor: Option<String>,
    /// What is shown under it, in written order.
    pub contents: Vec<DefId>,
    /// What a module passes on that is shown elsewhere.
    pub re_exports: Vec<(Name, DefId)>,
    pub audience: Audience,
}

impl Catalog {
    pub fn new(resolver: &Resolver, packages: &[Package]) -> Self {
        let mut builder = Builder { resolver, catalog: Self::default(), children: FxHashMap::default() };
        packages.iter().for_each(|package| builder.package(*package));
        builder.catalog
    }

    pub fn get(&self, def: DefId) -> Option<&Entry> {
        self.entries.get(&def)
    }

    pub fn member(&self, holder: DefId, name: Name) -> Option<DefId> {
        self.members.get(&(holder, name)).copied()
    }

    /// The type of this name, if no other has it.
    pub fn only_type(&self, name: Name) -> Option<DefId> {
        self.types.get(&name).filter(|types| types.len() == 1).map(|types| types[0])
    }

    /// What holds `def`, outermost first, and then `def`.
    pub fn trail(&self, def: DefId) -> Vec<DefId> {
        let mut trail: Vec<_> = std::iter::successors(Some(def), |def| self[*def].holder).collect();
        trail.reverse();
        trail
    }

    /// As in `std::collections::Deque::new`.
    pub fn full_name(&self, def: DefId) -> String {
        self.trail(def).into_iter().map(|def| self[def].name.as_str()).collect::<Vec<_>>().join("::")
    }
}

impl std::ops::Index<DefId> for Catalog {
    type Output = Entry;

    fn index(&self, def: DefId) -> &Entry {
        &self.entries[&def]
    }
}

impl Entry {
    pub fn url(&self) -> String {
        self.anchor.as_ref().map_or_else(|| self.page.clone(), |anchor| format!("{}#{anchor}", self.page))
    }

    pub fn is_type(&self) -> bool {
        is_type(self.kind)
    }
}

struct Builder<'r> {
    resolver: &'r Resolver,
    catalog: Catalog,
    /// What is written directly in each definition.
    children: FxHashMap<DefId, Vec<DefId>>,
}

impl Builder<'_> {
    fn package(&mut self, Package { id, audience }: Package) {
        let resolver = self.resolver;
        let with_prim = (id == PkgId::STD).then_some(PkgId::PRIM).into_iter().chain([id]);
        let definitions: Vec<_> = with_prim.flat_map(|package| resolver.definitions(package)).collect();
        for &def in &definitions {
            resolver.def(def).parent.into_iter().for_each(|parent| self.children.entry(parent).or_default().push(def));
        }
        let (root, first) = (id.root(), self.catalog.shown.len());
        self.catalog.roots.push(root);
        self.add(root, resolver.def(root).name, None, audience);
        if id == PkgId::STD {
            let named = resolver.re_exports(PkgId::PRIM.root()).into_iter().map(|(_, def)| def);
            named
                .chain(UNNAMED_BUILTINS.iter().filter_map(|&item| resolver.lang(item)))
                .for_each(|def| self.builtin(def));
        }
        self.visit_from(first, Self::re_exports);

        let is_in_module = |def: &DefId| resolver.def(*def).parent == Some(resolver.def(*def).module);
        let blocks =
            definitions.into_iter().filter(|def| resolver.def(*def).kind == DefKind::Impl).filter(is_in_module);
        let mut blocks: Vec<_> = blocks.collect();
        // A method may lead to a type of `prim` that has methods of its own.
        let mut visited = first;
        loop {
            blocks.retain(|block| !self.place_members(*block, audience));
            if visited == self.catalog.shown.len() {
                break;
            }
            visited = self.visit_from(visited, Self::builtins_in_signature);
        }
        self.drop_empty_modules(first);
    }

    /// Visits what is shown from that position on, with what the visits add. Gives the position after the last.
    fn visit_from(&mut self, mut next: usize, visit: fn(&mut Self, DefId)) -> usize {
        while let Some(&def) = self.catalog.shown.get(next) {
            visit(self, def);
            next += 1;
        }
        next
    }

    fn re_exports(&mut self, module: DefId) {
        let Entry { kind: DefKind::Module, audience, .. } = self.catalog[module] else { return };
        for (name, def) in self.resolver.re_exports(module) {
            let is_variant = matches!(self.resolver.def(def).kind, DefKind::Variant(_));
            if self.catalog.get(def).is_none() && !is_variant && self.resolver.syntax(def).is_some() {
                self.add(def, name, Some(module), audience);
            } else {
                self.entry(module).re_exports.push((name, def));
            }
        }
    }

    fn builtins_in_signature(&mut self, def: DefId) {
        if def.package.is_builtin() && self.catalog[def].kind == DefKind::Function {
            self.resolver.header(def).code.each_def(|named| self.builtin(named));
        }
    }

    fn builtin(&mut self, def: DefId) {
        let found = self.resolver.def(def);
        if def.package == PkgId::PRIM && is_type(found.kind) && self.catalog.get(def).is_none() {
            self.add(def, found.name, Some(PkgId::STD.root()), Audience::Dependents);
        }
    }

    /// Shows the members of an `impl` block with their type, or with their module if the type is another package's.
    fn place_members(&mut self, block: DefId, audience: Audience) -> bool {
        let (resolver, module) = (self.resolver, self.resolver.def(block).module);
        let header = resolver.header(block);
        let HeaderKind::Impl { target } = header.kind else { return true };
        let is_list = matches!(header.code.types[target].kind, TypeKind::List(_));
        let ty = if is_list { resolver.lang(LangItem::List) } else { resolver.extended_type(block) };
        // What one module of `std` adds to the type of another serves that module, and no program's call sees it.
        if ty.is_some_and(|ty| {
            ty.package == PkgId::STD && block.package == PkgId::STD && resolver.def(ty).module != module
        }) {
            return true;
        }
        let is_own = |ty: &DefId| ty.package == block.package || ty.package.is_builtin() && block.package.is_builtin();
        let outside = if block.package == PkgId::PRIM { PkgId::STD.root() } else { module };
        let holder = ty.filter(is_own).unwrap_or(outside);
        let is_shown = self.catalog.get(holder).is_some();
        if is_shown {
            self.add_children(block, holder, audience);
        }
        is_shown
    }

    fn add(&mut self, def: DefId, name: Name, holder: Option<DefId>, audience: Audience) {
        let kind = self.resolver.def(def).kind;
        let outer = holder.map_or("", |holder| self.catalog[holder].page.as_str());
        let folder = outer.strip_suffix("index.html").unwrap_or_default();
        let (page, anchor) = match kind {
            DefKind::Module => (format!("{folder}{name}/index.html"), None),
            _ if is_type(kind) => (format!("{folder}type.{name}.html"), None),
            _ => (outer.to_owned(), Some(format!("{}.{name}", keyword(kind)))),
        };
        let (contents, re_exports) = Default::default();
        self.catalog.entries.insert(def, Entry { name, kind, holder, page, anchor, contents, re_exports, audience });
        self.catalog.shown.push(def);
        if let Some(holder) = holder {
            self.entry(holder).contents.push(def);
            self.catalog.members.entry((holder, name)).or_insert(def);
        }
        if is_type(kind) {
            self.catalog.types.entry(name).or_default().push(def);
        }
        if kind == DefKind::Module || is_type(kind) {
            deep(|| self.add_children(def, def, audience));
        }
    }

    fn add_children(&mut self, parent: DefId, holder: DefId, audience: Audience) {
        let is_module = self.resolver.def(parent).kind == DefKind::Module;
        let outer = self.catalog[holder].holder.filter(|_| is_module && audience == Audience::Dependents);
        let mut passed_on = outer.map(|outer| self.resolver.re_exports(outer)).unwrap_or_default();
        passed_on.retain(|(_, def)| self.resolver.def(*def).kind != DefKind::Module);
        for child in self.children.get(&parent).cloned().unwrap_or_default() {
            let def = self.resolver.def(child);
            let is_visible = if is_module { def.public } else { !def.name.starts_with('_') };
            // A file may have any name, but only one that a path can spell is a module.
            let has_name = !def.name.is_empty() && def.name.chars().all(unicode_ident::is_xid_continue);
            let is_new = self.catalog.get(child).is_none() && !passed_on.contains(&(def.name, child));
            if (is_visible || audience == Audience::Authors) && has_name && is_new && !self.is_run_only(child) {
                self.add(child, def.name, Some(holder), audience);
            }
        }
    }

    /// A test, or the statements of a script.
    fn is_run_only(&self, def: DefId) -> bool {
        self.resolver.def(def).kind == DefKind::Function
            && matches!(&self.resolver.header(def).kind, HeaderKind::Function(it) if it.hints.test || it.hints.script)
    }

    fn drop_empty_modules(&mut self, first: usize) {
        let Catalog { shown, entries, .. } = &mut self.catalog;
        for def in shown[first..].iter().rev() {
            let kept: Vec<_> = entries[def].contents.iter().copied().filter(|it| entries.contains_key(it)).collect();
            let Some(entry) = entries.get_mut(def) else { continue };
            entry.contents = kept;
            let is_empty = entry.contents.is_empty() && entry.re_exports.is_empty();
            if is_empty && entry.kind == DefKind::Module && entry.holder.is_some() {
                entries.remove(def);
            }
        }
        shown.retain(|def| entries.contains_key(def));
    }

    fn entry(&mut self, def: DefId) -> &mut Entry {
        self.catalog.entries.get_mut(&def).expect("a holder is added before its contents")
    }
}

pub fn keyword(kind: DefKind) -> &'static str {
    match kind {
        DefKind::Module => "mod",
        DefKind::Function => "fn",
        DefKind::Struct => "struct",
        DefKind::Enum => "enum",
        DefKind::Interface => "interface",
        DefKind::Variant(_) => "variant",
        DefKind::Alias | DefKind::Primitive => "type",
        DefKind::Impl => "impl",
        DefKind::Const => "const",
        DefKind::Global => "let",
    }
}

fn is_type(kind: DefKind) -> bool {
    matches!(kind, DefKind::Struct | DefKind::Enum | DefKind::Interface | DefKind::Alias | DefKind::Primitive)
}
