//! `git clone` and `git fetch` over the same port, read-only.

use std::process::Stdio;

use countersign_store::{Refusal, Role};

use super::caller::Caller;
use super::streams::{Streams, unless_gone};
use crate::{blocking, vcs};

/// Serves `git-upload-pack PATH`. `protocol` is the client's `GIT_PROTOCOL`.
pub async fn fetch(caller: &mut Caller<'_>, path: &str, protocol: Option<String>) -> Result<(), Refusal> {
    caller.actor.require(Role::Reviewer)?;
    let (settings, name) = (caller.hub.settings(), path.trim_matches('/'));
    let named = |name| settings.site(Some(name), &caller.actor);
    let folder = named(name).or_else(|_| named(name.trim_end_matches(".git")))?.workspace.path.clone();
    let mut command = blocking(move || vcs::upload_pack(&folder, protocol.as_deref())).await?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);
    let mut git = command.spawn().map_err(|error| Refusal::failed(format!("cannot start git: {error}")))?;
    let (Some(mut wants), Some(mut pack)) = (git.stdin.take(), git.stdout.take()) else {
        return Err(Refusal::failed("cannot talk to git"));
    };
    let Streams { input, output, gone, .. } = &mut caller.streams;
    let listen = async move {
        _ = tokio::io::copy(input, &mut wants).await;
        drop(wants);
        std::future::pending().await
    };
    let exchange = async {
        tokio::select! {
            sent = tokio::io::copy(&mut pack, output) => sent,
            never = listen => never,
        }
    };
    unless_gone(gone, exchange).await?.map_err(Refusal::failed)?;
    match git.wait().await {
        Ok(status) if status.success() => Ok(()),
        _ => Err(Refusal::failed(format!("git could not serve {name}"))),
    }
}
