//! The macros of a whole site, found where its generator keeps them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Preamble, learn_macro_file, macro_table};
use crate::source::log::Log;
use crate::source::nearby::{Cache, folders_above};
use crate::source::{Files, extension};

/// The files that mark a site's root: those of Jekyll and Jupyter Book, Sphinx, MyST, Quarto,
/// MkDocs, bookdown and Hugo.
const CONFIGURATIONS: [&str; 13] = [
    "_config.yml",
    "_config.yaml",
    "conf.py",
    "myst.yml",
    "_quarto.yml",
    "_quarto.yaml",
    "mkdocs.yml",
    "mkdocs.yaml",
    "_output.yml",
    "hugo.toml",
    "hugo.yaml",
    "config.toml",
    "config.yaml",
];
/// Where Jekyll, Hugo, Sphinx and MkDocs keep the pieces of every page.
const TEMPLATES: [&str; 6] =
    ["_includes", "_layouts", "layouts/partials", "layouts/_partials", "_templates", "overrides"];
/// Where a file may stand that a configuration names.
const ASSETS: [&str; 3] = ["", "docs", "_static"];
/// What MyST and Jupyter Book have in a site's root, and what Sphinx loads to read MyST.
const MYST_FILES: [&str; 2] = ["myst.yml", "_toc.yml"];
const MYST_EXTENSIONS: [&str; 2] = ["myst_parser", "myst_nb"];
/// What makes `$` a delimiter in reStructuredText: an extension, or MathJax's `inlineMath`.
const DOLLAR_SETTINGS: [&str; 4] = ["math_dollar", "texext", "['$',", "[\"$\","];
const MAX_TEMPLATE_DEPTH: usize = 4;

/// What a site gives to each of its pages.
#[derive(Default)]
pub struct Website {
    pub preamble: Preamble,
    /// The files that it came from.
    pub read: Log,
}

#[derive(Default)]
pub struct Sites(Cache<Option<Website>>);

impl Sites {
    /// What the nearest site at or above `page` gives it, within the page's repository.
    pub fn preamble(&self, page: &Path, log: &mut Log) -> Option<Preamble> {
        let mut is_outside = false;
        let files = log.files.clone();
        let in_repository = |folder: &PathBuf| {
            !std::mem::replace(&mut is_outside, files.exists(&folder.join(".git")))
        };
        let at = |folder: PathBuf| {
            log.nearby.extend(CONFIGURATIONS.map(|name| folder.join(name)));
            self.0.get(&folder, || Website::read(&files, &folder))
        };
        let site: Arc<_> =
            folders_above(page).take_while(in_repository).map(at).find(|it| it.is_some())?;
        let site = Option::as_ref(&site)?;
        log.append(&site.read);
        Some(site.preamble.clone())
    }
}

impl Website {
    fn read(files: &Files, folder: &Path) -> Option<Self> {
        let mut paths = CONFIGURATIONS.map(|name| folder.join(name)).to_vec();
        paths.retain(|path| files.exists(path));
        if paths.is_empty() {
            return None;
        }
        let mut site = Self { preamble: Preamble::default(), read: Log::new(files) };
        site.preamble.site = Some(folder.into());
        site.preamble.is_myst = MYST_FILES.iter().any(|name| files.exists(&folder.join(name)));
        // A site's own templates replace its theme's.
        for root in files.list(&folder.join("themes")).iter().map(|it| &**it).chain([folder]) {
            TEMPLATES.iter().for_each(|name| site.learn_below(&root.join(name), 0));
        }
        for path in paths {
            site.read.depend_on(&path);
            let Ok(file) = files.read(&path) else { continue };
            for name in macro_table::named_files(&file.text) {
                ASSETS.iter().for_each(|assets| site.learn(&folder.join(assets).join(name)));
            }
            macro_table::learn(&file.text, &mut site.preamble);
            site.preamble.roles.default |= file.text.lines().any(sets_math_role);
            site.preamble.roles.dollars |= DOLLAR_SETTINGS.iter().any(|it| file.text.contains(it));
            site.preamble.is_myst |= MYST_EXTENSIONS.iter().any(|it| file.text.contains(it));
        }
        Some(site)
    }

    fn learn_below(&mut self, folder: &Path, depth: usize) {
        for path in self.read.files.list(folder) {
            if !self.read.files.is_folder(&path) {
                self.learn(&path);
            } else if depth < MAX_TEMPLATE_DEPTH {
                self.learn_below(&path, depth + 1);
            }
        }
    }

    fn learn(&mut self, path: &Path) {
        self.read.depend_on(path);
        let Ok(file) = self.read.files.read(path) else { return };
        let is_library = file.text.lines().any(|line| line.len() > LONGEST_LINE);
        match extension(path).as_str() {
            "tex" | "sty" => learn_macro_file(&file, &mut self.preamble, &mut self.read),
            _ if is_library => {}
            _ => macro_table::learn(&file.text, &mut self.preamble),
        }
    }
}

/// A file with a longer line is a minified library, whose macros are its own business.
const LONGEST_LINE: usize = 10_000;

/// Sphinx's `default_role = "math"`.
fn sets_math_role(line: &str) -> bool {
    let value = line.trim_start().strip_prefix("default_role");
    value.is_some_and(|value| {
        value.trim_start_matches([' ', '=', ':', '"', '\'']).starts_with("math")
    })
}
