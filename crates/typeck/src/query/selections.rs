//! The fields and methods that can follow `receiver.`.

use dino_arena::Name;
use dino_nir::{DefId, ExprId};

use super::{Selection, Subject};
use crate::context::Infer;
use crate::solve::{Callee, Goal, Purpose};
use crate::types::{Head, Term};

impl Infer<'_> {
    pub(super) fn selections(&mut self, item: DefId, receiver: ExprId) -> Option<Vec<Selection>> {
        let subject = Subject::Expr(receiver);
        let required = self.required_selections(item, subject)?;
        let at_calls = self.terms_at_calls(item, subject).unwrap_or_default();
        let used = self.finished_scheme(item)?;
        self.open_frame(Purpose::Header);
        let placement = self.store.place(&used.scheme.shape, used.scheme.shape.node_count());
        let own = placement.of(subject.in_scheme(used.member()));
        let types = if at_calls.is_empty() { vec![own] } else { Vec::from_iter(at_calls) };
        let mut selections: Vec<Selection> = types.into_iter().flat_map(|ty| self.selections_of(ty, item)).collect();
        self.close_frame();
        selections.extend(required);
        Some(selections)
    }

    /// What the rest of a generic function takes from a value of the same type.
    fn required_selections(&mut self, item: DefId, subject: Subject) -> Option<Vec<Selection>> {
        self.show(item, |infer, shown, spelling| {
            let ty = infer.known_type(shown, subject)?;
            let on_it =
                shown.requirements.iter().filter(|it| it.inputs.first().map(|it| infer.store.resolve(*it)) == Some(ty));
            let selections = on_it.filter_map(|requirement| match &requirement.goal {
                Goal::Field(name, _) => Some(Selection::Field(*name, spelling.spell(requirement.output()))),
                Goal::Call(call) if let Callee::Method(name) = call.callee => Some(Selection::Method(name, None)),
                _ => None,
            });
            Some(selections.collect())
        })?
    }

    fn selections_of(&mut self, ty: Term, item: DefId) -> Vec<Selection> {
        let ty = self.receiver_type(ty);
        let Some(head) = self.store.head(ty) else { return Vec::new() };
        let fields = match head {
            Head::Tuple => (0..self.store.args(ty).len()).map(|position| Name::from(&position.to_string())).collect(),
            _ => self.field_names(ty).unwrap_or_default(),
        };
        let owner = self.lang.def_of(head);
        let mut selections = Vec::new();
        for name in fields {
            if !name.starts_with('_') || owner.is_none_or(|owner| self.shares_privacy(item, owner)) {
                selections.extend(self.field_type(ty, name).map(|field| Selection::Field(name, self.spell(field))));
            }
        }
        let extensions = self.names.extension_modules(item);
        let modules = std::iter::once(self.home_module(Some(head))).chain(extensions.iter().copied().map(Some));
        let mut names: Vec<Name> = modules.flat_map(|module| self.names.member_names(module)).collect();
        names.sort_unstable();
        names.dedup();
        for name in names {
            let methods = self.own_methods(ty, name, item);
            let visible = methods.filter(|method| !name.starts_with('_') || self.shares_privacy(item, *method));
            selections.extend(visible.map(|method| Selection::Method(name, Some(method))));
        }
        if self.has_structure(ty) {
            selections.extend(["hash", "to_str"].map(|name| Selection::Method(name.into(), None)));
        }
        selections
    }
}
