//! Parts that cannot be read. One that stands on both sides is an arbitrary function of its own
//! parts, so that the rest of the link is still judged, and equal parts in it count as equal.

use std::collections::BTreeSet;

use crate::alphabet::{Delimiter, Operator};
use crate::assumption::Assumption;
use crate::calculus::hidden_symbol;
use crate::expr::{Application, Arena, Dim, Domain, Id, Op, Shape, SymbolId};
use crate::infer::Local;
use crate::infer::sizes::Origin;
use crate::infer::{Env, Fault, FaultKind, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::term::{Form, Head, Label, Name, Pieces, Stem, Term, Unread, words};

/// Each is a function of its parts, and each of those may be opaque in turn.
const MOST_PARTS: usize = 24;

/// The opaque parts of one reading.
#[derive(Default)]
pub struct Opaque {
    /// By what is left of a part without its own parts: its function, and why it was not read.
    functions: Vec<(Term, SymbolId, Fault)>,
    /// Set if a macro was taken for mere dress, or a part may have laws that matter. Unless the link then holds, it is unread.
    unless_it_holds: Option<Fault>,
}

impl Opaque {
    /// Unless the link holds, it has this fault.
    pub fn reserve(&mut self, fault: Fault) {
        self.unless_it_holds.get_or_insert(fault);
    }

    /// Why the link is unread unless it holds.
    pub fn take_reservation(&mut self) -> Option<Fault> {
        self.unless_it_holds.take()
    }
}

pub fn command(term: &Term) -> Option<Label> {
    match term.unscripted().0.form() {
        Form::Opaque(Unread::Command(name) | Unread::Abridged(name)) if name != words::PERCENT => {
            Some(name)
        }
        _ => None,
    }
}

/// An unknown command that follows a value. It may join all that stands around it, as `\cup` does.
pub fn unknown_joint(sum: &Term) -> Option<&Term> {
    let joins = |pair: &&[Term]| {
        command(&pair[1]).is_some()
            && pair[0].operator().is_none()
            && (pair[1].unscripted().0.children().is_empty() || pair[0].is_number())
    };
    sum.has_opaque()
        .then(|| sum.terms().iter().flat_map(|term| term.factors().windows(2)).find(joins))?
        .map(|pair| &pair[1])
}

/// A value for the `factors` that gave this fault, and how many of them it takes.
pub fn instead(env: &Env, out: &mut Draft, factors: &[Term], fault: Fault) -> Read<(Id, usize)> {
    if fault.kind != FaultKind::Unsupported || env.link.sides.is_empty() || fault.message.is_limit {
        return Err(fault);
    }
    let first = &factors[0];
    if let Some(value) = undressed(env, out, first, &fault) {
        return Ok((value?, 1));
    }
    let length = match first.unscripted().0.form() {
        // It may be an operator, which reaches to the end of its term.
        Form::Opaque(Unread::Command(_) | Unread::Abridged(_)) => factors.len(),
        // What these are depends on their neighbours, or on their own text.
        Form::Name(_)
        | Form::Number(_)
        | Form::Mark(_)
        | Form::Text(_)
        | Form::Nabla
        | Form::Derivative { .. } => return Err(fault),
        _ => 1,
    };
    Ok((whole(env, out, &factors[..length].joined(), fault)?, length))
}

/// A macro that only one side has may just dress its argument, as `\highlight{x}` does.
fn undressed(env: &Env, out: &mut Draft, term: &Term, fault: &Fault) -> Option<Read> {
    let (name, [argument]) = (command(term)?, term.children()) else { return None };
    let has_it = |side: &crate::term::Side| side.term.any(&mut |it| command(it) == Some(name));
    (env.scope.is_open() && !env.link.sides.iter().all(has_it)).then_some(())?;
    out.opaque.reserve(fault.clone());
    out.infer.assume(Assumption::OnlyDress(name.to_string()));
    Some(terms::inner(env, out, argument, term.span()).map(|value| value.id))
}

/// The term as an arbitrary function of its parts.
pub fn whole(env: &Env, out: &mut Draft, term: &Term, fault: Fault) -> Read {
    let mut arguments = Vec::new();
    let Some(frame) =
        frame(env, out, term, &mut arguments).filter(|_| arguments.len() <= MOST_PARTS)
    else {
        return Err(fault);
    };
    // A sum has laws that tie it to what stands outside it.
    if term.form() == Form::Series {
        out.opaque.reserve(fault.clone());
    }
    let shapes =
        arguments.iter().map(|&id| Term::number(out.infer.index_count(id) as i64, term.span()));
    let key = Term::around(Form::Line, [frame].into_iter().chain(shapes));
    let function = match out.opaque.functions.iter().find(|known| known.0 == key) {
        Some(known) => known.1,
        None => {
            let shape = shape_of(&mut out.infer, term, &arguments);
            let function = hidden_symbol(&mut out.infer.arena, Domain::Real, shape);
            out.infer.doubt(fault.message.clone());
            out.opaque.functions.push((key, function, fault));
            function
        }
    };
    out.infer.share_argument_shapes(function, &arguments);
    Ok(match arguments.is_empty() {
        true => out.infer.arena.value_of(function),
        false => out.infer.arena.make(Op::Apply(Application {
            function,
            arguments,
            directions: Vec::new(),
        })),
    })
}

/// Nothing commutes with what may be a matrix, unless the shapes leave it no other.
fn shape_of(infer: &mut Inference, term: &Term, arguments: &[Id]) -> Shape {
    let is_number = matches!(
        term.unscripted().0.form(),
        Form::Bracket(Delimiter::Bars | Delimiter::DoubleBars | Delimiter::Angle)
    );
    let is_plain = !arguments.is_empty()
        && arguments.iter().all(|&id| infer.index_count(id) == 0)
        && !term.any(&mut |it| command(it).is_some() || it.form() == Form::Matrix);
    if is_number || is_plain || infer.choices.fall_back("an opaque scalar") {
        return Shape::SCALAR;
    }
    let is_column = infer.choices.fall_back("an opaque column");
    Shape::new(
        infer.unknown_dim(Origin::Guess),
        if is_column { Dim::ONE } else { infer.unknown_dim(Origin::Guess) },
    )
}

/// The term with a hole for each part that has a value, which goes to `arguments`. None if some of
/// its text is not in the term, so that two such cannot be told apart.
fn frame(env: &Env, out: &mut Draft, term: &Term, arguments: &mut Vec<Id>) -> Option<Term> {
    (!is_abridged(term)).then_some(())?;
    // A bound name stands for any value, whatever it means outside.
    let bound = term.operator_head().map(|_| term.bound_names()).unwrap_or_default();
    let locals: Vec<_> = bound.into_iter().map(|name| any_value(env, out, name, term)).collect();
    let is_line = term.form() == Form::Sum && unknown_joint(term).is_some();
    let env = &env.binding(locals);
    let parts = term.children().iter().enumerate().map(|(at, child)| {
        let is_label = term.operator_head().is_some_and(|head| head.is(child))
            || (term.form() == Form::Scripted && (at > 0 || child.stem().is_none()));
        if is_label && !(term.form() == Form::Scripted && at == 0) {
            label(env, out, child, arguments)
        } else {
            part(env, out, child, is_label || is_line, arguments)
        }
    });
    Some(Term::new(term.form(), parts.collect::<Option<Vec<_>>>()?, term.span()))
}

/// A hole for its value or, if it has none or `is_framed`, its own frame.
fn part(
    env: &Env,
    out: &mut Draft,
    term: &Term,
    is_framed: bool,
    arguments: &mut Vec<Id>,
) -> Option<Term> {
    let has_value = !is_framed
        && !term.is_empty()
        && term.operator().is_none()
        && !term.has_separator()
        && command(term).is_none();
    match has_value.then(|| terms::expression(env, out, term)) {
        Some(Ok(value)) => {
            arguments.push(value.id);
            Some(Term::sign(Operator::Dot, term.span()))
        }
        Some(Err(fault)) if fault.kind != FaultKind::Unsupported || fault.message.is_limit => None,
        _ => frame(env, out, term, arguments),
    }
}

fn is_abridged(term: &Term) -> bool {
    matches!(term.form(), Form::Opaque(Unread::Abridged(_) | Unread::PastLimit))
}

/// A script stays as it is written, and the value depends on each name in it that may vary.
fn label(env: &Env, out: &mut Draft, term: &Term, arguments: &mut Vec<Id>) -> Option<Term> {
    for head in term.free_names() {
        let name = head.name(&[]);
        let is_used =
            |name: &Name| env.link.sides.iter().any(|side| has_value_named(&side.term, name));
        if env.is_known(&name) || is_used(&name) {
            arguments.push(terms::expression(env, out, &head.unraised()).ok()?.id);
        }
    }
    (!term.any(&mut is_abridged)).then(|| term.clone())
}

/// Whether the name stands in the term outside every script, or is a variable there.
fn has_value_named(term: &Term, name: &Name) -> bool {
    match (term.form(), term.children()) {
        (Form::Nabla, [operator, _]) if operator.mentions(&name.stem) => true,
        (Form::Name(_) | Form::Scripted, _) if let Some(head) = Head::of(term) => {
            head.name(&[]) == *name
        }
        (Form::Scripted, [base, ..]) => has_value_named(base, name),
        (_, children) => children.iter().any(|child| has_value_named(child, name)),
    }
}

/// The same for each part that binds this name.
fn any_value(env: &Env, out: &mut Draft, name: Name, binder: &Term) -> Local {
    let written = Head::bare(name.stem, binder.span()).unraised();
    let shape = terms::expression(env, out, &written)
        .map_or(Shape::SCALAR, |value| out.infer.shape(value.id));
    let key = Name::bare(Stem::Word(format!("any {name}").into()));
    let symbol = out.infer.symbol_for(key, |arena| hidden_symbol(arena, Domain::Real, shape));
    Local { name, value: out.infer.arena.value_of(symbol), overrides: true }
}

/// A part that only one side has leaves the link unread. So do sides that differ within a part and
/// do not agree, since the part may have laws that an arbitrary function lacks.
pub fn check_both_sides(arena: &mut Arena, opaque: &mut Opaque, sides: [Id; 2]) -> Read<()> {
    if opaque.functions.is_empty() {
        return Ok(());
    }
    let [left, right] = sides.map(|side| arena.symbols_in(&[side]));
    let lone = opaque
        .functions
        .iter()
        .find(|(_, function, _)| left.contains(function) != right.contains(function));
    if let Some((.., fault)) = lone {
        return Err(fault.clone());
    }
    let uses = |side, function| {
        let mut nodes = arena.reachable(&[side]);
        nodes.retain(|&id| matches!(arena.op(id), Op::Apply(call) if call.function == function));
        nodes.into_iter().collect::<BTreeSet<_>>()
    };
    let uneven = opaque.functions.iter().find(|it| uses(sides[0], it.1) != uses(sides[1], it.1));
    if let Some((.., fault)) = uneven {
        opaque.reserve(fault.clone());
    }
    Ok(())
}

/// Why the link is unread, if it has an opaque part and then some other fault.
pub fn first_fault(opaque: &Opaque) -> Option<Fault> {
    opaque.functions.first().map(|(.., fault)| fault.clone()).or(opaque.unless_it_holds.clone())
}
