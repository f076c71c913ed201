//! One line of a key bindings file.

use anyhow::{Context, Result, anyhow, bail, ensure};
use egui::Modifiers;

use super::chord::{Chord, key_named};
use super::{Binding, Command, Section};

pub enum Line {
    Nothing,
    Add(Binding),
    Remove(Binding),
}

/// The pieces between the separators that stand outside quotes.
fn split_outside_quotes<'a>(text: &'a str, separators: &[char]) -> impl Iterator<Item = &'a str> {
    let mut is_quoted = false;
    text.split(move |character| {
        is_quoted ^= character == '"';
        !is_quoted && separators.contains(&character)
    })
}

impl Line {
    /// `section` is None within one that is unknown, whose lines are skipped.
    pub fn parse(text: &str, section: &mut Option<Section>) -> Result<Self> {
        let text: String = text.replace(|own: char| own.is_whitespace() || own == '\u{feff}', "");
        let text = split_outside_quotes(&text, &[';', '#']).next().unwrap_or_default();
        if let Some(header) = text.strip_prefix('[') {
            *section = match header.to_lowercase().as_str() {
                "viewer]" => Some(Section::Viewer),
                "modelling]" | "modeling]" => Some(Section::Modelling),
                "foliage]" => Some(Section::Foliage),
                _ => None,
            };
            ensure!(section.is_some(), "unknown section {text}; there are [Viewer], [Modelling] and [Foliage]");
            return Ok(Self::Nothing);
        }
        let Some(section) = section.filter(|_| !text.is_empty()) else { return Ok(Self::Nothing) };
        let (name, value) = text.split_once('=').unwrap_or_default();
        let line = match name.to_lowercase().as_str() {
            "+keybindings" | "keybindings" => Self::Add,
            "-keybindings" => Self::Remove,
            _ => bail!("expected +KeyBindings=(...) or -KeyBindings=(...)"),
        };
        let fields = value.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        binding(section, fields.context("the binding is not in parentheses")?).map(line)
    }
}

fn binding(section: Section, fields: &str) -> Result<Binding> {
    let (mut key, mut command, mut modifiers, mut seen) = (None, None, Modifiers::NONE, Vec::new());
    for field in split_outside_quotes(fields, &[',']).filter(|field| !field.is_empty()) {
        let (name, value) = field.split_once('=').with_context(|| format!("{field} has no value"))?;
        let value = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
        let (lower_name, lower_value) = (name.to_lowercase(), value.to_lowercase());
        ensure!(!seen.contains(&lower_name), "{name} is given twice");
        let flag = || lower_value.parse::<bool>().map_err(|_| anyhow!("{name} must be True or False, not {value:?}"));
        match lower_name.as_str() {
            "key" => key = Some(key_named(&lower_value).with_context(|| format!("unknown key {value:?}"))?),
            "commandname" => command = Some(command_named(value)?),
            "bctrldown" | "bcmddown" => modifiers.ctrl |= flag()?,
            "bshiftdown" => modifiers.shift = flag()?,
            "baltdown" => modifiers.alt = flag()?,
            _ => bail!("unknown field {name:?}; there are Key, bCtrlDown, bShiftDown, bAltDown and CommandName"),
        }
        seen.push(lower_name);
    }
    let chord = Chord::new(key.context("it has no Key")?, modifiers).context("a modifier cannot be the key")?;
    Ok(Binding { section, chord, command: command.context("it has no CommandName")? })
}

fn command_named(name: &str) -> Result<Command> {
    let distance =
        |command: &Command| strsim::damerau_levenshtein(&command.name().to_lowercase(), &name.to_lowercase());
    match Command::ALL.iter().map(|command| (distance(command), *command)).min_by_key(|nearest| nearest.0) {
        Some((0, command)) => Ok(command),
        Some((1..=3, command)) => bail!("unknown command {name:?}; did you mean {:?}?", command.name()),
        _ => bail!("unknown command {name:?}"),
    }
}

pub fn write(sign: char, Binding { chord, command, .. }: &Binding) -> String {
    let modifiers = [(chord.ctrl, "bCtrlDown=True,"), (chord.shift, "bShiftDown=True,"), (chord.alt, "bAltDown=True,")];
    let modifiers: String = modifiers.into_iter().filter_map(|(is_down, field)| is_down.then_some(field)).collect();
    format!("{sign}KeyBindings=(Key=\"{}\",{modifiers}CommandName=\"{}\")", chord.key.name(), command.name())
}
