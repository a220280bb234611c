//! A command's output, decoded and cut to its start and end while it is read.

use countersign_store::chat::TOOL_OUTPUT_LIMIT;

/// How much is kept of each end. The rest of the limit is for the footer.
const END: usize = (TOOL_OUTPUT_LIMIT - 4096) / 2;

/// How much is passed on as it comes, so that endless output floods no screen or queue.
pub const LIVE_LIMIT: usize = 1024 * 1024;

pub struct Output<F> {
    on_output: F,
    start: String,
    end: String,
    total: usize,
    /// The first bytes of a character that the next read completes.
    undecoded: Vec<u8>,
}

impl<F: FnMut(&str)> Output<F> {
    pub fn new(on_output: F) -> Self {
        Self { on_output, start: String::new(), end: String::new(), total: 0, undecoded: Vec::new() }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        self.undecoded.extend_from_slice(bytes);
        let unfinished = self.undecoded.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let rest = self.undecoded.split_off(self.undecoded.len() - unfinished);
        let whole = std::mem::replace(&mut self.undecoded, rest);
        self.keep(&String::from_utf8_lossy(&whole));
    }

    pub fn finish(mut self) -> String {
        let rest = std::mem::take(&mut self.undecoded);
        self.keep(&String::from_utf8_lossy(&rest));
        match self.total - self.start.len() - self.end.len() {
            0 => self.start + &self.end,
            left_out => format!("{}\n[… {left_out} bytes left out …]\n{}", self.start, self.end),
        }
    }

    fn keep(&mut self, text: &str) {
        if self.total < LIVE_LIMIT && !text.is_empty() {
            (self.on_output)(text);
        }
        let (early, late) = text.split_at(text.floor_char_boundary(END.saturating_sub(self.total)));
        self.total += text.len();
        self.start.push_str(early);
        self.end.push_str(late);
        self.end.drain(..self.end.ceil_char_boundary(self.end.len().saturating_sub(END)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_character_split_between_reads_stays_whole() {
        let mut live = String::new();
        let mut output = Output::new(|text: &str| live.push_str(text));
        b"\xf0\x9f\xa6\x80 \xff \xc3".chunks(1).for_each(|byte| output.push(byte));
        assert_eq!(output.finish(), "🦀 \u{fffd} \u{fffd}");
        assert_eq!(live, "🦀 \u{fffd} \u{fffd}");
    }

    #[test]
    fn a_flood_keeps_both_ends_and_counts_the_rest() {
        let flood = format!("start{}end", "é".repeat(LIVE_LIMIT));
        let mut live = 0;
        let mut output = Output::new(|text: &str| live += text.len());
        flood.as_bytes().chunks(4097).for_each(|read| output.push(read));
        let kept = output.finish();
        let [start, note, end] = kept.lines().collect::<Vec<_>>()[..] else { panic!("{kept}") };
        assert!(start.starts_with("start") && end.ends_with("end") && kept.len() < TOOL_OUTPUT_LIMIT);
        assert_eq!(note, format!("[… {} bytes left out …]", flood.len() - start.len() - end.len()));
        assert!(live < LIVE_LIMIT + 4100);
    }
}
