//! Which key runs which command: the defaults, with the user's file on top.

mod chord;
mod line;

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

pub use chord::Chord;
use line::Line;

use super::command::Command;
use crate::{saving, text};

const DEFAULTS: &str = include_str!("../../../../../../assets/key-bindings.ini");
/// Users' files from the first release may have other uses for the keys below this line of the defaults.
const YIELDING: &str = "; These give way";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Section {
    Viewer,
    Modelling,
    Foliage,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Binding {
    pub section: Section,
    pub chord: Chord,
    pub command: Command,
}

#[derive(Default, PartialEq)]
pub struct Bindings {
    pub in_force: Vec<Binding>,
    /// Each names its file and line.
    pub problems: Vec<String>,
    /// The defaults that another use of their key replaces without a conflict.
    yielding: Vec<Binding>,
}

/// A file that does not exist is an empty one.
fn read(file: &Path) -> Result<String> {
    match text::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        other => other.with_context(|| file.display().to_string()),
    }
}

impl Bindings {
    pub fn load(file: &Path) -> Self {
        let mut bindings = Self::default();
        let (firm, yielding) = DEFAULTS.split_at(DEFAULTS.find(YIELDING).unwrap_or(DEFAULTS.len()));
        bindings.apply("the default key bindings", firm);
        let count = bindings.in_force.len();
        bindings.apply("the default key bindings", yielding);
        bindings.yielding = bindings.in_force[count..].to_vec();
        match read(file) {
            Ok(text) => bindings.apply(&file.display().to_string(), &text),
            Err(error) => bindings.problems.push(format!("{error:#}")),
        }
        bindings
    }

    fn apply(&mut self, file: &str, text: &str) {
        // Conflicts are looked for at the end, so that the line that settles one may come after it.
        let (mut added, mut problems) = (Vec::new(), Vec::new());
        let mut section = Some(Section::Viewer);
        for (text, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
            match Line::parse(text, &mut section) {
                Ok(Line::Nothing) => {}
                Ok(Line::Add(binding)) => added.push((number, binding)),
                Ok(Line::Remove(binding)) => {
                    let count = self.in_force.len() + added.len();
                    self.in_force.retain(|other| *other != binding);
                    added.retain(|(_, other)| *other != binding);
                    if count == self.in_force.len() + added.len() {
                        let Binding { chord, command, section } = binding;
                        problems.push((number, format!("{chord} is not bound to {command:?} in [{section:?}]")));
                    }
                }
                Err(error) => problems.push((number, error.to_string())),
            }
        }
        for (number, binding @ Binding { section, chord, command }) in added {
            match self.in_force.iter_mut().find(|other| (other.section, other.chord) == (section, chord)) {
                Some(other) if self.yielding.contains(other) => other.command = command,
                Some(other) if other.command != command => {
                    let loser = std::mem::replace(&mut other.command, command);
                    problems
                        .push((number, format!("conflict: {chord} was bound to {loser:?}, and now runs {command:?}")));
                }
                Some(_) => {}
                None => self.in_force.push(binding),
            }
        }
        problems.sort();
        self.problems.extend(problems.into_iter().map(|(number, cause)| format!("{file}: line {number}: {cause}")));
    }

    pub fn command(&self, section: Section, chord: Chord) -> Option<Command> {
        let find = |section, chord| self.in_force.iter().find(|own| (own.section, own.chord) == (section, chord));
        let binding = |chord| find(section, chord).or_else(|| find(Section::Viewer, chord));
        binding(chord).or_else(|| binding(chord.unshifted_symbol()?)).map(|binding| binding.command)
    }

    pub fn of(&self, command: Command) -> impl Iterator<Item = &Binding> {
        self.in_force.iter().filter(move |binding| binding.command == command)
    }

    /// A command's keys, for a label.
    pub fn keys(&self, command: Command) -> String {
        self.of(command).map(|binding| binding.chord.to_string()).collect::<Vec<_>>().join(", ")
    }

    /// Makes this the command's only key, by lines at the end of the user's file.
    pub fn rebind(&mut self, file: &Path, command: Command, chord: Chord) -> Result<()> {
        *self = Self::load(file);
        let section = self.of(command).next().map_or(Section::Viewer, |binding| binding.section);
        let displaced = (self.in_force.iter())
            .filter(|other| other.command == command || (other.section, other.chord) == (section, chord));
        let mut text = read(file)?;
        for (sign, binding) in displaced.map(|other| ('-', other)).chain([('+', &Binding { section, chord, command })])
        {
            text += &format!("\n[{:?}]\n{}\n", binding.section, line::write(sign, binding));
        }
        saving::replace(file, text.as_bytes())?;
        *self = Self::load(file);
        Ok(())
    }
}
