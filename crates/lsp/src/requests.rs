//! The requests that the server answers, and which feature answers each.

use lsp_server::ErrorCode;
use lsp_types::{self as lsp, LspRequestMethod as Method};
use serde_json::Value;

use crate::client::Client;
use crate::features::{completion, edits, hints, hover, references, rename, signature, symbols};
use crate::problems::ByFile;
use crate::workspace::Workspace;

pub type Answer<T = Value> = Result<T, (ErrorCode, String)>;

pub fn capabilities(client: &Client) -> lsp::ServerCapabilities {
    let sync = lsp::TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(lsp::TextDocumentSyncKind::Full),
        save: Some(true.into()),
        ..Default::default()
    };
    let triggers = Some(vec![".".to_owned(), ":".to_owned()]);
    let folders = lsp::WorkspaceFoldersServerCapabilities::new(Some(true), Some(true.into()));
    let prepared_rename = lsp::RenameOptions { prepare_provider: Some(true), ..Default::default() };
    lsp::ServerCapabilities {
        text_document_sync: Some(sync.into()),
        hover_provider: Some(true.into()),
        inlay_hint_provider: Some(true.into()),
        completion_provider: Some(lsp::CompletionOptions { trigger_characters: triggers, ..Default::default() }),
        definition_provider: Some(true.into()),
        references_provider: Some(true.into()),
        document_highlight_provider: Some(true.into()),
        rename_provider: Some(if client.prepares_rename { prepared_rename.into() } else { true.into() }),
        document_symbol_provider: Some(true.into()),
        workspace_symbol_provider: Some(true.into()),
        document_formatting_provider: Some(true.into()),
        code_action_provider: Some(client.takes_edits_in_actions.into()),
        workspace: Some(lsp::WorkspaceOptions { workspace_folders: Some(folders), ..Default::default() }),
        ..Default::default()
    }
}

pub fn answer(workspace: &mut Workspace, client: &Client, shown: &ByFile, method: &str, params: Value) -> Answer {
    match Method::from(method) {
        Method::TextDocumentHover => typed::<lsp::HoverRequest>(params, |it| {
            Ok(workspace.at(&it.text_document_position_params, hover::at).map(|hover| client.hover(hover)))
        }),
        Method::TextDocumentInlayHint => typed::<lsp::InlayHintRequest>(params, |it| {
            Ok(workspace.with_file(&it.text_document.uri, |file| Some(hints::within(file, it.range))))
        }),
        Method::TextDocumentCompletion => typed::<lsp::CompletionRequest>(params, |it| {
            let offers = completion::at(workspace, &it.text_document_position_params);
            Ok(offers.map(|offers| Vec::from_iter(offers.into_iter().map(|offer| client.completion(offer))).into()))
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
            let uri = &it.text_document.uri;
            Ok(symbols::of_document(workspace, uri).map(|symbols| client.outline(uri, symbols)))
        }),
        Method::WorkspaceSymbol => typed::<lsp::WorkspaceSymbolRequest>(params, |it| {
            let found = symbols::search(workspace, &it.query).into_iter().map(|symbol| client.found_symbol(symbol));
            Ok(Some(Vec::from_iter(found).into()))
        }),
        Method::TextDocumentFormatting => {
            typed::<lsp::DocumentFormattingRequest>(params, |it| edits::format(workspace, &it.text_document.uri))
        }
        Method::TextDocumentCodeAction => typed::<lsp::CodeActionRequest>(params, |it| {
            let problems = shown.get(&workspace.path(&it.text_document.uri));
            let mut actions = problems.map(|problems| edits::quick_fixes(problems, &it)).unwrap_or_default();
            actions.extend(client.takes_edits_in_actions.then(|| signature::action(workspace, &it)).flatten());
            Ok(Some(actions.into_iter().filter_map(|action| client.code_action(action)).collect()))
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
