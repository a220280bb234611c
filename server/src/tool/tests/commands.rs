//! Which commands ask, and what "always allow" then covers. Nothing here runs.

use super::*;
use crate::tool::command_line::lacking;

fn prefixes(prefixes: &[&str]) -> Vec<Allowance> {
    prefixes.iter().map(|prefix| Allowance::Prefix(prefix.split(' ').map(str::to_owned).collect())).collect()
}

#[test]
fn each_simple_command_gets_the_prefix_that_names_its_kind() {
    for (line, expected) in [
        ("cargo test --lib 'a b' 2>&1 | tail -n 20", &["cargo test", "tail"][..]),
        ("cd web && npm run build >/dev/null; cd ..", &["cd", "npm run build"]),
        ("python3.12 -m pytest -k \"a or b\"", &["python3.12 -m pytest"]),
        ("uv run python manage.py test", &["uv run python manage.py"]),
        ("./scripts/check.sh --fast\ngit status", &["./scripts/check.sh", "git status"]),
        ("ls *.py", &["ls"]),
    ] {
        assert_eq!(lacking(line, &[]), prefixes(expected), "{line}");
        assert_eq!(lacking(line, &prefixes(expected)), [], "{line}");
    }
}

#[test]
fn a_command_that_could_be_anything_is_allowed_only_as_it_stands() {
    let lines = "python|python3 -c 'x'|/usr/bin/env ls|sudo ls|xargs ls|bash -c ls|node -e 1|git|git -c a=b log|\
        git config a b|uv run python|npm exec -- x|rm -r build|find . -name x|'ls' a|l? a|. ./env|time ls";
    for line in lines.split('|') {
        let exact = [Allowance::Command(line.into())];
        assert_eq!(lacking(line, &[]), exact, "{line}");
        assert_eq!(lacking(line, &exact), [], "{line}");
    }
}

#[test]
fn a_prefix_never_covers_what_is_chained_or_woven_into_it() {
    let allowed = prefixes(&["cargo test"]);
    for joint in [";", "&&", "||", "|", "&", "\n", "\n\n", "|&", "2>&1\n", ">/dev/null;"] {
        let line = format!("cargo test {joint} touch x");
        assert_eq!(lacking(&line, &allowed), prefixes(&["touch"]), "{line}");
    }
    assert_eq!(lacking("cargo testify", &allowed), prefixes(&["cargo testify"]));
    let tails = [
        "$(touch x)",
        "`touch x`",
        "\"$(touch x)\"",
        "$HOME",
        "<(touch x)",
        "> x",
        ">> x",
        "2> x",
        "&> x",
        ">& x",
        "< x",
        ">/dev/null x",
        "<<E\n$(touch x)\nE",
        "<<< x",
        "\\ #; touch x",
        "\n\\touch x",
        "$'a'",
        "'open",
        "\r touch x",
        "; A=1",
        "; (touch x)",
        "; f() { touch x; }",
    ];
    let lines = tails.map(|tail| format!("cargo test {tail}"));
    for line in
        lines.iter().map(String::as_str).chain(["PATH=. cargo test", "> x cargo test", "\u{feff}cargo test"])
    {
        assert_eq!(lacking(line, &allowed), [Allowance::Command(line.into())], "{line}");
    }
}

#[test]
fn mode_permissions_and_sandbox_decide_whether_a_command_asks() {
    let decide = |confined, adjust: fn(&mut Terms)| {
        let mut terms = Bench::new().terms;
        adjust(&mut terms);
        match bash::need_leave("make all", false, confined, &terms) {
            Ok(()) => "runs".to_owned(),
            Err(Stop::Asks(petition)) if petition.preview == Preview::Command("make all".into()) => {
                petition.text
            }
            Err(stop) => format!("{stop:?}"),
        }
    };
    assert!(decide(true, |_| {}).starts_with("Run `make all`"));
    assert!(decide(true, |terms| terms.signed = vec!["make".into()]).starts_with("Run"));
    assert_eq!(decide(true, |terms| terms.signed = vec!["make all".into()]), "runs");
    assert_eq!(decide(true, |terms| terms.allowances = prefixes(&["make all"])), "runs");
    assert_eq!(decide(true, |terms| terms.permissions = PermissionMode::Full), "runs");
    assert_eq!(
        decide(true, |terms| (terms.access, terms.permissions) = (Access::Read, PermissionMode::Ask)),
        "runs"
    );
    assert!(decide(false, |terms| terms.permissions = PermissionMode::Full).contains("no working sandbox"));
    assert!(
        decide(false, |terms| (terms.access, terms.permitted) = (Access::Read, true)).starts_with("Refused")
    );
}
