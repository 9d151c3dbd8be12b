//! `+ const`, and the symbols that it and `\propto` are relative to.

use crate::expr::{Domain, Function, Id, Op, Shape, Symbol, SymbolId};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Link, Side};
use crate::syntax::{Kind, Node, Separator};

/// How an unnamed constant enters a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Term,
    Factor,
}

pub fn is_constant_word(word: &str) -> bool {
    matches!(
        word.to_ascii_lowercase().as_str(),
        "const" | "constant" | "constants" | "consts" | "cst" | "cte" | "定数" | "定数項" | "常数"
    )
}

/// Where a last term like "terms independent of `w`" starts, and the names beside its words.
fn worded_constant(row: &[Node]) -> Option<(usize, &[Node])> {
    const PHRASES: [&str; 10] = [
        "independent of",
        "not depend",
        "n't depend",
        "not involv",
        "free of",
        "without",
        "によらない",
        "依存しない",
        "無関係",
        "无关",
    ];
    let says_so = |node: &Node| match &node.kind {
        Kind::Text(words) if words.split(|c: char| !c.is_alphabetic()).any(is_constant_word) => {
            true
        }
        Kind::Text(words) | Kind::Word(words) => {
            PHRASES.iter().any(|phrase| words.contains(phrase))
        }
        _ => false,
    };
    let at = row.iter().rposition(rows::is_sign)? + 1;
    let term = match &row[at..] {
        [Node { kind: Kind::Bracket(_, inside), .. }] => inside,
        term => term,
    };
    let names = match term {
        [words, names @ ..] | [names @ .., words] if says_so(words) => names,
        _ => return None,
    };
    (names.is_empty() || rows::split(names, Separator::Comma).all(|name| Name::of(name).is_some()))
        .then_some((at, names))
}

/// The variables of a chain's head: `p(w | …)`, a density of `w`, or the logarithm of either.
pub fn implied_variables(head: &[Node]) -> Option<Vec<&[Node]>> {
    let mut row = head;
    while let [first, rest @ ..] = row
        && (rows::is_sign(first)
            || matches!(first.kind, Kind::Number(_))
            || matches!(&first.kind, Kind::Word(word) if word == "ln" || word == "log"))
    {
        row = Call::at(rest).filter(|_| rest.len() == 1).map_or(rest, |call| call.inside);
    }
    let (last, name) = row.split_last()?;
    let (stem, call) = (Head::spanning(name)?.stem, Call::at(std::slice::from_ref(last))?);
    (stem.is_probability() || call.conditional().is_some()).then(|| call.subjects().collect())
}

impl Reader<'_> {
    fn constant_key() -> Name {
        Name::bare(Stem::Word("const".into()))
    }

    /// A stand-in for `const`, until the whole side shows how it enters.
    pub fn constant(&mut self) -> Id {
        let arena = &mut self.arena;
        let symbol = *self.symbols.entry(Self::constant_key()).or_insert_with(|| {
            arena.add_symbol(Symbol {
                hidden: true,
                ..Symbol::new("const", Domain::Real, Shape::SCALAR)
            })
        });
        self.arena.value_of(symbol)
    }

    /// The side with `const` for a last term that says so in words, or is a `C` that nothing explains.
    pub fn with_named_constant(&mut self, link: &Link, row: &[Node]) -> Option<Vec<Node>> {
        if let Some((at, _)) = worded_constant(row) {
            return Some([&row[..at], &[Self::constant_key().stem.node(row[at].span)]].concat());
        }
        let [before @ .., sign, last] = row else { return None };
        let name = Name::of(std::slice::from_ref(last))
            .filter(|name| name.stem.light() == Some('C') && name.sup.chars().all(|c| c == '\''))?;
        let has_variables = !link.wrt.is_empty() || implied_variables(link.head.row()).is_some();
        if !rows::is_sign(sign)
            || !has_variables
            || self.is_known(&name)
            || rows::mentions(before, &name.stem)
        {
            return None;
        }
        self.choices.say(format!("`{name}` is a constant"));
        Some([before, &[sign.clone(), Self::constant_key().stem.node(last.span)]].concat())
    }

    /// The side without its `const`, and how that entered.
    pub fn take_constant(&mut self, id: Id, side: &Side) -> Read<(Id, Option<Constant>)> {
        let Some(&symbol) = self
            .symbols
            .get(&Self::constant_key())
            .filter(|symbol| self.arena.symbols_in(&[id]).contains(symbol))
        else {
            return Ok((id, None));
        };
        if let Some(exponent) = self.exponent_with(id, symbol)
            && let (without, Some(Constant::Term)) = self.take_constant(exponent, side)?
            && let value = self.arena.substitute_node(id, exponent, without)
            && !self.arena.symbols_in(&[value]).contains(&symbol)
        {
            return Ok((value, Some(Constant::Factor)));
        }
        let constant = self.arena.value_of(symbol);
        let (mut is_term, mut is_factor) = (false, false);
        // Each node with whether it is a term of the side, and whether it is a factor of the whole.
        let mut pending = vec![(id, true, true)];
        while let Some((node, linear, whole)) = pending.pop() {
            if node == constant && (linear || whole) {
                *(if linear { &mut is_term } else { &mut is_factor }) = true;
                continue;
            }
            let holds = |child: &Id| self.arena.symbols_in(&[*child]).contains(&symbol);
            let holders = self.arena.op(node).children().into_iter().filter(holds);
            match *self.arena.op(node) {
                Op::Add(..) | Op::Sum(_) if linear => {
                    pending.extend(holders.map(|child| (child, true, false)))
                }
                Op::Neg(a) => pending.push((a, linear, whole)),
                Op::Scale(a, b) if a != b => pending.extend(holders.map(|child| {
                    (
                        child,
                        linear && (child != constant || self.arena.as_number(a).is_some()),
                        whole,
                    )
                })),
                _ => (is_term, is_factor) = (true, true),
            }
        }
        if is_term == is_factor {
            return self.within(side, |reader, _| {
                Err(reader.unsupported(
                    side.span,
                    "`const` is read only as a term or a factor of a whole side",
                ))
            });
        }
        let neutral = self.arena.integer(is_factor.into());
        Ok((
            self.arena.substitute_symbol(id, symbol, neutral),
            Some(if is_factor { Constant::Factor } else { Constant::Term }),
        ))
    }

    /// The exponent that holds `symbol` in a factor of the product `id`.
    fn exponent_with(&self, mut id: Id, symbol: SymbolId) -> Option<Id> {
        let holds = |id: Id| self.arena.symbols_in(&[id]).contains(&symbol);
        loop {
            id = match *self.arena.op(id) {
                Op::Map(Function::Exp, exponent) => return Some(exponent),
                Op::Scale(a, b) if holds(a) != holds(b) => {
                    if holds(a) {
                        a
                    } else {
                        b
                    }
                }
                _ => return None,
            };
        }
    }

    /// The symbols that vary. Where one entry of a symbol varies alone, the sides are rewritten to say so.
    pub fn varying(&mut self, link: &Link, sides: &mut [Id; 2]) -> Read<Vec<SymbolId>> {
        let mut symbols = Vec::new();
        let stated = [&link.right, &link.left].into_iter().find_map(|side| {
            worded_constant(side.row())
                .filter(|(_, names)| !names.is_empty())
                .map(|(_, names)| side.part(names))
        });
        let wrt = if stated.is_some() { stated.as_slice() } else { &link.wrt };
        for names in wrt {
            self.within(names, |reader, row| {
                rows::split(row, Separator::Comma)
                    .try_for_each(|name| reader.vary(name, sides, &mut symbols))
            })?;
        }
        if wrt.is_empty() {
            let Some(names) = implied_variables(link.head.row()) else {
                let message =
                    "a constant is relative to some symbols, and none is named: list them in `wrt`";
                return self.within(&link.right, |reader, _| {
                    Err(reader.unsupported(link.right.span, message))
                });
            };
            self.within(&link.head, |reader, _| {
                names.into_iter().try_for_each(|name| reader.vary(name, sides, &mut symbols))
            })?;
        }
        symbols.sort();
        symbols.dedup();
        Ok(symbols)
    }

    fn vary(
        &mut self,
        written: &[Node],
        sides: &mut [Id; 2],
        symbols: &mut Vec<SymbolId>,
    ) -> Read<()> {
        if crate::meaning::written::ellipsis::is_dots(written) {
            return Ok(());
        }
        let used = self.arena.symbols_in(sides);
        let head = Head::spanning(written);
        let is_member = head.as_ref().is_some_and(|head| {
            head.sub
                .iter()
                .filter_map(|node| Name::of(std::slice::from_ref(node)))
                .any(|index| self.used_index(&index).is_some() || self.scope.has_value(&index))
        });
        let families = head.as_ref().map(|head| self.families_named(head)).unwrap_or_default();
        if !is_member && families.iter().any(|family| used.contains(family)) {
            symbols.extend(families);
            return Ok(());
        }
        let value = match self.inner(written, crate::syntax::Span::of(written)) {
            // The name of a whole data set need not be declared to head a chain.
            Err(fault)
                if fault.kind == crate::meaning::FaultKind::Undeclared && !families.is_empty() =>
            {
                return Ok(());
            }
            value => value?.id,
        };
        match self
            .vary_alone(value, sides)
            .filter(|_| is_member || head.is_some_and(|head| !head.sub.is_empty()))
        {
            Some((symbol, rewritten)) => {
                *sides = rewritten;
                symbols.push(symbol);
            }
            None => symbols.extend(self.arena.symbols_in(&[value]).into_iter().filter(|&symbol| {
                self.guessed
                    .free_indices
                    .iter()
                    .all(|(_, index)| *self.arena.op(*index) != Op::Symbol(symbol, Vec::new()))
            })),
        }
        Ok(())
    }

    /// The families that a name like `\mathbf{y}`, `Z` or `y_n` stands for as a whole.
    fn families_named(&self, head: &Head) -> Vec<SymbolId> {
        let letter = |stem: &Stem| {
            stem.letter()
                .map(|letter| (letter.symbol.to_lowercase().to_string(), letter.accents.clone()))
        };
        let is_itself = self.symbols.contains_key(&head.name(head.sup))
            && self
                .symbols
                .get(&head.name(head.sup))
                .is_some_and(|&symbol| self.arena.symbol(symbol).family.is_empty());
        let named = self.symbols.iter().filter(|(name, symbol)| {
            !is_itself
                && letter(&name.stem) == letter(&head.stem)
                && !self.arena.symbol(**symbol).family.is_empty()
        });
        named.map(|(_, symbol)| *symbol).collect()
    }

    /// A new symbol for one member or entry, and the sides with it in that place.
    fn vary_alone(&mut self, value: Id, sides: &[Id; 2]) -> Option<(SymbolId, [Id; 2])> {
        let (whole, position) = match self.arena.op(value).clone() {
            Op::Symbol(symbol, indices) if !indices.is_empty() => (symbol, indices),
            Op::Entry(vector, row, _)
                if self.arena.shape(vector).is_column()
                    && let Op::Symbol(symbol, _) = *self.arena.op(vector) =>
            {
                (symbol, vec![row])
            }
            _ => return None,
        };
        let is_family = !self.arena.symbol(whole).family.is_empty();
        let domain = Some(self.arena.symbol(whole).domain)
            .filter(|domain| is_family || *domain != Domain::Simplex)?;
        let symbol = self.arena.add_symbol(Symbol::new(
            self.arena.show(value),
            domain,
            self.arena.shape(value),
        ));
        let new = self.arena.value_of(symbol);
        let change = self.arena.sub(new, value);
        let rewritten = sides.map(|side| {
            self.arena.rewrite(side, |arena, op| {
                let Op::Symbol(found, indices) = op else { return None };
                let old = (*found == whole).then(|| arena.make(op.clone()))?;
                let mut step = change;
                for (&a, &b) in indices.iter().zip(&position) {
                    let same = arena.delta(a, b);
                    step = arena.mul(same, step);
                }
                if !is_family {
                    let unit = arena.unit_vector(arena.shape(old).rows, position[0]);
                    step = arena.mul(step, unit);
                }
                Some(arena.add(old, step))
            })
        });
        Some((symbol, rewritten))
    }
}
