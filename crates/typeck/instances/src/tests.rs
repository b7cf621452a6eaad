//! Instances of a program with no standard library.

use std::rc::Rc;

use dino_hir::Program;
use dino_items::Catalog;
use dino_nir::{DefId, PkgId};
use dino_resolve::{Layout, MemorySources, Resolver};

use crate::{Extent, Instances, Search, check_value};

/// `test` gets `main`.
fn with_instances(text: &str, test: impl FnOnce(Rc<Instances>, DefId)) {
    let resolver = Resolver::new(Rc::new(MemorySources::new(vec![(PkgId(2), String::new(), text.to_owned())])));
    let [.., app] = ["prim", "std", "app"].map(|name| resolver.add_source(name.into(), Vec::new(), Layout::Package));
    test(Rc::new(Instances::new(Catalog::new(&resolver, None), Default::default())), resolver.main(app).unwrap());
}

/// For each error that a new search finds, the message of its first label.
fn errors(instances: &Rc<Instances>, main: DefId, extent: Extent) -> Vec<String> {
    let mut search = Search::new(instances.clone(), extent);
    check_value(&mut search, main);
    search.finish().into_iter().map(|error| error.labels[0].message.clone()).collect()
}

#[test]
fn a_function_has_one_instance_for_each_set_of_types() {
    with_instances("fn same(x) { x } fn main() { same(true); same('a'); same(false); }", |instances, main| {
        let main = instances.instance(instances.initializer(main));
        let symbols: Vec<String> = main.callees.iter().map(|callee| instances.symbol(*callee)).collect();
        assert_eq!(symbols, ["app::same(bool) -> bool", "app::same(char) -> char", "app::same(bool) -> bool"]);
        assert_eq!(main.callees[0], main.callees[2]);
    });
}

#[test]
fn an_error_that_the_types_cause_is_the_callers_and_any_other_the_bodys() {
    let text = "fn test(x) { match x { true => () } match 'a' { 'b' => () } } fn main() { test(true); }";
    with_instances(text, |instances, main| {
        assert_eq!(
            errors(&instances, main, Extent::All),
            ["`test` cannot be used with these types", "the value is `char`"]
        );
    });
}

#[test]
fn each_search_finds_an_error_again_if_it_goes_that_far() {
    with_instances("fn wrong() { match true { true => () } } fn main() { wrong(); }", |instances, main| {
        let counts = [Extent::All, Extent::Generic, Extent::All].map(|extent| errors(&instances, main, extent).len());
        assert_eq!(counts, [1, 0, 1]);
    });
}

#[test]
fn only_generic_code_gets_new_instances_when_members_change() {
    with_instances("fn same(x) { x } fn main() { same(true); }", |instances, main| {
        let before = instances.initializer(main);
        let same = instances.item_of(instances.instance(before).callees[0]).unwrap().0;
        let same_at_bool =
            || crate::implicit::item_at(&mut instances.builder(), same, &[dino_types::Term::BOOL]).unwrap();
        let old = same_at_bool();
        instances.catalog.inputs.note_new_members(instances.names().def(main).module);
        assert_eq!(instances.initializer(main), before);
        assert_ne!(instances.symbol(same_at_bool()), instances.symbol(old));
    });
}

#[test]
fn a_warning_is_given_once_for_all_instances() {
    let text = "fn close(x) { defer x; } fn main() { close(true); close('a'); }";
    with_instances(text, |instances, main| {
        errors(&instances, main, Extent::All);
        let messages = |wanted| Vec::from_iter(crate::warnings(&instances, wanted).into_iter().map(|it| it.message));
        let (every_item, only_main) = (|_| true, |item| item == main);
        assert_eq!(messages(&every_item as &dyn Fn(DefId) -> bool), ["this `defer` runs at once"]);
        assert!(messages(&only_main).is_empty());
    });
}

#[test]
fn an_instance_is_found_again_by_a_checker_that_has_met_its_types_in_another_order() {
    let text = "struct A {} struct B<T> { it: T } fn same(x) { x } fn other() { same(B {it: 'a'}); }
        fn main() { let node = {next: nil}; node.next = node; same(node); same(|x: (A | B<A>)| (x, true)); }";
    let mut kept = Vec::new();
    with_instances(text, |instances, main| {
        let callees = instances.instance(instances.initializer(main)).callees.clone();
        kept.extend(callees.into_iter().map(|id| (instances.symbol(id), crate::PortableInstance::of(&instances, id))));
    });
    assert_eq!(kept.len(), 2);
    with_instances(text, |instances, _| {
        instances.instance(instances.initializer(instances.names().find("app::other".into()).unwrap()));
        for (symbol, portable) in &kept {
            let found = portable.find(&instances).unwrap();
            assert_eq!(instances.symbol(found), *symbol);
            assert_eq!(crate::PortableInstance::of(&instances, found).types, portable.types);
        }
    });
    with_instances(&text.replace("B<T> { it: T }", "B {}"), |instances, _| {
        assert!(kept[1].1.find(&instances).is_none())
    });
}
