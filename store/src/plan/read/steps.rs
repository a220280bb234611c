//! Finds the phases and steps in a section, whether they are items or headings.

use super::block::Node;
use super::fields::Fields;
use super::needs::{self, Wish};
use super::phrase::Phrase;
use super::shape::{has_fields, has_listed_steps, is_phase, noun, own_of_last, step_test};
use super::vocabulary::{self, Field, Noun};
use super::{shortened, unnumbered};
use crate::plan::{Badge, Lines, PATH_LIMIT, Phase, PlanError, STEP_LIMIT, Step, Warning};
use crate::risk::{self, Risk};
use crate::text::distinct;

pub struct Steps<'a> {
    lines: Vec<&'a str>,
    pub phases: Vec<Phase>,
    pub steps: Vec<Step>,
    wishes: Vec<Wish>,
    pub warnings: Vec<Warning>,
}

impl<'a> Steps<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            lines: text.lines().collect(),
            phases: Vec::new(),
            steps: Vec::new(),
            wishes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The limits come first, as each step and each path is compared with every other.
    pub fn finish(mut self) -> Result<Self, PlanError> {
        match (self.steps.len(), self.steps.iter().map(|step| step.files.len()).sum()) {
            (steps, _) if steps > STEP_LIMIT => return Err(PlanError::TooManySteps(steps)),
            (_, paths) if paths > PATH_LIMIT => return Err(PlanError::TooManyPaths(paths)),
            _ => needs::resolve(&mut self.steps, &self.wishes, &mut self.warnings),
        }
        Ok(self)
    }

    /// Reads `nodes` as steps of `phase`, and returns those that belong to no step.
    pub fn read<'n>(&mut self, nodes: &[Node<'n>], phase: Option<usize>) -> Vec<Node<'n>> {
        let (items, headings) =
            nodes.split_at(nodes.iter().take_while(|node| !node.head.is_heading()).count());
        let is_preface =
            headings.iter().any(|node| noun(*node).is_some()) && !items.iter().any(|node| has_fields(*node));
        let mut spare = if is_preface { items.to_vec() } else { self.read_items(items, phase) };
        for &heading in headings {
            if phase.is_some() && heading.head.field().is_some() && !has_listed_steps(heading) {
                spare.push(heading);
            } else if !is_phase(heading) {
                self.step(heading, &[], phase);
            } else if phase.is_some() {
                spare.extend(self.read(&heading.children(), phase));
            } else {
                self.phase(heading);
            }
        }
        spare
    }

    fn read_items<'n>(&mut self, items: &[Node<'n>], phase: Option<usize>) -> Vec<Node<'n>> {
        let starts_step = step_test(items);
        let mut groups = items.chunk_by(|_, next| !starts_step(*next)).peekable();
        let mut spare = groups
            .next_if(|group| !group.first().is_some_and(|first| starts_step(*first)))
            .unwrap_or_default()
            .to_vec();
        let mut has_counted = false;
        while let Some((&head, loose)) = groups.next().and_then(<[_]>::split_first) {
            let is_last = groups.peek().is_none();
            let number = head.head.number();
            if number == Some("1") && std::mem::take(&mut has_counted) {
                self.warnings.push(Warning::at(
                    head.head.line(),
                    "the numbers start again here, but these are steps too",
                ));
            }
            has_counted |= !matches!(number, None | Some("0" | "1"));
            let owned = if is_last { own_of_last(head, loose, phase.is_some()) } else { loose.len() };
            let (own, others) = loose.split_at(owned);
            let is_group = noun(head) == Some(Noun::Phase)
                && phase.is_none()
                && head.children().iter().any(|node| node.head.is_numbered());
            if is_group {
                self.phase(head)
            } else {
                self.step(head, own, phase)
            }
            spare.extend(if is_group { loose } else { others });
        }
        spare
    }

    fn phase(&mut self, heading: Node<'_>) {
        let index = self.phases.len();
        let title = unnumbered(heading.head.phrase()).text.trim_end_matches(':');
        let title = if title.is_empty() { heading.head.phrase().text } else { title };
        self.phases.push(Phase { title: title.to_owned(), ..Phase::default() });
        let spare = self.read(&heading.children(), Some(index));
        if self.steps.last().is_none_or(|step| step.phase != index) {
            self.phases.pop();
            return self.step(heading, &[], None);
        }
        let mut fields = Fields::default();
        fields.read(&spare, &mut self.warnings);
        if !fields.files.is_empty()
            || !fields.after.is_empty()
            || !needs::take_clause(heading.head.phrase()).1.is_empty()
        {
            self.warnings.push(Warning::at(
                heading.head.line(),
                "Files and (after …) count on a step, not on a phase",
            ));
        }
        if let Some(phase) = self.phases.get_mut(index) {
            (phase.goal, phase.checks) = (fields.prose.join(" "), fields.checks);
        }
    }

    fn step(&mut self, node: Node<'_>, loose: &[Node<'_>], phase: Option<usize>) {
        let (line, written) = (node.head.line(), node.head.phrase());
        let (words, after) = needs::take_clause(unnumbered(written));
        let (title, summary) = title_and_summary(words.phrase());
        let mut fields = Fields::default();
        let below = [node.children(), loose.to_vec()].concat();
        let inline =
            |phrase| vocabulary::field(phrase).filter(|(field, value)| is_inline_field(*field, *value));
        let own_field = inline(words.phrase());
        if let Some((field, value)) = own_field.or_else(|| inline(summary)) {
            fields.take(field, value, &[], line, &mut self.warnings);
        }
        for block in below
            .iter()
            .map(|node| node.head)
            .filter(|block| block.field().is_none() || block.phrase().text.ends_with(')'))
        {
            fields.after.extend(needs::take_clause(block.phrase()).1);
        }

        fields.read(&below, &mut self.warnings);

        let lines = line..=*loose.last().unwrap_or(&node).lines().end();
        let detail = self.source(&lines);
        if title.text.starts_with("~~")
            || detail.split_whitespace().nth(1).is_some_and(|mark| mark.eq_ignore_ascii_case("[x]"))
        {
            self.warnings
                .push(Warning::at(line, "this step is marked as done or struck out, but it will run"));
        }
        let title = match own_field {
            Some(_) => shortened(words.phrase().text),
            None if title.is_empty() && written.is_empty() => format!("Step {}", self.steps.len() + 1),
            None => shortened(if title.is_empty() { written.text } else { title.text }),
        };
        let phase = phase.unwrap_or_else(|| {
            self.phases.push(Phase { title: title.clone(), implicit: true, ..Phase::default() });
            self.phases.len() - 1
        });
        let number = node.head.number().map(str::to_owned);
        let run = fields.run();
        if run.is_some() && fields.has_instructions {
            self.warnings.push(Warning::at(
                line,
                "only this step's Run happens; nobody follows the list or code beside it",
            ));
        }
        let by_files = fields.files.iter().map(|file| risk::of(file, false)).max();
        let summary =
            Some(summary.text).filter(|text| !text.is_empty()).or(fields.prose.first().map(String::as_str));
        self.wishes.push(Wish { number, after: [after, fields.after].concat() });
        self.steps.push(Step {
            title,
            summary: summary.unwrap_or_default().to_owned(),
            detail,
            phase,
            needs: Vec::new(),
            files: distinct(fields.files),
            run,
            checks: fields.checks,
            agent: fields.agent,
            risk: fields.risk.or(by_files).unwrap_or(Risk::Medium),
            status: Badge::New,
            lines,
        });
    }

    fn source(&self, lines: &Lines) -> String {
        let range = (*lines.start() as usize).saturating_sub(1)..self.lines.len().min(*lines.end() as usize);
        self.lines.get(range).unwrap_or_default().join("\n")
    }
}

fn title_and_summary(phrase: Phrase<'_>) -> (Phrase<'_>, Phrase<'_>) {
    let (name, rest) = phrase.named();
    let ends_sentence = |at: &usize| phrase.after(at + 1).text.starts_with(char::is_uppercase);
    match name.places(". ").find(ends_sentence).filter(|_| phrase.bold_start().is_none()) {
        Some(end) => (phrase.before(end), phrase.after(end + 1)),
        None => (name, rest),
    }
}

/// On a step's own line, "Tests: add some" and "**Run** `x` twice" are titles, not fields.
fn is_inline_field(field: Field, value: Phrase<'_>) -> bool {
    let ends_with_code = |(before, code, _): (Phrase<'_>, &str, _)| {
        before.is_empty() && (field == Field::Files || value.text.trim_end_matches('.') == code)
    };
    matches!(field, Field::Files | Field::Run) && value.around_code().is_some_and(ends_with_code)
}
