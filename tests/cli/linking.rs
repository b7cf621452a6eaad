//! The linker and C libraries.

use crate::sandbox::{HELLO, Sandbox, by_path};

#[test]
fn a_missing_linker_is_named_with_its_package() {
    let sandbox = Sandbox::with("a.dino", HELLO);
    sandbox
        .dinoc_with("build a.dino", |it| it.env("PATH", sandbox.path("")))
        .fails_with("link")
        .says("`cc`")
        .says("gcc");
    assert!(!sandbox.path("a").exists());
}

#[test]
fn a_missing_library_or_function_is_named() {
    let program = "extern { fn no_such_function(); }\nfn main() { no_such_function(); }";
    Sandbox::with("a.dino", program).dinoc("build a.dino").fails_with("link").says("defines `no_such_function`");
    let sandbox = Sandbox::with("a.dino", format!("#[link(lib = \"no_such_library\")]\n{program}"));
    sandbox.dinoc("build a.dino").fails_with("link").says("the C library `no_such_library`");
}

#[test]
fn the_c_library_of_a_dependency_is_linked() {
    let sandbox = Sandbox::with("c/answer.c", "long answer(void) { return 42; }");
    let mut compile = std::process::Command::new("sh");
    compile.current_dir(sandbox.path("c")).args(["-c", "cc -c answer.c && ar rc libanswer.a answer.o"]);
    assert!(compile.status().unwrap().success());
    let wrapper = "#[link(lib = \"answer\")]\nextern { fn answer() -> int; }\npub fn get() -> int { answer() }";
    sandbox.package("wrapper", "", "lib", wrapper);
    sandbox.package("app", &by_path(&["wrapper"]), "main", "fn main() { print(wrapper::get()); }");
    for arguments in ["run app", "run app --release"] {
        sandbox.dinoc_with(arguments, |it| it.env("LIBRARY_PATH", sandbox.path("c"))).prints("42\n");
    }
}
