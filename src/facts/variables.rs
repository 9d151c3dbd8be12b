//! What the text says that a letter varies with. A derivative may not take it for a constant.

use super::fact::Fact;
use super::natures::listed;
use super::voices::Voice;
use crate::alphabet::Sign;
use crate::outline::{Formula, Outline, Reach};
use crate::term::{Call, Name, Stem, written};

/// The words between "`y`" and "`x`", without "is a" and the like.
const LINKS: &[&str] = &["function of", "functions of", "depends on", "depend on", "varies with"];
const LEADS: &[&str] = &["is", "are", "be", "a", "some", "both", "differentiable", "smooth"];

/// Each letter with one that it is a function of.
pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<(Stem, Stem)>> {
    let is_joined = |a: &Formula, b: &Formula| !a.math.display && b.is_joined();
    let groups: Vec<_> = outline.formulas.chunk_by(is_joined).collect();
    let names = |group: &[Formula]| group.iter().flat_map(listed).collect::<Vec<_>>();
    let mut found = Vec::<Fact<(Stem, Stem)>>::new();
    for (at, group) in groups.iter().enumerate() {
        let mut pairs: Vec<_> = group.iter().flat_map(as_written).collect();
        if let Some(next) = groups.get(at + 1).filter(|it| says_function_of(&it[0].prose)) {
            let variables = names(next);
            let of_each = |name| variables.iter().map(move |&variable| (name, variable));
            pairs.extend(names(group).into_iter().flat_map(of_each));
        }
        let place = group[0].at;
        let formulas = place.formula..outline.section(place.formula).end;
        let fact =
            |pair: (Stem, Stem)| Fact::new(pair, place).within(formulas.clone(), Reach::Closed);
        found
            .extend(pairs.into_iter().filter(|_| voices[place.formula] != Voice::Denied).map(fact));
    }
    found
}

fn says_function_of(prose: &str) -> bool {
    let words: Vec<_> = prose.split_whitespace().skip_while(|it| LEADS.contains(it)).collect();
    LINKS.contains(&words.join(" ").as_str())
}

/// Of `y = y(x)` and `z = f(x, y)`.
fn as_written(formula: &Formula) -> Vec<(Stem, Stem)> {
    let pairs = formula.chains.iter().flat_map(|chain| chain.pairs());
    let of_link = pairs.filter_map(|(left, sign, right)| {
        let ([function, bracket], Sign::Equal) = (right.term.factors(), sign) else { return None };
        let (name, call) = (written::lone_name(&left.term)?, Call::of(bracket)?);
        Name::of(function).filter(|_| call.holds_arguments() && call.sup.is_empty())?;
        let arguments =
            call.arguments().into_iter().map(|it| Some((name.stem, Name::of(it)?.stem)));
        arguments.collect::<Option<Vec<_>>>()
    });
    of_link.flatten().filter(|(name, variable)| name != variable).collect()
}
