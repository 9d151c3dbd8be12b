//! Messages in and out.
//!
//! Frames are cut here, since `lsp_server` loses its place in the stream after a bad header, and
//! allocates whatever length one claims.

use std::io::{self, BufRead, Read, Write};
use std::sync::atomic::{AtomicI32, Ordering};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::LogMessage;
use lsp_types::{LogMessageParams, MessageType};
use serde_json::{Value, json};

use super::surrogates;

const LENGTH_HEADER: &str = "content-length:";
/// Twice the largest notebook that is read. A greater length is taken for a damaged header.
const MAX_MESSAGE_BYTES: u64 = 256 << 20;

/// Why something that was received is no message.
#[derive(Debug)]
pub struct Refusal {
    /// Null if it cannot be told.
    id: Value,
    code: ErrorCode,
    reason: String,
}

/// The next message, or `None` at the end of the input.
pub fn receive(input: &mut impl BufRead) -> Option<Result<Message, Refusal>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The remains of a damaged message may stand before the header, on its line.
        if let Some((_, number)) = line.rsplit_once(LENGTH_HEADER) {
            length = number.trim().parse().ok().filter(|&bytes| bytes <= MAX_MESSAGE_BYTES);
            if length.is_none() {
                let reason = "the header has no usable Content-Length".into();
                return Some(Err(Refusal { id: Value::Null, code: ErrorCode::ParseError, reason }));
            }
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            input.take(length).read_to_end(&mut body).ok()?;
            return Some(parse(&body));
        }
    }
}

fn parse(body: &[u8]) -> Result<Message, Refusal> {
    let value: Value =
        serde_json::from_slice(&surrogates::stood_in_for(body)).map_err(|error| Refusal {
            id: Value::Null,
            code: ErrorCode::ParseError,
            reason: format!("the message is not JSON: {error}"),
        })?;
    let id = value.get("id").filter(|id| id.is_number() || id.is_string()).cloned();
    match serde_json::from_value(value) {
        // A request with an id that cannot be held would else wait for ever.
        Ok(message) if id.is_none() || !matches!(message, Message::Notification(_)) => Ok(message),
        _ => Err(Refusal {
            id: id.unwrap_or_default(),
            code: ErrorCode::InvalidRequest,
            reason: "the message is no request, response or notification".into(),
        }),
    }
}

/// Should the client have gone, the input ends too, and the server with it.
pub fn send(message: impl Into<Message>) {
    message.into().write(&mut io::stdout().lock()).ok();
}

pub fn notify<N: lsp_types::notification::Notification>(params: N::Params) {
    send(Notification::new(N::METHOD.into(), params));
}

pub fn ask<R: lsp_types::request::Request>(params: R::Params) -> RequestId {
    static SENT: AtomicI32 = AtomicI32::new(0);
    let id = RequestId::from(SENT.fetch_add(1, Ordering::Relaxed));
    send(Request::new(id.clone(), R::METHOD.into(), params));
    id
}

pub fn fail(id: RequestId, code: ErrorCode, reason: impl Into<String>) {
    send(Response::new_err(id, code as i32, reason.into()));
}

pub fn log(message: String) {
    notify::<LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
}

/// Written by hand, since a [`Response`] cannot have a null id.
pub fn refuse(Refusal { id, code, reason }: &Refusal) {
    let error = json!({ "code": *code as i32, "message": reason });
    let body = json!({ "jsonrpc": "2.0", "id": id, "error": error }).to_string();
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len()).and(output.flush()).ok();
}
