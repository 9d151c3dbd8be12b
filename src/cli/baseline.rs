//! Findings that have been accepted, so that only new ones fail.
//!
//! A finding is known by its file, its rule and its formula. Its line plays no part, so the text
//! around it may change freely.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::inputs::{folder_of, identity};
use super::write;
use crate::finding::Checked;
use crate::report::{Entry, Policy, Rule, slashed};

const VERSION: u64 = 1;

#[derive(Debug, Deserialize, Serialize)]
struct Contents {
    version: u64,
    /// A formula that occurs twice is listed twice.
    findings: Vec<Known>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
struct Known {
    /// From the baseline's own folder, so that it serves a run from anywhere.
    file: String,
    rule: String,
    formula: String,
}

impl Known {
    /// Rewrapping a formula does not make it new.
    fn key(&self) -> (String, String, String) {
        (self.file.clone(), self.rule.clone(), self.formula.split_whitespace().collect())
    }
}

#[derive(Debug)]
pub struct Baseline {
    path: PathBuf,
    folder: PathBuf,
    /// As they were read, if there was a file.
    bytes: Option<Vec<u8>>,
    findings: Vec<Known>,
}

impl Baseline {
    /// Any other file is refused even when it is to be updated, so that none is ever overwritten.
    pub fn read(path: &Path, may_be_new: bool) -> Result<Self, String> {
        let name = path.display();
        if path.exists() && !path.is_file() {
            return Err(format!("the baseline {name} is not a regular file"));
        }
        let bytes = match fs::read(path) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.kind() != ErrorKind::NotFound => {
                return Err(format!("cannot read the baseline {name}: {error}"));
            }
            Err(_) if may_be_new => None,
            Err(_) => {
                return Err(format!("there is no baseline {name}; --update-baseline writes one"));
            }
        };
        let findings = bytes.as_deref().map_or(Ok(Vec::new()), parse);
        let findings =
            findings.map_err(|cause| format!("{name} is not a usable baseline: {cause}"))?;
        Ok(Self { path: path.into(), folder: identity(folder_of(path)), bytes, findings })
    }

    /// Lists what `files` show now, and keeps what is known of other files that still exist.
    /// Returns how many findings the baseline holds.
    pub fn update(&mut self, files: &[Checked], policy: Policy) -> Result<usize, String> {
        let names: Vec<_> = files.iter().map(|checked| self.name_of(checked)).collect();
        self.findings.retain(|it| !names.contains(&it.file) && self.folder.join(&it.file).exists());
        for (checked, name) in files.iter().zip(&names) {
            self.findings.extend(policy.file_entries(checked).filter_map(|it| known(&it, name)));
        }
        self.findings.sort();
        let contents = Contents { version: VERSION, findings: self.findings.clone() };
        let text =
            serde_json::to_string_pretty(&contents).map_err(|error| error.to_string())? + "\n";
        match &self.bytes {
            Some(old) => write::replace(&self.path, old, text.as_bytes()),
            None => write::create(&self.path, text.as_bytes()),
        }
        .map_err(|error| format!("cannot write the baseline {}: {error}", self.path.display()))?;
        Ok(self.findings.len())
    }

    /// Marks the findings that the baseline lists.
    pub fn accept(&self, files: &mut [Checked], policy: Policy) {
        let mut unused = BTreeMap::new();
        for finding in &self.findings {
            *unused.entry(finding.key()).or_insert(0_usize) += 1;
        }
        let mut take = |finding: Known| {
            unused
                .get_mut(&finding.key())
                .filter(|left| **left > 0)
                .map(|left| *left -= 1)
                .is_some()
        };
        for checked in files {
            let name = self.name_of(checked);
            let listed: Vec<_> = policy
                .file_entries(checked)
                .map(|it| known(&it, &name).is_some_and(&mut take))
                .collect();
            let findings = checked.groups.iter_mut().flat_map(|group| &mut group.findings);
            for (finding, listed) in findings.zip(listed) {
                finding.accepted = listed;
            }
        }
    }

    fn name_of(&self, checked: &Checked) -> String {
        let file = identity(&checked.file.path);
        let shared =
            file.components().zip(self.folder.components()).take_while(|(a, b)| a == b).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        slashed(&up.chain(file.components().skip(shared)).collect::<PathBuf>())
    }
}

fn known(entry: &Entry, file: &str) -> Option<Known> {
    let rule = entry.rule.filter(|&rule| entry.is_alert() && rule != Rule::InternalError)?;
    Some(Known { file: file.into(), rule: rule.name().into(), formula: entry.formula() })
}

fn parse(bytes: &[u8]) -> Result<Vec<Known>, String> {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii();
    if bytes.is_empty() {
        return Ok(Vec::new());
    }
    let json: serde_json::Value =
        serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
    if let Some(version) = json["version"].as_u64().filter(|&version| version != VERSION) {
        return Err(format!(
            "its version is {version}, and this derivcheck reads version {VERSION}"
        ));
    }
    Contents::deserialize(json).map(|contents| contents.findings).map_err(|error| error.to_string())
}
