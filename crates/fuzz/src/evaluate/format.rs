//! The text of a value in a format.

use super::value::{LONGEST_TEXT, Value};
use super::{Outcome, Stop};
use crate::model::Format;

pub(super) fn formatted<'a>(format: Format, value: &Value<'a>, width: &Value<'a>) -> Outcome<'a> {
    let Value::Int(width, _) = *width else { unreachable!("a width is an integer") };
    if width > LONGEST_TEXT as i128 {
        return Err(Stop::Unknown);
    }
    let (text, usual) = match *value {
        Value::Int(number, _) => (integer(format, number), '>'),
        _ => (value.text()?, '<'),
    };
    let missing = (width.max(0) as usize).saturating_sub(text.chars().count());
    let before = match format.alignment.unwrap_or(usual) {
        '<' => 0,
        '^' => missing / 2,
        _ => missing,
    };
    let fill = format.fill.unwrap_or(' ').to_string();
    Ok(Value::Str((fill.repeat(before) + &text + &fill.repeat(missing - before)).into()))
}

fn integer(format: Format, number: i128) -> String {
    let size = number.unsigned_abs();
    let (digits, group) = match format.base {
        None => (size.to_string(), 3),
        Some('x') => (format!("{size:x}"), 4),
        Some('X') => (format!("{size:X}"), 4),
        Some('b') => (format!("{size:b}"), 4),
        Some(_) => (format!("{size:o}"), 4),
    };
    let groups = digits.as_bytes().rchunks(group).rev().map(String::from_utf8_lossy);
    let sign = if number < 0 {
        "-"
    } else if format.has_plus {
        "+"
    } else {
        ""
    };
    sign.to_owned() + &Vec::from_iter(groups).join(if format.is_grouped { "," } else { "" })
}
