//! Generated scenes of the kinds that Scree's own figures are from, for anyone to time without any data.

use std::f64::consts::FRAC_PI_2;

use anyhow::Result;
use scree::glam::{DAffine3, DVec3, UVec3, Vec3};
use scree::scene::{Animation, CameraPath, Node, Repeat, Scene};
use scree::{Asset, BakeSettings, Camera, Mesh, Shape};

use crate::content::Content;
use crate::demo::creature;

/// Of the meshes at their full size: a rock of 871,200 triangles, and a machine and a creature of about a million.
const ROCK_RESOLUTION: u32 = 330;
const MACHINE_CELLS: u32 = 9;
const CREATURE_CELL: f64 = 0.0047;

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Rock,
    Machine,
    Creature,
}

/// Copies of a mesh of about unit radius, in a grid that starts at the origin.
pub struct Sample {
    pub name: &'static str,
    subject: Subject,
    copies: [u32; 3],
    /// The poses that they share as they play the mesh's clip. Zero if they stand still.
    phases: u32,
    eye: [f64; 3],
    target: [f64; 3],
}

const HERD: Sample = Sample {
    name: "herd",
    subject: Subject::Creature,
    copies: [100, 1, 100],
    phases: 100,
    eye: [-3.0, 7.0, -5.0],
    target: [20.0, 0.0, 18.0],
};

pub const SAMPLES: [Sample; 8] = [
    Sample {
        name: "hero",
        subject: Subject::Rock,
        copies: [1, 1, 1],
        phases: 0,
        eye: [0.0, 0.2, 1.9],
        target: [0.0; 3],
    },
    Sample {
        name: "field",
        subject: Subject::Rock,
        copies: [32, 1, 32],
        phases: 0,
        eye: [-2.0, 4.0, -2.0],
        target: [20.0, -1.0, 18.0],
    },
    Sample {
        name: "machines",
        subject: Subject::Machine,
        copies: [8, 1, 8],
        phases: 0,
        eye: [-2.0, 2.5, -2.0],
        target: [5.0, -1.0, 6.0],
    },
    Sample {
        name: "block",
        subject: Subject::Rock,
        copies: [16, 16, 16],
        phases: 0,
        eye: [14.0, 17.0, 47.0],
        target: [15.0, 16.0, 33.0],
    },
    Sample {
        name: "horde",
        subject: Subject::Rock,
        copies: [316, 1, 316],
        phases: 0,
        eye: [-2.0, 15.0, -2.0],
        target: [40.0, 0.0, 36.0],
    },
    Sample {
        name: "million",
        subject: Subject::Rock,
        copies: [1000, 1, 1000],
        phases: 0,
        eye: [-2.0, 15.0, -2.0],
        target: [40.0, 0.0, 36.0],
    },
    HERD,
    Sample { name: "statues", phases: 0, ..HERD },
];

/// Bakes each mesh once.
pub struct Suite {
    settings: BakeSettings,
    rock_resolution: u32,
    machine_cells: u32,
    creature_cell: f64,
    baked: Vec<(Subject, Asset)>,
}

impl Suite {
    pub fn new(settings: BakeSettings) -> Self {
        Self {
            settings,
            rock_resolution: ROCK_RESOLUTION,
            machine_cells: MACHINE_CELLS,
            creature_cell: CREATURE_CELL,
            baked: Vec::new(),
        }
    }

    pub fn content(&mut self, sample: &Sample) -> Result<Content> {
        let mut scene = Scene::new();
        scene.add_mesh("subject", self.asset(sample.subject)?)?;
        let mut node = Node::of_mesh("subject");
        node.double_sided = Some(false);
        let step = DVec3::new(2.2, 2.2, if sample.subject == Subject::Creature { 4.0 } else { 2.2 });
        node.repeat = Some(Repeat::new(UVec3::from(sample.copies), step).into());
        let mut animation = Animation::of_clip("0");
        animation.phases = sample.phases;
        node.animation = (sample.phases > 0).then(|| animation.into());
        scene.add(node)?;

        let (eye, target) = (DVec3::from(sample.eye), DVec3::from(sample.target));
        let mut path = CameraPath::from(Camera::looking_at(eye, target));
        // Sideways, so that occlusion's guess is not always right.
        path.push(eye + 0.1 * (target - eye).cross(DVec3::Y), target);
        scene.change_settings(|settings| settings.camera = Some(path))?;
        Ok(Content { name: sample.name.to_owned(), scene, times: None })
    }

    fn asset(&mut self, subject: Subject) -> Result<Asset> {
        if let Some((_, asset)) = self.baked.iter().find(|(own, _)| *own == subject) {
            return Ok(asset.clone());
        }
        let model = match subject {
            Subject::Rock => Mesh::rock(1, self.rock_resolution).into(),
            Subject::Machine => machine(self.machine_cells).into(),
            Subject::Creature => creature::model(self.creature_cell),
        };
        let asset = scree::bake(&model, &self.settings)?;
        self.baked.push((subject, asset.clone()));
        Ok(asset)
    }
}

/// A lattice of wheels on axles, so many a side: flat faces, sharp edges, and thin parts that hide each other.
fn machine(cells: u32) -> Mesh {
    let wheel = [
        Shape::Torus { radius: 0.36, tube_radius: 0.05, segments: 32 },
        Shape::Cylinder { radius: 0.03, height: 1.0, segments: 24 },
        Shape::Cylinder { radius: 0.12, height: 0.2, segments: 48 },
        Shape::Box { size: Vec3::new(0.7, 0.03, 0.08), segments: 1 },
        Shape::Box { size: Vec3::new(0.08, 0.02, 0.7), segments: 1 },
    ];
    let wheel = wheel.map(Mesh::from);
    let (mut machine, cell_size) = (Mesh::default(), 1.7 / f64::from(cells));
    for number in 0..cells.pow(3) {
        let cell = UVec3::new(number % cells, number / cells % cells, number / cells.pow(2));
        let place = DAffine3::from_translation((cell.as_dvec3() + 0.5) * cell_size - 0.85)
            * DAffine3::from_rotation_x(FRAC_PI_2 * f64::from(cell.element_sum() % 2))
            * DAffine3::from_rotation_y(f64::from(number))
            * DAffine3::from_scale(DVec3::splat(cell_size));
        wheel.iter().for_each(|part| machine.append(part, &place));
    }
    machine
}

#[cfg(test)]
#[test]
fn each_scene_has_its_copies_and_a_camera_that_sees_them_from_outside() {
    let mut suite =
        Suite { rock_resolution: 4, machine_cells: 1, creature_cell: 0.1, ..Suite::new(BakeSettings::default()) };
    let counts = SAMPLES.each_ref().map(|sample| {
        let scene = suite.content(sample).unwrap().scene;
        let (bounds, path) = (scene.bounds(), scene.settings().camera.as_ref().unwrap());
        for camera in path.keys() {
            let is_inside = |point: DVec3| point.clamp(bounds.min, bounds.max) == point;
            let mut sight = (0..150).map(|step| camera.eye.lerp(camera.target, f64::from(step) / 100.0));
            assert!(!is_inside(camera.eye) && sight.any(is_inside), "{}", sample.name);
        }
        scene.nodes().flat_map(|node| scene.copies(node)).map(|copies| copies.transforms().count()).sum::<usize>()
    });
    assert_eq!(counts, [1, 1024, 64, 4096, 99_856, 1_000_000, 10_000, 10_000]);
}
