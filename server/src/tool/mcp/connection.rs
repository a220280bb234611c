//! One live conversation with an MCP server, over a program's standard streams or HTTP.

use std::env;
use std::error::Error;

use futures_util::StreamExt;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation,
    JsonObject, ProtocolVersion, ServerResult, Tool,
};
use rmcp::service::{PeerRequestOptions, RequestHandle, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::runtime::Handle;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::Host;
use super::settings::Reach;
use crate::sandbox::Service;

const LOG_LINE_LIMIT: usize = 4096;
const NO_HANDSHAKE: &str = "it ended or does not speak MCP; if the sandbox refused it a path, add that to `read` \
    or `write` in its table; its own words are logged at debug level";

pub(super) type Fault = Box<dyn Error + Send + Sync>;

pub(super) struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    _lifeline: Option<UnixStream>,
}

impl Connection {
    pub(super) async fn open(name: &str, reach: &Reach, host: &Host) -> Result<Self, Fault> {
        let us = Implementation::new("countersign", env!("CARGO_PKG_VERSION"));
        // The library would offer its newest version, which has no handshake to offer it in.
        let client = ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        match reach {
            Reach::Local(local) => {
                let Service { conversation, errors, lifeline } = host.start(name, local).await?;
                tokio::spawn(log(name.to_owned(), errors));
                let service = client.serve(conversation.into_split()).await.map_err(|_| NO_HANDSHAKE)?;
                Ok(Self { service, _lifeline: Some(lifeline) })
            }
            Reach::Http { url, token_env } => {
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str());
                config.auth_header = token_env.as_deref().map(variable).transpose()?;
                let transport = StreamableHttpClientTransport::from_config(config);
                Ok(Self { service: client.serve(transport).await?, _lifeline: None })
            }
        }
    }

    pub(super) fn is_open(&self) -> bool {
        !self.service.is_transport_closed()
    }

    pub(super) async fn tools(&self) -> Result<Vec<Tool>, ServiceError> {
        self.service.list_all_tools().await
    }

    pub(super) async fn call(
        &self,
        tool: &str,
        arguments: JsonObject,
    ) -> Result<CallToolResult, ServiceError> {
        let request =
            CallToolRequest::new(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments));
        let sent =
            self.service.send_cancellable_request(request.into(), PeerRequestOptions::no_options()).await?;
        match Pending(Some(sent)).answer().await? {
            ServerResult::CallToolResult(result) => Ok(result),
            _ => Err(ServiceError::UnexpectedResponse),
        }
    }
}

/// Tells the server to stop working on a request that nobody waits for any more.
struct Pending(Option<RequestHandle<RoleClient>>);

impl Pending {
    async fn answer(mut self) -> Result<ServerResult, ServiceError> {
        let answer = (&mut self.0.as_mut().ok_or(ServiceError::TransportClosed)?.rx).await;
        self.0 = None;
        answer.unwrap_or(Err(ServiceError::TransportClosed))
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        if let (Some(request), Ok(runtime)) = (self.0.take(), Handle::try_current()) {
            runtime.spawn(request.cancel(None));
        }
    }
}

/// At debug level, since programs print their keys when they fail.
async fn log(server: String, stderr: pipe::Receiver) {
    let mut lines = FramedRead::new(stderr, LinesCodec::new_with_max_length(LOG_LINE_LIMIT));
    while let Some(Ok(line)) = lines.next().await {
        tracing::debug!(server, line, "an MCP server wrote to its standard error");
    }
    _ = tokio::io::copy(&mut lines.into_inner(), &mut tokio::io::sink()).await;
}

pub(super) fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|_| format!("the variable {name} is not set for countersign"))
}
