//! A long life of small frames in a small pool. It has a process of its own, so that all memory counts.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use scree::glam::{DAffine3, DQuat, DVec3, UVec2};
use scree::*;

const FRAMES: u32 = 10_000;
const FRAMES_PER_ROUND: u32 = 1000;
const POOL_BYTES: u64 = 1 << 20;
const TEXTURE_POOL_BYTES: u64 = 512 << 10;
const MOST_INSTANCES: usize = 48;

static HEAP_BYTES: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// Only an allocator sees every byte, and its trait is unsafe.
// SAFETY: both calls go to the system's allocator with the caller's own arguments.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        HEAP_BYTES.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        HEAP_BYTES.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

struct Dice(fastrand::Rng);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    fn point(&mut self) -> DVec3 {
        DVec3::from([(); 3].map(|()| self.below(2001) as f64 / 1000.0 - 1.0))
    }

    /// Some are stretched, mirrored, sheared or far away.
    fn transform(&mut self) -> DAffine3 {
        let scale = if self.below(3) == 0 { self.point() * 1.5 } else { DVec3::ONE };
        let place = self.point() * if self.below(10) == 0 { 1e5 } else { 6.0 };
        let plain =
            DAffine3::from_scale_rotation_translation(scale, DQuat::from_scaled_axis(3.0 * self.point()), place);
        if self.below(4) == 0 { plain * DAffine3::from_rotation_x(0.7) } else { plain }
    }
}

struct Host {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    view: View,
    camera: Camera,
    /// Each with its id while it is loaded.
    assets: Vec<(Asset, Option<AssetId>)>,
    /// Each with its asset's number.
    instances: Vec<(InstanceId, usize, DAffine3)>,
}

impl Host {
    fn new(device: &wgpu::Device, queue: &wgpu::Queue, assets: &[Asset]) -> Self {
        let mut settings = RendererSettings::default();
        (settings.pool_bytes, settings.texture_bytes) = (POOL_BYTES, TEXTURE_POOL_BYTES);
        let renderer = Renderer::new(device, queue, &settings).unwrap();
        Self {
            device: device.clone(),
            queue: queue.clone(),
            view: renderer.create_view(UVec2::splat(32)),
            renderer,
            camera: Camera::looking_at(DVec3::Z * 9.0, DVec3::ZERO),
            assets: assets.iter().map(|asset| (asset.clone(), None)).collect(),
            instances: Vec::new(),
        }
    }

    fn spawn(&mut self, number: usize, transform: DAffine3) {
        let (asset, id) = &mut self.assets[number];
        let id = *id.get_or_insert_with(|| self.renderer.add_asset(asset).unwrap());
        self.instances.push((self.renderer.add_instance(id, 0, transform, Sides::Both).unwrap(), number, transform));
    }

    fn change_something(&mut self, dice: &mut Dice) {
        let (asset, instance) = (dice.below(self.assets.len()), dice.below(MOST_INSTANCES));
        match dice.below(100) {
            0..35 if self.instances.len() < MOST_INSTANCES => self.spawn(asset, dice.transform()),
            35..60 if instance < self.instances.len() => {
                self.renderer.remove_instance(self.instances.swap_remove(instance).0).unwrap()
            }
            60..85 if instance < self.instances.len() => {
                let (id, _, transform) = &mut self.instances[instance];
                *transform = dice.transform();
                self.renderer.set_transform(*id, *transform).unwrap();
            }
            85..87 => {
                self.assets[asset].1.take().into_iter().for_each(|id| self.renderer.remove_asset(id).unwrap());
                self.instances.retain(|instance| instance.1 != asset);
            }
            87..90 => self.view.size = UVec2::new(1 + dice.below(48) as u32, 1 + dice.below(48) as u32),
            90..95 => self.camera = Camera::looking_at(dice.point() * 7.0, dice.point()),
            _ => self.camera.eye += 0.1 * dice.point(),
        }
    }

    fn draw(&mut self, is_lit: bool) -> Option<&Statistics> {
        let picture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: self.view.size.x, height: self.view.size.y, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let (picture, settings) = (picture.create_view(&Default::default()), &mut self.view.settings);
        (settings.outputs.depth, settings.shadows.enabled, settings.shadows.resolution) = (true, is_lit, Some(64));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.renderer.draw(&mut encoder, &mut self.view, &self.camera, is_lit.then(|| (&picture).into())).unwrap();
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        self.renderer.statistics(&mut self.view)
    }

    /// The bytes on the heap and on the GPU once all assets are gone and nothing is on its way. Then all is put back.
    fn memory_at_rest(&mut self) -> [i64; 2] {
        for id in self.assets.iter_mut().filter_map(|(_, id)| id.take()) {
            self.renderer.remove_asset(id).unwrap();
        }
        let size = std::mem::replace(&mut self.view.size, UVec2::ONE);
        self.renderer.wait_for_pages();
        // Spare buffers are kept for fewer frames than these.
        (0..80).for_each(|_| _ = self.draw(false));
        let on_gpu = self.device.generate_allocator_report().map_or(0, |report| report.total_allocated_bytes);
        let memory = [HEAP_BYTES.load(Relaxed) as i64, on_gpu as i64];
        self.view.size = size;
        std::mem::take(&mut self.instances).into_iter().for_each(|(_, asset, transform)| self.spawn(asset, transform));
        memory
    }

    /// From a view whose pages all fit.
    fn settled_depth(&mut self) -> Vec<u8> {
        (self.view.size, self.view.settings.error_px) = (UVec2::new(48, 40), 1.0);
        self.camera = Camera::looking_at(DVec3::new(1.0, 2.0, 11.0), DVec3::ZERO);
        let has_settled = (0..200).any(|_| {
            self.renderer.wait_for_pages();
            self.draw(false).is_some_and(|statistics| statistics.settled && statistics.error_px == 1.0)
        });
        assert!(has_settled);
        read_texture(&self.device, &self.queue, self.view.output(Output::Depth).unwrap()).unwrap()
    }
}

/// Its texture is laid over it from the side.
fn painted_rock(size: UVec2, alpha: Alpha) -> Asset {
    let mut model = Model::from(Mesh::rock(5, 6));
    model.meshes[0].uvs = model.meshes[0].positions.iter().map(|&[x, y, _]| [x / 64.0, y / 64.0]).collect();
    let texels =
        (0..size.element_product()).map(|index| [index, index / 7, index / 300, index * 16].map(|own| own as u8));
    model.images.push(Image::from_pixels(size, texels.collect()).unwrap());
    (model.materials[0].base_color_map, model.materials[0].alpha) = (Some(Map::new(0)), alpha);
    bake(&model, &Default::default()).unwrap()
}

#[test]
#[ignore = "it takes minutes; .ci/run runs it"]
fn ten_thousand_frames_leak_nothing_and_end_like_a_fresh_renderer() {
    let flags = wgpu::InstanceFlags::debugging() - wgpu::InstanceFlags::DEBUG;
    let instance = wgpu::Instance::new(
        wgpu::InstanceDescriptor { flags, ..wgpu::InstanceDescriptor::new_without_display_handle() }.with_env(),
    );
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    // A validation error panics, since no handler is set.
    let (device, queue) =
        pollster::block_on(adapter.request_device(&RendererSettings::default().device_descriptor(&adapter))).unwrap();
    let rocks = [(1, 4), (2, 40), (3, 72), (4, 96)]
        .map(|(seed, resolution)| bake(&Mesh::rock(seed, resolution).into(), &Default::default()).unwrap());
    let textured = [
        Asset::from_bytes(include_bytes!("formats/1/model.scree").to_vec()).unwrap(),
        painted_rock(UVec2::new(700, 500), Alpha::Opaque),
        painted_rock(UVec2::new(333, 900), Alpha::Blend),
    ];
    let assets = [&rocks[..], &textured].concat();
    let mut full_frames = 0;
    let (mut host, mut dice, mut rounds, mut starved_frames) =
        (Host::new(&device, &queue, &assets), Dice(fastrand::Rng::with_seed(1)), Vec::new(), 0);

    for _ in 0..FRAMES / FRAMES_PER_ROUND {
        let mut has_compiled = false;
        for frame in 0..FRAMES_PER_ROUND {
            (0..3).for_each(|_| host.change_something(&mut dice));
            // Now and then it wants more than the pool holds.
            let wanted = if frame % 100 < 4 { 0.02 } else { 1.0 };
            host.view.settings.error_px = wanted;
            let statistics = host.draw(frame % 10 == 0).unwrap();
            assert!(statistics.resident_bytes <= POOL_BYTES && statistics.texture_bytes <= TEXTURE_POOL_BYTES);
            full_frames += u32::from(statistics.texture_bytes == TEXTURE_POOL_BYTES);
            starved_frames += u32::from(statistics.error_px > wanted);
            has_compiled |= statistics.pipelines_compiled > 0;
        }
        rounds.push((host.memory_at_rest(), has_compiled));
    }
    let statistics = host.draw(false).unwrap();
    assert!(starved_frames > 100 && statistics.streamed_bytes > 10 * POOL_BYTES, "the pool was not small");
    assert!(full_frames > 100, "the texture pool was not small");
    // The first rounds find the tables' sizes. A rare mix of materials may call for a new shader at any time, which is kept.
    let late: Vec<_> = rounds[rounds.len() / 2 - 1..].windows(2).filter(|pair| !pair[1].1).collect();
    for kind in 0..2 {
        let growth: i64 = late.iter().map(|pair| pair[1].0[kind] - pair[0].0[kind]).sum();
        assert!(late.len() >= 3 && growth <= 256 << 10, "{rounds:?}");
    }

    let mut fresh = Host::new(&device, &queue, &assets);
    fresh.renderer.reuse_shaders(&host.renderer).unwrap();
    host.instances.iter().for_each(|&(_, asset, transform)| fresh.spawn(asset, transform));
    // Which tiles a pool that is too small holds depends on its past, and with them where a surface is solid.
    for host in [&mut host, &mut fresh] {
        host.view.settings.all_opaque = true;
    }
    let depth = host.settled_depth();
    assert!(depth == fresh.settled_depth() && depth.iter().filter(|&&byte| byte != 0).count() > 400);
    assert!(host.renderer.take_streaming_error().is_none());
}
