//! Finds the fields that always hold a new object of one kind, to which nothing else refers.
//!
//! Such an object may pass through variables and results on its way there, if each hands it on as its last use.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::keeping::Keeping;
use crate::ir::*;
use crate::module::Module;
use crate::passes::agreement::Agreement;
use crate::passes::liveness::Liveness;

/// The objects that have one shape, and fields of the same classes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Kind(usize);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Part {
    pub offset: u32,
    pub alias: Alias,
    pub scalar: Scalar,
}

#[derive(Default)]
pub struct Origins {
    kinds: IndexSet<(Symbol, Vec<Part>), FxBuildHasher>,
    /// For the class of each field that is in question, the kind that has it.
    holders: IndexMap<Alias, Kind, FxBuildHasher>,
    contents: FxHashMap<Variable, Kind>,
}

/// The numbers are the positions of a routine and of a result.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Local(usize, LocalId),
    Result(usize, usize),
    Field(Alias),
}

impl Origins {
    /// Absent if no field is in question.
    pub fn of(module: &Module) -> Option<Self> {
        let mut origins = Self::default();
        origins.find_holders(module);
        if origins.holders.is_empty() {
            return None;
        }
        let keeping = Keeping::of(&module.routines);
        for (routine, body) in bodies(module) {
            for inst in body.insts() {
                if let Inst::Assign(local, Rvalue::Load(memory)) = *inst
                    && keeping.is_kept(routine, local)
                {
                    origins.holders.swap_remove(&memory.alias);
                }
            }
        }
        let concerned = origins.concerned(module);
        let shared: Vec<_> = concerned.par_iter().map(|&(_, body)| origins.shared_locals(body, &keeping)).collect();
        let mut agreement = Agreement::default();
        for ((routine, body), shared) in concerned.into_iter().zip(shared) {
            let params = (0..module.routines[routine].function.signature.params.len() as u32).map(LocalId);
            params.chain(shared).for_each(|local| agreement.give(Variable::Local(routine, local), None));
            origins.follow(module, routine, body, &mut agreement);
        }
        Some(Self { contents: agreement.solve(), ..origins })
    }

    pub fn holders(&self) -> impl Iterator<Item = Kind> {
        self.holders.values().copied()
    }

    /// Its shape and its fields.
    pub fn describe(&self, kind: Kind) -> (Symbol, &[Part]) {
        let (shape, parts) = &self.kinds[kind.0];
        (*shape, parts)
    }

    /// What can lie in the place of the field of that class.
    pub fn inner(&self, field: Alias) -> Option<Kind> {
        self.contents.get(&Variable::Field(field)).copied()
    }

    fn find_holders(&mut self, module: &Module) {
        let mut refused = FxHashSet::default();
        for (body, inst) in bodies(module).flat_map(|(_, body)| body.insts().map(move |inst| (body, inst))) {
            match inst {
                Inst::Store(memory, _) => _ = refused.insert(memory.alias),
                Inst::Heap(HeapOp::New { shape, fields, .. }) => {
                    let kind = self.kind(module, body, *shape, fields);
                    for field in fields.iter().filter(|field| body.scalar(field.value).is_pointer()) {
                        let is_possible = |&kind: &Kind| {
                            field.value.as_local().is_some() && *self.holders.entry(field.alias).or_insert(kind) == kind
                        };
                        refused.extend(kind.filter(is_possible).is_none().then_some(field.alias));
                    }
                }
                _ => {}
            }
        }
        self.holders.retain(|field, _| !refused.contains(field));
    }

    /// Absent for a buffer, and for an object whose fields have no classes of their own.
    fn kind(&mut self, module: &Module, body: &Body, shape: Symbol, fields: &[Field]) -> Option<Kind> {
        let (references, immutable) = (&module.statics.shape_of(shape).references, Alias::immutable());
        let part = |&Field { offset, alias, value }: &Field| {
            let scalar = match body.scalar(value) {
                _ if references.binary_search(&offset).is_ok() => Scalar::Ref,
                Scalar::Ref => Scalar::Ptr,
                other => other,
            };
            (alias != Alias::Any && alias != immutable && !alias.is_element()).then_some(Part { offset, alias, scalar })
        };
        let mut parts = fields.iter().map(part).collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty())?;
        parts.sort_by_key(|part| part.offset);
        Some(Kind(self.kinds.insert_full((shape, parts)).0))
    }

    /// The routines that fill such a field, and those that give them references.
    fn concerned<'a>(&self, module: &'a Module) -> Vec<(usize, &'a Body)> {
        let fills = |inst: &Inst| match inst {
            Inst::Heap(HeapOp::New { fields, .. }) => fields.iter().any(|it| self.holders.contains_key(&it.alias)),
            _ => false,
        };
        let mut found = Vec::from_iter(bodies(module).filter(|(_, body)| body.insts().any(fills)));
        let (mut seen, mut done) = (FxHashSet::from_iter(found.iter().map(|it| it.0)), 0);
        while let Some(&(_, body)) = found.get(done) {
            found.extend(body.insts().filter_map(|inst| giver(module, inst)).filter(|it| seen.insert(it.0)));
            done += 1;
        }
        found
    }

    fn follow(&mut self, module: &Module, routine: usize, body: &Body, agreement: &mut Agreement<Variable, Kind>) {
        let variable = |local| Variable::Local(routine, local);
        let is_reference = |&local: &LocalId| body.scalar(local.into()) == Scalar::Ref;
        let mut moves = Vec::new();
        for inst in body.insts() {
            match *inst {
                Inst::Heap(HeapOp::New { result, shape, ref fields }) => {
                    agreement.give(variable(result), self.kind(module, body, shape, fields));
                    let fields = fields.iter().filter(|field| self.holders.contains_key(&field.alias));
                    moves.extend(fields.map(|field| (field.value, Variable::Field(field.alias))));
                }
                Inst::Assign(copy, Rvalue::Use(source)) if is_reference(&copy) => moves.push((source, variable(copy))),
                _ => {
                    for (position, local) in inst.results().into_iter().enumerate().filter(|it| is_reference(&it.1)) {
                        match giver(module, inst) {
                            Some((callee, _)) => agreement.copy(Variable::Result(callee, position), variable(local)),
                            None => agreement.give(variable(local), None),
                        }
                    }
                }
            }
        }
        for block in &body.blocks {
            if let Terminator::Return(values) = &block.terminator {
                moves.extend((0..).zip(values).map(|(position, &value)| (value, Variable::Result(routine, position))));
            }
        }
        for (source, to) in moves {
            match source.as_local().filter(is_reference) {
                Some(local) => agreement.copy(variable(local), to),
                None => agreement.give(to, None),
            }
        }
    }

    /// The references that are still used after a copy of them has been made, or into whose objects another may point.
    fn shared_locals(&self, body: &Body, keeping: &Keeping) -> Vec<LocalId> {
        let (liveness, mut shared) = (Liveness::of(body), Vec::new());
        for block in &body.blocks {
            let mut live = FxHashSet::from_iter(liveness.at_end(&block.terminator));
            block.terminator.operands(|it| shared.extend(it.as_local().filter(|&local| !live.insert(local))));
            for Statement { inst, .. } in block.statements.iter().rev() {
                if let Inst::Assign(_, Rvalue::Load(memory)) = inst {
                    shared.extend(memory.base.as_local().filter(|_| self.holders.contains_key(&memory.alias)));
                }
                inst.results().iter().for_each(|local| _ = live.remove(local));
                let mut repeated = FxHashSet::default();
                inst.operands(|it| repeated.extend(it.as_local().filter(|&local| !live.insert(local))));
                keeping.copied_by(inst, |it| shared.extend(it.as_local().filter(|local| repeated.contains(local))));
            }
        }
        shared.retain(|&local| body.scalar(local.into()) == Scalar::Ref);
        shared
    }
}

fn bodies(module: &Module) -> impl Iterator<Item = (usize, &Body)> {
    module.routines.values().enumerate().filter_map(|(index, routine)| Some((index, routine.function.body.as_ref()?)))
}

/// The routine that `inst` calls, if it gives a reference.
fn giver<'a>(module: &'a Module, inst: &Inst) -> Option<(usize, &'a Body)> {
    let (index, _, routine) = module.routines.get_full(&inst.direct_callee()?)?;
    let Function { signature, body, .. } = &routine.function;
    Some((index, body.as_ref().filter(|_| signature.results.contains(&Scalar::Ref))?))
}
