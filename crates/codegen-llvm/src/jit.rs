//! Loading code into this process, through LLVM's ORC.

use std::ffi::{CStr, CString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use dino_mir::{Convention, Unit};
use inkwell::context::Context;
use inkwell::llvm_sys::core::LLVMCreateMemoryBufferWithMemoryRangeCopy;
use inkwell::llvm_sys::error::{LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::targets::{FileType, TargetMachine};

use crate::generator::Generator;
use crate::{Error, Options, Result, Target, machine, thread_storage};

/// Objects that are linked with each other and with the C libraries of the process. Of two definitions of a merged
/// symbol the first is kept. Nothing is ever unloaded, so an address stays valid even after this is dropped.
pub struct Jit {
    orc: LLVMOrcLLJITRef,
    target: Target,
    machine: TargetMachine,
}

#[derive(Debug, PartialEq, Eq)]
pub enum LoadError {
    /// No library that has been loaded defines these C functions. Nothing of the unit has been added.
    Undefined(Vec<String>),
    Llvm(Error),
}

impl Jit {
    /// `target` must be the host.
    pub fn new(target: Target) -> Result<Self> {
        let machine = machine::create(target, &Options::default())?;
        let mut orc = ptr::null_mut();
        // SAFETY: a null builder asks for the host's defaults, and `machine::create` has registered the targets.
        check(unsafe { LLVMOrcCreateLLJIT(&mut orc, ptr::null_mut()) })?;
        let jit = Self { orc, target, machine };
        jit.search(None)?;
        jit.define(thread_storage::OWN_COPY, thread_storage::own_copy as *const ())?;
        Ok(jit)
    }

    /// Lets later code call a shared library. A path with no folder is looked for as `dlopen` does.
    pub fn add_library(&self, path: &Path) -> Result<()> {
        self.search(Some(&c_string(path.as_os_str().as_bytes())?))
    }

    /// Lets later code call a static library, whose members are loaded as they are needed.
    pub fn add_archive(&self, path: &Path) -> Result<()> {
        let (path, mut generator) = (c_string(path.as_os_str().as_bytes())?, ptr::null_mut());
        // SAFETY: `orc` is live and owns its layer, and the generator is handed over only once it is made.
        unsafe {
            let layer = LLVMOrcLLJITGetObjLinkingLayer(self.orc);
            check(LLVMOrcCreateStaticLibrarySearchGeneratorForPath(&mut generator, layer, path.as_ptr()))?;
            LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(self.orc), generator);
        }
        Ok(())
    }

    /// It is linked when one of its symbols is first needed. Objects may land far apart, so one from [`crate::emit`],
    /// which takes all Dino code to be near, must define all of that itself.
    pub fn add_object(&self, bytes: &[u8]) -> Result<()> {
        // SAFETY: `orc` is live, and takes over the buffer, which holds a copy of the bytes.
        check(unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr());
            LLVMOrcLLJITAddObjectFile(self.orc, LLVMOrcLLJITGetMainJITDylib(self.orc), buffer)
        })
    }

    /// Compiles a unit without optimisation, and adds it.
    pub fn add_unit(&self, unit: &Unit) -> Result<(), LoadError> {
        let context = Context::create();
        let mut generator = Generator::new(&context, unit, self.target, &self.machine, &Options::default())?;
        generator.is_all_near = false;
        let module = generator.generate(unit, &Options::default())?;
        if cfg!(debug_assertions) {
            module.verify().map_err(Error::from)?;
        }
        let c_names = unit.functions.iter().filter_map(|function| match &function.signature.convention {
            Convention::C => Some(function.symbol),
            Convention::CallsC(callee) => Some(callee.name),
            _ => None,
        });
        let undefined: Vec<String> = (c_names.map(|name| name.to_string()))
            .filter(|name| module.get_function(name).is_some_and(|function| function.count_basic_blocks() == 0))
            .filter(|name| self.address(name).is_err())
            .collect();
        if !undefined.is_empty() {
            return Err(LoadError::Undefined(undefined));
        }
        let object = self.machine.write_to_memory_buffer(&module, FileType::Object).map_err(Error::from)?;
        Ok(self.add_object(object.as_slice())?)
    }

    /// Where a function or a static is, once all that it needs has been linked.
    pub fn address(&self, symbol: &str) -> Result<usize> {
        let (name, mut address) = (c_string(symbol.as_bytes())?, 0);
        // SAFETY: `orc` is live, and `name` ends in a zero byte.
        check(unsafe { LLVMOrcLLJITLookup(self.orc, &mut address, name.as_ptr()) })?;
        Ok(address as usize)
    }

    /// Lets later code call a function of this program.
    fn define(&self, symbol: &str, function: *const ()) -> Result<()> {
        use LLVMJITSymbolGenericFlags::*;
        let name = c_string(symbol.as_bytes())?;
        let flags = LLVMJITSymbolGenericFlagsExported as u8 | LLVMJITSymbolGenericFlagsCallable as u8;
        let flags = LLVMJITSymbolFlags { GenericFlags: flags, TargetFlags: 0 };
        // SAFETY: `orc` is live. The definition takes over the interned name, and the library the definition.
        check(unsafe {
            let mut pair = LLVMOrcCSymbolMapPair {
                Name: LLVMOrcLLJITMangleAndIntern(self.orc, name.as_ptr()),
                Sym: LLVMJITEvaluatedSymbol { Address: function as u64, Flags: flags },
            };
            LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.orc), LLVMOrcAbsoluteSymbols(&mut pair, 1))
        })
    }

    /// Has symbols that no object defines be looked for in a library, or with none in the process.
    fn search(&self, library: Option<&CStr>) -> Result<()> {
        let (mut generator, no_context) = (ptr::null_mut(), ptr::null_mut());
        // SAFETY: `orc` is live, there is no filter to call, and the generator is handed over only once it is made.
        unsafe {
            let prefix = LLVMOrcLLJITGetGlobalPrefix(self.orc);
            check(match library {
                Some(path) => LLVMOrcCreateDynamicLibrarySearchGeneratorForPath(
                    &mut generator,
                    path.as_ptr(),
                    prefix,
                    None,
                    no_context,
                ),
                None => LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&mut generator, prefix, None, no_context),
            })?;
            LLVMOrcJITDylibAddGenerator(LLVMOrcLLJITGetMainJITDylib(self.orc), generator);
        }
        Ok(())
    }
}

impl From<Error> for LoadError {
    fn from(error: Error) -> Self {
        Self::Llvm(error)
    }
}

fn c_string(bytes: &[u8]) -> Result<CString> {
    CString::new(bytes).map_err(|error| Error(error.to_string()))
}

fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: LLVM has just given the error. Asking for its message consumes it, and that is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let text = CStr::from_ptr(message).to_string_lossy().into_owned();
        LLVMDisposeErrorMessage(message);
        Err(Error(text))
    }
}
