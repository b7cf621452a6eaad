//! From checked code to machine code, for one target and profile.

use dino_codegen_llvm::{Arch, Optimization, Options, Output, System, Target};
use dino_mir::{Linking, Lowered, Parallelism, Request, Unit};
use dino_nir::{LangItem, Names};
use dino_typeck::Checker;

use crate::cache::Cache;
use crate::debug_sources::{DebugInfo, DebugSources};
use crate::digest::Digest;
use crate::report::Result;
use crate::session::{Checked, Session};

#[derive(Clone, Debug)]
pub struct Backend {
    pub target: Target,
    pub options: Options,
    pub debug_info: DebugInfo,
    pub parallelism: Parallelism,
    /// Whether an optimised program is cut into many units.
    pub partition: bool,
}

pub struct CachedObject {
    pub key: Digest,
    pub bytes: Vec<u8>,
    /// Whether it had to be generated.
    pub is_new: bool,
}

impl Backend {
    /// For the program that `checker` has checked.
    pub fn for_program(self, session: &Session, checker: &Checker) -> Self {
        let needs_it = |item| session.resolver.def(item).lang == Some(LangItem::NeedsParallel);
        let is_parallel = checker.plain_functions().any(needs_it);
        Self { parallelism: if is_parallel { Parallelism::InProgram } else { Parallelism::Absent }, ..self }
    }

    /// Objects of one identity can be linked together and run on the same machines, however they were optimised.
    pub fn identity(&self) -> Digest {
        let machine = dino_codegen_llvm::fingerprint(&self.options.cpu);
        Digest::of(&(env!("DINO_COMPILER_IDENTITY"), self.target, machine))
    }

    pub fn lower(&self, session: &Session, checker: &Checker, checked: &Checked, linking: Linking) -> Result<Lowered> {
        let lowered =
            self.with_request(session, checked, linking, |request| dino_mir::lower(checker.instances(), request));
        session.stop_at_lowering_errors(checker, lowered)
    }

    pub fn with_request<T>(
        &self,
        session: &Session,
        checked: &Checked,
        linking: Linking,
        lower: impl FnOnce(&Request) -> T,
    ) -> T {
        let sources = DebugSources::new(&session.modules, self.debug_info);
        let request = Request {
            roots: checked.roots(),
            target: &self.target.for_mir(),
            linking,
            parallelism: self.parallelism,
            optimize: self.options.optimization == Optimization::Full,
            partition: self.partition,
            has_editions: self.options.has_editions(self.target),
            verify: cfg!(debug_assertions) || std::env::var_os("DINO_VERIFY").is_some_and(|value| value == "1"),
            debug: sources.as_ref().map(|sources| sources as _),
        };
        crate::parallel::start_threads();
        lower(&request)
    }

    pub fn emit(&self, unit: &Unit, output: Output) -> Vec<u8> {
        dino_codegen_llvm::emit(unit, self.target, &self.options, output)
            .unwrap_or_else(|error| panic!("LLVM refused the code of `{}`: {error}", unit.name))
    }

    /// By the quickest back end that can make it.
    pub fn object(&self, unit: &Unit) -> Vec<u8> {
        let is_x64_elf = (self.target.arch, self.target.system) == (Arch::X86_64, System::Linux);
        let is_direct = is_x64_elf && self.options.optimization == Optimization::None;
        is_direct.then(|| dino_codegen_x64::emit(unit)).flatten().unwrap_or_else(|| self.emit(unit, Output::Object))
    }

    pub fn cached_object(&self, unit: &Unit, cache: &Cache) -> CachedObject {
        let key = Digest::of(&(self.identity(), &self.options, unit));
        if let Some(bytes) = cache.get(key) {
            return CachedObject { key, bytes, is_new: false };
        }
        let bytes = self.object(unit);
        cache.put(key, &bytes);
        CachedObject { key, bytes, is_new: true }
    }
}
