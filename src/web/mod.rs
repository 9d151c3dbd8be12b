//! The checker as the page in `integrations/web` calls it: a request in JSON, and an answer.

// Elsewhere it is built only to be tested.
#![cfg_attr(not(target_family = "wasm"), allow(dead_code))]

mod bare;
#[cfg(target_family = "wasm")]
mod exports;
mod kinds;
mod sheet;
#[cfg(test)]
mod tests;
mod view;

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use crate::pipeline::{self, Hooks, Options};
use crate::report::DEFAULT_TRIALS;
use crate::source::SourceFile;
use sheet::{Draft, Sheet};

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
    Decode {
        name: String,
        bytes: Vec<u8>,
    },
    /// `text`, stored as `original` was.
    Encode {
        name: String,
        original: Vec<u8>,
        text: String,
    },
}

/// Told how much of a check is done, and of how much.
type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// `{"answer": …}`, or `{"refusal": "why"}`.
fn respond(request: &[u8], progress: Progress) -> String {
    let request = serde_json::from_slice(request).map_err(|error| error.to_string());
    match request.and_then(|request| answer(request, progress)) {
        Ok(answer) => json!({ "answer": answer }),
        Err(refusal) => json!({ "refusal": refusal }),
    }
    .to_string()
}

fn answer(request: Request, progress: Progress) -> Result<Json, String> {
    match request {
        Request::Check { draft } => {
            let sheet = Sheet::read(&draft);
            let options = Options { trials: DEFAULT_TRIALS, only: None };
            let hooks = Hooks { progress: Some(progress), ..Hooks::default() };
            let check = |derivation| pipeline::check_with(derivation, &options, hooks);
            Ok(view::of(&sheet, sheet.loaded.derivation.as_ref().map(check).as_slice()))
        }
        Request::Declare { draft, row, kind } => kinds::declare(&Sheet::read(&draft), &row, &kind),
        Request::Decode { name, bytes } => {
            Ok(SourceFile::decode(Path::new(&name), bytes)?.text.as_str().into())
        }
        Request::Encode { name, original, text } => {
            let file = SourceFile::decode(Path::new(&name), original)?;
            let body = file.encode(&text).ok_or("its own encoding cannot hold this text")?;
            Ok([&file.bytes()[..file.byte_offset(0)], &body].concat().into())
        }
    }
}
