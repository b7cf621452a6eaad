//! Words the errors for names that are missing, private, ambiguous or defined twice.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic, FileId, Span};
use dino_nir::{DefId, DefKind, Ident, Names, Namespace, PkgId};
use dino_syntax::ast;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Resolver;
use crate::lookup::{Found, Miss, Place, View, Wanted, Within};
use crate::modules::LoadedFile;
use crate::walk::{self, Node};

#[derive(Default)]
pub(crate) struct Misses {
    /// Many uses can run into one broken import, which is reported once.
    reported: FxHashSet<(Code, Span)>,
    losses: FxHashMap<FileId, Rc<Losses>>,
    /// For advice: the names at the top of each file of a package, and that file's module path.
    pub top_level_names: FxHashMap<PkgId, Rc<FxHashMap<Name, String>>>,
    /// The variables of each function that has a nested item with a missing name.
    pub variables: FxHashMap<DefId, FxHashMap<Name, Span>>,
}

/// The names that the syntax errors of a file may have swallowed the definition or import of.
enum Losses {
    Any,
    Among(FxHashSet<Name>),
}

/// Advice searches whole scopes, so after this many errors it is left out.
const ERRORS_WITH_ADVICE: usize = 200;

impl Resolver {
    /// Reports a miss, or the broken wildcard that may be its cause. `nearby` are the variables and type parameters.
    pub(crate) fn report_miss(&self, miss: &Miss, nearby: &mut dyn Iterator<Item = Name>) {
        if let Miss::NotFound { within, .. } = miss {
            let mut causes = Vec::new();
            for (place, _) in self.searched_scopes(*within) {
                causes.extend(self.wildcards(place).iter().filter_map(|wildcard| wildcard.target.clone()?.err()));
            }
            if !causes.is_empty() {
                return causes.iter().for_each(|cause| self.report_as_is(cause, &mut std::iter::empty()));
            }
        }
        self.report_as_is(miss, nearby);
    }

    pub(crate) fn report_as_is(&self, miss: &Miss, nearby: &mut dyn Iterator<Item = Name>) {
        match miss {
            Miss::NotFound { within, name, wanted } => self.report_not_found(*within, *name, *wanted, nearby),
            Miss::Clash { name, found } => self.report_clash(*name, found),
            Miss::Worded(diagnostic) => self.report_once(Diagnostic::clone(diagnostic)),
        }
    }

    pub(crate) fn report_duplicate(&self, first: DefId, second: DefId) {
        let (first, second) = (self.def(first), self.def(second));
        self.report_once(duplicate(Ident { name: second.name, span: second.span }, first.span, "defined"));
    }

    /// Every scope that a look-up has been through.
    pub(crate) fn searched_scopes(&self, within: Within) -> Vec<(Place, View)> {
        match within {
            Within::Scope(place) => self.with_wildcard_targets(self.scope_chain(place)),
            Within::Def(owner) => {
                self.with_wildcard_targets(self.scope_owner(owner).map(|owner| (self.open(owner), View::Everything)))
            }
        }
    }

    /// A definition as a user would write it from anywhere.
    pub(crate) fn shown_path(&self, def: DefId) -> String {
        let names = self.ancestry(def).map(|def| self.def(def).name.as_str());
        let mut names: Vec<_> = names.filter(|name| !name.is_empty()).collect();
        names.reverse();
        names.join("::")
    }

    pub(crate) fn report_once(&self, diagnostic: Diagnostic) {
        if self.misses.borrow_mut().reported.insert((diagnostic.code, diagnostic.labels[0].span)) {
            self.report(diagnostic);
        }
    }

    fn report_not_found(&self, within: Within, name: Ident, wanted: Wanted, nearby: &mut dyn Iterator<Item = Name>) {
        if self.misses.borrow().reported.contains(&(Code::UnresolvedName, name.span)) {
            return;
        }
        let scopes = self.searched_scopes(within);
        let mut files = scopes.iter().filter_map(|(place, _)| self.file_of(self.owner(*place)));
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
            Within::Def(owner) if name.name == "*" => format!("`{}` has no names to import", self.def(owner).name),
            Within::Def(owner) if self.def(owner).kind == DefKind::Module => {
                format!("cannot find {what}`{}` in `{}`", name.name, self.shown_path(owner))
            }
            Within::Def(owner) => format!("cannot find {what}`{}` in `{}`", name.name, self.def(owner).name),
            Within::Scope(_) => format!("cannot find {what}`{}`", name.name),
        };
        let mut diagnostic = Diagnostic::error(Code::UnresolvedName, message).label(name.span, "not found");
        if self.misses.borrow().reported.len() < ERRORS_WITH_ADVICE {
            diagnostic = self.advise(diagnostic, within, name, wanted, nearby);
        }
        self.report_once(diagnostic);
    }

    /// The error, if the name is there but is not `pub`.
    fn private(&self, within: Within, scopes: &[(Place, View)], name: Ident, wanted: Wanted) -> Option<Diagnostic> {
        let is_by_path = matches!(within, Within::Def(_));
        let candidates = scopes.iter().filter(|(place, _)| is_by_path || !place.package.is_builtin());
        let (place, def) = candidates
            .flat_map(|(place, _)| wanted.namespaces().iter().map(|it| (*place, *it)))
            .find_map(|(place, namespace)| {
                let defs = self.with_items(place, |items| items.defined(namespace, name.name).to_vec());
                Some((place, defs.into_iter().find(|def| !self.def(*def).public)?))
            })?;
        let def = self.def(def);
        let is_wanted_kind = match wanted {
            Wanted::Variant => false,
            Wanted::Constant => def.kind == DefKind::Const,
            _ => true,
        };
        let is_foreign = !matches!(within, Within::Scope(user) if user.package == place.package);
        let package = self.packages.borrow()[place.package].name;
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
        let scope = |def| self.site(def).map(|(_, site)| (def.package, site.items, self.def(def).parent));
        if scope(first).is_some() && scope(first) == scope(second) && self.def(first).name == self.def(second).name {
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
            let (span, path) = (self.def(def).span, self.shown_path(def));
            diagnostic = diagnostic.label(if span.start == span.end { name.span } else { span }, format!("`{path}`"));
        }
        self.report_once(diagnostic);
    }

    pub(crate) fn may_have_lost(&self, file: &LoadedFile, name: Name) -> bool {
        if file.errors.is_empty() {
            return false;
        }
        let id = file.ast.span.file;
        let losses = self.misses.borrow_mut().losses.entry(id).or_insert_with(|| Rc::new(self.losses(file))).clone();
        match &*losses {
            Losses::Any => true,
            Losses::Among(names) => names.contains(&name),
        }
    }

    /// A word that was parsed as a use of a name, on a line with no error, is no lost definition. Any other may be.
    fn losses(&self, file: &LoadedFile) -> Losses {
        let source = self.sources.file(file.ast.span.file);
        let text = source.text.as_deref().unwrap_or_default();
        let is_lost_wildcard = |item: &ast::Item| {
            let lost = text.get(item.span.start as usize..item.span.end as usize).unwrap_or_default();
            matches!(item.kind, ast::ItemKind::Error) && lost.contains("use") && lost.contains('*')
        };
        if file.ast.root.items.is_empty() || file.ast.nodes.items.values().any(is_lost_wildcard) {
            return Losses::Any;
        }
        let line = |offset| source.line_starts.partition_point(|start| *start <= offset);
        let damaged_lines: FxHashSet<usize> = file.errors.iter().map(|error| line(error.start)).collect();
        let mut uses = FxHashSet::default();
        for item in &file.ast.root.items {
            walk::descend(&file.ast, Node::Item(*item), &mut |node| {
                let segments = walk::path_in(&file.ast, node).into_iter().flat_map(|path| &path.segments);
                let starts = segments.map(|segment| segment.name.span.start);
                uses.extend(starts.filter(|start| !damaged_lines.contains(&line(*start))));
                true
            });
        }
        let mut names = FxHashSet::default();
        let mut offset = 0;
        let is_separator = |character: char| !character.is_alphanumeric() && character != '_';
        for piece in text.split_inclusive(is_separator) {
            if !uses.contains(&offset) {
                names.insert(Name::from(piece.trim_end_matches(is_separator)));
            }
            offset += piece.len() as u32;
        }
        Losses::Among(names)
    }
}

impl Wanted {
    pub fn namespaces(self) -> &'static [Namespace] {
        match self {
            Self::Anything => &Namespace::ALL,
            Self::Qualifier => &[Namespace::Modules, Namespace::Types],
            Self::Type => &[Namespace::Types],
            Self::Value => &[Namespace::Functions, Namespace::Variables],
            Self::Variant | Self::Constant => &[Namespace::Variables],
        }
    }
}

/// The error for a name that is `verb` (defined, bound, given) twice.
pub(crate) fn duplicate(second: Ident, first: Span, verb: &str) -> Diagnostic {
    Diagnostic::error(Code::DuplicateDefinition, format!("`{}` is {verb} twice", second.name))
        .label(second.span, format!("{verb} again here"))
        .label(first, format!("first {verb} here"))
        .help("rename or remove one of them")
}
