//! The text of a [`Section`], and the functions that it calls.

use crate::model::Section;

/// A module of the package `base`. Each result goes with its number, since any thread may have made it.
pub const FUNCTIONS: &str = r#"
use std::parallel::{self, Channel, Counter};

pub fn dealt<T>(count: int, work: fn(int) -> T) -> [T] {
    let next = Counter::new(0);
    in_order(parallel::run(3, |_| {
        let results = [];
        while let number = next.fetch_add(1), number < count { results.push((number, work(number))); }
        results
    }))
}

pub fn piped<T, U>(count: int, produce: fn(int) -> T, consume: fn(T) -> U) -> [U] {
    let (items, received): (Channel<(int, T)>, Counter) = (Channel::new(2), Counter::new(0));
    let parts = parallel::run(3, |thread| {
        let results: [(int, U)] = [];
        if thread == 0 {
            for number in 0..count { items.send((number, produce(number))); }
            items.close();
        } else {
            for (number, item) in items { results.push((number, consume(item))); received.fetch_add(1); }
        }
        results
    });
    assert_eq(received.get(), count);
    in_order(parts)
}

fn in_order<T>(parts: [[(int, T)]]) -> [T] {
    let results = parts.flat_map(|part| part);
    results.sort_by_key(|result| result.0);
    results.map(|result| result.1)
}
"#;

/// A panic of a method points at its name, and so `mark` stands there.
pub fn text(section: Section, operands: &[String], mark: &str) -> String {
    let function = |path: &str| format!("{path}({})", operands.join(", "));
    let method = |name: &str, more: &str| format!("{}.{mark}{name}({}{more})", operands[0], operands[1..].join(", "));
    match section {
        Section::Map => method("par_map", ""),
        Section::Filter => method("par_filter", ""),
        Section::Reduce => method("par_reduce", ", |left, right| { left.extend(right); left }"),
        Section::Sort => method("par_sort", ""),
        Section::SortByKey => method("par_sort_by_key", ""),
        Section::Join => function("std::parallel::join"),
        Section::Run => function("std::parallel::run"),
        Section::Dealt => function("threads::dealt"),
        Section::Piped => function("threads::piped"),
    }
}
