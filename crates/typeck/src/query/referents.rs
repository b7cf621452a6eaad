//! Which field, method or overload each name in a body means.

use dino_arena::Name;
use dino_diagnostics::Span;
use dino_hir::{InstanceKind, Role};
use dino_nir::{Code, Constructor, DefId, ExprId, ExprKind, Ident, PatKind};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Referent, Subject};
use crate::context::Infer;
use crate::solve::{Purpose, Target};
use crate::types::Term;

/// A body with the types and callees of its scheme, or of one instance.
struct Typed<'a> {
    item: DefId,
    code: &'a Code,
    type_of: &'a dyn Fn(Subject) -> Term,
    callees: FxHashMap<ExprId, DefId>,
}

type Found = IndexSet<(Span, Referent)>;

impl Infer<'_> {
    pub(super) fn referents(&mut self, item: DefId) -> Vec<(Span, Referent)> {
        let Some(used) = self.written(item).has_body.then(|| self.finished_scheme(item)).flatten() else {
            return Vec::new();
        };
        let (scheme, member, mut found) = (&used.scheme, used.member(), Found::new());
        let instances = if member.is_generic() { self.uses_of(item) } else { Vec::new() };
        let code = &member.body.code;

        self.open_frame(Purpose::Header);
        let placement = self.store.place(&scheme.shape, scheme.shape.node_count());
        let sites = scheme.sites.iter().filter(|site| site.at.item == item && site.how.role == Some(Role::Main));
        let callees = sites.filter_map(|site| match site.target {
            Target::Item(callee, _) => Some((site.at.expr?, callee)),
            _ => None,
        });
        let type_of = &|subject: Subject| placement.of(subject.in_scheme(member));
        self.find_referents(&Typed { item, code, type_of, callees: callees.collect() }, &mut found);

        for instance in instances {
            let InstanceKind::Body(_, body) = &instance.kind else { continue };
            let calls = body.calls.iter().filter(|((_, role), _)| *role == Role::Main);
            let callees = calls.filter_map(|((expr, _), call)| Some((*expr, self.item_of(call.callee)?))).collect();
            let type_of = &|subject: Subject| subject.in_instance(&instance).unwrap_or(Term::ERROR);
            self.find_referents(&Typed { item, code, type_of, callees }, &mut found);
        }
        self.close_frame();
        Vec::from_iter(found)
    }

    /// A resolved type without its nil, which is the mistake of a line that is being written more often than not.
    pub(super) fn receiver_type(&mut self, ty: Term) -> Term {
        let members = self.store.members(ty);
        let ty = if let ([only], true) = (&members.known[..], members.open.is_empty()) { *only } else { ty };
        self.store.as_literal(ty).map_or(self.store.resolve(ty), |types| Term::number(types.preferred()))
    }

    fn find_referents(&mut self, typed: &Typed, found: &mut Found) {
        for (id, expr) in typed.code.exprs.iter() {
            let chosen = typed.callees.get(&id).copied();
            let named = match expr.kind {
                ExprKind::Call { callee, .. } => &typed.code.exprs[callee],
                _ => expr,
            };
            match (&named.kind, &expr.kind) {
                (ExprKind::Functions { .. }, _) => found.extend(chosen.map(|def| (named.span, Referent::Item(def)))),
                (ExprKind::Member { name, .. }, _) => found.extend(chosen.map(|def| (name.span, Referent::Item(def)))),
                (_, ExprKind::Field { base, name } | ExprKind::MethodCall { receiver: base, name, .. }) => {
                    let ty = self.receiver_type((typed.type_of)(Subject::Expr(*base)));
                    let referents =
                        match (chosen.filter(|def| self.name_of(*def) == name.name), self.field(ty, name.name)) {
                            (Some(method), _) => vec![Referent::Item(method)],
                            (None, Some(field)) => vec![field],
                            // The call has an error, or its overload waits for the caller.
                            (None, None) => self.own_methods(ty, name.name, typed.item).map(Referent::Item).collect(),
                        };
                    found.extend(referents.into_iter().map(|referent| (name.span, referent)));
                }
                (_, ExprKind::Construct { constructor, fields }) => {
                    found.extend(self.named_fields(Some(*constructor), (typed.type_of)(Subject::Expr(id)), fields));
                }
                _ => {}
            }
        }
        for (id, pat) in typed.code.pats.iter() {
            if let PatKind::Fields { constructor, fields, .. } = &pat.kind {
                found.extend(self.named_fields(*constructor, (typed.type_of)(Subject::Pat(id)), fields));
            }
        }
    }

    /// The methods of a name that a resolved type has, if it is known.
    pub(super) fn own_methods(&mut self, ty: Term, name: Name, item: DefId) -> impl Iterator<Item = DefId> + use<> {
        let is_known = self.store.head(ty).is_some() && ![Term::ERROR, Term::NEVER].contains(&ty);
        let mut methods = if is_known { self.methods_of(ty, name, item) } else { Default::default() };
        methods.retain(|method| self.extends(*method, ty));
        methods.into_iter()
    }

    fn named_fields<T>(
        &mut self,
        constructor: Option<Constructor>,
        ty: Term,
        fields: &[(Ident, T)],
    ) -> Vec<(Span, Referent)> {
        let referent = |(name, _): &(Ident, T)| match constructor {
            Some(Constructor::Variant(path)) => Some((name.span, Referent::Field(path.def, name.name))),
            _ => Some((name.span, self.field(self.store.resolve(ty), name.name)?)),
        };
        fields.iter().filter_map(referent).collect()
    }

    fn field(&mut self, ty: Term, name: Name) -> Option<Referent> {
        let owner = self.lang.def_of(self.store.head(ty)?)?;
        self.data(owner).struct_fields()?.contains_key(&name).then_some(Referent::Field(owner, name))
    }
}
