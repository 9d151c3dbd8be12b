//! The block structure, as a CommonMark parser sees it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::disguise;

#[derive(Clone)]
pub struct Block {
    pub range: Range<usize>,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Kind {
    Text,
    /// Text that no formula reaches out of.
    Cell,
    /// It comes before its text.
    Heading(u8),
    /// These two come before the blocks that they hold.
    Quote,
    Item,
    Rule,
    /// With the pieces of its content, which leave out the indentation and any `>`.
    Indented(Vec<Range<usize>>),
    Fenced(Vec<Range<usize>>),
}

/// The blocks of `text` in order. None starts at the places that are `ruled_out`.
pub fn of(text: &str, ruled_out: &[usize]) -> Vec<Block> {
    let disguised = disguise::as_commonmark(text, ruled_out);
    let options = Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES;
    let mut events = Parser::new_ext(&disguised, options).into_offset_iter();
    let (mut blocks, mut in_text, mut columns) = (Vec::<Block>::new(), false, 0);
    while let Some((event, mut range)) = events.next() {
        let mut inside = |end: TagEnd| -> Vec<Range<usize>> {
            let events = events.by_ref().take_while(|(event, _)| *event != Event::End(end));
            events.map(|(_, range)| range).collect()
        };
        let was_in_text = std::mem::take(&mut in_text);
        let kind = match event {
            Event::Start(Tag::Table(alignments)) => {
                columns = alignments.len();
                continue;
            }
            // The bars of a formula make a row too long, and then it is read whole.
            Event::Start(tag @ (Tag::TableRow | Tag::TableHead))
                if count_cells(&text[range.clone()]) > columns =>
            {
                inside(tag.to_end());
                Kind::Cell
            }
            Event::Start(Tag::TableCell) => {
                inside(TagEnd::TableCell);
                Kind::Cell
            }
            Event::Start(Tag::Heading { level, .. }) if is_heading(&text[range.clone()]) => {
                Kind::Heading(level as u8)
            }
            Event::Start(tag @ (Tag::Paragraph | Tag::HtmlBlock | Tag::Heading { .. })) => {
                inside(tag.to_end());
                Kind::Text
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) => {
                Kind::Indented(inside(TagEnd::CodeBlock))
            }
            Event::Start(Tag::CodeBlock(_)) => Kind::Fenced(inside(TagEnd::CodeBlock)),
            Event::Start(Tag::BlockQuote(_)) => Kind::Quote,
            Event::Start(Tag::Item) => Kind::Item,
            Event::Rule => Kind::Rule,
            Event::Start(
                Tag::List(_) | Tag::FootnoteDefinition(_) | Tag::TableRow | Tag::TableHead,
            )
            | Event::End(
                TagEnd::Item
                | TagEnd::List(_)
                | TagEnd::Heading(_)
                | TagEnd::BlockQuote(_)
                | TagEnd::FootnoteDefinition
                | TagEnd::TableRow
                | TagEnd::TableHead
                | TagEnd::Table,
            ) => continue,
            // The text of a heading or a tight item is in no paragraph.
            _ => {
                in_text = true;
                if let Some(last) = blocks.last_mut().filter(|_| was_in_text) {
                    last.range.end = last.range.end.max(range.end);
                    continue;
                }
                range.start -= usize::from(text[..range.start].ends_with('\\'));
                Kind::Text
            }
        };
        blocks.push(Block { range, kind });
    }
    blocks
}

fn count_cells(row: &str) -> usize {
    let row = row.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let row = row.strip_suffix('|').unwrap_or(row);
    1 + row.matches('|').count() - row.matches(r"\|").count()
}

/// A formula's line of `=` or `-` underlines nothing.
fn is_heading(text: &str) -> bool {
    let is_underline = |line: &str| line.trim_matches([' ', '>']).len() >= 3;
    match text.lines().collect::<Vec<_>>()[..] {
        [_] => true,
        [title, line] => !title.starts_with(['$', '\\', '<']) && is_underline(line),
        _ => false,
    }
}

/// How many `>`, up to `most`, start the line, and how many bytes they take.
pub fn quote_marks(line: &str, most: usize) -> (usize, usize) {
    let (mut depth, mut rest) = (0, line);
    while depth < most
        && let Some(after) = rest.trim_start_matches([' ', '\t']).strip_prefix('>')
    {
        (depth, rest) = (depth + 1, after.strip_prefix(' ').unwrap_or(after));
    }
    (depth, line.len() - rest.len())
}
