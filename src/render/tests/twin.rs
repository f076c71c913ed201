//! A plain CPU twin of culling, which looks at every cluster and uses no tree.

use glam::{DAffine3, DVec2, DVec3};
use rustc_hash::FxHashSet;

use super::stage::*;
use crate::asset::cluster::Cluster;
use crate::asset::{Group, HEADER_WORDS};
use crate::render::gpu::records::VisibleCluster;
use crate::render::world::linear::Linear;
use crate::testing::{ROCK, clusters_of};
use crate::*;

struct Twin<'a> {
    camera: &'a Camera,
    size: DVec2,
    error_px: f64,
    view_from_grid: DAffine3,
    stretch: f64,
}

impl Twin<'_> {
    fn pixels_per_unit(&self, z: f64) -> f64 {
        let is_pinhole = matches!(self.camera.projection, Projection::Perspective { .. });
        self.camera.focal_length(self.size.y as u32) / if is_pinhole { z.max(self.camera.near) } else { 1.0 }
    }

    /// The error of a group's simplified form, over the allowed one.
    fn coarseness(&self, group: &Group) -> f64 {
        let nearest = self.view_from_grid.transform_point3(group.sphere.center.as_dvec3()).z
            - f64::from(group.sphere.radius) * self.stretch;
        f64::from(group.error) * self.stretch * self.pixels_per_unit(nearest) / self.error_px
    }

    /// Whether the rectangle around the cluster's box, moved out by `margin` pixels, holds a pixel's centre.
    fn is_on_screen(&self, cluster: &Cluster, margin: f64, growth: f64) -> bool {
        let (min, size) = (cluster.bounds().min.as_dvec3(), cluster.bounds().size().as_dvec3());
        let corners = Bounds { min, max: min + size * growth }
            .corners()
            .map(|corner| self.view_from_grid.transform_point3(corner));
        assert!(corners.iter().all(|corner| corner.z > self.camera.near));
        let pixels: Bounds = corners.iter().map(|corner| *corner * self.pixels_per_unit(corner.z)).collect();
        let first = (pixels.min.truncate() + self.size / 2.0 - 0.5 - margin).ceil().max(DVec2::ZERO);
        first.cmple((pixels.max.truncate() + self.size / 2.0 - 0.5 + margin).floor().min(self.size - 1.0)).all()
    }

    /// Rounding may decide a close case either way. With `leeway` 1 all of them are selected, and with -1 none.
    fn selects(&self, group: &Group, cluster: &Cluster, leeway: f64) -> bool {
        let own = cluster.finer_group.map_or(0.0, |finer| self.coarseness(&ROCK.directory().groups[finer as usize]));
        self.coarseness(group) > 1.0 - 1e-5 * leeway
            && own <= 1.0 + 1e-5 * leeway
            && self.is_on_screen(cluster, 0.06 * leeway, 1.0 + leeway.max(0.0) / 127.0)
    }
}

/// Of the rock's clusters, in their order.
fn headers() -> Vec<[u32; HEADER_WORDS]> {
    let of_pages = (0..ROCK.directory().pages.len()).flat_map(|page| {
        let packed = pollster::block_on(ROCK.packed_page(page)).unwrap();
        packed.as_chunks::<HEADER_WORDS>().0[..ROCK.read_page(page).unwrap().len()].to_vec()
    });
    of_pages.collect()
}

/// Draws a frame, and gives the instance and the header of each cluster in it.
fn drawn<'a>(stage: &mut Stage, camera: &Camera, pool: &'a [u32]) -> FxHashSet<(u32, &'a [u32])> {
    let statistics = stage.draw(camera);
    let mut visible: Vec<VisibleCluster> = stage.read_buffer(&stage.view.selection.culling.lists.visible);
    visible.truncate((statistics.clusters_software + statistics.clusters_hardware) as usize);
    let header = |cluster: &VisibleCluster| &pool[cluster.address as usize..][..HEADER_WORDS];
    let selected: FxHashSet<_> = visible.iter().map(|cluster| (cluster.instance, header(cluster))).collect();
    assert_eq!(selected.len(), visible.len(), "a cluster is drawn twice");
    selected
}

#[test]
fn the_gpu_selects_the_clusters_that_the_twin_does() {
    let (transforms, clusters, directory, headers) = (heap(40), clusters_of(&ROCK), ROCK.directory(), headers());
    let mut stage = Stage::new(203, 151);
    stage.add(&ROCK, &transforms, Sides::Both);
    stage.load_everything();
    let pool: Vec<u32> = stage.read_buffer(&stage.renderer.world.streamer.geometry.pool.banks[0]);

    let orthographic =
        Camera { projection: Projection::Orthographic { height: 5.0 }, ..looking([9.0, 3.0, 9.0], [0.0; 3]) };
    for (camera, error_px) in [
        (looking([1.0, 2.0, 9.0], [3.0, 0.0, 0.0]), 0.2),
        (looking([0.0, 30.0, 40.0], [0.0; 3]), 0.1),
        (looking([0.0, 10.0, 20.0], [0.0; 3]), 1.5),
        (orthographic, 0.4),
    ] {
        let twin_selection = |leeway: f64| {
            let mut selected = FxHashSet::default();
            for (instance, transform) in (0..).zip(&transforms) {
                let world_from_grid = *transform * directory.meshes[0].grid.mesh_from_grid();
                let view_from_grid = DAffine3::from_mat3(camera.view_from_world())
                    * DAffine3::from_translation(DVec3::ZERO - camera.eye)
                    * world_from_grid;
                let twin = Twin {
                    camera: &camera,
                    size: stage.view.size.as_dvec2(),
                    error_px,
                    view_from_grid,
                    stretch: Linear::of(world_from_grid.matrix3).1,
                };
                let chosen = clusters
                    .iter()
                    .zip(&headers)
                    .filter(|((group, cluster), _)| twin.selects(&directory.groups[*group], cluster, leeway));
                selected.extend(chosen.map(|(_, header)| (instance, &header[..])));
            }
            selected
        };
        let (certain, possible) = (twin_selection(-1.0), twin_selection(1.0));
        assert!(
            certain.len() >= 40 && 100 * certain.len() >= 98 * possible.len(),
            "{} and {}",
            certain.len(),
            possible.len()
        );
        let selections = [Traversal::Persistent, Traversal::Levels].map(|traversal| {
            let settings = &mut stage.view.settings;
            (settings.traversal, settings.occlusion, settings.error_px) = (traversal, false, error_px as f32);
            let selected = drawn(&mut stage, &camera, &pool);
            assert_eq!(
                (certain.difference(&selected).count(), selected.difference(&possible).count()),
                (0, 0),
                "{traversal:?}"
            );
            selected
        });
        assert!(selections[0] == selections[1]);
    }
}

#[test]
fn cones_drop_many_clusters_and_none_with_a_triangle_that_faces_the_eye() {
    let (mut transforms, clusters, headers) = (heap(40), clusters_of(&ROCK), headers());
    transforms.push(DAffine3::from_scale(DVec3::new(2.0, 1e-6, 2.0)));
    let mut stages = [Sides::Both, Sides::Front].map(|sides| {
        let mut stage = Stage::new(203, 151);
        stage.add(&ROCK, &transforms, sides);
        stage.load_everything();
        (stage.view.settings.occlusion, stage.view.settings.error_px) = (false, 0.02);
        let pool: Vec<u32> = stage.read_buffer(&stage.renderer.world.streamer.geometry.pool.banks[0]);
        (stage, pool)
    });
    let orthographic = Projection::Orthographic { height: 9.0 };
    for camera in [
        looking([1.0, 2.0, 9.0], [0.0; 3]),
        looking([0.2, 1.2, 0.3], [0.0, 0.5, -1.0]),
        Camera { projection: orthographic, ..looking([9.0, -3.0, 9.0], [0.0; 3]) },
    ] {
        let [all, kept] = stages.each_mut().map(|(stage, pool)| drawn(stage, &camera, pool));
        assert!(kept.is_subset(&all) && 20 * kept.len() < 19 * all.len(), "{} of {}", kept.len(), all.len());
        for &(instance, header) in all.difference(&kept) {
            let world_from_grid = transforms[instance as usize] * ROCK.directory().meshes[0].grid.mesh_from_grid();
            let [eye, target] =
                [camera.eye, camera.target].map(|point| world_from_grid.inverse().transform_point3(point));
            let (_, cluster) = &clusters[headers.iter().position(|other| other == header).unwrap()];
            for [a, b, c] in cluster.corner_points().map(|corners| corners.map(DVec3::from)) {
                let ray = if camera.projection == orthographic { target - eye } else { a - eye };
                assert!((b - a).cross(c - a).dot(ray) >= 0.0, "a front face of instance {instance} is dropped");
            }
        }
    }
}
