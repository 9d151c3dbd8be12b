//! What the prose says that only an inequality needs: that a function is convex or smooth, where it
//! is least, what its subgradient is, and where a matrix has its eigenvalues.

use super::Facts;
use super::fact::{Fact, in_force};
use super::relations;
use super::vocabulary::DETERMINERS;
use super::voices::Voice;
use crate::alphabet::{Mark, Separator, Sign};
use crate::expr::Trait;
use crate::infer::Scope;
use crate::infer::scope::FunctionKind;
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach, Site};
use crate::term::{Call, Form, Name, Side, Stem, Term, written};

/// Formulas on each side of a name that are read with it.
const NEAR: usize = 6;

/// Words that may stand among the adjectives of a function, and change none of them.
const NEUTRAL: &str = "a an and both also strictly globally continuously twice differentiable \
    continuous closed proper real valued smooth monotone monotonically function functions";
/// After one of these the adjectives hold only somewhere, or only perhaps.
const RESTRICTING: &str = "on in over near around with at or if iff only when unless gradient* \
    subject among of for";
const MINIMISERS: &str = "minimiser minimizer";

#[derive(Clone, Debug)]
pub enum Property {
    Function(FunctionKind),
    Relation(Side),
}

/// A word of a sentence, or one of its formulas.
#[derive(Clone, Copy)]
enum Token<'o> {
    Word(&'o str),
    Math(&'o Formula),
}

impl<'o> Token<'o> {
    fn is(&self, known: &str) -> bool {
        matches!(self, Self::Word(word) if is_among(word, known))
    }

    /// What an inline formula starts with, as the `m` of `m > 0`.
    fn subject(&self) -> Option<&'o Side> {
        let Self::Math(formula) = self else { return None };
        formula.chains.first().filter(|_| !formula.math.display)?.sides.first()
    }

    fn name(&self) -> Option<&'o Side> {
        self.subject().filter(|it| written::lone_name(&it.term).is_some())
    }
}

/// The tokens of a formula's sentence before it, and after it.
fn around(outline: &Outline, at: usize) -> [Vec<Token<'_>>; 2] {
    let sentence = outline.sentence(at);
    let (mut before, mut after) = (Vec::new(), Vec::new());
    for formula in &outline.formulas[sentence.start.max(at.saturating_sub(NEAR))..=at] {
        before.extend(words(prose::last_sentence(&formula.prose)).map(Token::Word));
        before.push(Token::Math(formula));
    }
    before.pop();
    for next in at + 1..=sentence.end.min(at + NEAR) {
        let text = outline.prose_after(next - 1).split(['.', ';']).next().unwrap_or_default();
        after.extend(words(text).map(Token::Word));
        after.extend((next < sentence.end).then(|| Token::Math(&outline.formulas[next])));
    }
    [before, after]
}

pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<Property>> {
    let (mut facts, mut convex) = (Vec::new(), None::<(&Formula, Term)>);
    for (at, formula) in outline.formulas.iter().enumerate() {
        let Some(subject) = Token::Math(formula).subject() else { continue };
        let near = [formula.prose.as_str(), outline.prose_after(at), outline.prose_after(at + 1)];
        let cues = [
            "conv",
            "conc",
            "creas",
            "smooth",
            "lipschitz",
            "minim",
            "subgr",
            "eigenv",
            "definite",
            "凸",
        ];
        let has_cue = near.iter().any(|text| cues.iter().any(|cue| text.contains(cue)));
        let (mut found, mut voice) =
            (Vec::from_iter(member_of_subdifferential(formula)), voices[at]);
        if has_cue {
            let [before, after] = around(outline, at);
            if voice == Voice::Conditional && goes_on_supposing(&after) {
                voice = Voice::Supposed;
            }
            if let Some((function, kind)) =
                function_kind(subject, &before, &after, outline.prose_after(at))
            {
                let is_convex = kind
                    .traits
                    .iter()
                    .any(|it| matches!(it, Trait::Convex | Trait::StronglyConvex(_)));
                convex =
                    (is_convex && voices[at].affirms()).then_some((formula, function)).or(convex);
                found.push(Property::Function(kind));
            }
            let function =
                convex.as_ref().filter(|it| it.0.sentence + 2 >= formula.sentence).map(|it| &it.1);
            found.extend(function.and_then(|it| slope(it, subject, &before, &after)));
            found.extend(definiteness(formula, subject, &after));
            // This form has a negation of its own, which the formula's voice would take for a doubt.
            let bound = eigenvalue_bound(subject, &before, &after)
                .filter(|_| !matches!(voices[at], Voice::Denied | Voice::Excepted));
            let is_supposed = before.iter().any(|it| it.is("let suppose assume"));
            let voice = if is_supposed { Voice::Supposed } else { Voice::Conditional };
            let range = bound.as_ref().and_then(|_| range_of_bound(&after));
            facts
                .extend(bound.into_iter().chain(range).map(|it| fact(outline, formula, voice, it)));
        }
        let affirmed = found.into_iter().filter(|_| voices[at].affirms());
        facts.extend(affirmed.map(|it| fact(outline, formula, voice, it)));
    }
    facts
}

fn fact(outline: &Outline, formula: &Formula, voice: Voice, property: Property) -> Fact<Property> {
    let at = formula.at.formula;
    let (end, furthest) = match voice {
        _ if relations::is_hypothesis(outline, formula, voice) => (usize::MAX, Reach::Inside),
        Voice::Conditional => (relations::beside(outline, at), Reach::Inside),
        _ => (outline.section(at).end, Reach::Outer),
    };
    Fact::new(property, formula.at).within(at..end, furthest)
}

/// Whether a sentence ends by taking its own condition for granted: "… if A, and we assume that it does."
fn goes_on_supposing(rest: &[Token]) -> bool {
    let Some(at) = rest
        .windows(3)
        .position(|it| it[0].is("and which") && it[1].is("we") && it[2].is("assume suppose"))
    else {
        return false;
    };
    rest[at + 3..]
        .iter()
        .all(|it| it.is("from here now on henceforth throughout that it this is does holds so"))
}

/// "`f` is convex and `L`-smooth", "a convex function `f`". It comes with the function's name.
fn function_kind(
    subject: &Side,
    before: &[Token],
    after: &[Token],
    rest: &str,
) -> Option<(Term, FunctionKind)> {
    let function = subject.term.pieces().into_iter().next()?;
    let is_argument_list = |it: &Term| Call::of(it).is_some() || it.is_separator(Separator::Colon);
    subject.term.pieces().get(1).is_none_or(is_argument_list).then_some(())?;
    let predicate = after
        .split_first()
        .filter(|it| it.0.is("is be") && !before.last().is_some_and(|it| it.is("of")));
    let said = predicate.map(|it| adjectives(it.1)).filter(|(_, rest)| !is_restricted(rest));
    let article = before
        .iter()
        .rposition(|it| it.is(DETERMINERS))
        .filter(|_| before.last().is_some_and(|it| it.is("function")));
    let called = article
        .map(|at| adjectives(&before[at + 1..]))
        .filter(|(_, rest)| rest.is_empty() && !is_restricted(after));
    let mut traits: Vec<_> = said.into_iter().chain(called).flat_map(|it| it.0).collect();
    let clause = prose::first_clause(rest).trim_start();
    let is_said = ["は凸関数", "を凸関数", "が凸関数", "是凸函数", "为凸函数"]
        .iter()
        .any(|it| clause.starts_with(it));
    traits.extend(
        (is_said && !["ない", "なく", "かどうか"].iter().any(|it| clause.contains(it)))
            .then_some(Trait::Convex),
    );
    (!traits.is_empty() && Trait::are_compatible(&traits)).then_some(())?;
    let kind = FunctionKind::new(Name::of(&function)?, traits, subject.place());
    Some((function, kind))
}

/// The traits that the tokens start with, and what follows them.
fn adjectives<'t, 'o>(mut tokens: &'t [Token<'o>]) -> (Vec<Trait<Side>>, &'t [Token<'o>]) {
    let mut traits = Vec::new();
    loop {
        let is = |at: usize, known| tokens.get(at).is_some_and(|it| it.is(known));
        let constant = tokens.first().and_then(Token::subject).cloned();
        let (found, length) = match constant {
            Some(constant) if is(1, "smooth") => (Some(Trait::Smooth(constant)), 2),
            Some(constant) if is(1, "lipschitz") && is(2, "smooth") => {
                (Some(Trait::Smooth(constant)), 3)
            }
            Some(constant) if is(1, "lipschitz") => (Some(Trait::Lipschitz(constant)), 2),
            Some(constant) if is(1, "strongly") && is(2, "convex") => {
                (Some(Trait::StronglyConvex(constant)), 3)
            }
            _ if is(0, "convex") => (Some(Trait::Convex), 1),
            _ if is(0, "concave") => (Some(Trait::Concave), 1),
            _ if is(0, "increasing nondecreasing") => (Some(Trait::Increasing), 1),
            _ if is(0, "decreasing nonincreasing") => (Some(Trait::Decreasing), 1),
            _ if is(0, NEUTRAL) => (None, 1),
            _ => return (traits, tokens),
        };
        traits.extend(found);
        tokens = &tokens[length..];
    }
}

/// Whether these words narrow what was said just before them. "On `\mathbb{R}^d`" does not.
fn is_restricted(rest: &[Token]) -> bool {
    let is_space = |it: &Side| {
        it.term.unscripted().0.to_string() == r"\mathbb{R}" && it.term.unscripted().1.is_empty()
    };
    match rest {
        [first, set, ..] if first.is("on over") && set.subject().is_some_and(is_space) => false,
        [first, next, ..] if first.is("with") && next.is(DETERMINERS) => false,
        _ => rest.first().is_some_and(|it| it.is(RESTRICTING)),
    }
}

/// The gradient of a convex function at "a minimiser `x`", or as "a subgradient `g`" at a point.
fn slope(function: &Term, subject: &Side, before: &[Token], after: &[Token]) -> Option<Property> {
    written::lone_name(&subject.term)?;
    let is_function = |it: &Token| it.subject().is_some_and(|it| it.term == *function);
    let after = match after {
        [of, name, rest @ ..] if of.is("of") && is_function(name) => rest,
        _ => after,
    };
    let is_least = match before {
        [.., last] if last.is(MINIMISERS) => true,
        [.., its, minimum, at] => its.is("its") && minimum.is("minimum") && at.is("at"),
        _ => false,
    };
    if is_least && !is_restricted(after) {
        let zero = Term::number(0, subject.span);
        return Some(related(subject, [gradient(function, &subject.term), zero], Sign::Equal));
    }
    before
        .last()
        .filter(|it| it.is("subgradient") && !after.first().is_some_and(|it| it.is("of")))?;
    // "At the current point `x`".
    let point = [after, before].into_iter().find_map(|tokens| {
        let at = tokens.iter().position(|it| it.is("at"))?;
        tokens[at..].iter().take(5).find(|it| matches!(it, Token::Math(_)))?.name()
    })?;
    Some(related(subject, [subject.term.clone(), gradient(function, &point.term)], Sign::Equal))
}

/// `g \in \partial f(x)`.
fn member_of_subdifferential(formula: &Formula) -> Option<Property> {
    let (member, sign, set) = formula.chains.first()?.pairs().next()?;
    let [operator, operand] = set.term.children() else { return None };
    let is_set = sign == Sign::In
        && set.term.form() == Form::Nabla
        && operator.form() == Form::Mark(Mark::Partial);
    (is_set && written::is_call(operand)).then_some(())?;
    let gradient =
        Term::around(Form::Nabla, [Term::leaf(Form::Mark(Mark::Nabla), set.span), operand.clone()]);
    Some(related(member, [member.term.clone(), gradient], Sign::Equal))
}

fn gradient(function: &Term, point: &Term) -> Term {
    let value = Term::product([function.clone(), point.bracketed(point.span())]);
    Term::around(Form::Nabla, [Term::leaf(Form::Mark(Mark::Nabla), point.span()), value])
}

/// "`B - A` is positive semidefinite". Of one name, that is its kind.
fn definiteness(formula: &Formula, subject: &Side, after: &[Token]) -> Option<Property> {
    (subject.term.form() == Form::Sum && !formula.has_relation()).then_some(())?;
    let (sign, rest) = match after {
        [is, positive, rest @ ..] if is.is("is be") && positive.is("positive") => match rest {
            [semi, definite, rest @ ..] if semi.is("semi") && definite.is("definite") => {
                (Sign::SucceedsOrEqual, rest)
            }
            [word, rest @ ..] if word.is("semidefinite") => (Sign::SucceedsOrEqual, rest),
            [word, rest @ ..] if word.is("definite") => (Sign::Succeeds, rest),
            _ => return None,
        },
        _ => return None,
    };
    (!is_restricted(rest))
        .then(|| related(subject, [subject.term.clone(), Term::number(0, subject.span)], sign))
}

/// "No eigenvalue of `A` is smaller than `m`", "the eigenvalues of `A` are at most `L`".
fn eigenvalue_bound(subject: &Side, before: &[Token], after: &[Token]) -> Option<Property> {
    let ([.., quantifier, noun, of], [copula, first, second, bound, ..]) = (before, after) else {
        return None;
    };
    (noun.is("eigenvalue*") && of.is("of") && copula.is("is are")).then_some(())?;
    let (is_none, is_all) = (
        quantifier.is("no") && second.is("than"),
        quantifier.is("all the every each") && first.is("at"),
    );
    let sign = match () {
        _ if (is_none && first.is("smaller less")) || (is_all && second.is("least")) => {
            Sign::SucceedsOrEqual
        }
        _ if (is_none && first.is("larger greater")) || (is_all && second.is("most")) => {
            Sign::PrecedesOrEqual
        }
        _ => return None,
    };
    let bound = &bound.subject()?.term;
    let factor =
        if bound.form() == Form::Sum { bound.bracketed(bound.span()) } else { bound.clone() };
    let multiple = Term::product([factor, Stem::plain('I').term(subject.span)]);
    Some(related(subject, [subject.term.clone(), multiple], sign))
}

/// The `m > 0` of "… at least `m > 0`", which holds for as long as the bound does.
fn range_of_bound(after: &[Token]) -> Option<Property> {
    let Some(Token::Math(formula)) = after.get(3) else { return None };
    let (left, sign, right) = formula.chains.first()?.pairs().next()?;
    sign.is_order().then(|| related(left, [left.term.clone(), right.term.clone()], sign))
}

fn related(beside: &Side, sides: [Term; 2], sign: Sign) -> Property {
    Property::Relation(Side::built(&beside.snippet, &Term::related(sides, sign)))
}

impl Property {
    pub fn names(&self) -> Vec<Name> {
        match self {
            Self::Function(kind) => vec![kind.name],
            Self::Relation(side) => written::variables([side]),
        }
    }
}

impl Facts {
    /// Adds those in force to a scope. Of a function only the nearest description counts, and none
    /// if it is declared with a class or with values that are no scalars.
    pub fn add_properties(&self, site: Site, scope: &mut Scope) {
        /// Each is read with the link, for every reading that is tried.
        const MOST: usize = 6;
        for (fact, _) in in_force(&self.properties, &self.outline, site).take(MOST) {
            match &fact.content {
                Property::Function(kind) => {
                    let is_known = scope.kind_of(&kind.name).is_some_and(|it| !it.sizes.is_empty())
                        || scope.function_kinds.iter().any(|it| it.name == kind.name);
                    scope.function_kinds.extend((!is_known).then(|| kind.clone()));
                }
                Property::Relation(side) => scope.assumed.push(side.clone()),
            }
        }
    }
}
