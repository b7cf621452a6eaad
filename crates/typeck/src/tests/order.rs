//! The result depends on the order neither of the work list, nor of items, nor of files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use dino_nir::{DefKind, Names, PkgId};
use dino_resolve::{Layout, Sources};

use super::{KeptSources, files_under, modules_of, repository, resolver_of};
use crate::{Checker, Options};

const SEEDS: u64 = 32;
const THREADS: u64 = 2;

struct Package {
    name: String,
    dependencies: Vec<(dino_arena::Name, PkgId)>,
}

#[test]
fn every_test_program_checks_alike_in_every_order() {
    std::thread::scope(|scope| {
        for thread in 0..THREADS {
            scope.spawn(move || {
                let (sources, packages) = test_programs();
                let expected = findings(&sources, &packages, None);
                assert!(expected.len() > 1000, "the test programs were not found");
                for seed in (0..SEEDS).filter(|seed| seed % THREADS == thread) {
                    let found = findings(&sources, &packages, Some(seed));
                    let (missing, extra): (Vec<_>, Vec<_>) =
                        (expected.difference(&found).collect(), found.difference(&expected).collect());
                    assert!(
                        missing.is_empty() && extra.is_empty(),
                        "seed {seed} loses {missing:#?} and gains {extra:#?}"
                    );
                }
            });
        }
    });
}

/// Every signature, instance and diagnostic of all the packages, checked together.
fn findings(sources: &Rc<KeptSources>, packages: &[Package], seed: Option<u64>) -> BTreeSet<String> {
    let resolver = resolver_of(sources);
    let add = |package: &Package| {
        resolver.add_source(package.name.as_str().into(), package.dependencies.clone(), Layout::Package)
    };
    let ids: Vec<PkgId> = packages.iter().map(add).collect();
    let mut random = seed.map(fastrand::Rng::with_seed);
    let paths = |id: PkgId| sources.modules(id).into_iter().map(move |path| (id, path));
    let mut files: Vec<_> = [PkgId::PRIM, PkgId::STD].into_iter().chain(ids.iter().copied()).flat_map(paths).collect();
    random.iter_mut().for_each(|random| random.shuffle(&mut files));
    // Reading a file numbers its definitions, and resolving it settles the imports that it needs.
    let mut modules: Vec<_> = files.iter().filter_map(|(id, path)| resolver.file_module(*id, path)).collect();
    modules.retain(|module| !module.package.is_builtin());
    random.iter_mut().for_each(|random| random.shuffle(&mut modules));
    let mut items: Vec<_> = modules.into_iter().flat_map(|module| resolver.items_of_file(module)).collect();
    random.iter_mut().for_each(|random| random.shuffle(&mut items));

    let checker = Checker::new(&resolver, Options { shuffle_seed: seed, ..Options::default() });
    checker.check_items(&items);
    items.retain(|item| matches!(resolver.def(*item).kind, DefKind::Function | DefKind::Const | DefKind::Global));
    let signatures = items.iter().map(|item| format!("{}: {}", resolver.unique_path(*item), checker.signature(*item)));
    let mut findings: BTreeSet<String> = signatures.collect();
    let queries = checker.queries();
    findings.extend(items.iter().map(|item| format!("{}: {}", resolver.unique_path(*item), queries.signature(*item))));
    findings.extend(checker.dump_hir().split("\n\n").map(|instance| instance.trim_end().to_owned()));
    let diagnostics = [resolver.take_diagnostics(), checker.take_diagnostics()].concat();
    findings.extend(diagnostics.iter().map(|diagnostic| format!("{diagnostic:?}")));
    findings
}

/// Each lone file of the tests, examples and benchmarks as a package, and each package there.
fn test_programs() -> (Rc<KeptSources>, Vec<Package>) {
    let paths: Vec<PathBuf> =
        ["tests", "examples", "bench"].iter().flat_map(|it| files_under(&repository().join(it))).collect();
    let manifests = paths.iter().filter(|path| path.ends_with("dino.toml"));
    let folders: Vec<&Path> = manifests.filter_map(|path| path.parent()).collect();
    let id = |index: usize| PkgId(index as u32 + 2);
    let name = |path: &Path| path.strip_prefix(repository()).unwrap().display().to_string();
    let (mut files, mut packages) = (Vec::new(), Vec::new());
    for folder in &folders {
        // A package may name any other of its case.
        let siblings =
            folders.iter().enumerate().filter(|(_, other)| other.parent() == folder.parent() && *other != folder);
        let dependencies =
            siblings.map(|(index, other)| (other.file_name().unwrap().to_str().unwrap().into(), id(index)));
        files.extend(modules_of(id(packages.len()), folder));
        packages.push(Package { name: name(folder), dependencies: dependencies.collect() });
    }
    let is_lone = |path: &&PathBuf| {
        path.extension().is_some_and(|it| it == "dino") && !folders.iter().any(|it| path.starts_with(it))
    };
    for path in paths.iter().filter(is_lone) {
        files.push((
            id(packages.len()),
            String::new(),
            String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
        ));
        packages.push(Package { name: name(path), dependencies: Vec::new() });
    }
    (KeptSources::new(files), packages)
}
