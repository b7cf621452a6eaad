//! Typed HIR as text.

use dino_hir::{InstanceKind, TypedBody};
use dino_nir::ExprKind;

use crate::context::Infer;
use crate::types::Term;

impl Infer<'_> {
    pub fn dump_hir(&mut self) -> String {
        let instances: Vec<_> = self.instances.iter().map(|(id, instance)| (id, instance.clone())).collect();
        let mut sections = Vec::new();
        for (id, instance) in instances {
            let InstanceKind::Body(def, body) = &instance.kind else { continue };
            if !def.package.is_builtin() {
                let params: Vec<Term> = instance.params.iter().copied().map(Term::from_ty).collect();
                let (params, result) = (self.spell_all(&params), self.spell(Term::from_ty(instance.result)));
                sections.push(format!("{}: fn({params}) -> {result}\n{}", self.symbol(id), self.dump_body(body)));
            }
        }
        sections.sort();
        sections.join("\n")
    }

    /// A line for each variable and each expression that calls something, in the order of the text.
    fn dump_body(&mut self, body: &TypedBody) -> String {
        let code = &body.body.code;
        let mut lines = Vec::new();
        for (id, local) in code.locals.iter() {
            lines.push((local.span, format!("let {}: {}", local.name, self.spell(Term::from_ty(body.locals[id])))));
        }
        for ((expr, _), call) in &body.calls {
            let verb = if matches!(code.exprs[*expr].kind, ExprKind::Global(_) | ExprKind::Const(_)) {
                "read"
            } else {
                "call"
            };
            let ty = self.spell(Term::from_ty(body.exprs[*expr]));
            lines.push((code.exprs[*expr].span, format!("{verb} {}: {ty}", self.symbol(call.callee))));
        }
        lines.sort();
        let line = |(span, text)| {
            let (_, at) = self.names.location(span);
            format!("  {}:{} {text}\n", at.line, at.column)
        };
        lines.into_iter().map(line).collect()
    }
}
