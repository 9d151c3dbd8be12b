//! Text that remembers where in its file each character stood.

use std::any::Any;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::log::Log;
use super::{Place, SourceFile};
use crate::syntax::{Macros, Span};

/// LaTeX with its container's escapes undone.
#[derive(Debug)]
pub struct Snippet {
    pub text: String,
    pub macros: Arc<Macros>,
    pub file: Arc<SourceFile>,
    origin: Origin,
    derived: OnceLock<Box<dyn Any + Send + Sync>>,
}

impl Snippet {
    /// A store for the next stage, which lives as long as the text does. It has one type for all.
    pub fn derived<T: Any + Default + Send + Sync>(&self) -> &T {
        let store = self.derived.get_or_init(|| Box::new(T::default()));
        store.downcast_ref().expect("only `bind` keeps a store")
    }

    /// LaTeX that is a whole file of its own, named `name`.
    pub fn standalone(name: &str, text: &str) -> Arc<Self> {
        Mapped::verbatim(&SourceFile::from_text(name, text)).into_snippet(&Arc::default())
    }

    /// For what stands in no text.
    pub fn empty() -> Arc<Self> {
        Self::standalone("", "")
    }

    /// A piece of a file, as it stands there.
    pub fn at(place: &Place) -> Arc<Self> {
        Mapped::verbatim(&place.file).slice(place.range.clone()).into_snippet(&Arc::default())
    }

    /// Other text with the same macros. Any place in it is the whole of this snippet.
    pub fn variant(&self, text: String) -> Arc<Self> {
        let source = self.origin.source(0..self.text.len());
        let runs = vec![Run { start: 0, source, verbatim: false }];
        let origin = Origin { runs, containers: self.origin.containers.clone() };
        Arc::new(Self {
            text,
            macros: self.macros.clone(),
            file: self.file.clone(),
            origin,
            derived: OnceLock::new(),
        })
    }

    /// Other text with the same macros, as a file of its own.
    pub fn retyped(&self, text: String) -> Arc<Self> {
        let file = SourceFile::from_text(&self.file.path, &text);
        Mapped::verbatim(&file).into_snippet(&self.macros)
    }

    /// Whether the file holds this very text, as it does not a [`Self::variant`].
    pub fn is_in_file(&self) -> bool {
        !matches!(&self.origin.runs[..], [only] if !only.verbatim)
    }

    /// With each range replaced. The ranges are in order and do not overlap.
    pub(super) fn edited<'t>(
        &self,
        edits: impl Iterator<Item = (Range<usize>, &'t str)>,
    ) -> Arc<Self> {
        let (text, file, origin) = (self.text.clone(), self.file.clone(), self.origin.clone());
        Mapped { text, file, origin }.edited(edits).into_snippet(&self.macros)
    }

    pub fn place(&self, span: Span) -> Place {
        self.origin.place(&self.file, span.range())
    }

    /// The text that came from a place in the file, if it all did.
    pub fn text_at(&self, place: &Place) -> Option<&str> {
        let whole = self.origin.source(0..self.text.len());
        let holds = whole.start <= place.range.start && place.range.end <= whole.end;
        let offset = |wanted: usize| {
            let mut starts = self.text.char_indices().map(|(at, _)| at);
            starts.find(|&at| self.origin.source(at..at).start >= wanted).unwrap_or(self.text.len())
        };
        (holds && Arc::ptr_eq(&self.file, &place.file)).then_some(())?;
        self.text.get(offset(place.range.start)..offset(place.range.end))
    }

    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }

    /// `latex` as it must be typed at this place in the file, if it can be: escaped for JSON or a
    /// TOML `"…"` string.
    pub fn escape(&self, latex: &str) -> Option<String> {
        let mut containers = self.origin.containers.iter().rev();
        let typed = containers.try_fold(latex.to_owned(), |text, outer| outer.escape(text))?;
        Some(if typed.contains('\n') { typed.replace('\n', self.file.line_end()) } else { typed })
    }
}

/// Something that text stands in, and that does not take every character as it is.
#[derive(Clone, Debug)]
pub enum Container {
    /// TOML's `'…'`.
    Literal,
    /// TOML's `'''…'''`.
    LongLiteral,
    /// A JSON string, or TOML's `"…"`.
    Quoted,
    /// Markdown whose author puts a backslash before these characters.
    Markdown(String),
    /// Lines that each start with a mark, as in a block quote or a comment.
    MarkedLines,
    /// A web address, with `%5C` for a backslash.
    Address,
    /// A table that is drawn in characters, which text of another length would break.
    Columns,
}

impl Container {
    fn escape(&self, text: String) -> Option<String> {
        match self {
            Self::Literal => (!text.contains('\n')).then(|| spell_primes(&text)),
            Self::LongLiteral => (!text.contains("'''")).then_some(text),
            Self::MarkedLines => (!text.contains('\n')).then_some(text),
            Self::Columns => None,
            Self::Address => {
                let spell = |byte: u8| match byte {
                    _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
                    _ => format!("%{byte:02X}"),
                };
                Some(text.bytes().map(spell).collect())
            }
            Self::Quoted => {
                let quoted = serde_json::Value::String(text).to_string();
                Some(quoted[1..quoted.len() - 1].into())
            }
            Self::Markdown(escaped) => {
                let backslash = |c| escaped.contains(c).then_some('\\');
                Some(text.chars().flat_map(|c| backslash(c).into_iter().chain([c])).collect())
            }
        }
    }
}

/// A `'` would end a literal string.
fn spell_primes(latex: &str) -> String {
    latex.replace('\'', r"^{\prime}").replace(r"\prime}^{\prime", r"\prime\prime")
}

#[derive(Clone, Debug)]
struct Origin {
    /// In order and never none; each reaches to the start of the next.
    runs: Vec<Run>,
    /// The outermost first.
    containers: Vec<Container>,
}

#[derive(Clone, Debug)]
struct Run {
    start: usize,
    source: Range<usize>,
    /// Copied byte for byte. Otherwise it stands for its source only as a whole.
    verbatim: bool,
}

impl Origin {
    fn run_at(&self, offset: usize) -> usize {
        self.runs.partition_point(|run| run.start <= offset) - 1
    }

    fn source(&self, range: Range<usize>) -> Range<usize> {
        let within = |run: &Run, at: usize| (run.source.start + at - run.start).min(run.source.end);
        let first = &self.runs[self.run_at(range.start)];
        let start = if first.verbatim { within(first, range.start) } else { first.source.start };
        if range.is_empty() {
            return start..start;
        }
        let last = &self.runs[self.run_at(range.end - 1)];
        start..if last.verbatim { within(last, range.end) } else { last.source.end }
    }

    fn place(&self, file: &Arc<SourceFile>, range: Range<usize>) -> Place {
        let Range { start, end } = self.source(range);
        let range = file.text.floor_char_boundary(start)..file.text.ceil_char_boundary(end);
        Place { file: file.clone(), range }
    }
}

/// Text on its way to being a [`Snippet`], built from pieces of other such text.
#[derive(Clone, Debug)]
pub struct Mapped {
    pub text: String,
    pub file: Arc<SourceFile>,
    origin: Origin,
}

impl Mapped {
    fn verbatim(file: &Arc<SourceFile>) -> Self {
        let runs = vec![Run { start: 0, source: 0..file.text.len(), verbatim: true }];
        let origin = Origin { runs, containers: Vec::new() };
        Self { text: file.text.clone(), file: file.clone(), origin }
    }

    /// The whole file, with every line ended by `\n`.
    pub fn of(file: &Arc<SourceFile>) -> Self {
        Self::verbatim(file).with_plain_line_ends()
    }

    pub fn with_plain_line_ends(self) -> Self {
        if !self.text.contains('\r') {
            return self;
        }
        let length = |at: usize| if self.text[at..].starts_with("\r\n") { 2 } else { 1 };
        self.edited(self.text.match_indices('\r').map(|(at, _)| (at..at + length(at), "\n")))
    }

    /// No text yet, placed at `offset`.
    pub fn empty_at(&self, offset: usize) -> Self {
        let source = self.origin.source(offset..offset);
        let runs = vec![Run { start: 0, source, verbatim: true }];
        let origin = Origin { runs, containers: self.origin.containers.clone() };
        Self { text: String::new(), file: self.file.clone(), origin }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = self.empty_at(range.start);
        slice.copy(self, range);
        slice
    }

    pub fn trimmed(&self) -> Self {
        let end = self.text.trim_end().len();
        self.slice(end - self.text[..end].trim_start().len()..end)
    }

    /// With each range replaced. The ranges are in order and do not overlap.
    pub fn edited(&self, edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>) -> Self {
        let (mut edited, mut done) = (self.empty_at(0), 0);
        for (range, text) in edits {
            edited.copy(self, done..range.start);
            done = range.end;
            edited.substitute(self, range, text.as_ref());
        }
        edited.copy(self, done..self.text.len());
        edited
    }

    /// Appends `from.text[range]`.
    pub fn copy(&mut self, from: &Self, range: Range<usize>) {
        let mut at = range.start;
        let mut index = from.origin.run_at(at);
        while at < range.end {
            let end = from.origin.runs.get(index + 1).map_or(range.end, |next| next.start);
            let piece = at..end.min(range.end);
            at = piece.end;
            let verbatim = from.origin.runs[index].verbatim;
            self.push(&from.text[piece.clone()], from.origin.source(piece), verbatim);
            index += 1;
        }
    }

    /// Appends `text`, which stands for `from.text[range]`.
    pub fn substitute(&mut self, from: &Self, range: Range<usize>, text: &str) {
        self.push(text, from.origin.source(range), false);
    }

    fn push(&mut self, text: &str, source: Range<usize>, verbatim: bool) {
        if text.is_empty() {
            return;
        }
        let runs = &mut self.origin.runs;
        runs.pop_if(|end| end.start == self.text.len());
        let end = source.end;
        runs.push(Run { start: self.text.len(), source, verbatim });
        self.text.push_str(text);
        if !verbatim {
            // Gives the end of the text a place of its own.
            runs.push(Run { start: self.text.len(), source: end..end, verbatim: true });
        }
    }

    pub fn inside(mut self, container: Container) -> Self {
        self.origin.containers.push(container);
        self
    }

    pub fn place(&self, range: Range<usize>) -> Place {
        self.origin.place(&self.file, range)
    }

    pub fn whole(&self) -> Place {
        self.place(0..self.text.len())
    }

    /// Warns if its symbols depend on a guess at the file's encoding.
    pub fn warn_of_encoding(&self, log: &mut Log) {
        if let Some(name) = self.file.doubtful_encoding().filter(|_| !self.text.is_ascii()) {
            let message = format!(
                "this file is not UTF-8 and was read as {name}, so its symbols may be misread; \
                 save it as UTF-8"
            );
            log.warn(Place { file: self.file.clone(), range: 0..0 }, message);
        }
    }

    pub fn into_snippet(self, macros: &Arc<Macros>) -> Arc<Snippet> {
        let Self { text, file, origin } = self;
        Arc::new(Snippet { text, macros: macros.clone(), file, origin, derived: OnceLock::new() })
    }
}
