//! Where a panic happens. The evaluator knows the expression, and only the text knows its line.

use std::collections::BTreeMap;

use super::Program;

/// Names an expression, uniquely in a finished program. Shrinking and erasing keep it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Site(pub u32);

/// For the operations of one program that can panic.
pub type Lines = BTreeMap<Site, usize>;

impl Program {
    pub fn number_sites(&mut self) {
        let mut count = 0;
        for body in self.functions.iter_mut().map(|function| &mut function.body).chain([&mut self.main]) {
            body.rewrite(&mut |expr| {
                count += 1;
                expr.site = Site(count);
            });
        }
    }
}
