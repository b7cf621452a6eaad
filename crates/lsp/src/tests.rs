//! The server's loop, with a host whose every session panics. `tests/editor` has the features, through an editor.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use dino_diagnostics::{FileId, SourceFile};
use dino_resolve::Parsed;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request};
use serde_json::{Value, json};

use crate::{Ending, Host, Refusal, Session, Unsaved};

struct Faulty;

impl Host for Faulty {
    fn real_path(&self, path: &Path) -> PathBuf {
        path.to_owned()
    }

    fn root_of(&self, file: &Path) -> PathBuf {
        file.to_owned()
    }

    fn open(&self, _: &Path, _: &Unsaved) -> Result<Box<dyn Session>, Refusal> {
        panic!("a bug in a stage");
    }

    fn parse(&self, file: &Path, unsaved: &Unsaved) -> Option<(Arc<SourceFile>, Parsed)> {
        let (ast, errors) = dino_syntax::parse(FileId(0), unsaved.get(file)?);
        let source = SourceFile::new(file.display().to_string(), unsaved[file].to_string());
        Some((Arc::new(source), Parsed { ast: Arc::new(ast), errors }))
    }

    fn files_near(&self, _: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    fn is_copy(&self, _: &Path) -> bool {
        false
    }
}

/// The result or the error's code of each request, with `fn f() {}` open, and how the server ends at `exit`.
fn check(requests: &[(&str, Value)]) -> (Vec<Result<Value, i32>>, Ending) {
    let (editor, server) = Connection::memory();
    let send = |message: Message| editor.sender.send(message).unwrap();
    let notify = |method: &str, params| send(Notification::new(method.into(), params).into());
    send(Request::new(0.into(), "initialize".into(), json!({"capabilities": {}})).into());
    notify("initialized", json!({}));
    let document = json!({"uri": "file:///a.dino", "languageId": "dino", "version": 1, "text": "fn f() {}"});
    notify("textDocument/didOpen", json!({"textDocument": document}));
    notify("textDocument/didChange", json!("nonsense"));
    for (id, (method, params)) in (1..).zip(requests) {
        send(Request::new(id.into(), (*method).into(), params).into());
    }
    notify("exit", Value::Null);
    let ending = crate::server::converse(server, Arc::new(Faulty));
    let responses = editor.receiver.iter().filter_map(|message| match message {
        Message::Response(response) => Some(response.response_result.map_err(|error| error.code)),
        _ => None,
    });
    (responses.skip(1).collect(), ending)
}

fn at_the_start() -> Value {
    json!({"textDocument": {"uri": "file:///a.dino"}, "position": {"line": 0, "character": 0}})
}

#[test]
fn a_request_that_fails_is_answered_and_so_is_the_next() {
    let (answers, ending) = check(&[
        ("textDocument/hover", at_the_start()),
        ("textDocument/hover", json!({"position": "here"})),
        ("textDocument/moniker", at_the_start()),
        ("textDocument/documentSymbol", at_the_start()),
        ("shutdown", Value::Null),
    ]);
    let codes = [ErrorCode::InternalError, ErrorCode::InvalidParams, ErrorCode::MethodNotFound];
    assert_eq!(answers[..3], codes.map(|code| Err(code as i32)));
    assert_eq!(answers[3].as_ref().unwrap()[0]["name"], "f");
    assert_eq!(ending, Ending::Orderly);
}

#[test]
fn a_shutdown_comes_before_the_exit_and_after_every_request() {
    assert_eq!(check(&[]).1, Ending::Abrupt);
    let (answers, _) = check(&[("shutdown", Value::Null), ("textDocument/documentSymbol", at_the_start())]);
    assert_eq!(answers, [Ok(Value::Null), Err(ErrorCode::InvalidRequest as i32)]);
}
