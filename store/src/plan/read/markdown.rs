//! From Markdown's events to blocks.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::block::{Block, Kind, Marker};
use super::phrase::{Style, Words};
use super::source::LineStarts;
use super::wrapping::stands_alone;

pub fn blocks(text: &str) -> Vec<Block> {
    let mut reader =
        Reader { text, starts: LineStarts::new(text), blocks: Vec::new(), within: Within::default() };
    for (event, range) in
        Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS).into_offset_iter()
    {
        reader.take(event, range);
    }
    reader.end_line();
    reader.blocks
}

struct Reader<'a> {
    text: &'a str,
    starts: LineStarts,
    blocks: Vec<Block>,
    within: Within,
}

#[derive(Default)]
struct Within {
    /// The last block still takes words.
    open: bool,
    /// The last block is a later line of a paragraph, and may turn out to continue the one before.
    wrapped: bool,
    after_rule: bool,
    bold: usize,
    quotes: usize,
    columns: Vec<Words>,
    cells: Vec<Words>,
}

impl Reader<'_> {
    fn take(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(Tag::Strong | Tag::Emphasis) | Event::End(TagEnd::Strong | TagEnd::Emphasis) => {
                self.emphasis(&event, range);
            }
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => {
            }
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Text(text) | Event::InlineHtml(text) => self.write(&text, false, range),
            Event::Code(code) => self.write(&code, true, range),
            Event::Html(html) => {
                self.begin(Kind::Quoted, range.clone());
                self.write(html.trim_end(), false, range);
            }
            Event::TaskListMarker(_) => {
                if let Some(Block { kind: Kind::Item(marker @ Marker::Bullet), .. }) = self.blocks.last_mut()
                {
                    *marker = Marker::Checkbox;
                }
            }
            Event::Rule => self.within.after_rule = true,
            Event::SoftBreak | Event::HardBreak => {
                self.end_line();
                self.within.wrapped = true;
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        let fills_item = self.within.open && self.blocks.last().is_some_and(|last| last.phrase().is_empty());
        match tag {
            Tag::Paragraph | Tag::Heading { .. } if fills_item => {}
            Tag::Heading { level, .. } => self.begin(Kind::Heading(level as usize), range),
            Tag::Item => {
                let skipped =
                    self.source(range.clone()).len() - self.source(range.clone()).trim_start().len();
                let range = range.start + skipped..range.end;
                let number: String =
                    self.source(range.clone()).chars().take_while(char::is_ascii_digit).collect();
                self.begin(
                    Kind::Item(if number.is_empty() { Marker::Bullet } else { Marker::Number(number) }),
                    range,
                );
            }
            Tag::CodeBlock(kind) => {
                let language = match kind {
                    CodeBlockKind::Fenced(info) => {
                        info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase()
                    }
                    CodeBlockKind::Indented => "indented".to_owned(),
                };
                self.begin(Kind::Code { language, text: String::new() }, range.clone());
                self.reach(range);
            }
            Tag::TableCell => self.begin(Kind::Text, range),
            Tag::BlockQuote(_) => {
                self.end_line();
                self.within.quotes += 1;
            }
            _ => self.end_line(),
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        self.end_line();
        match tag {
            TagEnd::BlockQuote(_) => self.within.quotes = self.within.quotes.saturating_sub(1),
            TagEnd::TableCell => self.within.cells.extend(self.blocks.pop().map(|cell| cell.words)),
            TagEnd::TableHead => self.within.columns = std::mem::take(&mut self.within.cells),
            TagEnd::TableRow => self.row(range),
            _ => {}
        }
    }

    /// A table's row reads as an item named by its first cell, with a `Column: cell` field for each other.
    fn row(&mut self, range: Range<usize>) {
        let mut cells: Vec<_> =
            self.within.columns.clone().into_iter().zip(std::mem::take(&mut self.within.cells)).collect();
        cells.retain(|(_, cell)| !matches!(cell.phrase().text, "" | "-" | "–" | "—"));
        let mut cells = cells.into_iter().peekable();
        let number = cells.next_if(|(_, cell)| cell.phrase().text.parse::<u32>().is_ok());
        let marker = number.map_or(Marker::Bullet, |(_, cell)| Marker::Number(cell.phrase().text.to_owned()));
        for (index, (mut column, cell)) in cells.enumerate() {
            column.append(": ", cell.phrase());
            let (marker, words, indent) =
                if index == 0 { (marker.clone(), cell, 0) } else { (Marker::Bullet, column, 2) };
            self.begin(Kind::Item(marker), range.clone());
            if let Some(block) = self.blocks.last_mut() {
                block.words = words;
                block.indent += indent;
            }
        }
        self.end_line();
    }

    /// The marks in `src/__init__.py` and `src/**/*.rs` are part of a path, not emphasis.
    fn emphasis(&mut self, event: &Event<'_>, range: Range<usize>) {
        let width =
            if matches!(event, Event::Start(Tag::Strong) | Event::End(TagEnd::Strong)) { 2 } else { 1 };
        let marks = self.source(range.start..range.start + width).to_owned();
        let after = self.source(range.end..self.text.len());
        let in_path = self.source(0..range.start).ends_with('/')
            || after.starts_with('/')
            || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        match event {
            _ if in_path => self.write(&marks, false, range),
            Event::Start(Tag::Strong) => {
                self.write("", false, range.start..range.start);
                self.within.bold += 1;
            }
            Event::End(TagEnd::Strong) => self.within.bold = self.within.bold.saturating_sub(1),
            _ => {}
        }
    }

    fn begin(&mut self, kind: Kind, range: Range<usize>) {
        self.end_line();
        let margin = self.source(self.starts.start(range.start)..range.start);
        let indent = margin.len() + 3 * margin.bytes().take(16).filter(|byte| *byte == b'\t').count();
        let line = self.starts.line(range.start);
        let is_diagram = matches!(&kind, Kind::Code { language, .. } if language == "mermaid");
        let kind = if self.within.quotes > 0 && !is_diagram { Kind::Quoted } else { kind };
        let set_off = std::mem::take(&mut self.within.after_rule);
        self.blocks.push(Block { kind, indent, words: Words::default(), lines: line..=line, set_off });
        self.within.open = true;
    }

    fn write(&mut self, text: &str, code: bool, range: Range<usize>) {
        if !self.within.open {
            let wrapped = self.within.wrapped;
            self.begin(Kind::Text, range.clone());
            self.within.wrapped = wrapped;
        }
        self.reach(range);
        match self.blocks.last_mut() {
            Some(Block { kind: Kind::Code { text: body, .. }, .. }) => body.push_str(text),
            Some(block) => block.words.push(text, Style { code, strong: self.within.bold > 0 }),
            None => {}
        }
    }

    fn reach(&mut self, range: Range<usize>) {
        let last = self.starts.line(range.end.saturating_sub(1));
        if let Some(block) = self.blocks.last_mut() {
            block.lines = block.line()..=last.max(*block.lines.end());
        }
    }

    fn end_line(&mut self) {
        let was_wrapped = std::mem::take(&mut self.within.wrapped) && self.within.open;
        self.within.open = false;
        if was_wrapped
            && let [.., previous, line] = self.blocks.as_mut_slice()
            && !stands_alone(line, previous)
        {
            previous.words.append(" ", line.phrase());
            previous.lines = previous.line()..=*line.lines.end();
            self.blocks.pop();
        }
    }

    fn source(&self, range: Range<usize>) -> &str {
        self.text.get(range).unwrap_or_default()
    }
}
