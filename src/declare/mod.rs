//! The tables of a step file or a directive become a scope.

mod hypotheses;

use std::sync::Arc;

use crate::alphabet::{Operator, Separator};
use crate::infer::entry::Kind;
use crate::infer::scope::DeclaredSize;
use crate::infer::{Binding, Definition, Entry, Scope};
use crate::lint;
use crate::lower;
use crate::source::{
    self, Declarations, LintEntry, Place, Problem, SizeEntry, Snippet, SymbolEntry, Values,
};
use crate::term::{Head, Name, Side, Stem, Term};

/// Each name is compared with every other.
const MOST_NAMES: usize = 1000;

impl Scope {
    /// Adds the tables, overriding what they name, and returns what is wrong with them.
    pub fn declare(&mut self, tables: &Declarations) -> Vec<Problem> {
        if let Some(problem) = too_many(tables) {
            return vec![problem];
        }
        self.note_tables(tables);
        let mut problems = Vec::new();
        problems.extend(tables.sizes.iter().filter_map(|size| self.declare_size(size).err()));
        let mut symbols: Vec<Arc<Entry>> = Vec::new();
        for line in &tables.symbols {
            match symbol_entries(line) {
                Ok(entries) => {
                    for entry in entries {
                        self.forget_hypotheses_of(&entry);
                        problems.extend(self.declare_traits(&entry, line));
                        self.add(entry, &mut symbols, &mut problems);
                    }
                }
                Err(problem) => problems.push(problem),
            }
        }
        symbols.iter().for_each(|entry| self.declare_sizes_of(entry, tables));
        let mut added = symbols;
        for (head, body) in &tables.definitions {
            match self.definition_entry(head, body) {
                Ok(entry) => self.add(entry, &mut added, &mut problems),
                Err(problem) => problems.push(problem),
            }
        }
        self.random.extend(
            tables.random.iter().map(|(names, law)| (Side::parse(names), Side::parse(law))),
        );

        if tables.layout.is_some() {
            Arc::make_mut(&mut self.declared).layout = tables.layout;
        }
        problems.extend(tables.lints.iter().filter_map(|entry| self.switch_lint(entry)));
        problems.extend(self.circles(&added));
        problems.extend(tables.sizes.iter().filter_map(|size| self.check_size(size)));
        problems.extend(
            added
                .iter()
                .filter_map(|entry| lower::check_declared_kind(self, entry).err())
                .map(|fault| Problem::at(fault.place, fault.message)),
        );
        problems.extend(self.declare_assumed(tables));
        problems.dedup_by(|a, b| a.message == b.message);
        problems
    }

    fn switch_lint(&mut self, LintEntry { name, is_on, place }: &LintEntry) -> Option<Problem> {
        let names = || lint::LINTS.iter().map(|it| it.name);
        if !names().any(|it| it == name) {
            let advice = match source::nearest(name, names()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the lints are {}", names().collect::<Vec<_>>().join(", ")),
            };
            return Some(Problem::at(place.clone(), format!("unknown lint `{name}`; {advice}")));
        }
        let off = &mut Arc::make_mut(&mut self.declared).lints_off;
        off.retain(|it| it != name);
        off.extend((!is_on).then(|| name.clone()));
        None
    }

    fn note_tables(&mut self, tables: &Declarations) {
        let sizes: Vec<_> = tables.sizes.iter().map(|it| (&it.name, &it.low, &it.high)).collect();
        let symbols: Vec<_> = tables
            .symbols
            .iter()
            .map(|it| (Side::parse(&it.names), format!("{:?}", it.kind)))
            .collect();
        let definitions: Vec<_> = tables
            .definitions
            .iter()
            .map(|(head, body)| (Side::parse(head), Side::parse(body)))
            .collect();
        let layout = tables.layout.as_ref().map(std::mem::discriminant);
        if !sizes.is_empty() || !symbols.is_empty() || !definitions.is_empty() || layout.is_some() {
            self.changing((sizes, symbols, definitions, layout));
        }
    }

    fn add(&mut self, entry: Entry, added: &mut Vec<Arc<Entry>>, problems: &mut Vec<Problem>) {
        if let Some(earlier) = added
            .iter()
            .find(|earlier| earlier.name == entry.name && earlier.is_replaced_by(&entry))
        {
            // A kind beside a definition only describes it.
            if earlier.definition().is_some() == entry.definition().is_some() {
                problems.push(Problem::at(
                    entry.place,
                    format!(
                        "`{}` is declared twice: it is the same name as `{}`",
                        entry.spelling, earlier.spelling
                    ),
                ));
                return;
            }
        }
        self.found.retain(|found| !found.is_replaced_by(&entry));
        let entries = Arc::make_mut(&mut self.declared).entries.entry(entry.name.stem).or_default();
        entries.retain(|earlier| !earlier.is_replaced_by(&entry));
        entries.push(Arc::new(entry));
        added.extend(entries.last().cloned());
    }

    fn declare_size(&mut self, size: &SizeEntry) -> Result<(), Problem> {
        let (names, ends) =
            (size_term(&size.name).term, [&size.low, &size.high].map(|end| size_term(end)));
        let names: Option<Vec<_>> = names.split(Separator::Comma).iter().map(Name::of).collect();
        let names = names.ok_or_else(|| {
            Problem::at(
                size.place.clone(),
                format!("`{}` is not a name that a size can have", size.name),
            )
        })?;
        for name in names {
            self.size_mut(name).range = Some((ends.clone(), size.place.clone()));
        }
        for name in ends.iter().flat_map(names_in) {
            self.size_mut(name);
        }
        Ok(())
    }

    fn size_mut(&mut self, name: Name) -> &mut DeclaredSize {
        let sizes = &mut Arc::make_mut(&mut self.declared).sizes;
        let at = sizes.iter().position(|size| size.name == name).unwrap_or(sizes.len());
        if at == sizes.len() {
            sizes.push(DeclaredSize { name, range: None, same_as: None });
        }
        &mut sizes[at]
    }

    /// A size is named by its use in a kind.
    fn declare_sizes_of(&mut self, entry: &Entry, tables: &Declarations) {
        let Binding::Symbol(kind) = &entry.binding else { return };
        let is_defined = |name: &Name| {
            tables.definitions.iter().any(|(head, body)| {
                Name::of(&Side::parse(head).term).as_ref() == Some(name)
                    && is_count(&Side::parse(body).term)
            })
        };
        let ends = kind.family.iter().flat_map(|(_, ends)| ends);
        let is_summed = matches!(kind.values, Values::Summed(_));
        let ends = ends.chain(kind.bounds.iter().filter(|_| is_summed));
        for name in
            kind.sizes.iter().chain(ends).flat_map(names_in).filter(|name| !is_defined(name))
        {
            let range = self.take_integer(&name);
            let size = self.size_mut(name);
            size.range = range.or(size.range.take());
        }
        if !is_summed {
            for name in kind.bounds.iter().flat_map(names_in) {
                let is_constant = matches!(name.stem.light(), Some('π' | 'e'));
                if !is_constant && !self.has_value(&name) && !is_defined(&name) {
                    self.size_mut(name);
                }
            }
        }
    }

    /// A declared integer that counts something is a size with that range.
    fn take_integer(&mut self, name: &Name) -> Option<([Side; 2], Place)> {
        let entries = Arc::make_mut(&mut self.declared).entries.get_mut(&name.stem)?;
        let at = entries.iter().position(|entry| entry.name == *name)?;
        let Binding::Symbol(kind) = &entries[at].binding else { return None };
        matches!(kind.values, Values::Integer(..)).then_some(())?;
        let range = (kind.bounds.clone().try_into().ok()?, kind.place.clone());
        entries.remove(at);
        Some(range)
    }

    fn definition_entry(&self, head: &Arc<Snippet>, body: &Arc<Snippet>) -> Result<Entry, Problem> {
        let (key, body) = (parse_key(head)?, Side::parse(body));
        let is_index = |stem: &Stem| {
            let name = Name::bare(*stem);
            let is_integer = self
                .kind_of(&name)
                .is_some_and(|kind| matches!(kind.values, Values::Integer(..) | Values::Summed(_)));
            body.term.mentions(stem)
                && self.size(&name).is_none()
                && (is_integer || !self.has_value(&name))
        };
        let binding = Binding::Definition(Definition { body: body.clone(), solved: Vec::new() });
        Entry::new(&key, binding, is_index).ok_or_else(|| not_a_name(&key))
    }

    /// Each circle of definitions that passes through one just added.
    fn circles(&self, added: &[Arc<Entry>]) -> Vec<Problem> {
        let mut problems = Vec::new();
        let mut finished = rustc_hash::FxHashSet::default();
        for start in added.iter().filter(|entry| entry.definition().is_some()) {
            let mut path = vec![(start.clone(), self.dependencies(start))];
            while let Some((entry, pending)) = path.last_mut() {
                let Some(next) = pending.pop().filter(|_| !finished.contains(&Arc::as_ptr(entry)))
                else {
                    finished.insert(Arc::as_ptr(entry));
                    path.pop();
                    continue;
                };
                if let Some(at) = path.iter().position(|(entry, _)| Arc::ptr_eq(entry, &next)) {
                    let names = path[at..].iter().map(|(entry, _)| entry).chain([&next]);
                    let names: Vec<_> =
                        names.map(|entry| format!("`{}`", entry.spelling)).collect();
                    problems.push(Problem::at(
                        next.place.clone(),
                        format!("circular definition: {}", names.join(" uses ")),
                    ));
                } else if !finished.contains(&Arc::as_ptr(&next)) {
                    let dependencies = self.dependencies(&next);
                    path.push((next, dependencies));
                }
            }
        }
        problems
    }

    fn check_size(&self, size: &SizeEntry) -> Option<Problem> {
        let name = Name::of(&size_term(&size.name).term)?;
        let fault = lower::check_declared_size(self, &name).err()?;
        Some(Problem::at(size.place.clone(), fault.message))
    }
}

fn too_many(tables: &Declarations) -> Option<Problem> {
    let symbols =
        tables.symbols.iter().flat_map(|line| line.names.text.split(',').map(|_| &line.names));
    let keys = symbols.chain(tables.definitions.iter().map(|(head, _)| head));
    let sizes = tables.sizes.iter().map(|size| size.place.clone());
    let place = sizes.chain(keys.map(|key| key.place(key.whole()))).nth(MOST_NAMES)?;
    Some(Problem::at(place, format!("the tables are past the limit of {MOST_NAMES} names")))
}

fn parse_key(key: &Arc<Snippet>) -> Result<Side, Problem> {
    let side = Side::parse(key);
    match side.error() {
        None => Ok(side),
        Some(error) => Err(Problem::at(
            key.place(error.span),
            format!("`{}` is not a name: {}", key.text, error.message),
        )),
    }
}

fn not_a_name(key: &Side) -> Problem {
    Problem::at(
        key.place(),
        format!(
            "`{}` is not a name: expected a letter with its font, accents and labels, \
             like `\\hat{{\\mathbf{{x}}}}_0`",
            key.text()
        ),
    )
}

fn symbol_entries(line: &SymbolEntry) -> Result<Vec<Entry>, Problem> {
    let names = parse_key(&line.names)?;
    let kind = Arc::new(bound_kind(line));
    let indices: Vec<_> = kind.family.iter().filter_map(|(index, _)| *index).collect();
    let entry = |name: &Term| {
        let key = names.with(name.clone());
        let binding = Binding::Symbol(kind.clone());
        let entry = Entry::new(&key, binding, |stem| indices.contains(stem))
            .ok_or_else(|| not_a_name(&key))?;
        if entry.indices().next().is_none() && !line.kind.family.is_empty() {
            return Err(Problem::at(
                key.place(),
                format!(
                    "`{}` is declared for each `{}`, but has no such index",
                    key.text(),
                    line.kind.family[0].index
                ),
            ));
        }
        Ok(entry)
    };
    names.term.split(Separator::Comma).iter().map(entry).collect()
}

fn bound_kind(line: &SymbolEntry) -> Kind {
    let index = |text: &str| Name::of(&size_term(text).term).map(|name| name.stem);
    let family =
        line.kind.family.iter().map(|range| {
            (index(&range.index), [&range.first, &range.last].map(|end| size_term(end)))
        });
    Kind {
        values: line.kind.values.clone(),
        sizes: line.kind.sizes.iter().map(|size| size_term(size)).collect(),
        bounds: line.kind.values.bounds().into_iter().map(size_term).collect(),
        family: family.collect(),
        place: line.kind_place.clone(),
    }
}

/// A size or bound of a kind. Three letters or more are a word, and not a product.
fn size_term(text: &str) -> Side {
    let side = Side::parse(&Snippet::standalone("", text));
    let is_word =
        text.len() > 2 && text != "inf" && text.chars().all(|it| it.is_ascii_alphabetic());
    if is_word { side.with(Stem::Word(text.into()).term(side.span)) } else { side }
}

fn names_in(size: &Side) -> Vec<Name> {
    fn collect(term: &Term, names: &mut Vec<Name>) {
        match Head::of(term) {
            Some(head) => names.push(head.name(&[])),
            None => term.children().iter().for_each(|inner| collect(inner, names)),
        }
    }
    let mut names = Vec::new();
    collect(&size.term, &mut names);
    names
}

/// The name that a symbol written as `latex` has in an arena, whatever its spelling.
pub fn canonical_name(latex: &str) -> Option<String> {
    Name::of(&Side::parse(&Snippet::standalone("", latex)).term).map(|name| name.to_string())
}

/// Whether it adds or multiplies letters and numbers, as `N + M` and `2N` do.
fn is_count(body: &Term) -> bool {
    let factors = || body.terms().iter().flat_map(Term::factors);
    let is_letter = |it: &Term| Head::of(it).is_some_and(|it| it.sup.is_empty());
    factors().all(|it| it.is_sign() || it.is_number() || is_letter(it))
        && factors().any(|it| it.is_number() || it.operator() == Some(Operator::Plus))
}
