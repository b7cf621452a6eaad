//! Expressions that compute a value from their operands.

use dino_arena::{Name, deep};
use dino_hir::{Definition, InstanceId, Role, Ty, TyKind};
use dino_nir::{self as nir, Constructor, DefId, DefKind, ExprId, ExprKind, Ident, LangField, LangItem, Literal};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Lowerer;
use super::control::Destination;
use crate::ir::*;
use crate::lower::emit::{ERR, OK, Panic, Value};

impl Lowerer<'_, '_> {
    /// Its value, as the type that the checker gave it.
    pub fn expr(&mut self, expr: ExprId) -> Option<Value> {
        dino_diagnostics::focus_on(self.typed.body.code.exprs[expr].span);
        if self.typed.dead.contains(&expr) {
            return self.emit.code.unreachable();
        }
        if self.kind(expr).chooses() {
            let join = self.emit.join(self.ty(expr));
            return self.scoped(|this| {
                this.lower_into(expr, &Destination::Join(join.clone()));
                this.emit.joined(&join)
            });
        }
        let value = deep(|| self.scoped(|this| this.compute(expr)))?;
        self.check_tested(expr, &value);
        self.emit.convert(value, self.ty(expr))
    }

    /// A path that was tested for nil may have changed since.
    pub fn check_tested(&mut self, expr: ExprId, value: &Value) {
        if self.typed.insisted.contains_key(&expr) {
            self.at(expr);
            let is_nil = self.emit.is_nil(value);
            self.emit.panic_if(is_nil, Panic::Nil);
        }
    }

    /// Its value, as the type of the place that it goes to.
    pub fn converted(&mut self, expr: ExprId) -> Option<Value> {
        let value = self.expr(expr)?;
        self.convert(expr, value)
    }

    /// As `converted`, where that place is known to have the type `ty`.
    pub fn expr_as(&mut self, expr: ExprId, ty: Ty) -> Option<Value> {
        let value = self.converted(expr)?;
        assert!(value.ty == ty, "the checker has recorded no conversion to the place of this expression");
        Some(value)
    }

    pub fn exprs(&mut self, exprs: impl IntoIterator<Item = ExprId>) -> Option<Vec<Value>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    /// As `converted`, for each. All are evaluated first, since if one leaves, the places of the others mean nothing.
    pub fn operands(&mut self, exprs: &[ExprId]) -> Option<Vec<Value>> {
        let values = self.exprs(exprs.iter().copied())?;
        self.convert_each(exprs, values)
    }

    fn convert_each(&mut self, exprs: &[ExprId], values: Vec<Value>) -> Option<Vec<Value>> {
        exprs.iter().zip(values).map(|(&expr, value)| self.convert(expr, value)).collect()
    }

    /// Applies what the checker has recorded for `expr`, whose value this is.
    fn convert(&mut self, expr: ExprId, value: Value) -> Option<Value> {
        match self.typed.conversions.get(&expr) {
            Some(conversion) => self.emit.apply(conversion, value),
            None => Some(value),
        }
    }

    /// The arguments of a call whose callee the checker chose.
    pub fn static_arguments(&self, expr: ExprId) -> Option<SmallVec<[ExprId; 4]>> {
        self.call_of(expr, Role::Main)?;
        self.kind(expr).arguments()
    }

    /// The values of what [`Self::static_arguments`] gave.
    pub fn arguments(&mut self, expr: ExprId, args: &[ExprId]) -> Option<Vec<Value>> {
        let mut values = self.exprs(args.iter().copied())?;
        if let Some(call) = self.call_of(expr, Role::Main) {
            self.emit.keep_comparison_exact(call.callee, &mut values);
        }
        let mut values = self.convert_each(args, values)?;
        if let Some(receiver) = values.first_mut() {
            *receiver = self.stand_in(expr, receiver.clone())?;
        }
        Some(values)
    }

    /// The `Iter` that `expr` uses in place of `value`, or else `value`.
    pub fn stand_in(&mut self, expr: ExprId, value: Value) -> Option<Value> {
        match self.call_of(expr, Role::Iterator) {
            Some(_) => self.call(expr, Role::Iterator, vec![value]),
            None => Some(value),
        }
    }

    pub fn variant_index(&self, def: DefId) -> usize {
        let DefKind::Variant(index) = self.emit.cx.program.names().def(def).kind else {
            unreachable!("a variant's path names a variant")
        };
        index as usize
    }

    /// The fields of a struct or a record, or of a variant.
    pub fn fields_of(&mut self, ty: Ty, variant: Option<usize>) -> Vec<(Name, Ty)> {
        match variant.map(|index| (index, self.emit.cx.program.definition(ty))) {
            Some((index, ref definition)) if let Definition::Enum(variants) = &**definition => {
                variants[index].fields.clone()
            }
            _ => self.emit.layout(ty).fields.clone(),
        }
    }

    /// Operands come first: after one of type `never`, the checker has recorded nothing.
    fn compute(&mut self, expr: ExprId) -> Option<Value> {
        if let Some(result) = self.chain(expr) {
            return result;
        }
        if let Some(args) = self.static_arguments(expr) {
            let args = self.arguments(expr, &args)?;
            return self.call(expr, Role::Main, args);
        }
        let ty = self.ty(expr);
        match self.kind(expr) {
            ExprKind::Literal(literal) => self.loaded_literals.remove(&expr).or_else(|| self.literal(literal, ty)),
            ExprKind::Interpolation(segments) => self.interpolation(segments),
            ExprKind::Local(variable) => Some(self.read_variable(*variable)),
            ExprKind::Global(def) => {
                let global = self.emit.cx.global(*def);
                Some(Value { ty: global.ty, parts: self.emit.load(global.address, &global.slots) })
            }
            ExprKind::Const(_) | ExprKind::Functions { .. } | ExprKind::Variant(_) | ExprKind::Member { .. } => {
                self.path(expr)
            }
            ExprKind::Tuple(items) => self.operands(items).and_then(|items| self.emit.product(ty, items)),
            ExprKind::List(items) => self.list(expr, items),
            ExprKind::Repeat { value, count } => self.repeat(expr, *value, *count),
            ExprKind::Map(entries) => self.table(expr, entries.iter().map(|&(key, value)| vec![key, value])),
            ExprKind::Set(items) => self.table(expr, items.iter().map(|&item| vec![item])),
            ExprKind::Record(fields) => self.construct(expr, None, fields),
            ExprKind::Construct { constructor: Constructor::Struct(_), fields } => self.construct(expr, None, fields),
            ExprKind::Construct { constructor: Constructor::Variant(path), fields } => {
                self.construct(expr, Some(self.variant_index(path.def)), fields)
            }
            ExprKind::Copy { base, base_is_first, fields, .. } => self.copy(ty, *base, *base_is_first, fields),
            ExprKind::Range { start, end, inclusive } => self.range(ty, *start, *end, *inclusive),
            ExprKind::Field { base, name } => self.field(expr, *base, name.name),
            ExprKind::Index { base, index } => self.index(expr, *base, *index, self.typed.keeps_miss.contains(&expr)),
            ExprKind::Call { callee, args } => self.call_value(expr, *callee, args),
            ExprKind::MethodCall { receiver, name, args, .. } => self.call_field(expr, *receiver, name.name, args),
            ExprKind::Unary { operand, .. } => self.expr(*operand),
            ExprKind::Binary { op, left, right } => self.nil_test(*op, *left, *right),
            ExprKind::Try(value) => self.propagate(expr, *value),
            ExprKind::Unwrap(value) => self.unwrap(expr, *value),
            ExprKind::Cast { value, .. } => {
                let value = self.expr(*value)?;
                if self.emit.kind(ty) == TyKind::Never { self.no_type(expr) } else { self.emit.cast(value, ty) }
            }
            ExprKind::Is { value, ty } => {
                let value = self.expr(*value)?;
                let holds = self.emit.is_type(&value, self.typed.tested[ty]);
                Some(self.emit.bool(holds))
            }
            ExprKind::Assign { place, op, value } => self.assign(expr, *place, op.is_some(), *value),
            ExprKind::While { id, condition, known, body } => self.while_loop(*id, *condition, *known, *body),
            ExprKind::For { id, pattern, iterable, body } => self.for_loop(expr, *id, *pattern, *iterable, *body),
            ExprKind::Break { target, value } => self.break_loop(*target, *value),
            ExprKind::Return(value) => self.leave(*value, &Destination::Return),
            ExprKind::Continue(target) => self.continue_loop(*target),
            ExprKind::Present => self.present.take().or_else(|| self.emit.code.unreachable()),
            ExprKind::Closure(closure) => Some(self.closure(expr, closure)),
            _ => self.emit.code.unreachable(),
        }
    }

    fn literal(&mut self, literal: &Literal, ty: Ty) -> Option<Value> {
        let layout = self.emit.layout(ty);
        let (zero, real) = (Operand::float(Scalar::F64, 0.0), |value| Operand::float(Scalar::F64, value));
        let complex = |re, im| Some(Value { ty, parts: [re, im].into() });
        let is_complex = layout.lang == Some(LangItem::Complex);
        let operand = match (literal, layout.leaves.first().map(|leaf| leaf.scalar)) {
            (Literal::Nil, _) => return Some(self.emit.nil()),
            (Literal::Str(text), _) => return Some(self.emit.str(text)),
            (Literal::Bytes(bytes), _) => return Some(self.emit.bytes(ty, bytes)),
            (Literal::Bool(value), _) => return Some(self.emit.bool(Operand::bool(*value))),
            (Literal::Imaginary(value), _) => return complex(zero, real(*value)),
            (Literal::Int(value, _), _) if is_complex => return complex(real(*value as f64), zero),
            (Literal::Real(value, _), _) if is_complex => return complex(real(*value), zero),
            (Literal::Char(value), _) => Operand::bits(Scalar::I32, u64::from(*value)),
            (Literal::Int(value, _), Some(Scalar::F32)) => Operand::float(Scalar::F32, (*value as f32).into()),
            (Literal::Int(value, _), Some(Scalar::F64)) => real(*value as f64),
            (Literal::Int(value, _), Some(scalar)) => Operand::bits(scalar, *value as u64),
            (Literal::Real(value, _), Some(scalar)) => Operand::float(scalar, *value),
            (_, None) => return self.emit.code.unreachable(),
        };
        Some(Value::of_scalar(ty, operand))
    }

    /// A constant, a variant with no fields, or a function as a value.
    fn path(&mut self, expr: ExprId) -> Option<Value> {
        match (self.call_of(expr, Role::Main), self.kind(expr)) {
            (Some(call), _) if self.is_constant(call.callee) => match self.emit.constant(call.callee) {
                Some(parts) => Some(Value { ty: self.emit.cx.program.signature(call.callee).result, parts }),
                None => self.call(expr, Role::Main, Vec::new()),
            },
            (Some(call), _) => Some(self.instance_value(expr, call.callee, None)),
            (None, ExprKind::Variant(path)) => {
                self.emit.variant(self.ty(expr), self.variant_index(path.def), Vec::new())
            }
            (None, _) => self.no_type(expr),
        }
    }

    /// For an expression that is reached, though it needs a type that nothing filled in.
    fn no_type(&mut self, expr: ExprId) -> Option<Value> {
        self.at(expr);
        self.emit.panic_if(Operand::bool(true), Panic::NoType);
        self.emit.code.unreachable()
    }

    fn is_constant(&self, id: InstanceId) -> bool {
        let program = self.emit.cx.program;
        program.signature(id).item().is_some_and(|def| program.names().def(def).kind == DefKind::Const)
    }

    fn construct(&mut self, expr: ExprId, variant: Option<usize>, fields: &[(Ident, ExprId)]) -> Option<Value> {
        let values = self.operands(&Vec::from_iter(fields.iter().map(|field| field.1)))?;
        let ty = self.ty(expr);
        let declared = self.fields_of(ty, variant);
        let mut named = Vec::from_iter(fields.iter().map(|field| field.0.name).zip(values));
        if named.len() < declared.len() {
            let given: FxHashSet<Name> = named.iter().map(|field| field.0).collect();
            for (position, (name, _)) in (0..).zip(declared.iter().filter(|field| !given.contains(&field.0))) {
                named.push((*name, self.call(expr, Role::Default(position), Vec::new())?));
            }
        }
        let values = self.emit.arrange(&declared, named);
        match variant {
            Some(index) => self.emit.variant(ty, index, values),
            None => self.emit.product(ty, values),
        }
    }

    /// The base's fields are read as soon as it has been evaluated. Those that are written take their places.
    fn copy(&mut self, ty: Ty, base: ExprId, base_is_first: bool, fields: &[(Ident, ExprId)]) -> Option<Value> {
        let read_base = |this: &mut Self| this.expr(base).map(|base| this.emit.named_fields(&base, ty));
        let early = if base_is_first { Some(read_base(self)?) } else { None };
        let exprs = Vec::from_iter(fields.iter().map(|field| field.1));
        let values = self.exprs(exprs.iter().copied())?;
        let mut named = early.or_else(|| read_base(self))?;
        named.extend(fields.iter().map(|field| field.0.name).zip(self.convert_each(&exprs, values)?));
        self.emit.product_by_name(ty, named)
    }

    fn range(&mut self, ty: Ty, start: Option<ExprId>, end: Option<ExprId>, inclusive: bool) -> Option<Value> {
        let mut fields = vec![(LangField::Inclusive.name(), self.emit.bool(Operand::bool(inclusive)))];
        for (field, bound) in [(LangField::Start, start), (LangField::End, end)] {
            if let Some(bound) = bound {
                fields.push((field.name(), self.converted(bound)?));
            }
        }
        self.emit.product_by_name(ty, fields)
    }

    fn field(&mut self, expr: ExprId, base: ExprId, name: Name) -> Option<Value> {
        let base = self.expr(base)?;
        match self.call_of(expr, Role::Main) {
            Some(call) => Some(self.instance_value(expr, call.callee, Some(base))),
            None => {
                self.emit.match_members(base, self.read_ty(expr), |emit, member| Some(emit.field_named(&member, name)))
            }
        }
    }

    fn index(&mut self, expr: ExprId, base: ExprId, index: ExprId, keeps_miss: bool) -> Option<Value> {
        let (base, index) = (self.expr(base)?, self.converted(index)?);
        if self.emit.layout(base.ty).lang == Some(LangItem::Map) {
            return self.read_entry(expr, &base, index, keeps_miss.then(|| self.ty(expr)));
        }
        self.at(expr);
        self.emit.element(base, index, self.ty(expr), keeps_miss)
    }

    fn call_value(&mut self, expr: ExprId, callee: ExprId, args: &[ExprId]) -> Option<Value> {
        let is_named =
            matches!(self.kind(callee), ExprKind::Functions { .. } | ExprKind::Variant(_) | ExprKind::Member { .. });
        let function =
            if is_named && self.call_of(callee, Role::Main).is_none() { None } else { Some(self.expr(callee)?) };
        self.call_with(expr, function, args)
    }

    fn call_field(&mut self, expr: ExprId, receiver: ExprId, name: Name, args: &[ExprId]) -> Option<Value> {
        let receiver = self.expr(receiver)?;
        let function = self.emit.layout(receiver.ty).field_index(name).map(|index| self.emit.field(&receiver, index));
        let Some(function) = function else { return self.call_with(expr, None, args) };
        // It can be nil only if it has been tested for that, and has changed since.
        let is_nil = self.emit.is_nil(&function);
        if is_nil.as_bits() == Some(0) {
            return self.call_with(expr, Some(function), args);
        }
        self.at(expr);
        self.emit.panic_if(is_nil, Panic::Nil);
        let function = self.emit.without_nil(function)?;
        self.call_with(expr, Some(function), args)
    }

    /// There is no function only if an argument leaves, or it is a member of `never`.
    fn call_with(&mut self, expr: ExprId, function: Option<Value>, args: &[ExprId]) -> Option<Value> {
        let args = self.operands(args)?;
        self.at(expr);
        match function.filter(|it| matches!(self.emit.kind(it.ty), TyKind::Function(..) | TyKind::Union(_))) {
            Some(function) => self.emit.call_member(function, args, self.ty(expr)),
            None => self.no_type(expr),
        }
    }

    fn nil_test(&mut self, op: nir::BinaryOp, left: ExprId, right: ExprId) -> Option<Value> {
        let is_nil = |expr| matches!(self.kind(expr), ExprKind::Literal(Literal::Nil));
        let tested: Vec<_> = [left, right].into_iter().filter(|&expr| !is_nil(expr)).collect();
        let holds = match &self.exprs(tested)?[..] {
            [] => Operand::bool(true),
            [value] => self.emit.is_nil(value),
            _ => return self.emit.code.unreachable(),
        };
        let holds = if op == nir::BinaryOp::Ne { self.emit.code.unary(UnaryOp::Not, holds) } else { holds };
        Some(self.emit.bool(holds))
    }

    fn is_result(&mut self, ty: Ty) -> bool {
        self.emit.layout(ty).lang == Some(LangItem::Result)
    }

    /// Goes on with the `Ok` value of a `Result`, or a value that is not nil, having emitted the other case.
    pub fn present(
        &mut self,
        value: Value,
        of_result: bool,
        absent: impl FnOnce(&mut Self, &Value) -> Option<()>,
    ) -> Option<Value> {
        let (missing, found) = (self.emit.code.block(), self.emit.code.block());
        let is_absent = if of_result { self.emit.is_variant(&value, ERR) } else { self.emit.is_nil(&value) };
        self.emit.code.branch(is_absent, missing, found);
        self.emit.code.enter(missing).and_then(|()| absent(self, &value));
        self.emit.code.enter(found)?;
        if of_result { Some(self.emit.payload(&value, OK, 0)) } else { self.emit.without_nil(value) }
    }

    /// `value?`
    fn propagate(&mut self, expr: ExprId, value: ExprId) -> Option<Value> {
        let value = self.expr(value)?;
        let of_result = self.is_result(value.ty);
        self.present(value, of_result, |this, value| {
            let mut returned = this.emit.nil();
            if of_result {
                let error = this.emit.payload(value, ERR, 0);
                if this.ends_program {
                    return this.fail_script(expr, error);
                }
                let members = this.emit.members(this.result);
                let Some(&ty) = members.iter().find(|&&ty| this.is_result(ty)) else {
                    return this.emit.code.unreachable();
                };
                returned = this.emit.variant(ty, ERR, vec![error])?;
            }
            this.deliver(returned, &Destination::Return)
        })
    }

    /// `value!`
    fn unwrap(&mut self, expr: ExprId, operand: ExprId) -> Option<Value> {
        let value = match *self.kind(operand) {
            ExprKind::Index { base, index } if self.typed.keeps_miss.contains(&operand) => {
                self.index(operand, base, index, false)?
            }
            _ => self.expr(operand)?,
        };
        if !self.is_result(self.ty(operand)) {
            self.at(expr);
            let is_nil = self.emit.is_nil(&value);
            self.emit.panic_if(is_nil, Panic::Nil);
            return self.emit.without_nil(value);
        }
        self.present(value, true, |this, value| {
            let error = this.emit.payload(value, ERR, 0);
            let text = this.call(expr, Role::ErrorToStr, vec![error])?;
            this.emit.call_lang(LangItem::PanicWithError, &[], &[&text.parts]).map(drop)
        })
    }
}
