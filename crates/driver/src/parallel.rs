//! Work on all cores.

use std::sync::Once;
use std::thread::{Builder, Scope};

use rayon::prelude::*;

/// LLVM recurses over large functions, and cannot grow its stack.
const STACK_SIZE: usize = 64 << 20;

/// Must come before any stage uses rayon, which would otherwise start threads with small stacks.
pub fn start_threads() {
    static POOL: Once = Once::new();
    // This fails only if the host program has made the pool already, and then that one serves.
    POOL.call_once(|| _ = rayon::ThreadPoolBuilder::new().stack_size(STACK_SIZE).build_global());
}

/// Starts `work` on another thread, and gives a function that waits for its result.
pub fn spawn<'s, R: Send + 's>(scope: &'s Scope<'s, '_>, work: impl FnOnce() -> R + Send + 's) -> impl FnOnce() -> R {
    let thread = Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work).expect("a thread can be started");
    move || thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// The results are in the order of the items.
pub fn map<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync + Send) -> Vec<R> {
    start_threads();
    rayon::scope(|_| items.par_iter().with_max_len(1).map(work).collect())
}
