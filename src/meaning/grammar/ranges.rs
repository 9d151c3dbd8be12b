//! What is written under and over a sum: its indices, and their limits.

use crate::meaning::reader::Reader;
use crate::meaning::written::name::Name;
use crate::meaning::written::rows::{self, relation};
use crate::syntax::{Kind, Node, Separator, Sign};

/// One index of a sum, as written. A limit comes with the step that makes it inclusive.
#[derive(Debug)]
pub struct Index<'n> {
    pub name: Name,
    pub from: Option<(&'n [Node], i64)>,
    pub to: Option<(&'n [Node], i64)>,
    pub except: Option<&'n [Node]>,
    /// A set that a document names but does not list.
    pub among: Option<Name>,
}

impl Index<'_> {
    pub fn new(name: Name) -> Self {
        Self { name, from: None, to: None, except: None, among: None }
    }
}

impl Reader<'_> {
    /// The one letter that indexes something in the next term and means nothing else.
    pub(super) fn unwritten_index(&self, rest: &[Node]) -> Option<Name> {
        let mut letters: Vec<Name> = Vec::new();
        rows::any(&rest[..rows::term_length(rest)], &mut |node| {
            let (base, sub, sup) = rows::unscripted(node);
            let scripts = sub
                .iter()
                .chain(crate::meaning::names::entry::raised(sup).unwrap_or_default())
                .filter(|_| !matches!(base, Kind::Mark(_)));
            for name in scripts.filter_map(|part| Name::of(std::slice::from_ref(part))) {
                if crate::meaning::guessed::is_index_letter(&name.stem)
                    && !self.is_known(&name)
                    && !self.is_guessed_size(&name)
                    && !letters.contains(&name)
                {
                    letters.push(name);
                }
            }
            false
        });
        letters.pop().filter(|_| letters.is_empty())
    }

    /// Reads `n=1`, `i,j`, `ij`, `i,j=1`, `j \ne i`, `i<j` and `1 \le i < j \le N`.
    pub(super) fn written_indices<'n>(
        &self,
        sub: &'n [Node],
        sup: &'n [Node],
    ) -> Option<Vec<Index<'n>>> {
        let mut indices: Vec<Index> = Vec::new();
        for clause in sub
            .split(|node| matches!(node.kind, Kind::Separator(Separator::Comma | Separator::Colon)))
        {
            let signs: Vec<_> = clause.iter().filter_map(relation).collect();
            let sides: Vec<_> = clause.split(|node| relation(node).is_some()).collect();
            match (&sides[..], &signs[..]) {
                ([letters], []) => {
                    for letter in *letters {
                        indices.push(Index::new(index_name(std::slice::from_ref(letter))?));
                    }
                }
                ([name, set], [Sign::In])
                    if self.scope.is_open() && !self.mentions_bound_index(set) =>
                {
                    let name = index_name(name)
                        .filter(|name| crate::meaning::is_index_letter(&name.stem))?;
                    let set = Name::of(set)?;
                    indices
                        .iter_mut()
                        .for_each(|index| index.among = index.among.take().or(Some(set.clone())));
                    indices.push(Index { among: Some(set), ..Index::new(name) });
                }
                ([name, first], [Sign::Equal]) => {
                    indices.push(Index::new(index_name(name)?));
                    indices
                        .iter_mut()
                        .for_each(|index| index.from = index.from.or(Some((first, 0))));
                }
                _ => self.constrain(&mut indices, &sides, &signs)?,
            }
        }
        let last = sup
            .split(|node| relation(node) == Some(Sign::Equal))
            .next_back()
            .filter(|last| !last.is_empty());
        for index in &mut indices {
            index.to = index.to.or(last.map(|last| (last, 0)));
        }
        Some(indices)
    }

    fn constrain<'n>(
        &self,
        indices: &mut Vec<Index<'n>>,
        sides: &[&'n [Node]],
        signs: &[Sign],
    ) -> Option<()> {
        let is_new = |at: usize, name: &Name| match sides.len() {
            2 => {
                at == 0
                    || (indices.is_empty()
                        && !self.is_known(name)
                        && !self.is_guessed_size(name)
                        && self.used_index(name).is_none()
                        && !self.scope.is_open())
            }
            length => at > 0 && at < length - 1,
        };
        let names: Vec<_> = sides
            .iter()
            .enumerate()
            .map(|(at, side)| {
                index_name(side).filter(|name| {
                    is_new(at, name) || indices.iter().any(|index| index.name == *name)
                })
            })
            .collect();
        for name in names.iter().flatten() {
            if indices.iter().all(|index| index.name != *name) {
                indices.push(Index::new(name.clone()));
            }
        }
        let position = |indices: &[Index], at: usize| {
            indices.iter().position(|index| Some(&index.name) == names[at].as_ref())
        };
        for (at, &sign) in signs.iter().enumerate() {
            // The inner of the two indices takes the condition.
            let (left, right) = (position(indices, at), position(indices, at + 1));
            let (index, other, is_left) = if left > right {
                (left?, sides[at + 1], true)
            } else {
                (right?, sides[at], false)
            };
            let index = &mut indices[index];
            let step = i64::from(matches!(sign, Sign::Less | Sign::Greater));
            match sign {
                Sign::NotEqual if index.except.is_none() => index.except = Some(other),
                Sign::Less | Sign::AtMost | Sign::Greater | Sign::AtLeast
                    if matches!(sign, Sign::Less | Sign::AtMost) == is_left =>
                {
                    index.to = Some((other, -step))
                }
                Sign::Less | Sign::AtMost | Sign::Greater | Sign::AtLeast => {
                    index.from = Some((other, step))
                }
                _ => return None,
            }
        }
        if let [_, .., last] = sides[1..] {
            indices.iter_mut().for_each(|index| index.to = index.to.or(Some((last, 0))));
        }
        Some(())
    }
}

fn index_name(row: &[Node]) -> Option<Name> {
    Name::of(row).filter(|name| name.stem.letter().is_some() && !name.stem.is_heavy())
}
