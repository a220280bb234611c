//! Who gets in, and who no longer does.

use countersign_tests::{Team, eventually};
use futures_util::future::join_all;
use serde_json::json;

#[tokio::test]
async fn the_key_says_who_you_are() {
    let team = Team::without_model().await;
    assert!(team.stranger("alice").log_in().await.is_none());
    let vic_as_alice = team.stranger("alice").with_private_key(&team.vic.private_key());
    assert_eq!(vic_as_alice.json("whoami").await, json!({ "name": "vic", "role": "viewer" }));
}

#[tokio::test]
async fn an_invitation_enrols_one_key() {
    let team = Team::with_config("public_address = 'dev.example.com:2200'").await;
    let invitation = team.alice.json("user invite carol --role reviewer").await;
    let login = invitation["login"].as_str().unwrap();
    assert_eq!(invitation["command"], format!("ssh -p 2200 {login}@dev.example.com"));

    let (first, second) = (team.stranger(login), team.stranger(login));
    let (first_link, second_link) = tokio::join!(first.log_in(), second.log_in());
    assert_ne!(first_link.is_some(), second_link.is_some());

    let enrolled = if first_link.is_some() { first } else { second };
    let carol = team.stranger("anything").with_private_key(&enrolled.private_key());
    assert_eq!(carol.json("whoami").await, json!({ "name": "carol", "role": "reviewer" }));
}

#[tokio::test]
async fn an_open_invitation_is_listed_apart_and_can_be_replaced_or_taken_back() {
    let team = Team::without_model().await;
    let people = team.alice.json("user list").await;
    assert!(!team.alice.does("user invite carl --role member").await.contains("earlier"));
    team.alice.run("user invite carl --role viewer").await.prints("earlier line no longer works");
    let invitation = team.alice.json("user invite carl --role reviewer").await;

    let listed = team.alice.does("user list").await;
    assert!(listed.contains("Open invitations:\ncarl  reviewer  invited, until"), "{listed}");
    assert!(!listed.contains(invitation["login"].as_str().unwrap()));
    assert_eq!(team.alice.json("user list").await, people);
    team.alice.run("user role carl member").await.fails(1, "has not joined");

    team.alice.run("user remove carl").await.prints("Took back carl's invitation");
    assert!(!team.alice.does("user list").await.contains("carl"));
}

#[tokio::test]
async fn an_admins_open_invitations_end_with_their_role() {
    let team = Team::without_model().await;
    team.alice.does("user invite carl --role member").await;
    for (admin, ending) in [(&team.bob, "user remove bob"), (&team.rita, "user role rita member")] {
        team.alice.does(&format!("user role {} admin", admin.name)).await;
        let invitation = admin.json("user invite back --role admin").await;
        team.alice.does(ending).await;
        assert!(team.stranger(invitation["login"].as_str().unwrap()).log_in().await.is_none(), "{ending}");
    }
    team.alice.run("user list").await.prints("carl");
}

#[tokio::test]
async fn keys_are_added_and_removed_one_by_one() {
    let team = Team::without_model().await;
    let laptop = team.stranger("bob");
    team.alice.pipe("user key bob", laptop.private_key()).await.fails(1, "private key");
    team.alice.pipe("user add eve --role admin", team.bob.public_key()).await.exits(1);
    team.alice
        .pipe("user key bob", format!("# laptop\r\n{} bob@laptop\r\n", laptop.public_key()))
        .await
        .succeeds();
    assert_eq!(laptop.json("whoami").await["name"], "bob");

    team.alice.does(&format!("user key bob --remove {}", laptop.fingerprint())).await;
    assert!(laptop.log_in().await.is_none());
    team.bob.does("whoami").await;
}

#[tokio::test]
async fn a_new_role_holds_on_an_open_connection() {
    let team = Team::without_model().await;
    team.bob.does("session new one").await;
    team.alice.does("user role bob viewer").await;
    team.bob.run("session new two").await.fails(4, "you are a viewer");
}

#[tokio::test]
async fn the_last_admin_stays() {
    let team = Team::without_model().await;
    team.alice.run("user role alice member").await.fails(1, "admin");
    team.alice.run("user remove alice").await.fails(1, "admin");
}

#[tokio::test]
async fn the_kicked_can_come_back_and_the_removed_cannot() {
    let team = Team::without_model().await;
    team.alice.does("session new demo").await;
    for (person, order, farewell) in [
        (&team.bob, "kick bob", "alice closed your connection"),
        (&team.rita, "user remove rita", "was removed"),
    ] {
        let mut following = person.begin("session log demo --follow", "").await;
        following.prints("created").await;
        team.vic.run("who").await.prints(&person.name);

        team.alice.does(order).await;
        following.ends().await.fails(1, farewell);
        eventually("they are gone", async || !team.vic.does("who").await.contains(&person.name)).await;
    }
    assert!(team.bob.log_in().await.is_some() && team.rita.log_in().await.is_none());
}

#[tokio::test]
async fn fifty_logins_at_once_are_ordinary() {
    let team = Team::without_model().await;
    let links = join_all((0..50).map(|_| team.vic.log_in())).await;
    assert!(links.iter().all(Option::is_some));
    eventually("all are counted", async || team.alice.json("status").await["connections"] == 51).await;
}

#[tokio::test]
async fn a_role_is_given_bare_or_as_an_option() {
    let team = Team::without_model().await;
    for (words, role) in [("reviewer", "reviewer"), ("--role member", "member")] {
        team.alice.does(&format!("user role vic {words}")).await;
        assert_eq!(team.vic.json("whoami").await["role"], role);
    }
}
