//! What a body computes, as a graph of values that never change. Equal computations are one value.

use dino_arena::id;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::*;
use crate::passes::optimize::nest::Site;

id!(pub Value);

/// A value's operands have smaller ids than it, except for those that come round a loop.
#[derive(Default)]
pub struct Values {
    definitions: Vec<Definition>,
    known: FxHashMap<(Node, Scalar), Value>,
    /// The result of each statement that has one. For a guard it is the condition, and for a store the address.
    pub at: Vec<Vec<Option<Value>>>,
    /// What each store writes.
    pub stored: FxHashMap<Site, Value>,
    /// What each block branches or switches on.
    pub tested: Vec<Option<Value>>,
    /// The values that reach each `Join` or `Carried`, with the blocks that they come from. A `Carried` lists only
    /// those that come round.
    pub incoming: FxHashMap<Value, Vec<(usize, Value)>>,
    /// By the head of a loop, the variables that are live there with their values on the way in.
    pub on_entry: FxHashMap<usize, Vec<(LocalId, Value)>>,
    /// The locals that are assigned once, by their values, each with its block.
    pub holders: FxHashMap<Value, SmallVec<[(LocalId, usize); 1]>>,
}

#[derive(Clone, Copy)]
pub struct Definition {
    pub node: Node,
    pub scalar: Scalar,
    /// The first block in which it is decided. It is the same in every round of a loop whose head comes later.
    pub birth: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(Constant),
    /// Such as a parameter, or the result of a call.
    Unknown(Holds),
    /// A variable where paths meet.
    Join,
    /// A variable at the head of a loop that assigns it.
    Carried {
        variable: LocalId,
        first: Value,
    },
    /// The signed sum, difference or product, which is not used if it overflows.
    Exact(BinaryOp, Value, Value),
    Overflowed {
        op: BinaryOp,
        signed: bool,
        left: Value,
        right: Value,
    },
    Unary(UnaryOp, Value),
    Binary(BinaryOp, Value, Value),
    Compare(Comparison, Value, Value),
    Convert(Conversion, Value),
    Select(Value, Value, Value),
    IsShared(Value),
    Offset {
        base: Value,
        index: Value,
        stride: u32,
    },
    /// `state` stands for the last write that may have changed its class of memory.
    Load {
        base: Value,
        offset: u32,
        alias: Alias,
        holds: Holds,
        state: Value,
    },
}

impl Values {
    pub fn with_capacity(count: usize) -> Self {
        let mut values = Self::default();
        values.definitions.reserve(count);
        values.known.reserve(count);
        values.holders.reserve(count);
        values
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = Value> + use<> {
        (0..self.definitions.len() as u32).map(Value)
    }

    pub fn of(&self, site: Site) -> Option<Value> {
        self.at[site.block][site.index]
    }

    /// A value that equals no other.
    pub fn fresh(&mut self, node: Node, scalar: Scalar, birth: usize) -> Value {
        self.definitions.push(Definition { node, scalar, birth });
        Value(self.definitions.len() as u32 - 1)
    }

    /// The one value that `node` computes.
    pub fn computed(&mut self, node: Node, scalar: Scalar) -> Value {
        if let Some(&value) = self.known.get(&(node, scalar)) {
            return value;
        }
        let birth = node.operands().into_iter().map(|operand| self[operand].birth).max().unwrap_or(0);
        let value = self.fresh(node, scalar, birth);
        self.known.insert((node, scalar), value);
        value
    }
}

impl std::ops::Index<Value> for Values {
    type Output = Definition;

    fn index(&self, value: Value) -> &Definition {
        &self.definitions[value.0 as usize]
    }
}

impl Node {
    pub fn operands(self) -> SmallVec<[Value; 3]> {
        match self {
            Self::Constant(_) | Self::Unknown(_) | Self::Join | Self::Carried { .. } => SmallVec::new(),
            Self::Unary(_, a) | Self::Convert(_, a) | Self::IsShared(a) => smallvec![a],
            Self::Exact(_, a, b)
            | Self::Binary(_, a, b)
            | Self::Compare(_, a, b)
            | Self::Overflowed { left: a, right: b, .. }
            | Self::Offset { base: a, index: b, .. }
            | Self::Load { base: a, state: b, .. } => smallvec![a, b],
            Self::Select(a, b, c) => smallvec![a, b, c],
        }
    }
}
