use super::*;
use crate::Linking;
use crate::builder::Builder;
use crate::ir::Scalar::*;
use crate::module::Routine;
use crate::statics::{ShapeWords, Statics};

const FLAG: Operand = Operand::Local(LocalId(0));
const NUMBER: Operand = Operand::Local(LocalId(1));
const OBJECT: Operand = Operand::Local(LocalId(2));
const STACK: Operand = Operand::Local(LocalId(3));

/// Verifies a function of the four parameters above that gives nothing. It may call `collect(shadow stack)`.
fn verify(build: impl FnOnce(&mut Builder)) -> Checked {
    let routine = |name, params: &[Scalar]| {
        Routine::new(
            Symbol::new(name),
            Signature { params: params.into(), ..Signature::default() },
            Linking::WholeProgram,
        )
    };
    let (mut module, mut collect) =
        (Module::new(Statics::new(ShapeWords::read(|_| 0), Copies::One)), routine("collect", &[Ptr]));
    collect.facts.collects = true;
    module.routines.insert(collect.function.symbol, collect);

    let (mut subject, mut code) = (routine("f", &[Bool, I64, Ref, Ptr]).function, Builder::new());
    subject.signature.params.iter().for_each(|&scalar| _ = code.local(scalar));
    build(&mut code);
    subject.body = Some(code.body);
    function(&module, &Target { pointer_bytes: 8, traits: Vec::new() }, Stage::Finished, &subject)
}

#[track_caller]
fn check_broken(fault: &str, build: impl FnOnce(&mut Builder)) {
    let verdict = verify(build);
    assert!(verdict.as_ref().is_err_and(|found| found.contains(fault)), "{verdict:?}");
}

/// Runs `side` on each side of a branch, and goes on after both.
fn either(code: &mut Builder, mut side: impl FnMut(&mut Builder, bool)) {
    let (then, otherwise, after) = (code.block(), code.block(), code.block());
    code.branch(FLAG, then, otherwise);
    for (block, is_then) in [(then, true), (otherwise, false)] {
        code.enter(block);
        side(code, is_then);
        code.jump(after);
    }
    code.enter(after);
}

fn save(code: &mut Builder, slot: u32, reference: Operand) {
    code.push(Inst::Store(Memory::at(STACK, slot * 8, Alias::shadow_stack()), reference));
}

fn collect(code: &mut Builder, slots_kept: i64) {
    let free = code.offset(Ptr, STACK, Operand::int(slots_kept), 8);
    code.call(Callee::Direct(Symbol::new("collect")), vec![free], &[]);
}

fn read(code: &mut Builder, base: Operand) {
    code.load(I64, Memory::at(base, 0, Alias::Any));
}

#[test]
fn blocks_are_in_order_and_a_loop_has_one_entrance() {
    check_broken("jumps to the entry", |code| code.jump(BlockId(0)));
    check_broken("does not exist", |code| code.body.blocks[0].terminator = Terminator::Jump(BlockId(7)));
    check_broken("no earlier block leads to b1", |code| _ = code.block());
    check_broken("second entrance", |code| {
        let (first, second) = (code.block(), code.block());
        code.branch(FLAG, first, second);
        for (from, to) in [(first, second), (second, first)] {
            code.enter(from);
            code.jump(to);
        }
    });
}

#[test]
fn a_local_is_assigned_on_every_path_to_a_read() {
    let assigned_on = |both_sides: bool| {
        move |code: &mut Builder| {
            let local = code.local(I64);
            either(code, |code, is_then| {
                if is_then || both_sides {
                    code.assign(local, NUMBER);
                }
            });
            code.variable(local.into());
        }
    };
    assert_eq!(verify(assigned_on(true)), Ok(()));
    check_broken("b3 can read %4 before it is assigned", assigned_on(false));
    check_broken("before it is assigned", |code| {
        let local = code.local(I64);
        let head = code.loop_head();
        code.assign(local, local.into());
        code.jump(head);
    });
    check_broken("%9 is not declared", |code| code.push(Inst::Prefetch(LocalId(9).into())));
    check_broken("assigned 2 times", |code| {
        code.body.locals[1].single = true;
        code.assign(LocalId(1), Operand::int(0));
    });
}

#[test]
fn each_operation_is_given_its_types() {
    let check = |build: fn(&mut Builder)| check_broken("the types do not fit", build);
    check(|code| code.assign(LocalId(0), NUMBER));
    check(|code| _ = code.binary(BinaryOp::Add, NUMBER, Operand::bits(I32, 1)));
    check(|code| _ = code.binary(BinaryOp::Pow, NUMBER, NUMBER));
    check(|code| _ = code.unary(UnaryOp::Sqrt, NUMBER));
    check(|code| _ = code.compare(Comparison::Lt, OBJECT, OBJECT));
    check(|code| _ = code.convert(Conversion::Bits, NUMBER, F32));
    check(|code| _ = code.select(NUMBER, NUMBER, NUMBER));
    check(|code| _ = code.overflowing(BinaryOp::Div, true, NUMBER, NUMBER));
    check(|code| read(code, NUMBER));
    check(|code| _ = code.call(Callee::Direct(Symbol::new("collect")), Vec::new(), &[]));
    check(|code| _ = code.call(Callee::Direct(Symbol::new("collect")), vec![STACK], &[I64]));
    check(|code| _ = code.call(Callee::Direct(Symbol::new("missing")), Vec::new(), &[]));
    check(|code| code.push(Inst::Guard { failed: FLAG, handler: Symbol::new("collect"), args: vec![STACK] }));
    check(|code| code.terminate(Terminator::Return([NUMBER].as_slice().into())));
    check(|code| {
        let next = code.block();
        code.switch(NUMBER, vec![(1, next), (1, next)], next);
    });
    check_broken("too wide", |code| _ = code.variable(Operand::Constant(Constant::Bits(I8, 256))));
    check_broken("is not defined", |code| read(code, Operand::address(Symbol::new("missing"))));
    check_broken("is left", |code| {
        code.push(Inst::Heap(HeapOp::Barrier { base: OBJECT, offset: 0, value: OBJECT, is_mixed: false }))
    });
}

#[test]
fn no_pointer_into_an_object_lives_across_a_collection() {
    let through = |scalar: Scalar| {
        move |code: &mut Builder| {
            let element = code.offset(scalar, OBJECT, NUMBER, 8);
            let copy = code.variable(element).into();
            save(code, 0, copy);
            either(code, |code, is_then| {
                if is_then {
                    collect(code, 1);
                }
            });
            read(code, copy);
        }
    };
    assert_eq!(verify(through(Ref)), Ok(()));
    check_broken("%5 points into an object", through(Ptr));
}

#[test]
fn a_reference_that_outlives_a_collection_is_on_the_shadow_stack() {
    let after = |prepare: fn(&mut Builder)| {
        move |code: &mut Builder| {
            prepare(code);
            collect(code, 1);
            read(code, OBJECT);
        }
    };
    let check = |prepare| check_broken("%2 is not on the shadow stack", after(prepare));
    assert_eq!(verify(after(|code| either(code, |code, _| save(code, 0, OBJECT)))), Ok(()));
    check(|_| {});
    check(|code| save(code, 1, OBJECT));
    check(|code| either(code, |code, is_then| save(code, 0, if is_then { OBJECT } else { Operand::NULL })));
    check(|code| {
        save(code, 0, OBJECT);
        code.assign(LocalId(2), STACK);
    });
    check_broken("%2 is not on the shadow stack", |code| {
        save(code, 0, OBJECT);
        let head = code.loop_head();
        collect(code, 1);
        read(code, OBJECT);
        code.assign(LocalId(2), STACK);
        code.jump(head);
    });
    check_broken("is given no shadow stack", |code| _ = code.call(Callee::Indirect(STACK), vec![Operand::NULL], &[]));
}
