//! The review on the screen: the body and the foot for whatever has the focus.

use countersign_store::session::Revision;
use countersign_store::text::count;
use ratatui_core::text::Line;

use super::answer::{Answer, Decision, Manner};
use super::drafts::Topic;
use super::page::{Ingredients, Page, Target, permitted};

use super::standing::{choices, header, standing};
use super::tab::Tab;
use super::{Focus, ReviewScreen};
use crate::pager::Sheet;
use crate::screen::Scene;
use crate::terminal::{Cursor, Frame, Row};
use crate::theme;

/// The most rows that a text box takes from the plan.
const BOX_HEIGHT: usize = 6;

impl ReviewScreen {
    pub(super) fn frame(&mut self, scene: &Scene) -> Frame {
        let mut sheet = Sheet::new(scene.size);
        let Some(revision) = self.revision(scene) else { return sheet.frame(Vec::new()) };
        self.head(revision, scene, &mut sheet);
        let body = match &self.focus {
            Focus::Diagram(_) => self.closeup(&mut sheet),
            Focus::Writing(Topic::Plan) => return self.editor(sheet, scene),
            Focus::Confirming(open) if open.decision.permits() => self.permits(revision, scene, &mut sheet),
            _ => {
                self.reader.lay_out(&mut self.document, scene);
                self.foot(revision, scene, &mut sheet);
                let body = self.reader.body(&mut self.document, scene, &sheet);
                let progress = self.reader.progress(&self.document);
                let section = self.reader.section(&self.document.plan).map_or("", |section| &section.title);
                sheet.label_rule(&Line::styled(section, theme::MUTED), &progress);
                body
            }
        };
        sheet.frame(body)
    }

    fn head(&self, revision: &Revision, scene: &Scene, sheet: &mut Sheet) {
        if let Focus::Diagram(closeup) = &self.focus {
            return closeup.head(&self.document, sheet);
        }
        let (width, review) = (sheet.width(), &scene.session.review);
        header(revision, scene, sheet);
        sheet.head(&match &self.focus {
            Focus::Writing(Topic::Plan) => {
                Line::styled(format!("Editing revision {}", self.edited.number), theme::PLAN.bold())
            }
            Focus::Confirming(open) if open.decision.permits() => permitted(&self.document.plan),
            _ => self.reader.tab.bar(&Tab::all(&self.document.plan, review), review, width),
        });
        sheet.head(&sheet.rule());
    }

    fn foot(&mut self, revision: &Revision, scene: &Scene, sheet: &mut Sheet) {
        sheet.foot(&sheet.rule());
        if !matches!(self.focus, Focus::Reading) {
            self.notice.iter().for_each(|notice| sheet.say(notice));
        }
        match &mut self.focus {
            Focus::Choosing(menu) => menu.draw(sheet),
            Focus::Confirming(open) => {
                sheet.say(&Line::styled(open.decision.question(revision, scene), theme::STRONG));
                sheet.keys(&[("enter", "confirm"), ("esc", "back")]);
            }
            &mut Focus::Writing(topic) => self.text_box(topic, revision, scene, sheet),
            Focus::Reading | Focus::Diagram(_) => {
                sheet.say(&self.notice.clone().unwrap_or_else(|| standing(revision, scene)));
                let watch = match self.target() {
                    Target::Run => Some("enter"),
                    _ => scene.session.active_run().map(|_| "esc"),
                };
                sheet.foot(&choices(revision, watch, scene, sheet.width()));
                match self.reader.viewport().search_status() {
                    Some(search) => sheet.foot(&search),
                    None => sheet.keys(&self.keys(revision, scene)),
                }
            }
        }
    }

    /// The keys that do something at the cursor come first.
    fn keys(&self, revision: &Revision, scene: &Scene) -> Vec<(&'static str, &'static str)> {
        let may = |answer: Answer| answer.obstacle(revision, scene).is_none();
        if self.reader.anchor.is_some() {
            return vec![("↑↓", "select"), ("c", "comment on these lines"), ("esc", "cancel")];
        }
        let target = self.target();
        let enter = match target {
            Target::Nothing | Target::Run => None,
            Target::Text | Target::File(_) => Some("open file"),
            Target::Source => Some("go to line"),
            Target::Diagram(_) => Some("full screen"),
            Target::Question(..) => may(Answer::AddContext).then_some("answer"),
            Target::Thread(_) => may(Answer::Comment).then_some("reply"),
        };
        let compares = if self.reader.tab == Tab::Changes { (2, "since…") } else { (1, "changes") };
        let keys = [
            enter.map(|does| ("enter", does)),
            (matches!(target, Target::Thread(_)) && may(Answer::Comment)).then_some(("r", "resolve")),
            may(Answer::Comment).then_some(("c", "comment")),
            Some(("?", "keys")),
            Some(("←→", "tabs")),
            (scene.session.review.revisions.len() > compares.0).then_some(("d", compares.1)),
            (scene.session.review.open_comments().next().is_some() && !matches!(target, Target::Thread(_)))
                .then_some(("]", "comments")),
            may(Answer::Edit).then_some(("e", "edit")),
            may(Answer::Discuss).then_some(("t", "discuss")),
            Some(("/", "search")),
            Some(("esc", "close")),
        ];
        keys.into_iter().flatten().collect()
    }

    fn text_box(&mut self, topic: Topic, revision: &Revision, scene: &Scene, sheet: &mut Sheet) {
        let review = &scene.session.review;
        let title = match topic {
            Topic::Context => match review.open_comments().filter(|comment| !comment.sent).count() {
                0 => format!("Send revision {} back with context", revision.number),
                open => format!(
                    "Send revision {} back with context and {}",
                    revision.number,
                    count(open, "open comment")
                ),
            },
            Topic::Note => "A note for the agent, with your approval".into(),
            Topic::Comment => self
                .commented
                .map_or("Comment on the whole plan".into(), |lines| format!("Comment on {lines}")),
            Topic::Reply(root) => {
                review.comment(root).map_or("Reply".into(), |root| format!("Reply to {}", root.by))
            }
            Topic::Question => "Ask the agent about the plan".into(),
            Topic::People | Topic::Plan => "Who should review it? Their names".into(),
        };
        sheet.say(&Line::styled(title, theme::STRONG));
        sheet.text_box(self.drafts.editor(topic), BOX_HEIGHT.min(scene.size.height / 4));
        match self.overtaken {
            true => sheet.keys(&[("enter", "keep it and read on")]),
            false => sheet.keys(&[("enter", "send"), ("ctrl+j", "new line"), ("esc", "keep for later")]),
        }
    }

    fn editor(&mut self, mut sheet: Sheet, scene: &Scene) -> Frame {
        sheet.foot(&sheet.rule());
        self.notice.iter().for_each(|notice| sheet.say(notice));
        sheet.keys(&[
            ("ctrl+s", "submit"),
            ("ctrl+z", "undo"),
            ("ctrl+r", "start over"),
            ("esc", "keep for later"),
        ]);
        let editor = self.drafts.editor(Topic::Plan);
        editor.set_prompt(Line::raw(" "));
        let view = editor.view(scene.size.width, sheet.body_height());
        let mut frame = sheet.frame(view.rows.clone());
        let top = frame.scrolls.as_ref().map_or(0, |body| body.start);
        frame.cursor = Some(Cursor { row: top + view.cursor.row, ..view.cursor });
        frame
    }

    fn closeup(&mut self, sheet: &mut Sheet) -> Vec<Row> {
        let Focus::Diagram(closeup) = &mut self.focus else { return Vec::new() };
        match self.notice.clone().or_else(|| closeup.viewport.search_status()) {
            Some(line) => sheet.say(&line),
            None => sheet.keys(&closeup.keys()),
        }
        closeup.body(&self.document, sheet)
    }

    /// The rule above the question counts what is still below it.
    fn permits(&mut self, revision: &Revision, scene: &Scene, sheet: &mut Sheet) -> Vec<Row> {
        let Focus::Confirming(open) = &mut self.focus else { return Vec::new() };
        self.notice.iter().for_each(|notice| sheet.say(notice));
        sheet.say(&Line::styled(open.decision.question(revision, scene), theme::STRONG));
        sheet.keys(&[("enter", "confirm"), ("↑↓", "scroll"), ("esc", "back")]);
        let height = sheet.body_height().saturating_sub(1);
        open.viewport.resize(sheet.width(), height);
        let wanted = Some(Ingredients::of(sheet.width(), &self.document, scene));
        if open.laid_out_for != wanted {
            let noted = open.decision == Decision::Agree(Manner::Noted);
            let note = if noted { self.drafts.text(Topic::Note) } else { "" };
            let mut page = Page::new(sheet.width());
            page.permits(&self.document.plan, note, self.drafts.has(Topic::Context), scene);
            open.viewport.reflow(page.lines);
            open.laid_out_for = wanted;
        }
        let mut body: Vec<Row> = open.viewport.shown().map(|(_, line)| sheet.inset(&line)).collect();
        body.resize(height, Row::default());
        body.push(sheet.inset(&match open.viewport.unseen() {
            0 => sheet.rule(),
            more => Line::styled(format!("↓ {} to read", count(more, "more line")), theme::WARN.bold()),
        }));
        body
    }
}
