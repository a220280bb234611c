//! The ledger of changed files, and the diff of each.

mod files;
#[cfg(test)]
mod tests;

use countersign_store::command::Command;
use countersign_store::session::{Ledger, Owner, RowStatus};
use countersign_store::text::{MESSAGE_LIMIT, count, some_of};
use countersign_store::{Refusal, Role};
use ratatui_core::text::{Line, Span};

use self::files::Files;
use crate::editor::{Editor, Outcome, TOO_LONG};
use crate::pager::Sheet;
use crate::room::Activity;
use crate::screen::{Effect, Effects, Replied, Reply, Request, Scene, Screen};
use crate::terminal::{Frame, Input, Key};
use crate::text::justify;
use crate::theme;

pub struct ChangesScreen {
    files: Files,
    /// The session's ledger when its diffs were last asked for.
    asked_at: Option<Ledger>,
    loaded: bool,
    /// The commit's message. It stays until a commit has taken it.
    message: Editor,
    committing: bool,
    notice: Option<Line<'static>>,
}

impl Default for ChangesScreen {
    fn default() -> Self {
        let mut message = Editor::new(MESSAGE_LIMIT);
        message.set_placeholder("Leave empty for a message made from the plan");
        Self {
            files: Files::default(),
            asked_at: None,
            loaded: false,
            message,
            committing: false,
            notice: None,
        }
    }
}

impl ChangesScreen {
    fn press(&mut self, key: Key, scene: &Scene, effects: &mut Effects) {
        match key {
            Key::Char(']') => self.files.next_hunk(),
            Key::Char('[') => self.files.previous_hunk(),
            Key::Tab => self.files.turn(1),
            Key::BackTab => self.files.turn(-1),
            Key::Char('r') if self.may(Role::Reviewer, scene) => {
                if let Some((row, _)) = self.files.open() {
                    effects.run(Command::Reviewed {
                        session: scene.session.name.clone(),
                        paths: vec![row.path.clone()],
                    });
                    self.files.go_to_unreviewed();
                }
            }
            Key::Char('c') => self.committing = self.may(Role::Member, scene),
            Key::Char('y') if let Some((_, diff)) = self.files.open() => {
                effects.push(Effect::Copy(diff.clone()));
                self.notice = Some(Line::styled("Copied the diff.", theme::GOOD));
            }
            _ if key.closes() => effects.push(Effect::Close),
            _ => {}
        }
    }

    /// Whether this person has the role. If not, they are told.
    fn may(&mut self, role: Role, scene: &Scene) -> bool {
        self.notice = scene.me.require(role).err().map(refused);
        self.notice.is_none()
    }

    fn write(&mut self, input: Input, scene: &Scene, effects: &mut Effects) {
        match input {
            Input::Key(Key::Esc | Key::Ctrl('c')) => self.committing = false,
            Input::Key(Key::Enter) => {
                let message = Some(self.message.text().to_owned()).filter(|text| !text.trim().is_empty());
                effects.run(Command::Commit { session: scene.session.name.clone(), message });
                self.committing = false;
            }
            _ => {
                let too_long = self.message.input(&input) == Outcome::TooLong;
                self.notice = too_long.then(|| Line::styled(TOO_LONG, theme::BAD));
            }
        }
    }

    fn head(&self, sheet: &mut Sheet, scene: &Scene) {
        let all = &self.files.all;
        let reviewed = all.iter().filter(|(row, _)| row.reviewed).count();
        let tally =
            Span::styled(format!(" · {} · {reviewed} reviewed", count(all.len(), "file")), theme::MUTED);
        let title = Line::from_iter([Span::styled("Changes", theme::STRONG), tally]);
        sheet.head(&justify(&title, &Line::styled(scene.session.name.as_str(), theme::MUTED), sheet.width()));
        sheet.head_rows(self.files.list(sheet, (scene.size.height / 4).max(1)));
        sheet.head(&sheet.rule());
    }

    fn foot(&mut self, sheet: &mut Sheet, scene: &Scene) {
        sheet.foot(&sheet.rule());
        self.notice.iter().for_each(|notice| sheet.say(notice));
        let rows = || self.files.all.iter().map(|(row, _)| row);
        let applied = || rows().filter(|row| row.status == RowStatus::Applied && row.owner == Owner::Agent);
        if self.committing {
            sheet.say(&Line::styled("Commit the agent's changes", theme::STRONG));
            let strays: Vec<_> = applied().filter(|row| row.outside_plan).map(|row| &row.path).collect();
            if !strays.is_empty() {
                let advice = "If one is a person's, go back and /claim PATH.";
                sheet.say(&Line::styled(
                    format!("Outside the plan: {}. {advice}", some_of(strays, 5)),
                    theme::WARN,
                ));
            }
            sheet.text_box(&mut self.message, scene.size.height / 4);
            return sheet.keys(&[("enter", "commit"), ("ctrl+j", "new line"), ("esc", "back")]);
        }
        if let Some(search) = self.files.diff.search_status() {
            return sheet.foot(&search);
        }
        let keys = [
            Some(("←→", "file")),
            (scene.me.role >= Role::Reviewer).then_some(("r", "mark reviewed")),
            (scene.me.role >= Role::Member && applied().next().is_some()).then_some(("c", "commit")),
            Some(("] [", "hunk")),
            Some(("/", "search")),
            Some(("y", "copy")),
        ];
        let keys = keys.into_iter().flatten().filter(|_| !self.files.all.is_empty());
        sheet.keys(&keys.chain([("esc", "close")]).collect::<Vec<_>>());
    }
}

impl Screen for ChangesScreen {
    fn refresh(&mut self, scene: &Scene, effects: &mut Effects) {
        if self.asked_at.as_ref() != Some(&scene.session.ledger) {
            self.asked_at = Some(scene.session.ledger.clone());
            effects.push(Effect::Ask(Request::Ledger));
        }
    }

    fn input(&mut self, input: Input, scene: &Scene, effects: &mut Effects) {
        self.notice = None;
        self.files.lay_out(Sheet::new(scene.size).width());
        match input {
            _ if self.committing => self.write(input, scene, effects),
            Input::Key(Key::Right) => self.files.turn(1),
            Input::Key(Key::Left) => self.files.turn(-1),
            _ if self.files.diff.input(&input) => {}
            Input::Key(key) => self.press(key, scene, effects),
            Input::Paste(_) | Input::PasteTooLong => {}
        }
    }

    fn replied(&mut self, request: Request, result: Replied, scene: &Scene, effects: &mut Effects) {
        match (request, result) {
            (_, Err(refusal)) => self.notice = Some(refused(refusal)),
            (_, Ok(Reply::Ledger(files))) => {
                self.files.replace(files);
                self.loaded = true;
            }
            (Request::Run { command: Command::Commit { .. }, .. }, Ok(Reply::Printed(text))) => {
                self.message.take();
                self.notice = Some(Line::styled(text.trim().to_owned(), theme::GOOD));
            }
            _ => {}
        }
        self.refresh(scene, effects);
    }

    fn draw(&mut self, scene: &Scene) -> Frame {
        let mut sheet = Sheet::new(scene.size);
        self.head(&mut sheet, scene);
        self.foot(&mut sheet, scene);
        self.files.diff.resize(sheet.width(), sheet.body_height());
        self.files.lay_out(sheet.width());
        sheet.label_rule(&self.files.caption(), &self.files.diff.progress());
        let placeholder = match self.files.open() {
            None if self.loaded => "This session has changed no file.",
            None => "Comparing…",
            Some((_, diff)) if diff.is_empty() => "No difference to show.",
            Some(_) => "",
        };
        let lines =
            self.files.diff.shown().map(|(_, line)| line).chain([Line::styled(placeholder, theme::MUTED)]);
        let body = lines.map(|line| sheet.inset(&line)).collect();
        sheet.frame(body)
    }

    fn activity(&self) -> Activity {
        Activity::ReadingChanges
    }

    fn holds_text(&self) -> bool {
        !self.message.text().trim().is_empty()
    }
}

fn refused(refusal: Refusal) -> Line<'static> {
    Line::styled(format!("Not done: {refusal}."), theme::BAD)
}
