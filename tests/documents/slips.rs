//! Documents in which `«right¦wrong»` marks a slip. Marks with the same third field are one slip.
//! A document must raise no alarm as it is meant, and with each slip an alarm that points at it.

use std::ops::Range;

use libtest_mimic::Failed;
use serde_json::Value;

use super::{is_alarm, results};

/// A piece of the document: plain text alone, or a mark's fields.
fn pieces(marked: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    marked.split(['«', '»']).map(|piece| piece.split('¦').collect()).enumerate()
}

fn name_of(at: usize, mark: &[&str]) -> String {
    mark.get(2).map_or(at.to_string(), |name| (*name).into())
}

/// The text with one slip or none, and the bytes of that slip.
pub fn version(marked: &str, slip: Option<&str>) -> (String, Vec<Range<usize>>) {
    let (mut text, mut places) = (String::new(), Vec::new());
    for (at, mark) in pieces(marked) {
        let is_wrong = at % 2 == 1 && Some(name_of(at, &mark).as_str()) == slip;
        let piece = mark[usize::from(is_wrong)];
        places.extend(is_wrong.then_some(text.len()..text.len() + piece.len()));
        text += piece;
    }
    (text, places)
}

/// Whether the alarm underlines the line of the slip or, if it underlines nothing, stands there.
fn points_at(alarm: &Value, text: &str, slip: &Range<usize>) -> bool {
    let line = |offset: usize| text[..offset].matches('\n').count() + 1;
    let number = |value: &Value| value.as_u64().unwrap_or_default() as usize;
    let blame = alarm["blame"].as_array().into_iter().flatten();
    let mut lines: Vec<_> =
        blame.map(|it| (line(number(&it["start"])), line(number(&it["end"])))).collect();
    if lines.is_empty() {
        lines.push((number(&alarm["line"]), number(&alarm["line"])));
    }
    lines.into_iter().any(|(first, last)| first <= line(slip.end) && line(slip.start) <= last)
}

fn described(alarm: &Value) -> String {
    format!("line {}: {}", alarm["line"], alarm["message"])
}

pub fn check(name: &str, marked: &str) -> Result<(), Failed> {
    if let Some(alarm) = results(name, &version(marked, None).0)?.iter().find(|it| is_alarm(it)) {
        return Err(format!("a false alarm in {}", described(alarm)).into());
    }
    for (at, mark) in pieces(marked).filter(|(at, _)| at % 2 == 1) {
        let (text, places) = version(marked, Some(&name_of(at, &mark)));
        let alarms: Vec<_> = results(name, &text)?.into_iter().filter(is_alarm).collect();
        if !alarms.iter().any(|alarm| places.iter().any(|it| points_at(alarm, &text, it))) {
            let others: Vec<_> = alarms.iter().map(described).collect();
            let slip = format!("`{}` for `{}`", mark[1], mark[0]);
            return Err(format!("{slip} raises no alarm in its line, only {others:?}").into());
        }
    }
    Ok(())
}
