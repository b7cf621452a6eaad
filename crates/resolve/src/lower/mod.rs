//! Lowers one header or body from the syntax tree to NIR.

mod bindings;
mod captured;
mod conditions;
mod control;
mod dead;
mod defaults;
mod expr;
mod header;
mod in_scope;
mod jumps;
mod paths;
mod pattern;
mod script;
mod types;
mod variables;

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, Span};
use dino_nir::*;
use dino_syntax::ast;
use rustc_hash::FxHashMap;

use crate::attributes::Attributes;
use crate::constants::{Extensions, Fold, Folder, Setting};
use crate::context::Context;
use crate::definitions::{LoadedFile, Place, Site};
use crate::errors::duplicate;
use crate::paths::{Paths, TypeName, Value};
use crate::walk::{Node, generics_of};
pub(crate) use header::shape_of;
use in_scope::InScope;
use jumps::{Checked, Inside, Jumps};

/// A header or a body, and what was learned in making it.
pub(crate) struct Lowered<T> {
    pub nir: T,
    pub assumptions: Vec<Assumed>,
    /// The blocks with items that are in it, each with the scope around it.
    pub blocks: Vec<(Place, ScId)>,
}

pub(crate) type Assumed = Assumption<Place, DefId, Rc<[DefId]>>;

/// Is told what each path names, which NIR keeps only the end of.
pub(crate) trait Observer {
    fn value(&self, _at: Paths, _value: &Value, _path: &ast::Path) {}

    fn ty(&self, _at: Paths, _ty: TypeName, _path: &[Ident]) {}

    /// Whether the branches that a constant condition rules out are lowered too.
    fn sees_dead_branches(&self) -> bool {
        false
    }
}

impl Observer for () {}

pub(crate) fn header(cx: Context, def: DefId, observer: &dyn Observer) -> Lowered<Header> {
    lowering(cx, def, observer, |lowerer| {
        let kind = header::kind(lowerer);
        Header { generics: std::mem::take(&mut lowerer.names.generics), kind, code: std::mem::take(&mut lowerer.code) }
    })
}

/// Of a function or a global.
pub(crate) fn body(cx: Context, def: DefId, observer: &dyn Observer) -> Lowered<Body> {
    lowering(cx, def, observer, |lowerer| {
        let (params, value) = lowerer.body();
        Body { params, value, code: std::mem::take(&mut lowerer.code) }
    })
}

/// A constant's header holds its value, so the two halves are made together.
pub(crate) fn constant(cx: Context, def: DefId) -> (Lowered<Header>, Lowered<Body>) {
    let mut header = header(cx, def, &());
    let body = lowering(cx, def, &(), |lowerer| {
        let (params, mut value) = lowerer.body();
        if let Err(error) = lowerer.fold().check(value, cx.defs.def(def).name) {
            error.into_iter().for_each(|error| cx.errors.report(error));
            lowerer.code = Code::default();
            value = lowerer.add_expr(ExprKind::Error, cx.defs.def(def).span);
        } else if let HeaderKind::Const { ty, value: known } = &mut header.nir.kind {
            *known = lowerer.fold().value_as(value, ty.map(|ty| &header.nir.code.types[ty].kind));
        }
        Body { params, value, code: std::mem::take(&mut lowerer.code) }
    });
    (header, body)
}

/// Its methods walk expressions and types. What has a job of its own, such as a header or a default, is a module of
/// functions that take it.
struct Lowerer<'a> {
    cx: Context<'a>,
    observer: &'a dyn Observer,
    loaded: &'a LoadedFile,
    file: &'a ast::File,
    def: DefId,
    site: Site,
    code: Code,
    names: InScope<'a>,
    jumps: Jumps,
    folder: Folder,
}

fn lowering<T>(cx: Context, def: DefId, observer: &dyn Observer, lower: impl FnOnce(&mut Lowerer) -> T) -> Lowered<T> {
    let (loaded, site) = cx.defs.site(def).expect("an item of a source package has been collected");
    let (names, (code, jumps, folder)) = (InScope::new(cx, &loaded, def), Default::default());
    let mut lowerer =
        Lowerer { cx, observer, loaded: &loaded, file: &loaded.ast, def, site, code, names, jumps, folder };
    let nir = lower(&mut lowerer);
    lowerer.names.finish(nir)
}

impl Lowerer<'_> {
    fn body(&mut self) -> (Vec<PatId>, ExprId) {
        let file = self.file;
        self.names.variables.survey = self.cx.surveys.around(self.cx, self.loaded, self.def);
        if let Some(default) = self.site.default {
            return defaults::body(self, default);
        }
        let item = &file[self.site.item].kind;
        let type_params = generics_of(item).iter().map(|param| param.name).collect();
        match item {
            ast::ItemKind::Function(function) => {
                let params = self.parameters(&function.params.items, type_params);
                self.jumps.enter(Inside::Function);
                captured::receive_captures(self);
                let value = match function.body {
                    Some(body) if self.names.is_script => script::body(self, body),
                    Some(body) => self.block(body),
                    None => self.add_expr(ExprKind::Error, function.name.span),
                };
                (params, value)
            }
            ast::ItemKind::Global(global)
                if self.names.variables.survey.recursive.contains(&global.name.span.start) =>
            {
                (self.parameters(&[], type_params), captured::recursive_global(self, global))
            }
            ast::ItemKind::Const(binding) | ast::ItemKind::Global(binding) => {
                (self.parameters(&[], type_params), self.expr(binding.value))
            }
            _ => panic!("only a function, a constant or a global has a body"),
        }
    }

    fn fold(&self) -> Fold<'_> {
        let setting =
            Setting { cx: self.cx, self_type: self.names.self_type, extensions: Extensions::At(self.names.place()) };
        self.folder.on(&self.code, setting)
    }

    fn add_expr(&mut self, kind: ExprKind, span: Span) -> ExprId {
        self.code.exprs.alloc(Expr { kind, span })
    }

    /// Stands for a branch that is not resolved.
    fn dead(&mut self, branch: Node, span: Span) -> ExprId {
        match branch {
            Node::Block(block) if self.observer.sees_dead_branches() => _ = self.block(block),
            Node::Expr(expr) if self.observer.sees_dead_branches() => _ = self.expr(expr),
            _ => {}
        }
        let names = dead::names_in(self.file, branch);
        self.add_expr(ExprKind::Dead(names), span)
    }

    fn report(&self, diagnostic: Diagnostic) {
        self.cx.errors.report(diagnostic);
    }

    /// `None` once the error has been reported.
    fn checked<T>(&self, outcome: Checked<T>) -> Option<T> {
        outcome.map_err(|error| self.report(*error)).ok()
    }

    fn attributes(&self, written: &[ast::Attribute]) -> Attributes {
        let mut attributes = Attributes::read(written, self.def.package);
        attributes.errors.drain(..).for_each(|error| self.cx.errors.report_once(error));
        attributes
    }

    /// Keeps the first entry of each name, and reports the others as `verb` twice.
    fn distinct<T>(&self, mut entries: Vec<(Ident, T)>, verb: &str) -> Vec<(Ident, T)> {
        if entries.len() > 1 {
            let mut first: FxHashMap<Name, Span> = FxHashMap::default();
            entries.retain(|(name, _)| {
                let earlier = first.get(&name.name).copied();
                first.entry(name.name).or_insert(name.span);
                earlier.inspect(|earlier| self.cx.errors.report_once(duplicate(*name, *earlier, verb))).is_none()
            });
        }
        entries
    }
}

pub(crate) fn idents(path: &ast::Path) -> smallvec::SmallVec<[Ident; 3]> {
    path.segments.iter().map(|segment| segment.name).collect()
}
