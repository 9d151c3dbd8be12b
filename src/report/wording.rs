//! The sentences that several formats share.

use std::path::{MAIN_SEPARATOR, Path};

use super::tally::verdict_name;
use super::{DEFAULT_TRIALS, Entry, Rule};
use crate::alphabet::printable::printable;
use crate::finding::{Finding, PROOF_COVERS, Verdict};
use crate::judge::{Counterexample, Number, Trials, Value};
use crate::source::{Place, one_line_directive};

/// `1 link`, `2 links`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A path as other tools want it: forward slashes, and no leading `./`.
pub fn slashed(path: &Path) -> String {
    path.strip_prefix(".").unwrap_or(path).to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

impl Entry<'_> {
    /// The rule's name or, where there is nothing against the link, the verdict's.
    pub fn label(&self) -> &'static str {
        self.rule.map_or(verdict_name(self.finding.verdict), Rule::name)
    }

    /// The label, with the name of the lint that spoke.
    pub fn code(&self) -> String {
        match self.finding.lint.as_ref().filter(|_| self.rule == Some(Rule::Suspect)) {
            Some(lint) => format!("{}/{lint}", self.label()),
            None => self.label().into(),
        }
    }

    pub fn headline(&self) -> String {
        let finding = self.finding;
        match self.rule {
            _ if let Some(headline) = self.lapse_headline() => headline,
            Some(Rule::Assumed) => format!("holds only if {}", conditions(finding)),
            Some(Rule::Unproved) => {
                format!(
                    "the sides agree in {}, but no proof was found",
                    count(finding.trials, "trial")
                )
            }
            Some(Rule::UnmetExpectation) => {
                "this step has `expect = \"fail\"`, but none of its links is refuted or invalid"
                    .into()
            }
            _ if finding.message.is_empty() => verdict_name(finding.verdict).into(),
            _ => finding.message.clone(),
        }
    }

    /// What follows the label on a line that starts with it.
    pub fn after_label(&self) -> String {
        match (self.rule, self.finding.verdict) {
            (None, Verdict::Proved) => format!(" {PROOF_COVERS}"),
            (None | Some(Rule::Unchecked), _) if self.finding.message.is_empty() => String::new(),
            _ => format!(": {}", self.headline()),
        }
    }

    /// Where the author should look first.
    pub fn focus(&self) -> &Place {
        self.finding.blame.first().map_or(&self.finding.place, |(place, _)| place)
    }

    /// Such as ``step `square`, link 2``; empty for a lone link without a name.
    pub fn context(&self) -> String {
        let noun = if self.checked.is_document { "equation" } else { "step" };
        let parts = [
            self.group.cell.map(|cell| format!("cell {cell}")),
            self.finding.step.as_ref().map(|id| format!("{noun} `{id}`")),
            (self.group.findings.len() > 1).then(|| format!("link {}", self.finding.link)),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }

    /// The link as it was written, on one line.
    pub fn formula(&self) -> String {
        let parts = [self.finding.left.text(), &self.finding.sign, self.finding.right.text()];
        parts.iter().flat_map(|part| part.split_whitespace()).collect::<Vec<_>>().join(" ")
    }

    /// What follows the headline: each remark has a name and one or more printable lines.
    pub fn remarks(&self) -> Vec<(&'static str, Vec<String>)> {
        let finding = self.finding;
        let mut remarks = self.lapse_remarks();
        if let Some(counterexample) = &finding.counterexample {
            remarks.extend(counterexample_remarks(counterexample));
        }
        if self.rule == Some(Rule::UnmetExpectation) && finding.verdict == Verdict::Unchecked {
            remarks.push(("unchecked", vec![finding.message.clone()]));
        }
        remarks.extend(finding.all_given().into_iter().map(|it| ("given", vec![it])));
        if self.rule != Some(Rule::Assumed) && !finding.assumptions.is_empty() {
            remarks.push(("assuming", vec![conditions(finding)]));
        }
        remarks.extend(finding.all_notes().into_iter().map(|note| ("note", vec![note])));
        let guesses = guess_sentences(finding);
        if !guesses.is_empty() {
            remarks.push(("guessed", packed(&guesses, ";")));
        }
        remarks.extend(self.unblocking().map(|directive| ("to check it", vec![directive])));
        remarks.extend(self.silencing().map(|directive| ("to allow it", vec![directive])));
        remarks.extend(self.waiver().map(|advice| ("if it is meant", vec![advice])));
        if finding.internal_error {
            remarks.push(("note", vec!["this is a bug in derivcheck: please report it".into()]));
        }
        for line in remarks.iter_mut().flat_map(|(_, lines)| lines) {
            *line = printable(line);
        }
        remarks
    }

    /// The whole finding as printable lines, for formats that show no source.
    #[cfg(feature = "cli")]
    pub fn explanation(&self) -> String {
        let mut lines = vec![self.headline()];
        lines
            .extend(Some(self.context()).filter(|it| !it.is_empty()).map(|it| format!("in: {it}")));
        let blamed = self.finding.blame.iter().filter(|(_, label)| !label.is_empty());
        lines.extend(blamed.map(|(place, label)| format!("line {}: {label}", start(place).0)));
        for (name, remark) in self.remarks() {
            lines.push(format!("{name}: {}", remark.join(" ")));
        }
        lines.extend(self.finding.fixes.first().map(|fix| format!("help: {}", fix.message)));
        lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }

    /// The directive that turns the finding's lint off.
    pub fn silencing(&self) -> Option<String> {
        let body = lint_switch(self.finding.lint.as_ref().filter(|_| self.has_file())?);
        Some(one_line_directive(&self.finding.place.file, &body).0)
    }

    /// False for input with a stand-in name, such as `<stdin>`.
    pub fn has_file(&self) -> bool {
        !self.checked.file.path.to_string_lossy().starts_with('<')
    }

    /// The command that finds this counterexample again, unless the input was no file.
    pub fn repeat_command(&self, trials: Trials) -> Option<String> {
        self.finding.counterexample.as_ref().filter(|_| self.finding.lapse.is_none())?;
        let path = self.has_file().then(|| self.checked.file.path.to_string_lossy())?;
        let here = if path.starts_with('-') { "./" } else { "" };
        let mut command = format!("derivcheck check {here}{}", shell_word(&path));
        if let Some(id) = &self.group.id {
            let joint = if id.starts_with('-') { '=' } else { ' ' };
            command += &format!(" --step{joint}{}", shell_word(id));
        }
        command += &format!(" --seed {}", trials.seed);
        if trials.count != DEFAULT_TRIALS.count {
            command += &format!(" --trials {}", trials.count);
        }
        Some(printable(&command))
    }
}

/// What a directive says to turn a lint off.
pub fn lint_switch(lint: &str) -> String {
    format!("lints = {{ {lint} = false }}")
}

/// Line and column.
pub fn start(place: &Place) -> (usize, usize) {
    place.file.position(place.range.start)
}

fn conditions(finding: &Finding) -> String {
    finding.assumed().join(" and ")
}

/// Guesses with the symbols of one kind together: the names, and the rest of their sentence.
pub fn by_kind(finding: &Finding) -> Vec<(Vec<&str>, String)> {
    let mut kinds: Vec<(Vec<&str>, &str)> =
        finding.guesses.iter().map(|it| (Vec::new(), it.as_str())).collect();
    for symbol in finding.guessed_symbols() {
        let (name, kind) = (symbol.name.as_str(), symbol.kind.as_str());
        match kinds.iter_mut().find(|known| known.1 == kind) {
            Some((names, _)) => names.push(name),
            None => kinds.push((vec![name], kind)),
        }
    }
    let verb = |names: &[&str]| ["", " is ", " are "][names.len().min(2)];
    kinds.into_iter().map(|(names, kind)| (names.clone(), [verb(&names), kind].concat())).collect()
}

fn guess_sentences(finding: &Finding) -> Vec<String> {
    let sentence = |(names, rest): (Vec<&str>, String)| {
        names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ") + &rest
    };
    by_kind(finding).into_iter().map(sentence).collect()
}

fn shell_word(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || "_-./:+,@".contains(c)) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}

fn counterexample_remarks(example: &Counterexample) -> Vec<(&'static str, Vec<String>)> {
    let sizes = example.sizes.iter().map(|(name, size)| format!("{name} = {size}"));
    let point: Vec<_> = sizes.chain(assignments(&example.values)).collect();
    let sides =
        |lhs, rhs| [("left side", vec![value_text(lhs)]), ("right side", vec![value_text(rhs)])];
    let mut remarks = Vec::new();
    if !point.is_empty() {
        remarks.push(("with", packed(&point, ",")));
    }
    remarks.extend(sides(&example.lhs, &example.rhs));
    if let Some(second) = &example.second_point {
        remarks.push(("but with", packed(&assignments(&second.values).collect::<Vec<_>>(), ",")));
        remarks.extend(sides(&second.lhs, &second.rhs));
    }
    remarks
}

fn assignments(values: &[(String, Value)]) -> impl Iterator<Item = String> {
    values.iter().map(|(name, value)| format!("{name} = {}", value_text(value)))
}

pub fn value_text(value: &Value) -> String {
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    let row = |numbers: &Vec<Number>| list(numbers.iter().map(|it| it.text.clone()).collect());
    match value {
        Value::Scalar(number) => number.text.clone(),
        Value::Vector(numbers) => row(numbers),
        Value::Matrix(rows) => list(rows.iter().map(row).collect()),
    }
}

/// `items` on as few lines of a readable width as will hold them unbroken.
fn packed(items: &[String], separator: &str) -> Vec<String> {
    const WIDTH: usize = 80;
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        let Some(line) = lines.last_mut() else {
            lines.push(item.clone());
            continue;
        };
        line.push_str(separator);
        if line.chars().count() + item.chars().count() < WIDTH {
            line.push(' ');
            line.push_str(item);
        } else {
            lines.push(item.clone());
        }
    }
    lines
}
