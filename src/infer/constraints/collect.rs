//! The walk that turns a link's terms into rules.

use rustc_hash::FxHashMap;

use super::names::Letters;
use super::rules::{FIRST_RULES, MOST_NAMES, NUMBER, Part, Rule, SCALAR, Turn, UNKNOWN};
use crate::alphabet::{Delimiter, Mark, Operator, Sign};
use crate::expr::{Domain, Shape};
use crate::infer::Local;
use crate::infer::choices::Choices;
use crate::infer::{Env, Inference};
use crate::term::{Call, Form, Head, Link, Name, Pieces, Stem, Term, notation, ranges, words};

/// Walks over one link, each with what the one before learnt about its names.
const MOST_PASSES: usize = 4;
const MOST_FACTORS: usize = 5_000;
const DEEPEST_NESTING: usize = 100;

/// Built-in functions that take nothing but a scalar in a document.
const OF_SCALARS: [&str; 12] =
    ["ln", "abs", "sgn", "sin", "cos", "tan", "cot", "sec", "arctan", "sinh", "cosh", "tanh"];

pub struct Collector<'c> {
    /// It settles the choices and knows the names' roles, as it does for `lower`.
    pub infer: Inference,
    pub names: &'c mut Vec<Name>,
    pub letters: Letters,
    pub rules: Vec<Rule>,
    /// What is bound here and is no index, so that it may stand for any scalar.
    pub variables: Vec<Stem>,
    /// By a definition's body and the number of names that were bound around its use.
    pub unfolded: FxHashMap<(Term, usize, bool), Part>,
    /// Within notation that is not modelled, only the roles of names are of interest.
    pub is_muted: bool,
    /// The link has notation that can change the shape of any part.
    pub is_beyond: bool,
    factors: usize,
    depth: usize,
}

impl<'c> Collector<'c> {
    /// The rules of one reading, with the choices that it met. None if nothing can be said of it.
    pub fn run(
        env: &Env,
        link: &Link,
        plan: &[usize],
        names: &'c mut Vec<Name>,
    ) -> Option<(Vec<Rule>, Choices)> {
        let mut infer = Inference::planned(env, plan);
        let settled = infer.settled_link(env, link);
        let whole = env.link.with_sides(&settled);
        let (env, Link { left, right, sign, .. }) = (&env.of_link(&whole), settled);
        let has_cross = || env.link.has(|tail| tail[0].operator() == Some(Operator::Times));
        let is_physics = env.dialect.has_operators
            || env.is_spatial()
            || (env.dialect.is_spatial && has_cross());
        (env.scope.is_open() && !is_physics && sign != Sign::Distributed).then_some(())?;
        let (letters, rules, variables, unfolded, is_muted, is_beyond, factors, depth) =
            Default::default();
        let mut cx = Self {
            infer,
            names,
            letters,
            rules,
            variables,
            unfolded,
            is_muted,
            is_beyond,
            factors,
            depth,
        };
        // The first pass only learns what the names are.
        cx.is_muted = true;
        for _ in 0..MOST_PASSES {
            let before = (cx.infer.guessed.roles.clone(), cx.letters.clone());
            (cx.rules, cx.factors) = (FIRST_RULES.into(), 0);
            cx.unfolded.clear();
            let sides = [&left, &right].map(|side| cx.expression(env, &side.term));
            cx.rule(Rule::Alike(sides.into()));
            (!cx.is_beyond && cx.names.len() <= MOST_NAMES).then_some(())?;
            let is_settled = before.0 == cx.infer.guessed.roles && before.1 == cx.letters;
            if !std::mem::take(&mut cx.is_muted) && is_settled {
                return Some((cx.rules, cx.infer.choices));
            }
        }
        None
    }

    pub fn rule(&mut self, rule: Rule) -> Part {
        if self.is_muted {
            return UNKNOWN;
        }
        self.rules.push(rule);
        self.rules.len() - 1
    }

    /// Looks through terms that `lower` may never take as they stand.
    pub fn pass_over(&mut self, env: &Env, terms: &[Term]) -> Part {
        let outer = std::mem::replace(&mut self.is_muted, true);
        terms.iter().for_each(|term| _ = self.expression(env, term));
        self.is_muted = outer;
        UNKNOWN
    }

    pub fn expression(&mut self, env: &Env, sum: &Term) -> Part {
        let is_dotted = |term: &Term| term.factors().iter().any(Term::is_dots);
        if sum.terms().iter().any(is_dotted) {
            self.letters.note_pattern(sum);
        }
        // Unknown notation may join all that stands on its line.
        let is_unread = |it: &Term| {
            matches!(it.unscripted().0.form(), Form::Opaque(_) | Form::Text(_) | Form::Unit(_))
        };
        let is_open = sum.has_separator()
            || sum.terms().iter().any(|it| is_dotted(it) || it.factors().iter().any(is_unread));
        let outer = self.is_muted;
        self.is_muted |= is_open;
        let terms: Vec<_> = sum.terms().iter().map(|term| self.term(env, term.factors())).collect();
        self.is_muted = outer;
        match terms[..] {
            _ if is_open => UNKNOWN,
            [] => UNKNOWN,
            [only] => only,
            _ => {
                let alike = self.rule(Rule::Alike(terms));
                self.folded(sum, alike)
            }
        }
    }

    /// Arithmetic without a letter is worked out, perhaps to `0`.
    fn folded(&mut self, term: &Term, part: Part) -> Part {
        let has_letter = term.any(&mut |it| it.stem().is_some_and(|it| it.letter().is_some()));
        if has_letter { part } else { self.rule(Rule::Worked(part)) }
    }

    fn term(&mut self, env: &Env, mut rest: &[Term]) -> Part {
        let (mut runs, mut has_cross) = (vec![self.run_of_factors(env, &mut rest)], false);
        while let [joint, after @ ..] = rest {
            rest = after;
            let next = self.run_of_factors(env, &mut rest);
            match joint.operator() {
                Some(operator @ (Operator::Dot | Operator::Times)) => {
                    has_cross |= operator == Operator::Times;
                    runs.push(next);
                }
                Some(Operator::Slash) => {
                    let above = self.product(runs, has_cross);
                    // Authors differ on how much of a product the slash takes.
                    let below = match next[..] {
                        [only] => self.rule(Rule::OfScalar(only)),
                        _ => self.rule(Rule::AmongScalars(next)),
                    };
                    runs = vec![vec![above, below]];
                }
                Some(Operator::Hadamard | Operator::EntrywiseSlash) => {
                    let both = [runs, vec![next]].map(|runs| self.product(runs, has_cross));
                    let alike = self.rule(Rule::Alike(both.into()));
                    runs = vec![vec![self.rule(Rule::Worked(alike))]];
                }
                _ => runs = vec![vec![UNKNOWN]],
            }
        }
        self.product(runs, has_cross)
    }

    /// Takes the signs, and the factors that stand side by side after them.
    fn run_of_factors(&mut self, env: &Env, rest: &mut &[Term]) -> Vec<Part> {
        let is_signed = rest.first().is_some_and(|it| it.operator() != Some(Operator::Plus));
        let signs = rest.iter().take_while(|it| it.is_sign()).count();
        *rest = &rest[signs..];
        let mut run = Vec::from_iter((signs > 0 && is_signed).then_some(SCALAR));
        let count = run.len();
        while rest.first().is_some_and(|it| it.operator().is_none()) {
            run.push(self.factor(env, rest));
        }
        if run.len() == count { vec![UNKNOWN] } else { run }
    }

    fn product(&mut self, runs: Vec<Vec<Part>>, has_cross: bool) -> Part {
        match &runs[..] {
            [run] if run.len() == 1 => run[0],
            _ => self.rule(Rule::Product { runs, has_cross }),
        }
    }

    fn factor(&mut self, env: &Env, rest: &mut &[Term]) -> Part {
        let factors = *rest;
        *rest = &rest[1..];
        self.factors += 1;
        self.is_beyond |= self.factors > MOST_FACTORS || self.depth > DEEPEST_NESTING;
        if self.is_beyond {
            return UNKNOWN;
        }
        self.depth += 1;
        let part = match Head::of(&factors[0]) {
            Some(head) => self.named(env, &head, factors, rest),
            None => self.atom(env, &factors[0]),
        };
        self.depth -= 1;
        part
    }

    fn atom(&mut self, env: &Env, term: &Term) -> Part {
        match (term.form(), term.children()) {
            (Form::Number(digits), _) if digits.contains(|it| matches!(it, '1'..='9')) => SCALAR,
            (Form::Number(_), _) => NUMBER,
            (Form::Sum | Form::Product, _) => self.expression(env, term),
            (
                Form::Group
                | Form::Bracket(Delimiter::Round | Delimiter::Square | Delimiter::Curly),
                [inside],
            ) => self.expression(env, inside),
            (Form::Bracket(Delimiter::Bars | Delimiter::DoubleBars), [inside]) => {
                self.expression(env, inside);
                self.folded(term, SCALAR)
            }
            (Form::Fraction, [above, below]) => {
                let run = vec![self.expression(env, above), self.scalar(env, below)];
                self.product(vec![run], false)
            }
            (Form::Root, [_, body]) => {
                let body = self.expression(env, body);
                self.rule(Rule::Square(body))
            }
            (Form::Factorial { .. }, [operand]) => self.scalar(env, operand),
            (Form::Scripted, [base, sub, sup]) => match base.form() {
                Form::Bracket(Delimiter::DoubleBars) => self.atom(env, base),
                _ if sub.is_empty() => {
                    let base = self.expression(env, base);
                    self.raised(env, base, sup.factors())
                }
                _ => {
                    self.letters.note_counts(sub);
                    self.pass_over(env, term.children())
                }
            },
            (Form::Apply, [name, operand]) => {
                let value = self.function(env, name, operand);
                self.folded(term, value)
            }
            (Form::Series, [operator, body]) => self.series(env, term, operator, body),
            (Form::Integral, [sign, variable, body]) => {
                if let (_, from, to @ [_, ..]) = sign.unscripted() {
                    [from, &to.joined()].into_iter().for_each(|limit| _ = self.scalar(env, limit));
                }
                let parts =
                    self.binding(term, |cx| [variable, body].map(|it| cx.expression(env, it)));
                self.rule(Rule::AmongScalars(parts.into()))
            }
            (Form::Limit, [_, body]) => {
                let body = self.binding(term, |cx| cx.expression(env, body));
                self.rule(Rule::Worked(body))
            }
            (Form::Derivative { follows, .. }, [operand, variables @ ..]) => {
                let of = match follows {
                    true => self.reached(env, operand),
                    false => self.expression(env, operand),
                };
                variables.iter().rfold(of, |of, variable| {
                    let by = self.expression(env, variable);
                    self.rule(Rule::Derivative { of, by })
                })
            }
            (Form::Matrix | Form::Line | Form::Binomial, parts) if !has_dots(term) => {
                parts.iter().for_each(|part| _ = self.expression(env, part));
                UNKNOWN
            }
            // A ket makes operators of the link's matrices, and an optimum restates the link.
            (Form::Optimum | Form::Bracket(Delimiter::Bra | Delimiter::Ket), _) => {
                self.is_beyond = true;
                UNKNOWN
            }
            (_, parts) => {
                if has_dots(term) {
                    self.letters.note_pattern(term);
                }
                self.pass_over(env, parts)
            }
        }
    }

    fn scalar(&mut self, env: &Env, term: &Term) -> Part {
        let part = self.expression(env, term);
        self.rule(Rule::OfScalar(part))
    }

    /// The operand of an operator that may stop at any of its factors.
    fn reached(&mut self, env: &Env, operand: &Term) -> Part {
        let mut rest = operand.factors();
        let run = self.run_of_factors(env, &mut rest);
        self.pass_over(env, rest);
        let is_nested = matches!(operand.form(), Form::Derivative { .. });
        match run[..] {
            _ if !rest.is_empty() => UNKNOWN,
            [only] if !is_nested => only,
            _ => self.rule(Rule::AmongScalars(run)),
        }
    }

    /// The value with a superscript that is no part of a name.
    pub fn raised(&mut self, env: &Env, base: Part, sup: &[Term]) -> Part {
        let is_mark = |it: &Term| {
            it.is_transpose()
                || matches!(it.form(), Form::Mark(_))
                || it.stem().is_some_and(|it| it.unaccented() == Some('H'))
        };
        let primes_transpose = || {
            let opinion = env.opinion(&Name::bare(Stem::plain('X')));
            opinion.is_some_and(|it| it.prime_transposes)
        };
        match sup {
            [] => base,
            [mark] if mark.is_transpose() => {
                let is_count = Name::of(mark).is_some_and(|name| self.may_count(env, &name));
                let mark = if is_count { Turn::Count } else { Turn::Top };
                self.rule(Rule::Transpose { of: base, mark })
            }
            [mark] if mark.is_mark(Mark::Prime) && primes_transpose() => {
                self.rule(Rule::Transpose { of: base, mark: Turn::Prime })
            }
            [sign, mark] if sign.is_sign() && mark.is_transpose() => self.rule(Rule::Square(base)),
            _ if sup.whole_number().is_some() => self.rule(Rule::Square(base)),
            [first, ..]
                if (first.operator().is_some() && !(first.is_sign() && sup.len() > 1))
                    || sup.iter().flat_map(Term::pieces).any(|it| is_mark(&it)) =>
            {
                self.pass_over(env, sup)
            }
            _ => {
                let exponent = self.expression(env, &sup.joined());
                self.rule(Rule::Power { base, exponent })
            }
        }
    }

    fn function(&mut self, env: &Env, name: &Term, operand: &Term) -> Part {
        let is_builtin = |head: &Head| {
            env.scope.entries_of(&head.stem).next().is_none()
                && (head.sup.is_empty() || head.sup.whole_number().is_some())
        };
        let head = Head::of(name).filter(is_builtin);
        match head.and_then(|head| words::prefix_function(head.stem.word()?)) {
            Some(name) if OF_SCALARS.contains(&name) => self.scalar(env, operand),
            Some("exp") => self.exponential(env, operand),
            Some("tr" | "det" | "logdet") => {
                let matrix = self.expression(env, operand);
                self.rule(Rule::OfSquare(matrix))
            }
            name => {
                // It may run over an index that nothing else binds.
                if name == Some("diag") {
                    self.letters.note_pattern(operand);
                }
                self.pass_over(env, std::slice::from_ref(operand))
            }
        }
    }

    /// Light letters make a matrix exponential only where the text speaks of those.
    pub fn exponential(&mut self, env: &Env, exponent: &Term) -> Part {
        let may_be_matrix = env.dialect.has_matrix_exponentials
            || exponent.any(&mut |it| matches!(it.form(), Form::Derivative { .. }))
            || exponent.any_tail(&mut |tail| {
                Head::of(&tail[0]).is_some_and(|head| {
                    head.stem.is_heavy()
                        || head.stem.unaccented() == Some('I')
                        || Call::at(&tail[1..]).is_some()
                        || env.scope.entries_of(&head.stem).next().is_some()
                })
            });
        if !may_be_matrix {
            return self.scalar(env, exponent);
        }
        // Entry by entry, it takes a matrix of any sizes.
        let exponent = self.expression(env, exponent);
        self.rule(Rule::AmongScalars(vec![exponent]))
    }

    fn series(&mut self, env: &Env, series: &Term, operator: &Term, body: &Term) -> Part {
        let has_end = !operator.unscripted().2.is_empty();
        let is_new = |name: &Name| {
            !env.is_known(name)
                && !self.infer.is_guessed_size(env, name)
                && ranges::is_unwritten(operator)
        };
        // Any other sum may run over the values of a variable.
        let is_counted = |index: &ranges::Index| {
            (has_end || notation::is_index_in(body, &index.name))
                && (index.among.is_none() || index.name.stem.is_index_letter())
        };
        let indices = ranges::indices(operator, body, is_new);
        let Some(indices) = indices.filter(|indices| indices.iter().all(is_counted)) else {
            return self.binding(series, |cx| cx.pass_over(env, std::slice::from_ref(body)));
        };
        let mut locals = Vec::new();
        for index in &indices {
            let limits = index.from.iter().chain(&index.to).map(|it| &it.0);
            limits.for_each(|limit| self.infer.guess_counts(&env.binding(locals.clone()), limit));
            let one = self.infer.arena.integer(1);
            let (_, local) =
                self.infer.stand_in(index.name, Domain::Integer(one, one), Shape::SCALAR);
            locals.push(Local { overrides: false, ..local });
        }
        let body = self.expression(&env.binding(locals), body);
        match operator.is_mark(Mark::Sum) {
            true if operator.has_mark(Mark::Infinity) => self.rule(Rule::Worked(body)),
            true => self.rule(Rule::Alike(vec![body])),
            false if operator.is_mark(Mark::Product) => self.rule(Rule::Square(body)),
            false => self.rule(Rule::OfScalar(body)),
        }
    }

    /// Collects within a binder whose variables are no indices.
    fn binding<T>(&mut self, binder: &Term, collect: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.variables.len();
        self.variables.extend(binder.bound_names().iter().map(|name| name.stem));
        let result = collect(self);
        self.variables.truncate(outer);
        result
    }
}

fn has_dots(term: &Term) -> bool {
    [Mark::Dots, Mark::VerticalDots, Mark::DiagonalDots].into_iter().any(|it| term.has_mark(it))
}
