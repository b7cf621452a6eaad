//! The names of the library's methods, and the symbols of operators.

use crate::model::{Binary, Method};

pub fn method_name(method: Method) -> String {
    let spelled = |it: char| if it.is_uppercase() { format!("_{}", it.to_lowercase()) } else { it.into() };
    format!("{method:?}").chars().map(spelled).collect::<String>().split_off(1)
}

pub fn symbol(op: Binary) -> &'static str {
    match op {
        Binary::Add => "+",
        Binary::Sub => "-",
        Binary::Mul => "*",
        Binary::Div => "/",
        Binary::Rem => "%",
        Binary::BitAnd => "&",
        Binary::BitOr => "|",
        Binary::BitXor => "^",
        Binary::Shl => "<<",
        Binary::Shr => ">>",
        Binary::Eq => "==",
        Binary::Ne => "!=",
        Binary::Lt => "<",
        Binary::Le => "<=",
        Binary::Gt => ">",
        Binary::Ge => ">=",
        Binary::And => "&&",
        Binary::Or => "||",
    }
}
