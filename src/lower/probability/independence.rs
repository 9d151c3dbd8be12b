//! The stated independences, as they bear on the variables of one link.

use std::collections::{BTreeMap, BTreeSet};

use crate::calculus::{Atoms, Graphoid, Independences, MAX_ATOMS, Source};
use crate::expr::SymbolId;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Inference, Scope};
use crate::lower::names::unfolding::Unfolded;
use crate::term::independence::Independence;
use crate::term::members::{self, Position, Run};
use crate::term::{Head, Name, Stem, Term};

/// How far apart members may be for a statement about all of them to be followed from one to the other.
const WIDEST_SPAN: i64 = 8;

/// A random variable, by how it is written.
#[derive(Clone, Debug, PartialEq)]
pub enum Chancy {
    Named(Name),
    Members(Run),
    Formula(Term),
}

impl Chancy {
    pub fn of(link: &WholeLink, term: &Term) -> Self {
        let sides = link.sides.iter().map(|side| &side.term);
        let start = term.unscripted().0.stem().map_or(1, |stem| members::start_of(&stem, sides));
        match (Run::of(term, start), Name::of(term)) {
            (Some(run), _) => Self::Members(run),
            (_, Some(name)) => Self::Named(name),
            _ => Self::Formula(term.clone()),
        }
    }

    pub fn run(&self) -> Option<Run> {
        if let Self::Members(run) = self { Some(*run) } else { None }
    }

    fn stem(&self) -> Option<Stem> {
        match self {
            Self::Named(name) | Self::Members(Run { sequence: name, .. }) => Some(name.stem),
            Self::Formula(_) => None,
        }
    }

    fn meets(&self, other: &Self) -> bool {
        self.run().zip(other.run()).map_or(self == other, |(a, b)| a.meets(&b))
    }

    fn contains(&self, other: &Self) -> bool {
        self.run().zip(other.run()).map_or(self == other, |(a, b)| a.contains(&b))
    }

    fn map_run(&self, change: impl FnOnce(Run) -> Run) -> Self {
        self.run().map_or_else(|| self.clone(), |run| Self::Members(change(run)))
    }
}

/// The groups are mutually independent, given the rest.
#[derive(Clone, Debug)]
pub struct Statement {
    pub groups: Vec<Vec<Chancy>>,
    pub given: Vec<Chancy>,
}

impl Statement {
    fn variables(&self) -> impl Iterator<Item = &Chancy> {
        self.groups.iter().flatten().chain(&self.given)
    }

    fn map(&self, change: impl Fn(&Chancy) -> Chancy) -> Self {
        let each = |list: &Vec<Chancy>| list.iter().map(&change).collect();
        Self { groups: self.groups.iter().map(each).collect(), given: each(&self.given) }
    }

    /// The sequence of `x_i \perp x_j`.
    fn of_members(&self, scope: &Scope) -> Option<Name> {
        let [first, second] = &self.groups[..] else { return None };
        let ([Chancy::Members(a)], [Chancy::Members(b)]) = (&first[..], &second[..]) else {
            return None;
        };
        let letters = [any_member(scope, a)?, any_member(scope, b)?];
        let is_about_all = a.sequence == b.sequence
            && letters[0] != letters[1]
            && self
                .given
                .iter()
                .all(|it| it.run().is_none_or(|run| indices(scope, &run).is_empty()));
        is_about_all.then_some(a.sequence)
    }
}

/// The letters in a run's ends that stand for every value.
fn indices(scope: &Scope, run: &Run) -> BTreeSet<char> {
    let is_index = |&letter: &char| {
        Stem::plain(letter).is_index_letter()
            && !scope.is_declared(&Name::bare(Stem::plain(letter)))
    };
    [run.first, run.last].iter().filter_map(|it| it.letter).filter(is_index).collect()
}

/// The `i` of `x_i`.
pub fn any_member(scope: &Scope, run: &Run) -> Option<char> {
    indices(scope, run).pop_first().filter(|_| run.is_one() && run.first.by == 0)
}

fn stated(scope: &Scope, link: &WholeLink) -> Vec<Statement> {
    let each = |list: &Vec<Term>| list.iter().map(|it| Chancy::of(link, it)).collect();
    let read = scope.assumed.iter().filter_map(|side| Independence::of(&side.term));
    read.map(|it| Statement {
        groups: it.groups.iter().map(each).collect(),
        given: each(&it.given),
    })
    .collect()
}

/// What is stated, of these very variables. Where that may lose something, a failure of the link is
/// doubted.
pub fn stated_of<K>(env: &Env, infer: &mut Inference, variables: &[(K, Chancy)]) -> Vec<Statement> {
    let own: Vec<_> = variables.iter().map(|(_, it)| it.clone()).collect();
    let (mut statements, mut is_whole) = (Vec::new(), true);
    for statement in stated(env.scope, env.link) {
        let statement = statement.map(|it| as_the_link_names(it, &own));
        is_whole &= !statement.variables().any(|it| is_entangled(env.scope, it, &own));
        statements.extend(instances(env.scope, &statement, &own, &mut is_whole));
    }
    if !is_whole {
        infer.doubt(UNMET);
    }
    statements
}

/// All that follows for the variables.
pub fn closure_of<K: Clone + Ord>(
    infer: &mut Inference,
    variables: &[(K, Chancy)],
    statements: Vec<Statement>,
) -> Independences<K> {
    let own: Vec<_> = variables.iter().map(|(_, it)| it.clone()).collect();
    closure(variables, bearing_on(statements, &own)).unwrap_or_else(|| {
        infer.doubt(UNMET);
        Independences::default()
    })
}

pub const UNMET: &str = "derivcheck cannot draw a distribution with all the stated independences";

/// `X` is the variable of `p(x)`.
fn as_the_link_names(stated: &Chancy, variables: &[Chancy]) -> Chancy {
    let mut stems = variables.iter().filter_map(Chancy::stem);
    let small = stems.clone().find(|it| it.capital().is_some() && it.capital() == stated.stem());
    match (small.filter(|_| stems.all(|it| Some(it) != stated.stem())), stated) {
        (Some(stem), Chancy::Named(name)) => Chancy::Named(Name { stem, ..*name }),
        (Some(stem), _) => stated.map_run(|run| Run { sequence: Name::bare(stem), ..run }),
        _ => stated.clone(),
    }
}

/// Whether it may be made of the link's variables, or be a part of one, without being one.
fn is_entangled(scope: &Scope, stated: &Chancy, variables: &[Chancy]) -> bool {
    let letter = |it: &Chancy| Some(it.stem()?.letter()?.symbol.to_ascii_lowercase());
    let is_akin =
        |it: &Chancy| letter(it) == letter(stated) && it.run().is_some() != stated.run().is_some();
    !variables.iter().any(|it| it.meets(stated))
        && stated.stem().is_none_or(|stem| {
            scope.entries_of(&stem).any(|entry| entry.definition().is_some())
                || variables.iter().any(is_akin)
        })
}

/// A statement with an index is about every value of it.
fn instances(
    scope: &Scope,
    statement: &Statement,
    variables: &[Chancy],
    is_whole: &mut bool,
) -> Vec<Statement> {
    let runs: Vec<_> = variables.iter().filter_map(Chancy::run).collect();
    if let Some(sequence) = statement.of_members(scope) {
        let own = runs.iter().filter(|it| it.sequence == sequence);
        let groups = own.map(|&run| vec![Chancy::Members(run)]).collect();
        return vec![Statement { groups, given: statement.given.clone() }];
    }
    let written: Vec<_> = statement.variables().filter_map(Chancy::run).collect();
    let stands_alone = |run: &Run| {
        let is_tied = |it: &&Run| {
            it.sequence == run.sequence || !indices(scope, it).is_disjoint(&indices(scope, run))
        };
        any_member(scope, run).is_some() && written.iter().filter(is_tied).count() == 1
    };
    // In `\epsilon_i \perp X` nothing ties the index, so it speaks of the whole sequence.
    let widened = |it: &Chancy| {
        it.map_run(|run| if stands_alone(&run) { Run::whole(run.sequence) } else { run })
    };
    let statement = Statement { given: statement.given.clone(), ..statement.map(widened) };
    let written: Vec<_> = statement.variables().filter_map(Chancy::run).collect();
    let mut letters: BTreeSet<_> = written.iter().flat_map(|it| indices(scope, it)).collect();
    let Some(letter) = letters.pop_first() else { return vec![statement] };
    let runs: Vec<_> = runs
        .into_iter()
        .filter(|it| written.iter().any(|own| own.sequence == it.sequence))
        .collect();
    let ones: BTreeSet<_> = runs.iter().filter(|it| it.is_one()).map(|it| it.first).collect();
    let is_near = |a: &Position, b: &Position| {
        (a.letter, b.letter) == (b.letter, a.letter) && (0..=WIDEST_SPAN).contains(&(b.by - a.by))
    };
    // Only what leads from member to member is followed, and no induction over a range.
    *is_whole &= letters.is_empty()
        && ones.first().zip(ones.last()).is_none_or(|(first, last)| is_near(first, last))
        && runs.iter().all(|run| run.is_one() || ones.last().is_some_and(|last| run.last < *last));
    let spans =
        ones.iter().flat_map(|a| ones.iter().filter(move |b| is_near(a, b)).map(move |b| (a, b)));
    let positions: BTreeSet<_> =
        spans.flat_map(|(a, b)| (0..=b.by - a.by).map(|by| a.plus(by))).collect();
    let subject = written.iter().filter(|it| it.is_one() && it.first.letter == Some(letter));
    let shift = subject.map(|it| it.first.by).max().unwrap_or(0);
    let instance = |position: Position| {
        let at = |end: Position| end.at(letter, position.plus(-shift));
        statement
            .map(|it| it.map_run(|run| Run { first: at(run.first), last: at(run.last), ..run }))
    };
    positions
        .into_iter()
        .map(instance)
        .chain((!letters.is_empty()).then(|| statement.clone()))
        .collect()
}

/// Those that part the link's variables, or what other such statements are conditioned on.
fn bearing_on(mut statements: Vec<Statement>, variables: &[Chancy]) -> Vec<Statement> {
    loop {
        let conditions = statements.iter().flat_map(|it| &it.given);
        let wanted: Vec<_> = variables.iter().chain(conditions).cloned().collect();
        let is_wanted = |it: &Chancy| wanted.iter().any(|other| other.meets(it));
        let count = statements.len();
        statements
            .retain(|it| it.groups.iter().filter(|group| group.iter().any(is_wanted)).count() > 1);
        if statements.len() == count {
            return statements;
        }
    }
}

/// None if there are too many variables, or ranges whose order is not known.
fn closure<K: Clone + Ord>(
    variables: &[(K, Chancy)],
    statements: Vec<Statement>,
) -> Option<Independences<K>> {
    let stated = || statements.iter().flat_map(Statement::variables);
    let spoken_of = || variables.iter().filter(|(_, own)| stated().any(|it| it.meets(own)));
    let conditions = statements.iter().flat_map(|it| &it.given);
    let wanted: Vec<_> = spoken_of().map(|(_, it)| it).chain(conditions).collect();
    let runs: Vec<_> = wanted.iter().filter_map(|it| it.run()).collect();
    let mut ranges = stated().filter_map(Chancy::run).chain(runs.clone()).filter(|it| !it.is_one());
    ranges.all(|range| runs.iter().all(|run| run.compares_with(&range))).then_some(())?;
    let mut atoms = Vec::new();
    for variable in wanted {
        let parts = variable.run().map_or(vec![variable.clone()], |run| {
            run.cut_by(&runs).into_iter().map(Chancy::Members).collect()
        });
        for part in parts {
            if !atoms.contains(&part) {
                atoms.push(part);
            }
        }
    }
    (atoms.len() <= MAX_ATOMS).then_some(())?;
    let within = |list: &[Chancy]| -> Atoms {
        let held = (0..atoms.len()).filter(|&at| list.iter().any(|it| it.contains(&atoms[at])));
        held.map(|at| 1 << at).sum()
    };
    let mut graphoid = Graphoid::new(atoms.len());
    for statement in &statements {
        let mut before = 0;
        for group in statement.groups.iter().map(|it| within(it)) {
            graphoid.state(group, before, within(&statement.given));
            before |= group;
        }
    }
    let known = spoken_of().map(|(key, it)| (key.clone(), within(std::slice::from_ref(it))));
    Some(Independences::new(graphoid, known.collect::<BTreeMap<_, _>>()))
}

/// What is stated of symbols under expectations.
pub fn among_symbols(
    env: &Env,
    infer: &mut Inference,
    unfolded: &Unfolded,
    symbols: &BTreeSet<SymbolId>,
) -> Independences<Source> {
    if env.scope.assumed.is_empty() {
        return Independences::default();
    }
    let variable = |&symbol: &SymbolId| {
        Some((Source::Symbol(symbol), as_written(env, infer, unfolded, symbol)?))
    };
    let variables: Vec<_> = symbols.iter().filter_map(variable).collect();
    let statements = stated_of(env, infer, &variables);
    closure_of(infer, &variables, statements)
}

/// Whether the symbols are said to be mutually independent.
pub fn is_stated_of(
    env: &Env,
    infer: &mut Inference,
    unfolded: &Unfolded,
    symbols: &BTreeSet<SymbolId>,
) -> bool {
    let independences = among_symbols(env, infer, unfolded, symbols);
    let sources: BTreeSet<_> = symbols.iter().copied().map(Source::Symbol).collect();
    sources.iter().all(|source| {
        let own = BTreeSet::from([source.clone()]);
        independences.imply(&own, &(&sources - &own), &BTreeSet::new())
    })
}

/// If a family's members are said to be independent, what that is conditioned on.
pub fn members_given(
    env: &Env,
    infer: &Inference,
    unfolded: &Unfolded,
    family: SymbolId,
) -> Option<BTreeSet<Source>> {
    let sequence = as_written(env, infer, unfolded, family)?.run()?.sequence;
    let statement = stated(env.scope, env.link)
        .into_iter()
        .rfind(|it| it.of_members(env.scope) == Some(sequence))?;
    let source = |given: &Chancy| {
        let mut symbols = infer.symbols().values().copied();
        symbols
            .find(|&it| as_written(env, infer, unfolded, it).as_ref() == Some(given))
            .map(Source::Symbol)
    };
    statement.given.iter().map(source).collect()
}

pub fn as_written(
    env: &Env,
    infer: &Inference,
    unfolded: &Unfolded,
    symbol: SymbolId,
) -> Option<Chancy> {
    let name = *infer.symbols().iter().find(|(_, it)| **it == symbol)?.0;
    if !infer.arena.symbol(symbol).family.is_empty() {
        let is_plain =
            name.sup.is_empty() || name == Name { sup: Default::default(), ..name }.marked("[]");
        return is_plain.then(|| Chancy::Members(Run::whole(Name::bare(name.stem))));
    }
    let bodies = unfolded.definitions().iter().map(|used| &used.body);
    let mut member = None;
    for side in env.link.sides.iter().chain(bodies).filter(|_| !name.sub.is_empty()) {
        side.term.any(&mut |part| {
            member = member
                .take()
                .or(Head::of(part).filter(|it| it.name(&[]) == name).map(|it| it.unraised()));
            member.is_some()
        });
    }
    Some(member.map_or(Chancy::Named(name), |term| Chancy::of(env.link, &term)))
}
