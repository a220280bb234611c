//! What came of what a reviewer asked for, and leaving once they are in.

use countersign_store::command::{Command, FileCommand, PlanCommand, RunCommand};
use countersign_store::session::PlanStatus;
use countersign_store::text::list;

use super::drafts::Topic;
use super::news::TOO_LATE;
use super::standing::outcome;
use super::tab::Tab;
use super::{Focus, ReviewScreen};
use crate::pager::Pager;
use crate::screen::{Effect, Effects, Replied, Reply, Request, Scene};
use crate::theme;

impl ReviewScreen {
    pub(super) fn hear(&mut self, request: Request, result: Replied, scene: &Scene, effects: &mut Effects) {
        let topic = self.drafts.settle(&request, result.is_err());
        match (request, result) {
            // The advice after the semicolon is meant for the agent.
            (Request::Run { command: Command::File(_), .. }, Err(refusal)) => {
                let why = refusal.message.split(';').next().unwrap_or_default().trim_end_matches('.');
                self.tell(&format!("Nothing to open: {why}."), theme::WARN);
            }
            (_, Err(refusal)) => {
                let kept = topic.filter(|topic| self.drafts.has(*topic)).map_or("", Topic::kept);
                self.leaving = false;
                self.tell(format!("Not done: {refusal}. {kept}").trim_end(), theme::BAD);
            }
            (Request::Plan(number), Ok(Reply::Plan(plan))) => {
                self.document.compare_with(number, plan);
                self.reader.rewind(Tab::Changes);
            }
            (Request::Run { command, .. }, Ok(Reply::Printed(text))) => {
                self.done(command, text, scene, effects)
            }
            _ => {}
        }
        if self.leaving {
            self.leave(effects);
        }
    }

    fn done(&mut self, command: Command, printed: String, scene: &Scene, effects: &mut Effects) {
        let approved = self.revision(scene).is_some_and(|revision| revision.status == PlanStatus::Approved);
        let reading = matches!(self.focus, Focus::Reading);
        match command {
            Command::File(FileCommand::Show { path, .. }) if reading => {
                effects.push(Effect::Open(Box::new(Pager::file(&path, printed))));
            }
            Command::Plan(PlanCommand::Approve { .. }) if !approved => self.notice = None,
            Command::Plan(PlanCommand::Approve { .. })
                if let Some(revision) =
                    self.revision(scene).filter(|it| !it.decided_by.contains(&scene.me.name)) =>
            {
                effects.push(Effect::Tell(format!("{}. {TOO_LATE}", outcome(revision, scene))));
                self.leaving = reading;
            }
            Command::Plan(
                PlanCommand::Approve { .. } | PlanCommand::Skip { .. } | PlanCommand::Discard { .. },
            )
            | Command::Run(RunCommand::Start { .. }) => self.leaving = reading,
            Command::Plan(PlanCommand::Discuss { .. }) if reading => {
                self.reader.rewind(Tab::Discussion);
                self.reader.open(Tab::Discussion);
            }
            Command::Plan(PlanCommand::Comment { line: None, .. }) if reading => {
                self.reader.open(Tab::Comments)
            }
            Command::Plan(PlanCommand::Request { users, .. }) => {
                self.tell(&format!("Asked {} to review.", list(users)), theme::GOOD);
            }
            _ => {}
        }
    }

    pub(super) fn leave(&mut self, effects: &mut Effects) {
        self.leaving = self.drafts.any_on_its_way();
        if !self.leaving {
            (self.invited, self.overtaken) = (false, false);
            effects.push(Effect::Close);
        }
    }
}
