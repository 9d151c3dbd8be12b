//! What the prose says of functions and orders: that a function is convex or smooth, where it
//! is least, what its subgradient is, and where a matrix has its eigenvalues.

use super::Facts;
use super::fact::{Fact, nearest};
use super::kinds::{self, Kind, weight};
use super::tokens::{Token, around, is_restricted, is_whole_space};
use super::traits::{self, Denial, Description};
use super::voices::Voice;
use super::{relations, withdrawals};
use crate::alphabet::{Mark, Sign};
use crate::expr::Trait;
use crate::infer::scope::FunctionKind;
use crate::infer::{Class, Scope};
use crate::outline::{Formula, Outline, Reach, Site};
use crate::term::{Call, Form, Name, Side, Stem, Term, written};

/// Prose without one of these gives no property.
const CUES: &str = "conv conc creas smooth lipschitz minim subgr eigenv definite \
    凸 凹 滑 リプシッツ 利普希茨 単調 单调 最小 极小";
const MINIMISERS: &str = "minimiser minimizer";

#[derive(Clone, Debug)]
pub enum Property {
    Function(Description),
    Denial(Denial),
    Relation(Side),
}

pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<Property>> {
    let (mut facts, mut convex) = (Vec::new(), None::<(&Formula, Term)>);
    let mut last_described = None::<(usize, FunctionKind)>;
    for (at, formula) in outline.formulas.iter().enumerate() {
        let withdrawal =
            traits::withdrawal(&withdrawals::in_prose(&formula.prose)).map(Property::Denial);
        facts.extend(withdrawal.map(|it| fact(outline, formula, Voice::Affirmed, it)));
        let Some(subject) = Token::Math(formula).subject() else { continue };
        let near = [formula.prose.as_str(), outline.prose_after(at), outline.prose_after(at + 1)];
        let has_cue = near.iter().any(|text| CUES.split(' ').any(|cue| text.contains(cue)));
        let (mut found, mut voice) =
            (Vec::from_iter(member_of_subdifferential(formula)), voices[at]);
        let function = convex
            .as_ref()
            .filter(|it| it.0.sentence + 2 >= formula.sentence)
            .map(|it| it.1.clone());
        found.extend(function.as_ref().and_then(|it| least_point(it, formula)));
        if has_cue {
            let [before, after] = around(outline, at);
            if voice == Voice::Conditional && goes_on_supposing(&after) {
                voice = Voice::Supposed;
            }
            let described = traits::description(subject, &before, &after);
            // "Its" is the function whose description has just ended.
            let owner = last_described.as_ref().filter(|it| {
                it.0 + 1 + it.1.traits.iter().filter_map(Trait::constant).count() >= at
            });
            let smooth =
                owner.and_then(|it| traits::of_its_gradient(&it.1, &before, formula, &after));
            found.extend(smooth.map(Property::Function));
            last_described = described.as_ref().map(|it| (at, it.kind.clone())).or(last_described);
            let denial = match &described {
                Some(it) if voice == Voice::Denied => Some(Denial::of(&it.kind)),
                _ => traits::denial(subject, &before, &after),
            };
            facts.extend(denial.map(|it| fact(outline, formula, voice, Property::Denial(it))));
            if let Some((described, function)) = described.zip(traits::function(subject)) {
                let is_convex = (described.kind.traits.iter())
                    .any(|it| matches!(it, Trait::Convex | Trait::StronglyConvex(_)));
                convex =
                    (is_convex && voices[at].affirms()).then_some((formula, function)).or(convex);
                found.push(Property::Function(described));
            }
            found.extend(function.and_then(|it| slope(&it, subject, &before, &after)));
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

/// The gradient of a convex function at "a minimiser `x`", or as "a subgradient `g`" at a point.
fn slope(function: &Term, subject: &Side, before: &[Token], after: &[Token]) -> Option<Property> {
    written::lone_name(&subject.term)?;
    let is_function = |it: &Token| it.subject().is_some_and(|it| it.term == *function);
    // "Let `x` be its minimiser" says the same as "its minimiser `x`".
    let noun = after.iter().take(4).position(|it| !it.is("is be a the its global unique"));
    let is_predicate = after.first().is_some_and(|it| it.is("is be"))
        && !before.last().is_some_and(|it| it.is("of"));
    let (before, after) = match noun.filter(|it| is_predicate && after[*it].is(MINIMISERS)) {
        Some(noun) => after.split_at(noun + 1),
        None => (before, after),
    };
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

/// `x^* = \arg\min_x f(x)`, over the whole space.
fn least_point(function: &Term, formula: &Formula) -> Option<Property> {
    let (point, sign, optimum) = formula.chains.first()?.pairs().next()?;
    let (Form::Optimum, [operator, objective]) = (optimum.term.form(), optimum.term.children())
    else {
        return None;
    };
    let over = operator.unscripted().1;
    let variable =
        over.sides_of(Sign::In).filter(|it| is_whole_space(it.1)).map_or(over, |it| it.0);
    let [name, bracket] = objective.factors() else { return None };
    let is_least = operator.word() == Some("argmin")
        && matches!(sign, Sign::Equal | Sign::Defines | Sign::In)
        && Name::of(variable).and(written::lone_name(&point.term)).is_some()
        && (name, Call::of(bracket)?.inside) == (function, variable);
    let zero = Term::number(0, point.span);
    is_least.then(|| related(point, [gradient(function, &point.term), zero], Sign::Equal))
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
    pub fn traits(&self) -> Vec<Trait<()>> {
        let Self::Function(described) = self else { return Vec::new() };
        described.kind.traits.iter().map(|it| it.map(|_| ())).collect()
    }

    pub fn names(&self) -> Vec<Name> {
        match self {
            Self::Function(described) => vec![described.kind.name],
            Self::Denial(denial) => Vec::from_iter(denial.name),
            Self::Relation(side) => written::variables([side]),
        }
    }
}

/// The `L` of "`L`-smooth" is a scalar.
pub(super) fn constants(fact: &Fact<Property>) -> Vec<Fact<Kind>> {
    let Property::Function(Description { kind, .. }) = &fact.content else { return Vec::new() };
    let names = written::variables(kind.traits.iter().filter_map(Trait::constant));
    let scalar =
        |name| Fact::kind(name, fact.at, weight::STATED, kinds::Property::Is(Class::Scalar));
    names.into_iter().map(scalar).collect()
}

impl Facts {
    /// Adds those in force to a scope. A function has what was said since it was introduced, and not
    /// denied since. What is declared of it comes first.
    pub fn add_properties(&self, site: Site, scope: &mut Scope) {
        let (mut denials, mut functions) = (Vec::new(), Vec::<Description>::new());
        for fact in nearest(&self.properties, &self.outline, site) {
            let Description { kind, is_further } = match &fact.content {
                Property::Function(described) => described,
                Property::Denial(denial) => {
                    denials.push(denial);
                    continue;
                }
                Property::Relation(side) => {
                    scope.assumed.push(side.clone());
                    continue;
                }
            };
            let mut traits = kind.traits.clone();
            traits.retain(|it| !denials.iter().any(|denial| denial.ends(&kind.name, it)));
            match functions.iter_mut().find(|it| it.kind.name == kind.name) {
                None => {
                    let kind = FunctionKind::new(kind.name, traits, kind.place.clone());
                    functions.push(Description { kind, is_further: *is_further });
                }
                Some(later) if later.is_further => later.extend_back(traits, *is_further),
                Some(_) => {}
            }
        }
        for Description { kind, .. } in functions {
            let is_scalar = scope.kind_of(&kind.name).is_none_or(|it| it.sizes.is_empty());
            let declared = scope.function_kinds.iter_mut().find(|it| it.name == kind.name);
            match declared {
                Some(declared) => {
                    let mut both = Description { kind: declared.clone(), is_further: true };
                    both.extend_back(kind.traits, false);
                    *declared = both.kind;
                }
                None if kind.traits.is_empty() || !is_scalar => {}
                None => scope.function_kinds.push(kind),
            }
        }
    }
}
