//! Hashes of content, by which the cache knows what has changed.

use std::fmt;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Digest(pub [u8; Digest::SIZE]);

impl Digest {
    pub const SIZE: usize = blake3::OUT_LEN;

    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(blake3::hash(bytes).into())
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Ok(Self(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().into()))
    }

    /// The same, but quicker. Nothing else may write the file meanwhile, since it is mapped into memory.
    pub fn of_own_file(path: &Path) -> io::Result<Self> {
        crate::parallel::start_threads();
        Ok(Self(blake3::Hasher::new().update_mmap_rayon(path)?.finalize().into()))
    }

    /// Of all that `value` gives to a hasher, which must hold no address.
    pub fn of(value: &impl Hash) -> Self {
        let mut transcript = Transcript(Vec::new());
        value.hash(&mut transcript);
        Self::of_bytes(&transcript.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        blake3::Hash::from(self.0).fmt(formatter)
    }
}

/// Gathers the many small writes of `Hash`, since BLAKE3 is fast only on large ones.
struct Transcript(Vec<u8>);

impl Hasher for Transcript {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = Digest::of_bytes(&self.0).0;
        u64::from_le_bytes([a, b, c, d, e, f, g, h])
    }
}
