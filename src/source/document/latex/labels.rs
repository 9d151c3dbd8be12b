//! The labels of theorems, and the titles by which a later proof says which one it is of.

use std::ops::Range;

use super::{LatexReader, passages};

impl LatexReader<'_, '_> {
    /// `\label`, or an author's own `\theoremlabel`.
    pub(super) fn note_label(&mut self, command: &str, after: usize) {
        if command.ends_with("label")
            && let Some(label) = self.scan.group(after)
        {
            self.builder.passages.label(&self.scan.text[label]);
        }
    }

    pub(super) fn note_proof_heading(&mut self, at: usize) {
        let title = self.scan.group(at);
        let is_proof = |it: &Range<usize>| self.scan.text[it.clone()].starts_with("Proof");
        self.note_proof_title(title.filter(is_proof));
    }

    pub(super) fn note_proof_title(&mut self, title: Option<Range<usize>>) {
        let (scan, Some(title)) = (self.scan, title) else { return };
        let mut commands = scan.commands(title.start).take_while(|at| *at < title.end);
        if let Some(at) = commands.find(|&at| scan.command(at).ends_with("ref"))
            && passages::names_what_is_proved(&scan.text[title.start..at])
            && let Some(label) = scan.group(at + scan.command(at).len())
        {
            self.builder.passages.prove(&scan.text[label]);
        }
    }
}
