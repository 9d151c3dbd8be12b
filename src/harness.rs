//! Runs step files as tests, one named test a step.
