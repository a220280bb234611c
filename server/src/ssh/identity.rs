//! Whom a key stands for: its holder, someone who was invited, or someone whom an authority vouches for.

use countersign_store::db::Writer;
use countersign_store::{Actor, Key};
use jiff::Timestamp;
use russh::keys::{Certificate, PublicKey};

use super::{Authority, certificate, keys};
use crate::hub::Hub;

pub const INVITATION_PREFIX: &str = "invite-";

pub(super) fn holder(hub: &Hub, key: &Key) -> Option<Actor> {
    let roster = hub.roster();
    let person = roster.holder(&key.fingerprint)?;
    Some(Actor { name: person.name.clone(), role: person.role, key: Some(key.fingerprint.clone()) })
}

/// Who this key would become, if the login name is an invitation that still stands.
pub(super) async fn invitee(hub: &Hub, login: &str, key: &Key) -> Option<Actor> {
    let login = login.starts_with(INVITATION_PREFIX).then(|| login.to_owned())?;
    let invitation = hub.store.read(move |db| db.invitation(&login, Timestamp::now())).await.ok()??;
    Some(Actor { name: invitation.name, role: invitation.role, key: Some(key.fingerprint.clone()) })
}

pub(super) async fn enrol(hub: &Hub, login: &str, key: Key) -> Option<Actor> {
    let (actor, login) = (invitee(hub, login, &key).await?, login.to_owned());
    let accept = move |db: &Writer<'_>| db.accept(&login, key, Timestamp::now()).map(drop);
    hub.change_people(&actor, "accepted an invitation".to_owned(), accept).await.ok()?;
    Some(actor)
}

/// An offer does not say whether it is a certificate's key, so any might be.
pub(super) fn may_be_vouched_for(hub: &Hub, login: &str) -> bool {
    !hub.settings().config.connections.certificate_authorities.is_empty()
        && login.parse().is_ok_and(|name| hub.roster().person(&name).is_some())
}

pub(super) fn certified(
    hub: &Hub,
    login: &str,
    certificate: &Certificate,
) -> Result<(Actor, Authority), &'static str> {
    let (settings, roster) = (hub.settings(), hub.roster());
    let trusted = &settings.config.connections.certificate_authorities;
    let (name, authority) = certificate::vouched(certificate, login, trusted)?;
    let person = roster.person(&name).ok_or("nobody has that name")?;
    let key = keys::fingerprint(&PublicKey::from(certificate.public_key().clone()));
    Ok((Actor { name: person.name.clone(), role: person.role, key: Some(key) }, authority))
}
