//! The formats of documents, and how they are told apart.

use crate::source::{SourceFile, extension};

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
}

pub fn is_latex(file: &SourceFile) -> bool {
    ["tex", "ltx", "sty", "cls", "def"].contains(&extension(&file.path).as_str())
}
