//! A sentence as its words and formulas. Japanese and Chinese are glossed in English as far as they
//! describe a function, so that one grammar serves all three.

use super::vocabulary::DETERMINERS;
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline};
use crate::term::{Side, Term, written};

/// Formulas on each side of a name that are read with it.
const NEAR: usize = 6;

/// After one of these the adjectives hold only somewhere, or only perhaps.
const RESTRICTING: &str = "on in over near around with at or if iff only when unless gradient* \
    subject among of for not";

const CLAUSE_ENDS: [char; 4] = [',', '，', '、', '；'];

/// The longest spelling that fits counts.
#[rustfmt::skip]
const GLOSSES: &[(&str, &str)] = &[
    ("is", "は が 是 为"), ("be", "を"), ("let", "设 令"), ("a", "の 一个 任意の 任意"),
    ("and", "な で かつ 且 且是 并且 的"), ("also", "も 也 还"), ("strictly", "狭義 严格"),
    ("function", "関数 函数"), ("continuous", "連続 连续"), ("differentiable", "微分可能 可微"),
    ("convex", "凸 下に凸 下凸"), ("concave", "凹 上に凸 上凸"), ("strongly convex", "強凸 强凸"),
    ("its", "その 其 它的"), ("minimiser", "最小解 最小点 最小化元 最小值点 极小点"),
    ("non", "非"), ("gradient", "勾配 梯度"), ("smooth", "平滑 滑らか 光滑"), ("lipschitz", "リプシッツ 利普希茨"),
    ("increasing", "単調増加 単調非減少 单调递增 单调增加 单调不减"),
    ("decreasing", "単調減少 単調非増加 单调递减 单调减少 单调不增"),
    ("is not", "不是 不再是 不一定是 未必是"),
    ("not", "ではない ではなく でない でなく ではありません とは限らない であるとは限らない とは仮定しない"),
    ("holds", "である であり であれば です だ とする とし と仮定する と仮定し なら のとき 时"),
];

/// A word of a sentence, or one of its formulas.
#[derive(Clone, Copy)]
pub enum Token<'o> {
    Word(&'o str),
    Math(&'o Formula),
}

impl<'o> Token<'o> {
    pub fn is(&self, known: &str) -> bool {
        matches!(self, Self::Word(word) if is_among(word, known))
    }

    pub fn word(&self) -> Option<&'o str> {
        if let Self::Word(word) = self { Some(word) } else { None }
    }

    /// What an inline formula starts with, as the `m` of `m > 0`.
    pub fn subject(&self) -> Option<&'o Side> {
        let Self::Math(formula) = self else { return None };
        formula.chains.first().filter(|_| !formula.math.display)?.sides.first()
    }

    pub fn name(&self) -> Option<&'o Side> {
        self.subject().filter(|it| written::lone_name(&it.term).is_some())
    }
}

/// The tokens of a formula's sentence before it, and after it.
pub fn around(outline: &Outline, at: usize) -> [Vec<Token<'_>>; 2] {
    let sentence = outline.sentence(at);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for formula in &outline.formulas[sentence.start.max(at.saturating_sub(NEAR))..=at] {
        before.extend(tokens(prose::last_sentence(&formula.prose)));
        before.push(Token::Math(formula));
    }
    before.pop();
    for next in at + 1..=sentence.end.min(at + NEAR) {
        let text =
            outline.prose_after(next - 1).split(['.', ';', '。', '．']).next().unwrap_or_default();
        after.extend(tokens(text));
        after.extend((next < sentence.end).then(|| Token::Math(&outline.formulas[next])));
    }
    [before, after]
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for clause in text.split_inclusive(CLAUSE_ENDS) {
        words(clause).for_each(|word| gloss(word, &mut tokens));
        let is_over = prose::is_unspaced(clause) && clause.ends_with(CLAUSE_ENDS);
        tokens.extend(is_over.then_some(Token::Word("holds")));
    }
    tokens
}

/// What has no gloss stays as it is.
fn gloss<'o>(mut word: &'o str, tokens: &mut Vec<Token<'o>>) {
    let mut unknown = 0;
    while let Some(next) = word[unknown..].chars().next().filter(|_| !word.is_ascii()) {
        let spellings = GLOSSES.iter().flat_map(|it| it.1.split(' ').map(|own| (own, it.0)));
        let fitting = spellings.filter(|it| word[unknown..].starts_with(it.0));
        let Some((spelling, gloss)) = fitting.max_by_key(|it| it.0.len()) else {
            unknown += next.len_utf8();
            continue;
        };
        tokens.extend(words(&word[..unknown]).chain(words(gloss)).map(Token::Word));
        (word, unknown) = (&word[unknown + spelling.len()..], 0);
    }
    tokens.extend(words(word).map(Token::Word));
}

pub fn is_whole_space(set: &Term) -> bool {
    set.unscripted().0.to_string() == r"\mathbb{R}" && set.unscripted().1.is_empty()
}

/// Whether these words narrow what was said just before them. "On `\mathbb{R}^d`" does not.
pub fn is_restricted(rest: &[Token]) -> bool {
    let is_space = |it: &Side| is_whole_space(&it.term);
    match rest {
        [first, set, ..] if first.is("on over") && set.subject().is_some_and(is_space) => false,
        [first, next, ..] if first.is("with") && (next.is(DETERMINERS) || next.is("minimi*")) => {
            false
        }
        [Token::Word(unknown), ..] if prose::is_unspaced(unknown) => true,
        _ => rest.first().is_some_and(|it| it.is(RESTRICTING)),
    }
}
