//! A stack machine for a dynamically typed language runs a loop of SIZE rounds, with calls, reals and strings.

use Op::*;
use Value::*;

#[derive(Clone, Copy, PartialEq)]
enum Value {
    Int(i64),
    Real(f64),
    Bool(bool),
    Str(&'static str),
}

#[derive(Clone, Copy)]
enum Op {
    Push(Value),
    Load(usize),
    Store(usize),
    Add,
    Sub,
    Div,
    Rem,
    Less,
    Equal,
    Jump(usize),
    JumpUnless(usize),
    Call(usize),
    Return,
    Halt,
}

fn number(value: Value) -> f64 {
    match value {
        Int(n) => n as f64,
        Real(x) => x,
        _ => panic!("not a number"),
    }
}

fn binary(stack: &mut Vec<Value>, operation: impl Fn(Value, Value) -> Value) {
    let (b, a) = (stack.pop().unwrap(), stack.pop().unwrap());
    stack.push(operation(a, b));
}

/// Gives the stack at the end. A function's variables start with its one argument.
fn run(code: &[Op]) -> Vec<Value> {
    let (mut stack, mut frames) = (Vec::new(), Vec::new());
    let (mut pc, mut base) = (0, 0);
    loop {
        let op = &code[pc];
        pc += 1;
        match *op {
            Push(value) => stack.push(value),
            Load(slot) => stack.push(stack[base + slot]),
            Store(slot) => stack[base + slot] = stack.pop().unwrap(),
            Add => binary(&mut stack, |a, b| match (a, b) {
                (Int(a), Int(b)) => Int(a + b),
                _ => Real(number(a) + number(b)),
            }),
            Sub => binary(&mut stack, |a, b| match (a, b) {
                (Int(a), Int(b)) => Int(a - b),
                _ => Real(number(a) - number(b)),
            }),
            Div => binary(&mut stack, |a, b| Real(number(a) / number(b))),
            Rem => binary(&mut stack, |a, b| match (a, b) {
                (Int(a), Int(b)) => Int(a % b),
                _ => panic!("not an integer"),
            }),
            Less => binary(&mut stack, |a, b| match (a, b) {
                (Int(a), Int(b)) => Bool(a < b),
                _ => Bool(number(a) < number(b)),
            }),
            Equal => binary(&mut stack, |a, b| Bool(a == b)),
            Jump(target) => pc = target,
            JumpUnless(target) => {
                if let Bool(false) = stack.pop().unwrap() {
                    pc = target;
                }
            }
            Call(target) => {
                frames.push((pc, base));
                (pc, base) = (target, stack.len() - 1);
            }
            Return => {
                let result = stack.pop().unwrap();
                stack.truncate(base);
                stack.push(result);
                (pc, base) = frames.pop().unwrap();
            }
            Halt => return stack,
        }
    }
}

fn program(rounds: i64) -> Vec<Op> {
    let (int, fizz) = (|n| Push(Int(n)), Push(Str("fizz")));
    let parts: [&[Op]; 7] = [
        // 0: i = 0; total = 0; series = 0.0
        &[int(0), int(0), Push(Real(0.0))],
        // 3: while i < rounds: i += 1
        &[Load(0), int(rounds), Less, JumpUnless(40), Load(0), int(1), Add, Store(0)],
        // 11: kind = "fizz" if i % 3 == 0 else "plain"
        &[Load(0), int(3), Rem, int(0), Equal, JumpUnless(19), fizz, Jump(20), Push(Str("plain"))],
        // 20: if kind == "fizz": total += fib(i % 7)
        &[fizz, Equal, JumpUnless(31), Load(1), Load(0), int(7), Rem, Call(41), Add, Store(1), Jump(3)],
        // 31: else: series += 1 / (i + 0.5)
        &[Load(2), int(1), Load(0), Push(Real(0.5)), Add, Div, Add, Store(2), Jump(3), Halt],
        // 41: fib(n): if n < 2: return n
        &[Load(0), int(2), Less, JumpUnless(47), Load(0), Return],
        // 47: return fib(n - 1) + fib(n - 2)
        &[Load(0), int(1), Sub, Call(41), Load(0), int(2), Sub, Call(41), Add, Return],
    ];
    parts.concat()
}

fn main() {
    let stack = run(&program(std::env::args().nth(1).unwrap().parse().unwrap()));
    println!("total {} series {:.9}", number(stack[1]), number(stack[2]));
}
