//! One best-first search for each link, over innocent readings and slips alike.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::sync::OnceLock;

use super::costs::{Feature, GRANTED, NEGLIGIBLE, RIVAL, RIVAL_UNGUESSED, delay};
use super::edits::Editor;
use super::story::{End, Story, Told};
use crate::assumption::Assumption;
use crate::document::assumptions;
use crate::document::fitting::Fitted;
use crate::document::guesses::Guesses;
use crate::document::survey::Survey;
use crate::finding::FlawKind;
use crate::infer::Scope;
use crate::lower::Reading;
use crate::outline::Site;
use crate::probe::{Budget, Depth, Probe, Probed};
use crate::repair::{Candidate, Case, Chance, Change};
use crate::term::{Link, Stated, written};

/// The work allowed for one link's innocent readings.
pub const FOR_READINGS: Budget = Budget(12_000);

/// A reading in which the link was tried and did not hold.
pub struct State {
    pub fitted: Fitted,
    pub story: Story,
    /// It is not the link, but something that must hold unless the link has this flaw.
    pub flaw_if_false: Option<FlawKind>,
    /// How far it is from a claim that plainly fails. This outlives its reading.
    pub misfit: OnceLock<f32>,
    /// Edits that did not mend it, but got past its fault.
    pub advances: Vec<Candidate>,
}

impl State {
    pub fn new(fitted: Fitted, story: Story) -> Self {
        Self { fitted, story, flaw_if_false: None, misfit: OnceLock::new(), advances: Vec::new() }
    }
}

pub enum Move {
    /// Read the link in this scope.
    Read(Box<(Scope, Guesses)>),
    /// Find guesses under which a state's shapes fit.
    Refit(usize),
    Rekind(usize, Box<Guesses>),
    /// List the edits of a state.
    Edits(usize),
    /// List them two at a time.
    Pairs(usize),
    Edit(usize, Box<Candidate>),
}

struct Node {
    /// The least that a story through this move can cost.
    bound: f32,
    /// Among equals, the first pushed is the first tried.
    turn: (f32, usize),
    story: Story,
    step: Move,
}

impl Ord for Node {
    fn cmp(&self, other: &Self) -> Ordering {
        other.turn.0.total_cmp(&self.turn.0).then(other.turn.1.cmp(&self.turn.1))
    }
}

impl PartialOrd for Node {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Node {}

pub struct Search<'m> {
    pub site: Site,
    pub link: Link,
    /// What was guessed of the link beside its kinds.
    pub guesses: Vec<String>,
    /// Ranges that are tried alone, though the text allows others too.
    pub only_tried: Vec<Assumption>,
    /// Ranges that the text mentions, and is not known to affirm.
    pub doubted: Vec<Stated>,
    /// Those that it says to fail here.
    pub excepted: Vec<Stated>,
    pub states: Vec<State>,
    pub told: Vec<Told>,
    /// For each equation that it was tried as a step from, the nearest first.
    pub premises: Vec<Option<Site>>,
    /// A stated equation or an unread definition bears on its symbols.
    pub is_tied: bool,
    /// The line of a sentence about its symbols that was not read, and may be a hypothesis.
    pub unread: Option<usize>,
    /// It uses more definitions than were followed.
    pub is_cut_short: bool,
    pub skips_next_row: bool,
    /// The repairs of earlier typos, which the states have in them already.
    pub settled: Vec<Change>,
    /// The states that may be near misses, and what an innocent story would cost beside one.
    pub near: Vec<usize>,
    pub near_limit: f32,
    pub probe: Probe<'m>,
    open: BinaryHeap<Node>,
    pushed: usize,
}

/// The links of the document as they stand, and which of them is being explained.
pub type Others<'c> = (&'c [Case<'c>], usize);

impl<'m> Search<'m> {
    pub fn new(site: Site, link: Link, probe: &Probe<'m>) -> Self {
        let mut probe = probe.clone();
        probe.budget = FOR_READINGS;
        Self {
            site,
            link,
            guesses: Vec::new(),
            only_tried: Vec::new(),
            doubted: Vec::new(),
            excepted: Vec::new(),
            states: Vec::new(),
            told: Vec::new(),
            premises: Vec::new(),
            is_tied: false,
            unread: None,
            is_cut_short: false,
            skips_next_row: false,
            settled: Vec::new(),
            near: Vec::new(),
            near_limit: 0.0,
            probe,
            open: BinaryHeap::new(),
            pushed: 0,
        }
    }

    /// For a link that is a claim, and of which nothing is guessed.
    pub fn of_claim(site: Site, probed: &Probed, probe: &Probe<'m>) -> Self {
        Self::new(site, probed.link.clone(), probe).after(Vec::new(), probed)
    }

    /// Starts such a search from the link as the `settled` changes have made it: `current`.
    pub fn after(self, settled: Vec<&Change>, current: &Probed) -> Self {
        Self {
            states: vec![State::new(Fitted::declared(current.clone()), Story::default())],
            settled: settled.into_iter().cloned().collect(),
            ..self
        }
    }

    /// Whether the link's role and its undeclared names are guessed.
    pub fn is_guessing(&self) -> bool {
        self.states.first().is_none_or(|it| it.fitted.probed.scope.is_open())
    }

    /// How much dearer than the best repair a rival may be.
    pub fn rivalry(&self) -> f32 {
        if self.is_guessing() { RIVAL } else { RIVAL_UNGUESSED }
    }

    pub fn push(&mut self, story: Story, step: Move) {
        self.push_with(story, step, 0.0, 0.0);
    }

    /// The story may yet get cheaper by `discount`, and is tried later by `delay`.
    pub fn push_with(&mut self, story: Story, step: Move, discount: f32, delay: f32) {
        let bound = story.cost() - discount;
        if bound < self.limit_for(&step) {
            self.pushed += 1;
            self.open.push(Node { bound, turn: (bound + delay, self.pushed), story, step });
        }
    }

    pub fn push_reading(&mut self, survey: &Survey, story: Story, scope: Scope) {
        self.push(story, Move::Read(Box::new((scope, survey.guesses(self.site)))));
    }

    /// Frees what only failed, between two openings of the search. A reading that is needed after
    /// all is made again.
    pub fn shed(&mut self) {
        self.open = BinaryHeap::new();
        if self.is_settled() {
            self.states = Vec::new();
        }
        let kept = self.likeliest_states(1);
        for (_, state) in
            self.states.iter_mut().enumerate().skip(1).filter(|it| !kept.contains(&it.0))
        {
            state.fitted.probed.forget_reading();
        }
    }

    pub fn tell(&mut self, story: Story, end: End) {
        self.told.push(Told { story, end });
    }

    /// The cheapest story with a slip, or without one.
    pub fn best(&self, is_slip: bool) -> Option<&Told> {
        let told = self.told.iter().filter(|it| it.is_slip() == is_slip);
        told.min_by(|a, b| a.cost().total_cmp(&b.cost()))
    }

    pub fn held(&self) -> Option<(&Fitted, &Story)> {
        match self.best(false)? {
            Told { end: End::Holds(fitted), story } => Some((fitted, story)),
            _ => None,
        }
    }

    pub fn holds_outright(&self) -> bool {
        self.held()
            .is_some_and(|(_, story)| story.assumptions.is_empty() && !story.has(Feature::BothZero))
    }

    /// Whether no other story could change the verdict.
    pub fn is_settled(&self) -> bool {
        self.holds_outright() && self.limit() <= GRANTED
    }

    /// No story that costs this much can win, or be the winner's rival.
    pub fn limit(&self) -> f32 {
        self.best(false).map_or(f32::INFINITY, Told::cost).min(self.limit_for_rivals())
    }

    fn limit_for_rivals(&self) -> f32 {
        let mended = self.told.iter().filter(|it| matches!(it.end, End::Mended(..)));
        mended.map(|it| it.cost() + self.rivalry()).fold(f32::INFINITY, f32::min)
    }

    /// The same for one move. A slip that only just wins is not worth looking for, since it would not
    /// be reported, but a near miss wins more easily. Only an edit that the sieve has passed, or one
    /// that makes shapes fit, is tried as that.
    pub fn limit_for(&self, step: &Move) -> f32 {
        let may_be_near = match step {
            Move::Read(_) | Move::Refit(_) | Move::Rekind(..) => return self.limit(),
            Move::Edits(state) => self.near.contains(state),
            Move::Edit(state, edit) => {
                self.near.contains(state)
                    && (edit.chance == Chance::Good || self.states[*state].fitted.is_misshapen())
            }
            Move::Pairs(_) => false,
        };
        let limit =
            if may_be_near { self.near_limit.min(self.limit_for_rivals()) } else { self.limit() };
        let is_found = self.told.iter().any(|it| matches!(it.end, End::Mended(..)));
        limit - if is_found { 0.0 } else { NEGLIGIBLE }
    }

    /// Takes the cheapest move until none is left that could matter.
    pub fn run(&mut self, editor: Option<&Editor>) {
        while let Some(Node { bound, story, step, .. }) = self.open.pop() {
            let is_edit = matches!(step, Move::Edits(_) | Move::Pairs(_) | Move::Edit(..));
            let is_needed = matches!(&step, Move::Read(read) if self.is_fuller(&read.0));
            let is_spent =
                self.probe.budget.is_spent() && (is_edit || (self.states.len() > 1 && !is_needed));
            if bound >= self.limit_for(&step) || is_spent {
                continue;
            }
            let fitted = match (step, editor) {
                (Move::Read(read), _) => {
                    Some(Fitted::of(&self.link, &read.0, read.1, Depth::QUICK, &mut self.probe))
                }
                (Move::Refit(state), _) => {
                    self.states[state].fitted.refitted(Depth::QUICK, &mut self.probe)
                }
                (Move::Rekind(state, guesses), _) => {
                    let other = self.states[state].fitted.with(
                        *guesses,
                        0.0,
                        Depth::QUICK,
                        &mut self.probe,
                    );
                    Some(other).filter(|it| it.probed.holds())
                }
                (Move::Edits(state), Some(editor)) => {
                    editor.list(self, state);
                    continue;
                }
                (Move::Pairs(state), Some(editor)) => {
                    editor.list_pairs(self, state);
                    continue;
                }
                (Move::Edit(state, candidate), Some(editor)) => {
                    editor.try_edit(self, state, &candidate, story);
                    continue;
                }
                (_, None) => continue,
            };
            if let Some(fitted) = fitted {
                self.arrive(fitted, story);
            }
        }
    }

    /// Whether it has more definitions than any state. A failure that lacks one shows nothing, so
    /// this reading is tried whatever the budget, and counts even if it is left undecided.
    fn is_fuller(&self, scope: &Scope) -> bool {
        self.states.iter().all(|it| it.fitted.probed.scope.found.len() < scope.found.len())
    }

    /// Ends a story whose reading holds, and goes on from one whose reading does not.
    pub fn arrive(&mut self, mut fitted: Fitted, mut story: Story) {
        if fitted.probed.holds() || fitted.probed.needs_full_trials() {
            let budget = self.probe.budget;
            let full = self.probe.verdict(&fitted.probed.link, &fitted.probed.scope);
            if fitted.probed.holds() || full.holds() || full.fails() || self.is_fuller(&full.scope)
            {
                fitted.probed = full;
            }
            self.probe.budget = budget;
        }
        if !story.has(Feature::Rekind) {
            story = story.times(Feature::Rekind, fitted.counterevidence);
        }
        if fitted.probed.holds() {
            let story = self.granting(&fitted, story);
            return self.tell(story, End::Holds(Box::new(fitted)));
        }
        let state = self.states.len();
        if fitted.is_misshapen()
            && fitted.guesses.overruled.is_empty()
            && !fitted.probed.asked().is_empty()
        {
            self.push_with(story.clone(), Move::Refit(state), 0.0, delay::GUESSES);
        } else if fitted.probed.fails() && fitted.probed.scope.premise.is_none() {
            for guesses in fitted.other_kinds() {
                self.push_with(
                    story.clone(),
                    Move::Rekind(state, Box::new(guesses)),
                    0.0,
                    delay::GUESSES,
                );
            }
        }
        self.states.push(State::new(fitted, story));
    }

    /// The story with what its reading turned out to need.
    fn granting(&self, held: &Fitted, mut story: Story) -> Story {
        let needed =
            held.probed.assumptions().iter().cloned().chain(assumptions::against_the_text(held));
        let needed: Vec<_> = needed.collect();
        story = story
            .with(Feature::Assume, !needed.is_empty())
            .with(Feature::Reread, held.probed.is_reread());
        story.assumptions.extend(needed);
        story.with(Feature::BothZero, self.vanishes(&held.probed, false))
    }

    /// Whether a story has turned the link into 0 = 0.
    pub fn vanishes(&self, held: &Probed, is_edited: bool) -> bool {
        let scope = &held.scope;
        let is_narrowed = is_edited
            || !scope.found.is_empty()
            || !scope.conditions.is_empty()
            || held.is_reread();
        let is_written_zero =
            [&held.link.left, &held.link.right].iter().any(|it| written::is_zero(&it.term));
        // Between plain numbers nothing can hide.
        let has_symbols =
            |it: &Reading| !it.arena.symbols_in(&[it.claim.left, it.claim.right]).is_empty();
        is_narrowed
            && !is_written_zero
            && self.probe.vanishes(held)
            && held.reading().is_some_and(has_symbols)
    }
}
