//! The constraints that wait, in a stack of frames: one for each thing that is being solved.
//!
//! Asking for a thing that is unfinished merges every frame above it into its own. That is the path-based search for
//! strongly connected components, run as the calls are discovered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dino_arena::id;
use dino_nir::DefId;
use dino_types::{Store, Term};

use crate::messages::Clue;
use crate::{Constraint, ConstraintId, Failure, Order, ParamValues, Site, Tier};

id! {
    /// Later frames have larger ids.
    pub FrameId
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// The types written in a header, or a question that leaves nothing behind.
    Header,
    /// The bodies of a group of items, for every use.
    Definition,
    /// What a generic function's requirements say about a call whose types are partly known.
    Probe,
    /// One instance, to the end.
    Ground,
}

pub struct Agenda {
    frames: Vec<Frame>,
    frames_opened: u32,
    merges: u64,
    slots: Vec<Slot>,
    shuffler: Option<fastrand::Rng>,
}

/// A frame owns the nodes and constraints made since it was opened, and nothing older refers to them.
pub struct Frame {
    pub id: FrameId,
    pub purpose: Purpose,
    /// Other frames have been merged into it, or it has asked for itself.
    pub recursive: bool,
    pub passes: u32,
    pub sites: Vec<Site>,
    pub failures: Vec<Failure>,
    pub clues: Vec<Clue>,
    /// The function that is instantiated, with the constants passed to it.
    pub(crate) subject: Option<(DefId, ParamValues)>,
    /// A tuple is indexed by a parameter whose constants `subject` lacks.
    pub(crate) needs_constants: bool,
    /// The nearest frame, from this one down, that is no probe or is asked on the side. No probe shares an older one.
    pub(crate) context: FrameId,
    /// It tries a guess on a copy of constraints, or answers one that does.
    pub(crate) is_foresight: bool,
    first_node: usize,
    first_constraint: usize,
    awake: Vec<ConstraintId>,
    guesses: BinaryHeap<Reverse<(Tier, Order, ConstraintId)>>,
}

#[derive(Default)]
struct Slot {
    /// Absent once it is done, and while it runs.
    constraint: Option<Constraint>,
    awake: bool,
    /// The tier at which it is among the frame's guesses.
    tier: Option<Tier>,
    /// It is connected to a generic parameter, so it takes no guess until the function is used.
    frozen: bool,
    /// It runs again only for its guess.
    postponed: bool,
}

const IN_A_FRAME: &str = "types are only solved inside a frame";

impl Agenda {
    /// Whether the frame is on top, and has not been merged into an older one.
    pub fn is_root(&self, id: FrameId) -> bool {
        self.frames.last().is_some_and(|frame| frame.id == id)
    }

    pub fn top(&self) -> &Frame {
        self.frames.last().expect(IN_A_FRAME)
    }

    pub fn top_mut(&mut self) -> &mut Frame {
        self.frames.last_mut().expect(IN_A_FRAME)
    }

    /// The top frame's constraints that are not done.
    pub fn pending(&self) -> impl Iterator<Item = (ConstraintId, &Constraint)> {
        let first = self.top().first_constraint;
        let slots = (first as u32..).zip(&self.slots[first..]);
        slots.filter_map(|(id, slot)| Some((ConstraintId(id), slot.constraint.as_ref()?)))
    }

    /// The top frame's variables.
    pub fn variables(&self, store: &Store) -> Vec<Term> {
        store.variables_since(self.top().first_node)
    }

    /// Has the guesses of the top frame be taken item by item, in the order of `rank`.
    pub fn rank_items(&mut self, rank: impl Fn(DefId) -> u32) {
        let first = self.top().first_constraint;
        let guesses = (first as u32..).zip(&mut self.slots[first..]).filter_map(|(id, slot)| {
            let at = &mut slot.constraint.as_mut()?.at;
            at.order.0 = rank(at.item);
            Some(Reverse((slot.tier?, at.order, ConstraintId(id))))
        });
        self.top_mut().guesses = guesses.collect();
    }

    /// Joins everything that began after `id` to the group that `id` is in.
    pub fn merge(&mut self, store: &mut Store, id: FrameId) {
        self.collect_woken(store);
        while let Some(mut inner) = self.frames.pop_if(|frame| frame.id > id) {
            self.merges += 1;
            let outer = self.top_mut();
            absorb(&mut outer.awake, inner.awake);
            absorb(&mut outer.sites, inner.sites);
            absorb(&mut outer.clues, inner.clues);
            outer.failures.append(&mut inner.failures);
            outer.guesses.append(&mut inner.guesses);
        }
        self.top_mut().recursive = true;
    }

    pub(crate) fn new(shuffle_seed: Option<u64>) -> Self {
        let shuffler = shuffle_seed.map(fastrand::Rng::with_seed);
        Self { frames: Vec::new(), frames_opened: 0, merges: 0, slots: Vec::new(), shuffler }
    }

    pub(crate) fn open(&mut self, store: &mut Store, purpose: Purpose) -> FrameId {
        self.collect_woken(store);
        let id = FrameId(self.frames_opened);
        self.frames_opened += 1;
        let inherited = self.frames.last().filter(|_| purpose == Purpose::Probe).map(|frame| frame.context);
        self.frames.push(Frame {
            id,
            purpose,
            recursive: false,
            passes: 0,
            sites: Vec::new(),
            failures: Vec::new(),
            clues: Vec::new(),
            subject: None,
            needs_constants: false,
            context: inherited.unwrap_or(id),
            is_foresight: false,
            first_node: store.node_count(),
            first_constraint: self.slots.len(),
            awake: Vec::new(),
            guesses: BinaryHeap::new(),
        });
        id
    }

    /// Removes the top frame with its nodes and constraints.
    pub(crate) fn close(&mut self, store: &mut Store) -> Frame {
        let frame = self.frames.pop().expect("a frame is closed by whoever opened it");
        drop(store.take_woken());
        store.truncate(frame.first_node);
        self.slots.truncate(frame.first_constraint);
        frame
    }

    /// Changes whenever frames are merged.
    pub(crate) fn merges(&self) -> u64 {
        self.merges
    }

    /// The pending constraints that sleep on a resolved variable, but for the one that is running.
    pub(crate) fn sleepers<'a>(
        &'a self,
        store: &'a Store,
        var: Term,
    ) -> impl Iterator<Item = (ConstraintId, &'a Constraint)> {
        let ids = store.sleepers(var).iter();
        ids.filter_map(|id| Some((*id, self.slots.get(id.0 as usize)?.constraint.as_ref()?)))
    }

    /// A place for a constraint that has to wait.
    pub(crate) fn add_slot(&mut self) -> ConstraintId {
        self.slots.push(Slot::default());
        ConstraintId(self.slots.len() as u32 - 1)
    }

    /// Takes a constraint out to run it. It is done unless it is put back.
    pub(crate) fn take(&mut self, id: ConstraintId) -> Option<Constraint> {
        self.slot(id).constraint.take()
    }

    /// Has a constraint wait, with a guess to offer at `tier`.
    pub(crate) fn put_back(&mut self, id: ConstraintId, constraint: Constraint, tier: Option<Tier>) {
        if let Some(tier) = tier.filter(|tier| self.tier_of(id) != Some(*tier)) {
            self.top_mut().guesses.push(Reverse((tier, constraint.at.order, id)));
        }
        let slot = self.slot(id);
        (slot.tier, slot.constraint, slot.postponed) = (tier, Some(constraint), false);
    }

    pub(crate) fn postpone(&mut self, id: ConstraintId) {
        let slot = self.slot(id);
        slot.postponed = !slot.frozen;
    }

    pub(crate) fn tier_of(&self, id: ConstraintId) -> Option<Tier> {
        self.slots[id.0 as usize].tier
    }

    pub(crate) fn is_frozen(&self, id: ConstraintId) -> bool {
        self.slots[id.0 as usize].frozen
    }

    pub(crate) fn freeze(&mut self, id: ConstraintId) {
        let slot = self.slot(id);
        (slot.frozen, slot.postponed) = (true, false);
    }

    /// All that is awake, in the order in which to run it.
    pub(crate) fn take_awake(&mut self, store: &mut Store) -> Vec<ConstraintId> {
        self.collect_woken(store);
        let mut awake = std::mem::take(&mut self.top_mut().awake);
        match &mut self.shuffler {
            Some(random) => random.shuffle(&mut awake),
            None => awake.sort_unstable(),
        }
        awake
    }

    /// As [`Agenda::take`], for one of [`Agenda::take_awake`]: from now on it can be woken again.
    pub(crate) fn take_woken(&mut self, id: ConstraintId) -> Option<Constraint> {
        self.slot(id).awake = false;
        self.take(id)
    }

    /// The tier of the next guess, which may turn out to need a later one.
    pub(crate) fn next_tier(&mut self) -> Option<Tier> {
        loop {
            let Reverse((tier, _, id)) = *self.top().guesses.peek()?;
            let slot = self.slot(id);
            if slot.constraint.is_some() && slot.tier == Some(tier) && !slot.frozen {
                return Some(tier);
            }
            self.top_mut().guesses.pop();
        }
    }

    /// As [`Agenda::take`], for the constraint whose tier [`Agenda::next_tier`] has just given.
    pub(crate) fn take_guesser(&mut self) -> Option<(ConstraintId, Constraint)> {
        let Reverse((_, _, id)) = self.top_mut().guesses.pop()?;
        self.slot(id).tier = None;
        Some((id, self.take(id)?))
    }

    fn collect_woken(&mut self, store: &mut Store) {
        let Some(frame) = self.frames.last_mut() else { return };
        for id in store.take_woken() {
            if let Some(slot) = self.slots.get_mut(id.0 as usize).filter(|slot| !slot.awake && !slot.postponed) {
                slot.awake = true;
                frame.awake.push(id);
            }
        }
    }

    fn slot(&mut self, id: ConstraintId) -> &mut Slot {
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
