//! Typed HIR as text.

use dino_hir::Program as _;
use dino_hir::{InstanceKind, TypedBody};
use dino_nir::ExprKind;

use crate::Instances;

pub fn dump_hir(instances: &Instances) -> String {
    let mut sections = Vec::new();
    // Naming a callee may solve it, so those that were reached are listed first.
    let reached: Vec<_> = instances.ids_from(0).filter_map(|id| Some((id, instances.known(id)?))).collect();
    for (id, instance) in reached {
        let InstanceKind::Body(def, body) = &instance.kind else { continue };
        if !def.package.is_builtin() {
            let params: Vec<String> = instance.params.iter().map(|param| instances.type_name(*param)).collect();
            let (params, result) = (params.join(", "), instances.type_name(instance.result));
            sections.push(format!(
                "{}: fn({params}) -> {result}\n{}",
                instances.symbol(id),
                dump_body(instances, body)
            ));
        }
    }
    sections.sort();
    sections.join("\n")
}

/// A line for each variable and each expression that calls something, in the order of the text.
fn dump_body(instances: &Instances, body: &TypedBody) -> String {
    let code = &body.body.code;
    let mut lines = Vec::new();
    for (id, local) in code.locals.iter() {
        lines.push((local.span, format!("let {}: {}", local.name, instances.type_name(body.locals[id]))));
    }
    for ((expr, _), call) in &body.calls {
        let verb =
            if matches!(code.exprs[*expr].kind, ExprKind::Global(_) | ExprKind::Const(_)) { "read" } else { "call" };
        let ty = instances.type_name(body.exprs[*expr]);
        lines.push((code.exprs[*expr].span, format!("{verb} {}: {ty}", instances.symbol(call.callee))));
    }
    lines.sort();
    let line = |(span, text)| {
        let (_, at) = instances.names().location(span);
        format!("  {}:{} {text}\n", at.line, at.column)
    };
    lines.into_iter().map(line).collect()
}
