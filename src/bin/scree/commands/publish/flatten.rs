//! From a scene to its manifest.

use anyhow::{Result, ensure};
use scree::scene::{Drawn, NodeId, Scene};
use scree::{Asset, Sides};

use super::folder::COPIES;
use super::manifest::{self, Bookmark, Look, Manifest, Mark, Model, Motion, Part, Plane, Playing, Run, Viewpoint};
use crate::arguments::Drawing;
use crate::player::Player;
use crate::survey::numbers::{Numbers, name_of_measure};
use crate::survey::{axes, table};

pub struct Flat {
    pub manifest: Manifest,
    /// One for each of its models.
    pub assets: Vec<Asset>,
    /// The contents of its file of copies.
    pub copies: Vec<u8>,
}

/// At the frame that the player is at.
pub fn flatten(player: &Player, drawing: &Drawing) -> Result<Flat> {
    let (scene, bounds) = (&player.content.scene, player.content.scene.bounds());
    let settings = scene.settings();
    ensure!(!bounds.is_empty(), "{}: it has nothing to show", player.content.name);
    // Any other is framed in the browser, for the shape of the picture there.
    let has_camera = drawing.aiming.is_given() || settings.view.is_some() || settings.camera.is_some();
    let is_played = settings.view.is_none() || drawing.aiming.is_aimed();
    let camera = if is_played { player.camera } else { player.content.first_camera(drawing, player.view.size)? };
    let numbers = Numbers::new(bounds.size().max_element(), settings.unit);
    let marks = settings.measurements.iter().map(|measurement| Mark {
        name: measurement.name.clone(),
        kind: name_of_measure(measurement.measure),
        points: scene.points_of(measurement),
        text: table::result(scene, measurement, numbers),
        note: measurement.note.clone(),
    });
    let bookmarks = settings.bookmarks.iter();
    let manifest = Manifest {
        camera: has_camera.then(|| Viewpoint::of(&camera)),
        bookmarks: bookmarks
            .map(|own| Bookmark { name: own.name.clone(), camera: Viewpoint::of(&own.camera) })
            .collect(),
        sections: scene.sections().iter().map(Plane::of).collect(),
        marks: marks.collect(),
        unit: settings.unit.map(|unit| unit.symbol().to_owned()),
        file_from_world: axes::world_from_files(scene).inverse(),
        ..Manifest::empty(bounds, Look::of(&player.view.settings))
    };
    let mut flat = Flat { manifest, assets: Vec::new(), copies: Vec::new() };
    let mut pending: Vec<(NodeId, Option<usize>)> = scene.roots().map(|root| (root, None)).collect();
    pending.reverse();
    while let Some((id, parent)) = pending.pop() {
        let (part, known) = (flat.add_node(scene, id, parent), pending.len());
        pending.extend(scene.children(id).map(|child| (child, Some(part))));
        pending[known..].reverse();
    }
    flat.manifest.copies_file = (!flat.copies.is_empty()).then(|| COPIES.to_owned());
    Ok(flat)
}

impl Flat {
    /// Gives the number of the part that stands for it.
    fn add_node(&mut self, scene: &Scene, id: NodeId, parent: Option<usize>) -> usize {
        let (node, own) = (scene.node(id), self.manifest.parts.len());
        let is_hidden = node.is_some_and(|node| node.is_hidden);
        self.manifest.parts.push(Part {
            name: node.map(|node| node.name.clone()).unwrap_or_default(),
            parent,
            is_hidden,
        });
        let whole = node.and_then(|node| scene.mesh_asset(node.mesh.as_ref()?));
        let playing = scene.player(id).and_then(|player| {
            let (speed, is_looping, phases) = (player.speed, player.is_looping, node?.animation.as_ref()?.phases);
            Some(Playing { clip: player.clip()?, time: player.time(), speed, is_looping, phases })
        });
        for drawn in scene.drawn(id) {
            if drawn.part.is_some() && self.manifest.parts.len() == own + 1 {
                self.manifest.parts.extend(drawn.asset.nodes().iter().enumerate().map(|(number, part)| Part {
                    name: part.name.clone(),
                    parent: Some(part.parent.map_or(own, |parent| own + 1 + parent)),
                    is_hidden: is_hidden || scene.is_part_hidden(id, number),
                }));
            }
            let model = self.model_of(&drawn.asset, drawn.part.is_some() && whole != Some(&drawn.asset));
            self.add_run(model, drawn.part.map_or(own, |part| own + 1 + part), drawn, playing);
        }
        own
    }

    fn model_of(&mut self, asset: &Asset, by_parts: bool) -> usize {
        self.assets.iter().rposition(|known| known == asset).unwrap_or_else(|| {
            self.manifest.models.push(Model { file: format!("model-{}.scree", self.assets.len()), by_parts });
            self.assets.push(asset.clone());
            self.assets.len() - 1
        })
    }

    fn add_run(&mut self, model: usize, part: usize, drawn: Drawn, playing: Option<Playing>) {
        let node = drawn.part.filter(|_| !drawn.asset.clips().is_empty());
        let Drawn { mesh, sides, appearance, transforms, model_transforms, .. } = drawn;
        let mut first = 0;
        // One that is flattened cannot lead the others.
        let runs = transforms.chunk_by(|a, b| [a, b].iter().all(|own| own.inverse().is_finite()));
        for (transform, others) in runs.filter_map(<[_]>::split_first) {
            let first_from_world = transform.inverse();
            self.copies.extend(others.iter().flat_map(|other| manifest::encode_copy(first_from_world * *other)));
            self.manifest.runs.push(Run {
                model,
                mesh,
                part,
                transform: *transform,
                copies: others.len(),
                double_sided: (sides != Sides::ByMaterial).then_some(sides == Sides::Both),
                tint: appearance.tint,
                ghost_color: appearance.material.as_ref().map(|material| material.base_color),
                motion: node.map(|node| Motion {
                    node,
                    world_from_model: model_transforms[first],
                    first_copy: first,
                    playing,
                }),
            });
            first += 1 + others.len();
        }
    }
}
