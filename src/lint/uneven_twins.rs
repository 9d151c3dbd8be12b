//! `a_y = b_y + c_y d_x` after `a_x = b_x + c_x d_x`: a copy in which a letter was renamed in every
//! place but one.

use super::alarm::spelling;
use super::context::{Indexed, Row};
use super::tokens::{self, Kind, Token};
use super::{Alarm, Context};
use crate::term::Form;

/// Places in which the letter was renamed.
const FEWEST_RENAMED: usize = 3;

/// Tokens, each with its side.
type Tokens<'r> = Vec<(&'r Row<'r>, Token<'r>)>;

pub fn check(context: &Context) -> Vec<Alarm> {
    let own = statements(context.own);
    let above = context.before().find(|it| it.formula.is_display).filter(|_| context.is_display());
    let earlier = above.and_then(|it| statements(it).pop());
    let rows: Vec<_> = earlier.into_iter().chain(own).collect();
    let mut alarms: Vec<_> =
        rows.windows(2).filter_map(|pair| compare(&pair[0], &pair[1])).collect();
    for (row, sum) in context.parts().into_iter().filter(|it| it.1.form() == Form::Sum) {
        let unsigned = sum.terms().iter().map(|it| it.signed().1.iter().flat_map(tokens::of));
        let terms: Vec<Tokens> = unsigned.map(|term| term.map(|it| (row, it)).collect()).collect();
        alarms.extend(terms.windows(2).filter_map(|pair| compare(&pair[0], &pair[1])));
    }
    alarms
}

fn statements<'r>(formula: &'r Indexed<'r>) -> Vec<Tokens<'r>> {
    let tokens = |row: &'r Row<'r>| row.tokens.iter().map(move |it| (row, *it));
    formula.statements().map(|(rows, _)| rows.iter().flat_map(tokens).collect()).collect()
}

fn compare(original: &Tokens, copy: &Tokens) -> Option<Alarm> {
    let pairs = || original.iter().zip(copy).map(|(a, b)| (a.1, b.1));
    let is_sign = |it: &Token| it.term.is_sign();
    let is_twin = |(a, b): (Token, Token)| {
        a == b || (a.is_value() && b.is_value()) || (is_sign(&a) && is_sign(&b))
    };
    (original.len() == copy.len() && pairs().all(is_twin)).then_some(())?;
    // All of a name's script, as the `1` of `k + 1` and the letters of a word are not.
    let is_tag = |tokens: &Tokens, at: usize| {
        let Some([(_, open), (_, own), (_, close)]) =
            tokens.get(at.wrapping_sub(1)..).and_then(|it| it.first_chunk())
        else {
            return false;
        };
        let owner = open
            .term
            .unscripted()
            .0
            .stem()
            .filter(|it| it.letter().is_some() && it.light() != Some('e'));
        let is_label = open.kind == Kind::Subscript
            || (open.kind == Kind::Superscript && !own.term.is_number());
        is_label && own.is_value() && close.kind == Kind::Close && owner.is_some()
    };
    let tags: Vec<_> = (0..copy.len()).filter(|&at| is_tag(original, at)).collect();
    let owner = |at: usize| copy[at - 1].1.term.unscripted().0;
    tags.iter().filter(|&&at| original[at].1 != copy[at].1).find_map(|&first| {
        let (old, (donor, new)) = (original[first].1, copy[first]);
        let places = tags.iter().filter(|&&at| original[at].1 == old);
        let (changed, kept): (Vec<usize>, Vec<usize>) = places.partition(|&&at| copy[at].1 == new);
        let [kept] = kept[..] else { return None };
        let is_new = tags.iter().all(|&at| original[at].1 != new);
        // A case that is made general leaves none of its number behind.
        let is_general = old.term.whole_number().is_some_and(|it| it > 0)
            && !new.term.is_number()
            && changed.iter().any(|&at| owner(at) == owner(kept));
        let fewest = if is_general { FEWEST_RENAMED - 1 } else { FEWEST_RENAMED };
        let (row, stale) = copy[kept];
        (changed.len() >= fewest && is_new && stale == old).then(|| {
            let message =
                format!("`{}` became `{}` everywhere in this copy but here", old.term, new.term);
            Alarm::new(row.side, stale.term.span(), message)
                .replacing([stale.term], &spelling(donor.side, new.term))
        })
    })
}
