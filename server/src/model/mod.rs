//! Talking to models: one request in, one whole reply out, whatever the provider and the network do.

mod anthropic;
mod chat;
mod connection;
mod draft;
mod events;
mod failure;
mod gemini;
mod history;
mod ollama;
mod protocol;
mod provider;
mod responses;
mod settings;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

pub use countersign_store::Effort;
use countersign_store::chat::{Message, Progress, Reply};
use serde::Serialize;
use sha2::{Digest, Sha256};

use self::connection::Connection;
use self::failure::Failure;
pub use self::failure::ModelError;
pub use self::ollama::local_ollama;
use self::protocol::Prompt;
pub use self::provider::{KEY_VARIABLES, Provider};
pub use self::settings::Settings;

/// A tool as a model is told of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema of type `object`.
    pub parameters: serde_json::Value,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub messages: &'a [Arc<Message>],
    /// Overrides the effort in the model's settings.
    pub effort: Option<Effort>,
}

#[derive(Clone, Debug)]
pub struct Model(Arc<Connection>);

impl Model {
    pub fn new(settings: Settings) -> Self {
        let key = settings.key_variable().and_then(settings::variable);
        Self(Arc::new(Connection::new(settings, key)))
    }

    pub fn name(&self) -> &str {
        &self.0.settings.name
    }

    /// Whether both came from one table of the configuration.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub fn context_tokens(&self) -> u64 {
        self.0.settings.context_tokens
    }

    /// Asks until one reply arrives whole, or asking again is of no use. Dropping the future hangs up.
    pub async fn answer(
        &self,
        request: Request<'_>,
        mut on: impl FnMut(Progress<'_>) + Send,
    ) -> Result<Reply, ModelError> {
        let prefix = self.prefix(request);
        let mut signed_under = Some(prefix.as_str());
        let mut attempt = 0;
        loop {
            attempt += 1;
            let prompt = Prompt::new(&self.0.settings, request, signed_under);
            let failure = match self.0.ask(&prompt, &mut on).await {
                Ok(reply) => return Ok(Reply { prefix, ..reply }),
                Err(failure) => failure,
            };
            let reason = self.0.explain(&failure);
            let after = match failure {
                Failure::Overflow => return Err(ModelError::Overflow),
                // Some models sign over the earlier messages too, which compaction rewrites.
                Failure::Signature(_) => signed_under.take().map(|_| Duration::ZERO),
                _ => failure.patience(attempt),
            };
            let Some(after) = after else {
                return Err(ModelError::Failed(format!("{reason}; {}", failure.fix(&self.0.settings))));
            };
            tracing::warn!(model = self.name(), attempt, reason, "retrying");
            on(Progress::Retrying { attempt, after, reason: &reason });
            tokio::time::sleep(after).await;
        }
    }

    fn prefix(&self, request: Request<'_>) -> String {
        let mut digest = Sha256::new();
        let mut add = |part: &str| {
            digest.update(part);
            digest.update([0]);
        };
        [self.0.settings.provider.name(), self.name(), request.system].into_iter().for_each(&mut add);
        for tool in request.tools {
            [tool.name.as_str(), &tool.description, &tool.parameters.to_string()]
                .into_iter()
                .for_each(&mut add);
        }
        hex::encode(&digest.finalize()[..8])
    }
}
