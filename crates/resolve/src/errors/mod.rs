//! Words the errors for names that are missing, private, ambiguous or defined twice.

mod advice;
mod losses;

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_diagnostics::{Code, Diagnostic, FileId, Span};
use dino_nir::{DefId, DefKind, Ident, Namespace};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::definitions::{Definitions, LoadedFile, Place, Revision};
use crate::scopes::{Found, Lookups, Miss, View, Wanted, Within};
use crate::walk::{self, Node, generics_of};
pub(crate) use advice::described;
use advice::{Adviser, Missing};
use losses::Losses;

pub(crate) struct Errors {
    defs: Rc<Definitions>,
    lookups: Rc<Lookups>,
    adviser: Adviser,
    ready: RefCell<Vec<Diagnostic>>,
    /// The errors for missing names. They get their advice when they are taken, so that which of them do depends on
    /// the text and not on the order in which they were found.
    unadvised: RefCell<Vec<(Diagnostic, Missing)>>,
    /// Many uses can run into one broken import, which is reported once.
    reported: RefCell<FxHashSet<(Code, Span, Revision)>>,
    losses: Memo<FileId, Rc<Losses>>,
    /// The variables of each function that has a nested item with a missing name.
    variables: Memo<DefId, Rc<FxHashMap<Name, Span>>>,
}

/// Advice searches whole scopes, so after this many errors it is left out.
pub(crate) const ERRORS_WITH_ADVICE: usize = 200;

impl Errors {
    pub fn new(defs: Rc<Definitions>, lookups: Rc<Lookups>) -> Self {
        let adviser = Adviser::new(defs.clone(), lookups.clone());
        let (ready, unadvised, reported, losses, variables) = Default::default();
        Self { defs, lookups, adviser, ready, unadvised, reported, losses, variables }
    }

    /// What has been reported since the last call.
    pub fn take(&self) -> Vec<Diagnostic> {
        let mut missing = self.unadvised.take();
        missing.sort_by_cached_key(|(_, it)| (self.defs.sources().file(it.name.span.file).name.clone(), it.name.span));
        let advised = missing.into_iter().enumerate().map(|(position, (diagnostic, missing))| {
            if position < ERRORS_WITH_ADVICE { self.adviser.advise(diagnostic, missing) } else { diagnostic }
        });
        let advised = advised.collect();
        [self.ready.take(), advised].concat()
    }

    pub fn report(&self, diagnostic: Diagnostic) {
        self.ready.borrow_mut().push(diagnostic);
    }

    /// Reports a miss, or the broken wildcard that may be its cause. `nearby` are the variables and type parameters.
    pub fn report_miss(&self, miss: &Miss, nearby: Vec<Name>) {
        if let Miss::NotFound { within, .. } = miss {
            let mut causes = Vec::new();
            for (place, _) in self.lookups.searched_scopes(*within) {
                causes.extend(self.lookups.imports().broken_wildcards(place));
            }
            if !causes.is_empty() {
                return causes.iter().for_each(|cause| self.report_as_is(cause));
            }
        }
        self.word(miss, nearby);
    }

    pub fn report_as_is(&self, miss: &Miss) {
        self.word(miss, Vec::new());
    }

    pub fn report_duplicate(&self, first: DefId, second: DefId) {
        let (first, second) = (self.defs.def(first), self.defs.def(second));
        self.report_once(duplicate(Ident { name: second.name, span: second.span }, first.span, "defined"));
    }

    /// Reports the others of its name in a definition's scope. The checker does so for functions, by signature.
    pub fn check_unique(&self, id: DefId) {
        let def = self.defs.def(id);
        let namespace = Namespace::of(def.kind).filter(|namespace| *namespace != Namespace::Functions);
        let (Some(namespace), Some((_, site)), Some(parent)) = (namespace, self.defs.site(id), def.parent) else {
            return;
        };
        if site.scope != site.items {
            return;
        }
        let place = match def.kind {
            DefKind::Variant(_) => self.defs.open(parent),
            _ => Place { package: id.package, scope: site.items },
        };
        let first = self.defs.with_items(place, |items| items.defined(namespace, def.name)[0]);
        if first != id {
            self.report_duplicate(first, id);
        }
    }

    pub fn report_once(&self, diagnostic: Diagnostic) {
        if self.is_first(diagnostic.code, diagnostic.labels[0].span) {
            self.report(diagnostic);
        }
    }

    /// The error for a name that exists, but not for `item`: `self`, or what belongs to a function around it.
    pub fn misplaced(&self, item: DefId, miss: &Miss) -> Option<Diagnostic> {
        let Miss::NotFound { within: Within::Scope(_), name, wanted } = *miss else { return None };
        let mut around = self.defs.ancestry(item).skip(1).take_while(|def| self.defs.def(*def).kind != DefKind::Module);
        if wanted != Wanted::Value {
            let param = around.find_map(|outer| {
                let (file, site) = self.defs.site(outer)?;
                generics_of(&file.ast[site.item].kind).iter().copied().find(|param| param.name == name.name)
            })?;
            let message = format!("an item cannot use the type parameter `{}` of the item around it", name.name);
            let diagnostic = Diagnostic::error(Code::UnresolvedName, message).label(name.span, "used here");
            return Some(
                diagnostic.label(param.span, "declared here").help("give the inner item a parameter of its own"),
            );
        }
        // The functions of a script capture its variables, so only its other items can miss them.
        let (def, file) = (self.defs.def(item), self.defs.file_of(item));
        let script =
            file.and_then(|it| it.script().filter(|_| def.module == it.module && def.kind != DefKind::Function));
        match around.chain(script).find_map(|outer| self.variable_of(outer, name.name)) {
            Some(variable) => {
                let help = match self.defs.def(item).kind {
                    DefKind::Function if self.defs.block_of(item).is_some() => "pass it to the method as a parameter",
                    DefKind::Function => "the body of a `fn` captures the variables that are declared before it",
                    _ => "write `let` for a value that depends on a variable",
                };
                let message = format!("an item cannot use the variable `{}` of the function around it", name.name);
                let diagnostic = Diagnostic::error(Code::CapturedVariable, message).label(name.span, "used here");
                Some(diagnostic.label(variable, "a variable of the enclosing function").help(help))
            }
            None => (name.name == "self").then(|| {
                Diagnostic::error(Code::UnresolvedName, "there is no `self` here")
                    .label(name.span, "not in a method")
                    .help("a method is a function in an `impl` block whose first parameter is `self`")
            }),
        }
    }

    /// Whether a syntax error in the file may have swallowed a definition or import of the name.
    pub fn may_have_lost(&self, file: &LoadedFile, name: Name) -> bool {
        let (id, sources) = (file.ast.span.file, self.defs.sources());
        !file.errors.is_empty()
            && self.losses.get_or(id, || Rc::new(Losses::of(file, &sources.file(id)))).includes(name)
    }

    fn is_first(&self, code: Code, span: Span) -> bool {
        self.reported.borrow_mut().insert((code, span, self.defs.growing().revision()))
    }

    fn word(&self, miss: &Miss, nearby: Vec<Name>) {
        match miss {
            Miss::NotFound { within, name, wanted } => self.report_not_found(*within, *name, *wanted, nearby),
            Miss::Clash { name, found } => self.report_clash(*name, found),
            Miss::Worded(diagnostic) => self.report_once(Diagnostic::clone(diagnostic)),
        }
    }

    /// Where the item `outer` binds a variable of this name.
    fn variable_of(&self, outer: DefId, name: Name) -> Option<Span> {
        let (file, site) = self.defs.site(outer)?;
        let collect = || {
            let mut variables = FxHashMap::default();
            if let ast::ItemKind::Function(function) = &file.ast[site.item].kind
                && let Some(ast::Param { kind: ast::ParamKind::Receiver(span), .. }) = function.params.items.first()
            {
                variables.insert(Name::from("self"), *span);
            }
            walk::descend(&file.ast, Node::Item(site.item), &mut |node| {
                if let Some(binder) = walk::binder_in(&file.ast, node) {
                    variables.entry(binder.name).or_insert(binder.span);
                }
                !matches!(node, Node::Item(item) if item != site.item)
            });
            Rc::new(variables)
        };
        self.variables.get_or(outer, collect).get(&name).copied()
    }

    fn report_not_found(&self, within: Within, name: Ident, wanted: Wanted, nearby: Vec<Name>) {
        if !self.is_first(Code::UnresolvedName, name.span) {
            return;
        }
        let scopes = self.lookups.searched_scopes(within);
        let mut files = scopes.iter().filter_map(|(place, _)| self.defs.file_of(self.defs.owner(*place)));
        if files.any(|file| self.may_have_lost(&file, name.name)) {
            return;
        }
        if let Some(diagnostic) = self.private(within, &scopes, name, wanted) {
            return self.report_once(diagnostic);
        }
        let what = match wanted {
            Wanted::Anything | Wanted::Value => "",
            Wanted::Qualifier => "the module or type ",
            Wanted::Type => "the type ",
            Wanted::Variant => "the variant ",
            Wanted::Constant => "the constant or variant ",
        };
        let message = match within {
            Within::Def(owner) if name.name == "*" => format!("`{}` has no names to import", self.defs.def(owner).name),
            Within::Def(owner) if self.defs.def(owner).kind == DefKind::Module => {
                format!("cannot find {what}`{}` in `{}`", name.name, self.defs.shown_path(owner))
            }
            Within::Def(owner) => format!("cannot find {what}`{}` in `{}`", name.name, self.defs.def(owner).name),
            Within::Scope(_) => format!("cannot find {what}`{}`", name.name),
        };
        let diagnostic = Diagnostic::error(Code::UnresolvedName, message).label(name.span, "not found");
        self.unadvised.borrow_mut().push((diagnostic, Missing { within, name, wanted, nearby }));
    }

    /// The error, if the name is there but is not `pub`.
    fn private(&self, within: Within, scopes: &[(Place, View)], name: Ident, wanted: Wanted) -> Option<Diagnostic> {
        let is_by_path = matches!(within, Within::Def(_));
        let candidates = scopes.iter().filter(|(place, _)| is_by_path || !place.package.is_builtin());
        let (place, def) = candidates
            .flat_map(|(place, _)| wanted.namespaces().iter().map(|it| (*place, *it)))
            .find_map(|(place, namespace)| {
                let defs = self.defs.with_items(place, |items| items.defined(namespace, name.name).to_vec());
                Some((place, defs.into_iter().find(|def| !self.defs.def(*def).public)?))
            })?;
        let def = self.defs.def(def);
        let is_wanted_kind = match wanted {
            Wanted::Variant => false,
            Wanted::Constant => def.kind == DefKind::Const,
            _ => true,
        };
        let is_foreign = !matches!(within, Within::Scope(user) if user.package == place.package);
        let package = self.defs.packages()[place.package].name;
        let help = match place.package.is_builtin() {
            true => "it is internal to the standard library".to_owned(),
            false => format!("mark it `pub` in `{package}` to use it from another package"),
        };
        (is_wanted_kind && is_foreign).then(|| {
            Diagnostic::error(Code::Private, format!("`{}` is private to the package `{package}`", name.name))
                .label(name.span, "used from another package")
                .label(def.span, "defined here without `pub`")
                .help(help)
        })
    }

    fn report_clash(&self, name: Ident, found: &Found) {
        let (first, second) = (found.defs[0], found.defs[1]);
        let scope = |def| self.defs.site(def).map(|(_, site)| (def.package, site.items, self.defs.def(def).parent));
        if scope(first).is_some()
            && scope(first) == scope(second)
            && self.defs.def(first).name == self.defs.def(second).name
        {
            return self.report_duplicate(first, second);
        }
        let (code, message, help) = match found.by_wildcard {
            true => (Code::AmbiguousName, "is ambiguous: two wildcard imports supply it", "import the one you mean"),
            false => (Code::DuplicateDefinition, "is defined or imported twice in one scope", "rename one with `as`"),
        };
        let mut diagnostic = Diagnostic::error(code, format!("`{}` {message}", name.name)).help(help);
        let import = (!found.by_wildcard).then_some(found.last_import).flatten();
        diagnostic = diagnostic.label(import.unwrap_or(name.span), "it could be either");
        for def in [first, second] {
            let (span, path) = (self.defs.def(def).span, self.defs.shown_path(def));
            diagnostic = diagnostic.label(if span.start == span.end { name.span } else { span }, format!("`{path}`"));
        }
        self.report_once(diagnostic);
    }
}

/// The error for a name that is `verb` (defined, bound, given) twice.
pub(crate) fn duplicate(second: Ident, first: Span, verb: &str) -> Diagnostic {
    Diagnostic::error(Code::DuplicateDefinition, format!("`{}` is {verb} twice", second.name))
        .label(second.span, format!("{verb} again here"))
        .label(first, format!("first {verb} here"))
        .help("rename or remove one of them")
}
