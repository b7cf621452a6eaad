//! Embeds the sources of `prim` and `std`, and gives this compiler an identity that changes with its own sources.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    let crate_folder = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    let workspace = crate_folder.ancestors().nth(2).expect("the crate is in crates/driver");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("builtin_files.rs"), builtin_files(&workspace.join("std"))).expect("OUT_DIR is writable");
    println!("cargo::rustc-env=DINO_COMPILER_IDENTITY={}", identity(workspace));
}

fn builtin_files(folder: &Path) -> String {
    let mut table = String::from("&[\n");
    for file in ["prim/src", "std/src"].iter().flat_map(|sources| watched_files(&folder.join(sources), "dino")) {
        let name = file.strip_prefix(folder).expect("it was found there");
        _ = writeln!(table, "({name:?}, include_bytes!({file:?})),");
    }
    table + "]"
}

fn identity(workspace: &Path) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    let sources = watched_files(&workspace.join("crates"), "rs");
    for file in sources.iter().chain(&watched_files(&workspace.join("Cargo.lock"), "lock")) {
        hasher.update(blake3::hash(&fs::read(file).expect("the sources are readable")).as_bytes());
    }
    hasher.finalize()
}

fn watched_files(root: &Path, extension: &str) -> Vec<PathBuf> {
    println!("cargo::rerun-if-changed={}", root.display());
    let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter();
    let paths = entries.map(|entry| entry.expect("the sources are readable").into_path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}
