//! The structs, enums and other types that the programs of one family share.

use fastrand::Rng;

use super::higher_order::Steps;
use super::{Dice, Kind};
use crate::model::{Data, DataId, DataKind, INT, Program, Protocols, Type};

/// Declares them in the program. Gives the types that its code is to favour, and those of its steps.
pub(super) fn declare(rng: &mut Rng, program: &mut Program, kind: Kind) -> (Vec<Type>, Steps) {
    let mut family = Family { rng, program, pool: Vec::new() };
    family.declare_types(kind);
    let steps = family.declare_steps();
    (family.pool, steps)
}

struct Family<'a> {
    rng: &'a mut Rng,
    program: &'a mut Program,
    pool: Vec<Type>,
}

impl Family<'_> {
    fn declare_types(&mut self, kind: Kind) {
        self.pool = vec![INT, Type::Str, self.rng.scalar(), self.rng.scalar(), self.rng.scalar()];
        for index in 0..4 {
            let data = self.data(DataId(index));
            let arguments = if data.is_generic { vec![self.small_type()] } else { Vec::new() };
            self.program.data.push(data);
            let named = Type::Named(DataId(index), arguments);
            self.pool.push(named.clone());
            if self.program.protocols(&named) != Protocols::default() {
                let holder = self.holder(named);
                self.pool.push(holder);
            }
            for _ in 0..2 {
                let ty = self.compound();
                self.pool.push(ty);
            }
        }
        if self.rng.chance(40) {
            self.declare_twins();
        }
        if self.rng.chance(15) && kind == Kind::Mixed {
            // Too many scalars to be kept in registers.
            let row = Type::Tuple((0..9).map(|_| self.pool[self.rng.usize(..5)].clone()).collect());
            let wide = Type::Tuple(vec![row; 8]);
            let holder = self.rng.pick(&[wide.optional(), Type::list(wide.clone()), Type::Record(vec![wide.clone()])]);
            self.pool.extend([wide, holder]);
        }
        let parameters: Vec<_> = (0..self.rng.usize(..3)).map(|_| self.small_type()).collect();
        let function = Type::function(parameters, self.small_type());
        let holder = self.rng.pick(&[Type::list(function.clone()), Type::Record(vec![INT, function.clone()])]);
        self.pool.extend([function, holder]);
    }

    /// A union of two structs with the same fields, which a pattern must not confuse.
    fn declare_twins(&mut self) {
        let fields = vec![self.small_type().optional(), self.rng.scalar()];
        let twins = [(); 2].map(|()| {
            let kind = self.rng.pick(&[DataKind::Struct, DataKind::ValueStruct]);
            self.program.add_plain_type(kind, vec![fields.clone()])
        });
        self.pool.extend([Type::union(twins.clone()), Type::union(twins).optional()]);
    }

    /// A type that reaches the methods of `inner` through its own.
    fn holder(&mut self, inner: Type) -> Type {
        let pair = Type::Tuple(vec![inner.clone(), self.rng.scalar()]);
        let key = self.rng.pick(&[inner.clone(), inner, pair.clone()]);
        match self.rng.u8(..5) {
            0 | 1 if self.program.is_key(&key) => Type::Map(Box::new(key), Box::new(self.rng.scalar())),
            2 if self.program.is_key(&key) => Type::Set(Box::new(key)),
            0 => pair,
            _ => Type::list(key),
        }
    }

    fn declare_steps(&mut self) -> Steps {
        let narrow = Type::Int(self.rng.int_type());
        let input = self.rng.pick(&[INT, INT, Type::Str, narrow]);
        let (first, second) = (self.small_type(), self.small_type());
        let other = self.rng.pick(&[input.clone(), Type::Tuple(vec![second, input.clone()])]);
        let results = [Type::Tuple(vec![first, input.clone()]), other];
        let steps = results.map(|result| Type::function([input.clone()], result.optional()));
        self.pool.extend([steps[0].clone(), Type::list(steps[0].clone())]);
        Steps(steps.into())
    }

    fn small_type(&mut self) -> Type {
        let small = self.pool.iter().filter(|ty| ty.is_printable() && self.weight(ty, 4) < 10);
        let small: Vec<_> = small.cloned().collect();
        self.rng.pick(&small)
    }

    /// About how many literals a value takes.
    fn weight(&self, ty: &Type, depth: usize) -> usize {
        let Some(depth) = depth.checked_sub(1) else { return 1 };
        let sum = |parts: Vec<&Type>| parts.into_iter().map(|part| self.weight(part, depth)).sum::<usize>();
        match ty {
            Type::Named(..) => self.program.variants(ty).iter().map(|it| sum(it.iter().collect())).fold(1, usize::max),
            Type::List(_) | Type::Map(..) | Type::Set(_) => 2 * sum(ty.parts()),
            _ => sum(ty.parts()).max(1),
        }
    }

    fn compound(&mut self) -> Type {
        let mut parts: Vec<_> = (0..self.rng.usize(1..4)).map(|_| self.small_type()).collect();
        match self.rng.u8(..9) {
            0 | 1 => Type::Tuple(parts),
            2 => Type::Record(parts),
            3 | 4 => Type::list(parts.remove(0)),
            5 => {
                let keys: Vec<_> = self.pool.iter().filter(|it| self.program.is_key(it)).cloned().collect();
                let key = self.rng.pick(&keys);
                if self.rng.chance(25) {
                    Type::Set(Box::new(key))
                } else {
                    Type::Map(Box::new(key), Box::new(parts.remove(0)))
                }
            }
            6 => parts[0].optional(),
            _ => {
                parts.push(if self.rng.chance(50) { Type::Nil } else { self.rng.scalar() });
                Type::union(parts)
            }
        }
    }

    fn data(&mut self, id: DataId) -> Data {
        let kind = self.rng.pick(&[DataKind::Struct, DataKind::ValueStruct, DataKind::Enum]);
        let (count, fewest) = if kind == DataKind::Enum { (self.rng.usize(1..5), 0) } else { (1, 1) };
        let fields = |_| (0..self.rng.usize(fewest..4)).map(|_| self.small_type()).collect();
        let mut variants: Vec<Vec<_>> = (0..count).map(fields).collect();
        let (is_generic, own) = (self.rng.chance(25), Type::Named(id, Vec::new()));
        let last = &mut variants[count - 1];
        match kind {
            _ if is_generic => last.push(Type::Parameter),
            DataKind::Struct if self.rng.chance(50) => last.push(own.optional()),
            DataKind::Enum if count > 1 && self.rng.chance(50) => {
                last.push(self.rng.pick(&[
                    own.clone(),
                    own.optional(),
                    Type::Tuple(vec![own.clone(), INT]),
                    Type::list(own),
                ]));
            }
            _ => {}
        }
        let key = if kind == DataKind::Enum { INT } else { variants[0][0].clone() };
        let protocols =
            if self.program.is_key(&key) && self.rng.chance(50) { self.protocols(&key) } else { Protocols::default() };
        let last = variants[0].last().filter(|_| kind != DataKind::Enum);
        let default = last.filter(|ty| matches!(ty, Type::Int(_) | Type::Bool | Type::Char | Type::Real | Type::Str));
        Data { kind, is_generic, default: default.map(|ty| self.rng.literal(ty)), variants, protocols }
    }

    /// An `lt` comes only with the `eq` that agrees with it.
    fn protocols(&mut self, key: &Type) -> Protocols {
        let eq = self.rng.chance(75);
        let hash = self.rng.chance(75).then(|| self.rng.int_type());
        Protocols {
            eq,
            hash,
            lt: eq && self.program.is_ordered(key) && self.rng.chance(75),
            to_str: self.rng.chance(50),
        }
    }
}
