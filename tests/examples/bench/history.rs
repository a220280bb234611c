//! Writes sessions straight into a data folder, by the same rules as the server.

use std::num::NonZeroUsize;
use std::sync::Arc;

use countersign_store::chat::{Block, Call, CallId, Output, Reply, Usage};
use countersign_store::db::Store;
use countersign_store::event::Entry;
use countersign_store::permission::PermissionMode;
use countersign_store::plan::{Draft, Plan, Settings};
use countersign_store::rules::{Decision, Report, Situation, Submission};
use countersign_store::session::{Footprint, Mode, Session, ThreadId, Workspace};
use countersign_store::{Actor, Caps, Policy, ReviewRules, Role, Roster};
use countersign_tests::Machine;
use jiff::Timestamp;
use serde_json::json;
use tokio::task::JoinSet;

use crate::writer::Writer;

/// Every session's transcript ends with this.
pub const LAST_WORDS: &str = "That is all for today";
const MAIN: ThreadId = ThreadId::Main;
/// About what fills a context of 128,000 tokens.
const MESSAGES_BETWEEN_COMPACTIONS: usize = 600;
const WRITES_AT_ONCE: usize = 100;

pub struct Story {
    pub name: String,
    pub events: usize,
    pub awaits_review: bool,
}

pub async fn write(machine: &Machine, writer: &mut Writer, stories: impl IntoIterator<Item = Story>) {
    let (store, mut writes) = (Store::open(&machine.data.path).unwrap(), JoinSet::new());
    let workspace = Workspace { name: "shop".to_owned(), path: machine.project.path.clone() };
    for story in stories {
        let (store, (first, session, rest)) = (store.clone(), tell(&story, workspace.clone(), writer));
        writes.spawn(async move {
            let written = store.write(move |db| {
                let id = db.create_session(&Session::begin(&first).unwrap(), &first, None)?;
                db.append(id, &session, &rest, None)
            });
            written.await.unwrap();
        });
        if writes.len() > WRITES_AT_ONCE {
            writes.join_next().await.unwrap().unwrap();
        }
    }
    writes.join_all().await;
    rustix::fs::sync();
}

fn tell(story: &Story, workspace: Workspace, writer: &mut Writer) -> (Entry, Session, Vec<Entry>) {
    let policy = Policy {
        review: ReviewRules::default(),
        permissions: PermissionMode::Edits,
        parallel_steps: NonZeroUsize::MIN,
        has_model: true,
        plans_unasked: false,
        caps: Caps::default(),
    };
    let situation = Situation { policy, roster: &Roster { people: Vec::new() }, now: Timestamp::now() };
    let bob = Actor { name: "bob".parse().unwrap(), role: Role::Member, key: None };
    let first = situation.create(&bob, story.name.parse().unwrap(), (workspace, None), Mode::Plan, false);
    let first = first.unwrap();
    let mut decision = Decision::new(&Session::begin(&first).unwrap(), situation);
    while (decision.session().seq.0 as usize) + 2 < story.events {
        turn(&mut decision, &bob, writer);
    }
    if story.awaits_review {
        let draft = Draft { text: writer.plan(3000, 0, 0), ..Draft::default() };
        let plan = Arc::new(Plan::read(draft, None, &Settings::default()).unwrap());
        let submission = Submission { plan, footprint: Footprint::default(), coauthors: Vec::new() };
        decision.submit(&bob, submission, None).unwrap();
    }
    decision.say(&bob, LAST_WORDS).unwrap();
    let (session, rest) = decision.finish();
    (first, session, rest)
}

/// A prompt, a few files read, and an answer.
fn turn(decision: &mut Decision, by: &Actor, writer: &mut Writer) {
    decision.prompt(by, &writer.sentence()).unwrap();
    let main = decision.session().thread(MAIN).unwrap();
    if !main.briefed {
        decision.report(Report::Briefed { thread: MAIN, text: writer.prose(1000) });
    } else if main.messages.len() > MESSAGES_BETWEEN_COMPACTIONS {
        let (summary, usage) = (writer.prose(4000), Usage::default());
        decision.report(Report::Crowded { thread: MAIN });
        decision.report(Report::Compacted { thread: MAIN, summary, room: 200_000, usage });
    }
    for _ in 0..writer.pick(0..4) {
        let id = CallId(format!("call{}", decision.session().seq));
        let arguments = json!({ "path": format!("src/{}.rs", writer.word()) });
        let call = Call { id: id.clone(), tool: "read_file".to_owned(), arguments, signature: None };
        reply(decision, Block::Call(call));
        decision.report(Report::CallEnded { thread: MAIN, call: id, output: Output::done(writer.code(20)) });
    }
    reply(decision, Block::Text(writer.prose(300)));
}

fn reply(decision: &mut Decision, block: Block) {
    let heard = decision.session().seq;
    let reply = Reply { blocks: vec![block], ..Reply::default() };
    decision.report(Report::Replied { thread: MAIN, heard, reply });
}
