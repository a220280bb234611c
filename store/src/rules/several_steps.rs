//! Whether a request reads as several steps: two files to deliver, or two words that put work in order.

use crate::session::add_new;
use crate::text::{among, list};

/// What follows is usually a pasted log or document, not the request.
const READ_LIMIT: usize = 4000;

const MAKING: &str = "add build change create delete draft edit export generate give implement make modify output \
                      produce refactor remove rewrite save scaffold split update write";
const DOING: &str = "analyze analyse check clean commit configure convert copy define deploy design do document \
                     explore extract fetch find fix get i inspect install let's list load look migrate move open \
                     parse plan please read rename replace review run set setup start test verify we wire you";
/// After one of these, a file is an input or a topic.
const SOURCES: &str = "about against as based between by call calls compare copy explain for from import imports \
                       like load loads match matches mirror move of parse read reads rename run see so than that \
                       use uses using when where which with without";
const QUESTIONS: &str = "are did does explain how is should what when where which who why";
const EXTENSIONS: &str = "c cc cfg cpp cs css csv docx ex go h hpp html ini ipynb java jpg js json jsx kt lua md mjs \
                          pdf php png pptx proto py rb rs rst scss sh sql svelte svg swift tf toml ts tsv tsx txt \
                          vue xlsx xml yaml yml";
const LIBRARIES: &str = "chart.js d3.js express.js next.js node.js nuxt.js react.js three.js vue.js";

/// Worded to follow "this".
pub(super) fn reason(request: &str) -> Option<String> {
    let start = request.get(..request.floor_char_boundary(READ_LIMIT))?;
    let prose = start.split("```").step_by(2).collect::<Vec<_>>().join("\n");
    let (mut files, mut order) = (Vec::new(), Vec::new());
    for sentence in sentences(&prose) {
        if !sentence.first().is_some_and(|word| among(word, QUESTIONS)) {
            add_new(&mut files, deliverables(&sentence));
            add_new(&mut order, sequence_words(&sentence));
        }
    }
    match (files.len(), order.len()) {
        (2.., _) => Some(format!("asks for {} files", files.len())),
        (_, 2..) => Some(format!("has steps in order ({})", list(order))),
        _ => None,
    }
}

/// Words in lower case, with each comma as a word of its own. A list stays with the line that leads to it.
fn sentences(prose: &str) -> Vec<Vec<String>> {
    let (mut sentences, mut words) = (Vec::new(), Vec::new());
    for line in prose.lines() {
        for (index, raw) in line.split_whitespace().enumerate() {
            let word = raw.trim_matches(|sign: char| !sign.is_alphanumeric()).to_lowercase();
            let marks_item = index == 0 && word.chars().all(|sign| sign.is_ascii_digit());
            if index == 0 && !marks_item {
                sentences.push(std::mem::take(&mut words));
            }
            words.extend((!marks_item && !word.is_empty()).then_some(word));
            if marks_item || raw.ends_with([',', ';', ':']) {
                words.push(",".to_owned());
            } else if raw.ends_with(['.', '!', '?']) {
                sentences.push(std::mem::take(&mut words));
            }
        }
    }
    sentences.push(words);
    sentences
}

fn is_file(word: &str) -> bool {
    let named = word.rsplit_once('.').is_some_and(|(_, extension)| among(extension, EXTENSIONS));
    named && !word.contains("://") && !among(word, LIBRARIES) || among(word, "dockerfile makefile")
}

/// The files that a verb of making governs: both in "write a.py with a parser, and b.py", but only the
/// first in "write a.md from b.csv and c.csv".
fn deliverables(sentence: &[String]) -> Vec<String> {
    let (mut files, mut making, mut governed, mut after_file) = (Vec::new(), false, false, false);
    for word in sentence {
        let joins = among(word, ", and plus");
        if among(word, MAKING) {
            (making, governed) = (true, true);
        } else if among(word, SOURCES) || after_file && among(word, "in into to") {
            governed = false;
        } else if joins && !after_file {
            governed = making;
        } else if governed && is_file(word) {
            files.push(word.clone());
        }
        after_file = is_file(word) || after_file && joins;
    }
    files
}

/// "First add it" puts work in order; "the first page" and "if it fails then retry" do not.
fn sequence_words(sentence: &[String]) -> Vec<&'static str> {
    let at = |index: Option<usize>| index.and_then(|index| sentence.get(index)).map_or(",", String::as_str);
    let conditional = sentence.iter().any(|word| among(word, "if when whenever"));
    let ordering = |index: usize| {
        let (before, word, after) = (at(index.checked_sub(1)), at(Some(index)), at(Some(index + 1)));
        let opens = among(before, ", and then but please");
        let commands = after == "," || among(after, MAKING) || among(after, DOING);
        let leads_to_then = after == "then" || among(after, ", and") && at(Some(index + 2)) == "then";
        match word {
            "first" | "firstly" if opens && commands || leads_to_then => Some("first"),
            "second" | "secondly" if opens && commands => Some("second"),
            "third" | "thirdly" if opens && commands => Some("third"),
            "next" if opens && commands => Some("next"),
            "then" if !conditional => Some("then"),
            "after" if opens && after == "that" => Some("after that"),
            "afterwards" | "afterward" => Some("afterwards"),
            "finally" | "lastly" if opens => Some("finally"),
            _ => None,
        }
    };
    (0..sentence.len()).filter_map(ordering).collect()
}

#[cfg(test)]
mod tests {
    use super::reason;

    #[test]
    fn two_deliverables_or_two_sequence_words_are_several_steps() {
        for request in [
            "Create api.py and test_api.py",
            "write `a.py` with a parser, and b.py with its tests.",
            "Please generate:\n- report.md\n- totals.csv",
            "Read sales.csv, and produce summary.md and chart.png",
            "First add the column, then backfill it",
            "Add the column first and then backfill it",
            "Backfill it. Then drop the index. Finally, tell me.",
        ] {
            assert!(reason(request).is_some(), "{request}");
        }
    }

    #[test]
    fn ordinary_requests_are_one_step() {
        for request in [
            "Fix the typo in README.md",
            "Rename a.py to b.py",
            "Add notes.txt to index.md",
            "Write report.md from a.csv and b.csv",
            "Update main.py so that it imports util.py",
            "Update app.js for Node.js 22, e.g. v22.1",
            "Why do we write a.py and b.py?",
            "Make the next button go to the first page",
            "First name is required; if it is empty then say so",
            "Fix the test, then commit, then push",
            "Make this pass:\n```\nwrite a.py b.py\nfirst, then finally\n```",
        ] {
            assert_eq!(reason(request), None, "{request}");
        }
    }
}
