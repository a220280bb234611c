//! Finding an Ollama that already runs on this machine.

use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;
use serde_json::json;

use super::{Provider, Settings, connection, settings};

/// Start-up waits for this look.
const PATIENCE: Duration = Duration::from_millis(500);

/// Settings for the newest installed model that can call tools.
pub async fn local_ollama() -> Option<Settings> {
    let host = settings::variable("OLLAMA_HOST");
    tokio::time::timeout(PATIENCE, look(&address(host.as_deref().unwrap_or("127.0.0.1"))?)).await.ok()?
}

/// `OLLAMA_HOST` may leave out the scheme, the host or the port.
pub(super) fn address(host: &str) -> Option<String> {
    let host = if host.starts_with(':') { format!("127.0.0.1{host}") } else { host.to_owned() };
    let has_port = host.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
    let url = match (host.contains("://"), has_port) {
        (true, _) => host,
        (false, true) => format!("http://{host}"),
        (false, false) => format!("http://{host}:11434"),
    };
    Some(Url::parse(&url).ok()?.origin().ascii_serialization().replace("//0.0.0.0", "//127.0.0.1"))
}

pub(super) async fn look(address: &str) -> Option<Settings> {
    let client = connection::client(address).ok()?;
    let installed: Installed =
        client.get(format!("{address}/api/tags")).send().await.ok()?.json().await.ok()?;
    for Entry { name } in installed.models {
        let request = client.post(format!("{address}/api/show")).json(&json!({ "model": name }));
        let details: Details = request.send().await.ok()?.json().await.ok()?;
        if details.capabilities.iter().any(|capability| capability == "tools") {
            return Some(Settings::new(Provider::Ollama, &name, &format!("{address}/v1")));
        }
    }
    None
}

#[derive(Deserialize)]
struct Installed {
    models: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
}

#[derive(Deserialize)]
struct Details {
    #[serde(default)]
    capabilities: Vec<String>,
}
