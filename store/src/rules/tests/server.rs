//! A server that does what [`Session::work`] lists, with a scripted model and files that are counters.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use serde_json::json;

use super::{Team, submission};
use crate::change::{FileChange, FileVerdict, SnapshotId, Verdict, Version};
use crate::chat::{Block, Call, CallId, Message, Output, Reply, Usage};
use crate::event::LedgerEvent;
use crate::permission::{Access, Petition, Preview};
use crate::rules::{NoteCall, Report, TodoEdit};
use crate::session::{Origin, Session, Step, ThreadId, Work};

pub(super) type Files = BTreeMap<String, usize>;

#[derive(Default)]
pub(super) struct Server {
    pub(super) files: Files,
    /// Each piece of work under way, with the session and the files as they were when it began.
    pub(super) running: Vec<(Work, Session, Files)>,
    /// Every piece of work that was ever begun.
    pub(super) begun: Vec<Work>,
    pub(super) project_checks: Vec<String>,
    pub(super) script: VecDeque<Vec<Block>>,
    /// How many of the next requests are too long for the model.
    pub(super) overflows: usize,
    requests: Vec<(ThreadId, Vec<Arc<Message>>)>,
    calls: usize,
}

impl Server {
    pub(super) fn follow(&mut self, session: &Session) {
        let listed = session.work();
        self.running.retain(|(work, ..)| listed.contains(work));
        for work in listed {
            if !self.running.iter().any(|(running, ..)| *running == work) {
                self.begun.push(work.clone());
                self.running.push((work, session.clone(), self.files.clone()));
            }
        }
    }
}

impl Team {
    /// The model's next reply makes these calls, each a tool and its one argument. Unscripted, it says "Done."
    pub(super) fn model(&mut self, calls: &[(&str, &str)]) {
        let blocks = calls.iter().map(|(tool, argument)| {
            self.server.calls += 1;
            let (id, arguments) =
                (CallId(format!("call{}", self.server.calls)), json!({ "command": argument }));
            Block::Call(Call { id, tool: (*tool).to_owned(), arguments, signature: None })
        });
        self.server.script.push_back(blocks.collect());
    }

    /// How often `text` stood in the latest request of a thread.
    pub(super) fn heard(&self, thread: ThreadId, text: &str) -> usize {
        let request = self.server.requests.iter().rfind(|(id, _)| *id == thread);
        request.map_or(0, |(_, messages)| format!("{messages:?}").matches(text).count())
    }

    pub(super) fn writes(&self, path: &str) -> usize {
        self.server.files.get(path).copied().unwrap_or(0)
    }

    pub(super) fn crash(&mut self) {
        self.server.running.clear();
        self.decide(|decision| decision.recover());
    }

    pub(super) fn settle(&mut self) {
        self.until(|_| false);
    }

    /// Finishes work, oldest first, until some that is `awaited` is under way or none is left.
    pub(super) fn until(&mut self, awaited: impl Fn(&Work) -> bool) {
        for _ in 0..1000 {
            if self.server.running.is_empty() || self.server.running.iter().any(|(work, ..)| awaited(work)) {
                return;
            }
            self.finish(0);
        }
        panic!("the work never ends: {:?}", self.session.work());
    }

    pub(super) fn finish(&mut self, index: usize) {
        let (work, then, files) = self.server.running.remove(index);
        let report = match work {
            Work::Brief(thread) => Report::Briefed { thread, text: "A shop.".to_owned() },
            Work::Think(thread) => self.think(&then, thread),
            Work::Compact(thread) => Report::Compacted {
                thread,
                summary: "So far.".to_owned(),
                room: 8000,
                usage: Usage::default(),
            },
            Work::Call(thread, call) => self.call(&then, thread, call),
            Work::Command(of) => {
                let run = then.run().unwrap();
                assert_eq!(self.session.ledger.writer, Some(Origin::Run(run.revision)));
                Report::CommandEnded { of, output: self.shell(run.command(of).unwrap()) }
            }
            Work::Snapshot => snapshot(&then, &files),
            Work::FindChecks => Report::FoundChecks { commands: self.server.project_checks.clone() },
            Work::Rollback { run, since } => self.roll_back(then.ledger.since(Origin::Run(run), since)),
        };
        self.decide(|decision| decision.report(report));
    }

    fn think(&mut self, then: &Session, id: ThreadId) -> Report {
        let thread = then.thread(id).unwrap();
        assert_acceptable(&thread.request());
        if let Some(left) = self.server.overflows.checked_sub(1) {
            self.server.overflows = left;
            return Report::Crowded { thread: id };
        }
        self.server.requests.push((id, thread.request()));
        let blocks = self.server.script.pop_front().unwrap_or_else(|| vec![Block::Text("Done.".to_owned())]);
        let usage = Usage { input: 100, ..Usage::default() };
        Report::Replied { thread: id, heard: then.seq, reply: Reply { blocks, usage, ..Reply::default() } }
    }

    /// `write_file` never asks, `bash` asks for permission, and `deviate` writes outside the plan.
    fn call(&mut self, then: &Session, thread: ThreadId, call: CallId) -> Report {
        let open = then.thread(thread).unwrap().call(&call).unwrap();
        let (tool, text) = (open.call.tool.as_str(), open.call.argument("command").unwrap().to_owned());
        let output = match tool {
            "exit_plan" => return Report::Drafted { thread, call, submission: submission(&text) },
            "ask_user" => return Report::AskedUser { thread, call, text, options: Vec::new() },
            "todo" => return Report::Noted { thread, call, note: NoteCall::Todo(TodoEdit::default()) },
            "read_file" => Output::done("contents"),
            _ if then.access(thread) == Access::Read => Output::refused("The workspace is read-only."),
            "bash" | "deviate" if !open.permitted && thread != ThreadId::Shell => {
                let (preview, deviation) = (Preview::Command(text.clone()), tool == "deviate");
                let petition = Petition { text, preview, deviation, grants: Vec::new() };
                return Report::Petitioned { thread, call, petition };
            }
            _ => {
                let by_a_run = matches!(self.session.ledger.writer.unwrap(), Origin::Run(_));
                assert_eq!(by_a_run, matches!(thread, ThreadId::Step(_)), "credited to another");
                self.shell(&text)
            }
        };
        Report::CallEnded { thread, call, output }
    }

    /// `false` fails. Anything else writes the file that its last word names.
    fn shell(&mut self, line: &str) -> Output {
        if line == "false" {
            return Output::failed("exit status 1");
        }
        *self.server.files.entry(line.rsplit(' ').next().unwrap().to_owned()).or_default() += 1;
        Output::done("ok")
    }

    fn roll_back(&mut self, changes: Vec<FileChange>) -> Report {
        let before = self.server.files.clone();
        for FileChange { path, before, .. } in changes {
            put(&mut self.server.files, &path, before.as_ref());
        }
        let restored = changes_between(&before, &self.server.files).into();
        Report::RolledBack(Ok(LedgerEvent::RolledBack {
            restored,
            kept: Vec::new(),
            spared: Vec::new(),
            partly: Vec::new(),
        }))
    }
}

fn snapshot(then: &Session, files: &Files) -> Report {
    let files_of = |id: &SnapshotId| serde_json::from_str::<Files>(&id.0).unwrap();
    let judge = |step: &Step| {
        let before = files_of(&step.start.as_ref().unwrap().1);
        let verdict =
            |path| if before.get(path) == files.get(path) { Verdict::Stale } else { Verdict::Modified };
        step.files.iter().map(|path| FileVerdict { path: path.clone(), verdict: verdict(path) }).collect()
    };
    Report::Snapshot {
        begun: then.seq,
        id: SnapshotId(serde_json::to_string(files).unwrap()),
        changes: then.ledger.baseline.iter().flat_map(|id| changes_between(&files_of(id), files)).collect(),
        verdicts: then.unjudged().map(|step| (step.number, judge(step))).collect(),
    }
}

pub(super) fn put(files: &mut Files, path: &str, version: Option<&Version>) {
    match version {
        Some(version) => files.insert(path.to_owned(), version.blob.parse().unwrap()),
        None => files.remove(path),
    };
}

fn changes_between(before: &Files, after: &Files) -> Vec<FileChange> {
    let version =
        |files: &Files, path| files.get(path).map(|count| Version { blob: count.to_string(), mode: 0 });
    let paths = before.keys().chain(after.keys().filter(|path| !before.contains_key(*path)));
    paths
        .map(|path| FileChange {
            path: path.clone(),
            before: version(before, path),
            after: version(after, path),
        })
        .filter(|change| change.before != change.after)
        .collect()
}

/// A provider wants each call's result right after its reply, and the last word not to be the model's.
fn assert_acceptable(request: &[Arc<Message>]) {
    let mut open: Vec<&CallId> = Vec::new();
    for message in request {
        match message.as_ref() {
            Message::Result { call, .. } => _ = open.remove(open.iter().position(|id| *id == call).unwrap()),
            _ if !open.is_empty() => break,
            Message::Assistant(reply) => open.extend(reply.calls().map(|call| &call.id)),
            Message::User(_) => {}
        }
    }
    assert!(open.is_empty(), "no result for {open:?}");
    assert!(matches!(*request[0], Message::User(_)));
    assert!(!matches!(**request.last().unwrap(), Message::Assistant(_)));
}
