//! What a build leaves in the cache for the next.

use std::collections::BTreeMap;
use std::path::PathBuf;

use dino_arena::Name;
use dino_rebuild::Record;

use crate::cache::Cache;
use crate::digest::Digest;
use crate::encoding::{decode, decode_start, encode};
use crate::inputs::Inputs;
use crate::parallel;

/// The key in the cache of each unit's object.
pub type ObjectKeys = BTreeMap<Name, Digest>;

pub struct Kept {
    pub inputs: Inputs,
    pub objects: ObjectKeys,
    pub record: Record,
}

impl Kept {
    /// With the files that have been edited since, as [`Inputs::refresh`] gives them.
    pub fn load(cache: &Cache, key: Digest) -> Option<(Self, Option<Vec<PathBuf>>)> {
        let bytes = cache.get(key)?;
        let ((mut inputs, objects), rest) = decode_start::<(Inputs, ObjectKeys)>(&bytes)?;
        let (edited, record) = parallel::beside(|| inputs.refresh(), || decode(rest));
        Some((Self { inputs, objects, record: record? }, edited))
    }

    /// With nothing to keep, it takes away the last one, which each later build would try in vain.
    pub fn store(kept: Option<Self>, cache: &Cache, key: Digest) {
        let bytes = kept.as_ref().and_then(|Self { inputs, objects, record }| encode(&((inputs, objects), record)));
        cache.put(key, &bytes.unwrap_or_default());
        // The process is about to end, which frees it faster than dropping it would.
        std::mem::forget(kept);
    }
}
