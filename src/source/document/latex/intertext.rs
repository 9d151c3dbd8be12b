//! `\intertext`: prose between the rows of a display, whose formulas hold for the rows after it.

use std::ops::Range;

use super::hidden;
use crate::source::document::builder::Builder;
use crate::source::document::scan::Scan;
use crate::source::mapped::Mapped;

/// Adds a formula, in pieces if text that states something interrupts it. Says whether it is more
/// than definitions of macros.
pub fn add(latex: Mapped, display: bool, builder: &mut Builder) -> bool {
    if !latex.text.contains("intertext") || builder.only_macros {
        return builder.math(latex, display, None).is_some();
    }
    let (visible, _) = hidden::blanked(&latex.text);
    let scan = Scan::new(&visible);
    let is_one_column = has_one_column(&scan);
    let (mut start, mut read, mut first) = (0, 0, None);
    let mut add_rows = |rows: Range<usize>, builder: &mut Builder| match first {
        None => first = builder.math(latex.slice(rows), display, None),
        Some(first) => builder.continue_math(first, latex.slice(rows)),
    };
    for at in scan.commands(0) {
        let command = scan.command(at);
        let is_next = at >= read && matches!(command, r"\intertext" | r"\shortintertext");
        let Some(text) = is_next.then(|| scan.group(at + command.len())).flatten() else {
            continue;
        };
        let words = &visible[text.clone()];
        // It cannot stand inside itself.
        if !words.contains('$') && !words.contains(r"\(") || words.contains("intertext") {
            continue;
        }
        read = text.end + 1;
        // Where a side or several chains go on across it, its text is read ahead of the rows.
        if is_one_column && is_between_sides(&visible[start..at], &visible[read..]) {
            add_rows(start..at, builder);
            start = read;
        }
        super::read(&latex.slice(text), builder);
    }
    add_rows(start..visible.len(), builder);
    true
}

/// Whether no row has more than `a &=& b`, apart from its matrices.
fn has_one_column(scan: &Scan) -> bool {
    let (mut depth, mut tabs) = (0, 0);
    scan.text.match_indices(['\\', '&']).all(|(at, sign)| {
        match (sign, scan.command(at)) {
            ("&", _) if depth <= 1 => tabs += 1,
            (_, r"\begin") => depth += 1,
            (_, r"\end") => depth -= 1,
            (_, r"\\" | r"\intertext" | r"\shortintertext") if depth <= 1 => tabs = 0,
            _ => {}
        }
        tabs <= 2
    })
}

/// Whether a side ends before the text, and the next row has a relation of its own.
fn is_between_sides(before: &str, after: &str) -> bool {
    let layout = |c: char| c.is_whitespace() || "&%".contains(c);
    let before = before.trim_end_matches(layout).trim_end_matches(r"\\").trim_end_matches(layout);
    let row = after.trim_start_matches(layout).split(r"\\").next().unwrap_or_default();
    let is_indented = after.trim_start().starts_with('&') && !row.starts_with('=');
    !before.ends_with(['=', '+', '-']) && row.contains('=') && !is_indented && !row.starts_with('+')
}
