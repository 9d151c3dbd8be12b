//! Environments and commands that a document defines to print nothing of what they hold, or to
//! print it as code.

use std::ops::Range;

use super::LatexReader;
use crate::source::document::definition::{Definition, Form};
use crate::source::document::shorthand::Shorthand;

impl LatexReader<'_, '_> {
    /// Deals with the command that ends at `after` if it declares such an environment, or undoes that.
    pub(super) fn dropping(&mut self, name: &str, after: usize) -> Option<usize> {
        let (is_dropped, further) = match name {
            "excludecomment" | "excludeversion" => (self.is_unconditional(), 0),
            "includecomment" | "includeversion" => (false, 0),
            "specialcomment" => (false, 2),
            "DefineVerbatimEnvironment" => (true, 2),
            "lstnewenvironment" => (true, 0),
            _ => return None,
        };
        let environment = self.scan.group(after)?;
        let key = format!(r"\begin{{{}}}", self.scan.text[environment.clone()].trim());
        self.builder.preamble.set_shorthand(key, is_dropped.then_some((Shorthand::Dropped, 0)));
        self.scan.skip_groups(environment.end + 1, further)
    }

    /// Notes a definition that has just been learnt, if it throws its content away.
    pub(super) fn note_dropping(&mut self, definition: &Definition) {
        let Definition { name, parameters, body, form, .. } = definition;
        let body = &self.scan.text[body.clone()];
        let environment = || format!(r"\begin{{{name}}}");
        let opens_code = |command| body.trim_end().ends_with(command);
        let (key, groups) = match form {
            Form::Command if parameters.count > 0 && !body.contains(['#', '\\']) => {
                (name.to_string(), parameters.count - usize::from(parameters.optional))
            }
            Form::Environ if !body.contains('\\') => (environment(), 0),
            Form::Environment(_) if opens_code(r"\comment") || opens_code(r"\verbatim") => {
                (environment(), 0)
            }
            _ => return,
        };
        if self.is_unconditional() {
            self.builder.preamble.set_shorthand(key, Some((Shorthand::Dropped, groups)));
        }
    }

    /// Where the text goes on after the command or `\begin{…}` at `opener`, if it drops its content.
    pub(super) fn past_dropped(&mut self, key: &str, opener: Range<usize>) -> Option<usize> {
        let &(Shorthand::Dropped, groups) = self.builder.preamble.shorthand(key)? else {
            return None;
        };
        let end = match key.strip_prefix(r"\begin{") {
            None => self.scan.skip_groups(self.scan.skip_options(opener.end), groups)?,
            Some(name) => {
                self.scan.past(&format!(r"\end{{{name}"), opener.end).unwrap_or_else(|| {
                    let message = "this is never closed, so the rest of the text is not checked";
                    self.builder.warn(self.source.place(opener), message);
                    self.scan.text.len()
                })
            }
        };
        while self.comments.pop_front_if(|comment| comment.start < end).is_some() {}
        Some(end)
    }
}
