//! Headers and bodies. Each is asked for here, made once from source or from a compiled package, and kept.

use std::rc::{Rc, Weak};

use dino_arena::{Memo, Name, deep};
use dino_diagnostics::{Fix, LineColumn, Span};
use dino_nir::*;
use dino_syntax::ast;

use crate::captures::{self, Surveys};
use crate::constants::Cycles;
use crate::context::{Context, Cycle, OtherItems};
use crate::definitions::{Definitions, Origin, Place};
use crate::errors::Errors;
use crate::link_names;
use crate::linking::Linked;
use crate::lower::{self, Assumed, Lowered};
use crate::members::Members;
use crate::scopes::{Lookups, StoredAliases};
use crate::unique_path::{ByPath, UniquePaths};

pub(crate) struct Items {
    defs: Rc<Definitions>,
    lookups: Rc<Lookups>,
    members: Members,
    errors: Errors,
    surveys: Surveys,
    unique_paths: UniquePaths,
    by_path: ByPath,
    compiled: Memo<PkgId, Rc<Linked>>,
    headers: Memo<DefId, Kept<Header>>,
    bodies: Memo<DefId, Kept<Body>>,
    extensions: Memo<DefId, Rc<[DefId]>>,
    cycles: Cycles,
}

/// A header or a body, with what it depended on.
#[derive(Clone)]
struct Kept<T> {
    nir: Rc<T>,
    notes: Option<Rc<Notes>>,
}

#[derive(Default)]
pub(crate) struct Notes {
    pub assumptions: Vec<Assumed>,
    /// The blocks with items that are in no dead branch.
    pub blocks: Vec<Place>,
}

impl Items {
    pub fn new(defs: Rc<Definitions>) -> Rc<Self> {
        Rc::new_cyclic(|this: &Weak<Self>| {
            let lookups = Lookups::new(defs.clone(), this.clone());
            let (compiled, headers, bodies, extensions, cycles) = Default::default();
            Self {
                members: Members::new(defs.clone(), lookups.clone()),
                errors: Errors::new(defs.clone(), lookups.clone()),
                surveys: Surveys::default(),
                unique_paths: UniquePaths::new(defs.clone()),
                by_path: ByPath::new(defs.clone()),
                defs,
                lookups,
                compiled,
                headers,
                bodies,
                extensions,
                cycles,
            }
        })
    }

    pub fn add_compiled(&self, compiled: Rc<dyn Compiled>, dependencies: Vec<(Name, PkgId)>) -> PkgId {
        let numbers = self.defs.add_compiled(compiled.outline(), dependencies);
        let package = numbers.package;
        self.compiled.keep(package, Rc::new(Linked::new(compiled, numbers)));
        package
    }

    /// The parts below this one.
    pub fn context(&self) -> Context<'_> {
        Context {
            defs: &self.defs,
            lookups: &self.lookups,
            members: &self.members,
            errors: &self.errors,
            surveys: &self.surveys,
            items: self,
        }
    }

    /// Somewhere else to report to, for work whose errors nobody wants.
    pub fn spare_errors(&self) -> Errors {
        Errors::new(self.defs.clone(), self.lookups.clone())
    }

    pub fn has_body(&self, def: DefId) -> bool {
        match self.defs.def(def).kind {
            DefKind::Const | DefKind::Global => true,
            DefKind::Function => {
                matches!(&self.kept_header(def).nir.kind, HeaderKind::Function(it) if it.link.is_none())
            }
            _ => false,
        }
    }

    pub fn resolved_header(&self, def: DefId) -> Option<Rc<Header>> {
        Some(self.headers.get(&def)?.nir)
    }

    pub fn resolved_body(&self, def: DefId) -> Option<Rc<Body>> {
        Some(self.bodies.get(&def)?.nir)
    }

    /// In no fixed order.
    pub fn resolved(&self) -> Vec<DefId> {
        self.headers.keys()
    }

    /// Of an item's header and of its body.
    pub fn notes(&self, item: DefId) -> [Option<Rc<Notes>>; 2] {
        [self.kept_header(item).notes, self.has_body(item).then(|| self.kept_body(item).notes).flatten()]
    }

    /// The scope that an item of a source package is in, and the blocks of its body that have items and are not dead.
    pub fn places(&self, item: DefId) -> Vec<Place> {
        let Some((file, site)) = self.defs.site(item) else { return Vec::new() };
        let notes =
            (!file.block_scopes.is_empty() && self.has_body(item)).then(|| self.kept_body(item).notes).flatten();
        let around = Place { package: item.package, scope: site.items };
        std::iter::once(around).chain(notes.iter().flat_map(|notes| notes.blocks.iter().copied())).collect()
    }

    fn kept_header(&self, def: DefId) -> Kept<Header> {
        self.headers.get(&def).unwrap_or_else(|| {
            let mut header = match self.compiled.get(&def.package) {
                // The values of `prim` and `std` need not be worked out again.
                Some(linked) if def.package.is_builtin() => decoded(linked.header(self.context(), def)),
                linked if self.defs.def(def).kind == DefKind::Const => self.make_constant(def, linked),
                Some(linked) => decoded(linked.header(self.context(), def)),
                None => lower::header(self.context(), def, &()),
            };
            if let Err(error) = link_names::resolve(def, self.defs.def(def), &mut header.nir) {
                self.errors.report_once(error);
            }
            let header = self.keep(&self.headers, def, header);
            if def.package.is_builtin() && self.defs.origin(def.package) != Origin::Compiled {
                check_contract(self, def, &header.nir).into_iter().for_each(|error| self.errors.report_once(error));
            }
            self.errors.check_unique(def);
            header
        })
    }

    fn kept_body(&self, def: DefId) -> Kept<Body> {
        self.bodies.get(&def).unwrap_or_else(|| {
            // A constant's body is made with its header.
            let header = self.kept_header(def).nir;
            self.bodies.get(&def).unwrap_or_else(|| {
                let body = match self.compiled.get(&def.package) {
                    Some(linked) => decoded(linked.body(self.context(), def, &header)),
                    None => lower::body(self.context(), def, &()),
                };
                self.keep(&self.bodies, def, body)
            })
        })
    }

    fn keep<T: Clone>(&self, memo: &Memo<DefId, Kept<T>>, def: DefId, made: Lowered<T>) -> Kept<T> {
        let Lowered { nir, assumptions, blocks } = made;
        blocks.iter().for_each(|(block, parent)| self.defs.mark_live(*block, *parent));
        let notes = Notes { assumptions, blocks: blocks.into_iter().map(|(block, _)| block).collect() };
        let notes = (!notes.assumptions.is_empty() || !notes.blocks.is_empty()).then(|| Rc::new(notes));
        memo.keep(def, Kept { nir: Rc::new(nir), notes })
    }

    fn make_constant(&self, def: DefId, linked: Option<Rc<Linked>>) -> Lowered<Header> {
        let make = || match linked.map(|linked| linked.constant(self.context(), def)) {
            Some((header, body)) => (decoded(header), decoded(body)),
            None => lower::constant(self.context(), def),
        };
        let (header, body) = self.cycles.resolving(def, make);
        self.keep(&self.bodies, def, body);
        header
    }
}

impl OtherItems for Items {
    fn is_available(&self, def: DefId) -> bool {
        self.compiled.get(&def.package).is_none_or(|linked| linked.stores(def))
    }

    fn header(&self, def: DefId) -> Rc<Header> {
        self.kept_header(def).nir
    }

    fn constant_value(&self, def: DefId) -> Result<Option<Constant>, Cycle> {
        if self.cycles.is_closed_by(self.context(), def) {
            return Err(Cycle);
        }
        match &deep(|| self.kept_header(def)).nir.kind {
            _ if self.cycles.includes(def) => Err(Cycle),
            HeaderKind::Const { value, .. } => Ok(value.clone()),
            _ => Ok(None),
        }
    }

    fn constant_body(&self, def: DefId) -> Option<Rc<Body>> {
        self.resolved_body(def)
    }

    fn capturable_body(&self, def: DefId) -> Rc<Body> {
        deep(|| self.kept_body(def).nir)
    }

    /// It does not lower the enum, which may be what is asking.
    fn variant_shape(&self, variant: DefId) -> Option<VariantShape> {
        let def = self.defs.def(variant);
        let DefKind::Variant(position) = def.kind else { return None };
        let Some((file, site)) = self.defs.site(variant) else {
            let HeaderKind::Enum { variants } = &self.kept_header(def.parent?).nir.kind else { return None };
            return Some(variants.get(position as usize)?.shape);
        };
        let ast::ItemKind::Enum(item) = &file.ast[site.item].kind else { return None };
        Some(lower::shape_of(&item.variants.items[position as usize].payload))
    }

    fn extension_modules(&self, item: DefId) -> Rc<[DefId]> {
        if !self.defs.has_header(item) {
            return self.members.extensions_at(self.defs.open(self.defs.def(item).module));
        }
        self.extensions.get_or(item, || match self.compiled.get(&item.package) {
            Some(linked) => linked.extension_modules(self.context(), item),
            None => self.members.extensions_in(&self.places(item)),
        })
    }
}

impl StoredAliases for Items {
    fn stored_target(&self, def: DefId) -> Option<DefId> {
        self.compiled.get(&def.package)?.target(self.context(), def)
    }
}

impl Names for Items {
    fn def(&self, def: DefId) -> Def {
        self.defs.def(def)
    }

    fn header(&self, def: DefId) -> Rc<Header> {
        self.kept_header(def).nir
    }

    fn body(&self, def: DefId) -> Rc<Body> {
        self.kept_body(def).nir
    }

    fn members(&self, module: DefId, name: Name) -> Vec<DefId> {
        self.members.named(Some(module), name)
    }

    fn builtin_members(&self, name: Name) -> Vec<DefId> {
        self.members.named(None, name)
    }

    fn member_names(&self, module: Option<DefId>) -> Vec<Name> {
        self.members.names(module)
    }

    fn extension_modules(&self, item: DefId) -> Rc<[DefId]> {
        OtherItems::extension_modules(self, item)
    }

    fn module_variables(&self, module: DefId) -> Option<Rc<ModuleVariables>> {
        self.surveys.module_variables(self.context(), module)
    }

    fn closure_as_function(&self, item: DefId, variable: Span) -> Option<Fix> {
        captures::closure_as_function(self.context(), item, &self.resolved_body(item)?.code, variable)
    }

    fn lang(&self, item: LangItem) -> Option<DefId> {
        self.members.lang(item)
    }

    fn unique_path(&self, def: DefId) -> String {
        self.compiled.get(&def.package).map_or_else(|| self.unique_paths.of(def), |linked| linked.unique_path(def))
    }

    fn find(&self, path: Name) -> Option<DefId> {
        let def = self.by_path.find(self, path)?;
        // Only the body around a block knows which variables its items see.
        let around: Vec<_> = self.defs.ancestry(def).skip(1).filter(|_| self.defs.site(def).is_some()).collect();
        around.into_iter().rev().filter(|outer| self.has_body(*outer)).for_each(|outer| drop(self.kept_body(outer)));
        Some(def)
    }

    fn location(&self, span: Span) -> (Name, LineColumn) {
        let file = self.defs.sources().file(span.file);
        (Name::from(&file.name), file.line_column(span.start))
    }
}

fn decoded<T>(nir: T) -> Lowered<T> {
    Lowered { nir, assumptions: Vec::new(), blocks: Vec::new() }
}
