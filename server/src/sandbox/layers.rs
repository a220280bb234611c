//! Which means of confinement this machine has.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::bubblewrap::Bubblewrap;
use super::platform;

/// One means of confinement, as `doctor` shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    pub name: &'static str,
    /// What is lost and how to get it, if the layer does not work.
    pub problem: Option<String>,
}

/// The version of Landlock's interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Abi(pub i32);

#[derive(Debug)]
pub struct Layers {
    /// Landlock and seccomp count as one: neither keeps plan mode's promise alone.
    pub landlock: Result<Abi, &'static str>,
    /// Trying it takes a process, so that waits for the first command.
    pub bubblewrap: OnceLock<Result<Bubblewrap, String>>,
}

impl Layers {
    pub fn probe() -> Self {
        Self { landlock: platform::probe(), bubblewrap: OnceLock::new() }
    }

    pub fn bubblewrap(&self) -> Result<&Bubblewrap, &String> {
        self.bubblewrap.get_or_init(Bubblewrap::probe).as_ref()
    }

    pub fn describe(&self) -> Vec<Layer> {
        let unconfined = |why| format!("plan mode has no shell and every command asks: {why}");
        let unmounted = |why| {
            format!("commands that may write can damage .git and its history, and have no terminals: {why}")
        };
        vec![
            Layer { name: "Landlock and seccomp", problem: self.landlock.err().map(unconfined) },
            Layer { name: "bubblewrap", problem: self.bubblewrap().err().map(unmounted) },
        ]
    }
}
