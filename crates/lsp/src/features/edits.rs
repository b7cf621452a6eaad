//! Formatting, and the fixes that diagnostics carry.

use std::collections::HashMap;

use dino_diagnostics::Span;
use lsp_types::{CodeAction, CodeActionContext, CodeActionKind, CodeActionParams, Range, TextEdit, Uri, WorkspaceEdit};

use crate::problems::Problem;
use crate::text::ChangedLines;
use crate::workspace::Workspace;

/// A text with syntax errors is left as it is, without a complaint at every save: its diagnostics say why.
pub fn format(workspace: &Workspace, uri: &Uri) -> Result<Option<Vec<TextEdit>>, String> {
    let parsed = workspace.parse(&workspace.path(uri)).filter(|(_, parsed)| parsed.errors.is_empty());
    let Some((text, parsed)) = parsed else { return Ok(None) };
    let new = dino_format::format(parsed.ast.span.file, text.as_str())
        .map_err(|_| "dinoc cannot format this text without changing its meaning, which is a bug".to_owned())?;
    let change = ChangedLines::between(text.as_str(), &new);
    let length = |text: &str, lines| text.split_inclusive('\n').take(lines).map(str::len).sum::<usize>();
    let start = length(&new, change.first);
    let (end, new_end) =
        (length(text.as_str(), change.first + change.removed), length(&new, change.first + change.added));
    let range = text.range(Span { start: start as u32, end: end as u32, ..parsed.ast.span });
    Ok(Some(Vec::from_iter((new != text.as_str()).then(|| TextEdit::new(range, new[start..new_end].to_owned())))))
}

/// An editor that asks for a kind, such as `refactor`, also wants those under it, such as `refactor.rewrite`.
pub fn is_wanted(context: &CodeActionContext, kind: &CodeActionKind) -> bool {
    let holds_it = |asked: &CodeActionKind| {
        let rest = kind.as_str().strip_prefix(asked.as_str());
        *asked == CodeActionKind::Empty || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    context.only.as_ref().is_none_or(|kinds| kinds.iter().any(holds_it))
}

/// Those of the problems on the lines of a range, unless only other kinds of action are asked for.
pub fn quick_fixes(
    problems: &[Problem],
    CodeActionParams { range, context, .. }: &CodeActionParams,
) -> Vec<CodeAction> {
    if !is_wanted(context, &CodeActionKind::QuickFix) {
        return Vec::new();
    }
    let is_near = |it: &Range| it.start.line <= range.end.line && range.start.line <= it.end.line;
    let action = |problem: &Problem| {
        let fix = problem.fix.clone().filter(|_| is_near(&problem.diagnostic.range))?;
        let changes = HashMap::from([(fix.location.uri, vec![TextEdit::new(fix.location.range, fix.replacement)])]);
        Some(CodeAction {
            title: fix.title,
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![problem.diagnostic.clone()]),
            is_preferred: Some(true),
            edit: Some(WorkspaceEdit { changes: Some(changes), ..Default::default() }),
            ..Default::default()
        })
    };
    problems.iter().filter_map(action).collect()
}
