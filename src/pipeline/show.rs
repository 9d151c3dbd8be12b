//! How each link was read, so that a doubtful verdict can be audited.

use super::plan::{Plan, Task};
use super::{Chapter, Options, findings, on_pool, probe};
use crate::expr::Relation;
use crate::finding::{Finding, Verdict};
use crate::lower::Reading;
use crate::probe::Memo;
use crate::source::Derivation;
use crate::symbolic;

/// How each side was read, for `derivcheck show`; an error if no step matches.
pub fn show(derivation: &Derivation, options: &Options) -> Result<String, String> {
    let of_chapter = |chapter: &Chapter| -> Vec<String> {
        let memo = Memo::default();
        let probe = probe(&memo, options);
        let plan = Plan::of(&chapter.derivation, options, &probe, &|_| {});
        let is_wanted = |task: &Task| options.only.is_none() || task.tag == options.only;
        let mut is_shown: Vec<_> = plan.groups.iter().map(|group| options.wants(group)).collect();
        plan.tasks.iter().filter(|it| is_wanted(it)).for_each(|it| is_shown[it.group] = true);
        let is_shown = |task: &Task| is_shown[task.group] && chapter.owns(&plan.groups[task.group]);
        if !plan.tasks.iter().any(is_shown) {
            return Vec::new();
        }
        let links = plan.tasks.iter().zip(findings(&plan, &probe)).filter(|it| is_shown(it.0));
        links.map(|(task, finding)| describe(task, &finding)).collect()
    };
    let links: Vec<_> =
        on_pool(|| Chapter::all_of(derivation).iter().flat_map(of_chapter).collect());
    match options.only.as_ref().filter(|_| links.is_empty()) {
        Some(id) => Err(format!("{} has no step or tag `{id}`", derivation.file.path.display())),
        None => Ok(links.join("\n")),
    }
}

/// Labelled entries, each of one or more lines.
type Table = Vec<(&'static str, Vec<String>)>;

fn describe(task: &Task, finding: &Finding) -> String {
    let probed = &task.explanation.probed;
    let reading =
        probed.reading().filter(|it| finding.verdict != Verdict::Defined && !it.is_shifted);
    let mut table = reading.map_or_else(|| as_written(task), as_read);
    if let Some(reading) = reading.filter(|_| probed.fails()) {
        let difference = symbolic::difference(&reading.arena, &reading.claim, &reading.names());
        table.push(("difference", difference.into_iter().collect()));
    }
    table.extend([
        ("given", finding.all_given()),
        ("guessed", finding.all_guesses()),
        ("assumed", finding.assumed()),
    ]);
    table.extend(["story", "rival"].into_iter().zip(finding.stories.iter().map(|it| it.lines())));
    if let Some(proof) = &finding.proof {
        table.extend([("proof", proof.laws.clone()), ("wherever", proof.conditions_in_words())]);
    }
    table.push(("repair", finding.fixes.iter().take(1).map(|fix| fix.message.clone()).collect()));
    let mut text = heading(finding);
    for (label, lines) in table {
        for (index, line) in lines.iter().enumerate() {
            text += &format!("  {:<11}{line}\n", if index == 0 { label } else { "" });
        }
    }
    text
}

fn heading(finding: &Finding) -> String {
    let file = &finding.place.file;
    let (line, column) = file.position(finding.place.range.start);
    let step = finding.step.as_ref().map_or_else(String::new, |step| format!("{step}, "));
    let verdict = match finding.verdict {
        Verdict::Proved | Verdict::Defined => String::new(),
        other => format!("{other:?}: ").to_lowercase(),
    };
    let path = file.path.display();
    format!("{path}:{line}:{column}: {step}link {}: {verdict}{}\n", finding.link, finding.message)
}

fn as_written(task: &Task) -> Table {
    let side = |side: &crate::term::Side| match side.error() {
        None => vec![side.term.to_string()],
        Some(error) => vec![format!("({})", error.message)],
    };
    vec![("left", side(&task.link.left)), ("right", side(&task.link.right))]
}

fn as_read(reading: &Reading) -> Table {
    let Reading { arena, claim, definitions, choices, .. } = reading;
    let names = reading.names();
    let side = |id| {
        vec![format!(
            "{}    ({})",
            arena.show_naming(id, &names),
            arena.show_shape(arena.shape(id))
        )]
    };
    let definitions = definitions.iter().rev().map(|it| match it.has_parameters {
        true => format!("{} = {}", it.name, it.body.term),
        false => format!("{} = {}", it.name, arena.show_naming(it.value, &names)),
    });
    let symbols = arena.symbols_in(&[claim.left, claim.right]).into_iter();
    let symbols = symbols.filter(|&id| !arena.symbol(id).hidden);
    let wrt: Vec<&str> = claim.wrt.iter().map(|&id| arena.symbol(id).name.as_str()).collect();
    let relation = match claim.relation {
        Relation::Equal => "equals".into(),
        Relation::EqualUpToConstant => format!("equals, up to a term free of {}", wrt.join(", ")),
        Relation::Proportional => format!("equals, up to a factor free of {}", wrt.join(", ")),
        Relation::Less => "is less than".into(),
        Relation::AtMost => "is at most".into(),
        Relation::Greater => "is greater than".into(),
        Relation::AtLeast => "is at least".into(),
    };
    vec![
        ("left", side(claim.left)),
        ("", vec![relation]),
        ("right", side(claim.right)),
        ("where", definitions.collect()),
        (
            "symbols",
            symbols
                .map(|id| format!("{}: {}", arena.symbol(id).name, arena.show_kind(id)))
                .collect(),
        ),
        ("reading", choices.clone()),
    ]
}
