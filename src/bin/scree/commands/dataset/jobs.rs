//! Which models a data set has, and where each one's folder goes.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::arguments::Dataset;
use crate::camera_file::Shooting;
use crate::inputs::{self, Input, Kind};
use crate::text;

const SAMPLE_BYTES: u64 = 1 << 20;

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
    let mut checksum = crc32fast::Hasher::new();
    add_sample(file, &mut checksum).with_context(|| file.display().to_string())?;
    if Kind::of(file) == Some(Kind::Mesh) {
        // Import says what is wrong with any of these.
        scree::side_files(file).iter().flatten().for_each(|side| _ = add_sample(side, &mut checksum));
    }
    record["source_checksum"] = checksum.finalize().into();
    Ok(Job { file: file.to_owned(), folder, record })
}

/// A file's length and both its ends, which are all of a small one. Going on with a long run must not read every source whole.
fn add_sample(path: &Path, checksum: &mut crc32fast::Hasher) -> io::Result<()> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut file = File::open(path)?;
    let (length, mut bytes) = (file.metadata()?.len(), Vec::new());
    for start in [0, length.saturating_sub(SAMPLE_BYTES).max(SAMPLE_BYTES)] {
        file.seek(SeekFrom::Start(start))?;
        file.by_ref().take(SAMPLE_BYTES).read_to_end(&mut bytes)?;
    }
    checksum.update(&length.to_le_bytes());
    checksum.update(&bytes);
    Ok(())
}

/// Collections keep their labels beside the models, and a data set may lie among its sources. A scene has a list of nodes.
fn is_other_json(path: &Path) -> bool {
    let is_scene = |text: String| match serde_json::from_str::<Value>(&text) {
        Ok(contents) => contents["nodes"].is_array(),
        Err(_) => text.contains("\"nodes\""),
    };
    Kind::of(path) == Some(Kind::Scene) && text::read(path).is_ok_and(|text| !is_scene(text))
}
