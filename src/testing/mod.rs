//! Checks Rust functions against each other and against LaTeX.
