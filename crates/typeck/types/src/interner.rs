//! The table of ground types, in which equal ones have one id.

use std::ops::Index;

use dino_nir::Number;
use rustc_hash::FxHashMap;

use crate::{Args, Head, MAX_TYPE_PARTS, Term};

pub struct Interner {
    all: Vec<Interned>,
    by_structure: FxHashMap<(Head, Args), Term>,
    recursive: Vec<Term>,
    /// Set when a type of too many parts was asked for, and `ERROR` given instead.
    overflowed: bool,
}

pub struct Interned {
    pub head: Head,
    pub args: Args,
    /// At least its number of distinct parts.
    pub parts: usize,
    pub has_error: bool,
    /// The first type of the cycle that it lies on.
    pub cycle: Option<Term>,
}

impl Default for Interner {
    fn default() -> Self {
        let (all, by_structure, recursive) = Default::default();
        let mut interner = Self { all, by_structure, recursive, overflowed: false };
        for head in Term::FIRST_HEADS.into_iter().chain(Number::ALL.map(Head::Number)) {
            interner.intern(head, Args::default());
        }
        interner
    }
}

impl Interner {
    pub fn intern(&mut self, head: Head, args: Args) -> Term {
        let structure = (head, args);
        if let Some(term) = self.by_structure.get(&structure) {
            return *term;
        }
        let args = structure.1;
        let distinct = args.iter().enumerate().filter(|(index, arg)| *index == 0 || args[index - 1] != **arg);
        let mut parts = 1 + distinct.map(|(_, arg)| self[*arg].parts).sum::<usize>();
        if parts > MAX_TYPE_PARTS {
            parts = 1 + self.count_parts(&args);
        }
        if parts > MAX_TYPE_PARTS {
            self.overflowed = true;
            return Term::ERROR;
        }
        let has_error = head == Head::Error || args.iter().any(|arg| self[*arg].has_error);
        self.add(Interned { head, args, parts, has_error, cycle: None })
    }

    /// For a type that equals none of those here.
    pub fn add(&mut self, new: Interned) -> Term {
        let term = self.next_term();
        self.by_structure.insert((new.head, new.args.clone()), term);
        self.recursive.extend(new.cycle.and(Some(term)));
        self.all.push(new);
        term
    }

    pub fn next_term(&self) -> Term {
        Term::interned(self.all.len())
    }

    /// The types that lie on a cycle.
    pub fn recursive(&self) -> &[Term] {
        &self.recursive
    }

    pub fn take_overflow(&mut self) -> bool {
        std::mem::take(&mut self.overflowed)
    }

    /// As [`crate::Store::split`].
    pub fn split(&mut self, whole: Term, tested: Term) -> [Term; 2] {
        let sorted_members = |term: Term| match &self[term] {
            Interned { head: Head::Union, args, .. } => args.clone(),
            _ => Some(term).filter(|term| *term != Term::NEVER).into_iter().collect(),
        };
        let (whole, tested) = (sorted_members(whole), sorted_members(tested));
        let parts: (Vec<Term>, Vec<Term>) = whole.iter().partition(|member| tested.binary_search(member).is_ok());
        <[_; 2]>::from(parts).map(|members| match members[..] {
            [] => Term::NEVER,
            [only] => only,
            _ => self.intern(Head::Union, members.into()),
        })
    }

    fn count_parts(&self, roots: &[Term]) -> usize {
        let mut seen = vec![false; self.all.len()];
        let (mut stack, mut count) = (roots.to_vec(), 0);
        while let Some(term) = stack.pop() {
            if !std::mem::replace(&mut seen[term.index()], true) {
                stack.extend(self[term].args.iter());
                count += 1;
            }
        }
        count
    }
}

impl Index<Term> for Interner {
    type Output = Interned;

    #[inline]
    fn index(&self, ground: Term) -> &Interned {
        &self.all[ground.index()]
    }
}
