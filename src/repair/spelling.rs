//! How the author spells things, so that an edit reads as if they had typed it.

use crate::meaning::{Scope, Side, rows};
use crate::syntax::{self, Kind, Letter, Macros, Mark, Node, Span};

/// What the text around a link offers to an edit.
#[derive(Default)]
pub struct Habits {
    /// With its `^`.
    pub transpose: String,
    /// The text around has a transpose, or declares its symbols.
    pub transposes: bool,
    pub names: Vec<Name>,
    /// Whole factors of the link, such as `\Sigma^{-1}`.
    pub factors: Vec<String>,
    /// What takes an argument in the link, such as `\ln` or `\sum_{n=1}^N`.
    pub operators: Vec<String>,
    pub numbers: Vec<String>,
    /// The terms of the sums in and beside the link, without their signs.
    pub terms: Vec<String>,
    /// The arguments of the link's probabilities.
    pub events: Vec<String>,
    /// The names of the sizes, as printed.
    pub sizes: Vec<String>,
    /// Letters that have their superscript before their subscript.
    pub raised_first: Vec<Letter>,
    /// Superscripts that are labels, such as `^*`, and their letters.
    pub labels: Vec<(Letter, String)>,
}

/// A letter with its subscript.
pub struct Name {
    pub letter: Letter,
    pub base: String,
    /// With its `_`, or empty.
    pub subscript: String,
    /// The subscript whatever its spelling.
    pub index: String,
    /// It stands in the link itself.
    pub is_near: bool,
}

/// How a file may spell the transpose, the default last.
const TRANSPOSES: [&str; 8] = [
    r"^\intercal",
    r"^{\mathsf{T}}",
    r"^{\mathrm{T}}",
    r"^\mathrm{T}",
    "^{T}",
    "^T",
    r"^{\top}",
    r"^\top",
];

impl Habits {
    /// From a link's sides, the rows beside them, and the names in scope.
    pub fn of(near: &[&Side], beside: &[&Side], scope: &Scope) -> Self {
        let mut habits = Self { sizes: scope.size_names(), ..Self::default() };
        for (sides, is_near) in [(near, true), (beside, false)] {
            for side in sides {
                habits.learn(side.row(), &side.snippet.text, &side.snippet.macros, is_near);
                habits.learn_terms(side);
            }
        }
        let Some(snippet) = near.first().map(|side| &side.snippet) else { return habits };
        for name in &[scope.spellings(), scope.size_names()].concat() {
            let row = syntax::parse_row(name, Span::new(0, name.len()), &snippet.macros);
            if let Some(node) = row.unwrap_or_default().first() {
                habits.learn_name(node, name, &snippet.macros, false);
            }
        }
        habits.transposes = true;
        if habits.transpose.is_empty() {
            let around = snippet.place(snippet.whole()).range;
            let text = &snippet.file.text;
            let start = text.floor_char_boundary(around.start.saturating_sub(10_000));
            let text = &text[start..text.floor_char_boundary(around.end + 10_000)];
            let usual = TRANSPOSES.into_iter().max_by_key(|form| text.matches(form).count());
            habits.transpose = usual.unwrap_or_default().into();
            habits.transposes =
                !scope.is_open() || text.contains(&habits.transpose) || text.contains(r"\T");
        }
        habits
    }

    fn learn_terms(&mut self, side: &Side) {
        const MOST_TERMS: usize = 12;
        for term in rows::terms(side.row()).filter(|term| term.len() < side.row().len()) {
            let unsigned = Span::of(&term[usize::from(rows::is_sign(&term[0]))..]);
            let text = side.snippet.text.get(unsigned.range()).unwrap_or_default();
            let is_whole = !text.is_empty() && !text.contains('&') && !text.contains(r"\\");
            if is_whole && self.terms.len() < MOST_TERMS && !self.terms.iter().any(|it| it == text)
            {
                self.terms.push(text.into());
            }
        }
    }

    fn learn(&mut self, row: &[Node], text: &str, macros: &Macros, is_near: bool) {
        for (at, node) in row.iter().enumerate() {
            let Parts { base, sub, sup } = Parts::of(node);
            self.learn_probability(&row[at..], text, is_near);
            self.learn_name(node, text, macros, is_near);
            if self.transpose.is_empty() && is_transpose(sup) && !is_operator(base) {
                let spelling = script_span(node, sup, text).map(|span| &text[span.range()]);
                self.transpose = spelling.unwrap_or_default().into();
            }
            let list = match base.kind {
                Kind::Number(_) => Some(&mut self.numbers),
                Kind::Letter(_) => Some(&mut self.factors),
                _ => is_operator(base).then_some(&mut self.operators),
            };
            if let Some(list) = list.filter(|_| is_near) {
                let spelling = standalone(node, text, macros);
                if !list.contains(&spelling) {
                    list.push(spelling);
                }
            }
            let inner = if matches!(base.kind, Kind::Scripted { .. }) {
                vec![std::slice::from_ref(base)]
            } else {
                base.rows()
            };
            let exponent = (!is_transpose(sup)).then_some(sup);
            for row in inner.into_iter().chain(exponent) {
                self.learn(row, text, macros, is_near);
            }
            sub.iter().for_each(|index| self.learn_name(index, text, macros, is_near));
        }
    }

    /// A probability may be a missing factor, and so may that of one of its conditions.
    fn learn_probability(&mut self, row: &[Node], text: &str, is_near: bool) {
        let Some(call) = super::typos::probability_at(row).filter(|_| is_near) else { return };
        let source = |row: &[Node]| text.get(Span::of(row).range()).unwrap_or_default();
        let given = call
            .conditional()
            .map(|(_, given)| format!("{}({})", source(&row[..1]), source(given)));
        let learn = |list: &mut Vec<String>, new: String| {
            list.extend((!list.contains(&new)).then_some(new))
        };
        given.into_iter().for_each(|it| learn(&mut self.factors, it));
        call.arguments().into_iter().for_each(|it| learn(&mut self.events, source(it).into()));
    }

    fn learn_name(&mut self, node: &Node, text: &str, macros: &Macros, is_near: bool) {
        let Parts { base, sub, sup } = Parts::of(node);
        let Kind::Letter(letter) = &base.kind else { return };
        if !sub.is_empty() && !sup.is_empty() && Span::of(sup).start < Span::of(sub).start {
            self.raised_first.push(letter.clone());
        }
        if is_label(sup)
            && let Some(span) = script_span(node, sup, text)
        {
            let label = (letter.clone(), text[span.range()].to_owned());
            if !self.labels.contains(&label) {
                self.labels.push(label);
            }
        }
        let index = syntax::print(sub);
        if self.names.iter().any(|name| name.letter == *letter && name.index == index) {
            return;
        }
        let subscript = match script_span(node, sub, text) {
            Some(span) => text[span.range()].into(),
            None if sub.is_empty() => String::new(),
            None => format!("_{{{index}}}"),
        };
        let base = standalone(base, text, macros);
        self.names.push(Name { letter: letter.clone(), base, subscript, index, is_near });
    }
}

/// A node seen as a base with scripts, which may be empty.
pub struct Parts<'a> {
    pub base: &'a Node,
    pub sub: &'a [Node],
    pub sup: &'a [Node],
}

impl<'a> Parts<'a> {
    pub fn of(node: &'a Node) -> Self {
        match &node.kind {
            Kind::Scripted { base, sub, sup } => Self { base, sub, sup },
            _ => Self { base: node, sub: &[], sup: &[] },
        }
    }
}

pub fn is_transpose(script: &[Node]) -> bool {
    let [node] = script else { return false };
    matches!(node.kind, Kind::Mark(Mark::Top) | Kind::Letter(Letter { symbol: 'T', .. }))
}

fn is_label(script: &[Node]) -> bool {
    let [node] = script else { return false };
    !is_transpose(script) && matches!(node.kind, Kind::Mark(_) | Kind::Bracket(..) | Kind::Word(_))
}

/// Whether the node acts on what follows it.
pub fn is_operator(node: &Node) -> bool {
    match &node.kind {
        Kind::Word(word) => !word.to_lowercase().starts_with("const"),
        kind => matches!(kind, Kind::Mark(Mark::Sum | Mark::Product | Mark::Integral)),
    }
}

/// The node as written if that can be moved elsewhere, as half of `\mathbf{AB}` cannot; else as printed.
fn standalone(node: &Node, text: &str, macros: &Macros) -> String {
    let printed = syntax::print(std::slice::from_ref(node));
    match syntax::parse_row(text, node.span, macros) {
        Ok(row) if syntax::print(&row) == printed => text[node.span.range()].into(),
        _ => printed,
    }
}

/// Where a script of `node` is written, with its `^` or `_` and its braces.
pub fn script_span(node: &Node, script: &[Node], text: &str) -> Option<Span> {
    let (inner, base) = (Span::of(script), Parts::of(node).base.span);
    if script.is_empty() || inner.start <= base.start {
        return None;
    }
    let before = text.get(..inner.start)?.trim_end();
    let (before, is_braced) =
        before.strip_suffix('{').map_or((before, false), |b| (b.trim_end(), true));
    let before = before.trim_end_matches(r"\rm").trim_end_matches(r"\sf");
    let Some(before) = before.strip_suffix(['^', '_']) else {
        // A prime, a macro or a Unicode superscript, unless something else intervenes.
        let after_switch = text[base.start..inner.start].rfind(['^', '_']).filter(|_| {
            text.get(inner.end..).is_some_and(|after| after.starts_with('}'))
                && inner.end < node.span.end
        });
        return Some(after_switch.map_or(inner, |at| Span::new(base.start + at, inner.end + 1)));
    };
    let start = before.strip_suffix('\\').unwrap_or(before).len();
    let closer = if is_braced { text[inner.end..].find('}')? + 1 } else { 0 };
    Some(Span::new(start, inner.end + closer))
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
