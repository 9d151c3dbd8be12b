//! An edit as changes of the text, so that it reads as if the author had typed it.

use super::atoms::{is_plus_or_minus, parts};
use super::edit::{Edit, at, closer, is_label};
use super::phrase::{Phrase, script_span};
use super::typos::Typo;
use crate::syntax::Span;
use crate::term::{Form, Pieces, Term};

pub type Splice = (Span, String);

/// The typo's changes to the text, in order. `None` if they cannot be made there, as within a macro.
pub fn splices(typo: &Typo, text: &str) -> Option<Vec<Splice>> {
    let speller = Speller { text, site: typo.site, term: typo.term.span() };
    let mut splices = Vec::new();
    for edit in &typo.edits {
        splices.extend(speller.splices(edit)?);
    }
    splices.retain(|(span, new)| span.start < span.end || !new.is_empty());
    splices.sort_by_key(|(span, _)| *span);
    for (span, new) in &mut splices {
        *new = speller.spaced(*span, new)?;
    }
    are_apart(&splices).then_some(splices)
}

pub fn are_apart(splices: &[Splice]) -> bool {
    splices.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start)
}

/// `text[span]` with the splices, which are in order and do not overlap.
pub fn spliced(text: &str, span: Span, splices: &[Splice]) -> String {
    let mut result = String::with_capacity(span.range().len() + 16);
    let mut at = span.start;
    for (replaced, replacement) in splices {
        result.extend([text.get(at..replaced.start).unwrap_or_default(), replacement]);
        at = replaced.end;
    }
    result + text.get(at..span.end).unwrap_or_default()
}

struct Speller<'a> {
    text: &'a str,
    site: Span,
    term: Span,
}

impl Speller<'_> {
    fn source(&self, span: Span) -> Option<&str> {
        self.text.get(span.range())
    }

    fn splices(&self, edit: &Edit) -> Option<Vec<Splice>> {
        let (start, end) = (|it: &Term| at(it.span().start), |it: &Term| at(it.span().end));
        Some(match edit {
            Edit::Retype(span, new) => vec![(*span, new.clone())],
            Edit::Before(atom, phrase) => vec![(start(atom), self.before(atom, phrase)?)],
            Edit::After(atom, phrase) => {
                let is_tight = matches!(phrase.atoms().first()?.form(), Form::Separator(_));
                vec![(end(atom), format!("{}{}", if is_tight { "" } else { " " }, phrase.text()))]
            }
            Edit::Replace(atom, phrase) => {
                let (span, new) = (self.written(atom)?, phrase.text());
                // Only braces hold more than one digit in a script.
                let is_script = self.text[..span.start].ends_with(['^', '_']);
                let is_long = new.chars().count() > 1 && !new.starts_with(['\\', '{']);
                vec![(span, if is_script && is_long { format!("{{{new}}}") } else { new })]
            }
            Edit::Remove(first, last) => {
                let span = match first.is(last) {
                    true => self.written(first)?,
                    false => first.span().join(last.span()),
                };
                vec![(self.with_space_after(span), String::new())]
            }
            Edit::Enclose { first, last, lead, script } => vec![
                (start(first), lead.as_ref().map(Phrase::text).unwrap_or_default() + "("),
                (
                    end(last),
                    format!("){}", script.as_ref().map(Phrase::script_text).unwrap_or_default()),
                ),
            ],
            Edit::Spread(first, last) => vec![
                (start(first), "(".into()),
                (at(script_span(last, 2, self.text)?.start), ")".into()),
            ],
            Edit::Unbracket(atom) => {
                let bracket = parts(atom).0;
                let opener = Span::new(bracket.span().start, bracket.children().span().start);
                vec![(opener, String::new()), (closer(bracket), String::new())]
            }
            Edit::Close { bracket, after } => vec![
                (closer(bracket), String::new()),
                (end(after), self.source(closer(bracket))?.into()),
            ],
            Edit::Raise(atom, script) => self.raised(atom, script.script_text())?,
            Edit::Superscript(atom, script) => vec![(
                script_span(atom, 2, self.text)?,
                script.as_ref().map(Phrase::script_text).unwrap_or_default(),
            )],
            Edit::Rename(atom, name) => self.renamed(atom, name)?,
            Edit::Flip(atom) if atom.form() == Form::Scripted => {
                let script =
                    script_span(atom, 2, self.text).filter(|it| it.end == atom.span().end)?;
                let base = self.source(Span::new(atom.span().start, script.start))?;
                vec![(atom.span(), format!("{}^{{{base}}}", self.source(parts(atom).2.span())?))]
            }
            Edit::Flip(atom) => {
                let [above, below] =
                    [atom.children().first()?, atom.children().last()?].map(Term::span);
                vec![(above, self.source(below)?.into()), (below, self.source(above)?.into())]
            }
            Edit::Halve(atom) => {
                vec![(atom.span(), format!(r"\frac{{{}}}{{2}}", self.source(atom.span())?))]
            }
        })
    }

    /// The atom's own text, which for a sign or a number is without the braces and spaces around it.
    fn written(&self, atom: &Term) -> Option<Span> {
        let (span, written) = (atom.span(), self.source(atom.span())?);
        if let Form::Number(digits) = atom.form()
            && let Some(at) = written.rfind(&*digits)
        {
            return Some(Span::new(span.start + at, span.start + at + digits.len()));
        }
        if !is_plus_or_minus(atom) {
            return Some(span);
        }
        let start = span.start + written.rfind(['+', '-', '−'])?;
        Some(Span::new(start, self.text.ceil_char_boundary(start + 1)))
    }

    /// With the space after it, if there is one before it too.
    fn with_space_after(&self, span: Span) -> Span {
        let is_spaced = self.text[..span.start].ends_with([' ', '\n', '\'', '(', '{', '['])
            && self.text[span.end..].starts_with(' ')
            && span.end < self.site.end;
        Span::new(span.start, span.end + usize::from(is_spaced))
    }

    /// The phrase, set apart from the atom as the words around it are.
    fn before(&self, atom: &Term, phrase: &Phrase) -> Option<String> {
        let (word, (before, after)) =
            (phrase.text(), self.text.split_at_checked(atom.span().start)?);
        let is_coefficient = word.ends_with(|last: char| last.is_ascii_digit())
            && !word.contains(['_', '^'])
            && !after.starts_with('\\');
        let is_tight = match phrase.atoms() {
            [sign] if sign.is_sign() => !before.ends_with(' '),
            _ => {
                is_coefficient
                    || word.ends_with(' ')
                    || after.starts_with(' ')
                    || !self.source(self.term)?.contains(' ')
            }
        };
        Some(word + if is_tight { "" } else { " " })
    }

    /// A second superscript needs braces around the first or, if that is a power, brackets.
    fn raised(&self, atom: &Term, script: String) -> Option<Vec<Splice>> {
        let ((base, sub, sup), span) = (parts(atom), atom.span());
        let (open, close) = match self.source(span)? {
            _ if sup.is_empty() => {
                // Some write the superscript of a letter before its subscript.
                let is_raised_first = format!("{}{script}_", self.source(base.span())?);
                let index = script_span(atom, 1, self.text)
                    .filter(|_| !sub.is_empty() && self.text.contains(&is_raised_first));
                return Some(vec![(at(index.map_or(span.end, |it| it.start)), script)]);
            }
            written if written.ends_with('\'') || is_braced(atom, written) => ("", ""),
            _ if is_label(sup) => ("{", "}"),
            _ => ("(", ")"),
        };
        Some(vec![(at(span.start), open.into()), (at(span.end), format!("{close}{script}"))])
    }

    fn renamed(&self, atom: &Term, name: &Phrase) -> Option<Vec<Splice>> {
        let (new, source) = (&name.atoms()[0], name.source());
        let ((base, sub, _), (letter, index, _)) = (parts(atom), parts(new));
        let mut splices = Vec::new();
        if base != letter {
            let quoted = |it| Phrase::quoted(std::slice::from_ref(letter), it).text();
            splices.push((base.span(), source.map_or_else(|| letter.to_string(), quoted)));
        }
        if sub != index {
            let old = match sub.is_empty() {
                true => at(base.span().end),
                false => script_span(atom, 1, self.text)?,
            };
            let written = source.and_then(|it| it.text.get(script_span(new, 1, &it.text)?.range()));
            let printed = || if index.is_empty() { String::new() } else { format!("_{{{index}}}") };
            splices.push((old, written.map_or_else(printed, String::from)));
        }
        Some(splices)
    }

    /// The replacement, with a space wherever it would run into a command.
    fn spaced(&self, span: Span, replacement: &str) -> Option<String> {
        self.source(span)?;
        let (before, after) = (&self.text[..span.start], &self.text[span.end..]);
        let first = if replacement.is_empty() { after } else { replacement };
        let space = |left, right| if runs_together(left, right) { " " } else { "" };
        Some([space(before, first), replacement, space(replacement, after)].concat())
    }
}

/// Whether the atom is written in braces that can take another superscript, as `{x^{-1}}` is.
pub fn is_braced(atom: &Term, written: &str) -> bool {
    written.starts_with('{')
        && written.ends_with("}}")
        && parts(atom).2.span().end + 1 < atom.span().end
}

/// The text without what does not tell formulas apart.
pub fn squeezed(latex: &str) -> String {
    latex.chars().filter(|symbol| !symbol.is_whitespace() && !matches!(symbol, '{' | '}')).collect()
}

/// Whether `right` would run into a command at the end of `left`.
pub fn runs_together(left: &str, right: &str) -> bool {
    let stem = left.trim_end_matches(|symbol: char| symbol.is_ascii_alphabetic());
    let ends_command = stem.len() < left.len() && stem.ends_with('\\');
    ends_command && right.starts_with(|symbol: char| symbol.is_ascii_alphabetic())
}
