//! Directives: an argument and options up to the first blank line, and then their content.

use super::lines::{self, Line};
use super::{RstReader, markers};
use crate::source::document::sphinx::{self, Options};
use crate::source::document::{latex, markdown};

impl RstReader<'_, '_> {
    /// `block` starts after the directive's name.
    pub(super) fn directive(&mut self, name: &str, block: &[Line]) {
        let (head, content) = block.split_at(1 + lines::unbroken(&block[1..]).len());
        let is_option = |line: &Line| markers::field(line.text).is_some();
        let (argument, fields) = head.split_at(head.iter().take_while(|it| !is_option(it)).count());
        let [value, fields] = [argument, fields].map(|it| self.source.slice(lines::range(it)));
        let (value, options) = (value.trimmed(), Options::of(&fields.text));
        match name {
            "math" => {
                let mut label = options.label();
                self.formulas(argument, &mut label);
                self.formulas(content, &mut label);
                if options.end < fields.text.len() {
                    let place = fields.place(options.end..fields.text.len());
                    self.builder.not_read(place, "no blank line parts it from the options");
                }
            }
            "default-role" => self.builder.preamble.roles.set_default(&value.text),
            "role" => self.builder.preamble.roles.derive(&value.text),
            "include" => sphinx::include(&value, &options, self.builder),
            "raw" => {
                let text = self.source.slice(lines::range(content));
                match sphinx::raw_format(&value.text) {
                    Some("latex") => latex::read(&text, self.builder),
                    Some(_) => markdown::read_text(&text, self.builder),
                    None => {}
                }
            }
            "parsed-literal" => _ = self.text(&[argument, content].concat()),
            _ if sphinx::holds_code(name) => {}
            _ => {
                let passage = self.builder.block(name);
                self.body(&[argument, content].concat());
                self.builder.passages.close(passage);
            }
        }
        if let Some(caption) = options.place_of("caption") {
            super::inline::read(&fields.slice(caption), self.builder);
        }
    }

    /// Blank lines separate formulas, unless an environment holds them together.
    fn formulas(&mut self, lines: &[Line], label: &mut Option<String>) {
        let mut depth = 0;
        let ends_formula = |line: &Line| {
            let count = |command| line.text.matches(command).count() as isize;
            depth += count(r"\begin") - count(r"\end");
            line.is_blank() && depth <= 0
        };
        for formula in lines.split(ends_formula).filter(|it| lines::margin(it).is_some()) {
            self.builder.math(self.source.slice(lines::range(formula)), true, label.take());
        }
    }
}
