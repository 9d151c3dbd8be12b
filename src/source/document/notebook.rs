//! Jupyter notebooks: the Markdown cells, at their places in the JSON.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::Builder;
use super::{Flavour, markdown};
use crate::source::mapped::{Container, Mapped};
use crate::source::quoted;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// One string, or an array of lines.
    #[serde(borrow, default)]
    source: Option<&'a RawValue>,
}

pub fn read(source: &Mapped, builder: &mut Builder) {
    let notebook = match serde_json::from_str::<Notebook>(&source.text) {
        Ok(notebook) => notebook,
        Err(error) => {
            let lines = source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let at = source.text.floor_char_boundary(at);
            let message = format!("this is no notebook of format 4: {error}");
            return builder.log.error(source.place(at..at), message);
        }
    };
    for (index, cell) in notebook.cells.iter().enumerate() {
        builder.cell = Some(index + 1);
        if let Some(value) = cell.source.filter(|_| cell.cell_type == "markdown") {
            markdown::read(&text_of(source, value), Flavour::Notebook, builder);
        }
        builder.paragraph_break();
    }
}

fn text_of(source: &Mapped, value: &RawValue) -> Mapped {
    // A raw value is a piece of the text that was parsed.
    let start = |value: &RawValue| value.get().as_ptr().addr() - source.text.as_ptr().addr();
    let lines = serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]);
    let mut text = source.empty_at(start(value)).inside(Container::Quoted);
    for line in lines.into_iter().filter(|line| line.get().starts_with('"')) {
        let line = quoted::contents(source, start(line)..start(line) + line.get().len());
        text.copy(&line, 0..line.text.len());
    }
    text.with_plain_line_ends()
}
