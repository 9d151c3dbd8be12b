//! Which names each notation binds, and which of its parts lie outside it.

use crate::alphabet::{Delimiter, Separator, Sign};
use crate::term::assumed::after_for_all;
use crate::term::{Call, Form, Head, Name, Term, Unread, ranges, statistics, words};

/// What one node binds in its children.
pub(super) struct Binder<'t> {
    pub names: Vec<Name>,
    /// The child that it acts on, if the names are introduced in others.
    pub body: Option<&'t Term>,
    /// The parts of those others in which the names mean what they did before: limits and points.
    pub outside: Vec<&'t Term>,
}

impl Term {
    /// The names that this very node binds. Those of an expectation are [`averaged_names`].
    pub fn bound_names(&self) -> Vec<Name> {
        Binder::of(self).map(|it| it.names).unwrap_or_default()
    }
}

impl<'t> Binder<'t> {
    pub fn of(term: &'t Term) -> Option<Self> {
        let (names, body, outside) = match (term.form(), term.children()) {
            (Form::Series, [operator, body]) => {
                let names =
                    match ranges::indices(operator, body, |_| ranges::is_unwritten(operator)) {
                        Some(indices) => indices.iter().map(|index| index.name).collect(),
                        None => introduced(operator.unscripted().1),
                    };
                (names, Some(body), limits(operator))
            }
            (Form::Limit | Form::Optimum | Form::Opaque(Unread::Binder), [operator, body]) => {
                (introduced(operator.unscripted().1), Some(body), limits(operator))
            }
            (Form::Integral, [sign, variable, body]) => {
                let mut outside = limits(sign);
                if let [_, from, to] = sign.children()
                    && !to.is_empty()
                {
                    outside.push(value_of(from).unwrap_or(from));
                }
                (introduced(variable), Some(body), outside)
            }
            (Form::Evaluated, [body, sub, sup]) => return Self::at_points(body, sub, sup),
            (Form::Scripted, [base, sub, sup]) if matches!(base.form(), Form::Bracket(_)) => {
                return Self::at_points(base, sub, sup);
            }
            (Form::Bracket(Delimiter::Curly), [inside]) => (of_set(inside), None, Vec::new()),
            (Form::List(_), _) => (quantified(term), None, Vec::new()),
            _ => return None,
        };
        (!names.is_empty()).then_some(Self { names, body, outside })
    }

    /// `f|_{x = a}`, `[F]_{x = a}^b`, a family `(a_i)_{i \in I}` or a mean `\langle f \rangle_{x \sim p}`.
    /// All the names are set at once, so `x = y, y = x` swaps them.
    fn at_points(body: &'t Term, sub: &'t Term, sup: &'t Term) -> Option<Self> {
        let (mut names, mut outside) = (drawn(sub), Vec::new());
        for place in sub.list().iter().chain([sup]).filter(|it| !it.is_empty()) {
            // `T = const` holds a name still.
            let value = value_of(place).filter(|it| !it.word().is_some_and(words::is_constant));
            if value.is_some() {
                let new = declared(place).into_iter().filter(|it| !names.contains(it));
                names.extend(new.collect::<Vec<_>>());
            }
            outside.extend(value.or((!place.has_relation()).then_some(place)));
        }
        (!names.is_empty()).then_some(Self { names, body: Some(body), outside })
    }
}

/// The names that the first factor binds as `E_{x \sim p}` or `E_{q(z)}` does, with the count of the
/// factors in which it does, its own included.
pub(super) fn averaged_names(factors: &[Term]) -> Option<(Vec<Name>, usize)> {
    let (first, rest) = factors.split_first()?;
    let head = Head::of(first).filter(|head| !head.sub.is_empty())?;
    let names = match statistics::probability_at(head.sub.factors()) {
        Some((_, law)) if statistics::is_expectation(&head) => {
            law.subjects().iter().flat_map(declared).collect()
        }
        _ => drawn(head.sub),
    };
    (!names.is_empty()).then_some(())?;
    // Without a bracket it reaches up to the next expectation that does not follow another at once.
    let run = 1 + rest.iter().take_while(|it| statistics::is_moment(it)).count();
    let end = match Call::at(&factors[run..]) {
        Some(_) => Some(run + 1),
        None => (run..factors.len()).find(|&at| statistics::is_moment(&factors[at])),
    };
    Some((names, end.unwrap_or(factors.len())))
}

/// The names before each `\sim` of a subscript.
fn drawn(sub: &Term) -> Vec<Name> {
    let clauses = sub.split(Separator::Bar)[0].list();
    let last = clauses.iter().rposition(|it| it.sides_of(Sign::Distributed).is_some());
    last.map_or(Vec::new(), |last| clauses[..=last].iter().flat_map(declared).collect())
}

/// The names that a script lists before its conditions.
fn introduced(script: &Term) -> Vec<Name> {
    let items = script.split(Separator::Bar)[0].list().iter();
    items.flat_map(|item| declared(&item.split(Separator::Colon)[0])).collect()
}

/// The `x` of `x`, `x \in A`, `(x, y) \to 0`, `\|x\| \le 1` or `0 < x < 1`.
fn declared(clause: &Term) -> Vec<Name> {
    let subject = match clause.items(Form::Relations) {
        [_, sign, middle, _, _] if sign.relation_sign().is_some_and(|it| it.is_order()) => middle,
        sides => &sides[0],
    };
    match (Name::of(subject), subject.unscripted().0) {
        (Some(name), _) => vec![name],
        (None, base) if matches!(base.form(), Form::Bracket(_)) => {
            base.children()[0].list().iter().filter_map(Name::of).collect()
        }
        _ => Vec::new(),
    }
}

/// The `a` of `x = a`, `x \in a` or `x \to a`.
fn value_of(clause: &Term) -> Option<&Term> {
    [Sign::Equal, Sign::In, Sign::NotIn, Sign::To]
        .into_iter()
        .find_map(|sign| Some(clause.sides_of(sign)?.1))
}

/// The upper limit, and the value in the first clause: a later one may speak of the earlier names.
fn limits(operator: &Term) -> Vec<&Term> {
    let (Form::Scripted, [_, sub, sup]) = (operator.form(), operator.children()) else {
        return Vec::new();
    };
    let first = clauses(sub).into_iter().find(|it| it.form() == Form::Relations);
    first.and_then(value_of).into_iter().chain([value_of(sup).unwrap_or(sup)]).collect()
}

/// The items between separators of any sort.
fn clauses(term: &Term) -> Vec<&Term> {
    match term.form() {
        Form::List(_) => term.children().iter().flat_map(clauses).collect(),
        _ => vec![term],
    }
}

/// Those of `\{x \in A : x > 0\}` or `\{f(x) \mid x \in A\}`.
fn of_set(inside: &Term) -> Vec<Name> {
    let is_parted = |it: &Term| matches!(it.form(), Form::List(Separator::Bar | Separator::Colon));
    if !inside.has_relation() || !inside.list().first().is_some_and(is_parted) {
        return Vec::new();
    }
    let clauses = clauses(inside);
    let (member, conditions) = (clauses[0], &clauses[1..]);
    let is_plain = |it: &Term| Head::of(it).is_some_and(|head| head.is_bare());
    let is_pattern = member.sides_of(Sign::In).is_some()
        || member.inside(Delimiter::Round).unwrap_or(member).list().iter().all(is_plain);
    if is_pattern {
        return declared(member);
    }
    let ranges = conditions.iter().flat_map(|it| declared(it).into_iter().zip([it.has_relation()]));
    let is_used = |name: &Name| member.mentions(&name.stem);
    ranges.filter(|(name, is_ranged)| *is_ranged && is_used(name)).map(|it| it.0).collect()
}

/// Those of `\forall u, v: …`.
fn quantified(list: &Term) -> Vec<Name> {
    let (mut names, mut is_listing) = (Vec::new(), false);
    for item in list.list() {
        let parts = item.split(Separator::Colon);
        let subject = &parts[0].items(Form::Relations)[0];
        match after_for_all(subject) {
            Some(subject) => names.extend(declared(&subject)),
            None if is_listing && (parts.len() > 1 || !item.has_relation()) => {
                names.extend(declared(subject));
            }
            None if names.is_empty() => break,
            None => {
                is_listing = false;
                continue;
            }
        }
        is_listing = parts.len() == 1;
    }
    names
}
