//! What is known of each item, found when something needs it and then kept.

mod data;
mod scheme;
mod validate;
mod written;

use std::rc::Rc;

use dino_nir::DefId;
use rustc_hash::{FxHashMap, FxHashSet};

pub use data::{Data, Fields};
pub use scheme::{Member, SchemeRef};
pub use written::{SignatureTerms, Written};

use crate::solve::FrameId;
use crate::types::{Shape, Term};

#[derive(Default)]
pub struct Items {
    written: FxHashMap<DefId, Rc<Written>>,
    /// For each `impl` block or `extern` type: its generics, then the type that it extends.
    owners: FxHashMap<DefId, Rc<Shape>>,
    data: FxHashMap<DefId, Rc<Data>>,
    /// The aliases that have no generics and leave nothing open.
    pub aliases: FxHashMap<DefId, Term>,
    /// The items whose headers are being read. Only `typeof` can lead back to one.
    open_headers: FxHashSet<DefId>,
    pub schemes: FxHashMap<DefId, SchemeRef>,
    unfinished: FxHashMap<DefId, (FrameId, SignatureTerms)>,
    pub extensions: FxHashMap<DefId, Rc<[DefId]>>,
    /// Whether the first overload wins over the second where both fit.
    pub precedence: FxHashMap<(DefId, DefId), bool>,
    pub validated_modules: FxHashSet<DefId>,
    validated_types: FxHashSet<DefId>,
}

impl Items {
    /// How many functions, constants, globals and types have been checked, outside the standard library.
    pub fn checked(&self) -> usize {
        self.schemes
            .keys()
            .chain(self.data.keys())
            .chain(self.aliases.keys())
            .filter(|it| !it.package.is_builtin())
            .count()
    }
}
