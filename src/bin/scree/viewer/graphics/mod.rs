//! All that is lost with the device: the surface, egui's state and the viewport.

mod outline;
pub(super) mod viewport;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use scree::glam::UVec2;
use scree::wgpu::{self, CurrentSurfaceTexture};
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::editor::Editor;
use super::handling::color_pass::color_pass;
use scree::headless::Gpu;
use viewport::Viewport;

pub struct Graphics {
    viewport: Viewport,
    painter: egui_wgpu::Renderer,
    input: egui_winit::State,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    window: Arc<Window>,
    title: String,
}

impl Graphics {
    pub fn open(event_loop: &ActiveEventLoop, window: Arc<Window>, editor: &mut Editor) -> Result<Self> {
        let display = Box::new(event_loop.owned_display_handle());
        let instance = Gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let (surface, settings) = (instance.create_surface(window.clone()), editor.drawing.renderer_settings());
        // A missing driver is the likelier cause, and has the more useful message.
        let gpu = Gpu::open_in(&instance, surface.as_ref().ok(), editor.drawing.adapter.as_deref(), &settings)?;
        let surface = surface?;
        // No window has this size, so the first frame configures the surface.
        let mut configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the adapter cannot draw to a window")?;
        configuration.format =
            egui_wgpu::preferred_framebuffer_format(&surface.get_capabilities(&gpu.adapter).formats)?;
        configuration.present_mode = wgpu::PresentMode::AutoVsync;

        let context = egui::Context::default();
        context.set_theme(egui::Theme::Dark);
        // A cursor that blinks would keep an idle window drawing.
        context.all_styles_mut(|style| style.visuals.text_cursor.blink = false);
        if gpu.is_software() {
            context.all_styles_mut(|style| style.animation_time = 0.0);
        }
        let (scale, largest) = (window.scale_factor() as f32, gpu.device.limits().max_texture_dimension_2d as usize);
        let input = egui_winit::State::new(context, egui::ViewportId::ROOT, &window, Some(scale), None, Some(largest));
        let options = egui_wgpu::RendererOptions { dithering: false, ..Default::default() };
        let mut painter = egui_wgpu::Renderer::new(&gpu.device, configuration.format, options);
        let viewport = Viewport::new(&gpu, &mut painter, &settings)?;

        let screen = &mut editor.screen;
        (screen.layers, screen.adapter, screen.is_software) = (viewport.layers(), gpu.name(), gpu.is_software());
        (screen.pool_bytes, screen.instance_limit) = (settings.pool_bytes, Some(viewport.instance_limit()));
        screen.history.clear();
        Ok(Self { viewport, painter, input, surface, configuration, gpu, window, title: String::new() })
    }

    /// Tells whether a frame should follow.
    pub fn take_event(&mut self, event: &WindowEvent) -> bool {
        self.input.on_window_event(&self.window, event).repaint
    }

    /// Tells how soon the next frame is wanted. After an error the device is of no more use.
    pub fn frame(&mut self, editor: &mut Editor) -> Result<Option<Duration>> {
        if std::mem::take(&mut editor.screen.restarts_device) {
            self.gpu.device.destroy();
        }
        _ = self.gpu.device.poll(wgpu::PollType::Poll);
        self.gpu.check()?;
        let target = match self.acquire()? {
            Ok(target) => target,
            Err(retry) => return Ok(retry),
        };
        let context = self.input.egui_ctx().clone();
        // Ctrl+C, X and V are keys like any other, except in a text field.
        self.input.set_clipboard_shortcuts(context.text_edit_focused());
        let mut input = self.input.take_egui_input(&self.window);
        editor.admit(&mut input.events);
        let mut output = context.run_ui(input, |ui| {
            editor.show(ui, &mut |place| self.viewport.pick(&self.gpu, place));
        });
        self.input.handle_platform_output(&self.window, std::mem::take(&mut output.platform_output));

        let window_size = UVec2::new(self.configuration.width, self.configuration.height);
        let soon = editor.screen.rect.and_then(|rect| {
            let size = (rect.size() * output.pixels_per_point).round();
            let size = UVec2::new(size.x as u32, size.y as u32).clamp(UVec2::ONE, window_size);
            self.viewport.update(&self.gpu, &mut self.painter, editor, size, output.pixels_per_point)
        });
        let wanted = output.viewport_output.values().map(|viewport| viewport.repaint_delay).chain(soon).min();
        let checked = self.gpu.check().map(|()| self.paint(&mut output, &target.texture));
        output.textures_delta.clear();
        checked?;
        self.window.pre_present_notify();
        self.gpu.queue.present(target);

        if self.title != editor.title() {
            self.title = editor.title();
            self.window.set_title(&self.title);
        }
        Ok(self.gpu.check().map(|()| wanted)?)
    }

    fn paint(&mut self, output: &mut egui::FullOutput, target: &wgpu::Texture) {
        let (Gpu { device, queue, .. }, pixels_per_point) = (&self.gpu, output.pixels_per_point);
        for (&id, changes) in &output.textures_delta.set {
            changes.iter().for_each(|change| self.painter.update_texture(device, queue, id, change));
        }
        let meshes = self.input.egui_ctx().tessellate(std::mem::take(&mut output.shapes), pixels_per_point);
        let screen =
            egui_wgpu::ScreenDescriptor { size_in_pixels: [target.width(), target.height()], pixels_per_point };
        let mut encoder = device.create_command_encoder(&Default::default());
        let uploads = self.painter.update_buffers(device, queue, &mut encoder, &meshes, &screen);
        self.painter.render(&mut color_pass(&mut encoder, &target.create_view(&Default::default())), &meshes, &screen);
        queue.submit(uploads.into_iter().chain([encoder.finish()]));
        output.textures_delta.free.iter().for_each(|id| self.painter.free_texture(id));
    }

    /// If there is nothing to draw on, when to try again. A window that is minimised or hidden waits for its next event.
    fn acquire(&mut self) -> Result<Result<wgpu::SurfaceTexture, Option<Duration>>> {
        let largest = UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d);
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size())).min(largest);
        if size.min_element() == 0 || self.window.is_minimized() == Some(true) {
            return Ok(Err(None));
        }
        if size != UVec2::new(self.configuration.width, self.configuration.height) {
            (self.configuration.width, self.configuration.height) = (size.x, size.y);
            self.surface.configure(&self.gpu.device, &self.configuration);
            self.gpu.check()?;
        }
        Ok(match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Ok(texture),
            CurrentSurfaceTexture::Occluded => Err(None),
            CurrentSurfaceTexture::Lost => bail!("the window's surface was lost"),
            _ => {
                self.gpu.check()?;
                self.configuration.width = 0;
                Err(Some(Duration::from_millis(20)))
            }
        })
    }
}
