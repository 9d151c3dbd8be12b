//! What fails a run.

use crate::finding::{Cause, Checked, Finding, Fix, Group, Statement, Verdict};

#[derive(Clone, Copy, Debug, Default)]
pub struct Policy {
    /// Suspect and unchecked links fail, and so do those that need an assumption.
    pub strict: bool,
    /// Links that are only verified fail.
    pub require_proof: bool,
}

/// How a run ends. The values are the exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    /// The run could not be done as asked.
    Trouble = 2,
}

/// What there is to say against a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    Refuted,
    Invalid,
    Suspect,
    Unchecked,
    Assumed,
    Unproved,
    UnmetExpectation,
    InternalError,
    Regressed,
    NoLongerChecked,
}

impl Rule {
    /// Scripts and baselines rely on these.
    pub fn name(self) -> &'static str {
        match self {
            Self::Refuted => "refuted",
            Self::Invalid => "invalid",
            Self::Suspect => "suspect",
            Self::Unchecked => "unchecked",
            Self::Assumed => "assumed",
            Self::Unproved => "unproved",
            Self::UnmetExpectation => "unmet-expectation",
            Self::InternalError => "internal-error",
            Self::Regressed => "regressed",
            Self::NoLongerChecked => "no-longer-checked",
        }
    }
}

/// What a link means for the run, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Fails,
    Warns,
    /// Wrong, in a step with `expect = "fail"`.
    Expected,
    /// It would fail or warn, but the baseline lists it.
    Accepted,
    Passes,
}

/// A link, and what the policy makes of it.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    pub checked: &'a Checked,
    pub group: &'a Group,
    pub finding: &'a Finding,
    pub rule: Option<Rule>,
    pub standing: Standing,
}

impl<'a> Entry<'a> {
    /// Whether the author is told of this link without asking.
    pub fn is_alert(&self) -> bool {
        matches!(self.standing, Standing::Fails | Standing::Warns)
    }

    pub fn safe_fix(&self) -> Option<&'a Fix> {
        self.fix(false)
    }

    /// The repair that `--fix` applies, with `--unsafe-fixes` or without. A recorded erratum is meant to stay wrong, and an edit of
    /// an included file could break links that were not looked at.
    pub fn fix(&self, unsafe_too: bool) -> Option<&'a Fix> {
        let own = &self.checked.file.path;
        self.finding.fixes.first().filter(|fix| {
            (fix.safe || (unsafe_too && !fix.is_contested))
                && !self.group.expect_failure
                && fix.edits.iter().all(|edit| edit.place.file.path == *own)
        })
    }
}

impl Policy {
    pub fn status(self, files: &[Checked]) -> Status {
        let of_file = |checked: &Checked| {
            let mut findings = checked.groups.iter().flat_map(|group| &group.findings);
            if checked.problems.iter().any(|problem| !problem.warning)
                || findings.any(|finding| finding.internal_error)
            {
                Status::Trouble
            } else if checked.groups.iter().any(|group| self.fails(checked, group)) {
                Status::Failed
            } else {
                Status::Passed
            }
        };
        files.iter().map(of_file).max().unwrap_or(Status::Passed)
    }

    pub fn fails(self, checked: &Checked, group: &Group) -> bool {
        self.entries(checked, group).any(|entry| entry.standing == Standing::Fails)
    }

    pub fn file_entries(self, checked: &Checked) -> impl Iterator<Item = Entry<'_>> {
        checked.groups.iter().flat_map(move |group| self.entries(checked, group))
    }

    pub fn entries<'a>(
        self,
        checked: &'a Checked,
        group: &'a Group,
    ) -> impl Iterator<Item = Entry<'a>> {
        let is_wrong =
            |found: &Finding| matches!(found.verdict, Verdict::Refuted | Verdict::Invalid);
        let unmet = group.expect_failure && !group.findings.iter().any(is_wrong);
        group.findings.iter().enumerate().map(move |(index, finding)| {
            let rule = match self.rule(finding) {
                Some(Rule::InternalError) => Some(Rule::InternalError),
                _ if unmet && index == 0 => Some(Rule::UnmetExpectation),
                rule => rule,
            };
            let standing = match rule {
                None => Standing::Passes,
                Some(_) if finding.accepted => Standing::Accepted,
                Some(Rule::Suspect) if finding.is_claimed => Standing::Fails,
                Some(Rule::Unchecked) if finding.is_claimed && !self.strict => Standing::Warns,
                Some(rule) => self.standing(rule, checked, group),
            };
            // A comparison only ever makes a link's standing graver.
            let (rule, standing) = match (&finding.lapse, rule) {
                (None, _) | (_, Some(Rule::InternalError)) => (rule, standing),
                _ if finding.regression().is_some() => (Some(Rule::Regressed), Standing::Fails),
                _ if standing == Standing::Passes && !finding.holds() && !group.expect_failure => {
                    (Some(Rule::NoLongerChecked), Standing::Warns)
                }
                _ => (rule, standing),
            };
            Entry { checked, group, finding, rule, standing }
        })
    }

    fn rule(self, finding: &Finding) -> Option<Rule> {
        match finding.verdict {
            _ if finding.internal_error => Some(Rule::InternalError),
            Verdict::Refuted => Some(Rule::Refuted),
            Verdict::Invalid => Some(Rule::Invalid),
            Verdict::Suspect => Some(Rule::Suspect),
            _ if matches!(finding.cause, Some(Cause::Statement(Statement::Repeats { .. }))) => None,
            Verdict::Unchecked => Some(Rule::Unchecked),
            Verdict::Defined => None,
            Verdict::Verified if self.require_proof => Some(Rule::Unproved),
            Verdict::Verified | Verdict::Proved => {
                (!finding.assumptions.is_empty()).then_some(Rule::Assumed)
            }
        }
    }

    fn standing(self, rule: Rule, checked: &Checked, group: &Group) -> Standing {
        match rule {
            Rule::InternalError | Rule::UnmetExpectation | Rule::Regressed => Standing::Fails,
            Rule::Refuted | Rule::Invalid if group.expect_failure => Standing::Expected,
            _ if group.expect_failure => Standing::Passes,
            Rule::Refuted | Rule::Invalid | Rule::Unproved => Standing::Fails,
            _ if self.strict => Standing::Fails,
            Rule::Unchecked if checked.is_document => Standing::Passes,
            Rule::Unchecked => Standing::Fails,
            Rule::Suspect | Rule::Assumed | Rule::NoLongerChecked => Standing::Warns,
        }
    }
}

/// The alerts among `entries`, with each typo once.
///
/// A link that repeats a typo is kept where nothing else would show a failure as grave, as when
/// the link that reports the typo is in the baseline.
pub fn alerts<'a>(entries: impl Iterator<Item = Entry<'a>>) -> Vec<Entry<'a>> {
    let mut alerts: Vec<_> = entries.filter(Entry::is_alert).collect();
    // The link that reports the edit names this one, and may be in another file.
    alerts.retain(|entry| !(entry.rule == Some(Rule::Regressed) && entry.finding.repeats));
    let is_typo = |entry: &&Entry| {
        matches!(entry.rule, Some(Rule::Refuted | Rule::Invalid | Rule::Suspect | Rule::Regressed))
    };
    let reported = alerts.iter().filter(is_typo).filter(|entry| !entry.finding.repeats);
    if let Some(gravest) = reported.map(|entry| entry.standing).min() {
        alerts.retain(|entry| !entry.finding.repeats || entry.standing < gravest);
    }
    alerts
}
