//! An asset as nodes show it: as it is, or part by part with one node's overrides.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use glam::DAffine3;

use crate::asset::Asset;
use crate::light::Light;
use crate::mesh::{self, Placement};
use crate::scene::core::transform::Transform;
use crate::scene::parts::arrangement::{Look, arrange};
use crate::scene::parts::overrides::PartOverride;
use crate::scene::trace::triangles::Triangles;
use crate::spatial::Bounds;

pub(in crate::scene) struct Geometry {
    pub asset: Asset,
    /// From the model's space to the node's.
    pub turn: DAffine3,
    /// These two are in the node's space.
    pub placements: Vec<Placement>,
    pub lights: Vec<Light>,
    pub overridden: Option<Overridden>,
    /// Shared with all that are made from it.
    triangles: Arc<TrianglesOfSource>,
}

#[derive(Default)]
struct TrianglesOfSource {
    /// Of an asset whose meshes have parts within them.
    whole: OnceLock<Triangles>,
    by_parts: OnceLock<Triangles>,
}

pub(in crate::scene) struct Overridden {
    pub overrides: Vec<PartOverride>,
    /// In place of the mesh's, since they move with their parts.
    pub sockets: BTreeMap<String, Transform>,
    /// These two have one for each part.
    looks: Vec<Look>,
    moves: Vec<Option<DAffine3>>,
    bounds: OnceLock<Bounds>,
}

impl Geometry {
    pub fn new(asset: Asset, turn: DAffine3) -> Arc<Self> {
        let mut placements = asset.placements();
        placements.iter_mut().for_each(|placement| placement.transform = turn * placement.transform);
        let lights = asset.lights().into_iter().map(|light| light.transformed(&turn)).collect();
        Arc::new(Self { asset, turn, placements, lights, overridden: None, triangles: Arc::default() })
    }

    pub fn with_overrides(&self, overrides: &[PartOverride]) -> Arc<Self> {
        let parts = self.asset.parts();
        let arranged = arrange(parts, self.turn, overrides);
        let transforms = || arranged.iter().map(|part| part.node_from_part);
        let placed = || parts.nodes().iter().zip(transforms());
        let placements = placed()
            .enumerate()
            .filter_map(|(index, (node, transform))| Some(Placement { node: index, mesh: node.mesh?, transform }));
        Arc::new(Self {
            asset: self.asset.by_parts().clone(),
            turn: self.turn,
            placements: placements.collect(),
            lights: placed().filter_map(|(node, transform)| Some(node.light?.transformed(&transform))).collect(),
            overridden: Some(Overridden {
                overrides: overrides.to_vec(),
                sockets: sockets(self.asset.nodes().iter().zip(transforms())),
                looks: arranged.iter().map(|part| part.look).collect(),
                moves: arranged.iter().map(|part| part.moved).collect(),
                bounds: OnceLock::new(),
            }),
            triangles: self.triangles.clone(),
        })
    }

    /// Whether both were made from one mesh of the scene.
    pub fn has_same_source(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.triangles, &other.triangles)
    }

    /// Whether both have the same placements, though maybe elsewhere.
    pub fn has_same_meshes(&self, other: &Self) -> bool {
        self.has_same_source(other) && self.asset.identity() == other.asset.identity()
    }

    /// For a part that follows a pose.
    pub fn node_from_model(&self, part: usize) -> DAffine3 {
        self.overridden
            .as_ref()
            .and_then(|overridden| *overridden.moves.get(part)?)
            .map_or(self.turn, |moved| moved * self.turn)
    }

    fn nodes_named(&self, name: &str) -> impl Iterator<Item = usize> {
        let found = self.asset.parts().find(name).into_iter();
        found.filter(move |&number| {
            !name.is_empty() && self.asset.nodes().get(number).is_some_and(|node| node.name == name)
        })
    }

    /// The model's node that is this socket.
    pub fn socket_node(&self, name: &str) -> Option<usize> {
        self.nodes_named(name).find(|&number| self.asset.nodes()[number].mesh.is_none())
    }

    /// The model's nodes that are a bone's grandparent, its parent and itself.
    pub fn limb(&self, bone: &str) -> Option<[usize; 3]> {
        let (nodes, end) = (self.asset.nodes(), self.nodes_named(bone).next()?);
        let joint = nodes[end].parent?;
        Some([nodes[joint].parent?, joint, end])
    }

    pub fn look_of(&self, part: usize) -> Look {
        self.overridden.as_ref().and_then(|overridden| overridden.looks.get(part).copied()).unwrap_or(Look::PLAIN)
    }

    /// In the model's space. Hidden parts count, so that hiding one does not move a camera that frames them all.
    pub fn bounds(&self) -> Bounds {
        let has_moves = |overridden: &&Overridden| overridden.overrides.iter().any(|own| own.transform.is_some());
        let Some(overridden) = self.overridden.as_ref().filter(has_moves) else { return self.asset.directory().bounds };
        *overridden.bounds.get_or_init(|| {
            let model_from_node = self.turn.inverse();
            let around = |placed: &Placement| {
                self.triangles().bounds(&self.triangles().place(placed.mesh, &(model_from_node * placed.transform)))
            };
            self.placements.iter().map(around).fold(Bounds::EMPTY, Bounds::union)
        })
    }

    pub fn triangles(&self) -> &Triangles {
        if self.is_by_parts() {
            return self.triangles_by_parts();
        }
        self.triangles.whole.get_or_init(|| Triangles::of(&self.asset))
    }

    pub fn triangles_by_parts(&self) -> &Triangles {
        self.triangles.by_parts.get_or_init(|| Triangles::of(self.asset.by_parts()))
    }

    /// Whether each part has a placement of its own.
    pub fn is_by_parts(&self) -> bool {
        self.asset.identity() == self.asset.by_parts().identity()
    }
}

/// The first node of each name that has no mesh, given each with its transform.
pub(super) fn sockets<'a>(nodes: impl Iterator<Item = (&'a mesh::Node, DAffine3)>) -> BTreeMap<String, Transform> {
    let mut sockets = BTreeMap::new();
    for (node, transform) in nodes.filter(|(node, _)| node.mesh.is_none() && !node.name.is_empty()) {
        sockets.entry(node.name.clone()).or_insert_with(|| transform.into());
    }
    sockets
}
