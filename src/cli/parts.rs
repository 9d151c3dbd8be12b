//! A document that inputs other files is checked as one, and reported file by file.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::inputs::{Input, Inputs, identity};
use super::results::guarded;
use crate::finding::Checked;
use crate::source::{Body, Item, Loader, Problem, SourceFile};

/// What a document brings in.
#[derive(Default)]
struct Reach {
    parts: Vec<PathBuf>,
    /// Those of its files that hold formulas, itself included.
    with_formulas: HashSet<PathBuf>,
    problems: Vec<Problem>,
}

impl Reach {
    fn of(input: &Input, loader: &Loader) -> Option<Self> {
        let is_whole = input.path.extension().is_some_and(|it| it == "toml" || it == "ipynb");
        let loaded = (!is_whole).then(|| guarded(&input.path, || input.load(loader)))?.ok()?;
        let derivation = loaded.derivation.filter(|it| !it.parts.is_empty())?;
        let Body::Document(items) = &derivation.body else { return None };
        let holders: HashSet<_> = items
            .iter()
            .filter_map(|item| match item {
                Item::Math(math) => Some(&math.latex.file.path),
                _ => None,
            })
            .collect();
        Some(Self {
            parts: derivation.parts.iter().map(|part| identity(&part.path)).collect(),
            with_formulas: holders.into_iter().map(|path| identity(path)).collect(),
            problems: loaded.problems,
        })
    }
}

/// Leaves out the files that another one inputs, and a second edition of the same chapters.
pub fn leave_out(inputs: &mut Inputs, loader: &Loader) {
    if inputs.files.len() < 2 {
        return;
    }
    let reach =
        |input: &Input| (identity(&input.path), Reach::of(input, loader).unwrap_or_default());
    let mut reaches: Vec<_> = inputs.files.par_iter().map(reach).enumerate().collect();
    // A root reaches further than any file that it inputs.
    reaches.sort_by_key(|(_, (_, reach))| std::cmp::Reverse(reach.parts.len()));
    let (mut covered, mut kept) = (HashSet::new(), HashSet::new());
    for (index, (path, reach)) in reaches {
        if covered.contains(&path) {
            continue;
        }
        if !reach.with_formulas.is_empty() && reach.with_formulas.is_subset(&covered) {
            inputs.problems.extend(reach.problems);
        } else {
            kept.insert(index);
            covered.extend(reach.parts.into_iter().chain([path]));
        }
    }
    let files = std::mem::take(&mut inputs.files).into_iter().enumerate();
    inputs.files =
        files.filter_map(|(index, input)| kept.contains(&index).then_some(input)).collect();
}

/// The results of the document's own file, and then those of each part.
pub fn split(mut whole: Checked, parts: &[Arc<SourceFile>]) -> Vec<Checked> {
    let (groups, problems) =
        (std::mem::take(&mut whole.groups), std::mem::take(&mut whole.problems));
    let files = std::iter::once(&whole.file).chain(parts);
    let mut all: Vec<_> =
        files.map(|file| Checked { file: file.clone(), ..whole.clone() }).collect();
    let index =
        |path: &PathBuf| parts.iter().position(|part| part.path == *path).map_or(0, |at| at + 1);
    groups.into_iter().for_each(|group| all[index(&group.place.file.path)].groups.push(group));
    problems.into_iter().for_each(|problem| all[index(&problem.path)].problems.push(problem));
    all
}
