//! What comes back from a session's [`Work`](crate::session::Work), and the rule that each report goes to.

use super::{Decision, NoteCall, Submission};
use crate::change::{FileChange, FileVerdict, SnapshotId};
use crate::chat::{CallId, Output, Reply, Usage};
use crate::event::{Cause, LedgerEvent, RunEvent, TurnEvent};
use crate::permission::Petition;
use crate::session::{RunCommand, Stage, ThreadId};
use crate::{Seq, StepNumber};

#[derive(Clone, Debug)]
pub enum Report {
    Briefed {
        thread: ThreadId,
        text: String,
    },
    Replied {
        thread: ThreadId,
        heard: Seq,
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
            Report::Replied { thread, heard, reply } => self.take_reply(thread, heard, reply),
            Report::Crowded { thread } => self.make_room(thread),
            Report::Compacted { thread, summary, room, usage } => {
                self.end_compaction(thread, summary, room, usage)
            }
            Report::Noted { thread, call, note } => self.take_note(thread, &call, note),
            Report::TurnFailed { thread, reason } => self.cut_turn(None, thread, Cause::Failed(reason)),
            Report::CallEnded { thread, call, output } => self.finish_call(thread, &call, output),
            Report::Petitioned { thread, call, petition } => self.ask_leave(thread, call, petition),
            Report::AskedUser { thread, call, text, options } => self.ask_user(thread, call, text, options),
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
            Report::RolledBack(Err(reason)) => self.give_up_rollback(&reason),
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
}
