//! One element's state, and the tasks that open its device and its content.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Error, Result};
use futures_channel::oneshot;
use futures_timer::Delay;
use futures_util::future::{AbortHandle, abortable};
use glam::{DVec2, UVec2};
use scree::{AntiAliasing, Camera, ErrorKind, HttpSource, Projection, RendererSettings, Source};
use serde::Serialize;
use web_sys::HtmlCanvasElement;
use web_time::{Duration, Instant};

use crate::content::Content;
use crate::handling::projector::Projector;
use crate::handling::rig::{NEAR_SHARE, Rig};
use crate::instances::Instances;
use crate::manifest::Manifest;
use crate::notices;
use crate::playback::Playback;
use crate::review::Review;
use crate::screen::{End, Screen};
use crate::stage::{Shot, Stage};

/// A device that is lost this often, each time within this long, is given up. Going on could freeze the visitor's screen.
const MOST_QUICK_LOSSES: u32 = 3;
const QUICK_LOSS: Duration = Duration::from_secs(20);
const PAUSE_BEFORE_RETRY: Duration = Duration::from_secs(1);

pub type Shared = Rc<RefCell<Session>>;

/// Work in the background, which ends when this is dropped.
pub struct Job(AbortHandle);

impl Job {
    pub fn start(work: impl Future<Output = ()> + 'static) -> Self {
        let (work, handle) = abortable(work);
        wasm_bindgen_futures::spawn_local(async move { _ = work.await });
        Self(handle)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub struct Session {
    pub wake: Rc<dyn Fn()>,
    pub stage: Option<Stage>,
    /// The latest that has been opened. The stage may still show an earlier one.
    pub content: Option<Rc<Content>>,
    /// None until the visitor or a script has chosen a camera. Until then it follows the content and the element's shape.
    pub rig: Option<Rig<()>>,
    pub review: Review,
    pub playback: Playback,
    /// In CSS pixels.
    pub size: DVec2,
    pub anti_aliasing: Option<AntiAliasing>,
    url: String,
    opening: Option<Job>,
    /// Told of the first picture.
    on_picture: Option<oneshot::Sender<()>>,
    error: Option<String>,
    device_error: Option<String>,
    /// Rises when there is another content.
    edition: u32,
}

/// What the element is to show of a frame.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    state: &'static str,
    has_picture: bool,
    /// Why it has failed, or why it does not get on.
    message: Option<String>,
    notices: Vec<String>,
    /// How soon it wants another frame, unless it wakes the element itself.
    again_ms: Option<f64>,
    edition: u32,
    received_bytes: u64,
}

impl Session {
    pub fn new(wake: Rc<dyn Fn()>) -> Self {
        Self {
            wake,
            stage: None,
            content: None,
            rig: None,
            review: Review::default(),
            playback: Playback::default(),
            size: DVec2::ONE,
            anti_aliasing: None,
            url: String::new(),
            opening: None,
            on_picture: None,
            error: None,
            device_error: None,
            edition: 0,
        }
    }

    pub fn manifest(&self) -> Option<Rc<Manifest>> {
        Some(self.content.as_ref()?.manifest.clone())
    }

    pub fn camera(&self) -> Option<Camera> {
        let first = |manifest: Rc<Manifest>| {
            let (lens, aspect) = (Projection::Perspective { fov_y: 60.0 }, self.size.x / self.size.y);
            let own = manifest.camera.and_then(|own| own.camera(NEAR_SHARE).ok());
            own.unwrap_or_else(|| Camera::framing(manifest.bounds(), lens, aspect))
        };
        self.rig.as_ref().map(|rig| rig.camera).or_else(|| self.manifest().map(first))
    }

    pub fn projector(&self) -> Option<Projector> {
        Some(Projector { camera: self.camera()?, size: self.size })
    }

    pub fn steer(&mut self, change: impl FnOnce(&mut Rig<()>)) {
        if let Some(camera) = self.camera() {
            change(self.rig.get_or_insert_with(|| Rig::new(camera, None)));
            (self.wake)();
        }
    }

    /// Hands the stage the parts that are hidden.
    pub fn hide_parts(&mut self) -> Result<()> {
        (self.wake)();
        self.stage.as_mut().map_or(Ok(()), |stage| stage.hide(|content| self.review.are_hidden(&content.manifest)))
    }

    /// `session` is itself. The camera stays.
    fn start_opening(&mut self, session: Shared) -> Result<()> {
        let url = self.url.clone();
        self.opening = (!url.is_empty()).then(|| {
            Job::start(async move {
                if let Err(error) = open_in_steps(&session, &url).await {
                    session.borrow_mut().fail(&error);
                }
            })
        });
        self.content = None;
        self.error = None;
        self.edition += 1;
        (self.wake)();
        self.stage.as_mut().map_or(Ok(()), Stage::clear)
    }

    fn take(&mut self, content: Rc<Content>) -> Result<()> {
        self.content = Some(content.clone());
        self.edition += 1;
        self.warn_of_missing_clip();
        self.stage.as_mut().map_or(Ok(()), |stage| stage.take(content))?;
        self.hide_parts()
    }

    pub fn warn_of_missing_clip(&self) {
        let whole = self.content.as_ref().filter(|content| !content.is_rough());
        if let Some((name, content)) = self.playback.animation.as_ref().zip(whole)
            && content.models.iter().all(|model| model.asset.find_clip(name).is_err())
        {
            log::warn!("There is no clip {name:?}.");
        }
    }

    fn fail(&mut self, error: &Error) {
        self.error = Some(format!("{error:#}"));
        (self.wake)();
    }

    /// Ends all that holds it.
    pub fn close(&mut self) {
        self.opening = None;
        self.stage = None;
    }
}

/// Shows another address, or with an empty one nothing.
pub fn open(session: &Shared, url: String) -> Result<()> {
    let mut own = session.borrow_mut();
    own.url = url;
    own.rig = None;
    own.review = Review::default();
    own.playback.time = 0.0;
    own.start_opening(session.clone())
}

async fn open_in_steps(session: &Shared, url: &str) -> Result<()> {
    let content = Rc::new(Content::open(url).await?);
    session.borrow_mut().take(content.clone())?;
    if !content.is_rough() {
        return Ok(());
    }
    // Until then, the page has better things to do than to take in a large directory.
    let (tell, first_picture) = oneshot::channel();
    session.borrow_mut().on_picture = Some(tell);
    _ = first_picture.await;
    loop {
        match content.refined().await {
            Ok(whole) => return session.borrow_mut().take(Rc::new(whole)),
            // The source tells of the trouble meanwhile.
            Err(error) if error.downcast_ref::<scree::Error>().is_some_and(|own| own.kind() == ErrorKind::Io) => {
                if content.has_given_up() {
                    return Err(error);
                }
                Delay::new(PAUSE_BEFORE_RETRY).await;
            }
            Err(error) => return Err(error),
        }
    }
}

/// Opens a device, and another whenever that is lost.
pub async fn keep_device(session: Shared, canvas: HtmlCanvasElement, settings: RendererSettings) {
    let mut quick_losses = 0;
    let cause = loop {
        let opened_at = Instant::now();
        let cause = match use_device(&session, canvas.clone(), &settings).await {
            Ok(End::Lost(cause)) => format!("The graphics device keeps getting lost. {cause}"),
            Ok(End::Failed(cause)) => break format!("The graphics device cannot draw this. {cause}"),
            // After a loss, the browser may need a moment to have an adapter again.
            Err(error) if quick_losses > 0 => format!("{error:#}"),
            Err(error) => break format!("{error:#}"),
        };
        session.borrow_mut().stage = None;
        (session.borrow().wake)();
        quick_losses = if opened_at.elapsed() < QUICK_LOSS { quick_losses + 1 } else { 1 };
        if quick_losses > MOST_QUICK_LOSSES {
            break cause;
        }
        Delay::new(PAUSE_BEFORE_RETRY * (quick_losses - 1)).await;
    };
    session.borrow_mut().stage = None;
    session.borrow_mut().device_error = Some(cause);
    (session.borrow().wake)();
}

async fn use_device(session: &Shared, canvas: HtmlCanvasElement, settings: &RendererSettings) -> Result<End> {
    let (screen, end) = Screen::open(canvas, settings).await?;
    {
        let mut own = session.borrow_mut();
        let mut stage = Stage::new(screen, settings, own.wake.clone())?;
        own.content.clone().map_or(Ok(()), |content| stage.take(content))?;
        own.stage = Some(stage);
        own.hide_parts()?;
    }
    Ok(end.await?)
}

/// Does what is due for a picture of this many of the screen's pixels.
pub fn frame(session: &Shared, pixels: UVec2, is_dragging: bool) -> Report {
    let own = &mut *session.borrow_mut();
    let mut reopened = Ok(());
    if own.content.iter().flat_map(|content| content.sources()).any(HttpSource::has_changed) {
        log::warn!("The model has changed on the server, and is loaded again.");
        own.review.show_parts_as_published();
        reopened = own.start_opening(session.clone());
    }
    let again = reopened.and_then(|()| own.draw(pixels, is_dragging)).unwrap_or_else(|error| {
        // Another device is on its way.
        if error.downcast_ref::<scree::Error>().is_none_or(|own| own.kind() != ErrorKind::DeviceLost) {
            own.error = Some(format!("{error:#}"));
        }
        None
    });
    own.report(again)
}

impl Session {
    fn draw(&mut self, pixels: UVec2, is_dragging: bool) -> Result<Option<Duration>> {
        let (Some(camera), Some(manifest), Some(stage)) = (self.camera(), self.manifest(), &mut self.stage) else {
            return Ok(None);
        };
        if pixels.min_element() == 0 {
            return Ok(None);
        }
        let mut settings = manifest.look.settings(manifest.bounds());
        // On the CPU, sixteen frames for one picture would take too long.
        let usual = if stage.screen.is_software { AntiAliasing::Spatial } else { AntiAliasing::Temporal };
        settings.anti_aliasing = self.anti_aliasing.unwrap_or(usual);
        settings.sections = self.review.sections(Some(&manifest));
        let pixel_ratio = (f64::from(pixels.x) / self.size.x) as f32;
        let awaits_retries = !self.content.as_ref().is_some_and(|content| content.has_given_up());
        let is_playing = self.playback.advance(stage.shown().is_some_and(Instances::has_poses));
        let (size, playback) = (pixels, self.playback.clone());
        let again = stage.update(Shot {
            camera,
            size,
            pixel_ratio,
            settings,
            is_dragging,
            awaits_retries,
            playback,
            is_playing,
        })?;
        if let Some(listener) = self.on_picture.take_if(|_| stage.has_picture) {
            _ = listener.send(());
        }
        Ok(again)
    }

    fn report(&self, again: Option<Duration>) -> Report {
        let (stage, sources) = (self.stage.as_ref(), || self.content.iter().flat_map(|content| content.sources()));
        let error = self.device_error.clone().or(self.error.clone()).or(stage.and_then(|stage| stage.damage.clone()));
        let refusal = |source: &HttpSource| Some(format!("{}: {}", source.name()?.display(), source.trouble()?));
        let error = error.or(sources().filter(|source| source.has_given_up()).find_map(refusal));
        let has_picture = stage.is_some_and(|stage| stage.has_picture);
        let is_settled = stage.is_some_and(|stage| stage.is_settled)
            && self.content.as_ref().is_some_and(|content| !content.is_rough());
        let state = match (error.is_some(), has_picture, is_settled) {
            (true, ..) => "error",
            (_, false, _) => "loading",
            (_, _, false) => "streaming",
            _ => "settled",
        };
        let trouble = sources().find_map(HttpSource::trouble).filter(|_| !is_settled);
        // Nothing wakes the element for a source's progress, warnings or trouble.
        let is_waiting = matches!(state, "loading" | "streaming") && !self.url.is_empty();
        Report {
            state,
            has_picture,
            message: error.or(trouble.map(|cause| format!("Detail is missing, since {cause}. Trying again…"))),
            notices: notices::take(),
            again_ms: again.or(is_waiting.then_some(PAUSE_BEFORE_RETRY / 4)).map(|time| 1e3 * time.as_secs_f64()),
            edition: self.edition,
            received_bytes: sources().map(HttpSource::received_bytes).sum(),
        }
    }
}
