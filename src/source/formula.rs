//! One formula from the command line, with its declarations.

use std::sync::Arc;

use super::kind::{parse_kind, parse_size_range};
use super::log::Log;
use super::mapped::Mapped;
use super::{
    Body, Declarations, Derivation, Item, Loaded, Math, SizeEntry, Snippet, SourceFile,
    SymbolEntry, document,
};

/// A document of one display formula. Each of `lets` is `A, B: spd(M)`, `S = A + B` or `N = 2..4`.
pub fn load_formula(latex: &str, lets: &[String], assumed: &[String], wrt: &[String]) -> Loaded {
    let mut log = Log::default();
    let mut declarations = Declarations::default();
    for text in lets {
        let source = Mapped::of(&SourceFile::from_text("<--let>", text));
        if let Err(message) = declare(&source, &mut declarations) {
            log.error(source.whole(), message);
        }
    }
    declarations.assumed = assumed.iter().map(|it| Snippet::standalone("<--assume>", it)).collect();
    let file = SourceFile::from_text("<formula>", latex);
    let latex = document::pasted(&Mapped::of(&file)).into_snippet(&Arc::default());
    let wrt = wrt.iter().map(|name| Snippet::standalone("<--wrt>", name)).collect();
    let math = Math {
        latex,
        display: true,
        label: None,
        cell: None,
        wrt,
        skip: false,
        role: None,
        shares_brackets: false,
    };
    let body = Body::Document(vec![Item::Math(math)]);
    // Guessing a kind that the user tried to give would answer another question.
    let derivation =
        Derivation { file, parts: Vec::new(), title: None, declarations: vec![declarations], body };
    let is_sound = log.errors == 0;
    log.finish(is_sound.then_some(derivation))
}

fn declare(source: &Mapped, declarations: &mut Declarations) -> Result<(), String> {
    const USAGE: &str = "write `NAME: KIND`, as in `A: spd(M)`, or `NAME = FORMULA`";
    let text = &source.text;
    let (start, sign) = match (text.find(":="), text.find(':')) {
        (Some(at), _) => (at, ":="),
        (None, Some(at)) => (at, ":"),
        (None, None) => (text.find('=').ok_or(USAGE)?, "="),
    };
    let name = source.slice(0..start).trimmed();
    let value = source.slice(start + sign.len()..text.len()).trimmed();
    if name.text.is_empty() || value.text.is_empty() {
        return Err(USAGE.into());
    }
    let macros = Arc::default();
    if sign == ":" {
        let (kind, names) = (parse_kind(&value.text)?, name.into_snippet(&macros));
        declarations.symbols.push(SymbolEntry { names, kind, kind_place: value.whole() });
    } else if value.text.contains("..") && !value.text.contains("...") {
        let (low, high) = parse_size_range(&value.text)?;
        declarations.sizes.push(SizeEntry { name: name.text, low, high, place: value.whole() });
    } else {
        declarations.definitions.push((name.into_snippet(&macros), value.into_snippet(&macros)));
    }
    Ok(())
}
