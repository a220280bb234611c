//! What a session holds has bounds.

use super::*;
use crate::text::MESSAGE_LIMIT;

#[test]
fn a_revision_takes_only_so_many_comments_and_the_next_takes_more() {
    for (text, most) in [("Why?".to_owned(), 1000), ("a".repeat(MESSAGE_LIMIT), 8)] {
        let mut team = Team::new();
        team.submit("alice", "# One\n");
        let comment = |team: &mut Team| {
            let revision = team.latest();
            team.by("bob", |it, by| it.comment(by, revision, None, &text))
        };
        (0..most).for_each(|_| _ = comment(&mut team).unwrap());
        assert!(comment(&mut team).unwrap_err().message.contains("limit of 1,000, and of 8 MiB"));
        team.context("bob", "").unwrap();
        team.submit("alice", "# Two\n");
        assert!(comment(&mut team).is_ok());
    }
}

#[test]
fn only_so_many_of_peoples_own_commands_may_wait() {
    let mut team = Team::new();
    let mut give = || team.by("alice", |it, by| it.command(by, "sleep 1"));
    (0..32).for_each(|_| _ = give().unwrap());
    assert!(give().unwrap_err().message.contains("the limit"));
}
