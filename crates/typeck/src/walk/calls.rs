//! Calls, and functions and constants as values.

use std::rc::Rc;

use dino_arena::Name;
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::Role;
use dino_nir::{Constant, DefId, ExprId, ExprKind, HeaderKind, Ident, TypeId, TypeKind, VariantPath, VariantShape};

use super::Walker;
use super::control::{Sink, is_branching};
use super::literals::Shaped;
use crate::context::Infer;
use crate::solve::{Argument, Call, Callee, Constants, Goal, How, Origin, Target, wrong_count};
use crate::types::{Term, Terms};

impl Infer<'_> {
    pub(super) fn constant(&self, def: DefId) -> Constants {
        match self.names.header(def).kind {
            HeaderKind::Const { value: Some(Constant::Int(value)), .. } => Constants::One(value),
            _ => Constants::Any,
        }
    }
}

impl Walker<'_, '_> {
    pub(super) fn call(&mut self, expr: ExprId, callee: ExprId, args: &[ExprId]) -> Term {
        if let ExprKind::Variant(path) = self.code.exprs[callee].kind {
            return self.construct_variant(expr, path, args);
        }
        let Some((named, extra, type_args)) = self.named_callee(callee) else {
            let function = self.infer_expr(callee);
            let (mut inputs, arguments) = self.arguments(args, None);
            inputs.insert(0, function);
            let at = self.site(expr);
            let param = self.as_local(callee).filter(|local| self.params.contains(local));
            if let Some(param) = param.filter(|_| self.infer.store.is_unknown(function)) {
                self.infer.called_params.entry(self.code.locals[param].span).or_insert(at.span);
            }
            let result = self.derive(Goal::Apply(arguments.into()), &inputs, at);
            return self.after_call(result);
        };
        let only = match &named {
            Callee::Items(set) if set.len() == 1 => Some(set[0]),
            _ => None,
        };
        let (mut inputs, arguments) = self.arguments(args, only);
        inputs.extend(extra);
        let at = self.site(expr);
        let result = self.require_call(
            Call { callee: named, arguments, type_args, role: Role::Main, operator: None },
            &inputs,
            at,
        );
        // Under an undecided `is` the call is held, but the code after it must know whether it is reached.
        let never_returns = only.is_some_and(|def| self.infer.written(def).result_shape() == Some(Term::NEVER));
        self.after_call(if never_returns { Term::NEVER } else { result })
    }

    pub(super) fn method_call(
        &mut self,
        expr: ExprId,
        receiver: ExprId,
        name: Ident,
        type_args: &[TypeId],
        args: &[ExprId],
    ) -> Term {
        let (mut inputs, arguments) = self.arguments(&[&[receiver], args].concat(), None);
        inputs.extend(self.lower_all(type_args));
        let at = self.site(expr).with_span(name.span.to(self.span(expr)));
        let call = Call {
            callee: Callee::Method(name.name),
            arguments,
            type_args: type_args.len(),
            role: Role::Main,
            operator: None,
        };
        let result = self.require_call(call, &inputs, at);
        self.after_call(result)
    }

    pub(super) fn item_value(&mut self, expr: ExprId, def: DefId) -> Term {
        let call = Call {
            callee: Callee::Items(Rc::new([def])),
            arguments: Vec::new(),
            type_args: 0,
            role: Role::Main,
            operator: None,
        };
        let at = self.site(expr);
        self.derive(Goal::Call(Rc::new(call)), &[], at)
    }

    pub(super) fn function_value(&mut self, expr: ExprId) -> Term {
        let Some((callee, inputs, type_args)) = self.named_callee(expr) else { return Term::ERROR };
        let call = Call { callee, arguments: Vec::new(), type_args, role: Role::Main, operator: None };
        let (value, at) = (self.infer.store.fresh(), self.site(expr));
        self.require(Goal::Value(Rc::new(call)), &inputs, &[value], at);
        value
    }

    pub(super) fn variant_value(&mut self, expr: ExprId, path: VariantPath) -> Term {
        let Some(shaped) = self.variant_written_as(path, None, self.span(expr)) else { return Term::ERROR };
        if shaped.fields().is_some_and(|fields| fields.is_empty()) && shape_of(&shaped) != VariantShape::Tuple {
            return shaped.ty;
        }
        self.record_constructor(expr, &shaped);
        let fields = self.field_types(&shaped);
        self.infer.store.function(&fields, shaped.ty)
    }

    /// The variant, unless it is written with other brackets than it is declared with. With no `written` shape it
    /// stands alone as a value, which one with parentheses may.
    pub(super) fn variant_written_as(
        &mut self,
        path: VariantPath,
        written: Option<VariantShape>,
        span: dino_diagnostics::Span,
    ) -> Option<Shaped> {
        let shaped = self.variant(path, span)?;
        let (declared, name) = (shape_of(&shaped), self.shaped_name(&shaped));
        let (code, form) = match declared {
            _ if written.map_or(declared != VariantShape::Named, |written| written == declared) => return Some(shaped),
            VariantShape::Unit => (Code::NotCallable, name.clone()),
            VariantShape::Tuple => (Code::WrongArgumentCount, format!("{name}(…)")),
            VariantShape::Named => (Code::TypeMismatch, format!("{name} {{…}}")),
        };
        let diagnostic = Diagnostic::error(code, format!("`{name}` is not written as it is declared"));
        self.error(diagnostic.label(span, "its brackets differ here").help(format!("write `{form}`")));
        None
    }

    /// The value of `Type::NAME`, if it is an integer constant in the type's own module.
    pub(super) fn member_constant(&self, expr: ExprId, name: Name) -> Constants {
        let ExprKind::Member { ty, .. } = self.code.exprs[expr].kind else { return Constants::Any };
        let names = self.infer.names;
        let owner = match self.code.types[ty].kind {
            TypeKind::Named { def, .. } => Some(def),
            _ => self.infer.store.head(self.scope.owner).and_then(|head| self.infer.lang.def_of(head)),
        };
        let extends_owner = |member: &DefId| {
            let header = self.infer.owner_of(*member).map(|block| names.header(block));
            header.is_some_and(|header| match header.kind {
                HeaderKind::Impl { target } => {
                    matches!(header.code.types[target].kind, TypeKind::Named { def, .. } if Some(def) == owner)
                }
                _ => false,
            })
        };
        let members = owner.map(|owner| names.members(names.def(owner).module, name)).unwrap_or_default();
        members.into_iter().find(extends_owner).map_or(Constants::Any, |constant| self.infer.constant(constant))
    }

    /// The functions that a path names, with its type arguments and then its owner, and how many type arguments.
    fn named_callee(&mut self, callee: ExprId) -> Option<(Callee, Terms, usize)> {
        match &self.code.exprs[callee].kind {
            ExprKind::Functions { set, type_args } => {
                Some((Callee::Items(set[..].into()), self.lower_all(type_args), type_args.len()))
            }
            ExprKind::Member { ty, name, type_args } => {
                let mut inputs = self.lower_all(type_args);
                inputs.push(self.lower(*ty));
                Some((Callee::Member(name.name), inputs, type_args.len()))
            }
            _ => None,
        }
    }

    fn arguments(&mut self, args: &[ExprId], callee: Option<DefId>) -> (Terms, Vec<Argument>) {
        let written = callee.map(|def| self.infer.written(def));
        let walk = |(position, arg): (usize, &ExprId)| {
            let expected = written.as_ref().and_then(|written| written.fixed_param(position));
            let ty = match expected {
                Some(param) if is_branching(&self.code.exprs[*arg].kind) => {
                    self.send(*arg, Sink::Place(param, None));
                    param
                }
                _ => self.infer_expecting(*arg, expected),
            };
            (ty, Argument { span: self.span(*arg), constants: self.constants_of(*arg) })
        };
        args.iter().enumerate().map(walk).unzip()
    }

    /// The result is not patient: the place that it goes to may choose the overload, or a literal's type.
    fn require_call(&mut self, call: Call, inputs: &[Term], at: Origin) -> Term {
        let result = self.infer.store.fresh();
        self.require(Goal::Call(Rc::new(call)), inputs, &[result], at);
        result
    }

    fn after_call(&mut self, result: Term) -> Term {
        if self.infer.store.resolve(result) != Term::NEVER || !self.is_surely_live() && result != Term::NEVER {
            return result;
        }
        self.flow.reachable = false;
        Term::NEVER
    }

    fn construct_variant(&mut self, expr: ExprId, path: VariantPath, args: &[ExprId]) -> Term {
        let shaped = self.variant_written_as(path, Some(VariantShape::Tuple), self.span(expr));
        let fields = shaped.as_ref().map(|shaped| self.field_types(shaped)).unwrap_or_default();
        for (position, arg) in args.iter().enumerate() {
            let place = fields.get(position).filter(|_| fields.len() == args.len());
            self.send(*arg, place.map_or(Sink::Discard, |ty| Sink::Place(*ty, None)));
        }
        let Some(shaped) = shaped else { return Term::ERROR };
        if fields.len() != args.len() {
            let at = self.at(self.span(expr));
            return self.error(wrong_count(&format!("`{}`", self.shaped_name(&shaped)), fields.len(), args.len(), at));
        }
        self.record_constructor(expr, &shaped);
        shaped.ty
    }

    fn record_constructor(&mut self, expr: ExprId, shaped: &Shaped) {
        let (target, at) = (Target::Constructor(shaped.variant.unwrap_or(0) as u32), self.site(expr));
        self.require(Goal::Record(target, How::plain(Role::Main)), &[shaped.ty], &[], at);
    }
}

fn shape_of(shaped: &Shaped) -> VariantShape {
    shaped.variant.map_or(VariantShape::Named, |index| shaped.data.variants[index].shape)
}
