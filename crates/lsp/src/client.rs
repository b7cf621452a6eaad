//! What the editor has said that it understands, and answers cut down to that.
//!
//! Features give their richest answers. What the protocol makes optional is taken out of them here.

use lsp_types::{self as lsp, CompletionItemKind, MarkupContent, MarkupKind, SymbolKind};
use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::{Value, json};

pub struct Client {
    pub watches_files: bool,
    pub refreshes_hints: bool,
    pub prepares_rename: bool,
    /// Without this, a code action can only be a command.
    pub takes_edits_in_actions: bool,
    marks_preferred_actions: bool,
    markdown_in_hover: bool,
    markdown_in_completion: bool,
    nests_symbols: bool,
    shows_related_places: bool,
    dims_unnecessary_code: bool,
    /// An editor that lists the kinds that it knows promises to bear any other. One with no list knows the first 18.
    any_completion_kind: bool,
    any_document_symbol_kind: bool,
    any_workspace_symbol_kind: bool,
}

impl Client {
    /// `capabilities` are read one by one, so that a malformed one costs only its own feature.
    pub fn new(capabilities: &Value) -> Self {
        let (document, workspace) = (&capabilities["textDocument"], &capabilities["workspace"]);
        let (completion, diagnostics) = (&document["completion"], &document["publishDiagnostics"]);
        let tags = diagnostics["tagSupport"]["valueSet"].as_array();
        Self {
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            prepares_rename: document["rename"]["prepareSupport"] == true,
            takes_edits_in_actions: document["codeAction"]["codeActionLiteralSupport"].is_object(),
            marks_preferred_actions: document["codeAction"]["isPreferredSupport"] == true,
            markdown_in_hover: prefers_markdown(&document["hover"]["contentFormat"]),
            markdown_in_completion: prefers_markdown(&completion["completionItem"]["documentationFormat"]),
            nests_symbols: document["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            shows_related_places: diagnostics["relatedInformation"] == true,
            dims_unnecessary_code: tags.is_some_and(|tags| tags.contains(&json!(lsp::DiagnosticTag::Unnecessary))),
            any_completion_kind: completion["completionItemKind"]["valueSet"].is_array(),
            any_document_symbol_kind: document["documentSymbol"]["symbolKind"]["valueSet"].is_array(),
            any_workspace_symbol_kind: workspace["symbol"]["symbolKind"]["valueSet"].is_array(),
        }
    }

    pub fn hover(&self, mut hover: lsp::Hover) -> lsp::Hover {
        if let (lsp::Contents::MarkupContent(markdown), false) = (&mut hover.contents, self.markdown_in_hover) {
            *markdown = MarkupContent::new(MarkupKind::PlainText, plain_text(&markdown.value));
        }
        hover
    }

    pub fn completion(&self, mut item: lsp::CompletionItem) -> lsp::CompletionItem {
        use CompletionItemKind::*;
        if let (Some(lsp::Documentation::MarkupContent(markdown)), false) =
            (&item.documentation, self.markdown_in_completion)
        {
            item.documentation = Some(lsp::Documentation::String(plain_text(&markdown.value)));
        }
        item.kind = item.kind.map(|kind| match kind {
            Struct | TypeParameter if !self.any_completion_kind => Class,
            EnumMember | Constant if !self.any_completion_kind => Value,
            _ => kind,
        });
        item
    }

    pub fn diagnostic(&self, mut diagnostic: lsp::Diagnostic) -> lsp::Diagnostic {
        diagnostic.tags.take_if(|_| !self.dims_unnecessary_code);
        let related = diagnostic.related_information.take_if(|_| !self.shows_related_places);
        if let lsp::Message::String(message) = &mut diagnostic.message {
            for lsp::DiagnosticRelatedInformation { location, message: note } in related.into_iter().flatten() {
                let file = crate::documents::path_of(&location.uri);
                *message += &format!("\n{}:{}: {note}", file.display(), location.range.start.line + 1);
            }
        }
        diagnostic
    }

    pub fn code_action(&self, mut action: lsp::CodeAction) -> Option<lsp::CodeActionResponse> {
        action.is_preferred.take_if(|_| !self.marks_preferred_actions);
        action.diagnostics = action.diagnostics.map(|all| all.into_iter().map(|it| self.diagnostic(it)).collect());
        self.takes_edits_in_actions.then(|| action.into())
    }

    #[expect(deprecated, reason = "the field that is deprecated has to be given too")]
    pub fn outline(&self, uri: &lsp::Uri, mut symbols: Vec<lsp::DocumentSymbol>) -> lsp::DocumentSymbolResponse {
        let mut flat = Vec::new();
        let mut pending = Vec::from_iter(symbols.iter_mut().rev().map(|symbol| (symbol, None)));
        while let Some((lsp::DocumentSymbol { name, kind, range, children, .. }, outer)) = pending.pop() {
            *kind = if self.any_document_symbol_kind { *kind } else { basic_kind(*kind) };
            flat.push(lsp::SymbolInformation {
                location: lsp::Location::new(uri.clone(), *range),
                base_symbol_information: lsp::BaseSymbolInformation::new(name.clone(), *kind, None, outer),
                deprecated: None,
            });
            pending.extend(children.iter_mut().flatten().rev().map(|child| (child, Some(name.clone()))));
        }
        if self.nests_symbols { symbols.into() } else { flat.into() }
    }

    pub fn found_symbol(&self, mut symbol: lsp::WorkspaceSymbol) -> lsp::WorkspaceSymbol {
        if !self.any_workspace_symbol_kind {
            symbol.base_symbol_information.kind = basic_kind(symbol.base_symbol_information.kind);
        }
        symbol
    }
}

/// `formats` are in the editor's order of preference.
fn prefers_markdown(formats: &Value) -> bool {
    let mut formats = formats.as_array().into_iter().flatten();
    formats.find(|format| *format == "markdown" || *format == "plaintext").is_some_and(|format| format == "markdown")
}

fn basic_kind(kind: SymbolKind) -> SymbolKind {
    match kind {
        SymbolKind::Struct => SymbolKind::Class,
        SymbolKind::EnumMember => SymbolKind::Constant,
        SymbolKind::Object => SymbolKind::Namespace,
        _ => kind,
    }
}

fn plain_text(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(words) | Event::Code(words) | Event::Html(words) | Event::InlineHtml(words) => text += &words,
            Event::Start(Tag::Item) => text += "- ",
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            Event::End(TagEnd::CodeBlock | TagEnd::Item | TagEnd::List(_)) | Event::SoftBreak | Event::HardBreak => {
                text.push('\n')
            }
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An editor that has said nothing, and one that has said this of `textDocument`.
    fn clients(document: Value) -> [Client; 2] {
        [json!({}), json!({"textDocument": document})].map(|capabilities| Client::new(&capabilities))
    }

    #[test]
    fn markdown_goes_only_to_an_editor_that_prefers_it() {
        let markdown = "```dino\nfn f(a: *b*)\n```\n\nGives *one* `Ptr<T>`.";
        let hover = lsp::Hover::new(MarkupContent::new(MarkupKind::Markdown, markdown.into()).into(), None);
        let shown = |formats| {
            clients(json!({"hover": {"contentFormat": formats}})).map(|it| json!(it.hover(hover.clone()).contents))
        };
        let plain = json!({"kind": "plaintext", "value": "fn f(a: *b*)\n\nGives one Ptr<T>."});
        assert_eq!(shown(["markdown", "plaintext"]), [plain.clone(), json!({"kind": "markdown", "value": markdown})]);
        assert_eq!(shown(["plaintext", "markdown"])[1], plain);
    }

    #[test]
    fn a_completion_has_a_kind_and_a_format_that_the_editor_knows() {
        let item = json!({"label": "A", "kind": 22, "documentation": {"kind": "markdown", "value": "`a`"}});
        let able =
            json!({"completionItem": {"documentationFormat": ["markdown"]}, "completionItemKind": {"valueSet": [1]}});
        let shown = clients(json!({"completion": able}))
            .map(|it| json!(it.completion(serde_json::from_value(item.clone()).unwrap())));
        assert_eq!(shown, [json!({"label": "A", "kind": 7, "documentation": "a"}), item]);
    }

    #[test]
    fn related_places_are_in_the_message_unless_the_editor_shows_them() {
        let range = lsp::Range::default();
        let related = json!([{"location": {"uri": "file:///a", "range": range}, "message": "here"}]);
        let found = json!({"range": range, "message": "wrong", "tags": [1], "relatedInformation": related});
        let able = json!({"publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}}});
        let shown = clients(able).map(|it| json!(it.diagnostic(serde_json::from_value(found.clone()).unwrap())));
        assert_eq!(shown, [json!({"range": range, "message": "wrong\n/a:1: here"}), found]);
    }

    #[test]
    fn a_fix_is_offered_only_to_an_editor_that_can_make_it() {
        let fix = lsp::CodeAction { title: "Mend".into(), is_preferred: Some(true), ..Default::default() };
        let shown = clients(json!({"codeAction": {"codeActionLiteralSupport": {}}}))
            .map(|it| json!(it.code_action(fix.clone())));
        assert_eq!(shown, [Value::Null, json!({"title": "Mend"})]);
    }
}
