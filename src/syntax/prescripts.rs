//! Scripts that stand before their symbol: the transpose `{}^tA`, and the binomial `{}_nC_k`.

use super::item::{Item, Script};
use super::{Kind, Mark, Node, Row, Span};

/// Whether the script, between these neighbours, belongs to the one after it.
pub fn leads(script: &Script, before: Option<&Node>, after: Option<&Item>) -> bool {
    let Some(after) = after.and_then(Item::kind).filter(|kind| is_value(kind)) else {
        return false;
    };
    let has_no_base = before.is_none_or(|node| !is_value(&node.kind));
    if !script.raised {
        return script.detached && letter(after) == Some('C');
    }
    // `A^{-1}{}^\top B` avoids a double superscript, and so belongs to what precedes it.
    let is_top = |kind: &Kind| letter(kind) == Some('T') || matches!(kind, Kind::Mark(Mark::Top));
    let is_transpose = matches!(&script.row[..], [only] if is_top(&only.kind));
    let is_after_operator =
        before.is_none_or(|node| matches!(node.kind, Kind::Operator(_) | Kind::Separator(_)));
    (is_small_t(&script.row) && (script.detached || has_no_base))
        || (is_transpose && is_after_operator)
}

pub fn is_small_t(script: &[Node]) -> bool {
    matches!(script, [only] if letter(&only.kind) == Some('t'))
}

/// The node, complete with its own scripts, under the script that led it.
pub fn applied(script: &Script, at: Span, node: Node) -> Option<Node> {
    let span = at.join(node.span);
    let top = vec![Node { kind: Kind::Mark(Mark::Top), span: at }];
    let kind = match node.kind {
        Kind::Scripted { base, sub, sup } if sup.is_empty() => match script.raised {
            true => Kind::Scripted { base, sub, sup: top },
            false => Kind::Binomial(script.row.clone(), sub),
        },
        _ if script.raised => Kind::Scripted { base: Box::new(node), sub: Row::new(), sup: top },
        _ => return None,
    };
    Some(Node { kind, span })
}

fn is_value(kind: &Kind) -> bool {
    !matches!(kind, Kind::Operator(_) | Kind::Separator(_) | Kind::Text(_))
}

fn letter(kind: &Kind) -> Option<char> {
    match kind {
        Kind::Letter(letter) => Some(letter.symbol),
        _ => None,
    }
}
