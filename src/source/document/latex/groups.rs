//! How far a definition reaches: to the end of its group, and not out of a branch that is off.

use super::{LatexReader, hidden};
use crate::source::document::preamble::Saved;

/// TeX's own limit on grouping levels.
const MAX_DEPTH: usize = 255;

#[derive(PartialEq)]
pub enum Closer {
    Brace,
    EndGroup,
    End(String),
}

#[derive(Default)]
pub struct Groups {
    /// Each with the definitions outside it. The braces of an argument are no group.
    open: Vec<(Closer, Option<Saved>)>,
    branches: Vec<Branch>,
    /// Where a `{` would start an argument, as in `\AtBeginDocument{\def…}`.
    argument: Option<usize>,
}

/// A switch may be thrown for another edition, so the formulas of both branches are read.
enum Branch {
    On,
    Off(Saved),
    Unknown,
}

impl LatexReader<'_, '_> {
    pub(super) fn expect_argument(&mut self, after: usize) {
        let from = self.scan.skip_options(after);
        let next = self.scan.skip_spaces(from);
        self.groups.argument = Some(next).filter(|_| !self.scan.text[from..next].contains("\n\n"));
    }

    pub(super) fn open_brace(&mut self, at: usize) {
        let is_group = self.groups.argument != Some(at);
        self.push_group(Closer::Brace, is_group);
    }

    pub(super) fn close_brace(&mut self, at: usize) {
        if self.close_group(&Closer::Brace) == Some(false) {
            self.expect_argument(at + 1);
        }
    }

    pub(super) fn open_group(&mut self, closer: Closer) {
        self.push_group(closer, true);
    }

    fn push_group(&mut self, closer: Closer, is_group: bool) {
        if self.groups.open.len() < MAX_DEPTH {
            self.groups.open.push((closer, is_group.then(|| self.builder.preamble.saved())));
        }
    }

    /// Says whether what was closed was a group.
    pub(super) fn close_group(&mut self, closer: &Closer) -> Option<bool> {
        let depth = self.groups.open.iter().rposition(|(open, _)| open == closer)?;
        let (_, outside) = self.groups.open.drain(depth..).next()?;
        Some(outside.map(|outside| self.builder.preamble.restore(outside)).is_some())
    }

    /// Deals with the command at `at` if it opens or closes a group or a branch, or is a switch.
    pub(super) fn grouping(&mut self, at: usize, name: &str) -> Option<usize> {
        let after = at + 1 + name.len();
        match name {
            "begingroup" => self.open_group(Closer::EndGroup),
            "bgroup" => self.open_group(Closer::Brace),
            "endgroup" => _ = self.close_group(&Closer::EndGroup),
            "egroup" => _ = self.close_group(&Closer::Brace),
            "newif" => {
                let start = self.scan.skip_spaces(after);
                let command = self.scan.command(start);
                self.builder.preamble.set_switch(command.strip_prefix(r"\if")?, false);
                return Some(start + command.len());
            }
            "else" | "fi" => {
                let was_on = match self.groups.branches.pop()? {
                    Branch::On => Some(true),
                    Branch::Off(outside) => {
                        self.builder.preamble.restore(outside);
                        Some(false)
                    }
                    Branch::Unknown => None,
                };
                if name == "else" {
                    self.open_branch(was_on.map(|on| !on));
                }
            }
            _ if name.starts_with("if") && hidden::opens_conditional(self.scan, at) => {
                self.open_branch(self.builder.preamble.switch(&name[2..]));
            }
            _ => {
                let on = name.strip_suffix("true").map(|switch| (switch, true));
                let (switch, on) = on.or(name.strip_suffix("false").map(|it| (it, false)))?;
                self.builder.preamble.switch(switch)?;
                self.builder.preamble.set_switch(switch, on);
            }
        }
        Some(after)
    }

    /// Whether every edition comes this way. An argument may be a branch, as of `\ifthenelse`.
    pub(super) fn is_unconditional(&self) -> bool {
        self.groups.branches.is_empty() && self.groups.open.iter().all(|open| open.1.is_some())
    }

    fn open_branch(&mut self, is_on: Option<bool>) {
        self.groups.branches.push(match is_on {
            Some(true) => Branch::On,
            Some(false) => Branch::Off(self.builder.preamble.saved()),
            None => Branch::Unknown,
        });
    }
}
