//! A winit program with a forward pass of its own. Its sheets and Scree's rocks share a depth buffer, and hide each other.

mod forward;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use scree::glam::{DAffine3, DQuat, DVec3, UVec2};
use scree::{Camera, ColorTarget, DepthRange, Mesh, Renderer, RendererSettings, Sides, View, wgpu};
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::{Window, WindowId};

use forward::ForwardPass;

/// The host's own convention. Scree follows it.
const DEPTH_RANGE: DepthRange = DepthRange::Forward { far: 100.0 };

struct Host {
    renderer: Renderer,
    view: View,
    forward: ForwardPass,
    surface: wgpu::Surface<'static>,
    configuration: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    window: Arc<Window>,
    start: Instant,
}

impl Host {
    fn new(event_loop: &ActiveEventLoop) -> Result<Self> {
        let window = Arc::new(event_loop.create_window(Window::default_attributes().with_title("Scree in winit"))?);
        let display = Box::new(event_loop.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle(display).with_env());
        let surface = instance.create_surface(window.clone())?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = pollster::block_on(instance.request_adapter(&options))?;
        let settings = RendererSettings::default();
        // A host would add its own features and limits to these.
        let (device, queue) = pollster::block_on(adapter.request_device(&settings.device_descriptor(&adapter)))?;
        let configuration =
            surface.get_default_config(&adapter, 0, 0).context("the adapter cannot draw to a window")?;

        let mut renderer = Renderer::new(&device, &queue, &settings)?;
        let rock = renderer.add_asset(&scree::bake(&Mesh::rock(2, 64).into(), &Default::default())?)?;
        for x in [-2.5, 0.0, 2.5] {
            renderer.add_instance(rock, 0, DAffine3::from_translation(DVec3::X * x), Sides::Front)?;
        }
        let (view, forward) = (renderer.create_view(UVec2::ZERO), ForwardPass::new(&device, configuration.format));
        Ok(Self { renderer, view, forward, surface, configuration, device, queue, window, start: Instant::now() })
    }

    fn draw(&mut self) -> Result<()> {
        self.window.request_redraw();
        let size = UVec2::from(<[u32; 2]>::from(self.window.inner_size())).max(UVec2::ONE);
        if size != self.view.size {
            (self.view.size, self.configuration.width, self.configuration.height) = (size, size.x, size.y);
            self.surface.configure(&self.device, &self.configuration);
            self.forward.resize(&self.device, size);
        }
        let wgpu::CurrentSurfaceTexture::Success(frame) = self.surface.get_current_texture() else {
            self.view.size = UVec2::ZERO;
            return Ok(());
        };
        let eye = DQuat::from_rotation_y(self.start.elapsed().as_secs_f64() / 8.0) * DVec3::new(2.0, 3.0, 6.0);
        let (mut camera, color) =
            (Camera::looking_at(eye, DVec3::ZERO), frame.texture.create_view(&Default::default()));
        camera.near = 0.1;

        let mut encoder = self.device.create_command_encoder(&Default::default());
        let clip_from_world = camera.clip_from_world(f64::from(size.x) / f64::from(size.y), DEPTH_RANGE);
        self.forward.draw(&self.queue, &mut encoder, &color, clip_from_world.as_mat4());
        let mut target = ColorTarget::from(&color);
        target.depth = Some((&self.forward.depth, DEPTH_RANGE));
        self.renderer.draw(&mut encoder, &mut self.view, &camera, Some(target))?;
        self.queue.submit([encoder.finish()]);
        self.queue.present(frame);
        Ok(())
    }
}

/// The host, once there can be a window, or why it has ended.
struct Application(Result<Option<Host>>);

impl ApplicationHandler for Application {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.0 = Host::new(event_loop).map(Some);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match (event, &mut self.0) {
            (WindowEvent::RedrawRequested, Ok(Some(host))) => host.draw().unwrap_or_else(|error| self.0 = Err(error)),
            (WindowEvent::CloseRequested, _) => {
                self.0 = Ok(None);
                event_loop.exit();
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        if self.0.is_err() {
            event_loop.exit();
        }
    }
}

fn main() -> Result<()> {
    let mut application = Application(Ok(None));
    EventLoop::new()?.run_app(&mut application)?;
    application.0.map(drop)
}
