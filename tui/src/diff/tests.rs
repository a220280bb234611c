use super::*;

#[test]
fn a_patch_has_line_numbers_hunks_and_changed_words() {
    let patch = unified("--- a\n+++ b\n@@ -9,3 +9,2 @@\n same\n-let x = 1;\n--- sql\n+let x = 2;\n", 40);
    let shown: Vec<String> = patch.lines.iter().map(Line::to_string).collect();
    assert_eq!(shown[3..], [" 9   same", "10 - let x = 1;", "11 - -- sql", "10 + let x = 2;"]);
    assert_eq!((patch.hunks, patch.added, patch.removed), (vec![2], 1, 2));
}

#[test]
fn a_revision_folds_what_is_unchanged() {
    let lines = revision("a\nb\nc\nd\ne\nf\ng\n", "a\nb\nc\nd\ne\nf\nnew\ng\n", 40);
    let shown: Vec<String> = lines.iter().map(|each| format!("{} {}", each.source, each.line)).collect();
    assert_eq!(shown, ["1     │ ⋯ 4 unchanged lines", "5 5   │ e", "6 6   │ f", "7 7 + │ new", "8 8   │ g"]);
}

#[test]
fn a_replaced_line_stands_above_its_replacement_each_with_its_own_number() {
    let shown: Vec<String> =
        revision("- a\n", "top\n- b\n", 80).iter().map(|row| row.line.to_string()).collect();
    assert_eq!(shown, ["  1 + │ top", "1   - │ - a", "  2 + │ - b"]);
}

#[test]
fn only_the_changed_word_differs() {
    let words =
        words("keep the old rows", "keep the new rows", Instant::now() + Duration::from_secs(60)).unwrap();
    assert_eq!(words[1..3], [(ChangeTag::Delete, "old".into()), (ChangeTag::Insert, "new".into())]);
}

proptest::proptest! {
    #[test]
    fn any_revision_is_tagged_within_the_new_text(old in "[ab é\n]{0,40}", new in "[ab é\n]{0,40}", width in 0..20_usize) {
        let last = new.lines().count().max(1);
        assert!(revision(&old, &new, width).iter().all(|line| (1..=last).contains(&line.source)));
    }
}
