//! Pulls instances from the checker, starting at the roots, and gives each a body.
//!
//! A method that emits code gives `None` when the place after that code is never reached. It has then ended the
//! block, and its caller must emit nothing more there, which `?` sees to.

mod body;
mod describe;
mod emit;
mod entry;
mod globals;
mod notes;
mod piecemeal;
mod script;
mod step;
mod tables;

use std::collections::VecDeque;
use std::rc::Rc;

use dino_arena::deep;
use dino_diagnostics::{Code, Diagnostic, Span};
use dino_hir::{Implementations, Instance, InstanceId, InstanceKind, Program, Ty, TyKind};
use dino_nir::{DefId, DefKind, HeaderKind, Hints, LangItem, Names, Number};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use self::body::ClosureJob;
use self::describe::Described;
pub use self::describe::GDB_SCRIPT;
use self::emit::Emitter;
use self::notes::Emitted;
pub use self::notes::{Note, Notes};
pub use self::piecemeal::Lowering;
use self::script::ScriptVariables;
use self::tables::Tables;
pub use self::tables::{Filling, Slot};
use crate::ir::*;
use crate::layout::{Layouts, MAX_INLINE_BYTES, Plan};
use crate::module::{Facts, Module, Routine, RoutineKind, Support};
use crate::passes::cleanup;
use crate::statics::{ShapeWords, Statics};
use crate::{Request, Roots};

pub fn lower(program: &dyn Program, request: &Request) -> Result<Module, Vec<Diagnostic>> {
    let plan = Plan::default();
    let mut cx = Context::new(program, request, &plan, Eager::All);
    match request.roots {
        Roots::Program(_) | Roots::Tests(_) => {
            let held = cx.lower_all_from(request.roots);
            cx.program_entry(request.roots, held);
        }
        Roots::Step(step) => cx.step_entry(step),
        Roots::Library(instances) => {
            let has_code = |id: &&InstanceId| {
                let instance = program.signature(**id);
                instance.item().is_some() || matches!(instance.kind, InstanceKind::Derived { .. })
            };
            cx.module.roots = instances.iter().filter(has_code).map(|&id| cx.declare(id)).collect();
        }
    }
    cx.run_jobs();
    cx.into_module()
}

/// A number that `prim` defines and generated code must agree on.
fn lang_constant(names: &dyn Names, item: LangItem) -> u32 {
    match names.header(names.lang(item).expect("no lang item is missing")).kind {
        HeaderKind::Const { value: Some(dino_nir::Constant::Int(value)), .. } => value as u32,
        _ => unreachable!("its contract makes it a small integer"),
    }
}

struct Context<'p> {
    program: &'p dyn Program,
    request: &'p Request<'p>,
    types: CommonTypes,
    layouts: Layouts<'p>,
    module: Module,
    jobs: VecDeque<Job>,
    symbols: FxHashMap<InstanceId, Symbol>,
    owners: FxHashMap<Symbol, InstanceId>,
    lang_symbols: FxHashMap<LangItem, Symbol>,
    constants: FxHashMap<InstanceId, Option<Rc<Folded>>>,
    globals: IndexMap<DefId, Symbol>,
    script: ScriptVariables,
    eager: Eager,
    /// Of the routines, statics and tables that have any, if the program is optimised as a whole.
    notes: FxHashMap<Symbol, Notes>,
    described: Described,
    tables: Tables,
    /// Those of the code that is being lowered.
    implementations: Implementations,
    errors: Vec<Diagnostic>,
}

/// Which instances get a body once they are named. The others wait until it is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Eager {
    All,
    /// Those of `prim` and `std`, since how they are called follows from their code.
    Builtins,
    None,
}

/// A value that needs no code.
struct Folded {
    parts: Vec<Constant>,
    notes: Notes,
}

#[derive(Clone, Copy)]
struct CommonTypes {
    never: Ty,
    unit: Ty,
    nil: Ty,
    bool: Ty,
    int: Ty,
    str: Ty,
}

enum Job {
    Instance(InstanceId),
    Closure(ClosureJob),
    Global(DefId),
    /// The code in a slot of an implementation's table.
    TableEntry(InstanceId, usize, Symbol),
}

impl<'p> Context<'p> {
    fn new(program: &'p dyn Program, request: &'p Request<'p>, plan: &'p Plan, eager: Eager) -> Self {
        let str = program.names().lang(LangItem::Str).expect("`prim` defines `str`");
        let types = CommonTypes {
            never: program.intern(TyKind::Never),
            unit: program.intern(TyKind::Tuple(Rc::new([]))),
            nil: program.intern(TyKind::Nil),
            bool: program.intern(TyKind::Bool),
            int: program.intern(TyKind::Number(Number::Int)),
            str: program.intern(TyKind::Named(str, Rc::new([]))),
        };
        let shape_words = ShapeWords::read(|item| lang_constant(program.names(), item));
        Self {
            program,
            request,
            types,
            layouts: Layouts::new(program, request.target, plan),
            module: Module::new(Statics::new(shape_words, request.copies_per_thread())),
            jobs: VecDeque::new(),
            symbols: FxHashMap::default(),
            owners: FxHashMap::default(),
            lang_symbols: FxHashMap::default(),
            constants: FxHashMap::default(),
            globals: IndexMap::new(),
            script: ScriptVariables::default(),
            eager,
            notes: FxHashMap::default(),
            described: Described::default(),
            tables: Tables::default(),
            implementations: Rc::default(),
            errors: Vec::new(),
        }
    }

    fn into_module(mut self) -> Result<Module, Vec<Diagnostic>> {
        self.module.has_endless_types |= self.layouts.has_endless_types();
        if self.errors.is_empty() { Ok(self.module) } else { Err(self.errors) }
    }

    fn run_jobs(&mut self) {
        while let Some(job) = self.jobs.pop_front() {
            match job {
                Job::Instance(id) => {
                    let symbol = self.symbols[&id];
                    let body = self.instance_body(id, self.module.routines[&symbol].facts.takes_location);
                    self.define(symbol, body);
                }
                Job::Closure(closure) => closure.lower(self),
                Job::Global(global) => self.define_global(global),
                Job::TableEntry(implementation, slot, symbol) => self.define_entry(implementation, slot, symbol),
            }
        }
    }

    /// The symbol of an instance that has code of its own. Its body follows later, unless it is precompiled.
    fn declare(&mut self, id: InstanceId) -> Symbol {
        if let Some(&symbol) = self.symbols.get(&id) {
            return symbol;
        }
        let symbol = Symbol::new(&self.program.symbol(id));
        self.symbols.insert(id, symbol);
        if self.module.routines.contains_key(&symbol) {
            return symbol;
        }
        let instance = self.program.signature(id);
        let mut routine = self.describe(symbol, &instance);
        if let Some(flags) = self.request.precompiled(symbol.as_str()) {
            routine.facts = Facts::from_flags(flags);
            routine.function.linkage = Linkage::Imported;
        } else {
            routine.owner = self.as_owner(id, symbol);
            let is_users = instance.item().is_some_and(|def| !def.package.is_builtin());
            if self.eager == Eager::Builtins && is_users && routine.kind == RoutineKind::Plain {
                routine.kind = RoutineKind::Replaceable;
            } else if self.eager != Eager::None {
                self.jobs.push_back(Job::Instance(id));
            }
        }
        let params = &mut routine.function.signature.params;
        params.extend(routine.facts.takes_location.then_some(Scalar::Ptr));
        self.module.routines.insert(symbol, routine);
        symbol
    }

    /// The [`Routine::owner`] of what is written in an instance.
    fn as_owner(&mut self, id: InstanceId, symbol: Symbol) -> Option<Symbol> {
        self.owners.entry(symbol).or_insert(id);
        self.request.precompiled(symbol.as_str()).is_none().then_some(symbol)
    }

    fn declare_lang(&mut self, item: LangItem) -> Symbol {
        if let Some(&symbol) = self.lang_symbols.get(&item) {
            return symbol;
        }
        let symbol = self.declare(self.program.lang_function(item, &[]));
        *self.lang_symbols.entry(item).or_insert(symbol)
    }

    /// Simplifying a body at once, while it is in the processor's cache, also lets the next one reuse its memory.
    fn define(&mut self, symbol: Symbol, Emitted { body, notes }: Emitted) {
        self.notes_of(symbol).into_iter().for_each(|own| own.include(&notes));
        let function = &mut self.module.routines[&symbol].function;
        function.body = Some(body);
        cleanup::function(function);
    }

    fn notes_of(&mut self, symbol: Symbol) -> Option<&mut Notes> {
        self.request.optimizes_whole_program().then(|| self.notes.entry(symbol).or_default())
    }

    /// For what holds wherever `symbol` is named.
    fn note(&mut self, symbol: Symbol, note: Note) {
        match (self.notes_of(symbol), note) {
            (Some(notes), _) => _ = notes.list.insert(note),
            (None, Note::Needs(support)) => self.module.add(support),
            (None, _) => {}
        }
    }

    fn describe(&mut self, symbol: Symbol, instance: &Instance) -> Routine {
        let mut routine = self.routine(symbol, &instance.params, instance.result);
        let handed = Vec::from_iter(self.handed_leaves(instance).into_iter().flat_map(|(_, leaves)| leaves));
        routine.function.signature.params.splice(..0, handed.iter().map(|leaf| leaf.scalar));
        routine.function.params_hold.splice(..0, handed.iter().map(|leaf| leaf.holds));
        let Some(id) = instance.item() else {
            (routine.is_derived, routine.facts.takes_location) = (true, true);
            return routine;
        };
        let names = self.program.names();
        let def = names.def(id);
        let hints = if let HeaderKind::Function(signature) = &names.header(id).kind {
            signature.hints
        } else {
            Hints::default()
        };
        routine.home = Symbol::new(&names.unique_path(def.module));
        routine.span = Some(def.span);
        if hints.cold {
            routine.function.inlining = Inlining::Cold;
        } else if hints.inline {
            routine.function.inlining = Inlining::Always;
        }
        if def.lang.is_some_and(LangItem::is_bookkeeper) {
            self.note(symbol, Note::Needs(Support::Bookkeeper(symbol)));
        }
        if def.lang.is_some_and(LangItem::is_allocator) {
            routine.kind = RoutineKind::Allocator;
            routine.facts = Facts::OF_ALLOCATOR;
        } else if def.lang == Some(LangItem::Unwind) {
            routine.kind = RoutineKind::Unwinder;
        } else if hints.no_alloc {
            routine.kind = if id.package.is_builtin() { RoutineKind::NoAlloc } else { RoutineKind::NoAllocUntilPanic };
        } else {
            // A later pass takes the location away from those that never use it.
            routine.facts.takes_location = id.package.is_builtin() && def.kind == DefKind::Function && !hints.test;
        }
        routine
    }

    fn routine(&mut self, symbol: Symbol, params: &[Ty], result: Ty) -> Routine {
        let leaves = params.iter().flat_map(|&ty| self.layouts.described_leaves(ty));
        let (params, params_hold) = leaves.map(|leaf| (leaf.scalar, leaf.holds)).unzip();
        let signature = Signature { convention: Convention::Dino, params, results: self.layouts.scalars(result) };
        let mut routine = Routine::new(symbol, signature, self.request.linking);
        routine.function.params_hold = params_hold;
        routine.function.never_returns = self.program.kind(result) == TyKind::Never;
        routine
    }

    fn instance_body(&mut self, id: InstanceId, takes_location: bool) -> Emitted {
        let instance = self.program.instance(id);
        self.implementations = Rc::default();
        let mut emit = Emitter::new(self);
        emit.handed_params(&instance);
        let params: Vec<_> = instance.params.iter().map(|&ty| emit.param(ty)).collect();
        if takes_location {
            emit.location_param();
        }
        match &instance.kind {
            InstanceKind::Body(def, typed) => body::lower_function(emit, id, *def, typed, params, instance.result),
            InstanceKind::Derived { protocol, parts } => {
                emit.derive(*protocol, parts, &params);
                emit.finish()
            }
            InstanceKind::Declared(_) => unreachable!("only a signature has no body"),
            InstanceKind::Extern(_)
            | InstanceKind::Constructor(_)
            | InstanceKind::Dispatch(_)
            | InstanceKind::Virtual(_)
            | InstanceKind::Implementation(_) => unreachable!("these are expanded at each call"),
        }
    }

    /// The value of an instance with no parameters, if it needs no code.
    fn constant(&mut self, id: InstanceId) -> Option<Rc<Folded>> {
        if let Some(known) = self.constants.get(&id) {
            return known.clone();
        }
        let around = self.implementations.clone();
        let Emitted { mut body, notes } = deep(|| self.instance_body(id, false));
        self.implementations = around;
        body.variables.clear();
        cleanup::run(&mut body, 0);
        let parts = match &body.blocks[..] {
            [Block { statements, terminator: Terminator::Return(parts), .. }] if statements.is_empty() => {
                parts.iter().map(|part| part.as_constant()).collect()
            }
            _ => None,
        };
        let folded = parts.map(|parts| Rc::new(Folded { parts, notes }));
        self.constants.insert(id, folded.clone());
        folded
    }

    fn report(&mut self, error: Diagnostic, span: Option<Span>, label: &str) {
        let error = span.into_iter().fold(error, |error, span| error.label(span, label));
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    /// Only the first is reported, since the types around it are too large as well.
    fn report_oversized(&mut self, span: Option<Span>) {
        if self.layouts.oversized.take().is_some() && !self.errors.iter().any(|error| error.code == Code::Limit) {
            let message = format!("an inline value is larger than {} KiB", MAX_INLINE_BYTES >> 10);
            let help = "keep part of it in a `struct` or a list, which are held by reference";
            self.report(Diagnostic::error(Code::Limit, message).help(help), span, "it is used here");
        }
    }
}
