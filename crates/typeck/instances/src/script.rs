//! No code may reach a variable of a script before that has its value.
//!
//! It is judged on instances, since only they say which methods a call such as `print(p)` leads to.

use std::cmp::Reverse;
use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{Instance, InstanceId, InstanceKind};
use dino_nir::{DefId, DefKind, ExprId, ExprKind, HeaderKind, Local, Names, Statement};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::Instances;
use crate::table::Solved;

/// A variable, and a function that captures it.
#[derive(Clone)]
struct Need {
    variable: Local,
    function: DefId,
}

struct Graph {
    reached: IndexMap<InstanceId, Rc<Solved>>,
    callers: FxHashMap<InstanceId, Vec<InstanceId>>,
    /// The instances that use a variable themselves, those of the last variable first.
    direct: Vec<(InstanceId, Need)>,
}

/// Of what the roots reach through the instances that have been solved.
pub fn misused_script_variables(instances: &Instances, roots: &[InstanceId]) -> Vec<Diagnostic> {
    if !instances.catalog.has_script_variables() {
        return Vec::new();
    }
    let (names, graph) = (instances.catalog.names, Graph::of(instances, roots));
    let (needs, mut errors) = (graph.needs(|_| true), Vec::new());
    for solved in graph.reached.values() {
        let InstanceKind::Body(caller, typed) = &solved.instance.kind else { continue };
        let (def, header, code) = (names.def(*caller), names.header(*caller), &typed.body.code);
        let runs_alone =
            def.kind == DefKind::Global || matches!(&header.kind, HeaderKind::Function(it) if it.hints.test);
        let ends = if header.is_script() { statement_ends(code, typed.body.value) } else { Vec::new() };
        for (callee, (expr, span)) in solved.instance.callees.iter().zip(&solved.sites) {
            let Some(need) = needs.get(callee) else { continue };
            let (home, callee) =
                (names.def(need.function).module, instances.item_of(*callee).map(|(def, _)| names.def(def)));
            // Generic code calls whatever methods the values that it is passed have.
            let is_chosen = !solved.is_generic || names_a_function(code, *expr);
            if runs_alone || def.module != home && callee.is_some_and(|it| it.module == home) && is_chosen {
                errors.push(out_of_reach(names, need, *span));
            }
            let declaration = ends.get(ends.partition_point(|end| *end <= need.variable.span.start));
            if declaration.is_some_and(|end| span.start < *end) {
                errors.push(too_early(names, need, *span, "move this after the `let`, or the `let` before this"));
            }
        }
        if header.is_script() {
            errors.extend(before_assignment(instances, &graph, *caller, solved));
        }
    }
    errors.sort_by_key(|error| error.labels[0].span);
    errors.dedup_by_key(|error| error.labels[0].span);
    errors
}

/// Whether it is a function that captures one.
pub fn uses_script_variables(names: &dyn Names, instance: &Instance) -> bool {
    captured_variables(names, instance).next().is_some()
}

fn captured_variables(names: &dyn Names, instance: &Instance) -> impl Iterator<Item = Need> {
    let body = if let InstanceKind::Body(function, typed) = &instance.kind { Some((*function, typed)) } else { None };
    body.into_iter().flat_map(move |(function, typed)| {
        let variables = typed.body.code.locals.values().filter(|local| local.is_of_script());
        let captured = variables.filter(move |_| !names.header(function).is_script());
        captured.map(move |variable| Need { variable: variable.clone(), function })
    })
}

/// The calls in a script that may reach a `let x;` before it is assigned.
fn before_assignment(instances: &Instances, graph: &Graph, main: DefId, solved: &Solved) -> Vec<Diagnostic> {
    let Some(inferred) = instances.catalog.inferred(&mut instances.solver(), main) else { return Vec::new() };
    let mut callees: FxHashMap<ExprId, Vec<(InstanceId, Span)>> = FxHashMap::default();
    for (callee, (expr, span)) in solved.instance.callees.iter().zip(&solved.sites) {
        callees.entry(*expr).or_default().push((*callee, *span));
    }
    let (body, mut by_variable, mut errors) = (instances.catalog.names.body(main), FxHashMap::default(), Vec::new());
    for (expr, local) in &inferred.tables.before_assignment {
        let variable = body.code.locals[*local].span;
        let needs = by_variable.entry(variable).or_insert_with(|| graph.needs(|need| need.variable.span == variable));
        let early =
            callees.get(expr).into_iter().flatten().filter_map(|(callee, span)| Some((needs.get(callee)?, *span)));
        let help = "assign it on every path before this, or give it a first value";
        errors.extend(early.map(|(need, span)| too_early(instances.catalog.names, need, span, help)));
    }
    errors
}

impl Graph {
    fn of(instances: &Instances, roots: &[InstanceId]) -> Self {
        let mut graph = Self { reached: IndexMap::new(), callers: FxHashMap::default(), direct: Vec::new() };
        let mut pending = roots.to_vec();
        while let Some(id) = pending.pop() {
            let solved = instances.builder().table.solved(id);
            let Some(solved) = solved.filter(|_| !graph.reached.contains_key(&id)) else { continue };
            for callee in &solved.instance.callees {
                graph.callers.entry(*callee).or_default().push(id);
                pending.push(*callee);
            }
            graph.direct.extend(captured_variables(instances.catalog.names, &solved.instance).map(|need| (id, need)));
            graph.reached.insert(id, solved);
        }
        let place = |need: &Need| (Reverse(need.variable.span), instances.catalog.names.def(need.function).span);
        graph.direct.sort_by_key(|(_, need)| place(need));
        graph
    }

    /// For each instance, the last of the `wanted` variables that it reaches.
    fn needs(&self, wanted: impl Fn(&Need) -> bool) -> FxHashMap<InstanceId, &Need> {
        let mut needs = FxHashMap::default();
        for (user, need) in self.direct.iter().filter(|(_, need)| wanted(need)) {
            let mut pending = vec![*user];
            while let Some(id) = pending.pop() {
                needs.entry(id).or_insert_with(|| {
                    pending.extend(self.callers.get(&id).into_iter().flatten());
                    need
                });
            }
        }
        needs
    }
}

/// Where each statement of a script ends.
fn statement_ends(code: &dino_nir::Code, body: ExprId) -> Vec<u32> {
    let statements = |block: ExprId| match &code.exprs[block].kind {
        ExprKind::Block { statements, .. } => &statements[..],
        _ => &[],
    };
    let [Statement::Expr(written)] = statements(body) else { return Vec::new() };
    statements(*written).iter().map(|statement| code.end_of(statement)).collect()
}

fn names_a_function(code: &dino_nir::Code, expr: ExprId) -> bool {
    let named = if let ExprKind::Call { callee, .. } = code.exprs[expr].kind { callee } else { expr };
    matches!(code.exprs[named].kind, ExprKind::Functions { .. })
}

fn too_early(names: &dyn Names, Need { variable, function }: &Need, span: Span, help: &str) -> Diagnostic {
    let (name, function) = (variable.name, names.def(*function));
    Diagnostic::error(Code::Uninitialized, format!("`{}` is used before `{name}` has its value", function.name))
        .label(span, format!("this needs `{name}`"))
        .label(variable.span, "it is declared here")
        .label(function.span, format!("this captures `{name}`"))
        .help(help)
}

fn out_of_reach(names: &dyn Names, Need { variable, function }: &Need, span: Span) -> Diagnostic {
    let (name, function) = (variable.name, names.def(*function).name);
    Diagnostic::error(Code::CapturedVariable, format!("only the script can use `{function}`, which captures `{name}`"))
        .label(span, format!("this needs `{name}`"))
        .label(variable.span, "it has a value only once the script has run this")
        .help(format!("pass `{name}` as a parameter, or make it a constant, or a global of another module"))
}
