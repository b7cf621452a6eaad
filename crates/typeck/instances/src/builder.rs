//! Solving one instance to the end, and reading its types and callees out.

use std::rc::Rc;

use dino_hir::{Definition, Implementations, Instance, InstanceId, InstanceKind, Role, Ty, TyKind};
use dino_items::{Catalog, Inferred};
use dino_nir::{Def, DefId, ExprKind};
use dino_solver::{
    Edition, Operation, Origin, ParamValues, Purpose, SignatureTerms, Site, Solver, Target, apply_requirements, ending,
    parameters,
};
use dino_types::{Head, Placement, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ground::GroundTypes;
use crate::implicit::ImplicitCalls;
use crate::table::{Key, Solved, Table};
use crate::{conversions, dispatch, ground, implicit, interfaces, reflection};

pub struct Builder<'n> {
    pub catalog: Rc<Catalog<'n>>,
    pub solver: Solver<'n>,
    pub table: Table,
    pub types: GroundTypes,
    pub implicit: ImplicitCalls,
    pub texts: interfaces::Texts,
    /// Those of the code whose conversions are being decided.
    pub implementations: Implementations,
}

impl Builder<'_> {
    pub fn solved(&mut self, id: InstanceId) -> Rc<Solved> {
        if let Some(solved) = self.table.solved(id) {
            return solved;
        }
        let solved = match self.table.key(id).0.clone() {
            Key::Item(def, terms, constants) => self.solve_item(def, terms, constants),
            Key::Virtual(method, terms) => interfaces::virtual_method(self, method, terms),
            Key::Implementation(from, to, item) => interfaces::implement(self, from, to, item),
            Key::Derived(protocol, ty, _) if self.solver.store.is_interface(ty) => {
                interfaces::virtual_text(&self.solver, protocol, ty)
            }
            Key::Derived(protocol, ty, met) => implicit::derive(self, protocol, ty, met),
            Key::Dispatch(operation, terms) => dispatch::solve(self, &operation, &terms),
            Key::Constructor(ty, index) => {
                let params = ground::fields_of(&mut self.solver, ty).swap_remove(index as usize);
                let (params, kind) = (params.into_iter().map(|(_, ty)| ty).collect(), InstanceKind::Constructor(index));
                Solved::plain(
                    Instance { type_args: Vec::new(), params, result: ty.to_ty(), kind, callees: Vec::new() },
                    false,
                )
            }
        };
        self.table.keep(id, solved)
    }

    pub fn intern(&mut self, key: Key) -> InstanceId {
        let edition = self.edition_of(&key);
        self.table.intern(key, edition)
    }

    /// Whether it is an `index` that is marked `#[miss]`, or only chooses among such.
    pub fn can_miss(&mut self, id: InstanceId) -> bool {
        match &self.table.key(id).0 {
            Key::Item(def, ..) | Key::Virtual(def, _) => self.catalog.names.header(*def).kind.can_miss(),
            Key::Dispatch(dispatch, _) if matches!(dispatch.operation, Operation::Call { .. }) => {
                self.solved(id).instance.callees.iter().all(|callee| self.can_miss(*callee))
            }
            _ => false,
        }
    }

    /// The instance that a site of a concluded frame calls, unless there is an error in its types.
    pub fn callee(&mut self, site: &Site) -> Option<InstanceId> {
        let terms: Terms = site.terms.iter().map(|term| self.solver.store.grounded(*term)).collect();
        let errors = terms.iter().position(|term| self.solver.store.has_error(*term));
        match &site.target {
            Target::Item(def, _) if dino_solver::interfaces::owner_of(self.catalog.names, *def).is_some() => {
                errors.is_none().then(|| self.intern(Key::Virtual(*def, terms)))
            }
            // With an error in its result alone, it still tells at which types the function is used.
            Target::Item(def, constants) if errors.is_none_or(|first| first + 1 == terms.len()) => {
                // Nothing has been asked about a call whose types were all known.
                let may_widen = site.how.may_widen && errors.is_none();
                let wider =
                    may_widen.then(|| self.solver.aside(|it| parameters::widened(it, *def, &terms, site.at.span)));
                let terms = wider.flatten().unwrap_or(terms);
                Some(self.intern(Key::Item(*def, terms, constants.clone()))).filter(|_| errors.is_none())
            }
            _ if errors.is_some() => None,
            Target::Constructor(index) => Some(self.intern(Key::Constructor(terms[0], *index))),
            Target::Binary(op) => implicit::binary_of_numbers(self, *op, &terms),
            Target::Unary(op) => implicit::method_of_numbers(self, op.method(), &terms),
            Target::Protocol(protocol) => implicit::protocol_method(self, *protocol, terms[0]).ok(),
            Target::Derived(protocol) => implicit::derived_method(self, *protocol, terms[0]),
            Target::Compared => Some(implicit::comparison_in_union(self, terms[0], &terms[1..])),
            Target::Lang(item) => implicit::lang_function(self, *item, &terms),
            Target::Dispatch(dispatch) => Some(self.intern(Key::Dispatch(dispatch.clone(), terms))),
            Target::Implementation => Some(self.intern(Key::Implementation(terms[0], terms[1], site.at.item))),
            Target::Item(..) | Target::Failed => None,
        }
    }

    /// Generic code sees the members that the modules of its item and its types have now. Other code has chosen its
    /// callees once and for all.
    fn edition_of(&mut self, key: &Key) -> Edition {
        let (names, inputs) = (self.catalog.names, &self.catalog.inputs);
        let (mut edition, mut pending) = match key {
            _ if inputs.newest_edition() == Edition::default() => return Edition::default(),
            Key::Item(def, terms, _) if self.catalog.is_generic(&mut self.solver, *def) => {
                (inputs.edition_around(names, *def), terms.to_vec())
            }
            Key::Derived(_, ty, _) => (Edition::default(), vec![*ty]),
            Key::Dispatch(..) | Key::Implementation(..) => return inputs.newest_edition(),
            Key::Item(..) | Key::Constructor(..) | Key::Virtual(..) => return Edition::default(),
        };
        let mut seen = FxHashSet::default();
        while let Some(ty) = pending.pop() {
            if let Some(Head::Named(def)) = self.solver.store.head(ty) {
                edition = edition.max(inputs.edition_around(names, def));
            }
            pending.extend(self.solver.store.args(ty).iter().filter(|arg| seen.insert(**arg)));
        }
        edition
    }

    fn solve_item(&mut self, def: DefId, terms: Terms, constants: ParamValues) -> Solved {
        let written = self.solver.written(def);
        let signature = SignatureTerms { terms, generic_count: written.generics };
        let Some(inferred) = self.catalog.inferred(&mut self.solver, def) else {
            signature.terms.iter().for_each(|ty| self.types.validate(&self.catalog, &mut self.solver, *ty));
            if let Some(intrinsic) = written.reflection {
                return reflection::solve(self, def, intrinsic, &signature);
            }
            return Solved::plain(instance(&signature, InstanceKind::Extern(def), Vec::new()), !written.is_fixed());
        };
        let frame = self.solver.open_frame(Purpose::Ground);
        let placement = apply_requirements(&mut self.solver, &inferred.scheme, &signature.terms, constants);
        ending::conclude(&mut self.solver, frame);
        let mut sites: FxHashMap<DefId, Vec<Site>> = FxHashMap::default();
        for site in std::mem::take(&mut self.solver.agenda.top_mut().sites) {
            sites.entry(site.at.item).or_default().push(site);
        }
        let runs = !(inferred.scheme.is_generic() && signature.params().contains(&Term::NEVER));
        // The other members of a cycle have just been solved too, at the types that this one uses them at.
        for &other in inferred.group.iter().filter(|other| **other != def && runs) {
            let Some(member) = self.catalog.inferred(&mut self.solver, other) else { continue };
            let signature = member.scheme.signature.map_terms(|term| self.solver.store.grounded(placement.of(term)));
            let id = self.intern(Key::Item(other, signature.terms.clone(), ParamValues::default()));
            if self.table.solved(id).is_none() {
                let solved = self.read(&member, &signature, placement, sites.remove(&other).unwrap_or_default(), true);
                self.table.keep(id, solved);
            }
        }
        let solved = self.read(&inferred, &signature, placement, sites.remove(&def).unwrap_or_default(), runs);
        self.solver.check_type_size(Origin::at_item(def, self.catalog.names.def(def).span));
        let failures = self.solver.close_frame().failures;
        Solved { failures: if runs { failures } else { Vec::new() }, ..solved }
    }

    /// `found` are the sites whose callees depend on this use.
    fn read(
        &mut self,
        inferred: &Inferred,
        signature: &SignatureTerms,
        placement: Placement,
        found: Vec<Site>,
        runs: bool,
    ) -> Solved {
        let mut body = inferred.tables.typed(self.catalog.names.body(inferred.scheme.def), |term| {
            let ty = self.solver.store.grounded(placement.of(term));
            self.types.validate(&self.catalog, &mut self.solver, ty);
            ty
        });
        // A later record of a site replaces an earlier one.
        let shared = inferred.sites.iter().map(|site| site.clone().map_terms(|term| placement.of(term)));
        let mut all: Vec<Site> = shared.chain(found).rev().collect();
        let converted = interfaces::take_implementations(self, &mut all);
        all.sort_by_key(|site| (site.at.expr, site.how.role));
        all.dedup_by_key(|site| (site.at.expr, site.how.role));
        let (mut callees, mut sites, mut broken_callees) = (Vec::new(), Vec::new(), Vec::new());
        for site in all {
            let (Some(callee), Some(expr)) = (self.callee(&site), site.at.expr) else {
                broken_callees.extend(if let Target::Item(def, _) = site.target { Some(def) } else { None });
                continue;
            };
            if runs {
                callees.push(callee);
                sites.push((expr, site.at.span));
            }
            let Some(role) = site.how.role else { continue };
            body.calls
                .insert((expr, role), dino_hir::Call { callee, swapped: site.how.swapped, negated: site.how.negated });
            // The result may have been converted on its way to a type that was expected.
            if let ((Key::Item(_, terms, _) | Key::Virtual(_, terms), _), Role::Main) = (self.table.key(callee), role)
                && matches!(body.body.code.exprs[expr].kind, ExprKind::Call { .. } | ExprKind::MethodCall { .. })
            {
                body.exprs[expr] = terms[terms.len() - 1].to_ty();
            }
        }
        body.implementations = converted.implementations;
        self.implementations = body.implementations.clone();
        for (implementation, span) in converted.places.into_iter().filter(|_| runs) {
            callees.push(implementation);
            sites.push((body.body.value, span));
        }
        body.conversions = conversions::record(self, &body, signature.result().to_ty());
        let instance = instance(signature, InstanceKind::Body(inferred.scheme.def, Box::new(body)), callees);
        Solved { sites, broken_callees, runs, ..Solved::plain(instance, inferred.scheme.is_generic()) }
    }
}

impl conversions::Ground for Builder<'_> {
    fn kind(&mut self, ty: Ty) -> TyKind {
        self.types.kind(&self.solver, Term::from_ty(ty))
    }

    fn definition(&mut self, ty: Ty) -> Rc<Definition> {
        self.types.definition(&mut self.solver, Term::from_ty(ty))
    }

    fn def(&self, def: DefId) -> Def {
        self.catalog.names.def(def)
    }

    fn is_implemented(&self, from: Ty, interface: Ty) -> bool {
        self.implementations.contains_key(&(from, interface))
    }

    fn params(&mut self, callee: InstanceId) -> Vec<Ty> {
        let types = |terms: &[Term]| terms.iter().map(|term| term.to_ty()).collect();
        match self.table.key(callee).0.clone() {
            Key::Item(def, terms, _) | Key::Virtual(def, terms) => {
                types(SignatureTerms { terms, generic_count: self.solver.written(def).generics }.params())
            }
            Key::Derived(protocol, ty, _) => types(&implicit::protocol_signature(&self.solver, protocol, ty).0),
            Key::Dispatch(dispatch, terms) => types(&terms[..dispatch.arity]),
            Key::Constructor(..) | Key::Implementation(..) => self.solved(callee).instance.params.clone(),
        }
    }
}

pub fn instance(signature: &SignatureTerms, kind: InstanceKind, callees: Vec<InstanceId>) -> Instance {
    let types = |terms: &[Term]| terms.iter().map(|term| term.to_ty()).collect::<Vec<Ty>>();
    let (type_args, params) = (types(signature.generics()), types(signature.params()));
    Instance { type_args, params, result: signature.result().to_ty(), kind, callees }
}
