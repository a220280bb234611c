//! The screens that lie over a session, and carrying out what they ask for.

use countersign_store::Role;

use super::{Visit, scene};
use crate::app::{Errand, Errands, Outlook, Ticket};
use crate::aside;
use crate::screen::{Effect, Effects, Scene, Screen};
use crate::terminal::{Frame, Size, signal};

pub(super) struct Layer {
    /// All that it asks for carries this.
    pub ticket: Ticket,
    kind: Kind,
    pub screen: Box<dyn Screen>,
    /// Kept until it has something new to show, which of streamed text only a discussion's answer is.
    pub frame: Option<(MadeFor, Frame)>,
}

/// The screen's size, its person's role, and the length of the answer that is streaming.
type MadeFor = (Size, Role, Option<usize>);

/// Says which parked screen to reopen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Review,
    Changes,
    Other,
}

impl Visit {
    pub(super) fn open(
        &mut self,
        kind: Kind,
        new: impl FnOnce(&Scene) -> Box<dyn Screen>,
        outlook: &Outlook,
        errands: &mut Errands,
    ) {
        let mut parked = self.notepad.parked.extract_if(.., |layer| layer.kind == kind).next();
        parked.iter_mut().for_each(|layer| layer.screen.reopen());
        let screen =
            parked.map_or_else(|| new(&scene(&self.snapshot, self.bookmark, outlook)), |it| it.screen);
        self.lay_over(kind, screen, outlook, errands);
    }

    fn lay_over(&mut self, kind: Kind, screen: Box<dyn Screen>, outlook: &Outlook, errands: &mut Errands) {
        let ticket = errands.ticket();
        self.layers.push(Layer { ticket, kind, screen, frame: None });
        self.on_layer(ticket, outlook, errands, |screen, scene, effects| screen.refresh(scene, effects));
    }

    pub(super) fn refresh_layers(&mut self, outlook: &Outlook, errands: &mut Errands) {
        for ticket in self.layers.iter().map(|layer| layer.ticket).collect::<Vec<_>>() {
            self.on_layer(ticket, outlook, errands, |screen, scene, effects| screen.refresh(scene, effects));
        }
    }

    /// A parked screen still hears its replies.
    pub(super) fn on_layer(
        &mut self,
        ticket: Ticket,
        outlook: &Outlook,
        errands: &mut Errands,
        action: impl FnOnce(&mut dyn Screen, &Scene, &mut Effects),
    ) {
        let mut layers = self.layers.iter_mut().chain(&mut self.notepad.parked);
        let Some(layer) = layers.find(|layer| layer.ticket == ticket) else { return };
        let mut effects = Effects::default();
        layer.frame = None;
        aside(|| action(layer.screen.as_mut(), &scene(&self.snapshot, self.bookmark, outlook), &mut effects));
        self.notepad.parked.retain(|layer| layer.screen.holds_text());
        for effect in effects.0 {
            match effect {
                Effect::Ask(request) => errands.push(Errand::Ask(ticket, request)),
                Effect::Copy(text) => errands.push(Errand::Signal(signal::copy(&text))),
                Effect::MarkRead(revision) => self.bookmark.revision = self.bookmark.revision.max(revision),
                Effect::Open(screen) => self.lay_over(Kind::Other, screen, outlook, errands),
                Effect::Tell(text) => self.tell(&text),
                Effect::Close => {
                    let closed = self.layers.extract_if(.., |layer| layer.ticket == ticket).next();
                    closed.into_iter().for_each(|layer| self.park(layer));
                }
            }
        }
    }

    pub(super) fn park(&mut self, layer: Layer) {
        if layer.kind != Kind::Other && layer.screen.holds_text() {
            self.notepad.parked.push(layer);
        }
    }
}
