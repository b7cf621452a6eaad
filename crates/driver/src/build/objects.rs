//! The object code of a library, and how a `.dpk` holds it.

use std::rc::Rc;

use dino_codegen_llvm::Target;
use dino_mir::{Exports, Lowered};
use dino_package::{ObjectCode, Symbol};
use dino_rebuild::Summary;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::digest::Digest;
use crate::encoding::{decode, encode};

#[derive(Serialize, Deserialize)]
pub(super) struct Objects {
    /// One for each unit.
    pub files: Vec<ByteBuf>,
    pub exports: Exports,
    pub c_libraries: Vec<String>,
}

/// All that spares a dependent from compiling a library.
pub(super) struct Compiled {
    pub objects: Objects,
    pub summary: Rc<Summary>,
}

impl Objects {
    pub fn of(lowered: &Lowered, files: Vec<Vec<u8>>) -> Self {
        let files = files.into_iter().map(ByteBuf::from).collect();
        Self { files, exports: lowered.exports.clone(), c_libraries: lowered.libraries.clone() }
    }
}

impl Compiled {
    pub fn store(self, target: Target, surroundings: Digest) -> ObjectCode {
        let Objects { files, exports, c_libraries } = self.objects;
        ObjectCode {
            target: target.to_string(),
            compiler: surroundings.to_string(),
            bytes: encode(&(files, self.summary)).expect("it holds no path"),
            symbols: exports.into_iter().map(|(name, flags)| Symbol { name, flags: vec![flags] }).collect(),
            libraries: c_libraries,
        }
    }

    /// Of code that this compiler has stored.
    pub fn read(code: ObjectCode) -> Option<Self> {
        let (files, summary) = decode(&code.bytes)?;
        let exports = code.symbols.into_iter().filter_map(|it| Some((it.name, *it.flags.first()?))).collect();
        Some(Self { objects: Objects { files, exports, c_libraries: code.libraries }, summary })
    }
}

pub(super) fn exports_of(libraries: &[&Objects]) -> Exports {
    libraries.iter().flat_map(|objects| objects.exports.clone()).collect()
}
