//! Each link numbers its unnamed sizes for itself. A table of symbols needs one name for each.

use std::collections::HashMap;

use crate::finding::{Finding, Origin};

/// A size as one link has it, or the place of one in a symbol's kind.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Size {
    OfLink(usize, String),
    OfSymbol(String, usize),
}

/// Sizes that are known to be equal.
#[derive(Default)]
struct Classes {
    parents: HashMap<Size, Size>,
    names: HashMap<Size, String>,
}

impl Classes {
    fn root(&self, size: &Size) -> Size {
        std::iter::successors(Some(size), |it| self.parents.get(it)).last().unwrap_or(size).clone()
    }

    fn join(&mut self, a: &Size, b: &Size) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.parents.insert(a, b);
        }
    }
}

/// Renames the unnamed sizes of one file's findings: as the author calls them, where another link
/// shows that, or else by a name that `text` does not have.
pub fn name_alike(findings: &mut [&mut Finding], text: &str) {
    let mut classes = Classes::default();
    let mut named = Vec::new();
    for (link, finding) in findings.iter().enumerate() {
        for (key, kind) in finding.guessed_symbols().filter_map(|it| it.declaration.as_ref()) {
            for (nth, size) in sizes(kind).enumerate() {
                let place = Size::OfSymbol(key.clone(), nth);
                if is_unnamed(size, text) {
                    classes.join(&Size::OfLink(link, size.into()), &place);
                } else if size != "1" {
                    named.push((place, size.to_owned()));
                }
            }
        }
    }
    for (place, name) in named {
        classes.names.entry(classes.root(&place)).or_insert(name);
    }
    let mut fresh = (1..).map(|n| [format!("n_{n}"), format!("n_{{{n}}}")]);
    let mut fresh_name = || {
        let unused = fresh.find(|spellings| !spellings.iter().any(|it| text.contains(it)));
        let [short, braced] = unused.unwrap_or_default();
        if short.len() == 3 { short } else { braced }
    };
    for (link, finding) in findings.iter_mut().enumerate() {
        rename(finding, |size| {
            let class =
                is_unnamed(size, text).then(|| classes.root(&Size::OfLink(link, size.into())))?;
            Some(classes.names.entry(class).or_insert_with(&mut fresh_name).clone())
        });
    }
}

fn rename(finding: &mut Finding, mut name_of: impl FnMut(&str) -> Option<String>) {
    // The results spell an unnamed size in their own way, in the same place of a kind.
    let mut shown = Vec::new();
    for symbol in finding.symbols.iter_mut().filter(|it| it.origin == Origin::Guessed) {
        let Some((_, kind)) = &mut symbol.declaration else { continue };
        let mut spellings = sizes(&symbol.kind);
        for size in sizes(&kind.clone()) {
            let spelling = spellings.next().filter(|it| it.ends_with(|c| ('₀'..='₉').contains(&c)));
            let Some(name) = name_of(size) else { continue };
            *kind = kind.replace(size, &name);
            shown.extend(spelling.map(|it| (it.to_owned(), name)));
        }
    }
    shown.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
    let kinds = finding.symbols.iter_mut().map(|it| &mut it.kind);
    let counted = finding.counterexample.iter_mut().flat_map(|it| &mut it.sizes);
    for text in kinds.chain(counted.map(|it| &mut it.0)).chain([&mut finding.message]) {
        *text = shown.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
    }
}

/// Those of `matrix(a, b) for i = 1..c`.
fn sizes(kind: &str) -> impl Iterator<Item = &str> {
    let (shape, ranges) = kind.split_once(" for ").unwrap_or((kind, ""));
    let shape = shape.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    let shape = shape.filter(|(name, _)| !name.ends_with("real") && !name.ends_with("integer"));
    let counts = ranges.split(", ").filter_map(|range| Some(range.split_once("..")?.1));
    shape.into_iter().flat_map(|(_, sizes)| sizes.split(", ")).chain(counts)
}

/// A declaration has `d_{1}` for it, as an author may have too.
fn is_unnamed(size: &str, text: &str) -> bool {
    let number = size.strip_prefix("d_{").and_then(|rest| rest.strip_suffix('}'));
    number.is_some_and(|number| {
        number.parse::<usize>().is_ok()
            && !text.contains(size)
            && !text.contains(&format!("d_{number}"))
    })
}
