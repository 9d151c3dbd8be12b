//! A stated solution is put back into its differential equation or its recurrence.

use super::costs::Feature;
use super::readings::line;
use super::search::Search;
use super::story::Story;
use crate::document::cues::Cue;
use crate::document::definitions::{self, Found, Strength};
use crate::document::fitting::Fitted;
use crate::document::outline::Formula;
use crate::document::passages::Reach;
use crate::document::survey::Survey;
use crate::document::{in_force, written};
use crate::finding::FlawKind;
use crate::meaning::rows::{self, Call, Offset};
use crate::meaning::{Entry, Head, Link, Name, Side, Stem};
use crate::probe::Depth;
use crate::syntax::{self, Font, Letter, Node, Sign};

/// Displays that may lie between an equation and its solution.
const MOST_DISPLAYS_BETWEEN: usize = 2;
const NEAREST_FORMULAS: usize = 12;

/// What a solution must meet, in LaTeX, the equation first.
struct Problem {
    equation: Side,
    conditions: Vec<[String; 2]>,
    solution: std::sync::Arc<Entry>,
}

impl Search<'_> {
    pub fn put_back(&mut self, survey: &Survey, own: &Found) {
        let Some(problem) = survey.differential_problem(own).or_else(|| survey.recurrence(own))
        else {
            return;
        };
        let [left, right] = [0, 1].map(|side| {
            let rows: Vec<&str> = problem.conditions.iter().map(|it| it[side].as_str()).collect();
            own.key.variant(match rows[..] {
                [only] => only.into(),
                _ => format!(r"\begin{{pmatrix}} {} \end{{pmatrix}}", rows.join(r" \\ ")),
            })
        });
        let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
        let mut scope = survey.plain_scope(self.site);
        let mut offers = survey.offers(self.site, &link);
        offers.retain(|it| {
            written::letter(&it.entry.name) != written::letter(&own.entry.name)
                && it.via <= in_force::Via::OuterText
        });
        let sides = [&link.left, &link.right, &self.link.right];
        let used = in_force::sets(&offers, self.site, &scope, &sides, None)
            .into_iter()
            .next()
            .unwrap_or_default();
        scope.found.extend(used.into_iter().map(|it| it.entry).chain([problem.solution]));
        let fitted =
            Fitted::of(&link, &scope, survey.guesses(self.site), Depth::GLANCE, &mut self.probe);
        let line = line(&problem.equation);
        let words = format!("it solves the equation in line {line}");
        if fitted.probed.holds() {
            self.guesses.push(words.clone());
            self.doubt_definition(Feature::DefineUnsolved);
            self.arrive(fitted, Story::of(Feature::Follow).saying(words));
        } else if fitted.probed.fails() {
            self.doubt_definition(Feature::DefineUnsolved);
            self.edit_instead(fitted, FlawKind::Unsolved { line }, &words);
        }
    }
}

fn printed(left: &[Node], right: &[Node]) -> [String; 2] {
    [left, right].map(syntax::print)
}

impl Survey {
    /// The formulas just before a definition in its own passage, the nearest first.
    fn leading_to(&self, own: &Found) -> impl Iterator<Item = &Formula> {
        let before = self.outline.formulas[..own.site.0].iter().rev().take(NEAREST_FORMULAS);
        before.take_while(|it| {
            it.at.displays + MOST_DISPLAYS_BETWEEN >= own.at.displays
                && it.at.section == own.at.section
                && self.outline.reach(it.at, own.at) == Reach::Inside
        })
    }

    fn differential_problem(&self, own: &Found) -> Option<Problem> {
        let (name, cues) = (&own.entry.name, self.formula(own.site).cues);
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
        let is_initial_value = |link: &Link| match link.left.row() {
            [own, at] => {
                Head::of(own)
                    .is_some_and(|it| it.stem.undotted().0 == name.stem && it.sub.is_empty())
                    && Call::at(std::slice::from_ref(at))
                        .is_some_and(|it| rows::whole_number(it.inside).is_some())
            }
            _ => false,
        };
        // A general solution has constants of its own, and meets no initial values.
        let values: Vec<Link> = self.outline.formulas[at..own.site.0]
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
        let conditions = met.map(|it| printed(it.left.row(), it.right.row())).collect();
        Some(Problem { equation: equation.right, conditions, solution: own.entry.clone() })
    }

    /// The closed form is given a letter of its own, so that its `y_0` is the author's.
    fn recurrence(&self, own: &Found) -> Option<Problem> {
        let (head, body) = (Head::spanning(own.key.row())?, &own.entry.definition()?.body);
        let index = Head::spanning(head.sub).filter(Head::is_bare)?.stem;
        let members = |row: &[Node]| {
            let mut offsets = Vec::new();
            rows::any(row, &mut |node| {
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
        let starts = members(body.row()).filter(|all| all.iter().all(|it| it.from.is_none()))?;
        let is_relative =
            |it: &Offset| it.from.as_ref().is_some_and(|from| rows::is_stem(from, &index));
        let is_step = |link: &Link| {
            let sides =
                [&link.left, &link.right].map(|side| members(side.row()).unwrap_or_default());
            link.sign == Sign::Equal
                && sides.iter().all(|it| !it.is_empty() && it.iter().all(is_relative))
        };
        let chains =
            self.leading_to(own).flat_map(|it| &it.chains).filter(|it| !it.relations.is_empty());
        let links: Vec<Link> = chains.map(|it| it.link(0, &[])).collect();
        let step =
            links.iter().find(|it| is_step(it)).filter(|_| rows::mentions(body.row(), &index))?;
        let given = |link: &Link| {
            let member = Head::spanning(link.left.row())?;
            let is_value = link.sign == Sign::Equal
                && (&member.stem, member.sup.len()) == (&head.stem, head.sup.len())
                && !rows::mentions(link.right.row(), &head.stem);
            Some((rows::whole_number(member.sub).filter(|_| is_value)?, link.right.clone()))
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
        let closed = Stem::Letter(Letter { font: Font::Fraktur, ..head.stem.letter()?.clone() });
        let renamed =
            |side: &Side| rows::substitute(side.row(), &head.stem, &[closed.node(side.span)]);
        let mut conditions = vec![printed(&renamed(&step.left), &renamed(&step.right))];
        let key = own.key.part(&renamed(&own.key));
        let own_starts = starts.iter().map(|start| {
            (start.by, rows::substitute(own.key.row(), &index, &start.row(own.key.span)))
        });
        for (at, value) in own_starts.chain(values.iter().map(|(at, it)| (*at, it.row().to_vec())))
        {
            // As `n - n`, since a subscript of zero would be a label.
            let own_index = syntax::print(head.sub);
            let member = syntax::print(&[closed.node(own.key.span)]);
            conditions.push([
                format!("{member}_{{{own_index} - {own_index} + {at}}}"),
                syntax::print(&value),
            ]);
        }
        let solution = definitions::entry(&key, &[], body, &|_| false)?.into();
        Some(Problem { equation: step.right.clone(), conditions, solution })
    }
}
