//! The equations and inequalities that a document states.

use super::definitions;
use super::fact::Fact;
use super::voices::{self, Voice};
use crate::alphabet::{Delimiter, Mark, Sign};
use crate::outline::prose::{self, words};
use crate::outline::{Chain, Cue, Formula, Outline, Reach, Site};
use crate::source::Role;
use crate::term::statistics::{Family, Written};
use crate::term::{Form, Head, Name, Side, Stated, Stem, Term, written};

/// Formulas for which a passing condition may hold, within its own sentence and the next.
const LIFE_OF_A_CONDITION: usize = 8;
/// Displays for which a supposition holds, outside a theorem.
const LIFE_OF_A_SUPPOSITION: usize = 6;

#[derive(Clone, Debug)]
pub struct Relation {
    pub stated: Stated,
    /// The names for all values of which it holds.
    pub for_all: Vec<Side>,
    pub standing: Standing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The words around it are not known to affirm it.
    Mentioned,
    /// The text says that it fails.
    Excepted,
    /// It is set out as a result, which may be wrong.
    Result,
    Condition,
    /// It is supposed for a whole passage.
    Hypothesis,
}

impl Relation {
    pub fn is_order(&self) -> bool {
        self.stated.sign != Sign::Equal
    }

    pub fn free_names(&self) -> Vec<Name> {
        let (mut names, bound) = (
            written::variables([&self.stated.left, &self.stated.right]),
            written::variables(&self.for_all),
        );
        names.retain(|it| !bound.contains(it));
        names
    }
}

/// `worded` has the relation that the prose makes of each formula, and whose voice that has.
pub(super) fn gather(
    outline: &Outline,
    voices: &[Voice],
    worded: Vec<Option<(Stated, usize)>>,
) -> Vec<Fact<Relation>> {
    let mut facts = Vec::new();
    for (at, (formula, worded)) in outline.formulas.iter().zip(worded).enumerate() {
        let first = Site { formula: at, chain: 0, link: 0 };
        facts.extend(worded.map(|(it, by)| fact(outline, first, voices[by], it)));
        for (number, chain) in formula.chains.iter().enumerate() {
            for link in 0..chain.relations.len() {
                let site = Site { formula: at, chain: number, link };
                let all = equation(chain, link)
                    .or_else(|| total(chain, link))
                    .map_or_else(|| inequalities(chain, link), |it| vec![it]);
                facts.extend(all.into_iter().map(|it| fact(outline, site, voices[at], it)));
            }
        }
    }
    facts
}

/// Whether a formula is put forward for a whole passage: by a directive, or as a theorem's hypothesis.
pub fn is_hypothesis(outline: &Outline, formula: &Formula, voice: Voice) -> bool {
    formula.math.role == Some(Role::Given)
        || (voice.supposes() && outline.passages.is_statement(formula.at.passage))
}

fn fact(outline: &Outline, site: Site, voice: Voice, stated: Stated) -> Fact<Relation> {
    let (formula, chain, at) = (outline.formula(site), outline.chain(site), site.formula);
    let (is_lasting, is_order) =
        (is_hypothesis(outline, formula, voice), stated.sign != Sign::Equal);
    let is_condition = written::is_value(&stated.right.term)
        || chain.relations.get(site.link).is_some_and(|it| it.sign == Sign::Distributed)
        || !formula.math.display
        || !chain.lead.is_empty()
        || formula.cues.has(Cue::Posits);
    let standing = match voice {
        _ if voices::excepts(&prose::normalised(&chain.lead)) => Standing::Excepted,
        _ if is_lasting => Standing::Hypothesis,
        Voice::Excepted if chain.lead.is_empty() => Standing::Excepted,
        Voice::Supposed => Standing::Hypothesis,
        Voice::Mentioned => Standing::Mentioned,
        _ if is_condition => Standing::Condition,
        _ => Standing::Result,
    };
    let (sentence, section) = (outline.sentence(at), outline.section(at));
    // A reason or a range may also come just after its link.
    let start = match is_order {
        true if formula.math.display || formula.cues.has(Cue::Concludes) => at,
        true => sentence.start.max(at.saturating_sub(2)),
        false => {
            sentence.start.max(outline.displays(formula.at.displays..=formula.at.displays).start)
        }
    };
    let for_displays = |count| outline.displays(0..=formula.at.displays + count).end;
    let is_value =
        Head::spanning(&stated.left.term).is_some() && written::is_value(&stated.right.term);
    let (end, furthest) = match standing {
        _ if formula.math.role == Some(Role::Given) => (usize::MAX, Reach::Earlier),
        _ if is_lasting && is_order => (usize::MAX, Reach::Inside),
        _ if is_lasting && is_value => (usize::MAX, Reach::Inside),
        // A value holds only where it is given, whether or not it defines its name.
        _ if !is_order => (if is_value { for_displays(1) } else { usize::MAX }, Reach::Earlier),
        Standing::Hypothesis => {
            (for_displays(LIFE_OF_A_SUPPOSITION).min(section.end), Reach::Outer)
        }
        _ => (beside(outline, at), Reach::Inside),
    };
    // The sentence may quantify another of its relations.
    let is_own =
        |name: Name| [&stated.left, &stated.right].iter().any(|it| it.term.mentions(&name.stem));
    let mut for_all = for_all(outline, site);
    for_all.retain(|it| written::lone_name(&it.term).is_some_and(is_own));
    let relation = Relation { for_all, stated, standing };
    let mut fact = Fact::stated_by(relation, site, outline).within(start..end, furthest);
    let is_concluded = formula.math.role == Some(Role::Claim)
        || (formula.math.display && !is_lasting && formula.cues.has(Cue::Concludes));
    fact.extent.is_to_be_proved = is_concluded
        && chain.lead.is_empty()
        && !chain.is_aside
        && outline.passages.is_statement(formula.at.passage);
    fact
}

/// The first formula for which a passing condition is over.
pub(super) fn beside(outline: &Outline, at: usize) -> usize {
    let sentence = outline.formulas[at].sentence;
    outline
        .formulas
        .partition_point(|it| it.sentence <= sentence + 1)
        .min(at + LIFE_OF_A_CONDITION + 1)
}

fn equation(chain: &Chain, at: usize) -> Option<Stated> {
    let link = chain.link(at, &[]);
    let is_stated = written::is_value(&link.right.term)
        || link.sign == Sign::Required
        || (at == 0 && !chain.resumes);
    (matches!(link.sign, Sign::Equal | Sign::Required)
        && is_stated
        && !definitions::is_up_to_constant(&link))
    .then_some(Stated { left: link.left, sign: Sign::Equal, right: link.right })
}

/// The counts of `y \sim \mathrm{Mult}(n, p)` add up to `n`, and the shares of a Dirichlet to one.
fn total(chain: &Chain, at: usize) -> Option<Stated> {
    let (subject, law) = (&chain.sides[at], &chain.sides[at + 1]);
    let head = Head::of(&subject.term)
        .filter(|it| it.is_bare() && chain.relations[at].sign == Sign::Distributed)?;
    let (law, span) = (Written::spanning(&law.term)?, subject.span);
    let total = match law.family {
        Family::Multinomial => (*law.parameters.first()?).clone(),
        Family::Dirichlet => Term::number(1, span),
        _ => return None,
    };
    let index = Stem::plain('i').term(span);
    let sum = Term::scripted(Term::leaf(Form::Mark(Mark::Sum), span), &index, Term::none());
    let member = Term::scripted(head.stem.term(span), &index, Term::none());
    let [left, right] = [Term::around(Form::Series, [sum, member]), total]
        .map(|it| Side::built(&subject.snippet, &it));
    Some(Stated { left, sign: Sign::Equal, right })
}

/// Those of `x, y < 0` or of `x \in (a, b)`.
fn inequalities(chain: &Chain, at: usize) -> Vec<Stated> {
    let (left, sign, right) = (&chain.sides[at], chain.relations[at].sign, &chain.sides[at + 1]);
    let bounds = match interval(right).filter(|_| sign == Sign::In) {
        Some(ends) => {
            let is_closed =
                |half| [Delimiter::Square, half].iter().any(|it| right.term.inside(*it).is_some());
            let all = ends.iter().zip([
                if is_closed(Delimiter::ClosedOpen) { Sign::AtLeast } else { Sign::Greater },
                if is_closed(Delimiter::OpenClosed) { Sign::AtMost } else { Sign::Less },
            ]);
            let finite = all.filter(|(end, _)| !end.has_mark(Mark::Infinity));
            finite.map(|(end, sign)| (sign, right.with(end.clone()))).collect()
        }
        None => {
            let is_read = left.error().is_none() && right.error().is_none();
            Vec::from_iter((sign.is_any_order() && is_read).then(|| (sign, right.clone())))
        }
    };
    let lefts = names_in(left).unwrap_or_else(|| vec![left.clone()]);
    let each = |(sign, right): &(Sign, Side)| {
        Vec::from_iter(lefts.iter().map(|left| Stated {
            left: left.clone(),
            sign: *sign,
            right: right.clone(),
        }))
    };
    bounds.iter().flat_map(each).collect()
}

/// The items of a side that only lists names.
fn names_in(side: &Side) -> Option<Vec<Side>> {
    let items = side.term.list().iter();
    items.map(|it| written::lone_name(it).map(|_| side.with(it.clone()))).collect()
}

/// The ends of `[a, b]`, `(a, b)` or a half-open interval.
pub(super) fn interval(set: &Side) -> Option<&[Term; 2]> {
    use Delimiter::{ClosedOpen, OpenClosed, Round, Square};
    let inside =
        [Round, Square, ClosedOpen, OpenClosed].into_iter().find_map(|it| set.term.inside(it));
    inside?.list().try_into().ok()
}

/// The names that a "for all" of the relation's sentence leaves free, with no condition on them.
fn for_all(outline: &Outline, site: Site) -> Vec<Side> {
    const NEAREST_FORMULAS: usize = 3;
    let quantifies = |lead: &str| {
        let last: Vec<_> = words(prose::last_clause(lead)).rev().take(4).collect();
        last.windows(2).any(|it| it[1] == "for" && ["all", "any", "every", "each"].contains(&it[0]))
            || ["任意の", "すべての", "任意", "所有"].iter().any(|it| lead.trim_end().ends_with(it))
    };
    let is_whole_space = |set: &Side| {
        Head::of(&set.term).is_some_and(|it| it.stem.unaccented() == Some('R') && it.sub.is_empty())
    };
    let (mut names, mut goes_on) = (Vec::new(), false);
    let near =
        outline.sentence(site.formula).filter(|it| it.abs_diff(site.formula) <= NEAREST_FORMULAS);
    for formula in near.map(|it| &outline.formulas[it]) {
        let is_own = formula.at.formula == site.formula;
        goes_on = !is_own && (quantifies(&formula.prose) || goes_on && formula.is_joined());
        for chain in &formula.chains {
            goes_on |= is_own && quantifies(&chain.lead);
            goes_on &= chain.pairs().all(|(_, sign, set)| sign == Sign::In && is_whole_space(set));
            names.extend(names_in(&chain.sides[0]).filter(|_| goes_on).into_iter().flatten());
        }
    }
    names
}
