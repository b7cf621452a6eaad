//! Copies of terms that outlive the nodes they were made of.

use dino_arena::deep;
use serde::{Deserialize, Serialize};

use crate::ground::Grounding;
use crate::term::Node;
use crate::term_map::TermMap;
use crate::{HasIds, Id, Store, Term, Terms, Var, has_ids};

/// Terms with their nodes numbered by first occurrence, so that it can serve as a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    nodes: Vec<Node>,
    pub roots: Terms,
}

/// Makes a [`Shape`] a term at a time.
#[derive(Default)]
pub struct Snapshot {
    nodes: Vec<Node>,
    copies: TermMap<Term>,
    grounding: Grounding,
    keeps_flags: bool,
}

/// Where the nodes of a shape were put.
#[derive(Clone, Copy)]
pub struct Placement(usize);

impl Shape {
    pub(crate) fn of_nodes(nodes: Vec<Node>, roots: Terms) -> Self {
        Self { nodes, roots }
    }

    /// `None` for a ground term.
    pub(crate) fn node(&self, term: Term) -> Option<&Node> {
        (!term.is_ground()).then(|| &self.nodes[term.index()])
    }

    pub fn is_ground(&self) -> bool {
        self.nodes.is_empty()
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }
}

has_ids!(Shape { nodes, roots });

impl HasIds for Node {
    fn each_id(&mut self, visit: &mut dyn FnMut(Id)) {
        match self {
            Node::Var(var) => var.field_of.iter_mut().for_each(|fields| visit(Id::Fields(fields))),
            Node::Con(head, args) => {
                visit(Id::Head(head));
                args.each_id(visit);
            }
            Node::Same(_) | Node::Bound(..) => unreachable!("a shape has only resolved nodes"),
        }
    }
}

impl Snapshot {
    /// One that keeps how each variable is to be solved, not only what it can be.
    pub fn with_flags() -> Self {
        Self { keeps_flags: true, ..Self::default() }
    }

    pub fn copy(&mut self, store: &mut Store, term: Term) -> Term {
        if term.is_ground() {
            return term;
        }
        self.grounding.run(store, term);
        self.copy_grounded(store, term)
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn finish(self, roots: Terms) -> Shape {
        Shape { nodes: self.nodes, roots }
    }

    fn copy_grounded(&mut self, store: &Store, term: Term) -> Term {
        let term = store.resolve(term);
        if term.is_ground() {
            return term;
        }
        if let Some(copy) = self.copies.get(term) {
            return copy;
        }
        let copy = Term::node(self.nodes.len());
        self.copies.insert(term, copy);
        let var = store.as_var(term).unwrap_or_default();
        self.nodes.push(Node::Var(match self.keeps_flags {
            true => Var { rank: 0, foreign: crate::Foreign::No, ..var },
            false => Var::told(var.literal, var.refuses_nil),
        }));
        if let Some(head) = store.head(term) {
            let args = store.children(term).iter().map(|child| deep(|| self.copy_grounded(store, *child))).collect();
            self.nodes[copy.index()] = Node::Con(head, args);
        }
        copy
    }
}

impl Placement {
    pub fn of(self, term: Term) -> Term {
        if term.is_ground() { term } else { Term::node(self.0 + term.index()) }
    }
}

impl Store {
    pub fn shape(&mut self, roots: &[Term]) -> Shape {
        let mut snapshot = Snapshot::default();
        let roots = roots.iter().map(|root| snapshot.copy(self, *root)).collect();
        snapshot.finish(roots)
    }

    /// The roots of a shape, with fresh variables.
    pub fn instantiate(&mut self, shape: &Shape) -> Terms {
        let placement = self.place(shape, shape.nodes.len());
        shape.roots.iter().map(|root| placement.of(*root)).collect()
    }

    /// The last root of a shape whose first roots are variables, with `args` in their place.
    pub fn substitute(&mut self, shape: &Shape, args: &[Term]) -> Term {
        let last = shape.roots.last().copied().unwrap_or(Term::ERROR);
        if last.is_ground() {
            return last;
        }
        let placement = self.place(shape, shape.nodes.len());
        for (param, arg) in shape.roots.iter().zip(args).filter(|(param, _)| !param.is_ground()) {
            self.nodes[placement.of(*param).index()] = Node::Same(*arg);
        }
        placement.of(last)
    }

    /// Ground copies of terms: a literal has the type that it prefers, and what is unknown has the error type.
    pub fn approximate(&mut self, terms: &[Term]) -> Terms {
        let shape = self.shape(terms);
        self.scratch(|store| {
            let copies = store.instantiate(&shape);
            for var in store.variables(copies.iter().copied()) {
                let ty = store.as_literal(var).map_or(Term::ERROR, |types| Term::number(types.preferred()));
                store.nodes[var.index()] = Node::Same(ty);
            }
            copies.iter().map(|copy| store.grounded(*copy)).collect()
        })
    }

    /// Makes fresh copies of the first `count` nodes of a shape.
    pub fn place(&mut self, shape: &Shape, count: usize) -> Placement {
        let placement = Placement(self.nodes.len());
        for node in &shape.nodes[..count] {
            self.push(match node {
                Node::Con(head, args) => Node::Con(*head, args.iter().map(|arg| placement.of(*arg)).collect()),
                other => other.clone(),
            });
        }
        placement
    }

    /// A measure of the ground parts of a shape, which grows with them.
    pub fn weight_of(&self, shape: &Shape) -> usize {
        let args = shape.nodes.iter().flat_map(|node| if let Node::Con(_, args) = node { &args[..] } else { &[] });
        shape.roots.iter().chain(args).filter(|term| term.is_ground()).map(|term| self.weight(*term)).sum()
    }
}
