//! What the prose says that a name is, in English, Japanese and Chinese: "an $n \times p$ matrix $X$",
//! "$\Sigma$ is positive definite", "with respect to $w$".

use super::fact::Fact;
use super::kinds::{Kind, Property, sized, weight};
use super::vocabulary::{
    ADJECTIVES, COMPLEX, COPULAS, DENYING_COPULAS, DETERMINERS, DOUBTING_COPULAS, NEGATIONS, NOUNS,
    STOPS,
};
use super::voices::Voice;
use crate::alphabet::{Operator, Separator, Sign};
use crate::infer::Class;
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline};
use crate::source::Values;
use crate::term::written::{self, Size};
use crate::term::{Call, Name, Side, Term};

/// Characters of prose that are read on each side of a name.
const WINDOW: usize = 90;
/// Stands in a phrase for a formula that gives a size.
const SIZE: char = '\u{FFFC}';

/// What may stand between a copula and the adjective or the article that it affirms.
const QUALIFIERS: &str = "also still now again then thus hence therefore always both all each and \
    clearly obviously necessarily strictly exactly simply just indeed called assumed known real complex \
    square positive semi non symmetric invertible nonsingular constant fixed full rank random block \
    lower upper self skew anti cross off negative continuously twice differentiable smooth strongly \
    mutually jointly pairwise";
const HEDGES: &str = "almost near quasi pseudo seldom sometimes often";
/// How a Japanese sentence affirms the noun before it.
const AFFIRMING_ENDS: &str =
    "であ です だ で、 とす とし とお と置 と仮定 と呼 な 、 。 を と で . ,";
const SEMIDEFINITE: [&str; 4] = ["semi", "半正定", "非負定", "非负定"];
const RANDOM_NUMBERS: [&str; 3] = ["random variable", "確率変数", "随机变量"];
const GENERAL: &str = "any arbitrary general generic";
const NEUTRAL: &str = "a an square real matrix matrices";

pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<Kind>> {
    let mut facts = Vec::new();
    let is_joined =
        |a: &Formula, b: &Formula| b.is_joined() && !names(a).is_empty() && !names(b).is_empty();
    for group in outline.formulas.chunk_by(is_joined).filter(|it| !names(&it[0]).is_empty()) {
        let (first, last) = (&group[0], group[group.len() - 1].at.formula);
        let shares_a_verb = shares_a_verb(outline, first, last);
        let (before, after) =
            (phrase_before(outline, first.at.formula), phrase_after(outline, last, shares_a_verb));
        let lead = words(prose::last_clause(&first.prose)).next_back().unwrap_or_default();
        let lead = if shares_a_verb { "let" } else { lead };
        let is_random = RANDOM_NUMBERS.iter().any(|noun| {
            first.prose.trim_end().trim_end_matches('s').ends_with(noun)
                || after.as_ref().is_some_and(|it| it.text.contains(noun))
        });
        // In "the inverse of A is symmetric" the subject is not the name.
        let is_subject = lead != "of"
            || ["columns of", "rows of"].iter().any(|it| first.prose.trim_end().ends_with(it));
        for formula in group {
            let (voice, mut said) = (voices[formula.at.formula], Vec::new());
            // In "a vector $y$ and $c > 0$" the second formula speaks for itself.
            let is_apart = formula.has_relation() && !first.has_relation();
            for name in names(formula) {
                let is_member = formula.chains[0]
                    .pairs()
                    .any(|(_, sign, set)| sign == Sign::In && is_space(set));
                let is_introduced = |it: &Phrase| {
                    it.class().is_some()
                        && match lead {
                            "let" => words(&it.text).next() != Some("the"),
                            _ => {
                                voice == Voice::Supposed
                                    && it.is_general()
                                    && prose::is_unspaced(&it.text)
                            }
                        }
                };
                let is_any = after.as_ref().is_some_and(|it| {
                    words(&it.text).take(2).any(|word| matches!(word, "any" | "arbitrary"))
                });
                if (lead == "let" && (is_member || is_any))
                    || after.as_ref().is_some_and(is_introduced)
                {
                    said.push((name, Property::Anew));
                }
                if let Some(phrase) =
                    before.as_ref().filter(|it| !is_apart || it.text.ends_with('s'))
                {
                    said.extend(phrase.properties(
                        &name,
                        if voice == Voice::Denied { Mood::NeedNot } else { phrase.mood },
                    ));
                }
                if let Some(phrase) = &after {
                    let mood = match (phrase.mood, voice) {
                        (_, Voice::Denied) => Mood::NeedNot,
                        (Mood::Is, _) if !voice.affirms() || !is_subject => Mood::Unclear,
                        (Mood::IsNot, _) if !is_subject || voice == Voice::Excepted => {
                            Mood::Unclear
                        }
                        (mood, _) => mood,
                    };
                    said.extend(phrase.properties(&name, mood));
                }
            }
            // A vector is called a random variable too, so this outweighs only the case of its letter.
            let scalar = |name| {
                Fact::kind(name, formula.at, weight::HINTED * 1.5, Property::Is(Class::Scalar))
            };
            facts.extend(names(formula).into_iter().filter(|_| is_random).map(scalar));
            facts.extend(
                said.into_iter().map(|(name, it)| Fact::kind(name, formula.at, weight::STATED, it)),
            );
        }
    }
    for (at, formula) in outline.formulas.iter().enumerate() {
        let after = outline.after(at).trim_start();
        if ["-dim", "dim", "次元", "维", "個", "个"].iter().any(|unit| after.starts_with(unit))
        {
            let size =
                |name| Fact::kind(name, formula.at, weight::STATED, Property::Is(Class::Size));
            facts.extend(names(formula).into_iter().map(size));
        }
    }
    facts
}

/// Whether these names go on from an earlier "be": "let `A` be a matrix, and `u`, `v` vectors".
fn shares_a_verb(outline: &Outline, first: &Formula, last: usize) -> bool {
    let (at, lead) = (first.at.formula, first.prose.trim_end());
    let has_verb = |it: usize| outline.prose_after(it).trim_start().starts_with("be ");
    let said: Vec<_> = words(prose::first_clause(outline.prose_after(last))).take(4).collect();
    let is_noun = |word: &&str| word.ends_with('s') && NOUNS.iter().any(|it| it.0 == *word);
    let is_described = said.first().is_some_and(|it| is_among(it, "a an the"))
        || said
            .iter()
            .find(|it| !is_among(it, QUALIFIERS) && !is_among(it, "definite unit"))
            .is_some_and(is_noun);
    (lead.ends_with(" and") || lead.ends_with(','))
        && is_described
        && (outline.sentence(at).start..at).any(has_verb)
}

fn is_space(set: &Side) -> bool {
    set.term.unscripted().0.stem().is_some_and(|it| matches!(it.unaccented(), Some('R' | 'C')))
}

/// The names that an inline formula introduces: `x`, `A, B`, or the `x` of `x \in S`.
pub fn names(formula: &Formula) -> Vec<Name> {
    let Some(chain) = formula.chains.first().filter(|_| !formula.math.display) else {
        return Vec::new();
    };
    let lone_chains = formula.chains.iter().take_while(|chain| chain.relations.is_empty());
    let sides = lone_chains
        .map(|chain| &chain.sides[0])
        .chain(chain.relations.first().map(|_| &chain.sides[0]));
    sides
        .flat_map(|side| side.term.split(Separator::Comma))
        .map(written::lone_name)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

/// The sizes that a formula gives to the noun after it, as `n \times p` or the `n` of "n-dimensional" do.
pub(super) fn sizes(outline: &Outline, at: usize) -> Option<Vec<Size>> {
    let formula = outline.formulas.get(at).filter(|formula| !formula.math.display)?;
    let [chain] = &formula.chains[..] else { return None };
    let term = &chain.sides.first().filter(|_| chain.relations.is_empty())?.term;
    let term = Call::of(term).map_or(term, |call| call.inside);
    let has_unit = ["-dim", "dim", "-vector", "次", "维", "阶"]
        .iter()
        .any(|unit| outline.after(at).trim_start().starts_with(unit));
    (has_unit || term.pieces().iter().any(|it| it.operator() == Some(Operator::Times)))
        .then(|| written::sizes(term))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mood {
    Is,
    IsNot,
    NeedNot,
    /// It is in no form that is known to affirm or to deny.
    Unclear,
}

struct Phrase {
    text: String,
    sizes: Option<Vec<Size>>,
    mood: Mood,
    /// It follows a copula.
    is_predicate: bool,
}

fn tail(text: &str) -> &str {
    text.char_indices().rev().nth(WINDOW).map_or(text, |(at, _)| &text[at..])
}

fn start(text: &str) -> &str {
    text.char_indices().nth(WINDOW).map_or(text, |(at, _)| &text[..at])
}

/// The noun phrase that ends just before a name.
fn phrase_before(outline: &Outline, at: usize) -> Option<Phrase> {
    let size = at.checked_sub(1).and_then(|previous| sizes(outline, previous));
    let text =
        format!("{}{}", if size.is_some() { SIZE } else { ' ' }, tail(&outline.formulas[at].prose));
    let text = text.trim_end().trim_end_matches(['を', '为']);
    let ends = STOPS
        .iter()
        .chain(&[" and ", "を"])
        .filter_map(|stop| Some(text.rfind(stop)? + stop.len()));
    let (lead, text) = text.split_at(ends.max().unwrap_or(0));
    let sizes = size.filter(|_| text.contains(SIZE));
    let is_described = matches!(text.trim(), "complex" | "all complex" | "any complex")
        || NOUNS.iter().any(|(noun, _)| text.ends_with(noun))
        || sizes
            .as_ref()
            .is_some_and(|sizes| sizes.len() == 2 && text.split_whitespace().count() <= 4);
    let mood = if lead.ends_with(" not ") { Mood::Unclear } else { Mood::Is };
    is_described.then(|| Phrase { text: text.into(), sizes, mood, is_predicate: false })
}

/// What a name is said to be.
fn phrase_after(outline: &Outline, at: usize, shares_a_verb: bool) -> Option<Phrase> {
    let size = sizes(outline, at + 1);
    let mut text = start(outline.prose_after(at)).to_owned();
    if shares_a_verb {
        text.insert_str(0, "be ");
    }
    if size.is_some() {
        text = format!("{text}{SIZE}{}", start(outline.prose_after(at + 1)));
    }
    let is_in_the_plane = |said: &str| {
        let place =
            ["a point ", "any point ", "points "].iter().find_map(|it| said.strip_prefix(it));
        let on_plane = |words: &str| place.unwrap_or(said).starts_with(words);
        ["in the complex plane", "of the complex plane", "on the complex plane"]
            .into_iter()
            .any(on_plane)
    };
    let verbs = ["", "is ", "be ", "lies ", "lie ", "are "];
    if verbs.iter().filter_map(|it| text.trim_start().strip_prefix(it)).any(is_in_the_plane) {
        text = "is a complex number".into();
    }
    let copulas =
        [(DOUBTING_COPULAS, Mood::NeedNot), (DENYING_COPULAS, Mood::IsNot), (COPULAS, Mood::Is)];
    let (text, mood) = copulas.into_iter().find_map(|(copulas, mood)| {
        Some((copulas.iter().find_map(|it| text.trim_start().strip_prefix(it))?, mood))
    })?;
    let text = format!(" {text} ")
        .replace(", ", " ")
        .replace("行列式", "式")
        .replace("行列の", ".")
        .replace("ベクトルの", ".");
    let ends =
        STOPS.iter().chain(&["を", " and the ", " and a "]).filter_map(|stop| text.find(stop));
    let (text, rest) = text.split_at(ends.min().unwrap_or(text.len()));
    let mood = japanese_mood(text, rest).unwrap_or(mood);
    Some(Phrase {
        sizes: size.filter(|_| text.contains(SIZE)),
        text: text.into(),
        mood,
        is_predicate: true,
    })
}

/// Japanese affirms or denies a noun by the verb that comes after it.
fn japanese_mood(noun: &str, rest: &str) -> Option<Mood> {
    let verb = prose::first_clause(rest);
    let is_japanese = |it: &str| it.chars().any(|it| ('\u{3040}'..='\u{309F}').contains(&it));
    (is_japanese(verb) || is_japanese(noun)).then_some(())?;
    let has = |parts: &str| parts.split(' ').any(|it| verb.contains(it) || noun.contains(it));
    let begins = |ends: &str| ends.split(' ').any(|it| rest.starts_with(it));
    Some(match () {
        _ if has("限らな 必要はな 必要がな なくてもよ 仮定しな") => {
            Mood::NeedNot
        }
        _ if begins("ではな でな ではありません") => Mood::IsNot,
        _ if has("ない なく ません かどうか ほぼ 近似") => Mood::Unclear,
        _ if rest.trim().is_empty() || begins(AFFIRMING_ENDS) || begins("（ ( にな") => Mood::Is,
        _ => Mood::Unclear,
    })
}

impl Phrase {
    /// Where a word starts so. A tridiagonal matrix is not diagonal, and an indefinite one not definite.
    fn word_from(&self, stem: &str) -> Option<usize> {
        let is_inside = |at: usize| self.text[..at].ends_with(|c: char| c.is_ascii_alphabetic());
        self.text.match_indices(stem).map(|it| it.0).find(|&at| !stem.is_ascii() || !is_inside(at))
    }

    fn class(&self) -> Option<Class> {
        let found = NOUNS.iter().filter_map(|(noun, class)| {
            Some((self.text.rfind(noun)? + noun.len(), noun.len(), *class))
        });
        found.max()?.2
    }

    fn is_general(&self) -> bool {
        let is_any = |word: &str| {
            let noun =
                ["任意の", "一般の", "任意的", "任意"].iter().find_map(|it| word.strip_prefix(it));
            is_among(word, GENERAL)
                || matches!(noun, Some("" | "行列" | "正方行列" | "矩阵" | "方阵"))
        };
        let is_neutral = |word: &&str| {
            is_among(word, NEUTRAL) || ["行列", "正方行列", "矩阵", "方阵"].contains(word)
        };
        let mut telling = words(&self.text).filter(|it| !is_neutral(it)).peekable();
        telling.peek().is_some() && telling.all(is_any)
    }

    /// Whether the words before the adjective at this place leave it affirmed.
    fn affirms(&self, adjective: usize) -> bool {
        let lead: Vec<_> = words(&self.text[..adjective]).filter(|it| it.is_ascii()).collect();
        let is_qualifier = |word: &&str| is_among(word, QUALIFIERS) || word.len() == 1;
        let is_hedge = |word: &&str| {
            is_among(word, HEDGES)
                || is_among(word, NEGATIONS)
                || (word.ends_with("ly") && !is_qualifier(word))
        };
        let has_noun = NOUNS.iter().any(|(noun, _)| self.text.contains(noun));
        // A noun phrase may have any adjectives, but nothing unknown may come before it.
        let outside = lead.iter().position(|it| is_among(it, DETERMINERS)).unwrap_or(if has_noun {
            0
        } else {
            lead.len()
        });
        !lead.last().is_some_and(is_hedge)
            && (!self.is_predicate || lead[..outside].iter().all(is_qualifier))
    }

    fn properties(&self, name: &Name, mood: Mood) -> Vec<(Name, Property)> {
        let class = self.class();
        let said = ADJECTIVES.iter().find_map(|(stems, values)| {
            Some((stems.iter().find_map(|it| self.word_from(it))?, values))
        });
        // "Orthogonal vectors" and "the diagonal elements" say nothing of a matrix's form.
        let fits = |values: &Values| match class {
            Some(Class::Matrix) => true,
            Some(Class::Scalar) => *values == Values::Positive,
            None => written::is_capital(&name.stem) || *values == Values::Positive,
            _ => false,
        };
        let values =
            said.filter(|(at, values)| fits(values) && self.affirms(*at)).map(|it| it.1.clone());
        let mut properties = match (mood, &self.sizes, class) {
            (Mood::IsNot, ..) => {
                return Vec::from_iter(values.map(|it| (*name, Property::Not(it))));
            }
            (Mood::NeedNot, ..) => {
                return Vec::from_iter(values.map(|it| (*name, Property::NeedNot(it))));
            }
            (_, Some(sizes), Some(Class::Matrix | Class::Identity)) if sizes.len() == 1 => {
                Vec::new()
            }
            (_, Some(sizes), _) if class.is_some() || sizes.len() == 2 => sized(name, sizes),
            _ => Vec::new(),
        };
        if properties.is_empty() || class == Some(Class::Identity) {
            let class = class.map(|it| {
                if it == Class::Identity && mood != Mood::Is { Class::Matrix } else { it }
            });
            properties.extend(class.map(|class| (*name, Property::Is(class))));
        }
        if self.text.trim() == "complex" || COMPLEX.iter().any(|word| self.text.contains(word)) {
            properties.push((*name, Property::Complex));
        }
        if mood == Mood::Is {
            properties.extend(values.map(|values| (*name, Property::Values(values))));
            let is_closed = SEMIDEFINITE.iter().any(|word| self.text.contains(word));
            properties.extend(is_closed.then_some((*name, Property::MayVanish)));
            properties.extend(
                (class == Some(Class::Matrix) && self.is_general())
                    .then_some((*name, Property::General)),
            );
        }
        properties
    }
}

/// The names that the text just before a formula says its constants are relative to.
pub fn named_variables(outline: &Outline, at: usize) -> Option<Side> {
    const BEFORE: &[&str] = &[
        "respect to",
        "w.r.t.",
        "wrt",
        "function of",
        "depend on",
        "depends on",
        "depending on",
        "independent of",
        "involving",
        "involve",
        "in terms of",
        "关于",
    ];
    const AFTER: &[&str] =
        &["に関して", "について", "に関する", "に無関係", "に依存", "に影響", "无关"];
    let here = outline.formulas[at].at;
    let near =
        outline.formulas[at.saturating_sub(8)..outline.formulas.len().min(at + 4)].iter().rev();
    let mut near = near.filter(|formula| {
        !names(formula).is_empty()
            && formula.at.displays.abs_diff(here.displays) <= 1
            && formula.at.section == here.section
    });
    let is_named = |formula: &&Formula| {
        let (before, after) = (&formula.prose, outline.after(formula.at.formula).trim_start());
        BEFORE.iter().any(|word| before.trim_end().ends_with(word))
            || AFTER.iter().any(|word| after.starts_with(word))
    };
    near.find(is_named).and_then(|formula| {
        let sides: Vec<_> = formula.chains.iter().flat_map(|it| &it.sides).collect();
        Some(sides.first()?.with(Term::listed(sides.iter().map(|it| it.term.clone()))))
    })
}
