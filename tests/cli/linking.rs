//! The linker and C libraries.

use std::os::unix::fs::symlink;

use object::{Object, ObjectSection};

use crate::sandbox::{HELLO, Sandbox, by_path, on_path};

#[test]
fn lld_links_if_it_is_installed_and_no_linker_is_named() {
    let sandbox = Sandbox::with("a.dino", HELLO);
    let is_by_lld = || {
        let bytes = sandbox.read("a");
        let comment = object::File::parse(&*bytes).unwrap().section_by_name(".comment").unwrap().data().unwrap();
        String::from_utf8_lossy(comment).contains("LLD")
    };
    let cross = ["aarch64", "riscv64"].map(|arch| format!("--target {arch}-unknown-linux-gnu"));
    for options in ["--linker cc", &cross[0], &cross[1], "--static", ""] {
        sandbox.dinoc(&format!("build a.dino {options}")).succeeds();
        assert_eq!(is_by_lld(), options != "--linker cc", "{options}");
    }
    // A path that it was told wrongly would leave the work to the other linker.
    let odd = "a\"b'c\\d\ne\t@f";
    sandbox.write(&format!("{odd}/file"), "");
    sandbox.dinoc_with("build a.dino --release", |it| it.env("TMPDIR", sandbox.path(odd))).succeeds();
    assert!(is_by_lld());
    // The program that the cache knows of is not the one that a clean build would now give.
    ["cc", "ld"].iter().for_each(|tool| symlink(on_path(tool), sandbox.path(tool)).unwrap());
    sandbox.dinoc_with("build a.dino", |it| it.env("PATH", sandbox.path(""))).succeeds();
    assert!(!is_by_lld());
}

#[test]
fn a_library_that_only_the_systems_linker_can_read_is_linked() {
    let sandbox = Sandbox::with("app/c/answer.c", "long answer(void) { return 42; }");
    let mut compile = std::process::Command::new("sh");
    compile.current_dir(sandbox.path("app/c")).args(["-c", "gcc -flto -c answer.c && gcc-ar rc libanswer.a answer.o"]);
    assert!(compile.status().unwrap().success());
    let source = "extern { fn answer() -> int; }\nfn main() { print(answer()); }";
    sandbox.package("app", "[link]\nlibraries = [\"answer\"]\npaths = [\"c\"]", "main", source);
    sandbox.dinoc("run app").prints("42\n");
}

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

#[test]
fn the_manifest_names_libraries_and_their_folders_for_each_target() {
    let sandbox = Sandbox::new();
    let compile = |folder: &str, answer: u32, script: &str| {
        sandbox.write(&format!("{folder}/answer.c"), format!("long answer(void) {{ return {answer}; }}"));
        let mut shell = std::process::Command::new("sh");
        assert!(shell.current_dir(sandbox.path(folder)).args(["-c", script]).status().unwrap().success());
    };
    let wrapper = "extern { fn answer() -> int; }\npub fn get() -> int { answer() }";
    sandbox.package("wrapper", "[link]\nlibraries = [\"answer\"]\npaths = [\"c libs\"]", "lib", wrapper);
    sandbox.package("app", &by_path(&["wrapper"]), "main", "fn main() { print(wrapper::get()); }");
    sandbox.dinoc("run app").fails_with("link").says("the C library `answer`");

    compile("wrapper/c libs", 1, "cc -shared -fPIC answer.c -o libanswer.so");
    sandbox.dinoc("run app").prints("1\n");
    sandbox.dinoc("run app --static").fails_with("link").says("the static C library `answer`");
    let (folder, cross) = ("wrapper/c libs/riscv64-unknown-linux-gnu", "run app --target riscv64-unknown-linux-gnu");
    for answer in [2, 3] {
        compile(folder, answer, "riscv64-linux-gnu-gcc -c answer.c && ar rc libanswer.a answer.o");
        sandbox.dinoc(cross).prints(&format!("{answer}\n"));
    }
}

#[test]
fn a_wrong_signature_is_found_when_webassembly_is_linked() {
    let sandbox = Sandbox::with("a.dino", "extern { fn labs(x: int) -> int; }\nfn main() { print(labs(-1)); }");
    sandbox.dinoc("build a.dino --target wasm32-wasi").fails_with("link").says("`labs` with other types");
}

#[test]
fn a_library_may_need_another_in_the_manifests_folders() {
    let sandbox = Sandbox::with("app/c/inner.c", "long inner(void) { return 42; }");
    sandbox.write("app/c/outer.c", "long inner(void); long outer(void) { return inner(); }");
    let source = "extern { fn outer() -> int; }\nfn main() { print(outer()); }";
    sandbox.package("app", "[link]\nlibraries = [\"outer\"]\npaths = [\"c\"]", "main", source);
    for (cc, options) in [("cc", ""), ("aarch64-linux-gnu-gcc", "--target aarch64-unknown-linux-gnu --dynamic")] {
        let script = "$CC -shared -fPIC inner.c -o libinner.so && $CC -shared -fPIC outer.c -L. -linner -o libouter.so";
        let mut shell = std::process::Command::new("sh");
        assert!(
            shell.current_dir(sandbox.path("app/c")).env("CC", cc).args(["-c", script]).status().unwrap().success()
        );
        sandbox.dinoc(&format!("run app {options}")).prints("42\n");
    }
}

#[test]
fn hello_world_holds_nothing_of_tasks_or_threads_and_is_small() {
    let sandbox = Sandbox::with("a.dino", HELLO);
    sandbox.dinoc("build a.dino --release").succeeds();
    let bytes = sandbox.read("a");
    assert!(bytes.len() <= 32_000, "it has {} bytes", bytes.len());
    assert!(!String::from_utf8_lossy(&bytes).contains("pthread_create"));
}
