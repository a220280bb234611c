//! What a person has sent or cleared, for the arrows to bring back.

use std::collections::VecDeque;

use countersign_store::text::MESSAGE_LIMIT;

use crate::editor::Editor;

const MOST_TEXTS: usize = 100;

#[derive(Default)]
pub(crate) struct History {
    /// The latest first.
    texts: VecDeque<String>,
    /// Which one is in the editor, and the draft that it displaced.
    visiting: Option<(usize, String)>,
}

impl History {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn remember(&mut self, text: &str) {
        let displaced = self.visiting.take().map(|(_, draft)| draft);
        for text in displaced.as_deref().into_iter().chain([text]).filter(|text| !text.trim().is_empty()) {
            self.texts.retain(|earlier| earlier != text);
            self.texts.push_front(text.to_owned());
        }
        let mut bytes = 0;
        self.texts.truncate(MOST_TEXTS);
        self.texts.retain(|text| {
            bytes += text.len();
            bytes <= 2 * MESSAGE_LIMIT
        });
    }

    pub(super) fn back(&mut self, editor: &mut Editor) {
        let index = self.visiting.as_ref().map_or(0, |(index, _)| index + 1);
        if let Some(text) = self.texts.get(index) {
            self.visiting.get_or_insert_with(|| (0, editor.text().to_owned())).0 = index;
            editor.set_text(text);
        }
    }

    pub(super) fn forward(&mut self, editor: &mut Editor) {
        let Some((index, draft)) = self.visiting.take() else { return };
        let later = index.checked_sub(1).and_then(|index| Some((index, self.texts.get(index)?)));
        editor.set_text(later.map_or(&draft, |(_, text)| text));
        self.visiting = later.map(|(index, _)| (index, draft));
    }
}
