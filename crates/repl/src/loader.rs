//! Gives a step machine code. Only the instances that no earlier step needed are generated.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::rc::Rc;

use dino_codegen_llvm::{Jit, LoadError};
use dino_diagnostics::{Code, Diagnostic};
use dino_hir::Program;
use dino_mir::{Evaluation, Exports, Linking, Parallelism, Request, Roots, Step};
use dino_nir::LangItem;
use dino_typeck::Instances;

use crate::Host;
use crate::runtime::StepCode;
use crate::scope::Errors;

pub struct Loader<'a> {
    program: Rc<Instances<'a>>,
    target: dino_mir::Target,
    jit: Jit,
    loaded: RefCell<Exports>,
    manifest_libraries: Vec<String>,
    load_c_library: &'a dyn Fn(&Jit, &str) -> bool,
    added_libraries: RefCell<BTreeSet<String>>,
    steps: Cell<u32>,
}

impl<'a> Loader<'a> {
    pub fn new(host: &mut Host<'a>) -> Result<Self, Diagnostic> {
        let jit = Jit::new(host.target).map_err(refused)?;
        jit.add_object(host.builtins).map_err(refused)?;
        Ok(Self {
            program: host.checker.shared_instances(),
            target: host.target.for_mir(),
            jit,
            loaded: RefCell::new(std::mem::take(&mut host.builtin_exports)),
            manifest_libraries: std::mem::take(&mut host.c_libraries),
            load_c_library: host.load_c_library,
            // `dinoc` is linked with the maths library itself.
            added_libraries: RefCell::new(["m".to_owned()].into()),
            steps: Cell::new(0),
        })
    }

    /// The address of a function of the runtime.
    pub fn lang_function(&self, item: LangItem) -> Result<usize, Diagnostic> {
        self.jit.address(&self.program.symbol(self.program.lang_function(item, &[]))).map_err(refused)
    }

    pub fn load(&self, evaluations: Vec<Evaluation>) -> Result<StepCode, Errors> {
        self.steps.update(|count| count + 1);
        let step = Step { symbol: format!("dino.step.{}", self.steps.get()), evaluations };
        let mut loaded = self.loaded.borrow_mut();
        let linking = Linking::Separate { precompiled: &loaded };
        let request = Request {
            roots: Roots::Step(&step),
            target: &self.target,
            linking,
            parallelism: Parallelism::AtPrompt,
            optimize: false,
            partition: false,
            has_editions: false,
            verify: cfg!(debug_assertions),
            debug: None,
        };
        let lowered = dino_mir::lower(&*self.program, &request)?;
        let libraries = lowered.libraries.iter().chain(&self.manifest_libraries);
        let missing: Vec<&String> = libraries.filter(|name| !self.add_c_library(name)).collect();
        lowered.units.iter().try_for_each(|unit| self.jit.add_unit(unit)).map_err(|error| match error {
            LoadError::Undefined(symbols) => vec![undefined(&symbols, missing.first().copied())],
            LoadError::Llvm(error) => vec![refused(error)],
        })?;
        let address = self.jit.address(&step.symbol).map_err(|error| vec![refused(error)])?;
        loaded.extend(lowered.exports);
        // SAFETY: MIR gives a step this signature, and the JIT never unloads it.
        Ok(unsafe { StepCode::at(address) })
    }

    /// One that cannot be loaded is tried again at the next step, since the user may have installed it.
    fn add_c_library(&self, name: &str) -> bool {
        let mut added = self.added_libraries.borrow_mut();
        added.contains(name) || ((self.load_c_library)(&self.jit, name) && added.insert(name.to_owned()))
    }
}

fn undefined(symbols: &[String], missing_library: Option<&String>) -> Diagnostic {
    let error = Diagnostic::error(Code::Link, format!("no loaded C library defines `{}`", symbols.join("`, `")));
    error.help(match missing_library {
        Some(name) => format!(
            "`{DLL_PREFIX}{name}{DLL_SUFFIX}` could not be loaded: install it, or add its folder to LIBRARY_PATH"
        ),
        None => "check the name in the `extern` block, and name its library with `#[link(lib = \"…\")]`".to_owned(),
    })
}

fn refused(error: dino_codegen_llvm::Error) -> Diagnostic {
    Diagnostic::error(Code::Link, format!("LLVM cannot load code into this process: {error}"))
}
