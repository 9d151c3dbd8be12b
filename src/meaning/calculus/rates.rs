//! Primes, dots and arguments on a defined name: `y''`, `\dot x(t)` and `y(0)`.

use crate::calculus::{Variable, gradient};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::holds_arguments;
use crate::meaning::names::entry::CallFit;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Delimiter, Kind, Mark, Node, Row};

pub fn read(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    let ((stem, dots), primes) = (head.stem.undotted(), rows::leading_primes(head.sup));
    let (call, (marks, power)) = (Call::at(rest), head.sup.split_at(primes));
    let is_at_a_number = reader.scope.is_open()
        && call.is_some_and(|it| {
            it.delimiter == Delimiter::Round && rows::whole_number(it.inside).is_some()
        });
    let order = dots + primes;
    if order == 0 && !(is_at_a_number && power.is_empty()) {
        return None;
    }
    let own = head.name(marks);
    let is_own_name = order > 0
        && (reader.local(&own).is_some()
            || reader.scope.entries_of(&head.stem).any(|it| it.name == own));
    let plain = Head { stem, sup: &[], ..head.clone() };
    let (entry, fit) = reader
        .scope
        .resolve(&plain, call)
        .filter(|(entry, _)| !is_own_name && !reader.is_unfolding(entry))?;
    if fit.call != CallFit::None {
        let prime = Node { kind: Kind::Mark(Mark::Prime), span: head.span };
        let sup: Row = std::iter::repeat_n(prime, dots).chain(head.sup.iter().cloned()).collect();
        return (dots > 0).then(|| reader.declared(&Head { sup: &sup, ..plain }, rest))?;
    }
    let transposes = reader.scope.guesser.as_ref().map(|it| it.prime_transposes(&plain.name(&[])));
    if entry.definition().is_none() || (primes > 0 && transposes == Some(true)) {
        return None;
    }
    let mut value = reader.declared(&plain, &mut &[][..])?.ok()?;
    let parameter = entry.arguments.as_deref().and_then(Name::of).map(|name| name.to_string());
    let names = parameter.iter().map(String::as_str).chain(["t"]).chain((dots == 0).then_some("x"));
    let variables = reader.plain_variables(value);
    let named =
        |name: &str| variables.iter().find(|it| reader.arena.symbol(it.symbol).name == name);
    let variable: Variable = names.into_iter().find_map(named)?.clone();
    let may_transpose = primes > 0 && transposes.is_none() && !reader.arena.is_scalar(value);
    (!may_transpose && variable.shape(&reader.arena).is_scalar()).then_some(())?;
    let name = &reader.arena.symbol(variable.symbol).name;
    reader.choices.say(format!("`{}` is a function of `{name}`", plain.name(&[])));
    let call = call.filter(|it| holds_arguments(it) && !rows::has_separator(it.inside));
    let mut rate = || {
        for _ in 0..order {
            let rate = gradient(&mut reader.arena, value, &variable);
            value = reader.computed(rate, head.span)?;
        }
        if let Some(call) = call {
            let at = reader.scalar(call.inside)?;
            value = reader.arena.substitute_symbol(value, variable.symbol, at);
        }
        reader.finish_call(Typed::new(value, head.span), power, call, rest)
    };
    Some(rate())
}
