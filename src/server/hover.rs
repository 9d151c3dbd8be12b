//! What is said of the thing under the cursor, and beside the links that hold.

use lsp_types::{
    GotoDefinitionParams, Hover, HoverContents, HoverParams, InlayHint, InlayHintLabel,
    InlayHintParams, InlayHintTooltip, Location, MarkupContent, MarkupKind,
};

use super::analysis::Analysis;
use super::links;
use crate::finding::{Origin, Symbol};
use crate::report::{Entry, printable};

const TICK: &str = "✓";

/// Plain sentences, in which only `code` is marked.
struct Card {
    title: String,
    headline: String,
    /// Each has a name.
    remarks: Vec<(&'static str, String)>,
}

pub fn hover(analysis: &Analysis, params: HoverParams) -> Option<Hover> {
    let at = params.text_document_position_params;
    let offset = analysis.buffer().offset(&at.text_document.uri, at.position)?;
    let (card, place) = match links::symbol_at(analysis, offset) {
        Some((_, symbol, place)) => (symbol_card(symbol, analysis), place.clone()),
        None => links::at(analysis, offset).map(|(entry, place)| (link_card(&entry), place))?,
    };
    let (kind, value) = if analysis.subject.client.shows_markdown {
        (MarkupKind::Markdown, card.markdown())
    } else {
        (MarkupKind::PlainText, card.plain())
    };
    let range = analysis.location(&place).map(|location| location.range);
    Some(Hover { contents: HoverContents::Markup(MarkupContent { kind, value }), range })
}

pub fn definition(analysis: &Analysis, params: GotoDefinitionParams) -> Option<Location> {
    let at = params.text_document_position_params;
    let offset = analysis.buffer().offset(&at.text_document.uri, at.position)?;
    analysis.location(links::symbol_at(analysis, offset)?.1.place.as_ref()?)
}

pub fn inlay_hints(analysis: &Analysis, params: InlayHintParams) -> Vec<InlayHint> {
    let (uri, range) = (params.text_document.uri, params.range);
    let hint = |entry: Entry| {
        let side = analysis.location(&links::place_of(&entry.finding.right))?;
        let position = side.range.end;
        (side.uri == uri && (range.start..=range.end).contains(&position)).then(|| InlayHint {
            position,
            label: InlayHintLabel::String(TICK.into()),
            tooltip: Some(InlayHintTooltip::String(link_card(&entry).first_line())),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        })
    };
    let is_wanted = analysis.subject.settings.inlay_hints;
    analysis
        .own_entries()
        .filter(|entry| is_wanted && links::holds(entry))
        .filter_map(hint)
        .collect()
}

fn symbol_card(symbol: &Symbol, analysis: &Analysis) -> Card {
    let (title, verb) = match symbol.origin {
        Origin::Declared => ("declared", "is"),
        Origin::Defined => ("defined", "stands for"),
        Origin::Guessed => ("guessed", "is taken for"),
    };
    let source = match &symbol.place {
        Some(place) if analysis.span(place).is_some() => {
            format!("line {}", place.line())
        }
        Some(place) => place.file.path.display().to_string(),
        None => "its letter, its use and the text around it".into(),
    };
    let headline = format!(": `{}` {verb} `{}`", symbol.name, symbol.kind);
    Card { title: title.into(), headline, remarks: vec![("from", source)] }
}

fn link_card(entry: &Entry) -> Card {
    let as_code = |(name, lines): (&'static str, Vec<String>)| match name {
        "with" | "but with" | "left side" | "right side" => {
            (name, format!("`{}`", lines.join(" ")))
        }
        _ => (name, lines.join(" ")),
    };
    let mut remarks: Vec<_> = entry.remarks().into_iter().map(as_code).collect();
    if let Some(proof) = &entry.finding.proof {
        remarks.extend(proof.laws.iter().map(|law| ("by", law.clone())));
        remarks.extend(proof.conditions.iter().map(|condition| ("where", condition.to_string())));
    }
    Card { title: entry.label().into(), headline: entry.after_label(), remarks }
}

impl Card {
    fn first_line(&self) -> String {
        printable(&format!("{}{}", self.title, self.headline))
    }

    fn plain(&self) -> String {
        let remarks = self.remarks.iter().map(|(name, it)| format!("\n{name}: {}", printable(it)));
        self.first_line() + &remarks.collect::<String>()
    }

    fn markdown(&self) -> String {
        let remarks = self.remarks.iter().map(|(name, it)| format!("\n- {name}: {}", literal(it)));
        let (title, headline) = (literal(&self.title), literal(&self.headline));
        format!("**{title}**{headline}\n{}", remarks.collect::<String>())
    }
}

/// Markdown that shows `text` as it is, with what stands in backticks as code. The author's own
/// LaTeX is in there, and must not become a link, a picture or emphasis.
fn literal(text: &str) -> String {
    let text = printable(text);
    let pieces: Vec<_> = text.split('`').collect();
    let are_paired = pieces.len() % 2 == 1 && !text.contains("``");
    if !are_paired {
        return escaped(&text);
    }
    let piece = |(index, piece): (usize, &&str)| {
        if index % 2 == 1 { format!("`{piece}`") } else { escaped(piece) }
    };
    pieces.iter().enumerate().map(piece).collect()
}

fn escaped(text: &str) -> String {
    let backslash = |character| r"\`*_[]<>&~$|".contains(character).then_some('\\');
    text.chars().flat_map(|it| backslash(it).into_iter().chain([it])).collect()
}

#[cfg(test)]
mod tests {
    use super::literal;

    #[test]
    fn the_authors_text_stays_text() {
        assert_eq!(literal(r"`a_*` is a_* ![b](c)"), r"`a_*` is a\_\* !\[b\](c)");
        assert_eq!(literal("``<b>``"), r"\`\`\<b\>\`\`");
    }
}
