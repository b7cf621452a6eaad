//! The format of `dino.lock`.

use std::collections::BTreeSet;

use dino_diagnostics::{Code, Diagnostic};
use serde::Deserialize;
use toml_edit::{ArrayOfTables, DocumentMut, Table, value};

use super::source::{Source, is_commit};

pub const FILE_NAME: &str = "dino.lock";

/// Raise it for any change that an older `dinoc` would misread, and go on reading every earlier one.
const VERSION: i64 = 1;
const HEADING: &str = "# Written by dinoc. Keep it in version control, and change it with `dinoc update`.\n";

/// A package from git, and the commit that the source stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: String,
    /// A relative folder leads from that of the lock file.
    pub source: Source,
    pub commit: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Unreadable {
    Newer(i64),
    Malformed(String),
}

pub fn parse(bytes: &[u8]) -> Result<BTreeSet<Entry>, Unreadable> {
    #[derive(Deserialize)]
    struct Versioned {
        version: i64,
    }
    #[derive(Deserialize)]
    struct WrittenLock {
        #[serde(default)]
        package: Vec<WrittenEntry>,
    }
    let malformed = |error: toml::de::Error| Unreadable::Malformed(error.message().trim_end().to_owned());
    match toml::from_slice::<Versioned>(bytes).map_err(malformed)?.version {
        VERSION => toml::from_slice::<WrittenLock>(bytes).map_err(malformed)?.package.into_iter().map(entry).collect(),
        newer if newer > VERSION => Err(Unreadable::Newer(newer)),
        other => Err(Unreadable::Malformed(format!("there is no format {other}"))),
    }
}

pub fn to_text(entries: &BTreeSet<Entry>) -> String {
    let table = |Entry { name, source, commit }: &Entry| {
        let keys = [("name", &**name), ("git", source.url())].into_iter().chain(source.reference().written());
        Table::from_iter(keys.chain([("commit", &**commit)]))
    };
    let mut document = DocumentMut::new();
    document["version"] = value(VERSION);
    document["package"] = entries.iter().map(table).collect::<ArrayOfTables>().into();
    format!("{HEADING}{document}")
}

impl Unreadable {
    pub fn diagnostic(&self, file: &str) -> Diagnostic {
        let (message, help) = match self {
            Self::Newer(version) => (
                format!("`{file}` is of format {version}, which is newer than this dinoc's {VERSION}"),
                "upgrade dinoc; or delete the file, and lose the commits that it pins",
            ),
            Self::Malformed(why) => (
                format!("`{file}` is malformed: {why}"),
                "restore it from version control, or have `dinoc update` pin every dependency afresh",
            ),
        };
        Diagnostic::error(Code::Manifest, message).help(help)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenEntry {
    name: String,
    git: String,
    tag: Option<String>,
    branch: Option<String>,
    rev: Option<String>,
    commit: String,
}

fn entry(WrittenEntry { name, git, tag, branch, rev, commit }: WrittenEntry) -> Result<Entry, Unreadable> {
    let source = Source::new(git, tag, branch, rev).map_err(|refusal| Unreadable::Malformed(refusal.message))?;
    // It becomes the name of a folder, and an argument of `git`.
    if !is_commit(&commit) {
        return Err(Unreadable::Malformed(format!("`{}` is not the hash of a commit", commit.escape_debug())));
    }
    Ok(Entry { name, source, commit })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Never change this file: it stands for those that users have.
    const FORMAT_1: &str = include_str!("../../../fixtures/format-1.lock");

    #[test]
    fn format_1_opens_however_it_was_saved() {
        for text in [FORMAT_1.to_owned(), format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n"))] {
            let entries = parse(text.as_bytes()).unwrap();
            let read = entries.iter().map(|it| format!("{}: {} at {}", it.name, it.source, &it.commit[..4]));
            assert_eq!(
                Vec::from_iter(read),
                [
                    "colours: branch `main` of `git@example.org:colours.git` at 0a1b",
                    "geo-kit: the default branch of `../géo \"kit\"` at 1b2c",
                    "json5: tag `v1` of `https://example.org/json5` at 2c3d",
                    "stats: rev `3d4e5f6` of `file:///srv/stats` at 3d4e",
                ]
            );
        }
    }

    #[test]
    fn what_is_read_is_written_back_the_same() {
        assert_eq!(to_text(&parse(FORMAT_1.as_bytes()).unwrap()), FORMAT_1);
        assert_eq!(parse(to_text(&BTreeSet::new()).as_bytes()), Ok(BTreeSet::new()));
    }

    #[test]
    fn a_newer_format_is_told_from_damage() {
        assert_eq!(parse(b"version = 2\npackage = 'anything'"), Err(Unreadable::Newer(2)));
        let damages =
            [("version = 1", ""), ("version = 1", "version = 0"), ("0a1b", "../."), ("tag", "tga"), ("v1", "-v")];
        for (old, new) in damages {
            assert!(matches!(parse(FORMAT_1.replace(old, new).as_bytes()), Err(Unreadable::Malformed(_))), "{new}");
        }
    }
}
