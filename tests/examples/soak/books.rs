//! Holds a session's log against what people were told, and against what really ran.

use std::collections::HashMap;
use std::fmt;

use countersign_store::event::{Entry, Event, QuestionEvent, ReviewEvent, RunEvent, SessionEvent, TurnEvent};
use countersign_store::session::Action;

/// What a command that succeeded must have left in the log.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    /// A prompt, a message, a comment or a plan's title.
    Wrote(String),
    /// By whom, and which revision.
    Approved(String, String),
    /// Which question, and how.
    Answered(String, String),
}

#[derive(Default)]
pub struct Totals {
    pub kills: u32,
    /// The kills that found a command running.
    pub commands_cut: u32,
    acknowledged: usize,
    runs: usize,
    interruptions: usize,
}

impl fmt::Display for Totals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kills, commands_cut, acknowledged, runs, interruptions } = self;
        write!(
            f,
            "{kills} kills, {commands_cut} with a shell command running; {acknowledged} acknowledged, "
        )?;
        write!(f, "{runs} runs, {interruptions} steps interrupted; nothing lost, repeated or left running")
    }
}

/// `tally` has a line for each time that a command began.
pub fn check<'a>(log: &str, acknowledged: impl Iterator<Item = &'a Deed>, tally: &str, totals: &mut Totals) {
    let entries: Vec<Entry> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(entries.iter().zip(1..).all(|(entry, seq)| entry.seq.0 == seq), "the log has a gap:\n{log}");
    let mut logged = HashMap::new();
    entries.iter().filter_map(deed).for_each(|deed| *logged.entry(deed).or_insert(0) += 1);
    for deed in acknowledged {
        assert_eq!(logged.get(deed), Some(&1), "{deed:?} is not in the log once:\n{log}");
        totals.acknowledged += 1;
    }
    let times = |mark: &str| tally.lines().filter(|line| *line == mark).count();
    for (step, Leave { least, most }) in leave_to_run(&entries, totals) {
        assert!((least..=most).contains(&times(&step)), "{step} ran {} times:\n{log}", times(&step));
    }
    let repeated = tally.lines().find(|mark| mark.starts_with("call") && times(mark) > 1);
    assert_eq!(repeated, None, "a call of the agent's ran twice:\n{log}");
}

fn deed(entry: &Entry) -> Option<Deed> {
    Some(match &entry.event {
        Event::Session(SessionEvent::Said { text })
        | Event::Turn(TurnEvent::Prompted { text })
        | Event::Run(RunEvent::RunNoted { text, .. }) => Deed::Wrote(text.clone()),
        Event::Review(ReviewEvent::Commented { comment }) => Deed::Wrote(comment.text.clone()),
        Event::Review(ReviewEvent::PlanProposed(proposal)) => Deed::Wrote(proposal.plan.title.clone()),
        Event::Review(ReviewEvent::ApprovalGiven { revision, .. }) => {
            Deed::Approved(entry.by.as_ref()?.to_string(), revision.to_string())
        }
        Event::Question(QuestionEvent::Answered { question, action, .. }) => {
            Deed::Answered(question.to_string(), action.to_string())
        }
        _ => return None,
    })
}

/// How often a step's command may have begun.
#[derive(Default)]
struct Leave {
    least: usize,
    most: usize,
}

/// Never without an approval; then once, and once more for each retry that a person asked for.
fn leave_to_run(entries: &[Entry], totals: &mut Totals) -> HashMap<String, Leave> {
    let (mut leave, mut titles) = (HashMap::<String, Leave>::new(), Vec::new());
    let mut asked = false;
    for entry in entries {
        match &entry.event {
            Event::Question(QuestionEvent::Answered { action, .. }) => asked = *action == Action::Retry,
            Event::Review(ReviewEvent::PlanProposed(proposal)) => {
                let commands = proposal.plan.steps.iter().filter(|step| step.run.is_some());
                titles = commands.map(|step| step.title.clone()).collect();
                leave.extend(titles.iter().map(|title| (title.clone(), Leave::default())));
            }
            Event::Review(ReviewEvent::PlanApproved { .. }) => {
                titles.iter().for_each(|title| leave.get_mut(title).unwrap().most = 1);
                totals.runs += 1;
            }
            Event::Run(RunEvent::StepRetried { step }) if std::mem::take(&mut asked) => {
                if let Some(title) = titles.get(step.0 as usize - 1) {
                    leave.get_mut(title).unwrap().most += 1;
                }
            }
            Event::Run(RunEvent::StepEnded { title, failure: None, .. }) => {
                leave.entry(title.clone()).and_modify(|leave| leave.least = 1);
            }
            Event::Run(RunEvent::StepInterrupted { .. }) => totals.interruptions += 1,
            _ => {}
        }
    }
    leave
}
