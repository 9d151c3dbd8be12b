//! What is known of why a link fails.

use super::{Repair, conditions, gap};
use crate::probe::{Probe, Probed};
use crate::source::Place;

/// Why a link fails, as far as could be found.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// Best first.
    pub repairs: Vec<Repair>,
    /// The first repair can be applied unread.
    pub is_safe: bool,
    /// A repair of another side is about as likely as the first.
    pub is_contested: bool,
    /// The earlier link whose typo this one's failure comes from.
    pub cause: Option<usize>,
    /// The link has a typo of its own, behind the fault of one that is reported elsewhere.
    pub is_second: bool,
    /// The left side agrees with the row after the right side.
    pub skips_next_row: bool,
    pub uncancelled: Vec<Place>,
    pub gap: Option<String>,
    /// Each would make the link hold.
    pub conditions: Vec<String>,
}

impl Diagnosis {
    /// How the sides differ, and under which conditions they would not.
    pub fn of_gap(failing: &Probed, probe: &mut Probe) -> Self {
        let reading = failing.reading().filter(|_| failing.fails());
        Self {
            conditions: conditions::conditions(failing, probe),
            uncancelled: reading
                .map_or_else(Vec::new, |it| gap::uncancelled(&failing.link, it, probe.trials.seed)),
            gap: reading.and_then(|it| gap::form(it, probe)),
            ..Self::default()
        }
    }
}
