//! Points that meet the hypotheses, for code that is no formula and takes plain numbers.

use nalgebra::DMatrix;

use super::meeting::{Approach, Meeting};
use super::quoted;
use crate::expr::{Arena, Id, Op};
use crate::numeric::{Ball, Long192, Machine, Point, Program};

pub struct Admission {
    meeting: Meeting,
    guard: Id,
}

impl Admission {
    pub fn new(arena: &Arena, seed: u64) -> Result<Self, String> {
        let mut with_one = arena.clone();
        let roots = [vec![with_one.integer(1)], arena.given.nodes()].concat();

        let mut meeting = Meeting::of(&with_one, &roots, &[], Approach::first(seed))?;
        if let Some(origin) = meeting.unmet {
            return Err(format!("no inputs were found that meet {}", quoted(arena, [origin])));
        }
        let guard = meeting.guarded_roots()[0];
        Ok(Self { meeting, guard })
    }

    /// The author's symbols, and the hidden ones that must be drawn with them.
    pub fn arena(&self) -> &Arena {
        &self.meeting.arena
    }

    /// The drawn point moved to where the hypotheses hold, as nearly as an `f64` can.
    pub fn admit(&self, drawn: Point) -> Option<Point> {
        let mut arena = self.meeting.arena.clone();
        value(&arena, self.guard, &drawn)?;
        let (mut moved, shifts) = (drawn.clone(), &self.meeting.shifts);
        for &symbol in
            self.meeting.symbols.iter().filter(|&&it| shifts.iter().any(|shift| shift.symbol == it))
        {
            let mut entries = Vec::new();
            for (indices, _) in drawn.drawn(symbol).members() {
                let member =
                    Op::Symbol(symbol, indices.iter().map(|&at| arena.integer(at)).collect());
                let member = arena.make(member);
                let member = self.meeting.moved(&mut arena, member);
                entries.extend(&value(&arena, member, &drawn)?);
            }
            moved.drawn_mut(symbol).free = entries;
        }
        Some(moved)
    }
}

fn value(arena: &Arena, node: Id, point: &Point) -> Option<DMatrix<f64>> {
    let program = Program::compile(arena, &[node], &[]).ok()?;
    let mut machine = Machine::<Long192>::new(&program);
    machine.evaluate(point);
    Some(machine.result(0).ok()?.map(|it| if it.excludes_zero() { it.approximate() } else { 0.0 }))
}
