//! The files that are open, and which documents they make.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::chat;
use super::format::Format;
use super::sheet::Sheet;
use crate::report::slashed;
use crate::source::{self, Body, Files, Item, Loaded, Loader, Math, Place};

#[derive(Deserialize)]
pub struct Draft {
    /// Of the file that is shown.
    text: String,
    name: Option<String>,
    /// As the user chose it.
    format: Option<Format>,
    /// The other files that are open.
    companions: Vec<Companion>,
    /// The paper to go on checking, if the shown file belongs to several.
    root: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Companion {
    name: String,
    text: String,
}

pub struct Project<'a> {
    /// The first is shown.
    pub sheets: Vec<Sheet<'a>>,
    by_path: HashMap<PathBuf, usize>,
    /// Another format that the shown text may well have.
    rival: Option<Format>,
    root: Option<&'a Path>,
    loader: Loader,
}

/// A file, with all that it brings in.
pub struct Document {
    pub path: PathBuf,
    pub loaded: Loaded,
    /// Every file that was read for it or looked for.
    reads: BTreeSet<PathBuf>,
}

impl Document {
    pub fn reads(&self, sheet: &Sheet) -> bool {
        self.reads.contains(&cleaned(&sheet.path))
    }

    pub fn items(&self) -> &[Item] {
        match self.loaded.derivation.as_ref().map(|it| &it.body) {
            Some(Body::Document(items)) => items,
            _ => &[],
        }
    }

    fn equations(&self) -> impl Iterator<Item = &Math> {
        self.items().iter().filter_map(|item| match item {
            Item::Math(math) if math.latex.text.contains('=') => Some(math),
            _ => None,
        })
    }

    fn parts(&self) -> impl Iterator<Item = PathBuf> {
        self.loaded.derivation.iter().flat_map(|it| &it.parts).map(|part| cleaned(&part.path))
    }

    /// The likeliest to be the main document is the least.
    fn rank(&self) -> Reverse<(bool, usize, usize)> {
        let (parts, equations) = (self.parts().count(), self.equations().count());
        Reverse((self.path.ends_with("main.tex") && parts + equations > 0, parts, equations))
    }
}

impl<'a> Project<'a> {
    pub fn of(draft: &'a Draft) -> Self {
        let (name, text) = (draft.name.as_deref().unwrap_or_default(), &*draft.text);
        let (format, rival) = match Format::by_name(Path::new(name)) {
            _ if draft.format.is_some() || !draft.companions.is_empty() => (draft.format, None),
            Some(Format::Markdown) if !chat::as_markdown(text).is_empty() => {
                (None, Some(Format::Chat))
            }
            Some(_) => (None, None),
            None => {
                let (format, rival) = Format::by_content(text);
                (Some(format), rival)
            }
        };
        let companions = draft.companions.iter().map(|it| Sheet::new(&it.name, &it.text, None));
        let sheets = [Sheet::new(name, text, format)].into_iter().chain(companions).collect();
        Self { rival, root: draft.root.as_deref(), ..Self::with(sheets) }
    }

    pub fn with(sheets: Vec<Sheet<'a>>) -> Self {
        let add = |files: Files, sheet: &Sheet| files.with(&sheet.path, sheet.contents());
        let loader = Loader::new(sheets.iter().fold(Files::none(), add));
        let by_path = sheets.iter().map(|it| it.path.clone()).zip(0..).collect();
        Self { sheets, by_path, rival: None, root: None, loader }
    }

    pub fn shown(&self) -> &Sheet<'a> {
        &self.sheets[0]
    }

    pub fn sheet_at(&self, path: &Path) -> Option<&Sheet<'a>> {
        self.sheets.get(*self.by_path.get(&cleaned(path))?)
    }

    /// `null` for a place in no file that is open.
    pub fn spot(&self, place: &Place) -> Json {
        self.sheet_at(&place.file.path).map_or(Json::Null, |sheet| sheet.spot(place))
    }

    pub fn load(&self, sheet: &Sheet) -> Document {
        let loaded = self.loader.load(&sheet.path);
        let reads = loaded.dependencies.iter().chain([&sheet.path]).map(|it| cleaned(it)).collect();
        Document { path: sheet.path.clone(), loaded, reads }
    }

    /// The paper that the shown file belongs to or, where there is no paper, every document.
    pub fn to_check(&self) -> Vec<Document> {
        let shown = self.shown();
        let (mut documents, are_papers) = self.documents();
        let reading = documents.iter().enumerate().filter(|(_, it)| it.reads(shown));
        match reading.min_by_key(|(_, it)| Some(&*it.path) != self.root).map(|it| it.0) {
            Some(nth) if are_papers => vec![documents.swap_remove(nth)],
            None if documents.is_empty() || is_document(shown) => vec![self.load(shown)],
            None if are_papers => vec![documents.swap_remove(0)],
            _ => {
                documents.sort_by(|a, b| a.path.cmp(&b.path));
                documents
            }
        }
    }

    /// The LaTeX files with a class if there are any, or else the documents that no other inputs.
    /// The main one is the first.
    fn documents(&self) -> (Vec<Document>, bool) {
        let sheets = self.sheets.iter().filter(|it| is_document(it));
        let sheets: Vec<_> = sheets.filter(|it| !self.loader.is_excluded(&it.path)).collect();
        let is_paper = |it: &Sheet| it.format == Some(Format::Latex) && source::is_root(it.text);
        let are_papers = sheets.iter().any(|it| is_paper(it));
        let sheets = sheets.into_iter().filter(|it| !are_papers || is_paper(it));
        let mut documents: Vec<_> = sheets.map(|sheet| self.load(sheet)).collect();
        documents.sort_by_cached_key(|it| (it.rank(), it.path.clone()));
        let mut parts = BTreeSet::new();
        documents.retain(|document| {
            let is_whole = !parts.contains(&document.path);
            parts.extend(document.parts());
            is_whole
        });
        (documents, are_papers)
    }

    /// The shown file's name, and those of the files without which it would be judged otherwise.
    pub fn needs(&self) -> Vec<&'a str> {
        let documents = self.to_check();
        let own = documents.iter().filter(|it| it.reads(self.shown()));
        let own = own.min_by_key(|it| it.path != self.shown().path);
        let others = self.sheets[1..].iter().filter(|it| own.is_some_and(|own| own.reads(it)));
        [self.shown()].into_iter().chain(others).map(|sheet| sheet.name).collect()
    }

    /// A format to ask the user about, since it is likely and would give other equations.
    pub fn doubt(&self) -> Option<Format> {
        let Sheet { name, text, .. } = *self.shown();
        let other = Project::with(vec![Sheet::new(name, text, Some(self.rival?))]);
        let equation_lines = |project: &Project| {
            let document = project.load(project.shown());
            let line = |math: &Math| {
                let equals = math.latex.text.find('=').unwrap_or_default();
                math.latex.place(crate::syntax::Span::new(equals, equals + 1)).line()
            };
            document.equations().map(line).collect::<BTreeSet<_>>()
        };
        self.rival.filter(|_| equation_lines(self) != equation_lines(&other))
    }
}

fn is_document(sheet: &Sheet) -> bool {
    match sheet.format {
        Some(Format::Steps) => Format::by_content(sheet.text).0 == Format::Steps,
        Some(_) => sheet.path.extension().is_none_or(|it| it != "sty" && it != "cls"),
        None => false,
    }
}

/// A browser tells no folders of files that are picked. So one that is asked for by its name and in
/// one place only is moved there.
pub fn arrange(mut draft: Draft, mut loose: Vec<String>) -> Json {
    let mut moves = Vec::new();
    loop {
        let project = Project::of(&draft);
        let (documents, _) = project.documents();
        let missing = documents.iter().flat_map(|it| &it.loaded.missing);
        let wanted: BTreeSet<_> = missing.map(|(_, path)| cleaned(path)).collect();
        let is_input =
            |sheet: &Sheet| documents.iter().any(|it| it.path != sheet.path && it.reads(sheet));
        let place_of = |name: &String| {
            let mut places = wanted.iter().filter(|path| path.ends_with(name));
            let is_free = !project.sheet_at(Path::new(name)).is_none_or(is_input);
            let place = places.next().filter(|_| is_free && places.next().is_none())?;
            Some((name.clone(), slashed(place)))
        };
        let found: Vec<_> = loose.iter().filter_map(place_of).collect();
        if found.is_empty() {
            let root = documents.first().and_then(|it| project.sheet_at(&it.path));
            return json!({"root": root.unwrap_or(project.shown()).name, "moves": moves});
        }
        for (from, to) in &found {
            let names =
                draft.name.iter_mut().chain(draft.companions.iter_mut().map(|it| &mut it.name));
            names.filter(|name| *name == from).for_each(|name| name.clone_from(to));
            loose.retain(|name| name != from);
        }
        moves.extend(found);
    }
}

/// Without `.` and `..`, so that it stays within the project.
pub fn cleaned(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => clean.push(name),
            Component::ParentDir => _ = clean.pop(),
            _ => {}
        }
    }
    clean
}
