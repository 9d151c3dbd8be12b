//! The directive that would settle an unchecked link: a hypothesis or kinds under which it was seen to
//! hold, or else `claim` if it was seen to fail.

use super::plan::Task;
use crate::alphabet::{Separator, Sign};
use crate::document::with_declared;
use crate::expr::{Claim, Domain, Id, Op, Relation, SymbolId, Trait};
use crate::finding::{Cause, Statement, Symbol};
use crate::infer::Scope;
use crate::infer::scope::FunctionKind;
use crate::lower::Reading;
use crate::probe::{Probe, Probed};
use crate::source::{list_entry, table_entry};
use crate::term::{Form, Name, Pieces, Side, Term, written};

/// A link with more scalars than this has too many orders between them to try.
const MOST_SCALARS: usize = 3;

enum Remedy {
    Assume(Term),
    /// A function, its kind, and the word that declares that.
    Function(Name, Trait<Side>, &'static str),
}

/// The directive's body.
pub fn of(task: &Task, cause: &Cause, symbols: &[Symbol], probe: &Probe) -> Option<String> {
    let (probed, fails_if_claimed) = (&task.explanation.probed, task.explanation.fails_if_claimed);
    let (hypothesis, lacks_definition) = match cause {
        Cause::Statement(Statement::Condition) => {
            (hypothesis(probed, !task.continues_chain, probe), false)
        }
        Cause::CloseCall { .. } => (hypothesis(probed, false, probe), false),
        Cause::Unstated { lost, new } => {
            (hypothesis(probed, false, probe), !lost.is_empty() || !new.is_empty())
        }
        Cause::OnlyScalars(names) => return scalars(probed, names, symbols, probe),
        _ => return None,
    };
    hypothesis.or_else(|| (fails_if_claimed && !lacks_definition).then(|| "claim".into()))
}

fn scalars(probed: &Probed, names: &[String], symbols: &[Symbol], probe: &Probe) -> Option<String> {
    let own = symbols.iter().filter(|it| names.contains(&it.name));
    let lines: Vec<_> =
        own.filter_map(|it| Some((it.declaration.clone()?.0, "real".to_owned()))).collect();
    let scope = with_declared(&probed.scope, &lines).filter(|_| !lines.is_empty())?;
    settles(probed, &scope, &mut probe.clone()).then(|| declaring(&lines))
}

fn declaring(lines: &[(String, String)]) -> String {
    let entries: Vec<_> = lines.iter().map(|(key, kind)| table_entry(key, kind)).collect();
    format!("symbols = {{ {} }}", entries.join(", "))
}

fn settles(Probed { link, .. }: &Probed, scope: &Scope, probe: &mut Probe) -> bool {
    probe.quick(link, scope).holds() && {
        let held = probe.verdict(link, scope);
        held.holds() && held.assumptions().is_empty() && !probe.vanishes(&held)
    }
}

/// A link that `may_be_condition` would only be restated by an equation or a range.
fn hypothesis(probed: &Probed, may_be_condition: bool, probe: &Probe) -> Option<String> {
    let reading =
        probed.reading().filter(|it| probed.fails() && it.premise.is_none() && !it.is_shifted)?;
    let remedies = match reading.claim.relation {
        relation if relation.is_order() && may_be_condition => function_kinds(reading),
        Relation::Equal if !may_be_condition => vanishing_terms(probed, reading, probe),
        relation if relation.is_order() => {
            [function_kinds(reading), ranges(probed, reading)].into_iter().flatten().collect()
        }
        _ => Vec::new(),
    };
    (!remedies.is_empty()).then_some(())?;
    let mut probe = probe.clone();
    let helps = |remedy: &Remedy| {
        remedy.added_to(probed).is_some_and(|scope| settles(probed, &scope, &mut probe))
    };
    Some(match remedies.into_iter().find(helps)? {
        Remedy::Assume(term) => list_entry("assume", &term.to_string()),
        Remedy::Function(name, _, word) => declaring(&[(format!(r"{name}(\cdot)"), word.into())]),
    })
}

impl Remedy {
    fn added_to(&self, Probed { link, scope, .. }: &Probed) -> Option<Scope> {
        let mut scope = scope.clone();
        match self {
            Self::Assume(term) => {
                let side = Side::built(&link.right.snippet, term);
                scope.assumed.push(side.clone());
                scope.vet(&side).is_none().then_some(())?;
            }
            Self::Function(name, kind, _) => {
                scope.function_kinds.push(FunctionKind::new(
                    *name,
                    vec![kind.clone()],
                    link.right.place(),
                ));
            }
        }
        Some(scope)
    }
}

/// That a term is zero, where it is all that parts the sides.
fn vanishing_terms(probed: &Probed, reading: &Reading, probe: &Probe) -> Vec<Remedy> {
    let (mut arena, sides) = (reading.arena.clone(), [reading.claim.left, reading.claim.right]);
    let mut remedies = Vec::new();
    for (at, written) in [&probed.link.left, &probed.link.right].into_iter().enumerate() {
        let terms = Some(&reading.terms[at]).filter(|it| it.len() > 1).into_iter().flatten();
        for (&(_, value), term) in
            terms.zip(written.term.terms()).filter(|it| it.0.0 == it.1.span())
        {
            let is_alike = arena.shape(value) == arena.shape(sides[at]);
            let rest = if is_alike { arena.sub(sides[at], value) } else { continue };
            // A single symbol that vanishes is a term that was lost.
            if arena.symbols_in(&[value]).len() > 1
                && probe.is_plausible(&arena, &Claim::new(rest, Relation::Equal, sides[1 - at]))
            {
                remedies.push(Remedy::Assume(Term::related(
                    [without_numbers(term), Term::number(0, term.span())],
                    Sign::Equal,
                )));
            }
        }
    }
    remedies
}

fn without_numbers(term: &Term) -> Term {
    let factors = term.signed().1.iter().skip_while(|it| it.is_number());
    Term::product(factors.cloned())
}

fn function_kinds(reading: &Reading) -> Vec<Remedy> {
    let (arena, mut remedies) = (&reading.arena, Vec::new());
    let nodes = arena.reachable(&[reading.claim.left, reading.claim.right]);
    let is_called = |symbol: SymbolId| {
        nodes.iter().any(|&id| matches!(arena.op(id), Op::Apply(call) if call.function == symbol && call.arguments.len() == 1))
    };
    let is_plain = |symbol| {
        arena.symbol(symbol).shape.is_scalar()
            && arena.given.classes.iter().all(|it| it.function != symbol)
    };
    for (name, _) in reading.guessed.iter().filter(|it| is_called(it.1) && is_plain(it.1)).take(2) {
        let kinds = [
            (Trait::Convex, "convex"),
            (Trait::Concave, "concave"),
            (Trait::Increasing, "increasing"),
            (Trait::Decreasing, "decreasing"),
        ];
        remedies.extend(kinds.map(|(kind, word)| Remedy::Function(*name, kind, word)));
    }
    remedies
}

/// The mildest first: signs, the unit interval, and an order between two scalars.
fn ranges(probed: &Probed, reading: &Reading) -> Vec<Remedy> {
    let (arena, link) = (&reading.arena, &probed.link);
    let nodes = arena.reachable(&[reading.claim.left, reading.claim.right]);
    let sides =
        [&link.left, &link.right].into_iter().chain(reading.definitions.iter().map(|it| &it.body));
    let heads: Vec<_> = sides.flat_map(|it| written::heads(&it.term)).collect();
    let names = || {
        heads.iter().flat_map(|head| {
            [
                written::without_power(head),
                Term::scripted(head.stem.term(head.span), head.sub, &head.sup.joined()),
            ]
        })
    };
    let scalar = |&id: &Id| match arena.op(id) {
        Op::Symbol(symbol, indices) if indices.is_empty() && arena.is_scalar(id) => {
            let symbol = Some(arena.symbol(*symbol))
                .filter(|it| matches!(it.domain, Domain::Real | Domain::Positive))?;
            let is_it =
                |term: &Term| Name::of(term).is_some_and(|it| it.to_string() == symbol.name);
            Some((names().find(is_it)?, symbol.domain))
        }
        _ => None,
    };
    let scalars: Vec<_> = nodes.iter().filter_map(scalar).collect();
    let [zero, one] = [0, 1].map(|it| Term::number(it, link.right.span));
    let related =
        |left: &Term, sign, right: &Term| Term::related([left.clone(), right.clone()], sign);
    let signed: Vec<_> =
        scalars.iter().filter(|it| it.1 == Domain::Real).map(|it| it.0.clone()).collect();
    let mut terms: Vec<_> =
        signed.iter().take(MOST_SCALARS).map(|it| related(it, Sign::Greater, &zero)).collect();
    if let [others @ .., last] = &signed[..]
        && !others.is_empty()
    {
        terms.push(Term::listed(others.iter().cloned().chain([related(
            last,
            Sign::Greater,
            &zero,
        )])));
    }
    // Between two symbols alone, an order would only restate the link.
    if scalars.len() <= MOST_SCALARS && nodes.len() > scalars.len() + 1 {
        let at_most =
            Term::leaf(Form::Separator(Separator::Relation(Sign::AtMost)), link.right.span);
        for (name, _) in &scalars {
            let between = [&zero, &at_most, name, &at_most, &one].map(Term::clone);
            terms.extend([
                Term::around(Form::Relations, between),
                related(name, Sign::AtLeast, &one),
            ]);
        }
        for (low, high) in scalars.iter().flat_map(|a| scalars.iter().map(move |b| (&a.0, &b.0))) {
            terms.extend((low != high).then(|| related(low, Sign::AtMost, high)));
        }
    }
    terms.into_iter().map(Remedy::Assume).collect()
}
