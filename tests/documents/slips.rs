//! Documents in which `«right¦wrong»` marks a slip. Marks with the same third field are one slip.
//! A document must raise no alarm as it is meant, and an alarm with each slip.

use libtest_mimic::Failed;

use super::results;

fn pieces(marked: &str) -> impl Iterator<Item = (usize, Vec<&str>)> {
    marked.split(['«', '»']).map(|piece| piece.split('¦').collect()).enumerate()
}

fn name_of(at: usize, mark: &[&str]) -> String {
    mark.get(2).map_or(at.to_string(), |name| (*name).into())
}

fn alarms(name: &str, marked: &str, slip: Option<&String>) -> Result<Vec<String>, Failed> {
    let chosen = |(at, mark): (usize, Vec<&str>)| {
        mark[usize::from(at % 2 == 1 && Some(&name_of(at, &mark)) == slip)].to_owned()
    };
    let results = results(name, &pieces(marked).map(chosen).collect::<String>())?;
    let alarms = results
        .iter()
        .filter(|it| matches!(it["verdict"].as_str(), Some("refuted" | "invalid" | "suspect")));
    Ok(alarms.map(|it| format!("line {}: {}", it["line"], it["message"])).collect())
}

pub fn check(name: &str, marked: &str) -> Result<(), Failed> {
    if let Some(alarm) = alarms(name, marked, None)?.first() {
        return Err(format!("a false alarm in {alarm}").into());
    }
    for (at, mark) in pieces(marked).filter(|(at, _)| at % 2 == 1) {
        if alarms(name, marked, Some(&name_of(at, &mark)))?.is_empty() {
            return Err(format!("`{}` for `{}` raises no alarm", mark[1], mark[0]).into());
        }
    }
    Ok(())
}
