//! What `(after …)` means: which earlier steps a step waits for.

use std::collections::HashMap;

use super::fields::NOTHING;
use super::phrase::{Phrase, Words};
use super::vocabulary::{is_one_of, key};
use crate::plan::{Step, Warning};
use crate::text::{among, distinct};

const OPENINGS: [&str; 9] = [
    "after",
    "depends on",
    "needs",
    "blocked by",
    "después del",
    "después de",
    "despues de",
    "depende de",
    "tras",
];
const AT_ONCE: &str = "independent|no dependencies|independiente|sin dependencias";

/// A step's number and needs, as written.
pub struct Wish {
    pub number: Option<String>,
    pub after: Vec<String>,
}

/// The phrase without its `(after …)`, and what that says.
pub fn take_clause(phrase: Phrase<'_>) -> (Words, Vec<String>) {
    let clause = phrase.places("(").find_map(|start| {
        let inside = phrase.text.get(start + 1..)?;
        let inside =
            inside.get(..inside.find(['(', ')']).filter(|end| inside.get(*end..=*end) == Some(")"))?)?;
        let lower = inside.trim().to_lowercase();
        let named = OPENINGS.iter().find_map(|opening| lower.strip_prefix(opening)?.strip_prefix([' ', ':']));
        let named = named.or(is_one_of(&lower, AT_ONCE).then_some("nothing"))?;
        Some((start, start + inside.len() + 2, named.trim().to_owned()))
    });
    let mut words = Words::default();
    let Some((start, end, named)) = clause else {
        words.append("", phrase);
        return (words, Vec::new());
    };
    let rest = phrase.after(end);
    words.append("", phrase.before(start));
    words.append(if rest.text.starts_with(['.', ',', ':']) { "" } else { " " }, rest);
    (words, vec![named])
}

/// Gives each step its needs. They always point backward: any other falls back to the step before.
pub fn resolve(steps: &mut [Step], wishes: &[Wish], warnings: &mut Vec<Warning>) {
    let titles: HashMap<String, usize> =
        steps.iter().enumerate().rev().map(|(index, step)| (key(&step.title), index + 1)).collect();
    for (index, wish) in wishes.iter().enumerate() {
        let mut finder =
            Finder { steps, wishes, titles: &titles, index, needs: Vec::new(), doubts: Vec::new() };
        if wish.after.is_empty() {
            finder.needs.push(index);
        }
        wish.after.iter().for_each(|clause| finder.clause(clause));
        let Finder { mut needs, doubts, .. } = finder;
        needs.retain(|need| *need > 0);
        needs.sort_unstable();
        needs.dedup();
        if let Some(step) = steps.get_mut(index) {
            step.needs = needs;
            warnings.extend(doubts.first().map(|doubt| Warning::at(*step.lines.start(), doubt)));
        }
    }
    warn_of_shared_files(steps, warnings);
}

struct Finder<'a> {
    steps: &'a [Step],
    wishes: &'a [Wish],
    /// The number of the first step that has each title.
    titles: &'a HashMap<String, usize>,
    /// Of the step that waits; also the number of the step before it.
    index: usize,
    needs: Vec<usize>,
    doubts: Vec<String>,
}

impl Finder<'_> {
    fn clause(&mut self, clause: &str) {
        let clause = &without_remarks(clause);
        let plain = key(clause);
        if !clause.contains(|each: char| each.is_ascii_digit()) && is_one_of(&plain, NOTHING) {
            return;
        }
        if is_one_of(&plain, "all|everything|all steps|all previous steps|all of the above|todo|todos") {
            return self.needs.extend(1..=self.index);
        }
        if let Some(number) = self.titled(&plain) {
            return self.need(Some(number), clause);
        }
        let clause = clause.to_lowercase().replace(['–', '—'], "-");
        let clause =
            [" - ", " to ", " through ", ".."].iter().fold(clause, |text, dash| text.replace(dash, "-"));
        let clause =
            [" and ", " y ", "&", "+", ";"].iter().fold(clause, |text, joint| text.replace(joint, ","));
        for part in clause.split(',').map(str::trim).filter(|part| !part.is_empty()) {
            let words = part
                .split_whitespace()
                .filter(|word| !among(word, "step steps task tasks paso pasos el los"));
            let words: Vec<&str> = words.map(|word| word.trim_matches(['#', '.'])).collect();
            if words.iter().all(|word| word.starts_with(|first: char| first.is_ascii_digit()))
                && !words.is_empty()
            {
                words.iter().for_each(|word| self.numbers(word));
            } else {
                self.need(self.titled(&key(part)), part);
            }
        }
    }

    fn numbers(&mut self, written: &str) {
        let Some((first, last)) = written.split_once('-') else {
            let number = self.numbered(written);
            return self.need(number, written);
        };
        match (self.numbered(first), self.numbered(last)) {
            (Some(first), Some(last)) if first <= last && last <= self.index => {
                self.needs.extend(first..=last)
            }
            _ => self.need(None, written),
        }
    }

    fn need(&mut self, number: Option<usize>, written: &str) {
        let fault = match number {
            Some(number) if number <= self.index => return self.needs.push(number),
            Some(_) => "which is not an earlier step",
            None => "which names no step",
        };
        let fallback = if self.index == 0 { "it starts first" } else { "it follows the step before it" };
        self.doubts.push(format!("step {} is after \"{written}\", {fault}, so {fallback}", self.index + 1));
        self.needs.push(self.index);
    }

    fn titled(&self, title: &str) -> Option<usize> {
        self.titles.get(title).copied().filter(|_| title.contains(char::is_alphabetic))
    }

    /// The number that the author wrote beside a step counts before its position.
    fn numbered(&mut self, written: &str) -> Option<usize> {
        let is_written = |index: &usize| {
            self.wishes.get(*index).is_some_and(|wish| wish.number.as_deref() == Some(written))
        };
        let found: Vec<usize> = (0..self.wishes.len()).filter(is_written).collect();
        let position = written.parse().ok().filter(|number| (1..=self.steps.len()).contains(number));
        let phase = |index: usize| self.steps.get(index).map(|step| step.phase);
        let nearby: Vec<_> =
            found.iter().filter(|each| **each < self.index && phase(**each) == phase(self.index)).collect();
        match (found.as_slice(), nearby.as_slice()) {
            ([only], _) => Some(only + 1),
            ([], _) => position.filter(|_| self.has_no_own_numbers()),
            (_, [near]) if position != Some(*near + 1) => {
                self.doubts.push(format!(
                    "several steps are numbered {written}, so step {} waits for both that it may mean",
                    self.index + 1
                ));
                self.needs.extend(position.filter(|number| *number <= self.index));
                Some(*near + 1)
            }
            _ => position,
        }
    }

    fn has_no_own_numbers(&self) -> bool {
        let numbers =
            self.wishes.iter().filter_map(|wish| wish.number.as_ref().filter(|number| !number.contains('.')));
        distinct(numbers).len() < self.wishes.len()
    }
}

/// "1 (the schema), 2 (the API)" names two steps.
fn without_remarks(clause: &str) -> String {
    let mut depth = 0_usize;
    let is_outside = |character: &char| {
        depth += usize::from(*character == '(');
        let is_outside = depth == 0;
        depth = depth.saturating_sub(usize::from(*character == ')'));
        is_outside
    };
    clause.chars().filter(is_outside).collect()
}

fn warn_of_shared_files(steps: &[Step], warnings: &mut Vec<Warning>) {
    let promises: Vec<_> = steps.iter().map(Step::promises).collect();
    for (index, (step, own)) in
        steps.iter().zip(&promises).enumerate().filter(|(_, (_, own))| !own.is_empty())
    {
        let mut awaited = vec![false; index + 1];
        let mut shared = None;
        for (earlier, (other, theirs)) in steps.iter().zip(&promises).enumerate().take(index + 1).rev() {
            if earlier == index || awaited.get(earlier + 1) == Some(&true) {
                for need in &other.needs {
                    awaited.get_mut(*need).into_iter().for_each(|flag| *flag = true);
                }
            } else if let Some(file) = own.iter().find(|file| theirs.iter().any(|their| their.overlaps(file)))
            {
                shared = Some((earlier + 1, file.path()));
                break;
            }
        }
        warnings.extend(shared.map(|(earlier, file)| {
            let text = format!(
                "steps {earlier} and {} both promise {file}, so they will not run together",
                index + 1
            );
            Warning::at(*step.lines.start(), text)
        }));
    }
}
