//! The structural units that are open at the place being read.

use crate::source::{Passage, Unit};

const HEADINGS: [&str; 6] =
    [r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\paragraph"];

pub fn heading_depth(command: &str) -> Option<u8> {
    (0..).zip(HEADINGS).find(|(_, heading)| *heading == command).map(|(depth, _)| depth)
}

/// Units that are nested deeper are not told apart.
const MAX_DEPTH: usize = 64;

/// Short names of environments, and Quarto's prefixes, with what they stand for.
const ABBREVIATIONS: [(&str, &str); 21] = [
    ("thm", "theorem"),
    ("lem", "lemma"),
    ("prop", "proposition"),
    ("prp", "proposition"),
    ("cor", "corollary"),
    ("cnj", "conjecture"),
    ("conj", "conjecture"),
    ("def", "definition"),
    ("defn", "definition"),
    ("dfn", "definition"),
    ("exm", "example"),
    ("exa", "example"),
    ("exmp", "example"),
    ("exr", "exercise"),
    ("exer", "exercise"),
    ("prob", "problem"),
    ("sol", "solution"),
    ("soln", "solution"),
    ("rem", "remark"),
    ("rmk", "remark"),
    ("pf", "proof"),
];
/// Blocks that state something of their own, and so start afresh.
const STATEMENTS: [&str; 9] = [
    "theorem",
    "lemma",
    "proposition",
    "corollary",
    "claim",
    "exercise",
    "example",
    "problem",
    "question",
];

/// The name of a block as [`Unit::Block`] has it.
pub fn plain_name(name: &str) -> String {
    let name = name.trim().trim_end_matches('*').to_lowercase();
    let name = name.trim_start_matches("prf:");
    ABBREVIATIONS.iter().find(|(short, _)| *short == name).map_or(name, |(_, long)| long).into()
}

pub fn is_statement(name: &str) -> bool {
    STATEMENTS.contains(&&*plain_name(name))
}

/// Whether a reference after these words of a proof's title says what is proved, and not by what.
pub fn names_what_is_proved(lead: &str) -> bool {
    let words = lead.split(|it: char| !it.is_alphabetic()).rev();
    let mut telling = words.filter(|it| !it.is_empty()).skip_while(|it| is_statement(it));
    telling.next().is_none_or(|it| it == "of")
}

#[derive(Default)]
pub struct Passages {
    open: Vec<Passage>,
    count: usize,
    has_changed: bool,
}

impl Passages {
    /// Gives the new passage's id.
    pub fn open(&mut self, unit: Unit) -> usize {
        self.count += 1;
        if self.open.len() < MAX_DEPTH {
            self.open.push(Passage { id: self.count, unit, label: None, proves: None });
            self.has_changed = true;
        }
        self.count
    }

    /// Names the innermost passage, if it is a statement that has no name yet.
    pub fn label(&mut self, label: &str) {
        if let Some(Passage { unit: Unit::Block(name), label: own @ None, .. }) =
            self.open.last_mut()
            && is_statement(name)
        {
            (*own, self.has_changed) = (Some(label.into()), true);
        }
    }

    /// Makes the innermost passage the proof of the statement with this label.
    pub fn prove(&mut self, label: &str) {
        if let Some(passage) = self.open.last_mut() {
            passage.proves = Some(label.into());
        }
    }

    /// A section ends those as deep or deeper, within the block that holds it.
    pub fn open_section(&mut self, depth: u8) {
        let is_block = |it: &Passage| matches!(it.unit, Unit::Block(_) | Unit::ListItem);
        let start = self.open.iter().rposition(is_block).map_or(0, |block| block + 1);
        let ends = |it: &Passage| matches!(it.unit, Unit::Section(other) if other >= depth);
        if let Some(first) = self.open[start..].iter().find(|it| ends(it)) {
            self.close(first.id);
        }
        self.open(Unit::Section(depth));
    }

    /// Ends a passage and what it holds. A file ends only by itself, and takes nothing with it:
    /// a section may start in one file and go on in another.
    pub fn close(&mut self, id: usize) {
        let is_file = |it: &Passage| matches!(it.unit, Unit::File(_));
        let Some(alone) = self.open.iter().find(|it| it.id == id).map(is_file) else { return };
        self.open.retain(|it| it.id < id || it.id > id && (alone || is_file(it)));
        self.has_changed = true;
    }

    /// Ends the innermost block of this name.
    pub fn close_block(&mut self, name: &str) {
        let is_named = |it: &&Passage| matches!(&it.unit, Unit::Block(open) if open == name);
        if let Some(block) = self.open.iter().rfind(is_named) {
            self.close(block.id);
        }
    }

    /// Ends the item before, if it belongs to the same list.
    pub fn open_item(&mut self) {
        let is_block = |it: &&Passage| matches!(it.unit, Unit::Block(_) | Unit::ListItem);
        if let Some(Passage { id, unit: Unit::ListItem, .. }) = self.open.iter().rfind(is_block) {
            self.close(*id);
        }
        self.open(Unit::ListItem);
    }

    /// The open passages, if they are not those of the last call.
    pub fn changed(&mut self) -> Option<Vec<Passage>> {
        std::mem::take(&mut self.has_changed).then(|| self.open.clone())
    }
}
