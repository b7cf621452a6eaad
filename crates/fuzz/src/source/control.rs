//! The text of statements, branches and loops.

use super::Writer;
use super::builtin::symbol;
use super::expr::empty;
use crate::model::{Annotation, Collection, Expr, Inspection, Literal, Op, Pattern, Type, VarId};

impl Writer<'_> {
    pub(super) fn control(&mut self, expr: &Expr) -> String {
        match (&expr.op, &expr.operands[..]) {
            (Op::Block, _) => self.braced(expr),
            (Op::Let(pattern, Annotation::Omitted), [value]) => {
                format!("let {} = {}", self.pattern(pattern), self.bare(value))
            }
            (Op::Let(pattern, Annotation::Written), [value]) => {
                format!("let {}: {} = {}", self.pattern(pattern), self.ty(&value.ty), self.converted(value))
            }
            (Op::LetOpen(id, ty), _) => format!("let {} = {}", self.variable(*id), empty(ty)),
            (Op::Fill(_), [statement]) => self.suffixed(|this| this.bare(statement)),
            (Op::Inspect(inspection), [collection]) => self.inspection(*inspection, collection),
            (Op::Assign(op), [place, value]) => self.binary(&format!("{}=", op.map_or("", symbol)), place, value),
            (Op::If, [condition, then, otherwise]) => {
                let start = format!("if {} {}", self.operand(condition), self.braced(then));
                if matches!(otherwise.op, Op::Literal(Literal::Unit)) {
                    start
                } else {
                    start + " else " + &self.braced(otherwise)
                }
            }
            (Op::Conditions(id), [first, optional, last, then, otherwise]) => {
                let (first, optional, last) = (self.unwrapped(first), self.bare(optional), self.operand(last));
                let (then, otherwise) = (self.braced(then), self.braced(otherwise));
                format!("if id({first}), let v{} = ({optional}), {last} {then} else {otherwise}", id.0)
            }
            (Op::Defer, [deferred, rest]) => {
                format!("{{ defer {{ {}; }}{}", self.bare(deferred), &self.braced(rest)[1..])
            }
            (Op::Narrow(id, member), [subject, then, otherwise]) => {
                self.narrowing(*id, member, subject, [then, otherwise])
            }
            (Op::Match(patterns), [subject, arms @ ..]) => self.matching(subject, patterns, arms),
            (Op::For(label, pattern), [walked, body]) => {
                format!(
                    "'l{}: for {} in {} {}",
                    label.0,
                    self.pattern(pattern),
                    self.operand(walked),
                    self.braced(body)
                )
            }
            (Op::While(label), [test, body]) => {
                format!("'l{}: while {} {}", label.0, self.operand(test), self.braced(body))
            }
            (Op::Loop(label), [body]) => format!("'l{0}: loop {{ break 'l{0} ({1}) }}", label.0, self.bare(body)),
            (Op::Break(label), [value]) => format!("break 'l{} ({})", label.0, self.bare(value)),
            (Op::Break(label), _) => format!("break 'l{}", label.0),
            (Op::Continue(label), _) => format!("continue 'l{}", label.0),
            (Op::Return, [value]) => format!("return {}", self.bare(value)),
            (Op::Print, values) => format!("print({})", self.all(values).join(", ")),
            (Op::Task(task_use), closures) => {
                super::tasks::text(*task_use, &Vec::from_iter(closures.iter().map(|it| self.bare(it))))
            }
            (Op::Churn, _) => "churn()".into(),
            (op, _) => unreachable!("{op:?} has the wrong operands"),
        }
    }

    fn inspection(&mut self, inspection: Inspection, collection: &Expr) -> String {
        // `type_name` looks for a miss, as a test for nil does.
        let whole = self.tested(collection);
        let list = match collection.ty {
            Type::Unfilled(Collection::Map) => format!("{whole}.values()"),
            Type::Unfilled(Collection::Set) => format!("{whole}.to_list()"),
            _ => whole.clone(),
        };
        match inspection {
            Inspection::TypeName => format!("print(type_name({whole}))"),
            Inspection::FieldOfEach => format!("for it in {list} {{ print(it.f0); }}"),
            Inspection::MethodOfEach => format!("print({list}.map(|it| it.key()))"),
            Inspection::Sorted => format!("print({list}.sorted())"),
            Inspection::Greatest => format!("print({list}.max())"),
        }
    }

    fn narrowing(&mut self, id: VarId, member: &Type, subject: &Expr, branches: [&Expr; 2]) -> String {
        let (name, subject) = (self.variable(id), self.bare(subject));
        let [then, otherwise] = branches.map(|branch| self.braced(branch));
        let test = match (member, id.0 % 3) {
            (Type::Nil, 0) => return format!("if let {name} = ({subject}) {otherwise} else {then}"),
            (Type::Nil, 1) => format!("if {name} != nil {otherwise} else {then}"),
            (Type::Nil, _) => format!("if {name} == nil {then} else {otherwise}"),
            (_, 0) => format!("if !({name} is {}) {otherwise} else {then}", self.ty(member)),
            _ => format!("if ({name} is {}) {then} else {otherwise}", self.ty(member)),
        };
        format!("{{ let {name} = {subject}; {test} }}")
    }

    fn matching(&mut self, subject: &Expr, patterns: &[Pattern], arms: &[Expr]) -> String {
        let (mut text, margin) = (format!("match {} {{\n", self.tested(subject)), "    ".repeat(self.indent));
        self.indent += 1;
        for (pattern, arm) in patterns.iter().zip(arms.chunks(2)) {
            let guard = match arm[0].op {
                Op::Literal(Literal::Bool(true)) => String::new(),
                _ => format!(" if {}", self.operand(&arm[0])),
            };
            text += &format!("{margin}    {}{guard} => {},\n", self.pattern(pattern), self.braced(&arm[1]));
        }
        self.indent -= 1;
        text + &margin + "}"
    }
}
