//! Times whole processes: `cargo bench --bench speed`, with `-- PATH…` for files of your own.
//! `-- --edit BOOK.tex` times `--since` on a book of your own.
//!
//! The NumPy baseline runs under `$PYTHON`, or `python3`.

mod change;

use std::error::Error;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Output};
use std::time::{Duration, Instant};
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each figure is the median of this many runs, or of as many as fit in the time.
const RUNS: usize = 15;
const TIME_FOR_ONE_FIGURE: Duration = Duration::from_secs(5);
/// With this variable set, the benchmark acts as derivcheck and then reports its own peak memory.
const AS_DERIVCHECK: &str = "DERIVCHECK_BENCH_CHILD";
const NOTES: &str = "benches/notes";

fn main() -> Result<ExitCode> {
    if env::var_os(AS_DERIVCHECK).is_some() {
        let status = derivcheck::cli::main();
        eprint!("{}", fs::read_to_string("/proc/self/status").unwrap_or_default());
        return Ok(status);
    }
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(ExitCode::SUCCESS);
    }
    let paths: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if env::args().any(|argument| argument == "--edit") {
        paths.iter().try_for_each(|path| change::of_book(path.as_ref()))?;
        return Ok(ExitCode::SUCCESS);
    }
    println!("| work | links | hold | time | memory |\n| --- | ---: | ---: | ---: | ---: |");
    for path in &paths {
        Work::new(path).measure(path)?;
        let folder = tempfile::tempdir()?;
        let cached = Work { cache: Some(folder.path().into()), ..Work::new(path) };
        cached.measure("the same again, from the cache")?;
    }
    if paths.is_empty() {
        standard_suite()?;
        change::of_generated_book()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn standard_suite() -> Result<()> {
    let notes = Work::new(NOTES).measure("the notes")?;
    let alone = Work { one_thread: true, ..Work::new(NOTES) };
    let on_one_thread = alone.measure("the notes, on one thread")?;
    let baseline = numpy_baseline()?;
    Work { trials: Some(2), ..alone }
        .measure("reading and proving them: one thread, two trials")?;
    Work::new("benches/inputs/failing.toml").measure("a wrong row, with its repair search")?;
    Work::new("benches/inputs/gaussian-integral.toml").measure("a Gaussian integral")?;
    Work::new("benches/inputs/quadrature.toml").measure("an integral by quadrature")?;
    Work::new("derivations/calculus").measure("all the calculus derivations")?;
    Work::new("examples/post.md").measure("the example post, with its repairs")?;

    let mut growth = Vec::new();
    for (name, generate) in [
        ("one step file", one_step_file as fn(&Path, usize) -> Result<()>),
        ("many step files", many_step_files),
        ("one document", one_document),
        ("one undeclared document with typos", one_rough_document),
        ("independent definitions", independent_definitions),
        ("a chain of definitions", chained_definitions),
        ("a directive for each link", many_directives),
        ("a book with a chapter for each two links", many_chapters),
    ] {
        let measure = |links: usize| {
            let folder = tempfile::tempdir()?;
            generate(folder.path(), links)?;
            Work::new(folder.path()).measure(name)
        };
        growth.push((name, measure(200)?, measure(2000)?));
    }

    println!();
    if let Some(baseline) = baseline {
        let (all, one) = (baseline / notes.seconds, baseline / on_one_thread.seconds);
        println!("The notes: {all:.1} times as fast as NumPy, and {one:.1} times on one thread.");
    }
    for (name, small, large) in growth {
        let memory = large.megabytes.zip(small.megabytes).map(|(large, small)| large / small);
        let memory =
            memory.map(|ratio| format!(", {ratio:.1} times the memory")).unwrap_or_default();
        let time = large.seconds / small.seconds;
        println!("Ten times the links in {name}: {time:.1} times the time{memory}.");
    }
    Ok(())
}

struct Work {
    path: PathBuf,
    one_thread: bool,
    trials: Option<usize>,
    cache: Option<PathBuf>,
}

struct Figures {
    seconds: f64,
    /// Known on Linux alone.
    megabytes: Option<f64>,
}

impl Work {
    fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), one_thread: false, trials: None, cache: None }
    }

    fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.args(["check", "--format", "json"]).arg(&self.path);
        if let Some(trials) = self.trials {
            command.args(["--trials", &trials.to_string()]);
        }
        match &self.cache {
            Some(folder) => command.env("DERIVCHECK_CACHE_DIR", folder),
            None => command.arg("--no-cache"),
        };
        if self.one_thread {
            command.env("RAYON_NUM_THREADS", "1");
        }
        command
    }

    /// Prints a row of the table.
    fn measure(&self, name: &str) -> Result<Figures> {
        let mut command = self.command(env!("CARGO_BIN_EXE_derivcheck"));
        self.fill_cache(&mut command)?;
        let (seconds, output) = median_time(&mut command)?;
        let report: serde_json::Value = serde_json::from_slice(&output.stdout)?;
        let links = report["results"].as_array().map_or(0, Vec::len);
        let count = |verdict: &str| report["summary"][verdict].as_u64().unwrap_or(0);
        let hold = count("proved") + count("verified");
        let megabytes = self.peak_megabytes()?;
        let memory = megabytes.map(|megabytes| format!("{megabytes:.0} MB")).unwrap_or_default();
        println!("| {name} | {links} | {hold} | {:.1} ms | {memory} |", 1e3 * seconds);
        Ok(Figures { seconds, megabytes })
    }

    /// An entry serves only the program that wrote it.
    fn fill_cache(&self, command: &mut Command) -> Result<()> {
        if self.cache.is_some() {
            command.output()?;
        }
        Ok(())
    }

    fn peak_megabytes(&self) -> Result<Option<f64>> {
        let mut command = self.command(env::current_exe()?);
        self.fill_cache(command.env(AS_DERIVCHECK, "1"))?;
        let output = command.output()?;
        let status = String::from_utf8_lossy(&output.stderr);
        let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        let kilobytes = peak.and_then(|peak| peak.split_whitespace().next()?.parse::<f64>().ok());
        Ok(kilobytes.map(|kilobytes| kilobytes / 1024.0))
    }
}

/// In seconds, with the last run's output.
fn median_time(command: &mut Command) -> Result<(f64, Output)> {
    median_time_after(|_| Ok(()), command)
}

/// The same, with something done before each run, given its number.
fn median_time_after(
    prepare: impl Fn(usize) -> Result<()>,
    command: &mut Command,
) -> Result<(f64, Output)> {
    let (began, mut times) = (Instant::now(), Vec::new());
    loop {
        prepare(times.len())?;
        let start = Instant::now();
        let output = command.output()?;
        times.push(start.elapsed());
        if times.len() == RUNS || began.elapsed() > TIME_FOR_ONE_FIGURE {
            times.sort_unstable();
            return Ok((times[times.len() / 2].as_secs_f64(), output));
        }
    }
}

/// Prints a row of the table, and returns the seconds if NumPy is there.
fn numpy_baseline() -> Result<Option<f64>> {
    let mut command = Command::new(env::var_os("PYTHON").unwrap_or("python3".into()));
    // Threads only slow BLAS down at these sizes.
    command
        .arg("benches/numpy_notes.py")
        .env("OPENBLAS_NUM_THREADS", "1")
        .env("OMP_NUM_THREADS", "1");
    if !command.output().is_ok_and(|output| output.status.success()) {
        println!("| the notes in NumPy: not run, since `$PYTHON` lacks it | | | | |");
        return Ok(None);
    }
    let (seconds, output) = median_time(&mut command)?;
    let text = String::from_utf8(output.stdout)?;
    let hold = text.lines().last().and_then(|line| line.split(' ').next()).unwrap_or_default();
    println!("| the notes in NumPy | | {hold} | {:.1} ms | |", 1e3 * seconds);
    Ok(Some(seconds))
}

const SYMBOLS: &str = "[symbols]\n'A' = 'spd(M)'\n'x, y' = 'vector(M)'\n";

/// A true link that differs from every other, so that nothing can be reused.
fn link(index: usize) -> String {
    let k = index + 2;
    match index % 3 {
        0 => format!(
            r"(x + {k} y)^T A (x + {k} y) = x^T A x + {} x^T A y + {} y^T A y",
            2 * k,
            k * k
        ),
        1 => format!(r"(A + {k} x x^T)^{{-1}} x = \frac{{A^{{-1}} x}}{{1 + {k} x^T A^{{-1}} x}}"),
        _ => format!(r"\ln |A + {k} y y^T| = \ln |A| + \ln (1 + {k} y^T A^{{-1}} y)"),
    }
}

fn step_file(indices: std::ops::Range<usize>) -> String {
    let step = |index| format!("[[step]]\nid = 's{index}'\nmath = '{}'\n", link(index));
    SYMBOLS.to_owned() + &indices.map(step).collect::<String>()
}

fn one_step_file(folder: &Path, links: usize) -> Result<()> {
    Ok(fs::write(folder.join("steps.toml"), step_file(0..links))?)
}

fn many_step_files(folder: &Path, links: usize) -> Result<()> {
    for first in (0..links).step_by(5) {
        fs::write(folder.join(format!("{first}.toml")), step_file(first..first + 5))?;
    }
    Ok(())
}

fn one_document(folder: &Path, links: usize) -> Result<()> {
    let block = |index| format!("Next,\n\n$$\n{}\n$$\n\n", link(index));
    let blocks: String = (0..links).map(block).collect();
    Ok(fs::write(folder.join("post.md"), format!("<!-- derivcheck\n{SYMBOLS}-->\n\n{blocks}"))?)
}

/// As people write: nothing declared, names defined and reused, and a typo now and then.
fn one_rough_document(folder: &Path, links: usize) -> Result<()> {
    let block = |index: usize| {
        let math = match index % 10 {
            0 => format!(r"S = A + {index} x x^T"),
            1 => format!(r"S y = A y + {} x x^T y", index - 1),
            2 => format!(r"(a + {index} b)^2 = a^2 - {} a b + {} b^2", 2 * index, index * index),
            3 => format!(r"x^T A x + {index} y^T y = 1"),
            _ => link(index),
        };
        format!("With the covariance matrix $A$,\n\n$$\n{math}\n$$\n\n")
    };
    Ok(fs::write(folder.join("post.md"), (0..links).map(block).collect::<String>())?)
}

fn independent_definitions(folder: &Path, links: usize) -> Result<()> {
    let pair = |k: usize| format!("$$s_{{{k}}} = a + {k} b$$\n\n$$s_{{{k}}} - a = {k} b$$\n\n");
    Ok(fs::write(folder.join("post.md"), (1..=links / 2).map(pair).collect::<String>())?)
}

/// Each uses the one before, so most are past the limit on what one link may reach.
fn chained_definitions(folder: &Path, links: usize) -> Result<()> {
    let pair = |k: usize| {
        format!("$$s_{{{k}}} = s_{{{}}} + b$$\n\n$$s_{{{k}}} - s_0 = {k} b$$\n\n", k - 1)
    };
    Ok(fs::write(folder.join("post.md"), (1..=links / 2).map(pair).collect::<String>())?)
}

fn many_directives(folder: &Path, links: usize) -> Result<()> {
    let block = |index| format!("<!-- derivcheck\n{SYMBOLS}-->\n\n$$\n{}\n$$\n\n", link(index));
    Ok(fs::write(folder.join("post.md"), (0..links).map(block).collect::<String>())?)
}

fn many_chapters(folder: &Path, links: usize) -> Result<()> {
    let mut root = String::from("\\documentclass{book}\n\\begin{document}\n");
    for first in (0..links).step_by(2) {
        let text = format!("\\chapter{{Next}}\n\\[{}\\]\n\\[{}\\]\n", link(first), link(first + 1));
        fs::write(folder.join(format!("c{first}.tex")), text)?;
        root += &format!("\\input{{c{first}}}\n");
    }
    Ok(fs::write(folder.join("book.tex"), root + "\\end{document}\n")?)
}
