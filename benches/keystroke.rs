//! Times the language server from a keystroke to its diagnostics, and watches its memory:
//! `cargo bench --bench keystroke`, with `-- PATH…` for files of your own.

use std::error::Error;
use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// For each file, unless `EDITS` says otherwise.
const EDITS: usize = 1000;
/// A prime, by which the edits stride through a file's relations.
const STRIDE: usize = 7919;

fn main() -> Result<()> {
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    println!("| file | links | opening | a typo | its mending | prose | slowest tenth | memory |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    let paths: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for path in &paths {
        measure(path, path.as_ref(), &fs::read_to_string(path)?)?;
    }
    if paths.is_empty() {
        let path = tempfile::tempdir()?.path().join("post.md");
        measure("the example post", &path, include_str!("../examples/post.md"))?;
        measure("a chapter, with nothing declared", &path, &chapter())?;
    }
    Ok(())
}

/// A thousand links, no two alike, and a typo in every twentieth section.
fn chapter() -> String {
    let section = |k: usize| {
        let (twice, square, sign) = (2 * k, k * k, if k.is_multiple_of(20) { '-' } else { '+' });
        format!(
            r"## Section {k}

Let $X$ be an $n \times p$ matrix, and $y$ and $w$ vectors. Then

$$
\begin{{aligned}}
\|{k} y - X w\|^2 &= ({k} y - X w)^\top ({k} y - X w) \\
  &= {square} y^\top y - {k} y^\top X w - {k} w^\top X^\top y + w^\top X^\top X w \\
  &= {square} y^\top y - {twice} w^\top X^\top y + w^\top X^\top X w,
\end{{aligned}}
$$

and for numbers $a$ and $b$,

$$
(a + {k} b)^2 = a^2 {sign} {twice} a b + {square} b^2 = a (a + {twice} b) + {square} b^2.
$$

"
        )
    };
    (2..202).map(section).collect()
}

/// Each round puts a new factor after some `=`, takes it out again, and types in the prose. The
/// factors never repeat, so no typo has been judged before.
fn measure(name: &str, path: &Path, text: &str) -> Result<()> {
    let mut server = Server::start(path)?;
    let (opening, links) = server.open(text)?;
    let relations: Vec<_> = (text.lines().enumerate())
        .flat_map(|(row, line)| line.match_indices("= ").map(move |(at, _)| (row, at + 2)))
        .collect();
    if relations.is_empty() {
        return Err(format!("{name} has no `= `").into());
    }
    let rounds = env::var("EDITS").map_or(Ok(EDITS), |edits| edits.parse())?.div_ceil(3).max(1);
    let (mut typos, mut mendings, mut prose, mut early) = (vec![], vec![], vec![], None);
    for round in 0..rounds {
        let (row, column) = relations[round * STRIDE % relations.len()];
        let factor = format!("{} ", round + 2);
        typos.push(server.edit(row, column..column, &factor)?);
        mendings.push(server.edit(row, column..column + factor.len(), "")?);
        prose.push(server.edit(text.lines().count(), round..round, "o")?);
        if round == rounds / 10 {
            early = server.megabytes();
        }
    }
    let memory = early.zip(server.megabytes()).map(|(early, late)| format!("{early} → {late} MB"));
    let all = [&typos[..], &mendings, &prose].concat();
    let times = [(vec![opening], 0), (typos, 50), (mendings, 50), (prose, 50), (all, 90)];
    let times = times.map(|(mut times, percentile)| {
        times.sort();
        format!("{:.1} ms", times[times.len() * percentile / 100].as_secs_f64() * 1e3)
    });
    println!("| {name} | {links} | {} | {} |", times.join(" | "), memory.unwrap_or_default());
    Ok(())
}

struct Server {
    process: Child,
    output: BufReader<ChildStdout>,
    uri: Url,
    version: i32,
}

impl Server {
    fn start(path: &Path) -> Result<Self> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_derivcheck"));
        let mut process =
            command.arg("server").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let output = BufReader::new(process.stdout.take().ok_or("no output")?);
        let uri = Url::from_file_path(std::path::absolute(path)?).map_err(|()| "a bad path")?;
        let mut server = Self { process, output, uri, version: 0 };
        let capabilities = json!({
            "general": { "positionEncodings": ["utf-8"] },
            "experimental": { "derivcheckStatus": true },
        });
        // With no pause, what is timed is always the whole of the diagnostics.
        let params =
            json!({ "capabilities": capabilities, "initializationOptions": { "typingPause": 0 } });
        server.send(Request::new(0.into(), "initialize".into(), params))?;
        Message::read(&mut server.output)?;
        Ok(server)
    }

    /// Also gives the number of links.
    fn open(&mut self, text: &str) -> Result<(Duration, Value)> {
        let item = json!({ "uri": self.uri, "languageId": "", "version": 0, "text": text });
        let time = self.time("textDocument/didOpen", json!({ "textDocument": item }))?;
        Ok((time, self.next("derivcheck/status")?["links"].take()))
    }

    fn edit(
        &mut self,
        row: usize,
        columns: std::ops::Range<usize>,
        text: &str,
    ) -> Result<Duration> {
        self.version += 1;
        let [start, end] =
            [columns.start, columns.end].map(|it| json!({ "line": row, "character": it }));
        let params = json!({
            "textDocument": { "uri": self.uri, "version": self.version },
            "contentChanges": [{ "range": { "start": start, "end": end }, "text": text }],
        });
        self.time("textDocument/didChange", params)
    }

    fn time(&mut self, method: &str, params: Value) -> Result<Duration> {
        let start = Instant::now();
        self.send(Notification::new(method.into(), params))?;
        while self.next("textDocument/publishDiagnostics")?["version"] != self.version {}
        Ok(start.elapsed())
    }

    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        Ok(message.into().write(self.process.stdin.as_mut().ok_or("no input")?)?)
    }

    fn next(&mut self, method: &str) -> Result<Value> {
        loop {
            match Message::read(&mut self.output)?.ok_or("the server has ended")? {
                Message::Notification(it) if it.method == method => return Ok(it.params),
                _ => {}
            }
        }
    }

    /// Resident now; known on Linux only.
    fn megabytes(&self) -> Option<usize> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
        Some(line.split_whitespace().next()?.parse::<usize>().ok()? * 1024 / 1_000_000)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        self.process.wait().ok();
    }
}
