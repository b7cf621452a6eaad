//! Solving one instance to the end, and reading its types and callees out.

use std::rc::Rc;

use dino_hir::{Call, Instance, InstanceId, InstanceKind, Role, Ty, TypedBody};
use dino_nir::{DefId, ExprKind};
use rustc_hash::FxHashMap;

use super::{Edge, Key};
use crate::context::Infer;
use crate::items::{Member, SignatureTerms};
use crate::solve::{Failure, FrameId, Origin, ParamValues, Purpose, Site, Target};
use crate::types::{Placement, Term, Terms};

impl Infer<'_> {
    pub(super) fn instance(&mut self, id: InstanceId) -> Rc<Instance> {
        if let Some(instance) = &self.instances.record(id).instance {
            return instance.clone();
        }
        let instance = match self.instances.key(id).clone() {
            Key::Item(def, terms, constants) => self.item_instance(id, def, terms, constants),
            Key::Constructor(ty, index) => {
                let params = self.fields_of(ty).swap_remove(index as usize).iter().map(|(_, ty)| ty.to_ty()).collect();
                Instance { type_args: Vec::new(), params, result: ty.to_ty(), kind: InstanceKind::Constructor(index) }
            }
            Key::Derived(protocol, ty) => self.derived_instance(id, protocol, ty),
        };
        self.instances.record(id).instance.insert(Rc::new(instance)).clone()
    }

    /// Solves the top frame to the end, and gives what is still open its default.
    pub(super) fn conclude(&mut self, id: FrameId) {
        self.finish(id);
        let first = self.frame().first_node;
        for var in self.store.variables_since(first) {
            if !self.store.settle(var) {
                self.store.bind_never(var);
            }
        }
    }

    /// The instance that a site of a concluded frame calls.
    pub(super) fn callee(&mut self, site: &Site) -> Option<InstanceId> {
        let terms: Terms = site.terms.iter().map(|term| self.grounded(*term)).collect();
        if terms.iter().any(|term| self.store.has_error(*term)) {
            self.note_failed_call(&site.target, terms);
            return None;
        }
        match &site.target {
            Target::Item(def, constants) => Some(self.instances.intern(Key::Item(*def, terms, constants.clone()))),
            Target::Constructor(index) => Some(self.instances.intern(Key::Constructor(terms[0], *index))),
            Target::Numeric(name) => self.numeric_method(name, &terms),
            Target::Protocol(protocol) => self.protocol_instance(*protocol, terms[0]),
            Target::Lang(item) => self.lang_instance(*item, &terms),
            Target::Failed => None,
        }
    }

    pub(super) fn grounded(&mut self, term: Term) -> Term {
        self.store.ground(term).unwrap_or(Term::ERROR)
    }

    fn item_instance(&mut self, id: InstanceId, def: DefId, terms: Terms, constants: ParamValues) -> Instance {
        let written = self.written(def);
        let signature = SignatureTerms { terms, generic_count: written.generics };
        let Some(used) = written.has_body.then(|| self.finished_scheme(def)).flatten() else {
            signature.terms.iter().for_each(|ty| self.note_type(*ty));
            let failures = self.check_foreign(def, &signature).into_iter().map(|it| Failure::new(def, it)).collect();
            let record = self.instances.record(id);
            (record.failures, record.is_generic) = (failures, !written.is_fixed());
            return with_signature(&signature, InstanceKind::Extern(def));
        };
        let frame = self.open_frame(Purpose::Ground);
        self.frame().subject = Some((def, constants));
        let placement = self.apply_requirements(&used, &signature.terms);
        self.conclude(frame);
        let mut sites: FxHashMap<DefId, Vec<Site>> = FxHashMap::default();
        let shared = used.scheme.sites.iter().map(|site| site.clone().map_terms(|term| placement.of(term)));
        for site in shared.chain(std::mem::take(&mut self.frame().sites)) {
            sites.entry(site.at.item).or_default().push(site);
        }
        // No value has the type `never`, so the body does not run, and needs nothing of its other arguments either.
        let cannot_run = used.member().is_generic() && signature.params().contains(&Term::NEVER);
        // The other members of a cycle have just been solved too, at the types that this one uses them at.
        for member in used.scheme.members.iter().filter(|member| member.def != def && !cannot_run) {
            let terms: Terms = member.signature.terms.iter().map(|term| self.grounded(placement.of(*term))).collect();
            let other = self.instances.intern(Key::Item(member.def, terms.clone(), ParamValues::default()));
            if self.instances.record(other).instance.is_none() {
                let kind = self.read_body(other, member, placement, sites.remove(&member.def).unwrap_or_default());
                let signature = SignatureTerms { terms, ..member.signature };
                self.instances.record(other).instance = Some(Rc::new(with_signature(&signature, kind)));
            }
        }
        let kind = self.read_body(id, used.member(), placement, sites.remove(&def).unwrap_or_default());
        self.check_type_size(Origin::at_item(def, self.names.def(def).span));
        let failures = self.close_frame().failures;
        let record = self.instances.record(id);
        record.failures.extend(failures);
        if cannot_run {
            (record.callees, record.failures) = Default::default();
        }
        with_signature(&signature, kind)
    }

    fn read_body(&mut self, id: InstanceId, member: &Member, placement: Placement, sites: Vec<Site>) -> InstanceKind {
        let tables = &member.tables;
        let mut read = |term: &Term| {
            let ty = self.grounded(placement.of(*term));
            self.note_type(ty);
            ty.to_ty()
        };
        let mut body = TypedBody {
            body: member.body.clone(),
            exprs: tables.exprs.values().map(&mut read).collect(),
            pats: tables.pats.values().map(&mut read).collect(),
            locals: tables.locals.values().map(&mut read).collect(),
            tested: tables.tested.iter().map(|(written, ty)| (*written, read(ty))).collect(),
            dead: tables.guards.iter().filter(|(_, guard)| read(guard) != Term::LIVE.to_ty()).map(|it| it.0).collect(),
            keeps_miss: tables.keeps_miss.clone(),
            calls: FxHashMap::default(),
        };
        let mut failures = Vec::new();
        for check in &tables.checks {
            let diagnostic = self.run_check(check, member, &|term| placement.of(term));
            failures.extend(diagnostic.flatten().map(|diagnostic| Failure::new(member.def, diagnostic)));
        }
        let callees = self.read_calls(&mut body, sites, &mut failures);
        let record = self.instances.record(id);
        (record.callees, record.failures, record.is_generic) = (callees, failures, member.is_generic());
        InstanceKind::Body(member.def, Box::new(body))
    }

    fn read_calls(&mut self, body: &mut TypedBody, mut sites: Vec<Site>, failures: &mut Vec<Failure>) -> Vec<Edge> {
        // A later record of a site replaces an earlier one.
        sites.reverse();
        sites.sort_by_key(|site| (site.at.expr, site.how.role));
        sites.dedup_by_key(|site| (site.at.expr, site.how.role));
        let mut edges = Vec::new();
        for site in sites {
            let (Some(callee), Some(expr)) = (self.callee(&site), site.at.expr) else { continue };
            edges.push(Edge { callee, call: Some((site.at.item, site.at.span)) });
            failures.extend(self.check_callbacks(callee, &body.body, expr).map(|it| Failure::new(site.at.item, it)));
            let Some(role) = site.how.role else { continue };
            body.calls.insert((expr, role), Call { callee, swapped: site.how.swapped, negated: site.how.negated });
            // The result may have been converted on its way to a type that was expected.
            if let (Key::Item(_, terms, _), Role::Main) = (self.instances.key(callee), role)
                && matches!(body.body.code.exprs[expr].kind, ExprKind::Call { .. } | ExprKind::MethodCall { .. })
            {
                body.exprs[expr] = terms[terms.len() - 1].to_ty();
            }
        }
        edges
    }
}

fn with_signature(signature: &SignatureTerms, kind: InstanceKind) -> Instance {
    let types = |terms: &[Term]| terms.iter().map(|term| term.to_ty()).collect::<Vec<Ty>>();
    Instance {
        type_args: types(signature.generics()),
        params: types(signature.params()),
        result: signature.result().to_ty(),
        kind,
    }
}
