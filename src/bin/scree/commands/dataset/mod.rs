//! `scree dataset`: views of every model. While one is drawn, the next ones are baked and the one before is written.

mod folder;
mod jobs;
mod tally;
#[cfg(test)]
mod tests;
mod views;
mod writing;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use scree::headless::{Gpu, Shot};
use scree::{Output, Progress, Task};

use crate::arguments::{Dataset, Drawing, Space};
use crate::camera_file::{self, Shooting};
use crate::content::Content;
use crate::inputs::Kind;
use crate::player::Player;
use crate::series::USUAL_SIZE;
use crate::survey::axes::Up;
use crate::{parts, reports, series, terminal};
use folder::{Draft, Found};
use jobs::Job;
use tally::Tally;
use views::Normalization;
use writing::{Contents, Drawn};

/// Small models bake on one core each, so this many keep a GPU fed.
const MOST_LOADING: usize = 3;
/// With so many pixels to a triangle, levels of detail would save less in a few views than their bake takes.
const PIXELS_PER_TRIANGLE: u64 = 8;

/// The first view may have to wait for them, which is no fault of the model's.
const TIME_FOR_SHADERS: Duration = Duration::from_secs(120);

/// A model whose pictures have all been drawn.
type Writing = Task<Result<()>>;

struct Run<'a> {
    arguments: &'a Dataset,
    drawing: Drawing,
    /// From a camera file.
    given: Vec<Shooting>,
    gpu: Gpu,
}

pub fn run(arguments: &Dataset) -> Result<()> {
    let mut run = Run::new(arguments)?;
    terminal::with_bar("drawing".to_owned(), |progress| run.all(progress))
}

impl<'a> Run<'a> {
    fn new(arguments: &'a Dataset) -> Result<Self> {
        let mut drawing = arguments.drawing.clone();
        let given = arguments.cameras.as_deref().map(|file| camera_file::read(file, drawing.size, USUAL_SIZE));
        let given = given.transpose()?.unwrap_or_default();
        series::fill_in(&mut drawing);
        Shot::check_size(*drawing.size.get_or_insert(given.first().map_or(USUAL_SIZE, |first| first.lens.size)))?;
        drawing.by_parts = arguments.arrays().contains(&Output::Instances);
        let asked = arguments.memory_mb.map(|megabytes| u64::from(megabytes) * 1_000_000);
        drawing.baking.memory_bytes = asked.or_else(|| Some(machine_memory()? / (MOST_LOADING as u64 + 1)));
        let gpu = open(&drawing)?;
        std::fs::create_dir_all(&arguments.output).with_context(|| arguments.output.display().to_string())?;
        Ok(Self { arguments, drawing, given, gpu })
    }

    fn all(&mut self, progress: &Progress) -> Result<()> {
        let mut jobs = jobs::find(self.arguments, &self.given);
        let mut tally = Tally::new(jobs.len(), progress);
        let mut loading = VecDeque::new();
        let mut writing: Option<(Job, Writing)> = None;
        loop {
            while loading.len() < MOST_LOADING
                && let Some(job) = jobs.next()
            {
                match job.and_then(|job| Ok(self.is_wanted(&job)?.then_some(job))) {
                    Ok(Some(job)) => loading.push_back((self.load(&job), job)),
                    Ok(None) => tally.skip(),
                    Err(error) => tally.fail(error),
                }
            }
            let next = loading.pop_front();
            let is_last = next.is_none();
            let mut drawn = None;
            if let Some((content, job)) = next {
                match self.draw_or_try_again(&job, content) {
                    Ok(Some(task)) => drawn = Some((job, task)),
                    Ok(None) => tally.skip(),
                    Err(error) => tally.fail(error),
                }
            }
            if let Some((job, task)) = std::mem::replace(&mut writing, drawn) {
                match task.wait().map_err(Into::into).flatten() {
                    Ok(()) => tally.succeed(&job.folder),
                    Err(error) => tally.fail(error),
                }
            }
            if is_last {
                return tally.conclude();
            }
        }
    }

    fn is_wanted(&self, job: &Job) -> Result<bool> {
        let found = folder::look_at(&job.folder, &job.record).with_context(|| job.file.display().to_string())?;
        let is_wanted = found != Found::Complete || self.arguments.force;
        match is_wanted {
            true => folder::check_replaceable(&job.folder).with_context(|| job.file.display().to_string())?,
            false => folder::clear_leftovers(&job.folder),
        }
        Ok(is_wanted)
    }

    fn load(&self, job: &Job) -> Task<Result<Content>> {
        let (file, mut drawing) = (job.file.clone(), self.drawing.clone());
        // A scene's meshes may have any number of copies, and serve other scenes too.
        drawing.spares_cache = Kind::of(&file) == Some(Kind::Mesh) && drawing.grid.is_none();
        if drawing.spares_cache {
            let pixels = drawing.headless_size().as_u64vec2().element_product();
            drawing.baking.least_triangles_for_levels = pixels.min(1 << 20) / PIXELS_PER_TRIANGLE;
        }
        Task::spawn(move |progress| {
            Ok(Content::load(Some(&file), &drawing, None, progress).and_then(|mut content| {
                content.scene.wait_for_terrain().with_context(|| content.name.clone()).map(|()| content)
            }))
        })
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs_f64(self.arguments.timeout.min(1e9))
    }

    /// After a lost device, once more on a new one. None if another process has made the folder meanwhile.
    fn draw_or_try_again(&mut self, job: &Job, content: Task<Result<Content>>) -> Result<Option<Writing>> {
        let name = job.file.display();
        ensure!(content.wait_for(self.timeout()), "{name}: it was not loaded within {} s", self.arguments.timeout);
        let Content { name, scene, .. } = content.wait().with_context(|| name.to_string())??;
        let mut attempt = || {
            if let Some(loss) = series::failure_of(&self.gpu) {
                log::warn!("the graphics device is started anew. {loss}");
                self.gpu = open(&self.drawing)?;
            }
            let outcome = self.draw(job, Content { name: name.clone(), scene: scene.snapshot(), times: None });
            anyhow::Ok((outcome, series::failure_of(&self.gpu).is_some()))
        };
        let outcome = match attempt() {
            Ok((Err(_), true)) => attempt(),
            first => first,
        };
        outcome.and_then(|(outcome, _)| outcome).with_context(|| name.clone())
    }

    fn draw(&self, job: &Job, content: Content) -> Result<Option<Writing>> {
        let (arguments, draft) = (self.arguments, Draft::begin(&job.folder)?);
        if folder::look_at(&job.folder, &job.record)? == Found::Complete && !arguments.force {
            return Ok(None);
        }
        // A renderer of its own, so that its instances count from 0, and nothing depends on the models before it.
        let mut player = Player::new(&self.gpu, content, &self.drawing)?;
        let bounds = player.content.scene.tight_bounds()?;
        let normalization = if arguments.normalize { Normalization::of(bounds) } else { Normalization::NONE };
        let views = views::plan(arguments, &self.given, player.camera, player.view.size, bounds, normalization)?;

        let mut transforms = camera_file::of(&Vec::from_iter(views.iter().map(|view| view.written)));
        transforms[folder::RECORD_KEY] = job.record.clone();
        transforms["normal_space"] = if arguments.normal_space == Space::Camera { "camera" } else { "world" }.into();
        let world_from_source = self.drawing.baking.up.matrix();
        if self.drawing.baking.up != Up::Y {
            transforms["world_from_source"] = camera_file::rows(world_from_source);
        }
        if arguments.normalize {
            transforms["normalization"] = normalization.json(world_from_source);
        }
        let parts = self.drawing.by_parts.then(|| parts::names_of_instances(&player.content.scene, &player.link));
        let contents = Contents { transforms, parts, arrays: arguments.arrays(), depth_scale: normalization.scale };
        let (sender, writing) = writing::start(draft, contents);

        let mut common = player.view.settings.clone();
        common.outputs = series::outputs_for(&arguments.arrays());
        let mut draw_all = || {
            let mut has_warned = false;
            for (number, views::View { camera, written }) in views.iter().enumerate() {
                let settings = series::settings_for(camera, &common, &self.drawing, arguments.light);
                let shot = Shot::new(written.lens.size, *camera, settings);
                let limit = self.timeout() + if number == 0 { TIME_FOR_SHADERS } else { Duration::ZERO };
                let picture = within(limit, |progress| player.shoot(&shot, progress))?;
                player.check_streaming()?;
                common.occlusion &= series::is_worth_occlusion(picture.statistics());
                if let Some(lack) = reports::lacks(picture.statistics(), common.error_px).filter(|_| !has_warned) {
                    log::warn!("{}: {lack}", job.file.display());
                    has_warned = true;
                }
                let turn = camera.world_from_camera().matrix3.transpose();
                let camera_from_world = (arguments.normal_space == Space::Camera).then_some(turn);
                if sender.send(Drawn { number, picture, camera_from_world }).is_err() {
                    // The writer has failed, and will say why.
                    break;
                }
            }
            Ok(())
        };
        // The renderer is this model's own, and goes with it.
        let outcome =
            catch_unwind(AssertUnwindSafe(&mut draw_all)).unwrap_or_else(|_| bail!("drawing it has panicked"));
        drop(sender);
        if let Err(error) = outcome {
            // Its draft must be gone before any second try.
            _ = writing.wait();
            return Err(error);
        }
        Ok(Some(writing))
    }
}

/// Cancels a view that takes longer, which ends it after the frame in hand.
fn within<T>(limit: Duration, draw: impl FnOnce(&Progress) -> Result<T>) -> Result<T> {
    let progress = &Progress::default();
    let outcome = std::thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            if ended.recv_timeout(limit) == Err(mpsc::RecvTimeoutError::Timeout) {
                progress.cancel();
            }
        });
        draw(progress)
    });
    ensure!(progress.report(1.0).is_ok(), "a view took over {} s", limit.as_secs_f64());
    outcome
}

fn open(drawing: &Drawing) -> Result<Gpu> {
    Ok(Gpu::open(drawing.adapter.as_deref(), &drawing.renderer_settings())?)
}

/// Or its container's.
fn machine_memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory();
    Some(system.cgroup_limits().map_or(system.total_memory(), |limits| limits.total_memory)).filter(|&bytes| bytes > 0)
}
