//! Builds and drops many complete binary trees while one of depth SIZE stays alive.

struct Tree {
    left: Option<Box<Tree>>,
    right: Option<Box<Tree>>,
}

fn grow(depth: u32) -> Box<Tree> {
    let child = || (depth > 0).then(|| grow(depth - 1));
    Box::new(Tree { left: child(), right: child() })
}

fn count(tree: &Tree) -> u64 {
    1 + tree.left.as_deref().map_or(0, count) + tree.right.as_deref().map_or(0, count)
}

fn main() {
    let deepest: u32 = std::env::args().nth(1).unwrap().parse().unwrap();
    let kept = grow(deepest);
    for depth in (4..=deepest).step_by(4) {
        let trees = 8u64 << (deepest - depth);
        let nodes: u64 = (0..trees).map(|_| count(&grow(depth))).sum();
        println!("depth {depth} trees {trees} nodes {nodes}");
    }
    println!("kept {}", count(&kept));
}
