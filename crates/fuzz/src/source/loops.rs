//! The text of a range and of [`Trial`]s, and the functions that those call.

use crate::model::{Direction, Filling, RangeForm, Trial};

/// A module of the package `base`. The kernel is read from a list, so that all kernels of one type share this code.
pub const FUNCTIONS: &str = r#"
pub fn each<T, U>(kernels: [fn([T], [T], [U], int, int, T) -> (T, U, int)], trials: str) {
    for trial in trials.split(";") {
        let numbers = trial.words().map(|word| word.parse_int()!);
        let a = filled::<T>(numbers[5..12]);
        let b = if numbers[3] == 1 { a } else { filled::<T>(numbers[12..19]) };
        let c = filled::<U>(numbers[19..26]);
        if a is [U] { if numbers[4] == 1 { c = a; } }
        match std::task::catch(|| kernels[0](a, b, c, numbers[0], numbers[1], numbers[2] as T)) {
            Ok((first, second, third)) => print(first, second, third),
            Err(caught) => print(package::tasks::described(caught)),
        }
        print(summary(a), summary(b), summary(c));
    }
}

fn filled<T>(filling: [int]) -> [T] {
    let [length, base, stride, spread, scale, spike_at, spike] = filling else { panic("not a filling") };
    let usual = |index: int| base.wrapping_add((index * stride / 65536 % spread).wrapping_mul(scale));
    (0..length).map(|index| (if index == spike_at { spike } else { usual(index) }) as T)
}

fn summary<T>(list: [T]) -> str { "${list.len()}#${digest(list)}" }

pub fn digest(text: str) -> int { digest(text.bytes().to_list()) }

pub fn digest<T>(list: [T]) -> int {
    let sum = 0;
    for number in list { sum = sum.wrapping_mul(31).wrapping_add(bits(number)); }
    sum
}

fn bits(number: real) -> int { if number.is_nan() { 1 } else { number.to_bits() as int } }
fn bits(number: f32) -> int { bits(number as real) }
fn bits<T>(number: T) -> int { number as int }
"#;

pub fn trials(kernel: &str, trials: &[Trial]) -> String {
    let filling = |it: Filling| [it.length, it.base, it.stride, it.spread, it.scale, it.spike_at, it.spike];
    let trial = |it: &Trial| {
        let numbers = [it.n, it.k, it.x].into_iter().chain(it.aliases.map(i64::from));
        Vec::from_iter(numbers.chain(it.lists.into_iter().flat_map(filling)).map(|it| it.to_string())).join(" ")
    };
    format!("trials::each([{kernel}], \"{}\")", Vec::from_iter(trials.iter().map(trial)).join(";\n"))
}

pub fn range(form: RangeForm, operands: &[String]) -> String {
    let bounds = format!("{}..{}{}", operands[0], if form.is_inclusive { "=" } else { "" }, operands[1]);
    let step = operands.get(2).map(|step| format!(".step_by({step})")).unwrap_or_default();
    match form.direction {
        Direction::Up if step.is_empty() => bounds,
        Direction::Up => format!("({bounds}){step}"),
        Direction::Down => format!("({bounds}).rev(){step}"),
        Direction::Back => format!("({bounds}){step}.rev()"),
    }
}
