//! Arguments, walking, threads, watching, writing fixes, exit status.

/// Runs the command.
pub fn main() -> std::process::ExitCode {
    todo!()
}
