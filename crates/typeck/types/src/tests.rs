//! Unification, trials and interning, on types that are built by hand.

use dino_diagnostics::{FileId, Span};
use dino_nir::Number;

use crate::{Clash, Fit, Head, NumberSet, Sleeper, Store, Term, Trial};

const HERE: Span = Span { file: FileId(0), start: 0, end: 0 };
const REAL: Term = Term::number(Number::Real);

fn pair(store: &mut Store, first: Term, second: Term) -> Term {
    store.con(Head::Tuple, [first, second])
}

fn link(store: &mut Store, next: Term) -> Term {
    store.record(Head::Record, vec![("next".into(), next)])
}

#[test]
fn unifying_fills_in_both_sides() {
    let store = &mut Store::default();
    let (a, b) = (store.fresh(), store.fresh());
    let (left, right) = (pair(store, a, Term::BOOL), pair(store, Term::INT, b));
    assert_eq!(store.unify(left, right, HERE), Ok(Vec::new()));
    assert_eq!([a, b].map(|var| store.resolve(var)), [Term::INT, Term::BOOL]);
    assert_eq!(store.ground(left), Some(pair(store, Term::INT, Term::BOOL)));
}

#[test]
fn a_clash_changes_nothing_and_wakes_nobody() {
    let store = &mut Store::default();
    let var = store.fresh();
    store.sleep(var, Sleeper(7));
    let (left, right) = (pair(store, var, Term::BOOL), pair(store, Term::INT, Term::CHAR));
    assert_eq!(store.unify(left, right, HERE), Err(Clash::Mismatch));
    assert!(store.is_unknown(var) && !store.has_woken());
    store.unify(var, Term::INT, HERE).unwrap();
    assert_eq!(store.take_woken().collect::<Vec<_>>(), [Sleeper(7)]);
}

#[test]
fn literals_keep_the_types_that_both_can_take() {
    let store = &mut Store::default();
    let (any, fraction) = (store.literal(NumberSet::ALL), store.literal(NumberSet::FRACTIONAL));
    store.unify(any, fraction, HERE).unwrap();
    assert_eq!(store.unify(any, Term::INT, HERE), Err(Clash::Mismatch));
    assert!(store.settle(store.resolve(any)));
    assert_eq!(store.resolve(fraction), REAL);
}

#[test]
fn a_type_may_hold_itself_only_through_a_reference() {
    let store = &mut Store::default();
    let var = store.fresh();
    let (inline, record) = (pair(store, var, Term::INT), link(store, var));
    assert_eq!(store.unify(var, inline, HERE), Err(Clash::Infinite));
    assert_eq!(store.unify(var, record, HERE), Ok(Vec::new()));
}

#[test]
fn a_recursive_type_has_one_id_however_it_is_unrolled() {
    let store = &mut Store::default();
    let [once, twice] = [1, 2].map(|levels| {
        let itself = store.fresh();
        let unrolled = (0..levels).fold(itself, |next, _| link(store, next));
        store.unify(itself, unrolled, HERE).unwrap();
        store.ground(itself).unwrap()
    });
    assert_eq!(once, twice);
}

#[test]
fn a_union_is_flat_and_has_no_order() {
    let store = &mut Store::default();
    let inner = store.union([Term::NIL, Term::INT]);
    assert_eq!(
        store.union([Term::BOOL, inner, Term::NEVER]),
        store.union([Term::INT, Term::NIL, Term::BOOL, Term::INT])
    );
    assert_eq!(store.union([Term::INT, Term::NEVER]), Term::INT);
}

#[test]
fn a_union_with_an_open_member_is_left_for_later() {
    let store = &mut Store::default();
    let (open, known) = (store.open_nil(), store.nilable(Term::INT));
    assert_eq!(store.unify(open, known, HERE), Ok(vec![(open, known)]));
}

#[test]
fn the_error_type_agrees_with_everything() {
    let store = &mut Store::default();
    let var = store.fresh();
    let tuple = pair(store, var, Term::INT);
    store.unify(tuple, Term::ERROR, HERE).unwrap();
    assert_eq!(store.resolve(var), Term::ERROR);
}

#[test]
fn a_trial_tells_how_sure_a_fit_is_and_binds_nothing() {
    let store = &mut Store::default();
    let (var, literal, nilable) = (store.fresh(), store.literal(NumberSet::ALL), store.nilable(REAL));
    let fits = [REAL, literal, var, Term::BOOL].map(|from| Trial::exact().convert(store, from, nilable));
    assert_eq!(fits, [Fit::Yes, Fit::Literal, Fit::Maybe, Fit::No]);
    assert!(store.is_unknown(var) && store.as_literal(literal) == Some(NumberSet::ALL));
}

#[test]
fn a_shape_outlives_its_nodes_and_keeps_what_they_share() {
    let store = &mut Store::default();
    let shape = store.scratch(|store| {
        let var = store.fresh();
        let same_twice = pair(store, var, var);
        store.shape(&[var, same_twice])
    });
    let substituted = store.substitute(&shape, &[Term::CHAR]);
    assert_eq!(store.ground(substituted), Some(pair(store, Term::CHAR, Term::CHAR)));
}
