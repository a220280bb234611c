//! What a session holds has bounds.

use super::*;
use crate::session::Work;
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

#[test]
fn only_so_many_messages_may_wait_for_the_agent_and_a_stop_makes_room() {
    for (text, most) in [("Go on.".to_owned(), 1000), ("a".repeat(MESSAGE_LIMIT - 100), 8)] {
        let mut team = Team::new();
        team.submit("alice", COUNT);
        (0..most).for_each(|_| team.ask("alice", &text));
        let late =
            [team.by("bob", |it, by| it.prompt(by, &text)), team.by("rita", |it, by| it.discuss(by, &text))];
        assert!(
            late.map(Result::unwrap_err).iter().all(|it| it.message.contains("limit of 1,000, and of 8 MiB"))
        );
        team.by("bob", |it, by| it.stop(by)).unwrap();
        team.ask("bob", &text);
    }
}

#[test]
fn a_run_takes_only_so_many_messages_seconded_or_not() {
    let text = "a".repeat(MESSAGE_LIMIT);
    for mut team in [Team::new(), Team::under(1, false)] {
        team.submit("alice", EDIT);
        team.approve("rita").unwrap();
        team.until(|work| matches!(work, Work::Think(_)));
        (0..8).for_each(|_| team.ask("alice", &text));
        assert!(team.by("bob", |it, by| it.prompt(by, "More.")).unwrap_err().message.contains("to one run"));
    }
}

#[test]
fn a_revision_takes_only_so_much_context() {
    let mut team = Team::new();
    team.submit("alice", COUNT);
    (0..8).for_each(|digit| team.context("rita", &digit.to_string().repeat(MESSAGE_LIMIT)).unwrap());
    assert!(team.context("rita", "More.").unwrap_err().message.contains("8 MiB"));
}
