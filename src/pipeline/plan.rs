//! What there is to judge: step files and documents become the same list of tasks.

use std::sync::Arc;

use super::Options;
use crate::document::{self, Context, Passage, Role};
use crate::finding::Group;
use crate::meaning::{Link, Scope, Side};
use crate::source::{Body, Derivation, Formula, Problem, Snippet, Step};
use crate::syntax::{self, Chain, Kind, Node, Sign, Span};

pub struct Plan {
    /// Still without findings.
    pub groups: Vec<Group>,
    pub tasks: Vec<Task>,
    pub problems: Vec<Problem>,
}

/// One written link.
pub struct Task {
    /// Its place in [`Plan::groups`].
    pub group: usize,
    pub tag: Option<String>,
    pub link: Link,
    /// The relation as it was written.
    pub sign: String,
    pub continues_chain: bool,
    pub role: Role,
    pub setting: Setting,
}

/// Where a link stands, which says how sure it is that the author claims it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Setting {
    Step,
    Display,
    Inline,
}

impl Task {
    pub fn context(&self) -> Option<&Context> {
        match &self.role {
            Role::Claim(context) => Some(context),
            _ => None,
        }
    }
}

impl Plan {
    pub fn of(derivation: &Derivation, options: &Options) -> Self {
        let mut plan = Self { groups: Vec::new(), tasks: Vec::new(), problems: Vec::new() };
        let is_wanted = |id: Option<&String>| options.only.is_none() || id == options.only.as_ref();
        match &derivation.body {
            Body::Steps(steps) => {
                let mut scope = Scope::default();
                plan.problems.extend(derivation.declarations.iter().flat_map(|d| scope.declare(d)));
                for step in steps.iter().filter(|step| is_wanted(Some(&step.id))) {
                    plan.add_step(step, &scope);
                }
            }
            Body::Document(_) => {
                let (passages, problems) = document::understand(derivation, options.trials.seed);
                plan.problems = problems;
                for passage in passages {
                    let tags = passage.statements.iter().map(|s| s.relation.tag.as_ref());
                    if tags.chain([passage.tag.as_ref()]).any(is_wanted) {
                        plan.add_passage(passage);
                    }
                }
            }
        }
        plan
    }

    fn add_step(&mut self, step: &Step, scope: &Scope) {
        let mut scope = scope.clone();
        self.problems.extend(scope.declare(&step.declarations));
        let claim = Role::Claim(Context {
            scope: Arc::new(scope),
            alternatives: Vec::new(),
            assumptions: Vec::new(),
            guesses: Vec::new(),
            doubt: None,
        });
        let wrt: Vec<Side> = step.wrt.iter().map(Side::parse).collect();
        let task = |link, sign: &str, continues_chain, role| Task {
            group: self.groups.len(),
            tag: Some(step.id.clone()),
            link,
            sign: sign.into(),
            continues_chain,
            role,
            setting: Setting::Step,
        };
        match &step.formula {
            Formula::Pair(left, right) => {
                let (left, right) = (Side::parse(left), Side::parse(right));
                let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt };
                self.tasks.push(task(link, "=", false, claim));
            }
            Formula::Chain(snippet) => {
                let chains = syntax::parse_step(&snippet.text, &snippet.macros).chains;
                let before = self.tasks.len();
                for chain in chains.iter().filter(|chain| !chain.is_aside) {
                    let links = links(snippet, chain, &wrt).into_iter().enumerate();
                    self.tasks.extend(links.map(|(index, (link, sign))| {
                        task(link, &snippet.text[sign.range()], index > 0, claim.clone())
                    }));
                }
                if self.tasks.len() == before {
                    let (link, role) = without_relation(snippet, &chains, claim);
                    self.tasks.push(task(link, "", false, role));
                } else {
                    let strays = chains.iter().filter_map(|chain| stray(snippet, chain));
                    self.tasks.extend(strays.map(|(link, role)| task(link, "", false, role)));
                }
            }
        }
        self.groups.push(Group {
            id: Some(step.id.clone()),
            place: step.place.clone(),
            note: step.note.clone(),
            cell: None,
            expect_failure: step.expect_failure,
            findings: Vec::new(),
        });
    }

    fn add_passage(&mut self, passage: Passage) {
        let Passage { math, tag, statements } = passage;
        if statements.is_empty() {
            return;
        }
        let tag = tag.or(math.label);
        self.tasks.extend(statements.into_iter().map(|statement| Task {
            group: self.groups.len(),
            tag: statement.relation.tag.or_else(|| tag.clone()),
            link: statement.link,
            sign: math.latex.text.get(statement.relation.span.range()).unwrap_or("=").into(),
            continues_chain: statement.continues_chain,
            role: statement.role,
            setting: if math.display { Setting::Display } else { Setting::Inline },
        }));
        self.groups.push(Group {
            id: tag,
            place: math.latex.place(math.latex.whole()),
            note: None,
            cell: math.cell,
            expect_failure: false,
            findings: Vec::new(),
        });
    }
}

/// A chain's links, each with the span of its sign.
fn links(snippet: &Arc<Snippet>, chain: &Chain, wrt: &[Side]) -> Vec<(Link, Span)> {
    let sides: Vec<Side> = chain.sides.iter().map(|side| Side::new(snippet, side)).collect();
    let link = |(pair, relation): (&[Side], &syntax::WrittenRelation)| {
        let (left, right, head) = (pair[0].clone(), pair[1].clone(), sides[0].clone());
        (Link { left, sign: relation.sign, right, head, wrt: wrt.to_vec() }, relation.span)
    };
    sides.windows(2).zip(&chain.relations).map(link).collect()
}

/// A formula that has no links is still one result: its syntax error, or that it claims nothing.
fn without_relation(snippet: &Arc<Snippet>, chains: &[Chain], claim: Role) -> (Link, Role) {
    let faulty = chains.iter().flat_map(|chain| &chain.sides).find(|side| side.nodes.is_err());
    let (side, role) = match faulty {
        Some(side) => (Side::new(snippet, side), claim),
        None => {
            let reason = "the formula has no relation, such as `=`, so it claims nothing";
            (Side::parse(snippet), Role::Unchecked(reason.into()))
        }
    };
    let (left, head) = (side.clone(), side.clone());
    (Link { left, sign: Sign::Equal, right: side, head, wrt: Vec::new() }, role)
}

/// Mathematics that stands in no link must not pass for checked.
fn stray(snippet: &Arc<Snippet>, chain: &Chain) -> Option<(Link, Role)> {
    let ([side], "") = (&chain.sides[..], chain.lead.as_str()) else { return None };
    let side = Side::new(snippet, side);
    let is_prose = |node: &Node| matches!(node.kind, Kind::Word(_) | Kind::Text(_));
    if side.nodes.is_ok() && side.row().iter().all(is_prose) {
        return None;
    }
    let reason = format!(
        "`{}` is no side of a relation; if it continues a row, start it with `&` or an operator",
        syntax::excerpt(side.text())
    );
    let (left, head) = (side.clone(), side.clone());
    Some((
        Link { left, sign: Sign::Equal, right: side, head, wrt: Vec::new() },
        Role::Unchecked(reason),
    ))
}
