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
            is_myst: ["```{math}", "```{note}", "```{code-cell}", "```{prf:", ":::{note}"]
                .iter()
                .any(|it| text.contains(it)),
            shields_formulas: is_post && shielded >= FEWEST_SHIELDED.max(2 * bare),
        }
    }
}
