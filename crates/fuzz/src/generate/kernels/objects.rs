//! A kernel that passes structs around in a loop, or works a stack of unions.

use super::shapes::{self, Shape};
use super::terms::{
    assign, binary, block, by, cast, closure, either, element, element_type, length, mix_into, name, number, pop, push,
    tuple, update, when,
};
use super::{Dice, Generator, Parameters, call_to_new, for_each, hold, variable};
use crate::model::{Binary, Expr, INT, Literal, Method, Op, Passage, Pattern, Type};

struct Objects<'a> {
    maker: &'a mut Generator,
    shapes: &'a [Shape],
    /// Variables of those shapes, and lists of them that are never empty.
    variables: Vec<Expr>,
    /// Integers, the first of which is an `int` that counts the rounds.
    numbers: Vec<Expr>,
}

pub(super) fn body(maker: &mut Generator, parameters: &Parameters) -> Expr {
    let Parameters { lists: [a, _, c], n, k, x } = parameters.clone();
    let (shapes, mut statements) = (shapes::declared(maker, &x.ty), Vec::new());
    let total = hold(maker, &mut statements, Expr::int(0));
    let mut objects = Objects { maker, shapes: &shapes, variables: Vec::new(), numbers: vec![k] };
    let stack = objects.maker.rng.chance(35).then(|| {
        let ty = shapes::sum(objects.maker, &shapes[0], &x.ty);
        hold(objects.maker, &mut statements, Op::List.of(&Type::list(ty), []))
    });
    let used = &shapes[..if stack.is_some() { 1 } else { shapes.len() }];
    used.iter().for_each(|shape| objects.declare(shape, &mut statements));
    let counter = variable(objects.maker, &INT);
    let outer = std::mem::replace(&mut objects.numbers, vec![counter.clone(), element(a, counter.clone())]);
    let mut round = Vec::from_iter(used.iter().flat_map(|shape| objects.special_uses(shape, &total)));
    for _ in 0..objects.maker.rng.usize(2..5) {
        let shape = objects.maker.rng.pick(used);
        round.push(match &stack {
            Some(stack) if objects.maker.rng.chance(80) => objects.stack_statement(stack, &total),
            _ => objects.statement(&shape, &total),
        });
    }
    objects.maker.rng.shuffle(&mut round);
    objects.numbers = outer;
    statements.push(for_each(objects.maker, &counter, Expr::range(n), block(round)));
    for kept in objects.variables.clone().into_iter().chain(stack) {
        statements.extend(objects.sort(&kept));
        statements.push(objects.observe(kept, &total));
    }
    Expr::block(statements, tuple([x, number(0, &element_type(&c)), total]))
}

impl Objects<'_> {
    fn declare(&mut self, shape: &Shape, statements: &mut Vec<Expr>) {
        let first = self.construct(shape, 0);
        let first = hold(self.maker, statements, first);
        let other = match self.maker.rng.chance(60) {
            true => Op::List.of(&Type::list(shape.ty.clone()), [first.clone()]),
            false => first.clone(),
        };
        self.variables.extend([first, hold(self.maker, statements, other)]);
    }

    fn statement(&mut self, shape: &Shape, total: &Expr) -> Expr {
        let (place, value) = (self.place(shape), self.value(&shape.ty, 2));
        let statement = match self.maker.rng.u8(..8) {
            0 | 1 => self.observe(value, total),
            2..5 if matches!(place.op, Op::Index) => push(place.operands[0].clone(), value),
            _ => assign(place, value),
        };
        if self.maker.rng.chance(30) { when(self.condition(), statement) } else { statement }
    }

    /// The one change and the one `same` that the shape may have. Each needs it to be a reference.
    fn special_uses(&mut self, shape: &Shape, total: &Expr) -> Vec<Expr> {
        let change = shape.is_changed.then(|| {
            let index = self.maker.rng.usize(..shape.fields.len());
            let (object, value) = (self.held(&shape.ty), self.value(&shape.fields[index].0, 0));
            let write = |_: &mut Generator, pair: &[Expr]| {
                let field = Op::Field(index).of(&pair[1].ty, [pair[0].clone()]);
                let adds = field.ty == INT && index.is_multiple_of(2);
                if adds { update(Binary::Add, field, pair[1].clone()) } else { assign(field, pair[1].clone()) }
            };
            match self.maker.rng.u8(..4) {
                0 => call_to_new(self.maker, vec![object, value], write),
                1 => {
                    let parameters = [&object, &value].map(|it| variable(self.maker, &it.ty));
                    Op::Apply.statement([closure(&parameters, write(self.maker, &parameters)), object, value])
                }
                _ => when(self.condition(), write(self.maker, &[object, value])),
            }
        });
        let comparison = shape.is_compared.then(|| {
            let same = Op::Same.of(&Type::Bool, [self.held(&shape.ty), self.value(&shape.ty, 1)]);
            mix_into(total, same)
        });
        change.into_iter().chain(comparison).collect()
    }

    fn stack_statement(&mut self, stack: &Expr, total: &Expr) -> Expr {
        let (ty, has_items) = (element_type(stack), by(Binary::Gt, length(stack.clone()), 0));
        let inside = element(stack.clone(), binary(Binary::Rem, self.numbers[0].clone(), length(stack.clone())));
        match self.maker.rng.u8(..10) {
            0 | 1 if ty.present().is_none() => {
                let (mut statements, is_due) = (Vec::new(), self.condition());
                let top = hold(self.maker, &mut statements, Op::Unwrap.of(&ty, [pop(stack.clone())]));
                statements.extend([Op::Churn.statement([])].into_iter().filter(|_| self.maker.rng.chance(3)));
                statements.extend(self.maker.rng.chance(50).then(|| push(stack.clone(), self.value(&ty, 0))));
                statements.push(self.observe(top, total));
                when(binary(Binary::And, has_items, is_due), block(statements))
            }
            0..3 => when(self.condition(), block([pop(stack.clone())])),
            3 => when(has_items, assign(inside, self.value(&ty, 0))),
            4 => when(has_items, push(stack.clone(), inside)),
            _ => push(stack.clone(), self.value(&ty, 0)),
        }
    }

    fn sort(&mut self, list: &Expr) -> Option<Expr> {
        let shape = self.shapes.iter().find(|it| Type::list(it.ty.clone()) == list.ty && self.maker.rng.chance(8))?;
        let item = variable(self.maker, &shape.ty);
        let key = closure(std::slice::from_ref(&item), Op::Field(0).of(&INT, [item.clone()]));
        Some(Op::Method(Method::SortByKey).statement([list.clone(), key]))
    }

    /// Adds to the total all that may be read of the value.
    fn observe(&mut self, value: Expr, total: &Expr) -> Expr {
        let ty = value.ty.clone();
        match &ty {
            Type::Str => return mix_into(total, Op::Digest.of(&INT, [value])),
            Type::Int(_) | Type::Real | Type::F32 => return mix_into(total, value),
            Type::List(element) => {
                let item = variable(self.maker, element);
                let body = block([self.observe(item.clone(), total)]);
                return for_each(self.maker, &item, value, body);
            }
            _ => {}
        }
        let Some(shape) = self.shape(&ty) else { return self.observe_each_case(value, total) };
        let mut statements = Vec::new();
        let object = hold(self.maker, &mut statements, value);
        for (index, (ty, _)) in shape.fields.iter().enumerate().filter(|(_, (_, is_read))| *is_read) {
            statements.push(self.observe(Op::Field(index).of(ty, [object.clone()]), total));
        }
        block(statements)
    }

    fn observe_each_case(&mut self, value: Expr, total: &Expr) -> Expr {
        let (ty, mut patterns, mut operands) = (value.ty.clone(), Vec::new(), vec![value]);
        let members = ty.members().iter().map(|it| Vec::from_iter((*it != Type::Nil).then(|| it.clone())));
        let cases = if ty.is_union() { members.collect() } else { self.maker.program.variants(&ty) };
        for (index, fields) in cases.iter().enumerate() {
            let parts = Vec::from_iter(fields.iter().map(|it| variable(self.maker, it)));
            patterns.push(match (&ty, parts.first()) {
                (Type::Named(id, _), _) => {
                    Pattern::Variant(*id, index, parts.iter().map(|it| Pattern::Bind(name(it))).collect())
                }
                (_, Some(part)) => Pattern::Member(index, Box::new(Pattern::Typed(name(part), part.ty.clone()))),
                _ => Pattern::Literal(Literal::Nil),
            });
            let uses = [Expr::int(index as i128)].into_iter().chain(parts).map(|part| self.observe(part, total));
            operands.extend([Literal::Bool(true).into(), block(Vec::from_iter(uses))]);
        }
        Op::Match(patterns).statement(operands)
    }

    fn value(&mut self, ty: &Type, depth: usize) -> Expr {
        if let Some(shape) = self.shape(ty) {
            return self.object(&shape, depth);
        }
        match ty {
            // A new string, which the collector must keep.
            Type::Str if self.maker.rng.chance(60) => Op::Interpolate.of(ty, [self.numbers[0].clone()]),
            Type::Str => Literal::Str("dino").into(),
            Type::List(element) => Op::List.of(ty, [self.value(element, depth)]),
            Type::Nil => Literal::Nil.into(),
            Type::Union(members) => {
                let [first, second] = [(); 2].map(|()| self.maker.rng.pick(members));
                either(self.condition(), self.value(&first, depth).widened(ty), self.value(&second, 0).widened(ty))
            }
            Type::Named(..) => {
                let variants = self.maker.program.variants(ty);
                let [first, second] = [(); 2].map(|()| {
                    let index = self.maker.rng.usize(..variants.len());
                    Op::Variant(index).of(ty, Vec::from_iter(variants[index].iter().map(|it| self.value(it, depth))))
                });
                if self.maker.rng.chance(50) { first } else { either(self.condition(), first, second) }
            }
            _ => {
                let value = cast(self.maker.rng.pick(&self.numbers), ty);
                if self.maker.rng.chance(40) { by(Binary::Add, value, 1) } else { value }
            }
        }
    }

    fn object(&mut self, shape: &Shape, depth: usize) -> Expr {
        let is_at_hand = self.variables.iter().any(|it| it.ty == shape.ty);
        match (self.maker.rng.u8(..10), depth.checked_sub(1)) {
            (..3, _) | (..7, None) if is_at_hand => self.held(&shape.ty),
            (3, Some(depth)) => either(self.condition(), self.object(shape, depth), self.object(shape, 0)),
            (4, Some(depth)) => {
                Op::Copy(vec![None, Some(0)]).of(&shape.ty, [self.object(shape, depth), self.value(&INT, 0)])
            }
            (5..8, Some(depth)) => {
                let arguments = vec![self.object(shape, 0), self.object(shape, depth), self.numbers[0].clone()];
                call_to_new(self.maker, arguments, |maker, parameters| {
                    let (variables, numbers) = (parameters[..2].to_vec(), parameters[2..].to_vec());
                    Objects { maker, shapes: self.shapes, variables, numbers }.construct(shape, 0)
                })
            }
            (_, depth) => self.construct(shape, depth.unwrap_or(0)),
        }
    }

    /// Its numbers often add to those of another.
    fn construct(&mut self, shape: &Shape, depth: usize) -> Expr {
        let is_at_hand = self.variables.iter().any(|it| it.ty == shape.ty);
        let field = |(index, (ty, is_read)): (usize, &(Type, bool))| {
            let value = self.value(ty, depth);
            match is_at_hand && *is_read && matches!(ty, Type::Int(_) | Type::Real) && self.maker.rng.chance(70) {
                true => binary(Binary::Add, Op::Field(index).of(ty, [self.place(shape)]), value),
                false => value,
            }
        };
        let fields = Vec::from_iter(shape.fields.iter().enumerate().map(field));
        Op::Fields((0..fields.len()).collect()).of(&shape.ty, fields)
    }

    /// An object that exists already, perhaps by way of another type.
    fn held(&mut self, ty: &Type) -> Expr {
        let holder = |it: &&Expr| self.shape(&it.ty).is_some_and(|it| it.fields.get(1) == Some(&(ty.clone(), true)));
        let holder = self.variables.iter().find(holder).cloned();
        let object = self.place(&self.shape(ty).expect("the type is that of a shape"));
        match (self.maker.rng.u8(..16), holder) {
            (..6, Some(holder)) => Op::Field(1).of(ty, [holder]),
            (6, _) => Op::Opaque.of(ty, [object]),
            (7, _) => Op::Unwrap.of(ty, [object.widened(&ty.optional())]),
            (8, _) if self.maker.rng.chance(25) => Op::Passage(Passage::Matched { is_relayed: false }).of(ty, [object]),
            _ => object,
        }
    }

    fn place(&mut self, shape: &Shape) -> Expr {
        let fitting = self.variables.iter().filter(|it| it.ty == shape.ty || it.ty == Type::list(shape.ty.clone()));
        let chosen = self.maker.rng.pick(&Vec::from_iter(fitting.cloned()));
        if chosen.ty == shape.ty {
            return chosen;
        }
        let scattered = by(Binary::BitAnd, by(Binary::Mul, self.numbers[0].clone(), 5), 63);
        element(chosen.clone(), binary(Binary::Rem, scattered, length(chosen)))
    }

    fn condition(&mut self) -> Expr {
        let rest = by(Binary::Rem, self.numbers[0].clone(), self.maker.rng.pick(&[2, 3, 5]));
        by(self.maker.rng.pick(&[Binary::Eq, Binary::Ne]), rest, self.maker.rng.i128(0..2))
    }

    fn shape(&self, ty: &Type) -> Option<Shape> {
        self.shapes.iter().find(|shape| shape.ty == *ty).cloned()
    }
}
