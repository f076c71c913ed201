//! `scree info`: counts and bounds, without a GPU and without a bake.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use scree::glam::DAffine3;
use scree::scene::Scene;
use scree::{Asset, AssetInfo, Bounds, Model};
use serde_json::{Value, json};

use crate::arguments::Info;
use crate::inputs::Kind;
use crate::reports::{grouped, rounded};
use crate::{content, demo, terminal};

enum Source {
    Baked(Asset, AssetInfo),
    Imported(Model),
}

/// With more distinct rotations and scales, a model's box is transformed in place of its vertices.
const MOST_EXACT_SHAPES: usize = 64;

pub fn run(arguments: &Info) -> Result<()> {
    let recipe = arguments.baking.recipe();
    let open = |path: &Path, scene: &mut Scene| {
        if Kind::of(path) == Some(Kind::Baked) {
            let asset = Asset::open(path)?;
            scene.load_sockets(path, asset.nodes());
            let info = asset.info();
            return Ok(Source::Baked(asset, info));
        }
        let model = scree::import_with_progress(path, &recipe.import, &Default::default())?;
        scene.load_sockets(path, &model.nodes);
        Ok(Source::Imported(model))
    };
    let mut scene =
        arguments.file.as_ref().map_or_else(demo::scene, |path| content::scene_of(path, arguments.baking.up))?;
    let mut sources = HashMap::new();
    for file in scene.missing_meshes() {
        let source = match &arguments.file {
            Some(path) => content::within(path, open(&file, &mut scene))?,
            None => Source::Imported(demo::model(&file.to_string_lossy())),
        };
        sources.insert(file, source);
    }
    let (triangles, bounds) = totals(&scene, &sources);
    let corner = |corner: scree::glam::DVec3| (!bounds.is_empty()).then(|| corner.to_array());
    let mut rows = vec![
        ("triangles", json!(triangles)),
        ("bbox_min", json!(corner(bounds.min))),
        ("bbox_max", json!(corner(bounds.max))),
    ];
    if let Some(Source::Baked(_, info)) = arguments.file.as_ref().and_then(|file| sources.get(file)) {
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
    let clips = match arguments.file.as_ref().and_then(|file| sources.get(file)) {
        Some(Source::Baked(asset, _)) => asset.clips(),
        Some(Source::Imported(model)) => &model.clips,
        None => &[],
    };
    if arguments.json {
        let listed = clips.iter().map(|clip| json!({ "name": clip.name, "seconds": rounded(clip.duration()) }));
        rows.extend((!clips.is_empty()).then(|| ("clips", listed.collect())));
        return terminal::print(&format!("{:#}", Value::from_iter(rows)));
    }
    rows.iter().try_for_each(|(key, value)| {
        terminal::print(&format!("{key:<18} {}", value.as_u64().map_or(value.to_string(), grouped)))
    })?;
    clips.iter().enumerate().try_for_each(|(number, clip)| {
        terminal::print(&format!("{:<18} {:?}, {} s", format!("clip {number}"), clip.name, rounded(clip.duration())))
    })
}

fn totals(scene: &Scene, sources: &HashMap<PathBuf, Source>) -> (u64, Bounds) {
    let own = scene.meshes().filter_map(|name| {
        let source = sources.get(scene.mesh_file(name)?)?;
        Some(match source {
            Source::Baked(_, info) => (name, (source, info.triangles, info.bounds)),
            Source::Imported(model) => (name, (source, model.triangle_count(), model.bounds())),
        })
    });
    let (own, mut shapes): (HashMap<_, _>, _) = (own.collect(), HashMap::new());
    let (mut triangles, mut bounds) = (0u64, Bounds::EMPTY);
    for id in scene.nodes() {
        if let Some(terrain) = scene.node(id).and_then(|node| node.terrain.as_ref()) {
            (triangles, bounds) =
                (triangles.saturating_add(terrain.triangle_count()), bounds.union(scene.bounds_of(id)));
        }
        for copies in scene.copies(id) {
            let Some(&(source, own_triangles, own_bounds)) = own.get(copies.mesh()) else { continue };
            triangles = triangles.saturating_add(own_triangles.saturating_mul(copies.transforms().len() as u64));
            bounds = bounds.union(copies.bounds(|copy| {
                let linear = DAffine3::from_mat3(copy.matrix3);
                let key = (copies.mesh(), linear.to_cols_array().map(f64::to_bits));
                match source {
                    Source::Imported(model)
                        if linear != DAffine3::IDENTITY
                            && (shapes.len() < MOST_EXACT_SHAPES || shapes.contains_key(&key)) =>
                    {
                        shapes
                            .entry(key)
                            .or_insert_with(|| model.bounds_after(&linear))
                            .transformed(&DAffine3::from_translation(copy.translation))
                    }
                    _ => own_bounds.transformed(copy),
                }
            }));
        }
    }
    (triangles, bounds)
}
