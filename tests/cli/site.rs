//! A scratch folder to run the command in.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const RIGHT: &str = "(a + b)^2 = a^2 + 2ab + b^2";
/// One sign away from [`RIGHT`], and the third row settles which side is wrong.
pub const WRONG: &str = "(a + b)^2 = a^2 + 2ab - b^2 = (b + a)(a + b)";
pub const MENDED: &str = "(a + b)^2 = a^2 + 2ab + b^2 = (b + a)(a + b)";
pub const UNKNOWN: &str = r"a + b = \mystery{a}";

const SYMBOLS: &str = "[symbols]\n'a, b' = \"real\"\n";

/// A step file whose one step, `only`, has its formula on line 5. More keys may be appended.
pub fn steps(math: &str) -> String {
    format!("{SYMBOLS}[[step]]\nid = \"only\"\nmath = '{math}'\n")
}

/// A document that declares its symbols, with its formula on line 6.
pub fn post(math: &str) -> String {
    format!("<!-- derivcheck\n{SYMBOLS}-->\n\n$${math}$$\n")
}

pub struct Site(TempDir);

impl Site {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let site = Self(TempDir::new().unwrap());
        for (name, text) in files {
            site.write(name, text);
        }
        site
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// As `rsync -t` does.
    pub fn replace_keeping_time(&self, name: &str, contents: &str) {
        let time = fs::metadata(self.path(name)).unwrap().modified().unwrap();
        self.write(".draft", contents);
        let draft = fs::File::options().write(true).open(self.path(".draft"));
        draft.unwrap().set_modified(time).unwrap();
        fs::rename(self.path(".draft"), self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.program(env!("CARGO_BIN_EXE_derivcheck"), arguments)
    }

    pub fn program(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.0.path());
        command.env("DERIVCHECK_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR")
            .env_remove("GITHUB_STEP_SUMMARY");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs a command line whose words hold no spaces.
    pub fn run(&self, line: &str) -> Ran {
        self.pipe(line, "")
    }

    pub fn pipe(&self, line: &str, input: &str) -> Ran {
        Ran::of(&mut self.command(&line.split_whitespace().collect::<Vec<_>>()), input)
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &str) -> Self {
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap();
        Self { status, out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.out, self.err);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let said = format!("{}{}", self.out, self.err);
        assert!(said.contains(text), "no {text:?} in:\n{said}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }

    /// The files that have results, in the order of the JSON report.
    pub fn files(&self) -> Vec<String> {
        let report = self.json();
        let results = report["results"].as_array().unwrap().iter();
        let mut files: Vec<_> =
            results.map(|it| it["file"].as_str().unwrap().replace('\\', "/")).collect();
        files.dedup();
        files
    }
}
