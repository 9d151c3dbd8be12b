//! A small client, which keeps its own copy of each text and counts positions by itself.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::Range;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_types::Url;
use serde_json::{Value, json};

use crate::site::Site;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Editor<'a> {
    pub site: &'a Site,
    server: Child,
    messages: Receiver<Value>,
    counts_bytes: bool,
    last_id: i64,
    /// By URI.
    pub texts: BTreeMap<String, String>,
    pub diagnostics: BTreeMap<String, Vec<Value>>,
    /// All that the server has sent.
    pub received: Vec<Value>,
}

impl<'a> Editor<'a> {
    /// One that is shown every diagnostic at once.
    pub fn on(site: &'a Site) -> Self {
        Self::with(site, json!({}), json!({ "typingPause": 0 }))
    }

    /// One that takes code actions with their edits, beside these capabilities.
    pub fn with(site: &'a Site, mut capabilities: Value, settings: Value) -> Self {
        capabilities["textDocument"]["codeAction"]["codeActionLiteralSupport"] =
            json!({ "codeActionKind": { "valueSet": ["quickfix", "source"] } });
        Self::with_only(site, capabilities, settings)
    }

    pub fn with_only(site: &'a Site, capabilities: Value, settings: Value) -> Self {
        let mut editor = Self::uninitialised(site);
        let params = json!({ "capabilities": capabilities, "initializationOptions": settings });
        let offer = editor.ask("initialize", params);
        editor.counts_bytes = offer["capabilities"]["positionEncoding"] == "utf-8";
        editor.tell("initialized", json!({}));
        editor
    }

    pub fn uninitialised(site: &'a Site) -> Self {
        let mut server = site.command(&["server"]).stderr(std::io::stderr()).spawn().unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            let mut header = String::new();
            while output.read_line(&mut header).is_ok_and(|read| read > 0) {
                let length = header.strip_prefix("Content-Length: ").unwrap().trim();
                let mut body = vec![0; "\r\n".len() + length.parse::<usize>().unwrap()];
                if output.read_exact(&mut body).is_ok() {
                    sender.send(serde_json::from_slice(&body).unwrap()).ok();
                }
                header.clear();
            }
        });
        let (texts, diagnostics, received) = Default::default();
        Self {
            site,
            server,
            messages,
            counts_bytes: false,
            last_id: 0,
            texts,
            diagnostics,
            received,
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn tell(&mut self, method: &str, params: Value) {
        self.send(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// Sends a request, and gives its id.
    pub fn request(&mut self, method: &str, params: Value) -> i64 {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.send(&request.to_string());
        id
    }

    pub fn response(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        self.wait_for(|message| message["id"] == id && message.get("method").is_none())
    }

    #[track_caller]
    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.response(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    pub fn wait_for(&mut self, is_awaited: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect("the server is silent");
            if message["method"] == "textDocument/publishDiagnostics" {
                let uri = message["params"]["uri"].as_str().unwrap().into();
                let diagnostics = message["params"]["diagnostics"].as_array().unwrap();
                self.diagnostics.insert(uri, diagnostics.clone());
            }
            self.received.push(message.clone());
            if is_awaited(&message) {
                return message;
            }
        }
    }

    pub fn exit_status(mut self) -> Option<i32> {
        self.server.wait().unwrap().code()
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.into();
        }
        Url::from_file_path(self.site.path(name)).unwrap().into()
    }

    pub fn text(&self, name: &str) -> &str {
        &self.texts[&self.uri(name)]
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.open_as(name, "", text);
    }

    pub fn open_as(&mut self, name: &str, language: &str, text: &str) {
        let item =
            json!({ "uri": self.uri(name), "languageId": language, "version": 0, "text": text });
        self.texts.insert(self.uri(name), text.into());
        self.tell("textDocument/didOpen", json!({ "textDocument": item }));
    }

    pub fn close(&mut self, name: &str) {
        self.tell("textDocument/didClose", json!({ "textDocument": { "uri": self.uri(name) } }));
    }

    pub fn splice(&mut self, name: &str, range: Range<usize>, text: &str) {
        let change = json!({ "range": self.range(name, range.clone()), "text": text });
        let uri = self.uri(name);
        self.texts.get_mut(&uri).unwrap().replace_range(range, text);
        self.last_id += 1;
        let document = json!({ "uri": uri, "version": self.last_id });
        if uri.starts_with("cell:") {
            let cells = json!({ "textContent": [{ "document": document, "changes": [change] }] });
            self.change_notebook(cells);
        } else {
            let params = json!({ "textDocument": document, "contentChanges": [change] });
            self.tell("textDocument/didChange", params);
        }
    }

    pub fn change_notebook(&mut self, cells: Value) {
        let notebook = json!({ "uri": self.uri("notes.ipynb"), "version": self.last_id });
        let params = json!({ "notebookDocument": notebook, "change": { "cells": cells } });
        self.tell("notebookDocument/didChange", params);
    }

    #[track_caller]
    pub fn find(&self, name: &str, piece: &str) -> Range<usize> {
        let start = self.text(name).find(piece).unwrap();
        start..start + piece.len()
    }

    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        self.splice(name, self.find(name, old), new);
    }

    fn width(&self, text: &str) -> usize {
        if self.counts_bytes { text.len() } else { text.encode_utf16().count() }
    }

    pub fn position(&self, name: &str, offset: usize) -> Value {
        let before = &self.text(name)[..offset];
        let column = self.width(before.rsplit('\n').next().unwrap());
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    pub fn range(&self, name: &str, range: Range<usize>) -> Value {
        json!({ "start": self.position(name, range.start), "end": self.position(name, range.end) })
    }

    pub fn offsets(&self, name: &str, range: &Value) -> Range<usize> {
        let text = self.text(name);
        let offset = |position: &Value| {
            let lines =
                text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
            let start: usize = lines.map(str::len).sum();
            let is_there = |&end: &usize| {
                text.is_char_boundary(end) && position["character"] == self.width(&text[start..end])
            };
            (start..=text.len()).find(is_there).expect("no such position")
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// Asks about the start of `piece`.
    pub fn ask_at(&mut self, method: &str, name: &str, piece: &str) -> Value {
        let position = self.position(name, self.find(name, piece).start);
        self.ask(method, json!({ "textDocument": { "uri": self.uri(name) }, "position": position }))
    }

    /// The diagnostics for the text as it is now, since a request is answered only after those.
    pub fn settled(&mut self, name: &str) -> Vec<Value> {
        self.ask_at("textDocument/hover", name, "");
        self.diagnostics.get(&self.uri(name)).cloned().unwrap_or_default()
    }

    /// Such as `refuted: - b^2`.
    pub fn underlines(&mut self, name: &str) -> Vec<String> {
        let diagnostics = self.settled(name);
        let underline = |it: &Value| {
            let text = &self.text(name)[self.offsets(name, &it["range"])];
            format!("{}: {text}", it["code"].as_str().unwrap())
        };
        diagnostics.iter().map(underline).collect()
    }

    pub fn actions(&mut self, name: &str, piece: &str, only: Option<&str>) -> Vec<Value> {
        let at = self.find(name, piece).start;
        let params = json!({
            "textDocument": { "uri": self.uri(name) },
            "range": self.range(name, at..at),
            "context": { "diagnostics": [], "only": only.map(|kind| [kind]) },
        });
        self.ask("textDocument/codeAction", params).as_array().unwrap().clone()
    }

    /// Carries out the first action at `piece` whose title starts so.
    #[track_caller]
    pub fn choose(&mut self, name: &str, piece: &str, title: &str) {
        let actions = self.actions(name, piece, None);
        let action = actions.iter().find(|it| it["title"].as_str().unwrap().starts_with(title));
        self.apply(&action.unwrap_or_else(|| panic!("no {title:?} in {actions:#?}"))["edit"]);
    }

    pub fn apply(&mut self, edit: &Value) {
        for (uri, edits) in edit["changes"].as_object().unwrap() {
            let placed =
                |edit: &'_ Value| (self.offsets(uri, &edit["range"]), edit["newText"].clone());
            let mut edits: Vec<_> = edits.as_array().unwrap().iter().map(placed).collect();
            edits.sort_by_key(|(range, _)| range.start);
            for (range, text) in edits.into_iter().rev() {
                self.splice(uri, range, text.as_str().unwrap());
            }
        }
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}
