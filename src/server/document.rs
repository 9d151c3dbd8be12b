//! An open file: its check under way, its last result, and what waits for the next.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread;

use lsp_server::{ErrorCode, Request};
use lsp_types::Url;

use super::analysis::{Analysis, Subject};
use super::buffer::Buffer;
use super::diagnostics::{self, Mark};
use super::sources::Stamp;
use super::typing::Typing;
use super::{Event, transport};
use crate::pipeline::Memo;

pub struct Document {
    pub buffer: Arc<Buffer>,
    pub is_in_known_language: bool,
    pub memo: Arc<Memo>,
    /// The last that was finished, which may be out of date.
    pub analysis: Option<Arc<Analysis>>,
    /// Requests to be answered once the analysis is up to date.
    pub waiting: Vec<Request>,
    /// What the editor has been told.
    pub shown: Vec<Mark>,
    /// Further marks are kept back until the author pauses.
    pub is_holding_back: bool,
    /// The gists of the marks when last none was kept back.
    seen: HashSet<String>,
    running: Option<Running>,
}

struct Running {
    subject: Subject,
    cancel: Arc<AtomicBool>,
}

impl Document {
    pub fn new(buffer: Buffer, is_in_known_language: bool) -> Self {
        Self {
            buffer: Arc::new(buffer),
            is_in_known_language,
            memo: Arc::default(),
            analysis: None,
            waiting: Vec::new(),
            shown: Vec::new(),
            is_holding_back: false,
            seen: HashSet::new(),
            running: None,
        }
    }

    /// The analysis, unless another is under way.
    pub fn current(&self) -> Option<&Arc<Analysis>> {
        self.analysis.as_ref().filter(|_| self.running.is_none())
    }

    /// Starts a check if the last is out of date, or cancels one that already is. Only one runs at
    /// a time, so its end is the next occasion to call this.
    pub fn keep_up(&mut self, uri: &Url, now: Subject, events: &Sender<Event>) {
        let stamps = self.analysis.as_ref().map_or(&[][..], |analysis| &analysis.stamps);
        let is_same = |then: &Subject| {
            then.buffer.revision == now.buffer.revision && then.settings == now.settings
        };
        if let Some(Running { subject, cancel }) = &self.running {
            let is_edited = |(path, _): &(PathBuf, Stamp)| {
                let revision = |of: &Subject| of.sources.buffer(path).map(|it| it.revision);
                revision(subject) != revision(&now)
            };
            if !is_same(subject) || stamps.iter().any(is_edited) {
                cancel.store(true, Ordering::Relaxed);
            }
        } else if !self.analysis.as_ref().is_some_and(|analysis| is_same(&analysis.subject))
            || stamps.iter().any(|(path, stamp)| now.sources.stamp(path) != *stamp)
        {
            self.start(uri, now, events);
        }
    }

    fn start(&mut self, uri: &Url, subject: Subject, events: &Sender<Event>) {
        let cancel = Arc::new(AtomicBool::new(false));
        self.running = Some(Running { subject: subject.clone(), cancel: cancel.clone() });
        let (sender, name, own) = (events.clone(), uri.clone(), subject.clone());
        let revision = subject.buffer.revision;
        let check = move || {
            sender
                .send(Event::Checked(name, revision, Analysis::of(own, &cancel).map(Box::new)))
                .ok();
        };
        if let Err(error) = thread::Builder::new().spawn(check) {
            let failure = Analysis::failed(subject, &error.to_string());
            events.send(Event::Checked(uri.clone(), revision, Some(Box::new(failure)))).ok();
        }
    }

    /// A check may also be one from before the file was closed and opened again.
    pub fn is_checking(&self, revision: u64) -> bool {
        self.running.as_ref().is_some_and(|running| running.subject.buffer.revision == revision)
    }

    pub fn finish(&mut self, analysis: Option<Box<Analysis>>) {
        self.running = None;
        if let Some(analysis) = analysis {
            self.analysis = Some(analysis.into());
        }
    }

    /// Decides what to show. What has been mended goes at once, but what is new waits for a pause
    /// if the author seems to be in the middle of it.
    pub fn choose_marks(&mut self, typing: Option<&Typing>) {
        let Some(analysis) = &self.analysis else { return };
        let mut marks = diagnostics::marks(analysis);
        let unseen: Vec<_> = marks.iter().filter(|it| !self.seen.contains(&it.gist)).collect();
        self.is_holding_back = typing.is_some_and(|typing| typing.is_midway(analysis, &unseen));
        if self.is_holding_back {
            marks.retain(|mark| self.seen.contains(&mark.gist));
        } else {
            self.seen = marks.iter().map(|mark| mark.gist.clone()).collect();
        }
        self.shown = marks;
    }

    /// For requests whose positions are in a text that is no more.
    pub fn dismiss_waiting(&mut self) {
        for request in self.waiting.drain(..) {
            transport::fail(request.id, ErrorCode::ContentModified, "the text has changed");
        }
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        self.dismiss_waiting();
        if let Some(running) = &self.running {
            running.cancel.store(true, Ordering::Relaxed);
        }
    }
}
