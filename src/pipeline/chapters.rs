//! A book is checked chapter by chapter, so that an edit costs its chapter and not the book.
//!
//! A chapter has the declarations in force where it starts. From the text before it, it borrows
//! the equations that it cites, and the statements of names that were stated only once: a letter
//! that is defined again and again is each chapter's own, unless it is declared.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::alphabet::Sign;
use crate::bind;
use crate::finding::Group;
use crate::source::{Body, Declarations, Derivation, Item, Passage, Place, SourceFile, Unit};
use crate::term::{Form, Side, Term};

use rayon::prelude::*;

/// Statements before a chapter that it may borrow from, as many as a link looks through.
const REACH: usize = 300;
const CHAPTER: Unit = Unit::Section(1);

/// What is checked in one go: a chapter with a file of its own, or else the whole derivation.
pub struct Chapter {
    pub derivation: Derivation,
    /// The files that its own formulas stand in.
    files: Vec<Arc<SourceFile>>,
    borrowed: Vec<Place>,
}

impl Chapter {
    pub fn all_of(whole: &Derivation) -> Vec<Self> {
        let items = match &whole.body {
            Body::Document(items) => &items[..],
            Body::Steps(_) => &[],
        };
        let starts = starts(items);
        if starts.len() < 2 {
            let files = whole.parts.iter().chain([&whole.file]).cloned().collect();
            return vec![Self { derivation: whole.clone(), files, borrowed: Vec::new() }];
        }
        let book = Book::of(items);
        let cuts: Vec<_> = [0].into_iter().chain(starts).chain([items.len()]).collect();
        cuts.par_windows(2).map(|cut| book.chapter(whole, cut[0]..cut[1])).collect()
    }

    /// Whether it is this chapter's business to report the group.
    pub fn owns(&self, group: &Group) -> bool {
        !self.borrowed.iter().any(|place| place.overlaps(&group.place))
    }
}

/// All that its results depend on.
impl Hash for Chapter {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Derivation { file, title, declarations, body, parts: _ } = &self.derivation;
        (file.path.as_os_str(), title, declarations, body, &self.files, &self.borrowed).hash(state);
    }
}

fn is_file(passage: &&Passage) -> bool {
    matches!(passage.unit, Unit::File(_))
}

/// Where each LaTeX file begins in which a chapter does.
fn starts(items: &[Item]) -> BTreeSet<usize> {
    let (mut files, mut chapters, mut starts) =
        (FxHashMap::default(), FxHashSet::default(), BTreeSet::new());
    for (at, item) in items.iter().enumerate() {
        let Item::Within(open) = item else { continue };
        for file in open.iter().filter(is_file) {
            files.entry(file.id).or_insert(at);
        }
        for chapter in open.iter().filter(|it| it.unit == CHAPTER && chapters.insert(it.id)) {
            let holder = open.iter().filter(is_file).rfind(|file| file.id < chapter.id);
            if let Some(Passage { id, unit: Unit::File(path), .. }) = holder
                && path.extension().is_some_and(|it| it == "tex")
            {
                starts.insert(files[id]);
            }
        }
    }
    starts
}

/// A name as it is stated: by an equation, or by another relation such as `\in`.
type Stated = (String, bool);

#[derive(Default)]
struct Names {
    used: Vec<String>,
    stated: Vec<Stated>,
    labels: Vec<String>,
}

struct Book<'a> {
    items: &'a [Item],
    /// For each item.
    names: Vec<Names>,
    open: Vec<&'a [Passage]>,
    /// The items that state each name.
    statements: FxHashMap<Stated, Vec<usize>>,
    directives: Vec<usize>,
}

impl<'a> Book<'a> {
    fn of(items: &'a [Item]) -> Self {
        let names: Vec<_> = items.par_iter().map(Names::of).collect();
        let (mut statements, mut directives) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let mut open: Vec<&[Passage]> = Vec::new();
        for (at, item) in items.iter().enumerate() {
            open.push(match item {
                Item::Within(passages) => passages,
                _ => open.last().copied().unwrap_or_default(),
            });
            directives.extend(matches!(item, Item::Declare(_)).then_some(at));
            for name in &names[at].stated {
                statements.entry(name.clone()).or_default().push(at);
            }
        }
        Self { items, names, open, statements, directives }
    }

    fn chapter(&self, whole: &Derivation, own: Range<usize>) -> Chapter {
        let mut files = BTreeMap::new();
        for item in &self.items[own.clone()] {
            if let Item::Math(math) = item {
                files.entry(&math.latex.file.path).or_insert_with(|| math.latex.file.clone());
            }
        }
        let files: Vec<_> = files.into_values().collect();
        let directives = self.directives.iter().filter_map(|&at| match &self.items[at] {
            Item::Declare(tables) if at < own.end => Some(Names::declared(tables)),
            _ => None,
        });
        let settings = whole.declarations.iter().map(Names::declared);
        let declared: Vec<_> = settings.chain(directives).flatten().collect();
        let mut earlier = self.borrowed(&own, &files, &declared);
        let is_in_force = |at: &&usize| {
            let mut files = self.open[**at].iter().filter(is_file);
            **at < own.start && files.all(|it| self.open[own.start].iter().any(|o| o.id == it.id))
        };
        earlier.extend(self.directives.iter().filter(is_in_force));
        let (mut items, mut borrowed) = (Vec::new(), Vec::new());
        for at in earlier {
            items.push(Item::Within(self.open[at].to_vec()));
            if let Item::Math(math) = &self.items[at] {
                borrowed.push(math.latex.place(math.latex.whole()));
                let lead = self.items[..at].last().filter(|it| matches!(it, Item::Prose(_)));
                items.extend(lead.cloned());
            }
            items.extend([self.items[at].clone(), Item::Heading]);
        }
        items.extend_from_slice(&self.items[own]);
        renumber(&mut items);
        let derivation = Derivation {
            file: whole.file.clone(),
            parts: Vec::new(),
            title: whole.title.clone(),
            declarations: whole.declarations.clone(),
            body: Body::Document(items),
        };
        Chapter { derivation, files, borrowed }
    }

    fn borrowed(
        &self,
        own: &Range<usize>,
        files: &[Arc<SourceFile>],
        declared: &[String],
    ) -> BTreeSet<usize> {
        let references = files.iter().flat_map(|file| file.text.split("ref{").skip(1));
        let cited: FxHashSet<_> = references.filter_map(|it| it.split('}').next()).collect();
        let mut used: FxHashSet<_> =
            self.names[own.clone()].iter().flat_map(|it| &it.used).collect();
        // A link among declared names can be refuted, so it must not lack a definition.
        let reaches = |name: &Stated| {
            self.statements[name].get(1).is_none_or(|&second| second >= own.start)
                || declared.iter().any(|letter| name.0.starts_with(letter))
        };
        let (mut borrowed, mut passed) = (BTreeSet::new(), 0);
        for (at, names) in self.names[..own.start].iter().enumerate().rev() {
            if names.labels.iter().any(|label| cited.contains(&label[..]))
                || names.stated.iter().any(|name| used.contains(&name.0) && reaches(name))
            {
                borrowed.insert(at);
                used.extend(&names.used);
            }
            passed += names.stated.len();
            if passed >= REACH {
                break;
            }
        }
        borrowed
    }
}

impl Names {
    fn of(item: &Item) -> Self {
        let mut names = Self::default();
        let Item::Math(math) = item else { return names };
        for chain in bind::block(&math.latex).chains {
            let sides: Vec<_> = chain.sides.iter().map(|side| &side.term).collect();
            sides.iter().for_each(|side| names.note(side));
            names.labels.extend(chain.relations.iter().filter_map(|it| it.tag.clone()));
            if let Some(relation) = chain.relations.first()
                && let [head, call @ ..] = sides[0].factors()
                && call.len() < 2
                && call.iter().all(|it| matches!(it.form(), Form::Bracket(_)))
            {
                let is_equation = matches!(relation.sign, Sign::Equal | Sign::Defines);
                names.stated.extend(name(head).map(|name| (name, is_equation)));
            }
        }
        names.stated.dedup();
        names
    }

    fn declared(tables: &Declarations) -> Vec<String> {
        let mut names = Self::default();
        for list in tables.symbols.iter().map(|entry| &entry.names) {
            names.note(&Side::parse(list).term);
        }
        names.used
    }

    fn note(&mut self, term: &Term) {
        self.used.extend(name(term));
        term.children().iter().for_each(|child| self.note(child));
    }
}

/// A letter or a word, with its subscript.
fn name(term: &Term) -> Option<String> {
    let (base, sub, _) = term.unscripted();
    Some(format!("{}{sub}", base.stem()?))
}

/// So that a passage that is added to one chapter changes no other.
fn renumber(items: &mut [Item]) {
    let passages = items.iter_mut().filter_map(|item| match item {
        Item::Within(passages) => Some(passages),
        _ => None,
    });
    let passages: Vec<_> = passages.flatten().collect();
    let ids = Vec::from_iter(passages.iter().map(|it| it.id).collect::<BTreeSet<_>>());
    passages.into_iter().for_each(|it| it.id = ids.partition_point(|&id| id < it.id) + 1);
}
