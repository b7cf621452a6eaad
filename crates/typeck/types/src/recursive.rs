//! Interning recursive types, so that equal ones have one id however they were unrolled.

use crate::interner::Interned;
use crate::term::Node;
use crate::{Fit, Head, Store, Term, Trial};

impl Store {
    /// Links each node of a strongly connected component that has no variables to an interned type.
    pub(crate) fn intern_cycle(&mut self, component: &[Term]) {
        let first = self.interned.next_term();
        let mut classes: Vec<Term> = Vec::new();
        // A union of equal members equals that member, which must then be the one to stand for both.
        let (unions, others): (Vec<Term>, Vec<Term>) =
            component.iter().partition(|node| self.head(**node) == Some(Head::Union));
        let mut links = Vec::new();
        for node in others.into_iter().chain(unions) {
            let equal = |other: &Term| Trial::exact().equal(self, node, *other) == Fit::Yes;
            let interned = self.interned.recursive().iter().copied().find(equal).unwrap_or_else(|| {
                let class = classes.iter().position(equal).unwrap_or(classes.len());
                if class == classes.len() {
                    classes.push(node);
                }
                Term::interned(first.index() + class)
            });
            links.push((node, interned));
        }
        let structures: Vec<_> =
            classes.iter().filter_map(|node| Some((self.head(*node)?, self.children(*node)))).collect();
        for (node, interned) in links {
            self.nodes[node.index()] = Node::Same(interned);
        }
        let outside = || structures.iter().flat_map(|(_, children)| children).filter(|child| child.is_ground());
        let has_error = outside().any(|child| self.has_error(*child));
        let parts = classes.len() + outside().map(|child| self.weight(*child)).sum::<usize>();
        for (head, children) in &structures {
            let mut args: Vec<Term> = children.iter().map(|child| self.find(*child)).collect();
            if *head == Head::Union {
                args.sort_unstable();
                args.dedup();
            }
            self.interned.add(Interned { head: *head, args: args.into(), parts, has_error, cycle: Some(first) });
        }
    }
}
