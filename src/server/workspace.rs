//! The open documents, kept checked, and what the editor is told of them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Notification, Request, RequestId, Response};
use lsp_types::notification::PublishDiagnostics;
use lsp_types::request::InlayHintRefreshRequest;
use lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams, Url};
use serde_json::json;

use super::analysis::{Analysis, Subject};
use super::buffer::{Buffer, Part};
use super::client::Client;
use super::configuration::Configuration;
use super::document::Document;
use super::sources::Sources;
use super::typing::Typing;
use super::{Event, links, requests, transport};
use crate::report::{Heading, Tally};

/// How often the few files that open documents depend on are looked at. Not every editor can
/// watch files, and those that can see only the project's folder.
const LOOK_INTERVAL: Duration = Duration::from_millis(500);

pub struct Workspace {
    pub client: Client,
    pub configuration: Configuration,
    documents: BTreeMap<Url, Document>,
    /// For each file or cell that has any.
    published: BTreeMap<Url, Vec<Diagnostic>>,
    typing: Option<Typing>,
    events: Sender<Event>,
}

impl Workspace {
    pub fn new(client: Client, configuration: Configuration, events: Sender<Event>) -> Self {
        let (documents, published) = Default::default();
        Self { client, configuration, documents, published, typing: None, events }
    }

    pub fn open(&mut self, uri: Url, buffer: Buffer, is_in_known_language: bool) {
        self.documents.insert(uri, Document::new(buffer, is_in_known_language));
    }

    pub fn edit(&mut self, uri: &Url, change: impl FnOnce(&mut Vec<Part>)) -> Result<(), String> {
        let document = self.documents.get_mut(uri).ok_or_else(|| format!("{uri} is not open"))?;
        let mut parts = document.buffer.parts.clone();
        change(&mut parts);
        let (old, new) = (&document.buffer, document.buffer.with(parts));
        let pause = self.configuration.settings.typing_pause();
        self.typing = Some(Typing::after(self.typing.as_ref(), old, &new, pause));
        document.buffer = Arc::new(new);
        document.dismiss_waiting();
        Ok(())
    }

    /// Whoever saves has finished typing.
    pub fn save(&mut self) {
        self.typing = None;
    }

    pub fn close(&mut self, uri: &Url) {
        self.documents.remove(uri);
        self.publish(None);
    }

    /// How long [`Self::keep_up`] can wait, if nothing happens.
    pub fn patience(&self) -> Duration {
        let left = |typing: &Typing| typing.until.saturating_duration_since(Instant::now());
        self.typing.as_ref().map_or(LOOK_INTERVAL, left).min(LOOK_INTERVAL)
    }

    pub fn finish(&mut self, uri: &Url, checked: u64, analysis: Option<Box<Analysis>>) {
        let Some(document) = self.documents.get_mut(uri).filter(|it| it.is_checking(checked))
        else {
            return;
        };
        let revision = document.analysis.as_ref().map(|analysis| analysis.buffer().revision);
        let is_of_same_text = revision == Some(document.buffer.revision);
        document.finish(analysis);
        self.start_checks();
        if self.documents[uri].current().is_some() {
            self.show(uri);
            // After an edit of the text itself, the client asks for hints unprompted.
            if is_of_same_text && self.client.refreshes_hints {
                transport::ask::<InlayHintRefreshRequest>(());
            }
        }
        self.release();
    }

    pub fn keep_up(&mut self) {
        self.start_checks();
        self.release();
    }

    fn start_checks(&mut self) {
        let sources = Sources::of(self.documents.values().map(|it| it.buffer.clone()));
        for (uri, document) in &mut self.documents {
            let now = Subject {
                buffer: document.buffer.clone(),
                is_in_known_language: document.is_in_known_language,
                sources: sources.clone(),
                settings: self.configuration.settings,
                client: self.client,
                memo: document.memo.clone(),
            };
            document.keep_up(uri, now, &self.events);
        }
    }

    /// Shows the marks and answers the requests that need wait no longer.
    fn release(&mut self) {
        self.typing.take_if(|typing| typing.until <= Instant::now());
        let is_due = |it: &Document| it.is_holding_back && it.current().is_some();
        let due = self.documents.iter().filter(|(_, it)| self.typing.is_none() && is_due(it));
        for uri in due.map(|(uri, _)| uri.clone()).collect::<Vec<_>>() {
            self.show(&uri);
        }
        for document in self.documents.values_mut() {
            if let Some(analysis) = document.current().cloned() {
                document.waiting.drain(..).for_each(|it| requests::answer(it, analysis.clone()));
            }
        }
    }

    /// Queues a request about a document or a cell. About one that is not open, nothing is known.
    pub fn ask(&mut self, uri: &Url, request: Request) {
        let holds = |(name, document): &(&Url, &mut Document)| {
            *name == uri || document.buffer.part_named(uri).is_some()
        };
        match self.documents.iter_mut().find(holds) {
            Some((_, document)) => document.waiting.push(request),
            None => transport::send(Response::new_ok(request.id, ())),
        }
    }

    pub fn cancel(&mut self, id: &RequestId) {
        for document in self.documents.values_mut() {
            for request in document.waiting.extract_if(.., |request| request.id == *id) {
                transport::fail(request.id, ErrorCode::RequestCanceled, "cancelled");
            }
        }
    }

    fn show(&mut self, uri: &Url) {
        let Some(document) = self.documents.get_mut(uri) else { return };
        document.choose_marks(self.typing.as_ref());
        self.publish(Some(uri));
        if self.client.shows_status {
            send_status(uri, &self.documents[uri]);
        }
    }

    /// Sends the diagnostics that have changed, and those of a document that was just checked: the
    /// editor has moved its underlines with the text, and knows no better than that.
    fn publish(&mut self, checked: Option<&Url>) {
        let mut merged = BTreeMap::<Url, Vec<Diagnostic>>::new();
        for mark in self.documents.values().flat_map(|document| &document.shown) {
            // Several documents may have met the same fault, in a file that they share.
            let diagnostics = merged.entry(mark.uri.clone()).or_default();
            if !diagnostics.contains(&mark.diagnostic) {
                diagnostics.push(mark.diagnostic.clone());
            }
        }
        let parts = checked.map_or(&[][..], |uri| &self.documents[uri].buffer.parts);
        let changed = (merged.keys().chain(self.published.keys()))
            .filter(|uri| merged.get(uri) != self.published.get(uri));
        let due: BTreeSet<&Url> = changed.chain(parts.iter().map(|part| &part.uri)).collect();
        for uri in due {
            transport::notify::<PublishDiagnostics>(PublishDiagnosticsParams {
                uri: uri.clone(),
                diagnostics: merged.get(uri).cloned().unwrap_or_default(),
                version: parts.iter().find(|part| part.uri == *uri).map(|part| part.version),
            });
        }
        self.published = merged;
    }
}

fn send_status(uri: &Url, document: &Document) {
    let Some(analysis) = &document.analysis else { return };
    let is_error = Some(DiagnosticSeverity::ERROR);
    let errors = document.shown.iter().filter(|it| it.diagnostic.severity == is_error).count();
    let tally = Tally::of(analysis.run().entries());
    let status = json!({
        "uri": uri,
        "errors": errors,
        "warnings": document.shown.len() - errors,
        "links": tally.links(),
        "holding": analysis.run().entries().filter(links::holds).count(),
        "unchecked": tally.get(Heading::Unchecked),
        "summary": tally.to_string(),
    });
    transport::send(Notification::new("derivcheck/status".into(), status));
}
