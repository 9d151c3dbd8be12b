//! How a text is written: by its name or, if it was pasted, by the signs in it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{bare, cells, chat};
use crate::source::Flavour;

/// So many times as many signs of one format as of the other leave no doubt.
const CLEAR_LEAD: usize = 4;
/// What prose has in LaTeX, and a formula does not need.
const LATEX_PROSE: &str = r"\chapter \section \subsection \paragraph{ \item \emph{ \cite \ref{ \input{
    \include{ \usepackage \footnote{ \caption{ \index{ \noindent \begin{theorem} \begin{proof}";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Chat,
    Latex,
    Formula,
    Steps,
    Notebook,
    Rst,
}

impl Format {
    pub fn by_name(name: &Path) -> Option<Self> {
        match name.extension()?.to_string_lossy().to_lowercase().as_str() {
            "toml" => Some(Self::Steps),
            "sty" | "cls" => Some(Self::Latex),
            other => Flavour::by_extension(other).map(Self::of_flavour),
        }
    }

    /// The likeliest format, and a rival that the signs do not rule out.
    pub fn by_content(text: &str) -> (Self, Option<Self>) {
        let has_line = |starts: &[&str]| {
            text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
        };
        match Self::of_flavour(Flavour::by_content(text)) {
            _ if cells::are_shown(text) => return (Self::Notebook, None),
            _ if has_line(&["[[step"]) => return (Self::Steps, None),
            format @ (Self::Notebook | Self::Rst) => return (format, None),
            Self::Latex if has_line(&[r"\documentclass", r"\begin{document}"]) => {
                return (Self::Latex, None);
            }
            _ => {}
        }
        let markdown = if chat::as_markdown(text).is_empty() { Self::Markdown } else { Self::Chat };
        let (for_markdown, for_latex) = signs(text);
        let is_excerpt = has_line(&[r"\begin{", r"\[", r"\newcommand"]) && !has_line(&["$$"]);
        let is_latex = for_latex > for_markdown || for_latex == for_markdown && is_excerpt;
        let is_clear = for_latex.max(for_markdown) > CLEAR_LEAD * for_latex.min(for_markdown);
        match is_latex {
            _ if is_bare(text) && markdown != Self::Chat => (Self::Formula, None),
            true if for_latex > 0 || markdown != Self::Chat => {
                (Self::Latex, (!is_clear).then_some(markdown))
            }
            _ => (markdown, (!is_clear && markdown != Self::Chat).then_some(Self::Latex)),
        }
    }

    fn of_flavour(flavour: Flavour) -> Self {
        match flavour {
            Flavour::Latex => Self::Latex,
            Flavour::Notebook => Self::Notebook,
            Flavour::Rst => Self::Rst,
            _ => Self::Markdown,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Markdown | Self::Chat => "md",
            Self::Latex | Self::Formula => "tex",
            Self::Steps => "toml",
            Self::Notebook => "ipynb",
            Self::Rst => "rst",
        }
    }
}

/// Whether the text has a relation, though nothing in it is marked up as a formula or as prose.
fn is_bare(text: &str) -> bool {
    let code = || text.lines().filter(|line| !line.trim_start().starts_with('%'));
    let is_markup = |line: &str| {
        let marks = ["```", "<!--", "</", "/>", "=\"", "='", "[tex:", "{math}", ":math:"];
        marks.iter().any(|mark| line.contains(mark)) || is_latex_prose(line) || is_tag(line)
    };
    code().any(|line| line.contains(['=', '<', '>', '≤', '≥', '∝', '\\']))
        && !bare::has_delimiters(text)
        && !code().any(is_markup)
}

fn is_tag(line: &str) -> bool {
    let inside = line.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    inside.is_some_and(|it| it.starts_with(char::is_alphabetic) && it.contains(' '))
}

/// How many lines speak for Markdown, and how many for LaTeX.
fn signs(text: &str) -> (usize, usize) {
    let (mut markdown, mut latex, mut in_code) = (0, 0, false);
    for line in text.lines().map(str::trim_start) {
        if line.starts_with("```") {
            in_code = !in_code;
            markdown += 1;
        } else if !in_code {
            let is_comment = line.starts_with('%');
            latex += usize::from(is_comment || is_latex_prose(line));
            markdown += usize::from(!is_comment && is_markdown(line));
        }
    }
    (markdown, latex)
}

fn is_latex_prose(line: &str) -> bool {
    line.contains('\\') && LATEX_PROSE.split_whitespace().any(|command| line.contains(command))
}

fn is_markdown(line: &str) -> bool {
    let starts_with_word = |text: &str| text.chars().take_while(|c| c.is_alphabetic()).count() > 2;
    let is_heading = line.starts_with('#') && line.trim_start_matches('#').starts_with(' ');
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_item = ["- ", "* ", ". "].iter().filter_map(|it| after_number.strip_prefix(it));
    let has_percentage = line.match_indices('%').any(|(at, _)| {
        line[..at].ends_with(|c: char| c.is_ascii_digit()) && at + 1 < line.trim_end().len()
    });
    is_heading
        || is_item.into_iter().any(starts_with_word)
        || has_percentage
        || line.matches("**").count() > 1
        || ["<!--", "](http", "{% "].iter().any(|mark| line.contains(mark))
}
