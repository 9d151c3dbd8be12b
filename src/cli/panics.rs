//! What the command prints when derivcheck itself goes wrong: one line for each place in its code.

use std::backtrace::Backtrace;
use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::console;
use crate::report::printable;

/// `RUST_BACKTRACE` is often set for the sake of other programs, so it is no request to this one.
const ASKS_FOR_BACKTRACES: &str = "DERIVCHECK_BACKTRACE";

/// A search meets one bug hundreds of times, and carries on each time.
pub fn report_each_once() {
    let seen = Mutex::new(BTreeSet::new());
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        if seen.lock().unwrap_or_else(PoisonError::into_inner).insert(place.clone()) {
            let is_asked = std::env::var_os(ASKS_FOR_BACKTRACES).is_some_and(|it| it != "0");
            let message = panic.payload_as_str().unwrap_or_default();
            console::tell(&report(&place, message, is_asked.then(Backtrace::force_capture)));
        }
    }));
}

fn report(place: &str, message: &str, backtrace: Option<Backtrace>) -> String {
    let message = message.split_whitespace().collect::<Vec<_>>().join(" ");
    let line = format!("error: a bug in derivcheck, at {place}: {}", printable(&message));
    match backtrace {
        Some(backtrace) => format!("{line}\n{backtrace}"),
        None => format!("{line} ({ASKS_FOR_BACKTRACES}=1 shows a backtrace)\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bug_is_one_line_unless_a_backtrace_is_asked_for() {
        let message = "assertion failed\n  left: 1\n right: 2";
        assert_eq!(
            report("src/a.rs:1:2", message, None),
            "error: a bug in derivcheck, at src/a.rs:1:2: assertion failed left: 1 right: 2 \
             (DERIVCHECK_BACKTRACE=1 shows a backtrace)\n"
        );
        assert!(report("", message, Some(Backtrace::force_capture())).lines().count() > 1);
    }
}
