//! The changes that a parallel closure plainly makes to what it shares. The program finds all others as it runs.

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{Role, TyKind, TypedBody};
use dino_nir::{Closure, DefId, ExprId, ExprKind, LangItem, LocalId, Node, PatKind, Statement};

use crate::Draft;
use crate::body::known_type;

/// The types of `prim` and `std` that have the methods below.
const COLLECTIONS: [&str; 7] = ["Builder", "Deque", "Heap", "List", "SortedMap", "map", "set"];
const CHANGING_METHODS: [&str; 24] = [
    "clear",
    "dedup",
    "extend",
    "get_or_insert",
    "get_or_insert_with",
    "insert",
    "par_sort",
    "par_sort_by_key",
    "pop",
    "pop_back",
    "pop_first",
    "pop_front",
    "pop_last",
    "push",
    "push_back",
    "push_front",
    "remove",
    "retain",
    "reverse",
    "sort",
    "sort_by",
    "sort_by_key",
    "swap",
    "truncate",
];

/// In the closures that `call` passes to `callee`, which runs them in parallel.
pub fn plain_writes(program: &dyn Draft, callee: DefId, body: &TypedBody, call: ExprId) -> Vec<Diagnostic> {
    let code = &body.body.code;
    let (ExprKind::Call { args, .. } | ExprKind::MethodCall { args, .. }) = &code.exprs[call].kind else {
        return Vec::new();
    };
    let search = Search { program, body };
    let name = program.names().def(callee).name;
    let error = |write: Write| {
        let what = if write.is_global { "a global" } else { "what it has captured" };
        Diagnostic::error(Code::SharedWrite, format!("code that runs in parallel changes {what}"))
            .label(write.span, format!("the closure of `{name}` shares this, and may only read it"))
            .help("have the closure give its result, and combine those afterwards; or count with a `parallel::Counter`")
    };
    args.iter()
        .filter_map(|&arg| search.closure_in(arg))
        .flat_map(|closure| search.writes(closure))
        .map(error)
        .collect()
}

struct Write {
    span: Span,
    is_global: bool,
}

#[derive(Clone, Copy)]
struct Search<'a> {
    program: &'a dyn Draft,
    body: &'a TypedBody,
}

impl<'a> Search<'a> {
    fn kind(self, expr: ExprId) -> &'a ExprKind {
        &self.body.body.code.exprs[expr].kind
    }

    /// One that is written here, or is the only value of the variable that is named here.
    fn closure_in(self, expr: ExprId) -> Option<&'a Closure> {
        let written = |expr| if let ExprKind::Closure(closure) = self.kind(expr) { Some(&**closure) } else { None };
        match *self.kind(expr) {
            ExprKind::Local(variable) => written(self.only_value(variable)?),
            _ => written(expr),
        }
    }

    fn only_value(self, variable: LocalId) -> Option<ExprId> {
        let code = &self.body.body.code;
        let statements =
            code.exprs.values().filter(|_| !code.locals[variable].reassigned).flat_map(|expr| {
                if let ExprKind::Block { statements, .. } = &expr.kind { &statements[..] } else { &[] }
            });
        statements.into_iter().find_map(|statement| match *statement {
            Statement::Let { pattern, value, .. } => {
                value.filter(|_| matches!(code.pats[pattern].kind, PatKind::Bind(bound) if bound == variable))
            }
            _ => None,
        })
    }

    fn writes(self, closure: &Closure) -> Vec<Write> {
        let (code, mut pending, mut found) = (&self.body.body.code, vec![closure.body], Vec::new());
        // One that gives another closure does not call it.
        pending.retain(|&body| !matches!(self.kind(body), ExprKind::Closure(_)));
        while let Some(expr) = pending.pop() {
            if self.body.dead.contains(&expr) {
                continue;
            }
            found.extend(self.changed_by(expr).and_then(|place| {
                let is_global = match *self.kind(self.root_of(place)?) {
                    ExprKind::Local(variable) if closure.captures.contains(&variable) => false,
                    ExprKind::Global(_) => true,
                    _ => return None,
                };
                Some(Write { span: code.exprs[place].span, is_global })
            }));
            code.each_child(Node::Expr(expr), |child| {
                if let Node::Expr(child) = child
                    && (!matches!(self.kind(child), ExprKind::Closure(_)) || self.runs_at_once(child, expr))
                {
                    pending.push(child);
                }
            });
        }
        found
    }

    /// Any other closure may be kept, and called once the parallel work is over.
    fn runs_at_once(self, closure: ExprId, parent: ExprId) -> bool {
        match self.kind(parent) {
            ExprKind::Block { statements, .. } => statements
                .iter()
                .any(|statement| matches!(*statement, Statement::Defer(deferred) if deferred == closure)),
            ExprKind::Call { .. } | ExprKind::MethodCall { .. } => {
                let is_lazy = self.lang_item_of(parent) == Some(LangItem::Iter);
                self.builtin_callee(parent).is_some_and(|def| !self.is_changing(def)) && !is_lazy
            }
            _ => false,
        }
    }

    /// The place that `expr` assigns, or the collection that it changes.
    fn changed_by(self, expr: ExprId) -> Option<ExprId> {
        match *self.kind(expr) {
            ExprKind::Assign { place, .. } => Some(place),
            ExprKind::MethodCall { receiver, .. } => {
                let callee = self.builtin_callee(expr)?;
                (self.is_changing(callee) && self.is_collection(receiver)).then_some(receiver)
            }
            _ => None,
        }
    }

    /// What the place is a field or an element of. A type's own `index` may give anything.
    fn root_of(self, mut place: ExprId) -> Option<ExprId> {
        loop {
            place = match *self.kind(place) {
                ExprKind::Field { base, .. } | ExprKind::Unwrap(base) => base,
                ExprKind::Index { base, .. } => {
                    let is_custom =
                        [Role::Main, Role::Store].iter().any(|&it| self.body.calls.contains_key(&(place, it)));
                    // A slice of a list is a copy.
                    let has_own_index = self.is_collection(base) && self.lang_item_of(base) != Some(LangItem::List);
                    (!is_custom || has_own_index).then_some(base)?
                }
                _ => return Some(place),
            };
        }
    }

    fn builtin_callee(self, expr: ExprId) -> Option<DefId> {
        self.program.item(self.body.calls.get(&(expr, Role::Main))?.callee).filter(|def| def.package.is_builtin())
    }

    fn is_changing(self, method: DefId) -> bool {
        CHANGING_METHODS.contains(&self.program.names().def(method).name.as_str())
    }

    fn is_collection(self, expr: ExprId) -> bool {
        let kind = known_type(self.program, self.body, expr).map(|ty| self.program.kind(ty));
        matches!(kind, Some(TyKind::Named(def, _))
            if def.package.is_builtin() && COLLECTIONS.contains(&self.program.names().def(def).name.as_str()))
    }

    fn lang_item_of(self, expr: ExprId) -> Option<LangItem> {
        self.program.lang_item(known_type(self.program, self.body, expr)?)
    }
}
