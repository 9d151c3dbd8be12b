//! The standard streams: colour, closed pipes and the progress bar.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// A run shorter than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(400);

static PIPE_CLOSED: AtomicBool = AtomicBool::new(false);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

impl Stream {
    pub fn is_terminal(self) -> bool {
        match self {
            Self::Out => io::stdout().is_terminal(),
            Self::Err => io::stderr().is_terminal(),
        }
    }

    pub fn has_colour(self) -> bool {
        let choice = match self {
            Self::Out => AutoStream::choice(&io::stdout()),
            Self::Err => AutoStream::choice(&io::stderr()),
        };
        choice != ColorChoice::Never
    }

    /// A reader that has seen enough, as `head` has, is no error.
    pub fn print(self, text: &str) -> Result<(), String> {
        let send = |stream: &mut dyn Write| {
            stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
        };
        let sent = match self {
            Self::Out => send(&mut AutoStream::always(io::stdout().lock())),
            Self::Err => send(&mut AutoStream::always(io::stderr().lock())),
        };
        match sent {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => {
                PIPE_CLOSED.store(true, Ordering::Relaxed);
                Ok(())
            }
            sent => sent.map_err(|error| format!("cannot print: {error}")),
        }
    }
}

pub fn reader_has_left() -> bool {
    PIPE_CLOSED.load(Ordering::Relaxed)
}

/// Says something beside the report. If standard error fails, there is nowhere left to say so.
pub fn tell(text: &str) {
    Stream::Err.print(text).ok();
}

/// A bar on standard error, if that is a terminal and the work turns out to be long.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(length: usize, unit: &str, quiet: bool) -> Self {
        let bar = ProgressBar::with_draw_target(Some(length as u64), ProgressDrawTarget::hidden());
        let template = format!("{{elapsed:>4}} [{{bar:30}}] {{pos}}/{{len}} {unit} {{wide_msg}}");
        if let Ok(style) = ProgressStyle::with_template(&template) {
            bar.set_style(style.progress_chars("=> "));
        }
        if !quiet && Stream::Err.is_terminal() {
            // On a timer, since one long file makes no progress to speak of until it is done.
            let unfinished = bar.downgrade();
            let reveal = move || {
                thread::sleep(PATIENCE);
                if let Some(bar) = unfinished.upgrade().filter(|bar| !bar.is_finished()) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.enable_steady_tick(PATIENCE);
                }
            };
            thread::Builder::new().spawn(reveal).ok();
        }
        Self(bar)
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    pub fn set(&self, done: usize, length: usize, message: String) {
        self.0.set_length(length as u64);
        self.0.set_position(done as u64);
        self.0.set_message(message);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
