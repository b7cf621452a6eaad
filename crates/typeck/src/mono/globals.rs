//! The order in which globals are initialised.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dino_diagnostics::{Code, Diagnostic};
use dino_hir::InstanceId;
use dino_nir::{DefId, DefKind};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Key;
use crate::context::Infer;

/// An edge goes from an instance to one that its code mentions.
type Mentions = DiGraphMap<InstanceId, (), FxBuildHasher>;

impl Infer<'_> {
    /// The globals that the roots reach, each after those that its value reaches. Cycles are reported.
    pub(super) fn order_globals(&mut self, roots: &[InstanceId]) -> Vec<DefId> {
        let reached = self.mentions(roots.to_vec(), false);
        let globals: Vec<InstanceId> = reached.nodes().filter(|id| self.global_of(*id).is_some()).collect();
        let graph = self.mentions(globals, true);
        let components = kosaraju_scc(&graph);
        let component_of: FxHashMap<InstanceId, usize> =
            components.iter().enumerate().flat_map(|(index, ids)| ids.iter().map(move |id| (*id, index))).collect();
        let neighbours = |index: usize, direction| {
            let all = components[index].iter().flat_map(|id| graph.neighbors_directed(*id, direction));
            all.map(|other| component_of[&other]).filter(|other| *other != index).collect::<Vec<_>>()
        };
        let mut globals_in = Vec::new();
        for ids in &components {
            let mut globals: Vec<_> =
                ids.iter().filter_map(|id| Some((self.rank(self.global_of(*id)?), *id))).collect();
            globals.sort();
            if !globals.is_empty() && (ids.len() > 1 || graph.contains_edge(ids[0], ids[0])) {
                self.report_cycle(&globals.iter().map(|((.., def), _)| *def).collect::<Vec<_>>());
            }
            globals_in.push(globals.into_iter().map(|(rank, _)| rank).collect::<Vec<_>>());
        }
        // Functions have no globals and so sort first: a global is held back only by other globals.
        let mut awaited: Vec<usize> = (0..components.len()).map(|index| neighbours(index, Outgoing).len()).collect();
        let entry = |index: usize| Reverse((&globals_in[index], index));
        let mut ready: BinaryHeap<_> = (0..components.len()).filter(|index| awaited[*index] == 0).map(entry).collect();
        let mut order = Vec::new();
        while let Some(Reverse((globals, index))) = ready.pop() {
            order.extend(globals.iter().map(|(.., def)| *def));
            for user in neighbours(index, Incoming) {
                awaited[user] -= 1;
                ready.extend((awaited[user] == 0).then(|| entry(user)));
            }
        }
        order
    }

    fn mentions(&mut self, mut stack: Vec<InstanceId>, with_edges: bool) -> Mentions {
        let mut graph = Mentions::default();
        stack.iter().for_each(|id| _ = graph.add_node(*id));
        while let Some(id) = stack.pop() {
            for edge in &self.instances.record(id).callees {
                if !graph.contains_node(edge.callee) {
                    stack.push(graph.add_node(edge.callee));
                }
                if with_edges {
                    graph.add_edge(id, edge.callee, ());
                }
            }
        }
        graph
    }

    pub(super) fn global_of(&self, id: InstanceId) -> Option<DefId> {
        match self.instances.key(id) {
            Key::Item(def, terms, _) if terms.len() == 2 && self.names.def(*def).kind == DefKind::Global => Some(*def),
            _ => None,
        }
    }

    /// Ties go by package, module path, then position.
    fn rank(&self, global: DefId) -> (dino_nir::PkgId, String, u32, DefId) {
        let def = self.names.def(global);
        (global.package, self.names.unique_path(def.module), def.span.start, global)
    }

    pub fn report_cycle(&mut self, globals: &[DefId]) {
        let first = self.names.def(globals[0]);
        let mut diagnostic =
            Diagnostic::error(Code::CyclicDefinition, format!("the value of `{}` depends on itself", first.name))
                .label(first.span, "its value reaches code that mentions it")
                .help("give one global of the cycle a plain first value, and assign the real one in `main`");
        for other in globals[1..].iter().take(5) {
            diagnostic = diagnostic.label(self.names.def(*other).span, "this is in the same cycle");
        }
        self.diagnostics.push(diagnostic);
    }
}
