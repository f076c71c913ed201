//! What the element's scripts call. Whatever has a structure passes as JSON; `element/types.js` has its shapes.

use std::cell::RefCell;
use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, DVec3, UVec2};
use js_sys::{Function, Promise};
use scree::{Player, RendererSettings};
use serde::Serialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use web_sys::HtmlCanvasElement;

use crate::content::Content;
use crate::handling::aim::{Aiming, Face};
use crate::handling::rig::{NEAR_SHARE, Rig};
use crate::instances::Owner;
use crate::manifest::{Mark, Plane, Viewpoint};
use crate::review::{self, measure_named};
use crate::session::{self, Job, Session, Shared};
use crate::staging::ANTI_ALIASING;

/// Each byte is copied out of the module's memory while the page waits.
const UPLOAD_BYTES_PER_FRAME: u64 = 2 << 20;

#[wasm_bindgen]
pub struct Viewer {
    session: Shared,
    _device: Job,
    /// Looks for a pivot.
    focusing: Option<Job>,
}

fn text(value: impl Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_else(|_| "null".to_owned())
}

fn thrown<T>(work: impl FnOnce() -> Result<T>) -> Result<T, JsError> {
    work().map_err(|error| JsError::new(&format!("{error:#}")))
}

fn promised(work: impl Future<Output = Result<String>> + 'static) -> Promise {
    wasm_bindgen_futures::future_to_promise(async move {
        let outcome = work.await;
        Ok(thrown(|| outcome)?.into())
    })
}

fn described(mark: &Mark) -> serde_json::Value {
    let value = measure_named(&mark.kind).ok().and_then(|measure| measure.value_of(&mark.points));
    json!({ "name": mark.name, "kind": mark.kind, "points": mark.points, "value": value, "text": mark.text, "note": mark.note })
}

#[wasm_bindgen]
impl Viewer {
    /// `wake` asks for a call of `frame`. It must not call the viewer itself.
    #[wasm_bindgen(constructor)]
    pub fn new(canvas: HtmlCanvasElement, wake: Function, pool_mb: f64, texture_pool_mb: f64) -> Self {
        let session = Rc::new(RefCell::new(Session::new(Rc::new(move || _ = wake.call0(&JsValue::NULL)))));
        let mut settings = RendererSettings::default();
        [settings.pool_bytes, settings.texture_bytes] =
            [pool_mb, texture_pool_mb].map(|size| (size * f64::from(1 << 20)) as u64);
        settings.upload_bytes_per_frame = UPLOAD_BYTES_PER_FRAME;
        Self { _device: Job::start(session::keep_device(session.clone(), canvas, settings)), session, focusing: None }
    }

    /// The address is absolute, or empty.
    pub fn open(&self, url: String) -> Result<(), JsError> {
        thrown(|| session::open(&self.session, url))
    }

    /// In CSS pixels.
    pub fn resize(&self, width: f64, height: f64) {
        self.session.borrow_mut().size = DVec2::new(width, height).max(DVec2::ONE);
    }

    /// For a picture of so many of the screen's pixels. With none, nothing is drawn.
    pub fn frame(&self, width: u32, height: u32, is_dragging: bool) -> String {
        text(session::frame(&self.session, UVec2::new(width, height), is_dragging))
    }

    #[wasm_bindgen(js_name = setAntiAliasing)]
    pub fn set_anti_aliasing(&self, name: &str) {
        self.session.borrow_mut().anti_aliasing = ANTI_ALIASING.iter().find(|own| own.0 == name).map(|own| own.1);
    }

    /// By CSS pixels.
    pub fn turn(&self, x: f64, y: f64) {
        let height = self.session.borrow().size.y;
        self.session.borrow_mut().steer(|rig| rig.turn(DVec2::new(x, y) / height));
    }

    /// By CSS pixels.
    pub fn pan(&self, x: f64, y: f64) {
        let height = self.session.borrow().size.y;
        self.session.borrow_mut().steer(|rig| rig.pan(DVec2::new(x, y) / height));
    }

    /// Leaves this share of the way to the pivot.
    pub fn zoom(&self, factor: f64) {
        self.session.borrow_mut().steer(|rig| rig.zoom(factor));
    }

    /// Makes what shows at a place the pivot, once the GPU has told. A zoom heads for the place at once, even if nothing shows.
    pub fn focus(&mut self, x: f64, y: f64, is_for_zoom: bool) {
        let (session, place) = (self.session.clone(), DVec2::new(x, y));
        let projector = session.borrow().projector();
        if let Some(projector) = projector.filter(|_| is_for_zoom) {
            session.borrow_mut().steer(|rig| rig.focus_at(&projector, place, None));
        }
        self.focusing = Some(Job::start(async move {
            if let Some(shown) = shown_at(&session, place).await {
                session.borrow_mut().steer(|rig| rig.focus(shown.point));
            }
        }));
    }

    /// Null while there is none.
    pub fn camera(&self) -> String {
        text(self.session.borrow().camera().as_ref().map(Viewpoint::of))
    }

    /// Null goes back to the first.
    #[wasm_bindgen(js_name = setCamera)]
    pub fn set_camera(&mut self, viewpoint: &str) -> Result<(), JsError> {
        thrown(|| {
            let camera =
                serde_json::from_str::<Option<Viewpoint>>(viewpoint)?.map(|own| own.camera(NEAR_SHARE)).transpose()?;
            self.focusing = None;
            self.session.borrow_mut().rig = camera.map(|camera| Rig::new(camera, None));
            Ok(())
        })
    }

    /// What the content has: its box, its bookmarks and its notes.
    pub fn summary(&self) -> String {
        let summary = self.session.borrow().manifest().map(|own| {
            let bounds = json!({ "min": own.bounds[0], "max": own.bounds[1] });
            json!({ "bounds": bounds, "bookmarks": own.bookmarks, "notes": Vec::from_iter(own.marks.iter().map(described)) })
        });
        text(summary)
    }

    pub fn clips(&self) -> String {
        text(self.session.borrow().content.as_ref().map(|content| content.clips()).unwrap_or_default())
    }

    pub fn playback(&self) -> String {
        text(&self.session.borrow().playback)
    }

    #[wasm_bindgen(js_name = setPlayback)]
    pub fn set_playback(&self, playback: &str) -> Result<(), JsError> {
        thrown(|| {
            let mut session = self.session.borrow_mut();
            let playback = serde_json::from_str(playback).context("a time or a speed must be a finite number")?;
            if std::mem::replace(&mut session.playback, playback).animation != session.playback.animation {
                session.warn_of_missing_clip();
            }
            Ok(())
        })
    }

    pub fn parts(&self) -> String {
        let session = self.session.borrow();
        let Some(manifest) = session.manifest() else { return "[]".to_owned() };
        let parts = manifest.parts.iter().zip(session.review.are_hidden(&manifest));
        text(Vec::from_iter(parts.map(|(part, is_hidden)| (&part.name, part.parent, !is_hidden))))
    }

    #[wasm_bindgen(js_name = setPartVisible)]
    pub fn set_part_visible(&self, part: usize, is_visible: bool) -> Result<(), JsError> {
        thrown(|| {
            let mut session = self.session.borrow_mut();
            let count = session.manifest().map_or(0, |manifest| manifest.parts.len());
            ensure!(part < count, "part {part} does not exist; there are {count}");
            session.review.set_hidden(part, !is_visible);
            session.hide_parts()
        })
    }

    pub fn sections(&self) -> String {
        let session = self.session.borrow();
        text(Vec::from_iter(session.review.sections(session.manifest().as_deref()).iter().map(Plane::of)))
    }

    /// Null brings back the scene's.
    #[wasm_bindgen(js_name = setSections)]
    pub fn set_sections(&self, planes: &str) -> Result<(), JsError> {
        thrown(|| {
            self.session
                .borrow_mut()
                .review
                .set_sections(serde_json::from_str::<Option<Vec<Plane>>>(planes)?.as_deref())
        })
    }

    /// What shows at a place, with the point on its surface at full detail.
    pub fn pick(&self, x: f64, y: f64) -> Promise {
        let session = self.session.clone();
        promised(async move {
            let found = aim_at(&session, DVec2::new(x, y)).await?.map(|Shown { content, owner, point, .. }| {
                let manifest = &content.manifest;
                let in_file = manifest.file_from_world.transform_point3(point);
                let (part, parts) = (manifest.runs[owner.run].part, &manifest.parts);
                let upward = std::iter::successors(parts.get(part), |part| parts.get(part.parent?));
                let names = Vec::from_iter(upward.map(|part| &part.name).filter(|name| !name.is_empty()));
                let text = review::numbers_of(manifest).point(in_file);
                json!({ "point": point, "coordinates": in_file, "text": text, "part": part, "names": names })
            });
            Ok(text(found))
        })
    }

    /// Chooses what `addPoint` measures.
    #[wasm_bindgen(js_name = setTool)]
    pub fn set_tool(&self, kind: Option<String>) -> Result<(), JsError> {
        thrown(|| {
            let measure = kind.as_deref().map(measure_named).transpose()?;
            self.session.borrow_mut().review.tool = measure.map(|measure| (measure, Vec::new()));
            Ok(())
        })
    }

    /// Gives the measurement, if that completes one.
    #[wasm_bindgen(js_name = addPoint)]
    pub fn add_point(&self, x: f64, y: f64) -> Promise {
        let session = self.session.clone();
        promised(async move {
            let Some(Shown { content, point, .. }) = aim_at(&session, DVec2::new(x, y)).await? else {
                return Ok(text(()));
            };
            let mut own = session.borrow_mut();
            let projector = own.projector().context("the model is gone")?;
            Ok(text(own.review.add_point(&content.manifest, &projector, point).map(described)))
        })
    }

    /// Ends a path or an area. Gives the measurement, if it had enough points.
    #[wasm_bindgen(js_name = finishMeasurement)]
    pub fn finish_measurement(&self) -> String {
        let session = &mut *self.session.borrow_mut();
        text(session.manifest().and_then(|manifest| session.review.finish(&manifest).map(described)))
    }

    pub fn measurements(&self) -> String {
        text(Vec::from_iter(self.session.borrow().review.measurements.iter().map(described)))
    }

    #[wasm_bindgen(js_name = clearMeasurements)]
    pub fn clear_measurements(&self) {
        let review = &mut self.session.borrow_mut().review;
        review.measurements.clear();
        review.tool.iter_mut().for_each(|(_, points)| points.clear());
    }

    pub fn overlays(&self) -> String {
        let session = self.session.borrow();
        let seen = session.manifest().zip(session.projector());
        text(seen.map(|(manifest, projector)| session.review.overlays(&manifest, &projector)).unwrap_or_default())
    }

    pub fn statistics(&self) -> String {
        let session = self.session.borrow();
        let own = session.stage.as_ref().map(|stage| stage.statistics.clone()).unwrap_or_default();
        text(json!({
            "frames": own.frame,
            "sourceTriangles": own.source_triangles,
            "triangles": own.triangles_rasterized,
            "errorPx": own.error_px,
            "geometryBytes": own.resident_bytes,
            "textureBytes": own.texture_bytes,
        }))
    }
}

impl Drop for Viewer {
    fn drop(&mut self) {
        self.session.borrow_mut().close();
    }
}

/// A point on an instance.
struct Shown {
    content: Rc<Content>,
    owner: Owner,
    point: DVec3,
    /// What posed it in the picture.
    player: Option<Player>,
}

/// By the picture, and so to within its error.
async fn shown_at(session: &Shared, place: DVec2) -> Option<Shown> {
    let size = session.borrow().size;
    let picking = session.borrow().stage.as_ref().filter(|stage| stage.has_picture)?.pick(place / size);
    let time = session.borrow().stage.as_ref()?.shown()?.time;
    let (instance, point) = picking.await?;
    let own = session.borrow();
    let instances = own.stage.as_ref()?.shown()?;
    let owner = instances.owner_of(instance)?;
    Some(Shown { content: instances.content.clone(), owner, point, player: instances.player_of(owner, time) })
}

/// At full detail.
async fn aim_at(session: &Shared, place: DVec2) -> Result<Option<Shown>> {
    let projector = session.borrow().projector();
    let Some((shown, projector)) = shown_at(session, place).await.zip(projector) else { return Ok(None) };
    let Shown { content, owner, point, player } = &shown;
    ensure!(!content.is_rough(), "The model is still loading. Try again in a moment.");
    let (run, transform) = (&content.manifest.runs[owner.run], content.transform(owner.run, owner.number));
    let posed = player.as_ref().map(Player::pose).zip(content.posed_place(owner.run, owner.number));
    let asset = &content.models[run.model].asset;
    let trace = async |ray| {
        let hit = match &posed {
            Some((pose, (node, world_from_model))) => asset.trace_posed(*node, pose, *world_from_model, &ray).await?,
            None => asset.trace(run.mesh, transform, &ray).await?,
        };
        Ok(hit.map(|hit| Face { node: (), point: hit.point, is_back: hit.is_back, corners: hit.corners }))
    };
    let sections = session.borrow().review.sections(Some(&content.manifest));
    let aim =
        Aiming { projector, sections: &sections, snaps: false }.at(place, Some((Some(()), *point)), trace).await?;
    Ok(aim.map(|aim| Shown { point: aim.point, ..shown }))
}
