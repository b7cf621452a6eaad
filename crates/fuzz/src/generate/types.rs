//! Random types, structs and enums.

use super::{Generator, Kind};
use crate::model::{Data, DataId, DataKind, INT, IntType, Protocols, Type};

impl Generator {
    pub(super) fn declare_types(&mut self, kind: Kind) {
        self.pool = vec![INT, Type::Str, self.scalar(), self.scalar(), self.scalar()];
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
                let ty = self.compound(Self::small_type);
                self.pool.push(ty);
            }
        }
        if self.chance(40) {
            self.declare_twins();
        }
        if self.chance(15) && kind == Kind::Mixed {
            // Too many scalars to be kept in registers.
            let row = Type::Tuple((0..9).map(|_| self.pool[self.rng.usize(..5)].clone()).collect());
            let wide = Type::Tuple(vec![row; 8]);
            let holder = self.pick(&[wide.optional(), Type::list(wide.clone()), Type::Record(vec![wide.clone()])]);
            self.pool.extend([wide, holder]);
        }
        let parameters: Vec<_> = (0..self.rng.usize(..3)).map(|_| self.small_type()).collect();
        let function = Type::function(parameters, self.small_type());
        let holder = self.pick(&[Type::list(function.clone()), Type::Record(vec![INT, function.clone()])]);
        self.pool.extend([function, holder]);
        self.declare_steps();
    }

    /// A union of two structs with the same fields, which a pattern must not confuse.
    fn declare_twins(&mut self) {
        let fields = vec![self.small_type().optional(), self.scalar()];
        let twins = [(); 2].map(|()| {
            let (kind, variants) = (self.pick(&[DataKind::Struct, DataKind::ValueStruct]), vec![fields.clone()]);
            self.program.data.push(Data {
                kind,
                is_generic: false,
                variants,
                protocols: Protocols::default(),
                default: None,
            });
            Type::Named(DataId(self.program.data.len() - 1), Vec::new())
        });
        self.pool.extend([Type::union(twins.clone()), Type::union(twins).optional()]);
    }

    /// A type that reaches the methods of `inner` through its own.
    fn holder(&mut self, inner: Type) -> Type {
        let pair = Type::Tuple(vec![inner.clone(), self.scalar()]);
        let key = self.pick(&[inner.clone(), inner, pair.clone()]);
        match self.rng.u8(..5) {
            0 | 1 if self.program.is_key(&key) => Type::Map(Box::new(key), Box::new(self.scalar())),
            2 if self.program.is_key(&key) => Type::Set(Box::new(key)),
            0 => pair,
            _ => Type::list(key),
        }
    }

    pub(super) fn any_type(&mut self) -> Type {
        let is_generic = self.variables.iter().any(|it| it.ty == Type::Parameter);
        match self.rng.u8(..10) {
            0 | 1 if is_generic => Type::Parameter,
            2 if is_generic => self.generic_type(),
            3..6 if !self.variables.is_empty() => self.variables[self.rng.usize(..self.variables.len())].ty.clone(),
            6 if self.chance(15) => self.unfilled_type(),
            _ => self.pooled(),
        }
    }

    /// Gives `int` if it finds no other.
    pub(super) fn type_where(&mut self, test: impl Fn(&Type) -> bool) -> Type {
        (0..20).map(|_| self.any_type()).find(test).unwrap_or(INT)
    }

    pub(super) fn scalar(&mut self) -> Type {
        let int = Type::Int(self.int_type());
        if self.chance(55) { int } else { self.pick(&[Type::Bool, Type::Char, Type::Real, Type::Real, Type::F32]) }
    }

    pub(super) fn int_type(&mut self) -> IntType {
        IntType { bits: self.pick(&[8, 16, 32, 64]), is_signed: self.rng.bool() }
    }

    pub(super) fn union(&mut self) -> Type {
        let ty = self.type_where(Type::is_union);
        if ty.is_union() { ty } else { ty.optional() }
    }

    fn pooled(&mut self) -> Type {
        self.pool[self.rng.usize(..self.pool.len())].clone()
    }

    pub(super) fn small_type(&mut self) -> Type {
        let small = self.pool.iter().filter(|ty| ty.is_printable() && self.weight(ty, 4) < 10);
        let small: Vec<_> = small.cloned().collect();
        self.pick(&small)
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

    fn compound(&mut self, part: fn(&mut Self) -> Type) -> Type {
        let mut parts: Vec<_> = (0..self.rng.usize(1..4)).map(|_| part(self)).collect();
        match self.rng.u8(..9) {
            0 | 1 => Type::Tuple(parts),
            2 => Type::Record(parts),
            3 | 4 => Type::list(parts.remove(0)),
            5 => {
                let keys: Vec<_> = self.pool.iter().filter(|it| self.program.is_key(it)).cloned().collect();
                let key = self.pick(&keys);
                if self.chance(25) {
                    Type::Set(Box::new(key))
                } else {
                    Type::Map(Box::new(key), Box::new(parts.remove(0)))
                }
            }
            6 => parts[0].optional(),
            _ => {
                parts.push(if self.chance(50) { Type::Nil } else { self.scalar() });
                Type::union(parts)
            }
        }
    }

    fn generic_type(&mut self) -> Type {
        let generic = self.program.data.iter().position(|data| data.is_generic);
        match (self.rng.u8(..5), generic) {
            (0 | 1, Some(index)) => Type::Named(DataId(index), vec![Type::Parameter]),
            (2, _) => Type::Tuple(vec![self.scalar(), Type::Parameter]),
            (3, _) => Type::Function(vec![Type::Parameter], Box::new(Type::Parameter)),
            _ => Type::list(Type::Parameter),
        }
    }

    fn data(&mut self, id: DataId) -> Data {
        let kind = self.pick(&[DataKind::Struct, DataKind::ValueStruct, DataKind::Enum]);
        let (count, fewest) = if kind == DataKind::Enum { (self.rng.usize(1..5), 0) } else { (1, 1) };
        let fields = |_| (0..self.rng.usize(fewest..4)).map(|_| self.small_type()).collect();
        let mut variants: Vec<Vec<_>> = (0..count).map(fields).collect();
        let (is_generic, own) = (self.chance(25), Type::Named(id, Vec::new()));
        let last = &mut variants[count - 1];
        match kind {
            _ if is_generic => last.push(Type::Parameter),
            DataKind::Struct if self.chance(50) => last.push(own.optional()),
            DataKind::Enum if count > 1 && self.chance(50) => {
                last.push(self.pick(&[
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
            if self.program.is_key(&key) && self.chance(50) { self.protocols(&key) } else { Protocols::default() };
        let last = variants[0].last().filter(|_| kind != DataKind::Enum);
        let default = last.filter(|ty| matches!(ty, Type::Int(_) | Type::Bool | Type::Char | Type::Real | Type::Str));
        Data { kind, is_generic, default: default.map(|ty| self.literal(ty)), variants, protocols }
    }

    /// An `lt` comes only with the `eq` that agrees with it.
    fn protocols(&mut self, key: &Type) -> Protocols {
        let eq = self.chance(75);
        let hash = self.chance(75).then(|| self.int_type());
        Protocols { eq, hash, lt: eq && self.program.is_ordered(key) && self.chance(75), to_str: self.chance(50) }
    }
}
