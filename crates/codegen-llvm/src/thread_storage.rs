//! Statics of which each thread has a copy, in code that is loaded into this process.
//!
//! The system lays out a thread's storage when the thread starts, so such a static cannot be part of it. Its symbol
//! names a [`Template`], and code asks [`own_copy`] for the address.

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};

use dino_mir::{Constant, Datum, Scalar, Static, Target};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::values::BasicValueEnum;

use crate::generator::Generator;
use crate::{Error, Result};

/// The symbol of [`own_copy`].
pub const OWN_COPY: &str = "dino.own_copy";

/// The first value follows it.
#[repr(C)]
pub struct Template {
    /// Where threads keep their copies of it. Zero until one needs it.
    position: AtomicUsize,
    bytes: usize,
}

thread_local! {
    /// Never dropped, which spares each access a test.
    static COPIES: UnsafeCell<ManuallyDrop<Vec<*mut u64>>> = const { UnsafeCell::new(ManuallyDrop::new(Vec::new())) };
}

/// The static that holds the [`Template`] of `data`.
pub fn template_of(data: &Static, target: &Target) -> Static {
    let size = |datum: &Datum| match *datum {
        Datum::Bytes(ref bytes) => bytes.len() as u32,
        Datum::Zeros(count) => count,
        Datum::Scalar(Constant::Bits(scalar, _)) => scalar.bytes(target),
        Datum::Scalar(Constant::Address(_)) => target.pointer_bytes,
    };
    let header = [0, data.contents.iter().map(size).sum()].map(|it: u32| Constant::Bits(Scalar::Ptr, it.into()));
    let contents = header.map(Datum::Scalar).into_iter().chain(data.contents.iter().cloned()).collect();
    Static { align: align_of::<u64>() as u32, contents, ..*data }
}

/// Emits the call that gives this thread's copy.
pub fn ask<'ctx>(unit: &Generator<'ctx>, template: BasicValueEnum<'ctx>) -> Result<BasicValueEnum<'ctx>> {
    let function = unit.module.get_function(OWN_COPY).unwrap_or_else(|| {
        let pointer = unit.context.ptr_type(AddressSpace::default());
        let function = unit.module.add_function(OWN_COPY, pointer.fn_type(&[pointer.into()], false), None);
        // As for C's `errno`, equal calls give equal results, and so can be merged.
        let touches_no_memory = unit.context.create_enum_attribute(Attribute::get_named_enum_kind_id("memory"), 0);
        function.add_attribute(AttributeLoc::Function, touches_no_memory);
        for name in ["nounwind", "willreturn"] {
            unit.add_attribute(function, AttributeLoc::Function, name);
        }
        function
    });
    let call = unit.builder.build_call(function, &[template.into()], "")?;
    call.try_as_basic_value().basic().ok_or_else(|| Error(format!("`{OWN_COPY}` gives nothing")))
}

/// # Safety
/// `template` is a static that [`template_of`] has made.
pub unsafe extern "C" fn own_copy(template: *const Template) -> *mut u64 {
    // SAFETY: the caller's promise.
    let position = unsafe { &*template }.position.load(Ordering::Relaxed);
    // SAFETY: only this thread reaches its list, and nothing else that borrows it is running.
    let copies = unsafe { &mut *COPIES.with(UnsafeCell::get) };
    match copies.get(position) {
        Some(&copy) if !copy.is_null() => copy,
        // SAFETY: the caller's promise.
        _ => unsafe { first_copy(template, copies) },
    }
}

/// # Safety
/// As for [`own_copy`].
#[cold]
unsafe fn first_copy(template: *const Template, copies: &mut Vec<*mut u64>) -> *mut u64 {
    static NEXT_POSITION: AtomicUsize = AtomicUsize::new(1);
    // SAFETY: the caller's promise.
    let Template { position, bytes } = unsafe { &*template };
    let numbered = |old| (old == 0).then(|| NEXT_POSITION.fetch_add(1, Ordering::Relaxed));
    _ = position.fetch_update(Ordering::Relaxed, Ordering::Relaxed, numbered);
    let position = position.load(Ordering::Relaxed);
    let copy = vec![0u64; bytes.div_ceil(size_of::<u64>())].leak().as_mut_ptr();
    // SAFETY: that many bytes follow the template, and the copy has just been given room for them.
    unsafe { copy.cast::<u8>().copy_from_nonoverlapping(template.add(1).cast(), *bytes) };
    copies.resize(copies.len().max(position + 1), std::ptr::null_mut());
    copies[position] = copy;
    copy
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_thread_has_one_copy_that_starts_with_the_first_value() {
        #[repr(C)]
        struct Whole(Template, u64);
        static WHOLE: Whole = Whole(Template { position: AtomicUsize::new(0), bytes: 8 }, 7);
        // SAFETY: `WHOLE` has a template's layout, and only this thread uses the copy.
        let increment = || unsafe {
            let copy = own_copy((&raw const WHOLE).cast());
            *copy += 1;
            *copy
        };
        assert_eq!([increment(), increment()], [8, 9]);
        assert_eq!(std::thread::spawn(increment).join().ok(), Some(8));
    }
}
