//! Every step of the shipped derivations and of the labelled cases is a test of its own.

fn main() -> std::process::ExitCode {
    derivcheck::harness::run(["derivations", "tests/cases"])
}
