//! Finds the variables that are only ever given one value, directly or by copies of others.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub struct Agreement<Variable, Value> {
    given: Vec<(Variable, Option<Value>)>,
    copies: FxHashMap<Variable, Vec<Variable>>,
}

impl<Variable, Value> Default for Agreement<Variable, Value> {
    fn default() -> Self {
        Self { given: Vec::new(), copies: FxHashMap::default() }
    }
}

impl<Variable: Copy + Eq + Hash, Value: Copy + Eq> Agreement<Variable, Value> {
    /// `value` is absent if it can be any.
    pub fn give(&mut self, variable: Variable, value: Option<Value>) {
        self.given.push((variable, value));
    }

    pub fn copy(&mut self, from: Variable, to: Variable) {
        self.copies.entry(from).or_default().push(to);
    }

    /// A variable's answer changes at most twice, and the last does not depend on the order.
    pub fn solve(mut self) -> FxHashMap<Variable, Value> {
        let mut values = FxHashMap::default();
        while let Some((variable, given)) = self.given.pop() {
            let value = given.filter(|_| values.get(&variable).is_none_or(|&known| known == given));
            if values.insert(variable, value) != Some(value) {
                self.given.extend(self.copies.get(&variable).into_iter().flatten().map(|&to| (to, value)));
            }
        }
        values.into_iter().filter_map(|(variable, value)| Some((variable, value?))).collect()
    }
}
