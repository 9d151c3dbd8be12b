//! Examples, exercises, proofs, list items and sections bound how far a definition reaches.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Passage, Unit};

/// What a passage keeps in, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Bound {
    /// A section, a list item, a definition or a theorem: what it names may serve later.
    Open,
    /// An example or a proof, which has letters of its own.
    Worked,
    Exercise,
    File,
}

/// Where a definition stands, seen from a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// In the link's own passage.
    Inside,
    /// In the text around the link's example, exercise or proof.
    Outer,
    /// In a section, an item or a theorem that has ended.
    Earlier,
    /// In an example, an exercise, a proof or a file that has ended.
    Closed,
}

/// The passages around each place of a document. A place is an index into them.
#[derive(Clone, Debug)]
pub struct Passages {
    paths: Vec<Vec<(usize, Bound)>>,
    /// What the markup says of the current place, with each passage's own id.
    marked: Vec<(usize, Vec<(usize, Bound)>)>,
    /// The theorem or exercise that a proof or solution here would go on with. One that stands
    /// elsewhere comes after the passages around it.
    statement: Vec<(usize, Bound)>,
    /// The same for each statement that has a label, or a number such as "theorem 2".
    labelled: FxHashMap<String, Vec<(usize, Bound)>>,
    /// The theorems and exercises that have one.
    proved: FxHashSet<usize>,
    /// What a word like "Example." has opened, and within how many marked passages.
    run_in: Option<(usize, Vec<(usize, Bound)>)>,
    opened: usize,
}

impl Default for Passages {
    fn default() -> Self {
        Self {
            paths: vec![Vec::new()],
            marked: Vec::new(),
            statement: Vec::new(),
            labelled: FxHashMap::default(),
            run_in: None,
            proved: FxHashSet::default(),
            opened: 0,
        }
    }
}

impl Passages {
    pub fn here(&self) -> usize {
        self.paths.len() - 1
    }

    pub fn enter(&mut self, within: &[Passage]) {
        let old = std::mem::take(&mut self.marked);
        for Passage { id, unit, label, proves } in within {
            let known = old.iter().find(|(known, _)| known == id).map(|(_, own)| own.clone());
            let own = known.unwrap_or_else(|| match unit {
                _ if let Some(label) = proves => {
                    self.run_in = None;
                    self.proof_of(label)
                }
                Unit::Block(name) => self.named(name).unwrap_or_default(),
                Unit::File(_) => vec![self.open(Bound::File)],
                Unit::ListItem => vec![self.open(Bound::Open)],
                Unit::Section(_) => {
                    self.run_in = None;
                    vec![self.open(Bound::Open)]
                }
            });
            self.marked.push((*id, own));
            if let Some(label) = label {
                self.labelled.insert(label.clone(), self.marked_path());
            }
        }
        self.run_in.take_if(|(depth, _)| *depth > self.marked.len());
        self.note_path();
    }

    /// Opens a passage for each paragraph that starts with a head such as "Example 2.", and tells
    /// whether one that is no proof or solution did.
    pub fn read_heads(&mut self, prose: &str, starts_paragraph: bool) -> bool {
        let mut is_new = false;
        for paragraph in prose.split("\n\n").skip(usize::from(!starts_paragraph)) {
            let head = undressed(paragraph);
            let path = match head.strip_prefix("Proof of ").and_then(numbered) {
                Some(label) => Some(self.proof_of(&label)),
                None => run_in_head(head).and_then(|name| self.named(&name)),
            };
            if let Some(path) = path {
                is_new |= path.len() == 1;
                self.run_in = Some((self.marked.len(), path));
                self.note_path();
                let here = &self.paths[self.here()];
                self.labelled.extend(numbered(head).map(|label| (label, here.clone())));
            }
        }
        is_new
    }

    fn open(&mut self, bound: Bound) -> (usize, Bound) {
        self.opened += 1;
        (self.opened, bound)
    }

    /// The passages that a block with this name opens; `None` if it is only layout.
    fn named(&mut self, name: &str) -> Option<Vec<(usize, Bound)>> {
        let bound = match name {
            "proof" | "solution" | "answer" | "証明" | "证明" | "解答" => {
                return Some(self.proof());
            }
            "example" | "例" => Bound::Worked,
            "exercise" | "problem" | "question" | "問題" | "练习" => Bound::Exercise,
            "theorem" | "lemma" | "proposition" | "corollary" | "claim" | "definition"
            | "remark" | "case" | "figure" | "table" | "footnote" | "定理" | "定義" | "定义" => {
                Bound::Open
            }
            _ => return None,
        };
        let own = self.open(bound);
        if !matches!(name, "case" | "figure" | "table" | "footnote") {
            self.statement = vec![own];
        }
        Some(vec![own])
    }

    fn proof(&mut self) -> Vec<(usize, Bound)> {
        let own = self.open(Bound::Worked);
        self.proved.extend(self.statement.last().map(|(id, _)| id));
        [&self.statement[..], &[own]].concat()
    }

    /// If the label is not known, the nearest statement is still not the one that is meant.
    fn proof_of(&mut self, label: &str) -> Vec<(usize, Bound)> {
        self.statement = self.labelled.get(label).cloned().unwrap_or_default();
        self.proof()
    }

    fn marked_path(&self) -> Vec<(usize, Bound)> {
        self.marked.iter().flat_map(|(_, own)| own).copied().collect()
    }

    fn note_path(&mut self) {
        let mut path = self.marked_path();
        path.extend(self.run_in.iter().flat_map(|(_, own)| own));
        if self.paths.last() != Some(&path) {
            self.paths.push(path);
        }
    }

    pub fn reach(&self, from: usize, to: usize) -> Reach {
        let only_in = |own: usize, other: usize| {
            let passages = self.paths[own].iter();
            passages.filter(move |it| !self.paths[other].contains(it)).map(|(_, bound)| *bound)
        };
        // A proof or a solution is one passage with its theorem or its exercise.
        let is_stated =
            |at: usize| self.paths[at].last().is_some_and(|it| self.proved.contains(&it.0));
        if only_in(from, to).any(|bound| bound != Bound::Open) {
            Reach::Closed
        } else if only_in(from, to).next().is_some() {
            Reach::Earlier
        } else if only_in(to, from).any(|bound| bound != Bound::Open) && !is_stated(from) {
            Reach::Outer
        } else {
            Reach::Inside
        }
    }

    /// Whether the place is in the statement of a theorem that is proved, or of an exercise that is solved.
    pub fn is_statement(&self, at: usize) -> bool {
        let mut inner =
            self.paths[at].iter().rev().take_while(|(_, bound)| *bound != Bound::Worked);
        inner.any(|(id, _)| self.proved.contains(id))
    }

    /// Whether a place is in the proof of the theorem that is stated at another.
    pub fn is_proof_of(&self, at: usize, statement: usize) -> bool {
        let theorem = self.paths[statement].iter().rfind(|it| self.proved.contains(&it.0));
        let is_theorem = |it: &&(usize, Bound)| Some(*it) == theorem;
        let mut inner = self.paths[at].iter().skip_while(|it| !is_theorem(it));
        inner.any(|it| it.1 == Bound::Worked)
    }

    pub fn is_exercise(&self, at: usize) -> bool {
        self.paths[at].iter().any(|(_, bound)| *bound == Bound::Exercise)
    }
}

pub fn is_assumption(passage: &Passage) -> bool {
    matches!(&passage.unit, Unit::Block(name) if name.starts_with("assum") || name == "hypothesis")
}

fn undressed(paragraph: &str) -> &str {
    paragraph.trim_start_matches(|c: char| c.is_whitespace() || "*_".contains(c))
}

/// The "theorem 2.1" that a text starts with.
fn numbered(text: &str) -> Option<String> {
    let (word, rest) = text.split_once(' ')?;
    let number = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?.trim_matches('.');
    (!number.is_empty()).then(|| format!("{} {number}", word.to_lowercase()))
}

/// The word of "Example 2.", "Proof:" or "Theorem (Bayes).", in lower case.
fn run_in_head(text: &str) -> Option<String> {
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_alphabetic())?);
    let rest = rest.trim_start_matches([' ', '*', '_']);
    let number = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "-.".contains(c));
    let is_closed = rest[..rest.len() - number.len()].ends_with('.')
        || number.trim_start_matches([' ', '*', '_']).starts_with([':', '：', '(', '\n'])
        || (number.len() < rest.len() && number.trim().is_empty());
    (is_closed && !word.starts_with(char::is_lowercase)).then(|| word.to_lowercase())
}
