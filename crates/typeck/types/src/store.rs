//! Owns all types, and answers what one currently is.

use std::rc::Rc;

use dino_arena::{Name, deep};
use dino_diagnostics::Span;
use dino_nir::DefId;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::interner::Interner;
use crate::term::{FieldsId, Node};
use crate::term_map::TermMap;
use crate::{Args, Head, Members, NumberSet, Sleeper, Term, Terms, Var};

#[derive(Default)]
pub struct Store {
    pub(crate) nodes: Vec<Node>,
    /// For each node that is a variable, what sleeps on it.
    pub(crate) sleepers: Vec<Vec<Sleeper>>,
    /// Sleepers whose variable has changed.
    pub(crate) woken: Vec<Sleeper>,
    pub(crate) interned: Interner,
    field_lists: IndexSet<Rc<[Name]>>,
    /// A type may not contain itself through these.
    pub(crate) value_structs: FxHashSet<DefId>,
    pub(crate) interfaces: FxHashSet<DefId>,
}

impl Store {
    pub fn fresh(&mut self) -> Term {
        self.var(Var::default())
    }

    pub fn patient(&mut self) -> Term {
        self.var(Var { patient: true, ..Var::default() })
    }

    pub fn literal(&mut self, types: NumberSet) -> Term {
        self.var(Var { literal: Some(types), ..Var::default() })
    }

    pub fn con(&mut self, head: Head, args: impl IntoIterator<Item = Term>) -> Term {
        let args: Args = args.into_iter().collect();
        if args.iter().all(|arg| self.find(*arg).is_ground()) {
            let args = args.iter().map(|arg| self.find(*arg)).collect();
            return self.interned.intern(head, args);
        }
        self.push(Node::Con(head, args))
    }

    pub fn union(&mut self, members: impl IntoIterator<Item = Term>) -> Term {
        let mut flat = Members::default();
        members.into_iter().for_each(|member| self.add_members(member, &mut flat));
        let mut terms: Terms = flat.distinct().iter().collect();
        match terms[..] {
            [] => Term::NEVER,
            [only] => only,
            _ if terms.contains(&Term::ERROR) => Term::ERROR,
            _ => {
                if terms.iter().all(|term| term.is_ground()) {
                    terms.sort_unstable();
                }
                self.con(Head::Union, terms)
            }
        }
    }

    pub fn nilable(&mut self, term: Term) -> Term {
        self.union([term, Term::NIL])
    }

    /// The type that the literal `nil` gives a place: `T?` with `T` open.
    pub fn open_nil(&mut self) -> Term {
        let open = self.fresh();
        self.nilable(open)
    }

    pub fn function(&mut self, params: &[Term], result: Term) -> Term {
        self.con(Head::Function, params.iter().copied().chain([result]))
    }

    /// `head` is `Head::Record` or `Head::Row`.
    pub fn record(&mut self, head: fn(FieldsId) -> Head, mut fields: Vec<(Name, Term)>) -> Term {
        fields.sort_by_key(|(name, _)| *name);
        let list = self.fields_id(fields.iter().map(|(name, _)| *name).collect());
        self.con(head(list), fields.iter().map(|(_, term)| *term))
    }

    pub(crate) fn fields_id(&mut self, sorted: Rc<[Name]>) -> FieldsId {
        FieldsId(self.field_lists.insert_full(sorted).0 as u32)
    }

    pub fn field_names(&self, fields: FieldsId) -> Rc<[Name]> {
        self.field_lists[fields.0 as usize].clone()
    }

    /// What the term stands for now. A union that has shrunk to one member is that member.
    #[inline]
    pub fn resolve(&self, term: Term) -> Term {
        let term = self.find(term);
        let is_open_union = !term.is_ground() && matches!(self.nodes[term.index()], Node::Con(Head::Union, _));
        if is_open_union { self.resolve_union(term) } else { term }
    }

    fn resolve_union(&self, term: Term) -> Term {
        let members = self.members(term);
        match members.len() {
            _ if members.known.contains(&Term::ERROR) => Term::ERROR,
            0 | 1 => members.iter().next().unwrap_or(Term::NEVER),
            _ => term,
        }
    }

    /// Of a resolved term that is not a variable.
    pub fn head(&self, term: Term) -> Option<Head> {
        self.parts(term).map(|(head, _)| head)
    }

    /// Of a resolved term; a variable has none.
    pub fn args(&self, term: Term) -> Args {
        self.parts(term).map_or_else(Args::default, |(_, args)| args.clone())
    }

    #[inline]
    pub fn parts(&self, mut term: Term) -> Option<(Head, &Args)> {
        while !term.is_ground() {
            match &self.nodes[term.index()] {
                Node::Con(head, args) => return Some((*head, args)),
                // Unifying two constructed terms forwards one, perhaps while it is still held as resolved.
                Node::Same(_) => term = self.find(term),
                _ => return None,
            }
        }
        let interned = &self.interned[term];
        Some((interned.head, &interned.args))
    }

    /// Of a resolved term.
    pub fn as_var(&self, term: Term) -> Option<Var> {
        match self.nodes.get(term.index()) {
            Some(Node::Var(var)) if !term.is_ground() => Some(*var),
            _ => None,
        }
    }

    /// Of a resolved term.
    pub fn as_literal(&self, term: Term) -> Option<NumberSet> {
        self.as_var(term)?.literal
    }

    /// A resolved term, or for a literal the type that it prefers.
    pub fn or_preferred(&self, term: Term) -> Term {
        self.as_literal(term).map_or(term, |types| Term::number(types.preferred()))
    }

    /// Whether nothing at all is known of the term, not even that it is a number.
    pub fn is_unknown(&self, term: Term) -> bool {
        self.as_var(self.resolve(term)).is_some_and(|var| var.literal.is_none())
    }

    /// The types that a resolved term can be, if it is a number.
    pub fn numbers(&self, term: Term) -> Option<NumberSet> {
        term.as_number().map(|number| NumberSet::of(&[number])).or_else(|| self.as_literal(term))
    }

    pub fn is_value_struct(&self, def: DefId) -> bool {
        self.value_structs.contains(&def)
    }

    /// The definition of a resolved term, if that is an interface.
    pub fn as_interface(&self, term: Term) -> Option<DefId> {
        match self.head(term)? {
            Head::Named(def) if self.interfaces.contains(&def) => Some(def),
            _ => None,
        }
    }

    /// Of a resolved term.
    pub fn is_interface(&self, term: Term) -> bool {
        self.as_interface(term).is_some()
    }

    /// Whether any has been named so far.
    pub fn has_interfaces(&self) -> bool {
        !self.interfaces.is_empty()
    }

    /// The members of a type that are interfaces.
    pub fn interfaces_in(&self, term: Term) -> Terms {
        let mut members = if self.interfaces.is_empty() { Terms::new() } else { self.members(term).known };
        members.retain(|member| self.is_interface(*member));
        members
    }

    /// Whether a type of too many parts has been asked for since the last call.
    pub fn take_overflow(&mut self) -> bool {
        self.interned.take_overflow()
    }

    pub fn members(&self, term: Term) -> Members {
        let mut members = Members::default();
        self.add_members(term, &mut members);
        if self.find(term).is_ground() { members } else { members.distinct() }
    }

    /// Of ground terms: the members of `whole` that `tested` has too, and the others.
    pub fn split(&mut self, whole: Term, tested: Term) -> [Term; 2] {
        self.interned.split(whole, tested)
    }

    /// Changes a variable's flags, in a way that no sleeper waits for.
    pub fn mark(&mut self, term: Term, change: impl FnOnce(&mut Var)) {
        let term = self.resolve(term);
        if let Some(mut var) = self.as_var(term) {
            change(&mut var);
            self.nodes[term.index()] = Node::Var(var);
        }
    }

    /// The variables in the terms, in order of first occurrence.
    pub fn variables(&self, roots: impl IntoIterator<Item = Term>) -> Terms {
        let mut found = Terms::new();
        let mut seen = TermMap::default();
        let mut stack = SmallVec::<[Term; 16]>::new();
        for root in roots.into_iter().filter(|root| !root.is_ground()) {
            stack.push(root);
            while let Some(term) = stack.pop() {
                let term = self.find(term);
                if term.is_ground() || !seen.insert(term, ()) {
                    continue;
                }
                match self.parts(term) {
                    Some((_, args)) => {
                        args.iter().rev().filter(|arg| !arg.is_ground()).for_each(|arg| stack.push(*arg))
                    }
                    None => found.push(term),
                }
            }
        }
        found
    }

    /// Whether a term is a union, or has one among its parts.
    pub fn has_union(&self, term: Term) -> bool {
        let (mut stack, mut seen) = (Terms::from_slice(&[term]), TermMap::default());
        while let Some(term) = stack.pop() {
            match Some(self.find(term)).filter(|term| seen.insert(*term, ())).and_then(|it| self.parts(it)) {
                Some((Head::Union, _)) => return true,
                Some((_, parts)) => stack.extend_from_slice(parts),
                None => {}
            }
        }
        false
    }

    /// The variables in the parameters of the function types in a term.
    pub fn parameters_in(&self, term: Term) -> Terms {
        let (mut stack, mut seen, mut params) = (Terms::from_slice(&[term]), TermMap::default(), Terms::new());
        while let Some(term) = stack.pop() {
            match Some(self.find(term))
                .filter(|term| !term.is_ground() && seen.insert(*term, ()))
                .and_then(|it| self.parts(it))
            {
                Some((Head::Function, parts)) => {
                    params.extend_from_slice(&parts[..parts.len() - 1]);
                    stack.extend(parts.last().copied());
                }
                Some((_, parts)) => stack.extend_from_slice(parts),
                None => {}
            }
        }
        self.variables(params)
    }

    /// Where inference learned what the term is.
    pub fn origin(&self, mut term: Term) -> Option<Span> {
        while !term.is_ground() {
            match self.nodes[term.index()] {
                Node::Same(next) => term = next,
                Node::Bound(_, span) => return Some(span),
                _ => break,
            }
        }
        None
    }

    pub fn sleep(&mut self, var: Term, sleeper: Sleeper) {
        let sleepers = &mut self.sleepers[var.index()];
        if sleepers.last() != Some(&sleeper) {
            sleepers.push(sleeper);
        }
    }

    pub fn sleepers(&self, var: Term) -> &[Sleeper] {
        &self.sleepers[var.index()]
    }

    pub fn has_woken(&self) -> bool {
        !self.woken.is_empty()
    }

    /// The sleepers whose variables have changed since the last call.
    pub fn take_woken(&mut self) -> impl Iterator<Item = Sleeper> {
        self.woken.drain(..)
    }

    pub fn wake(&mut self, sleeper: Sleeper) {
        self.woken.push(sleeper);
    }

    /// Drops the nodes that `work` makes. Nothing that it gives or changes may refer to them.
    pub fn scratch<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let first = self.node_count();
        let outcome = work(self);
        self.truncate(first);
        outcome
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The variables among the nodes from `first` on.
    pub fn variables_since(&self, first: usize) -> Vec<Term> {
        (first..self.nodes.len()).map(Term::node).filter(|term| self.as_var(*term).is_some()).collect()
    }

    /// Drops the nodes from `first` on. Nothing older may refer to them.
    pub fn truncate(&mut self, first: usize) {
        self.nodes.truncate(first);
        self.sleepers.truncate(first);
    }

    #[inline]
    pub(crate) fn find(&self, mut term: Term) -> Term {
        while !term.is_ground() {
            match self.nodes[term.index()] {
                Node::Same(next) | Node::Bound(next, _) => term = next,
                _ => break,
            }
        }
        term
    }

    pub(crate) fn push(&mut self, node: Node) -> Term {
        self.nodes.push(node);
        self.sleepers.push(Vec::new());
        Term::node(self.nodes.len() - 1)
    }

    fn var(&mut self, var: Var) -> Term {
        self.push(Node::Var(var))
    }

    fn add_members(&self, term: Term, members: &mut Members) {
        let term = self.find(term);
        match self.parts(term) {
            Some((Head::Never, _)) => {}
            Some((Head::Nil, _)) => members.nil = true,
            // An interned union is flat and sorted, which puts nil first.
            Some((Head::Union, args)) if term.is_ground() => {
                let others = args.strip_prefix(&[Term::NIL]);
                members.nil |= others.is_some();
                members.known.extend_from_slice(others.unwrap_or(args));
            }
            Some((Head::Union, args)) => args.iter().for_each(|arg| deep(|| self.add_members(*arg, members))),
            None if self.as_literal(term).is_none() => members.open.push(term),
            _ => members.known.push(term),
        }
    }
}
