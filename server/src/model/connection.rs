//! One attempt at a request, over HTTP. The key is here and nowhere else.

use std::fmt;
use std::sync::LazyLock;
use std::time::Duration;

use countersign_store::chat::Reply;
use countersign_store::text::harmless;
use reqwest::header::{CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, redirect};
use tokio::time::timeout;

use super::draft::Draft;
use super::events::Events;
use super::failure::{self, Failure};
use super::protocol::{Prompt, Protocol};
use super::{Progress, Settings};
use crate::cause;

/// How long to wait for what follows the end of a reply or an error: usage, and the end of the stream.
const LINGER: Duration = Duration::from_secs(2);
const ERROR_BODY_LIMIT: usize = 16 * 1024;
const REASON_LIMIT: usize = 400;

/// Plain HTTP is for servers nearby: it needs no certificates, and shows a proxy nothing.
pub(super) fn client(url: &str) -> Result<&'static Client, &'static reqwest::Error> {
    static SECURE: LazyLock<reqwest::Result<Client>> = LazyLock::new(|| builder().build());
    static PLAIN: LazyLock<reqwest::Result<Client>> =
        LazyLock::new(|| builder().tls_certs_only([]).no_proxy().build());
    if url.starts_with("https:") { SECURE.as_ref() } else { PLAIN.as_ref() }
}

/// A redirect would take the key to another host.
fn builder() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("countersign/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(10))
        .redirect(redirect::Policy::none())
}

pub(super) struct Connection {
    pub settings: Settings,
    protocol: &'static Protocol,
    key: Option<String>,
}

impl Connection {
    pub fn new(settings: Settings, key: Option<String>) -> Self {
        Self { protocol: Protocol::of(&settings), settings, key }
    }

    pub async fn ask(
        &self,
        prompt: &Prompt<'_>,
        on: &mut (dyn FnMut(Progress<'_>) + Send),
    ) -> Result<Reply, Failure> {
        let body = (self.protocol.write)(prompt).map_err(|error| Failure::Refused(error.to_string()))?;
        let request_bytes = body.len();
        let response = self.within_silence(self.post()?.body(body).send()).await?;
        let mut draft = Draft::new(on);
        self.receive(streaming(response).await?, &mut draft).await?;
        draft.finish(request_bytes, self.settings.context_tokens)
    }

    /// The failure as one short line that is safe to show and to store.
    pub fn explain(&self, failure: &Failure) -> String {
        let mut text = failure.to_string();
        if let Some(key) = &self.key {
            text = text.replace(key, "[key]");
        }
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        harmless(line[..line.floor_char_boundary(REASON_LIMIT)].trim_end_matches('.')).into_owned()
    }

    fn post(&self) -> Result<RequestBuilder, Failure> {
        let Self { settings, protocol, key } = self;
        let needs_key =
            settings.api_key_env.is_some() || (settings.is_direct() && settings.key_variable().is_some());
        if needs_key && key.is_none() {
            return Err(Failure::NoKey);
        }
        let client = client(&settings.base_url).map_err(|error| Failure::in_connecting(cause(error)))?;
        let mut request = client.post(format!("{}/{}", settings.base_url, (protocol.path)(settings)));
        for (name, value) in (protocol.headers)(settings) {
            request = request.header(*name, *value);
        }
        if let Some(key) = key {
            let (name, scheme) = protocol.key_header;
            let mut value = HeaderValue::try_from(format!("{scheme}{key}")).map_err(|_| Failure::NoKey)?;
            value.set_sensitive(true);
            request = request.header(name, value);
        }
        Ok(request.header(CONTENT_TYPE, "application/json"))
    }

    async fn receive(&self, mut response: Response, draft: &mut Draft<'_>) -> Result<(), Failure> {
        let mut events = Events::default();
        while !draft.closed {
            let bytes = match draft.stop {
                None => self.within_silence(response.chunk()).await?,
                Some(_) => linger(&mut response).await,
            };
            let Some(bytes) = bytes else {
                // The last line may lack its end, or half of itself: `Draft::finish` tells which.
                _ = events.feed(b"\n", |data| (self.protocol.read)(data, draft));
                return Ok(());
            };
            events.feed(&bytes, |data| (self.protocol.read)(data, draft))?;
            draft.within_limits()?;
        }
        // Only a response that was read to its end leaves a connection for the next request.
        tokio::spawn(async move { linger(&mut response).await });
        Ok(())
    }

    async fn within_silence<T>(&self, next: impl Future<Output = reqwest::Result<T>>) -> Result<T, Failure> {
        let seconds = self.settings.silence_seconds;
        match timeout(Duration::from_secs(seconds), next).await {
            Ok(Ok(arrived)) => Ok(arrived),
            Ok(Err(error)) if error.is_connect() => Err(Failure::in_connecting(cause(&error))),
            Ok(Err(error)) => Err(Failure::passing(format!("the connection broke ({})", cause(&error)))),
            Err(_) => Err(Failure::passing(format!("it was silent for {seconds} s"))),
        }
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(f)
    }
}

/// The response if it is a stream, or else the failure that it reports.
async fn streaming(mut response: Response) -> Result<Response, Failure> {
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let is_page = header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with("text/html"));
    let is_json = header(CONTENT_TYPE).is_some_and(|kind| kind.starts_with("application/json"));
    let (status, after) = (response.status(), header(RETRY_AFTER).and_then(failure::retry_after));
    if status.is_success() && !is_page && !is_json {
        return Ok(response);
    }
    let mut body = Vec::new();
    while !is_page
        && body.len() < ERROR_BODY_LIMIT
        && let Some(bytes) = linger(&mut response).await
    {
        body.extend_from_slice(&bytes);
    }
    let body = match (body.is_empty(), status.is_success()) {
        (true, true) => "but not a stream of events".into(),
        (true, false) => status.canonical_reason().unwrap_or_default().into(),
        (false, _) => String::from_utf8_lossy(&body),
    };
    Err(Failure::in_response(status.as_u16(), &body, after))
}

async fn linger(response: &mut Response) -> Option<bytes::Bytes> {
    timeout(LINGER, response.chunk()).await.ok()?.ok()?
}
