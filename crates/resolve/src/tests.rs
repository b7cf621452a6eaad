//! Each test hands source text to a helper here. In the text, a line `//- a/b` starts the file of that module,
//! `//- dep:a/b` one of the dependency `dep`, and `//~ code` says which diagnostics point at its line.

mod bodies;
mod constants;
mod contracts;
mod lints;
mod messages;
mod names;
mod programs;

use std::path::Path;
use std::rc::Rc;

use dino_diagnostics::Diagnostic;
use dino_nir::{DefId, Names, PkgId};
use rustc_hash::FxHashSet;

use crate::{Layout, MemorySources, Resolver, Sources};

const DEP: PkgId = PkgId(2);
const APP: PkgId = PkgId(3);

struct Fixture {
    sources: Rc<MemorySources>,
    resolver: Resolver,
    /// File, line and code.
    expected: Vec<(String, u32, String)>,
}

/// Resolves every item, and expects the errors that the text marks.
#[track_caller]
fn check(text: &str) {
    let fixture = Fixture::new(text);
    fixture.resolver.all_items(APP);
    fixture.expect(Vec::new());
}

/// Resolves what `main` reaches, and expects the errors that the text marks.
#[track_caller]
fn build(text: &str) -> Fixture {
    let fixture = Fixture::new(text);
    fixture.reach(fixture.resolver.main(APP).into_iter().collect());
    fixture.expect(Vec::new());
    fixture
}

/// Expects this NIR for the body of `main`, on one line and without the package's name.
#[track_caller]
fn check_main(text: &str, expected: &str) {
    let Fixture { resolver, .. } = build(text);
    let main = resolver.main(APP).unwrap();
    let printed = dino_nir::print_item(&resolver, main, &resolver.header(main), Some(&resolver.body(main)));
    let words: Vec<_> = printed.split_whitespace().skip(4).collect();
    assert_eq!(words[..words.len() - 1].join(" ").replace("app::", ""), expected);
}

impl Fixture {
    fn new(text: &str) -> Self {
        let mut files = Vec::new();
        for (package, name) in [(PkgId::PRIM, "prim"), (PkgId::STD, "std")] {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../std").join(name).join("src");
            for path in dino_files(&folder) {
                let module = path.strip_prefix(&folder).unwrap().with_extension("").to_str().unwrap().to_owned();
                let module = if module == "lib" { String::new() } else { module };
                files.push((package, module, std::fs::read_to_string(path).unwrap()));
            }
        }
        let mut expected = Vec::new();
        for part in format!("\n{text}").split("//- ") {
            let (title, text) = part.split_once('\n').unwrap();
            let (package, module) = title.strip_prefix("dep:").map_or((APP, title), |module| (DEP, module));
            for (line, codes) in (1..).zip(text.lines()).filter_map(|(at, it)| Some((at, it.split_once("//~")?.1))) {
                let file = format!("{}.dino", if module.is_empty() { "main" } else { module });
                expected.extend(codes.split_whitespace().map(|code| (file.clone(), line, code.to_owned())));
            }
            files.push((package, module.to_owned(), text.to_owned()));
        }
        let sources = Rc::new(MemorySources::new(files));
        let resolver = Resolver::new(sources.clone());
        for name in ["prim", "std", "dep"] {
            resolver.add_source(name.into(), Vec::new(), Layout::Package);
        }
        resolver.add_source("app".into(), vec![("dep".into(), DEP)], Layout::Package);
        Self { sources, resolver, expected }
    }

    fn reach(&self, mut pending: Vec<DefId>) {
        let (mut seen, mut named) = (FxHashSet::default(), crate::roots::Named::default());
        while let Some(def) = pending.pop() {
            if !def.package.is_builtin() && seen.insert(def) {
                named.by(&self.resolver.items, def, |def| pending.push(def));
            }
        }
    }

    #[track_caller]
    fn expect(&self, warnings: Vec<Diagnostic>) {
        let diagnostics = [self.resolver.take_diagnostics(), warnings].concat();
        let place = |diagnostic: &Diagnostic| {
            let span = diagnostic.labels[0].span;
            let file = self.sources.file(span.file);
            (file.name.clone(), file.line_column(span.start).line, diagnostic.code.name().to_owned())
        };
        let (mut found, mut expected) = (diagnostics.iter().map(place).collect::<Vec<_>>(), self.expected.clone());
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "{:#?}", diagnostics.iter().map(|it| &it.message).collect::<Vec<_>>());
    }
}

fn dino_files(folder: &Path) -> Vec<std::path::PathBuf> {
    let paths = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(|entry| entry.unwrap().into_path());
    paths.filter(|path| path.extension().is_some_and(|it| it == "dino")).collect()
}
