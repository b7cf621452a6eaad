//! Headers and bodies, each resolved once.

use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{Body, Constant, DefId, DefKind, Header, HeaderKind, Names, Namespace, VariantShape, check_contract};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lookup::Place;
use crate::{Origin, Resolver, links, lower};

#[derive(Default)]
pub(crate) struct Items {
    headers: FxHashMap<DefId, Rc<Header>>,
    bodies: FxHashMap<DefId, Rc<Body>>,
    /// The constants that are being resolved, outermost first, and the position of each.
    open_constants: Vec<DefId>,
    open_positions: FxHashMap<DefId, usize>,
    /// The constants of the cycles that have been reported.
    cyclic: FxHashSet<DefId>,
    /// The blocks with items that have been lowered, and so are in no dead branch.
    entered: FxHashSet<Place>,
}

/// The constant depends on itself, which has been reported.
pub(crate) struct Cycle;

impl Resolver {
    pub(crate) fn resolved_header(&self, def: DefId) -> Option<Rc<Header>> {
        self.items.borrow().headers.get(&def).cloned()
    }

    pub(crate) fn resolved_body(&self, def: DefId) -> Option<Rc<Body>> {
        self.items.borrow().bodies.get(&def).cloned()
    }

    /// In no fixed order.
    pub(crate) fn resolved_items(&self) -> Vec<DefId> {
        self.items.borrow().headers.keys().copied().collect()
    }

    pub(crate) fn resolve_header(&self, def: DefId) -> Rc<Header> {
        let origin = self.origin(def.package);
        let mut header = match &origin {
            Origin::Compiled(linked) => linked.header(self, def),
            Origin::Source(_) if self.def(def).kind == DefKind::Const => self.resolve_constant(def),
            Origin::Source(_) => lower::header(self, def),
        };
        if let Err(error) = links::resolve(def, self.def(def), &mut header) {
            self.report_once(error);
        }
        let header = self.items.borrow_mut().headers.entry(def).or_insert(Rc::new(header)).clone();
        if def.package.is_builtin() && matches!(origin, Origin::Source(_)) {
            check_contract(self, def, &header).into_iter().for_each(|error| self.report_once(error));
        }
        self.check_unique(def);
        header
    }

    pub(crate) fn resolve_body(&self, def: DefId) -> Rc<Body> {
        // A constant's body is made with its header.
        self.header(def);
        self.resolved_body(def).unwrap_or_else(|| {
            let body = match self.origin(def.package) {
                Origin::Compiled(linked) => linked.body(self, def),
                Origin::Source(_) => lower::body(self, def),
            };
            self.items.borrow_mut().bodies.entry(def).or_insert(Rc::new(body)).clone()
        })
    }

    pub(crate) fn has_header(&self, def: DefId) -> bool {
        !matches!(self.def(def).kind, DefKind::Module | DefKind::Variant(_))
    }

    pub fn has_body(&self, def: DefId) -> bool {
        match self.def(def).kind {
            DefKind::Const | DefKind::Global => true,
            DefKind::Function => matches!(&self.header(def).kind, HeaderKind::Function(it) if it.link.is_none()),
            _ => false,
        }
    }

    /// The value of a constant, if it is a `bool`, `int` or `str`.
    pub(crate) fn constant_value(&self, def: DefId) -> Result<Option<Constant>, Cycle> {
        let position = self.items.borrow().open_positions.get(&def).copied();
        if let Some(position) = position {
            self.report_cycle(position);
            return Err(Cycle);
        }
        match &deep(|| self.header(def)).kind {
            _ if self.items.borrow().cyclic.contains(&def) => Err(Cycle),
            HeaderKind::Const { value, .. } => Ok(value.clone()),
            _ => Ok(None),
        }
    }

    /// How a variant is written. It does not lower the enum, which may be what is asking.
    pub(crate) fn variant_shape(&self, variant: DefId) -> Option<VariantShape> {
        let def = self.def(variant);
        let DefKind::Variant(position) = def.kind else { return None };
        let Some((file, site)) = self.site(variant) else {
            let HeaderKind::Enum { variants } = &self.header(def.parent?).kind else { return None };
            return Some(variants.get(position as usize)?.shape);
        };
        let ast::ItemKind::Enum(item) = &file.ast[site.item].kind else { return None };
        Some(lower::shape_of(&item.variants.items[position as usize].payload))
    }

    /// Whether a syntax error has taken fields or type parameters from a type or a variant.
    pub(crate) fn is_damaged(&self, def: DefId) -> bool {
        let Some((file, site)) = self.site(def).filter(|(file, _)| !file.errors.is_empty()) else { return false };
        let is_broken = |generics: &Option<ast::Delimited<_>>| generics.as_ref().is_some_and(|list| list.broken);
        match (&file.ast[site.item].kind, self.def(def).kind) {
            (ast::ItemKind::Struct(item), _) => item.fields.broken || is_broken(&item.generics),
            (ast::ItemKind::Alias(item), _) => is_broken(&item.generics),
            (ast::ItemKind::Enum(item), DefKind::Variant(position)) => {
                match &item.variants.items[position as usize].payload {
                    ast::Payload::Unit => false,
                    ast::Payload::Tuple(types) => types.broken,
                    ast::Payload::Fields(fields) => fields.broken,
                }
            }
            (ast::ItemKind::Enum(item), _) => is_broken(&item.generics),
            _ => false,
        }
    }

    pub(crate) fn enter(&self, block: Place) {
        self.items.borrow_mut().entered.insert(block);
    }

    pub(crate) fn is_entered(&self, block: Place) -> bool {
        self.items.borrow().entered.contains(&block)
    }

    /// Reports the others of its name in a definition's scope. The checker does so for functions, by signature.
    pub(crate) fn check_unique(&self, id: DefId) {
        let def = self.def(id);
        let namespace = Namespace::of(def.kind).filter(|namespace| *namespace != Namespace::Functions);
        let (Some(namespace), Some((_, site)), Some(parent)) = (namespace, self.site(id), def.parent) else { return };
        if site.scope != site.items {
            return;
        }
        let place = match def.kind {
            DefKind::Variant(_) => self.open(parent),
            _ => Place { package: id.package, scope: site.items },
        };
        let first = self.with_items(place, |items| items.defined(namespace, def.name)[0]);
        if first != id {
            self.report_duplicate(first, id);
        }
    }

    fn resolve_constant(&self, def: DefId) -> Header {
        let mut items = self.items.borrow_mut();
        let position = items.open_constants.len();
        items.open_constants.push(def);
        items.open_positions.insert(def, position);
        drop(items);
        let (header, body) = lower::constant(self, def);
        let mut items = self.items.borrow_mut();
        items.open_constants.pop();
        items.open_positions.remove(&def);
        items.bodies.insert(def, Rc::new(body));
        header
    }

    /// Reports the cycle of the open constants from `position` on, starting at the same one whichever was asked for.
    fn report_cycle(&self, position: usize) {
        const LABELS: usize = 8;
        let mut items = self.items.borrow_mut();
        if items.cyclic.contains(&items.open_constants[position]) {
            return;
        }
        let mut cycle = items.open_constants[position..].to_vec();
        items.cyclic.extend(&cycle);
        drop(items);
        let text_order = |def: DefId| (self.module_path(self.file_of(def)?.module), self.def(def).span.start).into();
        let first = (0..cycle.len()).min_by_key::<Option<_>, _>(|at| text_order(cycle[*at])).unwrap_or(0);
        cycle.rotate_left(first);
        let message = format!("the constant `{}` depends on itself", self.def(cycle[0]).name);
        let links = cycle.iter().zip(cycle.iter().cycle().skip(1)).take(LABELS);
        let diagnostic = links.fold(Diagnostic::error(Code::CyclicDefinition, message), |diagnostic, (def, next)| {
            diagnostic.label(self.def(*def).span, format!("needs `{}`", self.def(*next).name))
        });
        self.report(diagnostic.help("give one of them a value that does not need the others"));
    }
}
