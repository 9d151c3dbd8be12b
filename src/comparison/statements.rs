//! What a revision says: its links, and the distributions, ranges and declarations they may rest on.

use std::mem::take;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Version;
use super::tokens::{self, Token};
use crate::bind;
use crate::finding::{Checked, Excerpt, Finding};
use crate::source::{Body, Declarations, Derivation, Item, Place, Snippet};
use crate::syntax::Span;
use crate::term::Side;

/// Where a finding is kept in its [`Version`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    text: usize,
    group: usize,
    link: usize,
}

impl Address {
    pub fn finding<'v>(self, version: &'v mut Version) -> &'v mut Finding {
        &mut version.texts[self.text].1.groups[self.group].findings[self.link]
    }
}

/// A side of a statement, or its sign.
pub struct Part {
    pub excerpt: Excerpt,
    pub place: Place,
    /// Without spaces.
    pub typed: String,
    pub read: Vec<Token>,
}

pub struct Statement<'a> {
    /// The left side, the sign and the right side.
    pub parts: [Part; 3],
    /// The formula, the step or the declaration that it stands in.
    pub block: Place,
    pub link: Option<(Address, &'a Finding)>,
    pub is_meant_to_fail: bool,
}

pub struct Statements<'a> {
    /// By file, and in the order of each.
    pub all: Vec<Statement<'a>>,
    /// The displayed formulas and the steps that hold links.
    pub displays: Vec<Place>,
    by_address: FxHashMap<Address, usize>,
}

impl<'a> Statements<'a> {
    pub fn of(version: &'a Version) -> Self {
        let mut statements =
            Self { all: Vec::new(), displays: Vec::new(), by_address: FxHashMap::default() };
        // These come first, so that links from the cache find their formulas bound.
        for (derivation, _) in &version.texts {
            statements.add_others(derivation);
        }
        let (others, displays) = (take(&mut statements.all), take(&mut statements.displays));
        for (text, (_, checked)) in version.texts.iter().enumerate() {
            statements.add_links(text, checked);
        }
        statements.all.extend(others);
        statements.displays.extend(displays);
        // Files share their settings, and not every relation that was parsed is new.
        let mut seen = FxHashSet::default();
        statements.all.retain(|it| seen.insert((it.path().to_owned(), it.start())));
        statements.all.sort_by(|a, b| (a.path(), a.start()).cmp(&(b.path(), b.start())));
        let links = statements.all.iter().enumerate();
        statements.by_address = links.filter_map(|(at, it)| Some((it.link?.0, at))).collect();
        statements
    }

    pub fn at(&self, address: Address) -> usize {
        self.by_address[&address]
    }

    pub fn link(&self, address: Address) -> &Statement<'a> {
        &self.all[self.at(address)]
    }

    /// The statement that has a side at this place.
    pub fn around(&self, path: &Path, range: &Range<usize>) -> Option<usize> {
        let key = (path, range.start);
        let next = self.all.partition_point(|it| (it.path(), it.start()) <= key);
        let has = |at: &usize, side: usize| {
            let own = &self.all[*at].parts[side].place;
            own.file.path == path && own.range.start < range.end && range.start < own.range.end
        };
        let as_right = next.checked_sub(1).filter(|at| has(at, 2));
        as_right.or(Some(next).filter(|at| *at < self.all.len() && has(at, 0)))
    }

    /// How many sides of the block that holds this statement read like `side`.
    pub fn copies(&self, at: usize, side: &Part) -> usize {
        let in_block = |it: &&Statement| it.block.overlaps(&self.all[at].block);
        let before = self.all[..at].iter().rev().take_while(in_block);
        let statements = before.chain(self.all[at..].iter().take_while(in_block));
        let sides = statements.flat_map(|it| [&it.parts[0], &it.parts[2]]);
        let alike = sides.filter(|it| it.read == side.read);
        alike.map(|it| it.place.range.start).collect::<FxHashSet<_>>().len()
    }

    fn add_links(&mut self, text: usize, checked: &'a Checked) {
        for (number, group) in checked.groups.iter().enumerate() {
            for (link, finding) in group.findings.iter().enumerate() {
                let mut statement = Statement::new(&finding.left, &finding.sign, &finding.right);
                statement.link = Some((Address { text, group: number, link }, finding));
                statement.is_meant_to_fail = group.expect_failure;
                self.displays.extend((!checked.is_document).then(|| statement.block.clone()));
                self.all.push(statement);
            }
        }
    }

    fn add_others(&mut self, derivation: &Derivation) {
        derivation.declarations.iter().for_each(|tables| self.add_declarations(tables));
        let items = match &derivation.body {
            Body::Document(items) => items,
            Body::Steps(steps) => {
                return steps.iter().for_each(|step| self.add_declarations(&step.declarations));
            }
        };
        for item in items {
            match item {
                Item::Declare(tables) => self.add_declarations(tables),
                Item::Math(math) if !math.skip => {
                    let before = self.all.len();
                    self.add_relations(&math.latex);
                    if math.display && self.all.len() > before {
                        self.displays.push(math.latex.place(math.latex.whole()));
                    }
                }
                _ => {}
            }
        }
    }

    fn add_relations(&mut self, snippet: &Arc<Snippet>) {
        let excerpt = |span| Excerpt { snippet: snippet.clone(), span };
        for chain in bind::block(snippet).chains {
            for (sides, relation) in chain.sides.windows(2).zip(&chain.relations) {
                let [left, sign, right] =
                    [sides[0].span, relation.span, sides[1].span].map(excerpt);
                self.all.push(Statement::new(&left, sign.text(), &right));
            }
        }
    }

    fn add_hypothesis(&mut self, snippet: &Arc<Snippet>) {
        let excerpt = |span| Excerpt { snippet: snippet.clone(), span };
        self.all.push(Statement::new(&excerpt(Span::new(0, 0)), "", &excerpt(snippet.whole())));
    }

    fn add_declarations(&mut self, tables: &Declarations) {
        let whole = |it: &Arc<Snippet>| Excerpt { snippet: it.clone(), span: it.whole() };
        for (head, body) in tables.definitions.iter().chain(&tables.random) {
            self.all.push(Statement::new(&whole(head), "", &whole(body)));
        }
        tables.assumed.iter().for_each(|it| self.add_hypothesis(it));
        for entry in &tables.symbols {
            let kind = whole(&Snippet::at(&entry.kind_place));
            let mut statement = Statement::new(&whole(&entry.names), "", &kind);
            statement.parts[2].read = vec![Token::Other(format!("{:?}", entry.kind.values))];
            for size in &entry.kind.sizes {
                let size = whole(&Snippet::standalone("", size));
                statement.parts[2].read.extend(Part::new(size).read);
            }
            self.all.push(statement);
        }
    }
}

impl<'a> Statement<'a> {
    fn new(left: &Excerpt, sign: &str, right: &Excerpt) -> Self {
        let snippet = right.snippet.clone();
        let before = snippet.text.get(..right.span.start).unwrap_or_default();
        let at = before.rfind(sign).map(|at| Span::new(at, at + sign.len()));
        let span = at.unwrap_or(Span::new(right.span.start, right.span.start));
        let block = snippet.place(snippet.whole());
        let parts = [left.clone(), Excerpt { snippet, span }, right.clone()].map(Part::new);
        Self { parts, block, link: None, is_meant_to_fail: false }
    }

    pub fn path(&self) -> &Path {
        &self.block.file.path
    }

    fn start(&self) -> usize {
        self.parts[2].place.range.start
    }

    pub fn holds(&self) -> bool {
        self.held().is_some()
    }

    /// Its finding, if it is a link that holds.
    pub fn held(&self) -> Option<&'a Finding> {
        self.link.map(|(_, finding)| finding).filter(|finding| finding.holds())
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.parts.iter().flat_map(|part| &part.read)
    }

    /// On one line.
    pub fn text(&self) -> String {
        let [left, sign, right] = self.parts.each_ref().map(|part| part.excerpt.text());
        let parts = [left, if sign.is_empty() { "=" } else { sign }, right];
        parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ")
    }
}

impl Part {
    fn new(excerpt: Excerpt) -> Self {
        let Excerpt { snippet, span } = &excerpt;
        let mut read = Vec::new();
        let side = Side::at(snippet, *span);
        match side.error() {
            None => tokens::read(&side.term, &mut read),
            Some(_) => read.extend(tokens::typed(excerpt.text()).into_iter().map(unread)),
        }
        let typed = excerpt.text().split_whitespace().collect();
        Self { place: snippet.place(*span), typed, read, excerpt }
    }
}

fn unread<T>((text, _): (&str, T)) -> Token {
    match text {
        "{" => Token::Open,
        "}" => Token::Close,
        _ if text.starts_with(char::is_alphabetic) => Token::Name(text.into()),
        _ => Token::Other(text.into()),
    }
}
