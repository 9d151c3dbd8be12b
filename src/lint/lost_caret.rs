//! `e{-x}`: an exponent that has lost its `^`.

use super::{Alarm, Context};

pub fn check(context: &Context) -> Vec<Alarm> {
    let mut alarms = Vec::new();
    for row in context.rows() {
        for span in row.uses.iter().map(|it| it.term.span()) {
            if row.side.snippet.text.get(span.start..).is_some_and(|it| it.starts_with("e{-")) {
                let message = "a `^` seems to be missing after this".into();
                alarms.push(Alarm::new(row.side, span, message).inserting(span.end, "^"));
            }
        }
    }
    alarms
}
