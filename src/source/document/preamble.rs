//! The macros in force, and those among them that stand for a formula's delimiters.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::definition::{Definition, Form, definition};
use super::roles::Roles;
use super::scan::Scan;
use super::shorthand::{self, Parameters, Shorthand, Shorthands};
use crate::syntax::Macros;

/// A formula keeps the macros of its own place, so each definition after a formula copies the
/// table. This bounds the bytes copied in one document.
const MAX_COPIED_BYTES: usize = 64 << 20;
/// What one entry of the table is reckoned to cost beyond its text.
const ENTRY_BYTES: usize = 64;
const MAX_SWITCHES: usize = 1000;

#[derive(Clone, Debug, Default)]
pub struct Preamble {
    macros: Arc<Macros>,
    shorthands: Arc<Shorthands>,
    size: usize,
    copied: usize,
    /// Those of `\newif`, without their `\if`.
    switches: Arc<HashMap<String, bool>>,
    /// The definitions that outlast their group, as they were written.
    globals: Arc<Vec<Arc<str>>>,
    /// Where `\input` looks, the last first: the root file's folder, and those of `\import`.
    pub(super) folders: Vec<PathBuf>,
    /// Where it looks next, by `\input@path`.
    pub(super) input_path: Vec<PathBuf>,
    /// The root of the site that the document belongs to.
    pub(super) site: Option<PathBuf>,
    /// That site reads its Markdown as MyST.
    pub(super) is_myst: bool,
    pub(super) roles: Roles,
}

/// The definitions in force where a group starts.
pub(super) struct Saved {
    macros: Arc<Macros>,
    shorthands: Arc<Shorthands>,
    switches: Arc<HashMap<String, bool>>,
    globals: usize,
}

impl Preamble {
    pub fn macros(&self) -> Arc<Macros> {
        self.macros.clone()
    }

    /// Grows with every definition.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_exhausted(&self) -> bool {
        self.copied > MAX_COPIED_BYTES
    }

    pub(super) fn shorthand(&self, command: &str) -> Option<&(Shorthand, usize)> {
        self.shorthands.get(command)
    }

    pub fn define(&mut self, name: &str, body: &str) {
        self.change(body.len(), |macros| macros.define(name, body));
        let arguments = (1..=9).rev().find(|n| body.contains(&format!("#{n}")));
        self.note(name.into(), body, Parameters { count: arguments.unwrap_or(0), optional: false });
    }

    /// These definitions, with those of `other` taking precedence.
    pub fn under(mut self, other: &Self) -> Self {
        if other.size > 0 {
            Arc::make_mut(&mut self.macros).extend(&other.macros);
            Arc::make_mut(&mut self.shorthands).extend(Shorthands::clone(&other.shorthands));
            self.size += other.size;
        }
        self
    }

    pub(super) fn saved(&self) -> Saved {
        let (macros, shorthands) = (self.macros.clone(), self.shorthands.clone());
        Saved { macros, shorthands, switches: self.switches.clone(), globals: self.globals.len() }
    }

    /// Forgets what was defined since, unless that was global.
    pub(super) fn restore(&mut self, Saved { macros, shorthands, switches, globals }: Saved) {
        (self.macros, self.shorthands, self.switches) = (macros, shorthands, switches);
        if self.globals.len() > globals && !self.is_exhausted() {
            for text in Arc::make_mut(&mut self.globals).split_off(globals) {
                self.learn_all(&text);
            }
        }
    }

    pub(super) fn switch(&self, name: &str) -> Option<bool> {
        self.switches.get(name).copied()
    }

    pub(super) fn set_switch(&mut self, name: &str, is_on: bool) {
        if self.switches.len() < MAX_SWITCHES {
            Arc::make_mut(&mut self.switches).insert(name.into(), is_on);
        }
    }

    /// Notes the word that an environment is printed under.
    pub(super) fn entitle(&mut self, environment: &str, title: &str) {
        let (key, title) = (format!(r"\begin{{{environment}}}"), title.trim());
        if title.bytes().all(|byte| byte.is_ascii_alphabetic()) && !title.is_empty() {
            self.set_shorthand(key, Some((Shorthand::Title(title.into()), 0)));
        }
    }

    pub(super) fn set_shorthand(&mut self, key: String, meaning: Option<(Shorthand, usize)>) {
        self.change(key.len(), |_| {});
        self.store(key, meaning);
    }

    pub(super) fn title(&self, environment: &str) -> Option<&str> {
        match self.shorthand(&format!(r"\begin{{{environment}}}"))? {
            (Shorthand::Title(title), _) => Some(title),
            _ => None,
        }
    }

    pub(super) fn note_missing(&mut self, file: &str) {
        if self.macros.missing_file.is_none() {
            self.change(0, |macros| macros.missing_file = Some(file.into()));
        }
    }

    pub(super) fn use_package(&mut self, name: &str) {
        self.change(0, |macros| macros.use_package(name));
    }

    /// Learns the definition at `at`, if there is one, and says where it ends.
    pub(super) fn learn(&mut self, scan: &Scan, at: usize) -> Option<usize> {
        let Definition { name, parameters, body, form, end } = definition(scan, at)?;
        self.change(end - at, |macros| macros.learn(&scan.text[at..end]));
        if matches!(scan.command(at), r"\gdef" | r"\xdef")
            || scan.text[..at].trim_end().ends_with(r"\global")
        {
            let text = format!(r"\global{}", &scan.text[at..end]);
            Arc::make_mut(&mut self.globals).push(text.into());
        }
        let (body, none) = (&scan.text[body], Parameters::default());
        let edges = || [format!(r"\begin{{{name}}}"), format!(r"\end{{{name}}}")];
        match form {
            Form::Command => self.note(name.into(), body, parameters),
            Form::Until(closer) => self.note_pair([name.into(), closer.into()], body, "#1", none),
            Form::Environ => self.note_pair(edges(), body, r"\BODY", parameters),
            Form::Environment(closing) => {
                let [open, close] = edges();
                self.note(open, body, parameters);
                self.note(close, &scan.text[closing], none);
            }
        }
        Some(end)
    }

    /// Learns every definition in `text`, and says where they stand.
    pub(super) fn learn_all(&mut self, text: &str) -> Vec<Range<usize>> {
        let scan = Scan::new(text);
        let mut found: Vec<Range<usize>> = Vec::new();
        for at in scan.commands(0) {
            if found.last().is_none_or(|last| last.end <= at) && !is_commented(text, at) {
                found.extend(self.learn(&scan, at).map(|end| at..end));
            }
        }
        found
    }

    fn change(&mut self, length: usize, change: impl FnOnce(&mut Macros)) {
        if Arc::strong_count(&self.macros) > 1 {
            self.copied = self.copied.saturating_add(self.size);
        }
        if !self.is_exhausted() {
            change(Arc::make_mut(&mut self.macros));
            self.size += length + ENTRY_BYTES;
        }
    }

    fn note(&mut self, key: String, body: &str, parameters: Parameters) {
        let body = shorthand::spelled_out(body, &self.shorthands);
        self.store(key, Shorthand::of(&body, parameters));
    }

    fn store(&mut self, key: String, meaning: Option<(Shorthand, usize)>) {
        match meaning {
            _ if self.is_exhausted() => {}
            Some(shorthand) => _ = Arc::make_mut(&mut self.shorthands).insert(key, shorthand),
            None if self.shorthands.contains_key(&key) => {
                Arc::make_mut(&mut self.shorthands).remove(&key);
            }
            None => {}
        }
    }

    /// Notes a macro that is called in two parts, as an environment is.
    fn note_pair(&mut self, keys: [String; 2], body: &str, slot: &str, parameters: Parameters) {
        let ([open, close], Some((before, after))) = (keys, body.split_once(slot)) else { return };
        self.note(open, before, parameters);
        self.note(close, after, Parameters::default());
    }
}

/// Whether a `%` or `//` stands just before `at`.
fn is_commented(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.ends_with('%') || before.ends_with("//")
}
