//! LLVM's description of a target and a CPU.

use std::ffi::CStr;
use std::sync::Once;

use inkwell::OptimizationLevel;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::targets::{self, InitializationConfig, RelocMode, TargetMachine, TargetMachineOptions, TargetTriple};

use crate::{Arch, Cpu, Error, Optimization, Options, Result, System, Target};

/// What LLVM takes only as a command line, after the name of a program.
const SETTINGS: [&CStr; 4] = [
    c"dinoc",
    // It moves loads from a function to its callers without their alias classes, and every store then repeats them.
    c"-opt-disable=argpromotion",
    // Unrolling a loop gives a chain of the loops inside it. Where each starts from the end of the last, the work on
    // LLVM's formulas for their counters doubles at each link, unless it leaves the larger formulas as they are.
    c"-scalar-evolution-huge-expr-threshold=32",
    // Most names are short, and each in a table of its own is a relocation for the linker.
    c"-dwarf-inlined-strings=Enable",
];

pub fn create(target: Target, options: &Options) -> Result<TargetMachine> {
    static SET_UP: Once = Once::new();
    SET_UP.call_once(|| {
        targets::Target::initialize_all(&InitializationConfig::default());
        let settings = SETTINGS.map(CStr::as_ptr);
        // SAFETY: the array and its strings outlive the call, and no other thread uses LLVM's passes before it ends.
        unsafe { LLVMParseCommandLineOptions(settings.len() as i32, settings.as_ptr(), c"".as_ptr()) };
    });

    let (baseline_cpu, baseline_features) = baseline(target);
    let (cpu, features) = match &options.cpu {
        Cpu::Baseline => (baseline_cpu.to_owned(), baseline_features.to_owned()),
        Cpu::Named(name) => (name.clone(), baseline_features.to_owned()),
        Cpu::Native => {
            (TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string())
        }
    };
    let settings = TargetMachineOptions::new()
        .set_cpu(&cpu)
        .set_features(&features)
        .set_abi(if target.arch == Arch::Riscv64 { "lp64d" } else { "" })
        .set_reloc_mode(if target.arch == Arch::Wasm32 { RelocMode::Static } else { RelocMode::PIC })
        .set_level(match options.optimization {
            Optimization::None => OptimizationLevel::None,
            Optimization::Full => OptimizationLevel::Aggressive,
        });
    let triple = TargetTriple::create(llvm_triple(target));
    targets::Target::from_triple(&triple)?
        .create_target_machine_from_options(&triple, settings)
        .ok_or_else(|| Error(format!("the installed LLVM cannot generate code for {target}")))
}

/// The CPU and features that every machine of the target has.
fn baseline(target: Target) -> (&'static str, &'static str) {
    match (target.arch, target.system) {
        (Arch::X86_64, _) => ("x86-64", ""),
        (Arch::Aarch64, System::MacOs) => ("apple-m1", ""),
        (Arch::Aarch64 | Arch::Wasm32, _) => ("generic", ""),
        (Arch::Riscv64, _) => ("generic-rv64", "+m,+a,+f,+d,+c"),
    }
}

fn llvm_triple(target: Target) -> &'static str {
    match (target.arch, target.system) {
        (_, System::Linux) => target.triple(),
        (_, System::Wasi) => "wasm32-unknown-wasip1",
        (Arch::Aarch64, System::MacOs) => "arm64-apple-macosx11.0.0",
        (_, System::MacOs) => "x86_64-apple-macosx11.0.0",
    }
}
