//! Streaming changes how fine the picture is, and never opens it.

use glam::{DAffine3, UVec2};

use super::stage::*;
use crate::asset::PAGE_BYTES;
use crate::render::gpu::Profile;
use crate::testing::*;
use crate::*;

const PIXELS: usize = 96 * 64;

/// A stage that shows a rock from inside, at full detail if it can.
fn cave(mut stage: Stage, asset: &Asset) -> Stage {
    stage.add(asset, &[DAffine3::IDENTITY], Sides::Both);
    stage.view.settings.error_px = 0.0;
    stage
}

fn turned(step: u32) -> Camera {
    let angle = f64::from(step) * 0.4;
    looking([0.0; 3], [angle.cos(), (0.7 * angle).sin(), angle.sin()])
}

fn with_pool(pages: u64) -> RendererSettings {
    RendererSettings {
        pool_bytes: pages * PAGE_BYTES as u64,
        upload_bytes_per_frame: 2 * PAGE_BYTES as u64,
        ..Default::default()
    }
}

#[test]
fn a_settled_picture_is_the_fully_resident_one() {
    let [mut resident, mut streamed] =
        [1000, u64::from(ROCK.info().pages) - 2].map(|pages| cave(Stage::with(&with_pool(pages), 96, 64), &ROCK));
    resident.load_everything();
    for camera in (0..12).map(|step| turned(3 * step)) {
        resident.draw(&camera);
        assert_eq!(streamed.settle(&camera).error_px, 0.0);
        assert_same(&streamed.depth(), &resident.depth(), camera);
    }
    assert!(streamed.draw(&turned(0)).streamed_bytes > resident.draw(&turned(0)).streamed_bytes, "nothing was evicted");
}

#[test]
fn a_small_pool_raises_the_error_and_leaves_no_hole() {
    let settings = with_pool(5);
    let mut stage = cave(Stage::with(&settings, 96, 64), &ROCK);
    for step in 0..40 {
        stage.renderer.wait_for_pages();
        assert!(stage.draw(&turned(step)).resident_bytes <= settings.pool_bytes);
        assert_eq!(covered(&stage.depth()), PIXELS, "frame {step}");
    }
    let settled = stage.settle(&turned(0));
    assert!(settled.error_px > 0.0);
    assert_eq!(stage.settle(&turned(0)).streamed_bytes, settled.streamed_bytes);
    assert_fails(Stage::with(&with_pool(1), 8, 8).renderer.add_asset(&ROCK), "the geometry pool is too small");
}

#[test]
fn a_pool_may_span_several_bindings() {
    let settings = RendererSettings::default();
    let profile = Profile {
        binding_bytes: (u64::from(ROCK.info().pages) / 2 + 1) * PAGE_BYTES as u64,
        ..Profile::of(&BEST.device, &settings).unwrap()
    };
    let banked = Renderer::with_profile(&BEST.device, &BEST.queue, &settings, profile).unwrap();
    let [banked, plain] = [Stage::around(&BEST, banked, UVec2::new(96, 64)), Stage::new(96, 64)].map(|stage| {
        let mut stage = cave(stage, &ROCK);
        stage.view.settings.tuning.first_list_entries = Some(1024);
        stage.load_everything();
        stage
    });
    assert_eq!(banked.renderer.world.streamer.geometry.pool.banks.len(), 2);
    assert_same(&banked.depth(), &plain.depth(), "two banks");
}

#[test]
fn pages_that_cannot_be_read_leave_the_coarser_geometry_on_screen() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rock.scree");
    type Damage = fn(&mut Vec<u8>);
    let damages: [(Damage, &str); 2] =
        [(|bytes| bytes.truncate(bytes.len() / 3), "ends too early"), (|bytes| bytes[200_000..].fill(1), "checksum")];
    for (damage, expected) in damages {
        ROCK.save(&path).unwrap();
        let mut stage = cave(Stage::new(96, 64), &Asset::open(&path).unwrap());
        let mut bytes = std::fs::read(&path).unwrap();
        damage(&mut bytes);
        std::fs::write(&path, bytes).unwrap();
        assert!(stage.settle(&turned(0)).error_px > 0.0);
        assert_eq!(covered(&stage.depth()), PIXELS);
        let message = stage.renderer.take_streaming_error().unwrap().to_string();
        assert!(message.contains("rock.scree: page") && message.contains(expected), "{message}");
    }
}

#[test]
fn paused_streaming_loads_nothing() {
    let mut stage = cave(Stage::new(96, 64), &ROCK);
    stage.renderer.pause_streaming(true);
    let first = stage.draw(&turned(0));
    stage.renderer.wait_for_pages();
    assert_eq!(stage.draw(&turned(0)).triangles_rasterized, first.triangles_rasterized);
    stage.renderer.pause_streaming(false);
    assert!(stage.settle(&turned(0)).triangles_rasterized > 2 * first.triangles_rasterized);
}

#[test]
fn what_a_frame_reads_back_does_not_grow_with_the_pages_that_are_known() {
    let mut stage = cave(Stage::new(96, 64), &ROCK);
    stage.settle(&turned(0));
    let (expected, read_back) = (stage.depth(), stage.view.page_demand.list_bytes());
    (0..300).for_each(|_| _ = stage.renderer.add_asset(&ROCK).unwrap());
    stage.settle(&turned(0));
    assert_same(&stage.depth(), &expected, "among other assets");
    assert_eq!(stage.view.page_demand.list_bytes(), read_back);
    let words: Vec<u32> = stage.read_buffer(&stage.view.page_demand.buffer);
    assert!((1..=ROCK.info().pages).contains(&words[0]), "{} requests", words[0]);
    assert!(words[read_back as usize / 4..].iter().all(|&priority| priority == 0));
}

#[test]
fn an_asset_that_is_being_drawn_can_be_saved_over() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rock.scree");
    ROCK.save(&path).unwrap();
    let mut stage = cave(Stage::new(96, 64), &Asset::open(&path).unwrap());
    CHECKERED.save(&path).unwrap();
    assert_eq!(stage.settle(&turned(0)).error_px, 0.0);
    assert_eq!(Asset::open(&path).unwrap().info().triangles, CHECKERED.info().triangles);
}

#[test]
fn a_list_of_requests_that_overflows_grows_to_what_is_wanted_and_no_further() {
    let mut stage = Stage::new(96, 64);
    (0..100).for_each(|_| _ = stage.renderer.add_asset(&ROCK).unwrap());
    stage.add(&ROCK, &heap(200), Sides::Front);
    stage.view.settings.error_px = 0.02;
    stage.view.settings.tuning.first_list_entries = Some(1);
    stage.settle(&looking([0.0, 1.0, 9.0], [0.0; 3]));
    let (wanted, demand) = (stage.read_buffer::<u32>(&stage.view.page_demand.buffer)[0], &stage.view.page_demand);
    assert!(wanted > 4 && (wanted..=4 * wanted).contains(&demand.capacity), "{} for {wanted}", demand.capacity);
}

#[test]
fn small_assets_share_slots_and_draw_as_they_do_alone() {
    let rocks: Vec<Asset> = (1..=12).map(|resolution| baked(Mesh::rock(1, resolution))).collect();
    let place = |number: usize| {
        DAffine3::from_translation(glam::DVec3::new((number % 8) as f64, (number / 8) as f64, 0.0) * 2.5)
    };
    let camera = looking([9.0, 6.0, 16.0], [9.0, 6.0, 0.0]);
    let (mut stage, mut alone) = (Stage::with(&with_pool(24), 96, 64), Stage::new(96, 64));
    let (mut expected, mut ids) = (vec![0; PIXELS], Vec::new());
    for (number, rock) in rocks.iter().cycle().take(48).enumerate() {
        for stage in [&mut stage, &mut alone] {
            ids.push(stage.renderer.add_asset(rock).unwrap());
            stage.renderer.add_instance(ids[ids.len() - 1], 0, place(number), Sides::Front).unwrap();
        }
        alone.draw(&camera);
        alone.renderer.remove_asset(ids.pop().unwrap()).unwrap();
        expected.iter_mut().zip(alone.depth()).for_each(|(nearest, own)| *nearest = own.max(*nearest));
    }
    stage.settle(&camera);
    assert_same(&stage.depth(), &expected, "in shared slots");
    ids.into_iter().for_each(|id| stage.renderer.remove_asset(id).unwrap());
    assert_eq!(stage.draw(&camera).resident_bytes, 0);
}
