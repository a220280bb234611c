use std::os::unix::fs::MetadataExt;

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::*;
use crate::event::{Entry, Event, RunEvent};
use crate::rules::tests::Team;
use crate::{Actor, Key, Role, Seq, SessionId, UserName};

type Change = fn(&Writer<'_>) -> Result<(), Error>;

/// A store with one session, whose plan has run.
async fn with_a_run() -> (TempDir, Store, SessionId, Team) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let mut team = Team::new();
    let (session, first) = (team.session.clone(), team.log[0].clone());
    let id = store.write(move |db| db.create_session(&session, &first, None)).await.unwrap();
    team.run("# Count\n## Steps\n1. **Mark**\n   - Run: `touch count`\n");
    append(&store, id, &team, team.log[1..].to_vec()).await.unwrap();
    (folder, store, id, team)
}

async fn append(store: &Store, id: SessionId, team: &Team, entries: Vec<Entry>) -> Result<(), Error> {
    let session = team.session.clone();
    store.write(move |db| db.append(id, &session, &entries, None)).await.map(drop)
}

fn name(name: &str) -> UserName {
    name.parse().unwrap()
}

fn key(fingerprint: &str) -> Key {
    Key { fingerprint: fingerprint.to_owned(), line: format!("ssh-ed25519 {fingerprint}") }
}

#[tokio::test]
async fn what_was_written_is_there_after_reopening() {
    let (folder, store, id, team) = with_a_run().await;
    drop(store);
    let store = Store::open(folder.path()).unwrap();
    assert_eq!(store.read(move |db| db.session(id)).await.unwrap(), team.session);
    assert_eq!(store.read(|db| db.summaries()).await.unwrap(), [(id, team.session.summary())]);
}

#[tokio::test]
async fn a_folder_is_private_and_has_one_server() {
    let (folder, _store, ..) = with_a_run().await;
    assert!(matches!(Store::open(folder.path()), Err(Error::InUse(_))));
    assert_eq!(folder.path().metadata().unwrap().mode() & 0o777, 0o700);
    for file in folder.path().read_dir().unwrap().map(Result::unwrap) {
        assert_eq!(file.metadata().unwrap().mode() & 0o777, 0o600, "{file:?}");
    }
}

#[test]
fn a_lock_that_outlives_its_server_for_a_moment_does_not_stop_the_next() {
    let folder = tempfile::tempdir().unwrap();
    let inherited = File::create(folder.path().join("lock")).unwrap();
    inherited.lock().unwrap();
    thread::spawn(move || {
        thread::sleep(LOCK_WAIT / 20);
        drop(inherited);
    });
    assert!(Store::open(folder.path()).is_ok());
}

#[tokio::test]
async fn a_newer_database_is_refused_and_left_as_it_is() {
    let (folder, store, ..) = with_a_run().await;
    drop(store);
    let path = folder.path().join(DATABASE_FILE);
    Connection::open(&path).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(&path).unwrap();
    assert!(matches!(Store::open(folder.path()), Err(Error::Newer { found: 99 })));
    assert!(std::fs::read(&path).unwrap() == before);
}

#[tokio::test]
async fn the_database_itself_refuses_a_second_run_of_a_revision() {
    let (_folder, store, id, team) = with_a_run().await;
    let started =
        team.log.iter().find(|entry| matches!(entry.event, Event::Run(RunEvent::RunStarted { .. })));
    let again = Entry { seq: team.session.seq.next(), ..started.unwrap().clone() };
    let error = append(&store, id, &team, vec![again]).await.unwrap_err();
    assert!(error.to_string().contains("UNIQUE constraint failed: runs"), "{error}");
    assert_eq!(store.read(move |db| db.session(id)).await.unwrap(), team.session);
}

#[tokio::test]
async fn a_failed_write_leaves_the_others_in_its_group() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let record = |db: &Writer<'_>, what: &str| db.audit(&AuditRecord::now(&Actor::console(), what));
    // The first write holds the transaction open until the others are queued behind it.
    let (all_queued, queued) = std::sync::mpsc::channel();
    let (first, second, third, ()) = tokio::join!(
        biased;
        store.write(move |db| record(db, queued.recv().unwrap())),
        store.write(move |db| record(db, "second").and(Err::<(), _>(Refusal::failed("no").into()))),
        store.write(move |db| record(db, "third")),
        async { all_queued.send("first").unwrap() },
    );
    assert!(first.is_ok() && second.is_err() && third.is_ok());
    let trail = store.read(|db| db.audit_trail(10)).await.unwrap();
    assert_eq!(trail.iter().map(|record| &record.what).collect::<Vec<_>>(), ["first", "third"]);
    assert_eq!(store.read(|db| db.verify()).await.unwrap(), 2);
}

#[tokio::test]
async fn verify_names_the_first_link_that_was_changed_or_removed() {
    let (_folder, store, ..) = with_a_run().await;
    for (sql, named) in [
        ("UPDATE events SET entry = replace(entry, 'rita', 'ravi')", "event 3 of session demo"),
        ("DELETE FROM events WHERE seq = 2", "event 2 of session demo"),
        ("DELETE FROM events WHERE seq > 4", "event 5 of session demo, which is missing"),
        ("UPDATE audit SET record = '{}' WHERE id = 2", "audit record 2"),
        ("DELETE FROM audit WHERE id > 2", "audit record 3, which is missing"),
    ] {
        let verified = store.write(move |db| db.0.0.execute(sql, []).map(|_| db.verify())?).await;
        assert!(verified.unwrap_err().to_string().starts_with(named), "{sql}");
    }
    store.read(|db| db.verify()).await.unwrap();
}

#[tokio::test]
async fn a_saved_state_and_the_rest_of_the_log_equal_the_whole_log() {
    let (_folder, store, id, mut team) = with_a_run().await;
    for lines in [300, 5] {
        let saved = team.log.len();
        (0..lines).for_each(|_| team.by("bob", |rules, me| rules.say(me, "hello")).unwrap());
        append(&store, id, &team, team.log[saved..].to_vec()).await.unwrap();
    }
    assert_eq!(store.read(move |db| db.replay(id, None)).await.unwrap(), team.session);
    store.write(|db| Ok(db.0.0.execute("DELETE FROM events WHERE seq < 300", [])?)).await.unwrap();
    assert_eq!(store.read(move |db| db.session(id)).await.unwrap(), team.session);
}

#[tokio::test]
async fn pages_cover_a_log_and_a_long_entry_has_one_to_itself() {
    let (_folder, store, id, mut team) = with_a_run().await;
    let (saved, long) = (team.log.len(), team.session.seq.next());
    for text in [&"long".repeat(50_000), "short", "short"] {
        team.by("bob", |rules, me| rules.say(me, text)).unwrap();
    }
    append(&store, id, &team, team.log[saved..].to_vec()).await.unwrap();
    let last = team.session.seq;
    let pages = store.read(move |db| db.pages(id, Seq(1), last)).await.unwrap();
    assert_eq!(pages, [Seq(1)..long, long..long.next(), long.next()..last.next()]);
}

#[tokio::test]
async fn a_deleted_session_frees_its_name_and_keeps_its_decisions() {
    let (_folder, store, id, team) = with_a_run().await;
    let create = || {
        let (session, first) = (Team::new().session, team.log[0].clone());
        store.write(move |db| db.create_session(&session, &first, None))
    };
    assert_eq!(create().await.unwrap_err().to_string(), "a session called demo already exists");
    store.write(move |db| db.delete_session(id)).await.unwrap();
    assert_ne!(create().await.unwrap(), id);
    let trail = store.read(|db| db.audit_trail(100)).await.unwrap();
    assert!(
        trail.iter().any(|record| record.by == Some(name("rita")) && record.what == "approved revision 1")
    );
}

#[tokio::test]
async fn a_key_names_one_person_and_the_last_admin_stays() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.write(|db| db.enrol(&name("alice"), Role::Admin, &[key("a")])).await.unwrap();
    let before = store.read(|db| db.roster()).await.unwrap().people;
    let refused: [Change; 6] = [
        |db| db.enrol(&name("bob"), Role::Member, &[key("a")]),
        |db| db.enrol(&name("ALICE"), Role::Viewer, &[key("b")]),
        |db| db.enrol(&name("Console"), Role::Member, &[key("c")]),
        |db| db.set_role(&name("alice"), Role::Member),
        |db| db.remove_key(&name("alice"), "a"),
        |db| db.remove_person(&name("alice")),
    ];
    for change in refused {
        assert!(matches!(store.write(change).await, Err(Error::Refused(_))));
    }
    assert_eq!(store.read(|db| db.roster()).await.unwrap().people, before);
}

#[tokio::test]
async fn an_invitation_works_once_until_it_expires_or_is_taken_back() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    let (now, expiry) = (Timestamp::UNIX_EPOCH, Timestamp::UNIX_EPOCH + SignedDuration::from_hours(1));
    for person in ["rita", "ravi"] {
        let invitation = Invitation { name: name(person), role: Role::Reviewer };
        store.write(move |db| db.invite(&name("alice"), person, &invitation, expiry)).await.unwrap();
    }
    store.write(|db| db.remove_person(&name("ravi"))).await.unwrap();
    let accept = |login: &'static str, at| store.write(move |db| db.accept(login, key(login), at));
    assert!(accept("ravi", now).await.is_err() && accept("rita", expiry).await.is_err());
    assert!(accept("rita", now).await.is_ok() && accept("rita", now).await.is_err());
    assert_eq!(store.read(|db| db.roster()).await.unwrap().holder("rita").unwrap().role, Role::Reviewer);
}
