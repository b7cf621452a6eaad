//! The questions and answers of look-ups.

use std::ops::Deref;
use std::rc::Rc;

use dino_diagnostics::{Diagnostic, Span};
use dino_nir::{DefId, Ident, Namespace, PkgId};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::definitions::{Definitions, Origin, Place};

/// How much of a scope a look-up sees.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum View {
    /// What is `pub`.
    Public,
    /// Every definition, and what is imported with `pub use`.
    Definitions,
    Everything,
}

/// What one namespace has under a name: nothing, one definition, an overload set, or definitions that clash.
#[derive(Clone, Default)]
pub(crate) struct Found {
    pub defs: Defs,
    pub by_wildcard: bool,
    /// The last named import that added to it.
    pub last_import: Option<Span>,
}

/// A list that is copied in constant time, however many overloads it holds.
#[derive(Clone, Default)]
pub(crate) enum Defs {
    #[default]
    None,
    One(DefId),
    Many(Rc<[DefId]>),
}

/// Why a name gives nothing. It costs little until it is reported.
#[derive(Clone)]
pub(crate) enum Miss {
    NotFound { within: Within, name: Ident, wanted: Wanted },
    Clash { name: Ident, found: Rc<Found> },
    Worded(Rc<Diagnostic>),
}

#[derive(Clone, Copy)]
pub(crate) enum Within {
    /// That scope and those around it.
    Scope(Place),
    /// A module or a type.
    Def(DefId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Anything,
    /// What stands before `::`.
    Qualifier,
    Type,
    Value,
    Variant,
    Constant,
}

pub(crate) type Lookup<T = Found> = Result<T, Miss>;

/// What came of searching the module and the type that a path's prefix names.
pub(crate) enum Searched<T> {
    Found(T),
    /// One of the two is present.
    Absent {
        module: Option<DefId>,
        ty: Option<DefId>,
    },
}

impl Found {
    pub fn of(def: Option<DefId>) -> Self {
        Self { defs: def.into_iter().collect(), ..Found::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.defs.is_empty()
    }

    /// For any namespace but functions.
    pub fn single(self, name: Ident) -> Lookup<Option<DefId>> {
        match self.defs[..] {
            [] => Ok(None),
            [def] => Ok(Some(def)),
            _ => Err(Miss::Clash { name, found: Rc::new(self) }),
        }
    }
}

impl From<Diagnostic> for Miss {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Worded(Rc::new(diagnostic))
    }
}

impl<T> Searched<T> {
    pub fn or_missing(self, name: Ident, wanted: Wanted) -> Lookup<T> {
        match self {
            Self::Found(found) => Ok(found),
            Self::Absent { module, ty } => {
                let owner = module.or(ty).expect("a prefix that names nothing is a miss");
                Err(Miss::NotFound { within: Within::Def(owner), name, wanted })
            }
        }
    }
}

impl Wanted {
    pub fn namespaces(self) -> &'static [Namespace] {
        match self {
            Self::Anything => &Namespace::ALL,
            Self::Qualifier => &[Namespace::Modules, Namespace::Types],
            Self::Type => &[Namespace::Types],
            Self::Value => &[Namespace::Functions, Namespace::Variables],
            Self::Variant | Self::Constant => &[Namespace::Variables],
        }
    }
}

impl View {
    pub const ALL: [Self; 3] = [Self::Public, Self::Definitions, Self::Everything];

    /// What a path written in `user` sees of `package`. For privacy, `std` is part of `prim`, and so are a program's
    /// tests of the program.
    pub fn of(defs: &Definitions, package: PkgId, user: PkgId) -> Self {
        let is_inside = package == user
            || (package, user) == (PkgId::PRIM, PkgId::STD)
            || defs.origin(user) == Origin::Tests(Some(package));
        if is_inside { Self::Everything } else { Self::Public }
    }
}

impl Defs {
    /// In the order of the parts, with no repeats.
    pub fn union(parts: &[Self]) -> Self {
        let mut filled = parts.iter().filter(|part| !part.is_empty());
        match (filled.next(), filled.next()) {
            (only, None) => only.cloned().unwrap_or_default(),
            _ => {
                let mut seen = FxHashSet::default();
                parts.iter().flat_map(|part| part.iter().copied()).filter(|def| seen.insert(*def)).collect()
            }
        }
    }

    pub fn shared(self) -> Rc<[DefId]> {
        match self {
            Self::Many(defs) => defs,
            few => few[..].into(),
        }
    }
}

impl Deref for Defs {
    type Target = [DefId];

    fn deref(&self) -> &[DefId] {
        match self {
            Self::None => &[],
            Self::One(def) => std::slice::from_ref(def),
            Self::Many(defs) => defs,
        }
    }
}

impl FromIterator<DefId> for Defs {
    fn from_iter<I: IntoIterator<Item = DefId>>(defs: I) -> Self {
        match SmallVec::<[DefId; 4]>::from_iter(defs)[..] {
            [] => Self::None,
            [def] => Self::One(def),
            ref many => Self::Many(many.into()),
        }
    }
}
