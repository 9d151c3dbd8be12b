//! Other files that a document brings in, for their text or for their macros alone.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::builder::Builder;
use super::excerpt::Excerpt;
use super::{Flavour, Preamble, is_latex};
use crate::source::mapped::Mapped;
use crate::source::settings::Surroundings;
use crate::source::{Files, Place, SourceFile, Unit, extension, folder_of};

const MAX_INPUT_DEPTH: usize = 32;
const MAX_INPUTS: usize = 10_000;
/// A longer file is not read a second time, even for its macros.
const LONGEST_REPEATED: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Part of the document, so it is a loss if the file is missing.
    Text,
    TextIfThere,
    /// For its macros, and only once. It may well belong to the TeX installation.
    Package,
}

/// The files that one document has input so far.
pub struct Inputs {
    /// Those whose formulas were read, in order.
    pub parts: Vec<Arc<SourceFile>>,
    /// What was in force where each file was input.
    pub inherited: HashMap<PathBuf, Inherited>,
    /// Between `\documentclass` and `\begin{document}`.
    pub in_preamble: bool,
    /// The document, and the files that are being read within it.
    open: Vec<PathBuf>,
    document: PathBuf,
    attempts: usize,
    seen: HashSet<(PathBuf, Excerpt)>,
}

pub struct Inherited {
    pub preamble: Preamble,
    /// How many files had been read or looked for.
    pub files_read: usize,
}

impl Inherited {
    pub fn of(builder: &Builder) -> Self {
        Self { preamble: builder.preamble.clone(), files_read: builder.log.dependencies().len() }
    }
}

impl Inputs {
    pub fn new(files: &Files, document: &Path) -> Self {
        Self {
            parts: Vec::new(),
            inherited: HashMap::new(),
            in_preamble: false,
            open: vec![files.identity(document)],
            document: document.into(),
            attempts: 0,
            seen: HashSet::new(),
        }
    }
}

/// Reads the file that `name` stands for, where `place` brings it in.
pub fn input(builder: &mut Builder, name: &str, purpose: Purpose, place: Place) {
    input_excerpt(builder, name, &Excerpt::default(), purpose, place);
}

pub fn input_excerpt(
    builder: &mut Builder,
    name: &str,
    excerpt: &Excerpt,
    purpose: Purpose,
    place: Place,
) {
    builder.inputs.attempts += 1;
    if builder.inputs.attempts > MAX_INPUTS || builder.inputs.open.len() > MAX_INPUT_DEPTH {
        let limits = format!("{MAX_INPUTS} files, nested {MAX_INPUT_DEPTH} deep");
        return builder.log.warn(place, format!("this is past the limit on inputs, {limits}"));
    }
    let first_candidate = builder.log.dependencies().len();
    let Some(path) = find(builder, name, &place) else {
        let kind = extension(Path::new(name));
        let is_text = kind.is_empty() || Flavour::by_extension(&kind).is_some();
        if purpose == Purpose::Text && is_text || purpose == Purpose::Package && name.contains('/')
        {
            builder.log.miss(&place, first_candidate);
            builder.preamble.note_missing(name);
        }
        if purpose == Purpose::Text && is_text && !builder.inputs.in_preamble {
            builder.warn(place, format!("`{name}` was not found, so its formulas are not checked"));
        }
        return;
    };
    let real = builder.log.files.identity(&path);
    let is_new = builder.inputs.seen.insert((real.clone(), excerpt.clone()));
    if builder.inputs.open.contains(&real) || !is_new && purpose == Purpose::Package {
        return;
    }
    let known = builder.inputs.parts.iter().find(|part| part.path == path).cloned();
    let file = match known.map_or_else(|| builder.log.files.read(&path), Ok) {
        Ok(file) if is_new || file.text.len() <= LONGEST_REPEATED => file,
        Ok(_) => return,
        Err(cause) => return builder.log.warn(place, format!("`{name}` is not read: {cause}")),
    };
    let whole = Mapped::of(&file);
    let source = match excerpt.within(&whole.text) {
        Ok(range) if range.len() == whole.text.len() => whole,
        Ok(range) => whole.slice(range),
        Err(marker) => {
            return builder.warn(place, format!("`{name}` is not read: it has no `{marker}`"));
        }
    };
    let flavour = Flavour::by_extension(&extension(&path))
        .or(Flavour::by_extension(&extension(&place.file.path)).filter(|_| !is_latex(&file)))
        .unwrap_or(Flavour::Latex);
    let is_part = is_new && purpose != Purpose::Package && !builder.only_macros;
    let inherited = Inherited::of(builder);
    builder.inputs.inherited.entry(real.clone()).or_insert(inherited);
    builder.inputs.open.push(real);
    match builder.surroundings.filter(|it| is_part && !it.excludes(&path)) {
        Some(surroundings) => read_part(builder, surroundings, &source, flavour),
        None => {
            let only_macros = std::mem::replace(&mut builder.only_macros, true);
            (builder.reader)(flavour, &source, builder);
            builder.only_macros = only_macros;
        }
    }
    builder.inputs.open.pop();
}

/// Reads a file's formulas, under its own sidecar and settings.
fn read_part(
    builder: &mut Builder,
    surroundings: &dyn Surroundings,
    source: &Mapped,
    flavour: Flavour,
) {
    let file = &source.file;
    if file.root().is_none() {
        file.set_root(&builder.inputs.document);
        builder.inputs.parts.push(file.clone());
    }
    let (shared, _) = surroundings.settings_for(&file.path, builder.log);
    let (of_root, _) = surroundings.settings_for(&builder.inputs.document, builder.log);
    let shared = Some(shared).filter(|shared| !shared.is_same(&of_root, &builder.log.files));
    let sidecar = surroundings.sidecar(&file.path, builder.preamble.clone());
    builder.preamble = sidecar.preamble.clone();
    let settings = shared.as_deref().into_iter().chain([&sidecar]).filter(|it| it.exists());
    let (settings, cell): (Vec<_>, _) = (settings.collect(), builder.cell.take());
    builder.place_directives();
    let passage = builder.passages.open(Unit::File(file.path.clone()));
    let slots: Vec<_> = settings.iter().map(|_| builder.slot()).collect();
    builder.log.append(&sidecar.log);
    (builder.reader)(flavour, source, builder);
    // Their names may use macros that only the file defines.
    for (settings, slot) in settings.into_iter().zip(slots) {
        builder.log.append(&settings.log);
        let declarations = settings.declarations(&builder.preamble.macros(), builder.log);
        builder.declare(slot, declarations.unwrap_or_default());
    }
    builder.passages.close(passage);
    builder.cell = cell;
}

fn find(builder: &mut Builder, name: &str, place: &Place) -> Option<PathBuf> {
    let files = builder.log.files.clone();
    let is_typed =
        ["tex", "sty", "cls", "md", "qmd", "rmd", "rst"].contains(&&*extension(Path::new(name)));
    let names = (!is_typed).then(|| format!("{name}.tex")).into_iter().chain([name.into()]);
    let folders = builder.preamble.folders.iter().rev().map(|it| &**it);
    let further = builder.preamble.input_path.iter().map(|it| &**it);
    let folders = folders.chain(further).chain([folder_of(&place.file.path)]);
    // Quarto, MyST and Sphinx start a path from the site's root with a slash.
    let in_site = builder.preamble.site.as_ref().zip(name.strip_prefix('/'));
    let candidates = folders.flat_map(|folder| names.clone().map(|name| folder.join(name)));
    let path =
        in_site.map(|(site, name)| site.join(name)).into_iter().chain(candidates).find(|path| {
            builder.log.depend_on(path);
            files.exists(path) && !files.is_folder(path)
        })?;
    Some(
        Some(shortened(&path))
            .filter(|it| files.identity(it) == files.identity(&path))
            .unwrap_or(path),
    )
}

/// Without `.` inside it, and without `folder/..`.
fn shortened(path: &Path) -> PathBuf {
    let mut short = PathBuf::new();
    for component in path.components() {
        match (short.components().next_back(), component) {
            (Some(Component::Normal(_)), Component::ParentDir) => _ = short.pop(),
            _ => short.push(component),
        }
    }
    short
}
