//! Macros from other files: those that a document inputs, and the root file that includes it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builder::Builder;
use super::{Flavour, Preamble, is_latex, latex, markdown};
use crate::source::loader::{Cache, folders_above};
use crate::source::log::Log;
use crate::source::mapped::Mapped;
use crate::source::{Files, Place, SourceFile, Unit, extension, folder_of};

const MAX_INPUT_DEPTH: usize = 32;
const MAX_INPUTS: usize = 10_000;
/// How many folders above a chapter its root file is looked for.
const MAX_ROOT_DISTANCE: usize = 3;

/// The files that one document has input so far.
pub struct Inputs {
    base: PathBuf,
    depth: usize,
    attempts: usize,
    seen: HashSet<PathBuf>,
    /// The macros in force where each file was input.
    inherited: HashMap<PathBuf, Preamble>,
    /// Those that define a macro.
    defining: Vec<PathBuf>,
}

impl Inputs {
    pub fn new(files: &Files, document: &Path, preamble: &Preamble) -> Self {
        Self {
            base: preamble.base.clone().unwrap_or_else(|| folder_of(document).into()),
            depth: 0,
            attempts: 0,
            seen: HashSet::from([files.identity(document)]),
            inherited: HashMap::new(),
            defining: Vec::new(),
        }
    }
}

/// Learns the macros of the file that `name` stands for. One that is missing is no fault: it may
/// be generated, or belong to the TeX installation.
pub fn input(builder: &mut Builder, name: &str, default_extension: &str, place: Place) {
    builder.inputs.attempts += 1;
    if builder.inputs.attempts > MAX_INPUTS || builder.inputs.depth >= MAX_INPUT_DEPTH {
        let limits = format!("{MAX_INPUTS} files, nested {MAX_INPUT_DEPTH} deep");
        return builder.log.warn(place, format!("this is past the limit on inputs, {limits}"));
    }
    let files = builder.log.files.clone();
    let folders = [builder.inputs.base.clone(), folder_of(&place.file.path).into()];
    let names = [format!("{name}.{default_extension}"), name.into()];
    let names = &names[..if default_extension == "tex" { 2 } else { 1 }];
    let mut candidates =
        folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let Some(path) = candidates.find(|path| {
        builder.log.depend_on(path);
        files.exists(path) && !files.is_folder(path)
    }) else {
        return;
    };
    if !builder.inputs.seen.insert(files.identity(&path)) {
        return;
    }
    let file = match files.read(&path) {
        Ok(file) => file,
        Err(cause) => return builder.log.warn(place, format!("`{name}` is not read: {cause}")),
    };
    let mut inherited = builder.preamble.clone();
    inherited.base = Some(builder.inputs.base.clone());
    builder.inputs.inherited.insert(files.identity(&path), inherited);

    let only_macros = std::mem::replace(&mut builder.only_macros, true);
    let size = builder.preamble.size();
    builder.inputs.depth += 1;
    let passage = builder.passages.open(Unit::File(path.clone()));
    match Flavour::by_extension(&extension(&path)).filter(|_| !is_latex(&file)) {
        Some(flavour) => markdown::read(&Mapped::of(&file), flavour, builder),
        None => latex::read(&Mapped::of(&file), builder),
    }
    builder.passages.close(passage);
    builder.inputs.depth -= 1;
    builder.only_macros = only_macros;
    if builder.preamble.size() > size {
        builder.inputs.defining.push(path);
    }
}

/// The root files of LaTeX projects, each read once however many chapters it has.
#[derive(Default)]
pub struct Roots {
    by_folder: Cache<Vec<Root>>,
    by_file: Cache<Option<Root>>,
}

struct Root {
    file: Arc<SourceFile>,
    /// The macros in force where each file is input.
    chapters: HashMap<PathBuf, Preamble>,
    /// Those at its end.
    last: Preamble,
    /// The files that they came from.
    read: Log,
}

/// The macros that the settings give to the files of a folder.
type Shared<'a> = &'a dyn Fn(&Path) -> Preamble;

impl Roots {
    /// The macros in force where a root file includes `file`, if one does.
    pub fn preamble(&self, file: &SourceFile, shared: Shared, log: &mut Log) -> Option<Preamble> {
        if is_root(&file.text) {
            return None;
        }
        let files = &log.files;
        let named = named_root(&file.text).map(|name| folder_of(&file.path).join(name));
        let named = named.map(|root| self.by_file.get(&root, || Root::read(files, &root, shared)));
        let named = named.as_deref().and_then(Option::as_ref);
        let in_folder = |folder: PathBuf| {
            let read = |root: &PathBuf| Root::read(files, root, shared);
            self.by_folder
                .get(&folder, || tex_files(files, &folder).iter().filter_map(read).collect())
        };
        let nearby: Vec<_> =
            folders_above(&file.path).take(MAX_ROOT_DISTANCE + 1).map(in_folder).collect();
        let roots = || named.into_iter().chain(nearby.iter().flat_map(|roots| roots.iter()));
        let real = files.identity(&file.path);
        let including = roots().find_map(|root| Some((root, root.chapters.get(&real)?)));
        let (root, preamble) = including.or_else(|| {
            let root = named.or_else(|| roots().find(|root| root.mentions(&file.path)))?;
            Some((root, &root.last))
        })?;
        log.append(&root.read);
        Some(preamble.clone())
    }
}

impl Root {
    fn read(files: &Files, path: &Path, shared: Shared) -> Option<Self> {
        let file = files.read(path).ok().filter(|file| is_root(&file.text))?;
        let mut unheard = Log::new(files);
        let mut builder = Builder::new(&file, shared(folder_of(path)), &mut unheard);
        builder.only_macros = true;
        latex::read(&Mapped::of(&file), &mut builder);
        // A chapter depends on the files that define macros, and not on every other chapter.
        let mut read = Log::default();
        read.depend_on(path);
        builder.inputs.defining.iter().for_each(|path| read.depend_on(path));
        let (chapters, mut last) = (builder.inputs.inherited, builder.preamble);
        last.base = Some(builder.inputs.base);
        Some(Self { file, chapters, last, read })
    }

    /// Whether it names the chapter in some other way: through a macro, or in a line that is
    /// commented out while the author works on another.
    fn mentions(&self, chapter: &Path) -> bool {
        let stem = chapter.file_stem().unwrap_or_default().to_string_lossy();
        let text = self.file.text.split_once(r"\begin{document}").map_or("", |parts| parts.1);
        text.match_indices(&*stem).any(|(at, _)| {
            let after = &text[at + stem.len()..];
            text[..at].ends_with(['{', '/'])
                && (after.starts_with('}') || after.starts_with(".tex"))
        })
    }
}

fn tex_files(files: &Files, folder: &Path) -> Vec<PathBuf> {
    let mut paths = files.list(folder);
    paths.retain(|path| Flavour::by_extension(&extension(path)) == Some(Flavour::Latex));
    paths
}

fn class_line(text: &str) -> Option<&str> {
    let is_code =
        |line: &&str| line.split('%').next().is_some_and(|code| code.contains(r"\documentclass"));
    text.lines().find(is_code)
}

fn is_root(text: &str) -> bool {
    class_line(text).is_some_and(|line| !line.contains("{subfiles}"))
}

/// `% !TEX root = ../main.tex`, or `\documentclass[../main.tex]{subfiles}`.
fn named_root(text: &str) -> Option<PathBuf> {
    let comments = text.lines().take_while(|line| line.starts_with('%') || line.is_empty());
    let mut settings = comments.filter_map(|line| line.split_once('='));
    let magic =
        settings.find(|(key, _)| key.to_lowercase().contains("tex root")).map(|(_, root)| root);
    let name = magic.or_else(|| Some(class_line(text)?.split_once('[')?.1.split_once(']')?.0))?;
    let path = Path::new(name.trim());
    Some(if path.extension().is_some() { path.into() } else { path.with_extension("tex") })
}
