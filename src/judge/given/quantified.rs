//! A `\forall` over more than indices cannot be tested point by point. It is restated without the
//! quantifier, or met by the functions of a class that provably meets it.

use super::meeting::Meeting;
use crate::calculus::{Variable, degree, formula, gradient};
use crate::expr::{
    Arena, Class, Comparison, Domain, Hypothesis, Id, Op, Routine, Shape, SymbolId, Trait,
};
use crate::symbolic;

/// The constants of a hypothesis that are tried as those of a class.
const MOST_CONSTANTS: usize = 3;

pub fn restate(meeting: &mut Meeting, classes: &mut Vec<Class>) {
    let arena = &meeting.arena;
    let is_index = |it: &SymbolId| matches!(arena.symbol(*it).domain, Domain::Integer(..));
    let quantified: Vec<_> =
        meeting.pending.extract_if(.., |it| !it.bound.iter().all(is_index)).collect();
    for hypothesis in quantified {
        let plain =
            linear(&mut meeting.arena, &hypothesis).or_else(|| quadratic(meeting, &hypothesis));
        if let Some(plain) = plain {
            meeting.pending.extend(plain);
        } else if !is_a_theorem(meeting, &hypothesis)
            && by_class(meeting, classes, &hypothesis).is_none()
        {
            meeting.leave_out(&hypothesis);
        }
    }
}

/// Whether it follows from the other hypotheses, as an inequality that is only cited does.
fn is_a_theorem(meeting: &Meeting, hypothesis: &Hypothesis) -> bool {
    let mut arena = meeting.arena.clone();
    arena.given.hypotheses.clone_from(&meeting.pending);
    symbolic::follows(&arena, &hypothesis.claim())
}

/// The one real symbol that is bound, and the hypothesis without it.
fn lone_variable(arena: &Arena, hypothesis: &Hypothesis) -> Option<(SymbolId, Hypothesis)> {
    let &[variable] = &hypothesis.bound[..] else { return None };
    let is_plain = arena.symbol(variable).domain == Domain::Real && arena.is_scalar(hypothesis.low);
    is_plain.then(|| (variable, Hypothesis { bound: Vec::new(), ..hypothesis.clone() }))
}

/// An affine function is zero everywhere if its slope and its value at zero are.
fn linear(arena: &mut Arena, hypothesis: &Hypothesis) -> Option<Vec<Hypothesis>> {
    let (variable, plain) = lone_variable(arena, hypothesis)?;
    let gap = arena.sub(plain.high, plain.low);
    (plain.comparison == Comparison::Equal && degree(arena, variable, gap) == Some(1))
        .then_some(())?;
    let (slope, origin) = (
        gradient(arena, gap, &Variable::whole(variable)).ok()?,
        arena.zero(arena.symbol(variable).shape),
    );
    let vanishing = |value| {
        let (value, zero) =
            (arena.substitute_symbol(value, variable, origin), arena.zero(arena.shape(value)));
        plain.with(value, Comparison::Equal, zero)
    };
    Some([slope, gap].map(vanishing).into())
}

/// An order of quadratic forms, or of their roots, is one of their matrices.
fn quadratic(meeting: &mut Meeting, hypothesis: &Hypothesis) -> Option<Vec<Hypothesis>> {
    let (variable, plain) = lone_variable(&meeting.arena, hypothesis)?;
    let shape = meeting.arena.symbol(variable).shape;
    (shape.is_column() && plain.comparison == Comparison::AtMost).then_some(())?;
    [1, 2].into_iter().find_map(|exponent| {
        let arena = &mut meeting.arena;
        let (z, ones) = (arena.value_of(variable), arena.ones(shape));
        let forms = plain.sides().map(|side| arena.powi(side, exponent));
        let matrices = forms.map(|form| polarised(arena, form, variable));
        let rebuilt = matrices.map(|matrix| formula!(arena, inner_product(z, mul(matrix, z))));
        let opposite = arena.neg(z);
        let [mirrored, somewhere] =
            [opposite, ones].map(|at| arena.substitute_symbol(plain.high, variable, at));
        let zero = arena.integer(0);
        let pairs = [[forms[0], rebuilt[0]], [forms[1], rebuilt[1]], [plain.high, mirrored]];
        pairs.into_iter().all(|pair| meeting.agree(pair, &[])).then_some(())?;
        let arena = &mut meeting.arena;
        let (first, identity) = (arena.integer(1), arena.identity(shape.rows));
        let unit = arena.unit_vector(shape.rows, first);
        let [scale, bound] =
            [forms[1], plain.high].map(|it| arena.substitute_symbol(it, variable, unit));
        let multiple = arena.mul(scale, identity);
        // Unlike an order of matrices, a bound on the largest eigenvalue is drawn up to its end.
        if meeting.agree([matrices[1], multiple], &[]) {
            let arena = &mut meeting.arena;
            let values = arena.routine(Routine::Eigenvalues, matrices[0]);
            let largest = arena.component(values, first);
            let largest = if exponent == 2 { arena.sqrt(largest) } else { largest };
            return Some(vec![plain.with(largest, Comparison::AtMost, bound)]);
        }
        let sign = (exponent == 2).then(|| plain.with(zero, Comparison::Less, somewhere));
        Some(
            sign.into_iter()
                .chain([plain.with(matrices[0], Comparison::AtMost, matrices[1])])
                .collect(),
        )
    })
}

/// The symmetric matrix of a quadratic form, from its values at vectors that are not zero.
fn polarised(arena: &mut Arena, form: Id, variable: SymbolId) -> Id {
    let size = arena.symbol(variable).shape.rows;
    arena.tabulate(Shape::square(size), |arena, row, col| {
        let [u, v] = [row, col].map(|at| arena.unit_vector(size, at));
        let both = arena.add(u, v);
        let [u, v, both] = [u, v, both].map(|at| arena.substitute_symbol(form, variable, at));
        formula!(arena, half(sub(both, u, v)))
    })
}

/// Gives the hypothesis's function one more trait, if need be, from which the hypothesis follows.
fn by_class(
    meeting: &mut Meeting,
    classes: &mut Vec<Class>,
    hypothesis: &Hypothesis,
) -> Option<()> {
    let arena = &mut meeting.arena;
    let nodes = arena.reachable(&hypothesis.sides());
    let call = nodes.iter().find(|&&id| matches!(arena.op(id), Op::Apply(_)))?;
    let function = arena.op(*call).symbol()?;
    (arena.symbol(function).shape.is_scalar() && arena.symbol(function).domain == Domain::Real)
        .then_some(())?;
    let is_constant = |&&id: &&Id| {
        let is_free = matches!(arena.op(id), Op::Symbol(it, at) if at.is_empty() && !hypothesis.bound.contains(it));
        arena.is_scalar(id) && (is_free || arena.as_number(id).is_some_and(|it| *it > 1.into()))
    };
    let mut constants: Vec<_> =
        nodes.iter().filter(is_constant).copied().take(MOST_CONSTANTS).collect();
    constants.push(arena.integer(1));
    let with_constant =
        |&it: &Id| [Trait::Lipschitz(it), Trait::Smooth(it), Trait::StronglyConvex(it)];
    let plain = [Trait::Convex, Trait::Concave, Trait::Increasing, Trait::Decreasing];
    let traits = plain.into_iter().chain(constants.iter().flat_map(with_constant));

    let stationary = symbolic::stationary_point(arena, hypothesis);
    let (claim, zero) = (hypothesis.claim(), arena.integer(0));
    let free = Hypothesis { bound: Vec::new(), ..hypothesis.clone() };
    let (class, needs) = [None].into_iter().chain(traits.map(Some)).find_map(|added| {
        let class = added.map(|it| Class {
            function,
            traits: vec![it],
            family: Vec::new(),
            origin: hypothesis.origin,
        });
        let positive =
            class.iter().flat_map(Class::constants).map(|it| free.with(zero, Comparison::Less, it));
        let needs: Vec<_> = positive.chain(stationary.clone()).collect();
        let mut trial = arena.clone();
        trial.given.classes = classes.iter().cloned().chain(class.clone()).collect();
        trial.given.hypotheses = needs.clone();
        symbolic::follows(&trial, &claim).then_some((class, needs))
    })?;
    if class.is_some() {
        meeting.approach.may_narrow.then_some(())?;
        meeting.narrowed.get_or_insert(hypothesis.origin);
    }
    classes.extend(class);
    meeting.pending.extend(needs);
    Some(())
}
