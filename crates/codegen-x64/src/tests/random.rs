//! Functions of random operations on values at the edges of their types, and a `main` that shows what they give.

use dino_mir::BinaryOp::*;
use dino_mir::Scalar::*;
use dino_mir::*;
use fastrand::Rng;

const INTEGERS: [Scalar; 4] = [I8, I16, I32, I64];
const FLOATS: [Scalar; 2] = [F32, F64];
const ANY: [Scalar; 9] = [Bool, I8, I16, I32, I64, F32, F64, F64, Ptr];

/// A unit of `count` functions, and one with a `main` that hands `show` the number of each and the bits of its results.
pub fn program(seed: u64, count: usize) -> [Unit; 2] {
    let (mut rng, mut functions) = (Rng::with_seed(seed), Vec::new());
    for number in 0..count {
        let [params, results] =
            [16, 7].map(|most| Vec::from_iter((0..rng.usize(..most)).map(|_| pick(&mut rng, &ANY))));
        let mut writer = Writer::new(&mut rng, &params);
        // Later functions call the first few, which keeps the run short.
        (0..24).for_each(|_| writer.step(if number < 10 { &[] } else { &functions[..10] }));
        let mut returned = Operands::from_iter(results.iter().map(|&scalar| writer.any(scalar)));
        returned.push(writer.sum);
        let linkage = if number % 3 == 0 { Linkage::Merged } else { Linkage::Exported };
        let declared = declaration(&format!("f{number}"), &params, &[&results[..], &[I64]].concat());
        functions.push(Function { linkage, body: Some(writer.finish(returned)), ..declared });
    }

    let (mut writer, show) = (Writer::new(&mut rng, &[]), declaration("show", &[I64, I64], &[]));
    for (number, function) in (0..).zip(&functions).flat_map(|it| [it; 8]) {
        for result in writer.call(function) {
            let args = vec![constant(I64, number), writer.bits_of(result)];
            writer.push(Inst::Call { results: Default::default(), callee: Callee::Direct(show.symbol), args });
        }
        writer.values.clear();
    }
    let body = Some(writer.finish([constant(I32, 0)].into_iter().collect()));
    let mut caller = vec![Function { linkage: Linkage::Exported, body, ..declaration("main", &[], &[I32]) }, show];
    caller.iter_mut().for_each(|function| function.signature.convention = Convention::C);
    caller.extend(functions.iter().map(|it| Function { linkage: Linkage::Imported, body: None, ..it.clone() }));
    [functions, caller].map(|functions| Unit { name: "test".to_owned(), functions, ..Unit::default() })
}

pub fn declaration(name: &str, params: &[Scalar], results: &[Scalar]) -> Function {
    Function {
        symbol: Symbol::new(name),
        linkage: Linkage::Imported,
        signature: Signature { convention: Convention::Dino, params: params.to_vec(), results: results.to_vec() },
        params_hold: Vec::new(),
        inlining: Inlining::Auto,
        effort: Effort::Full,
        never_returns: false,
        gains_from_extensions: false,
        body: None,
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn width(scalar: Scalar) -> u32 {
    if scalar == Bool { 1 } else { 8 * crate::bytes_of(scalar) }
}

fn constant(scalar: Scalar, bits: u64) -> Operand {
    Operand::Constant(Constant::Bits(scalar, bits & u64::MAX >> (64 - width(scalar))))
}

struct Writer<'a> {
    rng: &'a mut Rng,
    body: Body,
    values: Vec<Operand>,
    /// Depends on the bits of every step's result.
    sum: Operand,
}

impl<'a> Writer<'a> {
    fn new(rng: &'a mut Rng, params: &[Scalar]) -> Self {
        let body = Body { blocks: vec![Block::default()], ..Body::default() };
        let mut writer = Self { rng, body, values: Vec::new(), sum: constant(I64, 0) };
        writer.values = params.iter().map(|&scalar| writer.local(scalar).into()).collect();
        writer
    }

    fn finish(mut self, results: Operands) -> Body {
        self.body.blocks.last_mut().unwrap().terminator = Terminator::Return(results);
        self.body
    }

    fn step(&mut self, callees: &[Function]) {
        let (integer, float, any) = (pick(self.rng, &INTEGERS), pick(self.rng, &FLOATS), pick(self.rng, &ANY));
        let ([a, b], [x, y], [p, q]) = (self.two(integer), self.two(float), self.two(any));
        let results = match self.rng.usize(..16) {
            0 => vec![self.binary(&[Add, Sub, Mul, And, Or, Xor, RotateLeft, MulHigh], a, b)],
            1 => {
                let count = self.binary(&[And], b, constant(integer, u64::from(width(integer)) - 1));
                let count = pick(self.rng, &[count, constant(integer, 1), constant(integer, 7)]);
                vec![self.binary(&[Shl, Shr, UnsignedShr], a, count)]
            }
            2 => {
                // Neither 0 nor -1.
                let even = self.binary(&[And], b, constant(integer, !1));
                let divisor = self.binary(&[Or], even, constant(integer, 2));
                vec![self.binary(&[Div, Rem, UnsignedDiv, UnsignedRem], a, divisor)]
            }
            3 => {
                let op =
                    pick(self.rng, &[UnaryOp::Not, UnaryOp::CountOnes, UnaryOp::LeadingZeros, UnaryOp::TrailingZeros]);
                vec![self.assign(integer, Rvalue::Unary(op, a))]
            }
            4 | 5 => {
                let (result, overflowed, op) =
                    (self.local(integer), self.local(Bool), pick(self.rng, &[Add, Sub, Mul]));
                let signed = self.rng.bool();
                self.push(Inst::Overflowing { result, overflowed, op, signed, left: a, right: b });
                vec![self.perhaps_branch(overflowed.into()), result.into()]
            }
            6 | 7 => {
                use Comparison::*;
                let choices: &[_] =
                    if any.is_float() { &[Eq, Ne, Lt, Le] } else { &[Eq, Ne, Lt, Le, UnsignedLt, UnsignedLe] };
                let comparison = Rvalue::Compare(pick(self.rng, choices), p, q);
                let holds = self.assign(Bool, comparison);
                vec![self.perhaps_branch(holds)]
            }
            8 => vec![self.binary(&[Add, Sub, Mul, Div, Rem, Pow, Atan2], x, y)],
            9 => {
                use UnaryOp::*;
                let op = pick(self.rng, &[Neg, Abs, Sqrt, Floor, Ceil, Round, Trunc, Sin, Cos, Tan, Exp, Ln]);
                vec![self.assign(float, Rvalue::Unary(op, x))]
            }
            10 | 11 => {
                use Conversion::*;
                let (other, other_float) = (pick(self.rng, &INTEGERS), pick(self.rng, &FLOATS));
                let from_integer =
                    [(Signed, other), (Unsigned, other), (SignedToFloat, float), (UnsignedToFloat, float)];
                let from_float = [(FloatToSigned, integer), (FloatToUnsigned, integer), (FloatToFloat, other_float)];
                let chosen = [(pick(self.rng, &from_integer), a), (pick(self.rng, &from_float), x)];
                Vec::from(chosen.map(|((conversion, to), value)| self.assign(to, Rvalue::Convert(conversion, value))))
            }
            12 => {
                let (condition, base, index) = (self.any(Bool), self.any(Ptr), self.any(I64));
                let offset =
                    Rvalue::Offset { base, index, stride: pick(self.rng, &[0, 1, 8, 24, 1 << 20]), in_bounds: false };
                vec![self.assign(any, Rvalue::Select { condition, then: p, otherwise: q }), self.assign(Ptr, offset)]
            }
            13 => {
                let mut bits = Vec::from_iter((0..12).map(|_| self.edge(integer)));
                bits.sort_unstable();
                bits.dedup();
                self.rng.shuffle(&mut bits);
                let switch = |to: &[BlockId]| Terminator::Switch {
                    value: a,
                    cases: bits.iter().copied().zip(to[1..].iter().copied()).collect(),
                    otherwise: to[0],
                };
                vec![self.fork(bits.len() + 1, switch)]
            }
            _ if callees.is_empty() => Vec::new(),
            _ => {
                let callee = &callees[self.rng.usize(..callees.len())];
                self.call(callee)
            }
        };
        for result in results {
            let (bits, scaled) = (self.bits_of(result), self.binary(&[Mul], self.sum, constant(I64, 1_000_003)));
            self.sum = self.binary(&[Add], scaled, bits);
            self.values.push(result);
        }
    }

    fn call(&mut self, function: &Function) -> Vec<Operand> {
        let args = function.signature.params.iter().map(|&scalar| self.any(scalar)).collect();
        let results = Vec::from_iter(function.signature.results.iter().map(|&scalar| self.local(scalar)));
        let by_address = Callee::Indirect(Operand::Constant(Constant::Address(function.symbol)));
        let callee = pick(self.rng, &[Callee::Direct(function.symbol), by_address]);
        self.push(Inst::Call { results: results[..].into(), callee, args });
        results.into_iter().map(Operand::Local).collect()
    }

    fn perhaps_branch(&mut self, condition: Operand) -> Operand {
        let turned = usize::from(self.rng.bool());
        let branch = |to: &[BlockId]| Terminator::Branch {
            condition,
            then: to[turned],
            otherwise: to[1 - turned],
            expected: None,
        };
        if self.rng.bool() { self.fork(2, branch) } else { condition }
    }

    /// Gives the number of the way that was taken.
    fn fork(&mut self, ways: usize, terminator: impl FnOnce(&[BlockId]) -> Terminator) -> Operand {
        let (taken, first) = (self.local(I32), self.body.blocks.len() as u32);
        self.body.locals[taken.0 as usize].single = false;
        let blocks = Vec::from_iter((first..).map(BlockId).take(ways));
        self.body.blocks.last_mut().unwrap().terminator = terminator(&blocks);
        for way in 0..ways as u64 {
            self.body
                .blocks
                .push(Block { terminator: Terminator::Jump(BlockId(first + ways as u32)), ..Block::default() });
            self.push(Inst::Assign(taken, Rvalue::Use(constant(I32, way))));
        }
        self.body.blocks.push(Block::default());
        taken.into()
    }

    /// All NaNs give the same, since LLVM works out some with another sign.
    fn bits_of(&mut self, mut value: Operand) -> Operand {
        let scalar = self.body.scalar(value);
        if scalar.is_float() {
            let condition = self.assign(Bool, Rvalue::Compare(Comparison::Ne, value, value));
            let number = self.assign(scalar, Rvalue::Select { condition, then: constant(scalar, 1), otherwise: value });
            value = self.assign(if scalar == F32 { I32 } else { I64 }, Rvalue::Convert(Conversion::Bits, number));
        }
        self.assign(I64, Rvalue::Convert(Conversion::Unsigned, value))
    }

    fn two(&mut self, scalar: Scalar) -> [Operand; 2] {
        [self.any(scalar), self.any(scalar)]
    }

    fn any(&mut self, scalar: Scalar) -> Operand {
        let known = Vec::from_iter(self.values.iter().copied().filter(|&value| self.body.scalar(value) == scalar));
        if known.is_empty() || self.rng.usize(..4) == 0 {
            constant(scalar, self.edge(scalar))
        } else {
            pick(self.rng, &known)
        }
    }

    fn edge(&mut self, scalar: Scalar) -> u64 {
        let power = pick(self.rng, &[0, 1, 7, 8, 15, 16, 31, 32, 53, 63, 64]);
        let integer = ((1_i128 << power) + self.rng.i128(-2..=1)) * pick(self.rng, &[1, -1]);
        let other = pick(self.rng, &[f64::NAN, f64::INFINITY, -f64::INFINITY, -0.0, 1.3e19, 1e300]);
        let real = pick(self.rng, &[integer as f64, integer as f64 + 0.5, integer as f64 / 3.0, other]);
        // An integer that only its last bit keeps from lying halfway between two floats.
        let nearly_tied = pick(self.rng, &[(1 << 63) + (1 << 10) + 1, (1 << 63) + (1 << 39) + 1]);
        match scalar {
            F32 => (real as f32).to_bits().into(),
            F64 => real.to_bits(),
            I64 if self.rng.usize(..8) == 0 => nearly_tied,
            _ => integer as u64 & u64::MAX >> (64 - width(scalar)),
        }
    }

    fn binary(&mut self, choices: &[BinaryOp], left: Operand, right: Operand) -> Operand {
        let op = pick(self.rng, choices);
        self.assign(self.body.scalar(left), Rvalue::Binary(op, left, right))
    }

    fn assign(&mut self, scalar: Scalar, rvalue: Rvalue) -> Operand {
        let local = self.local(scalar);
        self.push(Inst::Assign(local, rvalue));
        local.into()
    }

    /// Some are left to live on the stack.
    fn local(&mut self, scalar: Scalar) -> LocalId {
        self.body.locals.push(Local { scalar, single: self.rng.usize(..5) > 0 });
        LocalId(self.body.locals.len() as u32 - 1)
    }

    fn push(&mut self, inst: Inst) {
        self.body.blocks.last_mut().unwrap().statements.push(Statement { inst, position: Position::default() });
    }
}
