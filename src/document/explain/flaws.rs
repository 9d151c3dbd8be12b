//! Slips that show without any claim being mended: a miscopied term, an operator with nothing
//! after it, an index that nothing binds, and a definition that cannot be right.

use super::copies::{self, Miscopy};
use super::costs::Feature;
use super::edits::removes_stray;
use super::search::{Move, Others, Search, State};
use super::story::{End, Story};
use crate::document::cues::Cue;
use crate::document::definitions::{Found, Site, Strength};
use crate::document::fitting::Fitted;
use crate::document::in_force::Via;
use crate::document::survey::{Survey, with_itself};
use crate::document::written;
use crate::finding::FlawKind;
use crate::meaning::{self, Head, Link, Name, Side, Stem, rows};
use crate::probe::Depth;
use crate::repair::{Change, Slip, Typo, is_same_side, squeezed};
use crate::source::Place;
use crate::syntax::{self, Kind, Mark, Node, Sign};

/// Formulas on either side of a link in which a name counts as used.
const NEAREST_FORMULAS: usize = 40;

#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub place: Place,
    pub change: Option<Change>,
}

impl Survey {
    /// The names that stand once in the link, and in no other formula or row around it.
    pub fn stray_names(&self, site: Site, link: &Link) -> Vec<(Name, Side)> {
        let near = &self.outline.formulas[site.0.saturating_sub(NEAREST_FORMULAS)
            ..self.outline.formulas.len().min(site.0 + NEAREST_FORMULAS)];
        let mut strays = Vec::new();
        for side in [&link.left, &link.right] {
            rows::any(side.row(), &mut |node| {
                let is_leaf = Head::of(node).is_some_and(|it| {
                    it.stem.letter().is_some() && !meaning::is_reserved(&it, false)
                });
                if let Some(head) = Head::of(node).filter(|_| is_leaf) {
                    let uses = near
                        .iter()
                        .flat_map(|it| &it.letters)
                        .filter(|it| it.0 == head.stem && it.1 == head.sub.is_empty());
                    if uses.map(|it| it.2).sum::<usize>() == 1
                        && !matches!(head.stem.light(), Some('e' | 'd' | 'π' | 'T'))
                    {
                        strays.push((
                            head.name(&[]),
                            side.part(&[head
                                .stem
                                .node(crate::syntax::Span::new(node.span.start, base_end(node)))]),
                        ));
                    }
                }
                false
            });
        }
        strays
    }
}

fn base_end(node: &Node) -> usize {
    node.rows().first().and_then(|base| base.first()).unwrap_or(node).span.end
}

impl Search<'_> {
    pub fn find_flaws(&mut self, survey: &Survey, others: Others) {
        if !survey.formula(self.site).math.display || self.is_malformed() {
            return;
        }
        self.find_dangling_operator(survey);
        self.find_miscopies(survey, others);
        self.find_misprints(survey);
        self.find_naive_law();
        self.check_labels(survey);
        if let Some(own) = survey.defined_here(self.site) {
            self.put_back(survey, own);
        }
        if let Some(own) = survey
            .defined_here(self.site)
            .filter(|own| own.strength == Strength::Full && !self.knows(own))
        {
            self.find_stray_index(survey, own);
            self.check_shapes(survey, own);
            self.check_normalisation(survey, own);
        }
    }

    /// A brace that is labelled with a name from just above claims to hold what that name stands for.
    fn check_labels(&mut self, survey: &Survey) {
        let sides = [self.link.right.span, self.link.left.span];
        let sides = &sides[..if self.site.2 == 0 { 2 } else { 1 }];
        for (body, label) in &survey.formula(self.site).braces {
            let is_own = sides.iter().any(|it| it.range().contains(&body.span.start));
            let Some(name) = Name::of(label.row()).filter(|_| is_own) else { continue };
            let (left, right) = (label.variant(syntax::print(label.row())), body.clone());
            let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
            let offers = survey.offers(self.site, &link);
            let mut earlier = offers.iter().filter(|it| it.found.site.0 < self.site.0);
            let Some(meaning) = earlier.find(|it| it.entry.name == name).filter(|it| {
                it.via == Via::SamePassage
                    && it.entry.definition().is_some_and(|it| copies::is_near_copy(body, &it.body))
            }) else {
                continue;
            };
            let mut scope = survey.plain_scope(self.site);
            scope.found.push(meaning.entry.clone());
            let guesses = survey.guesses(self.site);
            let fitted = Fitted::of(&link, &scope, guesses, Depth::GLANCE, &mut self.probe);
            if fitted.probed.fails() {
                self.doubt_definition(Feature::Mislabelled);
                let words = format!("the brace holds `{name}`");
                return self.edit_instead(fitted, FlawKind::Mislabelled(name.to_string()), &words);
            }
        }
    }

    /// Makes the stories dearer in which the link is right and only unchecked.
    pub fn doubt_definition(&mut self, feature: Feature) {
        for told in self
            .told
            .iter_mut()
            .filter(|it| matches!(it.end, End::Defines { .. } | End::Unchecked(_)))
        {
            told.story = std::mem::take(&mut told.story).with(feature, true);
        }
    }

    /// A link that would hold if nothing were imaginary and everything commuted.
    fn find_naive_law(&mut self) {
        /// A shorter one is rather a condition, such as that two operators commute.
        const LEAST_SIZE: usize = 8;
        let Some(&state) = self.likeliest_states(1).first() else { return };
        let State { fitted, story, .. } = &self.states[state];
        let size = written::size(self.link.left.row()) + written::size(self.link.right.row());
        let is_complex = fitted.probed.fails()
            && fitted.probed.reading().is_some_and(|it| it.arena.has_built_values());
        if is_complex
            && fitted.probed.scope.found.is_empty()
            && size >= LEAST_SIZE
            && fitted
                .with(fitted.guesses.naive(), 0.0, Depth::Glance(1), &mut self.probe)
                .probed
                .holds()
        {
            let words = "the author used a law that holds only for real numbers".into();
            self.tell(story.clone().with(Feature::SlipLaw, true).saying(words), End::Wrong);
        }
    }

    fn find_dangling_operator(&mut self, survey: &Survey) {
        let is_followed = survey.chain(self.site).relations.len() > self.site.2 + 1;
        if let [_, .., last] = self.link.right.row()
            && rows::is_sign(last)
            && is_followed
        {
            let flaw = Flaw {
                kind: FlawKind::Dangling,
                place: self.link.right.snippet.place(last.span),
                change: None,
            };
            self.doubt_definition(Feature::DefineMisshapen);
            self.tell(
                Story::of(Feature::Dangling).saying("a term was lost".into()),
                End::Flawed(Box::new(flaw)),
            );
        }
    }

    fn find_miscopies(&mut self, survey: &Survey, (cases, index): Others) {
        let (row, is_equation) = (self.link.right.clone(), self.link.sign == Sign::Equal);
        let restated = survey.defined_here(self.site).and_then(|own| self.earlier_meaning(own));
        let above = restated.map_or_else(|| self.link.left.clone(), |(_, body)| body);
        let next =
            cases.get(index + 1).map(|it| it.probed).filter(|it| is_same_side(&it.link.left, &row));
        let from_below = next
            .filter(|it| !it.holds())
            .map_or_else(Vec::new, |it| copies::miscopies(&row, &it.link.right));
        let from_above = if next.is_some_and(|it| it.holds()) {
            Vec::new()
        } else {
            copies::miscopies(&row, &above)
        };
        if from_above.is_empty() {
            return;
        }
        let strays = survey.stray_names(self.site, &self.link);
        let is_unread = !self.states.iter().any(|it| it.fitted.probed.fails());
        for miscopy in &from_above {
            let is_same = |other: &Miscopy| {
                other.span == miscopy.span
                    && squeezed(&other.original) == squeezed(&miscopy.original)
            };
            let Some(change) = miscopy.undone(&row) else { continue };
            let story = Story::of(Feature::Miscopied)
                .with(Feature::MiscopiedBetween, from_below.iter().any(is_same))
                .with(
                    Feature::MiscopiedAlone,
                    miscopy.is_alone && miscopy.is_nameless && is_equation && is_unread,
                )
                .with(Feature::StrayName, removes_stray(&change, &strays));
            if story.features.len() > 1 {
                let story = story.saying(format!("the author miscopied: {}", change.description()));
                let flaw =
                    Flaw { kind: FlawKind::Miscopied, place: change.place(), change: Some(change) };
                self.tell(story, End::Flawed(Box::new(flaw)));
            }
        }
    }

    /// The `j` of `\sum_m b_m z^j`, where nothing else has a `j`.
    fn find_stray_index(&mut self, survey: &Survey, own: &Found) {
        let Some(body) = own.entry.definition().map(|it| &it.body) else { return };
        let is_index = |name: &Name| {
            name.sub.is_empty()
                && meaning::is_index_letter(&name.stem)
                && name.stem.light() != Some('t')
        };
        for (name, stray) in
            survey.stray_names(self.site, &self.link).into_iter().filter(|it| is_index(&it.0))
        {
            let Some(bound) = sum_around(body.row(), &name.stem) else { continue };
            let splices = vec![(stray.span, syntax::print(&[bound.node(stray.span)]))];
            let typo = Typo {
                slip: Slip::Index,
                cost: 0,
                site: stray.span,
                term: stray.span,
                splices,
                effect: None,
            };
            let change = Some(Change { side: body.clone(), in_definition: false, typo });
            let flaw =
                Flaw { kind: FlawKind::StrayIndex(name.to_string()), place: stray.place(), change };
            self.doubt_definition(Feature::DefineStrayIndex);
            return self.tell(
                Story::of(Feature::StrayIndex)
                    .saying(format!("`{name}` is a slip for the sum's index")),
                End::Flawed(Box::new(flaw)),
            );
        }
    }

    /// A body whose shapes clash under the kinds that the text states, however the rest are guessed.
    fn check_shapes(&mut self, survey: &Survey, own: &Found) {
        let Some(body) = own
            .entry
            .definition()
            .map(|it| &it.body)
            .filter(|_| self.states[0].fitted.is_misshapen())
        else {
            return;
        };
        let scope = survey.plain_scope(self.site);
        let fitted = Fitted::of(
            &with_itself(body),
            &scope,
            survey.guesses(self.site),
            Depth::Shapes(4),
            &mut self.probe,
        );
        let is_stated =
            fitted.probed.asked().iter().all(|name| fitted.guesses.belief(name).is_stated);
        // Whether a field is a scalar or a vector is always a guess.
        let has_field = rows::any(body.row(), &mut |it| rows::is_mark(it, Mark::Nabla));
        if fitted.is_misshapen() && is_stated && !has_field {
            self.doubt_definition(Feature::DefineMisshapen);
            self.edit_instead(fitted, FlawKind::Misshapen, "its shapes were meant to fit");
        }
    }

    /// A density or a mass function of one variable that adds up to one on no stated or usual support.
    fn check_normalisation(&mut self, survey: &Survey, own: &Found) {
        let (formula, stem) = (survey.formula(self.site), &own.entry.name.stem);
        let is_law = formula.cues.has(Cue::Distribution)
            && (stem.is_probability() || stem.light() == Some('f'));
        let subjects: Vec<_> =
            own.entry.parameters().into_iter().flat_map(|it| it.subjects()).collect();
        let (&[variable], Some(definition)) = (&subjects[..], own.entry.definition()) else {
            return;
        };
        let has_factorial =
            rows::any(definition.body.row(), &mut |it| rows::is_mark(it, Mark::Factorial));
        let is_alone =
            survey.chain(self.site).relations.len() == 1 && self.link.sign == Sign::Equal;
        let is_explicit = self.states[0].fitted.probed.asked().len() <= 5
            && !rows::mentions(definition.body.row(), stem);
        if !is_law
            || !is_alone
            || !is_explicit
            || written::lone_name(variable).is_none()
            || !definition.solved.is_empty()
        {
            return;
        }
        let stated = survey.intervals(self.site, variable).into_iter();
        let stated = stated.map(|[low, high]| format!("_{{{low}}}^{{{high}}}"));
        let (key, variable) = (syntax::print(own.key.row()), syntax::print(variable));
        let totals = match has_factorial {
            true => vec![
                format!(r"\sum_{{{variable} = 0}}^\infty {key}"),
                format!(r"\sum_{{{variable} = 1}}^\infty {key}"),
            ],
            false => stated
                .chain([r"_{-\infty}^\infty", r"_0^\infty", "_0^1"].map(String::from))
                .map(|it| format!(r"\int{it} {key} \, d{variable}"))
                .collect(),
        };
        let mut scope = survey.plain_scope(self.site);
        scope.found.push(own.entry.clone());
        let total = |total: String| {
            let (left, right) = (own.key.variant(total), own.key.variant("1".into()));
            let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
            Fitted::of(&link, &scope, survey.guesses(self.site), Depth::Glance(1), &mut self.probe)
        };
        let totals: Vec<Fitted> = totals.into_iter().map(total).collect();
        if totals.iter().all(|it| !it.probed.holds()) && totals.iter().any(|it| it.probed.fails()) {
            self.doubt_definition(Feature::DefineUnnormalised);
            for fitted in totals.into_iter().filter(|it| it.probed.fails()).take(2) {
                self.edit_instead(fitted, FlawKind::Unnormalised, "it was meant to add up to one");
            }
        }
    }

    /// Has edits tried on something that must hold if the link is right.
    pub fn edit_instead(&mut self, fitted: Fitted, flaw: FlawKind, words: &str) {
        let story = Story::default().saying(words.into());
        self.push(story.clone(), Move::Edits(self.states.len()));
        self.states.push(State { fitted, story, duty: Some(flaw) });
    }
}

/// The index of the sum in one of whose scripts, at any depth, the letter stands.
fn sum_around(row: &[Node], letter: &Stem) -> Option<Stem> {
    for term in rows::terms(row) {
        let sum = term
            .iter()
            .rposition(|it| rows::is_mark(it, Mark::Sum) || rows::is_mark(it, Mark::Product));
        let is_script = |node: &Node| match &node.kind {
            Kind::Scripted { sub, sup, .. } => {
                [sub, sup].iter().any(|it| matches!(&it[..], [only] if rows::is_stem(only, letter)))
            }
            _ => false,
        };
        if let Some(at) = sum.filter(|at| rows::any(&term[at + 1..], &mut |it| is_script(it))) {
            return Some(Head::of(rows::unscripted(&term[at]).1.first()?)?.stem);
        }
    }
    row.iter().flat_map(Node::rows).find_map(|inner| sum_around(inner, letter))
}
