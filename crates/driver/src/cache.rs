//! A folder of results, each found by a digest of all that it was made from.
//!
//! The cache is only ever a shortcut: an entry that is missing, damaged or unwritable is made again.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::SystemTime;

use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::Digest;
use crate::encoding::{decode, encode};
use crate::output::{Mode, TEMPORARY_PREFIX, write_atomically};
use crate::project::{Origin, Project, target_folder};

/// Entries are spread over this many folders, so that a write looks at only a part of the cache to keep it small.
const SHARDS: u8 = 16;
const CAPACITY: u64 = 512 << 20;
/// What a file takes on disk at least.
const BLOCK_SIZE: u64 = 4096;

#[derive(Debug)]
pub struct Cache {
    /// Absent for a user who has no home.
    folder: Option<PathBuf>,
    capacity: u64,
    /// What has been used since then is not evicted.
    opened: SystemTime,
    /// Room is made in each shard before the first write to it.
    tidied: [Once; SHARDS as usize],
    /// What has been found to be whole.
    verified: Mutex<FxHashSet<Digest>>,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self::open(Some(folder), CAPACITY)
    }

    fn open(folder: Option<PathBuf>, capacity: u64) -> Self {
        Self {
            folder,
            capacity,
            opened: SystemTime::now(),
            tidied: [const { Once::new() }; _],
            verified: Mutex::default(),
        }
    }

    /// A lone file has no folder of its own.
    pub fn of_project(project: &Project) -> Self {
        match &project.packages[project.root()].origin {
            Origin::Folder { folder, .. } => Self::new(target_folder(folder).join("cache")),
            _ => Self::of_user(),
        }
    }

    /// The one that all of a user's projects share.
    pub fn of_user() -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let system_folder = || variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = variable("DINO_CACHE_DIR").or_else(|| Some(system_folder()?.join("dino")));
        Self::open(folder, CAPACITY)
    }

    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    pub fn get(&self, key: Digest) -> Option<Vec<u8>> {
        let path = self.path(key)?;
        let (mut file, mut bytes) = (File::open(path).ok()?, Vec::new());
        file.read_to_end(&mut bytes).ok()?;
        let checksum = bytes.split_off(bytes.len().checked_sub(Digest::SIZE)?);
        // Times decide only what is evicted first.
        _ = file.set_modified(SystemTime::now());
        let is_whole = checksum == checksum_of(key, &bytes).0;
        self.verified().extend(is_whole.then_some(key));
        is_whole.then_some(bytes)
    }

    /// The file of an entry that is whole. A checksum follows its bytes.
    pub fn file(&self, key: Digest) -> Option<PathBuf> {
        let is_known = self.verified().contains(&key);
        if !is_known {
            self.get(key)?;
        }
        std::path::absolute(self.path(key)?).ok()
    }

    pub fn put(&self, key: Digest, bytes: &[u8]) {
        let entry = [bytes, &checksum_of(key, bytes).0].concat();
        if let Some(path) = self.reserve(key) {
            _ = write_atomically(&path, &entry, Mode::Data);
        }
    }

    pub fn get_value<T: DeserializeOwned>(&self, key: Digest) -> Option<T> {
        decode(&self.get(key)?)
    }

    pub fn put_value(&self, key: Digest, value: &impl Serialize) {
        if let Some(bytes) = encode(value) {
            self.put(key, &bytes);
        }
    }

    /// Makes room, and gives the place for a file that the caller writes and checks itself. Absent if it cannot.
    pub fn reserve(&self, key: Digest) -> Option<PathBuf> {
        let path = self.path(key)?;
        let shard = path.parent()?;
        fs::create_dir_all(shard).and_then(|()| tempfile::tempfile_in(shard)).ok()?;
        self.tidied[shard_of(key)].call_once(|| evict(shard, self.capacity / u64::from(SHARDS), self.opened));
        Some(path)
    }

    fn verified(&self) -> MutexGuard<'_, FxHashSet<Digest>> {
        self.verified.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn path(&self, key: Digest) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(format!("{:x}/{key}", shard_of(key))))
    }
}

fn shard_of(key: Digest) -> usize {
    usize::from(key.0[0] % SHARDS)
}

fn checksum_of(key: Digest, bytes: &[u8]) -> Digest {
    Digest::of(&(key, Digest::of_bytes(bytes)))
}

/// Removes the least recently used files, until the rest fit or were used `since`.
fn evict(shard: &Path, capacity: u64, since: SystemTime) {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len().max(BLOCK_SIZE), entry.path()))
    };
    let mut entries: Vec<_> = fs::read_dir(shard).into_iter().flatten().flatten().filter_map(describe).collect();
    entries.sort();
    let mut total = 0;
    for (used, size, path) in entries.iter().rev() {
        total += size;
        if total > capacity && *used < since && is_ours(path) {
            _ = fs::remove_file(path);
        }
    }
}

/// An entry, or the temporary file of a build that was killed.
fn is_ours(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str());
    name.is_some_and(|name| name.starts_with(TEMPORARY_PREFIX) || blake3::Hash::from_hex(name).is_ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_damaged_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let (cache, key) = (Cache::new(folder.path().into()), Digest::of(&1));
        cache.put(key, b"object");
        assert_eq!(cache.get(key).unwrap(), b"object");
        let entry = fs::read(cache.path(key).unwrap()).unwrap();
        for at in 0..entry.len() {
            let mut flipped = entry.clone();
            flipped[at] ^= 1;
            for damaged in [&entry[..at], &flipped] {
                fs::write(cache.path(key).unwrap(), damaged).unwrap();
                assert_eq!(cache.get(key), None);
            }
        }
    }

    #[test]
    fn it_stops_growing_and_keeps_the_newest_entry() {
        let folder = tempfile::tempdir().unwrap();
        let cache = || Cache::open(Some(folder.path().into()), 2 * BLOCK_SIZE * u64::from(SHARDS));
        (0..500).for_each(|number| cache().put(Digest::of(&number), b"object"));
        let kept = (0..500).filter(|number| cache().get(Digest::of(number)).is_some()).count();
        assert_eq!(kept, 3 * usize::from(SHARDS));
        assert!(cache().get(Digest::of(&499)).is_some());
    }

    #[test]
    fn a_build_that_is_larger_than_the_cache_keeps_all_that_it_uses() {
        let folder = tempfile::tempdir().unwrap();
        let cache = || Cache::open(Some(folder.path().into()), 0);
        let (first, second) = (cache(), cache());
        (0..100).for_each(|number| first.put(Digest::of(&number), b"object"));
        let files = Vec::from_iter((0..100).filter_map(|number| second.file(Digest::of(&number))));
        (100..200).for_each(|number| second.put(Digest::of(&number), b"object"));
        assert_eq!(files.iter().filter(|file| file.is_file()).count(), 100);
    }
}
