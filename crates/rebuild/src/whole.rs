//! The code of a release build. MIR keeps and walks that itself, and the graph tells it which instances still hold.

use dino_diagnostics::Diagnostic;
use dino_hir::InstanceId;
use dino_mir::{Failure, History, Piece, Relowered, Request, Roots, Symbol};
use dino_typeck::Instances;
use rustc_hash::FxHashSet;

use crate::encoding::Fingerprint;
use crate::graph::{Graph, Lowered};
use crate::start::Start;
use crate::{Calls, Revision, StartOver};

pub struct WholeProgram {
    pub lowered: dino_mir::Lowered,
    /// How many of its instances this build had to lower.
    pub fresh: usize,
}

/// All the units of a release build, or the errors that lowering has found.
pub fn whole_program(
    revision: &mut Revision,
    calls: &Calls,
    instances: &Instances,
    request: &Request,
) -> Result<Result<WholeProgram, Vec<Diagnostic>>, StartOver> {
    let start = Start::of(revision, calls, instances, request.roots)?;
    let lower = |revision: &mut Revision, roots: Roots| {
        let history = &mut Edits { graph: &mut revision.graph, instances, start: start.id };
        dino_mir::lower_again(instances, &Request { roots, ..*request }, revision.code.take(), history)
    };
    let outcome = match revision.graph.has_code(start.id) {
        true => lower(revision, request.roots),
        false => start.renew(revision, instances, request.roots, lower)?,
    };
    let Relowered { lowered, kept, fresh } = match outcome {
        Ok(relowered) => relowered,
        Err(Failure::Errors(errors)) => return Ok(Err(errors)),
        Err(Failure::Outdated(reason)) => return Err(StartOver(reason)),
    };
    let program = WholeProgram { lowered, fresh: fresh.keys().filter(|piece| **piece != Piece::Entry).count() };
    let kept = match kept {
        Ok(kept) => kept,
        Err(reason) => return revision.require_whole(reason).map(|()| Ok(program)),
    };
    let Revision { graph, files, code, .. } = revision;
    for (piece, read) in fresh {
        let node = match piece {
            Piece::Instance(instance) => graph.renew(files, instances, instance),
            Piece::Entry => graph.nodes.entry(start.id).or_default(),
        };
        // What was lowered by one plan may have been kept by the other.
        let mut all = node.code.take().map(|code| code.files.into_vec()).unwrap_or_default();
        all.extend(read.into_iter().filter_map(|file| files.index_of(file)));
        all.sort_unstable();
        all.dedup();
        node.code = Some(Lowered { files: all.into(), ..Lowered::default() });
    }
    let instances = FxHashSet::from_iter(kept.instances().map(|instance| instance.0));
    let reached = FxHashSet::from_iter(instances.iter().map(|it| Fingerprint::of_text(it)).chain([start.id]));
    graph.drop_code_but(&reached);
    *code = Some(kept);
    Ok(Ok(program))
}

struct Edits<'a, 'n> {
    graph: &'a mut Graph,
    instances: &'a Instances<'n>,
    start: Fingerprint,
}

impl History for Edits<'_, '_> {
    fn holds(&self, instance: Symbol) -> bool {
        self.graph.has_code(Fingerprint::of_text(instance.as_str()))
    }

    fn holds_entry(&self) -> bool {
        self.graph.has_code(self.start)
    }

    fn find(&mut self, instance: Symbol) -> Option<InstanceId> {
        self.graph.instance_of(self.instances, Fingerprint::of_text(instance.as_str())).ok()
    }
}
