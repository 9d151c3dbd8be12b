//! What the directives of docutils and Sphinx mean, in reStructuredText and in MyST alike.

use std::ops::Range;

use super::builder::Builder;
use super::excerpt::Excerpt;
use super::inputs::{self, Purpose};
use crate::source::mapped::Mapped;

/// The directives that hold code, its output, or names.
const CODE: &str = "code code-block code-cell sourcecode literalinclude doctest testcode testoutput \
    testsetup testcleanup ipython jupyter-execute plot mermaid graphviz digraph graph uml tikz \
    toctree bibliography productionlist index meta image";

pub fn holds_code(directive: &str) -> bool {
    CODE.split(' ').any(|name| name == directive)
}

/// Which of the formats of a `raw` directive may hold formulas.
pub fn raw_format(formats: &str) -> Option<&'static str> {
    let is_named =
        |format: &&str| formats.split_whitespace().any(|it| it.eq_ignore_ascii_case(format));
    ["latex", "html"].into_iter().find(is_named)
}

/// The options that start a directive's body.
pub struct Options<'a> {
    body: &'a str,
    values: Vec<(&'a str, Range<usize>)>,
    /// Where the content starts.
    pub end: usize,
}

impl<'a> Options<'a> {
    pub fn of(body: &'a str) -> Self {
        let (mut values, mut end) = (Vec::new(), 0);
        // MyST may have them as YAML, between rules.
        let mut in_yaml = false;
        for line in body.split_inclusive('\n') {
            let option = if in_yaml { Some(line.trim()) } else { line.trim().strip_prefix(':') };
            let is_option =
                |(name, value): &(&str, &str)| !name.is_empty() && !value.starts_with('`');
            let line_end = end + line.trim_end().len();
            match option.and_then(|option| option.split_once(':')).filter(is_option) {
                None if line.trim() == "---" => in_yaml = !in_yaml,
                Some((name, value)) => values.push((name, line_end - value.trim().len()..line_end)),
                None if in_yaml || line.trim().is_empty() => {}
                None => break,
            }
            end += line.len();
        }
        Self { body, values, end }
    }

    pub fn place_of(&self, name: &str) -> Option<Range<usize>> {
        self.values.iter().find(|it| it.0 == name).map(|it| it.1.clone())
    }

    fn get(&self, name: &str) -> Option<&'a str> {
        self.place_of(name).map(|range| &self.body[range])
    }

    pub fn label(&self) -> Option<String> {
        self.get("label").or(self.get("name")).map(Into::into)
    }
}

/// The `include` directive, unless its options make the file code.
pub fn include(argument: &Mapped, options: &Options, builder: &mut Builder) {
    let name = argument.trimmed();
    if options.get("literal").or(options.get("code")).is_some() || name.text.starts_with('<') {
        return;
    }
    let line = |option| options.get(option).and_then(|number| number.parse().ok());
    let text = |option| options.get(option).filter(|text| !text.is_empty()).map(String::from);
    let excerpt = Excerpt {
        start_line: line("start-line"),
        end_line: line("end-line"),
        start_after: text("start-after"),
        end_before: text("end-before"),
    };
    inputs::input_excerpt(builder, &name.text, &excerpt, Purpose::Text, name.whole());
}
