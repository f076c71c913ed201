//! Keys that have come too early.
//!
//! A slow frame gets all input since the one before. A key or a click among it may open a dialog or give a field the focus,
//! and what was typed after that is meant for the field. So it waits here until the field is ready.

use std::collections::VecDeque;

use egui::{Event, Key};

/// A field that is left keeps the keyboard for a frame, and a dialog that then closes keeps it for another.
const FRAMES_TO_LEAVE_FIELD: u8 = 3;

#[derive(Default)]
pub struct Backlog {
    events: VecDeque<Event>,
    frames_to_hold: u8,
}

fn is_typed(event: &Event) -> bool {
    matches!(event, Event::Key { pressed: true, .. } | Event::Text(_) | Event::Paste(_))
}

impl Backlog {
    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && self.frames_to_hold == 0
    }

    /// Leaves in `events` those that this frame can take, in order. `awaits_field`: one is about to get the focus.
    pub fn admit(&mut self, events: &mut Vec<Event>, is_typing: bool, awaits_field: bool) {
        self.events.extend(events.drain(..));
        let mut is_unsure = self.frames_to_hold > 0 || awaits_field;
        self.frames_to_hold = self.frames_to_hold.saturating_sub(1);
        while let Some(event) = self.events.pop_front_if(|event| !(is_unsure && is_typed(event))) {
            let is_key = matches!(event, Event::Key { pressed: true, .. });
            match event {
                Event::Key { key: Key::Enter | Key::Escape | Key::Tab, pressed: true, .. } if is_typing => {
                    is_unsure = true;
                    self.frames_to_hold = FRAMES_TO_LEAVE_FIELD;
                }
                Event::Key { pressed: true, repeat: false, .. } => is_unsure |= !is_typing,
                Event::PointerButton { .. } => is_unsure = true,
                _ => {}
            }
            events.push(event);
            // A key's letter goes with it.
            events.extend(self.events.pop_front_if(|next| is_key && matches!(next, Event::Text(_))));
        }
    }
}
