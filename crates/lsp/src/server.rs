//! The loop that takes messages, keeps the diagnostics up to date, and outlives any failure.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, never, select};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::{self as lsp, LspNotificationMethod as Method, Notification as _};
use serde_json::{Value, from_value, json};

use crate::client::Client;
use crate::problems::{self, ByFile, Problem};
use crate::text::ChangedLines;
use crate::workspace::Workspace;
use crate::{Host, requests, transport};

/// How long after the last edit whole packages are checked.
const PAUSE: Duration = Duration::from_millis(400);
const BUG: &str = "internal error: this is a bug in dinoc, which its standard error says more about";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked for a shutdown first, as the protocol has it.
    Orderly,
    Abrupt,
    /// The input could not be cut into messages, for this reason.
    Unreadable(String),
}

/// Answers an editor until it says `exit`, or goes away. A panic is caught, so the panic hook must let it unwind.
pub fn serve(input: impl BufRead + Send + 'static, output: impl Write + Send + 'static, host: Arc<dyn Host>) -> Ending {
    match transport::connected(input, output, |connection| converse(connection, host)) {
        (Ending::Abrupt, Some(cause)) => Ending::Unreadable(cause),
        (ending, _) => ending,
    }
}

pub(crate) fn converse(connection: Connection, host: Arc<dyn Host>) -> Ending {
    let Ok((id, hello)) = connection.initialize_start() else { return Ending::Abrupt };
    let about = json!({"name": "dinoc", "version": env!("CARGO_PKG_VERSION")});
    let client = Client::new(&hello["capabilities"]);
    let reply = json!({"capabilities": requests::capabilities(&client), "serverInfo": about});
    if connection.initialize_finish(id, reply).is_err() {
        return Ending::Abrupt;
    }
    let mut server = Server {
        connection,
        client,
        workspace: Workspace::new(host),
        shown: ByFile::new(),
        shown_at: BTreeMap::new(),
        edited: BTreeSet::new(),
        whole_check: WholeCheck { due: None, running: None },
        requests_sent: 0,
        ending: Ending::Abrupt,
    };
    server.start(&hello);
    server.run()
}

struct Server {
    connection: Connection,
    client: Client,
    workspace: Workspace,
    shown: ByFile,
    /// The address under which the editor holds the diagnostics of each file. Links give a file several.
    shown_at: BTreeMap<PathBuf, lsp::Uri>,
    /// The files that have changed since their diagnostics were sent.
    edited: BTreeSet<PathBuf>,
    whole_check: WholeCheck,
    requests_sent: i32,
    ending: Ending,
}

struct WholeCheck {
    /// Set by each change, so the result of a check that is running meanwhile is out of date.
    due: Option<Instant>,
    running: Option<Receiver<ByFile>>,
}

impl Server {
    fn start(&mut self, hello: &Value) {
        let folders = hello["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        let uris = folders.chain([&hello["rootUri"]]).filter_map(Value::as_str);
        self.workspace.folders = uris.map(|uri| self.workspace.introduce(&uri.into())).collect();
        if self.client.watches_files {
            let watchers = ["**/*.dino", "**/dino.toml", "**/dino.lock"].map(|glob| json!({"globPattern": glob}));
            let method = lsp::DidChangeWatchedFilesNotification::METHOD.as_str();
            let registration = json!({"id": "files", "method": method, "registerOptions": {"watchers": watchers}});
            self.ask::<lsp::RegistrationRequest>(json!({"registrations": [registration]}));
        }
    }

    fn run(mut self) -> Ending {
        loop {
            match self.next_message() {
                Some(Message::Request(request)) => self.answer(request),
                Some(Message::Notification(it)) if it.method == lsp::ExitNotification::METHOD.as_str() => break,
                Some(Message::Notification(it)) => {
                    if let Some(Err(error)) = self.guarded(|server| server.note(it)) {
                        self.complain(&format!("a notification was not understood: {error}"));
                    }
                }
                Some(Message::Response(_)) => {}
                None => break,
            }
        }
        self.ending
    }

    /// Works on the diagnostics while none is waiting, so a run of edits is checked once.
    fn next_message(&mut self) -> Option<Message> {
        if let Ok(message) = self.connection.receiver.try_recv() {
            return Some(message);
        }
        self.check_edited();
        loop {
            let WholeCheck { due, running } = &self.whole_check;
            let pause = due.filter(|_| running.is_none()).map_or(never(), crossbeam_channel::at);
            let result = running.clone().unwrap_or(never());
            select! {
                recv(self.connection.receiver) -> message => return message.ok(),
                recv(pause) -> _ => self.start_whole_check(),
                recv(result) -> found => self.finish_whole_check(found.ok()),
            }
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        let result = if self.ending == Ending::Orderly {
            Err((ErrorCode::InvalidRequest, "the server has been shut down".to_owned()))
        } else if method == <lsp::ShutdownRequest as lsp::Request>::METHOD.as_str() {
            self.ending = Ending::Orderly;
            Ok(Value::Null)
        } else {
            self.check_edited();
            let answer = self.guarded(|server| {
                requests::answer(&mut server.workspace, &server.client, &server.shown, &method, params)
            });
            answer.unwrap_or_else(|| Err((ErrorCode::InternalError, BUG.to_owned())))
        };
        self.send(match result {
            Ok(value) => Response { id, response_result: Ok(value) },
            Err((code, message)) => Response::new_err(id, code as i32, message),
        });
    }

    fn note(&mut self, Notification { method, params }: Notification) -> serde_json::Result<()> {
        match Method::from(method.as_str()) {
            Method::TextDocumentDidOpen => {
                let opened = from_value::<lsp::DidOpenTextDocumentParams>(params)?.text_document;
                self.workspace.introduce(&opened.uri);
                self.edit(opened.uri, opened.version, &opened.text);
            }
            Method::TextDocumentDidChange => {
                use lsp::TextDocumentContentChangeEvent::TextDocumentContentChangeWholeDocument as Whole;
                let lsp::DidChangeTextDocumentParams { text_document, content_changes } = from_value(params)?;
                if let Some(Whole(whole)) = content_changes.last() {
                    self.edit(text_document.text_document_identifier.uri, text_document.version, &whole.text);
                }
            }
            Method::TextDocumentDidClose => {
                let path =
                    self.workspace.path(&from_value::<lsp::DidCloseTextDocumentParams>(params)?.text_document.uri);
                self.edited.remove(&path);
                self.show(path.clone(), Vec::new());
                self.workspace.documents_mut().close(&path);
            }
            Method::WorkspaceDidChangeWorkspaceFolders => {
                let event = from_value::<lsp::DidChangeWorkspaceFoldersParams>(params)?.event;
                let removed = Vec::from_iter(event.removed.iter().map(|folder| self.workspace.path(&folder.uri)));
                let added = Vec::from_iter(event.added.iter().map(|folder| self.workspace.introduce(&folder.uri)));
                self.workspace.folders.retain(|folder| !removed.contains(folder));
                self.workspace.folders.extend(added);
            }
            Method::TextDocumentDidSave | Method::WorkspaceDidChangeWatchedFiles => self.workspace.forget(),
            _ => return Ok(()),
        }
        self.whole_check.due = Some(Instant::now() + PAUSE);
        Ok(())
    }

    fn edit(&mut self, uri: lsp::Uri, version: i32, text: &str) {
        let path = self.workspace.path(&uri);
        // What only a whole check can find stays until the next, or it would flicker with every key.
        if let Some(shown) = self.shown.get_mut(&path) {
            let change =
                ChangedLines::between(self.workspace.documents().texts.get(&path).map_or(text, |old| old), text);
            shown.retain_mut(|problem| {
                let moved = change.follow(problem.diagnostic.range).filter(|_| problem.is_about_use());
                moved.map(|range| problem.diagnostic.range = range).is_some()
            });
        }
        self.workspace.documents_mut().set(path.clone(), uri, version, text);
        self.edited.insert(path);
    }

    fn check_edited(&mut self) {
        let files = Vec::from_iter(std::mem::take(&mut self.edited));
        let Some(found) = self.guarded(|server| problems::of_files(&mut server.workspace, &files)) else { return };
        for (path, mut problems) in found {
            problems.extend(self.shown.remove(&path).unwrap_or_default());
            problems::tidy(&mut problems);
            self.show(path, problems);
        }
    }

    fn start_whole_check(&mut self) {
        let (twin, (sender, receiver)) = (self.workspace.twin(), crossbeam_channel::bounded(1));
        std::thread::spawn(move || _ = sender.send(problems::of_packages(&twin())));
        self.whole_check = WholeCheck { due: None, running: Some(receiver) };
    }

    /// There is nothing if the thread has panicked.
    fn finish_whole_check(&mut self, found: Option<ByFile>) {
        self.whole_check.running = None;
        let Some(mut found) = found else { return self.complain(BUG) };
        if self.whole_check.due.is_some() {
            return;
        }
        self.shown.keys().for_each(|path| _ = found.entry(path.clone()).or_default());
        for (path, mut problems) in found {
            problems::tidy(&mut problems);
            if self.shown.get(&path) != Some(&problems) {
                self.show(path, problems);
            }
        }
        // An edit can change the types in any other file.
        if self.client.refreshes_hints {
            self.ask::<lsp::InlayHintRefreshRequest>(Value::Null);
        }
    }

    fn show(&mut self, path: PathBuf, problems: Vec<Problem>) {
        let (uri, version) = (self.workspace.documents().uri(&path), self.workspace.documents().version(&path));
        if let Some(other) = self.shown_at.remove(&path).filter(|old| *old != uri) {
            self.publish(other, None, &[]);
        }
        self.publish(uri.clone(), version, &problems);
        if problems.is_empty() {
            self.shown.remove(&path);
        } else {
            self.shown_at.insert(path.clone(), uri);
            self.shown.insert(path, problems);
        }
    }

    fn publish(&self, uri: lsp::Uri, version: Option<i32>, problems: &[Problem]) {
        let diagnostics = problems.iter().map(|problem| self.client.diagnostic(problem.diagnostic.clone())).collect();
        let params = lsp::PublishDiagnosticsParams::new(uri, version, diagnostics);
        self.send(Notification::new(lsp::PublishDiagnosticsNotification::METHOD.to_string(), params));
    }

    /// A panic may leave the analysis in any state, so it is dropped.
    fn guarded<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        if result.is_none() {
            self.workspace.forget();
            self.complain(BUG);
        }
        result
    }

    fn complain(&self, message: &str) {
        let params = lsp::LogMessageParams::new(lsp::MessageType::Error, message.to_owned());
        self.send(Notification::new(lsp::LogMessageNotification::METHOD.to_string(), params));
    }

    fn ask<R: lsp::Request>(&mut self, params: Value) {
        self.requests_sent += 1;
        self.send(Request::new(self.requests_sent.into(), R::METHOD.to_string(), params));
    }

    /// If the editor has gone, the next read says so.
    fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }
}
