//! What "always allow" means for a command line: a prefix for each simple command, or else that exact line.

use countersign_store::permission::Allowance;
use countersign_store::text::{among, is_hidden};
use tree_sitter::{Node, Parser};

const PARSED_LIMIT: usize = 4096;

/// Their first argument is a script, and their options can be code.
const INTERPRETERS: &str = "python pypy node nodejs ruby perl php lua luajit Rscript julia java tsx ts-node \
    sh bash zsh dash ksh fish csh tcsh pwsh";

/// The shell can be made to evaluate their arguments. As subcommands these words are harmless.
const BUILTINS: &str = ". source eval command builtin trap alias enable hash coproc let printf read mapfile \
    readarray set shopt test wait";

/// Their arguments are other commands, or decide what is destroyed or sent away.
const UNBOUNDED: &str = "exec env sudo doas su runuser pkexec xargs parallel nohup nice ionice time timeout \
    watch stdbuf setsid flock chroot unshare nsenter taskset script strace ltrace gdb valgrind perf hyperfine \
    busybox tmux screen at crontab find fd awk gawk mawk sed ed ex vi vim nvim emacs sqlite psql mysql tar \
    rsync ssh scp sftp nc socat curl wget rm rmdir mv cp ln dd tee install shred truncate chmod chown kill \
    pkill killall";

/// Their first argument chooses among commands that differ widely.
const SUITES: &str = "git gh hg jj svn cargo rustup go npm pnpm yarn bun deno npx bunx pip pipx uv uvx poetry pdm \
    pipenv hatch conda mamba bundle gem rails rake composer make just task gradle gradlew mvn mvnw dotnet swift mix \
    cabal stack zig bazel docker podman kubectl helm terraform aws gcloud az apt apt-get brew systemctl nix";

/// Subcommands that are followed by what to run, or by a further subcommand.
const RUNNERS: &str = "run run-script exec x dlx tool compose";

/// Subcommands that can make a suite run anything.
const UNBOUNDED_SUBCOMMANDS: &str =
    "config eval shell submodule bisect rebase filter-branch difftool api alias";

/// The allowances that a session still needs before `line` runs unasked.
pub(super) fn lacking(line: &str, allowances: &[Allowance]) -> Vec<Allowance> {
    let exact = Allowance::Command(line.trim().to_owned());
    if allowances.contains(&exact) {
        return Vec::new();
    }
    lacking_prefixes(line, allowances).unwrap_or_else(|| vec![exact])
}

fn lacking_prefixes(line: &str, allowances: &[Allowance]) -> Option<Vec<Allowance>> {
    let mut grants = Vec::new();
    for words in simple_commands(line)? {
        let covers = |allowance: &Allowance| matches!(allowance, Allowance::Prefix(prefix) if words.starts_with(prefix));
        if !allowances.iter().chain(&grants).any(covers) {
            words.first().filter(|program| !among(program, BUILTINS))?;
            grants.push(Allowance::Prefix(words.get(..prefix_length(&words)?)?.to_vec()));
        }
    }
    Some(grants)
}

/// How many words say what kind of command this is, if any number does.
fn prefix_length(words: &[String]) -> Option<usize> {
    let (program, arguments) = words.split_first().filter(|(program, _)| is_plain(program))?;
    let name = program.rsplit('/').next()?.trim_end_matches(|end: char| end.is_ascii_digit() || end == '.');
    if name.is_empty() || among(name, UNBOUNDED) {
        return None;
    }
    let more = match (among(name, INTERPRETERS), among(name, SUITES), arguments) {
        (false, false, _) => 0,
        (true, _, [option, module @ ..]) if option == "-m" => 1 + prefix_length(module)?,
        (true, _, [script, ..]) if is_plain(script) && !script.starts_with("/dev/") => 1,
        (_, true, [runner, rest @ ..]) if among(runner, RUNNERS) => 1 + prefix_length(rest)?,
        (_, true, [subcommand, ..]) if !among(subcommand, UNBOUNDED_SUBCOMMANDS) => prefix_length(arguments)?,
        _ => return None,
    };
    Some(1 + more)
}

/// No option, and nothing that the shell would unquote or expand.
fn is_plain(word: &str) -> bool {
    !word.starts_with(['-', '+'])
        && word.chars().all(|sign| sign.is_alphanumeric() || "-_./:@+".contains(sign))
}

/// The words of each command as they are written, if the line is nothing but such commands in a row or a pipe.
fn simple_commands(line: &str) -> Option<Vec<Vec<String>>> {
    // The parser and bash disagree about some escapes and blanks, so lines with those are never split.
    let odd = |sign: char| (sign.is_whitespace() || is_hidden(sign)) && !matches!(sign, ' ' | '\t' | '\n');
    if line.len() > PARSED_LIMIT
        || line.contains(odd)
        || ["\\ ", "\\\t", "\\\n"].iter().any(|it| line.contains(it))
    {
        return None;
    }
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let tree = parser.parse(line, None).filter(|tree| !tree.root_node().has_error())?;

    let (mut commands, mut pending) = (Vec::new(), vec![tree.root_node()]);
    while let Some(node) = pending.pop() {
        match node.kind() {
            "program" | "list" | "pipeline" | "redirected_statement" => {
                pending.extend(parts(node).into_iter().rev())
            }
            "file_redirect" if touches_no_file(line.get(node.byte_range())?) => {}
            "command" => commands.push(words(node, line)?),
            _ => return None,
        }
    }
    (!commands.is_empty()).then_some(commands)
}

fn words(command: Node<'_>, line: &str) -> Option<Vec<String>> {
    let parts = parts(command);
    let on_one_line = parts.array_windows().all(|[word, next]| {
        let gap = line.get(word.end_byte()..next.start_byte());
        gap.is_some_and(|gap| !gap.is_empty() && !gap.contains('\n'))
    });
    let literal =
        |&word: &Node<'_>| line.get(word.byte_range()).filter(|_| on_one_line && is_literal(word, line));
    parts.iter().map(|word| literal(word).map(str::to_owned)).collect()
}

fn is_literal(word: Node<'_>, line: &str) -> bool {
    let lacks =
        |signs: &str| line.get(word.byte_range()).is_some_and(|text| !text.contains(|it| signs.contains(it)));
    match word.kind() {
        "raw_string" => true,
        "string" => lacks("$`"),
        "word" | "number" => lacks("$`\\'\"<>|&;() \t\n"),
        "command_name" | "concatenation" => parts(word).into_iter().all(|part| is_literal(part, line)),
        _ => false,
    }
}

fn touches_no_file(redirect: &str) -> bool {
    let words: Vec<&str> = redirect.trim_start_matches(['1', '2', '&']).split_whitespace().collect();
    matches!(words[..], [">&1" | ">&2" | ">/dev/null" | "</dev/null"] | [">" | "<", "/dev/null"])
}

fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).collect()
}
