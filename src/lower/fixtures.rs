//! Scopes and readings from text, for the judges' tests.

use super::Reading;
use crate::bind;
use crate::infer::Scope;
use crate::source::{self, Snippet};
use crate::term::{Link, Side};

pub fn scope(toml: &str) -> Scope {
    let loaded = source::load_bytes("model.toml".as_ref(), toml.into());
    let mut scope = Scope::default();
    for declarations in &loaded.derivation.unwrap().declarations {
        assert!(scope.declare(declarations).is_empty());
    }
    scope
}

/// Every reading of a link that has each `wrt` symbol after an `@`.
pub fn readings(scope: &Scope, text: &str) -> Vec<Reading> {
    let mut parts = text.split('@').map(|part| Snippet::standalone("link", part));
    let snippet = parts.next().unwrap();
    let chain = bind::block(&snippet).chains.remove(0);
    let [left, right] = [0, 1].map(|index| chain.sides[index].clone());
    let wrt = parts.map(|name| Side::parse(&name)).collect();
    let link = Link { head: left.clone(), left, sign: chain.relations[0].sign, right, wrt };
    super::attempt_at_most(&link, scope, usize::MAX)
        .readings
        .unwrap_or_else(|fault| panic!("{text}: {}", fault.message))
}
