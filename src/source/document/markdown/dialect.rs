//! Habits that show only in a document as a whole.

/// So many formulas in backticks are a habit, and no samples of code.
const FEWEST_SHIELDED: usize = 5;

#[derive(Default)]
pub struct Dialect {
    /// Julia's Documenter, known by its fences, has double backticks for inline maths.
    pub is_documenter: bool,
    pub is_myst: bool,
    /// Hugo and blogdown authors put every formula in backticks, to keep Markdown out of it.
    pub shields_formulas: bool,
}

impl Dialect {
    pub fn of(text: &str) -> Self {
        let count = |marks: [&str; 2]| marks.map(|mark| text.matches(mark).count()).iter().sum();
        let (shielded, bare): (usize, usize) = (count([" `$", r" `\("]), count([" $", r" \("]));
        let is_post = text.starts_with("---\n") || text.starts_with("+++\n");
        Self {
            is_documenter: text.contains("```math") && !text.contains("$`"),
            is_myst: text.contains("format_name: myst") || text.lines().any(is_of_myst),
            shields_formulas: is_post && shielded >= FEWEST_SHIELDED.max(2 * bare),
        }
    }
}

/// The languages of knitr's and Quarto's chunks, which are written like directives.
const LANGUAGES: &str = "r python julia ojs bash sh sql stan rcpp js css octave dot";

pub fn is_language(name: &str) -> bool {
    LANGUAGES.split(' ').any(|language| language == name)
}

/// Whether a line opens a directive, is a target, or has a role that only MyST has.
fn is_of_myst(line: &str) -> bool {
    let line = line.trim();
    let is_fence = ["```", "~~~", ":::"].iter().any(|mark| line.starts_with(mark));
    let name = line.trim_start_matches(['`', '~', ':']).strip_prefix('{').filter(|_| is_fence);
    let is_directive = name.and_then(|it| it.split_once('}')).is_some_and(|(name, _)| {
        name.bytes().all(|it| it.is_ascii_lowercase() || b"-:".contains(&it)) && !is_language(name)
    });
    is_directive
        || line.starts_with('(') && line.ends_with(")=") && !line.contains([' ', '\\'])
        || ["{math}`", "{eq}`", "{ref}`", "{numref}`", "{cite}`"].iter().any(|it| line.contains(it))
}
