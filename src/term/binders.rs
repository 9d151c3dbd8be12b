//! Bound and free names, and substitution that keeps them apart.

use crate::alphabet::Separator;
use crate::term::{Form, Head, Name, Pieces, Stem, Term, Unread, ranges, words};

/// The first of some letters from a private area, which no author's name can be.
const FRESH: char = '\u{E003}';

/// A letter that none of the terms has.
pub fn fresh_letter(terms: &[Term]) -> Stem {
    (FRESH..).map(Stem::plain).find(|letter| !terms.mentions(letter)).unwrap_or(Stem::plain(FRESH))
}

impl Term {
    /// The names that this very node binds in its body, which is its last child.
    pub fn bound_names(&self) -> Vec<Name> {
        let introduced = |script: &Term| -> Vec<Name> {
            let items = script.split(Separator::Bar)[0].list().iter();
            items
                .filter_map(|item| {
                    Name::of(&item.split(Separator::Colon)[0].items(Form::Relations)[0])
                })
                .collect()
        };
        match (self.form(), self.children()) {
            (Form::Series, [operator, body]) => {
                match ranges::indices(operator, body, |_| ranges::is_unwritten(operator)) {
                    Some(indices) => indices.iter().map(|index| index.name).collect(),
                    None => introduced(operator.unscripted().1),
                }
            }
            (Form::Limit | Form::Optimum | Form::Opaque(Unread::Binder), [operator, _]) => {
                introduced(operator.unscripted().1)
            }
            (Form::Integral, [_, variable, _]) => introduced(variable),
            _ => Vec::new(),
        }
    }

    /// An integral without its limits, and the limits, which lie outside what it binds.
    fn apart_from_limits(&self) -> Option<[Term; 3]> {
        let (Form::Integral, [sign, variable, body]) = (self.form(), self.children()) else {
            return None;
        };
        let (Form::Scripted, [bare, from, to]) = (sign.form(), sign.children()) else {
            return None;
        };
        let names_variable = [from, to].iter().any(|it| it.form() == Form::Relations);
        (!to.is_empty() && !names_variable).then(|| {
            [self.with_children([bare, variable, body].map(Term::clone)), from.clone(), to.clone()]
        })
    }

    /// Each use of a name that nothing around it binds, in order, its scripts' names after it.
    pub fn free_names(&self) -> Vec<Head<'_>> {
        fn collect<'t>(term: &'t Term, bound: &mut Vec<Name>, free: &mut Vec<Head<'t>>) {
            let outer = bound.len();
            if let (Some(_), [sign, variable, body]) = (term.apart_from_limits(), term.children()) {
                collect(sign, bound, free);
                bound.extend(term.bound_names());
                [variable, body].into_iter().for_each(|part| collect(part, bound, free));
                return bound.truncate(outer);
            }
            bound.extend(term.bound_names());
            match Head::of(term).filter(|_| term.unscripted().0.stem().is_some()) {
                Some(head) if bound.contains(&head.name(head.sup)) => {}
                Some(head) => {
                    let is_builtin = head.stem.word().is_some_and(|it| {
                        words::prefix_function(it).is_some() || words::is_unread(it)
                    });
                    free.extend((!is_builtin && !bound.contains(&head.name(&[]))).then_some(head));
                    [head.sub]
                        .into_iter()
                        .chain(head.sup)
                        .for_each(|script| collect(script, bound, free));
                }
                None => term.children().iter().for_each(|child| collect(child, bound, free)),
            }
            bound.truncate(outer);
        }
        let mut free = Vec::new();
        collect(self, &mut Vec::new(), &mut free);
        free
    }

    /// Whether the letter stands in the term, outside all that binds it.
    pub fn has_free(&self, letter: &Stem) -> bool {
        if let Some(parts) = self.apart_from_limits() {
            return parts.iter().any(|part| part.has_free(letter));
        }
        self.mentions(letter)
            && (self.is_stem(letter)
                || (!self.bound_names().contains(&Name::bare(*letter))
                    && self.children().iter().any(|child| child.has_free(letter))))
    }

    /// With `value` for each free use of the letter. A bound name that `value` has too is renamed.
    pub fn substitute(&self, letter: &Stem, value: &Term) -> Term {
        if !self.mentions(letter) {
            return self.clone();
        }
        if self.is_stem(letter) {
            return value.placed_at(self.span());
        }
        if let Some(parts) = self.apart_from_limits() {
            let [integral, from, to] = parts.map(|part| part.substitute(letter, value));
            let sign = self.children()[0].with_children([integral.children()[0].clone(), from, to]);
            return integral.with_children([sign].iter().chain(&integral.children()[1..]).cloned());
        }
        let (mut term, bound) = (self.clone(), self.bound_names());
        if bound.contains(&Name::bare(*letter)) {
            return term;
        }
        for name in bound.iter().filter(|name| value.has_free(&name.stem)) {
            term = term.renamed(&name.stem, &fresh_letter(&[term.clone(), value.clone()]));
        }
        let is_compound = matches!(value.form(), Form::Sum | Form::Product);
        let children = term.children().iter().enumerate().map(|(at, child)| {
            let is_tight = match term.form() {
                Form::Product | Form::Factorial { .. } | Form::Apply => true,
                Form::Scripted => at == 0,
                _ => false,
            };
            let new = child.substitute(letter, value);
            if is_compound && is_tight && child.is_stem(letter) {
                new.bracketed(child.span())
            } else {
                new
            }
        });
        term.with_children(children)
    }

    /// With another letter in each place of one, bound or free.
    pub fn renamed(&self, old: &Stem, new: &Stem) -> Term {
        if self.is_stem(old) {
            new.term(self.span())
        } else {
            self.map(|child| child.renamed(old, new))
        }
    }
}
