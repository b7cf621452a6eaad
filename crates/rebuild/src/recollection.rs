//! What the checker may take from earlier builds.

use std::cell::RefCell;
use std::rc::Rc;

use dino_arena::{Memo, Name};
use dino_diagnostics::FileId;
use dino_nir::{DefId, Names, PkgId};
use dino_typeck::{Answers, Earlier, StoredSchemes};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Summary;
use crate::answers::{ByItem, FileAnswers};
use crate::changes::Changes;
use crate::encoding::Fingerprint;
use crate::files::{File, address, file_module};

pub struct Recollection {
    libraries: Rc<[Rc<Summary>]>,
    watched: Vec<PkgId>,
    trusted: RefCell<Trusted>,
    /// The instances of the record that still hold.
    pub checked: RefCell<FxHashSet<Fingerprint>>,
}

/// The files that no change has reached.
#[derive(Default)]
struct Trusted {
    by_address: FxHashMap<(Name, Vec<Name>), Rc<FileAnswers>>,
    unpacked: Memo<FileId, Option<Rc<ByItem>>>,
}

impl Recollection {
    pub fn new(libraries: Rc<[Rc<Summary>]>, watched: Vec<PkgId>) -> Self {
        Self { libraries, watched, trusted: RefCell::default(), checked: RefCell::default() }
    }

    pub fn trust_all_but(&self, files: &[File], changes: &Changes) {
        let trusted = files.iter().enumerate().filter(|(index, _)| !changes.affects(*index));
        let by_address = trusted.map(|(_, file)| ((file.package, file.path.clone()), file.answers.clone())).collect();
        self.trusted.replace(Trusted { by_address, unpacked: Memo::default() });
    }

    fn answers_in_file_of(&self, names: &dyn Names, def: DefId) -> Option<Rc<ByItem>> {
        let trusted = self.trusted.borrow();
        let unpack = || Some(Rc::new(trusted.by_address.get(&address(names, file_module(names, def)))?.unpack()));
        trusted.unpacked.get_or(names.def(def).span.file, unpack)
    }
}

impl Earlier for Recollection {
    fn answers(&self, names: &dyn Names, item: DefId) -> Option<Answers> {
        if self.watched.contains(&item.package) {
            return self.answers_in_file_of(names, item)?.get(&Name::from(&names.unique_path(item))).cloned();
        }
        let path = Fingerprint::of_text(&names.unique_path(item));
        self.libraries.iter().find_map(|library| library.answers(path))
    }

    fn schemes(&self, names: &dyn Names, item: DefId) -> Option<StoredSchemes> {
        if self.watched.contains(&item.package) || self.libraries.is_empty() {
            return None;
        }
        let path = Fingerprint::of_text(&names.unique_path(item));
        self.libraries.iter().find_map(|library| library.schemes(path))
    }

    fn is_unchanged(&self, names: &dyn Names, ty: Name) -> bool {
        let is_trusted = |def| self.answers_in_file_of(names, def).is_some();
        names.find(ty).is_some_and(|def| !self.watched.contains(&def.package) || is_trusted(def))
    }

    fn has_checked(&self, symbol: &str) -> bool {
        let id = Fingerprint::of_text(symbol);
        self.checked.borrow().contains(&id) || self.libraries.iter().any(|library| library.check(id).is_some())
    }
}
