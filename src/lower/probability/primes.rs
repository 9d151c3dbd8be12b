//! `x'` in a density: another value of `x`, or a variable of its own as in `p(x' | x)`.

use crate::alphabet::Mark;
use crate::assumption::Assumption;
use crate::infer::{Env, Inference};
use crate::lower::analysis::variable::key_of;
use crate::term::{Call, Form, Head, Pieces, Term, statistics};

fn count(name: &Term) -> usize {
    Head::of(name).map_or(0, |head| head.sup.leading_primes())
}

/// The name with so many primes in place of its own.
pub fn with(name: &Term, primes: usize) -> Term {
    let Some(head) = Head::of(name).filter(|head| head.sup.len() == count(name)) else {
        return name.clone();
    };
    let marks = vec![Term::leaf(Form::Mark(Mark::Prime), head.span); primes];
    Term::scripted(head.stem.term(head.span), head.sub, &marks.joined())
}

/// The primes of the variable that an argument is a value of. `given` is its condition, if the
/// argument stands before the bar.
pub fn of_variable(env: &Env, infer: &mut Inference, name: &Term, given: Option<&[Term]>) -> usize {
    let key = key_of(name);
    let counts = |items: Vec<&Term>| -> Vec<_> {
        let names = items.into_iter().map(|it| statistics::split_event(it).0);
        names.filter(|it| key_of(it) == key).map(count).collect()
    };
    let (mut is_beside_itself, mut steps) = (false, Vec::new());
    let mut note = |tail: &[Term]| {
        let Some(call) = Call::at(&tail[1..]) else { return };
        if call.is_conditional() || statistics::probability_at(tail).is_some() {
            let (own, given) =
                (counts(call.subjects().iter().collect()), counts(call.conditions()));
            is_beside_itself |= own.len() + given.len() > 1;
            steps.extend(own.iter().flat_map(|&to| given.iter().map(move |&from| (from, to))));
        }
    };
    env.link.scan(&mut note);
    let bodies = env.unfolding.iter().filter_map(|entry| entry.definition());
    bodies.for_each(|it| it.body.term.each_tail(&mut note));
    let is_reversed = steps.iter().any(|&(from, to)| from != to && steps.contains(&(to, from)));
    if !is_reversed {
        return if is_beside_itself { count(name) } else { 0 };
    }
    // `p(x | x')` beside `p(x' | x)` is the same kernel. By Bayes' rule any would be in balance.
    if env.scope.is_open() && infer.choices.other("reversed kernels") {
        infer.assume(Assumption::NoCommonKernel(key.to_string()));
        return count(name);
    }
    infer.doubt(format!("`{key}` and `{key}'` may have one joint distribution"));
    usize::from(given.is_some_and(|given| !counts(given.iter().collect()).is_empty()))
}
