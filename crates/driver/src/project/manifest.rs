//! `dino.toml`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dino_diagnostics::{Code, Diagnostic, FileId, SourceMap, Span, closest};
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::git::Source;
use crate::inputs::read_source;
use crate::report::{io_error, shown};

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

/// A path leads from the manifest's folder, or with `git` from the top of the repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    Folder(PathBuf),
    Compiled(PathBuf),
    Git { source: Source, folder: PathBuf },
}

impl Place {
    pub fn path(&self) -> &Path {
        let (Self::Folder(path) | Self::Compiled(path) | Self::Git { folder: path, .. }) = self;
        path
    }

    /// Its keys and values in a manifest.
    pub fn written(&self) -> Vec<(&'static str, String)> {
        let path = self.path().display().to_string();
        match self {
            Self::Folder(_) => vec![("path", if path.is_empty() { ".".into() } else { path })],
            Self::Compiled(_) => vec![("file", path)],
            Self::Git { source, .. } => {
                let keys = [Some(("git", source.url())), source.reference().written(), Some(("path", &*path))];
                keys.into_iter()
                    .flatten()
                    .filter(|(_, text)| !text.is_empty())
                    .map(|(key, text)| (key, text.into()))
                    .collect()
            }
        }
    }
}

/// Reads the manifest in `folder`, or `edited` in its place, and adds its text to `sources`.
pub fn read(folder: &Path, edited: Option<&str>, sources: &mut SourceMap) -> Result<Manifest, Vec<Diagnostic>> {
    let path = folder.join(FILE_NAME);
    let bytes = edited.map_or_else(|| read_source(&path), |text| Ok(Some(text.into())));
    let bytes = bytes.map_err(|error| vec![io_error("read", &path, &error)])?;
    let (file, error) = dino_diagnostics::decode(sources.next_id(), shown(&path), &bytes.unwrap_or_default());
    let id = sources.alloc(Arc::new(file));
    error.map_or_else(|| parse(id, sources[id].text.as_deref().unwrap_or_default()), |error| Err(vec![error]))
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
    tag: Option<String>,
    branch: Option<String>,
    rev: Option<String>,
}

struct Reader {
    file: FileId,
    errors: Vec<Diagnostic>,
}

impl Reader {
    fn read(&mut self, text: &str) -> Option<Manifest> {
        let parsed = DeTable::parse(text);
        let at = parsed.as_ref().err().and_then(toml::de::Error::span).map(|span| span.start);
        let is_odd_space = |it: char| it.is_whitespace() && !it.is_ascii();
        if let Some(at) = at.filter(|&at| text.get(at..).is_some_and(|rest| rest.starts_with(is_odd_space))) {
            let message = "the manifest has a no-break or other special space".into();
            return self.refuse(message, at..at, "write an ordinary space");
        }
        let table = self.accept(parsed)?;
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
        if !is_package_name(name.get_ref()) {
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
        if !is_key(name.get_ref()) {
            let help = "the key is what your code calls the package: choose an identifier, such as `my_lib`";
            return self.refuse(format!("`{name}` cannot be a dependency's name"), name.span(), help);
        }
        let span = written.span();
        let place = match written.into_inner() {
            WrittenDependency { git: Some(url), file: None, path, tag, branch, rev } => {
                match Source::new(url, tag, branch, rev) {
                    Ok(source) => Place::Git { source, folder: path.unwrap_or_default() },
                    Err(refusal) => return self.refuse(refusal.message, span, refusal.help),
                }
            }
            WrittenDependency { git: None, tag, branch, rev, .. }
                if tag.is_some() || branch.is_some() || rev.is_some() =>
            {
                let message = format!("the dependency `{name}` needs `git` for its `tag`, `branch` or `rev`");
                return self.refuse(message, span, "add `git = \"URL\"`, or remove that key");
            }
            WrittenDependency { git: None, path: Some(folder), file: None, .. } => Place::Folder(folder),
            WrittenDependency { git: None, path: None, file: Some(file), .. } => Place::Compiled(file),
            _ => {
                let help =
                    "`path` names a package's folder, `file` a compiled package (`.dpk`), and `git` a repository";
                return self.refuse(
                    format!("the dependency `{name}` needs one of `path`, `file` and `git`"),
                    span,
                    help,
                );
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

pub fn is_package_name(name: &str) -> bool {
    is_identifier(&key_for(name)) && !name.starts_with('-')
}

/// What code calls the package of this name, unless a manifest says otherwise.
pub fn key_for(package_name: &str) -> String {
    package_name.replace('-', "_")
}

/// Whether a path in Dino can start with it, and so reach a dependency.
pub fn is_key(name: &str) -> bool {
    let is_no_keyword = || dino_syntax::parse(FileId(0), &format!("mod {name} {{}}")).1.is_empty();
    is_identifier(name) && name != "std" && is_no_keyword()
}

fn is_identifier(name: &str) -> bool {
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
        check("[package]\nname =\u{a0}\"a\"", "no-break", "\u{a0}");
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
        check(&with("a = {}"), "one of `path`, `file` and `git`", "{}");
        check(&with("a = { git = \"url\", file = \"a\" }"), "needs one of", "{ git");
        check(&with("a-b = { path = \"a\" }"), "choose an identifier", "a-b");
        for word in ["std", "package", "self", "super", "Self", "fn", "_"] {
            check(&with(&format!("{word} = {{ path = \"a\" }}")), "choose an identifier", word);
        }
    }
}
