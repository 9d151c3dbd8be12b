//! Whether a normal form is zero. Normal forms are not quite canonical, and this makes up for it.

use std::collections::BTreeMap;

use super::poly::{Atom, Letter, Monomial, Poly, is_negative};
use super::{Algebra, Attempt, Extent, Matrix, ONE, Scalar, Stuck};
use crate::expr::Rational;
use crate::symbolic::proof::Law;

/// The most summed indices of one term, whose orders are all tried.
const MOST_SUMMED_INDICES: usize = 4;

/// A scalar, summed over some indices.
struct Summed {
    indices: Vec<Atom>,
    body: Poly,
}

impl Algebra<'_> {
    pub fn vanishes(&mut self, value: &Poly) -> Attempt<bool> {
        self.nested(|this| {
            let value = this.reduce(value)?;
            if this.cancels(&value)? {
                return Ok(true);
            }
            if let Some(rewritten) = this.rewrite_factored(&value)? {
                return this.vanishes(&rewritten);
            }
            for side in [value.clone(), this.transpose(&value)] {
                let Some(parts) = this.row_partition(&side)? else { continue };
                for (part, _) in parts {
                    let strip = this.mul(&this.transpose(&part), &side)?;
                    if !this.vanishes(&strip)? {
                        return Ok(false);
                    }
                }
                return Ok(true);
            }
            this.vanishes_by_entries(&value)
        })
    }

    /// Whether the scalar of each word has a numerator of zero.
    fn cancels(&mut self, value: &Poly) -> Attempt<bool> {
        for (_, scalar) in value.by_word() {
            let (numerator, _) = self.together(&scalar)?;
            if !self.with_exponents_matched(&numerator)?.is_zero() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The exponent of a monomial's exponentials, and its other atoms.
    pub fn exponent_of(&self, monomial: &Monomial) -> (Poly, Monomial) {
        let mut exponent = Poly::zero();
        for (atom, coefficient) in monomial.powers() {
            if let Scalar::Exp(term) = &*self.scalar(atom) {
                exponent.add(Poly::term(coefficient.clone(), term.clone(), &[]));
            }
        }
        (exponent, monomial.split(|atom| matches!(*self.scalar(atom), Scalar::Exp(_))).1)
    }

    /// Whether sums of terms with this atom may be zero without showing it.
    fn is_loose(&self, atom: Atom) -> bool {
        self.is_sum(atom) || self.hides_an_index(atom)
    }

    /// The same scalar, with exponents that are equal spelled alike.
    fn with_exponents_matched(&mut self, scalar: &Poly) -> Attempt<Poly> {
        let (mut known, mut result) = (Vec::<Poly>::new(), Poly::zero());
        for (coefficient, monomial, _) in scalar.terms() {
            let (exponent, others) = self.exponent_of(monomial);
            let mut term = Poly::term(coefficient.clone(), monomial.clone(), &[]);
            if exponent.atoms().any(|atom| self.is_loose(atom)) {
                match self.respelled(&exponent, &known)? {
                    Some(power) => {
                        term = self.mul(&Poly::term(coefficient.clone(), others, &[]), &power)?
                    }
                    None => known.push(exponent),
                }
            }
            result.add(term);
        }
        Ok(result)
    }

    /// The exponential in terms of a known exponent, from which it differs by nothing loose.
    fn respelled(&mut self, exponent: &Poly, known: &[Poly]) -> Attempt<Option<Poly>> {
        for base in std::iter::once(&Poly::zero()).chain(known) {
            let gap = self.simplify(&exponent.minus(base))?;
            let (loose, firm) =
                gap.split(|monomial, _| monomial.atoms().any(|atom| self.is_loose(atom)));
            if self.vanishes(&loose)? {
                let mut power = self.exp(&firm)?;
                for (coefficient, term, _) in base.terms() {
                    let atom = self.atom(Scalar::Exp(term.clone()));
                    power = self
                        .times_monomial(&power, &Monomial::power_of(atom, coefficient.clone()))?;
                }
                return Ok(Some(power));
            }
        }
        Ok(None)
    }

    /// The index of a letter that stands for a sum which other spellings may order differently.
    fn inner_index(&self, letter: Letter) -> Option<Atom> {
        match *self.matrix(letter) {
            Matrix::Diag(index, _) => Some(index),
            Matrix::Columns(index, _) if !self.letter_facts(letter).support.indices.is_empty() => {
                Some(index)
            }
            _ => None,
        }
    }

    fn hides_an_index(&self, atom: Atom) -> bool {
        match &*self.scalar(atom) {
            Scalar::Chain(word) | Scalar::Trace(word) => {
                word.iter().any(|&l| self.inner_index(l).is_some())
            }
            Scalar::Delta(_) => true,
            _ => false,
        }
    }

    /// Compares a general entry, with every sum brought to the front.
    fn vanishes_by_entries(&mut self, value: &Poly) -> Attempt<bool> {
        let entry = self.general_entry(value)?;
        let (numerator, _) = self.together(&entry)?;
        if !numerator.atoms().any(|atom| self.hides_an_index(atom)) {
            return Ok(entry != *value && self.cancels(&numerator)?);
        }
        let denominator = numerator.content().meet(&Monomial::default());
        let body = self.times_monomial(&numerator, &denominator.inverse())?;
        let free = self.support(&body).indices.to_vec();
        let mut open = vec![Summed { indices: Vec::new(), body }];
        let mut by_ranges = BTreeMap::<Vec<Extent>, Poly>::new();
        while let Some(Summed { indices, body }) = open.pop() {
            for (coefficient, monomial, _) in body.terms() {
                let term = Summed {
                    indices: indices.clone(),
                    body: Poly::term(coefficient.clone(), monomial.clone(), &[]),
                };
                match self.opened(&term, monomial, &free)? {
                    Some(opened) => open.push(opened),
                    None => {
                        let (ranges, body) = self.symmetrised(term, monomial, &free)?;
                        by_ranges.entry(ranges).or_default().add(body);
                    }
                }
            }
        }
        for body in by_ranges.values() {
            if !self.cancels(body)? {
                return Ok(false);
            }
        }
        self.cite(Law::Indices);
        Ok(true)
    }

    fn general_entry(&mut self, value: &Poly) -> Attempt<Poly> {
        let Some(word) = value.words().find(|word| !word.is_empty()) else {
            return Ok(value.clone());
        };
        let (shape, mut entry) = (self.word_shape(word), value.clone());
        for extent in [shape.cols, shape.rows].into_iter() {
            if extent != ONE {
                let index = self.free_index(extent, &self.support(&entry).indices);
                let unit = self.unit(extent, &Poly::atom(index));
                entry = self.mul(&entry, &unit)?;
            }
            entry = self.transpose(&entry);
        }
        Ok(entry)
    }

    /// One term with an index more in front, or with one summed away.
    fn opened(
        &mut self,
        term: &Summed,
        monomial: &Monomial,
        free: &[Atom],
    ) -> Attempt<Option<Summed>> {
        self.spend(1)?;
        let without =
            |index| term.indices.iter().copied().filter(|&other| other != index).collect();
        if let Some(&idle) =
            term.indices.iter().find(|&&i| !monomial.atoms().any(|a| self.mentions(a, i)))
        {
            let body = self.mul(&term.body, &self.poly(self.extent_of(idle)))?;
            return Ok(Some(Summed { indices: without(idle), body }));
        }
        let solve = |atom| self.solve_delta(atom, |index| term.indices.contains(&index));
        if let Some((index, value)) = monomial.atoms().find_map(solve) {
            let body = self.substitute(&term.body, index, &value)?;
            return Ok(Some(Summed { indices: without(index), body }));
        }
        for (atom, _) in monomial.powers().filter(|(_, e)| e.is_int() && !is_negative(e)) {
            let kind = self.scalar(atom);
            let (Scalar::Chain(word) | Scalar::Trace(word)) = &*kind else { continue };
            let mut binders =
                word.iter().enumerate().filter_map(|(at, &l)| Some((at, self.inner_index(l)?)));
            let Some((at, inner)) = binders.next() else { continue };
            let extent = self.extent_of(inner);
            let index = self.free_index(extent, &[free, &term.indices].concat());
            let unit = self.unit(extent, &Poly::atom(index));
            let projection = self.mul(&unit, &self.transpose(&unit))?;
            // The index runs over the columns of the letter untransposed.
            let cut = if word[at].transposed { at } else { at + 1 };
            let mut value = self.between(&word[..cut], &projection, &word[cut..])?;
            if matches!(*kind, Scalar::Trace(_)) {
                value = self.trace(&value, self.word_shape(word).rows)?;
            }
            let others = term.body.shifted(&Rational::ONE, &Monomial::of(atom).inverse());
            let body = self.mul(&others, &value)?;
            return Ok(Some(Summed { indices: [&term.indices[..], &[index]].concat(), body }));
        }
        Ok(None)
    }

    /// The ranges of a term's indices, and the sum of its bodies under every naming of them.
    fn symmetrised(
        &mut self,
        mut term: Summed,
        monomial: &Monomial,
        free: &[Atom],
    ) -> Attempt<(Vec<Extent>, Poly)> {
        if term.indices.len() > MOST_SUMMED_INDICES {
            return Err(Stuck);
        }
        // Beside a delta, its two sides may stand for each other.
        if let Some((delta, (index, value))) =
            monomial.atoms().find_map(|atom| Some((atom, self.solve_delta(atom, |_| true)?)))
        {
            let others = term.body.shifted(&Rational::ONE, &Monomial::of(delta).inverse());
            let others = self.substitute(&others, index, &value)?;
            term.body = self.mul(&others, &Poly::atom(delta))?;
        }
        term.indices.sort_by_key(|&index| self.extent_of(index));
        let ranges: Vec<_> = term.indices.iter().map(|&index| self.extent_of(index)).collect();
        let mut taken = free.to_vec();
        for &extent in &ranges {
            taken.push(self.free_index(extent, &taken));
        }
        let mut sum = Poly::zero();
        for names in orders(&taken[free.len()..]) {
            if names.iter().map(|&name| self.extent_of(name)).eq(ranges.iter().copied()) {
                let renamed = term.indices.iter().zip(names).filter(|(index, name)| *index != name);
                let values = renamed.map(|(&index, name)| (index, Poly::atom(name))).collect();
                sum.add(self.substitute_all(&term.body, values)?);
            }
        }
        Ok((ranges, sum))
    }
}

fn orders(items: &[Atom]) -> Vec<Vec<Atom>> {
    items.iter().fold(vec![Vec::new()], |orders, &item| {
        let insertions = |order: Vec<Atom>| {
            (0..=order.len()).map(move |at| [&order[..at], &[item], &order[at..]].concat())
        };
        orders.into_iter().flat_map(insertions).collect()
    })
}
