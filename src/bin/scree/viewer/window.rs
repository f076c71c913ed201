//! The viewer's window: its input and its frames.

use std::sync::Arc;

use anyhow::{Context, Result};
use scree::glam::{DVec2, UVec2};
use scree::{Camera, DebugView, Renderer, View, wgpu};
use wgpu::CurrentSurfaceTexture;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{Key, NamedKey};
use winit::window::Window;

use super::orbit;
use crate::arguments::Drawing;
use crate::content::Content;
use crate::gpu::{self, Gpu};
use crate::reports::grouped;

const HELP: &str =
    "Drag to orbit, right-drag to pan, scroll to zoom. V: next view. + and -: error. Home: first camera. Esc: quit.";

pub struct Viewer {
    renderer: Renderer,
    view: View,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    gpu: Gpu,
    window: Arc<Window>,
    name: String,
    home: Camera,
    camera: Camera,
    pointer: DVec2,
    held: Option<MouseButton>,
    frames: u64,
    /// The first frame that shows the latest change.
    changed_in: u64,
}

impl Viewer {
    pub fn open(event_loop: &ActiveEventLoop, content: &mut Content, drawing: &Drawing) -> Result<Self> {
        let size = drawing
            .size
            .map_or(Size::from(LogicalSize::new(1280, 720)), |size| PhysicalSize::new(size.x, size.y).into());
        let window =
            Arc::new(event_loop.create_window(Window::default_attributes().with_title("Scree").with_inner_size(size))?);
        let instance = gpu::instance(wgpu::InstanceDescriptor::new_with_display_handle(Box::new(
            event_loop.owned_display_handle(),
        )));
        let surface = instance.create_surface(window.clone());
        let gpu =
            Gpu::open(&instance, surface.as_ref().ok(), drawing.adapter.as_deref(), &drawing.renderer_settings())?;
        let surface = surface?;
        // No window has this size, so the first frame configures the surface.
        let configuration =
            surface.get_default_config(&gpu.adapter, 0, 0).context("the adapter cannot draw to a window")?;

        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &drawing.renderer_settings())?;
        scree::scene::Link::new().update(&mut content.scene, &mut renderer)?;
        let size = UVec2::from(<[u32; 2]>::from(window.inner_size())).max(UVec2::ONE);
        let mut view = renderer.create_view(size);
        view.settings = drawing.view_settings(content)?;
        let camera = drawing.camera(content, size)?.start;
        log::info!("{}\n{HELP}", gpu.name());
        let name = content.name.clone();
        Ok(Self {
            renderer,
            view,
            surface,
            configuration,
            gpu,
            window,
            name,
            home: camera,
            camera,
            pointer: DVec2::ZERO,
            held: None,
            frames: 0,
            changed_in: 0,
        })
    }

    /// Tells whether the window stays open.
    pub fn handle(&mut self, event: WindowEvent) -> Result<bool> {
        let before = (self.camera, self.view.settings.clone());
        match event {
            WindowEvent::CloseRequested => return Ok(false),
            WindowEvent::RedrawRequested => self.draw()?,
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => self.redraw(),
            WindowEvent::MouseInput { state, button, .. } => self.held = state.is_pressed().then_some(button),
            WindowEvent::CursorMoved { position, .. } => {
                let pointer = DVec2::new(position.x, position.y);
                let drag = (pointer - std::mem::replace(&mut self.pointer, pointer)) / f64::from(self.view.size.y);
                match self.held {
                    Some(MouseButton::Left) => orbit::turn(&mut self.camera, drag),
                    Some(_) => orbit::pan(&mut self.camera, drag),
                    None => {}
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                orbit::zoom(&mut self.camera, lines.into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                orbit::zoom(&mut self.camera, pixels.y / 40.0)
            }
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() => {
                let settings = &mut self.view.settings;
                match event.logical_key.as_ref() {
                    Key::Named(NamedKey::Escape) => return Ok(false),
                    Key::Named(NamedKey::Home) => self.camera = self.home,
                    Key::Character("v" | "V") => {
                        settings.debug_view = DebugView::ALL[(settings.debug_view as usize + 1) % DebugView::ALL.len()]
                    }
                    Key::Character("+" | "=") => settings.error_px = (2.0 * settings.error_px).clamp(0.125, 1024.0),
                    Key::Character("-") => {
                        settings.error_px = if settings.error_px > 0.125 { settings.error_px / 2.0 } else { 0.0 }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        if before != (self.camera, self.view.settings.clone()) {
            self.redraw();
        }
        Ok(true)
    }

    fn redraw(&mut self) {
        self.changed_in = self.frames;
        self.window.request_redraw();
    }

    fn draw(&mut self) -> Result<()> {
        let Some(texture) = self.acquire() else { return self.gpu.check() };
        let target = texture.texture.create_view(&wgpu::TextureViewDescriptor::default());
        let mut encoder = self.gpu.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.renderer.draw(&mut encoder, &mut self.view, &self.camera, Some((&target).into()))?;
        self.gpu.queue.submit([encoder.finish()]);
        self.window.pre_present_notify();
        self.gpu.queue.present(texture);
        self.frames += 1;

        _ = self.gpu.device.poll(wgpu::PollType::Poll);
        while let Some(error) = self.renderer.take_streaming_error() {
            log::warn!("{error}");
        }
        let shown = self.view.settings.debug_view.name();
        let statistics = self.renderer.statistics(&mut self.view);
        if let Some(statistics) = statistics {
            let (drawn, source) = (grouped(statistics.triangles_rasterized), grouped(statistics.source_triangles));
            let title = format!(
                "{} - {drawn} of {source} triangles, {:.2} px, {shown} - Scree",
                self.name, statistics.error_px
            );
            self.window.set_title(&title);
        }
        // A settled view draws no frames.
        if !statistics.is_some_and(|statistics| statistics.settled && statistics.frame >= self.changed_in) {
            self.window.request_redraw();
        }
        self.gpu.check()
    }

    /// None if there is nothing to draw on just now.
    fn acquire(&mut self) -> Option<wgpu::SurfaceTexture> {
        let largest = UVec2::splat(self.gpu.device.limits().max_texture_dimension_2d);
        let size = Some(UVec2::from(<[u32; 2]>::from(self.window.inner_size())).min(largest))
            .filter(|size| size.min_element() > 0)?;
        if size != UVec2::new(self.configuration.width, self.configuration.height) {
            (self.view.size, self.configuration.width, self.configuration.height) = (size, size.x, size.y);
            self.surface.configure(&self.gpu.device, &self.configuration);
        }
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => Some(texture),
            CurrentSurfaceTexture::Occluded => None,
            _ => {
                self.configuration.width = 0;
                self.window.request_redraw();
                None
            }
        }
    }
}
