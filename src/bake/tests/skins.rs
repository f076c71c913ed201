//! Meshes that bend.

use super::*;
use crate::testing::worm::{BODY, WORM, any_pose, posed, worm};
use crate::{Influence, Ray};

#[test]
fn any_cut_is_closed_and_within_its_bounds_in_any_pose() {
    let (clusters, mut random, mut sizes) = (clusters_of(&WORM), Random(1), Vec::new());
    for _ in 0..20 {
        let (mesh, posed) = WORM.posed_meshes(&any_pose(&mut random, 2.0)).remove(0);
        let (rig, is_open) = (WORM.rig(mesh), random_openings(&WORM, &clusters, &mut random));
        let mut triangles = Vec::new();
        for cluster in cut(&clusters, |group| is_open[group]) {
            let points = Vec::from_iter(rig.points_of(&posed, cluster).map(|point| point.to_array().map(f64::to_bits)));
            triangles.extend(cluster.triangles.iter().map(|corners| corners.map(|corner| points[usize::from(corner)])));
        }
        assert_eq!(open_edges(&triangles).len(), 0);
        sizes.push(triangles.len());
        for (group, cluster) in &clusters {
            let group = &WORM.directory().groups[*group];
            let bounds = rig.around(&posed, group.bounds.widened(), group.sway.as_deref());
            assert_eq!(bounds.union(rig.points_of(&posed, cluster).collect()), bounds);
        }
    }
    sizes.dedup();
    assert!(sizes.len() > 10 && WORM.info().root_triangles <= 128, "{sizes:?}");
}

#[test]
fn a_file_keeps_clips_and_weights_and_a_trace_hits_the_posed_surface() {
    let (source, mut random) = (worm(48), Random(2));
    let asset = Asset::from_bytes(file_bytes(&WORM)).unwrap();
    asset.verify().unwrap();
    assert_eq!(asset.clips(), source.clips);
    let pose = any_pose(&mut random, 0.6);
    let (mesh, mut hits) = (posed(&source, &pose), 0);
    let (expected, placement) = (baked(mesh.clone()), glam::DAffine3::from_translation(DVec3::X));
    for corners in mesh.triangles.iter().step_by(601) {
        let middle =
            corners.iter().map(|&corner| Vec3::from(mesh.positions[corner as usize]).as_dvec3()).sum::<DVec3>() / 3.0;
        let from = 9.0 * random.point().normalize();
        let ray = Ray::new(middle + DVec3::X + from, -from);
        let found = pollster::block_on(asset.trace_posed(BODY, &pose, placement, &ray)).unwrap().unwrap();
        let wanted = pollster::block_on(expected.trace(0, placement, &ray)).unwrap().unwrap();
        hits += usize::from(found.point.distance(wanted.point) < 0.003 && found.is_back == wanted.is_back);
    }
    // One may graze.
    assert!(hits >= 30, "{hits}");
}

#[test]
fn a_broken_skin_or_clip_is_left_out_with_a_warning() {
    type Spoil = fn(&mut Model);
    fn influence(model: &mut Model) -> &mut Influence {
        &mut model.meshes[0].deformation.as_mut().unwrap().influences[0]
    }
    let flaws: [(Spoil, &str); 6] = [
        (|model| influence(model).joint = 9, "joint of vertex 0 does not exist"),
        (|model| influence(model).weight = f32::NAN, "weight of vertex 0 is NaN"),
        (|model| influence(model).vertex = 1 << 20, "a weight is for vertex"),
        (|model| model.clips[0].channels[0].times.reverse(), "out of order"),
        (|model| model.clips[0].channels[0].node = 99, "a node that does not exist"),
        (|model| _ = model.clips[1].channels[0].values.pop(), "5 numbers for 2 keys"),
    ];
    for (spoil, cause) in flaws {
        let mut model = worm(3);
        spoil(&mut model);
        let asset = baked(model);
        assert!(asset.warnings().iter().any(|warning| warning.contains(cause)), "{cause}: {:?}", asset.warnings());
        assert_eq!(asset.info().triangles, 72);
    }
}

#[test]
fn a_clips_bounds_are_tight() {
    let (source, mut player) = (worm(48), crate::Player::new(&WORM));
    player.play(Some(0)).unwrap();
    let points = (0..=10).flat_map(|step| {
        player.seek(0.1 * f64::from(step));
        posed(&source, &player.pose()).positions
    });
    let (expected, found): (crate::Bounds, _) =
        (points.map(|own| Vec3::from(own).as_dvec3()).collect(), WORM.bounds_of_clip(0));
    assert!(
        found.min.abs_diff_eq(expected.min, 0.1) && found.max.abs_diff_eq(expected.max, 0.1),
        "{found:?} {expected:?}"
    );
}
