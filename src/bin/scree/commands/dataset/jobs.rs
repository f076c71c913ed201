//! Which models a data set has, and where each one's folder goes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::arguments::Dataset;
use crate::camera_file::Shooting;
use crate::inputs::{self, Input, Kind};
use crate::text;

pub struct Job {
    pub file: PathBuf,
    pub folder: PathBuf,
    /// What its folder depends on. It is the same on any machine.
    pub record: Value,
}

/// Those of this shard, each looked at only when its turn comes.
pub fn find<'a>(arguments: &'a Dataset, given: &[Shooting]) -> impl ExactSizeIterator<Item = Result<Job>> + use<'a> {
    let mut found = inputs::find(&arguments.paths, Kind::DRAWABLE);
    found.retain(|input| arguments.paths.contains(&input.path) || !is_other_json(&input.path));
    // Before sharding, so that shards agree on whose a folder is.
    let mut owners = HashMap::new();
    let owned = found
        .into_iter()
        .map(|input| (owners.entry(input.relative.clone()).or_insert(input.path.clone()).clone(), input));
    let mine = arguments.shard.select(owned.collect());

    let mut record = json!({ "flags": arguments.telling_flags() });
    if !given.is_empty() {
        record["cameras_checksum"] = crc32fast::hash(crate::camera_file::of(given).to_string().as_bytes()).into();
    }
    mine.into_iter().map(move |(owner, input)| job(&input, &owner, &arguments.output, record.clone()))
}

fn job(input: &Input, owner: &Path, output: &Path, mut record: Value) -> Result<Job> {
    let (file, folder) = (input.file()?, output.join(&input.relative));
    ensure!(file == owner, "{}: {} is the folder of {} already", file.display(), folder.display(), owner.display());
    record["source_bytes"] = file.metadata().with_context(|| file.display().to_string())?.len().into();
    Ok(Job { file: file.to_owned(), folder, record })
}

/// Collections keep their labels beside the models, and a data set may lie among its sources. A scene has a list of nodes.
fn is_other_json(path: &Path) -> bool {
    let contents = || serde_json::from_str::<Value>(&text::read(path).ok()?).ok();
    Kind::of(path) == Some(Kind::Scene) && contents().is_some_and(|contents| !contents["nodes"].is_array())
}
