//! What `--hide`, `--isolate`, `--ghost` and `--parts` do.

use std::path::PathBuf;

use anyhow::Result;
use scree::scene::{Link, NodeId, Scene};
use serde_json::{Map, Value};

use crate::arguments::Drawing;

/// The viewer offers the groups of an OBJ up to this size. They take a second bake, which must fit in memory.
const MOST_BYTES_UNASKED: u64 = 500_000_000;

/// Whether the scene's meshes must be baked with the parts within them.
pub fn are_needed(scene: &Scene, drawing: &Drawing) -> bool {
    let has_overrides = |id| scene.node(id).is_some_and(|node| node.parts.is_some());
    let has_names = [&drawing.hide, &drawing.isolate, &drawing.ghost].iter().any(|names| !names.is_empty());
    let is_modest = |file: &PathBuf| file.metadata().is_ok_and(|file| file.len() <= MOST_BYTES_UNASKED);
    let are_offered = drawing.is_for_window && scene.missing_meshes().iter().all(is_modest);
    drawing.by_parts || has_names || are_offered || scene.nodes().any(has_overrides)
}

/// Any other mesh has an instance for each part as it is.
pub fn has_parts_within(scene: &Scene, id: NodeId) -> bool {
    let asset = scene.node(id).and_then(|node| scene.mesh_asset(node.mesh.as_ref()?));
    asset.is_some_and(|asset| asset.parts().nodes().len() > asset.nodes().len())
}

/// `model_node` is the one that was made to hold a model, and named after its file. The meshes must be loaded.
pub fn follow_flags(scene: &mut Scene, drawing: &Drawing, model_node: Option<NodeId>) -> Result<()> {
    if drawing.by_parts || (drawing.is_for_window && model_node.is_some()) {
        for id in scene.nodes().filter(|&id| has_parts_within(scene, id)).collect::<Vec<_>>() {
            scene.change(id, |node| _ = node.parts.get_or_insert_default())?;
        }
    }
    let [isolated, hidden] =
        [&drawing.isolate, &drawing.hide].map(|names| Vec::from_iter(names.iter().map(String::as_str)));
    if !isolated.is_empty() {
        meaning_parts_first(scene, model_node, &isolated, Scene::isolate)?;
    }
    drawing.ghost.iter().try_for_each(|name| meaning_parts_first(scene, model_node, &[name], Scene::ghost))?;
    hidden.into_iter().try_for_each(|name| meaning_parts_first(scene, model_node, &[name], Scene::hide))
}

/// With `wheels.glb --hide 'wheel*'`, the parts are meant and not the file. So its node has no name meanwhile.
fn meaning_parts_first(
    scene: &mut Scene,
    model_node: Option<NodeId>,
    names: &[&str],
    change: fn(&mut Scene, &[&str]) -> scree::Result<()>,
) -> Result<()> {
    let Some(id) = model_node.filter(|_| names.iter().all(|name| !scene.find_parts(name).is_empty())) else {
        return Ok(change(scene, names)?);
    };
    let mut name = String::new();
    scene.change(id, |node| name = std::mem::take(&mut node.name))?;
    change(scene, names)?;
    Ok(scene.change(id, |node| node.name = name)?)
}

/// From the number of each instance that is not hidden to the names of its part, its node and the parents of both.
pub fn names_of_instances(scene: &Scene, link: &Link) -> Value {
    let mut table = Map::new();
    for id in scene.nodes().filter(|&id| scene.node(id).is_some_and(|node| !node.is_hidden)) {
        for index in link.instances(id).map(|instance| instance.index()) {
            let part = link.part_of(index);
            if part.is_some_and(|part| scene.is_part_hidden(id, part)) {
                continue;
            }
            let of_parts = scene.parts(id).zip(part).into_iter().flat_map(|(parts, part)| parts.names(part));
            let of_nodes = scene.ancestors(id).filter_map(|id| Some(scene.node(id)?.name.as_str()));
            table.insert(index.to_string(), of_parts.chain(of_nodes).filter(|name| !name.is_empty()).collect());
        }
    }
    table.into()
}
