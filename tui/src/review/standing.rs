//! Which revision this is, where its review stands, and what one person can do about it.

use countersign_store::session::{PlanStatus, Revision, ThreadId};
use countersign_store::text::list;
use ratatui_core::text::{Line, Span};

use super::answer::{Answer, Decision, agreeing};
use super::page::{dotted, muted};
use crate::pager::Sheet;
use crate::room::Presence;
use crate::screen::Scene;
use crate::text::{justify, line_width};
use crate::theme;

/// A screen with fewer columns gets fewer words.
const NARROW: usize = 60;

pub(super) fn header(revision: &Revision, scene: &Scene, sheet: &mut Sheet) {
    let width = sheet.width();
    let title = Line::from(Span::styled(revision.title.clone(), theme::STRONG));
    let room = width.saturating_sub(line_width(&title) + 2).max(width / 3);
    sheet.head(&justify(&title, &Presence::line(scene.present, &scene.me.name, scene.palette, room), width));
    let narrow = scene.size.width < NARROW;
    let authors =
        (!narrow && !revision.authors.is_empty()).then(|| format!("by {}", list(&revision.authors)));
    let facts = [
        format!("{} {}", if narrow { "rev" } else { "revision" }, revision.number),
        format!("{:.8}", revision.hash),
    ];
    sheet.head(&justify(
        &dotted(facts.into_iter().chain(authors).map(muted)),
        &tally(revision, scene),
        width,
    ));
}

/// "1 of 2 approvals: bob".
fn tally(revision: &Revision, scene: &Scene) -> Line<'static> {
    let tally = scene.facts.tally(revision);
    let given = if revision.status == PlanStatus::Approved { &revision.decided_by } else { &tally.by };
    let names = if given.is_empty() { String::new() } else { format!(": {}", list(given)) };
    match revision.status {
        PlanStatus::Pending => Span::raw(format!("{tally}{names}")),
        PlanStatus::Approved => Span::styled(format!("approved{names}"), theme::GOOD),
        PlanStatus::ChangesRequested => Span::styled("sent back", theme::WARN),
        status => muted(status.to_string()),
    }
    .into()
}

pub(super) fn standing(revision: &Revision, scene: &Scene) -> Line<'static> {
    match (revision.status, Answer::AGREE.obstacle(revision, scene)) {
        (PlanStatus::Pending, None) if scene.facts.tally(revision).lack.is_none() => {
            Line::styled("Its approvals are now enough. Agree to confirm.", theme::STRONG)
        }
        (PlanStatus::Pending, None) if scene.size.width < NARROW => {
            Line::styled("What would you like to do?", theme::STRONG)
        }
        (PlanStatus::Pending, None) => {
            Line::styled("Plan complete. What would you like to do?", theme::STRONG)
        }
        (PlanStatus::Pending, Some(obstacle)) => Line::raw(format!("{obstacle}.")),
        _ => Line::raw(format!("{}.", outcome(revision, scene))),
    }
}

/// Who decided what, and what has come of it.
pub(super) fn outcome(revision: &Revision, scene: &Scene) -> String {
    let session = scene.session;
    let revising = session.thread(ThreadId::Main).is_some_and(|main| main.busy() && !main.discussing);
    let sequel = match session.run().filter(|run| run.revision == revision.number) {
        None if revising && revision.status == PlanStatus::ChangesRequested => {
            ", and the agent is revising it"
        }
        None => "",
        Some(_) if Answer::Decide(Decision::StartRun).obstacle(revision, scene).is_none() => {
            ", and its run is held: start it under m"
        }
        Some(_) if session.held_run().is_some() => ", and its run is held",
        Some(run) if run.finished() => ", and its run has ended",
        Some(_) if !session.questions.open.is_empty() => ", and its run waits for an answer",
        Some(_) => ", and it is running",
    };
    revision.verdict() + sequel
}

/// The main answers that are open to this person, in fewer words on a narrow screen.
/// `watch` is the key that leads to the run, if there is one to see.
pub(super) fn choices(
    revision: &Revision,
    watch: Option<&'static str>,
    scene: &Scene,
    width: usize,
) -> Line<'static> {
    let watch = watch.map(|key| (None, key, ["Watch the run"; 2]));
    let all = [
        (Some(Answer::AGREE), "a", [agreeing(revision, scene), "Agree"]),
        (Some(Answer::AddContext), "x", ["Add context", "Context"]),
        (Some(Answer::SKIP), "s", ["Skip for now", "Skip"]),
        (None, "m", ["More…", "More"]),
    ];
    let line = |length: usize, gap: &str| {
        let open = watch
            .iter()
            .chain(&all)
            .filter(|(answer, ..)| answer.is_none_or(|each| each.obstacle(revision, scene).is_none()));
        let spans = open.flat_map(|(_, key, labels)| {
            [
                Span::raw(gap.to_owned()),
                Span::styled(*key, theme::PLAN.bold()),
                Span::raw(format!(" {}", labels[length])),
            ]
        });
        spans.skip(1).collect::<Line>()
    };
    Some(line(0, "     ")).filter(|long| line_width(long) <= width).unwrap_or_else(|| line(1, "  "))
}
