//! The requests that the server answers, and which feature answers each.

use lsp_server::ErrorCode;
use lsp_types::{self as lsp, LspRequestMethod as Method};
use serde_json::Value;

use crate::features::{completion, edits, hints, hover, references, rename, symbols};
use crate::problems::ByFile;
use crate::workspace::Workspace;

pub type Answer<T = Value> = Result<T, (ErrorCode, String)>;

pub fn capabilities() -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let triggers = Some(vec![".".to_owned(), ":".to_owned()]);
    let folders = lsp::WorkspaceFoldersServerCapabilities::new(Some(true), Some(true.into()));
    lsp::ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(true.into()),
        completion_provider: Some(lsp::CompletionOptions { trigger_characters: triggers, ..Default::default() }),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        rename_provider: Some(lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() }.into()),
        document_symbol_provider: Some(true.into()),
        workspace_symbol_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        code_action_provider: Some(true.into()),
        workspace: Some(lsp::WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}

pub fn answer(workspace: &mut Workspace, shown: &ByFile, method: &str, params: Value) -> Answer {
    match Method::from(method) {
        Method::TextDocumentHover => {
            typed::<lsp::HoverRequest>(params, |it| Ok(workspace.at(&it.text_document_position_params, hover::at)))
        }
        Method::TextDocumentInlayHint => typed::<lsp::InlayHintRequest>(params, |it| {
            Ok(workspace.with_file(&it.text_document.uri, |file| Some(hints::within(file, it.range))))
        }),
        Method::TextDocumentCompletion => typed::<lsp::CompletionRequest>(params, |it| {
            Ok(completion::at(workspace, &it.text_document_position_params).map(Into::into))
        }),
        Method::TextDocumentDefinition => typed::<lsp::DefinitionRequest>(params, |it| {
            let places = workspace.at(&it.text_document_position_params, references::definitions);
            Ok(places.map(|places| lsp::Definition::from(places).into()))
        }),
        Method::TextDocumentReferences => {
            typed::<lsp::ReferencesRequest>(params, |it| Ok(references::all(workspace, &it)))
        }
        Method::TextDocumentDocumentHighlight => typed::<lsp::DocumentHighlightRequest>(params, |it| {
            Ok(workspace.at(&it.text_document_position_params, references::highlights))
        }),
        Method::TextDocumentPrepareRename => typed::<lsp::PrepareRenameRequest>(params, |it| {
            rename::prepare(workspace, &it.text_document_position_params).map(|range| Some(range.into()))
        }),
        Method::TextDocumentRename => typed::<lsp::RenameRequest>(params, |it| {
            rename::rename(workspace, &it.text_document_position_params, &it.new_name).map(Some)
        }),
        Method::TextDocumentDocumentSymbol => typed::<lsp::DocumentSymbolRequest>(params, |it| {
            Ok(symbols::of_document(workspace, &it.text_document.uri).map(Into::into))
        }),
        Method::WorkspaceSymbol => {
            typed::<lsp::WorkspaceSymbolRequest>(params, |it| Ok(Some(symbols::search(workspace, &it.query).into())))
        }
        Method::TextDocumentFormatting => {
            typed::<lsp::DocumentFormattingRequest>(params, |it| edits::format(workspace, &it.text_document.uri))
        }
        Method::TextDocumentCodeAction => typed::<lsp::CodeActionRequest>(params, |it| {
            Ok(shown.get(&workspace.path(&it.text_document.uri)).map(|problems| edits::quick_fixes(problems, it.range)))
        }),
        _ => Err((ErrorCode::MethodNotFound, format!("dinoc does not answer `{method}`"))),
    }
}

/// The handler's error says, for the user, why it cannot be done.
fn typed<R: lsp::Request>(params: Value, handle: impl FnOnce(R::Params) -> Result<R::Result, String>) -> Answer {
    let params = serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    let result = handle(params).map_err(|why| (ErrorCode::RequestFailed, why))?;
    serde_json::to_value(result).map_err(|error| (ErrorCode::InternalError, error.to_string()))
}
