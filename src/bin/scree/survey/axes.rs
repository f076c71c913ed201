//! Which of a file's axes points up, the sides that a model is looked at from, and the coordinates of a map.

use std::f64::consts::{FRAC_PI_2, PI};

use anyhow::Result;
use scree::glam::{DAffine3, DQuat, DVec3};
use scree::scene::{NodeId, Scene, Transform};
use scree::{Camera, Model};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Up {
    X,
    #[default]
    Y,
    Z,
    MinusX,
    MinusY,
    MinusZ,
}

impl Up {
    pub const ALL: [Self; 6] = [Self::Y, Self::Z, Self::X, Self::MinusY, Self::MinusZ, Self::MinusX];

    pub fn name(self) -> &'static str {
        ["x", "y", "z", "-x", "-y", "-z"][self as usize]
    }

    /// Takes this axis to the world's +Y.
    pub fn turn(self) -> DQuat {
        match self {
            Self::X => DQuat::from_rotation_z(FRAC_PI_2),
            Self::Y => DQuat::IDENTITY,
            Self::Z => DQuat::from_rotation_x(-FRAC_PI_2),
            Self::MinusX => DQuat::from_rotation_z(-FRAC_PI_2),
            Self::MinusY => DQuat::from_rotation_x(PI),
            Self::MinusZ => DQuat::from_rotation_x(FRAC_PI_2),
        }
    }

    /// The same, without the rounding of a quaternion.
    pub fn matrix(self) -> DAffine3 {
        DAffine3::from_cols_array(&DAffine3::from_quat(self.turn()).to_cols_array().map(f64::round))
    }

    /// The file's axis that points up the most.
    pub fn of(world_from_file: &DAffine3) -> Self {
        let rise = |up: &Self| world_from_file.transform_vector3(up.turn().inverse() * DVec3::Y).normalize_or_zero().y;
        Self::ALL.into_iter().max_by(|a, b| rise(a).total_cmp(&rise(b))).unwrap_or_default()
    }

    /// Stands a node's mesh on this axis of its file, in place of any turn that the node had.
    pub fn stand(self, scene: &mut Scene, id: NodeId) -> Result<()> {
        let Some(world) = scene.world_transform(id) else { return Ok(()) };
        let mesh = scene.node(id).and_then(|node| node.mesh.clone());
        let is_shared =
            |mesh: &String| scene.nodes().any(|other| other != id && scene.copies(other).any(|own| own.mesh() == mesh));
        // A mesh's own turn is exact, which counts 5,000,000 from the origin.
        if let Some(mesh) = mesh.as_ref().filter(|mesh| !is_shared(mesh) && !scene.is_component(id)) {
            scene.set_z_up(mesh, self == Self::Z)?;
        }
        let own = if mesh.is_some_and(|mesh| scene.is_z_up(&mesh)) { Self::Z } else { Self::Y };
        let rotation = if own == self { DQuat::IDENTITY } else { self.turn() * own.turn().inverse() };
        Ok(scene.set_world_transform(id, Transform { rotation, ..world })?)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Front,
    Back,
    Left,
    Right,
    Top,
    Bottom,
    Corner,
}

impl Side {
    pub const NAMES: [(&str, Self); 7] = [
        ("front", Self::Front),
        ("back", Self::Back),
        ("left", Self::Left),
        ("right", Self::Right),
        ("top", Self::Top),
        ("bottom", Self::Bottom),
        ("corner", Self::Corner),
    ];

    /// From a model toward the eye.
    pub fn direction(self) -> DVec3 {
        let corner = DVec3::new(0.45, 0.4, 0.8).normalize();
        [DVec3::Z, DVec3::NEG_Z, DVec3::NEG_X, DVec3::X, DVec3::Y, DVec3::NEG_Y, corner][self as usize]
    }

    /// At the origin, with the default lens.
    pub fn camera(self) -> Camera {
        Camera::looking_at(self.direction(), DVec3::ZERO)
    }
}

/// What turns the coordinates in a node's file into the scene's unit: the node's scale.
pub fn scale_of_file(scene: &Scene, node: Option<NodeId>) -> DVec3 {
    let axes = scene.world_from_file(node).matrix3;
    let lengths = DVec3::from([0, 1, 2].map(|axis| axes.col(axis).length()));
    // The rounding of a turn would show in large coordinates.
    if lengths.abs_diff_eq(DVec3::ONE, 1e-12) { DVec3::ONE } else { lengths }
}

/// To the world from the coordinates that the user sees for a node: its file's, in the scene's unit.
pub fn world_from_shown(scene: &Scene, node: Option<NodeId>) -> DAffine3 {
    scene.world_from_file(node) * DAffine3::from_scale(scale_of_file(scene, node).recip())
}

/// The same for the whole scene, if all its files lie alike, as the tiles of a survey do. Otherwise its own coordinates stand for them.
pub fn world_from_files(scene: &Scene) -> DAffine3 {
    let has_surface = |&id: &NodeId| scene.node(id).is_some_and(|node| node.mesh.is_some() || node.terrain.is_some());
    let mut all = scene.nodes().filter(has_surface).map(|id| {
        // A heightmap has no coordinates, so it is its node that puts it on the map.
        let is_mesh = scene.node(id).is_some_and(|node| node.terrain.is_none());
        world_from_shown(scene, is_mesh.then_some(id))
    });
    let first = all.next().filter(|first| first.inverse().is_finite());
    first.filter(|first| all.all(|other| other == *first)).unwrap_or_default()
}

/// To east, north and height. For files with Z up, those are their own coordinates.
pub fn map_from_world(scene: &Scene) -> DAffine3 {
    let world_from_files = world_from_files(scene);
    Model::Y_UP_FROM_Z_UP.inverse() * Up::of(&world_from_files).matrix() * world_from_files.inverse()
}
