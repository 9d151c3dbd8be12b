//! Findings are rendered, one file a format.
