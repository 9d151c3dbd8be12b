//! The symbols of a link: what each was taken for, and who said so.

use crate::finding::{Origin, Symbol};
use crate::infer::{Binding, FaultKind, Guesser};
use crate::probe::Probed;
use crate::source::{Place, parse_kind};
use crate::term::{Head, Name};

pub fn of(probed: &Probed) -> Vec<Symbol> {
    let mut symbols = guessed(probed);
    for side in [&probed.link.left, &probed.link.right] {
        side.term.any(&mut |node| {
            if let Some(head) = Head::of(node).filter(|_| side.snippet.is_in_file()) {
                note_use(&head, side.snippet.place(node.span()), probed, &mut symbols);
            }
            false
        });
    }
    symbols.into_iter().map(|(_, symbol)| symbol).collect()
}

fn guessed(probed: &Probed) -> Vec<(Name, Symbol)> {
    let symbol = |name: &Name, kind, declaration, sizes| {
        let (origin, uses) = (Origin::Guessed, Vec::new());
        (
            *name,
            Symbol { name: name.to_string(), kind, origin, place: None, declaration, sizes, uses },
        )
    };
    let Some(reading) = probed.reading() else {
        let class = |name: &Name, guesser: &dyn Guesser| {
            format!("{:?}", guesser.guess(name).class).to_lowercase()
        };
        let asked = probed.asked().iter().filter(|_| probed.fault_kind() == Some(FaultKind::Shape));
        let unsized_symbol = |name| {
            let kind = class(name, probed.scope.guesser.as_deref()?);
            Some(symbol(name, kind, Some((name.to_string(), "…".into())), Vec::new()))
        };
        return asked.filter_map(unsized_symbol).collect();
    };
    let of_reading = |(name, id): &(Name, _)| {
        let declared = crate::document::declaration(reading, name, *id);
        let (declaration, sizes) =
            declared.filter(|((_, kind), _)| parse_kind(kind).is_ok()).unzip();
        symbol(name, reading.arena.show_kind(*id), declaration, sizes.unwrap_or_default())
    };
    reading.guessed.iter().map(of_reading).collect()
}

fn note_use(head: &Head, place: Place, probed: &Probed, symbols: &mut Vec<(Name, Symbol)>) {
    let called = || probed.scope.found.iter().find(|it| it.name == head.name(&[])).cloned();
    let entry = probed.scope.resolve(head, None).map(|it| it.0).or_else(called);
    if let Some(entry) = entry.as_ref().filter(|it| symbols.iter().all(|known| known.0 != it.name))
    {
        let (origin, kind) = match &entry.binding {
            Binding::Symbol(kind) => (
                Origin::Declared,
                kind.place.file.text[kind.place.range.clone()].trim_matches(['\'', '"']).to_owned(),
            ),
            Binding::Definition(definition) => {
                (Origin::Defined, definition.body.text().trim().to_owned())
            }
        };
        let (name, place) = (entry.spelling.trim().to_owned(), Some(entry.place.clone()));
        symbols.push((
            entry.name,
            Symbol {
                name,
                kind,
                origin,
                place,
                declaration: None,
                sizes: Vec::new(),
                uses: Vec::new(),
            },
        ));
    }
    let name = entry.map_or_else(|| head.name(&[]), |entry| entry.name);
    let alike = symbols.iter_mut().filter(|(known, _)| known.stem == name.stem);
    let likeness = |known: &Name| (*known == name, known.sub.is_empty() == name.sub.is_empty());
    if let Some((_, symbol)) = alike.max_by_key(|(known, _)| likeness(known)) {
        // A scripted letter is met twice, with its scripts and without.
        let is_new = symbol.uses.last().is_none_or(|last| last.range.start != place.range.start);
        symbol.uses.extend(is_new.then_some(place));
    }
}
