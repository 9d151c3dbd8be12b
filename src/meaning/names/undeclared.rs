//! The message for a name that nothing explains.

use crate::meaning::reader::Reader;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::{Fault, FaultKind};
use crate::syntax::{Kind, Mark, Node};

const MOST_SUGGESTIONS: usize = 3;

impl Reader<'_> {
    pub fn undeclared(&self, head: &Head) -> Fault {
        let is_label = |node: &&Node| {
            matches!(node.kind, Kind::Mark(Mark::Star | Mark::Prime) | Kind::Word(_))
        };
        let name = head.name(&head.sup[..head.sup.iter().take_while(is_label).count()]);
        let akin = self.nearest(&name, |other| is_akin(&name.stem, &other.stem));
        if akin.is_empty() && matches!(name.stem, Stem::Word(_)) {
            let message = format!(
                "derivcheck does not know {}; if it is a name, declare or define it",
                self.quote(head.span)
            );
            return self.unsupported(head.span, message);
        }
        let hint = match (&akin[..], &self.nearest(&name, |_| true)[..]) {
            ([], []) => "give its kind under [symbols]".into(),
            ([], others) => {
                format!("give its kind under [symbols] (nearest declared: {})", others.join(", "))
            }
            (akin, _) => format!("did you mean {}?", akin.join(" or ")),
        };
        self.fault(FaultKind::Undeclared, head.span, format!("`{name}` is not declared; {hint}"))
    }

    /// The spellings of the declared names that pass the test, the most alike first.
    fn nearest(&self, name: &Name, test: impl Fn(&Name) -> bool) -> Vec<String> {
        let written = name.to_string();
        let entries = self.scope.entries().filter(|entry| test(&entry.name));
        let mut ranked: Vec<_> = entries
            .map(|entry| (strsim::levenshtein(&written, &entry.name.to_string()), &entry.spelling))
            .collect();
        ranked.sort();
        ranked.iter().take(MOST_SUGGESTIONS).map(|(_, spelling)| format!("`{spelling}`")).collect()
    }
}

/// The same letter in any case, form and font, or nearly the same word.
fn is_akin(a: &Stem, b: &Stem) -> bool {
    let plain = |symbol: char| match symbol {
        'ϵ' => "ε".into(),
        'ϕ' => "φ".into(),
        'ϑ' => "θ".into(),
        other => other.to_lowercase().to_string(),
    };
    match (a, b) {
        (Stem::Letter(a), Stem::Letter(b)) => plain(a.symbol) == plain(b.symbol),
        (Stem::Word(a), Stem::Word(b)) => strsim::levenshtein(a, b) <= a.len().min(4) / 2,
        _ => false,
    }
}
