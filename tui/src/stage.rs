//! A screen under test, with the real rules standing in for the server.

use std::sync::Arc;
use std::time::Instant;

use countersign_store::command::{Command, FileCommand, PlanCommand};
use countersign_store::db::Bookmark;
use countersign_store::plan::{Draft, Plan, Settings};
use countersign_store::rules::{Choices, Decision, Situation, Submission};
use countersign_store::session::{Footprint, LedgerRow, Mode, Session, Workspace};
use countersign_store::{Actor, Person, Policy, Refusal, Role, Roster};
use jiff::Timestamp;
use proptest::prelude::*;

use crate::palette::Palette;
use crate::room::{Activity, Facts, Presence};
use crate::screen::{Effect, Effects, Replied, Reply, Request, Scene, Screen};
use crate::terminal::{Decoder, Size};
use crate::transcript::Block;

const PEOPLE: [(&str, Role); 4] =
    [("alice", Role::Admin), ("bob", Role::Member), ("rita", Role::Reviewer), ("vic", Role::Viewer)];

pub struct Stage {
    pub session: Arc<Session>,
    pub facts: Facts,
    pub size: Size,
    pub bookmark: Bookmark,
    pub answer: Option<Block>,
    /// The last line left for the session's screen.
    pub told: String,
    pub ledger: Vec<(LedgerRow, String)>,
    /// Every command that a screen asked for.
    pub asked: Vec<Command>,
    pub copied: Option<String>,
    /// The topmost is last.
    pub screens: Vec<Box<dyn Screen>>,
    me: Actor,
    plans: Vec<Arc<Plan>>,
}

impl Stage {
    /// An empty session, as `me` sees it at 80x24.
    pub fn new(me: &str) -> Self {
        let (facts, roster) =
            (Facts { model: Some(("scripted".into(), 1000)), ..Facts::default() }, roster());
        let folder = (Workspace { name: "shop".into(), path: "/shop".into() }, None);
        let first = situation(&facts, &roster).create(
            &actor("alice"),
            "demo".parse().unwrap(),
            folder,
            Mode::Plan,
            false,
        );
        Self {
            session: Arc::new(Session::begin(&first.unwrap()).unwrap()),
            facts,
            size: Size::new(80, 24),
            bookmark: Bookmark::default(),
            answer: None,
            told: String::new(),
            ledger: Vec::new(),
            asked: Vec::new(),
            copied: None,
            screens: Vec::new(),
            me: actor(me),
            plans: Vec::new(),
        }
    }

    pub fn open<S: Screen + 'static>(&mut self, new: impl FnOnce(&Scene) -> S) {
        let screen = self.in_scene(new);
        self.screens.push(Box::new(screen));
        self.act(|screen, scene, effects| screen.refresh(scene, effects));
    }

    /// Bytes as a terminal sends them, all in one packet. Nothing is drawn in between.
    pub fn press(&mut self, bytes: &str) -> &mut Self {
        let mut decoder = Decoder::default();
        let mut inputs = decoder.feed(bytes.as_bytes(), Instant::now());
        inputs.extend(decoder.deadline().and_then(|deadline| decoder.flush(deadline)));
        for input in inputs {
            self.act(|screen, scene, effects| screen.input(input, scene, effects));
        }
        self
    }

    pub fn shown(&mut self) -> String {
        let Some(mut screen) = self.screens.pop() else { return "closed".into() };
        let frame = self.in_scene(|scene| screen.draw(scene));
        self.screens.push(screen);
        frame.rows.iter().map(|row| row.text().trim_end()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let shown = self.shown();
        assert!(shown.contains(text), "no {text:?} in\n{shown}");
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        let shown = self.shown();
        assert!(!shown.contains(text), "{text:?} in\n{shown}");
        self
    }

    /// Someone at another terminal acts, and the screen hears of it.
    pub fn meanwhile<T>(&mut self, name: &str, rule: impl FnOnce(&mut Decision, &Actor) -> T) -> T {
        let result = self.unheard(name, rule);
        self.act(|screen, scene, effects| screen.refresh(scene, effects));
        result
    }

    /// Someone acts, and the screen has yet to hear of it.
    pub fn unheard<T>(&mut self, name: &str, rule: impl FnOnce(&mut Decision, &Actor) -> T) -> T {
        let roster = roster();
        let mut decision = Decision::new(&self.session, situation(&self.facts, &roster));
        let result = rule(&mut decision, &actor(name));
        self.session = Arc::new(decision.finish().0);
        let is_new = self.session.review.revisions.len() > self.plans.len();
        self.plans.extend(self.session.review.plan.clone().filter(|_| is_new));
        result
    }

    pub fn submit(&mut self, name: &str, text: &str) -> &mut Self {
        let submission = self.submission(text);
        _ = self.meanwhile(name, |decision, actor| decision.submit(actor, submission, None));
        self
    }

    pub fn submission(&self, text: &str) -> Submission {
        let draft = Draft { text: text.into(), ..Draft::default() };
        let plan = Plan::read(draft, self.session.review.plan.as_deref(), &Settings::default());
        Submission { plan: Arc::new(plan.unwrap()), footprint: Footprint::default(), coauthors: Vec::new() }
    }

    fn in_scene<T>(&self, look: impl FnOnce(&Scene) -> T) -> T {
        let present = [actor("alice").name, self.me.name.clone()]
            .map(|name| Presence { name, activity: Activity::Watching });
        let Self { me, session, facts, bookmark, size, .. } = self;
        look(&Scene {
            me,
            session,
            facts,
            palette: Palette::of(&roster()),
            present: &present,
            answer: self.answer.as_ref(),
            bookmark: *bookmark,
            size: *size,
            now: Timestamp::UNIX_EPOCH,
        })
    }

    fn act(&mut self, action: impl FnOnce(&mut dyn Screen, &Scene, &mut Effects)) {
        let Some(mut screen) = self.screens.pop() else { return };
        let mut effects = Effects::default();
        self.in_scene(|scene| action(screen.as_mut(), scene, &mut effects));
        self.screens.push(screen);
        self.carry_out(effects);
    }

    fn carry_out(&mut self, effects: Effects) {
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

/// Any key that a screen answers to, or text that is hard to lay out.
pub fn any_key() -> impl Strategy<Value = String> {
    let special = vec![
        "\r",
        "\r",
        "\r",
        "\t",
        "\x1b",
        "\x1b[Z",
        "\x1b[A",
        "\x1b[B",
        "\x1b[C",
        "\x1b[D",
        "\x1b[5~",
        "\x1b[6~",
        "\x7f",
        "\x13",
        "\x12",
        "\x1a",
        "\x1b[200~語\u{301}\n\t👩\u{200d}💻\x1b[201~",
    ];
    prop_oneof!["[axscCetmdrvyjkgGnN{}/? \\[\\]]", prop::sample::select(special).prop_map(str::to_owned)]
}

pub fn any_size() -> impl Strategy<Value = Size> {
    (1..100_u32, 1..30_u32).prop_map(|(width, height)| Size::new(width, height))
}

pub fn actor(name: &str) -> Actor {
    let (_, role) = PEOPLE.into_iter().find(|(known, _)| *known == name).unwrap();
    Actor { name: name.parse().unwrap(), role, key: None }
}

pub fn roster() -> Roster {
    let person = |(name, role): (&str, Role)| Person {
        name: name.parse().unwrap(),
        role,
        email: None,
        keys: Vec::new(),
    };
    Roster { people: PEOPLE.map(person).into() }
}

pub fn situation<'a>(facts: &Facts, roster: &'a Roster) -> Situation<'a> {
    let parallel_steps = 4.try_into().unwrap();
    let policy = Policy {
        review: facts.rules,
        permissions: Default::default(),
        parallel_steps,
        has_model: true,
        plans_unasked: false,
        caps: Default::default(),
    };
    Situation { policy, roster, now: Timestamp::UNIX_EPOCH }
}
