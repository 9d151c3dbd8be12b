//! Expressions compiled to straight-line steps, each placed where it runs least often.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::expr::{Arena, Dim, Function, Id, Op, Routine, SymbolId, VarId};
use crate::obstacle::Obstacle;

/// The most sums, products and integrals inside one another.
pub const MAX_NESTING: usize = 32;
/// The most operations in a link's two sides.
pub const MAX_OPERATIONS: usize = 100_000;

/// How often a step outside every loop has to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Once,
    EachTrial,
    /// It depends on a `wrt` symbol, so it runs again at a trial's second point.
    EachPoint,
}

/// Computes one value. Steps are numbered, and their operands have lower numbers.
pub struct Step {
    /// Its children are the numbers of steps.
    pub op: Op,
    pub node: Id,
    /// Positions in [`Program::dims`], of which the first is one.
    pub rows: usize,
    pub cols: usize,
    /// The children, but for the body of a loop.
    pub operands: SmallVec<[Id; 3]>,
    /// For a loop: the step that holds its variable, and then those that depend on it.
    pub body: Vec<Id>,
    phase: Phase,
}

impl Step {
    #[inline]
    pub fn is_scalar(&self) -> bool {
        self.rows | self.cols == 0
    }
}

pub struct Program<'a> {
    pub arena: &'a Arena,
    pub steps: Vec<Step>,
    /// The steps of each [`Phase`].
    pub phases: [Vec<Id>; 3],
    /// Every number of rows or columns that occurs.
    pub dims: Vec<Dim>,
    /// The steps that compute the roots.
    pub results: Vec<Id>,
}

impl<'a> Program<'a> {
    pub fn compile(arena: &'a Arena, roots: &[Id], wrt: &[SymbolId]) -> Result<Self, Obstacle> {
        let program = Self {
            arena,
            steps: Vec::with_capacity(arena.node_count().min(256)),
            phases: Default::default(),
            dims: vec![Dim::ONE],
            results: Vec::new(),
        };
        let outside = vec![None; roots.iter().max().map_or(0, |last| last.index() + 1)];
        let mut compiler = Compiler { program, wrt, outside, loops: Vec::new() };
        compiler.program.results =
            roots.iter().map(|&root| compiler.compile(root)).collect::<Result<_, _>>()?;
        Ok(compiler.program)
    }

    pub fn depends_on_wrt(&self) -> bool {
        !self.phases[Phase::EachPoint as usize].is_empty()
    }

    pub fn has_integral(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.op, Op::Integral(_)))
    }

    pub fn has_routine(&self, among: &[Routine]) -> bool {
        self.steps.iter().any(|step| matches!(step.op, Op::Routine(it, _) if among.contains(&it)))
    }

    /// The scalar steps outside every loop whose sign decides between two formulas.
    pub fn switches(&self) -> Vec<Id> {
        let steps = self.phases[Phase::EachTrial as usize].iter().map(|id| &self.steps[id.index()]);
        let switch = |step: &Step| match step.op {
            Op::Map(Function::Abs | Function::Sign, argument) if step.is_scalar() => {
                let is_a_sign =
                    matches!(self.steps[argument.index()].op, Op::Map(Function::Sign, _));
                (!is_a_sign).then_some(argument)
            }
            _ => None,
        };
        steps.filter_map(switch).collect()
    }

    /// Whether it may follow one formula here and another far away, as `|x + 1000|` does.
    pub fn has_branches(&self) -> bool {
        let is_root = |exponent: Id| self.arena.as_number(exponent).is_some_and(|n| !n.is_int());
        self.steps.iter().any(|step| match *self.arena.op(step.node) {
            Op::Map(function, _) => {
                matches!(function, Function::Abs | Function::Sign | Function::Atan)
            }
            Op::Power(_, exponent) => is_root(exponent),
            Op::Routine(routine, _) => routine != Routine::Exp,
            _ => false,
        })
    }
}

struct Loop {
    var: VarId,
    steps: Vec<Id>,
    compiled: FxHashMap<Id, Id>,
}

struct Compiler<'a, 'b> {
    program: Program<'a>,
    wrt: &'b [SymbolId],
    /// The step of each node that has no free variable.
    outside: Vec<Option<Id>>,
    loops: Vec<Loop>,
}

impl Compiler<'_, '_> {
    /// Recurses only into loops, since a long sum is a deep tree.
    fn compile(&mut self, root: Id) -> Result<Id, Obstacle> {
        let mut pending: SmallVec<[Id; 32]> = SmallVec::from_slice(&[root]);
        while let Some(&node) = pending.last() {
            if self.step_of(node).is_some() {
                pending.pop();
                continue;
            }
            let op = self.program.arena.op(node);
            let mut operands = op.children();
            if op.binder().is_some() {
                operands.pop();
            }
            let waiting = pending.len();
            pending.extend(operands.iter().rev().copied().filter(|&id| self.step_of(id).is_none()));
            if pending.len() == waiting {
                self.add(node, operands)?;
                pending.pop();
            }
        }
        Ok(self.step_of(root).unwrap_or(root))
    }

    /// The innermost loop whose variable the node uses.
    fn home(&self, node: Id) -> Option<usize> {
        let free = self.program.arena.free_vars(node);
        self.loops.iter().rposition(|each| free.contains(&each.var))
    }

    fn step_of(&self, node: Id) -> Option<Id> {
        match self.home(node) {
            Some(home) => self.loops[home].compiled.get(&node).copied(),
            None => self.outside[node.index()],
        }
    }

    fn add(&mut self, node: Id, mut operands: SmallVec<[Id; 3]>) -> Result<(), Obstacle> {
        let op = self.program.arena.op(node);
        operands.iter_mut().for_each(|id| *id = self.step_of(*id).unwrap_or(*id));
        if !super::shapes::fit(self.program.arena, node) {
            return Err("as derivcheck works it out, a part has shapes that do not fit".into());
        }
        let (mut children, mut body) = (operands.clone(), Vec::new());
        if let Some((var, inner)) = op.binder() {
            let result;
            (body, result) = self.compile_loop(node, var, inner)?;
            children.push(result);
        }
        let home = self.home(node);
        let own_phase = match op {
            Op::Var(var) => {
                let home = home.ok_or("an index is used outside its sum")?;
                debug_assert_eq!(self.loops[home].var, *var);
                let holder = self.loops[home].steps[0];
                self.loops[home].compiled.insert(node, holder);
                return Ok(());
            }
            _ if self.program.arena.is_built(op) => {
                return Err("a complex or built value could not be drawn".into());
            }
            Op::Apply(_) => return Err("an arbitrary function could not be drawn".into()),
            Op::Symbol(symbol, _) if self.wrt.contains(symbol) => Phase::EachPoint,
            Op::Symbol(..) | Op::Size(_) => Phase::EachTrial,
            _ if self.program.arena.is_scalar(node) => Phase::Once,
            _ => Phase::EachTrial,
        };
        let phases = children.iter().map(|child| self.program.steps[child.index()].phase);
        let phase = phases.fold(own_phase, Phase::max);
        let mut children = children.into_iter();
        let op = op.map(|child| children.next().unwrap_or(child));
        let op = self.shortcut(op);
        let shape = self.program.arena.shape(node);
        let (rows, cols) = (self.dim(shape.rows), self.dim(shape.cols));
        let step = self.push(Step { op, node, rows, cols, operands, body, phase })?;
        match home {
            Some(home) => {
                self.loops[home].steps.push(step);
                self.loops[home].compiled.insert(node, step);
            }
            None => {
                self.program.phases[phase as usize].push(step);
                self.outside[node.index()] = Some(step);
            }
        }
        Ok(())
    }

    /// An operation with the same value that loses fewer bits. The step keeps its operands, and
    /// so its domain.
    fn shortcut(&self, op: Op) -> Op {
        match op {
            Op::Inverse(inverse) => match self.program.steps[inverse.index()].op {
                // `Vec` copies the entries into whatever shape its step has.
                Op::Inverse(matrix) => Op::Vec(matrix),
                _ => op,
            },
            _ => op,
        }
    }

    /// The loop's steps, and the one that computes `inner`.
    fn compile_loop(&mut self, node: Id, var: VarId, inner: Id) -> Result<(Vec<Id>, Id), Obstacle> {
        if self.loops.len() == MAX_NESTING {
            return Err(Obstacle::limit(format!(
                "sums and integrals are nested past the limit of {MAX_NESTING}"
            )));
        }
        let (op, operands, body) = (Op::Var(var), SmallVec::new(), Vec::new());
        let holder =
            self.push(Step { op, node, rows: 0, cols: 0, operands, body, phase: Phase::Once })?;
        self.loops.push(Loop { var, steps: vec![holder], compiled: FxHashMap::default() });
        let result = self.compile(inner)?;
        Ok((self.loops.pop().map(|done| done.steps).unwrap_or_default(), result))
    }

    fn push(&mut self, step: Step) -> Result<Id, Obstacle> {
        if self.program.steps.len() == MAX_OPERATIONS {
            return Err(Obstacle::limit(format!(
                "the sides are past the limit of {MAX_OPERATIONS} operations"
            )));
        }
        self.program.steps.push(step);
        Ok(Id(self.program.steps.len() as u32 - 1))
    }

    fn dim(&mut self, dim: Dim) -> usize {
        let dims = &mut self.program.dims;
        dims.iter().position(|&known| known == dim).unwrap_or_else(|| {
            dims.push(dim);
            dims.len() - 1
        })
    }
}
