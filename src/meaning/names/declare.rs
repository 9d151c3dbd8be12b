//! The tables of a step file or a directive become a scope.

use std::sync::Arc;

use super::entry::{Binding, Definition, Entry};
use crate::meaning::reader::Reader;
use crate::meaning::scope::DeclaredSize;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::{Scope, Side, rows};
use crate::source::{Declarations, Kind, Problem, SizeEntry, Snippet, SymbolEntry, Values};
use crate::syntax::{self, Macros, Node, Row, Separator, Span};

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
                Ok(entries) => entries
                    .into_iter()
                    .for_each(|entry| self.add(entry, &mut symbols, &mut problems)),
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
        problems.extend(self.circles(&added));
        problems.extend(tables.sizes.iter().filter_map(|size| self.check_size(size)));
        problems.extend(
            added
                .iter()
                .filter_map(|entry| {
                    Reader::new(self, &Snippet::standalone("", "")).check_kind(entry).err()
                })
                .map(|fault| Problem::at(fault.place, fault.message)),
        );
        problems.dedup_by(|a, b| a.message == b.message);
        problems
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
        let entries =
            Arc::make_mut(&mut self.declared).entries.entry(entry.name.stem.clone()).or_default();
        entries.retain(|earlier| !earlier.is_replaced_by(&entry));
        entries.push(Arc::new(entry));
        added.extend(entries.last().cloned());
    }

    fn declare_size(&mut self, size: &SizeEntry) -> Result<(), Problem> {
        let row = size_row(&size.name).unwrap_or_default();
        let names: Option<Vec<_>> = rows::split(&row, Separator::Comma).map(Name::of).collect();
        let names = names.ok_or_else(|| {
            Problem::at(
                size.place.clone(),
                format!("`{}` is not a name that a size can have", size.name),
            )
        })?;
        for name in names {
            self.size_mut(name).range =
                Some((size.low.clone(), size.high.clone(), size.place.clone()));
        }
        for name in [&size.low, &size.high].into_iter().flat_map(|end| names_in(end)) {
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
        let Binding::Symbol(kind, _) = &entry.binding else { return };
        let is_defined = |name: &Name| {
            tables.definitions.iter().any(|(head, body)| {
                Name::of(Side::parse(head).row()).as_ref() == Some(name)
                    && !body.text.contains(['\\', '^', '('])
                    && body.text.contains(|c: char| c == '+' || c.is_ascii_digit())
            })
        };
        let ends = kind.family.iter().flat_map(|range| [&range.first, &range.last]);
        let ends =
            ends.chain(if let Values::Summed(last) = &kind.values { Some(last) } else { None });
        for name in kind
            .sizes
            .iter()
            .chain(ends)
            .flat_map(|text| names_in(text))
            .filter(|name| !is_defined(name))
        {
            let range = self.take_integer(&name);
            let size = self.size_mut(name);
            size.range = range.or(size.range.take());
        }
        if let Values::Interval(low, high) | Values::Integer(low, high) = &kind.values {
            for name in [low, high].into_iter().flat_map(|text| names_in(text)) {
                let is_constant = matches!(name.stem.light(), Some('π' | 'e'));
                if !is_constant && !self.has_value(&name) && !is_defined(&name) {
                    self.size_mut(name);
                }
            }
        }
    }

    /// A declared integer that counts something is a size with that range.
    fn take_integer(&mut self, name: &Name) -> Option<(String, String, crate::source::Place)> {
        let entries = Arc::make_mut(&mut self.declared).entries.get_mut(&name.stem)?;
        let at = entries.iter().position(|entry| entry.name == *name)?;
        let Binding::Symbol(Kind { values: Values::Integer(low, high), .. }, place) =
            &entries[at].binding
        else {
            return None;
        };
        let range = (low.clone(), high.clone(), place.clone());
        entries.remove(at);
        Some(range)
    }

    fn definition_entry(&self, head: &Arc<Snippet>, body: &Arc<Snippet>) -> Result<Entry, Problem> {
        let (key, body) = (parse_key(head)?, Side::parse(body));
        let is_index = |stem: &Stem| {
            let name = Name::bare(stem.clone());
            let is_integer = self.entries_of(stem).any(|entry| {
                entry.name == name
                    && matches!(
                        entry.binding,
                        Binding::Symbol(
                            Kind { values: Values::Integer(..) | Values::Summed(_), .. },
                            _
                        )
                    )
            });
            rows::mentions(body.row(), stem)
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
        let name = Name::of(&size_row(&size.name)?)?;
        let fault = Reader::new(self, &Snippet::standalone("", "")).check_size(&name).err()?;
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
    match &side.nodes {
        Ok(_) => Ok(side),
        Err(error) => Err(Problem::at(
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
    let indices: Vec<_> =
        line.kind.family.iter().filter_map(|range| index_stem(&range.index)).collect();
    let entry = |row: &[Node]| {
        let key = names.part(row);
        let binding = Binding::Symbol(line.kind.clone(), line.kind_place.clone());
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
    rows::split(names.row(), Separator::Comma).map(entry).collect()
}

pub fn index_stem(index: &str) -> Option<Stem> {
    Name::of(&size_row(index)?).map(|name| name.stem)
}

/// A size or bound of a kind. Three letters or more are a word, and not a product.
pub fn size_row(text: &str) -> Option<Row> {
    let row = syntax::parse_row(text, Span::new(0, text.len()), &Macros::default()).ok()?;
    match Head::spanning(&row) {
        Some(head) if row.len() > 2 && head.is_bare() && head.stem != Stem::Word("inf".into()) => {
            Some(vec![head.stem.node(head.span)])
        }
        _ => Some(row),
    }
}

fn names_in(text: &str) -> Vec<Name> {
    fn collect(row: &[Node], names: &mut Vec<Name>) {
        for node in row {
            match Head::of(node) {
                Some(head) => names.push(head.name(&[])),
                None => node.rows().into_iter().for_each(|inner| collect(inner, names)),
            }
        }
    }
    let mut names = Vec::new();
    collect(&size_row(text).unwrap_or_default(), &mut names);
    names
}
