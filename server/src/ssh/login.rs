//! What a connection may do: log in, and then open sessions and nothing else.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;

use countersign_store::Actor;
use countersign_store::db::AuditRecord;
use countersign_store::text::count;
use russh::keys::Certificate;
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, PublicKeyOffer, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, ChannelOpenFailure, Error, Pty};
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::strangers::Strangers;
use super::{Authority, channel, identity, keys};
use crate::hub::{Connection, Hub};

/// A command may go on after its channel has closed, so the limit on channels does not bound these.
const MOST_TASKS: usize = 4 * super::CHANNELS;

/// How a connection reached the server.
pub(super) enum Door {
    Network(SocketAddr, Arc<Strangers>),
    /// The control socket, which takes the data folder's token as a password.
    Local {
        token: Arc<str>,
    },
}

pub(super) struct Login {
    hub: Arc<Hub>,
    door: Door,
    admitted: Option<oneshot::Sender<Arc<Connection>>>,
    connection: Option<Arc<Connection>>,
    /// Tells each channel that it has closed: it would otherwise find out only after all its unread input.
    channels: HashMap<ChannelId, CancellationToken>,
}

impl Login {
    pub(super) fn new(hub: Arc<Hub>, door: Door, admitted: oneshot::Sender<Arc<Connection>>) -> Self {
        Self { hub, door, admitted: Some(admitted), connection: None, channels: HashMap::new() }
    }

    async fn refuse(&self) -> Auth {
        if let Door::Network(from, strangers) = &self.door
            && let penalty = strangers.penalty(from.ip())
            && !penalty.is_zero()
        {
            tokio::time::sleep(penalty).await;
        }
        Auth::reject()
    }

    /// Someone past their limit is let in just long enough to be told, as a refused key would puzzle them.
    fn enforce_limit(&self, connection: &Connection) {
        let (name, limit) = (&connection.login.name, self.hub.settings().config.connections.per_person.get());
        let theirs = |open: &&Arc<Connection>| open.login.name == *name && !open.closing.is_cancelled();
        if !connection.login.is_console() && self.hub.connections.all().iter().filter(theirs).count() > limit
        {
            connection.close(&format!(
                "{name} is at the limit of {}; close one, or ask an admin to raise connections.per_person",
                count(limit, "connection")
            ));
        }
    }

    fn admit(&mut self, actor: Actor, authority: Option<Authority>, from: String) -> Auth {
        tracing::debug!(name = %actor.name, from, "logged in");
        if !actor.is_console() {
            // Logging in does not wait for the disk.
            let how = if authority.is_some() { ", with a certificate" } else { "" };
            let (store, record) =
                (self.hub.store.clone(), AuditRecord::now(&actor, format!("connected from {from}{how}")));
            tokio::spawn(async move { store.write(move |db| db.audit(&record)).await });
        }
        let connection = self.hub.connections.admit_vouched(actor, authority, from);
        self.enforce_limit(&connection);
        _ = self.admitted.take().map(|admitted| admitted.send(connection.clone()));
        self.connection = Some(connection);
        Auth::Accept
    }
}

/// The channel's own task reads each request; these only say whether it is granted.
impl Handler for Login {
    type Error = Error;

    /// The key is not yet proven to be theirs, so this only saves them signing with one that is unknown.
    async fn auth_publickey_offered(
        &mut self,
        login: &str,
        offer: PublicKeyOffer<'_>,
    ) -> Result<Auth, Error> {
        let key = keys::describe(offer.public_key);
        let known = identity::holder(&self.hub, &key).is_some()
            || identity::may_be_vouched_for(&self.hub, login)
            || identity::invitee(&self.hub, login, &key).await.is_some();
        Ok(if known { Auth::Accept } else { self.refuse().await })
    }

    async fn auth_publickey(&mut self, login: &str, proven: VerifiedPublicKey<'_>) -> Result<Auth, Error> {
        let Door::Network(from, _) = self.door else { return Ok(Auth::reject()) };
        let key = keys::describe(proven.public_key);
        let actor = match identity::holder(&self.hub, &key) {
            Some(actor) => Some(actor),
            None => identity::enrol(&self.hub, login, key).await,
        };
        let Some(actor) = actor else { return Ok(self.refuse().await) };
        Ok(self.admit(actor, None, from.to_string()))
    }

    async fn auth_openssh_certificate(
        &mut self,
        login: &str,
        certificate: &Certificate,
    ) -> Result<Auth, Error> {
        let Door::Network(from, _) = self.door else { return Ok(Auth::reject()) };
        match identity::certified(&self.hub, login, certificate) {
            Ok((actor, authority)) => Ok(self.admit(actor, Some(authority), from.to_string())),
            Err(reason) => {
                tracing::info!(%from, ?login, "refused a certificate: {reason}");
                Ok(self.refuse().await)
            }
        }
    }

    async fn auth_password(&mut self, _: &str, password: &str) -> Result<Auth, Error> {
        Ok(match &self.door {
            // Comparing digests takes no longer for a nearly right guess.
            Door::Local { token } if Sha256::digest(token.as_bytes()) == Sha256::digest(password) => {
                self.admit(Actor::console(), None, "this machine".to_owned())
            }
            Door::Local { .. } | Door::Network(..) => Auth::reject(),
        })
    }

    async fn channel_open_session(
        &mut self,
        opened: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        let Some(connection) = self.connection.as_ref().filter(|it| it.tasks.len() < MOST_TASKS) else {
            reply.reject(ChannelOpenFailure::ResourceShortage).await;
            return Ok(());
        };
        reply.accept().await;
        let gone = connection.closing.child_token();
        self.channels.retain(|_, gone| !gone.is_cancelled());
        self.channels.insert(opened.id(), gone.clone());
        connection.tasks.spawn(channel::serve(self.hub.clone(), connection.clone(), opened, gone));
        Ok(())
    }

    async fn channel_close(&mut self, channel: ChannelId, _: &mut Session) -> Result<(), Error> {
        self.channels.remove(&channel).inspect(|gone| gone.cancel());
        Ok(())
    }

    async fn pty_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: u32,
        _: u32,
        _: u32,
        _: u32,
        _: &[(Pty, u32)],
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn env_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn shell_request(&mut self, channel: ChannelId, session: &mut Session) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn exec_request(
        &mut self,
        channel: ChannelId,
        _: &[u8],
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_success(channel)
    }

    async fn subsystem_request(
        &mut self,
        channel: ChannelId,
        _: &str,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }

    async fn x11_request(
        &mut self,
        channel: ChannelId,
        _: bool,
        _: &str,
        _: &str,
        _: u32,
        session: &mut Session,
    ) -> Result<(), Error> {
        session.channel_failure(channel)
    }
}
