//! Each link numbers its unnamed sizes for itself. A table of symbols needs one name for each.

use std::collections::HashMap;

use crate::finding::Finding;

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
        for symbol in finding.guessed_symbols() {
            for size in &symbol.sizes {
                let place = Size::OfSymbol(symbol.name.clone(), size.axis);
                match size.is_unnamed {
                    true => classes.join(&Size::OfLink(link, size.declared.clone()), &place),
                    false => named.push((place, size.declared.clone())),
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
            let class = classes.root(&Size::OfLink(link, size.into()));
            classes.names.entry(class).or_insert_with(&mut fresh_name).clone()
        });
    }
}

fn rename(finding: &mut Finding, mut name_of: impl FnMut(&str) -> String) {
    let mut shown = Vec::new();
    for symbol in &mut finding.symbols {
        let Some((_, kind)) = &mut symbol.declaration else { continue };
        for size in symbol.sizes.iter().filter(|it| it.is_unnamed) {
            let name = name_of(&size.declared);
            *kind = kind.replace(&size.declared, &name);
            shown.push((size.shown.clone(), name));
        }
    }
    shown.sort_by_key(|(spelling, _)| std::cmp::Reverse(spelling.len()));
    let kinds = finding.symbols.iter_mut().map(|it| &mut it.kind);
    let counted = finding.counterexample.iter_mut().flat_map(|it| &mut it.sizes);
    for text in kinds.chain(counted.map(|it| &mut it.0)).chain([&mut finding.message]) {
        *text = shown.iter().fold(text.clone(), |text, (from, to)| text.replace(from, to));
    }
}
