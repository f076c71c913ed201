//! Draws the editor's scene into a texture, and only when the picture would change.

use std::time::{Duration, Instant};

use anyhow::Result;
use egui::TextureId;
use scree::glam::{DVec2, UVec2};
use scree::scene::{Link, Scene};
use scree::{AntiAliasing, Camera, Output, Renderer, RendererSettings, View, wgpu};

use super::outline::Outline;
use crate::viewer::core::screen::Pick;
use crate::viewer::core::selection::{self, Item};
use crate::viewer::editor::Editor;
use crate::viewer::handling::pace::{self, Pace};
use crate::viewer::handling::probe::Probe;
use scree::headless::Gpu;

/// egui blends sRGB-encoded values, which is what Scree writes into this.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const PLOTTED_FRAMES: usize = 200;
/// A report's times may be of a frame this much older than itself.
const LATE_TIMES: u64 = 4;

/// Hands a frame to the GPU.
pub type Submit = Box<dyn FnMut(&Gpu, wgpu::CommandBuffer)>;

/// A texture that egui can show.
struct Layer {
    texture: wgpu::TextureView,
    id: TextureId,
}

pub struct Viewport {
    renderer: Renderer,
    link: Link,
    view: View,
    picture: Layer,
    outline_layer: Layer,
    outline: Outline,
    probe: Probe,
    pace: Pace,
    pub submit: Submit,
    /// Of the latest frame: its camera, and the size that it stands for.
    drawn: Option<(Camera, UVec2)>,
    outlined: selection::Selection,
    revision: u64,
    /// The first frame that shows the latest change.
    changed_in: u64,
    /// The first frame of the present size.
    sized_in: u64,
    is_settled: bool,
}

impl Layer {
    fn new(gpu: &Gpu, painter: &mut egui_wgpu::Renderer) -> Self {
        let texture = gpu.create_picture(UVec2::ONE, FORMAT);
        Self { id: painter.register_native_texture(&gpu.device, &texture, wgpu::FilterMode::Linear), texture }
    }

    fn resize(&mut self, gpu: &Gpu, painter: &mut egui_wgpu::Renderer, size: UVec2) {
        self.texture = gpu.create_picture(size, FORMAT);
        painter.update_egui_texture_from_wgpu_texture(&gpu.device, &self.texture, wgpu::FilterMode::Linear, self.id);
    }
}

impl Viewport {
    pub fn new(gpu: &Gpu, painter: &mut egui_wgpu::Renderer, settings: &RendererSettings) -> Result<Self> {
        let renderer = gpu.create_renderer(settings)?;
        Ok(Self {
            view: renderer.create_view(UVec2::ONE),
            renderer,
            link: Link::new(),
            picture: Layer::new(gpu, painter),
            outline_layer: Layer::new(gpu, painter),
            outline: Outline::new(&gpu.device, FORMAT),
            probe: Probe::new(&gpu.device),
            pace: Pace::new(gpu.is_software()),
            submit: Box::new(|gpu, commands| _ = gpu.queue.submit([commands])),
            drawn: None,
            outlined: Default::default(),
            revision: 0,
            changed_in: 0,
            sized_in: 0,
            is_settled: false,
        })
    }

    pub fn instance_limit(&self) -> u64 {
        self.renderer.instance_limit()
    }

    pub fn layers(&self) -> Vec<TextureId> {
        vec![self.picture.id, self.outline_layer.id]
    }

    /// From the visibility buffer's instance and depth.
    pub fn pick(&self, gpu: &Gpu, place: DVec2) -> Result<Option<Pick>> {
        let start = |(camera, _)| self.probe.start((&gpu.device, &gpu.queue), (&self.view, camera), place, || ());
        let Some(probing) = self.drawn.and_then(start) else { return Ok(None) };
        gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(probing.finish().map(|(instance, point)| {
            let item = self.link.node_of(instance).map(|node| Item { node, part: self.link.part_of(instance) });
            Pick { item, point }
        }))
    }

    /// Brings both layers up to date for a picture of this size. Tells how soon it wants to be called again.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        painter: &mut egui_wgpu::Renderer,
        editor: &mut Editor,
        full_size: UVec2,
        pixels_per_point: f32,
    ) -> Option<Duration> {
        if editor.has_nothing_to_show_yet() && self.drawn.is_none() {
            // The first frame waits for its shaders, and the progress bar would wait with it.
            return None;
        }
        // After an error the rest has still been handed over, but the same error must not keep the frames going.
        let is_revised = std::mem::replace(&mut self.revision, editor.document.revision) != editor.document.revision;
        let handed_over = self.link.update(editor.shown().0, &mut self.renderer);
        let has_edits = editor.notices.report(handed_over).unwrap_or(is_revised);
        let (start, shot) = (Instant::now(), Some((editor.camera(), full_size)));
        let (drawn, wanted) = (&self.view.settings, &editor.settings);
        let is_adjusted =
            (&drawn.sections, drawn.lighting.sun_direction) != (&wanted.sections, wanted.lighting.sun_direction);
        let has_moved = has_edits || shot != self.drawn || (is_adjusted && editor.pointer.is_dragging());
        let is_hurried = editor.screen.screenshot.is_none();
        let reduction =
            if is_hurried { self.pace.reduction(has_moved, editor.pointer.is_dragging(), start) } else { 1 };
        let is_reduced_for_motion = reduction > 1;
        let reduction = reduction.max(pace::least_reduction(full_size, &gpu.device.limits()));
        let (size, mut settings) = ((full_size / reduction).max(UVec2::ONE), editor.settings.clone());
        (settings.outputs.depth, settings.outputs.instances, editor.screen.reduction) = (true, true, reduction);
        if editor.has_stand_in() {
            // They would take most of the time to the first picture, and processors from the bake.
            (settings.shadows.enabled, settings.ambient_occlusion.enabled) = (false, false);
            settings.anti_aliasing = AntiAliasing::None;
        }

        if size != self.view.size {
            [&mut self.picture, &mut self.outline_layer].into_iter().for_each(|layer| layer.resize(gpu, painter, size));
            self.sized_in = self.view.frames();
        }
        if has_moved || (size, &settings) != (self.view.size, &self.view.settings) {
            (self.view.size, self.view.settings, self.drawn) = (size, settings, shot);
            (self.changed_in, self.is_settled) = (self.view.frames(), false);
        }
        let draws = !self.is_settled;
        if draws {
            // A frame that is refused would be refused again.
            let outcome = self.draw(gpu, editor);
            let outcome = editor.notices.report(outcome);
            self.is_settled |= outcome.is_none();
            if has_moved && is_hurried {
                self.pace.note_motion(Instant::now());
                // A GPU is not waited for, and the time between frames is the screen's, so only its own clock tells.
                if let Some(took) = if gpu.is_software() { Some(start.elapsed()) } else { outcome.flatten() } {
                    self.pace.adapt(took, pixels_per_point);
                }
            }
        }
        let is_other_selection = self.outlined != editor.selection;
        if is_other_selection || has_edits {
            self.outlined = editor.selection.clone();
            self.select(gpu, &editor.document.scene);
        }
        if let Some(instances) = self.view.output(Output::Instances)
            && (is_other_selection || (draws && editor.selection.latest().is_some()))
        {
            self.outline.draw(gpu, instances, &self.outline_layer.texture);
        }
        if let Some(file) = editor.screen.screenshot.take_if(|_| self.is_settled || editor.document.is_playing) {
            let saved = gpu.read_picture(&self.picture.texture).and_then(|picture| picture.save_png(&file));
            let outcome = saved.map(|()| editor.tell_saved(&file)).unwrap_or_else(|error| Err(error.into()));
            editor.notices.report(outcome);
            return Some(Duration::ZERO);
        }
        // Once more after the last frame, for the panels to show its figures.
        draws
            .then_some(Duration::ZERO)
            .or((is_reduced_for_motion && !editor.pointer.is_dragging()).then_some(pace::REST / 3))
    }

    fn select(&mut self, gpu: &Gpu, scene: &Scene) {
        let link = &self.link;
        let whole = self.outlined.whole_nodes(scene).into_iter().flat_map(|node| link.instances(node));
        let of_parts = self.outlined.parts().into_iter().flat_map(|(node, parts)| {
            let is_within = scene.parts(node).map(|all| all.within(parts)).unwrap_or_default();
            let is_selected = move |part: usize| is_within.get(part) == Some(&true);
            link.instances(node).filter(move |instance| link.part_of(instance.index()).is_some_and(&is_selected))
        });
        self.outline.select(gpu, whole.chain(of_parts));
    }

    /// Gives the GPU's time for a frame of the present size, if one has newly reported it.
    fn draw(&mut self, gpu: &Gpu, editor: &mut Editor) -> Result<Option<Duration>> {
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &mut self.view, &editor.camera(), Some((&self.picture.texture).into()))?;
        (self.submit)(gpu, encoder.finish());
        // On the CPU, frames that queue up would only make the window lag.
        _ = gpu.device.poll(if gpu.is_software() { wgpu::PollType::wait_indefinitely() } else { wgpu::PollType::Poll });
        while let Some(error) = self.renderer.take_streaming_error() {
            log::warn!("{error}");
        }
        let (pixels, history) = (self.view.size.element_product(), &mut editor.screen.history);
        let Some(statistics) = self.renderer.statistics(&mut self.view) else { return Ok(None) };
        self.is_settled = statistics.settled && statistics.frame >= self.changed_in;
        if statistics.frame < self.sized_in
            || history.back().is_some_and(|(latest, _)| latest.frame == statistics.frame)
        {
            return Ok(None);
        }
        history.push_back((statistics.clone(), pixels));
        history.drain(..history.len().saturating_sub(PLOTTED_FRAMES));
        let milliseconds: f32 = statistics.passes_ms.iter().map(|(_, milliseconds)| milliseconds).sum();
        let is_timed = milliseconds > 0.0 && statistics.frame >= self.sized_in + LATE_TIMES;
        Ok(Duration::try_from_secs_f32(milliseconds / 1e3).ok().filter(|_| is_timed))
    }
}
