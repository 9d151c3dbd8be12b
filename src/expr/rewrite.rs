//! Substitution of variables, symbols and sizes.

use rustc_hash::FxHashMap;

use super::{Arena, Dim, Domain, Id, Op, Shape, SymbolId, VarId};

impl Arena {
    /// Rebuilds `root` from the leaves up. `replace` sees each operation with its children already
    /// rebuilt; what it returns must have the same shape, and no free variables but the node's own
    /// or ones that nothing under `root` binds.
    pub fn rewrite(
        &mut self,
        root: Id,
        mut replace: impl FnMut(&mut Self, &Op) -> Option<Id>,
    ) -> Id {
        let mut rebuilt = vec![root; root.index() + 1];
        for id in self.reachable(&[root]) {
            let mut has_changed = false;
            let op = self.op(id).map(|child| {
                has_changed |= rebuilt[child.index()] != child;
                rebuilt[child.index()]
            });
            rebuilt[id.index()] = match replace(self, &op) {
                Some(new) => new,
                None if has_changed => self.make(op),
                None => id,
            };
        }
        rebuilt[root.index()]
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
        let replaced = self.replace_node(root, target, carried);
        stand_ins.into_iter().fold(replaced, |id, (fresh, var)| self.substitute_var(id, fresh, var))
    }

    /// Like a [`Self::rewrite`] of one node, but quick: no node older than `target` can hold it.
    fn replace_node(&mut self, root: Id, target: Id, value: Id) -> Id {
        let offset = |id: Id| id.index().checked_sub(target.index());
        let Some(last) = offset(root) else { return root };
        let mut is_wanted = vec![false; last + 1];
        is_wanted[last] = true;
        let mut rebuilt: Vec<Id> = (target.0..=root.0).map(Id).collect();
        for at in (1..=last).rev() {
            if is_wanted[at] {
                let children = self.op(rebuilt[at]).children();
                children.into_iter().filter_map(offset).for_each(|child| is_wanted[child] = true);
            }
        }
        rebuilt[0] = value;
        for at in (1..=last).filter(|&at| is_wanted[0] && is_wanted[at]) {
            let (op, new) = (self.op(rebuilt[at]), |id| offset(id).map_or(id, |at| rebuilt[at]));
            if op.children().into_iter().any(|child| new(child) != child) {
                rebuilt[at] = self.make(op.map(new));
            }
        }
        rebuilt[last]
    }

    /// A copy in which every dimension is `resize` of what it was, with the copies of `roots`.
    /// Symbols and sizes keep their ids.
    pub fn resized(
        &self,
        roots: &[Id],
        mut resize: impl FnMut(&mut Self, Dim) -> Dim,
    ) -> (Self, Vec<Id>) {
        let mut copy = self.without_nodes();
        let mut wanted = roots.to_vec();
        for (id, symbol) in self.symbols() {
            let shape = Shape::new(
                resize(&mut copy, symbol.shape.rows),
                resize(&mut copy, symbol.shape.cols),
            );
            copy.set_symbol_shape(id, shape);
            let ranges = symbol.family.iter().copied().chain(symbol.domain.bounds());
            wanted.extend(ranges.flat_map(<[Id; 2]>::from));
        }
        let wanted = self.reachable(&wanted);
        let mut copied = FxHashMap::with_capacity_and_hasher(wanted.len(), Default::default());
        for id in wanted {
            let mut op = self.op(id).map(|child| copied[&child]);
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
            copied.insert(id, copy.make(op));
        }
        for (id, _) in self.symbols() {
            let symbol = copy.symbol_mut(id);
            for (first, last) in &mut symbol.family {
                (*first, *last) = (copied[first], copied[last]);
            }
            if let Domain::Interval(low, high) | Domain::Integer(low, high) = &mut symbol.domain {
                (*low, *high) = (copied[low], copied[high]);
            }
        }
        (copy, roots.iter().map(|root| copied[root]).collect())
    }
}
