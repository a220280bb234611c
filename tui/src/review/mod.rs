//! The review of a session's plan.

use crate::room::Activity;
use crate::screen::{Effect, Effects, Scene, Screen};
use crate::terminal::{Frame, Input};

pub struct ReviewScreen;

/// What the review is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opening {
    Read,
    /// In the editor, to tweak the plan and then run it.
    Edit,
}

impl ReviewScreen {
    pub fn new(_scene: &Scene, _opening: Opening) -> Self {
        Self
    }
}

impl Screen for ReviewScreen {
    fn input(&mut self, _input: Input, _scene: &Scene, effects: &mut Effects) {
        effects.push(Effect::Close);
    }

    fn draw(&mut self, _scene: &Scene) -> Frame {
        Frame::default()
    }

    fn activity(&self) -> Activity {
        Activity::ReadingPlan
    }
}
