//! Compiled programs in surroundings that are rare but allowed: odd streams, failing calls, and other locales.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};
use std::time::Duration;

use crate::sandbox::{Ran, Sandbox, run};

#[test]
fn no_file_takes_the_place_of_a_closed_stream() {
    let sandbox = Sandbox::built(
        r#"use std::{fs, io};
        fn main() {
            let (source, kept) = (fs::open("a.dino")!, ["x", "y"].map(|name| fs::create(name)!));
            print("printed");
            eprint("said");
            for file in kept { file.write(io::read_line())!; file.close()!; }
        }"#,
    );
    for closed in ["<&-", ">&-", "2>&-", ">&- 2>&-", "<&- >&- 2>&-"] {
        sandbox.limited(&format!("exec {closed}"), &Command::new("./a")).succeeds();
        assert_eq!([sandbox.read("x"), sandbox.read("y")], [b"nil"; 2], "{closed}");
    }
}

#[test]
fn streams_that_do_not_block_are_waited_for() {
    let sandbox =
        Sandbox::built("fn main() { print(\"ready\"); std::io::write(std::io::read_line()!.repeat(1 << 20)); }");
    let (mut near, far) = UnixStream::pair().unwrap();
    far.set_nonblocking(true).unwrap();
    let far = OwnedFd::from(far);
    let mut program = Command::new(sandbox.path("a")).stdin(far.try_clone().unwrap()).stdout(far).spawn().unwrap();
    near.read_exact(&mut [0; "ready\n".len()]).unwrap();
    wait_until_asleep(&program);
    near.write_all(b"four\n").unwrap();
    near.read_exact(&mut [0]).unwrap();
    wait_until_asleep(&program);
    assert_eq!(std::io::read_to_string(near).unwrap().len() + 1, 4 << 20);
    assert!(program.wait().unwrap().success());
}

#[test]
fn a_folder_that_fails_halfway_is_an_error() {
    let sandbox = Sandbox::built("fn main() { print(std::fs::list_dir(\".\")); }");
    let failing = "
        #include <dirent.h>
        #include <errno.h>
        struct dirent *readdir(DIR *dir) {
            static struct dirent first = {.d_name = \"first\"};
            static int calls;
            if (calls++ == 0) return &first;
            errno = EIO;
            return 0;
        }";
    run_with_c(&sandbox, failing).prints("Err(.: Input/output error)\n");
}

#[test]
fn appending_is_one_write() {
    let sandbox = Sandbox::built("fn main() { std::fs::append(\"log\", \"x\".repeat(100_001))!; }");
    let telling = "
        #include <stdio.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        ssize_t write(int file, const void *bytes, size_t size) {
            printf(\"%zu\\n\", size);
            return syscall(SYS_write, file, bytes, size);
        }";
    run_with_c(&sandbox, telling).prints("100001\n");
    assert_eq!(sandbox.read("log").len(), 100_001);
}

#[test]
fn reals_are_read_and_written_alike_in_every_locale() {
    let sandbox = Sandbox::built(
        r#"use std::ffi::{Ptr, c_str};
        extern { fn setlocale(category: i32, name: Ptr<u8>) -> Ptr<u8>; fn atof(text: Ptr<u8>) -> real; }
        const LC_NUMERIC: i32 = 1;
        fn main() {
            setlocale(LC_NUMERIC, c_str("commas"));
            print((atof(c_str("1,5")), "1.5e3".parse_real(), "0.30000000000000004".parse_real(), "${2.5:.2}"));
        }"#,
    );
    sandbox.write("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    sandbox.write("charmap", "<code_set_name> ASCII\n<escape_char> /\nCHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    // It complains of the categories that are left out, and writes the locale all the same.
    let define = "localedef -c -f ./charmap -i ./source ./commas; export LOCPATH=.";
    sandbox.limited(define, &Command::new("./a")).prints("(1.5, 1500.0, 0.30000000000000004, \"2.50\")\n");
}

/// Runs the program with the functions of `source` in place of the C library's.
fn run_with_c(sandbox: &Sandbox, source: &str) -> Ran {
    sandbox.write("instead.c", source);
    let mut compiler = Command::new("cc");
    compiler.current_dir(sandbox.path("")).args(["-shared", "-fPIC", "instead.c", "-o", "instead.so"]);
    run(compiler).succeeds();
    sandbox.limited("export LD_PRELOAD=./instead.so", &Command::new("./a"))
}

/// One that spins, or has ended, never is.
fn wait_until_asleep(program: &Child) {
    let is_asleep = |_| {
        std::thread::sleep(Duration::from_millis(5));
        std::fs::read_to_string(format!("/proc/{}/stat", program.id())).unwrap().contains(") S ")
    };
    assert!((0..10_000).any(is_asleep));
}
