//! Edits a project of several packages at random, and compares each incremental build with a clean one.

use std::fs;

use fastrand::Rng;

use crate::differential::{Bench, Build, Failure};
use crate::generate::{Kind, generate};
use crate::model::{Annotation, Expr, Function, Literal, Op, Program};
use crate::source;

/// How many programs the project holds.
const PROGRAMS: u64 = 2;

/// The first failure ends the run, and leaves both projects in the bench's folder.
pub fn try_edits(bench: &Bench, seed: u64, edits: u64) -> Result<(), Failure> {
    let project = Bench { folder: bench.folder.join("project"), ..bench.clone() };
    let (aside, mut rng) = (bench.folder.join("incremental"), Rng::with_seed(seed));
    let rename = |from, to| fs::rename(from, to).expect("the project can be moved");
    let first =
        (seed..seed + PROGRAMS).map(|seed| Program { family: seed, is_split: true, ..generate(Kind::Mixed, seed) });
    let mut history = vec![Vec::from_iter(first)];
    _ = fs::remove_dir_all(&bench.folder);
    project.test(&history[0], &Build::default())?;
    for number in 1..=edits {
        // Going back to an earlier text meets entries that the cache still holds.
        let mut programs =
            history[if rng.u8(..5) == 0 { rng.usize(..history.len()) } else { history.len() - 1 }].clone();
        edit(&mut programs[rng.usize(..PROGRAMS as usize)], &mut rng);
        let build = Build { release: number % 25 == 0, ..Build::default() };
        project.test(&programs, &build)?;
        let kept = fs::read(project.executable()).ok();
        // Debug information names the folder, so the clean build is made in the same one.
        rename(&project.folder, &aside);
        project.write(&source::project(&programs).files);
        if kept.is_none() || kept != fs::read(project.build(&build)?).ok() {
            let detail = format!("after edit {number}, the incremental build differs from the clean one");
            return Err(Failure { build, kind: "stale build".into(), detail });
        }
        _ = fs::remove_dir_all(&project.folder);
        rename(&aside, &project.folder);
        history.push(programs);
    }
    Ok(())
}

fn edit(program: &mut Program, rng: &mut Rng) {
    let function = rng.choice(program.reached_functions()).map(|id| &mut program.functions[id.0]);
    match (rng.u8(..10), function) {
        (0, Some(Function { annotation: annotation @ Annotation::Omitted, .. })) => *annotation = Annotation::Written,
        (1 | 2, Some(function)) => {
            let trace = Op::Print.statement([Expr::int(rng.i128(0..100))]);
            function.body = Expr::block(vec![trace], function.body.clone());
        }
        (3..6, Some(function)) => change_literals(&mut function.body, rng),
        (6, _) => program.globals.iter_mut().for_each(|(_, value)| change_literals(value, rng)),
        // Files come and go, and items move between packages.
        (7, _) if !program.is_split || rng.bool() => program.is_split = !program.is_split,
        // The same names then have other types, layouts and signatures.
        (8, _) => {
            *program = Program {
                seed: program.seed,
                family: program.family,
                is_split: true,
                ..generate(Kind::Mixed, rng.u64(..))
            }
        }
        _ => change_literals(&mut program.main, rng),
    }
}

/// Often keeps the length of the text.
fn change_literals(expr: &mut Expr, rng: &mut Rng) {
    if let Op::Literal(Literal::Int(number @ 2..8, _)) = &mut expr.op {
        *number = rng.i128(2..8);
    }
    // A tuple's index decides a type.
    let changed = if matches!(expr.op, Op::Position) { 1 } else { usize::MAX };
    expr.operands.iter_mut().take(changed).for_each(|operand| change_literals(operand, rng));
}
