//! Text to syntax tree.

pub mod ast;

use dino_diagnostics::{Diagnostic, FileId};

/// Parses one file. There is always a tree, with error nodes where the diagnostics point.
pub fn parse(_file: FileId, _text: &str) -> (ast::File, Vec<Diagnostic>) {
    todo!("the grammar")
}
