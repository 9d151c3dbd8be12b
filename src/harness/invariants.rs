//! What must hold of any input at all. The fuzz targets call these, and so do the tests that keep
//! what they found.

use std::path::Path;
use std::sync::LazyLock;

use crate::bind;
use crate::judge::Trials;
use crate::pipeline::{self, Options};
use crate::report::{Run, text};
use crate::source::{Body, Formula, Item, Loaded, Loader, Place, Snippet};
use crate::syntax::Span;

/// The spans of a formula's terms lie in its text, and each term can be printed and read again.
pub fn formula(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let snippet = Snippet::standalone("", &text);
    let block = bind::block(&snippet);
    for chain in &block.chains {
        assert_eq!(chain.sides.len(), chain.relations.len() + 1);
        for side in &chain.sides {
            assert!(text.get(side.span.range()).is_some(), "{side:?}");
            assert!(!side.term.any(&mut |it| text.get(it.span().range()).is_none()), "{side:?}");
            assert!(side.error().is_none_or(|it| text.get(it.span.range()).is_some()), "{side:?}");
            side.read_back(side.term.to_string());
        }
    }
}

/// In every format, each formula and problem of a document has a place in the file.
pub fn document(bytes: &[u8]) {
    for name in ["a.md", "a.mdx", "a.tex", "a.rst", "a.ipynb"] {
        check_places(&load(name, bytes));
    }
}

/// The same for a step file.
pub fn step_file(bytes: &[u8]) {
    check_places(&load("a.toml", bytes));
}

/// A step file or a document is judged and reported, and the two judges do not disagree.
pub fn verdict(bytes: &[u8]) {
    let Some(derivation) = load("-", bytes).derivation else { return };
    let trials = Trials { seed: 0, count: 8 };
    let checked = [pipeline::check(&derivation, &Options { trials, only: None })];
    let report = text::render(&Run::new(&checked, trials), text::Style::default());
    let mut findings = checked[0].groups.iter().flat_map(|group| &group.findings);
    assert!(findings.all(|finding| !finding.internal_error), "{report}");
}

fn load(name: &str, bytes: &[u8]) -> Loaded {
    static LOADER: LazyLock<Loader> = LazyLock::new(Loader::default);
    LOADER.load_bytes(&Path::new("no-such-folder").join(name), bytes.into())
}

fn check_places(loaded: &Loaded) {
    loaded.problems.iter().filter_map(|problem| problem.place.as_ref()).for_each(check_place);
    match loaded.derivation.as_ref().map(|derivation| &derivation.body) {
        Some(Body::Steps(steps)) => {
            for step in steps {
                check_place(&step.place);
                match &step.formula {
                    Formula::Chain(chain) => check_snippet(chain),
                    Formula::Pair(lhs, rhs) => {
                        [lhs, rhs].into_iter().for_each(|it| check_snippet(it))
                    }
                }
            }
        }
        Some(Body::Document(items)) => {
            for item in items {
                if let Item::Math(math) = item {
                    check_snippet(&math.latex);
                }
            }
        }
        None => {}
    }
}

fn check_place(place: &Place) {
    let Place { file, range } = place;
    assert!(file.text.get(range.clone()).is_some(), "{place:?}");
    let bytes = file.byte_offset(range.start)..file.byte_offset(range.end);
    assert!(file.bytes().get(bytes).is_some(), "{place:?}");
}

/// Places are in order, and a character whose place is one letter is that letter.
fn check_snippet(snippet: &Snippet) {
    check_place(&snippet.place(snippet.whole()));
    let mut reached = 0;
    for (at, c) in snippet.text.char_indices() {
        let place = snippet.place(Span::new(at, at + c.len_utf8()));
        check_place(&place);
        assert!(place.range.start >= reached, "{snippet:?}");
        reached = place.range.start;
        if let [letter @ b'a'..=b'z'] = place.file.text[place.range].as_bytes() {
            assert_eq!(char::from(*letter), c, "{snippet:?}");
        }
    }
}
