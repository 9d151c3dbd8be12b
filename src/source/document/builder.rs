//! Collects what the readers meet into a document's items.

use std::sync::Arc;

use super::directive::{Directive, ForNextBlock};
use super::inputs::Inputs;
use super::passages::{self, Passages};
use super::{Preamble, prose};
use crate::source::log::Log;
use crate::source::mapped::Mapped;
use crate::source::{Item, Math, Place, SourceFile, Unit};
use crate::syntax::Macros;

const MAX_FORMULAS: usize = 100_000;

pub struct Builder<'a> {
    pub preamble: Preamble,
    pub log: &'a mut Log,
    pub inputs: Inputs,
    /// The text is another file's, read for its macros alone.
    pub only_macros: bool,
    pub cell: Option<usize>,
    pub passages: Passages,
    items: Vec<Item>,
    formulas: usize,
    prose: String,
    /// Read only at the next formula, since they may use macros that are defined below them.
    directives: Vec<Directive>,
    for_next_block: ForNextBlock,
    /// Nothing has come since the last directive.
    follows_directive: bool,
}

impl<'a> Builder<'a> {
    pub fn new(file: &Arc<SourceFile>, preamble: Preamble, log: &'a mut Log) -> Self {
        Self {
            inputs: Inputs::new(&log.files, &file.path, &preamble),
            preamble,
            log,
            only_macros: false,
            cell: None,
            passages: Passages::default(),
            items: Vec::new(),
            formulas: 0,
            prose: String::new(),
            directives: Vec::new(),
            for_next_block: ForNextBlock::default(),
            follows_directive: false,
        }
    }

    pub fn prose(&mut self, text: &str) {
        if !self.only_macros {
            if !text.trim().is_empty() {
                self.follows_directive = false;
                self.note_passages();
            }
            self.prose.push_str(text);
        }
    }

    pub fn paragraph_break(&mut self) {
        self.prose("\n\n");
    }

    pub fn heading(&mut self) {
        if !self.only_macros {
            self.paragraph_break();
            self.push(Item::Heading);
        }
    }

    pub fn section(&mut self, depth: u8) {
        self.heading();
        self.passages.open_section(depth);
    }

    /// Starts an environment, a div or a directive, and gives its passage's id.
    pub fn block(&mut self, name: &str) -> usize {
        if passages::is_statement(name) {
            self.heading();
        } else {
            self.paragraph_break();
        }
        self.passages.open(Unit::Block(passages::plain_name(name)))
    }

    fn note_passages(&mut self) {
        if let Some(passages) = self.passages.changed() {
            self.push(Item::Within(passages));
        }
    }

    /// The inside of a comment, which may be a directive.
    pub fn comment(&mut self, comment: &Mapped) {
        if !self.only_macros
            && let Some(directive) = Directive::in_comment(comment, self.log)
        {
            self.directives.push(directive);
            self.follows_directive = true;
        }
    }

    pub fn warn(&mut self, place: Place, message: impl Into<String>) {
        if !self.only_macros {
            self.log.warn(place, message);
        }
    }

    pub fn unclosed(&mut self, delimiter: &Mapped) {
        let message =
            format!("this `{}` is never closed, so its formula is not checked", delimiter.text);
        self.warn(delimiter.whole(), message);
    }

    /// Adds a formula, less the macros that it defines, and gives its index.
    pub fn math(&mut self, latex: Mapped, display: bool, label: Option<String>) -> Option<usize> {
        let definitions = self.preamble.learn_all(&latex.text);
        let latex = latex.edited(definitions.into_iter().map(|range| (range, " "))).trimmed();
        if self.only_macros || latex.text.is_empty() || !self.has_room_for(&latex) {
            return None;
        }
        self.note_passages();
        self.obey_directives();
        // A directive passes over the symbols in the sentence that leads up to its block.
        let is_meant = display || self.follows_directive && latex.text.contains('=');
        let next =
            if is_meant { std::mem::take(&mut self.for_next_block) } else { Default::default() };
        self.follows_directive = false;
        let latex = latex.into_snippet(&self.preamble.macros());
        let (wrt, skip) = (next.wrt, next.skip);
        self.push(Item::Math(Math { latex, display, label, cell: self.cell, wrt, skip }));
        Some(self.items.len() - 1)
    }

    /// Makes a display of the formula with this index.
    pub fn set_apart(&mut self, index: usize) {
        if let Item::Math(math) = &mut self.items[index] {
            math.display = true;
        }
    }

    fn has_room_for(&mut self, latex: &Mapped) -> bool {
        self.formulas += 1;
        let is_past = self.formulas > MAX_FORMULAS || self.preamble.is_exhausted();
        if is_past && self.formulas <= MAX_FORMULAS + 1 {
            let limit = if self.preamble.is_exhausted() {
                "macros defined between formulas".into()
            } else {
                format!("formulas in a file, {MAX_FORMULAS}")
            };
            self.log.error(
                latex.whole(),
                format!("from here on the file is past the limit on {limit}"),
            );
            self.formulas = MAX_FORMULAS + 1;
        }
        !is_past
    }

    fn obey_directives(&mut self) {
        for directive in std::mem::take(&mut self.directives) {
            let declarations =
                directive.obey(&mut self.preamble, &mut self.for_next_block, self.log);
            if let Some(declarations) = declarations {
                self.push(Item::Declare(declarations));
            }
        }
    }

    fn push(&mut self, item: Item) {
        self.end_prose();
        self.items.push(item);
    }

    fn end_prose(&mut self) {
        if !self.prose.is_empty() {
            self.items.push(Item::Prose(prose::tidy(&std::mem::take(&mut self.prose))));
        }
    }

    pub fn finish(mut self) -> (Vec<Item>, Arc<Macros>) {
        self.end_prose();
        for directive in std::mem::take(&mut self.directives) {
            let place = directive.place.clone();
            if directive.obey(&mut self.preamble, &mut self.for_next_block, self.log).is_some() {
                self.log.warn(place, "this directive does nothing: no formula follows it");
            }
        }
        for place in self.for_next_block.places {
            self.log.warn(place, "this directive does nothing: no displayed formula follows it");
        }
        (self.items, self.preamble.macros())
    }
}
