//! From keys to commands.

use anyhow::Result;
use egui::{Context, Event, Key, Popup};
use scree::glam::DVec3;

use super::Editor;
use crate::viewer::core::bindings::{Chord, Section};
use crate::viewer::core::command::Command::{self, *};
use crate::viewer::core::mode::Mode;

/// Reaches a second, without Shift and with it.
const FLIGHT_SPEEDS: [f64; 2] = [0.6, 2.4];

/// Right, up and forward.
fn flight_direction(command: Command) -> Option<DVec3> {
    Some(match command {
        FlyRight => DVec3::X,
        FlyLeft => DVec3::NEG_X,
        FlyUp => DVec3::Y,
        FlyDown => DVec3::NEG_Y,
        FlyForward => DVec3::Z,
        FlyBack => DVec3::NEG_Z,
        _ => return None,
    })
}

impl Editor {
    pub fn read_keys(&mut self, context: &Context) -> Result<()> {
        if self.dialog.is_some() || self.was_typing || Popup::is_any_open(context) {
            self.flight.clear();
            return Ok(());
        }
        for event in context.input(|input| input.events.clone()) {
            if let Event::Key { key, modifiers, pressed: true, repeat, .. } = event
                && let Some(chord) = Chord::new(key, modifiers)
                && self.press(chord, repeat)?
            {
                // So that it does not also press a button that has the focus, or answer the dialog that it opened.
                context.input_mut(|input| input.consume_key(modifiers, key));
            }
        }
        if let Some(direction) = self.flight.iter().map(|(_, direction)| *direction).sum::<DVec3>().try_normalize() {
            let is_fast = context.input(|input| input.modifiers.shift);
            let step = direction * self.time_step * FLIGHT_SPEEDS[usize::from(is_fast)];
            self.shown().1.fly(step);
            context.request_repaint();
        }
        // Afterwards, so that a tap within one frame still moves.
        self.flight.retain(|&(key, _)| context.input(|input| input.key_down(key)));
        Ok(())
    }

    /// Tells whether the key has a meaning.
    fn press(&mut self, chord: Chord, is_repeat: bool) -> Result<bool> {
        if let Some(command) = self.panels.help.rebinding.take() {
            if chord.key != Key::Escape {
                self.bindings.rebind(&self.config.bindings_file(), command, chord)?;
            }
            return Ok(true);
        }
        let section = match self.mode {
            Mode::Select | Mode::Measure | Mode::Section | Mode::Sun => Section::Viewer,
            Mode::Modelling => Section::Modelling,
            Mode::Foliage | Mode::Sculpt => Section::Foliage,
        };
        let command = self.bindings.command(section, chord);
        let flown = command.or_else(|| self.bindings.command(section, Chord { shift: false, ..chord }));
        match (flown.and_then(flight_direction), command) {
            (Some(direction), _) => self.flight.extend((!is_repeat).then_some((chord.key, direction))),
            (_, Some(command)) if !is_repeat || matches!(command, Undo | Redo | SmallerBrush | LargerBrush) => {
                self.run(command)
            }
            (_, command) => return Ok(command.is_some()),
        }
        Ok(true)
    }
}
