//! `O(h^2)`, `o(h)`, trailing dots and `\approx`: the sides agree up to the order shown.
//!
//! A remainder is read as an unknown. The small symbols are then scaled by a common factor, and the
//! sides are compared in the powers of that factor that no remainder reaches.

use crate::alphabet::{Mark, Operator, Sign};
use crate::assumption::Assumption;
use crate::calculus::exponentials::with_leaders_factored;
use crate::calculus::path::{MOST_PATHS, Path, variables};
use crate::calculus::taylor::{Expansion, LENGTHS, Series};
use crate::calculus::{Provided, Proviso, Rewritten, degree, hidden_symbol, mentions, path};
use crate::expr::{Arena, Domain, Id, Op, Shape, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::{Functions, limits};
use crate::lower::draft::{Cursor, Draft};
use crate::obstacle::Obstacle;
use crate::term::{Call, Form, Head, Link, Name, Offset, Pieces, Term, notation};

/// Terms of an infinite sum that are written out, where it is compared by its series.
const WRITTEN_TERMS: i64 = 5;

/// By custom these only tend to zero.
const SMALL_NAMES: [&str; 7] =
    ["h", "k", r"\epsilon", r"\varepsilon", r"\delta", r"\Delta", r"\eta"];
pub const INEXACT: &str = "an approximation has no exact meaning to check";

#[derive(Clone, Debug)]
pub struct Remainder {
    unknown: SymbolId,
    bound: Bound,
}

#[derive(Clone, Debug)]
enum Bound {
    Order {
        of: Id,
        is_little: bool,
    },
    /// The terms before the dots.
    After(Vec<Id>),
}

fn with_dots(sum: &Term) -> Term {
    let span = sum.pieces().last().map(Term::span).unwrap_or_default();
    Term::sum([
        sum.clone(),
        Term::product([Term::sign(Operator::Plus, span), Term::leaf(Form::Mark(Mark::Dots), span)]),
    ])
}

/// `a \approx b` as `a = b + \cdots`.
pub fn as_series(link: &Link) -> Option<Link> {
    (link.sign == Sign::Approximate && !link.right.term.is_empty()).then(|| Link {
        sign: Sign::Equal,
        right: link.right.with(with_dots(&link.right.term)),
        ..link.clone()
    })
}

pub fn read(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (call, is_little) = order_at(env, rest)?;
    *rest = &rest[2..];
    Some(of_order(env, out, &call, is_little, Shape::SCALAR))
}

fn of_order(env: &Env, out: &mut Draft, call: &Call, is_little: bool, shape: Shape) -> Read {
    let of = terms::inner(env, out, call.inside, call.span)?;
    let of = out.infer.as_scalar(env, of, "an order of magnitude is of a scalar")?;
    let unknown =
        remainder(&mut out.infer.arena, &mut out.functions, Bound::Order { of, is_little }, shape);
    Ok(out.infer.arena.mul(of, unknown))
}

fn remainder(arena: &mut Arena, functions: &mut Functions, bound: Bound, shape: Shape) -> Id {
    let unknown = hidden_symbol(arena, Domain::Real, shape);
    functions.remainders.push(Remainder { unknown, bound });
    arena.value_of(unknown)
}

/// The terms of a sum that ends in a remainder, which takes the shape of the others.
pub fn terms_with_remainder(env: &Env, out: &mut Draft, sum: &Term) -> Option<Read<Vec<Typed>>> {
    let (last, shown @ [_, ..]) = sum.terms().split_last()? else { return None };
    let order = match last.factors() {
        [_, order @ ..] if order.len() == 2 => order_at(env, order),
        _ => None,
    };
    (order.is_some() || (notation::before_dots(sum).is_some() && !env.link.sides.is_empty()))
        .then_some(())?;
    Some(terms::terms(env, out, &Term::sum(shown.to_vec())).and_then(|mut terms| {
        let shape =
            terms::sum_of(env, &mut out.infer, &terms).map(|sum| out.infer.shape(sum.id))?;
        let value = match order {
            Some((call, is_little)) => of_order(env, out, &call, is_little, shape)?,
            None => remainder(
                &mut out.infer.arena,
                &mut out.functions,
                Bound::After(terms.iter().map(|it| it.id).collect()),
                shape,
            ),
        };
        terms.push(Typed::new(value, last.span()));
        Ok(terms)
    }))
}

/// The first terms of an infinite sum that has no value as a whole, or stands beside a series.
pub fn written_out(
    env: &Env,
    out: &mut Draft,
    index: &Name,
    first: &Term,
    body: &Term,
) -> Option<Read> {
    let (first, span) = (first.whole_number()?, body.span());
    let mut is_order = |it: &Term| {
        Head::of(it).and_then(|it| it.sup.raised()).is_some_and(|it| it.is_stem(&index.stem))
    };
    let mut is_shifted = |it: &Term| {
        Head::of(it).is_some_and(|it| it.sub.mentions(&index.stem) && !it.sub.is_stem(&index.stem))
    };
    let is_beside_series = env.link.has(notation::is_remainder);
    ((is_beside_series || body.any(&mut is_order)) && !body.any(&mut is_shifted)).then_some(())?;
    let nth = |at| {
        let own = body.substitute(&index.stem, &Offset { from: None, by: at }.term(span));
        Term::product([Term::sign(Operator::Plus, span), own.bracketed(span)])
    };
    out.infer.caveats.modelled = true;
    let converges = if env.link.has(|tail| notation::order_at(tail).is_some()) {
        Some(Assumption::RestOfNextOrder)
    } else {
        (!is_beside_series).then_some(Assumption::SeriesConverges)
    };
    let converges = converges.map(Proviso::Assumed);
    let terms = terms::expression(
        env,
        out,
        &with_dots(&Term::sum((first..first + WRITTEN_TERMS).map(nth))),
    );
    Some(terms.map(|it| out.infer.granted(Provided::new(it.id, converges))))
}

pub fn has_remainder(arena: &Arena, functions: &Functions, value: Id) -> bool {
    functions.remainders.iter().any(|it| mentions(arena, value, it.unknown))
}

/// The path that the text gives the remainders' variables, and whether it says so of this link.
fn stated_path(
    env: &Env,
    out: &mut Draft,
    remainders: &[Remainder],
    sides: [Id; 2],
) -> Read<Option<(Path, bool)>> {
    let measures: Vec<_> = remainders.iter().map(Remainder::measure).collect();
    let own = Some(variables(&out.infer.arena, &measures)).filter(|it| !it.is_empty());
    let own = own.unwrap_or_else(|| variables(&out.infer.arena, &sides));
    let (approaches, arena) = (&env.scope.approaches, &out.infer.arena);
    let stated = |id: Id| Some((id, approaches.iter().find(|it| it.is_of(&arena.show(id)))?));
    let stated: Vec<_> = own.into_iter().filter_map(stated).collect();
    let Some(&(_, first)) = stated.iter().min_by_key(|(_, it)| !it.is_binding) else {
        return Ok(None);
    };
    let alike = stated.iter().filter(|(_, it)| it.target.term == first.target.term);
    let values: Vec<Id> = alike.map(|(id, _)| *id).collect();
    let target = out.within(env, &first.target, limits::target).ok().filter(|target| {
        let is_scalar = values.iter().all(|&it| out.infer.arena.is_scalar(it));
        is_scalar || target.point.is_none_or(|point| out.infer.arena.is_zero(point))
    });
    match target {
        None if first.is_binding => {
            Err(env.link_fault(format!("derivcheck cannot read the limit `{}`", first.target.term)))
        }
        target => Ok(target.map(|target| (Path { values, target }, first.is_binding))),
    }
}

/// Where the link may be meant: as the text says, or else as the form of its remainder suggests.
fn paths(
    env: &Env,
    out: &mut Draft,
    remainders: &[Remainder],
    sides: [Id; 2],
) -> Read<Vec<Provided<Path>>> {
    let Some(last) = remainders.last() else { return Ok(Vec::new()) };
    let (stated, arena) = (stated_path(env, out, remainders, sides)?, &mut out.infer.arena);
    let usual = remainders.iter().map(|it| it.paths(arena)).find(|it| !it.is_empty());
    let usual = usual.unwrap_or_default();
    // With no terms before it, nothing in the formula shows that the remainder is small.
    let unknown = arena.value_of(last.unknown);
    let is_bare =
        matches!(last.bound, Bound::Order { of, .. } if arena.mul(of, unknown) == sides[1]);
    let plain = |path| Provided::new(path, []);
    let Some((stated, is_binding)) = stated else {
        let growing = usual.first().filter(|_| is_bare).and_then(|it| growing(arena, it, sides[0]));
        let growing = growing.map(|path| {
            let assumed = Proviso::Assumed(Assumption::Tends(path.tendency(arena)));
            Provided::new(path, [assumed])
        });
        return Ok(usual.into_iter().map(plain).chain(growing).collect());
    };
    let has_meaning = remainders.iter().all(|it| it.has_meaning_on(arena, &stated));
    let agrees = |path: &Path| path.target.point == stated.target.point;
    if has_meaning && (is_binding || usual.iter().all(agrees)) {
        return Ok(vec![plain(stated)]);
    }
    let words = stated.tendency(arena);
    if is_binding && !usual.iter().any(agrees) {
        return Err(env.link_fault(format!("what the link leaves out is not small as {words}")));
    }
    let is_open = is_bare && has_meaning;
    let offered = usual.into_iter().filter(|path| !is_binding || agrees(path)).map(|path| {
        let assumed =
            (!agrees(&path)).then(|| Proviso::Assumed(Assumption::Tends(path.tendency(arena))));
        let doubt = is_open.then(|| Proviso::Doubted(format!("it may be meant as {words}")));
        Provided::new(path, assumed.into_iter().chain(doubt))
    });
    let offered: Vec<_> = offered.collect();
    Ok(offered.into_iter().chain(is_open.then(|| plain(stated))).collect())
}

/// Whether a stated bound may keep the variables from where the path leads, as `|x| > 1` does from 0.
fn is_out_of_range(env: &Env, infer: &Inference, path: &Path) -> bool {
    let moves = |term: &Term| {
        let mut symbols = infer.symbols().iter();
        symbols.any(|(name, symbol)| {
            term.mentions(&name.stem)
                && path.values.iter().any(|&it| mentions(&infer.arena, it, *symbol))
        })
    };
    env.scope.conditions.iter().any(|stated| {
        let (lesser, greater) = match stated.sign {
            Sign::Less | Sign::AtMost => (&stated.left.term, &stated.right.term),
            Sign::Greater | Sign::AtLeast => (&stated.right.term, &stated.left.term),
            _ => return false,
        };
        let is_above_zero = lesser.signed().0.is_empty() && lesser.whole_number() != Some(0);
        match path.target.point {
            Some(point) => infer.arena.is_zero(point) && moves(greater) && is_above_zero,
            None => moves(lesser) && path.target.sign != Some(-1),
        }
    })
}

/// Cuts both sides off where the first remainder starts, and tells whether there was one.
pub fn finish_remainders(
    env: &Env,
    out: &mut Draft,
    sides: &mut [Id],
    is_approximate: bool,
) -> Read<bool> {
    let remainders = std::mem::take(&mut out.functions.remainders);
    let mut paths = paths(env, out, &remainders, [sides[0], sides[1]])?;
    let arena = &mut out.infer.arena;
    if paths.is_empty() {
        let reason = match remainders.first().map(|it| &it.bound) {
            None => return Ok(false),
            Some(_) if is_approximate => INEXACT,
            Some(Bound::After(_)) => "the dots follow no evident pattern",
            Some(Bound::Order { .. }) => {
                "this order of magnitude is no power of something small or large"
            }
        };
        return Err(env.link_fault(reason));
    }
    let is_lone_term = matches!(remainders.last(), Some(Remainder { bound: Bound::After(terms), .. }) if terms.len() == 1);
    if is_approximate && is_lone_term && arena.symbols_in(sides).len() > 2 {
        return Err(env.link_fault(INEXACT));
    }
    let mut provisos = Vec::new();
    let choice = out.infer.choices.choose("small symbol", paths.len().min(MOST_PATHS));
    let path = paths.swap_remove(choice).within(&mut provisos);
    if is_out_of_range(env, &out.infer, &path) {
        provisos.push(Proviso::Assumed(Assumption::Tends(path.tendency(&out.infer.arena))));
    }
    let (left, right, end) = cut(&mut out.infer.arena, [sides[0], sides[1]], &remainders, &path)
        .map_err(|reason| {
            env.link_fault(reason.after("derivcheck cannot compare the sides as series: "))
        })?;
    let is_uneven = |it: &Remainder| matches!(it.bound, Bound::Order { of, .. } if !path.is_even_in(&mut out.infer.arena, of));
    if remainders.iter().any(is_uneven) {
        provisos
            .push(Proviso::Assumed(Assumption::TendsAtOneRate(path.tendency(&out.infer.arena))));
    }
    // The conditions go with one side alone, so that the trials see where they fail.
    let left = left.within(&mut provisos);
    sides.copy_from_slice(&[out.infer.granted(Provided::new(left, provisos)), right]);
    out.infer.choices.say(format!(
        "the sides are compared below order {end}, as {}",
        path.tendency(&out.infer.arena)
    ));
    if is_approximate && (is_lone_term || env.scope.is_open()) {
        out.infer.doubt("an approximation need not agree to the order shown");
    }
    // What follows dots is not checked, so agreement is no proof.
    out.infer.caveats.modelled |= remainders.iter().any(|it| matches!(it.bound, Bound::After(_)));
    Ok(true)
}

impl Remainder {
    /// The paths on which it is smaller than what is shown, the likeliest first.
    fn paths(&self, arena: &mut Arena) -> Vec<Path> {
        match &self.bound {
            Bound::Order { of, .. } => path::shrinking(arena, *of).into_iter().collect(),
            Bound::After(terms) => path::continuing(arena, terms),
        }
    }

    /// What tells its size.
    fn measure(&self) -> Id {
        match &self.bound {
            Bound::Order { of, .. } => *of,
            Bound::After(terms) => terms[terms.len() - 1],
        }
    }

    fn has_meaning_on(&self, arena: &mut Arena, path: &Path) -> bool {
        match &self.bound {
            Bound::Order { of, .. } => {
                variables(arena, &[*of]).is_empty()
                    || path.order_of(arena, *of).is_some_and(|it| it != 0)
            }
            Bound::After(terms) => path.rises(arena, terms),
        }
    }
}

/// The order of a polynomial is as often its growth as its vanishing.
fn growing(arena: &mut Arena, usual: &Path, left: Id) -> Option<Path> {
    let [value] = usual.values[..] else { return None };
    let Op::Symbol(symbol, _) = *arena.op(value) else { return None };
    let is_small = SMALL_NAMES.iter().any(|it| arena.symbol(symbol).name.starts_with(it));
    let vanishes = usual.target.point.is_some_and(|point| arena.is_zero(point));
    let is_polynomial = arena.is_scalar(value) && degree(arena, symbol, left).is_some();
    (vanishes && !is_small && is_polynomial).then(|| Path::to_infinity(vec![value]))
}

/// The sides without the orders that a remainder reaches, and the first such order.
fn cut(
    arena: &mut Arena,
    sides: [Id; 2],
    remainders: &[Remainder],
    path: &Path,
) -> Rewritten<(Provided, Id, i64)> {
    let small = hidden_symbol(arena, Domain::Positive, Shape::SCALAR);
    let factor = arena.value_of(small);
    let mut sides = sides.map(|side| path.apply(arena, side, factor));
    let last_orders = |it: &Remainder| match &it.bound {
        Bound::After(terms) => {
            terms.iter().rev().take(2).map(|&term| path.order_of(arena, term)).collect()
        }
        Bound::Order { .. } => Some(Vec::new()),
    };
    let shown = remainders
        .iter()
        .map(last_orders)
        .collect::<Option<Vec<Vec<i64>>>>()
        .ok_or("a term has no order")?;
    let highest = shown.iter().flatten().copied().max().unwrap_or(0);
    let claimed: Vec<_> =
        remainders.iter().filter(|it| mentions(arena, sides[1], it.unknown)).collect();
    // A remainder that is only known to be `o(h)` need not be `O(h^2)`.
    let is_big_claimed =
        claimed.iter().any(|it| matches!(it.bound, Bound::Order { is_little: false, .. }));
    for (remainder, orders) in remainders.iter().zip(shown) {
        let is_claimed = claimed.iter().any(|it| it.unknown == remainder.unknown);
        // An odd series goes on at the next odd order, if another one shows the order between.
        let power = match (&remainder.bound, &orders[..]) {
            (Bound::Order { is_little, .. }, _) => {
                i64::from(*is_little && (is_claimed || !is_big_claimed))
            }
            (_, [last, before]) => (last + (last - before).max(1)).min(highest + 1),
            (_, orders) => orders[0] + 1,
        };
        let (unknown, scale) = (arena.value_of(remainder.unknown), arena.powi(factor, power));
        let scaled = arena.mul(scale, unknown);
        sides = sides.map(|side| arena.substitute_node(side, unknown, scaled));
    }
    let sides = sides.map(|side| with_leaders_factored(arena, side, small));
    let reached = |arena: &Arena, series: &Series| {
        let is_unknown = |&it: &Id| remainders.iter().any(|own| mentions(arena, it, own.unknown));
        series.coefficients.iter().position(is_unknown).map(|at| series.low + at as i64)
    };
    for length in LENGTHS {
        let mut expansion = Expansion::new(small, true, length);
        let (left, right) = (expansion.of(arena, sides[0])?, expansion.of(arena, sides[1])?);
        let ends = [reached(arena, &left), reached(arena, &right)];
        let Some(end) =
            ends.into_iter().flatten().min().filter(|&end| end <= left.end().min(right.end()))
        else {
            continue;
        };
        let are_orders = remainders.iter().all(|it| matches!(it.bound, Bound::Order { .. }));
        if are_orders && !claimed.is_empty() && ends[1] != Some(end) {
            return Err("the left side's remainder is coarser than the right side's".into());
        }
        if are_orders
            && claimed.is_empty()
            && (end..right.end()).all(|it| {
                let coefficient = right.at(arena, it);
                arena.is_zero(coefficient)
            })
        {
            if length < LENGTHS[1] {
                continue;
            }
            return Err("the right side drops the left side's remainder".into());
        }
        let unknowns = arena.symbols_in(expansion.guards());
        if remainders.iter().any(|it| unknowns.contains(&it.unknown)) {
            return Err("a remainder is bounded from above only, and may vanish".into());
        }
        return Ok((expansion.provide(left.head(arena, end)), right.head(arena, end), end));
    }
    Err(Obstacle::limit(format!(
        "the order shown is past the limit of {} terms",
        LENGTHS[LENGTHS.len() - 1]
    )))
}

fn order_at<'t>(env: &Env, factors: &'t [Term]) -> Option<(Call<'t>, bool)> {
    let (order, stem) = (notation::order_at(factors)?, factors[0].stem()?);
    let is_taken = env.scope.entries_of(&stem).next().is_some() || env.is_known(&Name::bare(stem));
    (!is_taken && !env.link.sides.is_empty()).then_some(order)
}
