//! Sentences that speak of a property or say something of a name, and from which no fact was read. A link
//! beside one may have a hypothesis that we lack.

use super::fact::{Fact, in_force};
use super::kinds::{Kind, Property};
use super::tokens::Token;
use super::vocabulary::WITHDRAWALS;
use super::voices::Voice;
use super::{Facts, descriptions, properties, traits};
use crate::alphabet::Sign;
use crate::expr::Trait;
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach, Site};
use crate::term::{Name, Side, written};

/// Bytes of prose on each side of a formula that are taken to be about it.
const NEAR: usize = 250;

/// Those that a description can give a name.
const KINDS: &str = "orthogonal* orthonormal* symmetr* 直交 正交";
const INDEPENDENCES: &str = "independen* markov 独立";
const OTHERS: &str = "uncorrelated idempotent eigenvector* periodic* odd \
    perpendicular unbiased 狭義 严格 無相関 不相关";
/// These say more of a function than is read from them.
const STRICT: [&str; 7] = [
    "minimum value",
    "optimal value",
    "strictly convex",
    "strictly concave",
    "strictly increasing",
    "strictly decreasing",
    "strictly monoton",
];
/// Words for what a function is, each with the traits that account for it.
const TRAITS: [(&str, &[Trait<()>]); 5] = [
    ("convex* 凸", &[Trait::Convex, Trait::StronglyConvex(()), Trait::Concave]),
    ("concav* 凹", &[Trait::Concave]),
    ("lipschitz リプシッツ 利普希茨", &[Trait::Lipschitz(()), Trait::Smooth(())]),
    ("monoton* 単調 单调", &[Trait::Increasing, Trait::Decreasing]),
    ("平滑 光滑", &[Trait::Smooth(())]),
];

const WAIVING: &str =
    "assum* suppos* requir* need* necessarily impos* 仮定 限ら 假设 假定 要求 一定 未必";

/// Words of a supposition that restrict nothing, or that a description reads.
const PLAIN: &str = "be is are and or a an two three some any arbitrary general generic given fixed \
    both all each also then that let suppose assume now real valued complex number* scalar* \
    constant* integer* vector* matri* square row column random variable* function* parameter* size \
    dimension* of positive negative non nonnegative nonpositive strictly definite semi semidefinite \
    symmetric diagonal orthogonal orthonormal hermitian unitary invertible nonsingular by to \
    with finite mean variance covariance";
/// The same in Japanese and Chinese, each before those that it holds. Hiragana only join words.
const UNSPACED_PLAIN: &str = "確率変数 随机变量 ベクトル スカラー 半正定値 正定値 正定 行列 矩阵 方阵 向量 标量 正方 実数 实数 整数 \
    自然数 定数 常数 変数 变量 関数 函数 任意 一般 対称 对称 対角 对角 正則 可逆 次元 仮定 非負 非负 次 维 阶 実 实 正 是 为 的 一个 都 均 和 与 则 有 时 対";
/// After these a name is what is being done with, and nothing is said of it.
const OBJECT_OF: &str = "of at to in on by from onto along with over about against into for";
/// With these a clause leads up to a formula, which then says what is said.
const LEADING_UP: &str =
    "is are as be by we it one gives yields becomes equals satisf* reads has get obtain have";

#[derive(Clone, Debug)]
pub struct Unread {
    /// Those that the sentence has. With none it may be about any.
    names: Vec<Name>,
    /// It has the word for a property. Otherwise it only says something in unknown words.
    has_property: bool,
}

pub(super) fn gather(
    outline: &Outline,
    voices: &[Voice],
    described: &[Fact<Kind>],
    properties: &[Fact<properties::Property>],
    independences: &[Fact<Side>],
) -> Vec<Fact<Unread>> {
    let mut is_read = vec![false; outline.formulas.len() + 1];
    for fact in described {
        is_read[fact.at.formula] |=
            matches!(fact.property, Property::Values(_) | Property::Not(_) | Property::NeedNot(_));
    }
    // That named letters commute is read with their nature.
    let is_named =
        |at: usize| outline.formulas.get(at).is_some_and(|it| !descriptions::names(it).is_empty());
    let mut has_independence = vec![false; outline.formulas.len() + 1];
    for fact in independences {
        has_independence[outline.sentence(fact.at.formula)].fill(true);
    }
    let mut facts = Vec::new();
    for (at, formula) in outline.formulas.iter().enumerate() {
        let (before, after) = (&formula.prose, outline.prose_after(at));
        let read: Vec<_> =
            in_force(properties, outline, formula.at.into()).flat_map(|it| it.0.traits()).collect();
        let is_unread_trait = |word: &str| {
            TRAITS.iter().any(|(known, own)| {
                is_among(word, known) && !own.iter().any(|it| read.contains(it))
            })
        };
        let speaks = |text: &str, other: usize| {
            STRICT.iter().any(|it| text.contains(it))
                || words(text).any(|it| {
                    is_among(it, OTHERS)
                        || (it.starts_with("commut") && !is_named(at) && !is_named(other))
                        || is_unread_trait(it)
                        || (is_among(it, INDEPENDENCES)
                            && !has_independence[at]
                            && !has_independence[other])
                        || (is_among(it, KINDS) && !is_read[at] && !is_read[other])
                })
        };
        let has_property = speaks(
            &before[before.floor_char_boundary(before.len().saturating_sub(NEAR))..],
            at.saturating_sub(1),
        ) || speaks(&after[..after.floor_char_boundary(NEAR)], at + 1);
        let fact = |names, end| {
            Fact::new(Unread { names, has_property }, formula.at).within(at..end, Reach::Inside)
        };
        let is_understood = !read.is_empty() || has_independence[at];
        let names = if has_property {
            facts.push(fact(Vec::new(), at + 1));
            let function = Token::Math(formula).subject().and_then(traits::function);
            descriptions::names(formula)
                .into_iter()
                .chain(function.as_ref().and_then(Name::of))
                .collect()
        } else if only_introduces(formula) && !is_understood {
            restricted_in_words(outline, formula, voices[at])
        } else if is_in_doubt(outline, formula, voices[at]) {
            written::variables(formula.chains.iter().flat_map(|it| &it.sides))
        } else {
            continue;
        };
        let end = outline.displays(0..=formula.at.displays + 1).end;
        facts.extend((!names.is_empty()).then(|| fact(names, end)));
    }
    facts
}

/// Whether the sentence says something of a range that gives no fact: "it is not true that `x > 0`".
/// "We do not assume" it says nothing.
fn is_in_doubt(outline: &Outline, formula: &Formula, voice: Voice) -> bool {
    let around = [
        prose::last_clause(&formula.prose),
        prose::first_clause(outline.prose_after(formula.at.formula)),
    ];
    let is_waived = around
        .into_iter()
        .flat_map(words)
        .any(|it| is_among(it, WAIVING) || is_among(it, WITHDRAWALS));
    let is_range = formula.chains.iter().flat_map(|it| &it.relations).any(|it| it.sign.is_order());
    is_range
        && !formula.math.display
        && formula.math.role.is_none()
        && matches!(voice, Voice::Denied | Voice::Mentioned)
        && !is_waived
}

/// The names of which a clause says more than their kind: "let `a` and `b` have the same sign", "`P`
/// projects onto the plane". "Let `X` be the …" only gives a name to something.
fn restricted_in_words(outline: &Outline, formula: &Formula, voice: Voice) -> Vec<Name> {
    let (at, after) = (formula.at.formula, outline.prose_after(formula.at.formula));
    let clause = prose::first_clause(after);
    let said: Vec<_> = words(clause).collect();
    let is_naming = said.iter().take(2).any(|it| is_among(it, "denote* represent*"))
        || matches!(
            said[..],
            ["be" | "is" | "are", "the" | "our" | "its" | "their", ..] | ["the", ..]
        );
    let is_plain = said.iter().take_while(|it| **it != "then").all(|it| is_plain(it));
    let is_object = words(prose::last_clause(&formula.prose))
        .next_back()
        .is_some_and(|it| is_among(it, OBJECT_OF));
    let leads_up = outline.formulas.get(at + 1).is_some_and(|next| {
        next.math.display
            && next.sentence == formula.sentence
            && said.last().is_some_and(|it| is_among(it, LEADING_UP))
    });
    let is_predicate = voice == Voice::Supposed
        || match prose::is_unspaced(clause) {
            true => clause.trim_start().starts_with(['は', 'が', '是', '为']),
            false => !is_object && !leads_up,
        };
    if formula.math.display || !is_predicate || is_naming || is_plain {
        return Vec::new();
    }
    let first = (0..=at).rev().find(|it| !outline.formulas[*it].is_joined()).unwrap_or(at);
    let chains = outline.formulas[first..=at].iter().flat_map(|it| &it.chains);
    written::variables(chains.filter_map(|it| it.sides.first()))
}

/// Whether the formula is names, with at most the set that they are in.
fn only_introduces(formula: &Formula) -> bool {
    formula.chains.iter().flat_map(|it| &it.relations).all(|it| it.sign == Sign::In)
}

fn is_plain(word: &str) -> bool {
    if word.is_ascii() {
        return is_among(word, PLAIN);
    }
    let rest =
        UNSPACED_PLAIN.split(' ').fold(word.to_owned(), |rest, known| rest.replace(known, ""));
    rest.chars().all(|it| ('\u{3040}'..='\u{309F}').contains(&it))
}

impl Facts {
    /// Whether the text speaks of a property that was not read, beside the link or of these names.
    /// The latter is weak evidence, which counts only where kinds are declared.
    pub fn has_unread(&self, site: Site, names: &[Name]) -> bool {
        let names =
            if self.outline.formula(site).declared.has_declarations() { names } else { &[] };
        self.unread_about(site, names).any(|it| it.has_property)
    }

    /// The line of a sentence that may hold a hypothesis of the link, which then is never refuted.
    pub fn unread_sentence(&self, site: Site, names: &[Name]) -> Option<usize> {
        // A formula of the sentence tells its line better than the link's own does.
        let nearest =
            self.unread_about(site, names).min_by_key(|it| it.at.formula == site.formula)?;
        let latex = &self.outline.formulas[nearest.at.formula].math.latex;
        Some(latex.place(latex.whole()).line())
    }

    fn unread_about<'f>(
        &'f self,
        site: Site,
        names: &'f [Name],
    ) -> impl Iterator<Item = &'f Fact<Unread>> {
        let all = in_force(&self.unread, &self.outline, site).map(|it| it.0);
        all.filter(|it| it.names.is_empty() || it.names.iter().any(|it| names.contains(it)))
    }
}
