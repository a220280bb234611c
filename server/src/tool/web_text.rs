//! A web page's body as text. Deeply nested HTML takes quadratic time, so the work is bounded.

use std::io::{self, Read};

use countersign_store::Refusal;
use encoding_rs::{Encoding, UTF_8};
use html2text::RcDom;
use tokio_util::sync::CancellationToken;

const DEPTH_LIMIT: usize = 1000;
const WIDTH: usize = 1000;

/// `kind` is the content type, in lower case.
pub(super) fn as_text(body: &[u8], kind: &str, abandoned: &CancellationToken) -> Result<String, Refusal> {
    let charset = kind.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let encoding = charset.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let (text, ..) = encoding.unwrap_or(UTF_8).decode(body);
    if text.contains('\0') || text.starts_with("%PDF-") {
        return Err(Refusal::failed("This is a binary file, not a page of text."));
    }
    if !kind.contains("html") {
        return Ok(text.into_owned());
    }
    let broken = |error| Refusal::failed(format!("Cannot read the page's HTML: {error}."));
    let layout = html2text::config::plain().raw_mode(true).allow_width_overflow().no_link_wrapping();
    let page = layout.parse_html(WhileWanted { rest: text.as_bytes(), abandoned }).map_err(broken)?;
    if is_too_deep(&page) {
        return Err(Refusal::failed(format!(
            "The page's HTML nests past the limit of {DEPTH_LIMIT} levels."
        )));
    }
    layout.dom_to_render_tree(&page).and_then(|tree| layout.render_to_string(tree, WIDTH)).map_err(broken)
}

fn is_too_deep(page: &RcDom) -> bool {
    let mut level = vec![page.document.clone()];
    for _ in 0..DEPTH_LIMIT {
        level = level.iter().flat_map(|node| node.children.borrow().clone()).collect();
    }
    !level.is_empty()
}

struct WhileWanted<'a> {
    rest: &'a [u8],
    abandoned: &'a CancellationToken,
}

impl Read for WhileWanted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.abandoned.is_cancelled() {
            Err(io::ErrorKind::TimedOut.into())
        } else {
            self.rest.read(buffer)
        }
    }
}
