//! The command line. The comments on fields are the text of `--help`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::judge::Trials;
use crate::pipeline::Options;
use crate::report::text::Detail;
use crate::report::{DEFAULT_TRIALS, Policy};

/// The most trials that a link may be given.
const MAX_TRIALS: u64 = 1_000_000;

const EXAMPLES: &str = r"Examples:
  derivcheck check post.md                  check a post as it stands
  derivcheck check posts --fix              check a folder, and mend what is certain
  derivcheck init post.md                   write the guessed kinds down, to correct them
  derivcheck show post.md                   see how each formula was read
  derivcheck eq '(AB)^T = B^T A^T' --let 'A, B: matrix(N, N)'

Exit status: 0 nothing fails, 1 a link fails, 2 the run could not be done as asked.";

const CHECK_EXAMPLES: &str = "Examples:
  derivcheck check                                    everything in this folder
  derivcheck check --since main                       fail on what an edit has broken
  derivcheck check post.md --watch                    again on every save
  derivcheck check post.md --diff                     the repairs, as a patch
  derivcheck check --format html --output report.html
  derivcheck check --baseline known.json --update-baseline

Exit status: 0 nothing fails, 1 a link fails, 2 the run could not be done as asked.";

const EQ_EXAMPLES: &str = r"Examples:
  derivcheck eq '(a + b)^2 = a^2 + 2ab + b^2'
  derivcheck eq '(AB)^{-1} = A^{-1} B^{-1}' --let 'A, B: spd(M)'
  derivcheck eq 'S^T = S' --let 'X: matrix(N, M)' --let 'S = X^T X' --let 'N = M..8'

Exit status: 0 it holds, 1 it does not or cannot be judged, 2 the run could not be done as asked.";

/// A spell-checker for mathematics: checks every `=` of a LaTeX derivation
#[derive(Debug, Parser)]
#[command(name = "derivcheck", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Check documents and step files
    #[command(after_help = CHECK_EXAMPLES)]
    Check(Check),
    /// Check one formula, guessing the kinds that are not given
    #[command(after_help = EQ_EXAMPLES)]
    Eq(Equation),
    /// Print how each side was read, with kinds, definitions and proofs
    Show(Show),
    /// Plant typos in the links that hold, and count how many are caught
    Mutate(Mutate),
    /// Write each document's guessed declarations to FILE.derivcheck.toml
    Init(Init),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Server {
        /// Changes nothing; many editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
        /// Changes nothing: the server ends with its input, and so with the editor
        #[arg(long = "clientProcessId", hide = true)]
        client_process_id: Option<String>,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(derivcheck completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Debug, Args)]
pub struct Check {
    /// Files and folders, or - for standard input [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Check only the step with this id, or the equation with this tag or label
    #[arg(long, value_name = "ID")]
    pub step: Option<String>,
    /// Also fail on the links that held at this git revision, and that an edit has broken
    #[arg(long, value_name = "REVISION", allow_hyphen_values = true, conflicts_with = "watch")]
    pub since: Option<String>,
    /// The same, but if there is no such revision, warn and check without it
    #[arg(long, value_name = "REVISION", allow_hyphen_values = true, conflicts_with = "watch")]
    pub try_since: Option<String>,
    /// Fail on suspect and unchecked links too, and on those that need an assumption
    #[arg(long)]
    pub strict: bool,
    /// Fail on links that are verified but not proved
    #[arg(long)]
    pub require_proof: bool,
    /// Succeed when there is nothing to check
    #[arg(long)]
    pub allow_empty: bool,
    /// Apply the repairs that are certain, then report what remains
    #[arg(long)]
    pub fix: bool,
    /// Print what --fix would change, and change nothing
    #[arg(long, conflicts_with = "fix")]
    pub diff: bool,
    /// With --fix or --diff, take the likeliest repair even where it is not certain
    #[arg(long)]
    pub unsafe_fixes: bool,
    /// Neither read nor write the results that earlier runs have kept
    #[arg(long)]
    pub no_cache: bool,
    /// Check again whenever a file changes
    #[arg(long, short, conflicts_with_all = ["fix", "update_baseline"])]
    pub watch: bool,
    /// Accept the findings that this file lists, and fail only on new ones
    #[arg(long, value_name = "FILE")]
    pub baseline: Option<PathBuf>,
    /// Write today's findings to the baseline
    #[arg(long, requires = "baseline", conflicts_with_all = ["step", "diff"])]
    pub update_baseline: bool,
    /// The path that standard input stands for, which gives its type, sidecar and settings
    #[arg(long, value_name = "PATH")]
    pub stdin_filename: Option<PathBuf>,
    #[command(flatten)]
    pub sampling: Sampling,
    #[command(flatten)]
    pub output: Output,
}

impl Check {
    pub fn policy(&self) -> Policy {
        Policy { strict: self.strict, require_proof: self.require_proof }
    }

    pub fn options(&self) -> Options {
        self.sampling.options(self.step.clone())
    }
}

#[derive(Debug, Args)]
pub struct Equation {
    /// LaTeX with at least one relation, such as 'AB = BA'
    #[arg(allow_hyphen_values = true)]
    pub formula: String,
    /// A kind ('A, B: spd(M)'), a definition ('S = A + B') or a size ('M = 2..4')
    #[arg(long = "let", value_name = "DECLARATION")]
    pub declarations: Vec<String>,
    /// An equation or an inequality that the symbols meet ('0 < \eta \le 1/L')
    #[arg(long, value_name = "HYPOTHESIS", allow_hyphen_values = true)]
    pub assume: Vec<String>,
    /// A symbol that `+ const` and `\propto` are relative to
    #[arg(long, value_name = "SYMBOL")]
    pub wrt: Vec<String>,
    /// Fail on links that are verified but not proved
    #[arg(long)]
    pub require_proof: bool,
    #[command(flatten)]
    pub sampling: Sampling,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Debug, Args)]
pub struct Show {
    /// A document or a step file, or - for standard input
    pub file: PathBuf,
    /// A step's id, or an equation's tag or label [default: all]
    pub step: Option<String>,
    #[command(flatten)]
    pub sampling: Sampling,
}

#[derive(Debug, Args)]
pub struct Mutate {
    /// Files and folders [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Only the step with this id, or the equation with this tag or label
    #[arg(long, value_name = "ID")]
    pub step: Option<String>,
    #[command(flatten)]
    pub sampling: Sampling,
}

#[derive(Debug, Args)]
pub struct Init {
    /// Documents and folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
}

#[derive(Debug, Args)]
pub struct Sampling {
    /// The seed of the random trials
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TRIALS.seed)]
    pub seed: u64,
    /// Trials for each link
    #[arg(long, value_name = "N", default_value_t = DEFAULT_TRIALS.count)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..=MAX_TRIALS))]
    pub trials: usize,
}

impl Sampling {
    pub fn trials(&self) -> Trials {
        Trials { seed: self.seed, count: self.trials }
    }

    pub fn options(&self, only: Option<String>) -> Options {
        Options { trials: self.trials(), only }
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The form of the report
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// Write the report to this file
    #[arg(long = "output", short = 'o', value_name = "FILE")]
    pub file: Option<PathBuf>,
    /// Print only what fails the run
    #[arg(long, short)]
    pub quiet: bool,
    /// Print every link, and why any was not checked
    #[arg(long, short, conflicts_with = "quiet")]
    pub verbose: bool,
    /// List only the links of this kind
    #[arg(long, value_enum, value_name = "KIND", conflicts_with_all = ["quiet", "verbose"])]
    pub show: Option<Shown>,
}

impl Output {
    pub fn detail(&self) -> Detail {
        match (self.quiet, self.verbose) {
            (true, _) => Detail::Quiet,
            (_, true) => Detail::Verbose,
            _ if self.show.is_some() => Detail::Unchecked,
            _ => Detail::Normal,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Shown {
    /// The claims that were not checked, each with its cause and a declaration to paste
    Unchecked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Github,
    Sarif,
    Junit,
    Html,
}
