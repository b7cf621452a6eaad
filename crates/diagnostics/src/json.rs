//! Diagnostics as JSON for tools.

use serde::Serialize;

use crate::{Diagnostic, SourceMap, Span};

/// One line, without its newline.
pub fn to_json(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let labels = diagnostic.labels.iter().enumerate().map(|(index, label)| JsonLabel {
        place: Place::of(label.span, sources),
        message: &label.message,
        primary: index == 0,
    });
    let json = JsonDiagnostic {
        severity: diagnostic.severity.name(),
        code: diagnostic.code.name(),
        message: &diagnostic.message,
        help: diagnostic.help.as_deref(),
        labels: labels.collect(),
        fix: (diagnostic.fix.as_ref())
            .map(|fix| JsonFix { place: Place::of(fix.span, sources), replacement: &fix.replacement }),
    };
    serde_json::to_string(&json).expect("strings and numbers always serialise")
}

#[derive(Serialize)]
struct JsonDiagnostic<'a> {
    severity: &'a str,
    code: &'a str,
    message: &'a str,
    help: Option<&'a str>,
    labels: Vec<JsonLabel<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<JsonFix<'a>>,
}

#[derive(Serialize)]
struct JsonLabel<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    message: &'a str,
    primary: bool,
}

#[derive(Serialize)]
struct JsonFix<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    replacement: &'a str,
}

#[derive(Serialize)]
struct Place<'a> {
    file: &'a str,
    line: u32,
    column: u32,
    end_line: u32,
    end_column: u32,
}

impl<'a> Place<'a> {
    fn of(span: Span, sources: &'a SourceMap) -> Self {
        let file = &sources[span.file];
        let (start, end) = (file.line_column(span.start), file.line_column(span.end));
        Self { file: &file.name, line: start.line, column: start.column, end_line: end.line, end_column: end.column }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::{Code, SourceFile};

    #[test]
    fn columns_count_characters_and_text_is_escaped() {
        let mut sources = SourceMap::new();
        let file = sources.alloc(Arc::new(SourceFile::new("a b.dino".into(), "\n🦕 x".into())));
        let diagnostic = Diagnostic::error(Code::Syntax, "a \"b\"\n").label(Span { file, start: 6, end: 7 }, "this");
        insta::assert_snapshot!(to_json(&diagnostic, &sources), @r#"{"severity":"error","code":"syntax","message":"a \"b\"\n","help":null,"labels":[{"file":"a b.dino","line":2,"column":3,"end_line":2,"end_column":4,"message":"this","primary":true}]}"#);
    }
}
