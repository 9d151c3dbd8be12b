//! The independences that a document states: "are independent", "i.i.d.", "Markov chain", and
//! "depends only on". Each becomes what its author could have written under `assume`.

use super::fact::Fact;
use super::voices::Voice;
use crate::alphabet::{Delimiter, Sign};
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach};
use crate::syntax::Span;
use crate::term::independence::Independence;
use crate::term::members::{self, Run};
use crate::term::{Call, Name, Side, Stem, Term, statistics};

const CUES: &str = "independen* iid markov depend* uncorrelated 無相関 独立 マルコフ 马尔可夫";
/// A sentence with one of these says something else, or says it with reservations.
const HEDGES: &str = "not no never nor neither whether unless or linearly pairwise asymptotically \
    approximately nearly almost order false wrong might would could ない なく ません 限ら かどうか 線形 一次 \
    対ごと 不 未必 是否 线性 两两";
const VERBS: &str = "is are be form forms being";
/// What may stand between a subject and what is said of it.
const FILLERS: &str = "a an the all mutually jointly conditionally statistically stochastically \
    assumed to drawn sampled random variable* vector* sequence of also two";
const NOUNS: &str = "random variable* vector* sample* observation* draw* noise* error* and \
    identically distributed real valued";
/// What is said of "each of" some variables is said of them.
const WHOLES: &str = "each all both any sequence collection family set pair sample";
const CONDITIONS: &str = "given conditional conditioned 给定";
/// Japanese marks a condition after it.
const JAPANESE_CONDITIONS: [&str; 5] = ["が与えられ", "を与え", "を所与", "のもとで", "の下で"];
const UNSPACED_CONDITIONS: &str = "条件 もとで 下で 与えられ 所与";

const UNSPACED_INDEPENDENT: &str = "は独立 が独立 を独立 は互いに独立 が互いに独立 を互いに独立 独立 相互独立 是独立 \
    是相互独立 为独立 条件独立 は条件付き独立 が条件付き独立";
const UNSPACED_UNCORRELATED: &str = "は無相関 が無相関 を無相関 は互いに無相関";
const UNSPACED_IDENTICAL: [&str; 3] = ["同分布", "同一分布", "同一の分布"];
const UNSPACED_MARKOV: &str =
    "はマルコフ連鎖 がマルコフ連鎖 をマルコフ連鎖 是马尔可夫链 为马尔可夫链";

pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<Side>> {
    let (mut facts, mut start) = (Vec::new(), 0);
    while start < outline.formulas.len() {
        let range = outline.sentence(start);
        let range = start..range.end.max(start + 1);
        let sentence = Sentence::of(outline, &outline.formulas[range.clone()]);
        for (at, term) in sentence.statements() {
            let (formula, voice) = (&outline.formulas[start + at], voices[start + at]);
            let is_for_one_sentence = voice == Voice::Conditional
                && (sentence.has("if when whenever")
                    || prose::is_unspaced(&sentence.gaps.concat()));
            let end = if is_for_one_sentence { range.end } else { usize::MAX };
            // These forms affirm by themselves, unless another clause governs theirs.
            let is_affirmed = voice.affirms()
                || (voice == Voice::Mentioned && !sentence.has("that") && sentence.has(VERBS));
            let fact = Fact::new(Side::built(&formula.math.latex, &term), formula.at);
            facts.extend(is_affirmed.then(|| fact.within(start..end, Reach::Earlier)));
        }
        start = range.end;
    }
    facts.sort_by_key(|it| it.at);
    facts
}

struct Sentence<'o> {
    formulas: &'o [Formula],
    /// The prose before each formula, and after the last.
    gaps: Vec<&'o str>,
}

/// Formulas that only commas and "and" part, as the variables that they name.
struct Subject {
    first: usize,
    last: usize,
    variables: Vec<Term>,
}

impl<'o> Sentence<'o> {
    fn of(outline: &'o Outline, formulas: &'o [Formula]) -> Self {
        let mut gaps: Vec<_> = formulas.iter().map(|it| prose::last_sentence(&it.prose)).collect();
        let last = formulas.last().filter(|it| !it.math.display);
        let rest = last.map_or("", |it| outline.prose_after(it.at.formula));
        gaps.push(rest.split(['.', '?', '!', '。', '．']).next().unwrap_or_default());
        Self { formulas, gaps }
    }

    fn has(&self, known: &str) -> bool {
        self.gaps.iter().flat_map(|it| words(it)).any(|it| is_among(it, known))
    }

    /// Each with the formula that it is said of.
    fn statements(&self) -> Vec<(usize, Term)> {
        let mut statements: Vec<_> = self.written().collect();
        if !self.has(CUES) || self.has(HEDGES) {
            return statements;
        }
        let subjects = self.subjects();
        let described = (0..subjects.len()).filter_map(|at| self.said_of(&subjects, at));
        let (firsts, said): (Vec<_>, Vec<_>) = described.unzip();
        for (&at, own) in firsts.iter().zip(&said) {
            statements.extend(own.terms(&said).into_iter().map(|it| (at, it)));
        }

        statements
    }

    /// A lone `\perp` between two names may as well say that they are orthogonal.
    fn written(&self) -> impl Iterator<Item = (usize, Term)> {
        self.formulas.iter().enumerate().filter_map(|(at, formula)| {
            let [chain] = &formula.chains[..] else { return None };
            let [side] = &chain.sides[..] else { return None };
            let independence = Independence::of(&side.term)?;
            let is_meant = !independence.given.is_empty()
                || Independence::has_doubled_sign(&side.term)
                || self.has("independen* 独立");
            is_meant.then(|| (at, independence.term(side.span)))
        })
    }

    fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::<Subject>::new();
        for (at, formula) in self.formulas.iter().enumerate() {
            let Some(variables) = variables(formula) else { continue };
            let is_listed = |it: &&mut Subject| {
                it.last + 1 == at && formula.is_joined() && !self.starts_a_clause(at, it)
            };
            match subjects.last_mut().filter(is_listed) {
                Some(subject) => {
                    subject.variables.extend(variables);
                    subject.last = at;
                }
                None => subjects.push(Subject { first: at, last: at, variables }),
            }
        }
        subjects.iter_mut().for_each(|it| it.variables = statistics::events(&it.variables));
        subjects
    }

    /// Whether a formula that is joined to a list belongs to the next clause: after a condition's
    /// comma, or after an object if a verb of its own follows, as in "… of `Y`, and `X` is …".
    fn starts_a_clause(&self, at: usize, list: &Subject) -> bool {
        let joined = self.formulas[at + 1..].iter().take_while(|it| it.is_joined());
        let last = at + joined.count();
        let next = words(prose::first_clause(self.gaps[last + 1])).next().unwrap_or_default();
        let (has_verb, is_singular) =
            (is_among(next, "is are be has have depend*"), next.ends_with('s'));
        let mut before = self.gaps[..=list.first].iter().flat_map(|it| words(it));
        let is_object = before.next_back().is_some_and(|it| is_among(it, "of on with given"))
            && before.any(|it| is_among(it, "independent uncorrelated depend*"));
        (self.gaps[at].contains(',') && self.is_condition(list))
            || (is_object && has_verb && (at == last || !is_singular))
    }

    fn is_condition(&self, subject: &Subject) -> bool {
        let rest = self.gaps[subject.last + 1].trim_start();
        words(prose::last_clause(self.gaps[subject.first])).any(|it| is_among(it, CONDITIONS))
            || JAPANESE_CONDITIONS.iter().any(|it| rest.starts_with(it))
    }

    /// What the sentence says of one subject, if it does so in a known form.
    fn said_of(&self, subjects: &[Subject], at: usize) -> Option<(usize, Said)> {
        let subject = &subjects[at];
        let before =
            at.checked_sub(1).map(|it| &subjects[it]).filter(|it| it.last + 1 == subject.first);
        let next = |at: usize| subjects.get(at + 1).filter(|it| it.first == subjects[at].last + 1);
        let (lead, rest) = (self.gaps[subject.first], self.gaps[subject.last + 1].trim_start());
        let own = subject.variables.clone();
        let said = |said| Some((subject.first, said));
        // "The sum of `X` and `Y` is independent of `Z`" is not about either.
        let mut lead_words = words(prose::last_clause(lead)).rev();
        let is_part = lead_words.next() == Some("of")
            && lead_words.next().is_some_and(|it| !is_among(it, WHOLES));
        (!is_part).then_some(())?;
        // A condition that is not understood leaves nothing to be sure of.
        let mut conditions = subjects.iter().filter(|it| self.is_condition(it));
        let given = match (conditions.next(), conditions.next()) {
            (Some(given), None) if given.first != subject.first => Some(given.variables.clone()),
            _ if [CONDITIONS, UNSPACED_CONDITIONS, "conditionally"]
                .iter()
                .any(|it| self.has(it)) =>
            {
                None
            }
            _ => Some(Vec::new()),
        };
        if prose::is_unspaced(rest) {
            let given = given?;
            let begins = |known: &str| known.split(' ').any(|it| rest.starts_with(it));
            let is_identical =
                UNSPACED_IDENTICAL.iter().any(|it| prose::first_clause(rest).contains(it));
            return match before.filter(|_| ["は", "が"].contains(&lead.trim())) {
                Some(other) if begins("と独立 とは独立") => {
                    said(Said::Between(other.variables.clone(), own, given))
                }
                _ if begins(UNSPACED_INDEPENDENT) => {
                    said(Said::Mutual { own, given, is_identical })
                }
                _ if !given.is_empty() => None,
                _ if begins(UNSPACED_UNCORRELATED) => said(Said::Uncorrelated(own)),
                _ if begins(UNSPACED_MARKOV) => said(Said::Markov(sequence(&own)?)),
                _ => None,
            };
        }
        let all: Vec<_> = words(rest).collect();
        let start = all.iter().position(|it| !is_among(it, FILLERS) && !is_among(it, VERBS));
        let (link, predicate) = all.split_at(start.unwrap_or(all.len()));
        let has_verb = link.iter().any(|it| is_among(it, VERBS));
        let is_whole = |gap: &str| prose::first_clause(gap).len() == gap.len();
        let object = next(at).filter(|_| is_whole(rest));

        let is_identical =
            |words: &[&str]| words.contains(&"iid") || words.contains(&"identically");
        match predicate {
            ["markov", "chain", ..] if has_verb => said(Said::Markov(sequence(&own)?)),
            ["depends" | "depend", "only", "on", nouns @ ..]
                if nouns.len() <= 3 && !nouns.contains(&"and") =>
            {
                let through =
                    object.filter(|it| !words(self.gaps[it.last + 1]).take(1).eq(["and"]))?;
                said(Said::Only(sequence(&own)?, own[0].clone(), through.variables.clone()))
            }
            ["uncorrelated", "with"]
                if has_verb && given.as_ref()?.is_empty() && own.len() == 1 =>
            {
                let [other] = &object?.variables[..] else { return None };
                said(Said::Uncorrelated(vec![own[0].clone(), other.clone()]))
            }
            ["uncorrelated", more @ ..] if has_verb && given.as_ref()?.is_empty() => {
                (!more.iter().take(1).any(|it| is_among(it, "with to"))).then_some(())?;
                said(Said::Uncorrelated(own))
            }
            ["independent", "of", "all", "other", ..] if has_verb => {
                said(Said::Only(sequence(&own)?, own[0].clone(), given?))
            }
            ["independent", "of", nouns @ ..] if nouns != ["each", "other"] => {
                let is_named =
                    has_verb && nouns.iter().all(|it| is_among(it, NOUNS) || *it == "the");
                said(Said::Between(own, object.filter(|_| is_named)?.variables.clone(), given?))
            }
            ["independent" | "iid", more @ ..] if has_verb || predicate[0] == "iid" => {
                // "Independent copies of" says no less, but "independent from" names something else.
                (more.first() != Some(&"from")).then_some(())?;
                said(Said::Mutual {
                    own,
                    given: given?,
                    is_identical: is_identical(&predicate[..predicate.len().min(3)]),
                })
            }
            _ => {
                let lead: Vec<_> = words(prose::last_clause(lead)).collect();
                let phrase = lead.iter().rposition(|it| !is_among(it, NOUNS))?;
                ["independent", "iid"].contains(&lead[phrase]).then_some(())?;
                let is_plural = lead.last().is_some_and(|it| it.ends_with('s') || *it == "iid");
                // "The independent variables" of a regression are no such thing.
                (is_plural && lead[phrase..] != ["independent", "variables"]).then_some(())?;
                said(Said::Mutual {
                    own,
                    given: given?,
                    is_identical: is_identical(&lead[phrase..]),
                })
            }
        }
    }
}

/// What an inline formula lists: names, dots and ranges, also in braces or before `\in` or `\sim`.
fn variables(formula: &Formula) -> Option<Vec<Term>> {
    let mut variables = Vec::new();
    for (at, chain) in formula.chains.iter().enumerate() {
        let is_last = at + 1 == formula.chains.len();
        let is_described = |sign| is_last && matches!(sign, Sign::In | Sign::Distributed);
        (!formula.math.display && chain.pairs().all(|it| is_described(it.1))).then_some(())?;
        let term = &chain.sides.first()?.term;
        let braces = Call::of(term)
            .filter(|it| it.delimiter != Delimiter::Square && Run::of(it.inside, 1).is_some());
        variables.extend(braces.map_or(term, |it| it.inside).list().iter().cloned());
    }
    let is_variable =
        |it: &Term| it.is_dots() || Name::of(it).is_some_and(|it| it.stem.letter().is_some());
    (!variables.is_empty() && variables.iter().all(is_variable)).then_some(variables)
}

/// The sequence of `x_t`, `x_{1:T}` or `x_1, x_2, \dots`.
fn sequence(variables: &[Term]) -> Option<Stem> {
    let first = |it: &Term| Run::of(it.list().first()?, 1);
    let stem = first(variables.first()?)?.sequence.stem;
    let is_open = |it: &Term| {
        Run::is_range(it)
            || it.list().iter().any(Term::is_dots)
            || (variables.len() == 1
                && first(it)
                    .and_then(|it| it.first.letter)
                    .is_some_and(|it| Stem::plain(it).is_index_letter()))
    };
    let is_one = variables.iter().all(|it| first(it).is_some_and(|it| it.sequence.stem == stem));
    (is_one && variables.last().is_some_and(is_open)).then_some(stem)
}

enum Said {
    Mutual {
        own: Vec<Term>,
        given: Vec<Term>,
        is_identical: bool,
    },
    /// Two lists, and what is given.
    Between(Vec<Term>, Vec<Term>, Vec<Term>),
    Uncorrelated(Vec<Term>),
    Markov(Stem),
    /// A member of this sequence depends only on some variables.
    Only(Stem, Term, Vec<Term>),
}

impl Said {
    fn terms(&self, all: &[Self]) -> Vec<Term> {
        let span = Span::default();
        let member = |stem: Stem, letter: char, by: i64| {
            let position = members::Position::letter(letter).plus(by);
            Run { sequence: Name::bare(stem), first: position, last: position }
        };
        let between =
            |groups, given: &[Term]| Independence { groups, given: given.to_vec() }.term(span);
        match self {
            Self::Mutual { own, given, is_identical } => match sequence(own) {
                Some(stem) => {
                    let [a, b] = ['i', 'j'].map(|it| member(stem, it, 0).term(span));
                    let alike = (*is_identical && given.is_empty())
                        .then(|| Term::related([a.clone(), b.clone()], Sign::Distributed));
                    [between(vec![vec![a], vec![b]], given)].into_iter().chain(alike).collect()
                }
                None if own.len() > 1 => {
                    vec![between(own.iter().map(|it| vec![it.clone()]).collect(), given)]
                }
                None => Vec::new(),
            },
            Self::Between(own, other, given) => {
                own.iter().map(|it| between(vec![vec![it.clone()], other.clone()], given)).collect()
            }
            // Members of a sequence, and long lists, are past what one draw can meet.
            Self::Uncorrelated(own) if own.len() > 3 || sequence(own).is_some() => Vec::new(),
            Self::Uncorrelated(own) => {
                let covariance = |pair: [Term; 2]| {
                    let name = Stem::Word("Cov".into()).term(span);
                    let left = Term::product([name, Term::listed(pair).bracketed(span)]);
                    Term::related([left, Term::number(0, span)], Sign::Equal)
                };
                let pairs = (0..own.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
                pairs.map(|pair| covariance(pair.map(|at| own[at].clone()))).collect()
            }
            Self::Markov(stem) => {
                // What only a state gives rise to tells nothing more about the next.
                let observed = all.iter().filter_map(|it| match it {
                    Self::Only(own, written, through) if let [state] = &through[..] => {
                        let (own_run, state) = (Run::of(written, 1)?, Run::of(state, 1)?);
                        (state == Run { sequence: Name::bare(*stem), ..own_run }).then_some(*own)
                    }
                    _ => None,
                });
                let past = observed.map(|it| member(it, 't', 0)).chain([member(*stem, 't', -1)]);
                let past = past.map(|it| it.term_of_earlier(span)).collect();
                vec![between(
                    vec![vec![member(*stem, 't', 0).term(span)], past],
                    &[member(*stem, 't', -1).term(span)],
                )]
            }
            Self::Only(_, own, through) => {
                let Some(run) = Run::of(own, 1).filter(|it| it.is_one() && !through.is_empty())
                else {
                    return Vec::new();
                };
                let mut past = Vec::new();
                for Run { sequence, .. } in
                    through.iter().filter_map(|it| Run::of(it, 1)).chain([run])
                {
                    let earlier = Run { sequence, ..run }.term_of_earlier(span);
                    past.extend((!past.contains(&earlier)).then_some(earlier));
                }
                vec![between(vec![vec![own.clone()], past], through)]
            }
        }
    }
}
