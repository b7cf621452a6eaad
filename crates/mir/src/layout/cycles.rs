//! Finds the types that contain themselves, by Tarjan's algorithm on a graph that is discovered on demand.

use std::rc::Rc;

use dino_arena::deep;
use dino_hir::{Definition, Program, Ty, TyKind};
use dino_nir::{DefId, DefKind};
use rustc_hash::{FxHashMap, FxHashSet};

/// A definition met this often on one path grows its arguments without end, and counts as containing itself.
const MAX_REPEATS: usize = 256;

/// The types that one leads to. All the questions to one [`Cycles`] must give the same.
type Parts<'a> = &'a mut dyn FnMut(Ty) -> Vec<Ty>;

#[derive(Default)]
pub struct Cycles {
    states: FxHashMap<Ty, State>,
    stack: Vec<Ty>,
    /// The positions in `stack` of each definition's instances on the current path.
    on_path: FxHashMap<DefId, Vec<usize>>,
    /// The types that lead to an interface, which may hold anything, or to a type that is not followed to its end.
    open_ended: FxHashSet<Ty>,
    /// For each type that leads to ever larger ones, the definitions that come again and again there.
    growth: FxHashMap<Ty, Rc<[DefId]>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    /// At this position of the stack.
    Open(usize),
    Closed {
        cyclic: bool,
    },
}

impl Cycles {
    pub fn contains(&mut self, program: &dyn Program, ty: Ty, parts: Parts) -> bool {
        self.visit(program, ty, parts);
        self.states[&ty] == State::Closed { cyclic: true }
    }

    /// Of a type that [`Self::contains`] has been asked about.
    pub fn is_open_ended(&self, ty: Ty) -> bool {
        self.open_ended.contains(&ty)
    }

    pub fn has_met_growth(&self) -> bool {
        !self.growth.is_empty()
    }

    /// The lowest position of the stack that `ty` reaches.
    fn visit(&mut self, program: &dyn Program, ty: Ty, parts: Parts) -> Option<usize> {
        match self.states.get(&ty) {
            Some(&State::Open(position)) => return Some(position),
            Some(State::Closed { .. }) => return None,
            None => {}
        }
        let position = self.stack.len();
        self.stack.push(ty);
        self.states.insert(ty, State::Open(position));
        let lowest = deep(|| self.visit_parts(program, ty, position, parts));
        if lowest.is_some_and(|lowest| lowest < position) {
            return lowest;
        }
        let is_open_ended = self.open_ended.contains(&ty);
        for member in self.stack.drain(position..) {
            self.open_ended.extend(is_open_ended.then_some(member));
            self.states.insert(member, State::Closed { cyclic: lowest.is_some() });
        }
        None
    }

    fn visit_parts(&mut self, program: &dyn Program, ty: Ty, position: usize, parts_of: Parts) -> Option<usize> {
        let def = if let TyKind::Named(def, _) = program.kind(ty) { Some(def) } else { None };
        if let Some(path) = def.map(|def| self.on_path.entry(def).or_default()) {
            if let Some(&previous) = path.get(MAX_REPEATS - 1) {
                let repeating = self.on_path.iter().filter(|(_, path)| path.last() >= Some(&previous));
                self.growth.insert(ty, repeating.map(|(def, _)| *def).collect());
                self.open_ended.insert(ty);
                return self.start_of_growth(ty);
            }
            path.push(position);
        }
        let (parts, mut lowest) = (parts_of(ty), None);
        for &part in &parts {
            let (reached, start) = (self.visit(program, part, parts_of), self.start_of_growth(part));
            lowest = [lowest, reached, start].into_iter().flatten().min();
            if let Some(repeating) = self.growth.get(&part).cloned() {
                self.growth.insert(ty, repeating);
            }
            // A type that grows in two ways would double the work at each level.
            if start.is_some() {
                break;
            }
        }
        let is_interface = def.is_some_and(|def| program.names().def(def).kind == DefKind::Interface);
        if is_interface || parts.iter().any(|part| self.open_ended.contains(part)) {
            self.open_ended.insert(ty);
        }
        if let Some(path) = def.and_then(|def| self.on_path.get_mut(&def)) {
            path.pop();
        }
        lowest
    }

    /// The first position on the path of a definition that `ty` leads to ever larger forms of.
    fn start_of_growth(&self, ty: Ty) -> Option<usize> {
        self.growth.get(&ty)?.iter().filter_map(|def| self.on_path[def].first().copied()).min()
    }
}

/// The parts that are stored in a value, if no enum is boxed.
pub fn inline_parts(program: &dyn Program, ty: Ty) -> Vec<Ty> {
    parts(program, ty, false)
}

pub fn all_parts(program: &dyn Program, ty: Ty) -> Vec<Ty> {
    parts(program, ty, true)
}

fn parts(program: &dyn Program, ty: Ty, all: bool) -> Vec<Ty> {
    match program.kind(ty) {
        TyKind::Tuple(parts) | TyKind::Union(parts) => parts.to_vec(),
        TyKind::Record(fields) if all => fields.iter().map(|field| field.1).collect(),
        TyKind::Named(_, args) => match &*program.definition(ty) {
            Definition::Struct { is_value, fields } if *is_value || all => fields.iter().map(|it| it.1).collect(),
            Definition::Enum(variants) => variants.iter().flat_map(|it| &it.fields).map(|it| it.1).collect(),
            Definition::Primitive if all => args.to_vec(),
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
