//! The stack of things being solved. Asking for one that is unfinished merges everything above it into it, which is
//! the path-based search for strongly connected components, run as the calls are discovered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dino_arena::id;
use dino_nir::DefId;

use super::probe::ProbeKey;
use super::{Constraint, ConstraintId, Failure, Order, ParamValues, Site, Tier};
use crate::context::Infer;
use crate::items::Member;

id! {
    /// Later frames have larger ids.
    pub FrameId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The types written in a header.
    Header,
    /// The bodies of a group of items, for every use.
    Definition,
    /// What a generic function's requirements say about a call whose types are partly known.
    Probe,
    /// One instance, to the end.
    Ground,
}

/// A frame owns the nodes and constraints made since it was opened, and nothing older refers to them.
pub struct Frame {
    pub id: FrameId,
    pub purpose: Purpose,
    /// The nearest frame, from this one down, that is no probe.
    pub context: FrameId,
    pub first_node: usize,
    pub first_constraint: usize,
    pub awake: Vec<ConstraintId>,
    pub guesses: BinaryHeap<Reverse<(Tier, Order, ConstraintId)>>,
    pub passes: u32,
    pub members: Vec<Member>,
    pub probes: Vec<ProbeKey>,
    pub recursive: bool,
    pub sites: Vec<Site>,
    pub failures: Vec<Failure>,
    /// The function that is instantiated, with the constants passed to it.
    pub subject: Option<(DefId, ParamValues)>,
    /// A tuple is indexed by a parameter whose constants `subject` lacks.
    pub needs_constants: bool,
}

pub struct Slot {
    /// Absent once it is done, and while it runs.
    pub constraint: Option<Constraint>,
    pub awake: bool,
    /// The tier at which it is among the frame's guesses.
    pub tier: Option<Tier>,
    /// It is connected to a generic parameter, so it takes no guess until the function is used.
    pub frozen: bool,
}

impl Infer<'_> {
    pub fn open_frame(&mut self, purpose: Purpose) -> FrameId {
        self.collect_woken();
        let id = FrameId(self.frames_opened);
        self.frames_opened += 1;
        let inherited = self.frames.last().filter(|_| purpose == Purpose::Probe).map(|frame| frame.context);
        self.frames.push(Frame {
            id,
            purpose,
            context: inherited.unwrap_or(id),
            first_node: self.store.node_count(),
            first_constraint: self.slots.len(),
            awake: Vec::new(),
            guesses: BinaryHeap::new(),
            passes: 0,
            members: Vec::new(),
            probes: Vec::new(),
            recursive: false,
            sites: Vec::new(),
            failures: Vec::new(),
            subject: None,
            needs_constants: false,
        });
        id
    }

    /// Whether the frame is on top, and has not been merged into an older one.
    pub fn is_root(&self, id: FrameId) -> bool {
        self.frames.last().is_some_and(|frame| frame.id == id)
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("types are only solved inside a frame")
    }

    /// Joins everything that began after `id` to the group that `id` is in.
    pub fn merge_frames(&mut self, id: FrameId) {
        self.collect_woken();
        while let Some(mut inner) = self.frames.pop_if(|frame| frame.id > id) {
            self.merges += 1;
            let outer = self.frame();
            absorb(&mut outer.awake, inner.awake);
            absorb(&mut outer.members, inner.members);
            absorb(&mut outer.probes, inner.probes);
            absorb(&mut outer.sites, inner.sites);
            outer.failures.append(&mut inner.failures);
            outer.guesses.append(&mut inner.guesses);
        }
        self.frame().recursive = true;
    }

    /// Removes the top frame with its nodes and constraints.
    pub fn close_frame(&mut self) -> Frame {
        let frame = self.frames.pop().expect("a frame is closed by whoever opened it");
        self.store.woken.clear();
        self.store.truncate(frame.first_node);
        self.slots.truncate(frame.first_constraint);
        for key in &frame.probes {
            self.probes.unfinished.remove(key);
        }
        frame
    }

    /// The top frame's constraints that are not done.
    pub fn pending(&self) -> impl Iterator<Item = (ConstraintId, &Constraint)> {
        let first = self.frames.last().map_or(0, |frame| frame.first_constraint);
        let slots = (first as u32..).zip(&self.slots[first..]);
        slots.filter_map(|(id, slot)| Some((ConstraintId(id), slot.constraint.as_ref()?)))
    }

    pub fn slot(&mut self, id: ConstraintId) -> &mut Slot {
        &mut self.slots[id.0 as usize]
    }
}

/// Moves the shorter list into the longer, so that a long chain of merges stays linear.
fn absorb<T>(outer: &mut Vec<T>, mut inner: Vec<T>) {
    if inner.len() > outer.len() {
        std::mem::swap(outer, &mut inner);
    }
    outer.append(&mut inner);
}
