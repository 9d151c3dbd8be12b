//! The root file that includes a chapter, whose macros the chapter has even when checked alone.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builder::Builder;
use super::inputs::Inherited;
use super::{Flavour, Preamble, latex, read_as};
use crate::source::log::Log;
use crate::source::mapped::Mapped;
use crate::source::nearby::{Cache, folders_above};
use crate::source::{Files, SourceFile, extension, folder_of};

/// How many folders above a chapter its root file is looked for.
const MAX_ROOT_DISTANCE: usize = 3;

/// The root files of LaTeX projects, each read once however many chapters it has.
#[derive(Default)]
pub struct Roots {
    by_folder: Cache<Vec<Root>>,
    by_file: Cache<Option<Root>>,
}

struct Root {
    file: Arc<SourceFile>,
    /// What is in force where each file is input.
    chapters: HashMap<PathBuf, Inherited>,
    /// What is in force at its end.
    last: Inherited,
    /// The files that were read or looked for, in order.
    read: Vec<PathBuf>,
}

/// The macros that the settings give to the files of a folder.
type Shared<'a> = &'a dyn Fn(&Path) -> Preamble;

impl Roots {
    /// The macros in force where a root file includes `file`, if one does.
    pub fn preamble(&self, file: &SourceFile, shared: Shared, log: &mut Log) -> Option<Preamble> {
        if is_root(&file.text) {
            return None;
        }
        let files = &log.files.clone();
        let named = named_root(&file.text).map(|name| folder_of(&file.path).join(name));
        log.nearby.extend(named.clone());
        let named = named.map(|root| self.by_file.get(&root, || Root::read(files, &root, shared)));
        let named = named.as_deref().and_then(Option::as_ref);
        let in_folder = |folder: PathBuf| {
            let read = |root: &PathBuf| Root::read(files, root, shared);
            self.by_folder
                .get(&folder, || tex_files(files, &folder).iter().filter_map(read).collect())
        };
        let folders = || folders_above(&file.path).take(MAX_ROOT_DISTANCE + 1);
        let nearby: Vec<_> = folders().map(in_folder).collect();
        let roots = || named.into_iter().chain(nearby.iter().flat_map(|roots| roots.iter()));
        let real = files.identity(&file.path);
        let including = roots().find_map(|root| Some((root, root.chapters.get(&real)?)));
        if including.is_none() {
            log.nearby.extend(roots().flat_map(|root| root.read.iter().cloned()));
            for folder in folders() {
                log.nearby.extend(tex_files(files, &folder).into_iter().chain([folder.join(".")]));
            }
        }
        let (root, inherited) = including.or_else(|| {
            let root = named.or_else(|| roots().find(|root| root.mentions(&file.path)))?;
            Some((root, &root.last))
        })?;
        log.depend_on(&root.file.path);
        root.read[..inherited.files_read].iter().for_each(|path| log.depend_on(path));
        Some(inherited.preamble.clone())
    }
}

impl Root {
    fn read(files: &Files, path: &Path, shared: Shared) -> Option<Self> {
        let file = files.read(path).ok().filter(|file| is_root(&file.text))?;
        let mut unheard = Log::new(files);
        let mut builder = Builder::new(&file, shared(folder_of(path)), None, read_as, &mut unheard);
        latex::read(&Mapped::of(&file), &mut builder);
        let last = Inherited::of(&builder);
        let chapters = builder.inputs.inherited;
        Some(Self { file, chapters, last, read: unheard.dependencies().to_vec() })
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

pub fn is_root(text: &str) -> bool {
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
