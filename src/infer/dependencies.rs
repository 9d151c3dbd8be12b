//! Which definitions a term names. A definition's own are found once and kept with it, and found
//! anew only for a link at which a name in its body has another meaning.

use std::sync::{Arc, PoisonError};

use rustc_hash::FxHashMap;

use crate::alphabet::Mark;
use crate::infer::entry::{CallFit, Fit, Resolved};
use crate::infer::{Entry, Scope};
use crate::term::{Call, Form, Head, Label, Name, Stem, Term, written};

/// The answers that one definition keeps. A repair tries many bodies for those that it names.
const MOST_KEPT: usize = 8;

/// Many definitions, filed by the subscript that a use of each must have.
pub struct Rivals<'e> {
    entries: Vec<&'e Arc<Entry>>,
    places: FxHashMap<Option<Label>, Vec<usize>>,
}

impl<'e> Rivals<'e> {
    pub fn of(entries: impl IntoIterator<Item = &'e Arc<Entry>>) -> Self {
        let (entries, mut places) = (Vec::from_iter(entries), FxHashMap::<_, Vec<_>>::default());
        for (at, entry) in entries.iter().enumerate() {
            let is_fixed = !entry.name.sub.is_empty() && entry.indices().next().is_none();
            places.entry(is_fixed.then_some(entry.name.sub)).or_default().push(at);
        }
        Self { entries, places }
    }

    /// The definitions that the term names directly, with these in place of those that the scope found.
    pub fn named_in(&self, term: &Term, scope: &Scope) -> Vec<Arc<Entry>> {
        let near = self.near(&[term], &written::subscripts([term]));
        narrowed(scope, &near).definitions_in(term, &[])
    }

    /// The same for the body of a definition.
    pub fn named_by(&self, entry: &Entry, scope: &Scope) -> Vec<Arc<Entry>> {
        let Some(definition) = entry.definition() else { return Vec::new() };
        let terms = definition.terms();
        let subscripts = entry.known.subscripts.get_or_init(|| written::subscripts(terms.clone()));
        let near = self.near(&terms, subscripts);
        let mut known = entry.known.resolved.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alike = |it: &&Resolved| {
            it.declared == scope.declared.identity
                && it.is_open == scope.is_open()
                && it.rivals.iter().map(|it| it.as_ptr()).eq(near.iter().map(|it| Arc::as_ptr(it)))
        };
        let kept = known.iter().filter(is_alike).find_map(|it| {
            let is_in_scope = |named: &Arc<Entry>| {
                let declared = scope.declared.entries.get(&named.name.stem).into_iter().flatten();
                near.iter().copied().chain(declared).any(|it| Arc::ptr_eq(it, named))
            };
            it.named.iter().map(|it| it.upgrade().filter(is_in_scope)).collect()
        });
        kept.unwrap_or_else(|| {
            let parameters = entry.parameters().map(|call| call.arguments()).unwrap_or_default();
            let indices = entry.indices().cloned().map(Name::bare);
            let shadowed: Vec<_> =
                parameters.into_iter().filter_map(Name::of).chain(indices).collect();
            let (narrow, mut named) = (narrowed(scope, &near), Vec::new());
            terms.iter().for_each(|term| narrow.collect_definitions(term, &shadowed, &mut named));
            known.truncate(MOST_KEPT - 1);
            known.insert(
                0,
                Resolved {
                    declared: scope.declared.identity,
                    is_open: scope.is_open(),
                    rivals: near.iter().copied().map(Arc::downgrade).collect(),
                    named: named.iter().map(Arc::downgrade).collect(),
                },
            );
            named
        })
    }

    /// Those that the terms may name, by their letters and subscripts, in order.
    fn near(&self, terms: &[&Term], subscripts: &[Label]) -> Vec<&'e Arc<Entry>> {
        let keys = subscripts.iter().copied().map(Some).chain([None]);
        let mut places: Vec<_> = keys.filter_map(|key| self.places.get(&key)).flatten().collect();
        places.sort();
        let has_letter = |entry: &&Arc<Entry>| {
            let letter = entry.name.stem.letter();
            letter.is_none_or(|letter| terms.iter().any(|it| it.may_have(letter.symbol)))
        };
        places.into_iter().map(|&at| self.entries[at]).filter(has_letter).collect()
    }
}

/// All of the scope that tells what a name means.
fn narrowed(scope: &Scope, found: &[&Arc<Entry>]) -> Scope {
    let (declared, guesser) = (scope.declared.clone(), scope.guesser.clone());
    Scope { declared, guesser, found: found.iter().copied().cloned().collect(), ..Scope::default() }
}

impl Scope {
    /// The definitions that this one names directly.
    pub fn dependencies(&self, entry: &Entry) -> Vec<Arc<Entry>> {
        Rivals::of(&self.found).named_by(entry, self)
    }

    /// The definitions that a term names directly, each once.
    pub fn definitions_in(&self, row: &Term, shadowed: &[Name]) -> Vec<Arc<Entry>> {
        let mut found = Vec::new();
        self.collect_definitions(row, shadowed, &mut found);
        found
    }

    fn collect_definitions(&self, row: &Term, shadowed: &[Name], found: &mut Vec<Arc<Entry>>) {
        if self.found.is_empty() && self.declared.entries.is_empty() {
            return;
        }
        let (row, mut at) = (row.factors(), 0);
        while let Some(node) = row.get(at) {
            let resolved = Head::prefixes(&row[at..], |word| self.has_word(word)).find_map(
                |(head, length)| {
                    let call = Call::at(&row[at + length..]);
                    let (entry, fit) =
                        self.resolve(&head, call).or_else(|| self.resolve_indirectly(&head))?;
                    Some((entry, length + usize::from(fit.call == CallFit::Verbatim), fit.power))
                },
            );
            if let Some((entry, length, power)) = resolved {
                let is_new = !found.iter().any(|known| Arc::ptr_eq(known, &entry));
                if is_new && entry.definition().is_some() && !shadowed.contains(&entry.name) {
                    found.push(entry);
                }
                power.iter().for_each(|it| self.collect_definitions(it, shadowed, found));
                at += length;
                continue;
            }
            match Head::of(node) {
                Some(head) => {
                    head.sup.iter().for_each(|it| self.collect_definitions(it, shadowed, found))
                }
                None if node.unscripted().0.form() == Form::Mark(Mark::Sum) => {}
                None => node
                    .children()
                    .iter()
                    .for_each(|inner| self.collect_definitions(inner, shadowed, found)),
            }
            at += 1;
        }
    }

    /// The entry of which an undeclared head is the square root, an element or a derivative.
    fn resolve_indirectly<'n>(&self, head: &Head<'n>) -> Option<(Arc<Entry>, Fit<'n>)> {
        let is_akin = |stem: &Stem| self.entries_of(stem).next().is_some();
        (!head.sub.is_empty() || is_akin(&head.stem) || is_akin(&head.stem.undotted().0))
            .then_some(())?;
        let two = [Term::number(2, head.span)];
        let squared = self.resolve(&Head { sup: &two, ..*head }, None).map(|(entry, _)| entry);
        let containers = head
            .stem
            .containers()
            .into_iter()
            .filter(|stem| !head.sub.is_empty() && (!self.is_open() || *stem != head.stem));
        let mut containers = containers
            .filter_map(|stem| self.resolve(&Head { stem, sub: Term::none(), ..*head }, None));
        let entry = squared.or_else(|| containers.next().map(|(entry, _)| entry));
        let undotted = Head { stem: head.stem.undotted().0, ..*head };
        let entry = entry.or_else(|| self.resolve(&undotted, None).map(|(entry, _)| entry))?;
        Some((entry, Fit { indices: Vec::new(), power: head.sup, call: CallFit::None, score: 0 }))
    }
}

/// Whether the letter is an unbound subscript in the body, or in a definition that it uses.
pub fn has_loose_index(scope: &Scope, entry: &Arc<Entry>, letter: &Stem) -> bool {
    let is_own = |entry: &Entry| {
        let in_script = |node: &Term| node.unscripted().1.mentions(letter);
        let binds = |node: &Term| Head::of(node).is_none() && in_script(node);
        let row = entry.definition().map_or(Term::none(), |it| &it.body.term);
        entry.indices().all(|index| index != letter)
            && row.any(&mut |node| in_script(node))
            && !row.any(&mut |node| binds(node))
    };
    if !scope.found.iter().any(|it| is_own(it)) {
        return false;
    }
    let (rivals, mut reached, mut next) = (Rivals::of(&scope.found), vec![entry.clone()], 0);
    while let Some(entry) = reached.get(next) {
        if is_own(entry) {
            return true;
        }
        let mut used = rivals.named_by(entry, scope);
        used.retain(|it| !reached.iter().any(|known| Arc::ptr_eq(known, it)));
        reached.extend(used);
        next += 1;
    }
    false
}
