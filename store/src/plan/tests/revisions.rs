//! One revision beside the one before.

use super::{revise, steps};
use crate::plan::{Badge, carry, line_counts, unified_diff};

#[test]
fn steps_are_badged_by_title_whatever_their_number() {
    let first = steps("1. **A** - same\n2. **B** - old\n3. **C**");
    let second =
        revise("# Plan\n## Steps\n1. **New**\n2. **A** - same\n3. **B** - new", Some(&first)).unwrap();
    let badges: Vec<Badge> = second.steps.iter().map(|step| step.status).collect();
    assert_eq!(badges, [Badge::New, Badge::Unchanged, Badge::Updated]);
    assert_eq!(second.removed_steps, ["C"]);
}

#[test]
fn a_comment_follows_its_text_into_the_next_revision() {
    let old = "1. a\n2. b\n3. c\n4. d\n";
    assert_eq!(carry(old, "1. new\n2. a\n3. b\n4. c\n")(2..=3), Some(3..=4));
    assert_eq!(carry(old, "b\nc\nd\na\n")(1..=1), Some(4..=4));
    assert_eq!(carry(old, "1. a\n2. other\n3. c\n")(2..=2), None);
    assert_eq!(carry(old, old)(0..=9).or(carry(old, old)(9..=9)), None);
}

#[test]
fn a_diff_names_its_sides_and_counts_its_lines() {
    assert_eq!(unified_diff("a\n", "b\nc\n", "one", "two"), "--- one\n+++ two\n@@ -1 +1,2 @@\n-a\n+b\n+c\n");
    assert_eq!(line_counts("a\n", "b\nc\n"), (2, 1));
}
