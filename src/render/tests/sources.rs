//! Assets whose bytes come late, out of order, or not at the first try.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use glam::{DAffine3, DVec3};

use super::stage::*;
use crate::testing::*;
use crate::*;

#[derive(Default)]
struct Weather {
    is_down: AtomicBool,
    is_silent: AtomicBool,
    started: AtomicU32,
    /// The numbers of the reads, as they ended.
    ended: Mutex<Vec<u32>>,
}

/// Each read takes a time of its own, and every third fails.
struct Network(Vec<u8>, Arc<Weather>);

impl Source for Network {
    fn length(&self) -> u64 {
        self.0.length()
    }

    fn read(&self, range: Range<u64>) -> Reading<'_> {
        let (weather, number) = (self.1.clone(), self.1.started.fetch_add(1, SeqCst));
        let delay = Task::spawn(move |progress| {
            std::thread::sleep(Duration::from_millis(Random(number.into()).below(30) as u64));
            while weather.is_silent.load(SeqCst) && progress.report(0.0).is_ok() {
                std::thread::sleep(Duration::from_millis(1));
            }
            Ok(())
        });
        Box::pin(async move {
            delay.await.unwrap();
            self.1.ended.lock().unwrap().push(number);
            if number % 3 == 0 || self.1.is_down.load(SeqCst) {
                return Err(std::io::ErrorKind::ConnectionReset.into());
            }
            self.0.read(range).await
        })
    }
}

fn bytes_of(asset: &Asset) -> Vec<u8> {
    let mut bytes = Vec::new();
    asset.write_to(&mut bytes).unwrap();
    bytes
}

fn remote(asset: &Asset, weather: &Arc<Weather>) -> Asset {
    pollster::block_on(Asset::from_source(Network(bytes_of(asset), weather.clone()))).unwrap()
}

fn camera() -> Camera {
    looking([0.0, 1.5, 2.5], [0.0; 3])
}

fn stage_of(rock: &Asset, ground: &Asset) -> Stage {
    let mut stage = Stage::new(96, 64).with_picture(wgpu::TextureFormat::Rgba8UnormSrgb);
    stage.view.settings.error_px = 0.05;
    stage.view.settings.shadows.enabled = true;
    stage.add(rock, &[DAffine3::IDENTITY], Sides::Front);
    stage.add(ground, &[DAffine3::from_translation(-DVec3::Y) * DAffine3::from_scale(DVec3::splat(5.0))], Sides::Front);
    stage
}

fn settled(stage: &mut Stage) -> (Vec<u32>, Vec<[u8; 4]>) {
    stage.settle(&camera());
    (stage.depth(), stage.colors())
}

#[test]
fn a_source_that_delays_reorders_and_fails_ends_on_the_picture_of_a_file() {
    let (folder, weather) = (tempfile::tempdir().unwrap(), Arc::default());
    let [rock, ground] = [&*ROCK, &*CHECKERED].map(|asset| remote(asset, &weather));
    ROCK.save(folder.path().join("rock.scree")).unwrap();
    let expected = settled(&mut stage_of(&Asset::open(folder.path().join("rock.scree")).unwrap(), &CHECKERED));

    // Neither adding nor drawing waits for an answer.
    weather.is_silent.store(true, SeqCst);
    let mut stage = stage_of(&rock, &ground);
    assert!(!stage.draw(&camera()).settled && covered(&stage.depth()) == 0);
    weather.is_silent.store(false, SeqCst);
    // Frames that do not wait take in whatever has come.
    let start = Instant::now();
    while !stage.draw(&camera()).settled {
        assert!(start.elapsed() < Duration::from_secs(300));
    }
    assert!(settled(&mut stage) == expected && stage.renderer.take_streaming_error().is_none());
    assert!(!weather.ended.lock().unwrap().is_sorted());
}

#[test]
fn what_a_source_failed_to_give_comes_once_it_is_back() {
    let expected = settled(&mut stage_of(&ROCK, &CHECKERED));
    for fails_from_the_start in [true, false] {
        let weather = Arc::default();
        let rock = remote(&ROCK, &weather);
        weather.is_down.store(fails_from_the_start, SeqCst);
        let mut stage = stage_of(&rock, &CHECKERED);
        stage.renderer.wait_for_pages();
        weather.is_down.store(true, SeqCst);
        assert!(settled(&mut stage) != expected);
        assert_eq!(stage.renderer.take_streaming_error().unwrap().kind(), ErrorKind::Io);
        assert!(stage.settle(&camera()).retries_pending);
        assert!(stage.renderer.capture(&stage.gpu.queue, &mut stage.view, &camera()).is_err());
        weather.is_down.store(false, SeqCst);
        let start = Instant::now();
        while settled(&mut stage) != expected {
            assert!(start.elapsed() < Duration::from_secs(300));
        }
    }
}

#[test]
fn an_asset_may_be_a_range_of_an_archive() {
    let (folder, rock) = (tempfile::tempdir().unwrap(), bytes_of(&ROCK));
    std::fs::write(folder.path().join("game.pak"), [&[7; 1001], &rock[..], &[7; 50]].concat()).unwrap();
    let archive = Arc::new(FileSource::open(folder.path().join("game.pak")).unwrap());
    let entry = SourceRange::new(archive.clone(), 1001..1001 + rock.len() as u64).unwrap();
    assert!(bytes_of(&pollster::block_on(Asset::from_source(entry)).unwrap()) == rock);
    assert_fails(SourceRange::new(archive.clone(), 0..u64::MAX), "not within");
    assert_fails(pollster::block_on(Asset::from_source(SourceRange::new(archive, 0..2000).unwrap())), "game.pak");
}

#[test]
fn reads_that_no_view_wants_any_more_are_given_up() {
    let weather = Arc::default();
    let mut stage = stage_of(&remote(&ROCK, &weather), &CHECKERED);
    stage.renderer.wait_for_pages();
    weather.is_silent.store(true, SeqCst);
    assert!((0..30).all(|_| !stage.draw(&camera()).settled));
    let away = looking([0.0, 9.0, 0.0], [0.0, 20.0, 1.0]);
    assert!((0..40).any(|_| stage.draw(&away).settled));
    weather.is_silent.store(false, SeqCst);
    assert!(settled(&mut stage) == settled(&mut stage_of(&ROCK, &CHECKERED)));
}
