//! The guessed kinds, written out as declarations for the author to correct.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::definitions::Strength;
use super::fitting::Fitter;
use super::study;
use super::survey::Survey;
use super::trial::Trial;
use super::written::letter;
use crate::expr::{Arena, Dim, Domain, Op, Symbol};
use crate::meaning::{FaultKind, Name, Reading};
use crate::source::{Declarations, Derivation, Snippet, SymbolEntry, parse_kind};

const HEADER: &str = "\
# The kinds that derivcheck guessed. Correct what is wrong and delete what you are unsure of:
# a link whose symbols are all declared here can fail the run.
";

const UNSURE: &str = "\n# No link bears these out, or they do not suit every link:\n";

/// A kind with which this many links held stays, whatever one other link says.
const AMPLE_SUPPORT: usize = 6;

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
}

/// The guessed declarations as the text of a sidecar, with which every link that held still holds.
pub fn sidecar(derivation: &Derivation) -> String {
    let (survey, trials, _) = study(derivation, 0);
    let (mut lines, mut sizes) = (BTreeMap::<String, Line>::new(), Sizes::default());
    let defined = defined_names(&survey, &trials);
    let (held, failed): (Vec<_>, Vec<_>) = trials.iter().partition(|trial| trial.best().holds());
    for trial in held.into_iter().chain(failed.into_iter().filter(|trial| trial.site.2 > 0)) {
        if let Some(reading) = trial.best().reading() {
            gather(reading, trial.best().holds(), &defined, &mut lines, &mut sizes);
        }
    }
    trials.iter().for_each(|trial| withdraw_what_spoils(trial, &mut lines, &sizes));
    let (sure, unsure) = (text(&lines, &sizes, true), text(&lines, &sizes, false));
    format!("{HEADER}\n[symbols]\n{sure}{}{unsure}", if unsure.is_empty() { "" } else { UNSURE })
}

/// The names whose definitions some link needs, and which are therefore no free symbols.
fn defined_names<'s>(survey: &'s Survey, trials: &[Trial]) -> Vec<&'s Name> {
    let held = trials.iter().map(Trial::best).filter(|fitted| fitted.holds());
    let used: FxHashSet<_> = held.flat_map(|it| &it.scope.found).map(|entry| &entry.name).collect();
    let full = survey.definitions.iter().filter(|found| found.strength == Strength::Full);
    full.map(|found| &found.entry.name).filter(|name| used.contains(name)).collect()
}

/// If the declarations keep a link from holding or from fitting, withdraws the least supported of them.
fn withdraw_what_spoils(trial: &Trial, lines: &mut BTreeMap<String, Line>, sizes: &Sizes) {
    let old = trial.best();
    let Some(reading) = old.reading() else { return };
    let is_sound_without = |withdrawn: &[String]| {
        let mut scope = old.scope.clone();
        scope.declare(&tables(lines, sizes, withdrawn));
        let new = Fitter::new(0).fit(&trial.link, &scope, &old.guesses);
        if old.holds() { new.holds() } else { new.fault() != Some(FaultKind::Shape) }
    };
    if is_sound_without(&[]) {
        return;
    }
    let letters: Vec<_> = reading.guessed.iter().map(|(name, _)| letter(name)).collect();
    let mut involved: Vec<_> = lines
        .iter()
        .filter(|(_, line)| letters.contains(&line.letter) && line.confirmations < AMPLE_SUPPORT)
        .collect();
    involved.sort_by_key(|(_, line)| line.confirmations);
    let involved: Vec<_> = involved.into_iter().map(|(name, _)| name.clone()).collect();
    let mut choices =
        involved.chunks(1).chain((2..=involved.len()).map(|count| &involved[..count]));
    for name in choices.find(|names| is_sound_without(names)).unwrap_or_default() {
        lines.entry(name.clone()).and_modify(|line| line.confirmations = 0);
    }
}

fn tables(lines: &BTreeMap<String, Line>, sizes: &Sizes, withdrawn: &[String]) -> Declarations {
    let entry = |(name, line): (&String, &Line)| {
        let (key, kind) = declaration(name, line, sizes);
        let names = Snippet::standalone("", &key);
        let kind_place = names.place(names.whole());
        Some(SymbolEntry { names, kind: parse_kind(&kind).ok()?, kind_place })
    };
    let kept =
        lines.iter().filter(|(name, line)| line.confirmations > 0 && !withdrawn.contains(name));
    let symbols = kept.filter_map(entry);
    Declarations { symbols: symbols.collect(), ..Declarations::default() }
}

/// One line a kind: of the confirmed symbols, or else of the others as comments.
fn text(lines: &BTreeMap<String, Line>, sizes: &Sizes, confirmed: bool) -> String {
    let mut by_kind = BTreeMap::<String, Vec<String>>::new();
    for (name, line) in lines.iter().filter(|(_, line)| (line.confirmations > 0) == confirmed) {
        let (key, kind) = declaration(name, line, sizes);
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
    let applied: Vec<_> = arena
        .reachable(&[reading.claim.left, reading.claim.right])
        .into_iter()
        .filter_map(|id| match arena.op(id) {
            Op::Apply(call) => Some(call.function),
            _ => None,
        })
        .collect();
    for (name, id) in reading.guessed.iter().filter(|(name, _)| !defined.contains(&name)) {
        let (symbol, text) = (arena.symbol(*id).clone(), name.to_string());
        let form = |symbol: &Symbol| (symbol.shape.is_row(), symbol.shape.is_column());

        let line = lines.entry(text.clone()).or_insert_with(|| Line {
            symbol: symbol.clone(),
            is_function: applied.contains(id),
            letter: letter(name),
            confirmations: 0,
        });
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
