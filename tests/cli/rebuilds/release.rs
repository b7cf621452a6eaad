//! What only a release build keeps: the MIR of each instance, and what the whole program has decided of it.

use super::{LAYERS, Project};
use crate::sandbox::Ran;

const RUN: &str = "run --release";

fn built(files: &[&str]) -> Project {
    let project = Project::of(files);
    project.0.dinoc("build app --release").succeeds();
    project
}

#[track_caller]
fn on_record(project: &Project) -> Ran {
    let ran = project.again(RUN);
    assert!(!ran.stderr.contains("started over"), "{ran:?}");
    ran
}

#[test]
fn an_edit_is_all_that_is_checked_and_lowered() {
    let project = built(&LAYERS);
    on_record(project.edit("middle", "* 2", "* 3")).prints("34\n").says("checked 1 items").says("lowered 1 instances");
    let with_more = "struct P {n: int}\nfn h(x) { P {n: x}.n + \"a b\".split(\" \").len() }";
    on_record(project.edit("lower", "fn h(x) { x + 10 }", with_more)).prints("10\n");
}

#[test]
fn code_that_was_kept_follows_a_new_layout() {
    let project = built(&[
        "main: fn main() { let p = a::make(); b::touch(p); print(p.x); }",
        "a: struct P {x: int, y: int}\nfn make() { P {x: 1, y: 2} }",
        "b: fn touch(p: package::a::P) {}",
    ]);
    project.edit("b", "{}", "{ print(p.y); }").again(RUN).prints("2\n1\n").says("a type is laid out in another way");
    project.edit("b", "print(p.y);", "p.x = p.y;").again(RUN).prints("2\n");
}

#[test]
fn a_loop_copies_its_list_once_a_callee_changes_that() {
    let project = built(&[
        "main: fn main() { let xs = [1, 2]; let sum = 0; for (i, x) in xs.enumerate() { sum += x; a::f(xs); } xs[0] = sum; print(xs[0]); }",
        "a: fn f(xs: [int]) { package::b::g(xs); }",
        "b: fn g(xs: [int]) {}",
    ]);
    on_record(project.edit("b", "{}", "{ xs[1] = 10; }")).prints("3\n");
}

#[test]
fn a_call_through_an_interface_is_direct_only_while_it_has_one_target() {
    let project = built(&[
        "main: fn main() { for it in [t::one(), a::other()] { print(it.n()); } }",
        "t: interface Counted { fn n(self) -> int; }\nstruct One {}\nimpl One { fn n(self) { 1 } }\nfn one() -> Counted { One {} }",
        "a: struct Two {}\nimpl Two { fn n(self) { 2 } }\nfn other() -> package::t::Counted { package::t::one() }",
    ]);
    on_record(project.edit("a", "package::t::one()", "Two {}")).prints("1\n2\n");
    on_record(project.edit("a", "{ Two {} }", "{ package::t::one() }")).prints("1\n1\n");
}

#[test]
fn tables_and_the_closures_of_globals_name_the_lines_of_today() {
    let project = built(&[
        "main: fn main() { let s: a::Sized = [1]; print(s.remove((b::pick)(1))); }",
        "a: interface Sized { fn remove(self, at: int) -> int; }",
        "b: let pick = |n: int| [0, 0][n];",
    ]);
    on_record(project.edit("a", "interface", "\ninterface").edit("b", "let", "\nlet")).prints("1\n");
    on_record(project.edit("main", "pick)(1)", "pick)(2)")).says("src/b.dino:2:");
}

#[test]
fn a_script_keeps_its_variables_and_globals_come_and_go() {
    let project = built(&[
        "main: let seen = [];\nlet step = 2;\nfn note(x) { seen.push(a::f(x) * step); }\nnote(1);\nprint(seen);",
        "a: let names = @{\"one\": 5};\nfn f(x) { x }",
    ]);
    on_record(project.edit("a", "{ x }", "{ x + names[\"one\"] }")).prints("[12]\n");
    on_record(project.edit("main", "let step = 2", "\nlet step = 3")).prints("[18]\n");
}

#[test]
fn no_alloc_is_judged_as_the_language_lays_types_out() {
    let project = built(&[
        "main: #[no_alloc] fn quiet() -> int { a::f() }\nfn main() { print(quiet()); }",
        "a: struct P {x: int}\nfn f() -> int { 1 }",
    ]);
    project.edit("a", "{ 1 }", "{ P {x: 1}.x }").again(RUN).exits(1).says("no_alloc");
}

#[test]
fn a_type_that_grows_has_one_layout_whichever_form_is_met_first() {
    let project = built(&[
        "main: fn main() { a::first(); print(b::get()); }",
        "t: enum E<T> { Leaf(T), Other(T, T), Deep(E<[T]>) }",
        "a: use package::t::E;\nfn first() { let one = [1]; print(one); package::b::all[0] = E::Other(1, 2); }",
        "b: use package::t::E;\nlet all = [E::Other(20, 22)];\nfn get() { match all[0] { E::Other(x, y) => x + y, _ => 0 } }",
    ]);
    project
        .edit("a", "print(one);", "print(match E::Leaf(one) { E::Leaf(_) => true, _ => false });")
        .again(RUN)
        .prints("true\n3\n");
}
