//! Evidence from the text, in English, Japanese and Chinese: "an $n \times p$ matrix $X$",
//! "$\Sigma$ is positive definite", "with respect to $w$", "suppose that".

use super::evidence::{Fact, Property, weight};
use super::outline::{Formula, Outline};
use super::vocabulary::{ADJECTIVES, COMPLEX, COPULAS, DENYING_COPULAS, JOINERS, NOUNS, STOPS};
use super::written::{self, Size};
use crate::meaning::{Class, Name, Side, Stated, rows};
use crate::source::Values;
use crate::syntax::{Operator, Separator, Sign};

/// Characters of prose that are read on each side of a name.
const WINDOW: usize = 90;
/// Stands in a phrase for a formula that gives a size.
const SIZE: char = '\u{FFFC}';

pub fn gather(outline: &Outline) -> Vec<Fact> {
    let mut facts = Vec::new();
    let mut first = 0;
    while first < outline.formulas.len() {
        let is_named =
            |at: usize| outline.formulas.get(at).is_some_and(|formula| !names(formula).is_empty());
        let is_joined = |at: usize| {
            JOINERS.contains(&outline.after(at).trim()) && is_named(at) && is_named(at + 1)
        };
        let last = (first..outline.formulas.len()).find(|&at| !is_joined(at)).unwrap_or(first);
        if is_named(first) {
            let (before, after) = (phrase_before(outline, first), phrase_after(outline, last));
            let speaks = |it: &Formula| it.chains.iter().any(|chain| !chain.relations.is_empty());
            for formula in &outline.formulas[first..=last] {
                let names = names(formula);
                // In "a vector $y$ and $c > 0$" the second formula speaks for itself.
                let is_apart = speaks(formula) && !speaks(&outline.formulas[first]);
                let properties = before
                    .iter()
                    .filter(|phrase| !is_apart || phrase.text.ends_with('s'))
                    .chain(&after)
                    .flat_map(|phrase| {
                        let is_denied =
                            phrase.is_denied || outline.denials.is_denied(formula.at.formula);
                        names.iter().flat_map(move |name| phrase.properties(name, is_denied))
                    });
                facts.extend(properties.map(|(name, claim)| Fact {
                    name,
                    at: formula.at,
                    weight: weight::STATED,
                    claim,
                }));
            }
        }
        first = last + 1;
    }
    for (at, formula) in outline.formulas.iter().enumerate() {
        let after = outline.after(at).trim_start();
        if ["-dim", "dim", "次元", "维", "個", "个"].iter().any(|unit| after.starts_with(unit))
        {
            facts.extend(names(formula).into_iter().map(|name| Fact {
                name,
                at: formula.at,
                weight: weight::STATED,
                claim: Property::Is(Class::Size),
            }));
        }
    }
    facts
}

/// `x < 0`, if the formula is the `x` of "x is negative" or "a negative number x".
pub fn negative(outline: &Outline, at: usize) -> Option<Stated> {
    let formula = &outline.formulas[at];
    let [chain] = &formula.chains[..] else { return None };
    let [name] = &chain.sides[..] else { return None };
    let (before, after) = (normalised(tail(&formula.before)), normalised(start(outline.after(at))));
    let before = before.trim_end().trim_end_matches(" number").trim_end_matches(" real");
    let said = COPULAS.iter().find_map(|copula| after.trim_start().strip_prefix(copula));
    let said = said.and_then(|it| it.trim_start_matches("a ").strip_prefix("negative"));
    let is_negative = (before.ends_with(" negative") && !before.ends_with(" non negative"))
        || said.is_some_and(|rest| !rest.contains("definite"));
    (is_negative && names(formula).len() == 1).then(|| Stated {
        left: name.clone(),
        sign: Sign::Less,
        right: name.variant("0".into()),
    })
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
        .flat_map(|side| rows::split(side.row(), Separator::Comma))
        .map(written::lone_name)
        .collect::<Option<_>>()
        .unwrap_or_default()
}

/// The sizes that a formula gives to the noun after it, as `n \times p` or the `n` of "n-dimensional" do.
fn sizes(outline: &Outline, at: usize) -> Option<Vec<Size>> {
    let formula = outline.formulas.get(at).filter(|formula| !formula.math.display)?;
    let [chain] = &formula.chains[..] else { return None };
    let row = chain.sides.first().filter(|_| chain.relations.is_empty())?.row();
    let row = rows::Call::at(row).filter(|_| row.len() == 1).map_or(row, |call| call.inside);
    let has_unit = ["-dim", "dim", "-vector", "次元", "维"]
        .iter()
        .any(|unit| outline.after(at).trim_start().starts_with(unit));
    (has_unit || row.iter().any(|node| rows::operator(node) == Some(Operator::Times)))
        .then(|| written::sizes(row))
}

struct Phrase {
    text: String,
    sizes: Option<Vec<Size>>,
    is_denied: bool,
}

fn normalised(text: &str) -> String {
    text.replace("\n\n", ".")
        .replace(|c: char| c.is_whitespace() || c == '~', " ")
        .replace(['*', '_', '"'], "")
        .to_lowercase()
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
    let text = format!(
        "{}{}",
        if size.is_some() { SIZE } else { ' ' },
        normalised(tail(&outline.formulas[at].before))
    );
    let text = text.trim_end().trim_end_matches(['を', '为']);
    let cut = STOPS
        .iter()
        .chain(&[" and ", "を"])
        .filter_map(|stop| Some(text.rfind(stop)? + stop.len()))
        .max()
        .unwrap_or(0);
    let text = &text[cut..];
    let sizes = size.filter(|_| text.contains(SIZE));
    let is_described = matches!(text.trim(), "complex" | "all complex" | "any complex")
        || NOUNS.iter().any(|(noun, _)| text.ends_with(noun))
        || sizes
            .as_ref()
            .is_some_and(|sizes| sizes.len() == 2 && text.split_whitespace().count() <= 4);
    is_described.then(|| Phrase { text: text.into(), sizes, is_denied: false })
}

/// What a name is said to be.
fn phrase_after(outline: &Outline, at: usize) -> Option<Phrase> {
    let size = sizes(outline, at + 1);
    let mut text = normalised(start(outline.after(at)));
    if size.is_some() {
        text = format!("{text}{SIZE}{}", normalised(start(outline.after(at + 1))));
    }
    if ["", "is ", "be ", "lies ", "lie ", "are "].iter().any(|verb| {
        text.trim_start()
            .strip_prefix(verb)
            .is_some_and(|it| it.starts_with("in the complex plane"))
    }) {
        text = "is a complex number".into();
    }
    let after = |copulas: &[&str]| copulas.iter().find_map(|it| text.trim_start().strip_prefix(it));
    let denied = after(DENYING_COPULAS);
    let (is_denied, text) = (denied.is_some(), denied.or_else(|| after(COPULAS))?);
    let text = format!(" {text} ")
        .replace(", ", " ")
        .replace("行列式", "式")
        .replace("行列の", ".")
        .replace("ベクトルの", ".");
    let cut = STOPS
        .iter()
        .chain(&["を", " and the ", " and a "])
        .filter_map(|stop| text.find(stop))
        .min()
        .unwrap_or(text.len());
    let text = &text[..cut];
    Some(Phrase { sizes: size.filter(|_| text.contains(SIZE)), text: text.into(), is_denied })
}

impl Phrase {
    /// A tridiagonal matrix is not diagonal, and an indefinite one not definite.
    fn has_word_from(&self, stem: &str) -> bool {
        let is_inside = |at: usize| self.text[..at].ends_with(|c: char| c.is_ascii_alphabetic());
        self.text.match_indices(stem).any(|(at, _)| !stem.is_ascii() || !is_inside(at))
    }

    fn properties(&self, name: &Name, is_denied: bool) -> Vec<(Name, Property)> {
        let found = NOUNS.iter().filter_map(|(noun, class)| {
            Some((self.text.rfind(noun)? + noun.len(), noun.len(), *class))
        });
        let class = found.max().and_then(|(.., class)| class);
        let values = ADJECTIVES
            .iter()
            .find(|(words, _)| words.iter().any(|word| self.has_word_from(word)))
            .map(|(_, values)| values.clone());
        let is_capital = name.stem.letter().is_some_and(|letter| letter.symbol.is_uppercase());
        // "Orthogonal vectors" and "the diagonal elements" say nothing of a matrix's form.
        let fits = |values: &Values| match class {
            Some(Class::Matrix) => true,
            Some(Class::Scalar) => *values == Values::Positive,
            None => is_capital || *values == Values::Positive,
            _ => false,
        };
        let values = values.filter(fits);
        if is_denied {
            return Vec::from_iter(values.map(|values| (name.clone(), Property::Not(values))));
        }
        let mut properties = match (&self.sizes, class) {
            (Some(sizes), Some(Class::Matrix | Class::Identity)) if sizes.len() == 1 => Vec::new(),
            (Some(sizes), _) if class.is_some() || sizes.len() == 2 => written::sized(name, sizes),
            _ => Vec::new(),
        };
        if properties.is_empty() || class == Some(Class::Identity) {
            properties.extend(class.map(|class| (name.clone(), Property::Is(class))));
        }
        if self.text.trim() == "complex" || COMPLEX.iter().any(|word| self.text.contains(word)) {
            properties.push((name.clone(), Property::Complex));
        }
        properties.extend(values.map(|values| (name.clone(), Property::Values(values))));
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
        let (before, after) =
            (normalised(tail(&formula.before)), outline.after(formula.at.formula).trim_start());
        BEFORE.iter().any(|word| before.trim_end().ends_with(word))
            || AFTER.iter().any(|word| after.starts_with(word))
    };
    near.find(is_named).map(|formula| Side::parse(&formula.math.latex))
}
