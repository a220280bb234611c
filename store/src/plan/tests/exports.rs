//! A revision as a page and as an archive.

use super::{FORMAT, read};
use crate::plan::export;

#[test]
fn the_page_shows_markup_and_addresses_as_text() {
    let page = export::html(
        &read("# <i>T\n<script>go()</script>\n\n[a](javascript:go()) ![b](https://example.com/b.png)"),
        1,
    );
    assert!(
        page.contains("&lt;script&gt;")
            && page.contains("(javascript:go())")
            && page.contains("default-src 'none'")
    );
    assert!(!["<script", "<i>", "<img", "href=\"javascript"].iter().any(|markup| page.contains(markup)));
}

#[test]
fn the_archive_holds_the_same_files_as_the_folder() {
    let plan = read(FORMAT);
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(export::zip(&plan, 1).unwrap())).unwrap();
    for (path, content) in export::files(&plan, 1) {
        assert_eq!(std::io::read_to_string(archive.by_name(&path).unwrap()).unwrap().into_bytes(), content);
    }
}
