//! A block *dominates* another if every path from the entry to that one passes through it.

use smallvec::SmallVec;

pub type Predecessors = [SmallVec<[usize; 2]>];

/// The tree of dominators, numbered so that each block's descendants follow it.
pub struct Dominators {
    /// The nearest block that dominates each.
    pub parents: Vec<usize>,
    numbers: Vec<usize>,
    /// Of each block's subtree.
    sizes: Vec<usize>,
}

impl Dominators {
    /// One pass is enough, since an edge that leads backwards must go to a block that dominates its source.
    pub fn of(predecessors: &Predecessors) -> Result<Self, String> {
        let count = predecessors.len();
        let mut parents = vec![0; count];
        for block in 1..count {
            // From the last, so that the end of a long chain of tests climbs it only once.
            let earlier = predecessors[block].iter().rev().copied().filter(|&from| from < block);
            let shared = earlier.reduce(|mut a, mut b| {
                while a != b {
                    if a > b { a = parents[a] } else { b = parents[b] }
                }
                a
            });
            parents[block] = shared.ok_or_else(|| format!("no earlier block leads to b{block}"))?;
        }
        let mut sizes = vec![1; count];
        (1..count).rev().for_each(|block| sizes[parents[block]] += sizes[block]);
        let (mut numbers, mut next_child) = (vec![0; count], vec![1; count]);
        for block in 1..count {
            numbers[block] = next_child[parents[block]];
            next_child[parents[block]] += sizes[block];
            next_child[block] = numbers[block] + 1;
        }
        let dominators = Self { parents, numbers, sizes };
        for (head, sources) in predecessors.iter().enumerate() {
            if sources.iter().any(|&from| from >= head && !dominators.dominates(head, from)) {
                return Err(format!("the loop at b{head} has a second entrance"));
            }
        }
        Ok(dominators)
    }

    pub fn dominates(&self, above: usize, below: usize) -> bool {
        (self.numbers[above]..self.numbers[above] + self.sizes[above]).contains(&self.numbers[below])
    }
}
