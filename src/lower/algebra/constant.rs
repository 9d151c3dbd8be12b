//! `+ const`, and the symbols that it and `\propto` are relative to.

use crate::alphabet::Separator;
use crate::expr::{Arena, Domain, Function, Id, Op, Shape, Symbol, SymbolId};
use crate::infer::{Env, FaultKind, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::term::{Form, Head, Link, Name, Pieces, Side, Stem, Term, statistics, words};

/// How an unnamed constant enters a side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constant {
    Term,
    Factor,
}

/// The names beside the words of a last term like "terms independent of `w`".
fn worded_constant(side: &Term) -> Option<Term> {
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
    let says_so = |piece: &Term| match piece.form() {
        Form::Text(words) if words.split(|c: char| !c.is_alphabetic()).any(words::is_constant) => {
            true
        }
        Form::Text(words) | Form::Name(Stem::Word(words)) => {
            PHRASES.iter().any(|phrase| words.contains(phrase))
        }
        _ => false,
    };
    let (first, others) = side.split(Separator::Comma).split_first()?;
    let ([_, ..], term) = first.terms().last()?.signed() else { return None };
    let mut items = match term {
        [only] if matches!(only.form(), Form::Bracket(_)) => only.children()[0].list().to_vec(),
        _ => vec![term.joined()],
    };
    items.extend_from_slice(others);
    let at = [0, items.len().checked_sub(1)?]
        .into_iter()
        .find(|&at| items[at].factors().iter().any(says_so))?;
    items[at] = match items[at].factors() {
        [words, name @ ..] | [name @ .., words] if says_so(words) => name.joined(),
        _ => return None,
    };
    items.retain(|name| !name.is_empty());
    items.iter().all(|name| Name::of(name).is_some()).then(|| Term::listed(items))
}

fn constant_key() -> Name {
    Name::bare(Stem::Word("const".into()))
}

/// A stand-in for `const`, until the whole side shows how it enters.
pub fn constant(infer: &mut Inference) -> Id {
    let symbol = infer.symbol_for(constant_key(), |arena| {
        arena.add_symbol(Symbol {
            hidden: true,
            ..Symbol::new("const", Domain::Real, Shape::SCALAR)
        })
    });
    infer.arena.value_of(symbol)
}

/// The side with `const` for a last term that says so in words, or is a `C` that nothing explains.
pub fn with_named_constant(
    env: &Env,
    infer: &mut Inference,
    link: &Link,
    side: &Term,
) -> Option<Term> {
    let (last, before) = side.split(Separator::Comma)[0].terms().split_last()?;
    let (signs @ [_, ..], constant @ [first, ..]) = last.signed() else { return None };
    if worded_constant(side).is_none() {
        let name = Head::of(first).filter(|head| {
            constant.len() == 1
                && head.stem.light() == Some('C')
                && head.sup.leading_primes() == head.sup.len()
        })?;
        let name = name.name(name.sup);
        let has_variables =
            !link.wrt.is_empty() || statistics::implied_variables(&link.head.term).is_some();
        if side.has_separator()
            || !has_variables
            || env.is_known(&name)
            || before.mentions(&name.stem)
        {
            return None;
        }
        infer.choices.say(format!("`{name}` is a constant"));
    }
    let last = Term::product([signs, &[constant_key().stem.term(first.span())]].concat());
    Some(Term::sum([before, &[last]].concat()))
}

/// The side without its `const`, and how that entered.
pub fn take_constant(
    env: &Env,
    infer: &mut Inference,
    id: Id,
    side: &Side,
) -> Read<(Id, Option<Constant>)> {
    let Some(&symbol) = infer
        .symbols()
        .get(&constant_key())
        .filter(|symbol| infer.arena.symbols_in(&[id]).contains(symbol))
    else {
        return Ok((id, None));
    };
    if let Some(exponent) = exponent_with(&infer.arena, id, symbol)
        && let (without, Some(Constant::Term)) = take_constant(env, infer, exponent, side)?
        && let value = infer.arena.substitute_node(id, exponent, without)
        && !infer.arena.symbols_in(&[value]).contains(&symbol)
    {
        return Ok((value, Some(Constant::Factor)));
    }
    let constant = infer.arena.value_of(symbol);
    let (mut is_term, mut is_factor) = (false, false);
    // Each node with whether it is a term of the side, and whether it is a factor of the whole.
    let mut pending = vec![(id, true, true)];
    while let Some((node, linear, whole)) = pending.pop() {
        if node == constant && (linear || whole) {
            *(if linear { &mut is_term } else { &mut is_factor }) = true;
            continue;
        }
        let holds = |child: &Id| infer.arena.symbols_in(&[*child]).contains(&symbol);
        let holders = infer.arena.op(node).children().into_iter().filter(holds);
        match *infer.arena.op(node) {
            Op::Add(..) | Op::Sum(_) if linear => {
                pending.extend(holders.map(|child| (child, true, false)))
            }
            Op::Neg(a) => pending.push((a, linear, whole)),
            Op::Scale(a, b) if a != b => pending.extend(holders.map(|child| {
                (child, linear && (child != constant || infer.arena.as_number(a).is_some()), whole)
            })),
            _ => (is_term, is_factor) = (true, true),
        }
    }
    if is_term == is_factor {
        let message = "`const` is read only as a term or a factor of a whole side";
        return Err(env.quoting(side.quotes()).unsupported(side.span, message));
    }
    let neutral = infer.arena.integer(is_factor.into());
    Ok((
        infer.arena.substitute_symbol(id, symbol, neutral),
        Some(if is_factor { Constant::Factor } else { Constant::Term }),
    ))
}

/// The exponent that holds `symbol` in a factor of the product `id`.
fn exponent_with(arena: &Arena, mut id: Id, symbol: SymbolId) -> Option<Id> {
    let holds = |id: Id| arena.symbols_in(&[id]).contains(&symbol);
    loop {
        id = match *arena.op(id) {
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
pub fn varying(
    env: &Env,
    out: &mut Draft,
    link: &Link,
    sides: &mut [Id; 2],
) -> Read<Vec<SymbolId>> {
    let mut symbols = Vec::new();
    let stated = [&link.right, &link.left].into_iter().find_map(|side| {
        worded_constant(&side.term).filter(|names| !names.is_empty()).map(|names| side.with(names))
    });
    let wrt = if stated.is_some() { stated.as_slice() } else { &link.wrt };
    for names in wrt {
        out.within(env, names, |env, out, row| {
            row.split(Separator::Comma)
                .iter()
                .try_for_each(|name| vary(env, out, name, sides, &mut symbols))
        })?;
    }
    if wrt.is_empty() {
        let Some(names) = statistics::implied_variables(&link.head.term) else {
            let message =
                "a constant is relative to some symbols, and none is named: list them in `wrt`";
            return Err(env.quoting(link.right.quotes()).unsupported(link.right.span, message));
        };
        out.within(env, &link.head, |env, out, _| {
            names.iter().try_for_each(|name| vary(env, out, name, sides, &mut symbols))
        })?;
    }
    symbols.sort();
    symbols.dedup();
    Ok(symbols)
}

fn vary(
    env: &Env,
    out: &mut Draft,
    written: &Term,
    sides: &mut [Id; 2],
    symbols: &mut Vec<SymbolId>,
) -> Read<()> {
    if written.is_dots() {
        return Ok(());
    }
    let used = out.infer.arena.symbols_in(sides);
    let head = Head::spanning(written);
    let is_member = head.as_ref().is_some_and(|head| {
        head.sub
            .pieces()
            .iter()
            .filter_map(Name::of)
            .any(|index| out.infer.used_index(&index).is_some() || env.scope.has_value(&index))
    });
    let families = head.as_ref().map(|head| families_named(&out.infer, head)).unwrap_or_default();
    if !is_member && families.iter().any(|family| used.contains(family)) {
        symbols.extend(families);
        return Ok(());
    }
    let value = match terms::inner(env, out, written, written.span()) {
        // The name of a whole data set need not be declared to head a chain.
        Err(fault) if fault.kind == FaultKind::Undeclared && !families.is_empty() => {
            return Ok(());
        }
        value => value?.id,
    };
    match vary_alone(&mut out.infer.arena, value, sides)
        .filter(|_| is_member || head.is_some_and(|head| !head.sub.is_empty()))
    {
        Some((symbol, rewritten)) => {
            *sides = rewritten;
            symbols.push(symbol);
        }
        None => {
            symbols.extend(out.infer.arena.symbols_in(&[value]).into_iter().filter(|&symbol| {
                out.infer
                    .guessed
                    .free_indices
                    .iter()
                    .all(|(_, index)| *out.infer.arena.op(*index) != Op::Symbol(symbol, Vec::new()))
            }))
        }
    }
    Ok(())
}

/// The families that a name like `\mathbf{y}`, `Z` or `y_n` stands for as a whole.
fn families_named(infer: &Inference, head: &Head) -> Vec<SymbolId> {
    let arena = &infer.arena;
    let letter = |stem: &Stem| {
        stem.letter().map(|letter| (letter.symbol.to_lowercase().to_string(), letter.accents))
    };
    let is_itself = infer.symbols().contains_key(&head.name(head.sup))
        && infer
            .symbols()
            .get(&head.name(head.sup))
            .is_some_and(|&symbol| arena.symbol(symbol).family.is_empty());
    let named = infer.symbols().iter().filter(|(name, symbol)| {
        !is_itself
            && letter(&name.stem) == letter(&head.stem)
            && !arena.symbol(**symbol).family.is_empty()
    });
    named.map(|(_, symbol)| *symbol).collect()
}

/// A new symbol for one member or entry, and the sides with it in that place.
fn vary_alone(arena: &mut Arena, value: Id, sides: &[Id; 2]) -> Option<(SymbolId, [Id; 2])> {
    let (whole, position) = match arena.op(value).clone() {
        Op::Symbol(symbol, indices) if !indices.is_empty() => (symbol, indices),
        Op::Entry(vector, row, _)
            if arena.shape(vector).is_column()
                && let Op::Symbol(symbol, _) = *arena.op(vector) =>
        {
            (symbol, vec![row])
        }
        _ => return None,
    };
    let is_family = !arena.symbol(whole).family.is_empty();
    let domain = Some(arena.symbol(whole).domain)
        .filter(|domain| is_family || *domain != Domain::Simplex)?;
    let symbol = arena.add_symbol(Symbol::new(arena.show(value), domain, arena.shape(value)));
    let new = arena.value_of(symbol);
    let change = arena.sub(new, value);
    let rewritten = sides.map(|side| {
        arena.rewrite(side, |arena, op| {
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
