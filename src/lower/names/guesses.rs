//! Undeclared names in an open scope become symbols.

use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Class, Read};
use crate::lower::algebra::powers;
use crate::lower::analysis::derivative;
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::{conventions, indices, kinds, symbols};
use crate::term::{Call, Head, Name, Pieces, Stem, Term, notation, scripts, words};

pub fn guessed_value(cx: &mut Lowering, head: &Head, rest: Cursor) -> Read {
    if !cx.scope.is_open() {
        return Err(cx.infer.undeclared(head));
    }
    let call = Call::at(rest).filter(|call| cx.infer.is_called(head, call));
    if matches!(&head.stem, Stem::Word(word) if words::is_unread(word))
        || (call.is_some() && head.stem.light() == Some('O'))
    {
        return Err(cx.infer.unreadable(head.span));
    }
    // The word of `\operatorname{range} P` is no factor.
    let is_operator = matches!(&head.stem, Stem::Word(word) if word.len() > 3 && word.chars().all(|it| it.is_ascii_lowercase()));
    if is_operator
        && rest.first().and_then(Head::of).is_some_and(|next| next.stem.letter().is_some())
    {
        return Err(cx.infer.unreadable(head.span));
    }
    if let Some(call) = call {
        return guessed_call(cx, head, call, rest);
    }
    if cx.infer.class_of(&head.name(&[])) == Some(Class::Identity) {
        cx.infer.choices.say(format!("`{}` is the identity", head.name(&[])));
        return conventions::identity(cx, head, head.sub);
    }
    let (name, indices, power) = cx.infer.member(head);
    let value = if cx.infer.guessed.roles.indices.contains(&name) {
        cx.infer.free_index(&name)
    } else if indices.is_empty() && cx.infer.is_guessed_size(&name) {
        cx.infer.ask(&name);
        let dim = kinds::named_dim(cx, &name)?;
        cx.infer.arena.size_value(dim)
    } else {
        guessed_member(cx, &name, &indices, head)?
    };
    cx.infer.remember_container(&name, value);
    powers::superscript(cx, Typed::new(value, head.span), power)
}

fn guessed_call(cx: &mut Lowering, head: &Head, call: Call, rest: Cursor) -> Read {
    let (order, primes) = match scripts::marked_order(head.sup) {
        marked
            if marked.1 == head.sup.leading_primes()
                || cx.infer.link.sides.iter().any(|it| notation::is_worked_series(&it.term)) =>
        {
            marked
        }
        _ => (head.sup.leading_primes(), head.sup.leading_primes()),
    };
    let is_derivative = primes > 0 && call.arguments().len() == 1 && !head.stem.is_heavy();
    let own = Head { sup: if is_derivative { &[] } else { head.sup }, ..*head };
    let (name, written, power) = cx.infer.member(&own);
    let mut arguments = symbols::arguments(cx, &call)?;
    if let (Some(Op::Symbol(_, index)), [], 1) =
        (arguments.first().map(|&id| cx.infer.arena.op(id)), &written[..], arguments.len())
        && let [index] = index[..]
        && let Some(line) = line_of_matrix(cx, &name, index, head)?
    {
        return symbols::finish_call(cx, Typed::new(line, head.span), power, Some(call), rest);
    }
    for index in &written {
        arguments.push(indices::index(cx, index)?);
    }
    if arguments.iter().any(|&argument| cx.infer.arena.is_complex(argument)) {
        cx.infer.remember_complex(name.stem);
    }
    // One letter may name several functions, as `p` does; arguments of other shapes tell them apart.
    let shapes: Vec<_> = arguments.iter().map(|&id| cx.infer.index_count(id).to_string()).collect();
    let key = name.marked(&shapes.concat()).as_function();
    let function = guessed_symbol(cx, &key, &name, head)?;
    cx.infer.share_argument_shapes(function, &arguments);
    let apply = |cx: &mut Lowering, arguments: Vec<Id>| {
        cx.infer.arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() }))
    };
    if !is_derivative {
        let value = apply(cx, arguments);
        return symbols::finish_call(cx, Typed::new(value, head.span), power, Some(call), rest);
    }
    let value = derivative::primed(cx, order, arguments[0], head.span, &mut |cx, at| {
        Ok(apply(cx, [&[at], &arguments[1..]].concat()))
    })?;
    symbols::finish_call(cx, Typed::new(value, head.span), &head.sup[primes..], Some(call), rest)
}

fn guessed_symbol(cx: &mut Lowering, key: &Name, name: &Name, head: &Head) -> Read<SymbolId> {
    if let Some(&symbol) = cx.infer.bindings.symbols.get(key) {
        return Ok(symbol);
    }
    let Some(guess) = cx.infer.opinion(name).map(|it| it.guess.clone()) else {
        return Err(cx.infer.undeclared(head));
    };
    let guess = cx.infer.in_dialect(guess, name, head);
    cx.infer.ask(name);
    let mut dims = [Dim::ONE; 2];
    let extends = [
        matches!(guess.class, Class::Vector | Class::Matrix),
        matches!(guess.class, Class::Row | Class::Matrix),
    ];
    for at in (0..2).filter(|&at| extends[at]) {
        dims[at] = match &guess.sizes[at] {
            Some(size) => kinds::named_dim(cx, size)?,
            None => cx.infer.unknown_dim(Origin::Guess),
        };
    }
    let bounds = guess
        .values
        .bounds()
        .into_iter()
        .filter_map(|it| Some(cx.infer.arena.integer(it.parse().ok()?)));
    let bounds: Vec<_> = bounds.collect();
    let domain = kinds::domain(&mut cx.infer.arena, &guess.values, &bounds);
    let is_square = domain.is_symmetric()
        || matches!(domain, Domain::Lower | Domain::Orthogonal)
        || matches!(domain, Domain::Built(structure) if structure.is_square());
    let domain = match guess.class {
        Class::Matrix if is_square && !cx.infer.unify(dims[0], dims[1]) => Domain::Real,
        Class::Matrix if matches!(domain, Domain::Built(_)) => domain,
        _ if domain.is_complex() => Domain::Built(crate::expr::Structure::Complex),
        _ if matches!(domain, Domain::Built(_)) => Domain::Real,
        Class::Scalar | Class::Size
            if matches!(domain, Domain::Spd | Domain::PositiveDiagonal | Domain::Simplex) =>
        {
            Domain::Positive
        }
        Class::Matrix if !is_square && domain != Domain::Real => Domain::Real,
        class if class != Class::Matrix && is_square => Domain::Real,
        _ => domain,
    };
    let mut shown = name.to_string();
    while cx.infer.arena.symbols().any(|(_, symbol)| symbol.name == shown) {
        shown.push_str("{}");
    }
    let symbol =
        cx.infer.arena.add_symbol(Symbol::new(shown, domain, Shape::new(dims[0], dims[1])));
    cx.infer.bindings.symbols.insert(*key, symbol);
    cx.infer.guessed.symbols.push((*name, symbol));
    Ok(symbol)
}

pub fn guessed_member(cx: &mut Lowering, name: &Name, written: &[Term], head: &Head) -> Read {
    if written.is_empty() && cx.infer.mentions_bound_index(head.sub) {
        return Err(cx.infer.unreadable(head.span));
    }
    let indices =
        written.iter().map(|index| indices::index(cx, index)).collect::<Read<Vec<_>>>()?;
    if let [index] = indices[..]
        && let Some(line) = line_of_matrix(cx, name, index, head)?
    {
        return Ok(line);
    }
    // A label that happens to be spelled like the family's index names another symbol.
    let key = if indices.is_empty() { *name } else { name.marked("[]") };
    let symbol = guessed_symbol(cx, &key, name, head)?;
    for (at, &index) in indices.iter().enumerate() {
        if cx.infer.arena.symbol(symbol).family.len() == at {
            let range = (cx.infer.arena.integer(1), cx.infer.unknown_dim(Origin::Range));
            let range = (range.0, cx.infer.arena.size_value(range.1));
            cx.infer.arena.symbol_mut(symbol).family.push(range);
        }
        let (first, last) = cx.infer.arena.symbol(symbol).family[at];
        let is_plain = cx
            .infer
            .range_of(index)
            .is_some_and(|ranged| cx.infer.arena.as_dim(ranged.to).is_some())
            || cx.infer.arena.as_dim(index).is_some();
        if !is_plain || !cx.infer.fits_range(index, first, last) {
            cx.infer.guessed.stretched.push(symbol);
        }
    }
    Ok(cx.infer.arena.make(Op::Symbol(symbol, indices)))
}

/// The vectors `x_n` may be the rows or the columns of an `X` in the same link.
pub fn line_of_matrix(cx: &mut Lowering, name: &Name, index: Id, head: &Head) -> Read<Option<Id>> {
    let stems = name.stem.capital().map(|capital| capital.containers()).unwrap_or_default();
    let matrix = stems.into_iter().map(Name::bare).find(|matrix| {
        cx.infer.guessed.roles.containers.contains(matrix) && !cx.scope.has_value(matrix)
    });
    let Some(matrix) = matrix.filter(|matrix| {
        cx.infer.class_of(name) == Some(Class::Vector)
            && cx.infer.class_of(matrix) == Some(Class::Matrix)
    }) else {
        return Ok(None);
    };
    let by_rows = match cx.infer.choices.choose(&format!("lines of {matrix}"), 3) {
        0 => return Ok(None),
        option => option == 1,
    };
    cx.infer.choices.say(format!(
        "the vectors `{name}` are the {} of `{matrix}`",
        if by_rows { "rows" } else { "columns" }
    ));
    let whole = guessed_symbol(cx, &matrix, &matrix, head)?;
    let whole = cx.infer.arena.value_of(whole);
    let columns = if by_rows { cx.infer.arena.transpose(whole) } else { whole };
    let shape = cx.infer.arena.shape(columns);
    let (one, count) = (cx.infer.arena.integer(1), cx.infer.arena.size_value(shape.cols));
    if !cx.infer.fits_range(index, one, count) {
        return Err(cx
            .infer
            .wrong_shape("an index runs over other values", Typed::new(whole, head.span)));
    }
    Ok(Some(
        cx.infer
            .arena
            .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(columns, row, index)),
    ))
}
