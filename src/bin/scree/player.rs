//! Plays a scene along its camera path, without a window.

use std::time::Instant;

use anyhow::{Context, Result};
use scree::scene::{CameraPath, Link};
use scree::{AntiAliasing, Camera, Image, Progress, Renderer, View, wgpu};

use crate::arguments::Drawing;
use crate::content::Content;
use scree::headless::{Frame, Gpu, Picture, Shot};

pub struct Player<'a> {
    gpu: &'a Gpu,
    drawing: &'a Drawing,
    pub content: Content,
    pub link: Link,
    renderer: Renderer,
    pub view: View,
    path: CameraPath,
    /// That of the frame that the scene is at.
    pub camera: Camera,
    picture: Option<wgpu::TextureView>,
}

impl<'a> Player<'a> {
    /// At the first frame.
    pub fn new(gpu: &'a Gpu, content: Content, drawing: &'a Drawing) -> Result<Self> {
        let size = drawing.headless_size();
        let path = content.camera_path(drawing, size)?;
        let renderer = gpu.create_renderer(&drawing.renderer_settings())?;
        let mut view = renderer.create_view(size);
        view.settings = drawing.view_settings(&content.scene)?;
        let mut player =
            Self { gpu, drawing, content, link: Link::new(), renderer, view, camera: path.start, path, picture: None };
        player.go_to(0, 1).map(|()| player)
    }

    /// Goes to frame `number` of `count`: back to the first, or on to the next.
    pub fn go_to(&mut self, number: u32, count: u32) -> Result<()> {
        self.play(number == 0).with_context(|| self.content.name.clone())?;
        let (scene, on_path) = (&self.content.scene, self.path.at(f64::from(number) / f64::from((count - 1).max(1))));
        self.camera =
            self.drawing.aiming.camera_node(scene).and_then(|node| scene.camera_on(node, &on_path)).unwrap_or(on_path);
        Ok(())
    }

    fn play(&mut self, from_start: bool) -> scree::Result<()> {
        let scene = &mut self.content.scene;
        if from_start {
            scene.end_edit().map(|mut played| scene.revert(&mut played)).transpose()?;
            scene.restart()?;
            scene.begin_edit();
            scene.tick(0.0)?;
            scene.pose()?;
        } else {
            scene.tick(self.drawing.time_step)?;
        }
        if scene.is_animated() {
            self.drawing.lights.follow(scene, &Default::default(), &mut self.view.settings);
        }
        self.link.update(scene, &mut self.renderer).map(drop)
    }

    /// Goes to a frame and draws it whole. Its times include the scene's update.
    pub fn draw_frame(&mut self, number: u32, count: u32) -> Result<Frame> {
        let start = Instant::now();
        self.go_to(number, count)?;
        let update_time = start.elapsed();
        let mut frame = self.draw()?;
        frame.cpu_time += update_time;
        frame.time += update_time;
        Ok(frame)
    }

    /// Draws the whole frame that the scene is at.
    pub fn draw(&mut self) -> Result<Frame> {
        self.provide_picture();
        Ok(self.gpu.draw(&mut self.renderer, &mut self.view, &self.camera, self.picture.as_ref().map(Into::into))?)
    }

    /// Draws just its geometry and outputs.
    pub fn draw_unshaded(&mut self) -> Result<Frame> {
        Ok(self.gpu.draw(&mut self.renderer, &mut self.view, &self.camera, None)?)
    }

    /// Draws frames until one has all its pages and tiles, and a history to cull with. Tells whether there are textures.
    pub fn settle(&mut self) -> Result<bool> {
        let has_textures = self.gpu.settle(&mut self.renderer, &mut self.view, &self.camera, None)?.texture_bytes > 0;
        if has_textures {
            // Only shading asks for all tiles.
            let anti_aliasing = std::mem::replace(&mut self.view.settings.anti_aliasing, AntiAliasing::None);
            self.converge()?;
            self.view.settings.anti_aliasing = anti_aliasing;
        }
        Ok(has_textures)
    }

    /// A second view of the frame that the scene is at. Its tiles stay resident for as long as it lives.
    pub fn hold_tiles(&mut self) -> Result<View> {
        let mut holder = self.renderer.create_view(self.view.size);
        holder.settings = self.view.settings.clone();
        std::mem::swap(&mut self.view, &mut holder);
        let settled = self.settle();
        std::mem::swap(&mut self.view, &mut holder);
        settled.map(|_| holder)
    }

    /// Draws whole frames until anti-aliasing has all its samples.
    pub fn converge(&mut self) -> Result<()> {
        self.provide_picture();
        Ok(self
            .gpu
            .settle(&mut self.renderer, &mut self.view, &self.camera, self.picture.as_ref().map(Into::into))
            .map(drop)?)
    }

    /// A size that the device cannot have is left to the renderer to explain.
    fn provide_picture(&mut self) {
        if self.picture.is_none() && self.view.size.max_element() <= self.gpu.device.limits().max_texture_dimension_2d {
            self.picture = Some(self.gpu.create_picture(self.view.size, wgpu::TextureFormat::Rgba8UnormSrgb));
        }
    }

    /// A still picture of the frame that the scene is at.
    pub fn shoot(&mut self, shot: &Shot, progress: &Progress) -> Result<Picture> {
        Ok(self.gpu.shoot_in(&mut self.renderer, &mut self.view, shot, progress)?)
    }

    /// Draws the frame that the scene is at, once and without jitter, and reads it.
    pub fn take_frame(&mut self) -> Result<Picture> {
        self.view.skip_jitter();
        let statistics = self.draw()?.statistics;
        Ok(self.gpu.read_frame(&self.view, self.picture.as_ref().context("no picture has been drawn")?, statistics)?)
    }

    /// Fails if a page could not be read. The frames were drawn from a coarser one in its place.
    pub fn check_streaming(&mut self) -> Result<()> {
        Ok(self.renderer.take_streaming_error().map_or(Ok(()), Err)?)
    }

    /// The latest picture.
    pub fn read_picture(&self) -> Result<Image> {
        Ok(self.gpu.read_picture(self.picture.as_ref().context("no picture has been drawn")?)?)
    }
}
