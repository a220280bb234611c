//! Who a connection is, and what it may open: sessions, and nothing else.

use std::net::SocketAddr;
use std::sync::Arc;

use countersign_store::db::AuditRecord;
use countersign_store::text::count;
use countersign_store::{Actor, Key};
use jiff::Timestamp;
use russh::keys::{Certificate, PublicKey};
use russh::server::{Auth, ChannelOpenHandle, Handler, Msg, PublicKeyOffer, Session, VerifiedPublicKey};
use russh::{Channel, ChannelId, Error, Pty};
use sha2::{Digest, Sha256};
use tokio::sync::oneshot;
use tokio_util::task::TaskTracker;

use super::strangers::Strangers;
use super::{Authority, certificate, channel, keys};
use crate::hub::{Connection, Hub};

pub const INVITATION_PREFIX: &str = "invite-";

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

    /// An offer does not say whether it is a certificate's key, so any might be.
    fn may_be_vouched_for(&self, login: &str) -> bool {
        !self.hub.settings().config.connections.certificate_authorities.is_empty()
            && login.parse().is_ok_and(|name| self.hub.roster().person(&name).is_some())
    }

    fn certified(&self, login: &str, certificate: &Certificate) -> Result<(Actor, Authority), &'static str> {
        let (settings, roster) = (self.hub.settings(), self.hub.roster());
        let trusted = &settings.config.connections.certificate_authorities;
        let (name, authority) = certificate::vouched(certificate, login, trusted)?;
        let person = roster.person(&name).ok_or("nobody has that name")?;
        let key = keys::fingerprint(&PublicKey::from(certificate.public_key().clone()));
        Ok((Actor { name: person.name.clone(), role: person.role, key: Some(key) }, authority))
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
        let known = self.holder(&key).is_some()
            || self.may_be_vouched_for(login)
            || self.invitee(login, &key).await.is_some();
        Ok(if known { Auth::Accept } else { self.refuse().await })
    }

    async fn auth_publickey(&mut self, login: &str, proven: VerifiedPublicKey<'_>) -> Result<Auth, Error> {
        let Door::Network(from, _) = self.door else { return Ok(Auth::reject()) };
        let key = keys::describe(proven.public_key);
        let actor = match self.holder(&key) {
            Some(actor) => Some(actor),
            None => self.enrol(login, key).await,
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
        match self.certified(login, certificate) {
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
