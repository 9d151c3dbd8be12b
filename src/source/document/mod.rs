//! Finds the formulas, prose, macros and directives of a document.
//!
//! Each format has a reader that passes over the text once and tells a [`Builder`] what it meets.
//! Whatever opens first, be it code, a comment or a formula, hides all that starts inside it.

mod brackets;
mod builder;
mod definition;
mod delimiters;
mod directive;
mod escapes;
mod excerpt;
mod inputs;
mod latex;
mod macro_table;
mod markdown;
mod notebook;
mod passages;
mod preamble;
mod prose;
mod roots;
mod rst;
mod scan;
mod shorthand;
mod site;
mod sphinx;
#[cfg(test)]
mod tests;
mod unread;

use std::sync::Arc;

use builder::Builder;
pub use directive::is_waiver;
pub use preamble::Preamble;
pub use roots::Roots;
pub use site::Sites;
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub use {notebook::cell_sources, roots::is_root};

use super::log::Log;
use super::mapped::Mapped;
use super::{Item, Loader, SourceFile, extension};
use crate::syntax::Macros;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flavour {
    /// `$$x$$` within a sentence may be inline.
    Markdown,
    /// Quarto and R Markdown, where `$$` is always a display.
    Pandoc,
    /// MDX, HTML and plain text: Markdown in which indenting does not make code.
    Text,
    Latex,
    Notebook,
    Rst,
}

impl Flavour {
    pub fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "md" | "markdown" => Self::Markdown,
            "qmd" | "rmd" => Self::Pandoc,
            "mdx" => Self::Text,
            "tex" | "ltx" => Self::Latex,
            "ipynb" => Self::Notebook,
            "rst" => Self::Rst,
            _ => return None,
        })
    }

    pub fn by_content(text: &str) -> Self {
        let has_line = |starts: &[&str]| {
            text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
        };
        if text.trim_start().starts_with('{') && text.contains("\"cell_type\"") {
            Self::Notebook
        } else if has_line(&["```", "<!--"]) {
            Self::Text
        } else if has_line(&[r"\documentclass", r"\begin{document}", r"\section", "% derivcheck"]) {
            Self::Latex
        } else if has_line(&[".. math::"]) || text.contains(":math:`") {
            Self::Rst
        } else {
            Self::Text
        }
    }

    fn read(self, source: &Mapped, builder: &mut Builder) {
        match self {
            Self::Latex => latex::read(source, builder),
            Self::Notebook => notebook::read(source, builder),
            Self::Rst => rst::read(source, builder),
            _ => markdown::read(source, self, builder),
        }
    }
}

pub struct Document {
    pub items: Vec<Item>,
    /// Those in force at its end.
    pub macros: Arc<Macros>,
    pub parts: Vec<Arc<SourceFile>>,
}

pub fn read(
    file: &Arc<SourceFile>,
    flavour: Flavour,
    preamble: Preamble,
    loader: &Loader,
    log: &mut Log,
) -> Document {
    let mut builder = Builder::new(file, preamble, Some(loader), log);
    flavour.read(&Mapped::of(file), &mut builder);
    builder.finish()
}

/// Learns LaTeX definitions, or a MathJax or KaTeX table.
pub fn learn_macro_file(file: &Arc<SourceFile>, preamble: &mut Preamble, log: &mut Log) {
    if is_latex(file) {
        let folders = preamble.folders.clone();
        let mut builder = Builder::new(file, std::mem::take(preamble), None, log);
        Flavour::Latex.read(&Mapped::of(file), &mut builder);
        *preamble = builder.preamble;
        preamble.folders = folders;
    } else {
        macro_table::learn_file(&Mapped::of(file).text, preamble);
    }
}

fn is_latex(file: &SourceFile) -> bool {
    ["tex", "ltx", "sty", "cls", "def"].contains(&extension(&file.path).as_str())
}

/// A formula that was copied out of a post, perhaps with its delimiters and escapes.
pub fn pasted(latex: &Mapped) -> Mapped {
    let latex = latex.trimmed();
    let inside = |(open, close): (&str, &str)| {
        let body = latex.text.strip_prefix(open)?.strip_suffix(close)?;
        (!body.contains(close)).then(|| latex.slice(open.len()..open.len() + body.len()))
    };
    let pairs = [("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)")];
    escapes::undo(pairs.into_iter().find_map(inside).unwrap_or(latex)).trimmed()
}
