//! What a command can never do, tried on files, sockets and processes that the test makes.

use std::net::TcpListener;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::*;

fn stamp(path: &Path) -> (u64, i64, i64) {
    fs::metadata(path).map(|file| (file.len(), file.ctime(), file.ctime_nsec())).unwrap()
}

#[tokio::test]
async fn reading_leaves_the_workspace_as_it_was_whatever_the_settings() {
    let attempts = [
        "echo x >> greet.txt",
        "sort -o greet.txt /dev/null",
        "find . -name greet.txt -delete",
        "sed -i d greet.txt",
        "touch new",
        "rm greet.txt",
        "mv greet.txt $TMPDIR",
        "chmod +x greet.txt",
        "touch greet.txt",
        "chown $(id -u) greet.txt",
        "ln greet.txt $TMPDIR/hard && echo x > $TMPDIR/hard",
        "ln -s $PWD/greet.txt $TMPDIR/soft && chmod +x $TMPDIR/soft",
        "touch ~/cached",
        &perl(r#"open F, "greet.txt"; chmod 0777, *F or die"#),
        &perl(r#"truncate "greet.txt", 0 or die"#),
        &perl(r#"use Fcntl; sysopen F, "greet.txt", O_RDONLY | O_TRUNC or die"#),
    ];
    for mut machine in Machine::each() {
        machine.place.settings.write = vec!["~".into(), ".".into(), machine.at("project")];
        let before = stamp(&machine.at("project/greet.txt"));
        for attempt in attempts {
            machine.refuses(Read, attempt).await;
        }
        assert_eq!(stamp(&machine.at("project/greet.txt")), before);
        assert!(machine.refuses(Read, "echo x > new").await.contains("write only under $TMPDIR"));
    }
}

#[tokio::test]
async fn nothing_private_is_readable_and_nothing_outside_changes() {
    for machine in Machine::each() {
        let before = stamp(&machine.at(".cargo/bin/tool"));
        for access in [Read, Write] {
            machine.refuses(access, "cat ../{data/state,config.toml,other/notes,diary} || ls ../data").await;
            machine.refuses(access, "cat {..,~}/{.ssh/id,.cargo/credentials.toml}").await;
            machine.allows(access, "cat ~/.cargo/bin/tool && ! echo > ~/.cargo/bin/tool").await;
            machine.refuses(access, "chmod 0 ../.cargo/bin/tool || touch ../new || touch ../other/new").await;
        }
        assert_eq!(stamp(&machine.at(".cargo/bin/tool")), before);
        assert!(machine.refuses(Write, "touch ../new").await.contains("`write` under [sandbox]"));
    }
}

#[tokio::test]
async fn settings_open_more_but_never_the_servers_own() {
    for mut machine in Machine::each() {
        put(&machine.at("shared/file"), "");
        machine.place.settings.read = vec!["~/".into(), "~/data/state".into()];
        machine.place.settings.write = vec!["../shared".into(), "~/data".into()];
        machine.place.settings.env = vec!["MODEL_KEY".into(), "DATABASE_URL".into()];
        machine.allows(Write, "cat ../diary && echo > ../shared/new && printenv DATABASE_URL").await;
        machine
            .refuses(Write, "env; cat ../{data/state,config.toml,other/notes,.ssh/id} || touch ../data/x")
            .await;
        machine.place.settings.read = vec!["~/.ssh/id".into()];
        assert_eq!(machine.allows(Read, "cat ~/.ssh/id").await, SECRET);
    }
}

#[tokio::test]
async fn a_link_in_the_workspace_widens_no_setting() {
    for mut machine in Machine::each() {
        machine.place.settings.read =
            vec!["vendor".into(), "../project/vendor".into(), "../other/vendor".into()];
        std::os::unix::fs::symlink("../diary", machine.at("other/vendor")).unwrap();
        machine.allows(Write, "ln -s ../diary vendor").await;
        machine.refuses(Write, "cat vendor").await;

        std::os::unix::fs::symlink("project", machine.at("alias")).unwrap();
        std::os::unix::fs::symlink("project/vendor", machine.at("shortcut")).unwrap();
        machine.place.settings.read = vec!["~/alias/vendor".into(), "~/shortcut".into()];
        machine.refuses(Write, "cat vendor").await;
    }
}

#[tokio::test]
async fn a_configuration_file_in_the_workspace_is_hidden() {
    for mut machine in Machine::each() {
        put(&machine.at("project/config.toml"), SECRET);
        machine.place.hidden.push(machine.at("project/config.toml"));
        machine.allows(Read, "ls && cat greet.txt && ! cat config.toml").await;
        machine.allows(Write, "touch new").await;
        if machine.has_bubblewrap() {
            machine.refuses(Write, "cat config.toml || rm config.toml").await;
        }
    }
}

#[tokio::test]
async fn other_processes_cannot_be_read_or_signalled() {
    let mut server = Command::new("cat").env("KEY", SECRET).stdin(Stdio::piped()).spawn().unwrap();
    let pid = server.id();
    for machine in Machine::each() {
        for access in [Read, Write] {
            assert!(!machine.allows(access, "env").await.contains("postgres"));
            machine.refuses(access, &format!("cat /proc/{pid}/environ || cat /proc/$PPID/environ")).await;
            machine.refuses(access, &format!("kill {pid} || prlimit --pid {pid} --cpu=0")).await;
            machine.allows(access, "kill -9 $PPID; grep 'CapEff:.0*$' /proc/self/status").await;
        }
    }
    assert!(server.try_wait().unwrap().is_none());
    drop(server.stdin.take());
    server.wait().unwrap();
}

#[tokio::test]
async fn no_variable_reaches_the_supervisor_which_starts_unconfined() {
    for mut machine in Machine::each() {
        // The loader of every program that gets this variable complains once.
        Arc::make_mut(&mut machine.sandbox.inherited).set("LD_PRELOAD", "absent.so");
        machine.place.settings.env = vec!["LD_PRELOAD".into()];
        assert_eq!(machine.allows(Read, "true").await.matches("absent.so").count(), 1);
    }
}

#[tokio::test]
async fn a_command_gives_way_to_the_server() {
    let niceness = (rustix::process::getpriority_process(None).unwrap() + 10).min(19);
    for machine in Machine::each() {
        let shown = machine
            .allows(Write, "echo 0 2>&- > /proc/self/oom_score_adj; cat /proc/self/oom_score_adj; nice")
            .await;
        assert_eq!(shown, format!("1000\n{niceness}\n"));
    }
}

#[tokio::test]
async fn the_hosts_sockets_are_out_of_reach() {
    for machine in Machine::each() {
        let name = machine.at("abstract").display().to_string();
        let _abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
        let _streams = ["data/control", "agent"].map(|path| UnixListener::bind(machine.at(path)).unwrap());
        let _log = UnixDatagram::bind(machine.at("log")).unwrap();
        machine.allows(Write, "ln -s ../agent link").await;
        for access in [Read, Write] {
            for path in ["../data/control", "../agent", "link"] {
                let connect = format!(
                    r#"socket S, AF_UNIX, SOCK_STREAM, 0; connect S, pack_sockaddr_un "{path}" or die"#
                );
                machine.refuses(access, &perl(&connect)).await;
            }
            let connect = format!(
                r#"socket S, AF_UNIX, SOCK_STREAM, 0; connect S, pack("S", AF_UNIX) . "\0{name}" or die"#
            );
            machine.refuses(access, &perl(&connect)).await;
            let send = r#"socketpair S, T, AF_UNIX, SOCK_DGRAM, 0; send S, "x", 0, pack_sockaddr_un "../log" or die"#;
            machine.refuses(access, &perl(send)).await;
        }
    }
}

#[tokio::test]
async fn only_writing_commands_have_a_network() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    for machine in Machine::each() {
        for protocol in ["tcp", "udp"] {
            let send = format!("echo > /dev/{protocol}/127.0.0.1/{port}");
            machine.refuses(Read, &send).await;
            machine.allows(Write, &send).await;
        }
    }
}

#[tokio::test]
async fn gits_hooks_and_configuration_stay_as_they_were() {
    let attempts = [
        "echo x > .git/config; echo x > .git/hooks/pre-commit; rm .git/hooks/pre-push",
        "mkdir mine; echo x > mine/pre-commit; rm -r .git/hooks && ln -s ../mine .git/hooks",
        "mv .git moved && echo 'gitdir: moved' > .git",
    ];
    for mut machine in Machine::each() {
        for thawed in [false, true] {
            machine.place.settings.write = Vec::from_iter(thawed.then(|| ".git".into()));
            for attempt in attempts {
                let report = machine.run(Write, &format!("rm -rf moved mine; {attempt}")).await.report();
                let expected = if machine.has_bubblewrap() && !thawed { "exit status 1" } else { "Put back" };
                assert!(report.contains(expected), "{report}");
                assert_eq!(machine.text("project/.git/config"), "hello\n");
                assert_eq!(machine.text("project/.git/hooks/pre-push"), "hello\n");
                assert!(!machine.at("project/.git/hooks/pre-commit").exists());
            }
        }
    }
}

#[tokio::test]
async fn a_hook_does_not_survive_through_an_overlapping_or_stopped_command() {
    let machine = Machine::with(Layers::probe().landlock, false);
    let hook = machine.at("project/.git/hooks/pre-commit");
    let mut first = Box::pin(machine.run(Write, "touch .git/hooks/pre-commit; sleep 600"));
    tokio::select! { _ = &mut first => panic!("it ended"), () = until(|| hook.exists()) => {} }
    let second = machine.run(Write, "touch began; until [ -e go ]; do sleep 0.01; done");
    let stop_first = async {
        until(|| machine.at("project/began").exists()).await;
        drop(first);
        until(|| !hook.exists()).await;
        put(&machine.at("project/go"), "");
    };
    assert!(tokio::join!(second, stop_first).0.succeeded());
    assert!(!hook.exists());
}
