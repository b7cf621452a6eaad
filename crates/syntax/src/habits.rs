//! Translates the habits of other languages.

use crate::token::Source;
use dino_diagnostics::Diagnostic;
pub fn calls_a_macro(_: &Source) -> bool {
    false
}
pub fn translate(_: &mut Source) -> Vec<Diagnostic> {
    vec![]
}
