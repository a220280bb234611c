//! Tells a team's chat, in Slack's format, when something waits for a person.

use std::sync::LazyLock;
use std::time::Duration;

use countersign_store::session::{Session, Summary, Waiting};
use countersign_store::text::{harmless, list};
use reqwest::{Client, StatusCode, Url, header, redirect};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::Hub;

const ATTEMPTS: u32 = 6;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_mins(2);
const QUOTED_LENGTH: usize = 300;

/// While the receiver is down, no more than this many messages wait to be tried again.
static UNDER_WAY: Semaphore = Semaphore::const_new(64);
static CLIENT: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| {
    Client::builder().redirect(redirect::Policy::none()).timeout(Duration::from_secs(10)).build()
});

/// Whoever has the address can post to the chat, so it is never shown or logged.
#[derive(Clone, PartialEq, Deserialize)]
#[serde(try_from = "Table")]
pub struct Webhook(Url);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    url: String,
}

impl TryFrom<Table> for Webhook {
    type Error = &'static str;

    fn try_from(Table { url }: Table) -> Result<Self, Self::Error> {
        let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        url.map(Self).ok_or("url must be an http or https address")
    }
}

impl std::fmt::Debug for Webhook {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Webhook")
    }
}

impl Hub {
    /// Announces what waits in `after` and did not in `before`. A question that someone is there to see is
    /// left out, or every permission of a pair at work would reach the whole team.
    pub fn announce(&self, before: &Session, after: &Summary, attended: bool) {
        let Some(Webhook(url)) = self.settings().webhook(&after.path).cloned() else { return };
        let known: Vec<String> = before.waiting().iter().map(headline).collect();
        for waiting in after.waiting.iter().filter(|waiting| !known.contains(&headline(waiting))) {
            let screen = match waiting {
                Waiting::Question { .. } if attended => continue,
                Waiting::Review { .. } | Waiting::ChangesRequested { .. } => "review",
                Waiting::Question { .. } | Waiting::HeldRun { .. } => "attach",
            };
            let text = format!(
                "{}: {}\n{} -t {screen} {}",
                after.name,
                headline(waiting),
                self.ssh_line(None),
                after.name
            );
            tokio::spawn(deliver(url.clone(), message(&text)));
        }
    }
}

fn headline(waiting: &Waiting) -> String {
    let words: String = waiting.describe().chars().take(QUOTED_LENGTH).collect();
    match waiting {
        Waiting::Review { requested, .. } if !requested.is_empty() => {
            format!("{words} (asked: {})", list(requested))
        }
        _ => words,
    }
}

/// Slack reads `<…>` as a link or a mention and formats the rest, unless told otherwise.
fn message(text: &str) -> Value {
    let text = harmless(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    json!({ "text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false })
}

async fn deliver(url: Url, message: Value) {
    let (Ok(_place), Ok(client)) = (UNDER_WAY.try_acquire(), CLIENT.as_ref()) else {
        return tracing::warn!("dropped a webhook message: too many are waiting, or there is no TLS");
    };
    let mut pause = FIRST_PAUSE;
    for attempt in 1..=ATTEMPTS {
        let (problem, wait) = match client.post(url.clone()).json(&message).send().await {
            Ok(answer) if answer.status().is_success() => return,
            Ok(answer)
                if answer.status().is_server_error() || answer.status() == StatusCode::TOO_MANY_REQUESTS =>
            {
                let asked = answer
                    .headers()
                    .get(header::RETRY_AFTER)
                    .and_then(|value| value.to_str().ok()?.parse().ok());
                (answer.status().to_string(), asked.map_or(pause, Duration::from_secs))
            }
            Ok(answer) => return tracing::warn!("the webhook answered {}; check its url", answer.status()),
            Err(error) => (error.without_url().to_string(), pause),
        };
        tracing::warn!(attempt, "the webhook failed: {problem}");
        tokio::time::sleep(wait.min(LONGEST_PAUSE)).await;
        pause *= 3;
    }
}
