//! `--watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::site::{RIGHT, Site, WRONG, post};

/// Only so that a broken watcher fails the test rather than hangs it.
const PATIENCE: Duration = Duration::from_secs(60);

struct Watching {
    child: Child,
    summaries: Receiver<String>,
}

impl Watching {
    /// The report goes into the watched folder, where writing it must not start another round.
    fn start(site: &Site, path: &str) -> Self {
        let mut child =
            site.command(&["check", path, "--watch", "--output", "out.log"]).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines().map_while(Result::ok);
        let (sender, summaries) = mpsc::channel();
        std::thread::spawn(move || {
            lines.filter(|line| line.contains("not checked")).try_for_each(|line| sender.send(line))
        });
        Self { child, summaries }
    }

    #[track_caller]
    fn reports(&self, start: &str) {
        let summary = self.summaries.recv_timeout(PATIENCE).unwrap();
        assert!(summary.starts_with(start), "{summary}");
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn save_by_rename(site: &Site, name: &str, text: &str) {
    site.write(".draft", text);
    fs::rename(site.path(".draft"), site.path(name)).unwrap();
}

#[test]
fn each_save_brings_one_report() {
    let site = Site::with(&[("a.md", &post(RIGHT))]);
    let watching = Watching::start(&site, "a.md");
    watching.reports("passed");
    save_by_rename(&site, "a.md", &post(WRONG));
    watching.reports("failed");
    assert!(watching.summaries.recv_timeout(Duration::from_millis(400)).is_err());
    save_by_rename(&site, "a.md", &post(RIGHT));
    watching.reports("passed");
    save_by_rename(&site, "a.md.derivcheck.toml", "[broken");
    watching.reports("incomplete");
}

#[test]
fn files_may_come_and_go() {
    let site = Site::with(&[("a.md", &post(RIGHT))]);
    let watching = Watching::start(&site, ".");
    watching.reports("passed: 1 link in 1 file");
    fs::create_dir(site.path("new")).unwrap();
    save_by_rename(&site, "new/b.md", &post(RIGHT));
    watching.reports("passed: 2 links in 2 files");
    fs::remove_file(site.path("new/b.md")).unwrap();
    watching.reports("passed: 1 link in 1 file");
}

#[test]
fn a_change_that_keeps_length_and_time_is_seen() {
    let site = Site::with(&[("a.md", &post(RIGHT))]);
    let watching = Watching::start(&site, "a.md");
    watching.reports("passed");
    site.replace_keeping_time("a.md", &post(&RIGHT.replace("2ab", "3ab")));
    watching.reports("failed");
}
