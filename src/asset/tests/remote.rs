//! Previews, and traces that read from afar.

use glam::{DAffine3, DVec3, UVec2};

use super::*;
use crate::testing::*;
use crate::{Mesh, Model, Ray};

fn preview_of(asset: &Asset) -> Option<Asset> {
    pollster::block_on(Asset::preview_from_source(asset.bytes().unwrap())).unwrap()
}

fn preview_within(asset: &Asset, budget: u64) -> Asset {
    let mut spool = Spool::new();
    spool.append(&asset.bytes().unwrap()[asset.0.pages.start as usize..]).unwrap();
    Asset::from_bytes(preview::within(asset.directory(), budget, &mut spool).unwrap()).unwrap()
}

/// Cards whose textures hardly compress.
fn noisy_cards(count: usize) -> Model {
    let mut random = Random(1);
    let mut image = || picture(UVec2::new(500, 300), |_| [random.below(256) as u8, random.below(256) as u8, 9, 255]);
    let mut model = card(2, image(), |_| {});
    for number in 1..count {
        model.images.push(image());
        model.materials.push(crate::Material { base_color_map: Some(crate::Map::new(number)), ..Default::default() });
    }
    model.meshes[0].triangle_materials = (0..8).map(|triangle| (triangle % count) as u16).collect();
    model
}

#[test]
fn a_preview_leaves_out_morph_offsets() {
    let (whole, preview) = (&*worm::WORM, preview_within(&worm::WORM, 0));
    preview.verify().unwrap();
    assert!(preview.rig(0).offsets.is_empty() && !whole.rig(0).offsets.is_empty());
    assert!(clusters_of(&preview).iter().flat_map(|(_, own)| &own.bindings).all(|binding| binding.offsets == 0));
}

#[test]
fn a_preview_of_any_size_is_a_closed_cut() {
    let counts = [0, 90_000, 200_000, u64::MAX].map(|budget| {
        let preview = preview_within(&ROCK, budget);
        preview.verify().unwrap();
        assert!(
            preview.info().bounds == ROCK.info().bounds
                && (budget == 0 || preview.0.pages.clone().count() as u64 <= budget)
        );
        let triangles = triangles_of(cut(&clusters_of(&preview), |_| true));
        assert!(open_edges(&triangles).is_empty());
        triangles.len() as u64
    });
    assert!(counts.is_sorted_by(|a, b| a < b) && counts[3] == ROCK.info().triangles, "{counts:?}");
    preview_within(&baked(cases::tiles(4, 40)), 40_000).verify().unwrap();
}

#[test]
fn only_a_file_that_would_start_slowly_has_a_preview_and_it_comes_first() {
    assert!(preview_of(&ROCK).is_none() && preview_of(&baked(noisy_cards(4))).is_none());
    let whole = baked(noisy_cards(6));
    let (preview, mut bytes) = (preview_of(&whole).unwrap(), whole.bytes().unwrap());
    assert_eq!(format::stated_length(&bytes[..1000]), Some(bytes.len() as u64));
    assert!(preview.materials() == whole.materials() && preview.info().file_bytes < whole.info().file_bytes / 16);
    for number in 0..6 {
        let size = preview.directory().textures[number].size;
        assert!(
            size.x > 15 && whole.directory().textures[number].chain().levels.iter().any(|level| level.size == size)
        );
        let [small, large] = [&preview, &whole].map(|asset| pollster::block_on(asset.tile(number, 0)).unwrap().values);
        assert_eq!(small, large);
    }

    bytes[1000] ^= 1;
    assert_fails(pollster::block_on(Asset::preview_from_source(bytes.clone())), "the section PRVW is damaged");
    let damaged = Asset::from_bytes(bytes).unwrap();
    assert_fails(damaged.verify(), "PRVW");
    assert_fails(damaged.verify_checksums(), "PRVW");
}

#[test]
fn a_trace_finds_the_source_triangle() {
    let (mesh, mut random) = (Mesh::rock(1, 96), Random(2));
    let world_from_mesh = DAffine3::from_translation(DVec3::X * 5e6) * DAffine3::from_scale(DVec3::new(-2.0, 1.0, 3.0));
    let corner =
        |vertex: u32| world_from_mesh.transform_point3(glam::Vec3::from(mesh.positions[vertex as usize]).as_dvec3());
    for is_inside in [false, true, false, true] {
        let (centre, direction) = (world_from_mesh.translation, random.point().normalize());
        let ray = Ray::new(if is_inside { centre } else { centre - 20.0 * direction }, direction);
        let contacts = mesh.triangles.iter().filter_map(|corners| ray.touches(corners.map(corner)));
        let expected = contacts.map(|contact| contact.distance).fold(f64::INFINITY, f64::min);
        let hit = pollster::block_on(ROCK.trace(0, world_from_mesh, &ray)).unwrap().unwrap();
        assert!((hit.distance - expected).abs() < 2e-3 && hit.is_back == is_inside, "{hit:?} {expected}");
    }
    assert_eq!(pollster::block_on(ROCK.trace(0, world_from_mesh, &Ray::new(DVec3::ZERO, DVec3::Y))).unwrap(), None);
    assert_fails(pollster::block_on(ROCK.trace(1, world_from_mesh, &Ray::new(DVec3::ZERO, DVec3::Y))), "mesh 1");
}
