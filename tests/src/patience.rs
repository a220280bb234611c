//! Waiting for something to happen, but not for ever.

use std::time::Duration;

/// Long enough for an overloaded machine. Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(40);
const GLANCE: Duration = Duration::from_millis(20);

/// Nothing, if it takes too long.
pub(crate) async fn patiently<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::time::timeout(PATIENCE, work).await.ok()
}

/// Looks again and again until there is something to see. Nothing, if there never is.
pub(crate) async fn poll<T>(mut look: impl AsyncFnMut() -> Option<T>) -> Option<T> {
    patiently(async {
        loop {
            match look().await {
                Some(seen) => return seen,
                None => tokio::time::sleep(GLANCE).await,
            }
        }
    })
    .await
}

/// Waits until the condition holds.
pub async fn eventually(what: &str, mut holds: impl AsyncFnMut() -> bool) {
    let held = poll(async || holds().await.then_some(())).await;
    assert!(held.is_some(), "gave up waiting until {what}");
}
