//! Who a connection is, and what it may open: sessions, and nothing else.

use std::net::SocketAddr;
use std::sync::Arc;

use countersign_store::db::AuditRecord;
use countersign_store::{Actor, Key};
use jiff::Timestamp;
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, PublicKeyOffer, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, Error, Pty};
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;
use tokio_util::task::TaskTracker;

use super::{channel, keys};
use crate::hub::{Connection, Hub};

pub const INVITATION_PREFIX: &str = "invite-";

/// How a connection reached the server.
pub(super) enum Door {
    Network(SocketAddr),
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
    channels: TaskTracker,
}

impl Login {
    pub(super) fn new(
        hub: Arc<Hub>,
        door: Door,
        admitted: oneshot::Sender<Arc<Connection>>,
        channels: TaskTracker,
    ) -> Self {
        Self { hub, door, admitted: Some(admitted), connection: None, channels }
    }

    fn holder(&self, key: &Key) -> Option<Actor> {
        let roster = self.hub.roster();
        let person = roster.holder(&key.fingerprint)?;
        Some(Actor { name: person.name.clone(), role: person.role, key: Some(key.fingerprint.clone()) })
    }

    /// Who this key would become, if the login name is an invitation that still stands.
    async fn invitee(&self, login: &str, key: &Key) -> Option<Actor> {
        let login = login.starts_with(INVITATION_PREFIX).then(|| login.to_owned())?;
        let invitation =
            self.hub.store.read(move |db| db.invitation(&login, Timestamp::now())).await.ok()??;
        Some(Actor { name: invitation.name, role: invitation.role, key: Some(key.fingerprint.clone()) })
    }

    async fn enrol(&self, login: &str, key: Key) -> Option<Actor> {
        let (actor, login) = (self.invitee(login, &key).await?, login.to_owned());
        let accept =
            move |db: &countersign_store::db::Writer<'_>| db.accept(&login, key, Timestamp::now()).map(drop);
        self.hub.change_people(&actor, "accepted an invitation".to_owned(), accept).await.ok()?;
        Some(actor)
    }

    fn admit(&mut self, actor: Actor, from: String) -> Auth {
        tracing::debug!(name = %actor.name, from, "logged in");
        if !actor.is_console() {
            // Logging in does not wait for the disk. The record is queued ahead of anything that they then do.
            let (store, record) =
                (self.hub.store.clone(), AuditRecord::now(&actor, format!("connected from {from}")));
            tokio::spawn(async move { store.write(move |db| db.audit(&record)).await });
        }
        let connection = self.hub.connections.admit(actor, from);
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
        let known = self.holder(&key).is_some() || self.invitee(login, &key).await.is_some();
        Ok(if known { Auth::Accept } else { Auth::reject() })
    }

    async fn auth_publickey(&mut self, login: &str, proven: VerifiedPublicKey<'_>) -> Result<Auth, Error> {
        let Door::Network(from) = self.door else { return Ok(Auth::reject()) };
        let key = keys::describe(proven.public_key);
        let actor = match self.holder(&key) {
            Some(actor) => Some(actor),
            None => self.enrol(login, key).await,
        };
        Ok(actor.map_or_else(Auth::reject, |actor| self.admit(actor, from.to_string())))
    }

    async fn auth_password(&mut self, _: &str, password: &str) -> Result<Auth, Error> {
        Ok(match &self.door {
            // Comparing digests takes no longer for a nearly right guess.
            Door::Local { token } if Sha256::digest(token.as_bytes()) == Sha256::digest(password) => {
                self.admit(Actor::console(), "this machine".to_owned())
            }
            Door::Local { .. } | Door::Network(_) => Auth::reject(),
        })
    }

    async fn channel_open_session(
        &mut self,
        opened: Channel<Msg>,
        reply: ChannelOpenHandle,
        _: &mut Session,
    ) -> Result<(), Error> {
        if let Some(connection) = self.connection.clone() {
            reply.accept().await;
            self.channels.spawn(channel::serve(self.hub.clone(), connection, opened));
        }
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
