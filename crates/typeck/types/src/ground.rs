//! Finding the types that have no variables left, and replacing them by their interned forms.

use dino_arena::deep;

use crate::term::Node;
use crate::term_map::TermMap;
use crate::{Head, Store, Term, Terms};

impl Store {
    /// The interned form of the term, if it has no variables.
    pub fn ground(&mut self, term: Term) -> Option<Term> {
        let term = self.resolve(term);
        if !term.is_ground() && self.as_var(term).is_none() {
            Grounding::default().visit(self, term);
        }
        Some(self.resolve(term)).filter(|term| term.is_ground())
    }

    /// The interned form of a term that is meant to have no variables left, or else the error type.
    pub fn grounded(&mut self, term: Term) -> Term {
        self.ground(term).unwrap_or(Term::ERROR)
    }

    /// Whether it is a ground term with the error type in it.
    pub fn has_error(&self, term: Term) -> bool {
        term.is_ground() && self.interned[term].has_error
    }

    /// Of a ground term: a measure that grows with it.
    pub fn weight(&self, term: Term) -> usize {
        self.interned[term].parts
    }

    /// The arguments of a resolved term, with a union's made flat.
    pub(crate) fn children(&self, term: Term) -> Terms {
        match self.parts(term) {
            Some((Head::Union, _)) => self.members(term).iter().collect(),
            Some((_, args)) => args.iter().map(|arg| self.resolve(*arg)).collect(),
            None => Terms::new(),
        }
    }
}

/// Tarjan's search over nodes, which links each component that reaches no variable to its interned form.
#[derive(Default)]
pub(crate) struct Grounding {
    /// A node's place on the stack, or `None` once it is known to reach a variable.
    places: TermMap<Option<usize>>,
    stack: Terms,
}

struct Reach {
    lowest: usize,
    variable: bool,
}

impl Grounding {
    pub fn run(&mut self, store: &mut Store, term: Term) {
        self.visit(store, term);
    }

    fn visit(&mut self, store: &mut Store, term: Term) -> Reach {
        let term = store.resolve(term);
        let Some(head) = store.head(term).filter(|_| !term.is_ground()) else {
            return Reach { lowest: usize::MAX, variable: !term.is_ground() };
        };
        if let Some(place) = self.places.get(term) {
            return Reach { lowest: place.unwrap_or(usize::MAX), variable: place.is_none() };
        }
        let place = self.stack.len();
        self.places.insert(term, Some(place));
        self.stack.push(term);
        let mut reach = Reach { lowest: usize::MAX, variable: false };
        for child in store.children(term) {
            let found = deep(|| self.visit(store, child));
            reach = Reach { lowest: reach.lowest.min(found.lowest), variable: reach.variable || found.variable };
        }
        if reach.lowest < place {
            return reach;
        }
        let component: Terms = self.stack.drain(place..).collect();
        if reach.variable {
            component.into_iter().for_each(|node| _ = self.places.insert(node, None));
        } else if reach.lowest == place {
            store.intern_cycle(&component);
        } else {
            let children = store.children(term);
            let interned = if head == Head::Union { store.union(children) } else { store.con(head, children) };
            store.nodes[term.index()] = Node::Same(interned);
        }
        Reach { lowest: usize::MAX, ..reach }
    }
}
