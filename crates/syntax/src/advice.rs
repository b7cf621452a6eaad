//! Help for an unexpected token.

use crate::token::Place;
use dino_diagnostics::Diagnostic;
pub fn advise(e: Diagnostic, _: Place) -> Diagnostic {
    e
}
