//! Names that mean something without a declaration: π, e, I, 0, 1, δ and unit vectors.

use crate::expr::{Dim, Function, Id, Shape};
use crate::meaning::dialect;
use crate::meaning::grammar::counting;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::sizes::Origin;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Accent, Font, Kind, Node, Operator, Separator};

/// Whether a document cannot be defining the head: `I`, `\ln` or, if `is_called`, the normal density.
pub fn is_reserved(head: &Head, is_called: bool) -> bool {
    match &head.stem {
        Stem::Word(word) => {
            crate::meaning::builtin::is_function_name(word)
                || crate::meaning::grammar::constant::is_constant_word(word)
                || crate::meaning::is_unsupported_operator(word)
        }
        _ if is_called => crate::meaning::is_normal(head) || head.stem.unaccented() == Some('O'),
        Stem::Letter(letter) => {
            letter.accents.is_empty()
                && (matches!(letter.symbol, '0' | '1')
                    || (letter.symbol == 'I' && letter.font != Font::Calligraphic)
                    || (letter.symbol == 'e' && head.sub.is_empty() && !head.sup.is_empty()))
        }
    }
}

/// Whether the head is an expectation or a variance, whose bracket holds any formula.
pub fn is_expectation(head: &Head) -> bool {
    match &head.stem {
        Stem::Word(word) => matches!(word.to_ascii_lowercase().as_str(), "var" | "cov" | "corr"),
        stem => {
            stem.unaccented() == Some('E')
                || stem
                    .letter()
                    .is_some_and(|letter| letter.symbol == 'V' && letter.font != Font::Plain)
        }
    }
}

/// Whether a bracket after the head holds its argument, whatever that looks like.
pub fn is_operator(head: &Head) -> bool {
    matches!(head.stem, Stem::Word(_))
        || (is_expectation(head)
            && head.stem.letter().is_some_and(|letter| letter.font != Font::Plain))
}

impl Reader<'_> {
    pub fn conventional(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let letter = match &head.stem {
            Stem::Word(word) if crate::meaning::grammar::constant::is_constant_word(word) => {
                return Some(Ok(self.constant()));
            }
            Stem::Word(word) if word == "Id" => return Some(self.identity(head, head.sub)),
            Stem::Word(_) => return None,
            Stem::Letter(letter) => letter,
        };
        if letter.accents.iter().any(|accent| *accent != Accent::Arrow) {
            return None;
        }
        let is_called =
            Call::at(rest).is_some_and(|call| crate::meaning::guessed::holds_arguments(&call));
        let value = match letter.symbol {
            'I' | '1' if let Some(indicator) = self.indicator(head, rest) => {
                return Some(indicator);
            }
            'I' if letter.font != Font::Calligraphic && !is_called => {
                return Some(self.identity(head, head.sub));
            }
            '0' | 'O'
                if letter.symbol == '0'
                    || (letter.bold || !self.scope.is_open()) && Call::at(rest).is_none() =>
            {
                self.zeros(head.sub)
            }
            'C' if self.is_binomial(head) => return Some(self.indexed_binomial(head)),
            '1' => self.ones(head),
            'π' if !letter.bold && head.sub.is_empty() && !is_called && !self.has_label(head) => {
                Ok(self.arena.pi())
            }
            'e' if self.is_euler(head) => return Some(self.exponential(head)),
            'e' if !self.scope.is_open()
                && !head.sub.is_empty()
                && self.is_index_like(head.sub) =>
            {
                self.unit_vector(head)
            }
            'δ' if let Some(indicator) = self.indicator(head, rest) => return Some(indicator),
            'δ' if head.sub.len() == 1
                && [head.sub, head.sup].iter().all(|index| {
                    rows::whole_number(index).is_none() && self.is_index_like(index)
                })
                && !self.scope.is_open() =>
            {
                return Some(self.delta(head.sub, head.sup));
            }
            'δ' if !letter.bold => self.kronecker_delta(head)?,
            _ => return None,
        };
        Some(value.and_then(|id| self.superscript(Typed::new(id, head.span), head.sup)))
    }

    fn unit_vector(&mut self, head: &Head) -> Read {
        let size = self.unknown_dim(Origin::Filler);
        let index = self.index(head.sub)?;
        // A declared index may run over fewer values than the vector has entries.
        if self.range_of(index).is_some_and(|ranged| ranged.inferred) {
            let (one, last) = (self.arena.integer(1), self.arena.size_value(size));
            self.fits_range(index, one, last);
        }
        Ok(self.arena.unit_vector(size, index))
    }

    /// `C_n^k`. In a document it is as often a name.
    fn is_binomial(&mut self, head: &Head) -> bool {
        let counts = |script: &[Node]| {
            rows::Offset::of(script).is_some()
                && Call::at(script).is_none()
                && !script.iter().any(rows::is_transpose)
        };
        head.stem.light().is_some()
            && counts(head.sub)
            && counts(head.sup)
            && rows::whole_number(head.sup).is_none_or(|chosen| chosen >= 0)
            && (!self.scope.is_open() || self.choices.other("binomial C"))
    }

    fn indexed_binomial(&mut self, head: &Head) -> Read {
        let (mut all, mut chosen) = (self.expression(head.sub)?, self.expression(head.sup)?);
        if self.scope.is_open() && self.choices.follows(&dialect::COUNT_ABOVE) {
            (all, chosen) = (chosen, all);
        }
        self.choices.say("`C_n^k` is a binomial coefficient".into());
        counting::binomial(self, all, chosen)
    }

    fn has_label(&self, head: &Head) -> bool {
        self.scope.is_open() && self.label_length(head) > 0
    }

    fn is_euler(&mut self, head: &Head) -> bool {
        if head.stem.light().is_none() || !head.sub.is_empty() {
            return false;
        }
        // In a document `e` and `e^2` are as often an error term.
        let is_plain_power = head.sup.is_empty() || rows::whole_number(head.sup) == Some(2);
        let is_label = |node: &Node| rows::is_transpose(node) || matches!(node.kind, Kind::Mark(_));
        let is_labelled = matches!(head.sup, [only] if is_label(only));
        !self.scope.is_open() || (!is_labelled && (!is_plain_power || self.choices.other("e")))
    }

    fn exponential(&mut self, head: &Head) -> Read {
        let exponent = if head.sup.is_empty() {
            Typed::new(self.arena.integer(1), head.span)
        } else {
            self.expression(head.sup)?
        };
        crate::meaning::operators::exponential(self, exponent, true)
            .unwrap_or_else(|| self.entrywise(Function::Exp, exponent))
    }

    /// The one or two sizes in a subscript like `N` or `N \times M`.
    fn written_sizes(&mut self, sub: &[Node]) -> Read<Vec<Dim>> {
        let is_gap = |node: &Node| {
            rows::operator(node) == Some(Operator::Times)
                || rows::is_separator(node, Separator::Comma)
        };
        let span = crate::syntax::Span::of(sub);
        let sizes = sub
            .split(is_gap)
            .filter(|_| !sub.is_empty())
            .map(|size| self.extent(size, span))
            .collect::<Read<Vec<_>>>()?;
        if sizes.len() > 2 { Err(self.unreadable(span)) } else { Ok(sizes) }
    }

    pub fn identity(&mut self, head: &Head, sub: &[Node]) -> Read {
        if !sub.iter().any(|node| self.is_size(node))
            && let Some(delta) = self.kronecker_delta(head)
        {
            return delta;
        }
        let size = match self.written_sizes(sub)?[..] {
            [] => self.unknown_dim(Origin::Filler),
            [rows, cols] if rows != cols => return Err(self.unreadable(head.span)),
            [size, ..] => size,
        };
        let identity = self.arena.identity(size);
        self.superscript(Typed::new(identity, head.span), head.sup)
    }

    fn is_size(&self, node: &Node) -> bool {
        Head::of(node).is_some_and(|head| {
            self.scope.size(&head.name(&[])).is_some() || self.is_guessed_size(&head.name(&[]))
        })
    }

    fn zeros(&mut self, sub: &[Node]) -> Read {
        let shape = match self.written_sizes(sub)?[..] {
            [] => return Ok(self.any_zero()),
            [rows] => Shape::new(rows, self.unknown_dim(Origin::Filler)),
            [rows, cols, ..] => Shape::new(rows, cols),
        };
        Ok(self.arena.zero(shape))
    }

    /// A column of ones; where that cannot fit, a matrix of them or, double-struck, the identity.
    fn ones(&mut self, head: &Head) -> Read {
        let sizes = self.written_sizes(head.sub)?;
        let rows = sizes.first().copied().unwrap_or_else(|| self.unknown_dim(Origin::Filler));
        let cols = match sizes.get(1) {
            Some(&cols) => cols,
            None if !self.choices.fall_back("ones") => Dim::ONE,
            None if self.scope.is_open()
                || head.stem.letter().is_some_and(|letter| letter.font == Font::DoubleStruck) =>
            {
                self.choices.say(format!("{} is the identity", self.quote(head.span)));
                return Ok(self.arena.identity(rows));
            }
            None => self.unknown_dim(Origin::Filler),
        };
        Ok(self.arena.ones(Shape::new(rows, cols)))
    }

    fn kronecker_delta(&mut self, head: &Head) -> Option<Read> {
        let parts = rows::split_into(head.sub, 2)
            .filter(|parts| parts.iter().all(|part| self.is_index_like(part)))?;
        Some(self.delta(&parts[0], &parts[1]))
    }

    pub fn delta(&mut self, a: &[Node], b: &[Node]) -> Read<Id> {
        let (a, b) = (self.index(a)?, self.index(b)?);
        self.share_range(a, b);
        Ok(self.arena.delta(a, b))
    }
}
