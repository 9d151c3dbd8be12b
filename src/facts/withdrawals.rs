//! The words by which a text takes something back without writing it out again.

use super::vocabulary::{NEGATIONS, WITHDRAWALS};
use crate::outline::prose::{clauses, is_among, words};

/// What may stand between the verb and the property that it drops.
const BEFORE_DROPPED: &str = "a an the this that be longer necessarily assume* requir* need of to";
const ABSURDITIES: &str = "contradict* absurd impossible 矛盾";
/// After these a contradiction is only announced.
const AIMS: &str = "for by of toward towards";
const POINTERS: &str = "this that these those the";
const SUPPOSITIONS: &str = "assumption* restriction* condition* constraint* hypothes* requirement*";
const DEMANDS: &str = "assum* suppos* need* requir* necessary made imposed";
/// What may stand anywhere in a withdrawal.
const FILLERS: &str = "is are be will can now";
/// After a property these say that it is gone.
const FAILURES: &str = "fail* lost broken breaks violated absent";
/// "If instead they are correlated".
const CONTRARIES: &[(&str, &[&str])] = &[
    ("correlated dependent", &["independent"]),
    ("asymmetric nonsymmetric unsymmetric", &["symmetric"]),
    ("nonconvex", &["convex"]),
    ("nonsmooth", &["smooth"]),
];
/// With these another case is only mentioned.
const COMPARING: &str = "unlike than contrast compared also even later see as like";
const UNSPACED_DENIALS: [&str; 3] = ["でない", "ではない", "とは限らない"];
/// Each as a noun, and as the adjective by which it was supposed.
#[rustfmt::skip]
const PROPERTIES: &[(&[&str], &[&str])] = &[
    (&["symmetry"], &["symmetric"]), (&["orthogonality"], &["orthogonal"]),
    (&["positivity"], &["positive"]), (&["definiteness"], &["definite"]),
    (&["independence"], &["independent"]), (&["convexity"], &["convex"]),
    (&["strong", "convexity"], &["strongly", "convex"]), (&["concavity"], &["concave"]),
    (&["smoothness"], &["smooth"]), (&["lipschitzness"], &["lipschitz"]),
    (&["lipschitz", "continuity"], &["lipschitz"]),
];
/// A 性 makes a noun of each. The first that fits counts.
#[rustfmt::skip]
const UNSPACED_PROPERTIES: &[(&str, &[&str])] = &[
    ("対称", &["対称"]), ("对称", &["对称"]), ("直交", &["直交"]), ("正交", &["正交"]),
    ("正定値", &["正定値"]), ("正定", &["正定"]), ("独立", &["独立"]),
    ("強凸", &["strongly", "convex"]), ("强凸", &["strongly", "convex"]), ("凸", &["convex"]),
    ("凹", &["concave"]), ("平滑", &["smooth"]), ("光滑", &["smooth"]),
];
const JAPANESE_VERBS: &str =
    "外す 外し 外せ 除く 除い なくす 置かない 緩め 仮定しな 成り立たな がない がなけ";
const CHINESE_VERBS: &str = "去掉 去除 放弃 取消 放宽 不再 不假设 不假定 不要求 没有 不成立";
#[rustfmt::skip]
const UNSPACED_WITHDRAWALS: [(&str, &str); 2] = [
    ("この仮定 この条件 この制約 その仮定 その条件", JAPANESE_VERBS),
    ("这个假设 这一假设 该假设 此假设 这个条件 这一条件 该条件 此条件 这个限制 这一限制", CHINESE_VERBS),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Withdrawal {
    /// The last supposition has led to a contradiction.
    Absurd,
    /// "We now lift this restriction".
    Supposition,
    /// "We drop symmetry", "without the smoothness assumption": its adjective.
    Property(&'static [&'static str]),
}

pub fn in_prose(prose: &str) -> Vec<Withdrawal> {
    let pointed = match () {
        _ if finds_absurd(prose) => Some(Withdrawal::Absurd),
        _ => withdraws(prose).then_some(Withdrawal::Supposition),
    };
    let properties =
        [dropped_properties(prose), contraries(prose), dropped_unspaced(prose)].concat();
    pointed.into_iter().chain(properties.into_iter().map(Withdrawal::Property)).collect()
}

type Adjective = &'static [&'static str];

/// "We drop symmetry", "where symmetry fails", "symmetry is not assumed".
fn dropped_properties(prose: &str) -> Vec<Adjective> {
    let has_noun = PROPERTIES.iter().any(|(noun, _)| prose.contains(noun[noun.len() - 1]));
    let in_clause = |clause| {
        let is_telling = |it: &&str| {
            ![BEFORE_DROPPED, SUPPOSITIONS, FILLERS, "does"].iter().any(|known| is_among(it, known))
        };
        let said: Vec<_> = words(clause).filter(is_telling).collect();
        let drops = |word: &str| is_among(word, WITHDRAWALS) || is_among(word, "without not no");
        let named = |at: usize| {
            let (noun, adjective) = PROPERTIES.iter().find(|it| said[at..].starts_with(it.0))?;
            let is_gone = match said[at + noun.len()..] {
                [verb] if is_among(verb, FAILURES) => true,
                [verb] | [verb, "hold" | "holds"] => drops(verb),
                _ => false,
            };
            let is_whole = at == 0 || said[at - 1] != "strong";
            (is_whole && (is_gone || (at > 0 && drops(said[at - 1])))).then_some(*adjective)
        };
        (0..said.len()).filter_map(named).collect::<Vec<_>>()
    };
    clauses(if has_noun { prose } else { "" }).flat_map(in_clause).collect()
}

/// What "they may be …", "it is not …" or "the … case" denies of the things that were last spoken of.
fn contraries(prose: &str) -> Vec<Adjective> {
    let has_word = ["correlated", "dependent", "symmetric", "convex", "smooth"]
        .iter()
        .any(|it| prose.contains(it));
    let in_clause = |clause| {
        let is_telling =
            |it: &&str| !is_among(it, "instead now longer possibly necessarily may might can need");
        let said: Vec<_> = words(clause).filter(is_telling).collect();
        let is_compared = said.iter().any(|it| is_among(it, COMPARING));
        let denied = |at: usize| {
            let (adjective, rest) = match &said[at..] {
                ["not" | "no" | "non", "be", word, rest @ ..]
                | ["not" | "no" | "non", word, rest @ ..] => {
                    (CONTRARIES.iter().find(|it| it.1[0] == *word)?.1, rest)
                }
                [word, rest @ ..] => (CONTRARIES.iter().find(|it| is_among(word, it.0))?.1, rest),
                [] => return None,
            };
            let next = rest.first().copied().unwrap_or_default();
            let lead = said[..at].iter().rfind(|it| !is_among(it, "is are be"));
            let is_said = lead.is_some_and(|it| is_among(it, "they it two both"))
                && (said[at] == "not" || is_among(said[at - 1], "is are be"))
                && !is_among(next, "on with of");
            (is_said || (is_among(next, "case setting") && !is_compared)).then_some(adjective)
        };
        (0..said.len()).filter_map(denied).collect::<Vec<_>>()
    };
    clauses(if has_word { prose } else { "" }).flat_map(in_clause).collect()
}

/// "対称性の仮定を外す", "独立でない場合", "非凸的情况".
fn dropped_unspaced(prose: &str) -> Vec<Adjective> {
    let dropped = |clause: &str| {
        (is_among(clause, JAPANESE_VERBS) || is_among(clause, CHINESE_VERBS)).then_some(())?;
        let (before, _) = clause.split_once('性')?;
        UNSPACED_PROPERTIES.iter().find(|it| before.ends_with(it.0)).map(|it| it.1)
    };
    // After a name the words are about that name, and are read with it.
    let other_case = |clause: &str| {
        let (before, _) = ["場合", "情况", "情形"].iter().find_map(|it| clause.split_once(it))?;
        let before = before.trim_end_matches(['の', 'な', '的']);
        let denied = UNSPACED_DENIALS.iter().find_map(|it| before.strip_suffix(it));
        let is_denied = |property: &str| match denied {
            Some(before) => before.ends_with(property),
            None => before.strip_suffix(property).is_some_and(|it| it.ends_with(['非', '不'])),
        };
        (!clause.trim_start().starts_with(['は', 'が'])).then_some(())?;
        UNSPACED_PROPERTIES.iter().find(|it| is_denied(it.0)).map(|it| it.1)
    };
    let in_clause = |clause| dropped(clause).or_else(|| other_case(clause));
    clauses(if prose.is_ascii() { "" } else { prose }).filter_map(in_clause).collect()
}

fn finds_absurd(prose: &str) -> bool {
    let mut lead = "";
    words(prose).filter(|it| *it != "a").any(|word| {
        is_among(word, ABSURDITIES) && !is_among(lead, AIMS) || {
            lead = word;
            false
        }
    })
}

/// "We now lift this restriction", "this assumption is no longer needed", "we no longer assume this".
/// One that goes on with "that …" names what it takes back.
fn withdraws(prose: &str) -> bool {
    let negates = |word: &str| is_among(word, NEGATIONS);
    let in_clause = |clause: &str| {
        let clause = clause.replace("no longer", "not");
        let all: Vec<_> =
            words(&clause).filter(|it| !is_among(it, FILLERS)).chain(["", ""]).collect();
        all.windows(4).any(|it| {
            let is_pointed =
                |at: usize| is_among(it[at], POINTERS) && is_among(it[at + 1], SUPPOSITIONS);
            let is_active = (is_among(it[0], WITHDRAWALS) || negates(it[0]))
                && is_pointed(1)
                && (it[1] != "the" || !["that", "of", "on", ""].contains(&it[3]));
            let is_passive = is_pointed(0)
                && (is_among(it[2], WITHDRAWALS) || negates(it[2]) && is_among(it[3], DEMANDS));
            let is_pronoun = negates(it[0])
                && is_among(it[1], DEMANDS)
                && is_among(it[2], "this it so")
                && it[3].is_empty();
            is_active || is_passive || is_pronoun
        })
    };
    let has_both = |word: &str| {
        UNSPACED_WITHDRAWALS
            .iter()
            .any(|(what, verbs)| is_among(word, what) && is_among(word, verbs))
    };
    prose.split(['.', ';']).any(in_clause) || words(prose).filter(|it| !it.is_ascii()).any(has_both)
}
