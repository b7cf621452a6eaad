//! `dino.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use dino_diagnostics::{Code, Diagnostic, FileId, Span, closest};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub const FILE_NAME: &str = "dino.toml";

#[derive(Clone, Debug)]
pub struct Manifest {
    pub name: String,
    pub name_span: Span,
    pub version: String,
    /// Sorted by name.
    pub dependencies: Vec<Dependency>,
    pub link: Link,
}

/// The C libraries that the package needs.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, expecting = "a table with `libraries` and `paths`")]
pub struct Link {
    pub libraries: Vec<String>,
    /// The folders to search, as they are written, or in a `Package` joined to its folder.
    pub paths: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    /// What the package's code calls it.
    pub name: String,
    pub place: Place,
    pub span: Span,
}

/// Relative to the manifest's folder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Folder(PathBuf),
    Compiled(PathBuf),
}

pub fn parse(file: FileId, text: &str) -> Result<Manifest, Vec<Diagnostic>> {
    let mut reader = Reader { file, errors: Vec::new() };
    let manifest = reader.read(text);
    manifest.filter(|_| reader.errors.is_empty()).ok_or(reader.errors)
}

const TOP_KEYS: &[&str] = &["package", "dependencies", "link"];
const LINK_KEYS: &[&str] = &["libraries", "paths"];
const PACKAGE_KEYS: &[&str] = &["name", "version", "description", "authors", "license", "repository"];
const DEPENDENCY_KEYS: &[&str] = &["path", "file", "git", "tag", "branch", "rev"];
/// A path in Dino could not reach a dependency of one of these names.
const RESERVED_NAMES: &[&str] = &["std", "package", "self", "super"];

#[derive(Deserialize)]
struct WrittenManifest {
    package: Option<Spanned<WrittenPackage>>,
    #[serde(default)]
    dependencies: BTreeMap<Spanned<String>, Spanned<WrittenDependency>>,
    link: Option<Spanned<Link>>,
}

#[derive(Deserialize)]
#[serde(expecting = "a table with `name` and `version`")]
struct WrittenPackage {
    name: Option<Spanned<String>>,
    version: Option<String>,
}

#[derive(Deserialize)]
#[serde(expecting = "a table such as `{ path = \"../geometry\" }`")]
struct WrittenDependency {
    path: Option<PathBuf>,
    file: Option<PathBuf>,
    git: Option<String>,
}

struct Reader {
    file: FileId,
    errors: Vec<Diagnostic>,
}

impl Reader {
    fn read(&mut self, text: &str) -> Option<Manifest> {
        let table = self.accept(DeTable::parse(text))?;
        self.check_keys(table.get_ref());
        // A misspelt key would be reported again as a missing one.
        if !self.errors.is_empty() {
            return None;
        }
        let written = self.accept(WrittenManifest::deserialize(toml::de::Deserializer::from(table)))?;
        let dependencies = written.dependencies.into_iter().filter_map(|(name, how)| self.dependency(name, how));
        let dependencies = dependencies.collect();
        let link = written.link.and_then(|link| self.link(link)).unwrap_or_default();
        let Some(package) = written.package else {
            let help = "start it with `[package]`, then `name = \"app\"` and `version = \"0.1.0\"`";
            return self.refuse("the manifest has no `[package]` table with a `name`".into(), 0..0, help);
        };
        let Some(name) = &package.get_ref().name else {
            return self.refuse(
                "`[package]` has no `name`".into(),
                package.span(),
                "add a line such as `name = \"app\"`",
            );
        };
        if !is_identifier(&name.get_ref().replace('-', "_")) || name.get_ref().starts_with('-') {
            let help = "use letters, digits, `_` and `-`, and start with a letter";
            return self.refuse(format!("`{name}` cannot be a package's name"), name.span(), help);
        }
        let version = package.get_ref().version.clone().unwrap_or_else(|| "0.0.0".into());
        Some(Manifest { name: name.to_string(), name_span: self.span(name.span()), version, dependencies, link })
    }

    fn link(&mut self, written: Spanned<Link>) -> Option<Link> {
        let is_misnamed = |name: &&String| name.is_empty() || name.starts_with('-') || name.contains(['/', '\0']);
        let Some(name) = written.get_ref().libraries.iter().find(is_misnamed) else {
            return Some(written.into_inner());
        };
        let help = "write `\"z\"` for `libz.so` or `libz.a`, and put its folder in `paths`";
        self.refuse(format!("`{name}` cannot be a C library's name"), written.span(), help)
    }

    fn dependency(&mut self, name: Spanned<String>, written: Spanned<WrittenDependency>) -> Option<Dependency> {
        if !is_identifier(name.get_ref()) || RESERVED_NAMES.contains(&name.get_ref().as_str()) {
            let help = "the key is what your code calls the package: choose an identifier, such as `my_lib`";
            return self.refuse(format!("`{name}` cannot be a dependency's name"), name.span(), help);
        }
        let span = written.span();
        let place = match written.into_inner() {
            WrittenDependency { git: Some(_), .. } => {
                let message = format!("`{name}` is a `git` dependency, and those are not supported yet");
                return self.refuse(message, span, "clone the repository, and name its folder with `path = \"…\"`");
            }
            WrittenDependency { path: Some(folder), file: None, .. } => Place::Folder(folder),
            WrittenDependency { path: None, file: Some(file), .. } => Place::Compiled(file),
            _ => {
                let help = "`path` names a package's folder, and `file` a compiled package (`.dpk`)";
                return self.refuse(format!("the dependency `{name}` needs either `path` or `file`"), span, help);
            }
        };
        Some(Dependency { name: name.into_inner(), place, span: self.span(span) })
    }

    fn check_keys(&mut self, top: &DeTable) {
        let table = |key: &str| top.get(key).and_then(|value| value.get_ref().as_table());
        self.check_table(top, "the manifest", TOP_KEYS);
        if let Some(package) = table("package") {
            self.check_table(package, "`[package]`", PACKAGE_KEYS);
        }
        if let Some(link) = table("link") {
            self.check_table(link, "`[link]`", LINK_KEYS);
        }
        for (name, value) in table("dependencies").into_iter().flatten() {
            if let DeValue::Table(dependency) = value.get_ref() {
                self.check_table(dependency, &format!("the dependency `{name}`"), DEPENDENCY_KEYS);
            }
        }
    }

    fn check_table(&mut self, table: &DeTable, owner: &str, known: &[&str]) {
        for key in table.keys().filter(|key| !known.contains(&key.get_ref().as_ref())) {
            let span = self.span(key.span());
            let error = Diagnostic::error(Code::Manifest, format!("unknown key `{key}` in {owner}")).label(span, "");
            self.errors.push(match closest(key.get_ref(), known.iter().copied()) {
                Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(span, meant),
                None => error.help(format!("the keys here are `{}`", known.join("`, `"))),
            });
        }
    }

    fn accept<T>(&mut self, parsed: Result<T, toml::de::Error>) -> Option<T> {
        let report = |error: toml::de::Error| {
            let message = format!("the manifest is malformed: {}", error.message().trim_end());
            let span = self.span(error.span().unwrap_or(0..0));
            self.errors.push(Diagnostic::error(Code::Manifest, message).label(span, ""));
        };
        parsed.map_err(report).ok()
    }

    fn refuse<T>(&mut self, message: String, at: Range<usize>, help: &str) -> Option<T> {
        self.errors.push(Diagnostic::error(Code::Manifest, message).label(self.span(at), "").help(help));
        None
    }

    fn span(&self, bytes: Range<usize>) -> Span {
        Span { file: self.file, start: bytes.start as u32, end: bytes.end as u32 }
    }
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
        && name.chars().all(unicode_ident::is_xid_continue)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PACKAGE: &str = "[package]\nname = \"app\"\nversion = \"0.1.0\"\n";

    /// The one error must say this, in its message or help, and point at text that starts so.
    #[track_caller]
    fn check(text: &str, says: &str, points_at: &str) {
        let errors = parse(FileId(0), text).unwrap_err();
        let [error] = &errors[..] else { panic!("{errors:?}") };
        assert!(format!("{} {:?}", error.message, error.help).contains(says), "{error:?}");
        assert!(text[error.labels[0].span.start as usize..].starts_with(points_at), "{error:?}");
    }

    #[test]
    fn reads_both_kinds_of_dependency_however_the_table_is_written() {
        let text = format!("{PACKAGE}[dependencies]\r\nb.file = \"b.dpk\"\r\n[dependencies.a]\npath = \"../é a\"");
        let places: Vec<_> = parse(FileId(0), &text).unwrap().dependencies.into_iter().map(|it| it.place).collect();
        assert_eq!(places, [Place::Folder("../é a".into()), Place::Compiled("b.dpk".into())]);
    }

    #[test]
    fn names_a_misspelt_key_once() {
        check("[package]\nnmae = \"app\"", "did you mean `name`?", "nmae");
        check(&format!("{PACKAGE}[dependancies]"), "did you mean `dependencies`?", "dependancies");
        check(&format!("{PACKAGE}[dependencies]\na = {{ paht = \"a\" }}"), "did you mean `path`?", "paht");
        check(&format!("{PACKAGE}edition = 1"), "the keys here are `name`", "edition");
    }

    #[test]
    fn names_what_is_missing_or_malformed() {
        check("", "no `[package]`", "");
        check("[package]\nversion = \"1\"", "has no `name`", "[package]");
        check("[package]\nname = 3", "expected a string", "3");
        check("[package]\nname = \"../x\"", "cannot be a package's name", "\"../x");
        check("[package\n", "malformed", "");
    }

    #[test]
    fn refuses_a_link_table_that_cannot_be_used() {
        check(&format!("{PACKAGE}[link]\npath = []"), "did you mean `paths`?", "path");
        check(&format!("{PACKAGE}[link]\nlibraries = \"z\""), "expected a sequence", "\"z");
        check(&format!("{PACKAGE}[link]\nlibraries = [\"-lz\"]"), "cannot be a C library's name", "[link]");
    }

    #[test]
    fn refuses_a_dependency_that_cannot_be_used() {
        let with = |line: &str| format!("{PACKAGE}[dependencies]\n{line}");
        check(&with("a = \"1.0\""), "expected a table such as", "\"1.0");
        check(&with("a = {}"), "either `path` or `file`", "{}");
        check(&with("a = { git = \"url\", tag = \"v1\" }"), "not supported yet", "{ git");
        check(&with("a-b = { path = \"a\" }"), "choose an identifier", "a-b");
    }
}
