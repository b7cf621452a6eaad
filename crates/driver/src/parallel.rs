//! Work on all cores.

use std::sync::Once;

use rayon::prelude::*;

/// LLVM recurses over large functions, and cannot grow its stack.
const STACK_SIZE: usize = 64 << 20;

/// Must come before any stage uses rayon, which would otherwise start threads with small stacks.
pub fn start_threads() {
    static POOL: Once = Once::new();
    // This fails only if the host program has made the pool already, and then that one serves.
    POOL.call_once(|| _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global());
}

/// Does `there` on another thread while this one does `here`, which may hold what cannot leave it.
pub fn beside<T: Send, H>(there: impl FnOnce() -> T + Send, here: impl FnOnce() -> H) -> (T, H) {
    start_threads();
    let mut outcome = None;
    let own = rayon::in_place_scope(|scope| {
        scope.spawn(|_| outcome = Some(there()));
        here()
    });
    (outcome.expect("a scope waits for its work"), own)
}

/// The items are started in their order, so the slowest should come first. The results are in that order too.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    start_threads();
    let numbered = items.iter().enumerate().par_bridge().map(|(index, item)| (index, work(item)));
    let mut results: Vec<_> = rayon::scope(|_| numbered.collect());
    results.sort_unstable_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
