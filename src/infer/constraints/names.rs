//! The rules for a factor that starts with a name.

use std::sync::Arc;

use super::collect::Collector;
use super::rules::{IDENTITY, Part, Rule, SCALAR, UNKNOWN, Use};
use crate::alphabet::{Accent, Delimiter, Font, Letter, Mark, Separator};
use crate::infer::entry::{CallFit, Fit, Kind};
use crate::infer::{ANY_INDEX, Binding, Class, Entry, Env, Nature, Undo};
use crate::source::Values;
use crate::term::statistics::{self, Moment};
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term, scripts, words};

/// Light letters that may be a constant, the imaginary unit or a tensor's entry, whatever is guessed.
const CONSTANTS: &str = "eijπδεϵC";
/// Before a bracket these may name a density, an entropy, a signal or a special function.
const FUNCTIONS: &str = "pqPQNHhDBWUtuOoΓΦΨψϝλχπδεϵθΘ";

/// What the link as a whole makes uncertain about its letters.
#[derive(Clone, Default, PartialEq)]
pub struct Letters {
    /// Each with the length of its subscript. One with a longer subscript may be its entry.
    met: Vec<(Stem, usize)>,
    /// They stand among dots, so that their subscripts may turn out to be indices.
    in_patterns: Vec<Stem>,
    /// They may be indices or sizes.
    counts: Vec<Stem>,
}

fn add<T: PartialEq>(set: &mut Vec<T>, item: T) {
    if !set.contains(&item) {
        set.push(item);
    }
}

impl Letters {
    pub fn note_pattern(&mut self, term: &Term) {
        self.note_counts(term);
        term.each_tail(|tail| {
            if let Some(head) = Head::of(&tail[0]).filter(|head| !head.is_bare()) {
                add(&mut self.in_patterns, head.stem);
            }
        });
    }

    pub fn note_counts(&mut self, term: &Term) {
        term.each_tail(|tail| {
            if let Some(stem) = tail[0].stem().filter(|it| !it.is_heavy()) {
                add(&mut self.counts, stem);
            }
        });
    }
}

impl Collector<'_> {
    /// `factors` start with the head, and `rest` after it. A call's bracket is taken off `rest`.
    pub fn named(&mut self, env: &Env, head: &Head, factors: &[Term], rest: &mut &[Term]) -> Part {
        let (scope, call) = (env.scope, Call::at(rest));
        let symbol = head.stem.letter().map(|it| it.symbol);
        let is_transform = call.is_some_and(|it| {
            (it.delimiter == Delimiter::Curly || env.dialect.has_transforms)
                && head.stem.letter().is_some_and(|it| it.font == Font::Calligraphic)
        });
        self.is_beyond |= is_transform
            || head.stem.word().is_some_and(|word| word.starts_with('|'))
            || matches!(env.nature_of(&head.name(&[])), Some(Nature::Operator(_)));
        add(&mut self.letters.met, (head.stem, head.sub.label().len()));

        let is_word = |word: &str| words::is_operator_name(word) || scope.has_word(word);
        let takes_next = rest.first().is_some_and(|next| {
            (head.stem.light() == Some('d') && head.sub.is_empty() && next.operator().is_none())
                || (matches!(next.form(), Form::Factorial { .. })
                    && Call::at(next.children()).is_some())
        });
        if takes_next || Head::prefixes(factors, is_word).any(|(_, length)| length > 1) {
            return UNKNOWN;
        }
        if let Some((entry, fit)) = scope.resolve(head, call) {
            return self.entry(env, &entry, head, &fit, rest);
        }
        if env.local(&head.name(&[])).is_some() || scope.is_size(&head.name(&[])) {
            return if head.sup.leading_primes() > 0 { UNKNOWN } else { SCALAR };
        }
        if self.may_rest_on_another(env, head, call) {
            return self.unknown_call(env, rest);
        }
        if let Some(moment) = Moment::named(&head.stem)
            && (call.is_some() || statistics::is_unmistakable(head) || !head.sub.is_empty())
        {
            return self.moment(env, moment, head, rest);
        }
        let is_plain_word = |word: &str| {
            !words::is_constant(word) && !words::is_unread(word) && word != "Id" && rest.is_empty()
        };
        if matches!(symbol, Some('I' | '0' | '1')) || (symbol == Some('O') && head.stem.is_heavy())
        {
            self.letters.note_counts(head.sub);
            let is_identity = head.stem.unaccented() == Some('I')
                && head.stem.letter().is_some_and(|it| it.font != Font::Calligraphic)
                && call.is_none_or(|it| !it.holds_arguments());
            return if is_identity { IDENTITY } else { self.unknown_call(env, rest) };
        }
        if !head.stem.word().is_none_or(is_plain_word) {
            return self.unknown_call(env, rest);
        }
        if head.stem.light() == Some('e') && head.sub.is_empty() && is_exponent(head.sup) {
            return self.exponential(env, &head.sup.joined());
        }
        match call {
            Some(call) => self.before_bracket(env, head, call, rest),
            None => self.guessed(env, head, false),
        }
    }

    /// What may or may not take the bracket after it.
    fn unknown_call(&mut self, env: &Env, rest: &mut &[Term]) -> Part {
        let (bracket, after) = rest.split_at(usize::from(Call::at(rest).is_some()));
        *rest = after;
        self.pass_over(env, bracket)
    }

    /// Whether it may be a root, a rate, a conjugate, an inverse or an entry of something else.
    fn may_rest_on_another(&self, env: &Env, head: &Head, call: Option<Call>) -> bool {
        let has_entry = |stem: &Stem| env.scope.entries_of(stem).next().is_some();
        let letter = head.stem.letter();
        let unbarred = letter
            .and_then(|it| Some(Letter { accents: it.accents.below(Accent::Bar)?, ..*it }))
            .map(Stem::Letter);
        let is_adjoint = head.sup.first().is_some_and(|it| {
            it.is_mark(Mark::Star)
                || it.is_mark(Mark::Dagger)
                || it.stem().is_some_and(|it| it.unaccented() == Some('H'))
        });
        let plain = unbarred.unwrap_or(head.stem);
        let may_conjugate = (unbarred.is_some() || is_adjoint)
            && (self.infer.expects_complex(env)
                || self.infer.is_guessed_complex(env, &Name { stem: plain, ..head.name(&[]) })
                || plain.containers().iter().any(has_entry));
        let is_square = |entry: &Arc<Entry>| entry.name.sup == "2";
        let is_rate = head.stem.undotted().1 + head.sup.leading_primes() > 0;
        may_conjugate
            || (env.dialect.has_pseudo_inverses && !head.sup.is_empty())
            || env.scope.entries_of(&head.stem).any(is_square)
            || (is_rate && has_entry(&head.stem.undotted().0))
            || (call.is_some() && head.stem.containers().iter().any(has_entry))
    }

    fn moment(&mut self, env: &Env, moment: Moment, head: &Head, rest: &mut &[Term]) -> Part {
        let is_mean = |call: &Call| {
            moment == Moment::Mean
                && call.delimiter == Delimiter::Square
                && !head.stem.is_heavy()
                && head.sup.is_empty()
                && call.sub.is_empty()
                && call.subjects().len() == 1
        };
        let Some(call) = Call::at(rest).filter(is_mean) else {
            return self.unknown_call(env, rest);
        };
        *rest = &rest[1..];
        self.pass_over(env, &call.inside.split(Separator::Bar)[1..]);
        let operand = self.expression(env, call.subject());
        let mean = self.rule(Rule::Worked(operand));
        self.raised(env, mean, call.sup)
    }

    fn before_bracket(&mut self, env: &Env, head: &Head, call: Call, rest: &mut &[Term]) -> Part {
        let name = head.name(&[]);
        let is_function = env.opinion(&name).is_some_and(|it| it.is_function);
        let is_evident = is_function || (call.holds_arguments() && call.sup.is_empty());
        let is_called = self.infer.is_called(env, head, &call);
        let letter = head.stem.letter().filter(|it| it.font == Font::Plain);
        let is_conventional = call.arguments().iter().any(|it| it.has_separator())
            || call.is_conditional()
            || letter.is_none_or(|it| {
                (if it.bold { "NHDΓOo" } else { FUNCTIONS }).contains(it.symbol)
                    || (it.symbol == 'f' && !head.sub.is_empty())
            });
        // A count, a constant or an entry takes no arguments, and `\sigma` acts on each entry.
        let may_be_factor = self.may_count(env, &name)
            || self.may_be_part(env, head)
            || matches!(head.stem.unaccented(), Some('e' | 'i' | 'j' | 'π'));
        let is_open =
            (may_be_factor && (is_evident || is_called)) || head.stem.light() == Some('σ');
        let is_transposed = matches!(head.sup, [mark] if mark.is_transpose());
        if !is_called && !is_open && (!is_conventional || (is_transposed && letter.is_some())) {
            return self.guessed(env, head, is_conventional);
        }
        if !is_called || !is_evident || is_open || !head.sup.is_empty() || !call.sub.is_empty() {
            return self.unknown_call(env, rest);
        }
        let value = if is_conventional {
            self.unknown_call(env, rest);
            let value = self.guessed(env, head, true);
            self.rule(Rule::Worked(value))
        } else {
            *rest = &rest[1..];
            call.arguments().into_iter().for_each(|argument| _ = self.expression(env, argument));
            let value = self.guessed(env, head, false);
            // One letter may name several functions.
            if let Some(Rule::Guessed(used)) = self.rules.get_mut(value) {
                used.is_shared = false;
            }
            value
        };
        self.raised(env, value, call.sup)
    }

    pub fn may_count(&self, env: &Env, name: &Name) -> bool {
        self.infer.is_guessed_count(env, name)
            || env.is_known(name)
            || (name.sub.is_empty() && self.letters.counts.contains(&name.stem))
    }

    fn guessed(&mut self, env: &Env, head: &Head, mut may_be_scalar: bool) -> Part {
        // A letter is a power of a scalar, and may be a label of anything else.
        let is_power = matches!(head.sup, [letter, marks @ ..] if letter.light_letter().is_some()
            && !letter.is_transpose()
            && marks.iter().all(Term::is_transpose)
            && scripts::marked_label_length(head.sup) == 0);
        let sup = if is_power { &[] } else { head.sup };
        let (name, indices, power) = self.infer.member(env, &Head { sup, ..*head });
        let (own, is_scripted) = (head.name(&[]), !name.sub.is_empty() || !name.sup.is_empty());
        let parts = scripts::index_parts(head.sub);
        let may_be_summed = env.sums_indices() || env.link.may_have("δ");
        if parts.iter().any(scripts::is_whole_range)
            || env.class_of(&own) == Some(Class::Identity)
            || (is_scripted && self.letters.in_patterns.contains(&head.stem))
            || (may_be_summed
                && head.sub.factors().iter().any(|it| self.infer.is_index_like(env, it)))
        {
            return UNKNOWN;
        }
        let mut rivals = Vec::from_iter(is_power.then_some(own));
        let is_part = self.may_be_part(env, head) || (is_scripted && name.sub.is_empty());
        if self.may_be_part(env, head) {
            parts.iter().filter(|it| self.infer.is_index_like(env, it)).for_each(|index| {
                self.letters.note_counts(index);
            });
            let counts = (1..=parts.len().min(2)).filter(|_| !indices.is_empty());
            rivals.extend(counts.map(|it| Name { sub: ANY_INDEX.repeat(it).into(), ..own }));
            rivals.extend(
                (indices.is_empty() || !self.infer.mentions_bound_index(env, head.sub))
                    .then_some(own),
            );
        }
        indices.iter().for_each(|index| self.infer.guess_counts(env, index));
        may_be_scalar |= is_power
            || (indices.is_empty() && self.may_count(env, &name))
            || self.variables.contains(&head.stem)
            || head.stem.letter().is_some_and(|it| !it.bold && CONSTANTS.contains(it.symbol));
        if self.is_muted {
            return self.raised(env, UNKNOWN, if is_power { head.sup } else { power });
        }
        let value = if indices.is_empty() && self.infer.guessed.roles.counts(&name) {
            SCALAR
        } else {
            rivals.retain(|rival| *rival != name);
            let is_shared = !is_part && rivals.is_empty() && self.variables.is_empty();
            let rivals = rivals.iter().map(|it| self.place_of(it)).collect();
            let name = self.place_of(&name);
            self.rule(Rule::Guessed(Use { name, rivals, is_shared, may_be_scalar }))
        };
        self.raised(env, value, if is_power { head.sup } else { power })
    }

    /// Whether it may be an entry, a row or a column of something with the same letter.
    fn may_be_part(&self, env: &Env, head: &Head) -> bool {
        let length = head.sub.label().len();
        let holds_it = |stem: Stem| {
            self.letters.met.iter().any(|it| it.0 == stem && it.1 < length)
                || env.scope.entries_of(&stem).next().is_some()
        };
        let stems = [head.stem].into_iter().chain(head.stem.capital());
        length > 0 && stems.flat_map(|stem| stem.containers()).any(holds_it)
    }

    fn place_of(&mut self, name: &Name) -> usize {
        add(self.names, *name);
        self.names.iter().position(|known| known == name).unwrap_or_default()
    }

    fn entry(
        &mut self,
        env: &Env,
        entry: &Arc<Entry>,
        head: &Head,
        fit: &Fit,
        rest: &mut &[Term],
    ) -> Part {
        let value = match &entry.binding {
            Binding::Symbol(kind) => self.declared(env, kind),
            Binding::Definition(_) if fit.call == CallFit::ByPosition || fit.indices.len() > 1 => {
                let outer = std::mem::replace(&mut self.is_muted, true);
                self.unfold(env, entry, fit);
                self.is_muted = outer;
                UNKNOWN
            }
            Binding::Definition(_) => self.unfold(env, entry, fit),
        };
        let call = Call::at(rest);
        // A defined `L` may be written `L(w)`, to show what it depends on.
        let may_be_called = call.is_some_and(|it| {
            it.inside.has_separator() || Name::of(it.inside).is_some() || it.holds_arguments()
        });
        let is_bound = env.local(&head.name(&[])).is_some()
            || self.variables.contains(&head.stem)
            || env.scope.is_size(&entry.name);
        match call.filter(|_| fit.call != CallFit::None) {
            _ if is_bound || entry.name.sup == "-" || fit.power.leading_primes() > 0 => {
                self.unknown_call(env, rest)
            }
            Some(call) if fit.power.is_empty() && call.sub.is_empty() => {
                self.unknown_call(env, rest);
                self.raised(env, value, call.sup)
            }
            None if !may_be_called => self.raised(env, value, fit.power),
            _ => self.unknown_call(env, rest),
        }
    }

    fn declared(&mut self, env: &Env, kind: &Kind) -> Part {
        let is_named =
            |name: &Name| env.scope.size(name).is_some_and(|size| size.same_as.is_none());
        let names: Vec<_> =
            kind.sizes.iter().map(|size| Name::of(&size.term).filter(is_named)).collect();
        self.is_beyond |= matches!(kind.values, Values::Field | Values::Summed(_));
        match names[..] {
            [] => SCALAR,
            [rows @ Some(_)] => self.rule(Rule::Declared([rows, None])),
            [rows @ Some(_), cols @ Some(_)] => self.rule(Rule::Declared([rows, cols])),
            _ => UNKNOWN,
        }
    }

    fn unfold(&mut self, env: &Env, entry: &Arc<Entry>, fit: &Fit) -> Part {
        let Some(definition) = entry.definition().filter(|_| !env.is_unfolding(entry)) else {
            return UNKNOWN;
        };
        let mut body = self.infer.settled(env, &definition.body.term);
        let changed: Vec<_> = fit.indices.iter().filter(|it| !it.1.is_stem(&it.0)).collect();
        for (at, (index, written)) in changed.iter().enumerate() {
            // In `d_{ji}` for `d_{ij}`, the second index would be put in for the first as well.
            if changed[at + 1..].iter().any(|later| written.mentions(&later.0)) {
                return UNKNOWN;
            }
            body = body.substitute(index, written);
        }
        let bound = env.locals.len() + self.variables.len();
        let key = (body.clone(), bound, self.is_muted);
        let value = self.unfolded.get(&key).copied().unwrap_or_else(|| {
            let value = self.expression(&env.in_body_of(entry, Vec::new()), &body);
            self.unfolded.insert(key, value);
            value
        });
        match definition.solved[..] {
            [] => value,
            [Undo::Inverse] => self.rule(Rule::Square(value)),
            _ => UNKNOWN,
        }
    }
}

/// In a document `e`, `e^2` and `e^\top` are as often an error term.
fn is_exponent(sup: &[Term]) -> bool {
    match sup {
        [] => false,
        [only] if only.is_transpose() || matches!(only.form(), Form::Mark(_)) => false,
        _ => sup.whole_number() != Some(2),
    }
}
