//! The `tests` folder is a package that depends on the tested one, and so are the examples of each source file. All
//! are in the tested package's session, and make one program.

use std::path::Path;

use dino_arena::Name;
use dino_diagnostics::SourceFile;
use dino_doc::{Audience, Example, Examples};
use dino_nir::PkgId;
use dino_resolve::{Parsed, Sources};
use dino_typeck::Checker;

use crate::project::{Kind, LIBRARY_ROOT, Origin, PROGRAM_ROOT, Package, TESTS_FOLDER, manifest};
use crate::session::Session;

/// The examples in the comments of one file.
pub struct ExamplePackage {
    pub id: PkgId,
    /// The path of the module that the file is.
    pub module: Vec<Name>,
    pub list: Vec<Example>,
}

/// Checks the `tests` folder and the examples only to learn at which types they use the package. Their errors are
/// dropped, with any other that has not been taken.
pub fn note_uses_by_tests(package: &Package, session: &Session, checker: &Checker) {
    let files = session.modules.parsed(session.package);
    let examples = files.iter().filter_map(|(file, parsed)| Some(add_examples(package, session, file, parsed)?.id));
    for dependent in add_tests_folder(package, session).into_iter().chain(examples) {
        checker.check_items(&session.resolver.all_items(dependent));
    }
    session.take_diagnostics(checker);
}

/// Adds to the session of `package` the package that a file's examples make, if it has any. `file` is relative to the
/// folder of the package's modules.
pub fn add_examples(package: &Package, session: &Session, file: &Path, parsed: &Parsed) -> Option<ExamplePackage> {
    let (module, source) = (module_of(package, file), session.modules.file(parsed.ast.span.file));
    let import = key_of(package, session).map(|key| [&[key], &module[..]].concat());
    let audience = if package.kind() == Kind::Program { Audience::Authors } else { Audience::Dependents };
    let examples = Examples::of(&parsed.ast, &source, &import.unwrap_or_default(), audience);
    examples.list.first()?;
    let id = add_dependent(package, session, &format!("examples.{}", joined(&module)));
    session.modules.add_generated(id, SourceFile::new(source.name.clone(), examples.source));
    Some(ExamplePackage { id, module, list: examples.list })
}

/// Adds to the session of `package` the package that its `tests` folder makes, once. A lone file has none.
pub fn add_tests_folder(package: &Package, session: &Session) -> Option<PkgId> {
    let Origin::Folder { folder, .. } = &package.origin else { return None };
    if session.modules.tests_package().is_none() {
        session.modules.add_tests(add_dependent(package, session, TESTS_FOLDER), folder.join(TESTS_FOLDER));
    }
    session.modules.tests_package()
}

/// The dot in the new package's name keeps its symbols apart from those of any other.
fn add_dependent(package: &Package, session: &Session, name: &str) -> PkgId {
    let own = key_of(package, session).map(|key| (key, session.package));
    let dependencies = own.into_iter().chain(session.resolver.dependencies(session.package)).collect();
    let program = (package.kind() == Kind::Program).then_some(session.package);
    session.resolver.add_tests(Name::from(&format!("{}.{name}", package.name)), dependencies, program)
}

/// What tests call the package. `prim` has no name that they could use.
fn key_of(package: &Package, session: &Session) -> Option<Name> {
    match package.origin {
        Origin::LoneFile(_) => Some("program".into()),
        _ => (session.package != PkgId::PRIM).then(|| Name::from(&manifest::key_for(&package.name))),
    }
}

fn module_of(package: &Package, file: &Path) -> Vec<Name> {
    let root = match &package.origin {
        Origin::LoneFile(root) => root.file_name().unwrap_or_default(),
        Origin::Folder { kind: Kind::Program, .. } => PROGRAM_ROOT.as_ref(),
        _ => LIBRARY_ROOT.as_ref(),
    };
    let path = if file == root { Default::default() } else { file.with_extension("") };
    path.iter().map(|part| Name::from(&part.to_string_lossy())).collect()
}

pub fn joined(path: &[Name]) -> String {
    Vec::from_iter(path.iter().map(|name| name.as_str())).join("::")
}
