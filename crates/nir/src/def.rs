//! What is known of a definition before any name in it is resolved.

use dino_arena::{Name, id};
use dino_diagnostics::Span;
use serde::{Deserialize, Serialize};

use crate::LangItem;

id! {
    /// A package of this build.
    #[derive(Serialize, Deserialize)]
    pub PkgId
}

id! {
    /// A definition within its package. The numbers follow the order of demand, so no output may depend on them.
    #[derive(Serialize, Deserialize)]
    pub DefIndex
}

id! {
    /// A scope in its package's scope tree.
    pub ScId
}

impl PkgId {
    pub const PRIM: PkgId = PkgId(0);
    pub const STD: PkgId = PkgId(1);

    pub fn is_builtin(self) -> bool {
        self == Self::PRIM || self == Self::STD
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct DefId {
    pub package: PkgId,
    pub index: DefIndex,
}

#[derive(Clone, Copy, Debug)]
pub struct Def {
    /// Empty for an `impl` block.
    pub name: Name,
    pub kind: DefKind,
    /// The module or item that it is written in. Absent for a root module.
    pub parent: Option<DefId>,
    /// The innermost module that it is written in; for a module, itself.
    pub module: DefId,
    /// Of the name.
    pub span: Span,
    pub public: bool,
    /// `#[allow(unused)]` stands on it or on an item around it.
    pub allow_unused: bool,
    /// From `#[lang(name = "…")]` in `prim` or `std`.
    pub lang: Option<LangItem>,
    /// The function, struct or enum whose default this function evaluates. No scope has such a function: it is found
    /// through [`crate::Signature::shorter`] or [`crate::Field::default`].
    pub default_of: Option<DefId>,
    /// From `#[since(version = "…")]` in `prim` or `std`, on it or on an item around it.
    pub since: Release,
}

impl Def {
    /// A private one with no attributes.
    pub fn new(name: Name, kind: DefKind, parent: Option<DefId>, module: DefId, span: Span) -> Self {
        let (public, allow_unused, lang, default_of, since) = Default::default();
        Self { name, kind, parent, module, span, public, allow_unused, lang, default_of, since }
    }
}

/// A version of `std`. Where both fit, what a later one has added gives way, so that a program keeps its meaning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub major: u16,
    pub minor: u16,
}

impl Release {
    /// Gives way to every other.
    pub const LAST: Self = Self { major: u16::MAX, minor: u16::MAX };

    /// Reads `0.2`.
    pub fn parse(version: &str) -> Option<Self> {
        let (major, minor) = version.split_once('.')?;
        Some(Self { major: major.parse().ok()?, minor: minor.parse().ok()? })
    }

    /// Whether it is after the first release. Nothing outside `prim` and `std` is.
    pub fn is_addition(self) -> bool {
        self != Self::default()
    }

    /// Those of `items` whose release is the earliest, in the same order.
    pub fn oldest<T: Copy, Kept: FromIterator<T>>(items: &[T], since: impl Fn(T) -> Self) -> Kept {
        let earliest = items.iter().map(|item| since(*item)).min();
        items.iter().copied().filter(|item| Some(since(*item)) == earliest).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefKind {
    Module,
    Function,
    Struct,
    Enum,
    /// The variant at this position of its parent.
    Variant(u32),
    Alias,
    /// `extern int { … }`: a type that the compiler lays out, and the parent of its methods.
    Primitive,
    /// A type, and the parent of the methods that it lists.
    Interface,
    Impl,
    Const,
    Global,
}

impl DefKind {
    /// Whether it is a type of its own, which an alias is not.
    pub fn is_type(self) -> bool {
        matches!(self, Self::Struct | Self::Enum | Self::Primitive | Self::Interface)
    }

    /// Whether it is an item with code of its own, unless it is a function that is only declared.
    pub fn may_have_body(self) -> bool {
        matches!(self, Self::Function | Self::Const | Self::Global)
    }

    /// Whether the functions and constants that are written in it belong to a type.
    pub fn has_members(self) -> bool {
        matches!(self, Self::Impl | Self::Primitive | Self::Interface)
    }
}
