//! A term's choices are made, by what the scope declares and by the habits that this reading follows.

use crate::alphabet::Mark;
use crate::infer::entry::CallFit;
use crate::infer::{Env, Inference, dialect};
use crate::term::{
    Call, Choice, Form, Head, Label, Link, Name, Pieces, Question, Reach, Side, Stem, Term,
    shorthands,
};

impl Env<'_> {
    fn are_letters(&self, word: Label, run: Label, is_called: bool) -> bool {
        let declared = || self.scope.words().filter(|it| it.contains(&*word) && run.contains(it));
        if declared().next().is_some() {
            return declared().any(|it| word != it);
        }
        let has_operand = is_called || word.len() > 2 || word == "ln" || !self.scope.is_open();
        !has_operand || word.chars().all(|letter| self.is_known(&Name::bare(Stem::plain(letter))))
    }

    /// Whether the letter is free in the term, other than as a declared label.
    fn is_free_in(&self, index: &Stem, term: &Term) -> bool {
        term.has_free(index)
            && match Head::of(term).and_then(|head| self.scope.resolve(&head, None)) {
                _ if term.is_stem(index) => true,
                Some((entry, fit)) => {
                    fit.power.mentions(index)
                        || fit.indices.iter().any(|(_, written)| written.mentions(index))
                        || entry.name == Name::bare(*index)
                }
                None => term.children().iter().any(|child| self.is_free_in(index, child)),
            }
    }

    /// Whether the bracket after the function may hold the arguments of its operand's last name.
    fn cuts_a_call(&self, product: &Term) -> bool {
        let [function, bracket, ..] = product.factors() else { return false };
        let last =
            function.children().last().and_then(|operand| Head::of(operand.factors().last()?));
        last.is_some_and(|head| match self.scope.resolve(&head, Call::of(bracket)) {
            Some((_, fit)) => fit.call != CallFit::None,
            None => {
                head.sub.is_empty()
                    && head.stem.light() != Some('π')
                    && !self.is_known(&head.name(&[]))
            }
        })
    }
}

impl Inference {
    /// The link with the choices of its sides made.
    pub fn settled_link(&mut self, env: &Env, link: &Link) -> Link {
        let [left, right] = [&link.left, &link.right]
            .map(|side| Side { term: self.settled(env, &side.term), ..side.clone() });
        Link { left, right, sign: link.sign, head: link.head.clone(), wrt: link.wrt.clone() }
    }

    /// The term as this reading takes it, with a document's shorthands spelled out.
    pub fn settled(&mut self, env: &Env, term: &Term) -> Term {
        let mut term = self.chosen(env, term);
        let Some(guesser) = &env.scope.guesser else { return term };
        if guesser.t_transposes() {
            term = shorthands::with_t_transposing(&term);
        }
        if let Some(name) = env.link.macros.first() {
            self.choices.say(format!("`{name}`, which nothing defines, is a symbol"));
            term = shorthands::with_macros_as_names(&term, &env.link.macros);
        }
        let has_increments = term.may_have('Δ')
            && !env.dialect.is_spatial
            && !env.link.has_lone_delta
            && !env.is_known(&Name::bare(Stem::plain('Δ')));
        if has_increments { shorthands::with_increments(&term) } else { term }
    }

    fn chosen(&mut self, env: &Env, term: &Term) -> Term {
        if !term.has_choices() {
            return term.clone();
        }
        match term.choices().iter().find(|choice| self.takes(env, term, choice)) {
            Some(Choice { kept: 0, instead, .. }) => self.chosen(env, instead),
            Some(Choice { kept, instead, .. }) => Term::product(
                term.children()[..*kept].iter().chain([instead]).map(|it| self.chosen(env, it)),
            ),
            None => term.with_children(term.children().iter().map(|child| self.chosen(env, child))),
        }
    }

    fn takes(&mut self, env: &Env, usual: &Term, choice: &Choice) -> bool {
        let is_open = env.scope.is_open();
        match choice.question {
            Question::Letters { word, run, is_called } => env.are_letters(word, run, is_called),
            Question::EulersE => !is_open || self.choices.follows(&dialect::E_IS_EULERS),
            Question::Columns => self.choices.fall_back("columns"),
            Question::SumStops => self.sum_stops(env, usual, &choice.instead.terms()[1..]),
            Question::ProductGoesOn { where_guessed } => {
                where_guessed == is_open && self.choices.follows(&dialect::PRODUCT_GOES_ON)
            }
            Question::Declared => !is_open,
            Question::Function(name, reach) => self.reaches(env, &name, reach, &choice.instead),
            Question::Bar { way, ways, takes } => {
                let is_taken = self.choices.choose("reach of a bar", 3).min(ways - 1) == way;
                if is_taken {
                    self.choices.say(format!("a bar evaluates the {takes} before it"));
                }
                is_taken
            }
        }
    }

    fn sum_stops(&mut self, env: &Env, usual: &Term, later: &[Term]) -> bool {
        let mut indices = Vec::new();
        usual.any_tail(&mut |tail| {
            let is_sum = tail[0].form() == Form::Series && !tail[0].is_mark(Mark::Product);
            if is_sum {
                indices = tail[0].bound_names();
            }
            is_sum
        });
        let is_used = |index: &Name| later.iter().any(|term| env.is_free_in(&index.stem, term));
        if !indices.is_empty() && !indices.iter().any(is_used) {
            return true;
        }
        (env.scope.is_open() || indices.iter().any(|index| env.is_known(index)))
            && self.choices.follows(&dialect::SUM_STOPS)
    }

    fn reaches(&mut self, env: &Env, name: &str, reach: Reach, instead: &Term) -> bool {
        let is_open = env.scope.is_open();
        let (habit, is_possible) = match reach {
            Reach::Power { way, always } if always || is_open => {
                return self.choices.way(&dialect::POWER_AFTER_BRACKET, name) == way;
            }
            Reach::Power { way, .. } => return way == 1,
            Reach::Term { past_slash } => (&dialect::FUNCTION_TAKES_TERM, past_slash || is_open),
            Reach::BeforeDensity => (&dialect::FUNCTION_ENDS_AT_DENSITY, !is_open),
            Reach::BeforeBracket { has_function } => (
                &dialect::FUNCTION_ENDS_AT_BRACKET,
                has_function || (!is_open && !env.cuts_a_call(instead)),
            ),
            Reach::BeforePause => (&dialect::FUNCTION_ENDS_EARLY, true),
            Reach::Factor => (&dialect::FUNCTION_TAKES_FACTOR, is_open),
        };
        is_possible && self.choices.way(habit, name) == 1
    }
}
