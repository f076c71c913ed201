//! Whether the costs in a scene follow what changes and not its size. Each pair is timed in turns.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use scree::glam::{DQuat, DVec3, Vec2};
use scree::scene::{FoliageType, Link, Node, NodeId, Scene, Transform};
use scree::{Asset, Bounds, Mesh, Ray, Renderer, RendererSettings, Shape, wgpu};

const PAIRS: usize = 9;

/// A scene with its octree built, and a renderer that is kept up to date with it.
struct World {
    scene: Scene,
    link: Link,
    renderer: Renderer,
    /// Those that get moved.
    nodes: Vec<NodeId>,
    side: f64,
    random: fastrand::Rng,
}

impl World {
    fn new(gpu: &(wgpu::Device, wgpu::Queue), rock: &Asset, side: f64) -> Result<Self> {
        let mut scene = Scene::new();
        scene.add_mesh("rock", rock.clone())?;
        Ok(Self {
            scene,
            link: Link::new(),
            renderer: Renderer::new(&gpu.0, &gpu.1, &RendererSettings::default())?,
            nodes: Vec::new(),
            side,
            random: fastrand::Rng::with_seed(1),
        })
    }

    /// Each rock is a node, and any count stands as densely. A thousand of them get moved.
    fn with_rocks(mut self, count: usize) -> Result<Self> {
        for number in 0..count {
            let transform = Transform::at(self.place()).with_rotation(DQuat::from_rotation_y(6.3 * self.random()));
            let node = self.scene.add(Node::of_mesh("rock").with_transform(transform))?;
            self.nodes.extend(number.is_multiple_of(count / 1000).then_some(node));
        }
        self.ready()
    }

    /// A base for each count of solid plants. The first gets moved.
    fn with_bases(mut self, counts: &[f64]) -> Result<Self> {
        let mut kind = FoliageType::new("rock");
        (kind.solid, kind.scale) = (true, [0.2, 0.4]);
        self.scene.set_foliage_type("rocks", kind)?;
        for (index, count) in counts.iter().enumerate() {
            let (name, center, half) = (format!("base {index}"), DVec3::X * 2000.0 * index as f64, count.sqrt() / 2.0);
            let plane = Mesh::from(Shape::Plane { size: Vec2::splat(2.0 * half as f32), segments: 1 });
            self.scene.add_mesh(&name, scree::bake(&plane.into(), &Default::default())?)?;
            self.nodes.push(self.scene.add(Node::of_mesh(name).at(center))?);
            self.scene.scatter("rocks", Bounds { min: center - half, max: center + half }, 1)?;
        }
        self.nodes.truncate(1);
        self.ready()
    }

    fn ready(mut self) -> Result<Self> {
        self.scene.nearest_node(DVec3::ZERO);
        self.link.update(&mut self.scene, &mut self.renderer)?;
        Ok(self)
    }

    fn random(&mut self) -> f64 {
        self.random.f64() - 0.5
    }

    fn place(&mut self) -> DVec3 {
        DVec3::new(self.random(), 0.0, self.random()) * self.side
    }

    /// Microseconds to move a node by up to a unit and to tell the renderer. Each gets so many moves in a row.
    fn moves(&mut self, rounds: usize, in_a_row: usize) -> Result<f64> {
        let start = Instant::now();
        for node in self.nodes.repeat(rounds).into_iter().flat_map(|node| std::iter::repeat_n(node, in_a_row)) {
            let mut transform = self.scene.world_transform(node).unwrap_or_default();
            transform.translation += DVec3::new(self.random(), 0.0, self.random()) * 2.0;
            self.scene.set_transform(node, transform)?;
            self.link.update(&mut self.scene, &mut self.renderer)?;
        }
        Ok(start.elapsed().as_secs_f64() * 1e6 / (rounds * in_a_row * self.nodes.len()) as f64)
    }

    /// Microseconds for a slanting ray at a new place anywhere in the field.
    fn traces(&mut self, radius: f64) -> Result<f64> {
        let start = Instant::now();
        for _ in 0..10_000 {
            let (target, slant) = (self.place(), DVec3::new(4.0 * self.random(), -1.0, 4.0 * self.random()));
            black_box(self.scene.trace(&Ray::new(target - 20.0 * slant, slant).with_radius(radius))?);
        }
        Ok(start.elapsed().as_secs_f64() * 1e6 / 10_000.0)
    }
}

fn compare(name: &str, mut pair: impl FnMut() -> Result<[f64; 2]>) -> Result<()> {
    let pairs = (0..PAIRS).map(|_| pair()).collect::<Result<Vec<_>>>()?;
    let median = |figure: fn(&[f64; 2]) -> f64| {
        let mut figures: Vec<f64> = pairs.iter().map(figure).collect();
        *figures.select_nth_unstable_by(PAIRS / 2, f64::total_cmp).1
    };
    println!(
        "| {name} | {:.1} | {:.1} | {:.2} |",
        median(|pair| pair[0]),
        median(|pair| pair[1]),
        median(|pair| pair[0] / pair[1])
    );
    Ok(())
}

fn milliseconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work().map(|_kept| start.elapsed().as_secs_f64() * 1e3)
}

/// The file as the least that a program could make of it: rows of numbers.
#[derive(serde::Deserialize)]
#[allow(dead_code)]
struct Parsed {
    foliage: std::collections::BTreeMap<String, ParsedType>,
}

#[derive(serde::Deserialize)]
#[allow(dead_code)]
struct ParsedType {
    bases: Vec<ParsedBase>,
}

#[derive(serde::Deserialize)]
#[allow(dead_code)]
struct ParsedBase {
    plants: Vec<[f64; 8]>,
}

fn main() -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let gpu = pollster::block_on(
        pollster::block_on(instance.request_adapter(&Default::default()))?.request_device(&Default::default()),
    )?;
    let rock = scree::bake(&Mesh::rock(1, 32).into(), &Default::default())?;
    let field = |count: usize| World::new(&gpu, &rock, 3.0 * (count as f64).sqrt())?.with_rocks(count);
    println!("| First against second | First | Second | Ratio |\n|---|---|---|---|");

    let (mut million, mut thousand) = (field(1_000_000)?, field(1000)?);
    compare("Moving one node among a million, a thousand (µs)", || {
        Ok([million.moves(1, 60)?, thousand.moves(1, 60)?])
    })?;
    compare("The same with another node each time (µs)", || Ok([million.moves(10, 1)?, thousand.moves(10, 1)?]))?;
    compare("A ray among a million, a thousand (µs)", || Ok([million.traces(0.0)?, thousand.traces(0.0)?]))?;
    compare("A sphere among a million, a thousand (µs)", || Ok([million.traces(0.1)?, thousand.traces(0.1)?]))?;
    drop(million);

    let meadow = |counts: &[f64]| World::new(&gpu, &rock, 0.0)?.with_bases(counts);
    let (mut crowded, mut alone, mut tenfold) = (meadow(&[1e3, 1e6])?, meadow(&[1e3])?, meadow(&[1e4])?);
    compare("Moving a base of 1,000 plants beside a million, alone (µs)", || {
        Ok([crowded.moves(20, 1)?, alone.moves(20, 1)?])
    })?;
    compare("Moving a base of 10,000 plants, of 1,000 (µs)", || Ok([tenfold.moves(20, 1)?, alone.moves(20, 1)?]))?;

    let folder = tempfile::tempdir()?;
    let file = folder.path().join("meadow.json");
    crowded.scene.save(&file)?;
    drop(crowded);
    let parse = || milliseconds(|| Ok(serde_json::from_slice::<Parsed>(&std::fs::read(&file)?)?));
    compare("Opening a million plants, parsing their file (ms)", || {
        Ok([milliseconds(|| Ok(Scene::open(&file)?))?, parse()?])
    })?;
    let show = || {
        let mut world = World { scene: Scene::open(&file)?, ..World::new(&gpu, &rock, 0.0)? };
        Ok(world.link.update(&mut world.scene, &mut world.renderer).map(|_| world)?)
    };
    compare("Opening them and handing them to a renderer, parsing (ms)", || Ok([milliseconds(show)?, parse()?]))?;
    Ok(())
}
