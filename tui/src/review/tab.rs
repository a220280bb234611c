//! The ways to look at a plan.

use countersign_store::plan::Plan;
use countersign_store::session::Review;
use ratatui_core::text::Line;

use crate::pager::tab_bar;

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

    /// The tabs, with this one open.
    pub fn bar(self, tabs: &[Self], review: &Review, width: usize) -> Line<'static> {
        let open = tabs.iter().position(|tab| *tab == self).unwrap_or(0);
        tab_bar(&tabs.iter().map(|tab| tab.name(review)).collect::<Vec<_>>(), open, width)
    }

    fn name(self, review: &Review) -> String {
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
        name.to_owned()
    }
}
