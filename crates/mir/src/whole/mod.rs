//! Lowers a program that is optimised as a whole, but for what an earlier build has kept of it.
//!
//! It is lowered twice. The first time shows what it does with its types, and the second follows the plan that is made
//! from that. Each time is a [`walk`] from the entry, and a build from nothing is the same walk with nothing kept.

mod link;
mod repetition;
mod walk;

use dino_arena::Name;
use dino_diagnostics::{Diagnostic, FileId};
use dino_hir::{InstanceId, Program};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::link::Packed;
use self::repetition::{Sketch, repeatedly_made};
use self::walk::{Parts, Walk};
use crate::ir::Symbol;
use crate::layout::{Plan, Structures, Survey};
use crate::lower::Lowering;
use crate::module::{Module, Routine, RoutineKind};
use crate::{Lowered, Piece, Request, passes};

/// What one build leaves for the next, which must have the same target and options.
#[derive(Default, Serialize, Deserialize)]
pub struct KeptCode {
    is_parallel: bool,
    structures: Structures,
    /// By the default plan.
    sketches: Parts<Sketch>,
    plan: Plan,
    /// All the types that `code` may have asked `plan` about.
    planned: FxHashSet<Name>,
    code: Parts<Packed>,
}

/// What the client knows of the edits since [`KeptCode`] was made. Instances go by their symbols.
pub trait History {
    /// Whether an instance, with its closures and the adapters that they use, would get the same code by the same plan.
    fn holds(&self, instance: Symbol) -> bool;

    /// The same for [`Piece::Entry`]. Only if not must the request have all the globals.
    fn holds_entry(&self) -> bool;

    /// One that the kept code has.
    fn find(&mut self, instance: Symbol) -> Option<InstanceId>;
}

pub struct Relowered {
    pub lowered: Lowered,
    /// Or why it would be of no use to another build.
    pub kept: Result<KeptCode, &'static str>,
    /// What this build has lowered, each with the files of which any edit may change it.
    pub fresh: FxHashMap<Piece, Vec<FileId>>,
}

pub enum Failure {
    Errors(Vec<Diagnostic>),
    /// What was kept is of no use, for this reason.
    Outdated(&'static str),
}

impl KeptCode {
    /// The symbols of those that it has any code of, with repeats.
    pub fn instances(&self) -> impl Iterator<Item = Symbol> {
        self.sketches.owners().chain(self.code.owners())
    }
}

/// Gives what [`crate::lower`] does, for a request that optimises a whole program.
pub fn lower_again(
    program: &dyn Program,
    request: &Request,
    kept: Option<KeptCode>,
    history: &mut dyn History,
) -> Result<Relowered, Failure> {
    if kept.is_none() {
        crate::check_lang_items(program, request)?;
    }
    let mut build = Build::new(program, request, Some(history));
    let (module, kept) = build.lower(kept)?;
    Ok(Relowered { lowered: crate::finish(module, request), kept, fresh: build.fresh })
}

/// The module has passed [`passes::check`].
pub fn lower(program: &dyn Program, request: &Request) -> Result<Module, Vec<Diagnostic>> {
    match Build::new(program, request, None).lower(None) {
        Ok((module, _)) => Ok(module),
        Err(Failure::Errors(errors)) => Err(errors),
        Err(Failure::Outdated(reason)) => unreachable!("nothing was kept, yet {reason}"),
    }
}

struct Build<'a, 'h> {
    program: &'a dyn Program,
    request: &'a Request<'a>,
    /// Absent if nothing is to be kept.
    history: Option<&'h mut dyn History>,
    survey: Survey<'a>,
    fresh: FxHashMap<Piece, Vec<FileId>>,
    is_from_nothing: bool,
    /// Why nothing can be kept for the next build.
    obstacle: Option<&'static str>,
}

impl<'a, 'h> Build<'a, 'h> {
    fn new(program: &'a dyn Program, request: &'a Request<'a>, history: Option<&'h mut dyn History>) -> Self {
        let (survey, obstacle) = (Survey::new(program), request.debug.map(|_| "it has debug information"));
        Self { program, request, history, survey, fresh: FxHashMap::default(), is_from_nothing: true, obstacle }
    }

    fn lower(&mut self, kept: Option<KeptCode>) -> Result<(Module, Result<KeptCode, &'static str>), Failure> {
        self.is_from_nothing = kept.is_none();
        let (is_parallel, mut kept) = (self.request.is_parallel(), kept.unwrap_or_default());
        self.require(kept.is_parallel == is_parallel, "it starts or stops doing parallel work")?;
        self.survey.structures = kept.structures;

        let (sketches, has_no_alloc) = self.sketch(kept.sketches)?;
        if has_no_alloc {
            self.keep_nothing("it has a `#[no_alloc]` function")?;
            // What the language says is allocated counts, whatever the plan makes of it.
            self.code_by_default()?;
        }
        let repeated = repeatedly_made(&sketches.contents());
        let plan = Plan::new(&self.survey.structures, &sketches.usage(), &repeated).unwrap_or_default();
        self.require(plan.agrees_with(&kept.plan, &kept.planned), "a type is laid out in another way")?;

        // Other layouts can make `prim` take another branch, or a closure need an object where nothing may be allocated.
        match self.code(&plan, kept.code, &mut kept.planned) {
            Ok((module, code)) if plan.suits(&self.survey.structures, &code.usage()) => {
                let (structures, planned) = (std::mem::take(&mut self.survey.structures), kept.planned);
                let kept = KeptCode { is_parallel, structures, sketches, plan, planned, code };
                Ok((module, self.obstacle.map_or(Ok(kept), Err)))
            }
            Err(Failure::Outdated(reason)) => Err(Failure::Outdated(reason)),
            _ => {
                let reason = "it has an error, or cannot follow its plan of layouts";
                self.keep_nothing(reason)?;
                Ok((self.code_by_default()?, Err(reason)))
            }
        }
    }

    /// What was kept is of use only if this `holds`.
    fn require(&self, holds: bool, reason: &'static str) -> Result<(), Failure> {
        (holds || self.is_from_nothing).then_some(()).ok_or(Failure::Outdated(reason))
    }

    /// For what only a build from nothing gets right. Such a build goes on.
    fn keep_nothing(&mut self, reason: &'static str) -> Result<(), Failure> {
        self.obstacle = Some(reason);
        self.require(false, reason)
    }

    /// Also tells whether any function is `#[no_alloc]` that not all programs have in common.
    fn sketch(&mut self, kept: Parts<Sketch>) -> Result<(Parts<Sketch>, bool), Failure> {
        let (mut parts, module) = self.walk(&Plan::default(), kept, &mut FxHashSet::default())?;
        parts.complete(|symbol| module.routines.get(&symbol).map(Sketch::of).unwrap_or_default());
        let is_no_alloc = |it: &Routine| matches!(it.kind, RoutineKind::NoAlloc | RoutineKind::NoAllocUntilPanic);
        let mut defined = module.routines.values().filter(|routine| routine.function.body.is_some());
        let has_no_alloc = defined.any(|routine| is_no_alloc(routine) && !routine.is_common());
        // Nothing waits for the memory.
        rayon::spawn(move || drop(module));
        Ok((parts, has_no_alloc))
    }

    fn code(
        &mut self,
        plan: &Plan,
        kept: Parts<Packed>,
        planned: &mut FxHashSet<Name>,
    ) -> Result<(Module, Parts<Packed>), Failure> {
        let (mut parts, fresh) = self.walk(plan, kept, planned)?;
        let unpacked = link::unpack(&parts);
        if self.history.is_some() {
            parts.complete(|symbol| link::pack(&fresh, symbol));
        }
        let mut module = link::link(&parts, fresh, unpacked, self.request.target);
        passes::check(&mut module, self.request)?;
        Ok((module, parts))
    }

    fn code_by_default(&mut self) -> Result<Module, Failure> {
        Ok(self.code(&Plan::default(), Parts::default(), &mut FxHashSet::default())?.0)
    }

    /// The module has the parts that have no content.
    fn walk<T>(
        &mut self,
        plan: &Plan,
        kept: Parts<T>,
        planned: &mut FxHashSet<Name>,
    ) -> Result<(Parts<T>, Module), Failure> {
        let mut lowering = Lowering::new(self.program, self.request, plan);
        let history = self.history.as_deref_mut();
        let parts =
            Walk { lowering: &mut lowering, survey: &mut self.survey, history }.reach(self.request.roots, kept)?;
        if self.history.is_some() {
            parts.fresh_pieces(&lowering, &mut self.fresh);
        }
        planned.extend(lowering.planned());
        let module = lowering.finish()?;
        if module.has_endless_types {
            self.keep_nothing("it has a type that grows without end")?;
        }
        Ok((parts, module))
    }
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(errors: Vec<Diagnostic>) -> Self {
        Self::Errors(errors)
    }
}
