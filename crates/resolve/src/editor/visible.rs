//! The names that can be written at a place in a file, for completion.

use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_diagnostics::Span;
use dino_nir::{
    Body, Code, DefId, DefKind, ExprId, ExprKind, Ident, LocalId, Names, Namespace, Node, PatId, PatKind, Statement,
};

use crate::context::Context;
use crate::definitions::{Place, Revision, Site};
use crate::items::Items;
use crate::scopes::Within;

/// What code in a scope can name inside a module or a type, or with none, by a name alone.
#[derive(Default)]
pub(crate) struct Listings(Memo<(Place, Option<DefId>, Revision), Listing>);

type Listing = Rc<[(Name, DefId)]>;

pub(crate) struct Visible<'a> {
    items: &'a Items,
    cx: Context<'a>,
    listings: &'a Listings,
}

impl<'a> Visible<'a> {
    pub fn new(items: &'a Items, listings: &'a Listings) -> Self {
        Self { items, cx: items.context(), listings }
    }

    pub fn item_at(&self, module: DefId, offset: u32) -> DefId {
        let Some(file) = self.cx.defs.file_of(module) else { return module };
        let is_around = |def: &DefId| {
            let is_variant = matches!(self.cx.defs.def(*def).kind, DefKind::Variant(_));
            let span = |site: Site| site.default.map_or(file.ast[site.item].span, |it| file.ast[it.value].span);
            !is_variant && self.cx.defs.site(*def).is_some_and(|(_, site)| holds(span(site), offset))
        };
        file.defs().filter(is_around).last().unwrap_or(module)
    }

    pub fn variables_at(&self, item: DefId, offset: u32) -> Vec<LocalId> {
        if !self.items.has_body(item) {
            return Vec::new();
        }
        let body = self.items.body(item);
        let file = self.cx.defs.sources().file(self.cx.defs.def(item).span.file);
        let before = file.text.as_deref().and_then(|text| text.get(..offset as usize)).unwrap_or_default();
        let mut pending = patterns_in_scope(&body, offset, before.trim_end().len() as u32);
        let mut locals = Vec::new();
        while let Some(pattern) = pending.pop() {
            match &body.code.pats[pattern].kind {
                PatKind::Bind(local) => locals.push(*local),
                PatKind::Error(bound) => locals.extend(bound),
                _ => body.code.each_child(Node::Pat(pattern), |child| {
                    if let Node::Pat(child) = child {
                        pending.push(child);
                    }
                }),
            }
        }
        let local = |id: &LocalId| &body.code.locals[*id];
        locals.sort_by_key(|id| (local(id).name, std::cmp::Reverse(local(id).span.start)));
        locals.dedup_by_key(|id| local(id).name);
        locals
    }

    pub fn capturable_at(&self, item: DefId) -> Vec<(DefId, u32)> {
        let defs = self.cx.defs;
        let (mut bodies, mut inner) = (Vec::new(), item);
        while let Some(outer) = defs.def(inner).parent.filter(|_| crate::captures::is_in_a_block(self.cx, inner)) {
            bodies.push((outer, defs.def(inner).span.start));
            inner = outer;
        }
        let file = defs.file_of(item).filter(|it| defs.def(inner).module == it.module);
        let script = file.and_then(|it| Some((it.script()?, it.ast.span.end)));
        bodies.extend(script.filter(|(main, _)| *main != item && defs.def(inner).kind == DefKind::Function));
        bodies
    }

    pub fn names_at(&self, item: DefId, offset: u32, prefix: &[Name]) -> Vec<(Name, DefId)> {
        let (place, span) = (self.place_at(item, offset), self.cx.defs.def(item).span);
        let prefix: Vec<Ident> = prefix.iter().map(|&name| Ident { name, span }).collect();
        let mut owners = Vec::new();
        match prefix[..] {
            [] => owners.push(None),
            [only] if only.name == "Self" => owners.extend(self.cx.defs.block_of(item).map(Some)),
            // Finding nothing makes it try the type as well as the module.
            _ => drop(self.cx.lookups.search(place, &prefix, |owner| {
                owners.push(Some(owner));
                Ok(None::<()>)
            })),
        }
        let mut found = Vec::new();
        for owner in owners {
            let within = owner.map_or(Within::Scope(place), Within::Def);
            let list = || {
                let meanings =
                    |name| self.meanings(place, within, Ident { name, span }).into_iter().map(move |def| (name, def));
                self.names_within(place, within).into_iter().flat_map(meanings).collect()
            };
            found.extend_from_slice(&self.listings.0.get_or((place, owner, self.cx.defs.growing().revision()), list));
        }
        found
    }

    fn place_at(&self, item: DefId, offset: u32) -> Place {
        let Some((file, site)) = self.cx.defs.site(item).filter(|_| self.cx.defs.def(item).kind != DefKind::Module)
        else {
            return self.cx.defs.open(item);
        };
        let blocks = file.block_scopes.iter().map(|(block, scope)| (file.ast[*block].span, *scope));
        let own = blocks.filter(|(span, _)| holds(*span, offset) && span.start > file.ast[site.item].span.start);
        Place { package: item.package, scope: own.max().map_or(site.items, |(_, scope)| scope) }
    }

    /// Every name that may mean something there, sorted.
    fn names_within(&self, place: Place, within: Within) -> Vec<Name> {
        let mut names = Vec::new();
        for (scope, _) in self.cx.lookups.searched_scopes(within) {
            self.cx.defs.with_items(scope, |items| names.extend(items.all_names()));
        }
        match within {
            Within::Scope(_) => {
                names.extend(self.cx.defs.packages()[place.package].dependencies.iter().map(|(key, _)| *key));
                names.push(Name::from("std"));
                names.extend(self.cx.defs.module_tree().child_names(place.package.root()));
            }
            Within::Def(owner) if self.cx.defs.def(owner).kind == DefKind::Module => {
                names.extend(self.cx.defs.module_tree().child_names(owner))
            }
            Within::Def(owner) => {
                let home = self.cx.lookups.behind_aliases(owner).map(|ty| self.cx.defs.def(ty).module);
                let extensions = self.items.extension_modules(self.cx.defs.def(self.cx.defs.owner(place)).module);
                let modules = [None, home].into_iter().chain(extensions.iter().copied().map(Some));
                names.extend(modules.flat_map(|module| self.items.member_names(module)));
            }
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn meanings(&self, place: Place, within: Within, name: Ident) -> Vec<DefId> {
        let mut defs = Vec::new();
        for namespace in [Namespace::Types, Namespace::Functions, Namespace::Variables] {
            defs.extend(self.cx.lookups.find(place, within, name.name, namespace).unwrap_or_default().defs.iter());
        }
        match within {
            Within::Def(owner) if self.cx.defs.def(owner).kind != DefKind::Module => {
                let members =
                    self.cx.lookups.behind_aliases(owner).map(|ty| self.cx.members.of_type(place, Some(ty), name.name));
                let is_visible = |member: &DefId| !name.name.starts_with('_') || member.package == place.package;
                defs.extend(members.into_iter().flatten().filter(is_visible));
            }
            _ => defs.extend(self.cx.lookups.module_at(place, within, name).ok().flatten()),
        }
        defs
    }
}

/// It looks at each expression by itself, since an error may have cut those inside it off from the tree.
/// `typed_to` is where the last word before the offset ends.
fn patterns_in_scope(body: &Body, offset: u32, typed_to: u32) -> Vec<PatId> {
    let code = &body.code;
    let is_in = |expr| holds(code.exprs[expr].span, offset);
    let mut patterns = body.params.clone();
    for expr in code.exprs.values() {
        match &expr.kind {
            // No bracket ends a closure, so it goes on through the spaces after it.
            ExprKind::Closure(closure) if holds(expr.span, typed_to) => {
                patterns.extend(closure.params.iter().map(|(pattern, _)| *pattern));
            }
            _ if !holds(expr.span, offset) => {}
            ExprKind::Block { statements, .. } => patterns.extend(statements.iter().filter_map(|statement| {
                let Statement::Let { pattern, value, otherwise, .. } = *statement else { return None };
                let last = otherwise.or(value).map_or(code.pats[pattern].span, |last| code.exprs[last].span);
                (last.end < offset).then_some(pattern)
            })),
            ExprKind::If { condition, then: body, .. } | ExprKind::While { condition, body, .. }
                if offset <= code.exprs[*body].span.end =>
            {
                patterns.extend(bound_before(code, *condition, offset).into_iter().rev());
            }
            ExprKind::For { pattern, body, .. } if is_in(*body) => patterns.push(*pattern),
            ExprKind::Match { arms, .. } => {
                let begun = arms.iter().rfind(|arm| code.pats[arm.pattern].span.end < offset);
                patterns.extend(begun.map(|arm| arm.pattern));
            }
            _ => {}
        }
    }
    patterns
}

/// The patterns of the conditions that end before the offset, last first.
fn bound_before(code: &Code, conditions: ExprId, offset: u32) -> Vec<PatId> {
    let (mut pending, mut patterns) = (vec![conditions], Vec::new());
    while let Some(condition) = pending.pop() {
        match code.exprs[condition].kind {
            ExprKind::Logical { left, right, .. } => pending.extend([left, right]),
            ExprKind::Let { pattern, .. } if code.exprs[condition].span.end < offset => patterns.push(pattern),
            _ => {}
        }
    }
    patterns
}

/// The end counts, since a bracket that is not closed yet ends with the last word.
fn holds(span: Span, offset: u32) -> bool {
    (span.start..=span.end).contains(&offset)
}
