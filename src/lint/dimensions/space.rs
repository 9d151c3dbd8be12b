//! Products of powers of names, and which of them follow from others to have no dimension.

use crate::term::Name;

const NEGLIGIBLE: f64 = 1e-9;

/// Each name with its exponent.
#[derive(Clone, Debug, Default)]
pub struct Powers(Vec<(Name, f64)>);

impl Powers {
    pub fn of(name: Name) -> Self {
        Self(vec![(name, 1.0)])
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, name: &Name) -> bool {
        self.0.iter().any(|it| it.0 == *name)
    }

    fn get(&self, name: &Name) -> f64 {
        self.0.iter().find(|it| it.0 == *name).map_or(0.0, |it| it.1)
    }

    /// Times a power of another.
    pub fn times(mut self, other: &Self, power: f64) -> Self {
        for (name, exponent) in &other.0 {
            match self.0.iter_mut().find(|it| it.0 == *name) {
                Some(own) => own.1 += power * exponent,
                None => self.0.push((*name, power * exponent)),
            }
        }
        self.0.retain(|it| it.1.abs() > NEGLIGIBLE);
        self
    }
}

/// Products without a dimension. None has the first name of an earlier one.
#[derive(Clone, Default)]
pub struct Space(Vec<Powers>);

impl Space {
    pub fn of<'p>(products: impl Iterator<Item = &'p Powers>) -> Self {
        Self::default().with(products)
    }

    pub fn with<'p>(&self, products: impl Iterator<Item = &'p Powers>) -> Self {
        let mut space = self.clone();
        for product in products {
            let rest = space.reduced(product.clone());
            space.0.extend((!rest.is_zero()).then_some(rest));
        }
        space
    }

    fn reduced(&self, product: Powers) -> Powers {
        self.0.iter().fold(product, |product, known| {
            let (name, exponent) = known.0[0];
            let power = product.get(&name) / exponent;
            if power == 0.0 { product } else { product.times(known, -power) }
        })
    }

    /// The whole power of the name that has the product's dimension, if both may have one.
    pub fn power_of(&self, name: &Name, product: &Powers) -> Option<i64> {
        let (unit, product) = (self.reduced(Powers::of(*name)), self.reduced(product.clone()));
        let &(first, exponent) = unit.0.first()?;
        let power = (product.get(&first) / exponent).round();
        (power != 0.0 && product.times(&unit, -power).is_zero()).then_some(power as i64)
    }
}
