//! Comments that speak to derivcheck.

use std::sync::Arc;

use super::Preamble;
use crate::source::log::{Log, nearest};
use crate::source::mapped::Mapped;
use crate::source::tables::{DECLARING_KEYS, Toml};
use crate::source::{Declarations, Place, Role, Snippet};

const NAME: &str = "derivcheck";
const FORMS: &str = "a directive is `skip`, `claim`, `given`, `changed`, `wrt = ['…']`, or tables such as `[symbols]`";

pub struct Directive {
    /// The word `derivcheck`.
    pub place: Place,
    body: Mapped,
}

/// What the directives so far ask of the next block.
#[derive(Default)]
pub struct ForNextBlock {
    pub skip: bool,
    pub role: Option<Role>,
    pub wrt: Vec<Arc<Snippet>>,
    pub places: Vec<Place>,
}

/// Whether a comment starts with our name, or with a misspelling of it.
pub fn is_addressed(comment: &str) -> bool {
    let word = first_word(comment);
    word.len().abs_diff(NAME.len()) <= 2 && strsim::osa_distance(&word.to_lowercase(), NAME) <= 2
        || word.starts_with(NAME)
}

fn first_word(comment: &str) -> &str {
    let comment = comment.trim_start();
    let length = comment.find(|c: char| !c.is_ascii_alphabetic() && c != '-' && c != '_');
    &comment[..length.unwrap_or(comment.len())]
}

impl Directive {
    pub fn in_comment(comment: &Mapped, log: &mut Log) -> Option<Self> {
        if !is_addressed(&comment.text) {
            return None;
        }
        let comment = comment.trimmed();
        let word = first_word(&comment.text);
        let place = comment.place(0..word.len());
        if word != NAME {
            let message =
                format!("this comment does nothing: a directive starts `{NAME}:`, not `{word}`");
            log.warn(place, message);
            return None;
        }
        let rest = comment.text[word.len()..].trim_start();
        let body = rest.strip_prefix([':', '：']).unwrap_or(rest);
        let has_colon = body.len() < rest.len();
        let body = comment.slice(comment.text.len() - body.len()..comment.text.len()).trimmed();
        if is_waiver(&body.text) {
            // It speaks to the comparison of two revisions, which finds it in the text.
            return None;
        }
        if is_one_word(&body.text) || body.text.contains(['=', '[']) {
            return Some(Self { place, body });
        }
        let word = first_word(&body.text);
        match nearest(word, ["skip", "claim", "given", "changed"]) {
            Some(meant) => log.error(
                body.whole(),
                format!("unknown directive `{word}`; did you mean `{meant}`?"),
            ),
            None if has_colon && !word.is_empty() => {
                log.error(body.whole(), format!("unknown directive `{word}`; {FORMS}"));
            }
            None => log.warn(place, format!("this comment does nothing: {FORMS}")),
        }
        None
    }

    /// Carries the directive out, but for its declarations, which it returns.
    pub fn obey(
        self,
        preamble: &mut Preamble,
        next: &mut ForNextBlock,
        log: &mut Log,
    ) -> Option<Declarations> {
        if is_skip(&self.body.text) {
            if next.skip {
                log.warn(
                    self.place,
                    "this directive does nothing: the next block is skipped already",
                );
            } else {
                next.skip = true;
                next.places.push(self.place);
            }
            return None;
        }
        if let Some(role) = role_named(&self.body.text) {
            match next.role.replace(role) {
                Some(other) if other != role => {
                    log.error(self.place, "the next block cannot be both a `claim` and `given`")
                }
                _ => next.places.push(self.place),
            }
            return None;
        }
        let before = log.errors;
        let mut toml = Toml { source: &self.body, log };
        let table = toml.parse();
        let mut echoes = Log::default();
        if toml.log.errors > before {
            toml.log = &mut echoes;
        }
        toml.allow_only(&table, &[&DECLARING_KEYS, &["macros", "wrt", "lints"]]);
        let macros = toml.macros(&table);
        macros.iter().for_each(|(name, body)| preamble.define(name, body));
        let wrt = toml.snippets(&table, "wrt", &preamble.macros());
        let declarations = toml.declarations(&table, &preamble.macros());
        let declares = !declarations.is_empty() || !macros.is_empty();
        if !wrt.is_empty() {
            next.wrt.extend(wrt);
            next.places.push(self.place);
        } else if !declares && log.errors == before {
            log.warn(self.place, "this directive does nothing: it names nothing");
        }
        declares.then_some(declarations)
    }
}

/// Whether it is a directive that has no TOML.
pub fn is_one_word(body: &str) -> bool {
    is_skip(body) || role_named(body).is_some()
}

fn role_named(body: &str) -> Option<Role> {
    [("claim", Role::Claim), ("given", Role::Given)]
        .into_iter()
        .find(|it| is_word(body, it.0))
        .map(|it| it.1)
}

fn is_skip(body: &str) -> bool {
    is_word(body, "skip")
}

pub fn is_waiver(body: &str) -> bool {
    is_word(body, "changed")
}

/// The word, perhaps with a reason after a `#`.
fn is_word(body: &str, word: &str) -> bool {
    body.strip_prefix(word)
        .map(str::trim_start)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}
