//! Rules that the prefabs under a folder must keep.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value as Json, json};

use super::source::{Prefab, check_key, typed};
use super::values;
use crate::error::{Fault, Result, ensure};
use crate::files;
use crate::scene::text::literal::distinct;
use crate::scene::text::parse;
use crate::scene::text::paths::local_path;

/// Rules for Scree's prefabs.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "an object with rules")]
pub(in crate::scene) struct RulesFile {
    #[serde(rename = "$schema")]
    _schema: Option<String>,
    version: Option<f64>,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a rule object")]
struct Rule {
    name: String,
    /// It is for the prefabs under this folder; by default, for all.
    #[serde(default)]
    folder: String,
    /// It is for the component of this name, which there must be.
    component: Option<String>,
    /// It is for the components that have this key, even as null. There must be one.
    with: Option<String>,
    /// Keys that must have a value. Dots lead into objects.
    #[serde(default)]
    set: Vec<String>,
    /// Keys that must have these values.
    #[serde(default, deserialize_with = "distinct")]
    equal: BTreeMap<String, Json>,
}

/// The contents of a `.rules` file.
#[derive(Clone, Debug)]
pub struct PrefabRules(Vec<(PathBuf, Rule)>);

/// One way in which a prefab breaks a rule.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violation {
    /// The prefab's file.
    pub file: PathBuf,
    /// The component, unless the trouble is that there is none.
    pub component: Option<String>,
    /// The rule's name.
    pub rule: String,
    /// What is wrong.
    pub cause: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let component = self.component.as_ref().map_or(String::new(), |name| format!("component {name:?}: "));
        write!(formatter, "{}: {component}it breaks the rule {:?}: {}", self.file.display(), self.rule, self.cause)
    }
}

impl PrefabRules {
    /// Reads and checks a rules file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let rules = parse(&files::read(path)?, |file: &RulesFile| file.version).and_then(|file| {
            let checked =
                |rule: Rule| Ok((rule.check().map_err(|fault| fault.at(format_args!("rule {:?}", rule.name)))?, rule));
            file.rules.into_iter().map(checked).collect()
        });
        rules.map(Self).map_err(|fault| fault.in_file(path))
    }

    /// Each rule's name and folder.
    pub fn folders(&self) -> impl Iterator<Item = (&str, &Path)> {
        self.0.iter().map(|(folder, rule)| (rule.name.as_str(), folder.as_path()))
    }

    /// All that a prefab breaks. `place` is its path from where the rules' folders count.
    pub fn check(&self, prefab: &Prefab, place: &Path) -> Vec<Violation> {
        let components = prefab.components();
        let of_rules = self.0.iter().filter(|(folder, _)| place.starts_with(folder)).flat_map(|(_, rule)| {
            let violation = |(component, cause)| Violation {
                file: prefab.file().to_owned(),
                component,
                rule: rule.name.clone(),
                cause,
            };
            rule.breaches(&components).into_iter().map(violation)
        });
        of_rules.collect()
    }
}

impl Rule {
    /// Gives its folder.
    fn check(&self) -> Result<PathBuf, Fault> {
        let mut keys = self.with.iter().chain(&self.set).chain(self.equal.keys()).peekable();
        ensure!(keys.peek().is_some() || self.component.is_some(), "it asks for nothing");
        keys.try_for_each(|key| check_key(key.split('.').next().unwrap_or_default()))?;
        Ok(local_path(Path::new(""), &self.folder)?
            .components()
            .filter(|part| *part != std::path::Component::CurDir)
            .collect())
    }

    fn breaches(&self, components: &Map<String, Json>) -> Vec<(Option<String>, String)> {
        let is_meant = |(name, component): &(&String, &Json)| {
            self.component.as_ref().is_none_or(|wanted| wanted == *name)
                && self.with.as_ref().is_none_or(|key| at(component, key).is_some())
        };
        let meant: Vec<_> = components.iter().filter(is_meant).collect();
        if meant.is_empty() && (self.component.is_some() || self.with.is_some()) {
            let named = self.component.as_ref().map_or(String::new(), |name| format!(" named {name:?}"));
            let with = self.with.as_ref().map_or(String::new(), |key| format!(" with {key:?}"));
            return vec![(None, format!("it has no component{named}{with}"))];
        }
        let mut breaches = Vec::new();
        for (name, component) in meant {
            let whole = with_defaults(component);
            let unset = self
                .set
                .iter()
                .filter(|key| at(component, key).is_none_or(Json::is_null))
                .map(|key| format!("its {key} is not set"));
            let other = self.equal.iter().filter_map(|(key, wanted)| {
                let actual = at(&whole, key).unwrap_or(&Json::Null);
                (!is_same(actual, wanted)).then(|| format!("its {key} is {actual}, and must be {wanted}"))
            });
            breaches.extend(unset.chain(other).map(|cause| (Some(name.clone()), cause)));
        }
        breaches
    }
}

fn at<'a>(component: &'a Json, key: &str) -> Option<&'a Json> {
    key.split('.').try_fold(component, |json, key| json.get(key))
}

/// With the values that hold for the keys that it leaves out.
fn with_defaults(component: &Json) -> Json {
    let mut whole = json!({
        "translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1], "socket": "", "mobility": "movable", "object": false,
        "absolute": { "location": false, "rotation": false, "scale": false },
    });
    values::merge(
        &mut whole,
        &typed(component.clone()).ok().and_then(|node| serde_json::to_value(node).ok()).unwrap_or_default(),
    );
    whole
}

/// 1 is the same as 1.0.
fn is_same(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b,
    }
}
