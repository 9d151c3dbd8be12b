//! The definitions that a document's formulas make.

use std::sync::Arc;

use super::fact::Fact;
use super::voices::Voice;
use super::{derived, relations};
use crate::alphabet::{Accent, Mark, Sign};
use crate::infer::{self, Binding, Entry, Undo};
use crate::outline::{Chain, Cue, Cues, Formula, Outline, Position, Reach, Site};
use crate::source::Role;
use crate::term::{
    Call, Form, Head, Link, Name, Pieces, Side, Stem, Term, notation, scripts, statistics, words,
    written,
};

/// Earlier definitions that are looked through for one link.
pub const EARLIER_DEFINITIONS: usize = 300;

#[derive(Clone, Debug)]
pub struct Definition {
    /// The name as it was written.
    pub key: Side,
    pub entry: Arc<Entry>,
    /// The same name as the chain's last side, where that is not its second.
    pub concluded: Option<Arc<Entry>>,
    /// The names in the body.
    pub used: Vec<Name>,

    pub strength: Strength,
    /// The body has a reading.
    pub is_usable: bool,
    /// It gives a moment of a defined name, in terms of moments.
    pub is_of_defined: bool,
}

impl Definition {
    /// Whether the very name stands in its own body, as in the update `w = w - \eta g`.
    pub fn is_circular(&self) -> bool {
        // One `p` or one expectation may be defined by others.
        !self.entry.name.stem.is_probability()
            && !self.entry.verbatim
            && self.uses(&self.entry.name)
    }

    /// Whether it is a moment of a formula or of a mean, or of a defined name. Those have a value
    /// before they are given one.
    pub fn is_computed(&self) -> bool {
        let is_derived = |term: &Term| {
            Name::of(term).is_none_or(|name| {
                name.stem.letter().is_some_and(|it| it.accents.contains(&Accent::Bar))
            })
        };
        self.key.term.factors().first().is_some_and(statistics::is_moment)
            && (self.is_of_defined
                || self.entry.parameters().is_some_and(|it| it.subjects().iter().any(is_derived)))
    }

    pub fn spelling(&self) -> String {
        self.entry.spelling.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn uses(&self, name: &Name) -> bool {
        self.used.contains(name)
    }

    /// Whether the body is a list or a matrix with dots in it.
    pub fn is_listed(&self) -> bool {
        self.entry.definition().is_some_and(|it| dotted_cells(&it.body.term).is_some())
    }
}

/// The names in a term, each both with and without a superscript that may be a power.
pub fn names_used(term: &Term) -> Vec<Name> {
    match Head::of(term) {
        Some(head) => vec![head.name(label_and_power(&head).0), head.name(head.sup)],
        None => term.children().iter().flat_map(names_used).collect(),
    }
}

fn label_and_power<'t>(head: &Head<'t>) -> (&'t [Term], &'t [Term]) {
    head.sup.split_at(scripts::marked_label_length(head.sup).max(head.sup.leading_primes()))
}

/// The items of a list or the cells of a matrix, if some are dots.
fn dotted_cells(term: &Term) -> Option<Vec<&Term>> {
    let base = term.unscripted().0;
    let cells = match base.form() {
        Form::Matrix => base.children().iter().flat_map(Term::children).collect(),
        _ => written::listed(term)?,
    };
    cells
        .iter()
        .any(|cell| matches!(cell.form(), Form::Mark(Mark::Dots | Mark::VerticalDots)))
        .then_some(cells)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Full,
    /// By `\propto` or `+ const`, so it serves only links of that kind.
    UpToConstant,
    /// A passing value such as `N = 1` or `\mu = 0`, which holds only where it stands.
    Local,
    /// An equation for an unknown function, like `y' = y`. It holds only within its passage.
    Unknown,
    /// It only spells out the name's entries, or names another name.
    Describes,
    /// Not written, but follows from one that is. It serves where the written ones are not enough.
    Derived {
        from: Option<Site>,
    },
}

/// The name that a side could be defining, and how to get from the other side to its value.
pub fn definable(side: &Side) -> Option<(Side, Vec<Undo>)> {
    let within = |inner: &Term, outer: Undo| {
        let (key, undo) = definable(&side.with(inner.clone()))?;
        Some((key, [vec![outer], undo].concat()))
    };
    let as_written = |is_name: bool| is_name.then(|| (side.clone(), Vec::new()));
    let is_latin = |it: &Term| it.light_letter().is_some_and(|it| it.is_ascii_alphabetic());
    match side.term.factors() {
        [only] if statistics::is_logarithm(only) => {
            let operand = written::operand(only)?;
            let inner = Call::of(operand).map_or(operand, |call| call.inside);
            let is_telling = inner.factors().len() > 1
                || Name::of(inner)
                    .is_some_and(|it| !it.sub.is_empty() || written::is_capital(&it.stem));
            is_telling.then(|| within(inner, Undo::Logarithm))?
        }
        [only] if let (Form::Fraction, [above, below]) = (only.form(), only.children()) => {
            (above.whole_number() == Some(1) && written::on_line(below).len() == 1)
                .then(|| within(below, Undo::Inverse))?
        }
        [only] => {
            let head = Head::of(only).filter(|head| !notation::is_reserved(head, false))?;
            let (label, power) = label_and_power(&head);
            let undo = match (power.whole_number(), power) {
                (_, []) => return as_written(true),
                (Some(2), _) => return as_written(label.is_empty() && !head.stem.is_heavy()),
                (Some(-1), _) => Undo::Inverse,
                (_, [mark]) if mark.is_transpose() => Undo::Transpose,
                _ => return None,
            };
            let name = Term::scripted(head.stem.term(head.span), head.sub, &label.joined());
            Some((side.with(name), vec![undo]))
        }
        [name @ .., last] if let Some(call) = Call::of(last) => {
            let head = Head::spelled(name).filter(|head| {
                !notation::is_reserved(head, true)
                    && scripts::marked_label_length(head.sup) == head.sup.len()
            })?;
            let is_word = name.len() == 1 || (name.len() > 2 && name.iter().all(is_latin));
            let is_call = call.holds_arguments() || statistics::is_operator(&head);
            as_written(is_word && is_call && call.sub.is_empty() && call.sup.is_empty())
        }
        letters => {
            let word: String = letters
                .iter()
                .map(|it| it.light_letter().filter(char::is_ascii_uppercase))
                .collect::<Option<_>>()?;
            as_written(word.len() == 3 && is_abbreviation(&word))
        }
    }
}

/// Statisticians' sums of squares and mean errors, which are no products of three matrices.
fn is_abbreviation(word: &str) -> bool {
    word.starts_with("SS")
        || word.ends_with("SS")
        || word.ends_with("SE")
        || matches!(word, "MAE" | "NLL" | "AIC" | "BIC")
}

/// `\Lambda m = …` defines `m`, if the formula gives no plainer name.
fn definable_factor(side: &Side) -> Option<(Side, Vec<Undo>)> {
    let [factor, name] = side.term.factors() else { return None };
    let is_decorated = written::lone_name(name).is_some_and(|name| {
        !name.sub.is_empty() || !name.sup.is_empty() || name.stem.unaccented().is_none()
    });
    let is_name = written::name_in(factor)
        .is_some_and(|(_, power)| power.is_empty() || power.whole_number() == Some(-1));
    let [a, b] = [factor, name].map(|it| Head::of(it).map(|head| head.stem));
    (is_decorated && is_name && a != b)
        .then(|| (side.with(name.clone()), vec![Undo::LeftFactor(side.with(factor.clone()))]))
}

pub fn entry(
    key: &Side,
    solved: &[Undo],
    body: &Side,
    sizes: &dyn Fn(&Name) -> bool,
) -> Option<Entry> {
    let head = key.term.factors().iter().find_map(Head::of)?;
    let is_recursive = body.term.mentions(&head.stem) && !head.stem.is_probability();
    let is_index = |stem: &Stem| {
        stem.is_index_letter()
            && !is_recursive
            && body.term.mentions(stem)
            && !sizes(&Name::bare(*stem))
    };
    let binding =
        Binding::Definition(infer::Definition { body: body.clone(), solved: solved.to_vec() });
    let mut entry = Entry::new(key, binding, is_index)?;
    // `E[x] = \mu` and `f(0) = 1` say nothing of other arguments.
    let is_parameter = |argument: &Term| {
        Head::spanning(argument)
            .is_some_and(|head| body.term.mentions(&head.stem) || (head.stem.is_heavy()))
    };
    let is_general = entry.parameters().is_none_or(|call| {
        call.arguments().into_iter().all(|argument| Name::of(argument).is_some())
            && call.subjects().iter().any(is_parameter)
    });
    // A plain `E(w)` with `w` in its body is an energy or an error, and no expectation.
    let is_energy = head.stem.light() == Some('E')
        && entry.parameters().is_some_and(|call| {
            call.subjects().iter().filter_map(Head::spanning).any(|it| body.term.mentions(&it.stem))
        })
        && !body.term.mentions(&head.stem);
    entry.verbatim = !is_general || (statistics::is_expectation(&head) && !is_energy);
    Some(entry)
}

fn has_constant(side: &Side) -> bool {
    side.term.any(&mut |it| it.word().is_some_and(words::is_constant))
}

pub fn is_up_to_constant(link: &Link) -> bool {
    matches!(link.sign, Sign::Proportional | Sign::UpToConstant)
        || has_constant(&link.left)
        || has_constant(&link.right)
}

fn strength(key: &Side, link: &Link, body: &Side) -> Strength {
    let is_variable = |part: &Term| {
        Head::of(part).is_some_and(|head| {
            !notation::is_reserved(&head, false) && head.stem.light() != Some('π')
        })
    };
    let letter = |part: &Term| {
        Head::of(part).and_then(|head| head.stem.letter().map(|letter| letter.symbol))
    };
    let own = key.term.factors().first().and_then(letter);
    let spells_out = |part: &Term| {
        dotted_cells(part).is_some_and(|cells| {
            cells
                .iter()
                .filter_map(|cell| letter(cell.pieces().first()?))
                .all(|symbol| Some(symbol) == own)
        }) || written::lone_name(&key.term)
            .is_some_and(|name| written::typical_entry(&name, part).is_some())
    };
    if is_up_to_constant(link) {
        Strength::UpToConstant
    } else if spells_out(&body.term) {
        Strength::Describes
    } else if written::is_differential_equation(link) && link.sign == Sign::Equal {
        Strength::Unknown
    } else if !body.term.any(&mut |it| is_variable(it) || it.form() == Form::Matrix)
        || (written::lone_name(&body.term).is_some() && written::lone_name(&key.term).is_some())
    {
        Strength::Local
    } else {
        Strength::Full
    }
}

/// Every definition in the document, in order.
pub(super) fn find(
    outline: &Outline,
    voices: &[Voice],
    is_size: &dyn Fn(&Name, Position) -> bool,
) -> Vec<Fact<Definition>> {
    let (mut found, used) = (Vec::new(), derived::names_in(outline));
    for formula in &outline.formulas {
        let first = found.len();
        let sizes = |name: &Name| is_size(name, formula.at);
        for (number, chain) in formula.chains.iter().enumerate() {
            let is_claim = formula.math.role == Some(Role::Claim)
                && chain.relations.iter().map(|it| it.sign).eq([Sign::Equal])
                && chain.lead.is_empty();
            let is_condition = Cues::of(&chain.lead).has(Cue::Restricts)
                || voices[formula.at.formula] == Voice::Excepted;
            for index in (0..chain.relations.len()).filter(|_| !is_condition && !is_claim) {
                let site = Site { formula: formula.at.formula, chain: number, link: index };
                let defined = defined_by(formula, chain, site, &sizes, &found);
                found.extend(defined.map(|it| Fact::stated_by(it, site, outline)));
            }
        }
        for (body, label) in &formula.braces {
            let Some((key, solved)) = definable(label) else { continue };
            if let Some(entry) =
                entry(&key, &solved, body, &sizes).filter(|entry| !is_defined(entry, &found))
            {
                found.push(Fact::new(
                    Definition {
                        key,
                        used: names_used(&body.term),
                        entry: Arc::new(entry),
                        concluded: None,
                        strength: Strength::Full,
                        is_usable: true,
                        is_of_defined: false,
                    },
                    formula.at,
                ));
            }
        }
        let derived: Vec<_> =
            found[first..].iter().flat_map(|it| derived::from(it, &used)).collect();
        found.extend(derived);
    }
    found.into_iter().map(|it| bounded(it, outline, voices)).collect()
}

fn bounded(fact: Fact<Definition>, outline: &Outline, voices: &[Voice]) -> Fact<Definition> {
    /// Displays for which a passing value such as `m = 2` stays in force.
    const LIFE_OF_A_VALUE: usize = 6;
    /// Displays that a "where" reaches back.
    const REACH_OF_A_WHERE: usize = 2;
    let (at, formula) = (fact.at, &outline.formulas[fact.at.formula]);
    let (start, end, furthest) = match fact.strength {
        Strength::Full => (
            outline.displays(at.displays.saturating_sub(REACH_OF_A_WHERE)..=at.displays).start,
            usize::MAX,
            Reach::Closed,
        ),
        Strength::Local if formula.math.role == Some(Role::Given) => {
            (at.formula, usize::MAX, Reach::Earlier)
        }
        Strength::Local => {
            let life = if formula.cues.has(Cue::Restricts) || !fact.used.is_empty() {
                1
            } else {
                LIFE_OF_A_VALUE
            };
            let is_lasting = relations::is_hypothesis(outline, formula, voices[at.formula]);
            let end =
                if is_lasting { usize::MAX } else { outline.displays(0..=at.displays + life).end };
            (outline.sentence(at.formula).start, end, Reach::Inside)
        }
        Strength::UpToConstant => (at.formula, usize::MAX, Reach::Closed),
        Strength::Unknown | Strength::Describes => (at.formula, usize::MAX, Reach::Inside),
        Strength::Derived { .. } => (at.formula, usize::MAX, Reach::Earlier),
    };
    fact.within(start..end, furthest)
}

fn is_defined(entry: &Entry, found: &[Fact<Definition>]) -> bool {
    found.iter().rev().take(EARLIER_DEFINITIONS).any(|earlier| {
        earlier.entry.is_replaced_by(entry)
            && !matches!(earlier.strength, Strength::Local | Strength::Derived { .. })
    })
}

fn defined_by(
    formula: &Formula,
    chain: &Chain,
    site: Site,
    sizes: &dyn Fn(&Name) -> bool,
    found: &[Fact<Definition>],
) -> Option<Definition> {
    let (index, link) = (site.link, chain.link(site.link, &[]));
    let is_equation = matches!(
        link.sign,
        Sign::Equal | Sign::Defines | Sign::DefinedBy | Sign::Proportional | Sign::UpToConstant
    );
    if !is_equation
        || !crate::outline::is_link(&link.left, link.sign, &link.right, true)
        || link.left.error().is_some()
    {
        return None;
    }
    let opens = index == 0 && !chain.resumes;
    let is_new = |(key, solved): &(Side, Vec<Undo>), body: &Side| {
        entry(key, solved, body, sizes).is_some_and(|entry| {
            !is_defined(&entry, found)
                && !formula.declared.is_declared(&entry.name)
                && !sizes(&entry.name)
        })
    };
    // Beside an integral, `I` is its name and no identity, and `\pi` is the number.
    let beside_integral = |side: &Side, other: &Side, letter| {
        other.term.has_mark(Mark::Integral)
            && Name::of(&side.term).is_some_and(|it| it.stem.light() == Some(letter))
    };
    let names_integral = beside_integral(&link.left, &link.right, 'I');
    let on_left = definable(&link.left)
        .or_else(|| names_integral.then(|| (link.left.clone(), Vec::new())))
        .filter(|_| (opens && link.sign != Sign::DefinedBy) || link.sign == Sign::Defines);
    let on_right = || {
        definable(&link.right).filter(|name| {
            link.sign == Sign::DefinedBy
                || (name.1.is_empty()
                    && !is_up_to_constant(&link)
                    && !beside_integral(&link.right, &link.left, 'π')
                    && is_new(name, &link.left)
                    && !name
                        .0
                        .term
                        .factors()
                        .first()
                        .and_then(Head::of)
                        .is_some_and(|it| link.left.term.mentions(&it.stem)))
        })
    };
    let (is_left, (key, solved)) = match on_left {
        Some(name) => (true, name),
        None => on_right().map(|name| (false, name)).or_else(|| {
            definable_factor(&link.left)
                .filter(|name| {
                    opens && !written::is_zero(&link.right.term) && is_new(name, &link.right)
                })
                .map(|name| (true, name))
        })?,
    };
    let body = if is_left { &link.right } else { &link.left };
    let first = entry(&key, &solved, body, sizes)?;
    let is_exact = |at: usize| {
        chain.relations[at].sign == Sign::Equal && !is_up_to_constant(&chain.link(at, &[]))
    };
    let last = (index + 1..chain.relations.len())
        .take_while(|&at| is_exact(at))
        .last()
        .filter(|_| is_left);
    let concluded = last.map(|at| &chain.sides[at + 1]).filter(|side| {
        side.term.pieces().len() > 1
            || written::lone_name(&side.term).is_none() && side.term.whole_number().is_none()
    });
    let concluded = concluded.and_then(|side| entry(&key, &solved, side, sizes)).map(Arc::new);
    let strength = strength(&key, &link, body);
    let is_defined_near = |subject: &Term| {
        let mut near =
            found.iter().rev().take_while(|it| it.at.section == formula.at.section).take(8);
        near.any(|it| it.strength == Strength::Full && Some(it.entry.name) == Name::of(subject))
    };
    let is_of_defined = body.term.any(&mut statistics::is_moment)
        && first.parameters().is_some_and(|call| call.subjects().iter().any(is_defined_near));
    Some(Definition {
        key,
        used: names_used(&body.term),
        entry: Arc::new(first),
        concluded,

        strength,
        is_usable: true,
        is_of_defined,
    })
}
