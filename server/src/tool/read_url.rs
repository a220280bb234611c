//! `read_url`: one web page as text, from a site that a person has allowed.

use std::error::Error;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use countersign_store::Refusal;
use countersign_store::permission::Allowance;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Response, Url, redirect};
use serde::Deserialize;
use tokio_util::sync::CancellationToken;

use super::address::is_public;
use super::gate::{Stop, Terms, Tried};
use super::page::{Page, clip};
use super::web_text::as_text;
use crate::blocking;

const SIZE_LIMIT_MIB: usize = 5;
const REDIRECT_LIMIT: usize = 10;
const TIME_LIMIT_SECONDS: u64 = 30;
const LINE_LIMIT: usize = 60 * 1024;

/// The `[web]` table.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebSettings {
    /// Names and addresses that may be read although they are not on the public internet.
    pub private_hosts: Vec<String>,
}

impl WebSettings {
    fn admit(&self, host: &str, address: IpAddr) -> Tried<()> {
        let listed = self.private_hosts.iter().any(|listed| bare(listed).eq_ignore_ascii_case(host));
        if listed || is_public(address) {
            return Ok(());
        }
        Err(Stop::Refused(format!(
            "{host} is a private address. An admin can list it in private_hosts under [web]."
        )))
    }
}

#[derive(Deserialize)]
pub(super) struct Arguments {
    url: String,
    offset: Option<usize>,
}

pub(super) async fn run(Arguments { url, offset }: Arguments, terms: &Terms) -> Tried {
    let url = Url::parse(url.trim())
        .map_err(|error| Stop::Failed(format!("{url} is not a whole URL: {error}.")))?;
    // A name is looked up only with leave, since the lookup itself can carry data out.
    let site = site(&url, &terms.web)?;
    terms.need_leave(Allowance::Site(site.clone()), format!("Read a page on {site}"), url.to_string())?;
    let fetching = async { read(follow(url, &site, terms).await?).await };
    let text =
        tokio::time::timeout(Duration::from_secs(TIME_LIMIT_SECONDS), fetching).await.map_err(|_| {
            Stop::Failed(format!("{site} did not answer within the limit of {TIME_LIMIT_SECONDS} seconds."))
        })??;
    let (skipped, mut page) = (offset.unwrap_or(1).saturating_sub(1), Page::of(usize::MAX));
    let shown = page.fill(text.lines().skip(skipped).map(|line| clip(line, LINE_LIMIT)));
    let next = skipped.saturating_add(shown + 1);
    Ok(page.finish("There is no text here.", &format!("The page goes on at offset {next}.")))
}

/// The host, once everything that can be refused without a lookup has been.
fn site(url: &Url, web: &WebSettings) -> Tried<String> {
    let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https")).map(bare);
    let host = host.ok_or_else(|| Stop::Refused("Only http and https addresses can be read.".into()))?;
    if let Ok(address) = host.parse() {
        web.admit(host, address)?;
    }
    Ok(host.to_owned())
}

fn bare(host: &str) -> &str {
    host.trim_matches(['[', ']']).trim_end_matches('.')
}

async fn follow(mut url: Url, allowed: &str, terms: &Terms) -> Tried<Response> {
    // A person's leave for this call was for the first site alone.
    let onward = Terms { permitted: false, ..terms.clone() };
    for _ in 0..=REDIRECT_LIMIT {
        let host = site(&url, &terms.web)?;
        if host != allowed && !onward.allows(&Allowance::Site(host.clone())) {
            return Err(Stop::Failed(format!(
                "The page moved to another site. To follow, call read_url with {url}"
            )));
        }
        let response = get(&url, &host, &terms.web).await?;
        let location = response.headers().get(LOCATION).filter(|_| response.status().is_redirection());
        match location.and_then(|location| url.join(&String::from_utf8_lossy(location.as_bytes())).ok()) {
            Some(next) => url = next,
            None => return Ok(response),
        }
    }
    Err(Stop::Failed(format!("The page redirects more than the limit of {REDIRECT_LIMIT} times.")))
}

/// Connects to the very addresses that were admitted: a second lookup, or a proxy's, could answer differently.
async fn get(url: &Url, host: &str, web: &WebSettings) -> Tried<Response> {
    let found = tokio::net::lookup_host((host, 0)).await.map_err(|error| unreadable(&error))?;
    let addresses: Vec<SocketAddr> = found.collect();
    addresses.iter().try_for_each(|address| web.admit(host, address.ip()))?;
    let client = Client::builder()
        .resolve_to_addrs(url.host_str().unwrap_or(host), &addresses)
        .redirect(redirect::Policy::none())
        .no_proxy()
        .user_agent(concat!("countersign/", env!("CARGO_PKG_VERSION")));
    let client = blocking(|| client.build().map_err(|error| unreadable(&error))).await?;
    let request = client.get(url.clone()).header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.8");
    Ok(request.send().await.map_err(|error| unreadable(&error))?)
}

async fn read(mut response: Response) -> Tried<String> {
    if !response.status().is_success() {
        return Err(Stop::Failed(format!("{} answered {}.", response.url(), response.status())));
    }
    let kind = response.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    let kind = kind.unwrap_or_default().to_ascii_lowercase();
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| unreadable(&error))? {
        body.extend_from_slice(&chunk);
        if body.len() > SIZE_LIMIT_MIB << 20 {
            return Err(Stop::Failed(format!("The page is over the limit of {SIZE_LIMIT_MIB} MiB.")));
        }
    }
    let abandoned = CancellationToken::new();
    let _abandon_on_drop = abandoned.clone().drop_guard();
    Ok(blocking(move || as_text(&body, &kind, &abandoned)).await?)
}

fn unreadable(error: &(dyn Error + 'static)) -> Refusal {
    Refusal::failed(format!("Cannot read the page: {}.", crate::cause(error)))
}
