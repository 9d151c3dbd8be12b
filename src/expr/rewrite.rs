//! Substitution of variables, symbols and sizes.

use rustc_hash::FxHashMap;

use super::{Arena, Dim, Domain, Id, Op, Shape, SymbolId, VarId};

impl Arena {
    /// Rebuilds `root` from the leaves up. `replace` sees each operation with its children already
    /// rebuilt; what it returns must have the same shape, and no free variables but the node's own
    /// or ones that nothing under `root` binds.
    pub fn rewrite(&mut self, root: Id, replace: impl FnMut(&mut Self, &Op) -> Option<Id>) -> Id {
        let mut roots = [root];
        self.rewrite_all(&mut roots, replace);
        roots[0]
    }

    /// The same for several roots, which go on sharing what they share.
    pub fn rewrite_all(
        &mut self,
        roots: &mut [Id],
        mut replace: impl FnMut(&mut Self, &Op) -> Option<Id>,
    ) {
        self.rebuild(roots, &self.reachable(roots), |arena, _, op| replace(arena, op));
    }

    /// The same, where `replace` sees only the uses of one symbol or function.
    pub fn rewrite_uses(
        &mut self,
        roots: &mut [Id],
        symbol: SymbolId,
        mut replace: impl FnMut(&mut Self, &Op) -> Option<Id>,
    ) {
        let nodes = self.reachable_through(roots, |id| self.may_mention(id, symbol));
        self.rebuild(roots, &nodes, |arena, _, op| {
            (op.symbol() == Some(symbol)).then(|| replace(arena, op)).flatten()
        });
    }

    /// Only `nodes`, which ascend, may change.
    fn rebuild(
        &mut self,
        roots: &mut [Id],
        nodes: &[Id],
        mut replace: impl FnMut(&mut Self, Id, &Op) -> Option<Id>,
    ) {
        let mut changed = Vec::<(Id, Id)>::new();
        let now = |changed: &[(Id, Id)], id: Id| {
            changed.binary_search_by_key(&id, |it| it.0).map_or(id, |at| changed[at].1)
        };
        for &id in nodes {
            let mut has_changed = false;
            let op = self.op(id).map(|child| {
                let new = now(&changed, child);
                has_changed |= new != child;
                new
            });
            let new = replace(self, id, &op).or_else(|| has_changed.then(|| self.make(op)));
            changed.extend(new.map(|new| (id, new)));
        }
        roots.iter_mut().for_each(|root| *root = now(&changed, *root));
    }

    /// Puts `value` wherever `var` is free, renaming the binders that would capture it.
    pub fn substitute_var(&mut self, root: Id, var: VarId, value: Id) -> Id {
        self.substitute_cached(root, var, value, &mut FxHashMap::default())
    }

    fn substitute_cached(
        &mut self,
        id: Id,
        var: VarId,
        value: Id,
        done: &mut FxHashMap<Id, Id>,
    ) -> Id {
        if !self.free_vars(id).contains(&var) {
            return id;
        }
        if let Some(&new) = done.get(&id) {
            return new;
        }
        let mut op = self.op(id).clone();
        if op == Op::Var(var) {
            return value;
        }
        if let Some((bound, body)) = op.binder()
            && (bound == var || self.free_vars(value).contains(&bound))
        {
            op = self.with_fresh_binder(&op, bound, body);
        }
        let op = op.map(|child| self.substitute_cached(child, var, value, done));
        let new = self.make(op);
        done.insert(id, new);
        new
    }

    fn with_fresh_binder(&mut self, op: &Op, bound: VarId, body: Id) -> Op {
        let fresh = self.fresh_var();
        let renamed = self.var(fresh);
        op.rebound(fresh, self.substitute_var(body, bound, renamed))
    }

    /// Puts `value`, of the same shape, in place of a symbol that is no family.
    pub fn substitute_symbol(&mut self, root: Id, symbol: SymbolId, value: Id) -> Id {
        let target = self.value_of(symbol);
        self.substitute_node(root, target, value)
    }

    /// Puts `value` in place of `target`, which has the same shape and whose variables are not bound under `root`.
    pub fn substitute_node(&mut self, root: Id, target: Id, value: Id) -> Id {
        // Stand-ins that nothing binds carry the value's variables past the binders.
        let mut carried = value;
        let mut stand_ins = Vec::new();
        for var in self.free_vars(value).to_vec() {
            let fresh = self.fresh_var();
            let renamed = self.var(fresh);
            carried = self.substitute_var(carried, var, renamed);
            stand_ins.push((fresh, self.var(var)));
        }
        let nodes = self.reachable_through(&[root], |id| self.may_hold(id, target));
        let mut replaced = [root];
        self.rebuild(&mut replaced, &nodes, |_, id, _| (id == target).then_some(carried));
        stand_ins
            .into_iter()
            .fold(replaced[0], |id, (fresh, var)| self.substitute_var(id, fresh, var))
    }

    /// A copy in which every dimension is `resize` of what it was, with the copies of `roots`.
    /// Symbols and sizes keep their ids.
    pub fn resized(
        &self,
        roots: &[Id],
        mut resize: impl FnMut(&mut Self, Dim) -> Dim,
    ) -> (Self, Vec<Id>) {
        let (mut copy, mut known) = (self.without_nodes(), FxHashMap::default());
        let mut resize =
            |copy: &mut Self, dim| *known.entry(dim).or_insert_with(|| resize(copy, dim));
        let mut wanted = roots.to_vec();
        for (id, symbol) in self.symbols() {
            let shape = Shape::new(
                resize(&mut copy, symbol.shape.rows),
                resize(&mut copy, symbol.shape.cols),
            );
            copy.symbol_mut(id).shape = shape;
            let ranges = symbol.family.iter().copied().chain(symbol.domain.bounds());
            wanted.extend(ranges.flat_map(<[Id; 2]>::from));
        }
        let mut copied = vec![Id(0); self.node_count()];
        for id in self.reachable(&wanted) {
            let mut op = self.op(id).map(|child| copied[child.index()]);
            match &mut op {
                Op::Size(dim) | Op::Identity(dim) | Op::Columns { count: dim, .. } => {
                    *dim = resize(&mut copy, *dim)
                }
                Op::Zero(shape) | Op::Ones(shape) => {
                    *shape =
                        Shape::new(resize(&mut copy, shape.rows), resize(&mut copy, shape.cols))
                }
                _ => {}
            }
            copied[id.index()] = copy.make(op);
        }
        for (id, _) in self.symbols() {
            let symbol = copy.symbol_mut(id);
            for (first, last) in &mut symbol.family {
                (*first, *last) = (copied[first.index()], copied[last.index()]);
            }
            if let Domain::Interval(low, high) | Domain::Integer(low, high) = &mut symbol.domain {
                (*low, *high) = (copied[low.index()], copied[high.index()]);
            }
        }
        (copy, roots.iter().map(|root| copied[root.index()]).collect())
    }
}
