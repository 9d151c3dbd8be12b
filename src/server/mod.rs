//! `derivcheck server`: the Language Server Protocol on standard input and output.
//!
//! One thread owns the [`Session`] and never waits for anything but its next [`Event`]. Checks and
//! answers are worked out on other threads, from buffers and analyses that never change.

mod actions;
mod analysis;
mod buffer;
mod client;
mod commands;
mod configuration;
mod diagnostics;
mod directives;
mod document;
mod hover;
mod links;
mod notebook;
mod requests;
mod session;
mod settings;
mod sources;
mod surrogates;
mod text;
mod transport;
mod typing;
mod workspace;

use std::sync::mpsc;
use std::{io, thread};

use lsp_server::{ErrorCode, Message};
use lsp_types::Url;

use crate::probe::guarded;
use crate::report::Status;
use analysis::Analysis;
use session::Session;

enum Event {
    Received(Message),
    /// The check of this revision of a document has ended; without a result if it was cancelled.
    Checked(Url, u64, Option<Box<Analysis>>),
    InputEnded,
}

/// Serves until the client says `exit` or goes away. As the protocol asks, that is a failure
/// unless `shutdown` came first.
pub fn run() -> Result<Status, String> {
    let (sender, events) = mpsc::channel();
    let mut session = Session::new(sender.clone());
    let read = move || {
        let mut input = io::stdin().lock();
        while let Some(message) = transport::receive(&mut input) {
            match message {
                Ok(message) => _ = sender.send(Event::Received(message)),
                Err(refusal) => transport::refuse(&refusal),
            }
        }
        sender.send(Event::InputEnded).ok();
    };
    thread::Builder::new().spawn(read).map_err(|error| format!("cannot start: {error}"))?;
    loop {
        let event = events.recv_timeout(session.patience()).ok();
        let request = match &event {
            Some(Event::Received(Message::Notification(it))) if it.method == "exit" => break,
            Some(Event::InputEnded) => break,
            Some(Event::Received(Message::Request(request))) => Some(request.id.clone()),
            _ => None,
        };
        if let Err(bug) = guarded(|| session.handle(event)) {
            match request {
                Some(id) => transport::fail(id, ErrorCode::InternalError, bug),
                None => transport::log(bug),
            }
        }
    }
    Ok(if session.is_shut_down() { Status::Passed } else { Status::Failed })
}
