//! What a debugger is told: where code stands in the source, which variables it has, and how their values lie in
//! memory.

use dino_arena::id;
use serde::{Deserialize, Serialize};

use crate::ir::{Operands, Scalar, Symbol, Target};

/// The runtime reads line tables of this version for its backtraces.
pub const DWARF_VERSION: u16 = 4;

id! {
    /// 0 is the function itself, and `n` is the `n`th of its body's scopes.
    #[derive(Serialize, Deserialize)]
    pub ScopeId
}

/// A place in the file of the function that the scope belongs to. Line 0 is no place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
    pub scope: ScopeId,
}

/// Where a function is written.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Source {
    pub name: Symbol,
    pub file: Symbol,
    pub line: u32,
    /// The id of the [`Type`] of its result, if a debugger finds that where C would leave it.
    pub result: Option<Symbol>,
}

/// The code in which a variable can be seen, or the code of a function that was inlined.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Scope {
    /// Of the declaration or the call. Its scope is the one around this, and has a smaller id.
    pub start: Position,
    pub inlined: Option<Source>,
}

#[derive(Clone, Debug, Hash)]
pub struct Variable {
    pub label: Label,
    /// Its scope is the one in which the variable is seen.
    pub position: Position,
    pub is_parameter: bool,
    /// Whether its parts are locals of its own, which stay even if nothing reads them, and lie together in memory.
    /// If not, it follows its value through optimisation.
    pub is_kept: bool,
    /// Its scalars, which are described as [`lay_out_parts`] places them. Absent if optimisation has removed one.
    pub parts: Option<Operands>,
}

/// How some storage is shown.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Label {
    pub name: Symbol,
    /// The id of a [`Type`].
    pub ty: Symbol,
    /// How many pointers lead from the storage to the value of that type.
    pub indirections: u8,
}

/// What a unit describes outside its functions.
#[derive(Clone, Debug, Default, Hash)]
pub struct Descriptions {
    /// All that the unit's labels lead to.
    pub types: Vec<Type>,
    /// By the symbols of their statics.
    pub globals: Vec<(Symbol, Label)>,
    /// Python that prints values of these types, in one unit of a program.
    pub gdb_script: Option<&'static str>,
}

/// One arrangement of a type in memory. Names and forms follow Rust's, which debuggers know how to print.
#[derive(Clone, Debug, Hash)]
pub struct Type {
    /// The same in every build.
    pub id: Symbol,
    /// May be empty.
    pub name: Symbol,
    pub bytes: u32,
    pub form: TypeForm,
}

#[derive(Clone, Debug, Hash)]
pub enum TypeForm {
    Signed,
    Unsigned,
    Float,
    Bool,
    Char,
    /// The address of a function.
    Code,
    Pointer(Symbol),
    /// They may overlap or interleave.
    Fields(Vec<Member>),
    /// The member whose code the tag has, or else the one with no code.
    Variants {
        tag: Tag,
        variants: Vec<(Option<u64>, Member)>,
        /// Whether a debugger is to show the tag and all members, and leave the choice to its user.
        shows_all: bool,
    },
}

#[derive(Clone, Copy, Debug, Hash)]
pub struct Member {
    pub name: Symbol,
    pub offset: u32,
    pub ty: Symbol,
}

/// The low `bits` of the unsigned integer at `offset`.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Tag {
    pub name: &'static str,
    pub offset: u32,
    pub bits: u32,
}

/// The offset of each part of a variable: in order, and aligned.
pub fn lay_out_parts(parts: impl IntoIterator<Item = Scalar>, target: &Target) -> Vec<u32> {
    let place = |end: &mut u32, part: Scalar| {
        let offset = end.next_multiple_of(part.bytes(target));
        *end = offset + part.bytes(target);
        Some(offset)
    };
    parts.into_iter().scan(0, place).collect()
}

impl Descriptions {
    /// The contents of `.debug_gdb_scripts`, the section of an ELF file that gdb loads scripts from.
    pub fn gdb_section(&self) -> Option<Vec<u8>> {
        const INLINE_PYTHON: char = '\x04';
        Some(format!("{INLINE_PYTHON}dino\n{}\0", self.gdb_script?).into_bytes())
    }
}

impl ScopeId {
    pub const FUNCTION: Self = Self(0);
}

impl Default for Position {
    fn default() -> Self {
        Self { line: 0, column: 0, scope: ScopeId::FUNCTION }
    }
}

impl TypeForm {
    /// The ids of the types that it is made of.
    pub fn parts(&self) -> Vec<Symbol> {
        match self {
            Self::Pointer(target) => vec![*target],
            Self::Fields(members) => members.iter().map(|member| member.ty).collect(),
            Self::Variants { variants, .. } => variants.iter().map(|(_, member)| member.ty).collect(),
            _ => Vec::new(),
        }
    }
}
