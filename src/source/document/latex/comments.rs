//! Directives, which stand in comments that may go on over several lines.

use super::LatexReader;
use crate::source::document::directive;
use crate::source::mapped::Container;

impl LatexReader<'_, '_> {
    pub(super) fn comments_before(&mut self, at: usize) {
        let text = &self.source.text;
        while let Some(first) = self.comments.pop_front_if(|comment| comment.start <= at) {
            if !directive::is_addressed(&text[first.clone()]) {
                continue;
            }
            let mut whole = self.source.slice(first.clone()).inside(Container::MarkedLines);
            let is_complete =
                ["skip", "claim", "given"].iter().any(|it| text[first.clone()].contains(it))
                    && !whole.text.contains('=');
            let (mut last, mut in_string) = (first, false);
            while let Some(next) = self.comments.pop_front_if(|next| {
                let between = &text[last.end..next.start];
                let is_next_line =
                    between[1..].trim_start_matches([' ', '\t']).bytes().all(|b| b == b'%');
                !is_complete && is_next_line && (in_string || is_toml(&text[next.clone()]))
            }) {
                whole.copy(self.source, last.end..last.end + 1);
                whole.copy(self.source, next.clone());
                in_string ^= text[next.clone()].matches("'''").count() % 2 == 1;
                last = next;
            }
            self.builder.comment(&whole);
        }
    }
}

/// Whether a comment line carries on the directive above it, and is no remark of its own.
fn is_toml(line: &str) -> bool {
    let line = line.trim();
    !directive::is_addressed(line)
        && (line.is_empty() || line.starts_with(['[', ']', '\'', '"', '#']) || line.contains('='))
}
