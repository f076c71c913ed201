//! A renderer and a view on a device that the tests share.

use std::sync::LazyLock;

use glam::{DAffine3, DQuat, DVec3, UVec2};

pub use crate::headless::Gpu;
use crate::headless::read::read;
use crate::render::gpu::Profile;
use crate::testing::{ROCK, Random};
use crate::*;

static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(|| {
    // Vulkan's validation layer then prints to standard output, where `.ci/run` looks for it.
    let flags = wgpu::InstanceFlags::debugging();
    Gpu::instance(wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() })
});

/// For 32 bits, with the default limits and no optional feature.
pub fn open(atomics: Atomics) -> Gpu {
    let settings = RendererSettings { atomics, asks_for_defaults: atomics == Atomics::Bits32, ..Default::default() };
    let opened = Gpu::open_in(&INSTANCE, None, None, &settings);
    let gpu = opened.expect("the tests need a graphics adapter; scripts/test installs one");
    // So that the test that made the mistake fails, and not all that share the device.
    gpu.device.on_uncaptured_error(std::sync::Arc::new(|error| panic!("{error}")));
    gpu
}

pub static BEST: LazyLock<Gpu> = LazyLock::new(|| open(Atomics::Auto));
pub static PLAIN: LazyLock<Gpu> = LazyLock::new(|| open(Atomics::Bits32));

pub struct Stage {
    pub gpu: &'static Gpu,
    pub renderer: Renderer,
    pub view: View,
    pub picture: Option<wgpu::TextureView>,
}

impl Stage {
    pub fn new(width: u32, height: u32) -> Self {
        Self::with(&RendererSettings::default(), width, height)
    }

    pub fn with(settings: &RendererSettings, width: u32, height: u32) -> Self {
        let gpu: &Gpu = if settings.atomics == Atomics::Bits32 { &PLAIN } else { &BEST };
        Self::around(gpu, Renderer::new(&gpu.device, &gpu.queue, settings).unwrap(), UVec2::new(width, height))
    }

    /// With the constants that a GPU gets, whatever the adapter.
    pub fn like_a_gpu(width: u32, height: u32) -> Self {
        let settings = RendererSettings::default();
        let profile = Profile {
            raster_lanes: 64,
            workgroups: Some(1024),
            idle_rounds: 256,
            has_late_timestamps: true,
            ..Profile::of(&BEST.device, &settings).unwrap()
        };
        Self::around(
            &BEST,
            Renderer::with_profile(&BEST.device, &BEST.queue, &settings, profile).unwrap(),
            UVec2::new(width, height),
        )
    }

    pub fn around(gpu: &'static Gpu, mut renderer: Renderer, size: UVec2) -> Self {
        // Compiling shaders takes most of a test's time.
        renderer.pipelines = gpu.pipelines.clone();
        let mut view = renderer.create_view(size);
        (view.settings.outputs.depth, view.settings.shadows.enabled) = (true, false);
        Self { gpu, renderer, view, picture: None }
    }

    pub fn add(&mut self, asset: &Asset, transforms: &[DAffine3], sides: Sides) -> Vec<InstanceId> {
        let id = self.renderer.add_asset(asset).unwrap();
        let placed = transforms.iter().flat_map(|&transform| {
            asset.placements().into_iter().map(move |placement| (placement.mesh, transform * placement.transform))
        });
        placed.map(|(mesh, transform)| self.renderer.add_instance(id, mesh, transform, sides).unwrap()).collect()
    }

    pub fn with_picture(mut self, format: wgpu::TextureFormat) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
        self.picture = Some(crate::render::gpu::texture(&self.gpu.device, self.view.size, None, format, usage));
        self
    }

    pub fn draw(&mut self, camera: &Camera) -> Statistics {
        self.gpu
            .draw(&mut self.renderer, &mut self.view, camera, self.picture.as_ref().map(Into::into))
            .unwrap()
            .statistics
    }

    pub fn settle(&mut self, camera: &Camera) -> Statistics {
        self.renderer.wait_for_pages();
        let statistics =
            self.gpu.settle(&mut self.renderer, &mut self.view, camera, self.picture.as_ref().map(Into::into)).unwrap();
        assert!(statistics.settled, "the view does not settle: {statistics:?}");
        statistics
    }

    /// An output's values, if they are floats.
    pub fn floats(&self, output: Output) -> Vec<f32> {
        let headless::Values::Floats(values) = self.gpu.read_output(&self.view, output).unwrap().values else {
            panic!("{output:?} holds integers")
        };
        values
    }

    /// Makes every page that a rock at the origin has resident, so that no later frame streams.
    pub fn load_everything(&mut self) {
        let (settings, camera) =
            (self.view.settings.clone(), Camera::looking_at(DVec3::new(0.0, 0.0, 3.0), DVec3::ZERO));
        (self.view.settings.error_px, self.view.settings.occlusion) = (0.0, false);
        assert_eq!(self.settle(&camera).resident_bytes, ROCK.info().gpu_bytes);
        self.view.settings = settings;
    }

    /// The bits of the latest frame's depth.
    pub fn depth(&self) -> Vec<u32> {
        self.output(Output::Depth)
    }

    pub fn output<T: bytemuck::Pod>(&self, output: Output) -> Vec<T> {
        self.read_texture(self.view.output(output).unwrap())
    }

    pub fn colors(&self) -> Vec<[u8; 4]> {
        self.read_texture(self.picture.as_ref().unwrap().texture())
    }

    pub fn packed_colors(&self) -> Vec<u32> {
        self.colors().into_iter().map(u32::from_le_bytes).collect()
    }

    fn read_texture<T: bytemuck::Pod>(&self, texture: &wgpu::Texture) -> Vec<T> {
        bytemuck::pod_collect_to_vec(&read_texture(&self.gpu.device, &self.gpu.queue, texture).unwrap())
    }

    pub fn read_buffer<T: bytemuck::Pod>(&self, source: &wgpu::Buffer) -> Vec<T> {
        let copy = |encoder: &mut wgpu::CommandEncoder, buffer: &_| {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, source.size())
        };
        bytemuck::pod_collect_to_vec(&read(&self.gpu.device, &self.gpu.queue, source.size(), copy).unwrap())
    }
}

/// A unit square that faces +Y, whose map is red and green in turns.
pub fn checkered() -> Model {
    let mut mesh = crate::testing::terrain(4, [-0.5; 2], |_, _| 0.0);
    mesh.uvs = mesh.positions.iter().map(|&[x, _, z]| [2.0 * x + 1.0, 2.0 * z + 1.0]).collect();
    let texel = |index: usize| {
        if (index % 64 / 32 + index / 2048).is_multiple_of(2) { [255, 0, 0, 255] } else { [0, 255, 0, 255] }
    };
    let mut model = Model::from(mesh);
    model.images.push(Image::from_pixels(UVec2::splat(64), (0..4096).map(texel).collect()).unwrap());
    model.materials[0].base_color = [1.0; 4];
    model.materials[0].base_color_map = Some(Map::new(0));
    model
}

pub static CHECKERED: LazyLock<Asset> = LazyLock::new(|| crate::testing::baked(checkered()));

/// Straight down on the square from -1 to 1.
pub fn from_above() -> Camera {
    Camera { projection: Projection::Orthographic { height: 2.0 }, ..looking([0.0, 5.0, 0.0], [0.0; 3]) }
}

/// Rocks that hide each other, of every kind of transform. The first stands unchanged at the origin.
pub fn heap(count: usize) -> Vec<DAffine3> {
    let mut random = Random(7);
    let others = (1..count).map(|number| {
        let turn = DQuat::from_scaled_axis(3.0 * random.point());
        let scale = if number % 3 == 0 {
            random.point().signum() * (0.8 + 0.4 * random.point())
        } else {
            DVec3::splat(random.between(0.3, 1.2))
        };
        let placed = DAffine3::from_scale_rotation_translation(scale, turn, random.point() * DVec3::new(5.0, 3.0, 5.0));
        if number % 6 == 0 {
            placed * DAffine3::from_rotation_x(1.0) * DAffine3::from_scale(DVec3::new(1.0, 0.5, 1.2))
        } else {
            placed
        }
    });
    [DAffine3::IDENTITY].into_iter().chain(others).collect()
}

pub fn looking(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::looking_at(eye.into(), target.into())
}

pub fn covered(depth: &[u32]) -> usize {
    depth.iter().filter(|&&bits| bits != 0).count()
}

#[track_caller]
pub fn assert_same(depth: &[u32], expected: &[u32], what: impl std::fmt::Debug) {
    let differing = depth.iter().zip(expected).filter(|(a, b)| a != b).count();
    assert!(depth.len() == expected.len() && differing == 0, "{differing} pixels differ: {what:?}");
    assert!(covered(expected) > 0, "the picture is empty: {what:?}");
}

/// From 0 to 1 along each axis.
pub fn unit_cube() -> Mesh {
    let positions = (0..8).map(|bits: u8| [bits & 1, bits >> 1 & 1, bits >> 2].map(f32::from));
    let faces = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    Mesh::new(positions.collect(), faces.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect())
}

/// Makes the unit cube a box with these corners.
pub fn between(min: impl Into<DVec3>, max: impl Into<DVec3>) -> DAffine3 {
    let (min, max) = (min.into(), max.into());
    DAffine3::from_translation(min) * DAffine3::from_scale(max - min)
}
