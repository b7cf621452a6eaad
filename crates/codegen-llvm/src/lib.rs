//! MIR to object code, through LLVM. This is the only crate that links LLVM, and it knows nothing of Dino itself.

mod atomics;
mod body;
mod data;
mod debug;
mod declare;
mod editions;
mod effort;
mod feedback;
mod foreign;
mod generator;
mod homes;
mod hooks;
mod jit;
mod machine;
mod maths;
mod memory;
mod operation;
mod pipeline;
mod sections;
mod support;
mod switching;
mod target;
#[cfg(test)]
mod tests;
mod thread_storage;

use std::fmt;

use dino_mir::Unit;
use inkwell::builder::BuilderError;
use inkwell::context::Context;
use inkwell::support::LLVMString;
use inkwell::targets::{FileType, TargetMachine};

pub use crate::feedback::Feedback;
use crate::generator::Generator;
pub use crate::jit::{Jit, LoadError};
pub use crate::target::{Arch, System, Target};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub optimization: Optimization,
    pub cpu: Cpu,
    /// Whether to write DWARF for what the unit describes, and to give every function a frame that can be unwound.
    pub debug_info: bool,
    pub feedback: Feedback,
}

impl Options {
    /// Whether a function that gains from AVX2 is compiled a second time, for that.
    pub fn has_editions(&self, target: Target) -> bool {
        target.arch == Arch::X86_64 && self.cpu == Cpu::Baseline
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Optimization {
    /// No passes, and the fast instruction selector.
    #[default]
    None,
    /// LLVM's stock `O3` pipeline.
    Full,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cpu {
    /// Runs on every machine of the target.
    #[default]
    Baseline,
    /// The machine that the compiler runs on.
    Native,
    /// By LLVM's name, such as `znver4`.
    Named(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Output {
    Object,
    Assembly,
    /// As text, after optimisation.
    LlvmIr,
}

/// A fault in the compiler or in the installed LLVM, never in the user's program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

/// Compiles one unit. Calls share nothing, so they may run on several threads at once.
pub fn emit(unit: &Unit, target: Target, options: &Options, output: Output) -> Result<Vec<u8>, Error> {
    let machine = machine::create(target, options)?;
    let context = Context::create();
    let generator = Generator::new(&context, unit, target, &machine, options)?;
    let module = generator.generate(unit, options)?;
    if cfg!(debug_assertions) || output == Output::LlvmIr {
        module.verify()?;
    }
    if options.optimization == Optimization::Full {
        pipeline::optimize(&module, unit, &machine)?;
        sections::split(&module, unit, target);
    }
    let file_type = match output {
        Output::Object => FileType::Object,
        Output::Assembly => FileType::Assembly,
        Output::LlvmIr => return Ok(module.print_to_string().to_bytes().to_vec()),
    };
    Ok(machine.write_to_memory_buffer(&module, file_type)?.as_slice().to_vec())
}

/// All that decides the code besides the arguments of [`emit`]: the installed LLVM, and what `native` stands for here.
pub fn fingerprint(cpu: &Cpu) -> String {
    let machine = match cpu {
        Cpu::Native => format!("{} {}", TargetMachine::get_host_cpu_name(), TargetMachine::get_host_cpu_features()),
        _ => format!("{cpu:?}"),
    };
    format!("{:?} {machine}", inkwell::support::get_llvm_version())
}

type Result<T, E = Error> = std::result::Result<T, E>;

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl From<BuilderError> for Error {
    fn from(error: BuilderError) -> Self {
        Self(error.to_string())
    }
}

impl From<LLVMString> for Error {
    fn from(message: LLVMString) -> Self {
        Self(message.to_string())
    }
}

impl From<inkwell::values::InstructionValueError> for Error {
    fn from(error: inkwell::values::InstructionValueError) -> Self {
        Self(error.to_string())
    }
}
