//! The liberties that documents take with the names of densities and of their variables.

use std::collections::BTreeSet;

use super::bracketed;
use super::probability::{has_argument, is_gap, probability_at};
use super::quotient::starts_derivative;
use crate::calculus::hidden_symbol;
use crate::expr::{Application, Domain, Op, Shape};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call, placed_at};
use crate::syntax::{self, Kind, Mark, Node, Row, Separator, Span};

/// Whether the subscript only repeats the arguments as random variables, as in `f_{X|Y}(x | y)`.
pub(super) fn names_its_variables(head: &Head, call: &Call) -> bool {
    let letters = |row: &[Node]| -> Option<Vec<char>> {
        row.iter().filter(|node| !is_gap(node)).map(rows::light_letter).collect()
    };
    letters(head.sub).zip(letters(call.inside)).is_some_and(|(capitals, values)| {
        !values.is_empty()
            && capitals.iter().all(char::is_ascii_uppercase)
            && capitals.iter().map(char::to_ascii_lowercase).eq(values)
    })
}

/// The `x` that is a value of `X`.
fn small_letter(name: &[Node]) -> Option<Node> {
    let [only] = name else { return None };
    let capital = rows::light_letter(only).filter(char::is_ascii_uppercase)?;
    Some(Stem::plain(capital.to_ascii_lowercase()).node(only.span))
}

impl Reader<'_> {
    /// In a document `f(x | \theta)`, `\pi(a | s)` and `Q(z | x)` may be densities too.
    pub(super) fn lettered_density(&mut self, rest: Cursor) -> Option<Read> {
        let row = *rest;
        let head = Head::of(&row[0]).filter(|_| self.scope.is_open())?;
        let letter = head.stem.light().filter(|letter| matches!(letter, 'f' | 'π' | 'Q'))?;
        let call = Call::at(&row[1..]).filter(|call| !self.is_defined(&head, *call))?;
        let shows_density = self.link_has(|tail| {
            Head::of(&tail[0]).zip(Call::at(&tail[1..])).is_some_and(|(other, call)| {
                let has_bar =
                    call.inside.iter().any(|node| rows::is_separator(node, Separator::Bar));
                other.stem == head.stem && (has_bar || names_its_variables(&other, &call))
            })
        });
        if !shows_density || !self.choices.other("letters for densities") {
            return None;
        }
        self.choices.say(format!("`{}` is a density", Name::bare(head.stem.clone())));
        let is_merged = |other: &Head| {
            other.stem != head.stem && matches!(other.stem.light(), Some('p' | 'f' | 'π'))
        };
        if letter != 'Q' && self.has_namesake(call, is_merged) {
            self.assume("densities with the same arguments are one, whatever their letters".into());
        }
        *rest = &row[1..];
        // Likelihood, prior and policy belong to one model, whatever their letters.
        let stem = if letter == 'Q' { head.stem.clone() } else { Stem::plain('p') };
        Some(self.general_density(&Head { stem, ..head }, call, rest))
    }

    /// Whether the link has another such name with the same arguments. An author who writes both
    /// most likely tells them apart.
    fn has_namesake(&self, call: Call, is_such: impl Fn(&Head) -> bool) -> bool {
        let arguments = syntax::print(call.inside);
        self.link_has(|tail| {
            Head::of(&tail[0]).zip(Call::at(&tail[1..])).is_some_and(|(other, call)| {
                is_such(&other) && syntax::print(call.inside) == arguments
            })
        })
    }

    /// Beside `p_\theta(x | z)`, a bare `p(z)` is often of the same model.
    pub(super) fn leaves_parameter_out(&mut self, head: &Head, call: Call) -> bool {
        let is_bare = |tail: &[Node]| {
            probability_at(tail)
                .is_some_and(|(other, _)| other.stem == head.stem && other.is_bare())
        };
        let is_left_out = self.scope.is_open()
            && self.link_has(is_bare)
            && !self.link_has(|tail| starts_derivative(&tail[0]))
            && !self.link_has(|tail| {
                probability_at(tail).is_some_and(|(other, _)| {
                    other.stem == head.stem
                        && !other.is_bare()
                        && other.name(other.sup) != head.name(head.sup)
                })
            })
            && self.choices.other("parameters of densities");
        if is_left_out {
            let (full, bare) = (head.name(&[]), Name::bare(head.stem.clone()));
            let liberty = format!("`{full}` and `{bare}` are one distribution");
            if self.has_namesake(call, |other| other.stem == head.stem && other.is_bare()) {
                self.assume(liberty);
            } else {
                self.choices.say(liberty);
            }
        }
        is_left_out
    }

    /// `x` for `X`, where the link's densities are written with that.
    pub(super) fn as_an_argument(&self, name: &[Node]) -> Row {
        let is_argument = |name: &[Node]| {
            self.link_has(|tail| probability_at(tail).is_some() && has_argument(&tail[..2], name))
        };
        let small = small_letter(name).map(|node| vec![node]);
        small
            .filter(|small| is_argument(small) && !is_argument(name))
            .unwrap_or_else(|| name.to_vec())
    }

    /// Where a link spells an expectation out as a sum or an integral over `p(x)`: that density,
    /// and the operand in its variables.
    pub(super) fn implied_density(&mut self, inside: &[Node], span: Span) -> Option<(Row, Row)> {
        let is_total = |tail: &[Node]| {
            [Mark::Integral, Mark::Sum].iter().any(|&mark| rows::is_mark(&tail[0], mark))
        };
        let (mut subjects, mut name) = (Vec::<Row>::new(), None);
        self.scan_link(|tail| {
            if let Some((_, call)) = probability_at(tail) {
                name.get_or_insert_with(|| tail[0].clone());
                subjects.extend(call.subjects().map(|subject| placed_at(subject, span)));
            }
        });
        let name = name.filter(|_| self.link_has(is_total))?;
        let mut inside = inside.to_vec();
        let stems = subjects.iter().filter_map(|subject| Some((Name::of(subject)?.stem, subject)));
        for (stem, subject) in stems {
            if let Some(capital) = stem.capital().filter(|_| !rows::mentions(&inside, &stem)) {
                inside = rows::substitute(&inside, &capital, subject);
            }
        }
        let (operand, condition) = inside.split_at(
            inside
                .iter()
                .position(|node| rows::is_separator(node, Separator::Bar))
                .unwrap_or(inside.len()),
        );
        let mut seen = BTreeSet::new();
        subjects.retain(|subject| {
            Name::of(subject).is_some_and(|name| {
                rows::mentions(operand, &name.stem)
                    && !rows::mentions(condition, &name.stem)
                    && seen.insert(name.to_string())
            })
        });
        if subjects.is_empty() || self.choices.other("implied density") {
            return None;
        }
        let comma = Node { kind: Kind::Separator(Separator::Comma), span };
        let arguments = [&subjects.join(&comma), condition].concat();
        let law = placed_at(&[name, bracketed(&arguments, span)], span);
        self.choices.say(format!("an expectation is under `{}`", syntax::print(&law)));
        Some((law, operand.to_vec()))
    }

    /// The joint model tells variables apart by name, so for it `x_t` at `t = 1` is not `x_1`.
    pub(super) fn shifts_indices(&mut self) -> bool {
        let has_limits = |tail: &[Node]| {
            [Mark::Sum, Mark::Product].iter().any(|&mark| rows::is_mark(&tail[0], mark))
                && !rows::unscripted(&tail[0]).2.is_empty()
        };
        let is_shifted = |node: &Node| {
            let sub = rows::unscripted(node).1;
            rows::whole_number(sub).is_some() || sub.iter().any(rows::is_sign)
        };
        self.scope.is_open()
            && self.link_has(has_limits)
            && self.link_has(|tail| {
                probability_at(tail).is_some_and(|(_, call)| call.inside.iter().any(is_shifted))
            })
            && self.choices.other("densities by position")
    }

    /// A density as any positive function, with one for each pattern of letters.
    pub(super) fn by_position(
        &mut self,
        law: &str,
        outcome: &[&[Node]],
        given: &[&[Node]],
        span: Span,
    ) -> Read {
        let letters = |items: &[&[Node]]| -> Vec<_> {
            items.iter().map(|item| Head::of(&item[0]).map(|head| head.stem)).collect()
        };
        let key = format!("{law} of {:?} given {:?}", letters(outcome), letters(given));
        let function = *self
            .symbols
            .entry(Name::bare(Stem::Word(key)))
            .or_insert_with(|| hidden_symbol(&mut self.arena, Domain::Positive, Shape::SCALAR));
        let arguments = outcome
            .iter()
            .chain(given)
            .map(|item| Ok(self.inner(item, span)?.id))
            .collect::<Read<_>>()?;
        self.modelled = true;
        Ok(self.arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() })))
    }
}
