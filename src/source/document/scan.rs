//! Looking ahead in a text without ever paying twice for the same stretch.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;

pub struct Scan<'a> {
    pub text: &'a str,
    /// For each thing sought: where the last search began, and what it found.
    searches: RefCell<HashMap<String, (usize, Option<usize>)>>,
    /// Every `{` that is closed, in order, with its `}`.
    braces: OnceCell<Vec<(usize, usize)>>,
}

impl<'a> Scan<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, searches: RefCell::default(), braces: OnceCell::new() }
    }

    fn remembering(
        &self,
        sought: &str,
        from: usize,
        search: impl FnOnce(&str) -> Option<usize>,
    ) -> Option<usize> {
        let mut searches = self.searches.borrow_mut();
        if let Some(&(began, found)) = searches.get(sought)
            && began <= from
            && found.is_none_or(|found| found >= from)
        {
            return found;
        }
        let found = search(&self.text[from..]).map(|at| from + at);
        searches.insert(sought.into(), (from, found));
        found
    }

    /// `needle` must come from a small fixed set, or the searches do not add up to linear time.
    pub fn find(&self, needle: &str, from: usize) -> Option<usize> {
        self.remembering(needle, from, |rest| rest.find(needle))
    }

    /// The end of the next `needle`.
    pub fn past(&self, needle: &str, from: usize) -> Option<usize> {
        self.find(needle, from).map(|at| at + needle.len())
    }

    /// The next `needle` that no backslash escapes.
    pub fn find_unescaped(&self, needle: &str, from: usize) -> Option<usize> {
        self.remembering(&format!("\0{needle}"), from, |rest| {
            let mut at = 0;
            loop {
                at += rest[at..].find(needle)?;
                // In a formula opened by `\\[`, `\\\\[2pt]` is a row break.
                let is_doubled = needle.starts_with(r"\\") && rest[..at].ends_with('\\');
                if !is_doubled && !is_escaped(rest, at) {
                    return Some(at);
                }
                at += 1;
            }
        })
    }

    /// The next run of backticks that is exactly `mark`.
    pub fn find_run(&self, mark: &str, from: usize) -> Option<usize> {
        self.remembering(&format!("\0\0{mark}"), from, |rest| {
            let is_whole = |&at: &usize| {
                !rest[..at].ends_with('`') && !rest[at + mark.len()..].starts_with('`')
            };
            rest.match_indices(mark).map(|(at, _)| at).find(is_whole)
        })
    }

    pub fn line_end(&self, from: usize) -> usize {
        self.find("\n", from).unwrap_or(self.text.len())
    }

    pub fn next_line(&self, from: usize) -> usize {
        self.past("\n", from).unwrap_or(self.text.len())
    }

    /// The line break before the next blank line.
    pub fn paragraph_end(&self, from: usize) -> usize {
        let search = |rest: &str| {
            let is_blank = |line: &str| line.trim_start_matches([' ', '\t', '>']).starts_with('\n');
            rest.match_indices('\n').map(|(at, _)| at).find(|at| is_blank(&rest[at + 1..]))
        };
        self.remembering("\0", from, search).unwrap_or(self.text.len())
    }

    pub fn skip_spaces(&self, from: usize) -> usize {
        self.text.len() - self.text[from..].trim_start_matches([' ', '\t', '\n', '%']).len()
    }

    /// The inside of the `{…}` that comes next. The text goes on at `end + 1`.
    pub fn group(&self, from: usize) -> Option<Range<usize>> {
        let open = self.skip_spaces(from);
        if !self.text[open..].starts_with('{') {
            return None;
        }
        let braces = self.braces.get_or_init(|| match_braces(self.text));
        let index = braces.binary_search_by_key(&open, |pair| pair.0).ok()?;
        Some(open + 1..braces[index].1)
    }

    /// Past the `count` groups that come next.
    pub fn skip_groups(&self, from: usize, count: usize) -> Option<usize> {
        (0..count).try_fold(from, |at, _| Some(self.group(at)?.end + 1))
    }

    /// The inside of the `[…]` that comes next.
    pub fn option(&self, from: usize) -> Option<Range<usize>> {
        let open = self.skip_spaces(from);
        let close = self.text[open..].starts_with('[').then(|| self.find("]", open))??;
        (close < self.paragraph_end(open)).then_some(open + 1..close)
    }

    /// Past a `*` and a `[…]`, if they come next.
    pub fn skip_options(&self, from: usize) -> usize {
        let from = from + usize::from(self.text[from..].starts_with('*'));
        self.option(from).map_or(from, |option| option.end + 1)
    }

    /// The command at `at`, with its backslash. Empty if there is none.
    pub fn command(&self, at: usize) -> &'a str {
        let Some(rest) = self.text[at..].strip_prefix('\\') else { return "" };
        let letters = rest.bytes().take_while(|&b| b.is_ascii_alphabetic() || b == b'@').count();
        let length =
            if letters > 0 { letters } else { rest.chars().next().map_or(0, char::len_utf8) };
        &self.text[at..at + 1 + length]
    }

    /// The places of the commands from `from` on.
    pub fn commands(&self, mut from: usize) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let at = from + self.text[from..].find('\\')?;
            from = at + self.command(at).len();
            Some(at)
        })
    }

    /// The name in the `\begin{…}` or `\end{…}` at `at`, and where the text goes on.
    pub fn environment(&self, at: usize) -> Option<(&'a str, usize)> {
        let after = self.text[at + self.command(at).len()..].trim_start_matches(' ');
        let rest = after.strip_prefix('{')?;
        let length = rest.bytes().take_while(|&b| b.is_ascii_alphanumeric() || b == b'*').count();
        let after = rest[length..].strip_prefix('}')?;
        Some((&rest[..length], self.text.len() - after.len()))
    }
}

pub fn is_escaped(text: &str, at: usize) -> bool {
    text.as_bytes()[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1
}

fn match_braces(text: &str) -> Vec<(usize, usize)> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => _ = bytes.next(),
            b'{' => open.push(at),
            b'}' => pairs.extend(open.pop().map(|start| (start, at))),
            _ => {}
        }
    }
    pairs.sort_unstable();
    pairs
}
