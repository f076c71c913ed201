//! Laying JSON over JSON, and the reverse.

use serde_json::{Map, Value as Json};

use crate::error::Fault;
use crate::scene::text::unknown;

/// Objects merge key by key. Anything else, null too, takes the place of what is there.
pub(super) fn merge(under: &mut Json, over: &Json) {
    match (under, over) {
        (Json::Object(under), Json::Object(over)) => {
            over.iter().for_each(|(key, value)| merge(under.entry(key).or_insert(Json::Null), value))
        }
        (under, over) => *under = over.clone(),
    }
}

/// What [`merge`] must lay over `under` to give `wanted`, if anything.
pub(super) fn difference(under: &Json, wanted: &Json) -> Option<Json> {
    let (Json::Object(under), Json::Object(wanted)) = (under, wanted) else {
        return (under != wanted).then(|| wanted.clone());
    };
    let gone = under.keys().filter(|key| !wanted.contains_key(*key)).map(|key| (key.clone(), Json::Null));
    let changed = wanted
        .iter()
        .filter_map(|(key, value)| Some((key.clone(), difference(under.get(key).unwrap_or(&Json::Null), value)?)));
    Some(gone.chain(changed).collect::<Map<_, _>>()).filter(|changes| !changes.is_empty()).map(Json::Object)
}

/// Null means that a key is not set.
pub(super) fn without_nulls(json: Json) -> Json {
    let Json::Object(object) = json else { return json };
    object.into_iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| (key, without_nulls(value))).collect()
}

/// With each "$name" replaced by that default, and each "$$text" by "$text".
pub(super) fn substituted(json: &Json, defaults: &Map<String, Json>) -> Result<Json, Fault> {
    Ok(match json {
        Json::String(text) if text.starts_with("$$") => text[1..].into(),
        Json::String(text) if text.starts_with('$') => {
            defaults.get(&text[1..]).ok_or_else(|| unknown("default", &text[1..], defaults.keys()))?.clone()
        }
        Json::Array(values) => values.iter().map(|value| substituted(value, defaults)).collect::<Result<_, _>>()?,
        Json::Object(object) => {
            let entries = object
                .iter()
                .map(|(key, value)| Ok((key, substituted(value, defaults).map_err(|fault| fault.at(key))?)));
            entries.collect::<Result<_, Fault>>()?
        }
        other => other.clone(),
    })
}
