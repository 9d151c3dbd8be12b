//! The commands that bring in other files.

use std::ops::Range;
use std::path::PathBuf;

use super::LatexReader;
use crate::source::document::inputs::{self, Purpose};
use crate::source::document::shorthand::InputCall;
use crate::source::folder_of;

/// In folders.
const LONGEST_INPUT_PATH: usize = 64;

impl LatexReader<'_, '_> {
    /// Deals with the command at `at` if it brings in a file.
    pub(super) fn inclusion(&mut self, at: usize, name: &str) -> Option<usize> {
        let after = at + 1 + name.len();
        match name {
            "input" | "include" => self.input(at..after, Purpose::Text),
            "includestandalone" => self.input(at..self.scan.skip_options(after), Purpose::Text),
            // As in `\g@addto@macro\input@path{{figures/}}`.
            "input@path" => {
                let folders = self.scan.group(after)?;
                self.extend_input_path(folders.clone());
                Some(folders.end + 1)
            }
            "InputIfFileExists" | "@input" => self.input(at..after, Purpose::TextIfThere),
            "subfile" | "subfileinclude" => {
                let file = self.scan.group(after)?;
                let path = PathBuf::from(self.name(file.clone()));
                let name = path.file_name()?.to_str()?;
                let outside = self.builder.preamble.saved();
                self.import(folder_of(&path).into(), name, true, at..file.end + 1);
                self.builder.preamble.restore(outside);
                Some(file.end + 1)
            }
            "import" | "inputfrom" | "includefrom" | "subimport" | "subinputfrom"
            | "subincludefrom" => {
                let folder = self.scan.group(self.scan.skip_options(after))?;
                let file = self.scan.group(folder.end + 1)?;
                let (folder, file, end) =
                    (self.name(folder), self.name(file.clone()), file.end + 1);
                self.import(folder.into(), &file, name.starts_with("sub"), at..end);
                Some(end)
            }
            "usepackage" | "RequirePackage" => self.packages(after, "sty"),
            "documentclass" | "LoadClass" => {
                self.builder.inputs.in_preamble = true;
                self.packages(after, "cls")
            }
            _ => None,
        }
    }

    /// Takes on a list of folders, each in braces.
    pub(super) fn extend_input_path(&mut self, list: Range<usize>) {
        let root = self.builder.preamble.folders.first().cloned().unwrap_or_default();
        let mut at = list.start;
        while let Some(open) = self.scan.find("{", at).filter(|&open| open < list.end)
            && let Some(folder) = self.scan.group(open)
            && self.builder.preamble.input_path.len() < LONGEST_INPUT_PATH
        {
            at = folder.end;
            let folder = root.join(self.name(folder));
            self.builder.preamble.input_path.push(folder);
        }
    }

    fn name(&self, range: Range<usize>) -> String {
        self.expanded(&self.scan.text[range])
    }

    fn expanded(&self, name: &str) -> String {
        let name = name.trim_matches([' ', '\t', '\n', '%', '"']);
        let expanded = name.contains('\\').then(|| self.builder.preamble.macros().text_of(name));
        expanded.flatten().unwrap_or_else(|| name.into())
    }

    fn input(&mut self, command: Range<usize>, purpose: Purpose) -> Option<usize> {
        let (name, end) = match self.scan.group(command.end) {
            Some(file) => (file.clone(), file.end + 1),
            None => {
                let start = self.scan.skip_spaces(command.end);
                let rest = &self.scan.text[start..self.scan.line_end(start)];
                let length = match rest.strip_prefix('"') {
                    Some(quoted) => quoted.find('"')? + 2,
                    None => rest.find([' ', '\t', '%', '\\', '{', '}']).unwrap_or(rest.len()),
                };
                (length > 0).then_some((start..start + length, start + length))?
            }
        };
        let name = self.name(name);
        inputs::input(self.builder, &name, purpose, self.source.place(command.start..end));
        Some(end)
    }

    /// Inputs a file whose own inputs are looked for in `folder` first.
    fn import(&mut self, folder: PathBuf, name: &str, is_relative: bool, range: Range<usize>) {
        let folders = &mut self.builder.preamble.folders;
        let from = if is_relative { folders.last() } else { folders.first() };
        folders.push(from.map_or_else(|| folder.clone(), |from| from.join(&folder)));
        inputs::input(self.builder, name, Purpose::Text, self.source.place(range));
        self.builder.preamble.folders.pop();
    }

    pub(super) fn input_by_macro(&mut self, call: &InputCall, command: Range<usize>) {
        let (mut name, mut at) = (call.name.clone(), self.scan.skip_options(command.end));
        for number in 1 + usize::from(call.parameters.optional)..=call.parameters.count {
            let Some(argument) = self.scan.group(at) else { return };
            at = argument.end + 1;
            name = name.replace(&format!("#{number}"), &self.scan.text[argument]);
        }
        if let Some(depth) = call.heading {
            self.builder.section(depth);
        }
        let (name, place) = (self.expanded(&name), self.source.place(command.start..at));
        inputs::input(self.builder, &name, Purpose::TextIfThere, place);
    }

    fn packages(&mut self, after: usize, extension: &str) -> Option<usize> {
        let names = self.scan.group(self.scan.skip_options(after))?;
        for name in self.scan.text[names.clone()].split(',') {
            let (name, place) = (self.expanded(name), self.source.place(names.clone()));
            self.builder.preamble.use_package(&name);
            inputs::input(self.builder, &format!("{name}.{extension}"), Purpose::Package, place);
        }
        Some(names.end + 1)
    }
}
