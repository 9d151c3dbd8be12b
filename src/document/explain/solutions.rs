//! A result is put back into what it came from: a solution into its differential equation or its
//! recurrence, an inverse into its function, and a logarithm into what it is the logarithm of.

use super::costs::Feature;
use super::readings::line;
use super::search::Search;
use super::story::Story;
use crate::alphabet::{Font, Letter, Operator, Sign};
use crate::document::fitting::Fitted;
use crate::document::survey::Survey;
use crate::facts::definitions::{self, Strength};
use crate::facts::{Definition, Fact, offers};
use crate::finding::FlawKind;
use crate::infer::Entry;
use crate::outline::{Cue, Formula, Reach, Site};
use crate::probe::Depth;
use crate::term::{Call, Form, Head, Link, Name, Offset, Pieces, Side, Stem, Term, written};

/// Displays that may lie between an equation and its solution.
const MOST_DISPLAYS_BETWEEN: usize = 2;
const NEAREST_FORMULAS: usize = 12;

/// What a solution must meet, the equation first.
struct Problem {
    equation: Side,
    conditions: Vec<[Term; 2]>,
    solution: std::sync::Arc<Entry>,
    /// The definition that it is put into, if that is no equation.
    source: Option<std::sync::Arc<Entry>>,
}

impl Problem {
    /// Whether an earlier meaning of the name is no longer meant.
    fn hides(&self, name: &Name) -> bool {
        let own = [&self.solution].into_iter().chain(&self.source);
        own.map(|it| written::letter(&it.name)).any(|it| it == written::letter(name))
    }
}

impl Search<'_> {
    pub fn put_back(&mut self, survey: &Survey) {
        let solved = survey.defined_here(self.site).and_then(|own| {
            survey
                .differential_problem(own)
                .or_else(|| survey.recurrence(own))
                .or_else(|| survey.logarithm(own))
        });
        let Some(problem) = solved.or_else(|| survey.inversion(self.site, &self.link)) else {
            return;
        };
        let [left, right] = [0, 1].map(|side| {
            let cells: Vec<_> = problem.conditions.iter().map(|it| it[side].clone()).collect();
            let column = match &cells[..] {
                [only] => only.clone(),
                _ => Term::around(
                    Form::Matrix,
                    cells.into_iter().map(|it| Term::around(Form::Line, [it])),
                ),
            };
            Side::built(&self.link.right.snippet, &column)
        });
        let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
        let mut scope = survey.plain_scope(self.site);
        let mut offers = survey.facts.offers(self.site, &link);
        offers
            .retain(|it| !problem.hides(&it.entry.name) && it.via <= crate::facts::Via::OuterText);
        let sides = [&link.left, &link.right, &self.link.right];
        let used = offers::sets(&offers, self.site, &scope, &sides, None)
            .into_iter()
            .next()
            .unwrap_or_default();
        scope.found.extend(
            used.into_iter()
                .map(|it| it.entry)
                .chain(problem.source.clone())
                .chain([problem.solution]),
        );
        let fitted =
            Fitted::of(&link, &scope, survey.guesses(self.site), Depth::QUICK, &mut self.probe);
        let line = line(&problem.equation);
        let (words, flaw) = match problem.source {
            Some(_) => (
                format!("it comes from the definition in line {line}"),
                FlawKind::Underived { line },
            ),
            None => (format!("it solves the equation in line {line}"), FlawKind::Unsolved { line }),
        };
        // That the last side of a chain is right says nothing of the one before it.
        if fitted.probed.holds() && (problem.source.is_none() || self.site.link == 0) {
            self.guesses.push(words.clone());
            self.doubt_definition(Feature::DefineUnsolved);
            self.arrive(fitted, Story::of(Feature::Follow).saying(words));
        } else if fitted.probed.fails()
            && (problem.source.is_none()
                || fitted.probed.reading().is_some_and(|it| it.confirm_only.is_none()))
        {
            self.doubt_definition(Feature::DefineUnsolved);
            self.edit_instead(fitted, flaw, &words);
        }
    }
}

impl Survey {
    /// The formulas just before a definition in its own passage, the nearest first.
    fn leading_to(&self, own: &Fact<Definition>) -> impl Iterator<Item = &Formula> {
        let before = self.outline.formulas[..own.at.formula].iter().rev().take(NEAREST_FORMULAS);
        before.take_while(|it| {
            it.at.displays + MOST_DISPLAYS_BETWEEN >= own.at.displays
                && it.at.section == own.at.section
                && self.outline.reach(it.at, own.at) == Reach::Inside
        })
    }

    fn differential_problem(&self, own: &Fact<Definition>) -> Option<Problem> {
        let (name, cues) = (&own.entry.name, self.outline.formulas[own.at.formula].cues);
        (cues.has(Cue::Solves)
            && !cues.has(Cue::Tries)
            && name.sub.is_empty()
            && own.strength == Strength::Full)
            .then_some(())?;
        let is_about = |link: &Link| {
            link.sign == Sign::Equal
                && written::unknown_of(link) == name.stem.letter().map(|it| it.symbol)
        };
        let links = |formula: &Formula| {
            let chains = formula.chains.iter().filter(|it| it.relations.len() == 1);
            chains.map(|it| it.link(0, &[])).collect::<Vec<_>>()
        };
        let (at, equation) = self
            .leading_to(own)
            .find_map(|it| Some((it.at.formula, links(it).into_iter().find(is_about)?)))?;
        let is_initial_value = |link: &Link| match link.left.term.factors() {
            [own, at] => {
                Head::of(own)
                    .is_some_and(|it| it.stem.undotted().0 == name.stem && it.sub.is_empty())
                    && Call::of(at).is_some_and(|it| it.inside.whole_number().is_some())
            }
            _ => false,
        };
        // A general solution has constants of its own, and meets no initial values.
        let values: Vec<Link> = self.outline.formulas[at..own.at.formula]
            .iter()
            .flat_map(links)
            .filter(is_initial_value)
            .collect();
        let known = written::variables(
            values.iter().chain([&equation]).flat_map(|it| [&it.left, &it.right]),
        );
        let is_general = written::variables([&own.entry.definition()?.body])
            .iter()
            .any(|it| !known.contains(it) && !matches!(it.stem.light(), Some('t' | 'x')));
        let met = [&equation].into_iter().chain(values.iter().filter(|_| !is_general));
        let conditions = met.map(|it| [it.left.term.clone(), it.right.term.clone()]).collect();
        Some(Problem {
            equation: equation.right,
            conditions,
            solution: own.entry.clone(),
            source: None,
        })
    }

    /// `\ell = …` after "log", where a function `L` was just defined.
    fn logarithm(&self, own: &Fact<Definition>) -> Option<Problem> {
        let formula = &self.outline.formulas[own.at.formula];
        let is_log = |name: &Name| {
            name.stem.unaccented().is_some_and(|it| matches!(it, 'ℓ' | 'l'))
                || name.stem.word() == Some("LL")
        };
        (formula.cues.has(Cue::Logarithm)
            && own.strength == Strength::Full
            && is_log(&own.entry.name))
        .then_some(())?;
        let is_likelihood = |it: &&Fact<Definition>| {
            it.entry.name.stem.unaccented() == Some('L') && it.strength == Strength::Full
        };
        let source = self.just_defined(own.site?).find(is_likelihood)?;
        let (span, key) = (own.key.span, &source.key.term);
        let logarithm =
            Term::around(Form::Apply, [Stem::Word("ln".into()).term(span), key.bracketed(span)]);
        let conditions = vec![[own.key.term.clone(), logarithm]];
        let entry = source.concluded.as_ref().unwrap_or(&source.entry).clone();
        Some(Problem {
            equation: source.key.clone(),
            conditions,
            solution: own.entry.clone(),
            source: Some(entry),
        })
    }

    /// The last side of a chain that starts with `F^{-1}(y)`, where `F(x)` was just defined.
    fn inversion(&self, site: Site, link: &Link) -> Option<Problem> {
        let [name, argument] = link.head.term.factors() else { return None };
        let (head, argument) = (Head::of(name)?, Call::of(argument)?.inside);
        let is_last = self.chain(site).relations.len() == site.link + 1 && link.sign == Sign::Equal;
        let variable =
            Head::of(argument).filter(|_| is_last && head.sup.whole_number() == Some(-1))?;
        (link.right.term.mentions(&variable.stem) && !written::is_call(&link.right.term))
            .then_some(())?;
        let is_function = |it: &&Fact<Definition>| {
            it.entry.name == head.name(&[])
                && it.strength == Strength::Full
                && !it.entry.verbatim
                && it.entry.parameters().is_some_and(|call| call.arguments().len() == 1)
        };
        let source = self.just_defined(site).find(is_function)?;
        let value = Stem::Letter(Letter { font: Font::Renamed, ..*variable.stem.letter()? })
            .term(link.right.span);
        let solution = definitions::entry(
            &Side::built(&link.right.snippet, &value),
            &[],
            &link.right,
            &|_| true,
        )?
        .into();
        // With a bare name for its argument, a `P` would be another probability.
        let called =
            Term::product([head.unraised(), value.bracketed(value.span()).bracketed(value.span())]);
        let entry = source.concluded.as_ref().unwrap_or(&source.entry).clone();
        Some(Problem {
            equation: source.key.clone(),
            conditions: vec![[called, argument.clone()]],
            solution,
            source: Some(entry),
        })
    }

    /// The definitions of the displays just before a site, the nearest first.
    fn just_defined(&self, site: Site) -> impl Iterator<Item = &Fact<Definition>> {
        let at = self.formula(site).at;
        self.facts.definitions_before(site).iter().rev().take_while(move |it| {
            it.at.displays + MOST_DISPLAYS_BETWEEN >= at.displays
                && self.outline.reach(it.at, at) == Reach::Inside
        })
    }

    /// The closed form is given a letter of its own, so that its `y_0` is the author's.
    fn recurrence(&self, own: &Fact<Definition>) -> Option<Problem> {
        let (head, body) = (Head::spanning(&own.key.term)?, &own.entry.definition()?.body);
        let index = Head::spanning(head.sub).filter(Head::is_bare)?.stem;
        let members = |term: &Term| {
            let mut offsets = Vec::new();
            term.any(&mut |node| {
                offsets.extend(
                    Head::of(node)
                        .filter(|it| it.stem == head.stem && !it.sub.is_empty())
                        .map(|it| Offset::of(it.sub)),
                );
                false
            });
            offsets.dedup_by(|a, b| a.as_ref().map(|it| it.by) == b.as_ref().map(|it| it.by));
            offsets.into_iter().collect::<Option<Vec<_>>>()
        };
        let starts = members(&body.term).filter(|all| all.iter().all(|it| it.from.is_none()))?;
        let is_relative = |it: &Offset| it.from.as_ref().is_some_and(|from| from.is_stem(&index));
        let is_step = |link: &Link| {
            let sides =
                [&link.left, &link.right].map(|side| members(&side.term).unwrap_or_default());
            link.sign == Sign::Equal
                && sides.iter().all(|it| !it.is_empty() && it.iter().all(is_relative))
        };
        let chains =
            self.leading_to(own).flat_map(|it| &it.chains).filter(|it| !it.relations.is_empty());
        let links: Vec<Link> = chains.map(|it| it.link(0, &[])).collect();
        let step = links.iter().find(|it| is_step(it)).filter(|_| body.term.mentions(&index))?;
        let given = |link: &Link| {
            let member = Head::spanning(&link.left.term)?;
            let is_value = link.sign == Sign::Equal
                && (&member.stem, member.sup.len()) == (&head.stem, head.sup.len())
                && !link.right.term.mentions(&head.stem);
            Some((member.sub.whole_number().filter(|_| is_value)?, link.right.clone()))
        };
        let mut values: Vec<(i64, Side)> = links.iter().filter_map(given).collect();
        // A general solution has constants of its own, and meets no starting values.
        let stated = values.iter().map(|it| &it.1).chain([&step.left, &step.right]);
        let known = written::variables(stated);
        let is_own = |name: &Name| name.stem != index && !known.contains(name);
        if !starts.is_empty() || written::variables([body]).iter().any(is_own) {
            values.clear();
        }
        // The nearest statement of a value counts.
        values.sort_by_key(|it| it.0);
        values.dedup_by_key(|it| it.0);
        let closed = Stem::Letter(Letter { font: Font::Renamed, ..*head.stem.letter()? });
        let (renamed, span) = (|side: &Side| side.term.renamed(&head.stem, &closed), own.key.span);
        let mut conditions = vec![[renamed(&step.left), renamed(&step.right)]];
        let key = own.key.with(renamed(&own.key));
        let own_starts = starts
            .iter()
            .map(|start| (start.by, own.key.term.substitute(&index, &start.term(span))));
        for (by, value) in own_starts.chain(values.iter().map(|(at, it)| (*at, it.term.clone()))) {
            // As `n - n`, since a subscript of zero would be a label.
            let less = Term::product([Term::sign(Operator::Minus, span), head.sub.clone()]);
            let at = Offset { from: Some(Term::sum([head.sub.clone(), less])), by }.term(span);
            conditions.push([Term::scripted(closed.term(span), &at, Term::none()), value]);
        }
        let solution = definitions::entry(&key, &[], body, &|_| false)?.into();
        Some(Problem { equation: step.right.clone(), conditions, solution, source: None })
    }
}
