//! `user …`

use countersign_store::command::UserCommand;
use countersign_store::db::Invitation;
use countersign_store::text::{count, list};
use countersign_store::{Actor, Key, Person, Refusal, Role, UserName};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::caller::Caller;
use super::table::{moment, table};
use crate::hub::Hub;
use crate::ssh;

pub(super) async fn run(caller: &mut Caller<'_>, command: UserCommand) -> Result<(), Refusal> {
    let (hub, actor) = (caller.hub.clone(), caller.actor.clone());
    match command {
        UserCommand::Add { name, role, email, certificate } => {
            add(caller, name, role, email, certificate).await
        }
        UserCommand::Invite { name, role, hours } => {
            let again = hub.open_invitations().await?.iter().any(|(open, _)| open.name == name);
            let (login, expires) = hub.invite(&actor, Invitation { name: name.clone(), role }, hours).await?;
            let command = hub.ssh_line(Some(&login));
            let earlier = if again { "Their earlier line no longer works. " } else { "" };
            let words = format!(
                "{earlier}Send {name} this line. It works once, until {}:\n{command}",
                moment(expires)
            );
            caller.show(&json!({ "login": login, "command": command, "expires": expires }), words).await
        }
        UserCommand::List => roster(caller).await,
        UserCommand::Role { name, role, .. } => {
            let a = if role == Role::Admin { "an" } else { "a" };
            let words = format!("{name} is now {a} {role}.");
            hub.change_people(&actor, format!("made {name} {a} {role}"), move |db| db.set_role(&name, role))
                .await?;
            caller.done(words).await
        }
        UserCommand::Email { name, email } => {
            let (email, what) = (address(email)?, format!("changed {name}'s email"));
            hub.change_people(&actor, what, move |db| db.set_email(&name, &email)).await?;
            caller.done("Saved.").await
        }
        UserCommand::Key { name, remove: Some(fingerprint) } => {
            let what = format!("removed {name}'s key {fingerprint}");
            hub.change_people(&actor, what, move |db| db.remove_key(&name, &fingerprint)).await?;
            caller.done("Removed the key, and closed its connections.").await
        }
        UserCommand::Key { name, remove: None } => {
            let (role, keys) = (hub.roster().known(&name)?.role, keys(caller).await?);
            let (what, words) = (
                format!("gave {name} {}", fingerprints(&keys)),
                format!("Added {}.", count(keys.len(), "key")),
            );
            hub.change_people(&actor, what, move |db| db.enrol(&name, role, &keys)).await?;
            caller.done(words).await
        }
        UserCommand::Remove { name } => {
            let (what, words) = match hub.roster().person(&name) {
                Some(_) => {
                    (format!("removed {name}"), format!("Removed {name}, and closed their connections."))
                }
                None => (
                    format!("took back {name}'s invitation"),
                    format!("Took back {name}'s invitation. Its line no longer works."),
                ),
            };
            hub.change_people(&actor, what, move |db| db.remove_person(&name)).await?;
            caller.done(words).await
        }
    }
}

async fn add(
    caller: &mut Caller<'_>,
    name: UserName,
    role: Role,
    email: Option<String>,
    certificate: bool,
) -> Result<(), Refusal> {
    let email = email.map(address).transpose()?;
    let keys = if certificate { Vec::new() } else { keys(caller).await? };
    let (with, counted) = match keys.len() {
        0 => ("a certificate".to_owned(), "a certificate".to_owned()),
        number => (fingerprints(&keys), count(number, "key")),
    };
    let line = caller.hub.ssh_line(certificate.then(|| name.as_str()));
    let words = format!("Added {name} as {role}, with {counted}. They get in with `{line}`.");
    let what = format!("added {name} as {role}, with {with}");
    let added = caller.hub.change_people(&caller.actor, what, move |db| {
        db.enrol(&name, role, &keys)?;
        email.map_or(Ok(()), |email| db.set_email(&name, &email))
    });
    added.await?;
    caller.done(words).await
}

/// The JSON has only those who have joined, so that no script takes an invitee for one of them.
async fn roster(caller: &mut Caller<'_>) -> Result<(), Refusal> {
    let mut people = caller.hub.roster().people.clone();
    people.sort_by_key(|person| person.name.as_str().to_lowercase());
    let rows = people.iter().map(|Person { name, role, email, keys }| {
        let keys: Vec<&str> = keys.iter().map(|key| key.fingerprint.as_str()).collect();
        [name.to_string(), role.to_string(), email.clone().unwrap_or_default(), keys.join(" ")]
    });
    let mut words = table(rows, "Nobody yet.");
    let invitations = caller.hub.open_invitations().await?;
    if !invitations.is_empty() {
        let rows = invitations.into_iter().map(|(Invitation { name, role }, expires)| {
            [name.to_string(), role.to_string(), format!("invited, until {}", moment(expires))]
        });
        words = format!("{words}\n\nOpen invitations:\n{}", table(rows, ""));
    }
    caller.show(&people, words).await
}

impl Hub {
    pub async fn open_invitations(&self) -> Result<Vec<(Invitation, Timestamp)>, Refusal> {
        Ok(self.store.read(|db| db.open_invitations(Timestamp::now())).await?)
    }

    /// Gives the login name that works once, and when it expires.
    pub async fn invite(
        &self,
        actor: &Actor,
        invitation: Invitation,
        hours: u16,
    ) -> Result<(String, Timestamp), Refusal> {
        let login = format!("{}{}", ssh::INVITATION_PREFIX, hex::encode(rand::random::<[u8; 12]>()));
        let expires = Timestamp::now() + SignedDuration::from_hours(hours.into());
        let (what, stored) = (format!("invited {} as {}", invitation.name, invitation.role), login.clone());
        let inviter = actor.name.clone();
        self.change_people(actor, what, move |db| db.invite(&inviter, &stored, &invitation, expires)).await?;
        Ok((login, expires))
    }
}

async fn keys(caller: &mut Caller<'_>) -> Result<Vec<Key>, Refusal> {
    ssh::read_keys(&caller.input("1 MiB").await?)
}

fn fingerprints(keys: &[Key]) -> String {
    list(keys.iter().map(|key| &key.fingerprint))
}

/// It goes into commit headers, where a space or a bracket would end it. An empty one removes it.
fn address(email: String) -> Result<String, Refusal> {
    let plain = !email.contains(|it: char| it.is_whitespace() || it.is_control() || "<>".contains(it));
    if plain && (email.is_empty() || email.contains('@')) {
        Ok(email)
    } else {
        Err(Refusal::failed("that is not an email address"))
    }
}
