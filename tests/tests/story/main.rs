//! The product's behaviour from outside, a file for each area.

#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod agents;
mod outside;
mod reviews;

/// One step that needs no model, and leaves a line in `ran.txt` each time that it runs.
const PLAN: &str = "# Keep a tally\n\n## Steps\n1. **Count** - Add a line.\n   - Run: `echo ran >> ran.txt`\n   - Files: `ran.txt`\n";
