//! Finds the formulas, prose, macros and directives of a document.
//!
//! Each format has a reader that passes over the text once and tells a [`Builder`] what it meets.
//! Whatever opens first, be it code, a comment or a formula, hides all that starts inside it.

mod brackets;
mod builder;
mod definition;
mod delimiters;
mod directive;
mod escapes;
mod excerpt;
mod flavour;
mod inputs;
mod latex;
mod macro_table;
mod markdown;
mod notebook;
mod passages;
pub(super) mod preamble;
mod prose;
mod roles;
mod roots;
mod rst;
mod scan;
mod shorthand;
mod site;
mod sphinx;
#[cfg(test)]
mod tests;
mod unread;

use std::sync::Arc;

use builder::Builder;
pub use builder::Document;
pub use directive::is_waiver;
pub use flavour::Flavour;
use flavour::is_latex;
pub use preamble::Preamble;
pub use roots::Roots;
pub use site::Sites;
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub use {notebook::cell_sources, roots::is_root};

use super::SourceFile;
use super::log::Log;
use super::mapped::Mapped;
use super::settings::Surroundings;

pub fn read(
    file: &Arc<SourceFile>,
    flavour: Flavour,
    preamble: Preamble,
    surroundings: &dyn Surroundings,
    log: &mut Log,
) -> Document {
    let mut builder = Builder::new(file, preamble, Some(surroundings), read_as, log);
    read_as(flavour, &Mapped::of(file), &mut builder);
    builder.finish()
}

fn read_as(flavour: Flavour, source: &Mapped, builder: &mut Builder) {
    match flavour {
        Flavour::Latex => latex::read(source, builder),
        Flavour::Notebook => notebook::read(source, builder),
        Flavour::Rst => rst::read(source, builder),
        _ => markdown::read(source, flavour, builder),
    }
}

/// Learns LaTeX definitions, or a MathJax or KaTeX table.
pub fn learn_macro_file(file: &Arc<SourceFile>, preamble: &mut Preamble, log: &mut Log) {
    if is_latex(file) {
        let folders = preamble.folders.clone();
        let mut builder = Builder::new(file, std::mem::take(preamble), None, read_as, log);
        latex::read(&Mapped::of(file), &mut builder);
        *preamble = builder.preamble;
        preamble.folders = folders;
    } else {
        macro_table::learn_file(&Mapped::of(file).text, preamble);
    }
}

/// A formula that was copied out of a post, perhaps with its delimiters and escapes.
pub fn pasted(latex: &Mapped) -> Mapped {
    let latex = latex.trimmed();
    let inside = |(open, close): (&str, &str)| {
        let body = latex.text.strip_prefix(open)?.strip_suffix(close)?;
        (!body.contains(close)).then(|| latex.slice(open.len()..open.len() + body.len()))
    };
    let pairs = [("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)")];
    escapes::undo(pairs.into_iter().find_map(inside).unwrap_or(latex)).trimmed()
}
