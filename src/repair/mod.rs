//! The typo model: blame, repairs, "holds if" and mutants.
