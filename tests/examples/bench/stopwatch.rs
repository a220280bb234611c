//! Timing what a person does, in milliseconds.

use std::io::Write;
use std::time::{Duration, Instant};

use countersign_tests::{Folder, Screen};
use tokio::time::sleep;

/// The gap between a fast typist's keys.
const KEY_GAP: Duration = Duration::from_millis(35);
/// What takes less than this is on the very next frame of a 60 Hz screen.
pub const FRAME: f64 = 16.0;

#[derive(Default)]
pub struct Times(Vec<f64>);

impl Times {
    pub async fn of(rounds: usize, mut round: impl AsyncFnMut(usize) -> f64) -> Self {
        let mut times = Self::default();
        for index in 0..rounds {
            times.push(round(index).await);
        }
        times
    }

    pub fn push(&mut self, time: f64) {
        self.0.insert(self.0.partition_point(|other| *other < time), time);
    }

    pub fn median(&self) -> f64 {
        self.percentile(50)
    }

    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.0.len() * percent).div_ceil(100) - 1]
    }
}

pub fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

pub async fn time(action: impl Future) -> f64 {
    let start = Instant::now();
    let _kept_past_the_stop = action.await;
    millis(start.elapsed())
}

pub async fn appears(screen: &mut Screen, text: &str) {
    screen.reaches(text, |screen| screen.terminal().contents().contains(text)).await;
}

/// A character that no generated text has, so that its arrival can be seen.
pub fn mark(number: usize) -> String {
    char::from_u32(0xac00 + u32::try_from(number % 10_000).unwrap()).unwrap().into()
}

/// Types the keys and then a mark. Its echo shows that all before it has been done.
pub async fn echo(screen: &mut Screen, keys: &str, number: usize) -> f64 {
    let mark = mark(number);
    time(async {
        screen.press(&format!("{keys}{mark}")).await;
        appears(screen, &mark).await;
    })
    .await
}

/// The echo of each key, at a typist's pace.
pub async fn typing(screen: &mut Screen, keys: usize) -> Times {
    Times::of(keys, async |key| {
        _ = tokio::time::timeout(KEY_GAP, screen.watch()).await;
        echo(screen, "", key).await
    })
    .await
}

/// Lets the last action's effects die down.
pub async fn pause() {
    sleep(KEY_GAP).await;
}

/// The least that making anything durable takes on this disk.
pub async fn disk_sync(folder: &Folder) -> f64 {
    let mut file = tempfile::tempfile_in(&folder.path).unwrap();
    let mut sync = async || file.write_all(&[1; 4096]).and_then(|()| file.sync_all()).unwrap();
    Times::of(50, async |_| time(sync()).await).await.median()
}
