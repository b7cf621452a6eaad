//! Which commit each source stands for, and when that may change.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use dino_diagnostics::{Code, Diagnostic, closest};

use super::checkouts::{self, Workshop};
use super::lock::{self, Entry, Unreadable};
use super::repository::Repository;
use super::source::{Reference, Source, is_commit};
use crate::inputs::read_source;
use crate::output::{self, Mode};
use crate::project::manifest::key_for;
use crate::report::{Report, Result, io_error, shown};
use crate::terminal::Terminal;

const SHORT_HASH: usize = 10;
const NOT_LOCKED: &str = "run the command without `--locked`, and commit the new `dino.lock`";

/// What may be done to get the dependencies.
#[derive(Clone, Copy)]
pub enum Access {
    /// Nothing is fetched or written.
    ReadOnly,
    /// The pinned commits are fetched, and the lock file must not need to change.
    Locked(Terminal),
    Free(Terminal),
}

pub struct Pins {
    /// Of the root package.
    folder: PathBuf,
    access: Access,
    /// What the lock file holds, unless it is malformed and is being replaced.
    saved: Option<BTreeSet<Entry>>,
    commits: BTreeMap<Source, String>,
    trees: BTreeMap<String, PathBuf>,
    /// What the lock file is to hold.
    needed: BTreeSet<Entry>,
}

impl Pins {
    /// Those of the package in `folder`. A dependency's own lock file plays no part.
    pub fn read(folder: &Path, access: Access) -> Result<Self> {
        let saved = read_lock(folder)?.map_err(|unreadable| unreadable.diagnostic(&lock_name(folder)))?;
        let commits = saved.iter().map(|entry| (entry.source.clone(), entry.commit.clone())).collect();
        Ok(Self { commits, ..Self::new(folder, access, Some(saved)) })
    }

    /// Without the pins of the packages of these names, or with none if there are no names.
    pub fn released(folder: &Path, access: Access, names: &[String]) -> Result<Self> {
        if names.is_empty() && matches!(read_lock(folder)?, Err(Unreadable::Malformed(_))) {
            return Ok(Self::new(folder, access, None));
        }
        let mut pins = Self::read(folder, access)?;
        if names.is_empty() {
            pins.commits.clear();
        }
        let saved = || pins.saved.iter().flatten();
        for name in names {
            let Some(entry) = saved().find(|entry| key_for(&entry.name) == key_for(name)) else {
                let message = format!("`{}` pins no package named `{name}`", lock_name(folder));
                let meant = closest(name, saved().map(|entry| entry.name.as_str()));
                let help =
                    meant.map_or("only `git` dependencies are pinned".into(), |it| format!("did you mean `{it}`?"));
                return Err(Diagnostic::error(Code::Manifest, message).help(help).into());
            };
            pins.commits.remove(&entry.source);
        }
        Ok(pins)
    }

    fn new(folder: &Path, access: Access, saved: Option<BTreeSet<Entry>>) -> Self {
        let (commits, trees, needed) = Default::default();
        Self { folder: folder.to_owned(), access, saved, commits, trees, needed }
    }

    /// The folder that holds the files of `source`, which the manifest in `written_in` names.
    pub fn tree(&mut self, source: &Source, written_in: &Path) -> std::result::Result<PathBuf, Diagnostic> {
        let source = source.moved(written_in, &self.folder);
        let pinned = match (source.reference(), self.commits.get(&source)) {
            (Reference::Rev(digits), Some(commit)) if !commit.starts_with(digits) => None,
            (_, pinned) => pinned.cloned(),
        };
        if let (None, Access::Locked(_)) = (&pinned, self.access) {
            let message = format!("`{}` does not pin {source}, and `--locked` was given", lock_name(&self.folder));
            return Err(Diagnostic::error(Code::Manifest, message).help(NOT_LOCKED));
        }
        let known = match source.reference() {
            Reference::Rev(digits) if is_commit(digits) => Some(digits.clone()),
            _ => pinned.clone(),
        };
        let at_hand =
            |commit: String| Some((self.trees.get(&commit).cloned().or_else(|| checkouts::find(&commit))?, commit));
        let (tree, commit) = known.and_then(at_hand).map_or_else(|| self.fetch(&source, pinned.as_deref()), Ok)?;
        self.trees.insert(commit.clone(), tree.clone());
        self.commits.insert(source, commit);
        Ok(tree)
    }

    /// Records the name of a package that was found in a [`Pins::tree`].
    pub fn need(&mut self, name: &str, source: &Source, written_in: &Path) {
        let source = source.moved(written_in, &self.folder);
        self.needed.insert(Entry { name: name.to_owned(), commit: self.commits[&source].clone(), source });
    }

    /// Brings the lock file up to date, if it may be written. A package that has never needed one gets none.
    pub fn save(&self) -> Result<()> {
        match self.access {
            _ if self.is_saved() => Ok(()),
            Access::ReadOnly => Ok(()),
            Access::Locked(_) => {
                let message = format!("`{}` is out of date, and `--locked` was given", lock_name(&self.folder));
                Err(Report::from(Diagnostic::error(Code::Manifest, message).help(NOT_LOCKED)))
            }
            Access::Free(terminal) => {
                output::write(&self.folder.join(lock::FILE_NAME), lock::to_text(&self.needed).as_bytes(), Mode::Data)?;
                self.show_changes(&terminal);
                Ok(())
            }
        }
    }

    pub fn is_saved(&self) -> bool {
        self.saved.as_ref() == Some(&self.needed)
    }

    fn fetch(&self, source: &Source, pinned: Option<&str>) -> std::result::Result<(PathBuf, String), Diagnostic> {
        let (Access::Locked(terminal) | Access::Free(terminal)) = self.access else {
            let error = Diagnostic::error(Code::Manifest, format!("{source} has not been fetched"));
            return Err(error.help("run `dinoc check` in the package"));
        };
        terminal.progress("Fetching", source);
        let workshop = Workshop::open()?;
        let repository = Repository::download(source, &self.folder, workshop.place_for_clone())?;
        let commit = match pinned {
            Some(commit) => repository.find(commit)?.ok_or_else(|| {
                let message = format!("`{}` no longer has the commit {commit}, which `dino.lock` pins", source.url());
                Diagnostic::error(Code::Manifest, message).help("`dinoc update` pins what the manifest stands for now")
            })?,
            None => repository.resolve()?,
        };
        Ok((workshop.keep(&repository, &commit)?, commit))
    }

    fn show_changes(&self, terminal: &Terminal) {
        let by_name = |entries: &BTreeSet<Entry>| -> BTreeMap<_, _> {
            entries.iter().map(|entry| (entry.name.clone(), entry.commit[..SHORT_HASH].to_owned())).collect()
        };
        let old = self.saved.as_ref().map(by_name).unwrap_or_default();
        for (name, commit) in by_name(&self.needed) {
            match old.get(&name) {
                None => terminal.progress("Pinned", format_args!("{name} at {commit}")),
                Some(old) if *old != commit => {
                    terminal.progress("Updated", format_args!("{name} from {old} to {commit}"))
                }
                Some(_) => {}
            }
        }
    }
}

fn read_lock(folder: &Path) -> Result<std::result::Result<BTreeSet<Entry>, Unreadable>> {
    let path = folder.join(lock::FILE_NAME);
    let bytes = read_source(&path).map_err(|error| io_error("read", &path, &error))?;
    Ok(bytes.map_or_else(|| Ok(BTreeSet::new()), |bytes| lock::parse(&bytes)))
}

fn lock_name(folder: &Path) -> String {
    shown(&folder.join(lock::FILE_NAME))
}
