//! A key with its modifiers.

use std::fmt;

use egui::{Key, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Chord {
    pub key: Key,
    /// Command too, on a Mac.
    pub ctrl: bool,
    pub shift: bool,
    pub alt: bool,
}

impl Chord {
    /// None for a key that is itself a modifier.
    pub fn new(key: Key, modifiers: Modifiers) -> Option<Self> {
        let is_modifier = ["Shift", "Control", "Alt", "Super"].iter().any(|name| key.name().starts_with(name));
        let Modifiers { ctrl, command, shift, alt, .. } = modifiers;
        (!is_modifier).then_some(Self { key, ctrl: ctrl || command, shift, alt })
    }

    /// Which digits and signs need Shift depends on the keyboard.
    pub fn unshifted_symbol(self) -> Option<Self> {
        let mut symbol = self.key.symbol_or_name().chars();
        let is_symbol = symbol.next().is_some_and(|first| first.is_ascii() && !first.is_alphabetic());
        is_symbol.then_some(Self { shift: false, ..self })
    }
}

impl fmt::Display for Chord {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (is_down, name) in [(self.ctrl, "Ctrl+"), (self.alt, "Alt+"), (self.shift, "Shift+")] {
            formatter.write_str(if is_down { name } else { "" })?;
        }
        formatter.write_str(self.key.name())
    }
}

/// By egui's names or Unreal's, in lower case.
pub fn key_named(name: &str) -> Option<Key> {
    const DIGITS: [&str; 10] = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
    let digit = DIGITS.iter().position(|&word| word == name).map(|digit| digit.to_string());
    let name = match name {
        "spacebar" => "space",
        "leftbracket" => "openbracket",
        "rightbracket" => "closebracket",
        "hyphen" | "subtract" => "minus",
        "add" => "plus",
        "tilde" => "backtick",
        "apostrophe" => "quote",
        "esc" => "escape",
        "return" => "enter",
        other => digit.as_deref().unwrap_or(other),
    };
    Key::ALL.iter().copied().find(|key| key.name().eq_ignore_ascii_case(name)).or_else(|| Key::from_name(name))
}
