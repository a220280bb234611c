//! What a screen is given, and all that it can ask for. Only a [`Command`] changes anything.

use std::collections::BTreeMap;
use std::sync::Arc;

use countersign_store::command::Command;
use countersign_store::db::Bookmark;
use countersign_store::plan::Plan;
use countersign_store::session::{LedgerRow, Session};
use countersign_store::{Actor, Refusal, RevisionNumber, UserName};

use crate::pager::Pager;
use crate::palette::Palette;
use crate::room::{Activity, Facts, Presence};
use crate::terminal::{Frame, Input, Size};
use crate::transcript::Block;

/// Fills the terminal, over a session, until it closes. Ctrl+D and Ctrl+C are input like any other.
pub(crate) trait Screen: Send {
    /// Called once on opening, and again before drawing whenever the session has changed.
    fn refresh(&mut self, _scene: &Scene, _effects: &mut Effects) {}

    fn input(&mut self, input: Input, scene: &Scene, effects: &mut Effects);

    /// Each request comes back once, in order, with its result. What a command did is already in `scene`.
    fn replied(&mut self, _request: Request, _result: Replied, _scene: &Scene, _effects: &mut Effects) {}

    /// Called after each input, reply and change to the room, and as a discussion's answer streams.
    fn draw(&mut self, scene: &Scene) -> Frame;

    /// Chat that arrives while this screen hides the transcript.
    fn overhear(&mut self, _by: &UserName, _text: &str) {}

    /// What the others see this person doing.
    fn activity(&self) -> Activity;

    /// Whether it holds text that was typed and not sent. Such a screen is kept when it closes, and reopened.
    fn holds_text(&self) -> bool {
        false
    }

    /// Called on such a screen before it is refreshed and shown again.
    fn reopen(&mut self) {}

    /// Its texts, and whatever a new screen needs for them to mean the same.
    fn unsent(&self) -> Unsent {
        Unsent::new()
    }
}

/// Texts that were typed and not sent, by the name of their box. The names outlast an upgrade.
pub type Unsent = BTreeMap<String, String>;

/// One person's view of a session at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub me: &'a Actor,
    pub session: &'a Arc<Session>,
    pub facts: &'a Facts,
    pub palette: Palette,
    /// Each person once, `me` among them.
    pub present: &'a [Presence],
    /// The agent's answer to a question about the plan, as far as it has come.
    pub answer: Option<&'a Block>,
    pub bookmark: Bookmark,
    pub size: Size,
}

/// Work for the server, done beside drawing and in order.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Gives [`Reply::Printed`].
    Run { command: Command, stdin: Option<String>, json: bool },
    /// Gives [`Reply::Plan`], of any revision of this session.
    Plan(RevisionNumber),
    /// Gives [`Reply::Ledger`].
    Ledger,
    /// Gives [`Reply::Printed`]: the end of the transcript, after the earlier messages that have these words.
    Find(String),
}

impl Request {
    /// A command that reads no input, and its output as text.
    pub fn run(command: Command) -> Self {
        Self::Run { command, stdin: None, json: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// The command's standard output.
    Printed(String),
    Plan(Arc<Plan>),
    /// Each changed file, with its unified diff.
    Ledger(Vec<(LedgerRow, String)>),
}

pub type Replied = Result<Reply, Refusal>;

pub(crate) enum Effect {
    Ask(Request),
    Copy(String),
    /// Moves this person's bookmark up to a revision.
    MarkRead(RevisionNumber),
    /// Lays another screen over this one.
    Open(Box<dyn Screen>),
    /// Closes this screen. Refusals that it still had coming are shown on the session.
    Close,
    /// A line for the session's screen, such as why this one closed.
    Tell(String),
}

#[derive(Default)]
pub(crate) struct Effects(pub Vec<Effect>);

impl Effects {
    pub fn push(&mut self, effect: Effect) {
        self.0.push(effect);
    }

    pub fn run(&mut self, command: Command) {
        self.push(Effect::Ask(Request::run(command)));
    }
}

impl Screen for Pager {
    fn input(&mut self, input: Input, scene: &Scene, effects: &mut Effects) {
        Self::input(self, input, scene.size, effects);
    }

    fn draw(&mut self, scene: &Scene) -> Frame {
        Self::draw(self, scene.size)
    }

    fn activity(&self) -> Activity {
        Activity::Watching
    }
}
