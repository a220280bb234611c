//! The rules that need no person also hold in sessions that nobody has open.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::Actor;
use countersign_store::session::{Summary, Waiting};
use jiff::Timestamp;

use crate::config::Settings;
use crate::hub::Hub;

const SWEEP: Duration = Duration::from_secs(5);

impl Hub {
    /// With no expiry configured, this sleeps.
    pub async fn expire_reviews(self: Arc<Self>) {
        let mut settings = self.settings.subscribe();
        while let Ok(settings) = settings.wait_for(|it| has_expiry(it)).await.map(|it| it.clone()) {
            self.apply_rules(|summary| {
                let Some(Waiting::Review { since, .. }) = summary.waiting.last() else { return false };
                settings.policy(&summary.path).review.expiry(*since).is_some_and(|at| at <= Timestamp::now())
            })
            .await;
            tokio::time::sleep(SWEEP).await;
        }
    }

    /// Now, and whenever the rules or the people change: a run whose approvals fall short returns to review.
    pub async fn recount_held_runs(self: Arc<Self>) {
        let (mut settings, mut roster) = (self.settings.subscribe(), self.roster.subscribe());
        loop {
            self.apply_rules(|summary| matches!(summary.waiting.last(), Some(Waiting::HeldRun { .. }))).await;
            tokio::select! {
                Ok(()) = settings.changed() => {}
                Ok(()) = roster.changed() => {}
                else => return,
            }
        }
    }

    /// Every decision ends by applying them, even an empty one.
    async fn apply_rules(self: &Arc<Self>, which: impl Fn(&Summary) -> bool) {
        for (id, _) in self.sessions.matching(which) {
            if let Ok(live) = self.session_by_id(id).await {
                _ = live.decide(&Actor::console(), |_, _| Ok(())).await;
            }
        }
    }
}

fn has_expiry(settings: &Settings) -> bool {
    let mut rules = settings.sites.iter().map(|site| site.review).chain([settings.config.review]);
    rules.any(|rules| rules.expire_minutes.is_some())
}
