//! Making two types equal. Types are graphs, so a cycle is no obstacle where the language allows one.

use dino_arena::deep;
use dino_diagnostics::Span;
use rustc_hash::FxHashSet;

use crate::term::Node;
use crate::{Fit, Head, Members, NumberSet, Store, Term, Terms, Trial, Var};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clash {
    Mismatch,
    /// The type would contain itself with no reference between.
    Infinite,
}

impl Store {
    /// Changes nothing if it fails. It gives the pairs of unions that it left for later: with `T` open, `T?` equals
    /// `int?` whether `T` is `int` or `int?`.
    pub fn unify(&mut self, a: Term, b: Term, span: Span) -> Result<Vec<(Term, Term)>, Clash> {
        let mut unifier = Unifier { store: self, span, trail: Default::default(), undecided: Vec::new() };
        let outcome = unifier.unify(a, b);
        let Unifier { trail, undecided, .. } = unifier;
        match outcome {
            Ok(()) => trail.into_iter().for_each(|(node, old)| self.wake_sleepers(node, &old)),
            Err(_) => trail.into_iter().rev().for_each(|(node, old)| self.nodes[node.index()] = old),
        }
        outcome.map(|()| undecided)
    }

    /// Binds a resolved variable to a type that cannot contain it.
    pub fn bind(&mut self, var: Term, to: Term, span: Span) {
        self.change(var, Node::Bound(to, span));
    }

    pub fn bind_never(&mut self, var: Term) {
        self.change(var, Node::Same(Term::NEVER));
    }

    /// Narrows the types that a resolved literal can take. It fails, changing nothing, if none would be left.
    pub fn restrict(&mut self, literal: Term, to: NumberSet) -> bool {
        let Some(var) = self.as_var(literal) else { return literal.as_number().is_some_and(|it| to.contains(it)) };
        let left = var.literal.unwrap_or(NumberSet::ALL).and(to);
        if left.is_empty() {
            return false;
        }
        self.change(literal, literal_node(var, left));
        true
    }

    /// Gives a resolved literal the type that it prefers. Any other term stays as it is.
    pub fn settle(&mut self, term: Term) -> bool {
        let types = self.as_literal(term);
        types.is_some_and(|types| self.restrict(term, NumberSet::of(&[types.preferred()])))
    }

    /// Whether `var` is in `term` with no record, reference struct or enum between.
    pub fn holds_inline(&self, term: Term, var: Term) -> bool {
        let mut stack = Terms::from_slice(&[term]);
        let mut seen = FxHashSet::default();
        while let Some(term) = stack.pop() {
            let term = self.find(term);
            match self.parts(term) {
                _ if term == var => return true,
                Some((head, args)) if !term.is_ground() && self.is_inline(head) && seen.insert(term) => {
                    stack.extend_from_slice(args);
                }
                _ => {}
            }
        }
        false
    }

    fn is_inline(&self, head: Head) -> bool {
        match head {
            Head::Named(def) => self.value_structs.contains(&def),
            Head::Record(_) | Head::Row(_) => false,
            _ => true,
        }
    }

    fn change(&mut self, node: Term, new: Node) {
        let old = std::mem::replace(&mut self.nodes[node.index()], new);
        self.wake_sleepers(node, &old);
    }

    fn wake_sleepers(&mut self, node: Term, old: &Node) {
        let Node::Var(old) = old else { return };
        let root = self.find(node);
        let now = self.as_var(root);
        if root == node {
            if now.is_some_and(|now| now.literal != old.literal) {
                self.woken.extend_from_slice(&self.sleepers[node.index()]);
            }
            return;
        }
        let sleepers = std::mem::take(&mut self.sleepers[node.index()]);
        self.woken.extend_from_slice(&sleepers);
        if now.is_some() {
            self.sleepers[root.index()].extend(sleepers);
        }
    }
}

fn literal_node(var: Var, types: NumberSet) -> Node {
    types.only().map_or(Node::Var(Var { literal: Some(types), ..var }), |number| Node::Same(Term::number(number)))
}

struct Unifier<'s> {
    store: &'s mut Store,
    span: Span,
    trail: smallvec::SmallVec<[(Term, Node); 4]>,
    undecided: Vec<(Term, Term)>,
}

impl Unifier<'_> {
    fn unify(&mut self, a: Term, b: Term) -> Result<(), Clash> {
        let (a, b) = (self.store.resolve(a), self.store.resolve(b));
        match (self.store.as_var(a), self.store.as_var(b)) {
            _ if a == b => Ok(()),
            (Some(var_a), Some(var_b)) if var_a.rank < var_b.rank => self.merge((a, var_a), (b, var_b)),
            (Some(var_a), Some(var_b)) => self.merge((b, var_b), (a, var_a)),
            (Some(var), None) => self.bind(a, var, b),
            (None, Some(var)) => self.bind(b, var, a),
            (None, None) => deep(|| self.unify_constructors(a, b)),
        }
    }

    fn set(&mut self, term: Term, node: Node) {
        let old = std::mem::replace(&mut self.store.nodes[term.index()], node);
        self.trail.push((term, old));
    }

    fn merge(&mut self, (child, lower): (Term, Var), (root, higher): (Term, Var)) -> Result<(), Clash> {
        let merged = Var {
            literal: None,
            firm: lower.firm || higher.firm,
            patient: lower.patient || higher.patient,
            assigned_parameter: lower.assigned_parameter || higher.assigned_parameter,
            called_result: lower.called_result || higher.called_result,
            refuses_nil: lower.refuses_nil || higher.refuses_nil,
            field_of: higher.field_of.or(lower.field_of),
            foreign: lower.foreign.max(higher.foreign),
            joined: lower.joined.max(higher.joined),
            rank: higher.rank.max(lower.rank + 1),
        };
        let node = match lower.literal.into_iter().chain(higher.literal).reduce(NumberSet::and) {
            Some(types) if types.is_empty() => return Err(Clash::Mismatch),
            Some(types) => literal_node(merged, types),
            None => Node::Var(merged),
        };
        self.set(root, node);
        self.set(child, Node::Same(root));
        Ok(())
    }

    fn bind(&mut self, term: Term, var: Var, mut to: Term) -> Result<(), Clash> {
        if let Some(types) = var.literal
            && to != Term::ERROR
            && !to.as_number().is_some_and(|number| types.contains(number))
        {
            return Err(Clash::Mismatch);
        }
        if !to.is_ground() {
            let members = self.store.members(to);
            if members.open.contains(&term) {
                // `T = T | nil` says only that `T` has nil among its members.
                let rest = self.store.fresh();
                to = self.store.union(members.iter().map(|member| if member == term { rest } else { member }));
            }
            if self.store.holds_inline(to, term) {
                return Err(Clash::Infinite);
            }
        }
        self.set(term, Node::Bound(to, self.span));
        Ok(())
    }

    fn unify_constructors(&mut self, a: Term, b: Term) -> Result<(), Clash> {
        if self.store.has_error(a) || self.store.has_error(b) {
            for var in self.store.variables([a, b]) {
                self.set(var, Node::Same(Term::ERROR));
            }
            return Ok(());
        }
        if a.is_ground() && b.is_ground() {
            return Err(Clash::Mismatch);
        }
        let heads = [self.store.head(a), self.store.head(b)];
        if heads.contains(&Some(Head::Union)) {
            return self.unify_unions(a, b);
        }
        let (args_a, args_b) = (self.store.args(a), self.store.args(b));
        if heads[0] != heads[1] || args_a.len() != args_b.len() {
            return Err(Clash::Mismatch);
        }
        if !a.is_ground() && !b.is_ground() && (self.store.holds_inline(a, b) || self.store.holds_inline(b, a)) {
            return Err(Clash::Infinite);
        }
        // Linking first is what ends the descent into recursive types.
        self.set(a.max(b), Node::Same(a.min(b)));
        args_a.iter().zip(args_b.iter()).try_for_each(|(a, b)| self.unify(*a, *b))
    }

    fn unify_unions(&mut self, a: Term, b: Term) -> Result<(), Clash> {
        let (members_a, members_b) = (self.store.members(a), self.store.members(b));
        let mut pairs = Vec::new();
        let decided = self.pair_members(&members_a, &members_b, &mut pairs)?;
        if !(self.pair_members(&members_b, &members_a, &mut pairs)? && decided) {
            self.undecided.push((a, b));
            return Ok(());
        }
        pairs.into_iter().try_for_each(|(a, b)| self.unify(a, b))
    }

    /// Finds the one member of `to` that each of `from` can be, and tells whether there was one for each.
    fn pair_members(&self, from: &Members, to: &Members, pairs: &mut Vec<(Term, Term)>) -> Result<bool, Clash> {
        let mut decided = true;
        for member in from.iter().filter(|member| !to.iter().any(|other| other == *member)) {
            match self.store.counterparts(member, to)[..] {
                _ if from.open.contains(&member) => decided = false,
                [] if to.open.is_empty() => return Err(Clash::Mismatch),
                [other] => pairs.push((member, other)),
                _ => decided = false,
            }
        }
        Ok(decided)
    }
}

impl Store {
    /// The known members of a union that `member` may be, or only the one that it surely is.
    pub fn counterparts(&self, member: Term, union: &Members) -> Terms {
        if union.known.contains(&member) {
            return Terms::from_slice(&[member]);
        }
        let mut found = Terms::new();
        for other in union.known.iter().filter(|other| !(member.is_ground() && other.is_ground())) {
            match Trial::exact().equal(self, member, *other) {
                Fit::Yes => return Terms::from_slice(&[*other]),
                Fit::No => {}
                Fit::Maybe | Fit::Literal => found.push(*other),
            }
        }
        found
    }
}
