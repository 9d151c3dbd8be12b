//! Step files and documents become the same list of links, each with what became of it.

use std::sync::Arc;

use super::Options;
use crate::bind;
use crate::document::{self, Block, Conclusion, Explanation};
use crate::finding::{Cause, Group};
use crate::infer::{Approach, Scope};
use crate::lint::{Alarm, Lint};
use crate::outline::Site;
use crate::probe::{Depth, Probe, Probed};
use crate::repair;
use crate::source::{Body, Derivation, Formula, Problem, Snippet, Step};
use crate::syntax::{self, Chain, Sign, Span};
use crate::term::{Form, Link, Side, Stem, Term};

use rayon::prelude::*;

#[derive(Default)]
pub struct Plan {
    /// Still without findings.
    pub groups: Vec<Group>,
    pub tasks: Vec<Task>,
    /// Each with its place in [`Self::groups`].
    pub alarms: Vec<(usize, &'static Lint, Alarm)>,
    pub problems: Vec<Problem>,
    pub is_document: bool,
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
    pub explanation: Explanation,
}

/// A link of a step, or a piece of it that only stands in for one.
struct Written {
    link: Link,
    sign: String,
    /// Its step is its formula.
    site: Site,
    no_claim: Option<Cause>,
}

impl Plan {
    pub fn of(
        derivation: &Derivation,
        options: &Options,
        probe: &Probe,
        advance: &(dyn Fn(usize) + Sync),
    ) -> Self {
        let Body::Steps(steps) = &derivation.body else {
            let (blocks, problems) = document::understand(derivation, probe, advance);
            let mut plan = Self { problems, is_document: true, ..Self::default() };
            blocks.into_iter().for_each(|block| plan.add_block(block));
            return plan;
        };
        let (mut plan, mut scope, mut links) = (Self::default(), Scope::default(), Vec::new());
        plan.problems.extend(derivation.declarations.iter().flat_map(|it| scope.declare(it)));
        plan.problems.extend(
            derivation.declarations.iter().flat_map(|it| scope.undeclared_in_hypotheses(it)),
        );
        for step in
            steps.iter().filter(|step| options.only.as_ref().is_none_or(|id| *id == step.id))
        {
            let mut scope = scope.clone();
            plan.problems.extend(scope.declare(&step.declarations));
            plan.problems.extend(scope.undeclared_in_hypotheses(&step.declarations));
            scope.approaches = approaches(step);
            links
                .extend(written(step, plan.groups.len()).into_iter().map(|it| (it, scope.clone())));
            plan.groups.push(Group {
                id: Some(step.id.clone()),
                place: step.place.clone(),
                note: step.note.clone(),
                cell: None,
                expect_failure: step.expect_failure,
                findings: Vec::new(),
            });
        }
        let ask = |(written, scope): &(Written, Scope)| {
            advance(links.len());
            let depth = if written.no_claim.is_some() { Depth::Shapes(1) } else { Depth::Verdict };
            probe.clone().ask(&written.link, scope, depth)
        };
        let probed: Vec<Probed> = links.par_iter().map(ask).collect();
        let is_wrong = |(probed, (written, _)): (&Probed, &(Written, _))| {
            written.no_claim.is_none() && is_refutable(probed)
        };
        let cases = probed
            .iter()
            .zip(&links)
            .map(|it| repair::Case { probed: it.0, is_wrong: is_wrong(it) });
        let cases: Vec<_> = cases.collect();
        let sites: Vec<_> = links.iter().map(|it| it.0.site).collect();
        let explanations = document::explain_claims(&sites, &cases, probe);
        for ((written, _), mut explanation) in links.into_iter().zip(explanations) {
            let Written { link, sign, site, no_claim } = written;
            let (group, continues_chain) = (site.formula, site.link > 0);
            if let Some(cause) = no_claim {
                explanation.conclusion = Conclusion::Unchecked(cause);
            }
            let tag = plan.groups[group].id.clone();
            plan.tasks.push(Task { group, tag, link, sign, continues_chain, explanation });
        }
        plan
    }

    fn add_block(&mut self, block: Block) {
        let Block { math, tag, statements, alarms } = block;
        if statements.is_empty() && alarms.is_empty() {
            return;
        }
        self.alarms
            .extend(alarms.into_iter().map(|(lint, alarm)| (self.groups.len(), lint, alarm)));
        let tag = tag.or(math.label);
        self.tasks.extend(statements.into_iter().map(|statement| Task {
            group: self.groups.len(),
            tag: statement.relation.tag.or_else(|| tag.clone()),
            link: statement.link,
            sign: math.latex.text.get(statement.relation.span.range()).unwrap_or("=").into(),
            continues_chain: statement.continues_chain,
            explanation: statement.explanation,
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

/// Whether a step's link is wrong, and not just false of a model that stands in for the author's.
fn is_refutable(probed: &Probed) -> bool {
    probed.is_wrong() && probed.reading().is_none_or(|it| it.confirm_only.is_none())
}

/// What the formula itself says, as in `(x \to \infty)`, and then its note.
fn approaches(step: &Step) -> Vec<Approach> {
    let (Formula::Pair(_, snippet) | Formula::Chain(snippet)) = &step.formula;
    let texts = [Some(snippet.text.as_str()), step.note.as_deref()];
    texts.into_iter().flatten().flat_map(|text| Approach::all_in(&[text], snippet)).collect()
}

fn written(step: &Step, formula: usize) -> Vec<Written> {
    let wrt: Vec<Side> = step.wrt.iter().map(Side::parse).collect();
    let site = |chain, link| Site { formula, chain, link };
    let claim = |link, sign: &str, site| Written { link, sign: sign.into(), site, no_claim: None };
    let snippet = match &step.formula {
        Formula::Pair(left, right) => {
            let (left, right) = (Side::parse(left), Side::parse(right));
            return vec![claim(
                Link { head: left.clone(), left, sign: Sign::Equal, right, wrt },
                "=",
                site(0, 0),
            )];
        }
        Formula::Chain(snippet) => snippet,
    };
    let chains = bind::step(snippet).chains;
    let mut all = Vec::new();
    for (at, chain) in chains.iter().enumerate().filter(|it| !it.1.is_aside) {
        let links = links(chain, &wrt).into_iter().enumerate();
        all.extend(links.map(|(index, (link, sign))| {
            claim(link, &snippet.text[sign.range()], site(at, index))
        }));
    }
    if all.is_empty() {
        return vec![without_relation(snippet, &chains, site(0, 0))];
    }
    all.extend(chains.iter().enumerate().filter_map(|(at, chain)| stray(chain, site(at, 0))));
    all
}

/// A chain's links, each with the span of its sign.
fn links(chain: &Chain<Side>, wrt: &[Side]) -> Vec<(Link, Span)> {
    let sides = &chain.sides;
    let link = |(pair, relation): (&[Side], &syntax::WrittenRelation)| {
        let (left, right, head) = (pair[0].clone(), pair[1].clone(), sides[0].clone());
        (Link { left, sign: relation.sign, right, head, wrt: wrt.to_vec() }, relation.span)
    };
    sides.windows(2).zip(&chain.relations).map(link).collect()
}

fn lone(side: &Side, site: Site, no_claim: Option<Cause>) -> Written {
    Written { link: document::with_itself(side), sign: String::new(), site, no_claim }
}

/// A formula that has no links is still one result: its syntax error, or that it claims nothing.
fn without_relation(snippet: &Arc<Snippet>, chains: &[Chain<Side>], site: Site) -> Written {
    match chains.iter().flat_map(|chain| &chain.sides).find(|side| side.error().is_some()) {
        Some(faulty) => lone(faulty, site, None),
        None => lone(&Side::parse(snippet), site, Some(Cause::NoRelation)),
    }
}

/// Mathematics that stands in no link must not pass for checked.
fn stray(chain: &Chain<Side>, site: Site) -> Option<Written> {
    let ([side], "") = (&chain.sides[..], chain.lead.as_str()) else { return None };
    let is_prose = |it: &Term| matches!(it.form(), Form::Name(Stem::Word(_)) | Form::Text(_));
    let is_mathematics = side.error().is_some() || !side.term.factors().iter().all(is_prose);
    is_mathematics
        .then(|| lone(side, site, Some(Cause::Stray(syntax::excerpt(side.text()).to_string()))))
}
