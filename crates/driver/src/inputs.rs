//! Reading source files, and remembering what was read so that a later build can tell whether it has changed.

use std::fs;
use std::hash::Hash;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::digest::Digest;
use crate::parallel;

pub const EXTENSION: &str = "dino";

/// Every question that a compilation has put to the file system, with its first answer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Inputs {
    /// No digest stands for a file that was looked for and is absent.
    contents: FxHashMap<PathBuf, Option<Digest>>,
    modules: FxHashMap<PathBuf, bool>,
    folders: FxHashMap<PathBuf, bool>,
    listings: FxHashMap<(PathBuf, Depth), Digest>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Depth {
    Children,
    Descendants,
}

impl Inputs {
    pub fn read(&mut self, path: &Path) -> io::Result<Option<Vec<u8>>> {
        let bytes = read_source(path)?;
        self.note(path, bytes.as_deref().map(Digest::of_bytes));
        Ok(bytes)
    }

    /// For a file that the caller has read, or has found absent.
    pub fn note(&mut self, path: &Path, content: Option<Digest>) {
        self.contents.entry(path.to_owned()).or_insert(content);
    }

    /// Whether `stem.dino` is a file, or `stem` a folder with such files in it.
    pub fn has_module(&mut self, stem: PathBuf) -> bool {
        *self.modules.entry(stem).or_insert_with_key(|stem| has_module(stem))
    }

    /// Whether `stem` is a folder with source files in it.
    pub fn has_folder(&mut self, stem: PathBuf) -> bool {
        *self.folders.entry(stem).or_insert_with_key(|stem| has_folder(stem))
    }

    pub fn list(&mut self, folder: &Path, depth: Depth) -> Vec<PathBuf> {
        let files: Vec<_> = source_files(folder, depth).collect();
        self.listings.entry((folder.to_owned(), depth)).or_insert_with(|| Digest::of(&files));
        files
    }

    pub fn are_unchanged(&self) -> bool {
        parallel::start_threads();
        let is_same = |(path, digest): (&PathBuf, &Option<Digest>)| content(path).is_ok_and(|now| now == *digest);
        // After an edit this is likely to be the file, and then no other is read.
        let newest = self.contents.par_iter().max_by_key(|(path, _)| path.metadata().and_then(|it| it.modified()).ok());
        newest.is_none_or(is_same) && self.contents.par_iter().all(is_same) && self.have_same_files()
    }

    /// Takes in what the files hold now, and gives those that have been edited. `None` if any has come or gone.
    pub fn refresh(&mut self) -> Option<Vec<PathBuf>> {
        parallel::start_threads();
        let refresh = |(path, digest): (&PathBuf, &mut Option<Digest>)| {
            let now = content(path).ok().filter(|now| now.is_some() == digest.is_some())?;
            Some((std::mem::replace(digest, now) != now).then(|| path.clone()))
        };
        let edited: Vec<_> = self.contents.par_iter_mut().map(refresh).collect::<Option<_>>()?;
        let mut edited = Vec::from_iter(edited.into_iter().flatten());
        edited.sort();
        self.have_same_files().then_some(edited)
    }

    /// `None` if they disagree, as they do when a file is saved during a build.
    pub fn joined(mut self, other: Self) -> Option<Self> {
        fn join<K: Eq + Hash, V: Copy + Eq>(own: &mut FxHashMap<K, V>, other: FxHashMap<K, V>) -> bool {
            other.into_iter().all(|(question, answer)| *own.entry(question).or_insert(answer) == answer)
        }
        let agree = join(&mut self.contents, other.contents)
            && join(&mut self.modules, other.modules)
            && join(&mut self.folders, other.folders)
            && join(&mut self.listings, other.listings);
        agree.then_some(self)
    }

    fn have_same_files(&self) -> bool {
        let listing = |folder, depth| Digest::of(&source_files(folder, depth).collect::<Vec<_>>());
        // One that has been read is there.
        let is_read = |stem: &Path| matches!(self.contents.get(&stem.with_added_extension(EXTENSION)), Some(Some(_)));
        self.modules.par_iter().all(|(stem, found)| (is_read(stem) || has_module(stem)) == *found)
            && self.folders.par_iter().all(|(stem, found)| has_folder(stem) == *found)
            && self.listings.iter().all(|((folder, depth), digest)| listing(folder, *depth) == *digest)
    }
}

fn content(path: &Path) -> io::Result<Option<Digest>> {
    Ok(read_source(path)?.as_deref().map(Digest::of_bytes))
}

/// Stops just past the limit on a file's size, so that a huge file is refused at once.
pub fn read_source(path: &Path) -> io::Result<Option<Vec<u8>>> {
    // Room for a usual file, which is then read in one call.
    let mut bytes = Vec::with_capacity(1 << 15);
    let limit = dino_diagnostics::MAX_FILE_SIZE as u64 + 1;
    match fs::File::open(path).and_then(|file| file.take(limit).read_to_end(&mut bytes)) {
        Ok(_) => Ok(Some(bytes)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The `.dino` files that are not hidden, sorted, and relative to `folder`.
pub fn source_files(folder: &Path, depth: Depth) -> impl Iterator<Item = PathBuf> {
    let max_depth = if depth == Depth::Children { 1 } else { usize::MAX };
    let walk = WalkDir::new(folder).min_depth(1).max_depth(max_depth).follow_links(true).sort_by_file_name();
    walk.into_iter()
        .filter_entry(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .flatten()
        .filter(|entry| entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == EXTENSION))
        .filter_map(move |entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned()))
}

fn has_module(stem: &Path) -> bool {
    stem.with_added_extension(EXTENSION).is_file() || has_folder(stem)
}

fn has_folder(stem: &Path) -> bool {
    source_files(stem, Depth::Descendants).next().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether writing `file` changes the answer to what `ask` asked of a folder that holds `old.dino`.
    fn check(ask: impl Fn(&mut Inputs, &Path), file: &str) -> bool {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("old.dino"), "1").unwrap();
        let mut inputs = Inputs::default();
        ask(&mut inputs, folder.path());
        assert!(inputs.are_unchanged());
        fs::create_dir_all(folder.path().join(file).parent().unwrap()).unwrap();
        fs::write(folder.path().join(file), "2").unwrap();
        !inputs.are_unchanged()
    }

    #[test]
    fn a_file_that_appears_is_a_change_only_if_it_was_looked_for() {
        assert!(check(|inputs, folder| _ = inputs.read(&folder.join("a.dino")), "a.dino"));
        assert!(check(|inputs, folder| _ = inputs.has_module(folder.join("a")), "a/b/c.dino"));
        assert!(check(|inputs, folder| _ = inputs.list(folder, Depth::Descendants), "a/b.dino"));
        assert!(check(|inputs, folder| _ = inputs.has_folder(folder.join("old")), "old/b.dino"));
        assert!(!check(|inputs, folder| _ = inputs.has_module(folder.join("a")), "b.dino"));
    }

    #[test]
    fn an_edit_is_told_from_a_file_that_comes_or_goes() {
        let (folder, mut inputs) = (tempfile::tempdir().unwrap(), Inputs::default());
        let [edited, same, absent] = ["a.dino", "b.dino", "c.dino"].map(|name| folder.path().join(name));
        [&edited, &same].into_iter().for_each(|file| fs::write(file, "1").unwrap());
        [&edited, &same, &absent].into_iter().for_each(|file| _ = inputs.read(file));
        let before = inputs.clone();
        fs::write(&edited, "2").unwrap();
        assert_eq!([inputs.refresh(), inputs.refresh()], [Some(vec![edited]), Some(Vec::new())]);
        assert!(before.joined(inputs.clone()).is_none());
        fs::write(&absent, "").unwrap();
        assert_eq!(inputs.refresh(), None);
    }

    #[test]
    fn content_counts_only_if_it_was_read() {
        assert!(check(|inputs, folder| _ = inputs.read(&folder.join("old.dino")), "old.dino"));
        assert!(!check(|inputs, folder| _ = inputs.has_module(folder.join("old")), "old.dino"));
    }
}
