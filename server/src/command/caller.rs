//! Whoever gave a command: who they are, what they sent, and how they are answered.

use std::fmt::{Display, Write};
use std::sync::Arc;

use countersign_store::command::Text;
use countersign_store::rules::Decision;
use countersign_store::session::Session;
use countersign_store::text::{self, MESSAGE_LIMIT, is_hidden};
use countersign_store::{Actor, Refusal, Seq, SessionName};
use serde::Serialize;
use tokio::io::AsyncReadExt;

use super::streams::{Streams, unless_gone};
use crate::hub::Hub;
use crate::session::{LiveSession, gone};

pub struct Caller<'a> {
    pub hub: Arc<Hub>,
    pub actor: Actor,
    pub json: bool,
    /// The command came from a screen, which shows what happens next by itself.
    pub on_screen: bool,
    pub streams: Streams<'a>,
}

impl Caller<'_> {
    pub(super) async fn session(&self, name: &SessionName) -> Result<Arc<LiveSession>, Refusal> {
        self.hub.session(name, &self.actor).await
    }

    pub(super) async fn decide<T: Send + 'static>(
        &self,
        name: &SessionName,
        rule: impl FnOnce(&mut Decision<'_>, &Actor) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.session(name).await?.decide(&self.actor, rule).await
    }

    /// Applies a rule that sets work going, and gives the place in the log after which its outcome comes.
    pub(super) async fn begin(
        &self,
        live: &LiveSession,
        rule: impl FnOnce(&mut Decision<'_>, &Actor) -> Result<(), Refusal> + Send + 'static,
    ) -> Result<Seq, Refusal> {
        live.decide(&self.actor, |it, by| rule(it, by).map(|()| it.session().seq)).await
    }

    /// Waits until the session is as `wanted`, for as long as this person is there and may see it.
    pub(super) async fn until(
        &self,
        live: &LiveSession,
        wanted: impl Fn(&Session) -> bool,
    ) -> Result<Arc<Session>, Refusal> {
        let mut state = live.state.subscribe();
        let reached =
            async { state.wait_for(|session| wanted(session)).await.map(|session| session.clone()).ok() };
        let session = unless_gone(&self.streams.gone, live.deleted.run_until_cancelled(reached)).await?;
        session
            .flatten()
            .filter(|session| self.hub.settings().shows(&session.workspace.path, &self.actor))
            .ok_or_else(gone)
    }

    pub(super) async fn text(&mut self, text: &Text) -> Result<String, Refusal> {
        if text.is_standard_input() {
            self.input("1 MiB").await
        } else {
            Ok(text::unix_lines(&text.to_string()))
        }
    }

    pub(super) async fn optional_text(&mut self, text: Option<String>) -> Result<Option<String>, Refusal> {
        let Some(text) = text else { return Ok(None) };
        self.text(&text.into()).await.map(Some)
    }

    /// All of standard input. `limit` names the limit that the command has for it.
    pub(super) async fn input(&mut self, limit: &str) -> Result<String, Refusal> {
        let mut bytes = Vec::new();
        let mut bounded = (&mut *self.streams.input).take(MESSAGE_LIMIT as u64 + 1);
        unless_gone(&self.streams.gone, bounded.read_to_end(&mut bytes)).await?.map_err(Refusal::failed)?;
        if bytes.len() > MESSAGE_LIMIT {
            return Err(Refusal::failed(format!("standard input is over the limit of {limit}")));
        }
        text::decode(&bytes).map_err(|error| Refusal::failed(format!("standard input: {error}")))
    }

    /// Prints the result: `value` for a script that asked for JSON, and `words` for anyone else.
    pub(super) async fn show(
        &mut self,
        value: &(impl Serialize + Sync),
        words: impl Display + Send,
    ) -> Result<(), Refusal> {
        let text = if self.json { json_line(value)? } else { words.to_string() };
        self.streams.print(&text).await
    }

    pub(super) async fn done(&mut self, words: impl Display + Send) -> Result<(), Refusal> {
        let message = words.to_string();
        self.show(&serde_json::json!({ "outcome": "done", "message": message }), &message).await
    }
}

/// JSON with the characters that could command a terminal escaped, which loses nothing.
pub(super) fn json_line(value: &impl Serialize) -> Result<String, Refusal> {
    let json = serde_json::to_string(value).map_err(Refusal::failed)?;
    let mut line = String::with_capacity(json.len());
    for character in json.chars() {
        if is_hidden(character) {
            character.encode_utf16(&mut [0; 2]).iter().for_each(|unit| _ = write!(line, "\\u{unit:04x}"));
        } else {
            line.push(character);
        }
    }
    Ok(line)
}
