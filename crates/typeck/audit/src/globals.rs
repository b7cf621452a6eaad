//! The order in which globals are initialised.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::rc::Rc;

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::{Instance, InstanceId};
use dino_nir::{DefId, Names};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::{DiGraphMap, NodeTrait};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Default)]
pub struct GlobalOrder {
    /// Each comes after those that its value reaches.
    pub globals: Vec<DefId>,
    pub cycles: Vec<Diagnostic>,
}

/// Of the globals that the roots reach. `instance` gives none for an instance that is to be left out.
pub fn order_globals(
    names: &dyn Names,
    roots: &[InstanceId],
    instance: &dyn Fn(InstanceId) -> Option<Rc<Instance>>,
) -> GlobalOrder {
    let callees =
        |id, visit: &mut dyn FnMut(_)| instance(id).iter().flat_map(|it| &it.callees).for_each(|it| visit(*it));
    let ranked = |id| instance(id)?.global(names).map(|def| (def.package, place_of_global(names, def), def));
    let defs = |ranked: Vec<(_, _, DefId)>| Vec::from_iter(ranked.into_iter().map(|(.., def)| def));
    let (globals, cycles) = in_order_of_initialization(roots, callees, ranked);
    let cycles = cycles.into_iter().map(|cycle| cyclic_globals(names, &defs(cycle))).collect();
    GlobalOrder { globals: defs(globals), cycles }
}

/// Ties go by package, and then by this: the module's path and the position in it.
pub fn place_of_global(names: &dyn Names, global: DefId) -> (String, u32) {
    let def = names.def(global);
    (names.unique_path(def.module), def.span.start)
}

/// The globals that `roots` reach in any graph of calls, and those of each cycle. `as_global` gives, for a global, what
/// stands for it and decides ties.
pub fn in_order_of_initialization<Node: NodeTrait, Global: Clone + Ord>(
    roots: &[Node],
    callees: impl Fn(Node, &mut dyn FnMut(Node)),
    as_global: impl Fn(Node) -> Option<Global>,
) -> (Vec<Global>, Vec<Vec<Global>>) {
    let mut graph = DiGraphMap::<Node, (), FxBuildHasher>::default();
    let mut globals = reach(roots, &callees, |_, _| {});
    globals.retain(|node| as_global(*node).is_some());
    globals.iter().for_each(|node| _ = graph.add_node(*node));
    reach(&globals, &callees, |from, to| _ = graph.add_edge(from, to, ()));
    let components = kosaraju_scc(&graph);
    let component_of: FxHashMap<Node, usize> =
        components.iter().enumerate().flat_map(|(index, ids)| ids.iter().map(move |id| (*id, index))).collect();
    let neighbours = |index: usize, direction| {
        let all = components[index].iter().flat_map(|id| graph.neighbors_directed(*id, direction));
        all.map(|other| component_of[&other]).filter(|other| *other != index).collect::<Vec<_>>()
    };
    let (mut order, mut cycles, mut globals_in) = (Vec::new(), Vec::new(), Vec::new());
    for ids in &components {
        let mut globals: Vec<_> = ids.iter().filter_map(|id| as_global(*id)).collect();
        globals.sort();
        if !globals.is_empty() && (ids.len() > 1 || graph.contains_edge(ids[0], ids[0])) {
            cycles.push(globals.clone());
        }
        globals_in.push(globals);
    }
    // Functions have no globals and so sort first: a global is held back only by other globals.
    let mut awaited: Vec<usize> = (0..components.len()).map(|index| neighbours(index, Outgoing).len()).collect();
    let entry = |index: usize| Reverse((&globals_in[index], index));
    let mut ready: BinaryHeap<_> = (0..components.len()).filter(|index| awaited[*index] == 0).map(entry).collect();
    while let Some(Reverse((globals, index))) = ready.pop() {
        order.extend_from_slice(globals);
        for user in neighbours(index, Incoming) {
            awaited[user] -= 1;
            ready.extend((awaited[user] == 0).then(|| entry(user)));
        }
    }
    (order, cycles)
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

/// Gives each node that is reached once, and shows each edge on the way.
fn reach<Node: NodeTrait>(
    roots: &[Node],
    callees: &impl Fn(Node, &mut dyn FnMut(Node)),
    mut see_edge: impl FnMut(Node, Node),
) -> Vec<Node> {
    let mut seen = FxHashSet::default();
    let mut reached = Vec::from_iter(roots.iter().copied().filter(|root| seen.insert(*root)));
    let mut next = 0;
    while let Some(&node) = reached.get(next) {
        callees(node, &mut |callee| {
            see_edge(node, callee);
            reached.extend(seen.insert(callee).then_some(callee));
        });
        next += 1;
    }
    reached
}
