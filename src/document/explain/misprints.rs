//! Slips of the keyboard, which show in the text whether or not the link can be read.

use super::costs::Feature;
use super::flaws::Flaw;
use super::search::Search;
use super::story::{End, Story};
use crate::document::survey::Survey;
use crate::document::written;
use crate::finding::FlawKind;
use crate::meaning::{Head, Side, rows};
use crate::syntax::{self, Kind, Mark, Node, Span};

/// A shorter term may well stand twice in a sum.
const LONG_TERM: usize = 12;

impl Search<'_> {
    pub fn find_misprints(&mut self, survey: &Survey) {
        let side = self.link.right.clone();
        let renumbered =
            self.repeats_a_number(survey).then_some((FlawKind::SameNumber, self.link.left.span));
        let Some((kind, span)) = in_row(side.row(), &side).or(renumbered) else { return };
        self.doubt_definition(Feature::Misprinted);
        let story = Story::of(Feature::SlipMisprint).saying("the author mistyped".into());
        self.tell(
            story,
            End::Flawed(Box::new(Flaw { kind, place: side.snippet.place(span), change: None })),
        );
    }

    /// The rows of a display define `B_1`, `B_2` and `B_2`, and the last two share little.
    fn repeats_a_number(&self, survey: &Survey) -> bool {
        let chains = &survey.formula(self.site).chains;
        let (Some([first, second, own]), 0) =
            (self.site.1.checked_sub(2).and_then(|at| chains[at..].first_chunk()), self.site.2)
        else {
            return false;
        };
        let names = [first, second, own].map(|it| syntax::print(it.sides[0].row()));
        let letters = |name: &String| name.replace(|it: char| it.is_ascii_digit(), "");
        let is_lone_row = |chain: &crate::document::outline::Chain| {
            chain.relations.len() == 1 && !chain.implied && chain.lead.is_empty()
        };
        let is_list =
            self.site.1 + 1 == chains.len() && [first, second, own].into_iter().all(is_lone_row);
        is_list
            && Head::spanning(self.link.left.row()).is_some()
            && names[1] == names[2]
            && names[0] != names[1]
            && letters(&names[0]) == letters(&names[1])
            && !self.knows_its_own_name(survey)
    }

    fn knows_its_own_name(&self, survey: &Survey) -> bool {
        survey.defined_here(self.site).is_none_or(|own| self.knows(own))
    }
}

fn in_row(row: &[Node], side: &Side) -> Option<(FlawKind, Span)> {
    let own = doubled_operator(row)
        .or_else(|| repeated_term(row))
        .or_else(|| lost_caret(row, side))
        .or_else(|| indexed_limit(row));
    own.or_else(|| row.iter().flat_map(Node::rows).find_map(|inner| in_row(inner, side)))
}

/// `\lim_{k \to \infty} \lim_{k \to \infty}`.
fn doubled_operator(row: &[Node]) -> Option<(FlawKind, Span)> {
    let binds = |node: &Node| match rows::unscripted(node) {
        (Kind::Word(word), sub, _) => word == "lim" && !sub.is_empty(),
        (_, sub, _) => {
            rows::is_mark(node, Mark::Sum) && sub.iter().any(|it| rows::relation(it).is_some())
        }
    };
    let pair = row
        .windows(2)
        .find(|it| binds(&it[0]) && syntax::print(&it[..1]) == syntax::print(&it[1..]))?;
    Some((FlawKind::Doubled, pair[1].span))
}

/// A long term that was pasted, and then not changed.
fn repeated_term(row: &[Node]) -> Option<(FlawKind, Span)> {
    let is_plus = |node: &Node| rows::operator(node) == Some(syntax::Operator::Plus);
    let [first, [sign, second @ ..]] = rows::terms(row).collect::<Vec<_>>()[..] else {
        return None;
    };
    (is_plus(sign)
        && written::size(first) >= LONG_TERM
        && syntax::print(first) == syntax::print(second))
    .then(|| (FlawKind::Doubled, Span::of(second)))
}

/// `e{-x}`.
fn lost_caret(row: &[Node], side: &Side) -> Option<(FlawKind, Span)> {
    let is_followed_by_brace = |node: &&Node| {
        side.snippet.text.get(node.span.start..).is_some_and(|it| it.starts_with("e{-"))
    };
    let base =
        row.iter().filter(|it| rows::light_letter(it) == Some('e')).find(is_followed_by_brace)?;
    Some((FlawKind::LostCaret, base.span))
}

/// The `k_j` of `\sum_{j=1}^k`, whose `k` counts the terms.
fn indexed_limit(row: &[Node]) -> Option<(FlawKind, Span)> {
    row.iter().enumerate().filter(|it| rows::is_mark(it.1, Mark::Sum)).find_map(|(at, sum)| {
        let (_, [index, ..], [limit]) = rows::unscripted(sum) else { return None };
        let (index, limit) = (Head::of(index)?.stem, Head::of(limit).filter(Head::is_bare)?.stem);
        let mut found = None;
        rows::any(&row[at + 1..][..rows::term_length(&row[at + 1..])], &mut |node| {
            let is_member = Head::of(node).is_some_and(|it| {
                it.stem == limit && matches!(it.sub, [only] if rows::is_stem(only, &index))
            });
            found = is_member.then_some((FlawKind::IndexedLimit, node.span));
            is_member
        });
        // The sizes `n_i` of groups are often summed to their total `n`.
        found.filter(|_| !matches!(limit.light(), Some('n' | 'N' | 'm' | 'p')))
    })
}
