//! The compiled package format, `.dpk`, which `docs/packages-format.md` describes.

mod archive;
mod codec;
mod contents;
mod envelope;
mod schema;
mod supplement;
#[cfg(test)]
mod tests;
mod validate;
mod words;

use dino_nir::Library;
use serde::{Deserialize, Serialize};

pub use archive::Archive;
use contents::{Additions, Contents};
use supplement::Supplement;

/// A BLAKE3 digest.
pub type Hash = [u8; 32];

/// A package that a library was compiled against.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dependency {
    /// The name that the library's paths use for it.
    pub key: String,
    pub package: String,
    pub hash: Hash,
}

/// Machine code for a library: a shortcut that holds only for this target, compiler and these dependencies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ObjectCode {
    pub target: String,
    pub compiler: String,
    /// In a form that only that compiler knows. It is stored as it is, after the other fields.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    pub symbols: Vec<Symbol>,
    /// The C libraries that it calls.
    pub libraries: Vec<String>,
}

/// A symbol that the object code defines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbol {
    pub name: String,
    /// What the compiler that made the code knows of it.
    pub flags: Vec<u8>,
}

/// The bytes of a `.dpk`. They depend on the arguments alone.
pub fn write(library: &Library, dependencies: &[Dependency], object: Option<&ObjectCode>) -> Vec<u8> {
    let mut items = Vec::new();
    let mut append = |bytes: Vec<u8>| {
        items.extend_from_slice(&bytes);
        bytes.len() as u64
    };
    let lengths = library.items.iter().map(|item| item.as_ref().map(|it| words::encode(library, it).map(&mut append)));
    let contents = Contents::new(&library.outline, dependencies, lengths.collect());
    let object = object.map(|object| [&codec::encode(object)[..], &object.bytes].concat());
    let contents = (contents, Supplement::new(&library.outline), Additions::new(&library.outline));
    envelope::seal(&codec::encode(&contents), &items, &object.unwrap_or_default())
}
