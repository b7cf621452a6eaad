//! Hand-built MIR through the whole back end.

use dino_mir::*;

use crate::{Optimization, Options, Output, Target, emit};

const LINUX: Target = Target::ALL[0];

fn local(index: u32) -> Operand {
    Operand::Local(LocalId(index))
}

fn bits(scalar: Scalar, bits: u64) -> Operand {
    Operand::Constant(Constant::Bits(scalar, bits))
}

fn real(value: f64) -> Operand {
    bits(Scalar::F64, value.to_bits())
}

fn assign(index: u32, rvalue: Rvalue) -> Inst {
    Inst::Assign(LocalId(index), rvalue)
}

fn memory(base: Operand, class: Option<&str>, holds: Holds) -> Memory {
    Memory { base, offset: 8, alias: class.map_or(Alias::Any, |name| Alias::Class(Symbol::new(name))), holds }
}

fn import(name: &str, params: &[Scalar]) -> Function {
    Function {
        symbol: Symbol::new(name),
        linkage: Linkage::Imported,
        signature: Signature { convention: Convention::C, params: params.to_vec(), results: Vec::new() },
        inlining: Inlining::Auto,
        effort: Effort::Full,
        params_hold: Vec::new(),
        never_returns: false,
        gains_from_extensions: false,
        body: None,
    }
}

/// An exported `f` of one block. Its locals are `params`, then `others`.
fn function(params: &[Scalar], others: &[Scalar], insts: Vec<Inst>, results: &[Operand]) -> Function {
    let position = Position { line: 7, column: 3, ..Position::default() };
    let body = Body {
        locals: params.iter().chain(others).map(|&scalar| Local { scalar, single: true }).collect(),
        blocks: vec![Block {
            statements: insts.into_iter().map(|inst| Statement { inst, position }).collect(),
            terminator: Terminator::Return(results.into()),
            position,
        }],
        source: Some(Source { name: Symbol::new("f"), file: Symbol::new("f.dino"), line: 7, result: None }),
        ..Body::default()
    };
    let results = results.iter().map(|&result| body.scalar(result)).collect();
    Function {
        linkage: Linkage::Exported,
        signature: Signature { convention: Convention::Dino, params: params.to_vec(), results },
        body: Some(body),
        ..import("f", &[])
    }
}

fn unit(functions: Vec<Function>) -> Unit {
    Unit { name: "test".to_owned(), functions, ..Unit::default() }
}

fn text(unit: &Unit, target: Target, optimization: Optimization, output: Output) -> String {
    let options = Options { optimization, ..Options::default() };
    String::from_utf8(emit(unit, target, &options, output).unwrap()).unwrap()
}

/// Checks that the optimised IR holds `expected`.
#[track_caller]
fn check(functions: Vec<Function>, expected: &str) {
    let ir = text(&unit(functions), LINUX, Optimization::Full, Output::LlvmIr);
    assert!(ir.contains(expected), "no `{expected}` in:\n{ir}");
}

#[track_caller]
fn check_value(scalar: Scalar, rvalue: Rvalue, expected: &str) {
    check(vec![function(&[], &[scalar], vec![assign(0, rvalue)], &[local(0)])], &format!("ret {expected}\n"));
}

fn checked_add() -> Unit {
    let add = Inst::Overflowing {
        result: LocalId(2),
        overflowed: LocalId(3),
        op: BinaryOp::Add,
        signed: true,
        left: local(0),
        right: local(1),
    };
    let guard = Inst::Guard { failed: local(3), handler: Symbol::new("overflow"), args: Vec::new() };
    let f = function(&[Scalar::I64; 2], &[Scalar::I64, Scalar::Bool], vec![add, guard], &[local(2), local(0)]);
    unit(vec![Function { linkage: Linkage::Merged, ..f }, import("overflow", &[])])
}

#[test]
fn every_target_gives_an_object_of_its_format() {
    for target in Target::ALL {
        for optimization in [Optimization::None, Optimization::Full] {
            let options = Options { optimization, debug_info: true, ..Options::default() };
            let object = emit(&checked_add(), target, &options, Output::Object).unwrap();
            let magic: &[u8] = match target.system {
                crate::System::Linux => b"\x7fELF",
                crate::System::MacOs => b"\xcf\xfa\xed\xfe",
                crate::System::Wasi => b"\0asm",
            };
            assert!(object.starts_with(magic), "{target}");
            assert!(object.windows(6).any(|bytes| bytes == b"f.dino"), "{target} has no line table");
            assert_eq!(object, emit(&checked_add(), target, &options, Output::Object).unwrap());
        }
    }
}

#[test]
fn a_checked_addition_is_one_jump_on_overflow() {
    assert!(text(&checked_add(), LINUX, Optimization::Full, Output::Assembly).contains("\tjo\t"));
}

#[test]
fn conversions_truncate_extend_and_saturate() {
    check_value(Scalar::I64, Rvalue::Convert(Conversion::Signed, bits(Scalar::I8, 0xff)), "i64 -1");
    check_value(Scalar::I64, Rvalue::Convert(Conversion::Unsigned, bits(Scalar::I8, 0xff)), "i64 255");
    check_value(Scalar::I64, Rvalue::Convert(Conversion::Unsigned, bits(Scalar::Bool, 1)), "i64 1");
    check_value(Scalar::I8, Rvalue::Convert(Conversion::Signed, bits(Scalar::I64, 0x101)), "i8 1");
    check_value(Scalar::I64, Rvalue::Convert(Conversion::Unsigned, bits(Scalar::Ref, 24)), "i64 24");
    check_value(Scalar::I8, Rvalue::Convert(Conversion::FloatToSigned, real(1e9)), "i8 127");
    check_value(Scalar::I8, Rvalue::Convert(Conversion::FloatToUnsigned, real(f64::NAN)), "i8 0");
}

#[test]
fn edge_cases_of_operations_are_defined() {
    let max = bits(Scalar::I64, u64::MAX);
    check_value(Scalar::I64, Rvalue::Unary(UnaryOp::TrailingZeros, bits(Scalar::I64, 0)), "i64 64");
    check_value(Scalar::I64, Rvalue::Binary(BinaryOp::MulHigh, max, bits(Scalar::I64, 4)), "i64 3");
    check_value(Scalar::Bool, Rvalue::Compare(Comparison::Ne, real(f64::NAN), real(f64::NAN)), "i1 true");
    check_value(Scalar::Bool, Rvalue::Compare(Comparison::Le, real(f64::NAN), real(1.0)), "i1 false");
}

#[test]
fn a_store_disturbs_only_its_own_alias_class() {
    let store_store_load = |other_class| {
        let length = memory(local(0), Some("length"), Holds::Anything);
        let insts = vec![
            Inst::Store(length, bits(Scalar::I64, 5)),
            Inst::Store(memory(local(1), other_class, Holds::Anything), bits(Scalar::I64, 6)),
            assign(2, Rvalue::Load(length)),
        ];
        vec![function(&[Scalar::Ref; 2], &[Scalar::I64], insts, &[local(2)])]
    };
    check(store_store_load(Some("element")), "ret i64 5");
    check(store_store_load(Some("length")), "load i64");
    check(store_store_load(None), "load i64");
}

#[test]
fn a_length_is_never_negative() {
    let insts = vec![
        assign(1, Rvalue::Load(memory(local(0), Some("length"), Holds::Length))),
        assign(2, Rvalue::Compare(Comparison::Lt, local(1), bits(Scalar::I64, 0))),
    ];
    check(vec![function(&[Scalar::Ref], &[Scalar::I64, Scalar::Bool], insts, &[local(2)])], "ret i1 false");
}

#[test]
fn a_select_is_kept_from_becoming_a_branch() {
    let select = assign(3, Rvalue::Select { condition: local(0), then: local(1), otherwise: local(2) });
    let params = [Scalar::Bool, Scalar::I64, Scalar::I64];
    check(vec![function(&params, &[Scalar::I64], vec![select], &[local(3)])], "!unpredictable");
}

#[test]
fn a_prefetch_is_one_instruction() {
    let unit = unit(vec![function(&[Scalar::Ptr], &[], vec![Inst::Prefetch(local(0))], &[])]);
    assert!(text(&unit, LINUX, Optimization::Full, Output::Assembly).contains("prefetcht0\t(%rdi)"));
}

#[test]
fn endless_recursion_stays_a_call() {
    let call = Inst::Call { results: Default::default(), callee: Callee::Direct(Symbol::new("f")), args: Vec::new() };
    let unit = unit(vec![function(&[], &[], vec![call], &[])]);
    assert!(text(&unit, LINUX, Optimization::Full, Output::Assembly).contains("callq\tf"));
}

#[test]
fn a_product_and_a_sum_are_rounded_apart() {
    let insts = vec![
        assign(2, Rvalue::Binary(BinaryOp::Mul, local(0), local(1))),
        assign(3, Rvalue::Binary(BinaryOp::Add, local(2), local(0))),
    ];
    let unit = unit(vec![function(&[Scalar::F64; 2], &[Scalar::F64; 2], insts, &[local(3)])]);
    for triple in ["aarch64-unknown-linux-gnu", "riscv64-unknown-linux-gnu"] {
        let assembly = text(&unit, Target::from_triple(triple).unwrap(), Optimization::Full, Output::Assembly);
        assert!(assembly.contains("fmul") && !assembly.contains("fmadd"), "{assembly}");
    }
}

#[test]
fn the_stack_switch_sets_the_stack_pointer() {
    let unit = unit(vec![import("dino_call_on_stack", &[Scalar::Ptr; 3])]);
    for (target, expected) in Target::ALL.into_iter().zip([", %rsp", "mov\tsp, x", "mv\tsp, a"]) {
        let assembly = text(&unit, target, Optimization::None, Output::Assembly);
        assert!(assembly.contains(expected), "{assembly}");
    }
}

#[test]
fn malformed_mir_is_an_error_that_names_the_function() {
    let unit = unit(vec![function(&[], &[Scalar::I64], Vec::new(), &[local(0)])]);
    let error = emit(&unit, LINUX, &Options::default(), Output::Object).unwrap_err();
    assert_eq!(error.to_string(), "in `f`: LocalId(0) is read before its definition");
}
