//! Does what a screen under test asks for, at once.

use countersign_store::Refusal;
use countersign_store::command::{Command, FileCommand, PlanCommand};
use countersign_store::rules::Choices;

use super::Stage;
use crate::screen::{Effect, Effects, Replied, Reply, Request};

impl Stage {
    pub(super) fn carry_out(&mut self, effects: Effects) {
        let mut requests = Vec::new();
        for effect in effects.0 {
            match effect {
                Effect::Ask(request) => requests.push(request),
                Effect::Copy(text) => self.copied = Some(text),
                Effect::MarkRead(revision) => self.bookmark.revision = revision,
                Effect::Open(screen) => self.screens.push(screen),
                Effect::Close => _ = self.screens.pop(),
                Effect::Tell(text) => self.told = text,
            }
        }
        for request in requests {
            let result = self.serve(request.clone());
            self.act(|screen, scene, effects| screen.replied(request, result, scene, effects));
        }
    }

    fn serve(&mut self, request: Request) -> Replied {
        match request {
            Request::Plan(number) => Ok(Reply::Plan(self.plans[number.0 as usize - 1].clone())),
            Request::Ledger => Ok(Reply::Ledger(self.ledger.clone())),
            Request::Find(_) => panic!("only a session's own screen searches it"),
            Request::Run { command, stdin, .. } => {
                self.asked.push(command.clone());
                self.me.require(command.role())?;
                match command {
                    Command::File(FileCommand::Show { path, .. }) => {
                        Ok(Reply::Printed(format!("# in {path}\n")))
                    }
                    Command::Plan(command) => {
                        self.decide(command, stdin).map(|()| Reply::Printed(String::new()))
                    }
                    _ => Ok(Reply::Printed("Done.".into())),
                }
            }
        }
    }

    fn decide(&mut self, command: PlanCommand, stdin: Option<String>) -> Result<(), Refusal> {
        let (name, submission) = (
            self.me.name.clone(),
            stdin.filter(|text| !text.trim().is_empty()).map(|text| self.submission(&text)),
        );
        self.unheard(name.as_str(), |rules, me| match command {
            PlanCommand::Submit { base, .. } => {
                rules.submit(me, submission.ok_or(Refusal::failed("the plan is empty"))?, base).map(drop)
            }
            PlanCommand::Approve { rev, autonomy, fresh, hold, note, .. } => {
                rules.approve(me, rev, Choices { autonomy, fresh, hold, note }).map(drop)
            }
            PlanCommand::Unapprove { rev, .. } => rules.unapprove(me, rev),
            PlanCommand::Context { rev, text, .. } => rules.add_context(me, rev, &text.to_string()),
            PlanCommand::Skip { rev, .. } => rules.skip(me, rev),
            PlanCommand::Discard { rev, .. } => rules.discard(me, rev).map(drop),
            PlanCommand::Comment { rev, line, text, .. } => {
                rules.comment(me, rev, line, &text.to_string()).map(drop)
            }
            PlanCommand::Reply { comment, text, .. } => rules.reply(me, comment, &text.to_string()).map(drop),
            PlanCommand::Resolve { comment, undo, .. } => rules.resolve(me, comment, !undo),
            PlanCommand::Discuss { text, .. } => rules.discuss(me, &text.to_string()),
            PlanCommand::Request { users, .. } => rules.request_review(me, &users).map(drop),
            other => panic!("no screen asks for {other:?}"),
        })
    }
}
