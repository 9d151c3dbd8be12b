//! The guessed kinds, written out as declarations for the author to correct.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::survey::Survey;
use super::{Conclusion, Explanation, explain};
use crate::expr::{Arena, Dim, Domain, Op, Symbol, SymbolId};
use crate::facts::definitions::Strength;
use crate::finding::SymbolSize;
use crate::infer::{ANY_INDEX, Scope};
use crate::judge::Trials;
use crate::lower::Reading;
use crate::outline::Outline;
use crate::probe::{Budget, Memo, Probe};
use crate::source::{Declarations, Derivation, Snippet, SymbolEntry, parse_kind};
use crate::term::Name;
use crate::term::written::letter;

const HEADER: &str = "\
# The kinds that derivcheck guessed. Correct what is wrong and delete what you are unsure of:
# a link whose symbols are all declared here can fail the run.
";

const UNSURE: &str = "\n# No link bears these out, or they do not suit every link, or they would let one fail the run:\n";

/// So many times the document is checked while one declaration a link is withdrawn.
const CAREFUL_ROUNDS: usize = 3;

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
    letter: Option<char>,
    is_function: bool,
    /// How many links held with this kind.
    confirmations: usize,
    /// Another link holds with another kind, or it has been withdrawn.
    is_doubted: bool,
}

impl Line {
    fn is_sure(&self) -> bool {
        self.confirmations > 0 && !self.is_doubted
    }
}

/// The guessed declarations as the text of a sidecar. The document is checked with them, and those
/// become comments with which a link would no longer hold, or would get an alarm or a graver one.
pub fn sidecar(derivation: &Derivation, trials: Trials) -> String {
    let memo = Memo::default();
    let probe = Probe::new(&memo, trials, Budget(usize::MAX));
    let (survey, before) = study(derivation, &probe);
    let (mut lines, mut sizes) = (BTreeMap::<String, Line>::new(), Sizes::default());
    let defined = defined_names(&survey, &before);
    let (held, others): (Vec<_>, Vec<_>) = before.iter().partition(|it| holds(it));
    for explanation in held.into_iter().chain(others.into_iter().filter(|it| gravity(it) > 0)) {
        if let Some(reading) = explanation.probed.reading() {
            gather(reading, holds(explanation), &defined, &mut lines, &mut sizes);
        }
    }
    let readings = before.iter().filter_map(|it| it.probed.reading());
    let counts: FxHashSet<_> =
        readings.flat_map(|it| it.arena.sizes().map(|(_, size)| size.name.clone())).collect();
    for (name, line) in &mut lines {
        line.is_doubted |= counts.contains(name)
            || with_declared(&Scope::default(), &[key_and_kind(name, line, &sizes)]).is_none();
    }
    for round in 0.. {
        let mut declared = derivation.clone();
        let sure = lines.iter().filter(|it| it.1.is_sure());
        let symbols: Vec<_> =
            sure.filter_map(|(name, line)| read_back(&key_and_kind(name, line, &sizes))).collect();
        if symbols.is_empty() {
            break;
        }
        declared.declarations.push(Declarations { symbols, ..Declarations::default() });
        let is_refused = Outline::of(&declared).1.len() > Outline::of(derivation).1.len();
        let is_spoilt = |(old, new): &(&Explanation, Explanation)| {
            gravity(new) > gravity(old)
                || (holds(old) && (!holds(new) || new.assumptions.len() > old.assumptions.len()))
        };
        let spoilt: Vec<_> =
            before.iter().zip(study(&declared, &probe).1).filter(is_spoilt).collect();
        if spoilt.is_empty() && !is_refused {
            break;
        }
        let withdrawn: usize =
            spoilt.iter().map(|(old, _)| withdraw(old, &mut lines, round < CAREFUL_ROUNDS)).sum();
        if withdrawn == 0 {
            lines.values_mut().for_each(|line| line.is_doubted = true);
        }
    }
    let (sure, unsure) = (text(&lines, &sizes, true), text(&lines, &sizes, false));
    format!("{HEADER}\n[symbols]\n{sure}{}{unsure}", if unsure.is_empty() { "" } else { UNSURE })
}

fn study(derivation: &Derivation, probe: &Probe) -> (Survey, Vec<Explanation>) {
    let mut survey = Survey::of(Outline::of(derivation).0, probe);
    let explanations = explain::explain(&mut survey, false, probe, &|_| {});
    (survey, explanations.into_iter().map(|(_, it)| it).collect())
}

fn holds(explanation: &Explanation) -> bool {
    matches!(explanation.conclusion, Conclusion::Holds)
}

fn gravity(explanation: &Explanation) -> u8 {
    match explanation.conclusion {
        Conclusion::Wrong { is_certain, .. } => 2 + u8::from(is_certain),
        Conclusion::Holds => u8::from(!explanation.assumptions.is_empty()),
        _ => 0,
    }
}

/// The names whose definitions some link needs, and which are therefore no free symbols.
fn defined_names<'s>(survey: &'s Survey, explanations: &[Explanation]) -> Vec<&'s Name> {
    let held = explanations.iter().filter(|it| holds(it));
    let used: FxHashSet<_> =
        held.flat_map(|it| &it.probed.scope.found).map(|entry| &entry.name).collect();
    let full = survey.facts.definitions.iter().filter(|found| found.strength == Strength::Full);
    full.map(|found| &found.entry.name).filter(|name| used.contains(name)).collect()
}

/// Withdraws the least supported declaration that bears on a link, or all. Returns how many.
fn withdraw(spoilt: &Explanation, lines: &mut BTreeMap<String, Line>, is_careful: bool) -> usize {
    let link = &spoilt.probed.link;
    let written = [&link.left, &link.right]
        .into_iter()
        .flat_map(|side| crate::term::written::names(&side.term));
    let letters: Vec<_> =
        written.chain(spoilt.probed.asked().iter().cloned()).map(|it| letter(&it)).collect();
    let mut involved: Vec<_> =
        lines.values_mut().filter(|it| it.is_sure() && letters.contains(&it.letter)).collect();
    involved.sort_by_key(|line| line.confirmations);
    involved.truncate(if is_careful { 1 } else { usize::MAX });
    involved.iter_mut().for_each(|line| line.is_doubted = true);
    involved.len()
}

/// A line as it is read when it is pasted, since that is what must not spoil a link.
fn read_back((key, kind): &(String, String)) -> Option<SymbolEntry> {
    let names = Snippet::standalone("", key);
    let kind_place = names.place(names.whole());
    Some(SymbolEntry { names, kind: parse_kind(kind).ok()?, kind_place })
}

/// The scope once these keys and kinds are pasted into `[symbols]`, unless one is refused.
pub fn with_declared(scope: &Scope, lines: &[(String, String)]) -> Option<Scope> {
    let symbols = lines.iter().map(read_back).collect::<Option<_>>()?;
    let mut scope = scope.clone();
    scope.declare(&Declarations { symbols, ..Declarations::default() }).is_empty().then_some(scope)
}

/// The key and the kind that declare one guessed symbol of a reading, and the sizes in that kind.
pub fn declaration(
    reading: &Reading,
    name: &Name,
    symbol: SymbolId,
) -> Option<((String, String), Vec<SymbolSize>)> {
    let (known, text) = (reading.arena.symbol(symbol), name.to_string());
    if known.shape.is_scalar() && known.family.is_empty() && !applied(reading).contains(&symbol) {
        return Some(((text, reading.arena.show_kind(symbol)), Vec::new()));
    }
    let (mut lines, mut sizes, mut arena) =
        (BTreeMap::new(), Sizes::default(), reading.arena.clone());
    gather(reading, true, &[], &mut lines, &mut sizes);
    let dims = axes(&mut arena, known).into_iter().enumerate().filter(|it| it.1 != Dim::ONE);
    let own = dims.map(|(axis, dim)| SymbolSize {
        axis,
        declared: sizes.name(&(text.clone(), axis)),
        shown: arena.show_dim(dim),
        is_unnamed: written_size(&arena, dim).is_none(),
    });
    Some((key_and_kind(&text, lines.get(&text)?, &sizes), own.collect()))
}

/// A symbol's rows, its columns, and the range of each of its indices.
fn axes(arena: &mut Arena, symbol: &Symbol) -> Vec<Dim> {
    let ranges = symbol.family.iter().map(|(_, last)| arena.as_dim(*last).unwrap_or(Dim::ONE));
    [symbol.shape.rows, symbol.shape.cols].into_iter().chain(ranges).collect()
}

fn applied(reading: &Reading) -> Vec<SymbolId> {
    let nodes = reading.arena.reachable(&[reading.claim.left, reading.claim.right]).into_iter();
    let function = |id| match reading.arena.op(id) {
        Op::Apply(call) => Some(call.function),
        _ => None,
    };
    nodes.filter_map(function).collect()
}

/// One line a kind: of the confirmed symbols, or else of the others as comments.
fn text(lines: &BTreeMap<String, Line>, sizes: &Sizes, confirmed: bool) -> String {
    let mut by_kind = BTreeMap::<String, Vec<String>>::new();
    for (name, line) in lines.iter().filter(|(_, line)| line.is_sure() == confirmed) {
        let (key, kind) = key_and_kind(name, line, sizes);
        by_kind.entry(kind).or_default().push(key);
    }
    let quoted =
        |text: &str| if text.contains('\'') { format!("{text:?}") } else { format!("'{text}'") };
    let lead = if confirmed { "" } else { "# " };
    let line = |(kind, keys): (&String, &Vec<String>)| {
        format!("{lead}{} = {}\n", quoted(&keys.join(", ")), quoted(kind))
    };
    by_kind.iter().map(line).collect()
}

fn gather(
    reading: &Reading,
    holds: bool,
    defined: &[&Name],
    lines: &mut BTreeMap<String, Line>,
    sizes: &mut Sizes,
) {
    let mut arena = reading.arena.clone();
    let mut slots = BTreeMap::<Dim, Vec<Slot>>::new();
    let applied = applied(reading);
    for (name, id) in reading.guessed.iter().filter(|(name, _)| !defined.contains(&name)) {
        let (symbol, text) = (arena.symbol(*id).clone(), name.to_string());
        let form = |symbol: &Symbol| (symbol.shape.is_row(), symbol.shape.is_column());

        let line = lines.entry(text.clone()).or_insert_with(|| Line {
            symbol: symbol.clone(),
            is_function: applied.contains(id),
            letter: letter(name),
            confirmations: 0,
            is_doubted: false,
        });
        line.is_doubted |= holds && form(&line.symbol) != form(&symbol);
        if form(&line.symbol) != form(&symbol) || (line.confirmations > 0 && !holds) {
            continue;
        }
        line.confirmations += usize::from(holds);
        if line.symbol.domain == Domain::Real {
            line.symbol.domain = symbol.domain;
        }
        if line.symbol.family.len() < symbol.family.len() {
            line.symbol.family.clone_from(&symbol.family);
        }
        for (axis, dim) in axes(&mut arena, &symbol).into_iter().enumerate() {
            slots.entry(dim).or_default().push((text.clone(), axis));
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

fn key_and_kind(name: &str, line: &Line, sizes: &Sizes) -> (String, String) {
    let size = |axis| sizes.name(&(name.to_owned(), axis));
    let shape = line.symbol.shape;
    let kind = match line.symbol.domain {
        Domain::Built(structure) => {
            let [rows, cols] = [(0, shape.rows), (1, shape.cols)]
                .map(|(axis, dim)| (dim != Dim::ONE).then(|| size(axis)));
            structure.kind(rows.as_deref(), cols.as_deref())
        }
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
    let key = indices
        .iter()
        .fold(name[scripts..].to_owned(), |key, index| key.replacen(ANY_INDEX, index, 1));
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
