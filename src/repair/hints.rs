//! What the text around a side, and the place of a fault, say for an edit of it and against it.

use super::Failure;
use super::change::{Change, is_same_side};
use super::spelling::squeezed;
use super::typos::Slip;
use crate::meaning::{Fault, Side};

pub struct Hints<'a> {
    /// The link's other side. This and the next are without spaces and braces.
    other: String,
    /// Both sides, the rows beside them, and the definitions that they use.
    around: String,
    fault: Option<&'a Fault>,
}

impl<'a> Hints<'a> {
    pub fn new(failure: &Failure<'a>, side: &Side) -> Self {
        let link = failure.link();
        let other = if is_same_side(side, &link.left) { &link.right } else { &link.left };
        let around = [&link.left, &link.right].into_iter().chain(failure.surroundings());
        let fault = failure.current.fault();
        let around = around.map(|side| squeezed(side.text()) + " ").collect();
        Self { other: squeezed(other.text()), around, fault }
    }

    /// How much likelier an edit is for making the side more like the other.
    pub fn pull(&self, change: &Change) -> i32 {
        let (slip, old, new) = change.key();
        let was_as_close = old.contains(&new) && self.other.contains(&old);
        let brings_closer = new.len() > 2 && self.other.contains(&new) && !was_as_close;
        3 * i32::from(brings_closer && slip != Slip::Unbalanced)
    }

    /// How much later an edit is tried for being in an unlikely place.
    pub fn delay(&self, change: &Change) -> i32 {
        if change.typo.slip == Slip::Unbalanced {
            return 0;
        }
        let term = squeezed(&change.side.snippet.text[change.typo.term.range()]);
        let is_copied = term.len() > 6 && self.other.contains(&term);
        let is_far_from_fault = self.fault.is_some() && !self.is_near_fault(change);
        3 * i32::from(is_copied) + 5 * i32::from(is_far_from_fault)
    }

    fn is_near_fault(&self, change: &Change) -> bool {
        self.fault.is_some_and(|fault| {
            let term = change.side.snippet.place(change.typo.term.join(change.typo.site)).range;
            fault.place.range.start <= term.end && term.start <= fault.place.range.end
        })
    }

    /// Whether the edit transposes where shapes clash, turns a written sign, takes away what
    /// stands nowhere else, or writes something that does.
    pub fn suggest(&self, change: &Change) -> bool {
        let (slip, old, new) = change.key();
        match slip {
            _ if change.in_definition => self.pull(change) > 0,
            Slip::Sign => change.typo.cost == slip.cost(),
            Slip::Unbalanced => true,
            Slip::Transpose if self.is_near_fault(change) => true,
            _ if new.len() < old.len() => self.around.matches(&old).count() == 1,
            _ => self.around.contains(excerpt(&old, &new)),
        }
    }
}

/// What `new` has that `old` has not, with a little of the text that it clings to.
fn excerpt<'t>(old: &str, new: &'t str) -> &'t str {
    const CONTEXT: usize = 3;
    let start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let kept = old.bytes().skip(start).rev().zip(new.bytes().rev()).take_while(|(a, b)| a == b);
    let end = new.len() - kept.count();
    let is_script = new.as_bytes().get(start).is_some_and(|first| b"^_'".contains(first));
    let (start, end) =
        if is_script { (start.saturating_sub(CONTEXT), end) } else { (start, end + CONTEXT) };
    &new[new.floor_char_boundary(start)..new.ceil_char_boundary(end.min(new.len()))]
}
