//! The questions that an editor may ask about a document.

use std::sync::Arc;
use std::thread;

use lsp_server::{ErrorCode, Request, Response};
use lsp_types::Url;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::analysis::Analysis;
use super::{actions, commands, hover, transport};
use crate::probe::guarded;
use crate::report::html;

/// Reading and typesetting recurse as deep as the checker does.
const STACK_BYTES: usize = 32 << 20;

pub type Failure = (ErrorCode, String);
type Handler = fn(&Analysis, Value) -> Result<Value, Failure>;

fn handler(method: &str) -> Result<Handler, Failure> {
    Ok(match method {
        "textDocument/hover" => |it, params| typed(hover::hover, it, params),
        "textDocument/definition" => |it, params| typed(hover::definition, it, params),
        "textDocument/inlayHint" => |it, params| typed(hover::inlay_hints, it, params),
        "textDocument/codeAction" => |it, params| typed(commands::offered, it, params),
        "codeAction/resolve" => |it, params| typed(actions::resolved, it, params),
        "derivcheck/report" => |it, _| Ok(html::render(&it.run()).into()),
        _ => return Err((ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
    })
}

fn typed<Params: DeserializeOwned, Answer: Serialize>(
    handle: fn(&Analysis, Params) -> Answer,
    analysis: &Analysis,
    params: Value,
) -> Result<Value, Failure> {
    let params = serde_json::from_value(params).map_err(invalid)?;
    serde_json::to_value(handle(analysis, params))
        .map_err(|error| (ErrorCode::InternalError, error.to_string()))
}

fn invalid(error: serde_json::Error) -> Failure {
    (ErrorCode::InvalidParams, error.to_string())
}

/// The document or cell that a request is about. An action that is to be resolved has it as data.
pub fn document_of(Request { method, params, .. }: &Request) -> Result<Url, Failure> {
    handler(method)?;
    let named = params.get("textDocument").unwrap_or(&params["data"]);
    serde_json::from_value(named["uri"].clone()).map_err(invalid)
}

/// On a thread of its own, since some answers take a check.
pub fn answer(Request { id, method, params }: Request, analysis: Arc<Analysis>) {
    let own = id.clone();
    let work = move || {
        let answer = guarded(|| handler(&method)?(&analysis, params));
        match answer.unwrap_or_else(|bug| Err((ErrorCode::InternalError, bug))) {
            Ok(result) => transport::send(Response::new_ok(own, result)),
            Err((code, reason)) => transport::fail(own, code, reason),
        }
    };
    if let Err(error) = thread::Builder::new().stack_size(STACK_BYTES).spawn(work) {
        transport::fail(id, ErrorCode::InternalError, error.to_string());
    }
}
