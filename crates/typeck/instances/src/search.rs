//! Checking every instance that some roots reach, and handing each failure to the call that can mend it.

use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_audit::{check_body, check_call, check_instance, with_missed_member};
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::Program as _;
use dino_hir::{InstanceId, InstanceKind, Protocol};
use dino_nir::{DefId, LangItem};
use dino_solver::Items as _;
use dino_solver::{CallStep, Failure, Growth, messages};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builder::Builder;
use crate::implicit::Found;
use crate::table::{Key, Solved};
use crate::{Instances, dispatch, interfaces, report};

/// How many instances of generic functions one call may lead to.
pub const MAX_INSTANCES_PER_CALL: usize = 50_000;

/// Which calls a search follows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    All,
    /// Those of generic functions: any other function has its errors reported in its own body, whoever calls it.
    Generic,
}

/// It reports each error once. Another search of the same instances reports it again.
pub struct Search<'n> {
    pub(crate) instances: Rc<Instances<'n>>,
    extent: Extent,
    /// For each instance that has been reached, the failures that its callers have to mend.
    reached: FxHashMap<InstanceId, Vec<Failure>>,
    roots: Vec<InstanceId>,
    /// The generic functions that have been checked for every use.
    audited: FxHashSet<DefId>,
    growth: Growth,
    /// The generic instances reached so far from the current call in a function that is not generic.
    reached_by_call: usize,
    /// Set when a limit is passed, until the search is back at that call.
    abandoned: bool,
    diagnostics: Vec<Diagnostic>,
    failures: Vec<Failure>,
    has_reported: bool,
}

impl<'n> Search<'n> {
    pub fn new(instances: Rc<Instances<'n>>, extent: Extent) -> Self {
        let (reached, roots, audited, growth, diagnostics, failures) = Default::default();
        Self {
            instances,
            extent,
            reached,
            roots,
            audited,
            growth,
            reached_by_call: 0,
            abandoned: false,
            diagnostics,
            failures,
            has_reported: false,
        }
    }

    pub fn reach_root(&mut self, root: InstanceId) {
        self.roots.push(root);
        self.reach(root);
        self.abandoned = false;
        self.report_failures(self.failures_of(root));
    }

    /// All that it has started from.
    pub fn roots(&self) -> &[InstanceId] {
        &self.roots
    }

    /// Whether it has found an error in an instance.
    pub fn has_reported(&self) -> bool {
        self.has_reported
    }

    pub fn has_audited(&self, function: DefId) -> bool {
        self.audited.contains(&function)
    }

    /// What has been found since the last call, with the errors of the items that have been read meanwhile.
    pub fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        report::diagnostics(&self.instances, std::mem::take(&mut self.diagnostics), std::mem::take(&mut self.failures))
    }

    /// Gives what has been found. If it has followed every call and found nothing, later searches skip all that it
    /// reached.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        if self.extent == Extent::All && !self.has_reported {
            self.reached.keys().for_each(|id| self.instances.builder().table.note_sound(*id));
        }
        self.take_diagnostics()
    }

    pub(crate) fn reach_found(&mut self, found: Found) -> Option<InstanceId> {
        found.inspect(|root| self.reach_root(*root)).map_err(|failures| self.report_failures(failures)).ok()
    }

    pub fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        self.diagnostics.extend(diagnostics);
        self.has_reported |= !self.diagnostics.is_empty();
    }

    /// Reports the errors that a function's body has whatever its types, and gives their places.
    pub(crate) fn audit_for_every_use(&mut self, def: DefId) -> Vec<Span> {
        self.audited.insert(def);
        let inferred = self.instances.catalog.inferred(&mut self.instances.solver(), def);
        let found = inferred
            .map(|inferred| check_body(&*self.instances, &inferred.general_body(self.instances.names())))
            .unwrap_or_default();
        let places = found.iter().map(|diagnostic| diagnostic.labels[0].span).collect();
        self.report(found);
        places
    }

    fn report_failures(&mut self, failures: Vec<Failure>) {
        self.has_reported |= !failures.is_empty();
        self.failures.extend(failures);
    }

    fn failures_of(&self, id: InstanceId) -> Vec<Failure> {
        self.reached.get(&id).cloned().unwrap_or_default()
    }

    fn reach(&mut self, id: InstanceId) {
        if self.abandoned || self.reached.contains_key(&id) || self.instances.builder().table.is_sound(id) {
            return;
        }
        self.reached.insert(id, Vec::new());
        if self.instances.is_checked_earlier(id) {
            return;
        }
        let Some((def, size)) = measure(&self.instances.builder(), id) else { return self.reach_callees(id) };
        self.reached_by_call += 1;
        let is_too_many = self.reached_by_call > MAX_INSTANCES_PER_CALL;
        if let Some(entered) = (!is_too_many).then(|| self.growth.enter(def, size)).flatten() {
            deep(|| self.reach_callees(id));
            return self.growth.leave(entered);
        }
        let item = self.instances.names().def(def);
        let diagnostic =
            if is_too_many { too_many_instances(item.span) } else { messages::endless(item.name, item.span) };
        self.reached.insert(id, vec![Failure::new(def, diagnostic)]);
        self.abandoned = true;
    }

    fn reach_callees(&mut self, id: InstanceId) {
        let solved = self.instances.builder().solved(id);
        let mut failures = self.audit(id, &solved);
        failures.extend_from_slice(&solved.failures);
        let reached_before = self.reached_by_call;
        for (position, &callee) in solved.instance.callees.iter().enumerate() {
            if self.is_left_alone(callee) {
                continue;
            }
            if !solved.is_generic {
                (self.reached_by_call, self.abandoned) = (0, false);
            }
            deep(|| self.reach(callee));
            let InstanceKind::Body(caller, body) = &solved.instance.kind else {
                let explain = |failure| interfaces::explain(&mut self.instances.builder(), id, callee, failure);
                failures.extend(self.failures_of(callee).into_iter().map(explain));
                continue;
            };
            let (expr, span) = solved.sites[position];
            let is_reached = self.reached.contains_key(&callee);
            let declared =
                self.instances.known(callee).or_else(|| is_reached.then(|| self.instances.signature(callee)));
            let misuse = declared.map(|it| check_call(&*self.instances, &it, body, expr));
            failures.extend(misuse.into_iter().flatten().map(|diagnostic| Failure::new(*caller, diagnostic)));
            failures.extend(
                self.failures_of(callee)
                    .iter()
                    .map(|it| through(&mut self.instances.builder(), it, *caller, span, callee)),
            );
        }
        if solved.is_generic {
            Failure::keep_distinct(&mut failures);
            self.reached.insert(id, failures);
        } else {
            (self.reached_by_call, self.abandoned) = (reached_before, false);
            self.report_failures(failures);
        }
    }

    /// The errors that the instance's types cause. One that every use would have is reported in the body instead.
    fn audit(&mut self, id: InstanceId, solved: &Solved) -> Vec<Failure> {
        let (InstanceKind::Body(def, _) | InstanceKind::Extern(def)) = solved.instance.kind else { return Vec::new() };
        for &callee in &solved.broken_callees {
            if self.instances.catalog.known_scheme(callee).is_some() {
                self.audit_for_every_use(callee);
            }
        }
        let mut found = if solved.runs { check_instance(&*self.instances, &solved.instance) } else { Vec::new() };
        if solved.is_generic && !found.is_empty() {
            let reported = self.audit_for_every_use(def);
            found.retain(|diagnostic| !reported.contains(&diagnostic.labels[0].span));
        }
        found.into_iter().map(|it| Failure::new(def, with_missed_member(&*self.instances, it, id))).collect()
    }

    fn is_left_alone(&self, callee: InstanceId) -> bool {
        self.extent == Extent::Generic
            && (self.instances.item_of(callee))
                .is_some_and(|(def, _)| !self.instances.catalog.is_generic(&mut self.instances.solver(), def))
    }
}

/// The function or type that the instance is of, and the size of its types.
pub(crate) fn measure(builder: &Builder, id: InstanceId) -> Option<(DefId, usize)> {
    let store = &builder.solver.store;
    match &builder.table.key(id).0 {
        Key::Item(def, terms, _) => Some((*def, terms.iter().map(|term| store.weight(*term)).sum())),
        Key::Derived(_, ty, _) => Some((builder.solver.lang.def_of(store.head(*ty)?)?, store.weight(*ty))),
        Key::Implementation(from, to, _) => Some((store.as_interface(*to)?, store.weight(*from) + store.weight(*to))),
        Key::Constructor(..) | Key::Dispatch(..) | Key::Virtual(..) => None,
    }
}

fn through(builder: &mut Builder, failure: &Failure, caller: DefId, span: Span, callee: InstanceId) -> Failure {
    let call = CallStep { span, caller, callee: shown_name(builder, callee) };
    match builder.table.key(callee).0.clone() {
        Key::Item(def, terms, _) => failure.through(&mut builder.solver, call, Some(def), &terms),
        Key::Implementation(..) if let Some(placed) = interfaces::place(builder, failure, call) => placed,
        _ => failure.through(&mut builder.solver, call, None, &[]),
    }
}

/// A helper of `prim` goes by the name of the user's method that it calls.
fn shown_name(builder: &Builder, id: InstanceId) -> Name {
    match &builder.table.key(id).0 {
        Key::Item(def, ..) | Key::Virtual(def, _) => match builder.solver.names.def(*def).lang {
            Some(LangItem::ToStrByWriting | LangItem::WriteByToStr) => Protocol::ToStr.method().into(),
            Some(LangItem::MapFind | LangItem::MapInsert | LangItem::SetInsert | LangItem::AbsorbOwnHash) => {
                Protocol::Hash.method().into()
            }
            _ => builder.solver.name_of(*def),
        },
        Key::Derived(Protocol::HashInto, ..) => Protocol::Hash.method().into(),
        Key::Derived(protocol, ..) => protocol.method().into(),
        Key::Dispatch(dispatch, _) => dispatch::name(&builder.solver, dispatch),
        Key::Implementation(..) => Protocol::ToStr.method().into(),
        Key::Constructor(..) => Name::default(),
    }
}

fn too_many_instances(span: Span) -> Diagnostic {
    let message = format!("one call leads to more than {MAX_INSTANCES_PER_CALL} instances of generic functions");
    Diagnostic::error(Code::InstantiationLimit, message)
        .label(span, "this is used at very many types")
        .help("use fewer distinct types, for example by wrapping the values in one `enum`")
}
