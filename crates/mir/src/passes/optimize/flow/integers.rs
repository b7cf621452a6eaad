//! Makes the graph of all the integers and `Bool`s of the functions that are followed.

use rustc_hash::FxHashMap;

use super::graph::{Graph, Node};
use super::locals::Walk;
use super::pointers::Pointers;
use super::regions::{Part, Region};
use super::solver;
use crate::ir::*;
use crate::module::Module;
use crate::passes::lists::Lists;
use crate::passes::optimize::nest::Site;
use crate::passes::optimize::ranges::Interval;

/// What the walks over the bodies share.
pub struct Integers<'a> {
    pub graph: Graph,
    pub pointers: &'a Pointers,
    /// For each function, its parameters and then its results. Those that are no integers have none.
    pub ends: Vec<Vec<Option<Node>>>,
    cells: FxHashMap<(Region, Part), Node>,
}

/// What is asked about one function.
#[derive(Clone, Copy)]
pub enum Subject {
    /// A parameter, or the result of a call.
    Local(LocalId),
    Load(Site),
    /// The condition of the `Select` there.
    Choice(Site),
    /// Whether the operation there overflows.
    Overflow(Site),
    /// What the block branches or switches on.
    Test(usize),
}

pub struct Findings {
    /// For each function that is followed.
    asked: Vec<Vec<(Subject, Node)>>,
    solved: Graph,
}

impl Findings {
    /// The function at that position in [`Pointers::functions`]. There are none about code that is never reached.
    pub fn about(&self, position: usize) -> impl Iterator<Item = (Subject, Interval)> {
        self.asked[position].iter().filter_map(|&(subject, node)| Some((subject, self.solved.value(node)?)))
    }
}

impl<'a> Integers<'a> {
    /// `live` has the [live integers](super::locals::live_integers) of each routine.
    pub fn solve(module: &Module, pointers: &'a Pointers, live: Vec<Lists<LocalId>>) -> Findings {
        let mut integers = Self { graph: Graph::default(), pointers, ends: Vec::new(), cells: FxHashMap::default() };
        let indices = Vec::from_iter(pointers.functions.keys().filter_map(|it| module.routines.get_index_of(it)));
        indices.iter().for_each(|&index| integers.declare(&module.routines[index].function));
        let walk = |(at, &index): (usize, &usize)| {
            Walk::run(&mut integers, at, &module.routines[index].function, &live[index])
        };
        let asked = indices.iter().enumerate().map(walk).collect();
        drop(live);
        solver::solve(&mut integers.graph);
        Findings { asked, solved: integers.graph }
    }

    pub fn unknown(&mut self, scalar: Scalar, holds: Holds) -> Node {
        self.graph.given(scalar, Interval::held(scalar, holds))
    }

    /// All that is stored in that place. Absent if that is not known.
    ///
    /// An element of a new buffer is never read before it is written, so it adds nothing.
    pub fn cell(&mut self, locals: &[Region], memory: Memory, scalar: Scalar) -> Option<Node> {
        let (region, graph) = (self.pointers.region(locals, memory.base)?, &mut self.graph);
        let cell = self.cells.entry((region, Part::of(memory.alias, memory.offset, scalar)?)).or_insert_with(|| {
            let cell = graph.junction(scalar, true);
            if let Some(initial) = self.pointers.traits(region).initial {
                let initial = graph.given(scalar, initial.clipped(Interval::of_type(scalar)));
                graph.connect(initial, initial, cell);
            }
            cell
        });
        Some(*cell)
    }

    fn declare(&mut self, Function { symbol, signature, params_hold, .. }: &Function) {
        let mut ends = Vec::new();
        for (index, &scalar) in signature.params.iter().chain(&signature.results).enumerate() {
            let end = is_followed(scalar).then(|| self.graph.junction(scalar, true));
            if let Some(end) = end.filter(|_| index < signature.params.len() && self.pointers.open.contains(symbol)) {
                let any = self.unknown(scalar, params_hold.get(index).copied().unwrap_or_default());
                self.graph.connect(any, any, end);
            }
            ends.push(end);
        }
        self.ends.push(ends);
    }
}

pub fn is_followed(scalar: Scalar) -> bool {
    scalar.is_integer() || scalar == Scalar::Bool
}
