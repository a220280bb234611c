//! The ledger of changed files, and the diff of each.

use crate::room::Activity;
use crate::screen::{Effect, Effects, Scene, Screen};
use crate::terminal::{Frame, Input};

pub struct ChangesScreen;

impl ChangesScreen {
    pub fn new(_scene: &Scene) -> Self {
        Self
    }
}

impl Screen for ChangesScreen {
    fn input(&mut self, _input: Input, _scene: &Scene, effects: &mut Effects) {
        effects.push(Effect::Close);
    }

    fn draw(&mut self, _scene: &Scene) -> Frame {
        Frame::default()
    }

    fn activity(&self) -> Activity {
        Activity::ReadingChanges
    }
}
