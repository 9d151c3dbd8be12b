//! What names mean at one place in a derivation.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use siphasher::sip128::{Hasher128, SipHasher13};

use crate::expr::Trait;
use crate::infer::entry::{Fit, Kind};
use crate::infer::guesses::labels::is_plausible_use;
use crate::infer::{Binding, Entry, Guesser};
use crate::source::{Layout, Place, Values};
use crate::term::{Call, Head, Label, Name, Side, Stated, Stem};

/// Where a text says that a variable tends.
#[derive(Clone, Debug, Hash)]
pub struct Approach {
    /// As an arena has it. "At infinity" names none, and is said of any.
    pub name: Option<String>,
    pub target: Side,
    /// It is said of this very formula, and not in an earlier sentence.
    pub is_binding: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub declared: Arc<Declared>,
    /// Definitions that a document's own formulas made. They win over declarations.
    pub found: Vec<Arc<Entry>>,
    /// Names with their distributions, or moments like `E[x]` with their values. A later pair
    /// overrides an earlier one.
    pub random: Vec<(Side, Side)>,
    /// The entries of `assume`, each as one term with its relations.
    pub assumed: Vec<Side>,
    pub function_kinds: Vec<FunctionKind>,
    /// An equation that the link is claimed to follow from, where it is no identity.
    pub premise: Option<Stated>,
    /// Equations and ranges that the document states, within which the link is claimed.
    pub conditions: Vec<Stated>,
    /// Where the text says that variables tend, the nearest statement first.
    pub approaches: Vec<Approach>,
    /// With a guesser the scope is open: an undeclared name is guessed, and no error.
    pub guesser: Option<Arc<dyn Guesser>>,
}

/// What is stated of a function, such as that it is convex.
#[derive(Clone, Debug)]
pub struct FunctionKind {
    pub name: Name,
    pub traits: Vec<Trait<Side>>,
    /// The statement in words.
    pub text: String,
    pub place: Place,
}

impl FunctionKind {
    pub fn new(name: Name, traits: Vec<Trait<Side>>, place: Place) -> Self {
        let words = traits.iter().map(|it| match it {
            Trait::Convex => "convex".into(),
            Trait::Concave => "concave".into(),
            Trait::Increasing => "increasing".into(),
            Trait::Decreasing => "decreasing".into(),
            Trait::Lipschitz(constant) => format!("lipschitz({})", constant.term),
            Trait::Smooth(constant) => format!("smooth({})", constant.term),
            Trait::StronglyConvex(constant) => format!("strongly convex({})", constant.term),
        });
        let text = format!("{name} is {}", words.collect::<Vec<_>>().join(" and "));
        Self { name, traits, text, place }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Declared {
    pub entries: FxHashMap<Stem, Vec<Arc<Entry>>>,
    pub sizes: Vec<DeclaredSize>,
    pub layout: Option<Layout>,
    pub lints_off: Vec<String>,
    /// A hash of all that was declared.
    pub identity: u128,
}

#[derive(Clone, Debug)]
pub struct DeclaredSize {
    pub name: Name,
    /// The two ends, and where they were given.
    pub range: Option<([Side; 2], Place)>,
    pub same_as: Option<Name>,
}

impl Scope {
    /// The declarations, to be changed in a way that `change` tells from any other.
    pub fn changing(&mut self, change: impl Hash) -> &mut Declared {
        let mut hasher = SipHasher13::new();
        (self.declared.identity, change).hash(&mut hasher);
        let declared = Arc::make_mut(&mut self.declared);
        declared.identity = hasher.finish128().as_u128();
        declared
    }

    pub fn kind_of(&self, name: &Name) -> Option<&Kind> {
        self.declared.entries.get(&name.stem)?.iter().find_map(|entry| match &entry.binding {
            Binding::Symbol(kind) if entry.name == *name => Some(&**kind),
            _ => None,
        })
    }

    /// Whether some symbol is declared with such values.
    pub fn declares(&self, test: impl Fn(&Values) -> bool) -> bool {
        self.declared
            .entries
            .values()
            .flatten()
            .any(|entry| matches!(&entry.binding, Binding::Symbol(kind) if test(&kind.values)))
    }

    /// The names of several letters.
    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.entries()
            .map(|entry| entry.name)
            .chain(self.declared.sizes.iter().map(|size| size.name))
            .filter_map(|name| name.stem.word())
    }

    pub fn has_word(&self, word: &str) -> bool {
        // A word that no name has anywhere has never been interned.
        Label::existing(word).is_some_and(|word| {
            self.entries_of(&Stem::Word(word)).next().is_some()
                || self.declared.sizes.iter().any(|size| size.name.stem == Stem::Word(word))
        })
    }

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

    pub fn is_size(&self, name: &Name) -> bool {
        self.declared.sizes.iter().any(|size| size.name == *name)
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
        let replace = |entry: &mut Arc<Entry>| *entry = Arc::new(entry.with_body(new.clone()));
        let mut scope = self.clone();
        scope.found.iter_mut().filter(|entry| has_it(entry)).for_each(replace);
        if let Some(entry) = self.declared.entries.values().flatten().find(|entry| has_it(entry)) {
            let declared = scope.changing((&entry.spelling, &new)).entries.values_mut().flatten();
            declared.filter(|entry| has_it(entry)).for_each(replace);
        }
        scope
    }

    /// The scope in which two sizes are one.
    pub fn with_equal_sizes(&self, a: &str, b: &str) -> Self {
        let mut scope = self.clone();
        let sizes = &mut scope.changing((a, b)).sizes;
        let position = |name: &str| sizes.iter().position(|size| size.name.to_string() == name);
        if let (Some(a), Some(b)) = (position(a), position(b)) {
            // The size without a range of its own is kept, so that no range comes to name itself.
            let (kept, merged) = if sizes[a].range.is_some() { (b, a) } else { (a, b) };
            sizes[merged].same_as = Some(sizes[kept].name).filter(|_| kept != merged);
        }
        scope
    }

    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.declared.entries.values().flatten().chain(&self.found)
    }

    /// Declarations first, so that the last of equal fits is a found definition.
    pub fn entries_of<'s>(&'s self, stem: &'s Stem) -> impl Iterator<Item = &'s Arc<Entry>> {
        let found = self.found.iter().filter(move |entry| entry.name.stem == *stem);
        self.declared.entries.get(stem).into_iter().flatten().chain(found)
    }

    pub fn size(&self, name: &Name) -> Option<&DeclaredSize> {
        self.declared.sizes.iter().find(|size| size.name == *name)
    }

    /// Whether the name, as it stands, has an entry that is no function.
    pub fn has_value(&self, name: &Name) -> bool {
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
        let plausible =
            fits.filter(|(entry, fit)| !self.is_open() || is_plausible_use(entry, head, fit));
        plausible.max_by_key(|(_, fit)| fit.score).map(|(entry, fit)| (entry.clone(), fit))
    }
}

impl Approach {
    pub fn is_of(&self, name: &str) -> bool {
        self.name.as_ref().is_none_or(|own| own == name)
    }
}

/// The guesses are left out: which of them matter shows only as a link is read.
impl Hash for Scope {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.declared.identity, &self.found, &self.random, &self.assumed).hash(state);
        self.function_kinds.iter().for_each(|kind| (kind.name, &kind.traits).hash(state));
        (&self.premise, &self.conditions, &self.approaches).hash(state);
        self.guesser
            .as_ref()
            .map(|guesser| (guesser.t_transposes(), guesser.dialect()))
            .hash(state);
    }
}
