//! The review on the screen: its header, and the foot that says what can be done now.

use countersign_store::session::{PlanStatus, Revision, ThreadId};
use countersign_store::text::{count, list};
use ratatui::text::{Line, Span};

use super::answer::{Answer, Decision, Manner, agreeing};
use super::drafts::Topic;
use super::page::{Page, Target, dotted, muted};
use super::tab::Tab;
use super::{Focus, ReviewScreen};
use crate::pager::Sheet;
use crate::room::Presence;
use crate::screen::Scene;
use crate::terminal::{Frame, Row};
use crate::text::{justify, line_width};
use crate::theme;

/// The most rows that a text box takes from the plan.
const BOX_HEIGHT: usize = 6;
/// A screen with fewer columns gets fewer words.
const NARROW: usize = 60;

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
                self.reader.body(&mut self.document, scene, &sheet)
            }
        };
        sheet.frame(body)
    }

    fn head(&self, revision: &Revision, scene: &Scene, sheet: &mut Sheet) {
        if let Focus::Diagram(closeup) = &self.focus {
            return closeup.head(&self.document, sheet);
        }
        let (width, review) = (sheet.width(), &scene.session.review);
        let title = Line::from(Span::styled(revision.title.clone(), theme::STRONG));
        let room = width.saturating_sub(line_width(&title) + 2).max(width / 3);
        sheet.head(&justify(&title, &Presence::line(scene.present, &scene.me.name, room), width));
        let narrow = scene.size.width < NARROW;
        let authors =
            (!narrow && !revision.authors.is_empty()).then(|| format!("by {}", list(&revision.authors)));
        let facts = [
            format!("{} {}", if narrow { "rev" } else { "revision" }, revision.number),
            format!("{:.8}", revision.hash),
        ];
        sheet.head(&justify(
            &dotted(facts.into_iter().chain(authors).map(muted)),
            &tally(revision, scene),
            width,
        ));
        sheet.head(&match &self.focus {
            Focus::Writing(Topic::Plan) => {
                Line::styled(format!("Editing revision {}", self.edited), theme::PLAN.bold())
            }
            Focus::Confirming(open) if open.decision.permits() => {
                Line::styled("What this permits", theme::PLAN.bold())
            }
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
                sheet.foot(&choices(revision, scene, sheet.width()));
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
            Target::Nothing => None,
            Target::Text | Target::File(_) => Some("open file"),
            Target::Source => Some("go to line"),
            Target::Diagram(_) => Some("full screen"),
            Target::Question(_) => may(Answer::AddContext).then_some("answer"),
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
        frame.cursor = Some(crate::terminal::Cursor { row: top + view.cursor.row, ..view.cursor });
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
        let noted = open.decision == Decision::Agree(Manner::Noted);
        let mut page = Page::new(sheet.width());
        let note = if noted { self.drafts.text(Topic::Note) } else { "" };
        page.permits(&self.document.plan, note, self.drafts.has(Topic::Context), scene);
        self.notice.iter().for_each(|notice| sheet.say(notice));
        sheet.say(&Line::styled(open.decision.question(revision, scene), theme::STRONG));
        sheet.keys(&[("enter", "confirm"), ("↑↓", "scroll"), ("esc", "back")]);
        let height = sheet.body_height().saturating_sub(1);
        open.viewport.resize(sheet.width(), height);
        open.viewport.reflow(page.lines);
        let mut body: Vec<Row> = open.viewport.shown().map(|(_, line)| sheet.inset(&line)).collect();
        body.resize(height, Row::default());
        body.push(sheet.inset(&match open.viewport.unseen() {
            0 => sheet.rule(),
            more => Line::styled(format!("↓ {} to read", count(more, "more line")), theme::WARN.bold()),
        }));
        body
    }
}

/// "1 of 2 approvals: bob".
fn tally(revision: &Revision, scene: &Scene) -> Line<'static> {
    let (given, needed) = (revision.approvers(), scene.facts.rules.approvals);
    let names = if given.is_empty() { String::new() } else { format!(": {}", list(&given)) };
    match revision.status {
        PlanStatus::Pending => Span::raw(format!("{} of {needed} approvals{names}", given.len())),
        PlanStatus::Approved => Span::styled(format!("approved{names}"), theme::GOOD),
        PlanStatus::ChangesRequested => Span::styled("sent back", theme::WARN),
        status => muted(status.to_string()),
    }
    .into()
}

/// Where the review stands, for this person.
fn standing(revision: &Revision, scene: &Scene) -> Line<'static> {
    let revising = scene.session.thread(ThreadId::Main).is_some_and(|main| main.busy() && !main.discussing);
    match (revision.status, Answer::AGREE.obstacle(revision, scene)) {
        (PlanStatus::Pending, None) if scene.size.width < NARROW => {
            Line::styled("What would you like to do?", theme::STRONG)
        }
        (PlanStatus::Pending, None) => {
            Line::styled("Plan complete. What would you like to do?", theme::STRONG)
        }
        (PlanStatus::Pending, Some(obstacle)) => Line::raw(format!("{obstacle}.")),
        (PlanStatus::ChangesRequested, _) if revising => {
            Line::raw(format!("{}. The agent is revising…", revision.verdict()))
        }
        _ if scene.session.held_run().is_some() => {
            Line::raw(format!("{}. Its run is held.", revision.verdict()))
        }
        _ => Line::raw(format!("{}.", revision.verdict())),
    }
}

/// The main answers that are open to this person, in fewer words on a narrow screen.
fn choices(revision: &Revision, scene: &Scene, width: usize) -> Line<'static> {
    let all = [
        (Some(Answer::AGREE), "a", [agreeing(revision, scene), "Agree"]),
        (Some(Answer::AddContext), "x", ["Add context", "Context"]),
        (Some(Answer::SKIP), "s", ["Skip for now", "Skip"]),
        (None, "m", ["More…", "More"]),
    ];
    let line = |length: usize, gap: &str| {
        let open = all
            .iter()
            .filter(|(answer, ..)| answer.is_none_or(|each| each.obstacle(revision, scene).is_none()));
        let spans = open.flat_map(|(_, key, labels)| {
            [
                Span::raw(gap.to_owned()),
                Span::styled(*key, theme::PLAN.bold()),
                Span::raw(format!(" {}", labels[length])),
            ]
        });
        spans.skip(1).collect::<Line>()
    };
    Some(line(0, "     ")).filter(|long| line_width(long) <= width).unwrap_or_else(|| line(1, "  "))
}
