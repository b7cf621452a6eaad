//! In a `match` on a tuple that is written there, the names whose nil an earlier arm has taken.
//!
//! After `("GET", nil)`, the `key` of `("GET", key)` is not nil. Its type still says that it may be, as it does in a
//! `match` on any other value, so it counts as a path that has been tested.

use dino_arena::deep;
use dino_nir::{Arm, Code, ExprId, ExprKind, Literal, LocalId, PatId, PatKind};
use rustc_hash::FxHashMap;

use crate::walker::Walker;
use crate::{forms, paths};

/// The elements of the earlier arms' patterns that have a `nil` among them, and no guard.
#[derive(Default)]
pub struct TupleArms<'a>(Vec<&'a [PatId]>);

impl<'a> TupleArms<'a> {
    /// Follows the walk of the arm's pattern.
    pub fn note(&mut self, walker: &mut Walker<'a, '_>, subject: ExprId, arm: &Arm) {
        let code = walker.code;
        if !matches!(code.exprs[subject].kind, ExprKind::Tuple(_)) {
            return;
        }
        let rows = alternatives(code, arm.pattern);
        let tuples = rows.iter().filter_map(|row| match &code.pats[*row].kind {
            PatKind::Tuple(elements) => Some(&elements[..]),
            _ => None,
        });
        let mut rows_without_nil: FxHashMap<LocalId, usize> = FxHashMap::default();
        for row in tuples.clone() {
            for (position, element) in row.iter().enumerate() {
                if let PatKind::Bind(local) = code.pats[*element].kind
                    && self.0.iter().any(|earlier| takes_nil(walker, earlier, row, position))
                {
                    *rows_without_nil.entry(local).or_default() += 1;
                }
            }
        }
        rows_without_nil.retain(|_, count| *count == rows.len());
        rows_without_nil.into_keys().for_each(|local| paths::note_present(walker, local));
        let has_nil = |row: &&[PatId]| row.iter().any(|element| forms::has_nil_alternative(code, *element));
        self.0.extend(tuples.filter(|row| arm.guard.is_none() && has_nil(row)));
    }
}

fn takes_nil(walker: &Walker, earlier: &[PatId], later: &[PatId], position: usize) -> bool {
    earlier.len() == later.len()
        && forms::has_nil_alternative(walker.code, earlier[position])
        && (0..later.len()).all(|other| other == position || covers(walker, earlier[other], later[other]))
}

fn alternatives(code: &Code, pattern: PatId) -> Vec<PatId> {
    match &code.pats[pattern].kind {
        PatKind::Or(all) => all.iter().flat_map(|it| deep(|| alternatives(code, *it))).collect(),
        _ => vec![pattern],
    }
}

/// Whether `wide` is seen to match all that `narrow` does.
fn covers(walker: &Walker, wide: PatId, narrow: PatId) -> bool {
    use PatKind::*;
    let code = walker.code;
    let each = |wide: &[PatId], narrow: &[PatId]| {
        wide.len() == narrow.len() && wide.iter().zip(narrow).all(|(wide, narrow)| covers(walker, *wide, *narrow))
    };
    let type_of = |pattern: PatId| walker.solver.store.resolve(walker.tables.pats[pattern]);
    deep(|| match (&code.pats[wide].kind, &code.pats[narrow].kind) {
        (Wildcard | Bind(_), _) | (Nil, Nil) => true,
        (_, Or(all)) => all.iter().all(|it| covers(walker, wide, *it)),
        (Or(all), _) => all.iter().any(|it| covers(walker, *it, narrow)),
        (Value(a), Value(b)) if is_same_constant(code, *a, *b) => true,
        (Value(_) | Range { .. }, Value(_) | Range { .. }) => {
            bounds(code, wide).zip(bounds(code, narrow)).is_some_and(|(a, b)| a.0 <= b.0 && b.1 <= a.1)
        }
        (Tuple(a), Tuple(b)) => each(a, b),
        (List { elements: a, rest: None }, List { elements: b, rest: None }) => each(a, b),
        (List { elements: a, rest: Some(at) }, List { elements: b, rest }) => {
            let (front, back) = (&a[..*at as usize], &a[*at as usize + 1..]);
            let (starts, ends) = rest.map_or((&b[..], &b[..]), |at| (&b[..at as usize], &b[at as usize + 1..]));
            b.len() - usize::from(rest.is_some()) + 1 >= a.len()
                && starts.get(..front.len()).is_some_and(|starts| each(front, starts))
                && ends.len().checked_sub(back.len()).is_some_and(|from| each(back, &ends[from..]))
        }
        (Variant { path: a, fields: inner_a, rest }, Variant { path: b, fields: inner_b, rest: other_rest }) => {
            let [inner_a, inner_b] = [inner_a, inner_b].map(|inner| inner.as_deref().unwrap_or_default());
            a.def == b.def && (inner_a.is_empty() || rest == other_rest && each(inner_a, inner_b))
        }
        (Fields { fields: a, .. }, Fields { fields: b, .. }) => {
            forms::variant_of(code, wide) == forms::variant_of(code, narrow)
                && a.iter().all(|(name, part)| match b.iter().find(|(other, _)| other.name == name.name) {
                    Some((_, other)) => covers(walker, *part, *other),
                    None => matches!(code.pats[*part].kind, Wildcard | Bind(_)),
                })
        }
        (Typed { .. }, _) => type_of(wide) == type_of(narrow),
        _ => false,
    })
}

fn is_same_constant(code: &Code, a: ExprId, b: ExprId) -> bool {
    match (&code.exprs[a].kind, &code.exprs[b].kind) {
        (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
        (ExprKind::Const(a), ExprKind::Const(b)) => a == b,
        (ExprKind::Member { name: a, .. }, ExprKind::Member { name: b, .. }) => a.name == b.name,
        _ => false,
    }
}

/// The least and the greatest of the integers or characters that a pattern of literals matches.
fn bounds(code: &Code, pattern: PatId) -> Option<(i128, i128)> {
    let value = |expr: ExprId| match code.exprs[expr].kind {
        ExprKind::Literal(Literal::Int(value, _)) => Some(value),
        ExprKind::Literal(Literal::Char(value)) => Some(u32::from(value).into()),
        _ => None,
    };
    match code.pats[pattern].kind {
        PatKind::Value(only) => value(only).map(|only| (only, only)),
        PatKind::Range { start, end, inclusive } => {
            let end = end.map_or(Some(i128::MAX), |end| Some(value(end)?.saturating_sub((!inclusive).into())));
            start.map_or(Some(i128::MIN), value).zip(end)
        }
        _ => None,
    }
}
