//! `scree check`: reads files to their end, holds prefabs to their rules, and reports what is wrong.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use scree::Asset;
use scree::scene::{Prefab, PrefabRules};

use crate::arguments::Check;
use crate::inputs::{self, Kind};
use crate::{content, terminal};

/// Rules, and the folder that theirs count from.
type Rooted = (PrefabRules, PathBuf);

pub fn run(arguments: &Check) -> Result<()> {
    let inputs = inputs::find(&arguments.paths, Kind::ALL);
    let mut rules: Vec<Rooted> = Vec::new();
    for file in &arguments.rules {
        let (own, mut roots) = (PrefabRules::open(file)?, BTreeSet::new());
        // Its own folder too, so that it also holds for a single prefab, or for one of its folders.
        roots.extend(
            arguments.paths.iter().filter(|path| path.is_dir()).chain([file]).filter_map(|path| folder_at(path).ok()),
        );
        warn_of_idle_rules(file, &own, &roots);
        rules.extend(roots.into_iter().map(|root| (own.clone(), root)));
    }
    // One that is broken is reported in its turn.
    for file in inputs
        .iter()
        .map(|input| &input.path)
        .filter(|path| Kind::of(path) == Some(Kind::Rules) && !arguments.rules.contains(path))
    {
        if let (Ok(own), Ok(root)) = (PrefabRules::open(file), folder_at(file)) {
            warn_of_idle_rules(file, &own, &[root.clone()].into());
            rules.push((own, root));
        }
    }

    let (mut failures, mut sound_models) = (Vec::new(), BTreeSet::new());
    for input in &inputs {
        match input.file().and_then(|file| check(file, &rules, &mut sound_models)) {
            Ok(()) => terminal::print(&format!("{}: ok", input.path.display()))?,
            Err(error) => failures.push(error),
        }
    }
    inputs::conclude(failures, inputs.len())
}

/// The folder itself, or the one that holds a file, without links.
fn folder_at(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path)?;
    let folder = if path.is_dir() { &absolute } else { absolute.parent().unwrap_or(&absolute) };
    folder.canonicalize().with_context(|| path.display().to_string())
}

/// A misspelt folder would otherwise let everything pass.
fn warn_of_idle_rules(file: &Path, rules: &PrefabRules, roots: &BTreeSet<PathBuf>) {
    for (name, folder) in rules.folders().filter(|(_, folder)| !roots.iter().any(|root| root.join(folder).is_dir())) {
        log::warn!("{}: rule {name:?}: there is no folder {}", file.display(), folder.display());
    }
}

fn check(file: &Path, rules: &[Rooted], sound_models: &mut BTreeSet<PathBuf>) -> Result<()> {
    match Kind::of(file) {
        Some(Kind::Rules) => return Ok(PrefabRules::open(file).map(drop)?),
        Some(Kind::Prefab) => check_rules(file, rules)?,
        _ => {}
    }
    let scene = content::scene_of(file, Default::default())?;
    for model in scene.missing_meshes().into_iter().filter(|model| !sound_models.contains(model)).collect::<Vec<_>>() {
        let read = if Kind::of(&model) == Some(Kind::Baked) {
            Asset::open(&model).and_then(|asset| asset.verify())
        } else {
            scree::import(&model).map(drop)
        };
        content::within(file, read.map_err(Into::into))?;
        sound_models.insert(model);
    }
    content::within(
        file,
        Ok(scene.settings().environment.iter().try_for_each(|file| scree::Environment::open(file).map(drop))?),
    )
}

fn check_rules(file: &Path, rules: &[Rooted]) -> Result<()> {
    let (prefab, real) = (Prefab::open(file)?, folder_at(file)?.join(file.file_name().unwrap_or_default()));
    let violations =
        rules.iter().filter_map(|(rules, root)| Some(rules.check(&prefab, real.strip_prefix(root).ok()?))).flatten();
    let lines: BTreeSet<String> = violations.map(|violation| violation.to_string()).collect();
    if !lines.is_empty() {
        bail!("{}", Vec::from_iter(lines).join("\n  "));
    }
    Ok(())
}
