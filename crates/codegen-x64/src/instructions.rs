//! The registers and the opcodes in use, as Intel's manual numbers them.

/// An operand that an instruction can read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Register(u8),
    Float(u8),
    /// At an offset from the address in a register.
    Memory(u8, i32),
}

pub const RAX: Place = Place::Register(0);
pub const RCX: Place = Place::Register(1);
pub const RDX: Place = Place::Register(2);
pub const RSP: Place = Place::Register(4);
pub const RBP: Place = Place::Register(5);
pub const RSI: Place = Place::Register(6);
pub const RDI: Place = Place::Register(7);
pub const R8: Place = Place::Register(8);
pub const R9: Place = Place::Register(9);
pub const R10: Place = Place::Register(10);
pub const R11: Place = Place::Register(11);
pub const XMM0: Place = Place::Float(0);
pub const XMM1: Place = Place::Float(1);

impl Place {
    /// The memory at `offset` from the address in this register.
    pub const fn at(self, offset: i32) -> Self {
        Self::Memory(self.number(), offset)
    }

    pub const fn number(self) -> u8 {
        let (Self::Register(number) | Self::Float(number) | Self::Memory(number, _)) = self;
        number
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Self::Memory(..))
    }
}

/// An instruction on a register, which it writes unless it is a store, and any [`Place`].
#[derive(Clone, Copy)]
pub struct Op {
    pub prefix: Option<u8>,
    /// The bits of the REX prefix that it needs whatever its operands are.
    pub rex: u8,
    pub code: &'static [u8],
}

/// An instruction on one [`Place`]. The number stands where the register would.
#[derive(Clone, Copy)]
pub struct Unary(pub Op, pub u8);

pub const REX: u8 = 0x40;

const fn narrow(code: &'static [u8]) -> Op {
    Op { prefix: None, rex: 0, code }
}

const fn wide(code: &'static [u8]) -> Op {
    Op { rex: REX | 8, ..narrow(code) }
}

/// Without a REX prefix, the numbers of `sil` and `dil` name other registers.
const fn on_byte(code: &'static [u8]) -> Op {
    Op { rex: REX, ..narrow(code) }
}

const fn prefixed(prefix: u8, op: Op) -> Op {
    Op { prefix: Some(prefix), ..op }
}

/// The forms of an instruction for 1, 2, 4 and 8 bytes.
#[derive(Clone, Copy)]
pub struct Sized([Op; 4]);

impl Sized {
    const fn usual(for_byte: &'static [u8], code: &'static [u8]) -> Self {
        Self([on_byte(for_byte), prefixed(0x66, narrow(code)), narrow(code), wide(code)])
    }

    pub fn of(self, bytes: u32) -> Op {
        self.0[bytes.ilog2() as usize]
    }
}

pub const MOV: Op = wide(&[0x8b]);
pub const LOAD_UNSIGNED: Sized = Sized([on_byte(&[0x0f, 0xb6]), narrow(&[0x0f, 0xb7]), narrow(&[0x8b]), MOV]);
pub const LOAD_SIGNED: Sized = Sized([wide(&[0x0f, 0xbe]), wide(&[0x0f, 0xbf]), wide(&[0x63]), MOV]);
pub const STORE: Sized = Sized::usual(&[0x88], &[0x89]);
/// It is followed by 32 bits, whose sign it repeats.
pub const MOV_CONSTANT: Unary = Unary(wide(&[0xc7]), 0);
pub const LEA: Op = wide(&[0x8d]);
pub const TEST: Op = wide(&[0x85]);
pub const IMUL: Op = wide(&[0x0f, 0xaf]);
/// It is followed by 32 bits.
pub const IMUL_CONSTANT: Op = wide(&[0x69]);
pub const BSF: Op = wide(&[0x0f, 0xbc]);
pub const BSR: Op = wide(&[0x0f, 0xbd]);
pub const CMOVE: Op = wide(&[0x0f, 0x44]);
pub const NEG: Unary = Unary(wide(&[0xf7]), 3);
pub const MUL: Unary = Unary(wide(&[0xf7]), 4);
pub const DIV: Unary = Unary(wide(&[0xf7]), 6);
pub const IDIV: Unary = Unary(wide(&[0xf7]), 7);
pub const CALL: Unary = Unary(narrow(&[0xff]), 2);
pub const PREFETCH: Unary = Unary(narrow(&[0x0f, 0x18]), 1);
/// It is followed by a byte.
pub const AND_BYTE: Unary = Unary(on_byte(&[0x80]), 4);

/// It is followed by a distance of 32 bits; `JUMP_NEAR` likewise.
pub const CALL_NEAR: u8 = 0xe8;
pub const JUMP_NEAR: u8 = 0xe9;
pub const CQO: &[u8] = &[0x48, 0x99];
pub const PUSH_RBP: &[u8] = &[0x55];
pub const LEAVE: &[u8] = &[0xc9];
pub const RET: &[u8] = &[0xc3];
pub const UD2: &[u8] = &[0x0f, 0x0b];
/// `mov r11, fs:[0]`
pub const THREAD_POINTER_TO_R11: &[u8] = &[0x64, 0x4c, 0x8b, 0x1c, 0x25, 0, 0, 0, 0];

/// The instructions of one family, which take a constant as well as a place.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub on_place: Op,
    pub on_byte: Unary,
    pub on_word: Unary,
}

const fn arithmetic(code: &'static [u8]) -> Arithmetic {
    let member = code[0] >> 3;
    Arithmetic { on_place: wide(code), on_byte: Unary(wide(&[0x83]), member), on_word: Unary(wide(&[0x81]), member) }
}

pub const ADD: Arithmetic = arithmetic(&[0x03]);
pub const OR: Arithmetic = arithmetic(&[0x0b]);
pub const AND: Arithmetic = arithmetic(&[0x23]);
pub const SUB: Arithmetic = arithmetic(&[0x2b]);
pub const XOR: Arithmetic = arithmetic(&[0x33]);
pub const CMP: Arithmetic = arithmetic(&[0x3b]);

#[derive(Clone, Copy)]
pub enum Shift {
    RotateLeft = 0,
    Left = 4,
    Right = 5,
    SignedRight = 7,
}

pub const SHIFT_BY_CL: Sized = Sized::usual(&[0xd2], &[0xd3]);
/// It is followed by a byte.
pub const SHIFT_BY_CONSTANT: Sized = Sized::usual(&[0xc0], &[0xc1]);

/// The forms of an instruction for `f32` and `f64`.
#[derive(Clone, Copy)]
pub struct OnFloat([Op; 2]);

impl OnFloat {
    const fn usual(op: Op) -> Self {
        Self([prefixed(0xf3, op), prefixed(0xf2, op)])
    }

    pub fn of(self, bytes: u32) -> Op {
        self.0[usize::from(bytes == 8)]
    }
}

pub const MOVAPS: Op = narrow(&[0x0f, 0x28]);
pub const XORPS: Op = narrow(&[0x0f, 0x57]);
pub const ANDPS: Op = narrow(&[0x0f, 0x54]);
pub const LOAD_FLOAT: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x10]));
pub const STORE_FLOAT: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x11]));
pub const FLOAT_FROM_BITS: OnFloat =
    OnFloat([prefixed(0x66, narrow(&[0x0f, 0x6e])), prefixed(0x66, wide(&[0x0f, 0x6e]))]);
/// As in a store, the float comes first.
pub const FLOAT_TO_BITS: OnFloat =
    OnFloat([prefixed(0x66, narrow(&[0x0f, 0x7e])), prefixed(0x66, wide(&[0x0f, 0x7e]))]);
pub const FLOAT_SQRT: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x51]));
pub const FLOAT_ADD: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x58]));
pub const FLOAT_MUL: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x59]));
pub const FLOAT_SUB: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x5c]));
pub const FLOAT_DIV: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x5e]));
/// By the width that it reads.
pub const FLOAT_TO_OTHER_WIDTH: OnFloat = OnFloat::usual(narrow(&[0x0f, 0x5a]));
pub const FLOAT_FROM_INTEGER: OnFloat = OnFloat::usual(wide(&[0x0f, 0x2a]));
pub const FLOAT_TO_INTEGER: OnFloat = OnFloat::usual(wide(&[0x0f, 0x2c]));
/// It sets the flags as an unsigned comparison does. A NaN sets those of below, of equal and of parity.
pub const FLOAT_COMPARE: OnFloat = OnFloat([narrow(&[0x0f, 0x2e]), prefixed(0x66, narrow(&[0x0f, 0x2e]))]);
/// It sets every bit if the two are equal, when the byte that follows it is 0.
pub const FLOAT_MASK: OnFloat = OnFloat::usual(narrow(&[0x0f, 0xc2]));
/// For the stack of the x87, with the numbers that push and that pop.
pub const X87: OnFloat = OnFloat([narrow(&[0xd9]), narrow(&[0xdd])]);
pub const X87_PUSH: u8 = 0;
pub const X87_POP: u8 = 3;

/// What the flags may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Condition(pub u8);

impl Condition {
    pub const OVERFLOW: Self = Self(0x0);
    pub const BELOW: Self = Self(0x2);
    pub const EQUAL: Self = Self(0x4);
    pub const BELOW_OR_EQUAL: Self = Self(0x6);
    pub const NEGATIVE: Self = Self(0x8);
    pub const PARITY: Self = Self(0xa);
    pub const LESS: Self = Self(0xc);
    pub const LESS_OR_EQUAL: Self = Self(0xe);
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
