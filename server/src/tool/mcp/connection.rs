//! One live conversation with an MCP server, over a child's pipes or HTTP.

use std::env;
use std::error::Error;
use std::process::Stdio;

use futures_util::StreamExt;
use rmcp::model::{
    CallToolRequest, CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, Implementation,
    JsonObject, ProtocolVersion, ServerResult, Tool,
};
use rmcp::service::{PeerRequestOptions, RequestHandle, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceError, ServiceExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::runtime::Handle;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::settings::{Program, Reach};

const INHERITED: [&str; 8] = ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "TMPDIR", "TZ", "USER"];
const LOG_LINE_LIMIT: usize = 4096;

pub(super) type Fault = Box<dyn Error + Send + Sync>;

pub(super) struct Connection {
    service: RunningService<RoleClient, ClientConfig>,
    _lifeline: Option<Lifeline>,
}

impl Connection {
    pub(super) async fn open(name: &str, reach: &Reach) -> Result<Self, Fault> {
        let us = Implementation::new("countersign", env!("CARGO_PKG_VERSION"));
        // The library would offer its newest version, which has no handshake to offer it in.
        let client = ClientConfig::new(ClientCapabilities::default(), us)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        match reach {
            Reach::Program(program) => {
                let lifeline = Lifeline::new()?;
                let pipes = lifeline.start(name, program)?;
                Ok(Self { service: client.serve(pipes).await?, _lifeline: Some(lifeline) })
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

/// A shell that kills its process group when our end of its input closes: on drop, and on `kill -9` too.
struct Lifeline(Child);

impl Lifeline {
    fn new() -> std::io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read -r line; kill -s KILL 0"]).env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn start(&self, name: &str, program: &Program) -> Result<(ChildStdout, ChildStdin), Fault> {
        let group = self.0.id().ok_or("its watcher has ended")?;
        let mut command = Command::new(&program.command);
        // It runs outside the sandbox, so it must not start in a folder whose code the agent can write.
        command.args(&program.args).current_dir("/").process_group(group.try_into()?).env_clear();
        command.envs(INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        for name in &program.pass_env {
            command.env(name, variable(name)?);
        }
        command.envs(&program.env).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().map_err(|error| format!("cannot start {}: {error}", program.command))?;
        let Child { stdin: Some(stdin), stdout: Some(stdout), stderr: Some(stderr), .. } = child else {
            return Err("it has no pipes".into());
        };
        tokio::spawn(log(name.to_owned(), stderr));
        Ok((stdout, stdin))
    }
}

/// At debug level, since programs print their keys when they fail.
async fn log(server: String, stderr: ChildStderr) {
    let mut lines = FramedRead::new(stderr, LinesCodec::new_with_max_length(LOG_LINE_LIMIT));
    while let Some(Ok(line)) = lines.next().await {
        tracing::debug!(server, line, "an MCP server wrote to its standard error");
    }
    _ = tokio::io::copy(&mut lines.into_inner(), &mut tokio::io::sink()).await;
}

fn variable(name: &str) -> Result<String, String> {
    env::var(name).map_err(|_| format!("the variable {name} is not set for countersign"))
}
