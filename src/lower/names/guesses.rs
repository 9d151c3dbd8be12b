//! Undeclared names in an open scope become symbols.

use crate::expr::{Application, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Class, Env, Read};
use crate::lower::algebra::powers;
use crate::lower::analysis::derivative;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{conventions, indices, kinds, symbols};
use crate::term::{Call, Head, Name, Pieces, Stem, Term, notation, scripts, words};

pub fn guessed_value(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Read {
    if !env.scope.is_open() {
        return Err(env.undeclared(head));
    }
    let call = Call::at(rest).filter(|call| out.infer.is_called(env, head, call));
    if matches!(&head.stem, Stem::Word(word) if words::is_unread(word))
        || (call.is_some() && head.stem.light() == Some('O'))
    {
        return Err(env.unreadable(head.span));
    }
    // The word of `\operatorname{range} P` is no factor.
    let is_operator = matches!(&head.stem, Stem::Word(word) if word.len() > 3 && word.chars().all(|it| it.is_ascii_lowercase()));
    if is_operator
        && rest.first().and_then(Head::of).is_some_and(|next| next.stem.letter().is_some())
    {
        return Err(env.unreadable(head.span));
    }
    if let Some(call) = call {
        return guessed_call(env, out, head, call, rest);
    }
    if env.class_of(&head.name(&[])) == Some(Class::Identity) {
        out.infer.choices.say(format!("`{}` is the identity", head.name(&[])));
        return conventions::identity(env, out, head, head.sub);
    }
    let (name, indices, power) = out.infer.member(env, head);
    let value = if out.infer.guessed.is_index(&name) {
        out.infer.free_index(env, &name)
    } else if indices.is_empty() && out.infer.is_guessed_size(env, &name) {
        out.infer.ask(&name);
        let dim = kinds::named_dim(env, out, &name)?;
        out.infer.arena.size_value(dim)
    } else {
        guessed_member(env, out, &name, &indices, head)?
    };
    out.infer.remember_container(env, &name, value);
    powers::superscript(env, out, Typed::new(value, head.span), power)
}

fn guessed_call(env: &Env, out: &mut Draft, head: &Head, call: Call, rest: Cursor) -> Read {
    let (order, primes) = match scripts::marked_order(head.sup) {
        marked
            if marked.1 == head.sup.leading_primes()
                || env.link.sides.iter().any(|it| notation::is_worked_series(&it.term)) =>
        {
            marked
        }
        _ => (head.sup.leading_primes(), head.sup.leading_primes()),
    };
    let is_derivative = primes > 0 && call.arguments().len() == 1 && !head.stem.is_heavy();
    let own = Head { sup: if is_derivative { &[] } else { head.sup }, ..*head };
    let (name, written, power) = out.infer.member(env, &own);
    let mut arguments = symbols::arguments(env, out, &call)?;
    if let (Some(Op::Symbol(_, index)), [], 1) =
        (arguments.first().map(|&id| out.infer.arena.op(id)), &written[..], arguments.len())
        && let [index] = index[..]
        && let Some(line) = line_of_matrix(env, out, &name, index, head)?
    {
        return symbols::finish_call(
            env,
            out,
            Typed::new(line, head.span),
            power,
            Some(call),
            rest,
        );
    }
    for index in &written {
        arguments.push(indices::index(env, out, index)?);
    }
    if arguments.iter().any(|&argument| out.infer.arena.is_complex(argument)) {
        out.infer.remember_complex(name.stem);
    }
    // One letter may name several functions, as `p` does; arguments of other shapes tell them apart.
    let shapes: Vec<_> =
        arguments.iter().map(|&id| out.infer.index_count(id).to_string()).collect();
    let key = name.marked(&shapes.concat()).as_function();
    let function = guessed_symbol(env, out, &key, &name, head)?;
    out.infer.share_argument_shapes(function, &arguments);
    let apply = |out: &mut Draft, arguments: Vec<Id>| {
        out.infer.arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() }))
    };
    if !is_derivative {
        let value = apply(out, arguments);
        return symbols::finish_call(
            env,
            out,
            Typed::new(value, head.span),
            power,
            Some(call),
            rest,
        );
    }
    let value = derivative::primed(env, out, order, arguments[0], head.span, &mut |out, at| {
        Ok(apply(out, [&[at], &arguments[1..]].concat()))
    })?;
    symbols::finish_call(
        env,
        out,
        Typed::new(value, head.span),
        &head.sup[primes..],
        Some(call),
        rest,
    )
}

fn guessed_symbol(
    env: &Env,
    out: &mut Draft,
    key: &Name,
    name: &Name,
    head: &Head,
) -> Read<SymbolId> {
    if let Some(&symbol) = out.infer.symbols().get(key) {
        return Ok(symbol);
    }
    let Some(guess) = env.opinion(name).map(|it| it.guess.clone()) else {
        return Err(env.undeclared(head));
    };
    let guess = out.infer.in_dialect(env, guess, name, head);
    out.infer.ask(name);
    let mut dims = [Dim::ONE; 2];
    let extends = [
        matches!(guess.class, Class::Vector | Class::Matrix),
        matches!(guess.class, Class::Row | Class::Matrix),
    ];
    for at in (0..2).filter(|&at| extends[at]) {
        dims[at] = match &guess.sizes[at] {
            Some(size) => kinds::named_dim(env, out, size)?,
            None => out.infer.unknown_dim(Origin::Guess),
        };
    }
    let bounds = guess
        .values
        .bounds()
        .into_iter()
        .filter_map(|it| Some(out.infer.arena.integer(it.parse().ok()?)));
    let bounds: Vec<_> = bounds.collect();
    let domain = kinds::domain(&mut out.infer.arena, &guess.values, &bounds);
    let is_square = domain.is_symmetric()
        || matches!(domain, Domain::Lower | Domain::Orthogonal)
        || matches!(domain, Domain::Built(structure) if structure.is_square());
    let domain = match guess.class {
        Class::Matrix if is_square && !out.infer.unify(dims[0], dims[1]) => {
            match domain.is_complex() {
                true => Domain::Built(crate::expr::Structure::Complex),
                false => Domain::Real,
            }
        }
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
    while out.infer.arena.symbols().any(|(_, symbol)| symbol.name == shown) {
        shown.push_str("{}");
    }
    Ok(out.infer.add_guessed(*key, *name, Symbol::new(shown, domain, Shape::new(dims[0], dims[1]))))
}

pub fn guessed_member(
    env: &Env,
    out: &mut Draft,
    name: &Name,
    written: &[Term],
    head: &Head,
) -> Read {
    if written.is_empty() && out.infer.mentions_bound_index(env, head.sub) {
        return Err(env.unreadable(head.span));
    }
    let indices =
        written.iter().map(|index| indices::index(env, out, index)).collect::<Read<Vec<_>>>()?;
    if let [index] = indices[..]
        && let Some(line) = line_of_matrix(env, out, name, index, head)?
    {
        return Ok(line);
    }
    // A label that happens to be spelled like the family's index names another symbol.
    let key = if indices.is_empty() { *name } else { name.marked("[]") };
    let symbol = guessed_symbol(env, out, &key, name, head)?;
    for (at, &index) in indices.iter().enumerate() {
        if out.infer.arena.symbol(symbol).family.len() == at {
            let range = (out.infer.arena.integer(1), out.infer.unknown_dim(Origin::Range));
            let range = (range.0, out.infer.arena.size_value(range.1));
            out.infer.arena.symbol_mut(symbol).family.push(range);
        }
        let (first, last) = out.infer.arena.symbol(symbol).family[at];
        let is_plain = out
            .infer
            .range_of(index)
            .is_some_and(|ranged| out.infer.arena.as_dim(ranged.to).is_some())
            || out.infer.arena.as_dim(index).is_some();
        if !is_plain || !out.infer.fits_range(index, first, last) {
            out.infer.guessed.stretched.push(symbol);
        }
    }
    Ok(out.infer.arena.make(Op::Symbol(symbol, indices)))
}

/// The vectors `x_n` may be the rows or the columns of an `X` in the same link.
pub fn line_of_matrix(
    env: &Env,
    out: &mut Draft,
    name: &Name,
    index: Id,
    head: &Head,
) -> Read<Option<Id>> {
    let stems = name.stem.capital().map(|capital| capital.containers()).unwrap_or_default();
    let matrix = stems
        .into_iter()
        .map(Name::bare)
        .find(|matrix| out.infer.guessed.is_container(matrix) && !env.scope.has_value(matrix));
    let Some(matrix) = matrix.filter(|matrix| {
        env.class_of(name) == Some(Class::Vector) && env.class_of(matrix) == Some(Class::Matrix)
    }) else {
        return Ok(None);
    };
    let by_rows = match out.infer.choices.choose(&format!("lines of {matrix}"), 3) {
        0 => return Ok(None),
        option => option == 1,
    };
    out.infer.choices.say(format!(
        "the vectors `{name}` are the {} of `{matrix}`",
        if by_rows { "rows" } else { "columns" }
    ));
    let whole = guessed_symbol(env, out, &matrix, &matrix, head)?;
    let whole = out.infer.arena.value_of(whole);
    let columns = if by_rows { out.infer.arena.transpose(whole) } else { whole };
    let shape = out.infer.arena.shape(columns);
    let (one, count) = (out.infer.arena.integer(1), out.infer.arena.size_value(shape.cols));
    if !out.infer.fits_range(index, one, count) {
        return Err(out.infer.wrong_shape(
            env,
            "an index runs over other values",
            Typed::new(whole, head.span),
        ));
    }
    Ok(Some(
        out.infer
            .arena
            .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(columns, row, index)),
    ))
}
