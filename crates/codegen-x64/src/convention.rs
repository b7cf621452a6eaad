//! Where arguments and results are, which is where LLVM puts them for a C function that returns a struct of scalars.
//! The bits above a scalar may be anything there.

use dino_mir::{Scalar, lay_out_parts};
use smallvec::SmallVec;

use crate::instructions::*;
use crate::{LAYOUT, bytes_of};

const INTEGER_ARGUMENTS: [Place; 6] = [RDI, RSI, RDX, RCX, R8, R9];
const FLOAT_ARGUMENTS: u8 = 8;
const INTEGER_RESULTS: [Place; 3] = [RAX, RDX, RCX];
/// The last two are on the stack of the x87, with the first of them on top. They get there and back through this memory.
const FLOAT_RESULTS: [Place; 4] = [XMM0, XMM1, RSP.at(0), RSP.at(8)];

/// As the caller sees them.
pub struct Passing {
    pub arguments: SmallVec<[Place; 8]>,
    pub results: SmallVec<[Place; 4]>,
    /// Where on the stack the results are, if they are too many for registers. That address is passed first, and returned.
    pub area: Option<i32>,
    /// How much of the top of its stack the caller must set aside.
    pub stack_bytes: i32,
}

impl Passing {
    pub fn of(params: impl Iterator<Item = Scalar>, results: impl Iterator<Item = Scalar> + Clone) -> Self {
        let (mut integers, mut floats) = (INTEGER_RESULTS.into_iter(), FLOAT_RESULTS.into_iter());
        let in_registers: Option<SmallVec<_>> =
            results.clone().map(|result| if result.is_float() { floats.next() } else { integers.next() }).collect();

        let mut integers = INTEGER_ARGUMENTS.into_iter().skip(in_registers.is_none().into());
        let (mut floats, mut end) = ((0..FLOAT_ARGUMENTS).map(Place::Float), 0);
        let place = |param: Scalar| {
            let register = if param.is_float() { floats.next() } else { integers.next() };
            register.unwrap_or_else(|| {
                end += 8;
                RSP.at(end - 8)
            })
        };
        let arguments = params.map(place).collect();

        if let Some(results) = in_registers {
            let through_x87 = results.iter().filter(|place: &&Place| place.is_memory()).count() as i32;
            return Self { arguments, results, area: None, stack_bytes: end.max(8 * through_x87) };
        }
        let offsets = lay_out_parts(results.clone(), &LAYOUT);
        let bytes = offsets.iter().zip(results).last().map_or(0, |(offset, last)| offset + bytes_of(last));
        let results = offsets.into_iter().map(|offset| RSP.at(end + offset as i32)).collect();
        Self { arguments, results, area: Some(end), stack_bytes: end + bytes.next_multiple_of(8) as i32 }
    }

    /// The results that travel on the stack of the x87, from its top down, with their positions among all.
    pub fn on_x87(&self) -> impl DoubleEndedIterator<Item = (usize, Place)> {
        self.results.iter().copied().enumerate().filter(|(_, place)| place.is_memory() && self.area.is_none())
    }
}
