//! The hypotheses that bear on a link. They are read with it, so that they share its symbols.

use std::collections::BTreeSet;

use crate::alphabet::Sign;
use crate::calculus::{hidden_symbol, sum_of_entries};
use crate::expr::{
    Arena, Class, Comparison, Domain, Given, Hypothesis, Id, Op, Origin, Shape, SymbolId, Trait,
};
use crate::infer::scope::FunctionKind;
use crate::infer::{Env, Fault, FaultKind, Inference, Read, Scope};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::lower::names::kinds;
use crate::lower::probability::Chance;
use crate::source::{Place, Values};
use crate::term::assumed::{Assumed, is_about_chance};
use crate::term::statistics;
use crate::term::{Name, Side, Stated, Stem, Term};

/// What has been read, with the place of each statement.
#[derive(Default)]
pub struct Statements {
    pub given: Given,
    pub places: Vec<Option<Place>>,
}

/// The statements that share a letter with what was read so far, or with each other.
pub fn bearing_on_link(env: &Env, out: &mut Draft) -> Statements {
    let mut read = Statements::default();
    read.complete(env, out, None);
    read
}

/// The same after the conditions that a document states. One that cannot be read restricts nothing.
pub fn with_conditions(env: &Env, out: &mut Draft) -> Statements {
    let (mut read, scope) = (Statements::default(), env.scope);
    for stated in &scope.conditions {
        let text =
            Term::related([stated.left.term.clone(), stated.right.term.clone()], stated.sign);
        let assumed = Assumed { bound: Vec::new(), relations: vec![stated.clone()] };
        // An index that the link has too is the link's.
        let shared = out.infer.guessed.free_indices.clone();
        if read.add_relations(env, out, &assumed, shared).is_ok() {
            read.origin(&text.to_string(), None);
        }
    }
    read.complete(env, out, None);
    read
}

/// One statement, and those that bear on it.
pub fn bearing_on(env: &Env, out: &mut Draft, assumed: &Side) -> Read<Statements> {
    let mut read = Statements::default();
    read.add_assumed(env, out, assumed)?;
    read.complete(env, out, Some(assumed));
    Ok(read)
}

impl Statements {
    fn complete(&mut self, env: &Env, out: &mut Draft, done: Option<&Side>) {
        let scope = env.scope;
        let is_due =
            |it: &&Side| !is_about_chance(&it.term) && done.is_none_or(|own| !own.is_at(it));
        let mut assumed: Vec<_> = scope.assumed.iter().filter(is_due).collect();
        let mut functions: Vec<_> = scope.function_kinds.iter().collect();
        loop {
            let fault = if let Some(at) = assumed.iter().position(|it| bears(env, &out.infer, it)) {
                let side = assumed.remove(at);
                let fault = self.add_assumed(env, out, side).err();
                fault.map(|it| (side.quotes().in_full(side.span), it))
            } else if let Some(at) =
                functions.iter().position(|it| !applied(&out.infer, it).is_empty())
            {
                let kind = functions.remove(at);
                self.add_function(env, out, kind).err().map(|it| (kind.text.clone(), it))
            } else {
                return self.add_subsets(env, &mut out.infer);
            };
            if let Some((text, fault)) = fault {
                out.infer
                    .doubt(format!("the hypothesis `{text}` cannot be read: {}", fault.message));
            }
        }
    }

    fn origin(&mut self, text: &str, place: Option<Place>) -> Origin {
        self.given.texts.push(text.split_whitespace().collect::<Vec<_>>().join(" "));
        self.places.push(place);
        self.places.len() - 1
    }

    fn add_assumed(&mut self, env: &Env, out: &mut Draft, side: &Side) -> Read<()> {
        let malformed = |words: String| Fault {
            kind: FaultKind::Malformed,
            message: words.into(),
            place: side.place(),
        };
        let assumed = Assumed::of(side).map_err(malformed)?;
        self.add_relations(env, out, &assumed, Vec::new())?;
        // No draw meets a `\forall` about a distribution, but one can meet the instances that the link has.
        let is_of_chance = statistics::has_moment(&side.term)
            || side.term.any_tail(&mut |tail| statistics::probability_at(tail).is_some());
        if is_of_chance {
            let instances = assumed.instances_in(&env.link.sides);
            self.add_relations(env, out, &instances, Vec::new())?;
        }
        self.origin(&side.quotes().in_full(side.span), Some(side.place()));
        Ok(())
    }

    /// Their free indices stand for all their values, but for those that are `shared` with the link.
    fn add_relations(
        &mut self,
        env: &Env,
        out: &mut Draft,
        assumed: &Assumed,
        shared: Vec<(Name, Id)>,
    ) -> Read<()> {
        let count = shared.len();
        let outer = std::mem::replace(&mut out.infer.guessed.free_indices, shared);
        out.unfolded.forget_indices(&out.infer.arena, &outer[count..]);
        let read = quantified(env, out, assumed, self.places.len());
        let own = std::mem::replace(&mut out.infer.guessed.free_indices, outer).split_off(count);
        out.unfolded.forget_indices(&out.infer.arena, &own);
        let arena = &mut out.infer.arena;
        let indices: Vec<_> = own.iter().filter_map(|it| arena.op(it.1).symbol()).collect();
        indices.iter().for_each(|&index| arena.symbol_mut(index).hidden = true);
        let read = read?;
        let sides: Vec<_> = read.iter().flat_map(Hypothesis::sides).collect();
        indices.iter().for_each(|&index| keep_within_families(&mut out.infer, index, &sides));
        for mut hypothesis in read {
            let used = out.infer.arena.symbols_in(&hypothesis.sides());
            hypothesis.bound.extend(&indices);
            hypothesis.bound.retain(|symbol| used.contains(symbol));
            self.given.hypotheses.push(hypothesis);
        }
        Ok(())
    }

    fn add_function(&mut self, env: &Env, out: &mut Draft, kind: &FunctionKind) -> Read<()> {
        let (traits, family) = (traits(env, out, kind)?, family(env, out, &kind.name)?);
        let origin = self.origin(&kind.text, Some(kind.place.clone()));
        let zero = out.infer.arena.integer(0);
        for function in applied(&out.infer, kind) {
            if !out.infer.arena.symbol(function).shape.is_scalar() {
                let message = "such a function has real values".into();
                return Err(Fault { kind: FaultKind::Shape, message, place: kind.place.clone() });
            }
            let class = Class { function, traits: traits.clone(), family: family.clone(), origin };
            self.given.hypotheses.extend(class.constants().into_iter().map(|high| Hypothesis {
                low: zero,
                comparison: Comparison::Less,
                high,
                bound: Vec::new(),
                origin,
            }));
            self.given.classes.push(class);
        }
        Ok(())
    }

    /// A declared subset is not empty.
    fn add_subsets(&mut self, env: &Env, infer: &mut Inference) {
        let scope = env.scope;
        let subset = |(name, &symbol): (&Name, &SymbolId)| {
            let kind = scope.kind_of(name).filter(|kind| kind.values == Values::Subset)?;
            Some((symbol, *name, kind.place.clone()))
        };
        let mut subsets: Vec<_> = infer.symbols().iter().filter_map(subset).collect();
        subsets.sort_by_key(|it| it.0);
        for (symbol, name, place) in subsets {
            let arena = &mut infer.arena;
            let (low, members) = (arena.integer(1), arena.value_of(symbol));
            let high = sum_of_entries(arena, members);
            let origin = self.origin(&format!(r"{name} \ne \emptyset"), Some(place));
            let (comparison, bound) = (Comparison::AtMost, Vec::new());
            self.given.hypotheses.push(Hypothesis { low, comparison, high, bound, origin });
        }
    }

    /// A link with `x_{s+1}` is about the values of `s` for which a hypothesis with it holds.
    pub fn confine_indices(&self, infer: &mut Inference, sides: &[Id]) {
        if self.given.hypotheses.iter().any(|it| !it.bound.is_empty()) {
            for (_, index) in infer.guessed.free_indices.clone() {
                if let Some(index) = infer.arena.op(index).symbol() {
                    keep_within_families(infer, index, sides);
                }
            }
        }
    }

    /// A strict order of matrices is claimed only along directions that are not zero.
    pub fn add_not_zero(&mut self, arena: &mut Arena, direction: Id) {
        let (low, high) = (arena.integer(0), arena.squared_norm(direction));
        let origin = self.origin(r"\text{direction} \ne 0", None);
        let (comparison, bound) = (Comparison::Less, Vec::new());
        self.given.hypotheses.push(Hypothesis { low, comparison, high, bound, origin });
    }

    /// A hypothesis does not reach the values of a symbol that was averaged or integrated out.
    /// `before` has the symbols of the sides until that was done.
    pub fn doubt_what_vanished(
        &self,
        infer: &mut Inference,
        chance: &Chance,
        before: &BTreeSet<SymbolId>,
        sides: &[Id],
    ) {
        let after = infer.arena.symbols_in(sides);
        for hypothesis in &self.given.hypotheses {
            let has_vanished = |symbol: &SymbolId| {
                chance.has_averaged(symbol) || (before.contains(symbol) && !after.contains(symbol))
            };
            if hypothesis.free_symbols(&infer.arena).iter().any(has_vanished) {
                let text = &self.given.texts[hypothesis.origin];
                infer.doubt(format!("no distribution was found that keeps to `{text}`"));
            }
        }
    }
}

/// What is assumed of a random variable holds whatever its outcome.
pub fn extend_to_all_outcomes(hypothesis: &mut Hypothesis, arena: &mut Arena, states: &[SymbolId]) {
    let used = hypothesis.free_symbols(arena);
    for &state in states.iter().filter(|it| used.contains(it)) {
        let any = hidden_symbol(arena, arena.symbol(state).domain, Shape::SCALAR);
        let value = arena.value_of(any);
        [hypothesis.low, hypothesis.high] =
            hypothesis.sides().map(|it| arena.substitute_symbol(it, state, value));
        hypothesis.bound.push(any);
    }
}

/// Gives a free index the range of its families, less the ends at which `a_{i+1}` or `a_{i-1}` is none.
fn keep_within_families(infer: &mut Inference, index: SymbolId, sides: &[Id]) {
    let arena = &mut infer.arena;
    let (Domain::Integer(first, last), own) = (arena.symbol(index).domain, arena.value_of(index))
    else {
        return;
    };
    // Each use, with its family's first index where that is a number.
    let (mut uses, mut end) = (Vec::new(), None);
    for op in arena.ops_under(sides) {
        match op {
            Op::Symbol(family, at) => {
                for (&at, range) in at.iter().zip(&arena.symbol(*family).family) {
                    let Some(step) = offset_from(arena, own, at) else { continue };
                    uses.push((step, arena.as_integer(range.0)));
                    end = end.or((at != own).then_some(range.1));
                }
            }
            Op::Entry(_, row, col) => uses.extend(
                [*row, *col]
                    .into_iter()
                    .filter_map(|at| Some((offset_from(arena, own, at)?, Some(1)))),
            ),
            _ => {}
        }
    }
    // An index that is only ever shifted has got no range from its uses yet.
    let end = end.filter(|_| infer.arena.as_dim(last).is_some_and(|it| infer.is_unknown(it)));
    if let Some((own, end)) =
        infer.arena.as_dim(last).zip(end.and_then(|it| infer.arena.as_dim(it)))
    {
        infer.unify(own, end);
    }
    let (arena, steps) = (&mut infer.arena, || uses.iter().map(|it| it.0));
    let start = uses.iter().filter_map(|it| it.1).min();
    let least = uses.iter().map(|(step, first)| Some((*first)? - step)).collect::<Option<Vec<_>>>();
    let first = match least.and_then(|it| it.into_iter().chain(start).max()) {
        Some(least) => arena.integer(least),
        None => {
            let below = arena.integer(steps().fold(0, i64::min));
            arena.sub(first, below)
        }
    };
    let above = arena.integer(steps().fold(0, i64::max));
    arena.symbol_mut(index).domain = Domain::Integer(first, arena.sub(end.unwrap_or(last), above));
}

/// The whole number by which a position is beyond the index.
fn offset_from(arena: &Arena, index: Id, at: Id) -> Option<i64> {
    match *arena.op(at) {
        Op::Add(a, b) => [(a, b), (b, a)].into_iter().find_map(|(rest, step)| {
            arena.as_integer(step)?.checked_add(offset_from(arena, index, rest)?)
        }),
        _ => (at == index).then_some(0),
    }
}

/// Whether a letter of the side, or of a definition that it uses, has been read.
fn bears(env: &Env, infer: &Inference, side: &Side) -> bool {
    let names = infer.symbols().keys().chain(infer.sizes.named.iter().map(|it| &it.0));
    let known: Vec<Stem> = names.map(|name| name.stem).collect();
    let is_known = |stem: Stem| {
        known.contains(&stem) || stem.containers().iter().any(|whole| known.contains(whole))
    };
    with_definitions(env.scope, &side.term)
        .iter()
        .any(|term| term.any(&mut |part| part.stem().is_some_and(is_known)))
}

fn with_definitions(scope: &Scope, term: &Term) -> Vec<Term> {
    let (mut terms, mut at) = (vec![term.clone()], 0);
    while let Some(term) = terms.get(at) {
        for entry in scope.definitions_in(&term.clone(), &[]) {
            let body = entry.definition().map(|it| it.body.term.clone());
            terms.extend(body.filter(|body| !terms.contains(body)));
        }
        at += 1;
    }
    terms
}

/// The symbols that stand for the function.
fn applied(infer: &Inference, kind: &FunctionKind) -> Vec<SymbolId> {
    let arena = &infer.arena;
    let declared = infer.symbols().get(&kind.name.as_function()).copied();
    let guessed = infer.guessed.symbols.iter().filter(|it| it.0 == kind.name).map(|it| it.1);
    let is_called = |symbol: &SymbolId| {
        let mut nodes = (0..arena.node_count() as u32).map(|id| arena.op(Id(id)));
        nodes.any(|op| matches!(op, Op::Apply(call) if call.function == *symbol))
    };
    declared.into_iter().chain(guessed.filter(is_called)).collect()
}

pub fn traits(env: &Env, out: &mut Draft, kind: &FunctionKind) -> Read<Vec<Trait<Id>>> {
    let mut constant = |side: &Side| {
        out.within(env, side, terms::scalar)
            .map_err(|fault| Fault { place: kind.place.clone(), ..fault })
    };
    kind.traits.iter().map(|it| it.try_map(&mut constant)).collect()
}

fn family(env: &Env, out: &mut Draft, name: &Name) -> Read<Vec<(Id, Id)>> {
    let scope = env.scope;
    let entry = scope.entries_of(&name.stem).find(|it| it.name == *name && it.arguments.is_some());
    let Some((entry, kind)) = entry.zip(scope.kind_of(name)) else { return Ok(Vec::new()) };
    (0..entry.indices().count()).map(|at| kinds::family_range(env, out, entry, kind, at)).collect()
}

fn quantified(
    env: &Env,
    out: &mut Draft,
    assumed: &Assumed,
    origin: Origin,
) -> Read<Vec<Hypothesis>> {
    let (mut bound, mut locals) = (Vec::new(), Vec::new());
    for side in &assumed.bound {
        let Some(name) = Name::of(&side.term) else { continue };
        let is_subscript =
            |it: &Side| it.term.any(&mut |part| part.unscripted().1.mentions(&name.stem));
        let mut sides = assumed.relations.iter().flat_map(|it| [&it.left, &it.right]);
        if !env.is_known(&name) && sides.any(is_subscript) {
            continue;
        }
        let value = out.within(env, side, terms::expression)?.id;
        let Op::Symbol(own, _) = *out.infer.arena.op(value) else {
            let message =
                format!("`{name}` is no symbol, so `\\forall` cannot range over it").into();
            return Err(Fault { kind: FaultKind::Malformed, message, place: side.place() });
        };
        let own = out.infer.arena.symbol(own).clone();
        let (symbol, local) = out.infer.stand_in(name, own.domain, own.shape);
        bound.push(symbol);
        locals.push(local);
    }
    {
        let env = &env.binding(locals);
        let typed = |stated| relation(env, out, stated, bound.clone(), origin);
        assumed.relations.iter().map(typed).collect()
    }
}

fn relation(
    env: &Env,
    out: &mut Draft,
    Stated { left, sign, right }: &Stated,
    mut bound: Vec<SymbolId>,
    origin: Origin,
) -> Read<Hypothesis> {
    let (a, b) =
        (out.within(env, left, terms::expression)?, out.within(env, right, terms::expression)?);
    let (a, b) =
        out.infer.conform(&env.quoting(right.quotes()), a, b, "the sides' shapes differ")?;
    let shape = out.infer.shape(a);
    let fault = |kind, message: &str| Fault { kind, message: message.into(), place: right.place() };
    let is_vector = !shape.is_scalar() && (shape.is_column() || shape.is_row());
    if sign.is_order() && !is_vector && !shape.is_scalar() {
        return Err(fault(FaultKind::Shape, "matrices are compared with `\\preceq` or `\\succeq`"));
    }
    if sign.is_matrix_order() && !is_vector && !out.infer.unify(shape.rows, shape.cols) {
        return Err(fault(FaultKind::Shape, "only square matrices are ordered"));
    }
    let arena = &mut out.infer.arena;
    let (mut low, comparison, mut high) = match sign {
        Sign::Less | Sign::Precedes => (a, Comparison::Less, b),
        Sign::AtMost | Sign::PrecedesOrEqual => (a, Comparison::AtMost, b),
        Sign::Greater | Sign::Succeeds => (b, Comparison::Less, a),
        Sign::AtLeast | Sign::SucceedsOrEqual => (b, Comparison::AtMost, a),
        Sign::NotEqual => {
            let gap = arena.sub(a, b);
            (arena.integer(0), Comparison::Less, arena.squared_norm(gap))
        }
        _ => (a, Comparison::Equal, b),
    };
    // `B - A \succeq 0` is `A \preceq B`, which can be drawn up to its boundary.
    if let (true, &Op::Add(larger, negated)) =
        (sign.is_matrix_order() && arena.is_zero(low), arena.op(high))
        && let Op::Neg(smaller) = *arena.op(negated)
    {
        (low, high) = (smaller, larger);
    }
    if is_vector && sign.is_any_order() {
        let count = if shape.is_column() { shape.rows } else { shape.cols };
        let range = Domain::Integer(arena.integer(1), arena.size_value(count));
        let index = hidden_symbol(arena, range, Shape::SCALAR);
        let at = arena.value_of(index);
        [low, high] = [low, high].map(|side| match arena.is_zero(side) {
            true => arena.integer(0),
            false => arena.component(side, at),
        });
        bound.push(index);
    }
    Ok(Hypothesis { low, comparison, high, bound, origin })
}
