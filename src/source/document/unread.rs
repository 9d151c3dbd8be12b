//! Mathematics that stands outside every formula: a line with `=` and a sign that only formulas have.

use crate::source::Place;

#[derive(Default)]
pub struct Unread {
    sign: Option<Place>,
    has_equals: bool,
    line_has_text: bool,
    /// One warning is enough for a paragraph.
    is_reported: bool,
}

impl Unread {
    /// Each gives the place to warn of, once the line is known to be such.
    pub fn sign(&mut self, place: Place) -> Option<Place> {
        self.line_has_text = true;
        self.sign.get_or_insert(place);
        self.verdict()
    }

    pub fn text(&mut self, text: &str) -> Option<Place> {
        let mut found = None;
        for line in text.split_inclusive('\n') {
            self.has_equals |= line.contains('=');
            self.line_has_text |= !line.trim().is_empty();
            found = found.or_else(|| self.verdict());
            if line.ends_with('\n') {
                *self =
                    Self { is_reported: self.is_reported && self.line_has_text, ..Self::default() };
            }
        }
        found
    }

    /// Another warning already says why this paragraph is not read.
    pub fn explain(&mut self) {
        (self.is_reported, self.line_has_text) = (true, true);
    }

    fn verdict(&mut self) -> Option<Place> {
        let place = self.sign.take_if(|_| self.has_equals && !self.is_reported)?;
        self.is_reported = true;
        Some(place)
    }
}
