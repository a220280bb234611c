//! Reviews that nobody has open must expire too.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::Actor;
use countersign_store::session::Waiting;
use jiff::Timestamp;

use crate::config::Settings;
use crate::hub::Hub;

const SWEEP: Duration = Duration::from_secs(5);

impl Hub {
    /// With no expiry configured, this sleeps.
    pub async fn expire_reviews(self: Arc<Self>) {
        let mut settings = self.settings.subscribe();
        while let Ok(settings) = settings.wait_for(|it| has_expiry(it)).await.map(|it| it.clone()) {
            let overdue = self.sessions.matching(|summary| {
                let Some(Waiting::Review { since, .. }) = summary.waiting.last() else { return false };
                settings.policy(&summary.path).review.expiry(*since).is_some_and(|at| at <= Timestamp::now())
            });
            for (id, _) in overdue {
                if let Ok(live) = self.session_by_id(id).await {
                    // Every decision ends by applying the rules that need no person, expiry among them.
                    _ = live.decide(&Actor::console(), |_, _| Ok(())).await;
                }
            }
            tokio::time::sleep(SWEEP).await;
        }
    }
}

fn has_expiry(settings: &Settings) -> bool {
    let mut rules = settings.sites.iter().map(|site| site.review).chain([settings.config.review]);
    rules.any(|rules| rules.expire_minutes.is_some())
}
