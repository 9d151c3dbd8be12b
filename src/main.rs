//! The `derivcheck` command.

fn main() -> std::process::ExitCode {
    derivcheck::cli::main()
}
