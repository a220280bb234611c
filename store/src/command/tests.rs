//! Reading command lines, and naming commands to people.

use super::*;

fn read(line: &str) -> Invocation {
    Invocation::read(split(line).unwrap()).unwrap()
}

fn said(line: &str) -> String {
    match read(line).command {
        Some(Command::Say { text, .. } | Command::Answer { text, .. }) => text.to_string(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_tree_is_well_formed() {
    Invocation::command().debug_assert();
}

#[test]
fn options_may_follow_the_text() {
    assert!(read("say demo two words --json").json);
    assert_eq!(said("say demo two words --json"), "two words");
}

#[test]
fn text_is_taken_as_typed() {
    assert_eq!(said("say demo '- a list item'"), "- a list item");
    assert_eq!(said("say demo '--json is a flag'"), "--json is a flag");
    assert_eq!(said("say demo see #12 in $HOME/*"), "see #12 in $HOME/*");
    assert_eq!(said("say demo -1"), "-1");
    assert_eq!(said("answer demo 1 allow"), "");
}

#[test]
fn a_command_that_reads_standard_input_may_be_told_to() {
    for line in ["plan submit demo", "user add bob --role member", "user key bob"] {
        assert_eq!(read(&format!("{line} -")), read(line));
        assert!(Invocation::read(split(&format!("{line} file")).unwrap()).is_err());
    }
}

#[test]
fn advice_names_slash_commands_for_the_session_on_screen_alone() {
    let on_screen = |advice| crate::Refusal::failed(advice).on_screen_of(&"list".parse().unwrap()).message;
    assert_eq!(on_screen("`false` fails; `run validate list`"), "`false` fails; `/run validate`");
    assert_eq!(on_screen("use `goal list budget TOKENS`"), "use `/goal budget TOKENS`");
    for advice in ["see `session list`", "`session stop other`", "`ls list`", "`kick list`", "a ` alone"] {
        assert_eq!(on_screen(advice), advice);
    }
}

#[test]
fn half_a_command_is_answered_with_the_whole() {
    let refusal =
        |line| crate::Refusal::from(Invocation::read(split(line).unwrap()).unwrap_err()).to_string();
    assert!(refusal("approve demo").contains("'plan approve'"), "{}", refusal("approve demo"));
    assert!(refusal("plan").starts_with("say which command") && refusal("plan").contains("approve"));
}
