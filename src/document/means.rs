//! A barred name that nothing defines is the mean of what the link sums.

use std::sync::Arc;

use super::definitions;
use crate::meaning::{Entry, Head, Link, Side, rows};
use crate::syntax::{self, Accent, Kind, Mark, Node, Row, Sign};

/// `\bar{x} = \frac{1}{n} \sum_{i=1}^n x_i`, for each `\bar{x}` beside such a sum.
pub fn customary(link: &Link) -> Vec<Arc<Entry>> {
    let (mut barred, mut sums): (Vec<Node>, Vec<(Node, Row)>) = (Vec::new(), Vec::new());
    let mut pending = vec![link.left.row(), link.right.row()];
    while let Some(row) = pending.pop() {
        for (at, node) in row.iter().enumerate() {
            pending.extend(node.rows().into_iter().skip(usize::from(Head::of(node).is_some())));
            if rows::is_mark(node, Mark::Sum) {
                sums.push((
                    node.clone(),
                    row[at + 1..][..rows::term_length(&row[at + 1..])].to_vec(),
                ));
            }
            barred.extend(without_power(node).filter(|_| unbarred(node).is_some()));
        }
    }
    let mut entries: Vec<Arc<Entry>> = Vec::new();
    for name in &barred {
        let entry = sums.iter().find_map(|(sum, term)| mean(name, sum, term, &link.right));
        entries
            .extend(entry.filter(|new| entries.iter().all(|it| it.name != new.name)).map(Arc::new));
    }
    entries
}

fn unbarred(node: &Node) -> Option<syntax::Letter> {
    let mut letter = Head::of(node)?.stem.letter()?.clone();
    letter.accents.pop_if(|it| *it == Accent::Bar).map(|_| letter)
}

fn without_power(node: &Node) -> Option<Node> {
    let head = Head::of(node)?;
    let base = head.stem.node(node.span);
    let kind =
        Kind::Scripted { base: Box::new(base.clone()), sub: head.sub.to_vec(), sup: Row::new() };
    Some(if head.sub.is_empty() { base } else { Node { kind, span: node.span } })
}

fn mean(name: &Node, sum: &Node, term: &[Node], side: &Side) -> Option<Entry> {
    let (_, [index, equals, first], count @ [_, ..]) = rows::unscripted(sum) else { return None };
    (rows::relation(equals) == Some(Sign::Equal)
        && rows::whole_number(std::slice::from_ref(first)) == Some(1))
    .then_some(())?;
    let (letter, index, own) = (unbarred(name)?, Head::of(index)?.stem, Head::of(name)?.sub);
    let mut member = None;
    rows::any(term, &mut |node| {
        let is_member = Head::of(node).is_some_and(|head| {
            let others: Row =
                head.sub.iter().filter(|it| !rows::is_stem(it, &index)).cloned().collect();
            head.stem.letter() == Some(&letter)
                && others.len() < head.sub.len()
                && syntax::print(&others) == syntax::print(own)
        });
        member = without_power(node).filter(|_| is_member);
        is_member
    });
    let [name, sum, member] =
        [name, sum, &member?].map(|it| syntax::print(std::slice::from_ref(it)));
    let body = side.variant(format!(r"\frac{{1}}{{{}}} {sum} {member}", syntax::print(count)));
    definitions::entry(&side.variant(name), &[], &body, &|_| false)
}
