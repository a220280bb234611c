//! People, their keys and their invitations.

use clap::ValueEnum;
use jiff::Timestamp;
use rusqlite::{OptionalExtension, Row, params};

use super::{Error, Reader, Writer, link};
use crate::{Key, Person, Refusal, Role, Roster, UserName};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invitation {
    pub name: UserName,
    pub role: Role,
}

impl Writer<'_> {
    /// Adds a person, or more keys for one who already has that role.
    pub fn enrol(&self, name: &UserName, role: Role, keys: &[Key]) -> Result<(), Error> {
        let roster = self.roster()?;
        self.check_newcomer(name, role)?;
        self.0.0.execute(
            "INSERT OR IGNORE INTO people (name, role) VALUES (?, ?)",
            [name.as_str(), &role.to_string()],
        )?;
        for Key { fingerprint, line } in keys {
            if let Some(holder) = roster.holder(fingerprint).filter(|holder| holder.name != *name) {
                let holder = &holder.name;
                return Err(Refusal::failed(format!(
                    "the key {fingerprint} is {holder}'s; a key names one person"
                ))
                .into());
            }
            self.0
                .0
                .execute("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", [fingerprint, name.as_str(), line])?;
        }
        Ok(())
    }

    fn check_newcomer(&self, name: &UserName, role: Role) -> Result<(), Error> {
        if *name == UserName::console() {
            return Err(
                Refusal::failed("console is the name of the server's own terminal; choose another").into()
            );
        }
        match self.roster()?.person(name) {
            Some(Person { role: held, .. }) if *held != role => {
                Err(Refusal::failed(format!("{name} is already here, as {held}; `user role` changes that"))
                    .into())
            }
            _ => Ok(()),
        }
    }

    pub fn set_role(&self, name: &UserName, role: Role) -> Result<(), Error> {
        self.change_person(name, "UPDATE people SET role = ?2 WHERE name = ?1", &[&role.to_string()])
    }

    pub fn set_email(&self, name: &UserName, email: &str) -> Result<(), Error> {
        self.change_person(name, "UPDATE people SET email = nullif(?2, '') WHERE name = ?1", &[email])
    }

    pub fn remove_key(&self, name: &UserName, fingerprint: &str) -> Result<(), Error> {
        if self.roster()?.holder(fingerprint).is_none_or(|holder| holder.name != *name) {
            return Err(Refusal::failed(format!("{name} has no key {fingerprint}; see `user list`")).into());
        }
        self.change_person(name, "DELETE FROM keys WHERE person = ?1 AND fingerprint = ?2", &[fingerprint])
    }

    /// Also takes back an invitation that has not been used.
    pub fn remove_person(&self, name: &UserName) -> Result<(), Error> {
        let invited = self.0.0.execute("DELETE FROM invitations WHERE person = ?", [name.as_str()])? > 0;
        if invited && self.roster()?.person(name).is_none() {
            return Ok(());
        }
        self.change_person(name, "DELETE FROM people WHERE name = ?1", &[])
    }

    /// No change may leave the server without an admin who can log in. Whoever stops being an admin
    /// takes their open invitations with them, or one of those would let them back in.
    fn change_person(&self, name: &UserName, sql: &str, values: &[&str]) -> Result<(), Error> {
        let has_admin = |roster: &Roster| roster.admins().any(|admin| !admin.keys.is_empty());
        let before = self.roster()?;
        let invited =
            self.0.0.prepare("SELECT 1 FROM invitations WHERE person = ?")?.exists([name.as_str()])?;
        if invited && before.person(name).is_none() {
            let advice = "`user invite` replaces their invitation";
            return Err(Refusal::failed(format!("{name} is invited and has not joined; {advice}")).into());
        }
        before.known(name)?;
        self.0.0.execute(sql, rusqlite::params_from_iter([name.as_str()].iter().chain(values)))?;
        let after = self.roster()?;
        if after.admins().all(|admin| admin.name != *name) {
            self.0.0.execute("DELETE FROM invitations WHERE inviter = ?", [name.as_str()])?;
        }
        if has_admin(&before) && !has_admin(&after) {
            return Err(Refusal::failed(format!(
                "{name} is the last admin; make someone else an admin first"
            ))
            .into());
        }
        Ok(())
    }

    /// A new invitation replaces that person's last. Only the login's hash is kept.
    pub fn invite(
        &self,
        inviter: &UserName,
        login: &str,
        Invitation { name, role }: &Invitation,
        expires: Timestamp,
    ) -> Result<(), Error> {
        self.check_newcomer(name, *role)?;
        self.0.0.execute("DELETE FROM invitations WHERE person = ?", [name.as_str()])?;
        let values =
            params![link(&[], login), name.as_str(), role.to_string(), expires.as_second(), inviter.as_str()];
        self.0.0.execute("INSERT INTO invitations VALUES (?, ?, ?, ?, ?)", values)?;
        Ok(())
    }

    /// Uses the invitation up, and enrols the key.
    pub fn accept(&self, login: &str, key: Key, now: Timestamp) -> Result<Invitation, Error> {
        let invitation = self
            .invitation(login, now)?
            .ok_or_else(|| Refusal::failed("the invitation is used or has expired"))?;
        self.0.0.execute("DELETE FROM invitations WHERE login_hash = ?", [link(&[], login)])?;
        self.enrol(&invitation.name, invitation.role, &[key])?;
        Ok(invitation)
    }
}

impl Reader<'_> {
    pub fn roster(&self) -> Result<Roster, Error> {
        let mut keys =
            self.0.prepare_cached("SELECT fingerprint, line FROM keys WHERE person = ? ORDER BY rowid")?;
        let mut people = self.0.prepare_cached("SELECT name, role, email FROM people ORDER BY rowid")?;
        let people = people.query_and_then([], |row| {
            let Invitation { name, role } = name_and_role(row)?;
            let keys = keys
                .query_map([name.as_str()], |key| Ok(Key { fingerprint: key.get(0)?, line: key.get(1)? }))?;
            Ok(Person { name, role, email: row.get(2)?, keys: keys.collect::<Result<_, _>>()? })
        })?;
        Ok(Roster { people: people.collect::<Result<_, Error>>()? })
    }

    /// Those that can still be used, by name, each with when it expires.
    pub fn open_invitations(&self, now: Timestamp) -> Result<Vec<(Invitation, Timestamp)>, Error> {
        let select = "SELECT person, role, expires FROM invitations WHERE expires > ? ORDER BY lower(person)";
        let mut select = self.0.prepare_cached(select)?;
        let open = select.query_and_then([now.as_second()], |row| {
            Ok((name_and_role(row)?, Timestamp::from_second(row.get(2)?).map_err(Refusal::failed)?))
        })?;
        open.collect()
    }

    pub fn invitation(&self, login: &str, now: Timestamp) -> Result<Option<Invitation>, Error> {
        let select = "SELECT person, role FROM invitations WHERE login_hash = ? AND expires > ?";
        let found = self
            .0
            .query_row(select, params![link(&[], login), now.as_second()], |row| Ok(name_and_role(row)));
        found.optional()?.transpose()
    }
}

fn name_and_role(row: &Row<'_>) -> Result<Invitation, Error> {
    let name = row.get::<_, String>(0)?.parse().map_err(Refusal::failed)?;
    let role = Role::from_str(&row.get::<_, String>(1)?, false).map_err(Refusal::failed)?;
    Ok(Invitation { name, role })
}
