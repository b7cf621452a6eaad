//! `dinoc lsp` on the wire, for what Neovim cannot be made to send.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

struct Editor {
    server: Child,
    messages: Receiver<Value>,
}

impl Editor {
    /// Also gives the server's capabilities.
    fn start(sandbox: &Sandbox, hello: Value) -> (Self, Value) {
        let mut server = sandbox.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || while read(&mut output).is_some_and(|message| sender.send(message).is_ok()) {});
        let mut editor = Self { server, messages };
        let capabilities = editor.ask("initialize", hello)["capabilities"].take();
        editor.tell("initialized", json!({}));
        (editor, capabilities)
    }

    fn send(&mut self, body: &str) {
        write!(self.server.stdin.as_ref().unwrap(), "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        // A `Value` cannot hold half of a surrogate pair.
        self.send(&json!({"method": method, "params": params}).to_string().replace('½', "\\ud83e"));
    }

    fn open(&mut self, uri: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": "dino", "version": 1, "text": text});
        self.tell("textDocument/didOpen", json!({"textDocument": document}));
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"id": 1, "method": method, "params": params}).to_string());
        self.wait(|message| message["id"] == 1)["result"].take()
    }

    /// Waits until the server says that there are so many at this address.
    fn diagnostics(&self, uri: &str, count: usize) -> Value {
        let is_it = |it: &Value| it["uri"] == uri && it["diagnostics"].as_array().unwrap().len() == count;
        self.wait(|message| is_it(&message["params"]))["params"]["diagnostics"].take()
    }

    fn wait(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| self.messages.recv_timeout(Duration::from_secs(60)).ok()).find(is_wanted).unwrap()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

fn read(output: &mut impl BufRead) -> Option<Value> {
    let mut header = output.lines().map_while(Result::ok);
    let (length, _blank) = (header.next()?.strip_prefix("Content-Length: ")?.parse().ok()?, header.next()?);
    serde_json::from_reader(Read::take(output, length)).ok()
}

/// The path as it is written in an address.
fn escaped(sandbox: &Sandbox, path: &str) -> String {
    sandbox.path(path).display().to_string().replace('ó', "%C3%B3").replace(' ', "%20")
}

#[test]
fn files_are_named_through_the_editors_link_and_cleared_under_their_old_name() {
    let sandbox = Sandbox::new();
    let (main, wrong) = ("fn main() { other::f(); }", "pub fn f() { missing }");
    sandbox.package("app", "", "main", main);
    sandbox.write("app/src/other.dino", wrong);
    symlink("app", sandbox.path("link")).unwrap();
    let uri = |path| format!("file://{}", escaped(&sandbox, path));
    let (mut editor, _) = Editor::start(&sandbox, json!({"capabilities": {}, "rootUri": uri("link")}));
    editor.open(&uri("link/src/main.dino"), main);
    editor.diagnostics(&uri("link/src/other.dino"), 1);
    editor.open(&uri("app/src/other.dino"), wrong);
    editor.diagnostics(&uri("link/src/other.dino"), 0);
    editor.diagnostics(&uri("app/src/other.dino"), 1);
}

#[test]
fn an_address_needs_no_host_and_a_text_may_hold_half_a_character() {
    let sandbox = Sandbox::with("other.dino", "pub fn f(text) { text }");
    let uri = format!("file:{}", escaped(&sandbox, "a.dino"));
    let (mut editor, _) = Editor::start(&sandbox, json!({"capabilities": {}}));
    editor.open(&uri, "fn main() { other::f(\"½\"); missing; }");
    assert_eq!(editor.diagnostics(&uri, 1)[0]["range"]["start"]["character"], 27);
}

#[test]
fn an_editor_with_no_capabilities_gets_only_the_basics() {
    let sandbox = Sandbox::new();
    let uri = format!("file://{}", escaped(&sandbox, "a.dino"));
    let (mut editor, offered) = Editor::start(&sandbox, json!({"capabilities": {}}));
    assert_eq!([&offered["renameProvider"], &offered["codeActionProvider"]], [true, false]);
    editor.open(&uri, "struct Point { x: int }\nfn main() { let idle = Point {x: 1}; }");
    assert_eq!(editor.diagnostics(&uri, 1)[0].get("tags"), None);
    let at = json!({"textDocument": {"uri": uri}, "position": {"line": 1, "character": 17}});
    let hover = editor.ask("textDocument/hover", at.clone());
    assert_eq!(hover["contents"], json!({"kind": "plaintext", "value": "idle: Point"}));
    let outline = editor.ask("textDocument/documentSymbol", at);
    let outline = Value::from_iter(
        outline.as_array().unwrap().iter().map(|it| json!([it["name"], it["kind"], it["containerName"]])),
    );
    assert_eq!(outline, json!([["Point", 5, null], ["x", 8, "Point"], ["main", 12, null]]));
    assert_eq!(editor.ask("workspace/symbol", json!({"query": "Point"}))[0]["kind"], 5);
}

#[test]
fn fixes_are_offered_only_if_their_kind_is_asked_for() {
    let sandbox = Sandbox::new();
    let uri = format!("file://{}", escaped(&sandbox, "a.dino"));
    let capabilities = json!({"textDocument": {"codeAction": {"codeActionLiteralSupport": {}}}});
    let (mut editor, _) = Editor::start(&sandbox, json!({"capabilities": capabilities}));
    editor.open(&uri, "fn main() { pirnt(1); }");
    let range = editor.diagnostics(&uri, 1)[0]["range"].take();
    for (kind, count) in [("quickfix", 1), ("source.organizeImports", 0)] {
        let params =
            json!({"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": [], "only": [kind]}});
        assert_eq!(editor.ask("textDocument/codeAction", params).as_array().unwrap().len(), count, "{kind}");
    }
}
