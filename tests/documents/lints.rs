//! Each lint with slips that it must see, and formulas that it must let be.

use std::collections::BTreeMap;
use std::error::Error;

use libtest_mimic::{Failed, Trial};
use serde::Deserialize;
use serde_json::Value;

use super::results;
use super::slips::version;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    /// Posts with one slip, marked `«right¦wrong¦a»`, which the lint's repair undoes.
    mends: Vec<String>,
    /// The same, where the repair is another or none.
    #[serde(default)]
    sees: Vec<String>,
    allows: Vec<String>,
}

pub fn tests() -> Result<Vec<Trial>, Box<dyn Error>> {
    let all: BTreeMap<String, Cases> = toml::from_str(include_str!("lints.toml"))?;
    let names: Vec<_> = all.keys().cloned().collect();
    let test = |(name, cases): (String, Cases)| {
        Trial::test(format!("lints::{name}"), move || check(&name, &cases))
    };
    let listed = Trial::test("lints::all-are-tested-and-documented", move || are_all(&names));
    Ok(all.into_iter().map(test).chain([listed]).collect())
}

fn alarms(text: &str) -> Result<Vec<Value>, Failed> {
    Ok(results("post.md", text)?.into_iter().filter(|it| !it["lint"].is_null()).collect())
}

fn check(name: &str, Cases { mends, sees, allows }: &Cases) -> Result<(), Failed> {
    for marked in mends.iter().chain(sees).chain(allows) {
        if let Some(alarm) = alarms(&version(marked, None).0)?.first() {
            return Err(format!("a false alarm, {}, in {marked}", alarm["message"]).into());
        }
    }
    for marked in mends.iter().chain(sees) {
        let [right, wrong] = [None, Some("a")].map(|slip| version(marked, slip).0);
        let found = alarms(&wrong)?;
        let Some(alarm) = found.iter().find(|it| it["lint"] == name && it["verdict"] == "suspect")
        else {
            return Err(format!("no alarm in {marked}").into());
        };
        let mended = repaired(&wrong, &alarm["fixes"][0]);
        if alarm["fixes"][0]["safe"] == true
            || (mends.contains(marked) && plain(&mended) != plain(&right))
        {
            return Err(format!("the repair gives {mended}").into());
        }
        let off = format!("<!-- derivcheck: lints = {{ {name} = false }} -->\n\n{wrong}");
        if alarms(&off)?.iter().any(|it| it["lint"] == name) {
            return Err("it cannot be turned off".into());
        }
    }
    Ok(())
}

fn plain(text: &str) -> String {
    text.replace([' ', '{', '}'], "")
}

fn repaired(text: &str, fix: &Value) -> String {
    let mut text = text.to_owned();
    for edit in fix["edits"].as_array().into_iter().flatten().rev() {
        let [start, end] =
            ["start", "end"].map(|it| edit[it].as_u64().unwrap_or_default() as usize);
        text.replace_range(start..end, edit["replacement"].as_str().unwrap_or_default());
    }
    text
}

/// The error for an unknown lint lists those that there are.
fn are_all(tested: &[String]) -> Result<(), Failed> {
    let report =
        super::report("post.md", "<!-- derivcheck: lints = { q = false } -->\n\n$$a = b$$")?;
    let message = report["errors"][0]["message"].as_str().unwrap_or_default();
    let (_, names) = message.split_once("the lints are ").ok_or("an unknown lint is no error")?;
    let is_known = |name: &&str| {
        tested.iter().any(|it| it == name)
            && include_str!("../../docs/lints.md").contains(&format!("| `{name}` |"))
    };
    match names.split(", ").find(|name| !is_known(name)) {
        Some(name) => Err(format!("`{name}` lacks tests or documentation").into()),
        None => Ok(()),
    }
}
