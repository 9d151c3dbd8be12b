//! The accents on one letter.

use super::Accent;

const MOST: usize = 7;

/// Innermost first. They are held in place, so that a letter is a plain value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Accents {
    count: u8,
    all: [Accent; MOST],
}

impl Accents {
    pub const NONE: Self = Self { count: 0, all: [Accent::Hat; MOST] };

    /// With one more on top, unless there is no room for it.
    pub fn under(mut self, accent: Accent) -> Option<Self> {
        *self.all.get_mut(usize::from(self.count))? = accent;
        self.count += 1;
        Some(self)
    }

    /// Without the outermost, if it is this one.
    pub fn below(self, accent: Accent) -> Option<Self> {
        self.split_last()
            .filter(|(last, _)| **last == accent)
            .map(|(_, rest)| rest.iter().copied().collect())
    }
}

impl FromIterator<Accent> for Accents {
    fn from_iter<I: IntoIterator<Item = Accent>>(accents: I) -> Self {
        accents.into_iter().fold(Self::NONE, |all, accent| all.under(accent).unwrap_or(all))
    }
}

impl std::ops::Deref for Accents {
    type Target = [Accent];

    fn deref(&self) -> &[Accent] {
        &self.all[..self.count.into()]
    }
}
