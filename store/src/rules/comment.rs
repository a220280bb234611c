//! Rules for comments on a plan.

use super::{Decision, need_room, some_words};
use crate::event::ReviewEvent;
use crate::session::{Comment, Lines};
use crate::text::count;
use crate::{Actor, CommentId, Refusal, RevisionNumber};

impl Decision<'_> {
    pub fn comment(
        &mut self,
        actor: &Actor,
        number: RevisionNumber,
        lines: Option<Lines>,
        text: &str,
    ) -> Result<CommentId, Refusal> {
        let text = some_words(text)?;
        self.known(number)?;
        if let Err(refusal) = self.shown(number) {
            let place = lines.map(|lines| format!("{lines} of ")).unwrap_or_default();
            return Err(self.keep_as_comment(
                actor,
                format!("(on {place}revision {number}) {text}"),
                refusal,
            ));
        }
        let plan = self.session.review.plan.as_ref().map(|plan| plan.text.as_str()).unwrap_or_default();
        let past_the_end =
            || Refusal::failed(format!("revision {number} has only {}", count(plan.lines().count(), "line")));
        let quote =
            lines.map(|lines| lines.of(plan).ok_or_else(past_the_end)).transpose()?.unwrap_or_default();
        self.add_comment(actor, Comment { lines, quote, ..self.new_comment(actor, text) })
    }

    /// A reply reopens its thread. One to a comment that stayed on an earlier revision quotes it instead.
    pub fn reply(&mut self, actor: &Actor, to: CommentId, text: &str) -> Result<CommentId, Refusal> {
        let reply = self.new_comment(actor, some_words(text)?);
        let to = self.known_comment(to)?.clone();
        if to.revision != reply.revision {
            return self.add_comment(actor, Comment { quote: to.text, ..reply });
        }
        self.need_room_for(&reply)?;
        self.resolve(actor, to.id, false)?;
        self.add_comment(actor, Comment { parent: Some(to.root()), lines: to.lines, ..reply })
    }

    pub fn resolve(&mut self, actor: &Actor, id: CommentId, resolved: bool) -> Result<(), Refusal> {
        let comment = self.known_comment(id)?;
        if comment.resolved != resolved {
            self.did(actor, ReviewEvent::CommentResolved { comment: comment.root(), resolved });
        }
        Ok(())
    }

    /// Keeps the words of someone who lost a race, and adds that to what they are told.
    pub(super) fn keep_as_comment(&mut self, actor: &Actor, text: String, refusal: Refusal) -> Refusal {
        if text.is_empty() {
            return refusal;
        }
        let same = |comment: &&Comment| comment.by == actor.name && comment.text == text;
        let id = self.session.review.open_comments().find(same).map(|comment| comment.id);
        let fate = match id.map_or_else(|| self.add_comment(actor, self.new_comment(actor, text)), Ok) {
            Ok(id) => format!("your text is kept as comment {id}"),
            Err(full) => format!("your text is not kept, as {full}"),
        };
        Refusal::new(refusal.kind, format!("{refusal}; {fate}"))
    }

    fn known_comment(&self, id: CommentId) -> Result<&Comment, Refusal> {
        let name = &self.session.name;
        let unknown =
            || Refusal::failed(format!("there is no comment {id} on this plan; see `plan comments {name}`"));
        self.session.review.comment(id).ok_or_else(unknown)
    }

    fn new_comment(&self, actor: &Actor, text: String) -> Comment {
        let review = &self.session.review;
        Comment {
            id: review.last_comment.next(),
            revision: review.latest().map(|latest| latest.number).unwrap_or_default(),
            by: actor.name.clone(),
            lines: None,
            quote: String::new(),
            text,
            parent: None,
            resolved: false,
            sent: false,
        }
    }

    fn add_comment(&mut self, actor: &Actor, comment: Comment) -> Result<CommentId, Refusal> {
        self.need_room_for(&comment)?;
        let id = comment.id;
        self.did(actor, ReviewEvent::Commented { comment });
        Ok(id)
    }

    fn need_room_for(&self, new: &Comment) -> Result<(), Refusal> {
        let others = self.session.review.comments.iter().filter(|other| other.revision == new.revision);
        let sizes = others.map(|other| &**other).chain([new]).map(|each| each.text.len() + each.quote.len());
        need_room(sizes, "a revision's comments", "send them with `plan context`, and revise")
    }
}
