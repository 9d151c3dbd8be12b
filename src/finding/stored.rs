//! Findings as JSON. A place or an excerpt is stored as where it is, and found again in a fresh
//! reading of the same files.

use std::cell::RefCell;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Checked, Excerpt, Group};
use crate::source::{Body, Derivation, Formula, Item, Place, Problem, Snippet, SourceFile};
use crate::syntax::Span;

/// What places and excerpts can point into.
#[derive(Default)]
struct Texts {
    files: FxHashMap<PathBuf, Arc<SourceFile>>,
    snippets: Vec<Arc<Snippet>>,
    numbers: FxHashMap<*const Snippet, usize>,
}

thread_local! {
    // serde gives a type no other way to its context.
    static TEXTS: RefCell<Texts> = RefCell::default();
}

impl Texts {
    fn of(derivation: &Derivation) -> Self {
        let (mut snippets, mut tables) = (Vec::new(), Vec::from_iter(&derivation.declarations));
        match &derivation.body {
            Body::Steps(steps) => steps.iter().for_each(|step| match &step.formula {
                Formula::Pair(left, right) => snippets.extend([left.clone(), right.clone()]),
                Formula::Chain(chain) => snippets.push(chain.clone()),
            }),
            Body::Document(items) => items.iter().for_each(|item| match item {
                Item::Math(math) => snippets.push(math.latex.clone()),
                Item::Declare(declarations) => tables.push(declarations),
                _ => {}
            }),
        }
        let declared = tables.into_iter().flat_map(|it| {
            it.symbols
                .iter()
                .map(|it| &it.names)
                .chain(&it.assumed)
                .chain(it.definitions.iter().chain(&it.random).map(|it| &it.1))
        });
        let files = declared
            .chain(&snippets)
            .map(|it| &it.file)
            .chain(&derivation.parts)
            .chain([&derivation.file]);
        let files = files.map(|file| (file.path.clone(), file.clone())).collect();
        Self { files, numbers: snippets.iter().map(Arc::as_ptr).zip(0..).collect(), snippets }
    }

    fn during<T>(self, work: impl FnOnce() -> T) -> T {
        TEXTS.set(self);
        let result = work();
        TEXTS.take();
        result
    }
}

impl Checked {
    /// `None` if a finding points into a text that the derivation does not hold.
    pub fn stored(&self, derivation: &Derivation) -> Option<Vec<u8>> {
        Texts::of(derivation).during(|| serde_json::to_vec(&(&self.groups, &self.problems)).ok())
    }

    pub fn restored(bytes: &[u8], derivation: &Derivation) -> Option<Self> {
        let read = || serde_json::from_slice::<(Vec<Group>, Vec<Problem>)>(bytes).ok();
        let (groups, problems) = Texts::of(derivation).during(read)?;
        Some(Self::of(derivation, groups, problems))
    }
}

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match TEXTS.with_borrow(|texts| texts.files.contains_key(&self.file.path)) {
            true => (&self.file.path, self.by_line()).serialize(out),
            false => Err(S::Error::custom("a place in another file")),
        }
    }
}

impl<'de> Deserialize<'de> for Place {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (path, by_line) = <(PathBuf, [usize; 3])>::deserialize(from)?;
        let file = TEXTS.with_borrow(|texts| texts.files.get(&path).cloned());
        file.and_then(|file| Self::from_line(file, by_line))
            .ok_or_else(|| D::Error::custom("no such place"))
    }
}

impl Serialize for Excerpt {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let number =
            TEXTS.with_borrow(|texts| texts.numbers.get(&Arc::as_ptr(&self.snippet)).copied());
        (number.ok_or_else(|| S::Error::custom("an excerpt of another text"))?, self.span.range())
            .serialize(out)
    }
}

impl<'de> Deserialize<'de> for Excerpt {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let (number, Range { start, end }) = <(usize, Range<usize>)>::deserialize(from)?;
        let snippet = TEXTS.with_borrow(|texts| texts.snippets.get(number).cloned());
        let excerpt = snippet.map(|snippet| Self { snippet, span: Span::new(start, end) });
        excerpt.ok_or_else(|| D::Error::custom("no such excerpt"))
    }
}
