//! The data of MIR: functions of basic blocks over scalars, and static data.
//!
//! A finished [`Unit`] is close to the machine. Aggregates are split into scalars, and allocation, write barriers and
//! the shadow stack are ordinary loads, stores and calls, so a back end needs no knowledge of Dino or its collector.
//!
//! A back end must keep every call a call (no tail-call elimination) and must not assume that a loop or a function
//! ends: unbounded recursion has to overflow the stack, and an empty loop has to spin.

use std::fmt;
use std::hash::{Hash, Hasher};

use dino_arena::{Name, id};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

pub use crate::debug::*;
use crate::foreign::{CFunction, CSignature};

id!(#[derive(Serialize, Deserialize)] pub LocalId);
id!(#[derive(Serialize, Deserialize)] pub BlockId);

/// What the layout of values depends on. Every scalar is aligned to its size.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub pointer_bytes: u32,
    /// The names for which `target_is` holds: `linux`, `macos`, `wasm`, `x86_64`, `aarch64`, `riscv64`.
    pub traits: Vec<String>,
}

/// One object file's worth of code. It declares every symbol that it names, and equal units give equal objects.
#[derive(Clone, Debug, Default, Hash)]
pub struct Unit {
    pub name: String,
    pub functions: Vec<Function>,
    pub statics: Vec<Static>,
    pub debug: Descriptions,
    /// It holds only code of `prim` and `std`, so other programs are likely to have the same unit.
    pub is_common: bool,
    pub editions: EditionsHere,
}

/// Which editions a unit defines, of the functions that it exports and that [gain](Function::gains_from_extensions) from two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum EditionsHere {
    #[default]
    Both,
    /// That for every processor, and the function itself, which chooses.
    Baseline,
    Extended,
}

/// An interned name. It hashes as its text, so a hash of a [`Unit`] is the same in every run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Symbol(pub Name);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Linkage {
    /// Seen only in this unit.
    Internal,
    /// Defined here and nowhere else.
    Exported,
    /// Other objects may have the same definition; the linker keeps one. It stays even if this unit does not use it.
    Merged,
    /// Defined elsewhere: there is no body or contents.
    Imported,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Static {
    pub symbol: Symbol,
    pub linkage: Linkage,
    /// If not, it is never written and its address has no meaning.
    pub mutable: bool,
    pub copies: Copies,
    pub align: u32,
    /// Laid end to end, with no padding.
    pub contents: Vec<Datum>,
}

/// How many a static has. The address of one that each thread has is named only by code, and gives that thread's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Copies {
    One,
    PerThread,
    /// For code that is loaded once threads run, when the system has laid out their storage.
    PerThreadOnDemand,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Datum {
    Bytes(Vec<u8>),
    Zeros(u32),
    Scalar(Constant),
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Function {
    pub symbol: Symbol,
    pub linkage: Linkage,
    pub signature: Signature,
    /// For the first parameters.
    pub params_hold: Vec<Holds>,
    pub inlining: Inlining,
    pub effort: Effort,
    pub never_returns: bool,
    /// Whether it is worth a second copy for processors that have more than the target's least, such as wider vectors.
    pub gains_from_extensions: bool,
    pub body: Option<Body>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature {
    pub convention: Convention,
    pub params: Vec<Scalar>,
    pub results: Vec<Scalar>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Convention {
    /// Any that the back end likes, the same in every unit and profile.
    #[default]
    Dino,
    /// At most one result. Integer parameters have been widened to 32 bits at least, and count as signed.
    C,
    /// It is called as `Dino` is. It has no body: the back end gives it one that calls this function.
    CallsC(Box<CFunction>),
    /// Only C calls it, with this signature. Its body has the scalars of those types.
    CalledFromC(Box<CSignature>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Inlining {
    #[default]
    Auto,
    Always,
    /// Rarely run, and never inlined.
    Cold,
}

/// How much optimisation a function is worth, in a build that has any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Effort {
    /// Any pass could take quadratic time.
    None,
    /// None of its code can run more than a few times.
    Light,
    /// It makes so many calls that none is to be inlined.
    WithoutInlining,
    #[default]
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Scalar {
    /// One bit; in memory a byte that is 0 or 1.
    Bool,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    /// A pointer that the collector does not follow.
    Ptr,
    /// A pointer that it does. To a back end `Ptr` and `Ref` are one type, and either may stand for the other.
    Ref,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Body {
    /// Indexed by [`LocalId`]. The parameters come first.
    pub locals: Vec<Local>,
    /// Indexed by [`BlockId`], in reverse postorder. The first is the entry, and nothing jumps to it.
    pub blocks: Vec<Block>,
    /// Absent for code that a debugger steps over. No code that is described to one is kept for the next build.
    #[serde(skip)]
    pub source: Option<Source>,
    #[serde(skip)]
    pub scopes: Vec<Scope>,
    #[serde(skip)]
    pub variables: Vec<Variable>,
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Local {
    pub scalar: Scalar,
    /// It has one definition, which dominates its uses, so it can be a register of SSA form. Any other local needs a
    /// stack slot.
    pub single: bool,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct Block {
    pub statements: Vec<Statement>,
    pub terminator: Terminator,
    /// Of the terminator.
    pub position: Position,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Statement {
    pub inst: Inst,
    pub position: Position,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operand {
    Local(LocalId),
    Constant(Constant),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    /// The low bits of an integer or a pointer, the rest being zero, or the IEEE bits of a float of that width.
    Bits(Scalar, u64),
    /// Of a function or a static.
    Address(Symbol),
}

pub type Operands = SmallVec<[Operand; 2]>;

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum Inst {
    Assign(LocalId, Rvalue),
    /// `result` wraps, and the `Bool` `overflowed` says whether it did. `op` is `Add`, `Sub` or `Mul`.
    Overflowing {
        result: LocalId,
        overflowed: LocalId,
        op: BinaryOp,
        signed: bool,
        left: Operand,
        right: Operand,
    },
    Store(Memory, Operand),
    /// The two ranges may overlap. `bytes` is an `I64`.
    Copy {
        to: Operand,
        from: Operand,
        bytes: Operand,
    },
    /// An indirect call has the Dino convention, and the signature of its arguments and results.
    Call {
        results: SmallVec<[LocalId; 2]>,
        callee: Callee,
        args: Vec<Operand>,
    },
    /// If the `Bool` `failed` is set, which is very rare, calls `handler`, which does not return.
    Guard {
        failed: Operand,
        handler: Symbol,
        args: Vec<Operand>,
    },
    /// Asks for the memory at an address, which need not be valid, to be brought into the cache.
    Prefetch(Operand),
    /// Never in a finished unit.
    Heap(HeapOp),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    Direct(Symbol),
    Indirect(Operand),
}

/// Work for the collector, which stays whole until the roots are placed.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub enum HeapOp {
    /// An object of `shape`, with `fields` stored in it.
    New { result: LocalId, shape: Symbol, fields: Vec<Field> },
    /// Follows a store of `value`, a reference, to the word at `offset` from `base`.
    Barrier {
        base: Operand,
        offset: u32,
        value: Operand,
        /// It is a part of a union or an enum that may well hold something else, so it pays to look first.
        is_mixed: bool,
    },
}

#[derive(Clone, Copy, Debug, Hash, Serialize, Deserialize)]
pub struct Field {
    pub offset: u32,
    pub alias: Alias,
    pub value: Operand,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rvalue {
    Use(Operand),
    Unary(UnaryOp, Operand),
    /// Both operands, and the result, have one type.
    Binary(BinaryOp, Operand, Operand),
    Compare(Comparison, Operand, Operand),
    /// To the type of the local that is assigned.
    Convert(Conversion, Operand),
    /// Never becomes a branch, where the target has another way.
    Select {
        condition: Operand,
        then: Operand,
        otherwise: Operand,
    },
    Load(Memory),
    /// Whether parallel code may only read the object or the global at this address. Any address will do, and the
    /// answer stays the same while a function runs. Never in a finished unit.
    IsShared(Operand),
    /// `base + index * stride`, for an `I64` index. If `in_bounds`, it stays inside the object or just past it.
    Offset {
        base: Operand,
        index: Operand,
        stride: u32,
        in_bounds: bool,
    },
}

/// The scalar at `offset` bytes from `base`, inside the same object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Memory {
    pub base: Operand,
    pub offset: u32,
    pub alias: Alias,
    pub holds: Holds,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Alias {
    /// May overlap anything, and need not be aligned.
    Any,
    /// Aligned, and overlaps no access of another class. Memory that is written only when its object is made has
    /// classes of its own, which is how a load is known to be immutable.
    Class(Symbol),
}

/// What a load is known to give, or a parameter to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Holds {
    #[default]
    Anything,
    NonNull,
    /// An object of at least this many bytes, which can be read early without a fault.
    Object(u32),
    /// An `I64` from 0 up to, but not including, [`MAX_LENGTH`].
    Length,
    /// An integer from the first to the second, read with its sign.
    Within(i32, i32),
    /// An `I64`.
    AtLeast(i32),
}

/// Of the address and the size of every object.
pub const OBJECT_ALIGN: u32 = 8;

/// No list or string is this long.
pub const MAX_LENGTH: u64 = 1 << 56;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum UnaryOp {
    /// Inverts every bit of an integer or a `Bool`.
    Not,
    CountOnes,
    /// The width, for zero; `TrailingZeros` likewise.
    LeadingZeros,
    TrailingZeros,
    /// This and the rest are for floats.
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    /// Halves go away from zero.
    Round,
    Trunc,
    Sin,
    Cos,
    Tan,
    Exp,
    Ln,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum BinaryOp {
    /// For floats, and for integers, which wrap; `Sub` and `Mul` likewise.
    Add,
    Sub,
    Mul,
    /// A signed addition that is known not to overflow; `SubExact` and `MulExact` likewise.
    AddExact,
    SubExact,
    MulExact,
    /// For floats and signed integers; `Rem` likewise. An integer division is known to be defined.
    Div,
    Rem,
    UnsignedDiv,
    UnsignedRem,
    And,
    Or,
    Xor,
    /// The count of a shift is less than the width.
    Shl,
    Shr,
    UnsignedShr,
    /// The count is taken modulo the width.
    RotateLeft,
    /// The high half of the unsigned product.
    MulHigh,
    Pow,
    Atan2,
}

/// Floats compare as in IEEE 754: with a NaN only `Ne` holds. Pointers take the unsigned forms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    UnsignedLt,
    UnsignedLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Conversion {
    /// Between integers, `Bool` and pointers: drops high bits, or adds zeros.
    Unsigned,
    /// Between integers: drops high bits, or repeats the sign.
    Signed,
    SignedToFloat,
    UnsignedToFloat,
    /// Saturates, and gives 0 for a NaN; `FloatToUnsigned` likewise.
    FloatToSigned,
    FloatToUnsigned,
    /// For a float whose whole part is known to fit.
    FloatToSignedExact,
    FloatToFloat,
    /// Between a float and the integer of its width.
    Bits,
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub enum Terminator {
    Jump(BlockId),
    Branch {
        condition: Operand,
        then: BlockId,
        otherwise: BlockId,
        /// The value that the condition nearly always has.
        expected: Option<bool>,
    },
    /// On an integer. Cases are distinct, and have the form of [`Constant::Bits`].
    Switch {
        value: Operand,
        cases: Vec<(u64, BlockId)>,
        otherwise: BlockId,
    },
    Return(Operands),
    #[default]
    Unreachable,
}

impl Target {
    pub fn is(&self, name: &str) -> bool {
        self.traits.iter().any(|it| it == name)
    }
}

impl Symbol {
    pub fn new(text: &str) -> Self {
        Self(Name::from(text))
    }

    pub fn as_str(self) -> &'static str {
        self.0.as_str()
    }
}

impl Hash for Symbol {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.as_str().hash(hasher);
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(formatter)
    }
}

impl Scalar {
    /// In memory.
    pub fn bytes(self, target: &Target) -> u32 {
        match self {
            Self::Bool | Self::I8 => 1,
            Self::I16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
            Self::Ptr | Self::Ref => target.pointer_bytes,
        }
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::F32 | Self::F64)
    }

    pub fn is_pointer(self) -> bool {
        matches!(self, Self::Ptr | Self::Ref)
    }

    /// Whether an operand of it may stand where `other` is wanted.
    pub fn is_like(self, other: Self) -> bool {
        self == other || self.is_pointer() && other.is_pointer()
    }
}

impl Body {
    pub fn scalar(&self, operand: Operand) -> Scalar {
        match operand {
            Operand::Local(local) => self.locals[local.0 as usize].scalar,
            Operand::Constant(Constant::Bits(scalar, _)) => scalar,
            Operand::Constant(Constant::Address(_)) => Scalar::Ptr,
        }
    }
}
