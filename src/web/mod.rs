//! The checker as the page in `integrations/web` calls it.
//!
//! A request and a response are each a line of JSON. A file's bytes, if there are any, follow it.

// Elsewhere it is built only to be tested.
#![cfg_attr(not(target_family = "wasm"), allow(dead_code))]

mod bare;
mod cells;
mod chat;
#[cfg(target_family = "wasm")]
mod exports;
mod format;
mod kinds;
mod lines;
mod project;
mod sheet;
mod sizes;
mod stored;
#[cfg(test)]
mod tests;
mod view;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::finding::Checked;
use crate::pipeline::{self, Hooks, Memo, Options};
use crate::report::DEFAULT_TRIALS;
use project::{Document, Draft, Project};

/// `integrations/web/src/protocol.ts` has the same types, and those of the answers.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "lowercase")]
enum Request {
    Check {
        draft: Draft,
    },
    Declare {
        draft: Draft,
        row: kinds::Row,
        kind: String,
    },
    /// Which files the check of the shown one reads.
    Needs {
        draft: Draft,
    },
    /// Which file to start at, and where the `loose` ones belong, which came without a folder.
    Arrange {
        draft: Draft,
        loose: Vec<String>,
    },
    /// The bytes, as the editor shows them.
    Decode {
        name: String,
    },
    /// The bytes, with the edits that lead to `text`.
    Encode {
        name: String,
        text: String,
    },
}

/// Told how much of a check is done, and of how much.
type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

thread_local! {
    /// What is known of the documents that were checked last.
    static MEMOS: RefCell<HashMap<PathBuf, Memo>> = RefCell::default();
}

/// `{"answer": …}`, or `{"refusal": "why"}`.
fn respond(message: &[u8], progress: Progress) -> Vec<u8> {
    let mut parts = message.splitn(2, |&byte| byte == b'\n');
    let [request, bytes] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let request = serde_json::from_slice(request).map_err(|error| error.to_string());
    let (response, bytes) = match request.and_then(|request| answer(request, bytes, progress)) {
        Ok((answer, bytes)) => (json!({ "answer": answer }), bytes),
        Err(refusal) => (json!({ "refusal": refusal }), Vec::new()),
    };
    [response.to_string().as_bytes(), b"\n", &bytes].concat()
}

fn answer(request: Request, bytes: &[u8], progress: Progress) -> Result<(Json, Vec<u8>), String> {
    let answer = match request {
        Request::Check { draft } => {
            let project = Project::of(&draft);
            let documents = project.to_check();
            view::of(&project, &documents, check(&documents, progress))
        }
        Request::Declare { draft, row, kind } => kinds::declare(&Project::of(&draft), &row, &kind)?,
        Request::Needs { draft } => Project::of(&draft).needs().into(),
        Request::Arrange { draft, loose } => project::arrange(draft, loose),
        Request::Decode { name } => stored::decode(&name, bytes)?.into(),
        Request::Encode { name, text } => {
            return Ok((Json::Null, stored::encode(&name, bytes, &text)?));
        }
    };
    Ok((answer, Vec::new()))
}

fn check(documents: &[Document], progress: Progress) -> Vec<Checked> {
    let options = Options { trials: DEFAULT_TRIALS, only: None };
    let mut earlier = MEMOS.take();
    let check = |(nth, document): (usize, &Document)| {
        let memo = earlier.remove(&document.path).unwrap_or_default();
        let share = |done, all| progress(nth * all + done, documents.len() * all);
        let hooks = Hooks { memo: Some(&memo), progress: Some(&share), ..Hooks::default() };
        let checked = pipeline::check_with(document.loaded.derivation.as_ref()?, &options, hooks);
        MEMOS.with_borrow_mut(|memos| memos.insert(document.path.clone(), memo));
        Some(checked)
    };
    documents.iter().enumerate().filter_map(check).collect()
}
