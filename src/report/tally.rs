//! How many links came to what.

use super::{Entry, Rule, Standing};
use crate::finding::Verdict;

/// Every verdict, in the order in which summaries list them.
pub const VERDICTS: [Verdict; 7] = [
    Verdict::Proved,
    Verdict::Verified,
    Verdict::Refuted,
    Verdict::Invalid,
    Verdict::Unchecked,
    Verdict::Defined,
    Verdict::Suspect,
];

pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Proved => "proved",
        Verdict::Verified => "verified",
        Verdict::Refuted => "refuted",
        Verdict::Invalid => "invalid",
        Verdict::Unchecked => "unchecked",
        Verdict::Defined => "defined",
        Verdict::Suspect => "suspect",
    }
}

/// The one heading under which a reader finds a link counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Regressed,
    Refuted,
    Invalid,
    Suspect,
    Proved,
    Verified,
    Assumed,
    Defined,
    Stated,
    Expected,
    Accepted,
    Unchecked,
}

impl Heading {
    pub const ALL: [Self; 12] = [
        Self::Regressed,
        Self::Refuted,
        Self::Invalid,
        Self::Suspect,
        Self::Proved,
        Self::Verified,
        Self::Assumed,
        Self::Defined,
        Self::Stated,
        Self::Expected,
        Self::Accepted,
        Self::Unchecked,
    ];

    pub fn of(entry: &Entry) -> Self {
        match (entry.finding.verdict, entry.standing) {
            _ if entry.rule == Some(Rule::Regressed) => Self::Regressed,
            _ if entry.checked.is_document
                && entry.finding.cause.as_ref().is_some_and(|it| !it.is_of_a_claim()) =>
            {
                Self::Stated
            }
            // Even in a baseline: the count of what was not checked must be whole.
            (Verdict::Unchecked, _) => Self::Unchecked,
            (_, Standing::Expected) => Self::Expected,
            (_, Standing::Accepted) => Self::Accepted,
            (Verdict::Refuted, _) => Self::Refuted,
            (Verdict::Invalid, _) => Self::Invalid,
            (Verdict::Suspect, _) => Self::Suspect,
            (Verdict::Defined, _) => Self::Defined,
            _ if !entry.finding.assumptions.is_empty() => Self::Assumed,
            (Verdict::Proved, _) => Self::Proved,
            (Verdict::Verified, _) => Self::Verified,
        }
    }

    /// Reads well after any number.
    pub fn label(self) -> &'static str {
        match self {
            Self::Regressed => "regressed",
            Self::Refuted => "refuted",
            Self::Invalid => "invalid",
            Self::Suspect => "suspect",
            Self::Proved => "proved",
            Self::Verified => "verified",
            Self::Assumed => "true under an assumption",
            Self::Defined => "defined",
            Self::Stated => "stated without a claim",
            Self::Expected => "wrong as expected",
            Self::Accepted => "in the baseline",
            Self::Unchecked => "not checked",
        }
    }
}

impl Entry<'_> {
    /// Whether it is a claim or may be one, and was not judged.
    pub fn is_unjudged(&self) -> bool {
        self.finding.may_be_claim || Heading::of(self) == Heading::Unchecked
    }
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    by_heading: [usize; Heading::ALL.len()],
    pub failing: usize,
    /// The links that are claims or may be, and were not judged.
    pub unjudged: usize,
}

impl Tally {
    pub fn of<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Self {
        let mut tally = Self::default();
        for entry in entries {
            tally.by_heading[Heading::of(&entry) as usize] += 1;
            tally.unjudged += usize::from(entry.is_unjudged());
            tally.failing += usize::from(entry.standing == Standing::Fails);
        }
        tally
    }

    pub fn links(&self) -> usize {
        self.by_heading.iter().sum()
    }

    pub fn get(&self, heading: Heading) -> usize {
        self.by_heading[heading as usize]
    }

    /// What must follow any words that say that nothing failed.
    pub fn caveat(&self) -> Option<String> {
        let noun =
            if self.unjudged > self.get(Heading::Unchecked) { "possible claim" } else { "claim" };
        (self.unjudged > 0)
            .then(|| format!(", but {} went unjudged", super::count(self.unjudged, noun)))
    }

    /// The counts above zero.
    pub fn found(&self) -> impl Iterator<Item = (Heading, usize)> {
        Heading::ALL.into_iter().zip(self.by_heading).filter(|&(_, links)| links > 0)
    }

    /// Also the links that were not checked when there are none, so that the reader can tell.
    pub fn stated(&self) -> impl Iterator<Item = (Heading, usize)> {
        let none_unchecked = (self.get(Heading::Unchecked) == 0).then_some((Heading::Unchecked, 0));
        self.found().chain(none_unchecked)
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts: Vec<_> =
            self.stated().map(|(it, links)| format!("{links} {}", it.label())).collect();
        write!(out, "{}: {}", super::count(self.links(), "link"), counts.join(", "))
    }
}
