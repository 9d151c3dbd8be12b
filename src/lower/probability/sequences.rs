//! Densities of several members of a sequence, as in `p(x_t | z_{1:t})` and `p(y) = \prod_n p(y_n)`.

use crate::alphabet::{Mark, Operator};
use crate::calculus::MAX_VARIABLES;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Inference, Scope, meanings};
use crate::lower::probability::Chance;
use crate::term::members::{self, Position, Run};
use crate::term::{Call, Form, Head, Link, Name, Offset, Stem, Term, ranges, statistics};

/// The lengths at which a sequence is written out: the first that leaves few enough variables.
const LENGTHS: [i64; 2] = [3, 2];

/// A range as the parts that the link tells apart. Anything else is itself.
pub fn parts(scope: &Scope, link: &WholeLink, variable: &Term) -> Vec<Term> {
    let sides: Vec<_> = link.sides.iter().map(|side| &side.term).collect();
    let parts = Run::is_range(variable).then(|| parts_within(scope, variable, &sides));
    parts.flatten().unwrap_or_else(|| vec![variable.clone()])
}

/// None if anything but a density depends on a range of the sequence, and would miss its parts.
fn parts_within(scope: &Scope, range: &Term, sides: &[&Term]) -> Option<Vec<Term>> {
    let stem = Run::of(range, 1)?.sequence.stem;
    let start = members::start_of(&stem, sides.iter().copied());
    let (mut runs, mut bound, mut is_used) = (Vec::new(), Vec::new(), false);
    for side in sides {
        let rest = map_variables(side, &mut |variable, _| {
            runs.extend(Run::of(variable, start));
            Term::none().clone()
        });
        side.any(&mut |part| {
            bound.extend(
                part.bound_names()
                    .iter()
                    .filter_map(|it| it.stem.light().filter(|_| it.sub.is_empty())),
            );
            false
        });
        rest.any(&mut |part| {
            runs.extend(Run::of(part, start));
            is_used |= part.mentions(&stem) && Run::is_range(part);
            false
        });
        let definitions = scope.definitions_in(side, &[]);
        is_used |= definitions
            .iter()
            .filter_map(|it| it.definition())
            .any(|it| it.body.term.any(&mut |part| part.mentions(&stem) && Run::is_range(part)));
    }
    runs.retain(|run| run.sequence.stem == stem);
    let moves = |end: Position| end.letter.is_some_and(|it| bound.contains(&it));
    let is_ordered = |run: &Run| {
        !moves(run.first) && !moves(run.last) && runs.iter().all(|it| it.compares_with(run))
    };
    let parts = Run::of(range, start)?.cut_by(&runs);
    (!is_used && runs.iter().all(is_ordered))
        .then(|| parts.iter().map(|it| it.term(range.span())).collect())
}

/// The term with a change to each variable of a density, an integral or a sum. The change also
/// gets the name and the bracket of the density.
fn map_variables(
    term: &Term,
    change: &mut impl FnMut(&Term, Option<(Head, Call)>) -> Term,
) -> Term {
    match (term.form(), term.children()) {
        (Form::Integral, [sign, variable, body]) => {
            term.with_children([sign.clone(), change(variable, None), map_variables(body, change)])
        }
        (Form::Series, [operator, body]) if operator.unscripted().2.is_empty() => {
            let (base, sub, _) = operator.unscripted();
            let sub = Term::listed(sub.list().iter().map(|it| change(it, None)));
            term.with_children([
                Term::scripted(base.clone(), &sub, Term::none()),
                map_variables(body, change),
            ])
        }
        (Form::Product, factors) => term.with_children((0..factors.len()).map(|at| {
            match at
                .checked_sub(1)
                .and_then(|before| statistics::probability_at(&factors[before..]))
            {
                Some(density) if factors[at].form() != Form::Scripted => factors[at]
                    .map(|inside| map_arguments(inside, &mut |it| change(it, Some(density)))),
                _ => map_variables(&factors[at], change),
            }
        })),
        _ => term.map(|child| map_variables(child, change)),
    }
}

fn map_arguments(inside: &Term, change: &mut impl FnMut(&Term) -> Term) -> Term {
    if Call::around(inside).is_conditional() {
        return inside.map(|part| map_arguments(part, change));
    }
    Term::listed(statistics::events(inside.list()).iter().map(change))
}

/// A link between the density of a whole sequence and a product over its members, for a short
/// sequence. Its members are then variables like any other.
pub fn written_out(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    link: &Link,
) -> Option<Link> {
    let sides = [&link.left.term, &link.right.term];
    sides.iter().any(|it| it.has_mark(Mark::Product) || it.has_mark(Mark::Sum)).then_some(())?;
    let plan = Plan::of(sides)?;
    let is_whole = |variable: &Term| plan.whole(variable).is_some();
    let mut has_whole = false;
    for side in sides {
        map_variables(side, &mut |variable, density| {
            has_whole |= is_whole(variable)
                && density
                    .is_some_and(|(head, call)| !meanings::takes_arguments(env.scope, &head, call));
            variable.clone()
        });
    }
    has_whole.then_some(())?;
    let lengths = LENGTHS.iter().take(if plan.is_shifted { 1 } else { LENGTHS.len() });
    let (length, [left, right]) = lengths.copied().find_map(|length| {
        let [left, right] = sides.map(|side| plan.write_out(side, length));
        let written = [left?, right?];
        plan.fits(env.scope, &written).then_some((length, written))
    })?;
    if env.scope.is_open() && infer.choices.other("sequences written out") {
        return None;
    }
    if sides.iter().any(|side| !env.scope.definitions_in(side, &[]).is_empty()) {
        infer.doubt("a definition may depend on the length of the sequence");
    }
    infer.choices.say(format!("a sequence is checked with {length} members"));
    (chance.is_written_out, infer.caveats.modelled) = (true, true);
    Some(Link { left: link.left.with(left), right: link.right.with(right), ..link.clone() })
}

/// The sequences whose members stand in densities under a product or a sum.
#[derive(Default)]
struct Plan {
    sequences: Vec<Stem>,
    /// The letter for their length, if one is written.
    length: Option<char>,
    /// Some density is of neighbours.
    is_shifted: bool,
}

/// The index of a series over positions, with its limits. They may be left out.
fn positions(series: &Term) -> Option<(char, Position, Option<Position>)> {
    let (Form::Series, [operator, body]) = (series.form(), series.children()) else { return None };
    (operator.is_mark(Mark::Sum) || operator.is_mark(Mark::Product)).then_some(())?;
    let [index] = &ranges::indices(operator, body, |_| ranges::is_unwritten(operator))?[..] else {
        return None;
    };
    let letter = index.name.stem.light().filter(|_| index.name == Name::bare(index.name.stem))?;
    let end = |limit: &Option<(Term, i64)>| match limit {
        Some((term, step)) => Position::of(term).map(|it| Some(it.plus(*step))),
        None => Some(None),
    };
    let first = end(&index.from)?.unwrap_or(Position::number(1));
    let is_plain = index.except.is_none() && index.among.is_none() && first.letter.is_none();
    is_plain.then_some((letter, first, end(&index.to)?))
}

impl Plan {
    fn of(sides: [&Term; 2]) -> Option<Self> {
        let (mut plan, mut lengths) = (Self::default(), Vec::new());
        let mut note = |series: &Term| {
            let Some((index, _, last)) = positions(series) else { return false };
            map_variables(&series.children()[1], &mut |variable, density| {
                let run = Run::of(variable, 1).filter(|it| it.last.letter == Some(index));
                if let Some(run) = run.filter(|_| density.is_some()) {
                    plan.sequences.push(run.sequence.stem);
                    plan.is_shifted |= run.last.by != 0 || !run.is_one();
                    lengths.extend(last.map(|it| it.letter));
                }
                variable.clone()
            });
            false
        };
        sides.iter().for_each(|side| _ = side.any(&mut note));
        plan.length = lengths.first().copied().flatten();
        let is_one_length = lengths.iter().all(|it| it.is_some() && *it == plan.length);
        (!plan.sequences.is_empty() && is_one_length).then_some(plan)
    }

    /// The sequence that the variable holds all of: `y_{1:N}`, `\mathbf{y}` or `Y`.
    fn whole(&self, variable: &Term) -> Option<Stem> {
        let holds = |member: &&Stem| {
            let light = member.letter().map(|it| Stem::plain(it.symbol));
            let capitals = [member.capital(), light.and_then(|it| it.capital())];
            let mut stems =
                capitals.into_iter().flatten().chain([**member]).flat_map(|it| it.containers());
            stems.any(|stem| variable.is_stem(&stem))
                || Run::of(variable, 1).is_some_and(|run| {
                    run.sequence.stem == **member
                        && !run.is_one()
                        && self.length.is_some()
                        && run.last.letter == self.length
                })
        };
        self.sequences.iter().find(holds).copied()
    }

    fn write_out(&self, side: &Term, length: i64) -> Option<Term> {
        let is_unwritten = |it: &Term| !it.has_separator() && it.unscripted().1.is_empty();
        let named = map_variables(side, &mut |variable, _| {
            let run = match self.whole(variable).filter(|_| is_unwritten(variable)) {
                Some(stem) => {
                    let (first, last) = (Position::number(1), Position::number(length));
                    Some(Run { sequence: Name::bare(stem), first, last })
                }
                // Dots would not show that a range has become empty.
                None => Run::of(variable, 1).filter(|_| variable.has_separator()),
            };
            run.map_or_else(|| variable.clone(), |run| run.term(variable.span()))
        });
        let mut is_member = |it: &Term| {
            Run::of(it, 1).is_some_and(|run| {
                self.sequences.contains(&run.sequence.stem)
                    && run.last.letter.is_none()
                    && run.last.by >= length
            })
        };
        // `x_3` would be taken for `x_N`.
        (!side.any(&mut is_member)).then_some(())?;
        let expanded = self.expand(&named, length, 0)?;
        let number = Term::number(length, side.span());
        Some(with_sums_of_numbers(
            &self.length.map_or(expanded.clone(), |letter| {
                expanded.substitute(&Stem::plain(letter), &number)
            }),
        ))
    }

    fn expand(&self, term: &Term, length: i64, depth: usize) -> Option<Term> {
        const DEEPEST: usize = 2;
        let is_own = |&(index, _, last): &(char, Position, Option<Position>)| match last {
            Some(last) => last.letter.is_some() && last.letter == self.length,
            None => term.any(&mut |it| {
                Run::of(it, 1).is_some_and(|run| {
                    run.last.letter == Some(index) && self.sequences.contains(&run.sequence.stem)
                })
            }),
        };
        let Some((index, first, last)) = positions(term).filter(is_own) else {
            let children = term.children().iter().map(|it| self.expand(it, length, depth));
            let children: Vec<_> = children.collect::<Option<_>>()?;
            return Some(if children.is_empty() {
                term.clone()
            } else {
                term.with_children(children)
            });
        };
        let (span, values) = (term.span(), first.by..=length + last.map_or(0, |it| it.by));
        (depth < DEEPEST && !values.is_empty() && first.by >= 0 && *values.end() <= length + 1)
            .then_some(())?;
        let body = self.expand(&term.children()[1], length, depth + 1)?;
        let grouped = |inside: Term| Term::new(Form::Group, [inside], span);
        let each =
            values.map(|at| grouped(body.substitute(&Stem::plain(index), &Term::number(at, span))));
        Some(grouped(match term.is_mark(Mark::Sum) {
            true => Term::sum(each.map(|it| Term::product([Term::sign(Operator::Plus, span), it]))),
            false => Term::product(each),
        }))
    }

    /// Whether the sequences now stand only as members, in densities that have few enough variables.
    fn fits(&self, scope: &Scope, sides: &[Term; 2]) -> bool {
        let (mut variables, mut fits) = (Vec::new(), true);
        let parts = |variable: &Term| match Run::is_range(variable) {
            true => parts_within(scope, variable, &sides.each_ref()),
            false => Some(vec![variable.clone()]),
        };
        for side in sides {
            let rest = map_variables(side, &mut |_, density| {
                let arguments = density.map(|(_, call)| call.arguments()).unwrap_or_default();
                let own: Option<Vec<_>> = arguments.into_iter().map(parts).collect();
                fits &= own.is_some();
                let own = own.unwrap_or_default().concat();
                for (at, part) in own.iter().enumerate() {
                    fits &= !own[..at].contains(part)
                        && Run::of(part, 1).is_none_or(|run| {
                            run.last.letter.is_none()
                                || !self.sequences.contains(&run.sequence.stem)
                        });
                    if !variables.contains(part) {
                        variables.push(part.clone());
                    }
                }
                Term::none().clone()
            });
            fits &= !rest
                .free_names()
                .iter()
                .any(|it| it.sub.is_empty() && self.whole(&it.unraised()).is_some());
        }
        fits && variables.len() <= MAX_VARIABLES
    }
}

/// `x_2` for `x_{3-1}`.
fn with_sums_of_numbers(term: &Term) -> Term {
    match Offset::of(term).filter(|it| it.from.is_none() && term.form() == Form::Sum) {
        Some(offset) => offset.term(term.span()),
        None => term.map(with_sums_of_numbers),
    }
}
