//! The lobby and the session as a person drives them, with the real rules behind the room.

mod hints;
mod looks;
mod races;
mod scrolling;

use std::sync::Arc;

use countersign_store::QuestionId;
use countersign_store::command::Command;
use countersign_store::db::Bookmark;
use countersign_store::event::Event;
use countersign_store::permission::Preview;
use countersign_store::rules::Decision;
use countersign_store::session::{About, Question, QuestionKind, Session};

use super::*;
use crate::room::{Room, Seat};
use crate::stage::{Stage, actor, roster, situation, text_of, typed};

const PLAN: &str = "# Add a CSV export\n\nReports download as CSV.\n\n## Steps\n\
                    1. **Exporter** - Write rows.\n   - Files: `export.py`\n2. **Format**\n   - Run: `ruff format`\n";

struct Sitting {
    app: App,
    room: Arc<Room>,
    stage: Stage,
    log: Vec<Entry>,
}

impl Sitting {
    fn new(me: &str, width: u32, height: u32) -> Self {
        let stage = Stage::new(me);
        let room = Arc::new(Room::new(stage.session.clone(), Vec::new()));
        room.amend_facts(|facts| facts.clone_from(&stage.facts));
        let (size, now, zone) = (Size::new(width, height), Timestamp::UNIX_EPOCH, TimeZone::UTC);
        let app = App::new(Outlook { me: actor(me), palette: Palette::of(&roster()), size, now, zone });
        let mut sitting = Self { app, room, stage, log: Vec::new() };
        sitting.arrive(Bookmark::default());
        sitting
    }

    fn arrive(&mut self, bookmark: Bookmark) {
        let seat = Seat::take(self.room.clone(), self.app.outlook.me.name.clone(), || ());
        self.app.enter_session(Arrival {
            seat,
            bookmark,
            notepad: Notepad::default(),
            landing: Landing::Transcript,
        });
    }

    fn meanwhile(&mut self, name: &str, rule: impl FnOnce(&mut Decision, &Actor)) {
        let roster = roster();
        let mut decision = Decision::new(&self.stage.session, situation(&self.stage.facts, &roster));
        rule(&mut decision, &actor(name));
        let (session, entries) = decision.finish();
        self.commit(session, entries);
    }

    fn happens(&mut self, event: impl Into<Event>) {
        let mut session = Session::clone(&self.stage.session);
        let entry =
            Entry { seq: session.seq.next(), at: Timestamp::UNIX_EPOCH, by: None, event: event.into() };
        session.apply(&entry);
        self.commit(session, vec![entry]);
    }

    fn commit(&mut self, session: Session, entries: Vec<Entry>) {
        self.stage.session = Arc::new(session);
        let session = &self.stage.session;
        self.room.commit(session.clone(), &entries, session.work(), &session.summary());
        self.log.extend(entries);
        self.app.draw();
    }

    fn submit(&mut self, plan: &str) {
        let submission = self.stage.submission(plan);
        self.meanwhile("bob", |rules, bob| _ = rules.submit(bob, submission, None).unwrap());
    }

    fn asks_permission(&mut self) {
        self.asks_to_run("make deploy", About::Start);
    }

    fn asks_to_run(&mut self, command: &str, about: About) {
        let question = Question {
            id: self.stage.session.questions.last.next(),
            kind: QuestionKind::Permission,
            about,
            text: "Run a command: it can change files".into(),
            preview: Some(Preview::Command(command.into())),
            options: Vec::new(),
            grants: Vec::new(),
            proposal: None,
        };
        self.happens(countersign_store::event::QuestionEvent::Asked { question: Arc::new(question) });
    }

    fn press(&mut self, bytes: &str) -> &mut Self {
        typed(bytes).into_iter().for_each(|input| self.app.input(input));
        self
    }

    fn asked(&mut self) -> Vec<(Ticket, Command)> {
        let command = |errand| match errand {
            Errand::Ask(ticket, Request::Run { command, .. }) => Some((ticket, command)),
            _ => None,
        };
        self.app.take_errands().into_iter().filter_map(command).collect()
    }

    fn shown(&mut self) -> String {
        text_of(&self.app.draw())
    }

    #[track_caller]
    fn shows(&mut self, text: &str) -> &mut Self {
        let shown = self.shown();
        assert!(shown.contains(text), "no {text:?} in\n{shown}");
        self
    }
}
