//! `scree bake`: mesh files to `.scree` files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use scree::Asset;
use scree::cache::Cache;

use crate::arguments::Bake;
use crate::inputs::{self, Input, Kind};
use crate::reports::grouped;
use crate::survey::axes::Up;
use crate::terminal;

pub fn run(arguments: &Bake) -> Result<()> {
    let up = arguments.baking.up;
    ensure!(
        matches!(up, Up::Y | Up::Z),
        "a bake turns only z up; give `--up {}` to the commands that draw it",
        up.name()
    );
    if let Some(threads) = arguments.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    // Named before sharding, so that shards agree on every name.
    let inputs = inputs::find(&arguments.inputs, &[Kind::Mesh]);
    let outputs = outputs(&inputs, arguments);
    let mut writers = HashMap::new();
    let jobs = inputs
        .iter()
        .zip(&outputs)
        .map(|(input, output)| (input, output, *writers.entry(output).or_insert(&input.path)));
    let jobs = arguments.shard.select(jobs.collect());

    let mut failures = Vec::new();
    for &(input, output, first_writer) in &jobs {
        let result = input.file().and_then(|file| {
            ensure!(
                file == first_writer,
                "{}: {} is written for {} already",
                file.display(),
                output.display(),
                first_writer.display()
            );
            bake(file, output, arguments)
        });
        match result {
            Ok(outcome) => terminal::print(&format!("{}: {outcome}", output.display()))?,
            Err(error) => failures.push(error),
        }
    }
    inputs::conclude(failures, jobs.len())
}

/// `a.ply` becomes `a.scree`; or `a.ply.scree`, where `a.obj` would take the same name.
fn outputs(inputs: &[Input], arguments: &Bake) -> Vec<PathBuf> {
    let names_file = |output: &&PathBuf| {
        let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
        !is_folder
            && (Kind::of(output) == Some(Kind::Baked) || matches!(&arguments.inputs[..], [only] if !only.is_dir()))
    };
    if let Some(file) = arguments.output.as_ref().filter(names_file) {
        return vec![file.clone(); inputs.len()];
    }
    let place =
        |input: &Input| arguments.output.as_ref().map_or(input.path.clone(), |folder| folder.join(&input.relative));
    let mut claims: HashMap<PathBuf, usize> = HashMap::new();
    inputs.iter().for_each(|input| *claims.entry(place(input).with_extension("scree")).or_default() += 1);
    let name = |place: PathBuf| match place.with_extension("scree") {
        short if claims[&short] == 1 => short,
        _ => place.with_added_extension("scree"),
    };
    inputs.iter().map(place).map(name).collect()
}

fn bake(file: &Path, output: &Path, arguments: &Bake) -> Result<String> {
    ensure!(
        !matches!(Kind::of(file), Some(Kind::Scene | Kind::Prefab)) && !inputs::is_heightmap(file),
        "{}: only mesh files are baked. `scree render` and the viewer open this as it is, and bake what it needs; or give `bake` the folder of its meshes",
        file.display()
    );
    let is_source = Kind::of(output).is_some_and(|kind| kind != Kind::Baked);
    ensure!(!is_source, "{}: that is the name of a source file; baked files end in .scree", output.display());
    let (start, mut recipe) = (Instant::now(), arguments.baking.recipe());
    recipe.bake.keeps_meshes_whole = arguments.whole_meshes;
    recipe.memory_bytes = arguments.memory_mb.map(|megabytes| u64::from(megabytes) * 1_000_000);
    recipe.bake.source_tag = recipe.key(file)?;
    let is_current = |asset: Asset| asset.source_tag() == recipe.bake.source_tag && asset.verify_checksums().is_ok();
    if !arguments.force && Asset::open(output).is_ok_and(is_current) {
        return Ok("up to date".to_owned());
    }
    let (label, source) = (format!("baking {}", file.file_name().unwrap_or_default().display()), file.to_owned());
    let cache = Cache::of_user()?;
    let (asset, _) = terminal::with_progress(label, move |progress| Ok(cache.bake_file(&source, &recipe, progress)?))?;
    asset.warnings().iter().for_each(|warning| log::warn!("{}: {warning}", file.display()));
    if let Some(folder) = output.parent() {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    asset.save(output)?;
    let info = asset.info();
    Ok(format!(
        "{} triangles, {} bytes, {:.1} s",
        grouped(info.triangles),
        grouped(info.file_bytes),
        start.elapsed().as_secs_f64()
    ))
}
