//! Links that held and whose text is still there, but is no link now, as after a lost `$` or `=`.

use super::edits::Revisions;
use super::statements::Statement;
use crate::source::{Loader, Place, Problem};

/// In bytes. A shorter link's sides may stand together elsewhere by chance.
const SHORTEST: usize = 8;

pub fn warnings(revisions: &Revisions, loader: &Loader) -> Vec<Problem> {
    let Revisions { old, new, pairs } = revisions;
    let warning = |statement: &Statement| {
        let [left, _, right] = statement.parts.each_ref().map(|part| &part.place);
        let gap = left.file.text.get(left.range.end..right.range.start)?.len();
        let file = loader.read(statement.path()).filter(|it| it.text != left.file.text)?;
        let (left, right) = (left.text(), right.text());
        let is_unread = |&at: &usize| {
            let end = file.text[..at].rfind(left).map(|start| start + left.len());
            end.is_some_and(|end| at - end <= gap)
                && new.around(&file.path, &(at..at + right.len())).is_none()
        };
        let start = file.text.match_indices(right).map(|(at, _)| at).find(is_unread)?;
        let place = Place { file, range: start..start + right.len() };
        let message = format!("`{}` held, and is no longer read as a link", statement.text());
        Some(Problem { warning: true, ..Problem::at(place, message) })
    };
    let gone = old.all.iter().zip(&pairs.new_of).filter(|it| it.1.is_none()).map(|it| it.0);
    let is_long = |it: &Statement| it.parts[0].typed.len() + it.parts[2].typed.len() >= SHORTEST;
    gone.filter(|it| it.holds() && is_long(it)).filter_map(warning).collect()
}
