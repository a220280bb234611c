//! The ways to look at a plan.

use countersign_store::plan::Plan;
use countersign_store::session::Review;
use ratatui::text::{Line, Span};

use super::page::muted;
use crate::text::line_width;
use crate::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Tab {
    Summary,
    Steps,
    Diagrams,
    Risks,
    Full,
    Changes,
    Comments,
    Discussion,
}

impl Tab {
    /// Those that have something to show.
    pub fn all(plan: &Plan, review: &Review) -> Vec<Self> {
        let lists = [&plan.goals, &plan.decisions, &plan.considerations];
        let has_summary = !plan.summary.is_empty() || !plan.questions.is_empty();
        let has_risks = !plan.risks.is_empty() || !plan.rollback.is_empty() || !plan.verification.is_empty();
        let tabs = [
            (Self::Summary, has_summary || lists.iter().any(|list| !list.is_empty())),
            (Self::Steps, !plan.steps.is_empty()),
            (Self::Diagrams, !plan.diagrams.is_empty() || !plan.dropped.is_empty()),
            (Self::Risks, has_risks),
            (Self::Full, true),
            (Self::Changes, review.revisions.len() > 1),
            (Self::Comments, !review.comments.is_empty()),
            (Self::Discussion, !review.discussion.is_empty()),
        ];
        tabs.into_iter().filter_map(|(tab, filled)| filled.then_some(tab)).collect()
    }

    /// The tabs with this one marked. On a narrow screen, the ones furthest from it give way.
    pub fn bar(self, mut tabs: &[Self], review: &Review, width: usize) -> Line<'static> {
        let (mut before, mut after) = ("", "");
        loop {
            let names = tabs.iter().map(|tab| tab.label(*tab == self, review));
            let line = [muted(before)].into_iter().chain(names).chain([muted(after)]).collect();
            let place = tabs.iter().position(|tab| *tab == self).unwrap_or(0);
            match tabs {
                [_, rest @ ..] if line_width(&line) > width && place * 2 >= tabs.len() => {
                    (tabs, before) = (rest, "‹")
                }
                [rest @ .., last] if line_width(&line) > width && *last != self => {
                    (tabs, after) = (rest, "›")
                }
                _ => return line,
            }
        }
    }

    fn label(self, open: bool, review: &Review) -> Span<'static> {
        let threads = review.open_comments().filter(|comment| comment.parent.is_none()).count();
        let name = match self {
            Self::Summary => "Summary",
            Self::Steps => "Steps",
            Self::Diagrams => "Diagrams",
            Self::Risks => "Risks",
            Self::Full => "Full plan",
            Self::Changes => "Changes",
            Self::Comments if threads > 0 => &format!("Comments {threads}"),
            Self::Comments => "Comments",
            Self::Discussion => "Discussion",
        };
        if open { Span::styled(format!("[{name}]"), theme::PLAN.bold()) } else { muted(format!(" {name} ")) }
    }
}
