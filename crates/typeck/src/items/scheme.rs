//! Inferring a body once, for all its uses: its signature, and the constraints that still wait on it.

use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic};
use dino_nir::{Body, DefId, DefKind};
use rustc_hash::FxHashMap;

use super::SignatureTerms;
use crate::context::Infer;
use crate::solve::{Constants, Constraint, FrameId, Goal, Holder, Origin, Purpose, Site};
use crate::types::{Placement, Shape, Snapshot, Term, Terms};
use crate::walk::{Rows, Tables, Walker};

/// Of a group of items that need each other's types.
pub struct Scheme {
    pub shape: Shape,
    /// The first so many nodes are all that the signatures and the requirements use.
    requirement_nodes: usize,
    pub requirements: Vec<Constraint>,
    /// The callees that are the same for every use.
    pub sites: Vec<Site>,
    pub members: Vec<Member>,
}

/// An item of a group. Its terms are nodes while the group is solved, and then those of the scheme's shape.
pub struct Member {
    pub def: DefId,
    pub signature: SignatureTerms,
    pub body: Rc<Body>,
    pub tables: Tables,
    /// The parameters that have nil among their members if the function turns out to be recursive.
    pub nil_tested: Terms,
    /// The parameters that may be used to index a tuple.
    pub index_params: Vec<u32>,
    /// The signature alone, and which parameters are variables that nothing else in it mentions.
    interface: (Shape, Rc<[bool]>),
}

#[derive(Clone)]
pub struct SchemeRef {
    pub scheme: Rc<Scheme>,
    index: usize,
}

/// A function's signature for one call.
pub struct Callable {
    pub signature: SignatureTerms,
    sole_uses: Rc<[bool]>,
    pub has_requirements: bool,
}

impl SchemeRef {
    pub fn member(&self) -> &Member {
        &self.scheme.members[self.index]
    }
}

impl Member {
    pub fn is_generic(&self) -> bool {
        !self.index_params.is_empty() || self.signature.inputs().iter().any(|term| !term.is_ground())
    }
}

impl Callable {
    pub fn is_sole_use(&self, position: usize) -> bool {
        self.sole_uses.get(position) == Some(&true)
    }
}

impl Infer<'_> {
    /// `None` if the signature could not be read.
    pub fn callable(&mut self, def: DefId) -> Option<Callable> {
        let written = self.written(def);
        if written.broken {
            return None;
        }
        if written.complete {
            let has_requirements = written.has_body && !written.shape.is_ground();
            let signature = self.instantiate_written(def);
            return Some(Callable { signature, sole_uses: written.sole_uses.clone(), has_requirements });
        }
        if let Some(scheme) = self.finished_scheme(def) {
            let (shape, sole_uses) = &scheme.member().interface;
            let signature = SignatureTerms { terms: self.store.instantiate(shape), generic_count: written.generics };
            let has_requirements = !scheme.scheme.requirements.is_empty();
            return Some(Callable { signature, sole_uses: sole_uses.clone(), has_requirements });
        }
        let (frame, signature) = self.items.unfinished.get(&def)?.clone();
        self.merge_frames(frame);
        Some(Callable { signature, sole_uses: Rc::default(), has_requirements: false })
    }

    /// Infers the item's body if that has not begun. `None` while it is part of a group that is being solved.
    pub fn finished_scheme(&mut self, def: DefId) -> Option<SchemeRef> {
        if !self.items.schemes.contains_key(&def) && !self.items.unfinished.contains_key(&def) {
            deep(|| self.define(def));
        }
        self.items.schemes.get(&def).cloned()
    }

    /// Puts a fresh copy of the scheme's requirements in the top frame, for a use at `terms`. Only an instance that is
    /// solved to the end gets the types and callees of the body too.
    pub fn apply_requirements(&mut self, used: &SchemeRef, terms: &[Term]) -> Placement {
        let (scheme, member) = (&used.scheme, used.member());
        let is_whole = self.frame().purpose == Purpose::Ground;
        let nodes = if is_whole { scheme.shape.node_count() } else { scheme.requirement_nodes };
        let placement = self.store.place(&scheme.shape, nodes);
        let at = Origin::at_item(member.def, self.names.def(member.def).span);
        for (given, own) in terms.iter().zip(&member.signature.terms) {
            self.equate(*given, placement.of(*own), at);
        }
        for requirement in &scheme.requirements {
            let mut constraint = requirement.map_terms(|term| placement.of(term));
            constraint.at.expr = constraint.at.expr.filter(|_| is_whole);
            self.admit(constraint);
        }
        placement
    }

    fn define(&mut self, def: DefId) {
        let (header, body) = (self.names.header(def), self.names.body(def));
        self.validate_module(self.names.def(def).module);
        let id = self.open_frame(Purpose::Definition);
        let (signature, _) = self.lower_signature(def, &header, Rows::AsRequirements);
        self.items.unfinished.insert(def, (id, signature.clone()));
        let (tables, nil_tested) = Walker::walk_body(self, def, &header, &body, &signature);
        let interface = Default::default();
        let member = Member { def, signature, body, tables, nil_tested, index_params: Vec::new(), interface };
        self.frame().members.push(member);
        if self.solve_group(id) {
            self.generalize();
        }
    }

    /// Solves what is the same for every use, and tells whether `id` is still the root of its group.
    fn solve_group(&mut self, id: FrameId) -> bool {
        self.propagate();
        if !self.is_root(id) {
            return false;
        }
        if self.frame().recursive {
            self.order_members();
            for param in self.member_terms(|member| &member.nil_tested) {
                if self.store.is_unknown(param) {
                    let nilable = self.open_nil();
                    let def = self.frame().members[0].def;
                    self.equate(nilable, param, Origin::at_item(def, self.names.def(def).span));
                }
            }
            self.propagate();
        }
        let inputs = self.member_terms(|member| member.signature.inputs());
        self.freeze(&inputs);
        self.solve_and_settle(id);
        if !self.is_root(id) {
            return false;
        }
        self.settle_unconnected_literals(&inputs);
        // What is still open in a result is generic too, as in `fn empty() { [] }`.
        let signatures = self.member_terms(|member| &member.signature.terms);
        self.freeze(&signatures);
        self.finish(id);
        self.is_root(id)
    }

    /// Guesses in a group follow the members' names, not the order in which they happened to be reached.
    fn order_members(&mut self) {
        let names = self.names;
        let members = &mut self.frame().members;
        members.sort_by_cached_key(|member| names.unique_path(member.def));
        let ranks: FxHashMap<DefId, u32> = members.iter().map(|member| member.def).zip(0..).collect();
        let first = self.frame().first_constraint;
        for constraint in self.slots[first..].iter_mut().filter_map(|slot| slot.constraint.as_mut()) {
            constraint.at.order.0 = ranks.get(&constraint.at.item).copied().unwrap_or(u32::MAX);
        }
        self.reschedule();
    }

    fn member_terms(&mut self, terms: impl Fn(&Member) -> &[Term]) -> Vec<Term> {
        self.frame().members.iter().flat_map(terms).copied().collect()
    }

    fn settle_unconnected_literals(&mut self, inputs: &[Term]) {
        let connected = self.freeze(inputs);
        let first = self.frame().first_node;
        for var in self.store.variables_since(first).into_iter().filter(|var| !connected.contains(var)) {
            self.store.settle(var);
        }
    }

    fn generalize(&mut self) {
        let mut members = std::mem::take(&mut self.frame().members);
        for member in &mut members {
            self.require_fixed_value(member);
            self.run_ready_checks(member);
            member.interface = (self.store.shape(&member.signature.terms), self.sole_uses(&member.signature));
        }
        self.trace_group(&members);
        let mut pending: Vec<Constraint> = self.pending().map(|(_, constraint)| constraint.clone()).collect();
        pending.sort_by_key(|constraint| constraint.at.order);
        if let ([member], false) = (&mut members[..], self.frame().recursive) {
            member.index_params = self.index_params(&pending);
        }
        let sites = std::mem::take(&mut self.frame().sites);
        let mut snapshot = Snapshot::with_flags();
        for member in &mut members {
            member.signature.terms.iter_mut().for_each(|term| *term = snapshot.copy(&mut self.store, *term));
        }
        let requirements = pending.iter().map(|it| it.map_terms(|term| snapshot.copy(&mut self.store, term))).collect();
        let requirement_nodes = snapshot.node_count();
        let mut copy = |term| snapshot.copy(&mut self.store, term);
        let sites = sites.into_iter().map(|site| site.map_terms(&mut copy)).collect();
        members.iter_mut().for_each(|member| member.tables.map_terms(&mut copy));
        self.check_type_size(Origin::at_item(members[0].def, self.names.def(members[0].def).span));
        self.close_frame().failures.into_iter().for_each(|failure| self.report(failure));
        let scheme =
            Rc::new(Scheme { shape: snapshot.finish(Terms::new()), requirement_nodes, requirements, sites, members });
        for (index, member) in scheme.members.iter().enumerate() {
            self.items.unfinished.remove(&member.def);
            self.items.schemes.insert(member.def, SchemeRef { scheme: scheme.clone(), index });
        }
    }

    /// A global has one type, which no use may decide, except at a prompt.
    fn require_fixed_value(&mut self, member: &Member) {
        let (def, result) = (self.names.def(member.def), member.signature.result());
        let is_at_prompt = def.parent == self.instances.prompt.module && !self.frame().recursive;
        if def.kind == DefKind::Function
            || def.kind == DefKind::Global && is_at_prompt
            || self.store.ground(result).is_some()
        {
            return;
        }
        if self.frame().recursive && def.kind == DefKind::Global {
            // With no type it has no instance, so the ordering of globals would not see the cycle.
            self.report_cycle(&[member.def]);
        } else if !self.frame().recursive && self.frame().failures.is_empty() {
            let name = self.spell(result);
            let diagnostic =
                Diagnostic::error(Code::TypeMismatch, format!("the value of `{}` does not fix its type", def.name))
                    .label(def.span, format!("this is only known to be `{name}`"))
                    .help(format!("write the type, as in `let {}: {} = …`", def.name, name.replace('_', "int")));
            self.diagnostics.push(diagnostic);
        }
        for var in self.store.variables([result]) {
            self.store.bind(var, Term::ERROR, def.span);
        }
    }

    fn index_params(&self, requirements: &[Constraint]) -> Vec<u32> {
        let mut params = Vec::new();
        for requirement in requirements {
            let used: Vec<&Constants> = match &requirement.goal {
                Goal::Index { constants, .. } | Goal::Store(constants) => vec![constants],
                Goal::Call(call) => call.arguments.iter().map(|argument| &argument.constants).collect(),
                Goal::Instance(usage) => {
                    let wanted = self.items.schemes.get(&usage.callee).map(|scheme| &scheme.member().index_params[..]);
                    wanted.unwrap_or_default().iter().map(|position| &usage.constants[*position as usize]).collect()
                }
                Goal::Mutate(holders) => holders
                    .iter()
                    .filter_map(|it| if let Holder::Element(_, index) = it { Some(index) } else { None })
                    .collect(),
                _ => Vec::new(),
            };
            params.extend(used.into_iter().flat_map(Constants::params));
        }
        params.sort_unstable();
        params.dedup();
        params
    }
}
