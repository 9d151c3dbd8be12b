//! The definitions that a document's formulas make.

use std::sync::Arc;

use super::cues::{Cue, Cues};
use super::outline::{Chain, Formula, Outline, Position};
use super::{derived, written};
use crate::meaning::rows::{self, Call};
use crate::meaning::{self, Binding, Definition, Entry, Head, Link, Name, Side, Stem, Undo};
use crate::syntax::{self, Kind, Mark, Node, Sign};

/// Earlier definitions that are looked through for one link.
pub const EARLIER_DEFINITIONS: usize = 300;

/// A link, by its formula, its chain and its place in that.
pub type Site = (usize, usize, usize);

#[derive(Clone, Debug)]
pub struct Found {
    /// The name as it was written.
    pub key: Side,
    pub entry: Arc<Entry>,
    /// The same name as the chain's last side, where that is not its second.
    pub concluded: Option<Arc<Entry>>,
    /// The names in the body.
    pub used: Vec<Name>,
    pub site: Site,
    pub at: Position,
    pub strength: Strength,
    /// The body has a reading.
    pub is_usable: bool,
}

impl Found {
    /// Whether the very name stands in its own body, as in the update `w = w - \eta g`.
    pub fn is_circular(&self) -> bool {
        // One `p` or one expectation may be defined by others.
        !self.entry.name.stem.is_probability()
            && !self.entry.verbatim
            && self.uses(&self.entry.name)
    }

    /// Whether it is a moment of a formula or of a mean, which has a value before it is given one.
    pub fn is_computed(&self) -> bool {
        let is_derived = |row: &[Node]| {
            Name::of(row).is_none_or(|name| {
                name.stem.letter().is_some_and(|it| it.accents.contains(&syntax::Accent::Bar))
            })
        };
        meaning::is_moment(self.key.row())
            && self.entry.parameters().is_some_and(|call| call.subjects().any(is_derived))
    }

    pub fn spelling(&self) -> String {
        self.entry.spelling.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn uses(&self, name: &Name) -> bool {
        self.used.contains(name)
    }

    /// Whether the body is a list or a matrix with dots in it.
    pub fn is_listed(&self) -> bool {
        let body = self.entry.definition().map_or(&[][..], |definition| definition.body.row());
        matches!(body, [only] if dotted_cells(only).is_some())
    }
}

/// The names in a row, each both with and without a superscript that may be a power.
pub fn names_used(row: &[Node]) -> Vec<Name> {
    let names = |node: &Node| match Head::of(node) {
        Some(head) => {
            let primes = rows::leading_primes(head.sup);
            let label = &head.sup[..meaning::marked_label_length(head.sup).max(primes)];
            vec![head.name(label), head.name(head.sup)]
        }
        None => node.rows().into_iter().flat_map(names_used).collect(),
    };
    row.iter().flat_map(names).collect()
}

/// The items of a list or the cells of a matrix, if some are dots.
fn dotted_cells(node: &Node) -> Option<Vec<&[Node]>> {
    let cells = match &rows::unscripted(node).0 {
        Kind::Matrix(cells) => cells.iter().flatten().map(Vec::as_slice).collect(),
        _ => written::listed(node)?,
    };
    let is_dots = |node: &Node| matches!(node.kind, Kind::Mark(Mark::Dots | Mark::VerticalDots));
    cells.iter().any(|cell| matches!(cell, [only] if is_dots(only))).then_some(cells)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Full,
    /// By `\propto` or `+ const`, so it serves only links of that kind.
    UpToConstant,
    /// A passing value such as `N = 1` or `\mu = 0`, which holds only where it stands.
    Local,
    /// An equation for an unknown function, like `y' = y`. It holds only within its passage.
    Unknown,
    /// It only spells out the name's entries, or names another name.
    Describes,
    /// Not written, but follows from one that is. It serves where the written ones are not enough.
    Derived {
        from: Site,
    },
}

/// The name that a side could be defining, and how to get from the other side to its value.
pub fn definable(side: &Side) -> Option<(Side, Vec<Undo>)> {
    match side.row() {
        [Node { kind: Kind::Word(word), .. }, rest @ ..] if word == "ln" || word == "log" => {
            let inner = Call::at(rest).filter(|_| rest.len() == 1).map_or(rest, |call| call.inside);
            if matches!(inner, [Node { kind: Kind::Word(next), .. }, ..] if next == "ln" || next == "log")
            {
                return None;
            }
            let (key, undo) = definable(&side.part(inner)).filter(|_| {
                inner.len() > 1
                    || Name::of(inner).is_some_and(|name| {
                        !name.sub.is_empty()
                            || name.stem.letter().is_some_and(|l| l.symbol.is_uppercase())
                    })
            })?;
            Some((key, [vec![Undo::Logarithm], undo].concat()))
        }
        [Node { kind: Kind::Fraction(above, below), .. }]
            if rows::whole_number(above) == Some(1) =>
        {
            let (key, undo) = definable(&side.part(below)).filter(|_| below.len() == 1)?;
            Some((key, [vec![Undo::Inverse], undo].concat()))
        }
        [only] => {
            let head = Head::of(only).filter(|head| !meaning::is_reserved(head, false))?;
            let primes = rows::leading_primes(head.sup);
            let (label, power) =
                head.sup.split_at(meaning::marked_label_length(head.sup).max(primes));
            let undo = match (rows::whole_number(power), power) {
                (_, []) => return Some((side.clone(), Vec::new())),
                (Some(2), _) if label.is_empty() && !head.stem.is_heavy() => {
                    return Some((side.clone(), Vec::new()));
                }
                (Some(-1), _) => Undo::Inverse,
                (_, [mark]) if rows::is_transpose(mark) => Undo::Transpose,
                _ => return None,
            };
            let kind = Kind::Scripted {
                base: Box::new(head.stem.node(head.span)),
                sub: head.sub.to_vec(),
                sup: label.to_vec(),
            };
            Some((side.part(&[Node { kind, span: only.span }]), vec![undo]))
        }
        [name @ .., last] if let Some(call) = Call::at(std::slice::from_ref(last)) => {
            let head = Head::spanning(name).filter(|head| {
                !meaning::is_reserved(head, true)
                    && meaning::marked_label_length(head.sup) == head.sup.len()
            })?;
            let is_word = name.len() == 1
                || name.iter().all(|node| {
                    rows::light_letter(node).is_some_and(|letter| letter.is_ascii_alphabetic())
                }) && name.len() > 2;
            let is_call = meaning::holds_arguments(&call) || meaning::is_operator(&head);
            (is_word && is_call && call.sub.is_empty() && call.sup.is_empty())
                .then(|| (side.clone(), Vec::new()))
        }
        row => {
            let is_abbreviation = row.len() == 3
                && row.iter().all(|node| {
                    rows::light_letter(node).is_some_and(|letter| letter.is_ascii_uppercase())
                })
                && is_abbreviation(&syntax::print(row).replace(' ', ""));
            is_abbreviation.then(|| (side.clone(), Vec::new()))
        }
    }
}

/// Statisticians' sums of squares and mean errors, which are no products of three matrices.
fn is_abbreviation(word: &str) -> bool {
    word.starts_with("SS")
        || word.ends_with("SS")
        || word.ends_with("SE")
        || matches!(word, "MAE" | "NLL" | "AIC" | "BIC")
}

/// `\Lambda m = …` defines `m`, if the formula gives no plainer name.
fn definable_factor(side: &Side) -> Option<(Side, Vec<Undo>)> {
    let [factor, name] = side.row() else { return None };
    let (factor, name) = (std::slice::from_ref(factor), std::slice::from_ref(name));
    let is_decorated = written::lone_name(name).is_some_and(|name| {
        !name.sub.is_empty() || !name.sup.is_empty() || name.stem.unaccented().is_none()
    });
    let is_name = written::name_in(&factor[0])
        .is_some_and(|(_, power)| power.is_empty() || rows::whole_number(power) == Some(-1));
    let [a, b] = [factor, name].map(|it| Head::of(&it[0]).map(|head| head.stem));
    (is_decorated && is_name && a != b)
        .then(|| (side.part(name), vec![Undo::LeftFactor(side.part(factor))]))
}

pub fn entry(
    key: &Side,
    solved: &[Undo],
    body: &Side,
    sizes: &dyn Fn(&Name) -> bool,
) -> Option<Entry> {
    let head = key.row().iter().find_map(Head::of)?;
    let is_recursive = rows::mentions(body.row(), &head.stem) && !head.stem.is_probability();
    let is_index = |stem: &Stem| {
        meaning::is_index_letter(stem)
            && !is_recursive
            && rows::mentions(body.row(), stem)
            && !sizes(&Name::bare(stem.clone()))
    };
    let binding = Binding::Definition(Definition { body: body.clone(), solved: solved.to_vec() });
    let mut entry = Entry::new(key, binding, is_index)?;
    // `E[x] = \mu` and `f(0) = 1` say nothing of other arguments.
    let is_parameter = |argument: &[Node]| {
        Head::spanning(argument).is_some_and(|head| {
            rows::mentions(body.row(), &head.stem) || (argument.len() == 1 && head.stem.is_heavy())
        })
    };
    let is_general = entry.parameters().is_none_or(|call| {
        call.arguments().into_iter().all(|argument| Name::of(argument).is_some())
            && call.subjects().any(is_parameter)
    });
    // A plain `E(w)` with `w` in its body is an energy or an error, and no expectation.
    let is_energy = head.stem.light() == Some('E')
        && entry.parameters().is_some_and(|call| {
            call.subjects()
                .filter_map(Head::spanning)
                .any(|it| rows::mentions(body.row(), &it.stem))
        })
        && !rows::mentions(body.row(), &head.stem);
    entry.verbatim = !is_general || (meaning::is_expectation(&head) && !is_energy);
    Some(entry)
}

fn has_constant(side: &Side) -> bool {
    rows::any(
        side.row(),
        &mut |node| matches!(&node.kind, Kind::Word(word) if meaning::is_constant_word(word)),
    )
}

pub fn is_up_to_constant(link: &Link) -> bool {
    matches!(link.sign, Sign::Proportional | Sign::UpToConstant)
        || has_constant(&link.left)
        || has_constant(&link.right)
}

fn strength(key: &Side, link: &Link, body: &Side) -> Strength {
    let is_variable = |node: &Node| {
        Head::of(node).is_some_and(|head| {
            !meaning::is_reserved(&head, false) && head.stem.light() != Some('π')
        })
    };
    let letter = |node: &Node| {
        Head::of(node).and_then(|head| head.stem.letter().map(|letter| letter.symbol))
    };
    let own = key.row().first().and_then(letter);
    let spells_out = |node: &Node| {
        dotted_cells(node).is_some_and(|cells| {
            cells.iter().filter_map(|cell| letter(cell.first()?)).all(|symbol| Some(symbol) == own)
        }) || written::lone_name(key.row())
            .is_some_and(|name| written::typical_entry(&name, node).is_some())
    };
    if is_up_to_constant(link) {
        Strength::UpToConstant
    } else if matches!(body.row(), [only] if spells_out(only)) {
        Strength::Describes
    } else if written::is_differential_equation(link) && link.sign == Sign::Equal {
        Strength::Unknown
    } else if !rows::any(body.row(), &mut |node| {
        is_variable(node) || matches!(node.kind, Kind::Matrix(_))
    }) || (written::lone_name(body.row()).is_some()
        && written::lone_name(key.row()).is_some())
    {
        Strength::Local
    } else {
        Strength::Full
    }
}

/// Every definition in the document, in order.
pub fn find(outline: &Outline, is_size: &dyn Fn(&Name, Position) -> bool) -> Vec<Found> {
    let (mut found, used) = (Vec::new(), derived::names_in(outline));
    for formula in &outline.formulas {
        let first = found.len();
        let sizes = |name: &Name| is_size(name, formula.at);
        for (number, chain) in formula.chains.iter().enumerate() {
            let is_condition = Cues::of(&chain.lead).has(Cue::Restricts);
            for index in (0..chain.relations.len()).filter(|_| !is_condition) {
                let definition =
                    defined_by(formula, chain, (formula.at.formula, number, index), &sizes, &found);
                found.extend(definition);
            }
        }
        for (body, label) in &formula.braces {
            let Some((key, solved)) = definable(label) else { continue };
            if let Some(entry) =
                entry(&key, &solved, body, &sizes).filter(|entry| !is_defined(entry, &found))
            {
                let site = (formula.at.formula, usize::MAX, 0);
                found.push(Found {
                    key,
                    used: names_used(body.row()),
                    entry: Arc::new(entry),
                    concluded: None,
                    site,
                    at: formula.at,
                    strength: Strength::Full,
                    is_usable: true,
                });
            }
        }
        let derived: Vec<_> =
            found[first..].iter().flat_map(|it| derived::from(it, &used)).collect();
        found.extend(derived);
    }
    found
}

fn is_defined(entry: &Entry, found: &[Found]) -> bool {
    found.iter().rev().take(EARLIER_DEFINITIONS).any(|earlier| {
        earlier.entry.is_replaced_by(entry)
            && !matches!(earlier.strength, Strength::Local | Strength::Derived { .. })
    })
}

fn defined_by(
    formula: &Formula,
    chain: &Chain,
    site: Site,
    sizes: &dyn Fn(&Name) -> bool,
    found: &[Found],
) -> Option<Found> {
    let (index, link) = (site.2, chain.link(site.2, &[]));
    let is_equation = matches!(
        link.sign,
        Sign::Equal | Sign::Defines | Sign::DefinedBy | Sign::Proportional | Sign::UpToConstant
    );
    if !is_equation
        || !super::outline::is_link(&link.left, link.sign, &link.right, true)
        || link.left.nodes.is_err()
    {
        return None;
    }
    let opens = index == 0 && !chain.resumes;
    let is_new = |(key, solved): &(Side, Vec<Undo>), body: &Side| {
        entry(key, solved, body, sizes).is_some_and(|entry| {
            !is_defined(&entry, found)
                && !formula.declared.is_declared(&entry.name)
                && !sizes(&entry.name)
        })
    };
    let on_left = definable(&link.left)
        .filter(|_| (opens && link.sign != Sign::DefinedBy) || link.sign == Sign::Defines);
    let on_right = || {
        definable(&link.right).filter(|name| {
            link.sign == Sign::DefinedBy
                || (name.1.is_empty()
                    && !is_up_to_constant(&link)
                    && is_new(name, &link.left)
                    && !rows::mentions(
                        link.left.row(),
                        &Head::of(&name.0.row()[0])
                            .map_or(Stem::Word(String::new()), |head| head.stem),
                    ))
        })
    };
    let (is_left, (key, solved)) = match on_left {
        Some(name) => (true, name),
        None => on_right().map(|name| (false, name)).or_else(|| {
            definable_factor(&link.left)
                .filter(|name| opens && is_new(name, &link.right))
                .map(|name| (true, name))
        })?,
    };
    let body = if is_left { &link.right } else { &link.left };
    let first = entry(&key, &solved, body, sizes)?;
    let is_exact = |at: usize| {
        chain.relations[at].sign == Sign::Equal && !is_up_to_constant(&chain.link(at, &[]))
    };
    let last = (index + 1..chain.relations.len())
        .take_while(|&at| is_exact(at))
        .last()
        .filter(|_| is_left);
    let concluded = last.map(|at| &chain.sides[at + 1]).filter(|side| {
        side.row().len() > 1
            || written::lone_name(side.row()).is_none() && rows::whole_number(side.row()).is_none()
    });
    let concluded = concluded.and_then(|side| entry(&key, &solved, side, sizes)).map(Arc::new);
    let strength = strength(&key, &link, body);
    Some(Found {
        key,
        used: names_used(body.row()),
        entry: Arc::new(first),
        concluded,
        site,
        at: formula.at,
        strength,
        is_usable: true,
    })
}
