//! Whether what was done to a link, and to what it rested on, is a slip or an honest edit.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::pairing::Pairs;
use super::statements::{Part, Statement, Statements};
use super::tokens::{self, Token};
use crate::finding::{Finding, Harm, Verdict};

/// The most tokens that a slip touches, as when a short term or factor is lost.
const LARGEST_SLIP: usize = 6;

pub struct Revisions<'a> {
    pub old: &'a Statements<'a>,
    pub new: &'a Statements<'a>,
    pub pairs: Pairs,
}

/// A statement as it was and as it is.
#[derive(Clone, Copy)]
pub struct Edit<'a> {
    pub old: &'a Statement<'a>,
    pub new: &'a Statement<'a>,
}

/// Tokens that were taken out, and those that were put in their place.
type Hunk<'a> = (&'a [Token], &'a [Token]);

impl<'a> Revisions<'a> {
    /// The edit that did the link its harm, unless the change is an honest one.
    pub fn slip(&self, earlier: usize, later: usize, harm: Harm) -> Option<Edit<'a>> {
        let (held, (_, finding)) = (self.old.all[earlier].held()?, self.new.all[later].link?);
        let symbols = held.symbols.iter().filter_map(|symbol| symbol.place.as_ref());
        let symbols = symbols.map(|place| (&place.file.path, &place.range));
        let grounds = held.grounds.iter().map(|(path, range)| (path, range)).chain(symbols);
        let grounds = grounds.filter_map(|(path, range)| self.old.around(path, range));
        let (mut edits, mut seen) = (Vec::new(), FxHashSet::default());
        for old in [earlier].into_iter().chain(grounds).filter(|&at| seen.insert(at)) {
            // Deleting a definition or a row is no slip, and nothing can be said of what used it.
            let new = self.pairs.new_of[old].filter(|&new| !self.moves_rows(old, new))?;
            edits.push(Edit { old: &self.old.all[old], new: &self.new.all[new] });
        }
        if edits.iter().all(|it| it.hunks().next().is_none()) {
            edits.extend(self.stated_shapes(earlier));
        }
        let is_announced = harm == Harm::BecameDefinition && edits[0].changes_sign();
        // Another symbol on both sides, as `\hat{B}` for `B`, makes another claim and is no slip.
        let is_restated = edits[0].parts().count() > 1 && is_renaming(&edits[..1]);
        if is_announced || is_restated || is_renaming(&edits) {
            return None;
        }
        let hunks: Vec<_> = edits.iter().flat_map(Edit::hunks).collect();
        if size(&hunks) > LARGEST_SLIP && !is_plainly_wrong(finding, &edits) {
            return None;
        }
        // What was changed in several places was meant, so it is blamed last.
        let is_lone = |hunk: Hunk| hunks.iter().filter(|other| **other == hunk).count() == 1;
        let reworked = edits[0].parts().filter(|&parts| hunks_of(parts).any(is_lone));
        if reworked.count() > 1 && size(&hunks) > 2 {
            // With neither side left as it was, it is another link.
            return None;
        }
        let lone = edits.iter().find(|edit| edit.hunks().any(is_lone));
        lone.or(edits.iter().find(|edit| edit.hunks().next().is_some())).copied()
    }

    /// For each name in the link, the last formula such as `X \in \mathbb{R}^{N \times M}` before it.
    fn stated_shapes(&self, link: usize) -> Vec<Edit<'a>> {
        let (before, after) = (&self.old.all, &self.new.all);
        let stating = |name: &Token| {
            let in_file =
                (0..link).rev().take_while(|&at| before[at].path() == before[link].path());
            in_file
                .filter(|&at| before[at].parts[1].typed == r"\in")
                .find(|&at| before[at].parts[0].read.contains(name))
        };
        let names = before[link].tokens().filter(|it| it.is_name());
        let stated: BTreeSet<_> = names.filter_map(stating).collect();
        let edit = |at: usize| Some(Edit { old: &before[at], new: &after[self.pairs.new_of[at]?] });
        stated.into_iter().filter_map(edit).collect()
    }

    /// Whether a side differs only because rows were added, deleted or reordered around it.
    fn moves_rows(&self, old: usize, new: usize) -> bool {
        [0, 2].into_iter().any(|side| {
            let (before, after) = (&self.old.all[old].parts[side], &self.new.all[new].parts[side]);
            before.read != after.read
                && before.typed != after.typed
                && (self.new.copies(new, before) >= self.old.copies(old, before)
                    || self.new.copies(new, after) <= self.old.copies(old, after))
        })
    }
}

impl<'a> Edit<'a> {
    /// The parts that read differently, each as it was and as it is.
    pub fn parts(&self) -> impl Iterator<Item = (&'a Part, &'a Part)> + use<'a> {
        self.old.parts.iter().zip(&self.new.parts).filter(|(old, new)| old.read != new.read)
    }

    fn changes_sign(&self) -> bool {
        self.old.parts[1].read != self.new.parts[1].read
    }

    fn hunks(&self) -> impl Iterator<Item = Hunk<'a>> + use<'a> {
        self.parts().flat_map(hunks_of)
    }
}

fn hunks_of<'a>((old, new): (&'a Part, &'a Part)) -> impl Iterator<Item = Hunk<'a>> {
    let hunks = tokens::hunks(&old.read, &new.read).into_iter();
    hunks.map(|(removed, added)| (&old.read[removed], &new.read[added]))
}

/// Their tokens as they were, and as they are.
fn versions(edits: &[Edit]) -> [Vec<Token>; 2] {
    let before = edits.iter().flat_map(|it| it.old.tokens().cloned()).collect();
    [before, edits.iter().flat_map(|it| it.new.tokens().cloned()).collect()]
}

fn is_renaming(edits: &[Edit]) -> bool {
    let [before, after] = versions(edits);
    tokens::is_renaming(&before, &after)
}

/// In tokens. The same replacement in several places counts once.
fn size(hunks: &[Hunk]) -> usize {
    let length = |tokens: &[Token]| tokens.iter().filter(|it| it.is_visible()).count();
    let distinct: FxHashSet<_> = hunks.iter().collect();
    distinct.into_iter().map(|(old, new)| length(old).max(length(new))).sum()
}

/// A row that was written anew may rest on facts that derivcheck does not know. That is unlikely if
/// it brings in nothing new, or if it looks like a slip even without its history.
fn is_plainly_wrong(finding: &Finding, edits: &[Edit]) -> bool {
    let [before, after] = versions(edits);
    let is_known = |token: &Token| !token.is_name() || before.contains(token);
    matches!(finding.verdict, Verdict::Refuted | Verdict::Invalid | Verdict::Suspect)
        || finding.witness.is_some() && after.iter().all(is_known)
}
