//! Looking a model over: sections and their profiles, measurements in its file's coordinates, and tight framing.

mod framing;
pub(super) mod notes;
mod profile;

use glam::{DAffine3, DVec3};

use notes::{Cutter, Measurement};
pub use profile::ProfileLine;

use super::core::id::NodeId;
use super::store::Scene;
use crate::section::Section;

impl Scene {
    /// The planes of the [cutters](super::Settings::cutters) that are on, for a view's [`sections`](crate::ViewSettings::sections).
    pub fn sections(&self) -> Vec<Section> {
        let cutters = self.settings().cutters.iter().filter(|cutter| cutter.is_on);
        // The settings have been checked.
        cutters.flat_map(Cutter::sections).flatten().collect()
    }

    /// From the coordinates in the file of a node's mesh to the world's. Without a mesh they are the node's own.
    pub fn world_from_file(&self, node: Option<NodeId>) -> DAffine3 {
        node.and_then(|id| self.graph.entries.get(&id)).map_or(DAffine3::IDENTITY, |entry| {
            let mesh = entry.record.node.mesh.as_ref().and_then(|mesh| self.catalog.meshes.get(mesh));
            DAffine3::from(entry.world) * mesh.map_or(DAffine3::IDENTITY, |mesh| mesh.turn())
        })
    }

    /// A measurement's points in the world. Its [value](crate::Measure::value_of) is theirs, so it follows the node's scale.
    pub fn points_of(&self, measurement: &Measurement) -> Vec<DVec3> {
        let world_from_file = self.world_from_file(measurement.node);
        measurement.points.iter().map(|&point| world_from_file.transform_point3(point)).collect()
    }
}
