//! Building for other machines, and running the result here.

use std::fs::File;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use object::read::macho::MachOFile64;
use object::{Architecture, Endianness, Object, ObjectSection, ObjectSymbol, RelocationTarget};

use crate::sandbox::{HELLO, Sandbox, on_path};

const OTHER_TARGETS: [&str; 3] = ["aarch64-unknown-linux-gnu", "riscv64-unknown-linux-gnu", "wasm32-wasi"];
const WORD_COUNT: &str = include_str!("../../examples/word_count.dino");
/// Runs a WebAssembly program that can reach only the current folder.
const CONFINED_HOST: &str = "
    const args = process.argv.slice(1);
    const wasi = new (require('node:wasi').WASI)({ version: 'preview1', args, preopens: { '.': '.' }, returnOnExit: true });
    const compiled = new WebAssembly.Module(require('node:fs').readFileSync(args[0]));
    const program = new WebAssembly.Instance(compiled, { wasi_snapshot_preview1: wasi.wasiImport });
    process.exitCode = wasi.start(program);";

#[test]
fn run_gives_a_program_its_arguments_input_environment_files_and_status() {
    let program = r#"
        use std::{env, fs, io};
        fn main() {
            print((env::args()[1..], env::var("GREETING"), io::read_line(), fs::read("../in.txt")));
            fs::write("out.txt", fs::read(env::args()[0])!)!;
            7
        }"#;
    let sandbox = Sandbox::with("inner/a.dino", program);
    sandbox.write("in.txt", "é\n");
    for target in OTHER_TARGETS {
        let ran = sandbox.dinoc_with(&format!("run a.dino --target {target} --"), |it| {
            it.arg(sandbox.path("in.txt")).args(["--help", "a b"]).env("GREETING", "¡hola!");
            it.current_dir(sandbox.path("inner"))
        });
        assert_eq!(ran.exits(7).stdout, "([\"--help\", \"a b\"], \"¡hola!\", nil, Ok(\"é\\n\"))\n", "{target}");
        assert_eq!(sandbox.read("inner/out.txt"), "é\n".as_bytes());
        std::fs::remove_file(sandbox.path("inner/out.txt")).unwrap();
        sandbox.write("count.dino", WORD_COUNT);
        let mut counting = sandbox.command(&format!("run count.dino --target {target}"));
        let counted = counting.stdin(File::open(sandbox.path("in.txt")).unwrap()).output().unwrap();
        assert_eq!(counted.stdout, b"   1    1     3 -\n", "{target}");
    }
}

#[test]
fn a_wasm_program_reads_its_input_and_files_under_a_plain_node() {
    let host = format!("{CONFINED_HOST} console.log(program.exports.memory.buffer.byteLength < 16 << 20);");
    let sandbox = Sandbox::with("count.dino", WORD_COUNT);
    sandbox.write("notes/é.txt", "one two\nthree\n");
    sandbox.dinoc("build count.dino --target wasm32-wasip1 -o count.wasm").succeeds();
    let mut node = assert_cmd::Command::new("node");
    node.current_dir(sandbox.path("")).args(["--eval", &host, "count.wasm", "notes/é.txt", "-"]).write_stdin("four\n");
    node.assert().success().stdout("   2    3    14 notes/é.txt\n   1    1     5 -\ntrue\n");
}

/// Never by `dinoc run`, which opens the machine's root to the program.
#[test]
fn a_wasm_program_can_do_nothing_with_an_empty_path() {
    let program = r#"
        use std::fs::*;
        fn main() {
            let errors = [
                remove_dir_all("").err(), remove_dir("").err(), remove_file("").err(), create_dir("").err(),
                create_dir_all("").err(), write("", "x").err(), append("", "x").err(), read("").err(),
                rename("", "moved").err(), rename("kept", "").err(), copy("", "copied").err(), copy("kept/file", "").err(),
                create_link("", "link").err(), create_link("kept", "").err(), read_link("").err(), list_dir("").err(),
                walk("").next()!.err(), metadata("").err(), link_metadata("").err(),
            ];
            print((errors.iter().map(|error| (error!.kind, error!.cause)).to_set(), exists(""), list_dir(".")));
        }"#;
    let sandbox = Sandbox::with("a.dino", program);
    sandbox.write("scratch/kept/file", "text");
    sandbox.dinoc("build a.dino --target wasm32-wasi -o a.wasm").succeeds();
    let mut node = assert_cmd::Command::new("node");
    node.current_dir(sandbox.path("scratch")).args(["--eval", CONFINED_HOST, "../a.wasm"]);
    node.assert().success().stdout("(@{(NotFound, \"The path is empty\")}, false, Ok([\"kept\"]))\n");
    assert_eq!(sandbox.read("scratch/kept/file"), b"text");
}

#[test]
fn a_wasm_program_grows_its_heap_and_panics_at_its_limits() {
    let program = r#"
        fn depth(n: int) -> int { depth(n + 1) + 1 }
        fn main() {
            let rows = (0..20_000).map(|n| [n; 300]);
            print(rows.map(|row| row[299]).sum());
            if std::env::args().is_empty() { depth(0) } else { [0; 1 << 28].len() }
        }"#;
    let sandbox = Sandbox::with("a.dino", program);
    for (arguments, cause) in [("", "panic: stack overflow"), ("-- large", "panic: out of memory")] {
        let ran = sandbox.dinoc(&format!("run a.dino --target wasm32-wasi {arguments}")).exits(101).says(cause);
        assert_eq!(ran.stdout, "199990000\n");
    }
}

#[test]
fn a_compiled_package_serves_any_target() {
    let sandbox = Sandbox::diamond();
    let main = "fn main() { print((base::twice(\"ab\"), base::one())); }";
    sandbox.package("app", "base = { file = \"../base.dpk\" }", "main", main);
    for (made_for, used_for) in [(OTHER_TARGETS[0], OTHER_TARGETS[2]), (OTHER_TARGETS[2], OTHER_TARGETS[1])] {
        sandbox.dinoc(&format!("build base --target {made_for} -o base.dpk")).succeeds();
        sandbox.dinoc(&format!("run app --target {used_for}")).prints("(\"abab\", 1)\n");
        sandbox.dinoc("run app").prints("(\"abab\", 1)\n");
        assert!(sandbox.path(&format!("app/target/{used_for}/debug/app")).is_file());
    }
}

#[test]
fn what_is_not_installed_is_named_with_its_package() {
    let sandbox = Sandbox::with("a.dino", HELLO);
    let bare = |arguments| sandbox.dinoc_with(arguments, |it| it.env("PATH", sandbox.path("")));
    bare("build a.dino --target riscv64-unknown-linux-gnu")
        .fails_with("link")
        .says("the linker `riscv64-linux-gnu-gcc`")
        .says("apt install gcc-riscv64-linux-gnu libc6-dev-riscv64-cross");
    bare("build a.dino --target wasm32-wasi").fails_with("link").says("`apt install lld-22`");
    bare("run a.dino --target aarch64-unknown-linux-gnu").exits(1).says("`qemu-aarch64`").says("qemu-user");
    bare("run a.dino --target wasm32-wasi").exits(1).says("`node`").says("nodejs");
    sandbox
        .dinoc_with("build a.dino --target wasm32-wasi", |it| it.env("WASI_SYSROOT", "elsewhere"))
        .fails_with("link")
        .says("elsewhere/lib/wasm32-wasi")
        .says("`apt install wasi-libc`");
    sandbox.dinoc("run a.dino --target aarch64-apple-darwin").exits(2).says("cannot run");
    sandbox.dinoc("build a.dino --target aarch64-apple-darwin --release").fails_with("link").says("--emit obj");
}

#[test]
fn targets_says_what_is_ready_and_what_to_install() {
    let sandbox = Sandbox::new();
    let row = |table: &str, target: &str| table.lines().find(|line| line.starts_with(target)).unwrap().to_owned();
    let table = sandbox.dinoc("targets").succeeds().stdout;
    OTHER_TARGETS.iter().for_each(|target| assert_eq!(row(&table, target).matches("ready").count(), 2, "{table}"));
    assert!(row(&table, "x86_64-apple-darwin").contains("--emit obj"));

    symlink(on_path("wasm-ld-22"), sandbox.path("wasm-ld-22")).unwrap();
    let table = sandbox.dinoc_with("targets", |it| it.env("PATH", sandbox.path(""))).succeeds().stdout;
    let (wasm, arm) = (row(&table, "wasm32-wasi"), row(&table, "aarch64-unknown"));
    assert!(wasm.contains("ready") && wasm.ends_with("apt install nodejs"), "{table}");
    assert!(arm.contains("apt install gcc-aarch64-linux-gnu") && arm.ends_with("apt install qemu-user"), "{table}");
}

#[test]
fn a_program_is_static_if_asked_or_for_another_machine() {
    let sandbox = Sandbox::with("a.dino", HELLO);
    let cross = "--target aarch64-unknown-linux-gnu";
    for (options, is_static) in [("", false), ("--static", true), (cross, true), (&format!("{cross} --dynamic"), false)]
    {
        sandbox.dinoc(&format!("build a.dino {options}")).succeeds();
        let bytes = sandbox.read("a");
        assert_eq!(object::File::parse(&*bytes).unwrap().section_by_name(".interp").is_none(), is_static, "{options}");
        sandbox.dinoc(&format!("run a.dino {options}")).prints("hello\n");
    }
    sandbox.dinoc("build a.dino --static --dynamic").exits(2);
    sandbox.dinoc("build a.dino --target wasm32-wasi --dynamic").exits(2).says("no shared libraries");
}

#[test]
fn an_emulated_program_sees_the_files_of_this_machine() {
    let source = "use std::fs;\nfn main() { print((fs::list_dir(\"/lib\")!, fs::exists(\"/include/stdio.h\"))); }";
    let sandbox = Sandbox::with("a.dino", source);
    let native = sandbox.dinoc("run a.dino").succeeds().stdout;
    for linking in ["--static", "--dynamic"] {
        let arguments = format!("run a.dino --target aarch64-unknown-linux-gnu {linking}");
        sandbox.dinoc_with(&arguments, |it| it.env("QEMU_LD_PREFIX", "/usr/aarch64-linux-gnu")).prints(&native);
    }
}

#[test]
fn another_linker_can_be_named() {
    let sandbox = Sandbox::with("a.dino", HELLO);
    sandbox.write("my-cc", "#!/bin/sh\ntouch was-run\nexec cc \"$@\"\n");
    std::fs::set_permissions(sandbox.path("my-cc"), PermissionsExt::from_mode(0o755)).unwrap();
    sandbox.dinoc("build a.dino").succeeds();
    sandbox.dinoc("build a.dino --linker ./my-cc").succeeds();
    assert!(sandbox.path("was-run").exists());
    sandbox.execute("a").prints("hello\n");
    sandbox.dinoc("build a.dino --linker no-such-cc").fails_with("link").says("`no-such-cc`, which `--linker` names");
    sandbox.dinoc("build a.dino --linker true").fails_with("link").says("wrote no program");
}

#[test]
fn an_object_for_macos_is_mach_o_that_links_with_its_c_library() {
    let sandbox = Sandbox::with("a.dino", "fn main() { print(std::fs::list_dir(\".\")); }");
    for (arch, architecture, open_dir, profile) in [
        ("arm64", Architecture::Aarch64, "_opendir", ""),
        ("x86_64", Architecture::X86_64, "_opendir$INODE64", "--release"),
    ] {
        let triple = format!("{}-apple-darwin", arch.replace("arm64", "aarch64"));
        sandbox.dinoc(&format!("build a.dino --emit obj --target {triple} {profile}")).succeeds();
        let bytes = sandbox.read("a.o");
        let file = MachOFile64::<Endianness>::parse(&*bytes).unwrap();
        assert_eq!(file.architecture(), architecture);
        assert!(file.symbol_by_name("_main").is_some_and(|main| main.is_definition() && main.is_global()));
        let name = |(_, relocation): (u64, object::Relocation)| match relocation.target() {
            RelocationTarget::Symbol(index) => file.symbol_by_index(index).unwrap().name().ok(),
            _ => None,
        };
        let called: Vec<_> = file.sections().flat_map(|section| section.relocations()).filter_map(name).collect();
        assert!(called.contains(&open_dir) && called.contains(&"___error"), "{triple}");
        assert!(!called.contains(&"___errno_location") && !called.contains(&"_sbrk"), "{triple}");

        let mut linker = Command::new("ld64.lld-22");
        linker.current_dir(sandbox.path("")).args(["a.o", "-arch", arch, "-platform_version", "macos", "11.0", "11.0"]);
        assert_cmd::Command::from_std(linker).args(["-undefined", "dynamic_lookup"]).assert().success();
    }
}
