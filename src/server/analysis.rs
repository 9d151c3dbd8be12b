//! One check of one buffer, and the way from its places to the editor's.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use lsp_types::{Location, Url};

use super::buffer::Buffer;
use super::client::Client;
use super::settings::Settings;
use super::sources::{Sources, Stamp};
use crate::finding::Checked;
use crate::pipeline::{self, Hooks, Memo};
use crate::probe::guarded;
use crate::report::{Entry, Run};
use crate::source::{self, Derivation, Loaded, Place, Problem};

/// All that a check depends on, but for the disk.
#[derive(Clone)]
pub struct Subject {
    pub buffer: Arc<Buffer>,
    /// The editor takes it for a kind of document, whatever its extension.
    pub is_in_known_language: bool,
    pub sources: Sources,
    pub settings: Settings,
    pub client: Client,
    /// The answers of earlier checks, so that only what an edit affects is tried again.
    pub memo: Arc<Memo>,
}

pub struct Analysis {
    pub subject: Subject,
    /// `None` for what is open only for the sake of other files, such as settings and macros.
    pub derivation: Option<Derivation>,
    pub checked: Option<Checked>,
    problems: Vec<Problem>,
    /// Every other file that was read or looked for, or that could come to matter.
    pub stamps: Vec<(PathBuf, Stamp)>,
}

impl Analysis {
    /// `None` if it was cancelled.
    pub fn of(subject: Subject, cancel: &AtomicBool) -> Option<Self> {
        let mut analysis = Self::blank(subject);
        if let Err(bug) = guarded(|| pipeline::on_pool(|| analysis.check(cancel))) {
            analysis = Self::failed(analysis.subject, &bug);
        }
        (!cancel.load(Ordering::Relaxed)).then_some(analysis)
    }

    pub fn failed(subject: Subject, cause: &str) -> Self {
        let message = format!("this file could not be checked: {cause}");
        let path = subject.buffer.path.clone();
        let problems = vec![Problem { path, place: None, message, warning: false }];
        Self { problems, ..Self::blank(subject) }
    }

    fn blank(subject: Subject) -> Self {
        Self { subject, derivation: None, checked: None, problems: Vec::new(), stamps: Vec::new() }
    }

    fn check(&mut self, cancel: &AtomicBool) {
        let Subject { buffer, sources, settings, memo, .. } = &self.subject;
        if !self.subject.is_to_be_read() {
            return;
        }
        let start = SystemTime::now();
        let loader = sources.loader(&buffer.path, buffer.contents.clone());
        let Loaded { derivation, problems, dependencies, nearby, .. } = loader.load(&buffer.path);
        let stamped = |path: PathBuf| (path.clone(), sources.stamp_since(&path, start));
        self.stamps = (dependencies.into_iter().chain(nearby))
            .filter(|path| *path != buffer.path)
            .map(stamped)
            .collect();
        if loader.is_excluded(&buffer.path) {
            return;
        }
        let hooks = Hooks { memo: Some(memo), cancel: Some(cancel), ..Hooks::default() };
        self.checked =
            derivation.as_ref().map(|it| pipeline::check_with(it, &settings.options(), hooks));
        (self.derivation, self.problems) = (derivation, problems);
    }

    pub fn buffer(&self) -> &Buffer {
        &self.subject.buffer
    }

    pub fn run(&self) -> Run<'_> {
        let settings = &self.subject.settings;
        let run = Run::new(self.checked.as_slice(), settings.options().trials);
        Run { problems: &self.problems, policy: settings.policy(), ..run }
    }

    /// The links that stand in the buffer itself.
    pub fn own_entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.run().entries().filter(|entry| self.span(&entry.finding.place).is_some())
    }

    /// Where a place is in the buffer's contents, unless it is in another file.
    pub fn span(&self, place: &Place) -> Option<Range<usize>> {
        (place.file.path == self.buffer().path).then(|| bytes_of(place))
    }

    /// The open buffer that holds this file.
    pub fn buffer_of(&self, path: &Path) -> Option<&Buffer> {
        let own = Some(self.buffer()).filter(|buffer| buffer.path == path);
        own.or_else(|| self.subject.sources.buffer(path).map(|buffer| &**buffer))
    }

    pub fn location(&self, place: &Place) -> Option<Location> {
        let Place { file, range } = place;
        if let Some(buffer) = self.buffer_of(&file.path) {
            let (index, range) = buffer.locate(bytes_of(place))?;
            let part = &buffer.parts[index];
            return Some(Location::new(part.uri.clone(), part.text.range(range)));
        }
        let encoding = self.subject.client.encoding;
        let position = |at| encoding.position(&file.text, file.position(at).0 - 1, at);
        let range = lsp_types::Range::new(position(range.start), position(range.end));
        Some(Location::new(self.start_of(&file.path)?.uri, range))
    }

    pub fn start_of(&self, path: &Path) -> Option<Location> {
        let uri = match self.buffer_of(path) {
            Some(buffer) => buffer.parts.first()?.uri.clone(),
            // Parsing takes out each `..`.
            None => {
                Url::from_file_path(std::path::absolute(path).ok()?).ok()?.as_str().parse().ok()?
            }
        };
        Some(Location::new(uri, lsp_types::Range::default()))
    }
}

impl Subject {
    /// An editor also opens packages, scripts and other programs' TOML, which may hold macros.
    fn is_to_be_read(&self) -> bool {
        let path = &self.buffer.path;
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            // The loader passes over any that is not ours.
            Some("toml") => true,
            Some("sty" | "cls" | "def") => false,
            _ => self.is_in_known_language || source::is_checkable(path),
        }
    }
}

/// A byte order mark is in a buffer's contents, but not in the text that places refer to.
fn bytes_of(place: &Place) -> Range<usize> {
    place.file.byte_offset(place.range.start)..place.file.byte_offset(place.range.end)
}
