//! Primes, dots and arguments on a defined name: `y''`, `\dot x(t)` and `y(0)`.

use crate::alphabet::{Delimiter, Mark};
use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso, Variable, gradient};
use crate::infer::entry::CallFit;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::nabla;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::symbols;
use crate::term::{Call, Form, Head, Name, Pieces, Term};

pub fn read(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let ((stem, dots), primes) = (head.stem.undotted(), head.sup.leading_primes());
    let (call, (marks, power)) = (Call::at(rest), head.sup.split_at(primes));
    let is_at_a_number = env.scope.is_open()
        && call.is_some_and(|it| {
            it.delimiter == Delimiter::Round && it.inside.whole_number().is_some()
        });
    let order = dots + primes;
    if order == 0 && !(is_at_a_number && power.is_empty()) {
        return None;
    }
    let own = head.name(marks);
    let is_own_name = order > 0
        && (env.local(&own).is_some() || env.scope.entries_of(&head.stem).any(|it| it.name == own));
    let plain = Head { stem, sup: &[], ..*head };
    let (entry, fit) = env
        .scope
        .resolve(&plain, call)
        .filter(|(entry, _)| !is_own_name && !env.is_unfolding(entry))?;
    if fit.call != CallFit::None {
        let prime = Term::leaf(Form::Mark(Mark::Prime), head.span);
        let sup: Vec<_> =
            std::iter::repeat_n(prime, dots).chain(head.sup.iter().cloned()).collect();
        return (dots > 0)
            .then(|| symbols::declared(env, out, &Head { sup: &sup, ..plain }, rest))?;
    }
    let transposes = env.opinion(&plain.name(&[])).map(|it| it.prime_transposes);
    if entry.definition().is_none() || (primes > 0 && transposes == Some(true)) {
        return None;
    }
    let mut value = symbols::declared(env, out, &plain, &mut &[][..])?.ok()?;
    let parameter = entry.arguments.as_ref().and_then(Name::of).map(|name| name.to_string());
    let names = parameter.iter().map(String::as_str).chain(["t"]).chain((dots == 0).then_some("x"));
    let variables = nabla::plain_variables(&out.infer.arena, value);
    let named =
        |name: &str| variables.iter().find(|it| out.infer.arena.symbol(it.symbol).name == name);
    let mut candidates = names.into_iter().filter_map(named);
    let usual = candidates.next()?;
    let rival = candidates.find(|it| *it != usual).filter(|_| parameter.is_none());
    let is_rival = |_: &&Variable| out.infer.choices.other("variable of a prime");
    let variable = rival.filter(is_rival).unwrap_or(usual).clone();
    let may_transpose = primes > 0 && transposes.is_none() && !out.infer.arena.is_scalar(value);
    (!may_transpose && variable.shape(&out.infer.arena).is_scalar()).then_some(())?;
    let name = &out.infer.arena.symbol(variable.symbol).name;
    out.infer.choices.say(format!("`{}` is a function of `{name}`", plain.name(&[])));
    let chosen = rival.map(|_| Proviso::Assumed(Assumption::PrimeDifferentiatesBy(name.clone())));
    value = out.infer.granted(Provided::new(value, chosen.filter(|_| primes > 0)));
    let call = call.filter(|it| it.holds_arguments() && !it.inside.has_separator());
    let mut rate = || {
        for _ in 0..order {
            let rate = gradient(&mut out.infer.arena, value, &variable);
            value = env.computed(rate, head.span)?;
        }
        if let Some(call) = call {
            let at = terms::scalar(env, out, call.inside)?;
            value = out.infer.arena.substitute_symbol(value, variable.symbol, at);
        }
        symbols::finish_call(env, out, Typed::new(value, head.span), power, call, rest)
    };
    Some(rate())
}
