//! Somebody with an SSH key, who gives commands and opens screens.

mod link;

use std::net::SocketAddr;
use std::sync::Arc;

use russh::Channel;
use russh::client::Msg;
use russh::keys::ssh_key::LineEnding;
use russh::keys::{Algorithm, Certificate, HashAlg, PrivateKey};
use serde_json::Value;
use tokio::sync::{Mutex, watch};

pub use self::link::{Link, Running, connect, start};
use crate::patience::poll;
use crate::{Output, Screen};

const ROOMY_WINDOW: u32 = 1 << 21;
const NARROW_WINDOW: u32 = 1 << 12;

pub struct Person {
    /// Also the login name.
    pub name: String,
    key: Arc<PrivateKey>,
    server: watch::Receiver<SocketAddr>,
    /// Commands share a connection, since logging in costs more than most of them do.
    shared: Mutex<Option<Link>>,
}

impl Person {
    pub(crate) fn new(name: &str, server: watch::Receiver<SocketAddr>) -> Self {
        let key = Arc::new(PrivateKey::random(&mut rand::rng(), Algorithm::Ed25519).unwrap());
        Self { name: name.to_owned(), key, server, shared: Mutex::default() }
    }

    /// Somebody with a new key, who knows where a server is.
    pub fn visiting(server: SocketAddr, name: &str) -> Self {
        Self::new(name, watch::channel(server).1)
    }

    pub fn with_private_key(self, key: &str) -> Self {
        Self { key: Arc::new(PrivateKey::from_openssh(key).unwrap()), ..self }
    }

    pub fn private_key(&self) -> String {
        self.key.to_openssh(LineEnding::LF).unwrap().to_string()
    }

    pub fn public_key(&self) -> String {
        self.key.public_key().to_openssh().unwrap()
    }

    pub fn fingerprint(&self) -> String {
        self.key.fingerprint(HashAlg::Sha256).to_string()
    }

    /// A new connection. Nothing, if the server refuses it.
    pub async fn log_in(&self) -> Option<Link> {
        let address = *self.server.borrow();
        link::log_in(address, &self.name, &self.key, ROOMY_WINDOW).await
    }

    /// A new connection with a certificate for their key. Nothing, if the server refuses it.
    pub async fn log_in_with(&self, certificate: Certificate) -> Option<Link> {
        let address = *self.server.borrow();
        link::log_in_with(address, &self.name, &self.key, certificate).await
    }

    /// `ssh HOST LINE`
    pub async fn run(&self, line: &str) -> Output {
        self.pipe(line, "").await
    }

    /// `ssh HOST LINE < INPUT`
    pub async fn pipe(&self, line: &str, input: impl Into<Vec<u8>>) -> Output {
        self.begin(line, input).await.ends().await
    }

    /// `ssh HOST LINE < INPUT &`
    pub async fn begin(&self, line: &str, input: impl Into<Vec<u8>>) -> Running {
        Running::start(self.channel().await, &self.name, line, input.into()).await
    }

    /// Runs a command that must succeed, and gives what it printed.
    pub async fn does(&self, line: &str) -> String {
        self.run(line).await.succeeds().to_owned()
    }

    pub async fn json(&self, line: &str) -> Value {
        self.run(&format!("{line} --json")).await.json()
    }

    /// Submits a plan, to a new session if there is none of that name.
    pub async fn submit(&self, session: &str, plan: &str) -> Value {
        _ = self.run(&format!("session new {session}")).await;
        self.pipe(&format!("plan submit {session} --json"), plan).await.json()
    }

    /// Submits a plan and approves it.
    pub async fn launch(&self, session: &str, plan: &str) {
        let revision = &self.submit(session, plan).await["revision"];
        self.does(&format!("plan approve {session} --rev {revision}")).await;
    }

    /// Waits for a question, which must be of this kind, and gives `ACTION [TEXT]` in answer.
    pub async fn answer(&self, session: &str, kind: &str, answer: &str) -> Output {
        let waiting = self.settled(session).await;
        let question = &waiting["questions"][0];
        assert!(question["kind"] == kind, "expected a {kind} question in {waiting:#}");
        self.run(&format!("answer {session} {} {answer}", question["id"])).await
    }

    /// How the latest run stands once the session has settled: `waiting: complete failed queued`.
    pub async fn outcome(&self, session: &str) -> String {
        let settled = self.settled(session).await;
        let Some(run) = settled["runs"].as_array().and_then(|runs| runs.last()) else {
            return "no run".into();
        };
        let status = |part: &Value| part["status"].as_str().unwrap().to_owned();
        let steps: Vec<String> = run["steps"].as_array().unwrap().iter().map(status).collect();
        format!("{}: {}", status(run), steps.join(" "))
    }

    /// The session, once it is not working.
    pub async fn settled(&self, session: &str) -> Value {
        self.json(&format!("session wait {session}")).await
    }

    /// The session, once it meets the condition.
    pub async fn sees(&self, session: &str, condition: impl Fn(&Value) -> bool) -> Value {
        let mut seen = Value::Null;
        let met = poll(async || {
            seen = self.json(&format!("session show {session}")).await;
            condition(&seen).then_some(())
        });
        assert!(met.await.is_some(), "gave up waiting on the session {seen:#}");
        seen
    }

    /// `ssh -t HOST LINE` at 100x30, on a connection of its own. An empty line opens the lobby.
    pub async fn open(&self, line: &str) -> Screen {
        self.open_at(line, 100, 30).await
    }

    pub async fn open_at(&self, line: &str, columns: u16, rows: u16) -> Screen {
        Screen::open(self.log_in().await.expect("the server refused the key"), line, columns, rows).await
    }

    /// A screen whose connection fills up after a frame or so, whenever the test is not waiting on it.
    pub async fn open_on_a_bad_line(&self, line: &str) -> Screen {
        Screen::open(self.log_in_on_a_bad_line().await, line, 100, 30).await
    }

    pub async fn log_in_on_a_bad_line(&self) -> Link {
        let address = *self.server.borrow();
        link::log_in(address, &self.name, &self.key, NARROW_WINDOW).await.expect("the server refused the key")
    }

    async fn channel(&self) -> Channel<Msg> {
        let mut shared = self.shared.lock().await;
        if let Some(link) = shared.as_ref()
            && let Ok(channel) = link.channel_open_session().await
        {
            return channel;
        }
        let Some(link) = self.log_in().await else { panic!("the server refused {}'s key", self.name) };
        shared.insert(link).channel_open_session().await.unwrap()
    }
}
