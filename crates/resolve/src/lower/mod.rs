//! Lowers one header or body from the syntax tree to NIR.

mod assignments;
mod constants;
mod control;
mod expr;
mod header;
mod notes;
mod paths;
mod pattern;
mod types;
mod variables;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast;
use rustc_hash::FxHashMap;

use crate::Resolver;
use crate::attributes::Attributes;
use crate::collect::ident;
use crate::lookup::{Lookup, Place};
use crate::missing::duplicate;
use crate::modules::{LoadedFile, Site};
use crate::walk::{Node, listed};
pub(crate) use header::shape_of;
pub(crate) use notes::mentions;

pub(crate) fn header(resolver: &Resolver, def: DefId) -> Header {
    lowering(resolver, def, |mut lowerer| {
        let kind = lowerer.header();
        Header { generics: lowerer.generics, kind, code: lowerer.code }
    })
}

/// Of a function or a global.
pub(crate) fn body(resolver: &Resolver, def: DefId) -> Body {
    lowering(resolver, def, |mut lowerer| {
        let (params, value) = lowerer.body();
        Body { params, value, code: lowerer.code }
    })
}

/// A constant's header holds its value, so the two halves are made together.
pub(crate) fn constant(resolver: &Resolver, def: DefId) -> (Header, Body) {
    let mut header = header(resolver, def);
    let body = lowering(resolver, def, |mut lowerer| {
        let (params, value) = lowerer.body();
        if !lowerer.check_constant_expression(value) {
            lowerer.code = Code::default();
            let value = lowerer.add_expr(ExprKind::Error, resolver.def(def).span);
            return Body { params, value, code: lowerer.code };
        }
        if let HeaderKind::Const { ty, value: known } = &mut header.kind {
            let annotation = ty.map(|ty| &header.code.types[ty].kind);
            *known = lowerer.value_of(value).filter(|value| constants::has_type(resolver, value, annotation));
        }
        Body { params, value, code: lowerer.code }
    });
    (header, body)
}

struct Lowerer<'a> {
    resolver: &'a Resolver,
    loaded: &'a LoadedFile,
    file: &'a ast::File,
    def: DefId,
    site: Site,
    generics: Vec<Generic>,
    code: Code,
    /// The innermost scope.
    scope: ScId,
    /// The open blocks of this item that have items, outermost first.
    blocks: Vec<ScId>,
    variables: variables::Variables,
    control: control::Control,
    values: FxHashMap<constants::Valued, Option<Constant>>,
    /// What each name means, if that is what the item is lowered for.
    notes: Option<Vec<crate::Mention>>,
}

fn lowering<R>(resolver: &Resolver, def: DefId, lower: impl FnOnce(Lowerer) -> R) -> R {
    let (loaded, site) = resolver.site(def).expect("an item of a source package has been collected");
    let inherited = resolver.block_of(def).and_then(|block| resolver.site(block)).map(|(_, block)| block.item);
    let generics = inherited.into_iter().chain([site.item]).flat_map(|item| generics_of(&loaded.ast[item].kind));
    lower(Lowerer {
        resolver,
        loaded: &loaded,
        file: &loaded.ast,
        def,
        site,
        generics: generics.map(|param| Generic { name: param.name, span: param.span }).collect(),
        code: Code::default(),
        scope: site.scope,
        blocks: Vec::new(),
        variables: variables::Variables::default(),
        control: control::Control::default(),
        values: FxHashMap::default(),
        notes: None,
    })
}

impl Lowerer<'_> {
    fn body(&mut self) -> (Vec<PatId>, ExprId) {
        let file = self.file;
        self.variables.assignments = assignments::find(file, self.site.item);
        let item = &file[self.site.item].kind;
        let type_params = generics_of(item).iter().map(|param| param.name).collect();
        match item {
            ast::ItemKind::Function(function) => {
                let params = self.parameters(&function.params.items, type_params);
                self.control.can_return = true;
                let value = match function.body {
                    Some(body) => self.block(body),
                    None => self.add_expr(ExprKind::Error, function.name.span),
                };
                (params, value)
            }
            ast::ItemKind::Const(binding) | ast::ItemKind::Global(binding) => {
                (self.parameters(&[], type_params), self.expr(binding.value))
            }
            _ => panic!("only a function, a constant or a global has a body"),
        }
    }

    /// The innermost scope that has items.
    fn place(&self) -> Place {
        Place { package: self.def.package, scope: self.blocks.last().copied().unwrap_or(self.site.items) }
    }

    /// Opens a scope inside the current one. Whoever opened the scope around it restores `self.scope`.
    fn open_scope(&mut self, kind: ScopeKind) -> ScId {
        self.scope = self.resolver.packages.borrow_mut()[self.def.package].tree.add(kind, Some(self.scope), self.def);
        self.scope
    }

    fn add_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.code.exprs.alloc(Expr { kind, span })
    }

    /// Stands for a branch that is not resolved.
    fn dead(&mut self, branch: Node, span: Span) -> ExprId {
        self.note_dead(branch);
        let names = assignments::names_in(self.file, branch);
        self.add_expr(ExprKind::Dead(names), span)
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.resolver.report(diagnostic);
    }

    /// The answer of a look-up, or `None` once its miss has been reported.
    fn found<T>(&self, lookup: Lookup<T>) -> Option<T> {
        let miss = match lookup {
            Ok(found) => return Some(found),
            Err(miss) => miss,
        };
        match self.misplaced(&miss) {
            Some(diagnostic) => self.report(diagnostic),
            None => self.resolver.report_miss(&miss, &mut self.nearby_names(&miss)),
        }
        None
    }

    fn attributes(&self, written: &[ast::Attribute]) -> Attributes {
        let mut attributes = Attributes::read(written, self.def.package);
        attributes.errors.drain(..).for_each(|error| self.resolver.report_once(error));
        attributes
    }

    /// Keeps the first entry of each name, and reports the others as `verb` twice.
    fn distinct<T>(&self, mut entries: Vec<(Ident, T)>, verb: &str) -> Vec<(Ident, T)> {
        if entries.len() > 1 {
            let mut first: FxHashMap<Name, Span> = FxHashMap::default();
            entries.retain(|(name, _)| {
                let earlier = first.get(&name.name).copied();
                first.entry(name.name).or_insert(name.span);
                earlier.inspect(|earlier| self.resolver.report_once(duplicate(*name, *earlier, verb))).is_none()
            });
        }
        entries
    }
}

fn generics_of(item: &ast::ItemKind) -> &[ast::Ident] {
    match item {
        ast::ItemKind::Function(ast::Function { generics, .. })
        | ast::ItemKind::Struct(ast::Struct { generics, .. })
        | ast::ItemKind::Enum(ast::Enum { generics, .. })
        | ast::ItemKind::Impl(ast::Impl { generics, .. })
        | ast::ItemKind::Alias(ast::Alias { generics, .. })
        | ast::ItemKind::Extern(ast::Extern { generics, .. }) => listed(generics),
        _ => &[],
    }
}

fn idents(path: &ast::Path) -> smallvec::SmallVec<[Ident; 3]> {
    path.segments.iter().map(|segment| ident(segment.name)).collect()
}
