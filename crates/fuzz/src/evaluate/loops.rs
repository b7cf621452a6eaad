//! The values of a range, and the trials of a kernel.

use super::operators::cast;
use super::value::Value;
use super::{Machine, Outcome, Stop};
use crate::model::{Direction, Filling, IntType, RangeForm, Trial, Type};

/// What one trial may take. They do not count towards the steps of the program.
pub const TRIAL_STEPS: usize = 50_000;

pub fn range<'a>(form: RangeForm, operands: &[Value<'a>]) -> Outcome<'a, impl Iterator<Item = Value<'a>> + use<'a>> {
    let (start, end, step, ty) = match *operands {
        [Value::Int(start, ty), Value::Int(end, _)] => (start, end, 1, ty),
        [Value::Int(start, ty), Value::Int(end, _), Value::Int(step @ 1.., _)] => (start, end, step, ty),
        _ => return Err(Stop::Unknown),
    };
    let last = end - i128::from(!form.is_inclusive);
    let jumps = (last - start).div_euclid(step);
    let (first, step) = match form.direction {
        Direction::Up => (start, step),
        Direction::Down => (last, -step),
        Direction::Back => (start + jumps * step, -step),
    };
    Ok((0..=jumps).map(move |jump| Value::Int(first + jump * step, ty)))
}

/// Prints the result or the panic, and then what the lists hold. Gives whether there was no panic.
pub fn try_kernel<'a>(
    machine: &mut Machine<'a>,
    (kernel, ty): (&Value<'a>, &Type),
    trial: &Trial,
    steps: usize,
) -> Outcome<'a, bool> {
    let types = ty.parts();
    let (input, output) = (types[0].parts()[0], types[2].parts()[0]);
    let a = filled(&trial.lists[0], input);
    let b = if trial.aliases[0] { a.clone() } else { filled(&trial.lists[1], input) };
    let c = if trial.aliases[1] && input == output { a.clone() } else { filled(&trial.lists[2], output) };
    let lists = [a, b, c];
    let scalars = [int(trial.n), int(trial.k), cast(int(trial.x), input)];
    let left = std::mem::replace(&mut machine.steps, steps);
    let outcome = machine.apply(kernel, [lists.clone(), scalars].concat());
    machine.steps = left;
    let passes = outcome.is_ok();
    let ending = match outcome {
        Err(Stop::Panic(panic, site)) => machine.described(panic, site),
        outcome => outcome?.parts().iter().map(Value::text).collect::<Result<Vec<_>, _>>()?.join(" "),
    };
    let summaries = lists.map(|list| format!("{}#{}", list.length(), digest(&list)));
    machine.output += &format!("{ending}\n{}\n", summaries.join(" "));
    Ok(passes)
}

/// Of a string, or of a list of numbers.
pub fn digest(value: &Value) -> i64 {
    let mix = |sum: i64, bits: i64| sum.wrapping_mul(31).wrapping_add(bits);
    match value {
        Value::Str(text) => text.bytes().map(i64::from).fold(0, mix),
        Value::Object(_, list) => list.borrow().iter().map(bits).fold(0, mix),
        _ => unreachable!("only strings and lists have a digest"),
    }
}

fn bits(number: &Value) -> i64 {
    match *number {
        Value::Int(number, _) => number as i64,
        Value::Real(number) if number.is_nan() => 1,
        Value::Real(number) => number.to_bits() as i64,
        Value::F32(number) => bits(&Value::Real(number.into())),
        _ => unreachable!("the list holds numbers"),
    }
}

fn filled<'a>(filling: &Filling, element: &Type) -> Value<'a> {
    Value::list((0..filling.length).map(|index| cast(int(filling.element(index)), element)).collect())
}

pub fn int<'a>(number: i64) -> Value<'a> {
    Value::Int(number.into(), IntType::INT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_with_a_step_depends_on_when_it_is_turned() {
        let values = |is_inclusive, direction, end| {
            let all = range(RangeForm { is_inclusive, direction }, &[int(0), int(end), int(2)]).ok().unwrap();
            String::from_iter(all.filter_map(|it| it.text().ok()))
        };
        assert_eq!(values(false, Direction::Up, 4), "02");
        assert_eq!(values(true, Direction::Down, 5), "531");
        assert_eq!(values(true, Direction::Back, 5), "420");
        assert_eq!(values(false, Direction::Back, 0), "");
    }
}
