//! What the prose says that a function is, or is not: "a convex function `f`", "`f` is no longer
//! smooth".

use super::tokens::{Token, is_restricted};
use super::vocabulary::DETERMINERS;
use super::withdrawals::Withdrawal;
use crate::alphabet::{Mark, Separator};
use crate::expr::Trait;
use crate::infer::scope::FunctionKind;
use crate::outline::Formula;
use crate::outline::prose::is_among;
use crate::source::Place;
use crate::term::{Call, Form, Name, Side, Term};

/// Words that may stand among the adjectives of a function, and change none of them.
const NEUTRAL: &str = "a an and both also strictly globally continuously twice differentiable \
    continuous closed proper real valued smooth monotone monotonically function functions";

/// What may stand between a negation and the trait that it denies.
const BEFORE_DENIED: &str = "a an the be longer necessarily assume* requir* need assumption of to";

#[derive(Clone, Debug)]
pub struct Description {
    pub kind: FunctionKind,
    /// It adds to what is known of the function, and does not introduce it.
    pub is_further: bool,
}

impl Description {
    /// Takes in an earlier description, unless this one contradicts it.
    pub fn extend_back(&mut self, mut traits: Vec<Trait<Side>>, is_further: bool) {
        let restated = Denial::of(&self.kind);
        traits.retain(|it| !restated.traits.contains(&it.map(|_| ())));
        traits.extend(self.kind.traits.iter().cloned());
        self.is_further = is_further && Trait::are_compatible(&traits);
        if Trait::are_compatible(&traits) {
            self.kind = FunctionKind::new(self.kind.name, traits, self.kind.place.clone());
        }
    }
}

#[derive(Clone, Debug)]
pub struct Denial {
    /// None if it is of whatever function the text is about.
    pub name: Option<Name>,
    traits: Vec<Trait<()>>,
}

impl Denial {
    pub fn of(kind: &FunctionKind) -> Self {
        let traits = kind.traits.iter().map(|it| it.map(|_| ())).collect();
        Self { name: Some(kind.name), traits }
    }

    pub fn ends(&self, name: &Name, own: &Trait<Side>) -> bool {
        let is_convex = matches!(own, Trait::StronglyConvex(_));
        self.name.is_none_or(|it| it == *name)
            && (self.traits.contains(&own.map(|_| ()))
                || (is_convex && self.traits.contains(&Trait::Convex)))
    }
}

/// The `f` of `f`, `f(x)` or `f : X \to Y`.
pub fn function(subject: &Side) -> Option<Term> {
    let pieces = subject.term.pieces();
    let is_argument_list = |it: &Term| Call::of(it).is_some() || it.is_separator(Separator::Colon);
    pieces.get(1).is_none_or(is_argument_list).then(|| pieces.first().cloned())?
}

/// "`f` is convex and `L`-smooth", "a convex function `f` with `L`-Lipschitz gradient", "`\nabla f` is
/// `L`-Lipschitz".
pub fn description(subject: &Side, before: &[Token], after: &[Token]) -> Option<Description> {
    let follows = |known| before.last().is_some_and(|it| it.is(known));
    let has_copula = after.first().is_some_and(|it| it.is("is be"));
    if let (Form::Nabla, [sign, operand]) = (subject.term.form(), subject.term.children()) {
        (sign.form() == Form::Mark(Mark::Nabla) && has_copula && !follows("of")).then_some(())?;
        let name = Name::of(&function(&subject.with(operand.clone()))?)?;
        return smooth(name, &after[1..], subject.place());
    }
    let predicate = match () {
        _ if follows("of") => None,
        _ if has_copula => Some(&after[1..]),
        _ => with_gradient(after).map(|_| after),
    };
    let said = predicate.map(adjectives).filter(|(_, rest)| !is_restricted(rest));
    let rest = with_gradient(after).map_or(after, |it| it.1);
    let called = noun_phrase(before).map(adjectives);
    let called = called.filter(|(_, unread)| unread.is_empty() && !is_restricted(rest));
    let is_further = predicate.is_some()
        && after[0].is("is has")
        && !follows("let")
        && called.as_ref().is_none_or(|it| it.0.is_empty());
    let traits: Vec<_> = said.into_iter().chain(called).flat_map(|it| it.0).collect();
    (!traits.is_empty() && Trait::are_compatible(&traits)).then_some(())?;
    let kind = FunctionKind::new(Name::of(&function(subject)?)?, traits, subject.place());
    Some(Description { kind, is_further })
}

/// "Its gradient is `L`-Lipschitz", at the formula that gives the constant.
pub fn of_its_gradient(
    owner: &FunctionKind,
    before: &[Token],
    constant: &Formula,
    after: &[Token],
) -> Option<Description> {
    let is_lead = |it: &[Token]| it[0].is("its") && it[1].is("gradient") && it[2].is("is be");
    let said = &before[before.windows(3).rposition(is_lead)? + 3..];
    said.iter().all(|it| it.word().is_some()).then_some(())?;
    let constant = Token::Math(constant);
    smooth(owner.name, &[said, &[constant], after].concat(), constant.subject()?.place())
}

/// The function whose gradient these tokens call Lipschitz.
fn smooth(name: Name, tokens: &[Token], place: Place) -> Option<Description> {
    let (constant, _) = with_constant(tokens, &["lipschitz"]).filter(|it| !is_restricted(it.1))?;
    let kind = FunctionKind::new(name, vec![Trait::Smooth(constant)], place);
    Some(Description { kind, is_further: true })
}

/// A trait's constant, and the tokens that follow.
type Constant<'t, 'o> = (Side, &'t [Token<'o>]);

/// "`L`-Lipschitz", or "Lipschitz continuous with constant `L`".
fn with_constant<'t, 'o>(tokens: &'t [Token<'o>], phrase: &[&str]) -> Option<Constant<'t, 'o>> {
    let leading = tokens.first()?.subject();
    let mut rest = &tokens[usize::from(leading.is_some())..];
    for known in phrase {
        rest = rest.split_first().filter(|it| it.0.is(known))?.1;
        rest = &rest[rest.iter().take_while(|it| it.is("continuous")).count()..];
    }
    if let Some(constant) = leading {
        return Some((constant.clone(), rest));
    }
    let rest = rest.split_first().filter(|it| it.0.is("with"))?.1;
    let nouns = rest.iter().take_while(|it| it.is("lipschitz constant parameter modulus")).count();
    let (constant, rest) = rest[nouns..].split_first().filter(|_| nouns > 0)?;
    Some((constant.subject()?.clone(), rest))
}

/// "With an `L`-Lipschitz gradient", "whose gradient is `L`-Lipschitz".
fn with_gradient<'t, 'o>(tokens: &'t [Token<'o>]) -> Option<Constant<'t, 'o>> {
    match tokens {
        [whose, noun, is, rest @ ..] if whose.is("whose") && noun.is("gradient") && is.is("is") => {
            with_constant(rest, &["lipschitz"])
        }
        [has, rest @ ..] if has.is("with has have having") => {
            let articles = rest.iter().take_while(|it| it.is("a an")).count();
            with_constant(&rest[articles..], &["lipschitz", "gradient*"])
        }
        _ => None,
    }
}

/// The words of "a … function" before a name, without the article.
fn noun_phrase<'t, 'o>(before: &'t [Token<'o>]) -> Option<&'t [Token<'o>]> {
    before.last().filter(|it| it.is("function"))?;
    let article = before.iter().rposition(|it| it.is(DETERMINERS) || it.is("let holds"));
    Some(&before[article.map_or(0, |at| at + 1)..])
}

/// The traits that the tokens start with, and what follows them.
fn adjectives<'t, 'o>(mut tokens: &'t [Token<'o>]) -> (Vec<Trait<Side>>, &'t [Token<'o>]) {
    let mut traits = Vec::new();
    loop {
        let with = |phrase| with_constant(tokens, phrase);
        let smooth = with_gradient(tokens).or(with(&["smooth"])).or(with(&["lipschitz", "smooth"]));
        let (found, rest) = match tokens {
            _ if let Some((constant, rest)) = smooth => (Some(Trait::Smooth(constant)), rest),
            _ if let Some((constant, rest)) = with(&["lipschitz"]) => {
                (Some(Trait::Lipschitz(constant)), rest)
            }
            _ if let Some((constant, rest)) = with(&["strongly", "convex"]) => {
                (Some(Trait::StronglyConvex(constant)), rest)
            }
            [word, rest @ ..] if word.is("convex") => (Some(Trait::Convex), rest),
            [word, rest @ ..] if word.is("concave") => (Some(Trait::Concave), rest),
            [word, rest @ ..] if word.is("increasing nondecreasing") => {
                (Some(Trait::Increasing), rest)
            }
            [word, rest @ ..] if word.is("decreasing nonincreasing") => {
                (Some(Trait::Decreasing), rest)
            }
            [word, rest @ ..] if word.is(NEUTRAL) => (None, rest),
            _ => return (traits, tokens),
        };
        traits.extend(found);
        tokens = rest;
    }
}

/// "`f` is not convex", "`f` need not be smooth", "a nonconvex function `f`".
pub fn denial(subject: &Side, before: &[Token], after: &[Token]) -> Option<Denial> {
    let predicate = after.split_first().filter(|it| it.0.is("is be need may")).map(|it| it.1);
    let mut traits = Vec::new();
    for phrase in predicate.into_iter().chain(noun_phrase(before)) {
        let plain = phrase.iter().filter_map(Token::word);
        let plain: Vec<_> = plain.filter(|it| !is_among(it, BEFORE_DENIED)).collect();
        let is_inside = |it: &&&str| {
            is_among(it, NEUTRAL)
                || is_among(it, "not no non but now possibly neither nor or strongly")
                || named(&[it.trim_start_matches("non")]).is_some()
        };
        let plain = &plain[..plain.iter().take_while(is_inside).count()];
        traits.extend((0..plain.len()).filter_map(|at| {
            match plain[at..] {
                ["not" | "no" | "non" | "neither" | "nor", ref rest @ ..] => named(rest),
                // Japanese denies the word before.
                [word, "not"] | [word, "function", "not"] => named(&plain[at.saturating_sub(1)..])
                    .filter(|it| *it == Trait::StronglyConvex(()))
                    .or_else(|| named(&[word])),
                // What is nondecreasing may well be constant.
                [word, ..] if !word.ends_with("creasing") => named(&[word.strip_prefix("non")?]),
                _ => None,
            }
        }));
    }
    let name = Some(Name::of(&function(subject)?)?);
    (!traits.is_empty()).then_some(Denial { name, traits })
}

/// The traits that words such as "we now drop convexity" take from whatever function had them.
pub fn withdrawal(withdrawals: &[Withdrawal]) -> Option<Denial> {
    let dropped = |it: &Withdrawal| {
        if let Withdrawal::Property(adjective) = it { named(adjective) } else { None }
    };
    let traits: Vec<_> = withdrawals.iter().filter_map(dropped).collect();
    (!traits.is_empty()).then_some(Denial { name: None, traits })
}

/// The trait that these words start with, as an adjective or as a noun.
pub fn named(words: &[&str]) -> Option<Trait<()>> {
    Some(match words {
        ["strongly", "convex", ..] | ["strong", "convexity", ..] => Trait::StronglyConvex(()),
        ["convex" | "convexity", ..] => Trait::Convex,
        ["concave" | "concavity", ..] => Trait::Concave,
        ["increasing", ..] => Trait::Increasing,
        ["decreasing", ..] => Trait::Decreasing,
        ["smooth" | "smoothness", ..] => Trait::Smooth(()),
        ["lipschitz" | "lipschitzness", ..] => Trait::Lipschitz(()),
        _ => return None,
    })
}
