//! A screen under test, with the real rules standing in for the server.

mod server;
mod team;
mod terminal;

use std::sync::Arc;

use countersign_store::Actor;
use countersign_store::command::Command;
use countersign_store::db::Bookmark;
use countersign_store::plan::{Draft, Plan, Settings};
use countersign_store::rules::{Decision, Submission};
use countersign_store::session::{Footprint, LedgerRow, Mode, Session, Workspace};

pub use self::team::{actor, roster, situation};
pub use self::terminal::{any_key, any_size, text_of, typed};
use crate::palette::Palette;
use crate::room::{Activity, Facts, Presence};
use crate::screen::{Effects, Scene, Screen};
use crate::terminal::Size;
use crate::transcript::Block;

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
        let (facts, roster) = (
            Facts { model: Some(("scripted".into(), 1000)), roster: roster().into(), ..Facts::default() },
            roster(),
        );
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

    /// Nothing is drawn between the keys.
    pub fn press(&mut self, bytes: &str) -> &mut Self {
        for input in typed(bytes) {
            self.act(|screen, scene, effects| screen.input(input, scene, effects));
        }
        self
    }

    pub fn shown(&mut self) -> String {
        let Some(mut screen) = self.screens.pop() else { return "closed".into() };
        let frame = self.in_scene(|scene| screen.draw(scene));
        self.screens.push(screen);
        text_of(&frame)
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
        })
    }

    fn act(&mut self, action: impl FnOnce(&mut dyn Screen, &Scene, &mut Effects)) {
        let Some(mut screen) = self.screens.pop() else { return };
        let mut effects = Effects::default();
        self.in_scene(|scene| action(screen.as_mut(), scene, &mut effects));
        self.screens.push(screen);
        self.carry_out(effects);
    }
}
