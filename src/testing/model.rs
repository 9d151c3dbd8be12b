//! A step file's symbols, and the two checks that are run on them.

use std::path::Path;

use super::trial::{self, Computed, Contender};
use super::{Error, Inputs, Output};
use crate::expr::{Arena, Op};
use crate::infer::Scope;
use crate::judge::Trials;
use crate::lower;
use crate::numeric::{Ball, Long384, Machine, Program, Space};
use crate::source::{self, Loaded, Problem, Snippet};
use crate::term::Side;

/// The sizes, symbols, definitions and hypotheses of a step file. Its steps are ignored, and it needs none.
#[derive(Clone, Debug)]
pub struct Model {
    scope: Scope,
    symbols: Arena,
    trials: Trials,
}

impl Model {
    /// Reads a step file, with what it includes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(source::load(path.as_ref()))
    }

    /// Reads the text of a step file.
    pub fn parse(toml: &str) -> Result<Self, Error> {
        Self::new(source::load_bytes(Path::new("model.toml"), toml.into()))
    }

    fn new(loaded: Loaded) -> Result<Self, Error> {
        let (mut scope, mut problems) = (Scope::default(), loaded.problems);
        for declarations in loaded.derivation.iter().flat_map(|read| &read.declarations) {
            problems.extend(scope.declare(declarations));
            problems.extend(scope.undeclared_in_hypotheses(declarations));
        }
        let errors: Vec<_> = problems.iter().filter(|found| !found.warning).map(describe).collect();
        if !errors.is_empty() {
            return Err(Error::Invalid(errors.join("\n")));
        }
        let symbols = lower::declared_symbols(&scope)
            .map_err(|fault| Error::Invalid(fault.message.into()))?;
        Ok(Self { scope, symbols, trials: Trials { seed: 0, count: 256 } })
    }

    /// Draws other inputs. The default seed is 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.trials.seed = seed;
        self
    }

    /// Runs another number of trials than 256.
    #[must_use]
    pub fn with_trials(mut self, count: usize) -> Self {
        self.trials.count = count;
        self
    }

    /// Checks that two functions of the model's symbols agree.
    pub fn check_functions<A: Output, B: Output>(
        &self,
        left: impl Fn(&Inputs) -> A,
        right: impl Fn(&Inputs) -> B,
    ) -> Result<(), Error> {
        let mut left = |at: &Inputs| Some(Computed::rounded(at, &left));
        let mut right = |at: &Inputs| Some(Computed::rounded(at, &right));
        self.compare([("left", &mut left), ("right", &mut right)])
    }

    /// Checks that a function computes a LaTeX formula, which may use the model's definitions.
    ///
    /// Where the formula is undefined, the function is not called.
    pub fn check_formula<T: Output>(
        &self,
        latex: &str,
        function: impl Fn(&Inputs) -> T,
    ) -> Result<(), Error> {
        let invalid = |reason: String| Error::Invalid(format!("`{latex}`: {reason}"));
        let side = Side::parse(&Snippet::standalone("formula", latex));
        let (arena, root) = lower::read_expression(&side, &self.scope)
            .map_err(|fault| invalid(fault.message.into()))?;
        let is_open = |id| match arena.op(id) {
            Op::Symbol(symbol, _) => arena.symbol(*symbol).hidden,
            op => matches!(op, Op::Apply(_)),
        };
        if arena.reachable(&[root]).into_iter().any(is_open) {
            return Err(invalid(
                "code cannot be given an arbitrary function or distribution".into(),
            ));
        }
        let program = Program::compile(&arena, &[root], &[]).map_err(|it| invalid(it.into()))?;
        let (space, mut machine) = (Space::new(&arena, &[root]), Machine::<Long384>::new(&program));
        let mut formula = |at: &Inputs| {
            machine.evaluate(&space.import(at.arena, at.point).ok()?);
            let value = machine.result(0).ok()?;
            value.iter().all(|entry| entry.is_finite()).then(|| Computed::enclosed(value))
        };
        let mut code = |at: &Inputs| Some(Computed::rounded(at, &function));
        self.compare([("formula", &mut formula), ("code", &mut code)])
    }

    fn compare(&self, contenders: [Contender; 2]) -> Result<(), Error> {
        trial::run(&self.symbols, self.trials, contenders)
    }
}

fn describe(problem: &Problem) -> String {
    let line = problem.place.as_ref().map(|place| place.line());
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {}", problem.path.display(), problem.message)
}
