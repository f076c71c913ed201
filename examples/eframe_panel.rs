//! An eframe app with Scree in a panel. Drag the picture to turn it.

use std::sync::Arc;

use anyhow::{Context, Result};
use eframe::{egui, egui_wgpu};
use scree::glam::{DAffine3, DQuat, DVec3, UVec2};
use scree::{Camera, DebugView, Mesh, Renderer, RendererSettings, Sides, View, wgpu};

struct App {
    gpu: egui_wgpu::RenderState,
    renderer: Renderer,
    view: View,
    camera: Camera,
    picture: Option<(wgpu::TextureView, egui::TextureId)>,
}

impl App {
    fn new(context: &eframe::CreationContext) -> Result<Self> {
        let gpu = context.wgpu_render_state.clone().context("eframe is not drawing with wgpu")?;
        let mut renderer = Renderer::new(&gpu.device, &gpu.queue, &RendererSettings::default())?;
        let rock = renderer.add_asset(&scree::bake(&Mesh::rock(3, 64).into(), &Default::default())?)?;
        renderer.add_instance(rock, 0, DAffine3::IDENTITY, Sides::Front)?;
        let (view, camera) =
            (renderer.create_view(UVec2::ONE), Camera::looking_at(DVec3::new(0.0, 1.0, 3.0), DVec3::ZERO));
        Ok(Self { gpu, renderer, view, camera, picture: None })
    }

    fn draw(&mut self, size: UVec2) -> Result<egui::TextureId> {
        let (device, mut painter) = (&self.gpu.device, self.gpu.renderer.write());
        if let Some((_, id)) = self.picture.take_if(|_| size != self.view.size) {
            painter.free_texture(&id);
        }
        let (picture, id) = self.picture.get_or_insert_with(|| {
            let texture = device.create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                // egui wants sRGB-encoded values in a plain format, and Scree writes just those into one.
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            });
            let picture = texture.create_view(&Default::default());
            let id = painter.register_native_texture(device, &picture, wgpu::FilterMode::Linear);
            (picture, id)
        });
        self.view.size = size;
        let mut encoder = device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &mut self.view, &self.camera, Some((&*picture).into()))?;
        self.gpu.queue.submit([encoder.finish()]);
        Ok(*id)
    }
}

impl eframe::App for App {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::Panel::left("controls").show(ui, |ui| {
            ui.add(egui::Slider::new(&mut self.view.settings.error_px, 0.0..=16.0).text("error"));
            for view in [DebugView::Lit, DebugView::Clusters, DebugView::Triangles] {
                ui.radio_value(&mut self.view.settings.debug_view, view, view.name());
            }
            let triangles = self.renderer.statistics(&mut self.view).map_or(0, |own| own.triangles_rasterized);
            ui.label(format!("{triangles} triangles"));
        });
        egui::CentralPanel::default().show(ui, |ui| {
            let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::drag());
            self.camera.eye = DQuat::from_rotation_y(f64::from(response.drag_delta().x) / -100.0) * self.camera.eye;
            let size = rect.size() * ui.pixels_per_point();
            match self.draw(UVec2::new(size.x as u32, size.y as u32).max(UVec2::ONE)) {
                Ok(id) => egui::Image::new((id, rect.size())).paint_at(ui, rect),
                Err(error) => _ = ui.put(rect, egui::Label::new(error.to_string())),
            }
        });
        ui.ctx().request_repaint();
    }
}

fn main() -> eframe::Result {
    let mut setup = egui_wgpu::WgpuSetupCreateNew::without_display_handle();
    setup.device_descriptor = Arc::new(|adapter| RendererSettings::default().device_descriptor(adapter));
    let mut options = eframe::NativeOptions::default();
    options.wgpu_options.wgpu_setup = setup.into();
    eframe::run_native("Scree in eframe", options, Box::new(|context| Ok(Box::new(App::new(context)?))))
}
