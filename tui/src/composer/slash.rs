//! What a line from the composer means.

use countersign_store::command::{AgentCommand, Command, GoalVerb, PlanCommand, SessionCommand, TodoVerb};
use countersign_store::session::{Mode, Session};
use countersign_store::{RevisionNumber, SessionName};

use super::catalogue::TREE;
use super::spelling::meant;
pub(crate) use super::words::Unread;
use super::words::{self, first_word};
use crate::app::{Door, Landing};
use crate::review::Opening;
use crate::screen::Request;

/// One thing to do. In a list, each waits for the one before it to succeed.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Intent {
    /// Its output is shown.
    Ask(Request),
    /// The screen will show what it did.
    Do(Command),
    Go(Door),
    Quit,
    Review(Opening),
    Changes,
    Help,
    /// Gives the next message another purpose.
    Await(Purpose),
    LeavePlanMode,
}

/// What Enter does with plain text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Purpose {
    #[default]
    Prompt,
    Chat,
    Plan,
    Revise(RevisionNumber),
}

pub(crate) struct Reading<'a> {
    pub session: &'a Session,
    /// The latest when the draft was begun: one that arrives meanwhile has not been read.
    pub revision: Option<RevisionNumber>,
    pub purpose: Purpose,
    /// For a session that is not given one.
    pub new_name: &'a str,
}

const AGENT: &str = "agent:";

type Read = Result<Vec<Intent>, Unread>;

/// A path, such as `/usr/bin`, is no command.
pub(crate) fn command_in(line: &str) -> Option<&str> {
    line.strip_prefix('/')
        .filter(|command| command.starts_with(AGENT) || !first_word(command).0.contains(['/', '.']))
}

impl Reading<'_> {
    pub fn read(&self, line: &str) -> Read {
        if let Some(command) = command_in(line) {
            return self.slash(command);
        }
        let (session, text) = (self.name(), line.trim_end().to_owned().into());
        Ok(match (self.purpose, line.strip_prefix('!')) {
            (Purpose::Prompt, Some(shell)) => {
                vec![Intent::Do(Command::Shell { session, text: shell.trim().to_owned().into() })]
            }
            (Purpose::Prompt, None) => vec![self.prompt(line)],
            (Purpose::Chat, _) => vec![Intent::Do(Command::Say { session, text })],
            (Purpose::Plan, _) => self.plan(line),
            (Purpose::Revise(rev), _) => {
                vec![Intent::Do(Command::Plan(PlanCommand::Context { session, rev, text }))]
            }
        })
    }

    fn slash(&self, line: &str) -> Read {
        let (name, rest) = first_word(line);
        let (verb, text) = first_word(rest);
        let one = |intent| Ok(vec![intent]);
        match (name, verb) {
            ("help" | "", "") => one(Intent::Help),
            ("help", _) => self.tree(&format!("{rest} --help")),
            ("quit" | "exit", "") => one(Intent::Quit),
            ("sessions", "") => one(Intent::Go(Door::Lobby)),
            ("changes", "") => one(Intent::Changes),
            ("find", _) => one(Intent::Ask(Request::Find(rest.trim().to_owned()))),
            ("mode", "") => {
                one(self.switch(if self.session.mode == Mode::Plan { Mode::Build } else { Mode::Plan }))
            }
            ("mode" | "stop", _) => self.tree(&format!("session {line}")),
            ("new", _) => self.tree(&format!("session {line}")).or_else(|as_typed| {
                self.tree(&format!("session new {} {rest}", self.new_name)).map_err(|_| as_typed)
            }),
            ("execute", "") if self.session.held_run().is_some() => self.tree("run start"),
            ("execute", "") => self.tree("plan approve"),
            ("execute", "full" | "medium") => self.tree(&format!("plan approve --autonomy {rest}")),
            ("execute", "status" | "validate" | "review" | "stop") => self.tree(&format!("run {rest}")),
            ("execute", _) => {
                Err(Unread::Wrong("/execute takes full, medium, status, validate, review or stop".into()))
            }
            ("plan", "") => one(Intent::Await(Purpose::Plan)),
            ("plan", "exit") if text.trim().is_empty() => one(Intent::LeavePlanMode),
            ("plan", "help") if text.trim().is_empty() => self.tree("plan --help"),
            ("plan", "review") if text.trim().is_empty() => self.tree("review"),
            ("plan", "status") if text.trim().is_empty() => self.tree("session show"),
            ("plan", "revise") => match self.revision.filter(|_| text.trim().is_empty()) {
                Some(revision) => one(Intent::Await(Purpose::Revise(revision))),
                None => self.tree(&format!("plan context {text}")),
            },
            ("plan", _) if !is_plan_verb(verb) => match meant(line) {
                Some(meant) => Err(Unread::Wrong(format!(
                    "did you mean /{meant}? If it is a request, enter /plan alone first"
                ))),
                None => Ok(self.plan(rest.trim())),
            },
            _ => match name.strip_prefix(AGENT) {
                Some(agent) => Ok(self.choose_agent(agent, rest.trim())),
                None => self.tree(line).map_err(|unread| match (unread, meant(line)) {
                    (Unread::Wrong(_), Some(meant)) => {
                        Unread::Wrong(format!("there is no such command; did you mean /{meant}?"))
                    }
                    (unread, _) => unread,
                }),
            },
        }
    }

    fn tree(&self, line: &str) -> Read {
        let (invocation, stdin) = words::read(line, self.session.name.as_str(), self.revision)?;
        let Some(command) = invocation.command else { return Ok(vec![Intent::Help]) };
        let ask = Intent::Ask(Request::Run { command: command.clone(), stdin, json: invocation.json });
        Ok(match command {
            Command::Attach { session } => vec![Intent::Go(Door::Session(session, Landing::Transcript))],
            Command::Console => vec![Intent::Go(Door::Console)],
            Command::Review { .. } => vec![Intent::Review(Opening::Read)],
            Command::Session(SessionCommand::New { name, .. }) => {
                vec![ask, Intent::Go(Door::Session(name, Landing::Transcript))]
            }
            Command::Say { .. } | Command::Ask { .. } | Command::Shell { .. } => vec![Intent::Do(command)],
            Command::Agent(ref wish) if shows_itself(wish) && !invocation.json => vec![Intent::Do(command)],
            _ => vec![ask],
        })
    }

    /// The request goes only once the switch has been made.
    fn plan(&self, request: &str) -> Vec<Intent> {
        vec![self.switch(Mode::Plan), self.prompt(request)]
    }

    fn choose_agent(&self, name: &str, request: &str) -> Vec<Intent> {
        let choice = AgentCommand::Agent { session: self.name(), name: Some(name.to_owned()), next: false };
        let request = (!request.is_empty()).then(|| self.prompt(request));
        [Intent::Do(Command::Agent(choice))].into_iter().chain(request).collect()
    }

    fn prompt(&self, text: &str) -> Intent {
        Intent::Do(Command::Ask {
            session: self.name(),
            text: text.trim_end().to_owned().into(),
            new: false,
            wait: false,
        })
    }

    fn switch(&self, mode: Mode) -> Intent {
        Intent::switch(self.session, mode)
    }

    fn name(&self) -> SessionName {
        self.session.name.clone()
    }
}

impl Intent {
    pub fn switch(session: &Session, mode: Mode) -> Self {
        Self::Do(Command::Session(SessionCommand::Mode { session: session.name.clone(), mode }))
    }
}

/// The transcript and the board show these changes, so their output would only cover the screen.
fn shows_itself(command: &AgentCommand) -> bool {
    match command {
        AgentCommand::Todo { verb, .. } => *verb != TodoVerb::List,
        AgentCommand::Goal { text, .. } => GoalVerb::read(text) != Ok(GoalVerb::Show),
        AgentCommand::Compact { .. } => true,
        _ => false,
    }
}

fn is_plan_verb(word: &str) -> bool {
    word == "--help" || TREE.find_subcommand("plan").is_some_and(|plan| plan.find_subcommand(word).is_some())
}
