//! Items: a header that callers need, and a body that only the item itself needs.

use dino_arena::Name;
use dino_diagnostics::Span;

use crate::{Capture, Code, DefId, ExprId, Intrinsic, LocalId, PatId, TypeId};

/// Everything of an item but its body.
#[derive(Clone, Debug)]
pub struct Header {
    /// What [`crate::TypeKind::Param`] indexes: for a member those of the block that it is in, then its own.
    pub generics: Vec<Generic>,
    pub kind: HeaderKind,
    /// Owns the header's types, and the operands of `typeof` in them.
    pub code: Code,
}

impl Header {
    pub fn captures(&self) -> &[Capture] {
        if let HeaderKind::Function(signature) = &self.kind { &signature.captures } else { &[] }
    }

    pub fn is_script(&self) -> bool {
        matches!(&self.kind, HeaderKind::Function(signature) if signature.hints.script)
    }
}

#[derive(Clone, Debug)]
pub struct Generic {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum HeaderKind {
    Function(Signature),
    Struct {
        is_value: bool,
        fields: Vec<Field>,
    },
    Enum {
        variants: Vec<Variant>,
    },
    /// Its methods are in written order. One that has a body gives a default.
    Interface {
        methods: Vec<DefId>,
    },
    Alias(TypeId),
    Primitive {
        link_name: Name,
    },
    Impl {
        target: TypeId,
    },
    /// `value` is present if it is a `bool`, `int` or `str`.
    Const {
        ty: Option<TypeId>,
        value: Option<Constant>,
    },
    Global {
        ty: Option<TypeId>,
    },
}

impl HeaderKind {
    /// What follows the type of a parameter where a signature is shown: ` = 8`, or nothing.
    pub fn default_suffix(&self, position: usize) -> String {
        let Self::Function(signature) = self else { return String::new() };
        let default = signature.params.get(position).and_then(|param| param.shown_default.as_ref());
        default.map(|value| format!(" = {value}")).unwrap_or_default()
    }

    /// The functions that it names for its defaults.
    pub fn defaults(&self) -> Vec<DefId> {
        match self {
            Self::Function(signature) => signature.shorter.into_iter().collect(),
            Self::Struct { fields, .. } => fields.iter().filter_map(|field| field.default).collect(),
            Self::Enum { variants } => variants.iter().flat_map(|it| &it.fields).filter_map(|it| it.default).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether it is an `index` that is marked `#[miss]`.
    pub fn can_miss(&self) -> bool {
        matches!(self, Self::Function(signature) if signature.hints.miss)
    }

    pub(crate) fn keyword(&self) -> &'static str {
        match self {
            Self::Function(_) => "fn",
            Self::Struct { is_value: true, .. } => "value struct",
            Self::Struct { .. } => "struct",
            Self::Enum { .. } => "enum",
            Self::Interface { .. } => "interface",
            Self::Alias(_) => "type",
            Self::Primitive { .. } => "extern",
            Self::Impl { .. } => "impl",
            Self::Const { .. } => "const",
            Self::Global { .. } => "let",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// Whether the first of `params` is `self`.
    pub has_self: bool,
    pub params: Vec<SignatureParam>,
    pub result: Option<TypeId>,
    /// Present exactly if the function has no body.
    pub link: Option<Link>,
    pub hints: Hints,
    /// Of a function in a block: what it needs of the code around it, also for the functions that it uses.
    pub captures: Vec<Capture>,
    /// If the last parameter has a default: the function that takes the others, and calls this one with the default.
    pub shorter: Option<DefId>,
    /// A syntax error has damaged the signature, so calls are not checked against it.
    pub broken: bool,
}

#[derive(Clone, Debug)]
pub struct SignatureParam {
    pub ty: Option<TypeId>,
    /// The variable by which a `typeof` in the header names this parameter, if its pattern is a plain name.
    pub local: Option<LocalId>,
    /// Its default, as a signature shows it.
    pub shown_default: Option<String>,
    pub span: Span,
}

/// Where a function with no body comes from: the compiler, for `prim`'s intrinsics, or C. An interface's method comes
/// from the type of the value, and its link says nothing.
#[derive(Clone, Debug)]
pub struct Link {
    /// From `#[link(name = …)]`, or else the function's own name.
    pub name: Name,
    pub library: Option<Name>,
    /// What the name means in `prim` or `std`, unless it is C's.
    pub intrinsic: Option<Intrinsic>,
}

/// The attributes that later stages read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints {
    /// `#[inline]`
    pub inline: bool,
    /// `#[cold]`: rarely run and never inlined.
    pub cold: bool,
    /// `#[no_alloc]`: collector and panic code, which may reach no allocation.
    pub no_alloc: bool,
    /// `#[test]`
    pub test: bool,
    /// It is the `main` that a script's statements make. It gives the exit status.
    pub script: bool,
    /// `#[miss]`: an `index` whose nil stands for a miss.
    pub miss: bool,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// `0`, `1`, … in a variant written with parentheses.
    pub name: Name,
    pub ty: TypeId,
    /// The function that gives it. That has the generics of the type, and no parameters.
    pub default: Option<DefId>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variant {
    pub def: DefId,
    pub shape: VariantShape,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VariantShape {
    Unit,
    Tuple,
    Named,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Bool(bool),
    Int(i64),
    Str(String),
}

/// The body of a function, or the value of a constant or a global.
#[derive(Clone, Debug)]
pub struct Body {
    /// One for each of the signature's parameters; `self` is a plain binding.
    pub params: Vec<PatId>,
    pub value: ExprId,
    pub code: Code,
}
