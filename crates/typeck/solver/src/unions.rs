//! Comparing and combining the members of unions. Nothing here looks at constraints.

use dino_diagnostics::Span;
use dino_types::{Members, Store, Term, Terms};

/// A type that flows into a variable, and the place it flows from.
pub type Source = (Term, Span);

/// The members of a value's type that have not found their place in a union.
#[derive(Default)]
pub struct Unplaced {
    /// Those that only an open member of the union can take.
    pub left_over: Terms,
    /// Those that are not known yet.
    pub open: Terms,
    /// Those that may be any of several, each with the first.
    pub ambiguous: Vec<(Term, Term)>,
}

/// The one type that known sources can have, and the source that decides it: the widest, with nil if any has it.
pub fn join(store: &mut Store, target: Term, sources: &[Source]) -> Option<Source> {
    let mut widest: Option<(Members, Span)> = None;
    let mut nil = false;
    let width = |members: &Members| {
        let is_typed_number = members.known.iter().any(|member| member.as_number().is_some());
        let has_interface = members.known.iter().any(|member| store.is_interface(*member));
        (members.known.contains(&Term::ERROR), has_interface, members.known.len(), is_typed_number, members.open.len())
    };
    for (term, span) in sources {
        let mut members = store.members(*term);
        members.open.retain(|var| *var != target);
        nil |= members.nil;
        if widest.as_ref().is_none_or(|(widest, _)| width(&members) > width(widest)) {
            widest = Some((members, *span));
        }
    }
    let (widest, span) = widest?;
    if widest.known.is_empty() && widest.open.is_empty() {
        return Some((store.open_nil(), span));
    }
    Some((store.union(Members { nil, ..widest }.iter()), span))
}

/// Whether known sources have one type, at a glance.
pub fn agree(store: &mut Store, target: Term, sources: &[Source]) -> bool {
    join(store, target, sources).is_some_and(|(joined, _)| absorbs(store, joined, sources))
}

/// Whether each source is, at a glance, `joined` or a part of it.
pub fn absorbs(store: &Store, joined: Term, sources: &[Source]) -> bool {
    let joined = store.members(joined);
    let is_number = |term: Term| store.numbers(term).is_some();
    let alike = |a: Term, b: Term| match (store.parts(a), store.parts(b)) {
        _ if b == Term::ERROR => true,
        _ if a.is_ground() && b.is_ground() => a == b,
        (Some((head_a, args_a)), Some((head_b, args_b))) => head_a == head_b && args_a.len() == args_b.len(),
        _ => is_number(a) && is_number(b),
    };
    let has_place = |member: &Term| joined.known.iter().any(|other| alike(*member, *other));
    sources.iter().all(|(term, _)| store.members(*term).known.iter().all(has_place))
}

/// Sorts the members of `from` by what `to` has for them. Those with one counterpart are left out.
pub fn unplaced(store: &Store, from: &Members, to: &Members) -> Unplaced {
    let mut unplaced = Unplaced::default();
    unplaced.open.extend(from.open.iter().copied().filter(|var| !to.open.contains(var)));
    unplaced.left_over.extend((from.nil && !to.nil).then_some(Term::NIL));
    for member in &from.known {
        match store.counterparts(*member, to)[..] {
            [] => unplaced.left_over.push(*member),
            [_] => {}
            [first, ..] => unplaced.ambiguous.push((*member, first)),
        }
    }
    unplaced
}
