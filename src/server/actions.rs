//! Code actions: repairs, and ways to tell derivcheck what was meant.

use std::collections::HashMap;

use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, DocumentChanges, OneOf,
    OptionalVersionedTextDocumentIdentifier, TextDocumentEdit, TextEdit, Url, WorkspaceEdit,
};
use serde_json::json;
use similar::TextDiff;

use super::analysis::Analysis;
use super::buffer::Part;
use super::client::FIX_ALL;
use super::directives::{self, Insertion};
use super::text::difference;
use super::{diagnostics, links};
use crate::finding::{Edit, Fix, Origin, Symbol, Verdict};
use crate::pipeline::{self, Hooks};
use crate::report::{Entry, Rule, lint_switch, printable};
use crate::{mend, source};

const FIX_ALL_TITLE: &str = "Apply all of derivcheck's safe repairs";
/// Writing a directive means reading the file again, so a long selection gets only so many.
const MAX_DIRECTIVES: usize = 3;

pub fn offered(analysis: &Analysis, params: CodeActionParams) -> Vec<CodeAction> {
    let uri = &params.text_document.uri;
    let is_asked = |kind: &CodeActionKind| {
        let covers = |asked: &CodeActionKind| {
            let rest = kind.as_str().strip_prefix(asked.as_str());
            rest.is_some_and(|it| it.is_empty() || it.starts_with('.') || asked.as_str().is_empty())
        };
        params.context.only.as_ref().is_none_or(|only| only.iter().any(covers))
    };
    let offset = |position| analysis.buffer().offset(uri, position);
    let mut actions = Vec::new();
    if is_asked(&CodeActionKind::QUICKFIX)
        && let Some((start, end)) = offset(params.range.start).zip(offset(params.range.end))
    {
        let entries = links::touching(analysis, &(start..end));
        actions.extend(entries.iter().flat_map(|entry| repairs(analysis, entry)));
        let is_mendable = |entry: &&Entry| entry.safe_fix().is_some();
        if entries.iter().any(|entry| is_mendable(&entry)) && has_several_safe_fixes(analysis) {
            actions.extend(fix_all(analysis, uri, CodeActionKind::QUICKFIX));
        }
        let doubted = entries.iter().filter(|entry| entry.is_alert()).take(MAX_DIRECTIVES);
        let here = links::symbol_at(analysis, start);
        actions.extend(here.and_then(|(entry, symbol, _)| declaring(analysis, &entry, symbol)));
        for entry in doubted {
            let guessed = entry.finding.guessed_symbols().take(MAX_DIRECTIVES);
            actions.extend(guessed.filter_map(|symbol| declaring(analysis, entry, symbol)));
            actions.extend(excuse(analysis, entry));
            actions.extend(silencing(analysis, entry));
        }
    }
    let is_listed = actions.iter().any(|action| action.title == FIX_ALL_TITLE);
    if is_asked(&FIX_ALL) && !is_listed {
        actions.extend(fix_all(analysis, uri, FIX_ALL));
    }
    // Two links may have the same repair, and those of one formula have the same directive.
    let mut distinct: Vec<CodeAction> = Vec::new();
    for action in actions {
        if !distinct
            .iter()
            .any(|earlier| earlier.edit == action.edit && earlier.kind == action.kind)
        {
            distinct.push(action);
        }
    }
    distinct
}

/// Only "fix all" is offered without its edit.
pub fn resolved(analysis: &Analysis, action: CodeAction) -> CodeAction {
    let edit = action.edit.or_else(|| Some(workspace_edit(analysis, mending(analysis))));
    CodeAction { edit, ..action }
}

fn repairs(analysis: &Analysis, entry: &Entry) -> Vec<CodeAction> {
    let repair = |fix: &Fix| {
        let edits = fix.edits.iter().map(|edit| text_edit(analysis, edit));
        let title = capitalised(&printable(&fix.message));
        let action = quick_fix(analysis, Some(entry), title, edits.collect::<Option<_>>()?);
        let is_safe = entry.safe_fix().is_some_and(|safe| std::ptr::eq(safe, fix));
        Some(CodeAction { is_preferred: Some(is_safe), ..action })
    };
    entry.finding.fixes.iter().filter_map(repair).collect()
}

/// Writes down what was guessed of a symbol, for the author to keep or to correct.
fn declaring(analysis: &Analysis, entry: &Entry, symbol: &Symbol) -> Option<CodeAction> {
    let (key, kind) = symbol.declaration.as_ref().filter(|_| symbol.origin == Origin::Guessed)?;
    source::parse_kind(kind).ok()?;
    let derivation = analysis.derivation.as_ref()?;
    let edits = match source::declaration(derivation, key, kind) {
        Some((range, replacement)) => {
            let place = source::Place { file: derivation.file.clone(), range };
            vec![text_edit(analysis, &Edit { place, replacement })?]
        }
        None => {
            let body = format!("symbols = {{ {} }}", source::table_entry(key, kind));
            inserting(analysis, &directives::declare(analysis, &entry.finding.place, &body)?)
        }
    };
    Some(quick_fix(analysis, Some(entry), printable(&format!("Declare `{key}` as {kind}")), edits))
}

/// For a link that is wrong on purpose.
fn excuse(analysis: &Analysis, entry: &Entry) -> Option<CodeAction> {
    let is_wrong = matches!(entry.finding.verdict, Verdict::Refuted | Verdict::Invalid);
    let (title, insertion) = if entry.checked.is_document {
        ("Skip this formula", directives::skip(analysis, &entry.finding.place)?)
    } else if is_wrong && entry.rule != Some(Rule::InternalError) {
        ("Expect this step to fail", directives::expect_failure(analysis, entry)?)
    } else {
        return None;
    };
    Some(quick_fix(analysis, Some(entry), title.into(), inserting(analysis, &insertion)))
}

fn silencing(analysis: &Analysis, entry: &Entry) -> Option<CodeAction> {
    let lint = entry.finding.lint.as_ref()?;
    let insertion = directives::declare(analysis, &entry.finding.place, &lint_switch(lint))?;
    let title = format!("Turn off `{lint}` from here on");
    Some(quick_fix(analysis, Some(entry), title, inserting(analysis, &insertion)))
}

fn inserting(analysis: &Analysis, insertion: &Insertion) -> Vec<(Url, TextEdit)> {
    let part = &analysis.buffer().parts[insertion.part];
    vec![(part.uri.clone(), insertion.edit(part))]
}

fn quick_fix(
    analysis: &Analysis,
    entry: Option<&Entry>,
    title: String,
    edits: Vec<(Url, TextEdit)>,
) -> CodeAction {
    let mark = entry.filter(|it| it.is_alert()).and_then(|it| diagnostics::of_link(analysis, it));
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: mark.map(|mark| vec![mark.diagnostic]),
        edit: Some(workspace_edit(analysis, edits)),
        ..CodeAction::default()
    }
}

fn has_several_safe_fixes(analysis: &Analysis) -> bool {
    let fixes = analysis.own_entries().filter_map(|entry| entry.safe_fix());
    let mut places = fixes.filter_map(|fix| Some(&fix.edits.first()?.place.range));
    places.next().is_some_and(|first| places.any(|other| other != first))
}

fn fix_all(analysis: &Analysis, uri: &Url, kind: CodeActionKind) -> Option<CodeAction> {
    analysis.own_entries().find_map(|entry| entry.safe_fix())?;
    let action = CodeAction {
        title: FIX_ALL_TITLE.into(),
        kind: Some(kind),
        data: Some(json!({ "uri": uri })),
        ..CodeAction::default()
    };
    Some(if analysis.subject.client.resolves_edits { action } else { resolved(analysis, action) })
}

/// The edits of `check --fix`.
fn mending(analysis: &Analysis) -> Vec<(Url, TextEdit)> {
    let (subject, buffer) = (&analysis.subject, analysis.buffer());
    let recheck = |bytes: Vec<u8>| {
        let loaded = subject.sources.load(&buffer.path, String::from_utf8(bytes).ok()?.into());
        let hooks = Hooks { memo: Some(&subject.memo), ..Hooks::default() };
        Some(pipeline::check_with(&loaded.derivation?, &subject.settings.options(), hooks))
    };
    let texts = || {
        let mended = mend::mend(analysis.checked.as_ref()?, false, &recheck)?;
        buffer.texts_in(str::from_utf8(mended.after.bytes()).ok()?)
    };
    let texts = texts().unwrap_or_default();
    buffer.parts.iter().zip(&texts).flat_map(|(part, text)| edits_between(part, text)).collect()
}

/// As small as can be, so that the cursor and the editor's marks stay where they are.
fn edits_between(part: &Part, new: &str) -> Vec<(Url, TextEdit)> {
    let diff = TextDiff::from_lines(part.text.as_str(), new);
    let (mut edits, mut at) = (Vec::new(), 0);
    for change in diff.ops() {
        let old = diff.old_slices()[change.old_range()].concat();
        let new = diff.new_slices()[change.new_range()].concat();
        if old != new {
            let (removed, added) = difference(&old, &new);
            let range = part.text.range(at + removed.start..at + removed.end);
            edits.push((part.uri.clone(), TextEdit::new(range, new[added].into())));
        }
        at += old.len();
    }
    edits
}

fn text_edit(analysis: &Analysis, Edit { place, replacement }: &Edit) -> Option<(Url, TextEdit)> {
    let location = analysis.location(place)?;
    let text = match analysis.buffer_of(&place.file.path) {
        Some(buffer) => buffer.typed(replacement)?,
        None => replacement.clone(),
    };
    Some((location.uri, TextEdit::new(location.range, text)))
}

fn workspace_edit(analysis: &Analysis, edits: Vec<(Url, TextEdit)>) -> WorkspaceEdit {
    let mut by_uri = HashMap::<Url, Vec<TextEdit>>::new();
    for (uri, edit) in edits {
        by_uri.entry(uri).or_default().push(edit);
    }
    if !analysis.subject.client.takes_versioned_edits {
        return WorkspaceEdit::new(by_uri);
    }
    let buffer = analysis.buffer();
    let versioned = |(uri, edits): (Url, Vec<TextEdit>)| {
        let version = buffer.part_named(&uri).map(|index| buffer.parts[index].version);
        TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.into_iter().map(OneOf::Left).collect(),
        }
    };
    let mut changes: Vec<_> = by_uri.into_iter().map(versioned).collect();
    changes.sort_by(|a, b| a.text_document.uri.cmp(&b.text_document.uri));
    WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(changes)), ..Default::default() }
}

fn capitalised(sentence: &str) -> String {
    let mut characters = sentence.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
