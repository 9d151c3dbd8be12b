//! Collects what the readers meet into a document's items.

use std::sync::Arc;

use super::directive::{Directive, ForNextBlock};
use super::inputs::Inputs;
use super::passages::{self, Passages};
use super::unread::Unread;
use super::{Flavour, Preamble, brackets, prose};
use crate::source::log::Log;
use crate::source::mapped::Mapped;
use crate::source::settings::Surroundings;
use crate::source::{Declarations, Item, Math, Place, SourceFile, Unit, folder_of};
use crate::syntax::Macros;

const MAX_FORMULAS: usize = 100_000;
const OUTSIDE: &str = "it stands in no delimiters that derivcheck knows";

pub struct Document {
    pub items: Vec<Item>,
    /// Those in force at its end.
    pub macros: Arc<Macros>,
    pub parts: Vec<Arc<SourceFile>>,
}

/// Reads a text of any format, such as a file that the document inputs.
pub type ReadText = fn(Flavour, &Mapped, &mut Builder);

pub struct Builder<'a> {
    pub preamble: Preamble,
    pub log: &'a mut Log,
    /// Without them, only macros are read.
    pub surroundings: Option<&'a dyn Surroundings>,
    pub reader: ReadText,
    pub inputs: Inputs,
    /// The text is another file's, read for its macros alone.
    pub only_macros: bool,
    /// The text is left out of the page, but its macros and directives count.
    pub is_hidden: bool,
    pub cell: Option<usize>,
    pub passages: Passages,
    items: Vec<Item>,
    formulas: usize,
    prose: String,
    /// Read only at the next formula, since they may use macros that are defined below them.
    /// Some have their place among the items already.
    directives: Vec<(Directive, Option<usize>)>,
    unread: Unread,
    for_next_block: ForNextBlock,
    /// Nothing has come since the last directive.
    follows_directive: bool,
}

impl<'a> Builder<'a> {
    pub fn new(
        file: &Arc<SourceFile>,
        mut preamble: Preamble,
        surroundings: Option<&'a dyn Surroundings>,
        reader: ReadText,
        log: &'a mut Log,
    ) -> Self {
        if preamble.folders.is_empty() {
            preamble.folders.push(folder_of(&file.path).into());
        }
        Self {
            inputs: Inputs::new(&log.files, &file.path),
            surroundings,
            reader,
            unread: Unread::default(),
            preamble,
            log,
            only_macros: surroundings.is_none(),
            is_hidden: false,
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

    fn is_shown(&self) -> bool {
        !self.only_macros && !self.is_hidden
    }

    pub fn prose(&mut self, text: &str) {
        if self.is_shown() {
            if !text.trim().is_empty() {
                self.follows_directive = false;
                self.note_passages();
            }
            self.prose.push_str(text);
            if let Some(place) = self.unread.text(text) {
                self.not_read(place, OUTSIDE);
            }
        }
    }

    /// A sign that only formulas have, met outside them.
    pub fn stray(&mut self, place: Place) {
        if self.is_shown()
            && !self.inputs.in_preamble
            && let Some(place) = self.unread.sign(place)
        {
            self.not_read(place, OUTSIDE);
        }
    }

    pub fn not_read(&mut self, place: Place, cause: &str) {
        self.warn(place, format!("this looks like a formula, but is not checked: {cause}"));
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
            self.directives.push((directive, None));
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
        self.unread.explain();
    }

    /// Adds a formula, less the macros that it defines, and gives its index.
    pub fn math(&mut self, latex: Mapped, display: bool, label: Option<String>) -> Option<usize> {
        let definitions = self.preamble.learn_all(&latex.text);
        let latex = latex.edited(definitions.into_iter().map(|range| (range, " "))).trimmed();
        if !self.is_shown() || latex.text.is_empty() || !self.has_room_for(&latex) {
            return None;
        }
        latex.warn_of_encoding(self.log);
        self.note_passages();
        self.obey_directives();
        // A directive passes over the symbols in the sentence that leads up to its block.
        let is_meant = display
            || self.follows_directive
                && (latex.text.contains('=') || self.for_next_block.role.is_some());
        let next =
            if is_meant { std::mem::take(&mut self.for_next_block) } else { Default::default() };
        self.follows_directive = false;
        let latex = latex.into_snippet(&self.preamble.macros());
        let (wrt, skip, role) = (next.wrt, next.skip, next.role);
        let (cell, shares_brackets) = (self.cell, false);
        self.push(Item::Math(Math {
            latex,
            display,
            label,
            cell,
            wrt,
            skip,
            role,
            shares_brackets,
        }));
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

    /// Adds more rows to the display with this index, under the same directives.
    pub fn continue_math(&mut self, first: usize, latex: Mapped) {
        if let Item::Math(math) = &self.items[first] {
            (self.for_next_block.skip, self.for_next_block.wrt) = (math.skip, math.wrt.clone());
            self.for_next_block.role = math.role;
        }
        self.math(latex, true, None);
    }

    /// Keeps a place among the items for declarations that are read later.
    pub fn slot(&mut self) -> usize {
        self.note_passages();
        self.push(Item::Declare(Declarations::default()));
        self.items.len() - 1
    }

    pub fn declare(&mut self, slot: usize, declarations: Declarations) {
        self.items[slot] = Item::Declare(declarations);
    }

    /// Keeps the directives that are still unread in this file, as another is about to start.
    pub fn place_directives(&mut self) {
        for index in 0..self.directives.len() {
            if self.directives[index].1.is_none() {
                self.directives[index].1 = Some(self.slot());
            }
        }
    }

    fn obey_directives(&mut self) {
        for (directive, slot) in std::mem::take(&mut self.directives) {
            let declarations =
                directive.obey(&mut self.preamble, &mut self.for_next_block, self.log);
            if let Some(declarations) = declarations {
                let slot = slot.unwrap_or_else(|| self.slot());
                self.declare(slot, declarations);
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

    pub fn finish(mut self) -> Document {
        self.end_prose();
        brackets::mend(&mut self.items);
        brackets::note_shared(&mut self.items);
        for (directive, _) in std::mem::take(&mut self.directives) {
            let place = directive.place.clone();
            if directive.obey(&mut self.preamble, &mut self.for_next_block, self.log).is_some() {
                self.log.warn(place, "this directive does nothing: no formula follows it");
            }
        }
        for place in self.for_next_block.places {
            self.log.warn(place, "this directive does nothing: no displayed formula follows it");
        }
        Document { items: self.items, macros: self.preamble.macros(), parts: self.inputs.parts }
    }
}
