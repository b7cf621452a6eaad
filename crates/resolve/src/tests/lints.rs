//! The warnings of `dinoc check`.

use super::*;

#[track_caller]
fn lint(text: &str) {
    let fixture = Fixture::new(text);
    fixture.expect(fixture.resolver.lint(APP));
}

#[test]
fn a_variable_is_used_by_reading_it() {
    lint(
        "pub fn f(_a, b, c: typeof(b), d) {   //~ unused-variable unused-variable
            let x = 1;                        //~ unused-variable
            let x = 2;
            let written = 0;                  //~ unused-variable
            written = x;
            let in_dead_branch = 1;
            if false { print(in_dead_branch) }
            #[allow(unused)] let (p, q) = (1, 2);
        }
        #[allow(unused)] fn g(a) {}",
    );
}

#[test]
fn an_item_is_used_if_something_used_names_it() {
    lint(
        "fn ping() { pong() }                 //~ unused-function
        fn pong() { fn inner() {} ping() }    //~ unused-function
        struct Spare {}                       //~ unused-type
        impl Spare { fn used(self) {} }
        enum E { A } type Alias = E; struct InField {} struct S { f: InField }
        impl S {
            fn used(self) {} fn add(self, _other) {} fn next(self) {}
            fn idle(self) {}                  //~ unused-function
        }
        fn _quiet() {} pub fn public() {} #[test] fn tested() {} fn in_dead_branch() {}
        #[allow(unused)] mod m { fn f() {} struct T {} }
        fn main() { let s: S = Alias::A; s.used(); if false { in_dead_branch() } }",
    );
}

#[test]
fn an_import_is_used_by_a_name_a_method_or_a_dead_branch() {
    lint(
        "use std::io;                         //~ unused-import
        use std::fs;
        use std::env::{args, var};            //~ unused-import
        use std::collections::*;              //~ unused-import
        use std::process;
        pub use std::str::Builder;
        use methods::*; use E::*;
        enum E { A }
        mod methods { impl int { fn twice(self) {} } }
        fn main() { fs::exists(args()); 1.twice(); A; if false { process::exit(1) } }",
    );
}

#[test]
fn code_after_an_exit_is_unreachable() {
    lint(
        "pub fn f(x) {
            loop { break;
                print(1);                     //~ unreachable-code
                print(2); }
            if x { return 1; }
            if false { return 2; } else { print(3) }
            if x { return 1 } else { return 2; }
            3                                 //~ unreachable-code
        }",
    );
}

#[test]
fn nothing_is_unused_because_of_an_error() {
    lint("use std::io; fn helper() {} fn main() { let value = 1; helpr(valeu) } //~ unresolved-name unresolved-name");
}

#[test]
fn a_dependent_may_call_the_methods_of_what_a_library_gives_it() {
    lint("struct Hidden {} impl Hidden { fn get(self) {} } impl int { fn twice(self) {} } pub fn make() { Hidden {} }");
}

#[test]
fn the_generic_code_of_a_dependency_uses_methods() {
    let fixture = build(
        "struct Disc {} impl Disc { fn area(self) {} } fn main() { dep::show(Disc {}) }
//- dep:
pub fn show(shape) { shape.area() }",
    );
    fixture.expect(fixture.resolver.lint(APP));
}
