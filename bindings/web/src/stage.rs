//! All that is lost with the device. It draws only while the picture would change.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::Result;
use futures_channel::oneshot;
use glam::{DVec2, DVec3, UVec2};
use scree::{Camera, ErrorKind, Renderer, RendererSettings, Statistics, View, ViewSettings, wgpu};
use web_time::{Duration, Instant};

use crate::content::Content;
use crate::handling::pace::{self, Pace};
use crate::handling::probe::Probe;
use crate::instances::Instances;
use crate::playback::Playback;
use crate::screen::Screen;

/// The longer side of the hidden picture in which a content streams in before it shows. A preview has about that much detail.
const REHEARSAL_SIDE: u32 = 256;
/// Once nothing has moved or arrived for this long, and for more frames than a picture takes to settle, the network is
/// waited for with a pause between frames.
const TIME_WITHOUT_NEWS: Duration = Duration::from_secs(2);
const FRAMES_WITHOUT_NEWS: u32 = 32;
/// While a clip plays, the picture counts as settled once nothing has arrived for this many frames.
const FRAMES_TO_SETTLE_IN_PLAY: u32 = 8;
const WAITING_PAUSE: Duration = Duration::from_millis(250);

/// What the picture is to be.
pub struct Shot {
    pub camera: Camera,
    /// In the screen's pixels.
    pub size: UVec2,
    pub pixel_ratio: f32,
    pub settings: ViewSettings,
    pub is_dragging: bool,
    /// Whether a read that has failed may yet succeed.
    pub awaits_retries: bool,
    pub playback: Playback,
    /// Whether its time runs.
    pub is_playing: bool,
}

/// A content that is to take the place of the one that shows, once it looks no worse.
struct Rehearsal {
    instances: Instances,
    view: View,
    /// From its first frame on. The camera stays, since one that kept moving would never let it settle.
    setup: Option<(Camera, wgpu::TextureView)>,
}

/// What the GPU has yet to finish.
#[derive(Default)]
struct Backlog {
    frames: u32,
    /// When it last finished one.
    finished_at: Option<Instant>,
    /// How long the latest frame with motion took, until that has been heeded.
    motion_took: Option<Duration>,
}

pub struct Stage {
    pub screen: Screen,
    renderer: Renderer,
    view: View,
    probe: Probe,
    pace: Pace,
    shown: Option<Instances>,
    rehearsal: Option<Rehearsal>,
    backlog: Rc<RefCell<Backlog>>,
    wake: Rc<dyn Fn()>,
    /// Of the latest frame: its camera, and the size that it stands for.
    drawn: Option<(Camera, UVec2)>,
    /// The first frame that shows the latest change.
    changed_in: u64,
    /// The first frame that has the content which shows.
    begun_in: u64,
    frames_without_news: u32,
    news_at: Instant,
    streamed_bytes: u64,
    drawn_at: Instant,
    pub statistics: Statistics,
    pub has_picture: bool,
    pub is_settled: bool,
    /// The first sign that a file is broken, or too large.
    pub damage: Option<String>,
}

impl Stage {
    /// `wake` asks for another call of [`Stage::update`].
    pub fn new(screen: Screen, settings: &RendererSettings, wake: Rc<dyn Fn()>) -> Result<Self> {
        let renderer = Renderer::new(&screen.device, &screen.queue, settings)?;
        Ok(Self {
            view: renderer.create_view(UVec2::ONE),
            renderer,
            probe: Probe::new(&screen.device),
            pace: Pace::new(screen.is_software),
            screen,
            shown: None,
            rehearsal: None,
            backlog: Rc::default(),
            wake,
            drawn: None,
            changed_in: 0,
            begun_in: 0,
            frames_without_news: 0,
            news_at: Instant::now(),
            streamed_bytes: 0,
            drawn_at: Instant::now(),
            statistics: Statistics::default(),
            has_picture: false,
            is_settled: false,
            damage: None,
        })
    }

    pub fn shown(&self) -> Option<&Instances> {
        self.shown.as_ref()
    }

    pub fn clear(&mut self) -> Result<()> {
        let all = self.shown.take().into_iter().chain(self.rehearsal.take().map(|rehearsal| rehearsal.instances));
        all.into_iter().try_for_each(|instances| instances.remove(&mut self.renderer))?;
        while self.renderer.take_streaming_error().is_some() {}
        self.has_picture = false;
        self.damage = None;
        self.drawn = None;
        self.begun_in = self.view.frames();
        self.note_change();
        Ok(())
    }

    /// It shows at once if nothing does, and else after a rehearsal.
    pub fn take(&mut self, content: Rc<Content>) -> Result<()> {
        if !self.has_picture {
            self.clear()?;
        }
        let Some(shown) = &self.shown else {
            self.shown = Some(Instances::new(content, 1));
            return Ok(());
        };
        let instances = Instances::new(content, shown.layer ^ 3);
        let earlier =
            self.rehearsal.replace(Rehearsal { instances, view: self.renderer.create_view(UVec2::ONE), setup: None });
        self.damage = None;
        self.note_change();
        earlier.map_or(Ok(()), |earlier| earlier.instances.remove(&mut self.renderer))
    }

    /// `are_hidden` gives a flag for each of a content's parts.
    pub fn hide(&mut self, are_hidden: impl Fn(&Content) -> Vec<bool>) -> Result<()> {
        for instances in self.shown.iter_mut().chain(self.rehearsal.as_mut().map(|own| &mut own.instances)) {
            instances.hide(are_hidden(&instances.content), &mut self.renderer)?;
        }
        self.note_change();
        Ok(())
    }

    fn note_change(&mut self) {
        self.changed_in = self.view.frames();
        self.is_settled = false;
        self.note_news();
    }

    fn note_news(&mut self) {
        self.frames_without_news = 0;
        self.news_at = Instant::now();
    }

    /// Draws a frame, if one is due. Tells how soon it wants to be called again; a frame that finishes asks by itself.
    pub fn update(&mut self, mut shot: Shot) -> Result<Option<Duration>> {
        self.receive_news(shot.pixel_ratio)?;
        let Some(shown) = &mut self.shown else { return Ok(None) };
        if shown.choose(shot.playback.animation.as_deref(), &mut self.renderer)? {
            self.note_change();
            return Ok(Some(Duration::ZERO));
        }
        if !shown.add_some(&mut self.renderer)? {
            return Ok(Some(Duration::ZERO));
        }
        shot.settings.layers = shown.layer;

        let is_adjusted = shot.is_dragging && shot.settings.sections != self.view.settings.sections;
        let has_moved = self.drawn.is_some_and(|drawn| drawn != (shot.camera, shot.size)) || is_adjusted;
        let is_busy = self.backlog.borrow().frames >= if self.screen.is_software { 1 } else { 2 };
        if is_busy {
            let is_sought = !shot.is_playing && shown.has_poses() && shown.time != shot.playback.time;
            self.is_settled &= !has_moved && !is_sought && shot.settings.sections == self.view.settings.sections;
            return Ok(None);
        }
        let has_played = shown.go_to(shot.playback.time, &mut self.renderer)?;
        if has_played {
            self.changed_in = self.view.frames();
        }
        let for_motion = self.pace.reduction(has_moved || has_played, shot.is_dragging, Instant::now());
        let reduction = for_motion.max(pace::least_reduction(shot.size, &self.screen.device.limits()));
        let size = (shot.size / reduction).max(UVec2::ONE);
        let mut settings = shot.settings.clone();
        settings.outputs.depth = true;
        settings.outputs.instances = true;
        if has_moved || self.drawn.is_none() || (size, &settings) != (self.view.size, &self.view.settings) {
            self.view.size = size;
            self.view.settings = settings;
            self.drawn = Some((shot.camera, shot.size));
            self.note_change();
        }
        let awaits_retry = self.statistics.retries_pending && shot.awaits_retries;
        let is_complete = self.statistics.settled && self.statistics.frame >= self.changed_in && !awaits_retry;
        let is_done = is_complete && (self.rehearsal.is_none() || !shot.awaits_retries);
        let is_steady = self.frames_without_news >= FRAMES_TO_SETTLE_IN_PLAY && self.rehearsal.is_none();
        self.is_settled = if shot.is_playing { is_steady && !awaits_retry } else { is_done && for_motion == 1 };
        if shot.is_playing || has_played {
            self.news_at = Instant::now();
        } else if is_done {
            return Ok((for_motion > 1 && !shot.is_dragging).then_some(pace::REST / 3));
        }
        let is_waiting = self.frames_without_news >= FRAMES_WITHOUT_NEWS && self.news_at.elapsed() >= TIME_WITHOUT_NEWS;
        if let Some(pause) = WAITING_PAUSE.checked_sub(self.drawn_at.elapsed()).filter(|_| is_waiting) {
            return Ok(Some(pause));
        }
        self.draw(&shot, !is_complete, has_moved || has_played)?;
        Ok(Some(Duration::ZERO))
    }

    fn receive_news(&mut self, pixel_ratio: f32) -> Result<()> {
        if let Some(took) = self.backlog.borrow_mut().motion_took.take() {
            self.pace.note_motion(Instant::now());
            self.pace.adapt(took, pixel_ratio);
        }
        // A failed read is tried again, and its source tells of the trouble.
        let errors = std::iter::from_fn(|| self.renderer.take_streaming_error());
        let damage = errors
            .filter(|error| !matches!(error.kind(), ErrorKind::Io | ErrorKind::NotFound))
            .reduce(|first, _| first);
        self.damage = self.damage.take().or(damage.map(|error| error.to_string()));

        let streamed_before = self.streamed_bytes;
        if let Some(statistics) = self.renderer.statistics(&mut self.view).filter(|own| own.frame >= self.begun_in) {
            let shows_nothing_rightly = statistics.settled && !statistics.retries_pending && self.damage.is_none();
            self.has_picture |= statistics.triangles_rasterized > 0 || shows_nothing_rightly;
            self.streamed_bytes = self.streamed_bytes.max(statistics.streamed_bytes);
            self.statistics = statistics.clone();
        }
        let rehearsed = self.rehearsal.as_mut().and_then(|own| self.renderer.statistics(&mut own.view).cloned());
        self.streamed_bytes = self.streamed_bytes.max(rehearsed.as_ref().map_or(0, |own| own.streamed_bytes));
        if self.streamed_bytes != streamed_before {
            self.note_news();
        }
        match rehearsed.filter(|own| own.settled && !own.retries_pending) {
            Some(last) => self.end_rehearsal(last.triangles_rasterized > 0 || self.damage.is_none()),
            None => Ok(()),
        }
    }

    fn end_rehearsal(&mut self, has_succeeded: bool) -> Result<()> {
        let Some(Rehearsal { instances, .. }) = self.rehearsal.take() else { return Ok(()) };
        let retired = if has_succeeded { self.shown.replace(instances) } else { Some(instances) };
        self.note_change();
        retired.map_or(Ok(()), |retired| retired.remove(&mut self.renderer))
    }

    fn rehearse(&mut self, encoder: &mut wgpu::CommandEncoder, shot: &Shot) -> Result<()> {
        let Some(Rehearsal { instances, view, setup }) = &mut self.rehearsal else { return Ok(()) };
        // It stays in one pose, as its camera stays.
        if setup.is_none() {
            instances.choose(shot.playback.animation.as_deref(), &mut self.renderer)?;
            instances.go_to(shot.playback.time, &mut self.renderer)?;
        }
        if !instances.add_some(&mut self.renderer)? {
            self.note_news();
            return Ok(());
        }
        let (camera, picture) = setup.get_or_insert_with(|| {
            view.size = (shot.size / shot.size.max_element().div_ceil(REHEARSAL_SIDE)).max(UVec2::ONE);
            view.settings = self.view.settings.clone();
            view.settings.layers = instances.layer;
            (shot.camera, self.screen.hidden_picture(view.size))
        });
        Ok(self.renderer.draw(encoder, view, camera, Some((&*picture).into()))?)
    }

    fn draw(&mut self, shot: &Shot, on_canvas: bool, has_moved: bool) -> Result<()> {
        let mut encoder = self.screen.device.create_command_encoder(&Default::default());
        if let Err(error) = self.rehearse(&mut encoder, shot) {
            // What shows can still be looked at.
            self.damage = Some(format!("{error:#}"));
            self.end_rehearsal(false)?;
        }
        let picture = on_canvas.then(|| self.screen.next_picture(self.view.size)).transpose()?;
        if let Some(picture) = &picture {
            let target = picture.texture.create_view(&Default::default());
            self.renderer.draw(&mut encoder, &mut self.view, &shot.camera, Some((&target).into()))?;
        }
        self.screen.queue.submit([encoder.finish()]);
        picture.into_iter().for_each(|picture| self.screen.queue.present(picture));
        self.frames_without_news = self.frames_without_news.saturating_add(1);
        self.drawn_at = Instant::now();
        self.await_frame(has_moved);
        Ok(())
    }

    fn await_frame(&self, has_motion: bool) {
        let (backlog, wake, submitted_at) = (self.backlog.clone(), self.wake.clone(), Instant::now());
        let (tell, finished) = oneshot::channel();
        self.screen.queue.on_submitted_work_done(move || _ = tell.send(()));
        backlog.borrow_mut().frames += 1;
        wasm_bindgen_futures::spawn_local(async move {
            _ = finished.await;
            let mut own = backlog.borrow_mut();
            own.frames -= 1;
            let started_at = own.finished_at.replace(Instant::now()).map_or(submitted_at, |at| at.max(submitted_at));
            if has_motion {
                own.motion_took = Some(started_at.elapsed());
            }
            drop(own);
            wake();
        });
    }

    /// The instance and the point that the picture has at a place, from (0, 0) at its top left to (1, 1).
    pub fn pick(&self, place: DVec2) -> impl Future<Output = Option<(u32, DVec3)>> + use<> {
        let (tell, arrival) = oneshot::channel();
        let gpu = (&self.screen.device, &self.screen.queue);
        let probing =
            self.drawn.and_then(|(camera, _)| self.probe.start(gpu, (&self.view, camera), place, || _ = tell.send(())));
        async move { arrival.await.ok().and(probing)?.finish() }
    }
}
