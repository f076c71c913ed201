//! The same-picture checks: every way through the renderer must give the depth that the plainest one gives.

use anyhow::{Context, Result, ensure};
use scree::glam::{DVec3, UVec2};
use scree::scene::Transform;
use scree::{Asset, Camera, Output, Projection, Raster, Traversal, ViewSettings};

use super::samples;
use crate::arguments::{self, Drawing};
use crate::player::Player;
use scree::headless::Gpu;

/// Odd, so that no tile or pyramid level fits it exactly.
const SIZE: &str = "203x149";

type Depths = Vec<Vec<f32>>;
type Change = fn(&mut ViewSettings);

const VARIANTS: [(&str, Change); 6] = [
    ("the persistent queue", |settings| settings.traversal = Traversal::Persistent),
    ("a queue whose groups give up", |settings| {
        (settings.traversal, settings.tuning.step_budget, settings.tuning.polls) =
            (Traversal::Persistent, Some(200), Some(0));
    }),
    ("a queue whose slots are abandoned", |settings| {
        settings.traversal = Traversal::Persistent;
        settings.tuning.abandons_slots = true;
    }),
    ("a queue with more groups than run at once", |settings| {
        (settings.traversal, settings.tuning.workgroups) = (Traversal::Persistent, Some(16_384));
    }),
    ("occlusion by levels", |settings| settings.occlusion = true),
    ("occlusion in the queue", |settings| (settings.traversal, settings.occlusion) = (Traversal::Persistent, true)),
];

fn looking(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::looking_at(eye.into(), target.into())
}

/// A step, two cuts, one close enough to be clipped, a view from within a rock, and one without perspective.
fn tour() -> [Camera; 6] {
    let (mut clipped, mut parallel) = (looking([0.2, 0.1, 1.5], [0.0, 0.0, -5.0]), looking([9.0, 6.0, 9.0], [0.0; 3]));
    (clipped.near, parallel.projection) = (0.6, Projection::Orthographic { height: 12.0 });
    let front = looking([0.0, 3.0, 11.0], [0.0; 3]);
    [
        front,
        looking([0.4, 3.1, 10.8], [0.0; 3]),
        looking([-8.0, -1.0, -6.0], [0.0; 3]),
        clipped,
        looking([0.0; 3], [1.0, 0.2, 0.3]),
        parallel,
    ]
}
const FROM_WITHIN: usize = 4;

struct Rig<'a> {
    gpu: &'a Gpu,
    player: Player<'a>,
    plainest: ViewSettings,
}

impl<'a> Rig<'a> {
    /// With every page resident, since the picture depends on which are.
    fn new(gpu: &'a Gpu, drawing: &'a Drawing, rock: &Asset) -> Result<Self> {
        let mut player = Player::new(gpu, samples::heap(rock)?, drawing)?;
        let settings = &mut player.view.settings;
        (settings.outputs.depth, settings.tuning.first_list_entries) = (true, Some(1 << 16));
        let plainest = settings.clone();
        (settings.error_px, player.camera) = (0.0, looking([0.0, 0.0, -4.0], [0.0; 3]));
        player.settle()?;
        Ok(Self { gpu, player, plainest })
    }

    /// One frame at each camera, each with the one before as its history and with a rock elsewhere.
    fn depths(&mut self, raster: Raster, change: Change) -> Result<Depths> {
        let Self { gpu, player, plainest } = self;
        player.view.settings = plainest.clone();
        player.view.settings.raster = raster;
        change(&mut player.view.settings);
        let frames = tour().into_iter().zip(0u8..).map(|(camera, number)| {
            let (scene, place) = (&mut player.content.scene, DVec3::new(f64::from(number) - 2.0, 1.0, 5.0));
            let mover = scene.roots().nth(1);
            mover.map(|node| scene.set_transform(node, Transform::at(place))).transpose()?;
            player.go_to(1, 2)?;
            player.camera = camera;
            ensure!(!player.draw_unshaded()?.statistics.overflow, "a list overflowed");
            read_depths(gpu, player)
        });
        frames.collect()
    }

    /// Against rays through the same triangles on the CPU, with the scene and the settings as the latest tour left them.
    fn matches_rays(&mut self) -> Result<()> {
        let Self { gpu, player, .. } = self;
        (player.view.settings.error_px, player.camera) = (0.0, looking([3.0, 9.0, 7.0], [0.0; 3]));
        player.settle()?;
        let (camera, size, depths) = (player.camera, player.view.size, read_depths(gpu, player)?);
        let (mut hits, mut wrong) = (0, 0);
        for (index, depth) in (0..).zip(depths).step_by(7) {
            let pixel = UVec2::new(index % size.x, index / size.x).as_dvec2() + 0.5;
            let hit = player.content.scene.trace(&camera.ray(pixel, size.as_dvec2()))?;
            let traced = hit
                .and_then(|hit| camera.project(hit.point, size.as_dvec2()))
                .map_or(0.0, |(_, distance)| camera.near / distance);
            hits += u32::from(hit.is_some());
            wrong += u32::from((f64::from(depth) - traced).abs() > 1e-3 * traced);
        }
        // Vertices snap to a grid within the pixel, which moves the odd pixel of an outline to its other side.
        ensure!(hits > 500 && wrong <= hits / 50, "{wrong} of {hits} rays disagree");
        Ok(())
    }

    /// Shadows darken some of the picture, and brighten none of it.
    fn casts_shadows(&mut self) -> Result<()> {
        let mut pictures = Vec::new();
        for has_shadows in [false, true] {
            (self.player.view.settings, self.player.camera) = (self.plainest.clone(), tour()[0]);
            self.player.view.settings.shadows.enabled = has_shadows;
            self.player.converge()?;
            pictures.push(self.player.read_picture()?.pixels()?);
        }
        let count = |is_counted: fn(i32) -> bool| {
            pictures[0]
                .iter()
                .zip(&pictures[1])
                .filter(|(lit, shaded)| is_counted(i32::from(shaded[1]) - i32::from(lit[1])))
                .count()
        };
        let (darker, brighter) = (count(|change| change < -16), count(|change| change > 1));
        ensure!(
            (100..pictures[0].len() / 4).contains(&darker) && brighter == 0,
            "{darker} pixels got darker, and {brighter} brighter"
        );
        Ok(())
    }
}

/// As the GPU has them, bit for bit.
fn read_depths(gpu: &Gpu, player: &Player) -> Result<Vec<f32>> {
    let bytes = gpu.read_texture(player.view.output(Output::Depth).context("the frame wrote no depth")?)?;
    Ok(bytemuck::pod_collect_to_vec(&bytes))
}

fn same(found: &Depths, expected: &Depths) -> Result<()> {
    for ((found, expected), number) in found.iter().zip(expected).zip(1..) {
        let differing = found.iter().zip(expected).filter(|(a, b)| a.to_bits() != b.to_bits()).count();
        ensure!(differing == 0, "{differing} pixels differ in frame {number}");
        ensure!(expected.iter().any(|&depth| depth > 0.0), "frame {number} is empty");
    }
    Ok(())
}

fn is_closed(depths: &Depths) -> Result<()> {
    let holes = depths[FROM_WITHIN].iter().filter(|&&depth| depth == 0.0).count();
    ensure!(holes == 0, "{holes} pixels show through a closed mesh");
    Ok(())
}

/// Hands each check's name and outcome to `report`. It fails if the checks cannot go on.
pub fn run(gpu: &Gpu, adapter: Option<&str>, report: &mut dyn FnMut(&str, Result<()>) -> Result<()>) -> Result<()> {
    let flags = ["--size", SIZE, "--no-shadows", "--no-ao", "--aa", "none", "--no-occlusion", "--traversal", "levels"];
    let [best, plain] =
        ["--atomics=auto", "--default-limits"].map(|device| arguments::drawing_with(&[&flags[..], &[device]].concat()));
    let (rock, plain_gpu) = (samples::rock(40)?, Gpu::open(adapter, &plain.renderer_settings())?);
    let (mut rig, mut plain_rig) = (Rig::new(gpu, &best, &rock)?, Rig::new(&plain_gpu, &plain, &rock)?);
    for raster in [Raster::Auto, Raster::Software, Raster::Hardware] {
        let mut report =
            |name: &str, outcome| report(&format!("raster {}: {name}", format!("{raster:?}").to_lowercase()), outcome);
        let expected = rig.depths(raster, |_| {})?;
        report("a ray trace", rig.matches_rays())?;
        report("no cracks", is_closed(&expected))?;
        for (name, change) in VARIANTS {
            report(name, rig.depths(raster, change).and_then(|found| same(&found, &expected)))?;
        }
        let (_, everything) = VARIANTS[VARIANTS.len() - 1];
        report(
            "32-bit atomics and default limits",
            plain_rig.depths(raster, everything).and_then(|found| same(&found, &expected)),
        )?;
    }
    report("light and shadows", rig.casts_shadows())
}

#[cfg(test)]
#[test]
fn the_comparisons_find_one_wrong_pixel() {
    let (right, mut holed) = (vec![vec![0.5; 9]; 6], vec![vec![0.5; 9]; 6]);
    holed[FROM_WITHIN][3] = 0.0;
    assert!(same(&right, &right).is_ok() && is_closed(&right).is_ok());
    assert!(
        same(&holed, &right).is_err()
            && is_closed(&holed).is_err()
            && same(&vec![vec![0.0]], &vec![vec![0.0]]).is_err()
    );
}
