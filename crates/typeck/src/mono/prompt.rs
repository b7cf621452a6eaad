//! What a REPL asks of a checker that outlives its entries.
//!
//! Entries are items of one module, whose members can change, and their variables are globals whose types may stay
//! open for a while. Instances that can no longer be trusted are retired: their users keep them, and new code gets others.

use dino_hir::{InstanceId, Ty};
use dino_nir::{DefId, DefKind, LangItem};
use rustc_hash::FxHashSet;

use super::Key;
use crate::Checker;
use crate::context::Infer;
use crate::solve::Purpose;
use crate::types::{Head, Term};

#[derive(Default)]
pub struct Prompt {
    pub module: Option<DefId>,
    /// The instances before this one are from before the module's members last changed.
    first_current: usize,
    initialized: FxHashSet<(DefId, Term)>,
    /// The instances that reach no global but initialised ones.
    ready: FxHashSet<InstanceId>,
}

/// How far checking had come.
#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Checker<'_> {
    pub fn open_prompt(&self, module: DefId) {
        let prompt = Prompt { module: Some(module), first_current: self.mark().0, ..Prompt::default() };
        self.infer.borrow_mut().instances.prompt = prompt;
    }

    pub fn mark(&self) -> Mark {
        Mark(self.infer.borrow().instances.all.len())
    }

    /// Retires the instances that were made since `mark`, so that an error in one is found again at its next use.
    pub fn retire_since(&self, mark: Mark) {
        let instances = &mut self.infer.borrow_mut().instances;
        instances.ids_from(mark.0).for_each(|id| instances.retire(id));
        instances.implicit.clear();
    }

    /// Has generic code see, from now on, the members that the prompt's module has now.
    pub fn note_new_members(&self) {
        let infer = &mut *self.infer.borrow_mut();
        let module = infer.instances.prompt.module;
        for id in infer.instances.ids_from(infer.instances.prompt.first_current) {
            if infer.depends_on_prompt(id) {
                infer.instances.retire(id);
            }
        }
        infer.instances.prompt.first_current = infer.instances.all.len();
        infer.instances.implicit.clear();
        infer.probes = Default::default();
        infer.member_cache.retain(|(owner, _), _| *owner != module);
        infer.items.validated_modules.retain(|validated| Some(*validated) != module);
    }

    /// Whether the function or member `new` serves every use that `old` does.
    pub fn supersedes(&self, new: DefId, old: DefId) -> bool {
        let infer = &mut *self.infer.borrow_mut();
        infer.open_frame(Purpose::Header);
        let is_same_type = infer.owner_of(new).is_none() || infer.extended_head(new) == infer.extended_head(old);
        let is_constant = [new, old].iter().any(|def| infer.names.def(*def).kind == DefKind::Const);
        let supersedes = is_same_type && (is_constant || infer.accepts_no_more(old, new));
        infer.close_frame();
        supersedes
    }

    /// As [`Checker::check_items`], in a time that does not grow with what older entries reach.
    pub fn check_entered(&self, items: &[DefId]) {
        self.infer.borrow_mut().check_roots(items);
    }

    /// Checks a global's value, with `never` for what its type leaves open.
    pub fn check_value(&self, global: DefId) -> Option<InstanceId> {
        let infer = &mut *self.infer.borrow_mut();
        let found = infer.root_instance(global, &[]);
        infer.reach_root(found)
    }

    /// The generic lang function `item` at `ty`, if that type meets its requirements. Nothing is reported.
    pub fn check_lang_function(&self, item: LangItem, ty: Ty) -> Option<InstanceId> {
        let infer = &mut *self.infer.borrow_mut();
        let id = infer.lang_instance(item, &[Term::from_ty(ty)])?;
        infer.instances.reached_by_call = 0;
        infer.reach(id);
        infer.instances.abandoned = false;
        infer.instances.record(id).failures.is_empty().then_some(id)
    }

    /// Whether each use of a checked global may fill in its type.
    pub fn is_open(&self, global: DefId) -> bool {
        let infer = &mut *self.infer.borrow_mut();
        !infer.written(global).complete
            && infer.finished_scheme(global).is_some_and(|scheme| !scheme.member().signature.result().is_ground())
    }

    /// The type of a checked global, with `_` for what is open.
    pub fn spell_type_of(&self, global: DefId) -> String {
        let infer = &mut *self.infer.borrow_mut();
        infer.open_frame(Purpose::Header);
        let ty = infer.callable(global).map_or(Term::ERROR, |it| it.signature.result());
        let text = infer.spelling().spell(ty);
        infer.close_frame();
        text
    }

    /// The types at which an open global has first been used since `mark`.
    pub fn uses_since(&self, mark: Mark, global: DefId) -> Vec<Ty> {
        let infer = self.infer.borrow();
        let uses = infer.instances.ids_from(mark.0).filter_map(|id| infer.global_at(id));
        uses.filter(|(def, _)| *def == global).map(|(_, ty)| ty.to_ty()).collect()
    }

    /// Gives an open global one of the types that it can have, as if that were written.
    pub fn fix_type(&self, global: DefId, ty: Ty) {
        self.infer.borrow_mut().overwrite_type(global, Some(Term::from_ty(ty)));
    }

    /// Undoes [`Checker::fix_type`].
    pub fn reopen_type(&self, global: DefId) {
        self.infer.borrow_mut().overwrite_type(global, None);
    }

    /// The globals that the callees of `roots` reach and that have no value yet, in the order of initialisation.
    pub fn uninitialized_globals(&self, roots: &[InstanceId]) -> Vec<DefId> {
        let infer = &mut *self.infer.borrow_mut();
        let (mut pending, mut seen, mut globals) = (roots.to_vec(), FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            for edge in infer.instances.record(id).callees.clone() {
                let (global, prompt) = (infer.global_at(edge.callee), &infer.instances.prompt);
                let is_ready =
                    prompt.ready.contains(&edge.callee) || global.is_some_and(|it| prompt.initialized.contains(&it));
                if !is_ready && seen.insert(edge.callee) {
                    pending.push(edge.callee);
                    globals.extend(global.map(|(def, _)| (def, edge.callee)));
                }
            }
        }
        if globals.is_empty() {
            infer.instances.prompt.ready.extend(seen);
        }
        let (wanted, ids): (FxHashSet<DefId>, Vec<InstanceId>) = globals.into_iter().unzip();
        infer.order_globals(&ids).into_iter().filter(|global| wanted.contains(global)).collect()
    }

    pub fn note_initialized(&self, global: DefId) {
        let infer = &mut *self.infer.borrow_mut();
        let typed = infer.root_instance(global, &[]).ok().and_then(|id| infer.global_at(id));
        infer.instances.prompt.initialized.extend(typed);
    }
}

impl Infer<'_> {
    /// Whether it is an instance of generic code that can see the members of the prompt's module.
    pub(super) fn depends_on_prompt(&mut self, id: InstanceId) -> bool {
        let Some(prompt) = self.instances.prompt.module else { return false };
        self.instance(id);
        if !self.instances.record(id).is_generic {
            return false;
        }
        let is_entered =
            |def| std::iter::successors(Some(def), |def| self.names.def(*def).parent).any(|it| it == prompt);
        let mut pending = match self.instances.key(id) {
            Key::Item(def, ..) if is_entered(*def) => return true,
            Key::Item(_, terms, _) => terms.to_vec(),
            Key::Derived(_, ty) | Key::Constructor(ty, _) => vec![*ty],
        };
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if matches!(self.store.head(ty), Some(Head::Named(def)) if is_entered(def)) {
                return true;
            }
            pending.extend(self.store.args(ty).iter().filter(|arg| seen.insert(**arg)));
        }
        false
    }

    /// The global that the instance initialises, and its type.
    fn global_at(&self, id: InstanceId) -> Option<(DefId, Term)> {
        let Key::Item(_, terms, _) = self.instances.key(id) else { return None };
        Some((self.global_of(id)?, *terms.last()?))
    }
}
