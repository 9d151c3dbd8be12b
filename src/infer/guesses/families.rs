//! Undeclared names with an index, such as `x_n` under a sum: members of a guessed family.

use crate::infer::guesses::guessed::Members;
use crate::infer::{ANY_INDEX, Env, Inference};
use crate::term::{Head, Name, Pieces, Term, scripts};

impl Inference {
    /// The head's name, its indices if it belongs to a family, and the rest of its superscript.
    pub fn member<'n>(&mut self, env: &Env, head: &Head<'n>) -> (Name, Vec<Term>, &'n [Term]) {
        let (sup, power) = head.sup.split_at(env.label_length(head));
        let raised = sup.raised().filter(|inside| self.is_index_like(env, inside));
        if self.mentions_bound_index(env, head.sub)
            || raised.is_some_and(|inside| self.mentions_bound_index(env, inside))
        {
            let parts = scripts::split_into(head.sub, 1)
                .filter(|_| {
                    head.sub.factors().len() == 1 || head.sub.factors().iter().any(Term::is_sign)
                })
                .unwrap_or_else(|| scripts::index_parts(head.sub));
            let parts = parts
                .iter()
                .map(|part| {
                    (!self.is_index_like(env, part) && !self.mentions_bound_index(env, part))
                        .then(|| part.label())
                })
                .collect();
            let family =
                Members { stem: head.stem, parts, sup: raised.is_none().then(|| sup.label()) };
            if !self.guessed.roles.families.contains(&family) {
                self.guessed.is_stale |= self.symbols.keys().any(|name| {
                    name.stem == head.stem && (!name.sub.is_empty() || !name.sup.is_empty())
                });
                self.guessed.roles.families.push(family);
            }
        }
        let fit = |family: &Members| {
            let mut indices = Vec::new();
            for (expected, part) in
                family.parts.iter().zip(scripts::split_into(head.sub, family.parts.len())?)
            {
                match expected {
                    Some(text) => (*text == part.label()).then_some(())?,
                    None => indices.push(Some(part).filter(|part| {
                        self.is_index_like(env, part)
                            || self.mentions_bound_index(env, part)
                            || (part.whole_number() == Some(0) && env.steps_back(&head.stem))
                    })?),
                }
            }
            match &family.sup {
                Some(text) => (*text == sup.label()).then_some(())?,
                None => indices.push(raised?.clone()),
            }
            let parts: Vec<_> =
                family.parts.iter().map(|part| part.as_deref().unwrap_or(ANY_INDEX)).collect();
            let sub =
                parts.join(if parts.iter().all(|part| part.len() == 1) { "" } else { "," }).into();
            Some((
                Name {
                    stem: head.stem,
                    sub,
                    sup: family.sup.unwrap_or_else(|| format!("({ANY_INDEX})").into()),
                },
                indices,
                power,
            ))
        };
        let families = self.guessed.roles.families.iter().filter(|family| family.stem == head.stem);
        families.filter_map(fit).next().unwrap_or_else(|| (head.name(sup), Vec::new(), power))
    }
}
