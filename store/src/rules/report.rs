//! Rules for what comes back from a session's [`Work`](crate::session::Work).

use serde_json::Value;

use super::{Decision, NoteCall, Submission};
use crate::change::{FileChange, FileVerdict, SnapshotId};
use crate::chat::{Block, CallId, Output, Reply, Usage};
use crate::event::{Cause, LedgerEvent, RunEvent, TurnEvent};
use crate::permission::Petition;
use crate::session::{About, Mode, Outcome, Question, QuestionKind, RunCommand, Stage, ThreadId};
use crate::{Seq, StepNumber};

/// Arguments nested deeper than this could be stored, and never read again.
const ARGUMENT_DEPTH: usize = 64;

#[derive(Clone, Debug)]
pub enum Report {
    Briefed {
        thread: ThreadId,
        text: String,
    },
    Replied {
        thread: ThreadId,
        heard: usize,
        reply: Reply,
    },
    /// The next request is near the model's limit, or was refused for being over it.
    Crowded {
        thread: ThreadId,
    },
    Compacted {
        thread: ThreadId,
        summary: String,
        room: usize,
        usage: Usage,
    },
    TurnFailed {
        thread: ThreadId,
        reason: String,
    },
    CallEnded {
        thread: ThreadId,
        call: CallId,
        output: Output,
    },
    Petitioned {
        thread: ThreadId,
        call: CallId,
        petition: Petition,
    },
    AskedUser {
        thread: ThreadId,
        call: CallId,
        text: String,
        options: Vec<String>,
    },
    Noted {
        thread: ThreadId,
        call: CallId,
        note: NoteCall,
    },
    Drafted {
        thread: ThreadId,
        call: CallId,
        submission: Submission,
    },
    CommandEnded {
        of: RunCommand,
        output: Output,
    },
    /// `begun` is where the log stood when the snapshot was begun.
    Snapshot {
        begun: Seq,
        id: SnapshotId,
        changes: Vec<FileChange>,
        verdicts: Vec<(StepNumber, Vec<FileVerdict>)>,
    },
    SnapshotFailed {
        reason: String,
    },
    FoundChecks {
        commands: Vec<String>,
    },
    /// With the event, or with why it could not be done.
    RolledBack(Result<LedgerEvent, String>),
}

impl Decision<'_> {
    pub fn report(&mut self, report: Report) {
        if !self.awaits(&report) {
            return;
        }
        match report {
            Report::Briefed { thread, text } => self.happened(TurnEvent::Briefed { thread, text }),
            Report::Replied { thread, heard, reply } => {
                let text = reply.text();
                self.happened(TurnEvent::Replied { thread, heard, reply: storable(reply) });
                self.keep_goal_draft(thread, &text);
            }
            Report::Crowded { thread } => self.make_room(thread),
            Report::Compacted { thread, summary, room, usage } => {
                self.end_compaction(thread, summary, room, usage)
            }
            Report::Noted { thread, call, note } => self.take_note(thread, &call, note),
            Report::TurnFailed { thread, reason } => self.cut_turn(None, thread, Cause::Failed(reason)),
            Report::CallEnded { thread, call, output } => self.end_call(thread, &call, output),
            Report::Petitioned { thread, call, petition: Petition { text, preview, deviation, grants } } => {
                let kind = if deviation { QuestionKind::PlanDeviation } else { QuestionKind::Permission };
                self.ask(Question {
                    preview: Some(preview),
                    grants,
                    ..Question::new(kind, About::Call { thread, call }, text)
                });
            }
            Report::AskedUser { thread, call, text, options } => {
                self.ask(Question {
                    options,
                    ..Question::new(QuestionKind::Clarification, About::Call { thread, call }, text)
                });
            }
            Report::Drafted { thread, call, submission } => self.hand_over(thread, &call, submission),
            Report::CommandEnded { of, output } => {
                self.end_command(of, output);
                if let RunCommand::Check(index) = of {
                    self.ask_about_check(index);
                }
            }
            Report::Snapshot { begun, id, changes, verdicts } => self.snapshot(begun, id, changes, verdicts),
            Report::SnapshotFailed { reason } => self.lose_sight(&reason),
            Report::FoundChecks { commands } => self.happened(RunEvent::ChecksProposed { commands }),
            Report::RolledBack(Ok(event)) => self.happened(event),
            Report::RolledBack(Err(reason)) => {
                self.notice(format!("The rollback failed: {reason}. `run rollback` tries again."));
                if let Some(Stage::Closing { .. }) = self.session.run().map(|run| run.stage) {
                    self.happened(RunEvent::RunClosing { outcome: Outcome::Failed, rollback_since: None });
                }
            }
        }
    }

    /// Work may finish just as it is cancelled. Its report then changes nothing.
    fn awaits(&self, report: &Report) -> bool {
        let (thread_of, run) = (|id| self.session.thread(id), self.session.run());
        match report {
            Report::Briefed { thread, .. } => thread_of(*thread).is_some_and(|thread| !thread.briefed),
            Report::Compacted { thread, .. } => {
                thread_of(*thread).is_some_and(|it| it.compacting.is_some() && it.calls.is_empty())
            }
            Report::Replied { thread, .. } | Report::Crowded { thread } => {
                thread_of(*thread).is_some_and(|thread| thread.thinking())
            }
            Report::CallEnded { thread, call, .. }
            | Report::Petitioned { thread, call, .. }
            | Report::AskedUser { thread, call, .. }
            | Report::Noted { thread, call, .. }
            | Report::Drafted { thread, call, .. } => {
                thread_of(*thread).and_then(|thread| thread.call(call)).is_some_and(|open| !open.asking)
            }
            Report::CommandEnded { of, .. } => run.is_some_and(|run| run.commands().any(|each| each == *of)),
            Report::FoundChecks { .. } => {
                run.is_some_and(|run| run.lacks_checks && run.stage == Stage::Going)
            }
            Report::TurnFailed { .. }
            | Report::Snapshot { .. }
            | Report::SnapshotFailed { .. }
            | Report::RolledBack(_) => true,
        }
    }

    /// `exit_plan` stores a revision and ends the turn. The decision reaches the model later, as a message.
    fn hand_over(&mut self, thread: ThreadId, call: &CallId, submission: Submission) {
        if thread != ThreadId::Main || self.session.thread(thread).is_some_and(|main| main.discussing) {
            let text = "This turn cannot propose a plan. Say in your reply what you would change.";
            return self.end_call(thread, call, Output::refused(text));
        }
        let report = submission.plan.report();
        match self.propose(None, submission) {
            Ok(revision) => {
                let text = format!("Revision {revision} is stored, and waits for review.\n{report}");
                self.end_call(thread, call, Output::done(text.trim_end()));
                for open in self.session.thread(thread).map(|main| main.calls.clone()).unwrap_or_default() {
                    self.end_call(
                        thread,
                        &open.call.id,
                        Output::refused("Not run: exit_plan ended the turn."),
                    );
                }
                self.happened(TurnEvent::TurnEnded { thread, cause: Cause::PlanHandedOver });
                self.change_mode(None, Mode::Plan);
            }
            Err(refusal) => self.end_call(thread, call, Output::refused(refusal.message)),
        }
    }

    /// One snapshot judges the steps that are over, and starts the next wave.
    fn snapshot(
        &mut self,
        begun: Seq,
        id: SnapshotId,
        changes: Vec<FileChange>,
        verdicts: Vec<(StepNumber, Vec<FileVerdict>)>,
    ) {
        // After any event, a write may have ended that this snapshot began too early to see.
        let whole = begun == self.session.seq;
        let origin = self.session.origin();
        self.happened(LedgerEvent::Snapshotted { snapshot: id.clone(), origin, changes: changes.into() });
        for (number, files) in verdicts {
            let step = self.session.unjudged().find(|step| step.number == number).cloned();
            if let Some(step) = step {
                self.judge(&step, files);
            }
        }
        self.advance_run();
        let wave: Vec<_> =
            self.session.next_wave().iter().map(|step| (step.number, step.title.clone())).collect();
        for (step, title) in wave {
            self.happened(RunEvent::StepBegan { step, title, snapshot: id.clone() });
        }
        if whole && !self.session.writing() {
            self.happened(LedgerEvent::Settled);
        }
    }

    /// Nothing may write unrecorded, so all that would have is ended.
    fn lose_sight(&mut self, reason: &str) {
        let reason = format!("the workspace could not be snapshotted: {reason}");
        for thread in [ThreadId::Main, ThreadId::Shell] {
            if self.session.thread(thread).is_some_and(|thread| self.session.writes(thread)) {
                self.cut_turn(None, thread, Cause::Failed(reason.clone()));
            }
        }
        self.interrupt_run(&reason);
        if self.session.ledger.baseline.is_some() {
            self.notice(format!("The latest changes are not in the ledger, as {reason}"));
            self.happened(LedgerEvent::Settled);
        }
    }
}

/// Arguments that are too deep become raw text, which no tool accepts.
fn storable(mut reply: Reply) -> Reply {
    for block in &mut reply.blocks {
        if let Block::Call(call) = block
            && depth(&call.arguments) > ARGUMENT_DEPTH
        {
            call.arguments = Value::String(call.arguments.to_string());
        }
    }
    reply
}

fn depth(value: &Value) -> usize {
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    1 + items.chain(fields).map(depth).max().unwrap_or(0)
}
