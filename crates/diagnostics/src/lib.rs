//! Source files, spans, diagnostics and their rendering.

mod code;
mod diagnostic;
mod source;

pub use code::Code;
pub use diagnostic::{Diagnostic, Fix, Label, Severity, closest};
pub use source::{FileId, LineColumn, SourceFile, SourceMap, Span};
