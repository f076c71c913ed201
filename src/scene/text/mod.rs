//! What the JSON files of scenes share. They are read with messages that give the place and suggest what was meant.

pub(super) mod literal;
pub(super) mod paths;

use std::io::Read;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Fault, ensure, fault};
use crate::files;

/// A float, since some programs write every number with a point.
pub(super) const VERSION: f64 = 1.0;

/// Parses a whole file. `version` gives the version that it claims.
pub(in crate::scene) fn parse<T: DeserializeOwned>(bytes: &[u8], version: fn(&T) -> Option<f64>) -> Result<T, Fault> {
    #[derive(Deserialize)]
    struct Versioned {
        version: f64,
    }
    let mut text = Vec::new();
    files::decode_text(bytes)?.read_to_end(&mut text)?;
    let text = &text;
    let parsed = serde_json::from_slice(text);
    // A newer file must not be blamed for keys that this version does not know.
    let claimed = parsed
        .as_ref()
        .map_or_else(|_| serde_json::from_slice(text).ok().map(|Versioned { version }| version), version);
    let claimed = claimed.unwrap_or(VERSION);
    ensure!(claimed == VERSION, "its version is {claimed}, and this Scree reads version {VERSION}");
    parsed.map_err(|error| {
        let (place, message) = (format!("line {} column {}", error.line(), error.column()), error.to_string());
        explained(message.strip_suffix(&format!(" at {place}")).unwrap_or(&message)).at(place)
    })
}

/// For JSON that has been put together, and so has no lines. The place is the path of keys.
pub(in crate::scene) fn from_json<T: DeserializeOwned>(json: serde_json::Value) -> Result<T, Fault> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let fault = explained(&error.inner().to_string());
        if error.path().iter().len() > 0 { fault.at(error.path()) } else { fault }
    })
}

fn explained(message: &str) -> Fault {
    // serde quotes the unknown word, and then the known ones.
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(key) if message.starts_with("unknown field") => fault!("unknown key {key:?}; {}", suggest(key, quoted)),
        Some(word) if message.starts_with("unknown variant") => {
            fault!("unknown value {word:?}; {}", suggest(word, quoted))
        }
        _ => fault!("{message}"),
    }
}

/// Says that nothing of a kind has this name.
pub(in crate::scene) fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a String>) -> Fault {
    fault!("no {kind} is named {name:?}; {}", suggest(name, known.into_iter().map(String::as_str)))
}

/// Names the choice that `wrong` is closest to, or all if none is close.
fn suggest<'a>(wrong: &str, choices: impl Iterator<Item = &'a str>) -> String {
    // Likeness costs the product of the lengths.
    let start = |text: &str| text.chars().take(64).collect::<String>().to_lowercase();
    let (wrong, mut choices) = (start(wrong), choices.collect::<Vec<_>>());
    choices.sort_unstable();
    match choices
        .iter()
        .map(|choice| (strsim::jaro_winkler(&wrong, &start(choice)), choice))
        .max_by(|a, b| a.0.total_cmp(&b.0))
    {
        Some((0.7.., best)) => format!("did you mean {best:?}?"),
        Some(_) => format!("there are {:?}", &choices[..choices.len().min(30)]),
        None => "there are none".to_owned(),
    }
}
