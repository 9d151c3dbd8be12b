//! The guessed kinds, written out as declarations for the author to correct.

use std::collections::BTreeMap;

use super::trial::Trial;
use crate::expr::{Arena, Dim, Domain, Op, Symbol};
use crate::meaning::{Name, Reading};

const HEADER: &str = "\
# The kinds that derivcheck guessed. Correct what is wrong and delete what you are unsure of:
# a link whose symbols are all declared here can fail the run.
";

/// One size of one symbol: its rows, its columns or the range of an index.
type Slot = (String, usize);

/// Each link has sizes of its own; here those that any link equates become one.
#[derive(Default)]
struct Sizes {
    classes: Vec<(Vec<Slot>, Option<String>)>,
}

impl Sizes {
    fn join(&mut self, slots: Vec<Slot>, name: Option<String>) {
        let meets = |(known, label): &(Vec<Slot>, Option<String>)| {
            known.iter().any(|slot| slots.contains(slot)) || (label.is_some() && *label == name)
        };
        let (met, mut others): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.classes).into_iter().partition(meets);
        let label = met.iter().find_map(|(_, label)| label.clone()).or(name);
        others.push((met.into_iter().flat_map(|(known, _)| known).chain(slots).collect(), label));
        self.classes = others;
    }

    fn name(&self, slot: &Slot) -> String {
        let at =
            self.classes.iter().position(|(slots, _)| slots.contains(slot)).unwrap_or_default();
        let unnamed = self.classes[..at].iter().filter(|(_, label)| label.is_none()).count();
        self.classes
            .get(at)
            .and_then(|(_, label)| label.clone())
            .unwrap_or_else(|| format!("d_{{{}}}", unnamed + 1))
    }
}

struct Line {
    symbol: Symbol,
    is_function: bool,
    /// Whether a link held with this kind.
    confirmed: bool,
}

pub fn write(trials: &[Trial], is_defined: impl Fn(&Name) -> bool) -> String {
    let (mut lines, mut sizes) = (BTreeMap::<String, Line>::new(), Sizes::default());
    let mut ordered: Vec<_> = trials.iter().collect();
    ordered.sort_by_key(|trial| !trial.best().holds());
    for trial in ordered {
        let Some(reading) = trial.best().reading() else { continue };
        let is_claim = trial.best().holds() || trial.site.2 > 0;
        if is_claim {
            gather(reading, trial.best().holds(), &is_defined, &mut lines, &mut sizes);
        }
    }
    let mut by_kind = BTreeMap::<String, Vec<String>>::new();
    for (name, line) in &lines {
        let (key, kind) = declaration(name, line, &sizes);
        by_kind.entry(kind).or_default().push(key);
    }
    let quoted =
        |text: &str| if text.contains('\'') { format!("{text:?}") } else { format!("'{text}'") };
    let symbols: String = by_kind
        .iter()
        .map(|(kind, keys)| format!("{} = {}\n", quoted(&keys.join(", ")), quoted(kind)))
        .collect();
    format!("{HEADER}\n[symbols]\n{symbols}")
}

fn gather(
    reading: &Reading,
    holds: bool,
    is_defined: &impl Fn(&Name) -> bool,
    lines: &mut BTreeMap<String, Line>,
    sizes: &mut Sizes,
) {
    let mut arena = reading.arena.clone();
    let mut slots = BTreeMap::<Dim, Vec<Slot>>::new();
    let applied: Vec<_> = arena
        .reachable(&[reading.claim.left, reading.claim.right])
        .into_iter()
        .filter_map(|id| match arena.op(id) {
            Op::Apply(call) => Some(call.function),
            _ => None,
        })
        .collect();
    for (name, id) in reading.guessed.iter().filter(|(name, _)| !is_defined(name)) {
        let (symbol, text) = (arena.symbol(*id).clone(), name.to_string());
        let form = |symbol: &Symbol| (symbol.shape.is_row(), symbol.shape.is_column());
        let is_new = !lines.contains_key(&text);
        let line = lines.entry(text.clone()).or_insert_with(|| Line {
            symbol: symbol.clone(),
            is_function: applied.contains(id),
            confirmed: holds,
        });
        if form(&line.symbol) != form(&symbol) || (!is_new && line.confirmed && !holds) {
            continue;
        }
        if line.symbol.domain == Domain::Real {
            line.symbol.domain = symbol.domain;
        }
        if line.symbol.family.len() < symbol.family.len() {
            line.symbol.family.clone_from(&symbol.family);
        }
        let ranges: Vec<_> = symbol.family.iter().map(|(_, last)| arena.as_dim(*last)).collect();
        for (axis, dim) in
            [Some(symbol.shape.rows), Some(symbol.shape.cols)].into_iter().chain(ranges).enumerate()
        {
            slots.entry(dim.unwrap_or(Dim::ONE)).or_default().push((text.clone(), axis));
        }
    }
    for (dim, slots) in slots.into_iter().filter(|(dim, _)| *dim != Dim::ONE) {
        sizes.join(slots, written_size(&arena, dim));
    }
}

/// A size's name, if it is the author's own or a number.
fn written_size(arena: &Arena, dim: Dim) -> Option<String> {
    let polynomial = arena.polynomial(dim);
    let is_plain = polynomial.as_size().is_some() || polynomial.as_constant().is_some();
    Some(arena.show_dim(dim))
        .filter(|text| is_plain && !text.contains(|c| ('₀'..='₉').contains(&c)))
}

fn declaration(name: &str, line: &Line, sizes: &Sizes) -> (String, String) {
    let size = |axis| sizes.name(&(name.to_owned(), axis));
    let shape = line.symbol.shape;
    let kind = match line.symbol.domain {
        Domain::Positive | Domain::Interval(..) if shape.is_scalar() => "positive".into(),
        _ if shape.is_scalar() => "real".into(),
        Domain::Positive if shape.is_column() => format!("positive vector({})", size(0)),
        Domain::Simplex => format!("simplex({})", size(0)),
        _ if shape.is_column() => format!("vector({})", size(0)),
        _ if shape.is_row() => format!("matrix(1, {})", size(1)),
        Domain::Symmetric => format!("symmetric({})", size(0)),
        Domain::Spd => format!("spd({})", size(0)),
        Domain::Diagonal => format!("diagonal({})", size(0)),
        Domain::PositiveDiagonal => format!("positive diagonal({})", size(0)),
        Domain::Lower => format!("lower({})", size(0)),
        Domain::Orthogonal => format!("orthogonal({})", size(0)),
        _ => format!("matrix({}, {})", size(0), size(1)),
    };
    if line.is_function {
        return (format!("{name}(\\cdot)"), kind);
    }
    // A guessed family has the same stand-in for each index; a declared one needs them distinct.
    let indices = &["i", "j", "k", "l"][..line.symbol.family.len().min(4)];
    let scripts = name.find(['_', '^']).unwrap_or(name.len());
    let key = indices.iter().fold(name[scripts..].to_owned(), |key, index| {
        key.replacen(crate::meaning::ANY_INDEX, index, 1)
    });
    let ranges: Vec<_> = indices
        .iter()
        .enumerate()
        .map(|(at, index)| format!("{index} = 1..{}", size(at + 2)))
        .collect();
    (
        format!("{}{key}", &name[..scripts]),
        if ranges.is_empty() { kind } else { format!("{kind} for {}", ranges.join(", ")) },
    )
}
