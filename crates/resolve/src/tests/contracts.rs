//! Lang items, intrinsics and link names.

use dino_nir::{HeaderKind, Intrinsic, LangItem};

use super::*;

const TYPES: &str = r#"
    #[lang(name = "int")] pub extern int {}
    #[lang(name = "address")] pub extern Address {}
    #[lang(name = "buffer")] pub extern Buffer<T> {}"#;

/// A resolver whose `prim` is `text` and a few types.
fn prim_of(text: &str) -> Resolver {
    let files =
        vec![(PkgId::PRIM, String::new(), format!("{TYPES}{text}")), (PkgId::STD, String::new(), String::new())];
    let resolver = Resolver::new(Rc::new(MemorySources::new(files)));
    for name in ["prim", "std"] {
        resolver.add_source(name.into(), Vec::new(), Layout::Package);
    }
    resolver
}

/// Expects one error in `prim`, whose help has `advice` in it.
#[track_caller]
fn check_refused(text: &str, advice: &str) {
    let resolver = prim_of(text);
    resolver.all_items(PkgId::PRIM);
    let errors = resolver.take_diagnostics();
    assert!(errors.len() == 1 && format!("{errors:?}").contains(advice), "{errors:#?}");
}

#[test]
fn a_lang_item_must_be_declared_as_the_compiler_expects() {
    let exit = |rest: &str| format!("#[lang(name = \"exit\")] {rest}");
    let needed = "#[no_alloc] fn(int) -> never";
    check_refused(&exit("#[no_alloc] fn exit(status: Address) -> never {}"), needed);
    check_refused(&exit("#[no_alloc] fn exit(status) -> never {}"), needed);
    check_refused(&exit("fn exit(status: int) -> never {}"), needed);
    check_refused(&exit("struct Exit {}"), needed);
    let list = r#"#[lang(name = "list")] struct List<T> { _len: int, _items: Buffer<T>, _capacity: int }"#;
    check_refused(list, "struct<A> { _items: buffer<A>, _len: int, _capacity: int }");
    check_refused(r#"#[lang(name = "map")] struct Map<K, V> { _used: int }"#, "_keys: buffer<A>");
    check_refused(r#"#[lang(name = "shape_limit")] const LIMIT = -1;"#, "const: int");
    check_refused(r#"#[lang(name = "alocate")] fn allocate() {}"#, "did you mean `allocate`?");
    check_refused("extern Handle {}", "an `extern` type that is a lang item");
}

#[test]
fn an_intrinsic_must_have_its_signature() {
    check_refused(r#"extern { #[link(name = "int__add")] fn add(a: int, b: Address) -> int; }"#, "fn(int, int) -> int");
    check_refused(r#"extern { #[link(name = "buffer__get")] fn get<T>(from: Buffer<T>) -> T; }"#, "int) -> A");
}

#[test]
fn each_missing_lang_item_is_named() {
    let errors = dino_nir::check_lang_items(&prim_of(""));
    assert_eq!(errors.len(), LangItem::ALL.iter().filter(|item| !item.is_only_met()).count() - 3);
    assert!(errors.iter().any(|error| error.message.contains("`allocate`")));
}

#[test]
fn a_link_name_is_an_intrinsic_only_in_the_standard_library() {
    let intrinsics = |resolver: &Resolver, package| -> Vec<_> {
        let link = |def| match &resolver.header(def).kind {
            HeaderKind::Function(signature) => signature.link.clone(),
            _ => None,
        };
        resolver.all_items(package).into_iter().filter_map(link).map(|link| link.intrinsic).collect()
    };
    let text = r#"extern { #[link(name = "int__neg")] fn negate(n: int) -> int; }"#;
    assert!(matches!(intrinsics(&prim_of(text), PkgId::PRIM)[..], [Some(Intrinsic::Scalar(LangItem::Int, _))]));
    assert_eq!(intrinsics(&Fixture::new(text).resolver, APP), [None]);
}

#[test]
fn a_link_name_is_no_symbol_of_the_compiler() {
    check(
        r#"extern {
            #[link(name = "llvm.trap")] fn a();                               //~ link
            #[link(name = "dino.new")] fn b();                                //~ link
            #[link(name = "prim::runtime::allocate::allocate")] fn c();       //~ link
            #[link(name = "\u{1}main")] fn d();                               //~ link
            fn dino_call_on_stack();                                          //~ link
            fn main();                                                        //~ link
            #[link(name = "stat$INODE64")] fn e();
            fn dino_roar();
            fn select();
        }"#,
    );
}
