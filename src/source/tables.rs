//! The TOML that step files, settings, sidecars and directives have in common.

use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::kind::{parse_kind, parse_size_range};
use super::log::{Log, nearest};
use super::mapped::Mapped;
use super::{Declarations, Layout, LintEntry, Place, SizeEntry, Snippet, SymbolEntry, quoted};
use crate::syntax::Macros;

pub type Value<'a> = Spanned<DeValue<'a>>;

/// The keys that [`Toml::declarations`] reads, but for a document's `lints`.
pub const DECLARING_KEYS: [&str; 6] = ["sizes", "symbols", "define", "random", "assume", "layout"];

/// Reads values out of parsed TOML. What is wrong goes to the log, and the rest is still read.
pub struct Toml<'a> {
    pub source: &'a Mapped,
    pub log: &'a mut Log,
}

impl<'a> Toml<'a> {
    /// As much of the source as can be parsed.
    pub fn parse(&mut self) -> DeTable<'a> {
        let text = &self.source.text;
        let (table, errors) = DeTable::parse_recoverable(text);
        // Later errors mostly follow from the first.
        let start = |error: &&toml::de::Error| error.span().map_or(text.len(), |span| span.start);
        if let Some(error) = errors.iter().min_by_key(start) {
            self.syntax_error(error);
        }
        table.into_inner()
    }

    pub fn syntax_error(&mut self, error: &toml::de::Error) {
        let text = &self.source.text;
        let span = error.span().unwrap_or_default();
        let at = text.floor_char_boundary(span.start);
        let start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let is_escape = error.message().contains("escape") || error.message().contains("unicode");
        let string = text[..at].rfind('"').filter(|_| is_escape);
        if string.is_some_and(|quote| self.reports_eaten(quote..start + line.len())) {
            return;
        }
        let hint = hint(line, error.message()).map(|hint| format!("; {hint}")).unwrap_or_default();
        self.error(span, format!("broken TOML: {}{hint}", error.message()));
    }

    pub fn error(&mut self, span: Range<usize>, message: impl Into<String>) {
        self.log.error(self.source.place(span), message);
    }

    pub fn place(&self, value: &Value) -> Place {
        self.source.place(value.span())
    }

    /// Reports each key that is in none of the lists.
    pub fn allow_only(&mut self, table: &DeTable, known: &[&[&str]]) {
        let known = known.concat();
        for key in table.keys().filter(|key| !known.contains(&key.get_ref().as_ref())) {
            let advice = match nearest(key.get_ref(), known.iter().copied()) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None => format!("the keys here are {}", known.join(", ")),
            };
            self.error(key.span(), format!("unknown key `{}`; {advice}", key.get_ref()));
        }
    }

    fn mismatch<T>(&mut self, value: &Value, wanted: &str) -> Option<T> {
        let found = value.get_ref().type_str();
        let article = if found.starts_with(['a', 'i']) { "an" } else { "a" };
        self.error(value.span(), format!("expected {wanted}, found {article} {found}"));
        None
    }

    /// A string, or a number as it was typed.
    pub fn text(&mut self, value: &Value) -> Option<String> {
        match value.get_ref() {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(_) | DeValue::Float(_) => {
                self.source.text.get(value.span()).map(Into::into)
            }
            _ => self.mismatch(value, "a string"),
        }
    }

    pub fn table<'v>(&mut self, value: &'v Value<'v>) -> Option<&'v DeTable<'v>> {
        value.get_ref().as_table().or_else(|| self.mismatch(value, "a table"))
    }

    /// A string that holds LaTeX.
    pub fn latex(&mut self, value: &Value) -> Option<Mapped> {
        self.text(value)?;
        self.latex_at(value.span())
    }

    fn latex_at(&mut self, span: Range<usize>) -> Option<Mapped> {
        self.source.text.get(span.clone())?;
        if self.reports_eaten(span.clone()) {
            return None;
        }
        let latex = quoted::contents(self.source, span.clone()).with_plain_line_ends().trimmed();
        if latex.text.is_empty() {
            self.error(span, "this is empty, where LaTeX is expected");
            return None;
        }
        latex.warn_of_encoding(self.log);
        Some(latex)
    }

    fn reports_eaten(&mut self, string: Range<usize>) -> bool {
        let raw = &self.source.text[string.clone()];
        let Some(eaten) = quoted::eaten_command(raw) else { return false };
        let command = &raw[eaten.clone()];
        let escape = &command[..command.ceil_char_boundary(2)];
        self.error(
            string.start + eaten.start..string.start + eaten.end,
            format!(
                "in \"…\" quotes TOML takes the `{escape}` of `{command}` for an escape; \
                 use '…' quotes for LaTeX, or '''…''' for several lines"
            ),
        );
        true
    }

    /// The entries of the table `key`, whose own keys are LaTeX.
    fn entries<'v>(&mut self, table: &'v DeTable<'v>, key: &str) -> Vec<(Mapped, &'v Value<'v>)> {
        let entries = table.get(key).and_then(|value| self.table(value)).into_iter().flatten();
        entries.filter_map(|(key, value)| Some((self.latex_at(key.span())?, value))).collect()
    }

    pub fn snippets(
        &mut self,
        table: &DeTable,
        key: &str,
        macros: &Arc<Macros>,
    ) -> Vec<Arc<Snippet>> {
        let values = list(table, key).iter();
        values.filter_map(|value| Some(self.latex(value)?.into_snippet(macros))).collect()
    }

    /// The names and bodies of the `[macros]` table.
    pub fn macros(&mut self, table: &DeTable) -> Vec<(String, String)> {
        let entries = self.entries(table, "macros").into_iter();
        entries.filter_map(|(name, body)| self.one_macro(&name, body)).collect()
    }

    fn one_macro(&mut self, name: &Mapped, body: &Value) -> Option<(String, String)> {
        let word = name.text.strip_prefix('\\').unwrap_or(&name.text);
        if word.chars().count() != 1 && (word.is_empty() || !word.chars().all(char::is_alphabetic))
        {
            let message = "a macro's name is one command, such as '\\norm'; \
                           #1, #2… in its body stand for the arguments";
            self.log.error(name.whole(), message);
            return None;
        }
        let is_empty = body.get_ref().as_str().is_some_and(|body| body.trim().is_empty());
        Some((format!("\\{word}"), if is_empty { String::new() } else { self.latex(body)?.text }))
    }

    pub fn declarations(&mut self, table: &DeTable, macros: &Arc<Macros>) -> Declarations {
        let mut declarations = Declarations::default();
        for (name, value) in self.entries(table, "sizes") {
            if let Some((low, high)) = self.parsed(value, parse_size_range) {
                let place = self.place(value);
                declarations.sizes.push(SizeEntry { name: name.text, low, high, place });
            }
        }
        for (names, value) in self.entries(table, "symbols") {
            if let Some(kind) = self.parsed(value, parse_kind) {
                let (names, kind_place) = (names.into_snippet(macros), self.place(value));
                declarations.symbols.push(SymbolEntry { names, kind, kind_place });
            }
        }
        declarations.definitions = self.pairs(table, "define", macros);
        declarations.random = self.pairs(table, "random", macros);
        declarations.assumed = self.snippets(table, "assume", macros);
        declarations.layout =
            table.get("layout").and_then(|value| self.parsed(value, parse_layout));
        for (name, value) in self.entries(table, "lints") {
            if let Some(is_on) =
                value.get_ref().as_bool().or_else(|| self.mismatch(value, "`true` or `false`"))
            {
                declarations.lints.push(LintEntry { place: name.whole(), name: name.text, is_on });
            }
        }
        declarations
    }

    pub fn parsed<T>(&mut self, value: &Value, parse: fn(&str) -> Result<T, String>) -> Option<T> {
        let text = self.latex(value)?.text;
        parse(&text).map_err(|message| self.error(value.span(), message)).ok()
    }

    fn pairs(
        &mut self,
        table: &DeTable,
        key: &str,
        macros: &Arc<Macros>,
    ) -> Vec<(Arc<Snippet>, Arc<Snippet>)> {
        let entries = self.entries(table, key).into_iter();
        let pair = |(head, body): (Mapped, _)| {
            Some((head.into_snippet(macros), self.latex(body)?.into_snippet(macros)))
        };
        entries.filter_map(pair).collect()
    }
}

/// The items of an array. One value alone is an array of one, and no value an empty one.
pub fn list<'v>(table: &'v DeTable<'v>, key: &str) -> &'v [Value<'v>] {
    let Some(value) = table.get(key) else { return &[] };
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |array| array)
}

fn parse_layout(text: &str) -> Result<Layout, String> {
    match text.to_lowercase().as_str() {
        "numerator" => Ok(Layout::Numerator),
        "denominator" => Ok(Layout::Denominator),
        _ => Err(format!("unknown layout `{text}`; it is \"numerator\" or \"denominator\"")),
    }
}

/// The likely cause of a syntax error in `line`, where the parser's words do not give it away.
fn hint(line: &str, message: &str) -> Option<String> {
    if message.contains("duplicate") {
        return None;
    }
    if line.trim_start().starts_with("```") {
        return Some("this line is a Markdown fence, so take it out".into());
    }
    let odd = line.chars().find_map(|c| match c {
        '\u{A0}' | '\u{202F}' => Some(("a no-break space", c)),
        '\u{3000}' => Some(("a full-width space", c)),
        '\u{200B}' | '\u{FEFF}' => Some(("an invisible character", c)),
        '‘' | '’' | '“' | '”' => Some(("a curly quote", c)),
        '\u{FF01}'..='\u{FF5E}' => Some(("a full-width character", c)),
        _ if c.is_whitespace() && !c.is_ascii() => Some(("an unusual space", c)),
        _ => None,
    });
    if let Some((what, c)) = odd {
        return Some(format!("this line has {what} (U+{:04X}), so type a plain one", c as u32));
    }
    let key = line.split('=').next().unwrap_or(line).trim_start();
    let is_latex = key.contains(['\\', ',', '{', '(', '^', '*']) || !key.is_ascii();
    if is_latex && !key.starts_with(['\'', '"', '[']) {
        Some("a key that is LaTeX needs '…' quotes".into())
    } else if !line.contains("'''") && line.contains('\'') {
        let hint = "a '…' string ends at the next ' or line end, so use '''…''' for a formula \
                    with primes or several lines, and \\prime in a key";
        Some(hint.into())
    } else {
        None
    }
}
