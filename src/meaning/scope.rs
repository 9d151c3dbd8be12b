//! What names mean at one place in a derivation.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::names::entry::{Binding, Definition, Entry, Fit};
use super::written::name::{Head, Name, Stem};
use super::written::rows::{self, Call};
use super::{Approach, Guesser, Side, Stated};
use crate::source::{Layout, Place};
use crate::syntax::{Node, Span};

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub(super) declared: Arc<Declared>,
    /// Definitions that a document's own formulas made. They win over declarations.
    pub found: Vec<Arc<Entry>>,
    /// Names with their distributions, or moments like `E[x]` with their values. A later pair
    /// overrides an earlier one.
    pub random: Vec<(Side, Side)>,
    /// An equation that the link is claimed to follow from, where it is no identity.
    pub premise: Option<Stated>,
    /// Equations and ranges that the document states, within which the link is claimed.
    pub conditions: Vec<Stated>,
    /// Where the text says that variables tend, the nearest statement first.
    pub approaches: Vec<Approach>,
    /// With a guesser the scope is open: an undeclared name is guessed, and no error.
    pub guesser: Option<Arc<dyn Guesser>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Declared {
    pub entries: FxHashMap<Stem, Vec<Arc<Entry>>>,
    pub sizes: Vec<DeclaredSize>,
    pub layout: Option<Layout>,
    /// A hash of all that was declared.
    pub identity: u64,
}

#[derive(Clone, Debug)]
pub(super) struct DeclaredSize {
    pub name: Name,
    /// The two ends in LaTeX, and where they were given.
    pub range: Option<(String, String, Place)>,
    pub same_as: Option<Name>,
}

impl Scope {
    pub fn is_open(&self) -> bool {
        self.guesser.is_some()
    }

    pub fn with_guesser(&self, guesser: Arc<dyn Guesser>) -> Self {
        Self { guesser: Some(guesser), ..self.clone() }
    }

    pub fn has_declarations(&self) -> bool {
        !self.declared.entries.is_empty()
    }

    /// Whether a table defines the entry's name.
    pub fn is_defined(&self, entry: &Entry) -> bool {
        let declared = self.declared.entries.get(&entry.name.stem).into_iter().flatten();
        declared
            .into_iter()
            .any(|known| known.definition().is_some() && known.is_replaced_by(entry))
    }

    /// The layout of derivatives, if one was declared.
    pub fn layout(&self) -> Option<Layout> {
        self.declared.layout
    }

    /// Every declared or defined name, as its author spelled it.
    pub fn spellings(&self) -> Vec<String> {
        let mut spellings: Vec<_> = self.entries().map(|entry| entry.spelling.clone()).collect();
        spellings.sort();
        spellings.dedup();
        spellings
    }

    pub fn size_names(&self) -> Vec<String> {
        self.declared.sizes.iter().map(|size| size.name.to_string()).collect()
    }

    /// The body of the definition that holds this place.
    pub fn definition_at(&self, place: &Place) -> Option<Side> {
        let holds = |body: &&Side| {
            let whole = body.place();
            Arc::ptr_eq(&whole.file, &place.file)
                && whole.range.start <= place.range.start
                && place.range.end <= whole.range.end
        };
        self.entries().filter_map(|entry| Some(&entry.definition()?.body)).find(holds).cloned()
    }

    /// The scope in which the definition with this body has another.
    pub fn with_body(&self, old: &Side, new: Side) -> Self {
        let has_it = |entry: &Arc<Entry>| entry.definition().is_some_and(|it| it.body.is_at(old));
        let replace = |entry: &mut Arc<Entry>| {
            if let Binding::Definition(Definition { body, .. }) = &mut Arc::make_mut(entry).binding
            {
                *body = new.clone();
            }
        };
        let mut scope = self.clone();
        scope.found.iter_mut().filter(|entry| has_it(entry)).for_each(replace);
        if let Some(entry) = self.declared.entries.values().flatten().find(|entry| has_it(entry)) {
            let declared = Arc::make_mut(&mut scope.declared).entries.values_mut().flatten();
            declared.filter(|entry| has_it(entry)).for_each(replace);
            scope.note_change((&entry.spelling, &new));
        }
        scope
    }

    /// The scope in which two sizes are one.
    pub fn with_equal_sizes(&self, a: &str, b: &str) -> Self {
        let mut scope = self.clone();
        scope.note_change((a, b));
        let sizes = &mut Arc::make_mut(&mut scope.declared).sizes;
        let position = |name: &str| sizes.iter().position(|size| size.name.to_string() == name);
        if let (Some(a), Some(b)) = (position(a), position(b)) {
            // The size without a range of its own is kept, so that no range comes to name itself.
            let (kept, merged) = if sizes[a].range.is_some() { (b, a) } else { (a, b) };
            sizes[merged].same_as = Some(sizes[kept].name.clone()).filter(|_| kept != merged);
        }
        scope
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.declared.entries.values().flatten().chain(&self.found)
    }

    /// Declarations first, so that the last of equal fits is a found definition.
    pub(super) fn entries_of<'s>(&'s self, stem: &'s Stem) -> impl Iterator<Item = &'s Arc<Entry>> {
        let found = self.found.iter().filter(move |entry| entry.name.stem == *stem);
        self.declared.entries.get(stem).into_iter().flatten().chain(found)
    }

    pub(super) fn size(&self, name: &Name) -> Option<&DeclaredSize> {
        self.declared.sizes.iter().find(|size| size.name == *name)
    }

    /// Whether the name, as it stands, has an entry that is no function.
    pub(super) fn has_value(&self, name: &Name) -> bool {
        self.entries_of(&name.stem).any(|entry| entry.name == *name && entry.arguments.is_none())
    }

    /// Whether the author declared the name as a symbol or a size, or defined it in a table.
    pub fn is_declared(&self, name: &Name) -> bool {
        self.size(name).is_some()
            || self
                .declared
                .entries
                .get(&name.stem)
                .is_some_and(|entries| entries.iter().any(|entry| entry.name == *name))
    }

    /// The entry that a head means, given the bracket that follows it.
    pub fn resolve<'n>(
        &self,
        head: &Head<'n>,
        call: Option<Call>,
    ) -> Option<(Arc<Entry>, Fit<'n>)> {
        let is_symbol = |name: &Name| self.is_open() || self.has_value(name);
        let fits = self
            .entries_of(&head.stem)
            .filter_map(|entry| Some((entry, entry.fit(head, call, is_symbol)?)));
        let plausible = fits.filter(|(entry, fit)| {
            !self.is_open() || super::guessed::is_plausible_use(entry, head, fit)
        });
        plausible.max_by_key(|(_, fit)| fit.score).map(|(entry, fit)| (entry.clone(), fit))
    }

    /// The definitions that a row names directly, each once.
    pub fn definitions_in(&self, row: &[Node], shadowed: &[Name]) -> Vec<Arc<Entry>> {
        let mut found = Vec::new();
        self.collect_definitions(row, shadowed, &mut found);
        found
    }

    fn collect_definitions(&self, row: &[Node], shadowed: &[Name], found: &mut Vec<Arc<Entry>>) {
        let mut at = 0;
        while let Some(node) = row.get(at) {
            let resolved = Head::prefixes(&row[at..]).find_map(|(head, length)| {
                let call = Call::at(&row[at + length..]);
                let (entry, fit) =
                    self.resolve(&head, call).or_else(|| self.resolve_indirectly(&head))?;
                Some((
                    entry,
                    length + usize::from(fit.call == super::names::entry::CallFit::Verbatim),
                    fit.power,
                ))
            });
            if let Some((entry, length, power)) = resolved {
                let is_new = !found.iter().any(|known| Arc::ptr_eq(known, &entry));
                if is_new && entry.definition().is_some() && !shadowed.contains(&entry.name) {
                    found.push(entry);
                }
                self.collect_definitions(power, shadowed, found);
                at += length;
                continue;
            }
            match Head::of(node) {
                Some(head) => self.collect_definitions(head.sup, shadowed, found),
                None if rows::is_mark(node, crate::syntax::Mark::Sum) => {}
                None => node
                    .rows()
                    .into_iter()
                    .for_each(|inner| self.collect_definitions(inner, shadowed, found)),
            }
            at += 1;
        }
    }

    /// The entry of which an undeclared head is the square root, an element or a derivative.
    fn resolve_indirectly<'n>(&self, head: &Head<'n>) -> Option<(Arc<Entry>, Fit<'n>)> {
        let two = [rows::number(2, Span::default())];
        let squared =
            self.resolve(&Head { sup: &two, ..head.clone() }, None).map(|(entry, _)| entry);
        let containers = head
            .stem
            .containers()
            .into_iter()
            .filter(|stem| !head.sub.is_empty() && (!self.is_open() || *stem != head.stem));
        let mut containers = containers
            .filter_map(|stem| self.resolve(&Head { stem, sub: &[], ..head.clone() }, None));
        let entry = squared.or_else(|| containers.next().map(|(entry, _)| entry));
        let undotted = Head { stem: head.stem.undotted().0, ..head.clone() };
        let entry = entry.or_else(|| self.resolve(&undotted, None).map(|(entry, _)| entry))?;
        Some((
            entry,
            Fit {
                indices: Vec::new(),
                power: head.sup,
                call: super::names::entry::CallFit::None,
                score: 0,
            },
        ))
    }

    /// The definitions that this one names directly.
    pub fn dependencies(&self, entry: &Entry) -> Vec<Arc<Entry>> {
        let Some(definition) = entry.definition() else { return Vec::new() };
        let parameters = entry.parameters().map(|call| call.arguments()).unwrap_or_default();
        let indices = entry.indices().cloned().map(Name::bare);
        let shadowed: Vec<_> = parameters.into_iter().filter_map(Name::of).chain(indices).collect();
        let mut found = self.definitions_in(definition.body.row(), &shadowed);
        for undo in &definition.solved {
            if let super::names::entry::Undo::LeftFactor(factor) = undo {
                self.collect_definitions(factor.row(), &shadowed, &mut found);
            }
        }
        found
    }
}
