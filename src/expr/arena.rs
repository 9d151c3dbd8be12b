//! The store of nodes, symbols and sizes, and the questions that it answers.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{
    Dim, Domain, Function, Given, Id, Op, Part, Polynomial, Rational, Routine, Shape, Size, SizeId,
    Symbol, SymbolId, VarId,
};

/// Variables below this are named by how deeply their binder is nested, so equal sums share a node.
const FIRST_FRESH_VAR: u32 = 1 << 16;
/// Room for an ordinary link, which spares growing the tables in each of a search's many readings.
const USUAL_NODES: usize = 28;

#[derive(Clone, Debug)]
struct Node {
    op: Op,
    shape: Shape,
    is_complex: bool,
    /// The [`bit`] of each symbol and function under it.
    symbols: u64,
    free_vars: SmallVec<[VarId; 4]>,
}

#[derive(Clone, Debug)]
pub struct Arena {
    nodes: Vec<Node>,
    /// By the hash of the operation, or the next number that was free.
    node_ids: FxHashMap<u32, Id>,
    dims: Vec<Polynomial>,
    symbols: Vec<Symbol>,
    sizes: Vec<Size>,
    next_var: u32,
    /// Some node is complex or of a built kind. Until then, nothing need look for one.
    has_built_values: bool,
    /// The nodes that stand for a complex value, as its parts side by side.
    pairs: Vec<Id>,
    /// Every judge takes the symbols to meet this.
    pub given: Given,
}

impl Default for Arena {
    fn default() -> Self {
        Self {
            nodes: Vec::with_capacity(USUAL_NODES),
            node_ids: FxHashMap::with_capacity_and_hasher(USUAL_NODES, Default::default()),
            dims: vec![Polynomial::constant(1)],
            symbols: Vec::new(),
            sizes: Vec::new(),
            next_var: FIRST_FRESH_VAR,
            has_built_values: false,
            pairs: Vec::new(),
            given: Given::default(),
        }
    }
}

impl Arena {
    pub fn op(&self, id: Id) -> &Op {
        &self.nodes[id.index()].op
    }

    pub fn shape(&self, id: Id) -> Shape {
        self.nodes[id.index()].shape
    }

    pub fn is_scalar(&self, id: Id) -> bool {
        self.shape(id).is_scalar()
    }

    /// Whether the value may have an imaginary part.
    pub fn is_complex(&self, id: Id) -> bool {
        self.nodes[id.index()].is_complex
    }

    pub fn has_built_values(&self) -> bool {
        self.has_built_values
    }

    /// Whether the judges do not know this operation, whatever its children are.
    pub fn is_built(&self, op: &Op) -> bool {
        matches!(op, Op::Imaginary | Op::Part(..))
            || op.symbol().is_some_and(|it| matches!(self.symbol(it).domain, Domain::Built(_)))
    }

    fn gives_complex(&self, op: &Op) -> bool {
        match op {
            Op::Imaginary => true,
            Op::Symbol(symbol, _) => self.symbol(*symbol).domain.is_complex(),
            Op::Apply(call) if self.symbol(call.function).domain.is_complex() => true,
            Op::Part(Part::Real | Part::Imaginary, _)
            | Op::Map(Function::Abs, _)
            | Op::Routine(Routine::Eigenvalues | Routine::Rank, _) => false,
            _ => op.children().into_iter().any(|child| self.is_complex(child)),
        }
    }

    /// A real matrix that stands for a complex one.
    pub fn pair(&mut self, real: Id, imaginary: Id) -> Id {
        let pair = self.blocks(vec![vec![real, imaginary]]);
        self.pairs.push(pair);
        pair
    }

    /// The shape of the complex value that the node stands for, if it is a [`Self::pair`].
    pub fn shape_of_pair(&self, id: Id) -> Option<Shape> {
        self.pairs.contains(&id).then(|| self.shape(self.op(id).children()[0]))
    }

    /// Whether [`Self::fresh_var`] made the variable.
    pub fn is_fresh(&self, var: VarId) -> bool {
        var.0 > FIRST_FRESH_VAR
    }

    /// In ascending order.
    pub fn free_vars(&self, id: Id) -> &[VarId] {
        &self.nodes[id.index()].free_vars
    }

    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub fn as_number(&self, id: Id) -> Option<&Rational> {
        match self.op(id) {
            Op::Number(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_integer(&self, id: Id) -> Option<i64> {
        let value = self.as_number(id).filter(|value| value.is_int())?;
        i64::try_from(value.numerator()).ok()
    }

    /// Whether this is a written zero, of any shape.
    pub fn is_zero(&self, id: Id) -> bool {
        matches!(self.op(id), Op::Zero(_)) || self.as_integer(id) == Some(0)
    }

    /// Every node under the roots, children first.
    pub fn reachable(&self, roots: &[Id]) -> Vec<Id> {
        self.reachable_through(roots, |_| true)
    }

    /// The same without the nodes that are not `wanted`, and what only they lead to.
    pub fn reachable_through(&self, roots: &[Id], wanted: impl Fn(Id) -> bool) -> Vec<Id> {
        let Some(last) = roots.iter().filter(|&&root| wanted(root)).max() else {
            return Vec::new();
        };
        // One bit for each node, so that a few nodes of a large arena are found quickly.
        let mut pending = SmallVec::<[u64; 16]>::from_elem(0, last.index() / 64 + 1);
        let mark = |pending: &mut [u64], id: Id| pending[id.index() / 64] |= 1 << (id.0 % 64);
        roots.iter().filter(|&root| root <= last).for_each(|&root| mark(&mut pending, root));
        let mut found = Vec::with_capacity((last.index() + 1).min(USUAL_NODES));
        for word in (0..pending.len()).rev() {
            while let Some(place) = pending[word].checked_ilog2() {
                pending[word] ^= 1 << place;
                let id = Id(word as u32 * 64 + place);
                if wanted(id) {
                    found.push(id);
                    self.op(id).for_each_child(|child| mark(&mut pending, child));
                }
            }
        }
        found.reverse();
        found
    }

    /// The operations of [`Self::reachable`].
    pub fn ops_under(&self, roots: &[Id]) -> impl Iterator<Item = &Op> + use<'_> {
        self.reachable(roots).into_iter().map(|id| self.op(id))
    }

    /// The symbols and arbitrary functions that are written under the roots.
    pub fn symbols_in(&self, roots: &[Id]) -> BTreeSet<SymbolId> {
        self.ops_under(roots).filter_map(Op::symbol).collect()
    }

    /// False only if the symbol is not written under the node.
    pub fn may_mention(&self, id: Id, symbol: SymbolId) -> bool {
        self.nodes[id.index()].symbols & bit(symbol) != 0
    }

    /// False only if `part` is not under the node.
    pub(super) fn may_hold(&self, id: Id, part: Id) -> bool {
        id >= part && self.nodes[part.index()].symbols & !self.nodes[id.index()].symbols == 0
    }

    pub fn add_symbol(&mut self, symbol: Symbol) -> SymbolId {
        self.symbols.push(symbol);
        SymbolId(self.symbols.len() as u32 - 1)
    }

    pub fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    /// The shape must stay as it is, since nodes have been typed by it.
    pub fn symbol_mut(&mut self, id: SymbolId) -> &mut Symbol {
        &mut self.symbols[id.0 as usize]
    }

    pub fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Symbol)> {
        (0..).map(SymbolId).zip(&self.symbols)
    }

    pub fn add_size(&mut self, size: Size) -> SizeId {
        self.sizes.push(size);
        SizeId(self.sizes.len() as u32 - 1)
    }

    pub fn size(&self, id: SizeId) -> &Size {
        &self.sizes[id.0 as usize]
    }

    pub fn size_mut(&mut self, id: SizeId) -> &mut Size {
        &mut self.sizes[id.0 as usize]
    }

    /// Starts a size's fixed range no lower than `least`, and keeps it as wide as it was.
    pub fn raise_least(&mut self, id: SizeId, least: i64) {
        /// Larger sizes would make the trials too slow.
        const LARGEST: i64 = 12;
        let [low, high] =
            [self.size(id).low, self.size(id).high].map(|it| self.polynomial(it).as_constant());
        if let (Some(low), Some(high)) = (low, high)
            && (low + 1..=LARGEST).contains(&least)
        {
            let (low, high) = (self.fixed_dim(least), self.fixed_dim(least + high - low));
            (self.size_mut(id).low, self.size_mut(id).high) = (low, high);
        }
    }

    /// Starts a size's fixed range at another size, whose range is fixed too.
    pub fn start_at(&mut self, id: SizeId, least: Dim) {
        let width = |id: SizeId| {
            let Size { low, high, .. } = *self.size(id);
            Some(self.polynomial(high).as_constant()? - self.polynomial(low).as_constant()?)
        };
        let other = self.polynomial(least).as_size().filter(|other| *other != id);
        if let (Some(width), Some(_)) = (width(id), other.and_then(width)) {
            let width = self.fixed_dim(width);
            let high = self.dim_sum([least, width]);
            (self.size_mut(id).low, self.size_mut(id).high) = (least, high);
        }
    }

    pub fn sizes(&self) -> impl Iterator<Item = (SizeId, &Size)> {
        (0..).map(SizeId).zip(&self.sizes)
    }

    pub fn dim(&mut self, polynomial: Polynomial) -> Dim {
        let known = self.dims.iter().position(|dim| *dim == polynomial);
        Dim(known.unwrap_or_else(|| {
            self.dims.push(polynomial);
            self.dims.len() - 1
        }) as u32)
    }

    pub fn polynomial(&self, dim: Dim) -> &Polynomial {
        &self.dims[dim.0 as usize]
    }

    pub fn fixed_dim(&mut self, value: i64) -> Dim {
        self.dim(Polynomial::constant(value))
    }

    pub fn size_dim(&mut self, size: SizeId) -> Dim {
        self.dim(Polynomial::size(size))
    }

    pub fn dim_sum(&mut self, dims: impl IntoIterator<Item = Dim>) -> Dim {
        let sum =
            dims.into_iter().fold(Polynomial::default(), |sum, dim| sum.plus(self.polynomial(dim)));
        self.dim(sum)
    }

    pub fn dim_product(&mut self, a: Dim, b: Dim) -> Dim {
        self.dim(self.polynomial(a).times(self.polynomial(b)))
    }

    /// The expression as a dimension, if it is a polynomial in sizes with whole coefficients.
    pub fn as_dim(&mut self, id: Id) -> Option<Dim> {
        let mut known = FxHashMap::<Id, Polynomial>::default();
        for node in self.reachable(&[id]) {
            let polynomial = match *self.op(node) {
                Op::Size(dim) => self.polynomial(dim).clone(),
                Op::Add(a, b) => known[&a].plus(&known[&b]),
                Op::Scale(a, b) => known[&a].times(&known[&b]),
                Op::Neg(a) => Polynomial::default().minus(&known[&a]),
                _ => Polynomial::constant(self.as_integer(node)?),
            };
            if polynomial.sizes().count() > 16 {
                return None;
            }
            known.insert(node, polynomial);
        }
        known.remove(&id).map(|polynomial| self.dim(polynomial))
    }

    /// A variable that no expression uses yet.
    pub fn fresh_var(&mut self) -> VarId {
        self.next_var += 1;
        VarId(self.next_var)
    }

    /// With room for a usual link, so that its tables need not grow.
    pub fn roomy() -> Self {
        const NODES: usize = 96;
        let mut arena = Self::default();
        arena.nodes.reserve(NODES);
        arena.node_ids.reserve(NODES);
        arena
    }

    pub(super) fn intern(&mut self, op: Op, shape: Shape) -> Id {
        let id = Id(self.nodes.len() as u32);
        let mut key = FxBuildHasher.hash_one(&op) as u32;
        loop {
            match *self.node_ids.entry(key).or_insert(id) {
                new if new == id => break,
                known if self.nodes[known.index()].op == op => return known,
                _ => key = key.wrapping_add(1),
            }
        }
        let (mut symbols, mut free_vars) = (op.symbol().map_or(0, bit), SmallVec::<[_; 4]>::new());
        op.for_each_child(|child| {
            let node = &self.nodes[child.index()];
            symbols |= node.symbols;
            node.free_vars.iter().for_each(|&var| free_vars.push(var));
        });
        // The body comes last, and a limit may have a free variable of the same id.
        if let Some((var, body)) = op.binder()
            && let Some(at) = self.free_vars(body).iter().position(|&it| it == var)
        {
            free_vars.remove(free_vars.len() - self.free_vars(body).len() + at);
        }
        if let Op::Var(var) = op {
            free_vars.push(var);
        } else if free_vars.len() > 1 {
            free_vars.sort_unstable();
            free_vars.dedup();
        }
        self.has_built_values |= self.is_built(&op);
        let is_complex = self.has_built_values && self.gives_complex(&op);
        self.nodes.push(Node { op, shape, is_complex, symbols, free_vars });
        id
    }

    /// An arena with the same sizes, dimensions and symbols, and no nodes.
    pub(super) fn without_nodes(&self) -> Self {
        Self {
            dims: self.dims.clone(),
            symbols: self.symbols.clone(),
            sizes: self.sizes.clone(),
            next_var: self.next_var,
            ..Self::default()
        }
    }
}

/// Symbols share bits once there are many, so a set of them may seem to hold more than it does.
fn bit(symbol: SymbolId) -> u64 {
    1 << (symbol.0 % u64::BITS)
}
