//! The warnings of `dinoc check`. They read NIR and the scope tree, never the syntax tree.

use dino_arena::Name;
use dino_diagnostics::{Code as Lint, Diagnostic};
use dino_nir::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lookup::{Place, View};
use crate::{Layout, Origin, Resolver};

/// The methods that the language calls without their name being written, besides those of binary operators.
const PROTOCOLS: [&str; 8] = ["neg", "not", "index", "set_index", "next", "to_str", "hash", "_write_to"];

impl Resolver {
    /// Resolves the whole of a source package, as [`Resolver::all_items`] does, and gives its warnings.
    /// Call it after checking: the generic code of a dependency counts as calling methods once it has been needed.
    pub fn lint(&self, package: PkgId) -> Vec<Diagnostic> {
        let items = self.all_items(package);
        let mut warnings = Vec::new();
        let mut is_whole = self.files_read(package).iter().all(|file| file.errors.is_empty());
        for &item in &items {
            let own = self.lint_item(item);
            is_whole &= own.is_some();
            warnings.extend(own.into_iter().flatten());
        }
        if is_whole {
            warnings.extend(self.unused_items(package, &items));
            warnings.extend(self.unused_imports(package, &items));
        }
        warnings
    }

    /// The warnings that need no other item. None if it has errors, which may hide the one use of anything.
    pub fn lint_item(&self, item: DefId) -> Option<Vec<Diagnostic>> {
        let header = Some(self.header(item)).filter(|header| !has_errors(&header.code))?;
        if !self.has_body(item) {
            return Some(Vec::new());
        }
        let body = Some(self.body(item)).filter(|body| !has_errors(&body.code))?;
        let unused = if self.def(item).allow_unused { Vec::new() } else { unused_variables(&header.code, &body.code) };
        Some([unused, unreachable_code(&body.code)].concat())
    }

    fn unused_items(&self, package: PkgId, items: &[DefId]) -> Vec<Diagnostic> {
        let used = self.used_items(package, items);
        let warning = |&id: &DefId| {
            let def = self.def(id);
            let (lint, what) = match def.kind {
                DefKind::Function if self.block_of(id).is_some() => (Lint::UnusedFunction, "method"),
                DefKind::Function => (Lint::UnusedFunction, "function"),
                DefKind::Struct | DefKind::Enum | DefKind::Alias => (Lint::UnusedType, "type"),
                _ => return None,
            };
            // One warning covers what is inside an unused function, and the methods of an unused type.
            let is_unused = |def: DefId| def.package == package && self.has_header(def) && !used.contains(&def);
            let outer = def.parent.and_then(|parent| self.behind_aliases(parent));
            (is_unused(id) && !outer.is_some_and(is_unused)).then(|| {
                Diagnostic::warning(lint, format!("the {what} `{}` is never used", def.name))
                    .label(def.span, "never used")
                    .help(format!("remove it, or call it `_{}` if it is meant to stay", def.name))
            })
        };
        items.iter().filter_map(warning).collect()
    }

    /// What can be reached from the items that need no use. A member is reached by any mention of its name.
    fn used_items(&self, package: PkgId, items: &[DefId]) -> FxHashSet<DefId> {
        let (mut members, mut by_name) = (ByName::default(), ByName::default());
        let main = self.in_scope(self.open(package.root()), "main".into(), Namespace::Functions, View::Everything);
        let mut pending = main.unwrap_or_default().defs.into_vec();
        // A dependent can call the methods of any value that it is given.
        let is_library = pending.is_empty() && !matches!(self.origin(package), Origin::Source(Layout::LoneFile));
        for &item in items {
            let name = self.def(item).name;
            by_name.entry(name).or_default().push(item);
            members.entry(name).or_default().extend(self.block_of(item).map(|_| item));
            pending.extend((self.needs_no_use(item) || is_library && self.block_of(item).is_some()).then_some(item));
        }
        // `std` may use what is private to `prim`.
        if package == PkgId::PRIM && self.packages.borrow().contains(PkgId::STD) {
            self.all_items(PkgId::STD).into_iter().for_each(|item| self.each_named(item, |named| pending.push(named)));
        }
        for name in protocol_names().chain(self.called_by_dependencies(package)) {
            pending.extend(members.remove(&name).into_iter().flatten());
        }
        // The members of a type count only once the type itself is used.
        let mut waiting: FxHashMap<DefId, Vec<DefId>> = FxHashMap::default();
        let mut used = FxHashSet::default();
        while let Some(def) = pending.pop() {
            let ty = self.block_of(def).and_then(|block| self.behind_aliases(block));
            if let Some(ty) = ty.filter(|ty| ty.package == package && !used.contains(ty)) {
                waiting.entry(ty).or_default().push(def);
            } else if def.package == package && used.insert(def) {
                pending.extend(waiting.remove(&def).into_iter().flatten());
                self.each_named(def, |named| pending.push(named));
                self.each_mention(def, |mention| {
                    let named = match mention {
                        Mention::Member(name) => members.remove(&name),
                        Mention::Dead(name) => by_name.remove(&name),
                    };
                    pending.extend(named.into_iter().flatten());
                });
            }
        }
        used
    }

    fn called_by_dependencies(&self, package: PkgId) -> Vec<Name> {
        let mut names = Vec::new();
        for item in self.resolved_items().into_iter().filter(|it| it.package != package && !it.package.is_builtin()) {
            self.each_mention(item, |mention| {
                if let Mention::Member(name) = mention {
                    names.push(name);
                }
            });
        }
        names
    }

    fn needs_no_use(&self, item: DefId) -> bool {
        let def = self.def(item);
        let is_test = matches!(&self.header(item).kind, HeaderKind::Function(signature) if signature.hints.test);
        // A method is visible wherever its value is, so those of a public type are public.
        let ty = self.block_of(item).and_then(|block| self.behind_aliases(block));
        let is_public = def.public || ty.is_some_and(|ty| ty.package == item.package && self.def(ty).public);
        let has_no_lint = matches!(def.kind, DefKind::Const | DefKind::Global | DefKind::Primitive);
        is_public || is_test || has_no_lint || def.allow_unused || def.lang.is_some() || def.name.starts_with('_')
    }

    fn unused_imports(&self, package: PkgId, items: &[DefId]) -> Vec<Diagnostic> {
        let mut mentions: FxHashMap<_, FxHashSet<Mention>> = FxHashMap::default();
        for &item in items {
            let in_file = mentions.entry(self.def(item).span.file).or_default();
            self.each_mention(item, |mention| in_file.extend([mention]));
        }
        let imports = self.files_read(package).into_iter().flat_map(|file| file.imports());
        let warning = |id| {
            let import = self.import(package, id);
            let is_silenced = import.public || import.allow_unused || import.name.is_some_and(|it| it.starts_with('_'));
            let mentions = mentions.entry(import.span.file).or_default();
            let is_needed = is_silenced
                || !self.is_live(Place { package, scope: import.scope })
                || self.is_used(package, id)
                || self.may_supply(package, id, mentions);
            (!is_needed).then(|| {
                let what = import
                    .name
                    .map_or("nothing that this imports is".into(), |it| format!("the import `{it}` is never"));
                Diagnostic::warning(Lint::UnusedImport, format!("{what} used"))
                    .label(import.span, "unused")
                    .help("remove it")
            })
        };
        imports.filter_map(warning).collect()
    }

    /// Whether an import may be for a dead branch or for methods, neither of which is looked up here. One that is
    /// broken has its error already.
    fn may_supply(&self, package: PkgId, id: ImportId, mentions: &FxHashSet<Mention>) -> bool {
        let Ok(targets) = self.import_targets(package, id) else { return true };
        if let Some(name) = self.import(package, id).name {
            return mentions.contains(&Mention::Dead(name));
        }
        let start = targets.iter().map(|target| (self.open(*target), self.view(target.package, package)));
        let is_dead_name = |name| mentions.contains(&Mention::Dead(name));
        let has_dead_name = |(place, _): (Place, View)| {
            self.with_items(place, |items| Namespace::ALL.into_iter().flat_map(|it| items.names(it)).any(is_dead_name))
        };
        let is_called = |name| {
            mentions.contains(&Mention::Member(name)) || is_dead_name(name) || protocol_names().any(|it| it == name)
        };
        let has_method = |module| self.member_names(Some(module)).into_iter().any(is_called);
        self.with_wildcard_targets(start.clone()).into_iter().any(has_dead_name)
            || self.modules_through(start).into_iter().any(has_method)
    }

    fn each_mention(&self, item: DefId, mut visit: impl FnMut(Mention)) {
        let (header, body) = (self.resolved_header(item), self.resolved_body(item));
        let codes = header.iter().map(|header| &header.code).chain(body.iter().map(|body| &body.code));
        for expr in codes.flat_map(|code| code.exprs.values()) {
            match &expr.kind {
                ExprKind::Field { name, .. } | ExprKind::MethodCall { name, .. } | ExprKind::Member { name, .. } => {
                    visit(Mention::Member(name.name));
                }
                ExprKind::Dead(names) => names.iter().for_each(|name| visit(Mention::Dead(*name))),
                _ => {}
            }
        }
    }
}

type ByName = FxHashMap<Name, Vec<DefId>>;

/// A name in NIR that stands for no definition yet.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Member(Name),
    Dead(Name),
}

fn protocol_names() -> impl Iterator<Item = Name> {
    BinaryOp::ALL.into_iter().map(BinaryOp::method).chain(PROTOCOLS).map(Name::from)
}

fn has_errors(code: &Code) -> bool {
    code.exprs.values().any(|expr| matches!(expr.kind, ExprKind::Error))
        || code.pats.values().any(|pat| matches!(pat.kind, PatKind::Error(_)))
        || code.types.values().any(|ty| matches!(ty.kind, TypeKind::Error))
}

fn unused_variables(header: &Code, body: &Code) -> Vec<Diagnostic> {
    let mut reads = vec![0_i64; body.locals.len()];
    let mut named_elsewhere = FxHashSet::default();
    for expr in body.exprs.values() {
        match expr.kind {
            ExprKind::Local(local) => reads[local.0 as usize] += 1,
            ExprKind::Assign { place, .. } if let ExprKind::Local(local) = body.exprs[place].kind => {
                reads[local.0 as usize] -= 1;
            }
            ExprKind::Dead(ref names) => named_elsewhere.extend(names.iter().copied()),
            _ => {}
        }
    }
    for expr in header.exprs.values() {
        if let ExprKind::Local(param) = expr.kind {
            named_elsewhere.insert(header.locals[param].name);
        }
    }
    let warning = |(local, reads): (&Local, i64)| {
        let name = local.name;
        let is_silenced = local.allow_unused || name.starts_with('_') || name == "self";
        (reads == 0 && !is_silenced && !named_elsewhere.contains(&name)).then(|| {
            let fate = if local.reassigned { "assigned but never read" } else { "never used" };
            let help = match name.starts_with(char::is_uppercase) {
                true => format!("no constant or variant `{name}` is in scope, so this makes a variable"),
                false => format!("remove it, or call it `_{name}` if it is meant to stay"),
            };
            let warning = Diagnostic::warning(Lint::UnusedVariable, format!("the variable `{name}` is {fate}"));
            warning.label(local.span, fate).help(help)
        })
    };
    body.locals.values().zip(reads).filter_map(warning).collect()
}

/// One warning for each block that goes on after it has been left.
fn unreachable_code(code: &Code) -> Vec<Diagnostic> {
    // Children precede their parents in the arena, so one pass finds the expressions that always leave.
    let mut leaves: Vec<bool> = Vec::with_capacity(code.exprs.len());
    let mut warnings = Vec::new();
    for expr in code.exprs.values() {
        let left = |expr: &ExprId| leaves[expr.0 as usize];
        leaves.push(match &expr.kind {
            ExprKind::Return(_) | ExprKind::Break { .. } | ExprKind::Continue(_) => true,
            ExprKind::If { then, otherwise: Some(otherwise), .. } => left(then) && left(otherwise),
            ExprKind::Match { arms, .. } => !arms.is_empty() && arms.iter().all(|arm| left(&arm.value)),
            ExprKind::Block { statements, tail, .. } => {
                let steps = statements.iter().map(|statement| match *statement {
                    Statement::Let { pattern, value, .. } => (value, code.pats[pattern].span),
                    Statement::Expr(expr) => (Some(expr), code.exprs[expr].span),
                });
                let steps = steps.chain(tail.map(|tail| (Some(tail), code.exprs[tail].span)));
                let mut after = steps.skip_while(|(value, _)| !value.as_ref().is_some_and(left));
                let exit = after.next();
                warnings.extend(exit.zip(after.next()).map(|((_, exit), (_, next))| {
                    Diagnostic::warning(Lint::UnreachableCode, "this code never runs")
                        .label(next, "unreachable")
                        .label(exit, "this leaves the block first")
                        .help("remove it")
                }));
                exit.is_some()
            }
            _ => false,
        });
    }
    warnings
}
