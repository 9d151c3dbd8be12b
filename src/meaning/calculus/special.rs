//! The names of the special functions.

use crate::calculus::{formula, special};
use crate::expr::{Function, Id};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::guessed::holds_arguments;
use crate::meaning::names::entry::raised;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Delimiter, Node};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Special {
    Gamma,
    LnGamma,
    Polygamma(u8),
    Beta,
    Erf,
    Erfc,
    Logistic,
    Logit,
    Softmax,
    LogSumExp,
    NormalCdf,
}

fn worded(word: &str) -> Option<Special> {
    Some(match word.to_ascii_lowercase().as_str() {
        "gamma" => Special::Gamma,
        "lgamma" | "lngamma" | "gammaln" => Special::LnGamma,
        "digamma" => Special::Polygamma(0),
        "trigamma" => Special::Polygamma(1),
        "beta" => Special::Beta,
        "erf" => Special::Erf,
        "erfc" => Special::Erfc,
        "sigmoid" | "sigm" | "logistic" | "expit" => Special::Logistic,
        "logit" => Special::Logit,
        "softmax" => Special::Softmax,
        "logsumexp" | "lse" => Special::LogSumExp,
        _ => return None,
    })
}

fn lettered(letter: char) -> Option<(Special, &'static str)> {
    Some(match letter {
        'Γ' => (Special::Gamma, "gamma function"),
        'ψ' | 'Ψ' | 'ϝ' => (Special::Polygamma(0), "digamma function"),
        'B' => (Special::Beta, "beta function"),
        'σ' => (Special::Logistic, "logistic function"),
        'Φ' => (Special::NormalCdf, "standard normal distribution function"),
        _ => return None,
    })
}

pub fn is_function_word(word: &str) -> bool {
    worded(word).is_some()
}

impl Reader<'_> {
    pub(super) fn special_function(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest).filter(|call| call.conditional().is_none())?;
        let (function, meaning) = match &head.stem {
            Stem::Word(word) => (worded(word)?, None),
            letter => {
                lettered(letter.light()?).map(|(function, meaning)| (function, Some(meaning)))?
            }
        };
        let count = call.arguments().len();
        let takes_subscript =
            matches!(function, Special::Gamma | Special::Polygamma(0) | Special::Softmax);
        let is_lone_letter =
            function == Special::Beta && count == 1 && self.scope.is_open() && !head.sub.is_empty();
        if count > 1 + usize::from(function == Special::Beta)
            || !(head.sub.is_empty() || takes_subscript)
            || is_lone_letter
        {
            return None;
        }
        if let Some(meaning) = meaning.filter(|_| self.scope.is_open()) {
            self.is_conventional(function, head, &call).then_some(())?;
            self.choices.say(format!("`{}` is the {meaning}", head.name(&[])));
        }
        Some(self.apply_special(function, head, call, rest))
    }

    /// In a document the letter may also be a factor, or any other function.
    fn is_conventional(&mut self, function: Special, head: &Head, call: &Call) -> bool {
        let name = head.name(&[]);
        if head.sup.iter().any(rows::is_transpose)
            || (call.delimiter == Delimiter::Curly && function != Special::Gamma)
        {
            return false;
        }
        let is_function =
            self.scope.guesser.as_ref().is_some_and(|guesser| guesser.is_function(&name));
        let is_likely = match function {
            Special::Gamma => true,
            Special::Beta => call.arguments().len() == 2,
            _ => head.sub.is_empty() && (is_function || holds_arguments(call)),
        };
        self.choices.other(&format!("function {name}")) != is_likely
    }

    fn apply_special(
        &mut self,
        mut function: Special,
        head: &Head,
        call: Call,
        rest: Cursor,
    ) -> Read {
        let primes = rows::leading_primes(head.sup);
        let (mut sub, mut power) = (head.sub, &head.sup[primes..]);
        if function == Special::Polygamma(0) {
            let order =
                |row: &[Node]| rows::whole_number(row).and_then(|order| u8::try_from(order).ok());
            if let Some(order) = raised(power).and_then(order) {
                (function, power) = (Special::Polygamma(order), &power[1..]);
            } else if let Some(order) = order(sub) {
                (function, sub) = (Special::Polygamma(order), &[]);
            }
        }
        let span = head.span.join(call.span);
        let arguments = self.arguments(&call)?;
        let mut at = |reader: &mut Self, first: Id| {
            reader.special_value(function, sub, Typed::new(first, span), arguments.get(1).copied())
        };
        let value = match primes {
            0 => at(self, arguments[0])?,
            order => self.primed(order, arguments[0], span, &mut at)?,
        };
        self.finish_call(Typed::new(value, head.span), power, Some(call), rest)
    }

    fn special_value(
        &mut self,
        function: Special,
        sub: &[Node],
        x: Typed,
        second: Option<Id>,
    ) -> Read {
        let shape = self.shape(x.id);
        let is_vector = !shape.is_scalar() && (shape.is_column() || shape.is_row());
        match function {
            Special::Beta if second.is_none() && is_vector => {
                self.guess_positive(x.id);
                let log = special::ln_multivariate_beta(&mut self.arena, x.id);
                return Ok(self.arena.exp(log));
            }
            Special::Softmax | Special::LogSumExp | Special::Beta
                if second.is_none() && !is_vector =>
            {
                return Err(self.wrong_shape("this function takes a vector", x));
            }
            Special::Softmax => {
                let shares = Typed::new(special::softmax(&mut self.arena, x.id), x.span);
                return self.scripts(shares, sub, &[]);
            }
            Special::LogSumExp => return Ok(special::log_sum_exp(&mut self.arena, x.id)),
            Special::Logistic if is_vector => return Ok(special::logistic(&mut self.arena, x.id)),
            Special::Polygamma(order) if is_vector && sub.is_empty() && !self.scope.is_open() => {
                return Ok(self.arena.map(Function::Polygamma(order), x.id));
            }
            _ => {}
        }
        let mut scalar =
            |id| self.as_scalar(Typed::new(id, x.span), "this function takes a scalar");
        let (x, second) = (scalar(x.id)?, second.map(scalar).transpose()?);
        let size = if sub.is_empty() { self.arena.integer(1) } else { self.limit(sub)? };
        if matches!(
            function,
            Special::Gamma | Special::LnGamma | Special::Polygamma(_) | Special::Beta
        ) {
            [x].into_iter().chain(second).for_each(|id| self.guess_covariance(id));
        }
        let arena = &mut self.arena;
        Ok(match function {
            Special::Gamma => {
                let log = special::ln_multivariate_gamma(arena, size, x);
                arena.exp(log)
            }
            Special::LnGamma => arena.map(Function::LnGamma, x),
            Special::Polygamma(order) => {
                special::half_step_sum(arena, Function::Polygamma(order), size, x)
            }
            Special::Beta => {
                let log = special::ln_beta(arena, x, second.unwrap_or(x));
                arena.exp(log)
            }
            Special::Erf => formula!(arena, erf(x)),
            Special::Erfc => formula!(arena, sub(1, erf(x))),
            Special::Logit => formula!(arena, ln(div(x, sub(1, x)))),
            Special::NormalCdf => special::normal_cdf(arena, x),
            Special::Logistic | Special::Softmax | Special::LogSumExp => {
                special::logistic(arena, x)
            }
        })
    }

    pub fn factorial(&mut self, value: Typed) -> Read {
        let n = self.as_scalar(value, "only a scalar has a factorial")?;
        self.guess_positive(n);
        Ok(special::factorial(&mut self.arena, n))
    }

    pub fn binomial(&mut self, above: Typed, below: Typed) -> Read {
        let need = "a binomial coefficient is of scalars";
        let (n, k) = (self.as_scalar(above, need)?, self.as_scalar(below, need)?);
        if self.is_whole(k) {
            return Ok(special::binomial(&mut self.arena, n, k));
        }
        [n, k].into_iter().for_each(|id| self.guess_positive(id));
        Ok(special::real_binomial(&mut self.arena, n, k))
    }

    pub fn double_factorial(&mut self, value: Typed) -> Read {
        let n = self.as_scalar(value, "only a scalar has a factorial")?;
        if !self.is_whole(n) {
            let reason = "a double factorial is of a whole number";
            return self.computed(Err(reason.into()), value.span);
        }
        Ok(special::double_factorial(&mut self.arena, n))
    }
}
