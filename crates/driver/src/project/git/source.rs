//! A repository and a place in its history, as a manifest or the lock file names them.

use std::fmt;
use std::path::{Component, Path, PathBuf};

/// Neither part can be taken for an option, a command or an expression of git's.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    url: String,
    reference: Reference,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reference {
    DefaultBranch,
    Branch(String),
    Tag(String),
    /// The start of a commit's hash, in lower case.
    Rev(String),
}

/// Why what was written is no source.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    pub help: &'static str,
}

impl Source {
    pub fn new(url: String, tag: Option<String>, branch: Option<String>, rev: Option<String>) -> Result<Self, Refusal> {
        let refuse = |written: &str, what: &str, help| {
            Err(Refusal { message: format!("`{}` cannot be {what}", written.escape_debug()), help })
        };
        if !is_url(&url) {
            return refuse(&url, "a repository's URL", "write `https://…`, `ssh://…`, `user@host:path` or a folder");
        }
        let reference = match (tag, branch, rev) {
            (None, None, None) => Reference::DefaultBranch,
            (Some(tag), None, None) if is_reference_name(&tag) => Reference::Tag(tag),
            (None, Some(branch), None) if is_reference_name(&branch) => Reference::Branch(branch),
            (None, None, Some(rev)) if is_hexadecimal(&rev) && (4..=64).contains(&rev.len()) => {
                Reference::Rev(rev.to_lowercase())
            }
            (Some(tag), None, None) => return refuse(&tag, "a tag's name", "write it as `git tag` lists it"),
            (None, Some(name), None) => return refuse(&name, "a branch's name", "write it as `git branch` lists it"),
            (None, None, Some(rev)) => {
                return refuse(&rev, "a `rev`", "write at least 4 digits of a commit's hash, or use `tag` or `branch`");
            }
            _ => {
                let message = "only one of `tag`, `branch` and `rev` can be given".into();
                return Err(Refusal { message, help: "keep one; `dino.lock` records the commit that it stands for" });
            }
        };
        Ok(Self { url, reference })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn reference(&self) -> &Reference {
        &self.reference
    }

    /// The URL, if git would take it for a path from the current folder.
    pub fn relative_folder(&self) -> Option<&Path> {
        let first_part = self.url.split('/').next().unwrap_or_default();
        (!first_part.is_empty() && !first_part.contains(':')).then(|| Path::new(&self.url))
    }

    /// What is written in the folder `from`, as it would be written in `to`. Both are absolute and hold no links.
    pub fn moved(&self, from: &Path, to: &Path) -> Self {
        let Some(relative) = self.relative_folder() else { return self.clone() };
        // The repository need not exist any longer, so the file system is not asked.
        let mut folder = from.to_owned();
        for part in relative.components().filter(|part| *part != Component::CurDir) {
            if part == Component::ParentDir { _ = folder.pop() } else { folder.push(part) }
        }
        let path = pathdiff::diff_paths(&folder, to).unwrap_or(folder);
        let path = if path.starts_with("..") { path } else { PathBuf::from(".").join(path) };
        Self { url: path.display().to_string(), reference: self.reference.clone() }
    }
}

impl Reference {
    /// Its key and value in a manifest.
    pub fn written(&self) -> Option<(&'static str, &str)> {
        match self {
            Self::DefaultBranch => None,
            Self::Branch(name) => Some(("branch", name)),
            Self::Tag(name) => Some(("tag", name)),
            Self::Rev(digits) => Some(("rev", digits)),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.reference.written() {
            Some((key, value)) => write!(formatter, "{key} `{value}` of `{}`", self.url),
            None => write!(formatter, "the default branch of `{}`", self.url),
        }
    }
}

/// The whole hash of a commit, by SHA-1 or SHA-256.
pub fn is_commit(text: &str) -> bool {
    [40, 64].contains(&text.len()) && is_hexadecimal(text) && text == text.to_lowercase()
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `name::address` would have git run the program `git-remote-name`, and a host that starts with `-` could be an
/// option of `ssh`.
fn is_url(url: &str) -> bool {
    let is_scheme = |name: &str| name.chars().all(|it| it.is_ascii_alphanumeric() || "+-.".contains(it));
    let address = match url.split_once("://") {
        Some(("https" | "http" | "ssh" | "git" | "file", address)) => address,
        Some(_) => return false,
        None if url.split_once("::").is_some_and(|(name, _)| is_scheme(name)) => return false,
        None => url,
    };
    !address.is_empty() && !address.starts_with('-') && !url.contains(char::is_control)
}

/// It is no option, and has nothing that git forbids in a name because it means something in a revision.
fn is_reference_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with(['-', '/'])
        && !name.contains(|it: char| it.is_control() || " ~^:?*[\\".contains(it))
        && !name.contains("..")
        && !name.contains("@{")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(url: &str) -> Result<Source, Refusal> {
        Source::new(url.into(), None, None, None)
    }

    #[test]
    fn a_url_is_never_an_option_or_a_command() {
        for url in ["https://[::1]/a", "git@host:a/b.git", "file:///a b", "/é", "../a", "./-a", "./a::b"] {
            assert!(source(url).is_ok(), "{url}");
        }
        for url in ["", "-u", "--upload-pack=a", "ext::sh", "fd::3", "ssh://-oA=b/c", "other://a", "a\nb", "file://"] {
            assert!(source(url).is_err(), "{url}");
        }
    }

    #[test]
    fn a_reference_is_only_a_name() {
        let tag = |name: &str| Source::new("a".into(), Some(name.into()), None, None);
        assert!(["v1.0", "release/é+1", "a@b"].into_iter().all(|name| tag(name).is_ok()));
        assert!(
            ["", "--all", "../a", "a^", "a~1", "a:b", "a@{1}", "a b", "*"].into_iter().all(|name| tag(name).is_err())
        );
        let rev = |digits: &str| Source::new("a".into(), None, None, Some(digits.into()));
        assert_eq!(rev("ABC1").unwrap().reference, Reference::Rev("abc1".into()));
        assert!(["abc", "HEAD", "../abcd"].into_iter().all(|digits| rev(digits).is_err()));
    }

    #[test]
    fn only_a_relative_folder_changes_with_the_place_of_writing() {
        let moved = |url| source(url).unwrap().moved(Path::new("/w/libs/a"), Path::new("/w/app")).url;
        assert_eq!(["../b/.", "../../app/x:y", "/b", "host:b"].map(moved), ["../libs/b", "./x:y", "/b", "host:b"]);
    }
}
