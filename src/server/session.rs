//! The protocol's life cycle, and which message means what.

use std::sync::mpsc::Sender;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{
    ClientCapabilities, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::buffer::{Buffer, Part, extension_of, path_of};
use super::client::Client;
use super::configuration::Configuration;
use super::workspace::Workspace;
use super::{Event, commands, notebook, requests, transport};

pub enum Session {
    Starting(Sender<Event>),
    Serving(Box<Workspace>),
    ShutDown,
}

impl Session {
    pub fn new(events: Sender<Event>) -> Self {
        Self::Starting(events)
    }

    pub fn is_shut_down(&self) -> bool {
        matches!(self, Self::ShutDown)
    }

    /// How long it can go without an event.
    pub fn patience(&self) -> Duration {
        match self {
            Self::Serving(workspace) => workspace.patience(),
            _ => Duration::MAX,
        }
    }

    /// Without an event, time has passed.
    pub fn handle(&mut self, event: Option<Event>) {
        match (event, &mut *self) {
            (Some(Event::Received(Message::Request(request))), _) => self.request(request),
            (Some(Event::Received(Message::Notification(it))), Self::Serving(workspace)) => {
                let method = it.method.clone();
                if let Err(cause) = notice(it, workspace) {
                    transport::log(format!("`{method}` was ignored: {cause}"));
                }
            }
            (Some(Event::Received(Message::Response(it))), Self::Serving(workspace)) => {
                workspace.configuration.answered(it);
            }
            (Some(Event::Checked(uri, revision, analysis)), Self::Serving(workspace)) => {
                return workspace.finish(&uri, revision, analysis);
            }
            _ => {}
        }
        if let Self::Serving(workspace) = self {
            workspace.keep_up();
        }
    }

    fn request(&mut self, request: Request) {
        let id = request.id.clone();
        match (request.method.as_str(), &mut *self) {
            ("initialize", Self::Starting(events)) => {
                let workspace = initialize(id, &request.params, events.clone());
                *self = Self::Serving(Box::new(workspace));
            }
            (_, Self::Starting(_)) => {
                transport::fail(id, ErrorCode::ServerNotInitialized, "`initialize` comes first");
            }
            (_, Self::ShutDown) => {
                transport::fail(id, ErrorCode::InvalidRequest, "the server has been shut down");
            }
            ("initialize", _) => {
                transport::fail(id, ErrorCode::InvalidRequest, "`initialize` comes only once");
            }
            ("shutdown", _) => {
                *self = Self::ShutDown;
                transport::send(Response::new_ok(id, ()));
            }
            ("workspace/executeCommand", _) => match commands::edit_of(&request.params) {
                Some(edit) => {
                    transport::ask::<ApplyWorkspaceEdit>(edit);
                    transport::send(Response::new_ok(id, ()));
                }
                None => {
                    transport::fail(id, ErrorCode::InvalidParams, "no such command was offered")
                }
            },
            (_, Self::Serving(workspace)) => match requests::document_of(&request) {
                Ok(uri) => workspace.ask(&uri, request),
                Err((code, reason)) => transport::fail(id, code, reason),
            },
        }
    }
}

fn initialize(id: RequestId, params: &Value, events: Sender<Event>) -> Workspace {
    let capabilities = parsed::<ClientCapabilities>(params["capabilities"].clone());
    let client = capabilities.as_ref().map(Client::of).unwrap_or_default();
    transport::send(Response::new_ok(id, client.offer()));
    if let Err(cause) = capabilities {
        transport::log(format!("the client's capabilities were ignored: {cause}"));
    }
    Workspace::new(client, Configuration::new(&params["initializationOptions"]), events)
}

fn notice(Notification { method, params }: Notification, to: &mut Workspace) -> Result<(), String> {
    let encoding = to.client.encoding;
    match method.as_str() {
        "textDocument/didOpen" => {
            let item = parsed::<DidOpenTextDocumentParams>(params)?.text_document;
            let (uri, path) = (item.uri.clone(), path_of(&item.uri, &item.language_id));
            let is_known = extension_of(&item.language_id).is_some();
            to.open(uri, Buffer::of_text(path, Part::new(item, encoding)), is_known);
        }
        "textDocument/didChange" => {
            let DidChangeTextDocumentParams { text_document, content_changes } = parsed(params)?;
            to.edit(&text_document.uri, |parts| {
                if let Some(part) = parts.iter_mut().find(|it| it.uri == text_document.uri) {
                    part.version = text_document.version;
                    content_changes.into_iter().for_each(|change| part.text.apply(change));
                }
            })?;
        }
        "textDocument/didClose" => {
            to.close(&parsed::<DidCloseTextDocumentParams>(params)?.text_document.uri);
        }
        "notebookDocument/didOpen" => {
            let opened: notebook::Opened = parsed(params)?;
            let uri = opened.notebook_document.uri.clone();
            let path = path_of(&uri, "jupyter-notebook");
            to.open(uri, Buffer::of_cells(path, opened.cells(encoding)), true);
        }
        "notebookDocument/didChange" => {
            let notebook::Changed { notebook_document, change } = parsed(params)?;
            to.edit(&notebook_document.uri, |cells| change.apply(cells, encoding))?;
        }
        "notebookDocument/didClose" => {
            to.close(&parsed::<notebook::Named>(params)?.notebook_document.uri);
        }
        "textDocument/didSave" | "notebookDocument/didSave" => to.save(),
        "initialized" => to.configuration.start(to.client),
        "workspace/didChangeConfiguration" => {
            to.configuration.changed(&params["settings"], to.client)
        }
        "$/cancelRequest" => to.cancel(&parsed(params["id"].clone())?),
        _ => {}
    }
    Ok(())
}

fn parsed<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| error.to_string())
}
