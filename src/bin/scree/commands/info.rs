//! `scree info`: counts and bounds, without a GPU and without a bake.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use scree::glam::DAffine3;
use scree::{Asset, AssetInfo, Bounds, Model, SceneFile};
use serde_json::{Value, json};

use crate::arguments::Info;
use crate::inputs::Kind;
use crate::reports::grouped;
use crate::{content, demo, terminal};

enum Source {
    Baked(AssetInfo),
    Imported(Model),
}

/// With more distinct rotations and scales, a model's box is transformed in place of its vertices.
const MOST_EXACT_SHAPES: usize = 64;

pub fn run(arguments: &Info) -> Result<()> {
    let recipe = arguments.baking.recipe();
    let open = |path: &Path| match Kind::of(path) {
        Some(Kind::Baked) => Ok(Source::Baked(Asset::open(path)?.info())),
        _ => Ok(Source::Imported(scree::import_with_progress(path, &recipe.import, &Default::default())?)),
    };
    let (sources, scene) = match &arguments.file {
        Some(path) => {
            let scene = content::scene_of(path, recipe.turn)?;
            (content::open_models(path, &scene, open)?, scene)
        }
        None => (demo::models().map(Source::Imported).collect(), demo::scene()),
    };
    let (triangles, bounds) = totals(&scene, &sources);
    let corner = |corner: scree::glam::DVec3| (!bounds.is_empty()).then(|| corner.to_array());
    let mut rows = vec![
        ("triangles", json!(triangles)),
        ("bbox_min", json!(corner(bounds.min))),
        ("bbox_max", json!(corner(bounds.max))),
    ];
    if let (Some(Kind::Baked), [Source::Baked(info)]) = (arguments.file.as_deref().and_then(Kind::of), &sources[..]) {
        let counts = [
            ("file_bytes", info.file_bytes),
            ("gpu_bytes", info.gpu_bytes),
            ("texture_bytes", info.texture_bytes),
            ("clusters", info.clusters),
            ("cluster_triangles", info.cluster_triangles),
            ("levels", info.levels.into()),
            ("pages", info.pages.into()),
            ("root_clusters", info.root_clusters),
            ("root_triangles", info.root_triangles),
        ];
        rows.extend(counts.map(|(key, count)| (key, json!(count))));
    }
    if arguments.json {
        return terminal::print(&format!("{:#}", Value::from_iter(rows)));
    }
    rows.iter().try_for_each(|(key, value)| {
        terminal::print(&format!("{key:<18} {}", value.as_u64().map_or(value.to_string(), grouped)))
    })
}

fn totals(scene: &SceneFile, sources: &[Source]) -> (u64, Bounds) {
    let own = sources.iter().map(|source| match source {
        Source::Baked(info) => (info.triangles, info.bounds),
        Source::Imported(model) => (model.triangle_count(), model.bounds()),
    });
    let own: Vec<(u64, Bounds)> = own.collect();
    let mut shapes = HashMap::new();
    let (mut triangles, mut bounds) = (0u64, Bounds::EMPTY);
    for (node, index) in scene.nodes.iter().filter_map(|node| Some((node, node.mesh?))) {
        let (linear, is_exact) = (DAffine3::from_mat3(node.transform.matrix3), shapes.len() < MOST_EXACT_SHAPES);
        let shape =
            shapes.entry((index, linear.to_cols_array().map(f64::to_bits))).or_insert_with(|| match &sources[index] {
                Source::Imported(model) if is_exact && linear != DAffine3::IDENTITY => model.bounds_after(&linear),
                _ => own[index].1.transformed(&linear),
            });
        triangles = triangles.saturating_add(own[index].0.saturating_mul(node.copy_count()));
        bounds = bounds.union(node.bounds(shape.transformed(&DAffine3::from_translation(node.transform.translation))));
    }
    (triangles, bounds)
}
