//! The order in which globals are initialised.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Instance, InstanceId};
use dino_nir::{DefId, Names, PkgId};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

#[derive(Default)]
pub struct GlobalOrder {
    /// Each comes after those that its value reaches.
    pub globals: Vec<DefId>,
    pub cycles: Vec<Diagnostic>,
}

/// An edge goes from an instance to one that its code mentions.
type Mentions = DiGraphMap<InstanceId, (), FxBuildHasher>;

/// Of the globals that the roots reach. `instance` gives none for an instance that is to be left out.
pub fn order_globals(
    names: &dyn Names,
    roots: &[InstanceId],
    instance: &dyn Fn(InstanceId) -> Option<Rc<Instance>>,
) -> GlobalOrder {
    let global_of = |id| instance(id)?.global(names);
    let reached = mentions(roots.to_vec(), false, instance);
    let graph = mentions(reached.nodes().filter(|id| global_of(*id).is_some()).collect(), true, instance);
    let components = kosaraju_scc(&graph);
    let component_of: FxHashMap<InstanceId, usize> =
        components.iter().enumerate().flat_map(|(index, ids)| ids.iter().map(move |id| (*id, index))).collect();
    let neighbours = |index: usize, direction| {
        let all = components[index].iter().flat_map(|id| graph.neighbors_directed(*id, direction));
        all.map(|other| component_of[&other]).filter(|other| *other != index).collect::<Vec<_>>()
    };
    let (mut order, mut globals_in) = (GlobalOrder::default(), Vec::new());
    for ids in &components {
        let mut globals: Vec<_> = ids.iter().filter_map(|id| Some(rank(names, global_of(*id)?))).collect();
        globals.sort();
        if !globals.is_empty() && (ids.len() > 1 || graph.contains_edge(ids[0], ids[0])) {
            order.cycles.push(cyclic_globals(names, &globals.iter().map(|(.., def)| *def).collect::<Vec<_>>()));
        }
        globals_in.push(globals);
    }
    // Functions have no globals and so sort first: a global is held back only by other globals.
    let mut awaited: Vec<usize> = (0..components.len()).map(|index| neighbours(index, Outgoing).len()).collect();
    let entry = |index: usize| Reverse((&globals_in[index], index));
    let mut ready: BinaryHeap<_> = (0..components.len()).filter(|index| awaited[*index] == 0).map(entry).collect();
    while let Some(Reverse((globals, index))) = ready.pop() {
        order.globals.extend(globals.iter().map(|(.., def)| *def));
        for user in neighbours(index, Incoming) {
            awaited[user] -= 1;
            ready.extend((awaited[user] == 0).then(|| entry(user)));
        }
    }
    order
}

pub fn cyclic_globals(names: &dyn Names, globals: &[DefId]) -> Diagnostic {
    let first = names.def(globals[0]);
    let diagnostic =
        Diagnostic::error(Code::CyclicDefinition, format!("the value of `{}` depends on itself", first.name))
            .label(first.span, "its value reaches code that mentions it")
            .help("give one global of the cycle a plain first value, and assign the real one in `main`");
    let others = globals[1..].iter().take(5);
    others.fold(diagnostic, |diagnostic, other| diagnostic.label(names.def(*other).span, "this is in the same cycle"))
}

fn mentions(
    mut stack: Vec<InstanceId>,
    with_edges: bool,
    instance: &dyn Fn(InstanceId) -> Option<Rc<Instance>>,
) -> Mentions {
    let mut graph = Mentions::default();
    stack.iter().for_each(|id| _ = graph.add_node(*id));
    while let Some(id) = stack.pop() {
        for callee in instance(id).iter().flat_map(|instance| &instance.callees) {
            if !graph.contains_node(*callee) {
                stack.push(graph.add_node(*callee));
            }
            if with_edges {
                graph.add_edge(id, *callee, ());
            }
        }
    }
    graph
}

/// Ties go by package, module path, then position.
fn rank(names: &dyn Names, global: DefId) -> (PkgId, String, u32, DefId) {
    let def = names.def(global);
    (global.package, names.unique_path(def.module), def.span.start, global)
}
