//! Where a text says that a variable tends: "as x → ∞", "for small h", "near x = 0". Such a phrase runs
//! across words, formulas and the remarks beside them, which have no terms, so it is found in the text.

use std::sync::Arc;

use crate::alphabet::{Mark, Operator};
use crate::infer::Approach;
use crate::source::Snippet;
use crate::term::{Form, Name, Side, Term};

const ARROWS: &[&str] = &[
    r"\to",
    r"\rightarrow",
    r"\longrightarrow",
    r"\rarr",
    "→",
    "⟶",
    "->",
    "approaches",
    "approach",
    "approaching",
];
const VERBS: &[&str] = &[
    "tends",
    "tend",
    "tending",
    "goes",
    "go",
    "going",
    "grows",
    "increases",
    "decreases",
    "close",
];
const BARS: &[&str] = &["|", r"\vert", r"\lvert", r"\rvert", r"\|", r"\lVert", r"\rVert"];
const LAYOUT: &[&str] = &[r"\,", r"\;", r"\!", r"\ ", "~", "&", r"\left", r"\right"];
const ENDS: &[&str] =
    &["$", ",", ";", ":", ".", r"\\", r"\quad", r"\qquad", r"\text", r"\end", r"\tag", r"\label"];
const INFINITIES: &[&str] = &[r"\infty", "∞", "infinity", "inf", "oo"];

impl Approach {
    /// The same, as something that an earlier sentence said.
    pub fn remembered(self) -> Option<Self> {
        self.name.is_some().then_some(Self { is_binding: false, ..self })
    }

    /// Those in a stretch of the author's text, in order. Its pieces are prose and mathematics by
    /// turns, and the snippet gives the macros.
    pub fn all_in(pieces: &[&str], snippet: &Arc<Snippet>) -> Vec<Self> {
        let of_pieces: Vec<_> = pieces.iter().map(|it| tokens(it)).collect();
        let (tokens, mut all) = (of_pieces.join(&"$"), Vec::new());
        for at in 0..tokens.len() {
            let Some((names, target)) = said_at(&tokens[..at], tokens[at], &tokens[at + 1..])
            else {
                continue;
            };
            let quoted = |run: Run| {
                Side::parse(&snippet.variant(as_written(pieces, run).unwrap_or_default().into()))
            };
            let target = target.side(snippet, &quoted);
            if names.is_empty() {
                all.push(Self { name: None, target: target.clone(), is_binding: true });
            }
            let names = names.into_iter().filter_map(|name| Name::of(&quoted(name).term));
            // `x \to -x` is a substitution.
            let tending = names.filter(|name| {
                !target.term.mentions(&name.stem) || Name::of(&target.term).is_some()
            });
            all.extend(tending.map(|name| Self {
                name: Some(name.to_string()),
                target: target.clone(),
                is_binding: true,
            }));
        }
        all
    }
}

/// Tokens that stand in a row.
type Run<'t> = &'t [&'t str];

/// The text from its first token to its last, which are slices of one piece.
fn as_written<'t>(pieces: &[&'t str], run: Run) -> Option<&'t str> {
    let (start, end) = (run.first()?.as_ptr(), run.last()?.as_bytes().as_ptr_range().end);
    let piece = pieces.iter().find(|it| it.as_bytes().as_ptr_range().contains(&start))?;
    piece.get(start.addr() - piece.as_ptr().addr()..end.addr().checked_sub(piece.as_ptr().addr())?)
}

#[derive(PartialEq)]
enum Target<'t> {
    Zero,
    Far(Option<Operator>),
    Written(Run<'t>),
    /// From above or from below.
    OneSided(Box<Self>, Operator),
}

impl Target<'_> {
    fn side(&self, snippet: &Snippet, quoted: &dyn Fn(Run) -> Side) -> Side {
        let span = snippet.whole();
        let term = match self {
            Self::Written(run) => return quoted(run),
            Self::Zero => Term::number(0, span),
            Self::Far(sign) => {
                let sign = sign.map(|it| Term::sign(it, span));
                Term::product(
                    sign.into_iter().chain([Term::leaf(Form::Mark(Mark::Infinity), span)]),
                )
            }
            Self::OneSided(point, sign) => Term::scripted(
                point.side(snippet, quoted).term,
                Term::none(),
                &Term::sign(*sign, span),
            ),
        };
        Side::built(snippet, &term)
    }
}

/// Commands, words, numbers and single marks.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let rest = &text[first.len_utf8()..];
        let run = |is_kept: fn(char) -> bool| rest.len() - rest.trim_start_matches(is_kept).len();
        let letters = run(|it| it.is_ascii_alphabetic());
        let more = match first {
            '\\' if letters == 0 => rest.chars().next().map_or(0, char::len_utf8),
            '\\' | 'a'..='z' | 'A'..='Z' => letters,
            '0'..='9' => {
                rest[..run(|it| it.is_ascii_digit() || it == '.')].trim_end_matches('.').len()
            }
            '-' => usize::from(rest.starts_with('>')),
            _ => 0,
        };
        let token;
        (token, text) = text.split_at(first.len_utf8() + more);
        tokens.extend((!first.is_whitespace() && !LAYOUT.contains(&token)).then_some(token));
    }
    tokens
}

/// The names and the target of the statement that turns on this token.
fn said_at<'t>(before: Run<'t>, token: &str, after: Run<'t>) -> Option<(Vec<Run<'t>>, Target<'t>)> {
    let opens_clause = before.last().is_none_or(|it| [".", ",", ";", ":"].contains(it));
    let ((names, is_modulus), target) = match (&*token.to_lowercase(), after) {
        ("close", ["to", "zero", ..] | ["to", "the", "origin", ..]) if opens_clause => {
            (Names::default(), Target::Zero)
        }
        ("far", ["from", "zero", ..] | ["from", "the", "origin", ..] | ["away" | "out", ..])
            if opens_clause =>
        {
            (Names::default(), Target::Far(None))
        }
        // A count only grows.
        ("number", ["$", _, "$", "of", ..]) if matches!(before, [.., "the" | "The"]) => {
            (name_after(after)?.0, Target::Far(None))
        }
        (word, _) if ARROWS.contains(&word) => (names_before(before)?, target(after)?),
        (word, ["to" | "toward" | "towards", rest @ ..]) if VERBS.contains(&word) => {
            (names_before(before)?, target(rest)?)
        }
        (r"\downarrow" | r"\searrow", _) => {
            (names_before(before)?, Target::OneSided(target(after)?.into(), Operator::Plus))
        }
        (r"\gg" | "≫", ["1", ..]) | ("grows", _) => (names_before(before)?, Target::Far(None)),
        (r"\ll" | "≪", ["1", ..]) => (names_before(before)?, Target::Zero),
        ("large", ["negative", rest @ ..]) => {
            (name_after(rest)?.0, Target::Far(Some(Operator::Minus)))
        }
        ("large", ["positive", rest @ ..]) => (name_after(rest)?.0, Target::Far(None)),
        ("large" | "big" | "huge", _) => (described(before, after)?, Target::Far(None)),
        ("small" | "tiny" | "vanishing" | "infinitesimal", _) => {
            (described(before, after)?, Target::Zero)
        }
        ("at" | "near", ["infinity", ..]) => ((Vec::new(), false), Target::Far(None)),
        ("near" | "around", ["zero", ..] | ["the", "origin", ..]) => {
            (names_before(before).unwrap_or_default(), Target::Zero)
        }
        ("near" | "around" | "about", _) => match name_after(after) {
            Some((names, ["=", point @ ..])) => (names, target(point)?),
            _ => (names_before(before.strip_suffix(&["$"]).map(|_| before)?)?, target(after)?),
        },
        _ => return None,
    };
    Some((
        names,
        if is_modulus && target == Target::Far(None) {
            Target::Far(Some(Operator::PlusMinus))
        } else {
            target
        },
    ))
}

/// Names, and whether they stand between bars.
type Names<'t> = (Vec<Run<'t>>, bool);

/// The `x` of "x is large" or of "large x".
fn described<'t>(before: Run<'t>, after: Run<'t>) -> Option<Names<'t>> {
    let is_filler =
        |word: &&&str| matches!(**word, "is" | "becomes" | "gets" | "very" | "sufficiently");
    let fillers = before.iter().rev().take_while(is_filler).count();
    let is_subject = fillers > 0 || before.last() == Some(&"$");
    let subject = names_before(&before[..before.len() - fillers])
        .filter(|(names, _)| is_subject && names[..] != [["a"]]);
    let after =
        after.strip_prefix(&["values", "of"]).or(after.strip_prefix(&["enough"])).unwrap_or(after);
    subject.or_else(|| Some(name_after(after)?.0))
}

fn is_letter(token: &str) -> bool {
    let mut chars = token.chars();
    match (chars.next(), chars.next()) {
        (Some('\\'), Some(next)) => {
            next.is_alphabetic() && !BARS.contains(&token) && !ENDS.contains(&token)
        }
        (Some(only), None) => only.is_alphabetic(),
        _ => false,
    }
}

/// The list of names that the tokens end with, unless it stands in a script, as that of `\lim` does.
fn names_before(tokens: Run<'_>) -> Option<Names<'_>> {
    let mut rest = tokens.strip_suffix(&["$"]).unwrap_or(tokens);
    let is_modulus = rest.last().is_some_and(|it| BARS.contains(it));
    rest = &rest[..rest.len() - usize::from(is_modulus)];
    let mut names = Vec::new();
    loop {
        let length = match rest {
            [.., r"\Delta" | "Δ" | r"\delta", last] if is_letter(last) => 2,
            [.., stem, "_", _] if is_letter(stem) => 3,
            [.., last] if is_letter(last) => 1,
            _ => break,
        };
        let (earlier, name) = rest.split_at(rest.len() - length);
        names.push(name);
        rest = earlier;
        let Some(listed) = rest.strip_suffix(&[","]) else { break };
        rest = listed;
    }
    let is_part = matches!(rest, [.., "_" | r"\xrightarrow", "{"] | [.., "/" | "^" | "+" | "-"]);
    (!names.is_empty() && !is_part).then_some((names, is_modulus))
}

fn name_after(tokens: Run<'_>) -> Option<(Names<'_>, Run<'_>)> {
    let tokens = tokens.strip_prefix(&["$"]).unwrap_or(tokens);
    let is_modulus = tokens.first().is_some_and(|it| BARS.contains(it));
    let tokens = &tokens[usize::from(is_modulus)..];
    let length = match tokens {
        [r"\Delta" | "Δ", next, ..] if is_letter(next) => 2,
        [first, ..] if is_letter(first) => 1,
        _ => return None,
    };
    Some(((vec![&tokens[..length]], is_modulus), &tokens[length..]))
}

fn target(tokens: Run<'_>) -> Option<Target<'_>> {
    let tokens = tokens.strip_prefix(&["$"]).unwrap_or(tokens);
    let (sign, unsigned) = match tokens {
        ["-" | "−" | "minus" | "negative", rest @ ..] => (Some(Operator::Minus), rest),
        ["+" | "plus" | "positive", rest @ ..] => (None, rest),
        [r"\pm" | "±", rest @ ..] => (Some(Operator::PlusMinus), rest),
        _ => (None, tokens),
    };
    match unsigned {
        [first, ..] if INFINITIES.contains(first) => return Some(Target::Far(sign)),
        ["zero" | "0", "from", "above", ..] => {
            return Some(Target::OneSided(Target::Zero.into(), Operator::Plus));
        }
        ["zero" | "0", "from", "below", ..] => {
            return Some(Target::OneSided(Target::Zero.into(), Operator::Minus));
        }
        ["zero", ..] | ["the", "origin", ..] => return Some(Target::Zero),
        _ => {}
    }
    let mut depth = 0;
    let is_inside = |token: &&&str| {
        depth += i32::from(matches!(**token, "(" | "{")) - i32::from(matches!(**token, ")" | "}"));
        let is_word = token.len() > 1 && token.chars().all(|it| it.is_ascii_alphabetic());
        depth >= 0 && !is_word && !ENDS.contains(*token)
    };
    let point = &tokens[..tokens.iter().take_while(is_inside).count()];
    (!point.is_empty()).then_some(Target::Written(point))
}
