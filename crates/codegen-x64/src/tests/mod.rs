//! Random MIR, compiled here and by LLVM, and run.

mod random;

use dino_mir::*;
use object::{Object, ObjectSection};

use self::random::{declaration, program};
use crate::convention::Passing;
use crate::emit;
use crate::frame::Frame;

#[test]
fn equal_units_give_equal_bytes() {
    let ([first, _], [second, _]) = (program(1, 20), program(1, 20));
    assert!(emit(&first).is_some_and(|object| object.starts_with(b"\x7fELF")));
    assert_eq!(emit(&first), emit(&second));
}

#[test]
fn a_unit_that_needs_the_runtimes_assembly_is_left_to_llvm() {
    let unit = Unit { functions: vec![declaration(symbols::CALL_MARKED, &[], &[])], ..Unit::default() };
    assert_eq!(emit(&unit), None);
}

#[test]
fn each_function_has_its_own_entry_for_unwinding() {
    let bytes = emit(&program(1, 20)[0]).unwrap();
    let object = object::File::parse(&*bytes).unwrap();
    assert_eq!(object.section_by_name(".eh_frame").unwrap().relocations().count(), 20);
}

#[test]
fn a_narrow_local_takes_only_its_own_bytes_of_the_frame() {
    let params = [Scalar::I8; 16];
    let terminator = Terminator::Return((0..16).map(|index| LocalId(index).into()).collect());
    let locals = Vec::from(params.map(|scalar| Local { scalar, single: false }));
    let body = Body { locals, blocks: vec![Block { terminator, ..Block::default() }], ..Body::default() };
    assert_eq!(Frame::of(&body, &Passing::of(params.into_iter(), [].into_iter())).bytes, 16);
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
#[test]
fn code_computes_what_llvms_does_and_each_can_call_the_other() {
    use std::process::Command;

    use dino_codegen_llvm::{Options, Output, Target};

    const SHOW: &str =
        "#include <stdio.h>\nvoid show(long function, long bits) { printf(\"f%ld: %lx\\n\", function, bits); }";
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("show.c"), SHOW).unwrap();
    let run = |callees: &[u8], caller: &[u8]| {
        std::fs::write(folder.path().join("callees.o"), callees).unwrap();
        std::fs::write(folder.path().join("caller.o"), caller).unwrap();
        let link = ["show.c", "callees.o", "caller.o", "-lm"];
        assert!(Command::new("cc").args(link).current_dir(&folder).status().unwrap().success());
        let ran = Command::new(folder.path().join("a.out")).output().unwrap();
        assert!(ran.status.success(), "{}", ran.status);
        String::from_utf8(ran.stdout).unwrap()
    };

    for seed in 0..4 {
        let units = program(seed, 150);
        let by_llvm =
            |unit| dino_codegen_llvm::emit(unit, Target::ALL[0], &Options::default(), Output::Object).unwrap();
        let (ours, llvms) = (units.each_ref().map(|unit| emit(unit).unwrap()), units.each_ref().map(by_llvm));
        let expected = run(&llvms[0], &llvms[1]);
        for output in [run(&ours[0], &llvms[1]), run(&llvms[0], &ours[1]), run(&ours[0], &ours[1])] {
            assert_eq!(output.lines().zip(expected.lines()).find(|(got, wanted)| got != wanted), None, "seed {seed}");
            assert_eq!(output.len(), expected.len());
        }
    }
}
