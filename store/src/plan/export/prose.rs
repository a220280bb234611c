//! A plan's Markdown as HTML in which nothing acts, loads or hides.

use std::collections::HashSet;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd, html};

use super::page::figure;
use crate::plan::{Diagram, Plan};
use crate::text::{harmless, plain_spaces};

pub fn escaped(text: &str) -> String {
    harmless(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Each diagram stands in place of its fence, or at the end of its section, or else last.
pub fn render(plan: &Plan) -> String {
    let text = plain_spaces(&harmless(&plan.text));
    let mut options = Options::ENABLE_TABLES | Options::ENABLE_TASKLISTS | Options::ENABLE_STRIKETHROUGH;
    options.set(Options::ENABLE_YAML_STYLE_METADATA_BLOCKS, text.starts_with("---"));
    let mut page = Page { plan, events: Vec::new(), drawn: HashSet::new(), targets: Vec::new() };
    let mut events = Parser::new_ext(&text, options).into_offset_iter();
    let line_at = |at| text.get(..at).map_or(0, |before: &str| before.matches('\n').count() + 1);
    while let Some((event, range)) = events.next() {
        match &event {
            Event::Start(Tag::Heading { .. }) => {
                let line = line_at(range.start);
                page.draw(|diagram| {
                    diagram.lines.is_none() && section_end(plan, diagram).is_some_and(|end| end < line)
                });
            }
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                let line = line_at(range.start);
                if page.draw(|diagram| {
                    diagram.lines.as_ref().is_some_and(|lines| *lines.start() as usize == line)
                }) {
                    events.find(|(event, _)| *event == Event::End(TagEnd::CodeBlock));
                    continue;
                }
            }
            _ => {}
        }
        page.push(event);
    }
    page.draw(|_| true);
    let mut rendered = String::new();
    html::push_html(&mut rendered, page.events.into_iter());
    rendered
}

fn section_end(plan: &Plan, diagram: &Diagram) -> Option<usize> {
    let title = diagram.section.as_ref()?;
    let section = plan.sections.iter().find(|section| section.title.eq_ignore_ascii_case(title))?;
    Some(*section.lines.end() as usize)
}

struct Page<'a> {
    plan: &'a Plan,
    events: Vec<Event<'a>>,
    drawn: HashSet<&'a str>,
    /// What closes each link that is open.
    targets: Vec<String>,
}

impl<'a> Page<'a> {
    fn draw(&mut self, belongs_here: impl Fn(&Diagram) -> bool) -> bool {
        let count = self.events.len();
        let due = self
            .plan
            .diagrams
            .iter()
            .filter(|diagram| belongs_here(diagram) && self.drawn.insert(&diagram.id));
        self.events.extend(due.map(|diagram| Event::Html(figure(diagram).into())));
        self.events.len() > count
    }

    fn push(&mut self, event: Event<'a>) {
        let markup = |html: String| Event::Html(html.into());
        let event = match event {
            Event::Html(raw) | Event::InlineHtml(raw) | Event::Text(raw) => markup(escaped(&raw)),
            Event::Start(Tag::HtmlBlock | Tag::MetadataBlock(_)) => markup("<pre class=\"raw\">".to_owned()),
            Event::End(TagEnd::HtmlBlock | TagEnd::MetadataBlock(_)) => markup("</pre>".to_owned()),
            Event::Start(
                Tag::Link { dest_url, title, link_type, .. } | Tag::Image { dest_url, title, link_type, .. },
            ) => {
                let is_web = ["https://", "http://"].iter().any(|scheme| dest_url.starts_with(scheme));
                let target = match link_type {
                    pulldown_cmark::LinkType::Autolink | pulldown_cmark::LinkType::Email => String::new(),
                    _ => format!(
                        " <span class=\"target\">({})</span>",
                        escaped(format!("{dest_url} {title}").trim_end())
                    ),
                };
                self.targets.push(format!("{}{target}", if is_web { "</a>" } else { "" }));
                markup(if is_web {
                    format!("<a href=\"{}\" rel=\"noreferrer\">", escaped(&dest_url))
                } else {
                    String::new()
                })
            }
            Event::End(TagEnd::Link | TagEnd::Image) => markup(self.targets.pop().unwrap_or_default()),
            other => other,
        };
        self.events.push(event);
    }
}
