//! What the writing tools leave on disk.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[tokio::test]
async fn an_edit_keeps_every_other_byte_and_the_mode() {
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let (little, big) = (|text| utf16(text, u16::to_le_bytes), |text| utf16(text, u16::to_be_bytes));
    let cases: [(&[u8], &str, &str, &[u8]); 11] = [
        (b"one\r\ntwo\r\nthree\nfour", "one\ntwo", "one\n2", b"one\r\n2\r\nthree\nfour"),
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\n", "new\na\nB\nc\n", b"new\r\na\r\nB\nc\r\nd\n"),
        (b"a\r\nb\nc", "a", "x\ny", b"x\r\ny\r\nb\nc"),
        (b"a\r\nb", "b", "b\r\nc", b"a\r\nb\r\nc"),
        (b"x\r\na\r\na\n", "x\na\n", "x\n", b"x\r\na\n"),
        (b"a\r\nb\r\n", "\nb", "", b"a\r\n"),
        (b"a\rb\r", "a\nb", "a\nc\nd", b"a\rc\rd\r"),
        (b"\xef\xbb\xbfa\n", "a", "b", b"\xef\xbb\xbfb\n"),
        (b"caf\xe9 \x81\n", "café", "thé", b"th\xe9 \x81\n"),
        (&little("\u{feff}é\r\nb"), "é\nb", "🦀\nc", &little("\u{feff}🦀\r\nc")),
        (&big("\u{feff}a\n"), "a", "é", &big("\u{feff}é\n")),
    ];
    let bench = Bench::new();
    for (before, old, new, after) in cases {
        bench.put("file", before);
        fs::set_permissions(bench.path("file"), fs::Permissions::from_mode(0o751)).unwrap();
        bench.does("edit_file", edit("file", old, new)).await;
        assert_eq!(
            fs::read(bench.path("file")).unwrap().escape_ascii().to_string(),
            after.escape_ascii().to_string()
        );
        assert_eq!(bench.path("file").metadata().unwrap().permissions().mode() & 0o777, 0o751);
    }
}

#[tokio::test]
async fn an_overwrite_keeps_the_form_the_mode_and_the_link() {
    let bench = Bench::new();
    bench.put("tool", "\u{feff}a\r\nb\n");
    fs::set_permissions(bench.path("tool"), fs::Permissions::from_mode(0o750)).unwrap();
    bench.link("alias", "tool");
    let output = bench.ends(Ending::Done, "write_file", write("alias", "a\nnew\nb\n")).await;
    assert_eq!(bench.text("tool"), "\u{feff}a\r\nnew\r\nb\n");
    assert_eq!(output.diff.unwrap(), "--- a/tool\n+++ b/tool\n@@ -1,2 +1,3 @@\n a\n+new\n b\n");
    assert_eq!(bench.path("tool").metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(bench.does("list_dir", at(".")).await, "alias@\ntool\n");
}

#[tokio::test]
async fn an_edit_that_is_not_certain_changes_nothing_and_asks_nobody() {
    let mut bench = Bench::new();
    bench.terms.permissions = PermissionMode::Ask;
    bench.put("a.py", "x\n\tgo()\nx\n===\n");
    bench.put("old.txt", b"caf\xe9");
    bench.fails("edit_file", edit("a.py", "x", "y"), "lines 1 and 3").await;
    bench.fails("edit_file", edit("a.py", "==", "y"), "more than once").await;
    bench.fails("edit_file", edit("a.py", "    go()", "y"), "resembles line 2").await;
    bench.fails("edit_file", edit("a.py", "", "y"), "empty").await;
    bench.fails("edit_file", edit("b.py", "x", "y"), "does not exist").await;
    bench.fails("edit_file", edit("old.txt", "caf", "🦀"), "not UTF-8").await;
    bench.fails("write_file", write("a.py/b", ""), "Not a directory").await;
    bench.fails("write_file", write(".", ""), "a folder").await;
    bench.terms.permitted = true;
    bench.does("edit_file", json!({ "path": "a.py", "old": "x", "new": "y", "all": true })).await;
    assert_eq!(bench.text("a.py"), "y\n\tgo()\ny\n===\n");
}

#[tokio::test]
async fn a_file_that_changed_since_it_was_read_must_be_read_again() {
    let mut bench = Bench::new();
    bench.put("a", "one\n");
    bench.does("read_file", at("a")).await;
    bench.does("edit_file", edit("a", "one", "two")).await;
    bench.does("edit_file", edit("a", "two", "three")).await;
    bench.put("a", "three\nby hand\n");
    bench.fails("write_file", write("a", "lost"), "changed since you read it").await;
    bench.fails("delete_file", at("a"), "changed since you read it").await;
    bench.does("read_file", at("a")).await;
    bench.does("edit_file", edit("a", "three", "four")).await;
    bench.put("a", "five");
    bench.terms.reader = "another step".into();
    bench.does("edit_file", edit("a", "five", "six")).await;
}

#[tokio::test]
async fn a_permission_is_for_the_diff_that_was_shown() {
    let overwrite = write("deploy.sh", "new\n");
    for (exists, tool) in [(true, "write_file"), (false, "write_file"), (true, "delete_file")] {
        let mut bench = Bench::new();
        if exists {
            bench.put("deploy.sh", "old\n");
        }
        bench.asks(tool, overwrite.clone()).await;
        bench.put("deploy.sh", "by hand\n");
        bench.terms.permitted = true;
        bench.fails(tool, overwrite.clone(), "changed since").await;
        assert_eq!(bench.text("deploy.sh"), "by hand\n");
    }
}

#[tokio::test]
async fn parallel_edits_of_one_file_all_land() {
    let bench = Bench::new();
    let lines = |word: &str| (0..40).map(|number| format!("{word} {number}\n")).collect::<Vec<_>>();
    bench.put("list", lines("todo").concat());
    let edits = lines("todo").into_iter().zip(lines("done")).map(|(old, new)| edit("list", &old, &new));
    futures_util::future::join_all(edits.map(|edit| bench.does("edit_file", edit))).await;
    assert_eq!(bench.text("list"), lines("done").concat());
}

#[tokio::test]
async fn moving_and_deleting_take_one_name_and_lose_nothing_else() {
    let mut bench = Bench::new();
    bench.put("a", "A");
    bench.put("b", "B");
    bench.link("link", "b");
    bench.fails("move_file", json!({ "from": "a", "to": "b" }), "taken").await;
    bench.does("move_file", json!({ "from": "a", "to": "deep/er/a" })).await;
    bench.fails("delete_file", at("deep"), "folder with files").await;
    bench.terms.permitted = true;
    bench.does("delete_file", at("link")).await;
    assert_eq!(bench.does("list_dir", at("")).await, "b\ndeep/\n");
    assert_eq!((bench.text("deep/er/a"), bench.text("b")), ("A".into(), "B".into()));
}
