//! What stands behind a verdict: the counterexample, the repair, the assumptions, the proof.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use super::{code, escaped, prose, prose_with};
use crate::finding::Fix;
use crate::judge::{Counterexample, Number, Trials, Value};
use crate::report::wording::{by_kind, start};
use crate::report::{Entry, Rule};
use crate::source::Place;
use crate::symbolic::Condition;
use crate::syntax::mathml::{Formula, math, table};
use crate::syntax::{Delimiter, Macros};

pub fn render(entry: &Entry, trials: Trials) -> String {
    let finding = entry.finding;
    let macros = &finding.right.snippet.macros;
    let assumed = finding.assumed();
    let assumptions = assumed.iter().filter(|_| entry.rule != Some(Rule::Assumed));
    let laws = finding.proof.iter().flat_map(|proof| &proof.laws);
    let conditions = finding.proof.iter().flat_map(|proof| &proof.conditions);
    let history = entry.lapse_remarks().into_iter().map(|(name, lines)| match name {
        "was" => format!("was {}", code(&lines.concat())),
        _ => format!("{name}: {}", prose(&lines.concat())),
    });
    let parts = [
        ("Change", list(history)),
        ("Where", list(finding.blame.iter().map(|(place, label)| blame(entry, place, label)))),
        ("Repair", finding.fixes.first().map(|fix| repair(fix, macros)).unwrap_or_default()),
        ("Other repairs", list(finding.fixes.iter().skip(1).map(|fix| fix_sentence(fix, macros)))),
        (
            "Counterexample",
            finding.counterexample.iter().map(|it| counterexample(it, macros)).collect(),
        ),
        ("Notes", remarks(&finding.all_notes(), macros)),
        ("Given", remarks(&finding.all_given(), macros)),
        ("Assuming", remarks(assumptions, macros)),
        ("Guessed", guesses(finding, macros)),
        ("To check it", entry.unblocking().iter().map(|it| code(it)).collect()),
        ("Lint", finding.lint.iter().map(|it| code(it)).collect()),
        ("To allow it", entry.silencing().iter().map(|it| code(it)).collect()),
        ("If it is meant", sentences(&entry.waiver())),
        ("Proof", sentences(laws)),
        ("Wherever", list(conditions.map(|it| condition(it, macros)))),
        ("Repeat", entry.repeat_command(trials).iter().map(|it| code(it)).collect()),
    ];
    let parts = parts.iter().filter(|(_, body)| !body.is_empty());
    let parts: String =
        parts.map(|(name, body)| format!("<dt>{name}</dt><dd>{body}</dd>\n")).collect();
    format!("<div class=\"evidence\"><p>{}</p><dl>\n{parts}</dl></div>", prose(&entry.headline()))
}

/// On one line, with the names that lead each guess typeset.
fn guesses(finding: &crate::finding::Finding, macros: &Macros) -> String {
    let typeset = |(names, rest): (Vec<&str>, String)| {
        let names: Vec<_> = names.iter().map(|name| Formula::plain(name, macros).html()).collect();
        format!("<span>{}{}</span> ", names.join(", "), prose(&rest))
    };
    let items: String = by_kind(finding).into_iter().map(typeset).collect();
    if items.is_empty() { items } else { format!("<div class=\"guesses\">{items}</div>") }
}

fn blame(entry: &Entry, place: &Place, label: &str) -> String {
    let line = start(place).0;
    let origin = if place.file.path == entry.checked.file.path {
        format!("line {line}")
    } else {
        format!("{}:{line}", escaped(&place.file.path.to_string_lossy()))
    };
    // As the author sees it, which in a notebook is not as the file has it.
    let findings = entry.checked.groups.iter().flat_map(|group| &group.findings);
    let mut sides = findings.flat_map(|finding| [&finding.left, &finding.right]);
    let seen = sides.find_map(|side| side.snippet.text_at(place));
    let written = code(seen.or(place.file.text.get(place.range.clone())).unwrap_or_default());
    format!(r#"<span class="where">{origin}</span> {written} {}"#, prose(label))
}

fn repair(fix: &Fix, macros: &Macros) -> String {
    let version = |name: &str, latex: &str, highlights: &[Range<usize>]| {
        let formula = Formula { highlights, ..Formula::plain(latex, macros) }.html();
        format!(
            r#"<div class="{name}"><span>{name}</span><div class="formula">{formula}</div></div>"#
        )
    };
    let pair = |before: &str, after: &str| {
        let (removed, added) = changes(before, after);
        version("before", before, &removed) + &version("after", after, &added)
    };
    let elsewhere: String =
        fix.elsewhere.iter().map(|(before, after)| pair(before, after)).collect();
    format!("{}{}{elsewhere}", fix_sentence(fix, macros), pair(&fix.before, &fix.after))
}

fn fix_sentence(fix: &Fix, macros: &Macros) -> String {
    format!(
        r#"<p class="fix">{}</p>"#,
        prose_with(&fix.message, |quoted| quotation(quoted, macros))
    )
}

/// The bytes that only `before` has, and those that only `after` has.
fn changes(before: &str, after: &str) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (old, new) = (tokens(before), tokens(after));
    let bytes = |tokens: &[&str], range: Range<usize>| {
        let offset = |index: usize| tokens[..index].iter().map(|token| token.len()).sum::<usize>();
        offset(range.start)..offset(range.end)
    };
    (similar::capture_diff_slices(Algorithm::Myers, &old, &new).iter())
        .filter(|change| change.tag() != DiffTag::Equal)
        .map(|change| (bytes(&old, change.old_range()), bytes(&new, change.new_range())))
        .unzip()
}

/// Commands and single characters.
fn tokens(mut latex: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = latex.chars().next() {
        let name = latex.bytes().skip(1).take_while(|it| first == '\\' && it.is_ascii_alphabetic());
        let (token, rest) = latex.split_at(first.len_utf8() + name.count());
        tokens.push(token);
        latex = rest;
    }
    tokens
}

fn counterexample(example: &Counterexample, macros: &Macros) -> String {
    let assignment = |name: &str, value: &str| {
        let (name, value) = (
            Formula::plain(name, macros).html(),
            math(&format!("<mo form=\"infix\">=</mo>{value}")),
        );
        format!("<span>{name}{value}</span> ")
    };
    let point = |lead: String, values: &[(String, Value)], lhs: &Value, rhs: &Value| {
        let values: String = values.iter().map(|(name, it)| assignment(name, &value(it))).collect();
        let (lhs, rhs) = (math(&value(lhs)), math(&value(rhs)));
        format!(
            "<div class=\"values\">{lead}{values}</div><div class=\"values sides\">\
             <span><small>left side</small>{lhs}</span> \
             <span><small>right side</small>{rhs}</span></div>"
        )
    };
    let sizes =
        example.sizes.iter().map(|(name, size)| assignment(name, &format!("<mn>{size}</mn>")));
    let mut html = point(sizes.collect(), &example.values, &example.lhs, &example.rhs);
    if let Some(second) = &example.second_point {
        html += &point("<small>but with</small>".into(), &second.values, &second.lhs, &second.rhs);
    }
    html
}

fn value(value: &Value) -> String {
    let number = |number: &Number| format!("<mn>{}</mn>", escaped(&number.text).replace('-', "−"));
    match value {
        Value::Scalar(scalar) => number(scalar),
        Value::Vector(entries) => {
            table(entries.iter().map(|it| vec![number(it)]), Delimiter::Square)
        }
        Value::Matrix(rows) => {
            table(rows.iter().map(|row| row.iter().map(number).collect()), Delimiter::Square)
        }
    }
}

fn sentences<'a>(sentences: impl IntoIterator<Item = &'a String>) -> String {
    list(sentences.into_iter().map(|sentence| prose(sentence)))
}

/// Sentences whose quotations are mostly mathematics, and no text to be typed.
fn remarks<'a>(remarks: impl IntoIterator<Item = &'a String>, macros: &Macros) -> String {
    list(remarks.into_iter().map(|remark| prose_with(remark, |quoted| quotation(quoted, macros))))
}

/// Such as `A + B is invertible`.
fn condition(Condition { subject, predicate }: &Condition, macros: &Macros) -> String {
    format!("{} {}", quotation(subject, macros), escaped(predicate))
}

/// Typeset, unless it has a bare word, as a key or a flag does, or a sign that is not LaTeX.
fn quotation(text: &str, macros: &Macros) -> String {
    let is_plain = |token: &&str| token.len() == 1 && token.starts_with(char::is_alphabetic);
    let has_word = tokens(text).windows(3).any(|run| run.iter().all(is_plain));
    if has_word || text.contains(['#', '…']) || text.starts_with("--") {
        return code(text);
    }
    Formula::plain(text, macros).html()
}

/// Nothing at all, if there are no items.
fn list(items: impl Iterator<Item = String>) -> String {
    let items: String = items.map(|item| format!("<li>{item}</li>")).collect();
    if items.is_empty() { items } else { format!("<ul>{items}</ul>") }
}
