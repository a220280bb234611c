//! Which code is a command. Approval lets these run unasked, so doubt always means no.

use super::block::{Block, Kind};
use super::phrase::{Phrase, SEPARATORS};
use super::vocabulary::{has_word, key};
use crate::text::among;

const PROGRAMS: &str = "! [ [[ ansible-playbook awk bash bazel biome black buf bun bundle cargo cat cd clang cmake cmp \
    composer countersign ctest curl dart deno diff docker dotnet echo eslint exit false find flake8 flutter for gcc \
    gh git go gofmt golangci-lint gradle grep head helm if java jest jq just kubectl ls make mix mvn mypy ninja node \
    nox npm npx php phpunit pip playwright pnpm poetry pre-commit prettier printf psql pylint pyright pytest python \
    python3 rails rake rg Rscript rspec rubocop ruby ruff sbt sed sh shellcheck sleep sqlite3 swift tail terraform \
    test timeout touch tox true tsc uv uvx vitest wc xcodebuild yarn zig";

/// Words that tie a command to a place, a condition or an alternative, so that alone it would mean something else.
const CONDITIONS: &str =
    "if unless only or except when once until instead optional optionally manually si solo o cuando";
const PLACES: &str = "in inside from within on with as before after not never don en desde con no";
const OUTCOMES: &str = "pass passes passed should must succeeds exits prints returns shows reports outputs still \
    runs builds compiles completes finds gives lists works stays remains to pasa pasan debe muestra devuelve para";

/// How plainly the plan says that its code is a command.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    /// Under `Run`.
    Run,
    /// Under `Check`, or after a label in Verification.
    Check,
    /// Somewhere in a sentence.
    Mention,
}

pub struct Commands<'a> {
    pub each: Vec<String>,
    /// What follows them: the expected outcome, or a remark.
    pub remark: &'a str,
}

/// The code spans that `value` starts with, if all are commands and what follows leaves their meaning alone.
pub fn in_spans(value: Phrase<'_>, claim: Claim) -> Option<Commands<'_>> {
    let (_, first, mut rest) = value.around_code().filter(|(before, ..)| before.is_empty())?;
    let mut spans = vec![first];
    while let Some((_, span, after)) = rest.around_code().filter(|(between, ..)| is_joint(between.text)) {
        spans.push(span);
        rest = after;
    }
    let remark = rest.detached();
    let is_set_off = remark.is_empty()
        || rest.text.starts_with(['(', '.'])
        || SEPARATORS.iter().any(|separator| rest.text.starts_with(separator.trim()));
    let words = key(remark.text);
    let words = words.strip_prefix("and ").unwrap_or(&words);
    let is_outcome = words.split(' ').next().is_some_and(|word| {
        among(word, OUTCOMES)
            || among(word, "confirm check verify ensure expect")
            || among(word, "is") && first.contains(' ')
    });
    let opening = remark.text.trim_start_matches('(').split(' ').next().unwrap_or_default();
    let is_qualified = match claim {
        Claim::Run => remark.has_code() || has_word(remark.text, CONDITIONS) || has_word(opening, PLACES),
        Claim::Check | Claim::Mention => {
            has_word(opening, CONDITIONS) || has_word(opening, "in inside from within fails desde")
        }
    };
    let claim = if is_set_off || claim == Claim::Run { claim } else { Claim::Mention };
    let each: Vec<String> =
        spans.iter().map(|span| span.trim().trim_start_matches("$ ").to_owned()).collect();
    let all_commands = each.iter().enumerate().all(|(index, code)| {
        is_command(code, claim) && (index == 0 || code.contains(' ') || is_command(code, Claim::Mention))
    });
    (all_commands && (is_set_off || is_outcome) && !is_qualified)
        .then_some(Commands { each, remark: remark.text })
}

fn is_joint(between: &str) -> bool {
    let words = key(between);
    let is_word = matches!(words.as_str(), "and" | "then" | "and then" | "y" | "luego" | "y luego");
    is_word && !between.contains(['(', '-', '—']) || matches!(between, "," | ";" | "&&")
}

/// A fenced block of shell. In a transcript, only the lines after a prompt are commands.
pub fn in_fence(block: &Block, claim: Claim) -> Option<String> {
    let Kind::Code { language, text } = &block.kind else { return None };
    let text = text.trim_matches('\n').trim_end();
    let is_transcript = text.starts_with("$ ");
    let claim = match language.as_str() {
        "sh" | "bash" | "zsh" | "shell" => Claim::Run,
        "console" | "shell-session" if is_transcript => Claim::Run,
        "" | "console" => claim,
        _ => return None,
    };
    let command = if is_transcript { after_prompts(text)? } else { text.to_owned() };
    let first = command.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#'))?;
    is_command(first, claim).then_some(command)
}

/// None when a command goes on over several lines, as its end cannot be told from its output.
fn after_prompts(transcript: &str) -> Option<String> {
    let lines: Vec<&str> = transcript.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    let goes_on =
        |line: &&str| line.ends_with(['\\', '|', '&']) || line.contains("<<") || shlex::split(line).is_none();
    (!lines.iter().any(goes_on)).then(|| lines.join("\n"))
}

/// One command that runs each of `commands` in turn, and stops at the first that fails.
pub fn in_turn(commands: Vec<String>) -> Option<String> {
    if commands.len() < 2 {
        return commands.into_iter().next();
    }
    let grouped = |command: String| {
        let is_compound = command.contains([';', '#', '\n'])
            || command.contains("||")
            || command.replace("&&", "").contains('&');
        if is_compound { format!("{{ {command}\n}}") } else { command }
    };
    Some(commands.into_iter().map(grouped).collect::<Vec<_>>().join(" && "))
}

pub fn is_command(code: &str, claim: Claim) -> bool {
    let is_assignment = |word: &&str| {
        word.split_once('=').is_some_and(|(name, _)| !name.is_empty() && name.chars().all(is_name))
    };
    let mut words = code.trim_start_matches('(').split_whitespace().skip_while(is_assignment);
    let Some(program) = words.next() else { return claim == Claim::Run && !code.is_empty() };
    let has_arguments = words.next().is_some();
    let is_known = among(program, PROGRAMS)
        || program.starts_with("./")
        || program.contains("bin/")
        || program.ends_with(".sh");
    let is_plausible = program
        .starts_with(|first: char| first.is_ascii_lowercase() || "$~{.".contains(first))
        && !program.contains(['(', ':', '"', ','])
        && (has_arguments || !program.contains(['_', '/']));
    let sets_variables = code.split_whitespace().next().is_some_and(|first| is_assignment(&first));
    !is_file_name(program, has_arguments)
        && match claim {
            Claim::Run => true,
            Claim::Check => is_known || is_plausible || sets_variables,
            Claim::Mention => is_known,
        }
}

fn is_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn is_file_name(word: &str, has_arguments: bool) -> bool {
    let (folder, name) = word.rsplit_once('/').unwrap_or(("", word));
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    match extension
        .filter(|extension| extension.starts_with(char::is_alphabetic) && extension.chars().all(is_name))
    {
        None => name.is_empty() || word.contains("://"),
        Some("sh" | "bash") => folder.is_empty() && !has_arguments,
        Some("py" | "rb" | "pl" | "js" | "mjs" | "ts" | "php" | "exe" | "out") => {
            !word.starts_with(['.', '/', '~']) && (folder.is_empty() || !has_arguments)
        }
        Some(_) => true,
    }
}
