//! Draws inputs, and evaluates typed expressions in ball arithmetic.
