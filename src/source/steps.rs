//! Step files.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use toml::de::DeTable;

use super::log::Log;
use super::mapped::Mapped;
use super::settings::Settings;
use super::tables::{DECLARING_KEYS, Toml, Value, list};
use super::{Body, Declarations, Derivation, Formula, SourceFile, Step, document, folder_of};
use crate::syntax::Macros;

const MAX_INCLUDE_DEPTH: usize = 32;

const FILE_KEYS: [&str; 5] = ["title", "source", "include", "macros", "step"];
const STEP_KEYS: [&str; 7] = ["id", "note", "lhs", "rhs", "math", "wrt", "expect"];

/// Whether a line starts `[[step`.
pub fn has_steps(text: &str) -> bool {
    text.split(['\n', '\r']).any(opens_step)
}

/// Whether TOML that the user named is meant for derivcheck, and not for some other tool.
pub fn is_ours(text: &str) -> bool {
    let is_telling = |line: &str| {
        let line: String = line.split_whitespace().collect();
        ["[step]", "step=[", "[symbols]"].iter().any(|start| line.starts_with(start))
    };
    has_steps(text) || text.split(['\n', '\r']).any(is_telling)
}

fn opens_step(line: &str) -> bool {
    line.trim_start().strip_prefix("[[").is_some_and(|name| name.trim_start().starts_with("step"))
}

pub fn read(file: &Arc<SourceFile>, settings: &Settings, log: &mut Log) -> Derivation {
    let mut reader = StepFileReader {
        macros: settings.preamble.macros(),
        declarations: Vec::new(),
        open: Vec::new(),
        included: HashSet::new(),
        ids: HashSet::new(),
        title: None,
        steps: Vec::new(),
    };
    reader.file(file, log);
    let shared = settings.declarations(&reader.macros, log);
    let declarations = shared.into_iter().chain(reader.declarations).collect();
    Derivation {
        file: file.clone(),
        parts: Vec::new(),
        title: reader.title,
        declarations,
        body: Body::Steps(reader.steps),
    }
}

struct StepFileReader {
    macros: Arc<Macros>,
    declarations: Vec<Declarations>,
    /// The files being read, the outermost first: each as it was named and as it really is.
    open: Vec<(PathBuf, PathBuf)>,
    included: HashSet<PathBuf>,
    ids: HashSet<String>,
    title: Option<String>,
    steps: Vec<Step>,
}

impl StepFileReader {
    fn file(&mut self, file: &Arc<SourceFile>, log: &mut Log) {
        self.open.push((file.path.clone(), log.files.identity(&file.path)));
        let source = Mapped::of(file);
        match DeTable::parse(&source.text) {
            Ok(table) => self.part(table.get_ref(), true, &mut Toml { source: &source, log }),
            Err(error) => {
                if !self.salvage(&source, log) {
                    Toml { source: &source, log }.syntax_error(&error);
                }
            }
        }
        self.open.pop();
    }

    /// Reads broken TOML step by step, so that a broken step costs only itself. Says whether
    /// the fault was found.
    fn salvage(&mut self, source: &Mapped, log: &mut Log) -> bool {
        let (mut cuts, mut at) = (vec![0], 0);
        for line in source.text.split_inclusive('\n') {
            if opens_step(line) && !line.contains('.') {
                cuts.push(at);
            }
            at += line.len();
        }
        cuts.push(at);
        let mut found = false;
        for cut in cuts.windows(2) {
            let before = log.errors;
            let mut toml = Toml { source: &source.slice(cut[0]..cut[1]), log };
            let table = toml.parse();
            let is_sound = toml.log.errors == before;
            found |= !is_sound;
            if is_sound {
                self.part(&table, true, &mut toml);
            } else {
                // What else is wrong with a wreck is mostly an echo of the syntax error.
                let log = &mut Log::new(&toml.log.files);
                self.part(&table, false, &mut Toml { log, ..toml });
            }
        }
        found
    }

    fn part(&mut self, table: &DeTable, with_steps: bool, toml: &mut Toml) {
        let is_outermost = self.open.len() == 1;
        toml.allow_only(table, &[&FILE_KEYS, &DECLARING_KEYS]);
        for value in list(table, "include") {
            self.include(value, toml);
        }
        for (name, body) in toml.macros(table) {
            Arc::make_mut(&mut self.macros).define(&name, &body);
        }
        let mut declarations = toml.declarations(table, &self.macros);
        declarations.layout = declarations.layout.filter(|_| is_outermost);
        self.declarations.push(declarations);
        if !is_outermost {
            return;
        }
        if let Some(title) = table.get("title") {
            self.title = toml.text(title);
        }
        for value in list(table, "step").iter().filter(|_| with_steps) {
            let before = toml.log.errors;
            let step = self.step(value, toml);
            self.steps.extend(step.filter(|_| toml.log.errors == before));
        }
    }

    fn include(&mut self, value: &Value, toml: &mut Toml) {
        let Some(name) = toml.text(value) else { return };
        let path = folder_of(&toml.source.file.path).join(name);
        let real = toml.log.files.identity(&path);
        if let Some(first) = self.open.iter().position(|open| open.1 == real) {
            let cycle = self.open[first..].iter().map(|open| &open.0).chain([&path]);
            let cycle: Vec<_> = cycle.map(|path| path.display().to_string()).collect();
            toml.error(value.span(), format!("circular include: {}", cycle.join(" → ")));
        } else if self.open.len() > MAX_INCLUDE_DEPTH {
            let message = format!("this is past the limit on nested includes, {MAX_INCLUDE_DEPTH}");
            toml.error(value.span(), message);
        } else if self.included.insert(real) {
            toml.log.depend_on(&path);
            match toml.log.files.read(&path) {
                Ok(file) => self.file(&file, toml.log),
                Err(cause) => {
                    toml.error(
                        value.span(),
                        format!("cannot include `{}`: {cause}", path.display()),
                    );
                }
            }
        }
    }

    fn step(&mut self, value: &Value, toml: &mut Toml) -> Option<Step> {
        let table = toml.table(value)?;
        let before = toml.log.errors;
        toml.allow_only(table, &[&STEP_KEYS, &DECLARING_KEYS]);
        let is_misspelt = toml.log.errors > before;
        let declarations = toml.declarations(table, &self.macros);
        let wrt = toml.snippets(table, "wrt", &self.macros);
        let note = table.get("note").and_then(|note| toml.text(note));
        let expect_failure = table.get("expect").and_then(|word| toml.parsed(word, parse_expect));
        if is_misspelt {
            // A key that seems to be missing is probably the misspelt one.
            return None;
        }
        let formula = self.formula(value, table, toml);
        let Some(id) = table.get("id") else {
            toml.error(value.span(), "this step has no `id`");
            return None;
        };
        let (place, id) = (toml.place(id), toml.text(id)?);
        if !self.ids.insert(id.clone()) {
            toml.log.error(place, format!("duplicate id: an earlier step is also `{id}`"));
            return None;
        }
        let expect_failure = expect_failure.is_some();
        Some(Step { id, place, note, formula: formula?, wrt, declarations, expect_failure })
    }

    fn formula(&self, step: &Value, table: &DeTable, toml: &mut Toml) -> Option<Formula> {
        let mut side =
            |value| Some(document::pasted(&toml.latex(value)?).into_snippet(&self.macros));
        let fault = match ["lhs", "rhs", "math"].map(|key| table.get(key)) {
            [None, None, Some(math)] => return side(math).map(Formula::Chain),
            [Some(lhs), Some(rhs), None] => {
                return side(lhs).zip(side(rhs)).map(|(lhs, rhs)| Formula::Pair(lhs, rhs));
            }
            [None, None, None] => "this step has no formula: give it `math`, or `lhs` and `rhs`",
            [_, _, Some(_)] => "a step has either `math`, or `lhs` and `rhs`, but not both",
            [Some(_), None, None] => "this step has `lhs` but no `rhs`",
            [None, Some(_), None] => "this step has `rhs` but no `lhs`",
        };
        toml.error(step.span(), fault);
        None
    }
}

fn parse_expect(word: &str) -> Result<(), String> {
    match word {
        "fail" => Ok(()),
        _ => {
            Err(format!("`expect` can only be \"fail\", not `{word}`; leave it out of a true step"))
        }
    }
}
