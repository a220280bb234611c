//! Ordinary work goes on as it would outside.

use super::*;

#[tokio::test]
async fn output_is_merged_and_the_exit_reported() {
    for machine in Machine::each() {
        let mut live = String::new();
        let job = job(Read, "cat; echo out; echo err >&2; printf more > /dev/stderr; exit 3");
        let finished = machine.sandbox.run(&machine.place, job, |text| live.push_str(text)).await.unwrap();
        assert_eq!(live, "out\nerr\nmore");
        assert_eq!(finished.report(), "out\nerr\nmore\n[exit status 3]");
        assert_eq!(machine.run(Read, "kill -9 $$").await.exit, Exit::Signal(9));
        assert!(machine.allows(Read, "seq 100000").await.ends_with("\n100000\n"));
    }
}

#[tokio::test]
async fn a_reading_command_has_the_whole_shell_and_a_scratch_folder() {
    let script = "set -e; diff <(cat greet.txt) - <<< hello; ls /etc > /dev/null; cd $TMPDIR
        cat > script <<END\n#!/bin/sh\necho ran\nEND
        chmod +x script; touch -d @86400 script; cp -p script copy; ln -s copy link; touch -h link
        tar cf all.tar copy link; rm copy link; tar xf all.tar --no-same-owner; ./link; stat -c %Y copy
        sleep 600 & kill $!; set -m; sleep 600 & kill -- -$!";
    for machine in Machine::each() {
        assert!(machine.allows(Read, script).await.starts_with("ran\n86400\n"));
    }
}

#[tokio::test]
async fn git_reads_a_repository_that_a_command_made() {
    for machine in Machine::each() {
        fs::remove_dir_all(machine.at("project/.git")).unwrap();
        machine
            .allows(Write, "git init -q && git add . && git commit -qm Start && echo bye > greet.txt")
            .await;
        let shown = machine.allows(Read, "git log --format=%s && git status -s && git diff | tail -1").await;
        assert_eq!(shown, "Start\n M greet.txt\n+bye\n");
        if machine.has_bubblewrap() {
            assert!(machine.refuses(Write, "git add .").await.contains(r#"adds ".git" to `write`"#));
        }
    }
}

#[tokio::test]
async fn a_worktree_in_the_data_folder_is_a_workspace() {
    for mut machine in Machine::each() {
        put(&machine.at("data/worktrees/1/.git"), "gitdir: elsewhere");
        machine.place.folder = machine.at("data/worktrees/1");
        machine.place.hidden.push(machine.at("project"));
        machine.place.also_read = vec![machine.at("project/.git")];
        machine
            .allows(Write, "touch new ~/cached && cat ../../../project/.git/config; echo > .git; ls new")
            .await;
        machine.refuses(Write, "cat ../../state || cat ../../../project/greet.txt").await;
        assert_eq!(machine.text("data/worktrees/1/.git"), "gitdir: elsewhere");
    }
}

#[tokio::test]
async fn a_command_talks_to_its_own_sockets() {
    let talk = r#"socket L, AF_UNIX, SOCK_STREAM, 0; $at = pack_sockaddr_un "own"; bind L, $at; listen L, 1;
        socket S, AF_UNIX, SOCK_STREAM, 0; connect S, $at or die $!; accept C, L; syswrite S, "hi\n"; print scalar <C>"#;
    let possible = super::super::platform::can_borrow_sockets();
    for machine in Machine::each().filter(|_| possible) {
        assert_eq!(machine.allows(Write, &perl(talk)).await, "hi\n");
        assert_eq!(machine.allows(Read, &format!("cd $TMPDIR; {}", perl(talk))).await, "hi\n");
    }
}

#[tokio::test]
async fn git_works_around_a_tracked_configuration_file() {
    for mut machine in Machine::each() {
        fs::remove_dir_all(machine.at("project/.git")).unwrap();
        put(&machine.at("project/config.toml"), SECRET);
        let commit = "touch -d @86400 * && git init -q && git add . && git commit -qm Start";
        machine.allows(Write, commit).await;
        machine.place.hidden.push(machine.at("project/config.toml"));
        for access in [Read, Write] {
            assert_eq!(machine.allows(access, "git status -s && git diff").await, "");
        }
    }
}

#[tokio::test]
async fn git_in_a_subfolder_names_the_setting_that_makes_it_work() {
    for mut machine in Machine::each() {
        fs::remove_dir_all(machine.at("project/.git")).unwrap();
        put(&machine.at("project/apps/web/page"), "");
        machine.allows(Write, "git init -q && git add . && git commit -qm Start && touch apps/web/new").await;
        machine.place.folder = machine.at("project/apps/web");
        for (access, command) in [(Read, "git log | cat"), (Write, "git status"), (Read, "git diff")] {
            let report = machine.run(access, command).await.report();
            assert!(report.contains(r#"adds "../.." to `read` under [sandbox]"#), "{report}");
        }
        machine.place.settings.read = vec!["../..".into()];
        for access in [Read, Write] {
            assert_eq!(
                machine.allows(access, "git log --format=%s && git status -s").await,
                "Start\n?? new\n"
            );
        }
        machine.refuses(Write, "touch ../../.git/hooks/pre-commit || touch ../new").await;
    }
}

#[tokio::test]
async fn git_in_a_persons_own_worktree_names_the_setting_too() {
    for mut machine in Machine::each() {
        fs::remove_dir_all(machine.at("project/.git")).unwrap();
        machine
            .allows(Write, "git init -q && git add . && git commit -qm Start && git worktree add -q tree")
            .await;
        machine.place.folder = machine.at("project/tree");
        let report = machine.refuses(Read, "git log").await;
        assert!(report.contains("main repository's .git folder to `read`"), "{report}");
        machine.place.settings.read = vec![machine.at("project/.git")];
        assert_eq!(machine.allows(Read, "git log --format=%s && git status -s").await, "Start\n");
    }
}
