//! Source files, spans, diagnostics and their rendering.

mod code;
mod decode;
mod diagnostic;
mod excerpt;
mod focus;
mod json;
mod order;
mod render;
mod source;

pub use code::Code;
pub use decode::{MAX_FILE_SIZE, decode};
pub use diagnostic::{Diagnostic, Fix, Label, Severity, closest};
pub use focus::{focus, focus_on};
pub use json::to_json;
pub use order::sort_and_deduplicate;
pub use render::{Colors, Renderer};
pub use source::{FileId, LineColumn, SourceFile, SourceMap, Span};
