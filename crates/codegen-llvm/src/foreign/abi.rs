//! How each target's C compiler passes a value.
//!
//! LLVM places scalars and arrays by itself, but it must be given a struct in the pieces that the ABI cuts it into.

use dino_mir::{CSignature, CType, Scalar};

use crate::Arch;

#[derive(Debug, PartialEq, Eq)]
pub struct Plan {
    pub params: Vec<Passing>,
    pub result: Option<Passing>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar, as it is.
    Direct,
    /// A struct, as parts of its bytes.
    Pieces(Vec<Piece>),
    /// A struct, copied among the arguments on the stack.
    OnStack,
    /// A struct, as the address of a copy. For a result the caller passes the address, before the arguments.
    Indirect,
}

/// `count` scalars, from `offset` on. Several are an array, which LLVM keeps together in registers or on the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Piece {
    pub offset: u32,
    pub scalar: Scalar,
    pub count: u32,
}

const WORD_BYTES: u32 = 8;
/// No 64-bit target passes a larger struct in its integer registers.
const MOST_REGISTER_BYTES: u32 = 2 * WORD_BYTES;

pub fn plan(arch: Arch, signature: &CSignature) -> Plan {
    let result = signature.result.as_ref().map(|ty| match Registers::of(arch).pass(ty) {
        Passing::OnStack => Passing::Indirect,
        passing => passing,
    });
    let mut registers = Registers::of(arch);
    if result == Some(Passing::Indirect) {
        registers.use_up(1);
    }
    Plan { params: signature.params.iter().map(|ty| registers.pass(ty)).collect(), result }
}

/// The registers that are still free for arguments. Only x86-64 and RISC-V let them decide how a struct is cut.
struct Registers {
    arch: Arch,
    integers: u32,
    floats: u32,
}

impl Registers {
    fn of(arch: Arch) -> Self {
        Self { arch, integers: if arch == Arch::X86_64 { 6 } else { 8 }, floats: 8 }
    }

    fn pass(&mut self, ty: &CType) -> Passing {
        match *ty {
            CType::Scalar { scalar, .. } => {
                // RISC-V puts a float that finds no register of its own in an integer one.
                if !self.take(&[Piece::at(0, scalar)]) && self.arch == Arch::Riscv64 {
                    self.use_up(1);
                }
                Passing::Direct
            }
            CType::Struct { bytes, ref fields } => match (self.arch, &fields[..]) {
                (Arch::X86_64, _) => self.x86_64(bytes, fields),
                (Arch::Aarch64, _) => aarch64(bytes, fields),
                (Arch::Riscv64, _) => self.riscv64(bytes, fields),
                (Arch::Wasm32, &[(offset, scalar)]) => Passing::Pieces(vec![Piece::at(offset, scalar)]),
                (Arch::Wasm32, _) => Passing::Indirect,
            },
        }
    }

    /// Each word goes in a float register if it holds only floats. All of them get a register, or none does.
    fn x86_64(&mut self, bytes: u32, fields: &[(u32, Scalar)]) -> Passing {
        let word = |index: u32| {
            let holds_floats = fields.iter().all(|(offset, scalar)| offset / WORD_BYTES != index || scalar.is_float());
            Piece::at(index * WORD_BYTES, if holds_floats { Scalar::F64 } else { Scalar::I64 })
        };
        let pieces: Vec<_> = (0..bytes.div_ceil(WORD_BYTES)).map(word).collect();
        if bytes <= MOST_REGISTER_BYTES && self.take(&pieces) { Passing::Pieces(pieces) } else { Passing::OnStack }
    }

    /// One or two fields get a register each, if one is a float, neither is a pointer, and the registers are free.
    fn riscv64(&mut self, bytes: u32, fields: &[(u32, Scalar)]) -> Passing {
        let pieces: Vec<_> = fields.iter().map(|&(offset, scalar)| Piece::at(offset, scalar)).collect();
        let has = |is: fn(Scalar) -> bool| fields.iter().any(|field| is(field.1));
        if fields.len() <= 2 && has(Scalar::is_float) && !has(Scalar::is_pointer) && self.take(&pieces) {
            return Passing::Pieces(pieces);
        }
        self.use_up(if bytes <= MOST_REGISTER_BYTES { bytes.div_ceil(WORD_BYTES) } else { 1 });
        in_words(bytes)
    }

    /// Takes a register for each piece, if there are enough for all.
    fn take(&mut self, pieces: &[Piece]) -> bool {
        let floats = pieces.iter().filter(|piece| piece.scalar.is_float()).count() as u32;
        let left = self.integers.checked_sub(pieces.len() as u32 - floats).zip(self.floats.checked_sub(floats));
        (self.integers, self.floats) = left.unwrap_or((self.integers, self.floats));
        left.is_some()
    }

    fn use_up(&mut self, integers: u32) {
        self.integers = self.integers.saturating_sub(integers);
    }
}

/// Up to four floats of one width get a float register each.
fn aarch64(bytes: u32, fields: &[(u32, Scalar)]) -> Passing {
    let scalar = fields[0].1;
    if scalar.is_float() && fields.len() <= 4 && fields.iter().all(|field| field.1 == scalar) {
        return Passing::Pieces(vec![Piece { offset: 0, scalar, count: fields.len() as u32 }]);
    }
    in_words(bytes)
}

fn in_words(bytes: u32) -> Passing {
    if bytes > MOST_REGISTER_BYTES {
        return Passing::Indirect;
    }
    Passing::Pieces(vec![Piece { offset: 0, scalar: Scalar::I64, count: bytes.div_ceil(WORD_BYTES) }])
}

impl Piece {
    fn at(offset: u32, scalar: Scalar) -> Self {
        Self { offset, scalar, count: 1 }
    }
}

#[cfg(test)]
mod tests {
    use Scalar::*;

    use super::*;

    /// How a struct of 16 bytes with these two fields is passed, after these scalars.
    fn pair_after(arch: Arch, before: &[Scalar], first: Scalar, second: Scalar) -> Passing {
        let before = before.iter().map(|&scalar| CType::Scalar { scalar, signed: true });
        let params = before.chain([CType::Struct { bytes: 16, fields: vec![(0, first), (8, second)] }]).collect();
        plan(arch, &CSignature { params, result: None, fixed: None }).params.pop().unwrap()
    }

    #[test]
    fn a_struct_that_does_not_find_all_its_registers_is_passed_another_way() {
        let apart = Passing::Pieces(vec![Piece::at(0, I64), Piece::at(8, F64)]);
        assert_eq!(pair_after(Arch::X86_64, &[I64; 5], I64, F64), apart);
        assert_eq!(pair_after(Arch::X86_64, &[I64; 6], I64, F64), Passing::OnStack);
        assert_eq!(pair_after(Arch::Riscv64, &[F64; 7], I64, F64), apart);
        assert_eq!(pair_after(Arch::Riscv64, &[F64; 8], I64, F64), in_words(16));
    }

    #[test]
    fn riscv_does_not_count_a_pointer_as_an_integer_beside_a_float() {
        assert_eq!(pair_after(Arch::Riscv64, &[], Ref, F64), in_words(16));
    }
}
