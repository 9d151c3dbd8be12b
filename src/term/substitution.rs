//! Free names, and substitution that captures none. One walk knows what is bound where.

use std::cell::Cell;

use crate::alphabet::{Delimiter, Letter, Mark};
use crate::term::binders::{self, Binder};
use crate::term::{Form, Head, Name, Pieces, Stem, Term, words};

/// The first of some letters from a private area, which no author's name can be.
const FRESH: char = '\u{E003}';

/// A letter that none of the terms has.
pub fn fresh_letter(terms: &[Term]) -> Stem {
    (FRESH..).map(Stem::plain).find(|letter| !terms.mentions(letter)).unwrap_or(Stem::plain(FRESH))
}

/// Whether the letter stands among the factors, with any scripts, outside all that binds it.
pub fn is_free_among(factors: &[Term], letter: &Stem) -> bool {
    let is_found = Cell::new(false);
    let enters =
        |term: &Term| !is_found.get() && letter.letter().is_some_and(|it| term.may_have(it.symbol));
    let mut free = |head: Head, bound: &[Bound]| {
        let is_hidden = bound.iter().any(|it| it.name == Name::bare(*letter));
        is_found.set(is_found.get() || (head.stem == *letter && !is_hidden));
        None
    };
    let (mut walk, mut rest) = (Walk::new(&enters, &|_| None, &mut free), factors);
    while let Some(at) = rest.iter().position(enters).filter(|_| !is_found.get()) {
        let length = binders::averaged_names(&rest[at..]).map_or(1, |(_, length)| length);
        walk.factors(&rest[at..at + length]);
        rest = &rest[at + length..];
    }
    is_found.get()
}

impl Term {
    /// Each use of a name that nothing around it binds, in order, its scripts' names after it.
    pub fn free_names(&self) -> Vec<Head<'_>> {
        let mut names = Vec::new();
        let is_builtin = |word| words::prefix_function(word).is_some() || words::is_unread(word);
        let mut free = |head, _: &[Bound]| {
            names.push(head);
            None
        };
        Walk::new(&|_| true, &|_| None, &mut free).term(self, false);
        names.retain(|head| !head.stem.word().is_some_and(is_builtin));
        names
    }

    pub fn has_free(&self, letter: &Stem) -> bool {
        is_free_among(std::slice::from_ref(self), letter)
    }

    /// With `value` for each free use of the letter, which `k_B` and `k'` are not. A bound name that
    /// is free in `value` gets another letter.
    pub fn substitute(&self, letter: &Stem, value: &Term) -> Term {
        let Some(symbol) = letter.letter().map(|it| it.symbol).filter(|&it| self.may_have(it))
        else {
            return self.clone();
        };
        let brought = value.free_names();
        let rename = |bound: &Bound| {
            let first = brought.iter().position(|head| head.stem == bound.name.stem)?;
            brought.iter().any(|head| bound.covers(head)).then_some(())?;
            let own = bound.name.stem.letter()?;
            let is_fresh = |it: &Stem| !self.mentions(it) && !value.mentions(it);
            (FRESH..)
                .map(|symbol| Stem::Letter(Letter { symbol, ..*own }))
                .filter(is_fresh)
                .nth(first)
        };
        let mut free =
            |head: Head, _: &[Bound]| is_use(&Name::bare(*letter), &head).then_some(value);
        Walk::new(&|term| term.may_have(symbol), &rename, &mut free).term(self, false)
    }

    /// With another letter in each place of one, bound or free and whatever its scripts: a whole
    /// family under another name.
    pub fn renamed(&self, old: &Stem, new: &Stem) -> Term {
        if self.is_stem(old) {
            new.term(self.span())
        } else {
            self.map(|child| child.renamed(old, new))
        }
    }
}

/// Whether the head is the name or a power of it. A prime makes another name, but transposes a vector.
fn is_use(name: &Name, head: &Head) -> bool {
    let ends_at = |end: usize| {
        head.sup[..end].label() == name.sup
            && (name.stem.is_heavy()
                || !head.sup.get(end).is_some_and(|it| it.is_mark(Mark::Prime)))
    };
    head.stem == name.stem && head.sub.label() == name.sub && (0..=head.sup.len()).any(ends_at)
}

/// Whether the letter stands anywhere without a subscript.
fn stands_whole(term: &Term, letter: &Stem) -> bool {
    let is_entry = term.form() == Form::Scripted && !term.unscripted().1.is_empty();
    let mut parts = term.children().iter().enumerate();
    term.is_stem(letter)
        || parts.any(|(at, it)| {
            !(at == 0 && is_entry && it.is_stem(letter)) && stands_whole(it, letter)
        })
}

struct Bound {
    name: Name,
    /// It stands only with subscripts, as in `\max_x \sum_i x_i`, so those are its entries.
    has_entries: bool,
    renamed: Option<Stem>,
}

impl Bound {
    fn covers(&self, head: &Head) -> bool {
        let is_index = |it: &Term| it.stem().is_some_and(|stem| stem.is_index_letter());
        is_use(&self.name, head)
            || (self.has_entries
                && head.stem == self.name.stem
                && head.sub.any(&mut |it| is_index(it)))
    }
}

/// Rebuilds a term, and shares all that stays as it is.
struct Walk<'w, 't> {
    /// Whether a part may hold a free name that matters.
    enters: &'w dyn Fn(&Term) -> bool,
    rename: &'w dyn Fn(&Bound) -> Option<Stem>,
    /// Gives what takes the place of a free name's letter.
    free: &'w mut dyn FnMut(Head<'t>, &[Bound]) -> Option<&'t Term>,
    bound: Vec<Bound>,
    /// The parts ahead that lie outside a binder, each with the count of the names bound there.
    outside: Vec<(&'t Term, usize)>,
}

impl<'w, 't> Walk<'w, 't> {
    fn new(
        enters: &'w dyn Fn(&Term) -> bool,
        rename: &'w dyn Fn(&Bound) -> Option<Stem>,
        free: &'w mut dyn FnMut(Head<'t>, &[Bound]) -> Option<&'t Term>,
    ) -> Self {
        Self { enters, rename, free, bound: Vec::new(), outside: Vec::new() }
    }

    /// Where the term `is_tight`, a sum or a product in its place needs a bracket.
    fn term(&mut self, term: &'t Term, is_tight: bool) -> Term {
        if !(self.enters)(term) && self.bound.iter().all(|it| it.renamed.is_none()) {
            return term.clone();
        }
        if let Some(at) = self.outside.iter().position(|(it, _)| it.is(term)) {
            let (_, outer) = self.outside.remove(at);
            let inner = self.bound.split_off(outer.min(self.bound.len()));
            let new = self.term(term, is_tight);
            self.bound.extend(inner);
            return new;
        }
        let base = term.unscripted().0;
        if let Some(head) = base.stem().and(Head::of(term)) {
            let letter = self.letter(head, base, is_tight || !base.is(term));
            let scripts = term.children().iter().skip(1).map(|it| self.term(it, false));
            let children: Vec<_> = [letter].into_iter().chain(scripts).collect();
            return if base.is(term) { children[0].clone() } else { rebuilt(term, children) };
        }
        match term.form() {
            Form::Product => rebuilt(term, self.factors(term.children())),
            _ => self.children(term, Binder::of(term)),
        }
    }

    fn letter(&mut self, head: Head<'t>, letter: &Term, is_tight: bool) -> Term {
        let span = letter.span();
        let new = match self.bound.iter().rfind(|it| it.covers(&head)) {
            Some(bound) => bound.renamed.map(|stem| stem.term(span)),
            None => (self.free)(head, &self.bound).map(|value| value.placed_at(span)),
        };
        match new {
            Some(new) if is_tight && matches!(new.form(), Form::Sum | Form::Product) => {
                new.bracketed(span)
            }
            new => new.unwrap_or_else(|| letter.clone()),
        }
    }

    fn children(&mut self, term: &'t Term, binder: Option<Binder<'t>>) -> Term {
        let outer = self.bound.len();
        if let Some(Binder { names, body, .. }) = &binder {
            let whole = body.filter(|_| term.form() != Form::Series);
            self.bind(names, std::slice::from_ref(term), whole);
        }
        let children = term.children().iter().enumerate().map(|(at, child)| {
            let is_tight = match term.form() {
                Form::Factorial { .. } | Form::Apply => true,
                Form::Scripted => at == 0,
                _ => false,
            };
            let ahead = self.outside.len();
            let header = binder.iter().filter(|it| !it.body.is_some_and(|body| body.is(child)));
            let outside = header.flat_map(|it| &it.outside).filter(|it| !it.is_empty());
            self.outside.extend(outside.map(|&it| (it, outer)));
            let new = self.term(child, is_tight);
            self.outside.truncate(ahead);
            new
        });
        let new = rebuilt(term, children.collect());
        self.bound.truncate(outer);
        new
    }

    /// An expectation binds its names in the factors after it.
    fn factors(&mut self, factors: &'t [Term]) -> Vec<Term> {
        let (outer, mut open) = (self.bound.len(), Vec::<(usize, usize)>::new());
        let each = factors.iter().enumerate().map(|(at, factor)| {
            while let Some((_, count)) = open.pop_if(|(end, _)| *end <= at) {
                self.bound.truncate(count);
            }
            if let Some((names, length)) = binders::averaged_names(&factors[at..]) {
                open.push((at + length, self.bound.len()));
                self.bind(&names, &factors[at..at + length], None);
            }
            // The braces of `E\{X \mid Y = y\}` are no set.
            let is_argument = factor.inside(Delimiter::Curly).is_some()
                && factors[..at].last().and_then(Head::of).is_some();
            if is_argument { self.children(factor, None) } else { self.term(factor, true) }
        });
        let new = each.collect();
        self.bound.truncate(outer);
        new
    }

    /// A name is renamed only where something may be put in under it.
    fn bind(&mut self, names: &[Name], reach: &[Term], body: Option<&Term>) {
        let is_entered = reach.iter().any(self.enters);
        for &name in names {
            let has_entries =
                name.sub.is_empty() && body.is_some_and(|it| !stands_whole(it, &name.stem));
            let is_renamed = self.bound.iter().any(|it| it.name == name && it.renamed.is_some());
            let bound = Bound { name, has_entries, renamed: None };
            let renamed = (self.rename)(&bound).filter(|_| is_entered || is_renamed);
            self.bound.push(Bound { renamed, ..bound });
        }
    }
}

fn rebuilt(term: &Term, children: Vec<Term>) -> Term {
    if children.iter().zip(term.children()).all(|(new, old)| new.is(old)) {
        return term.clone();
    }
    term.with_children(children)
}
