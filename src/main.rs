//! The `derivcheck` command.

// The searches allocate many small trees, for which this is much faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    derivcheck::cli::main()
}
