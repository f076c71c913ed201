//! A host with entities of its own and none of Scree's features. It keeps its table in step with the renderer's, takes
//! only instance numbers, and prints what it sees as text.

use std::collections::HashMap;

use anyhow::{Context, Result};
use scree::glam::{DAffine3, DVec3, UVec2};
use scree::{Asset, AssetId, Camera, InstanceId, Output, Renderer, RendererSettings, Sides, wgpu};

struct Entity {
    letter: char,
    position: DVec3,
    is_alive: bool,
    has_moved: bool,
    /// One for each of its asset's placements.
    instances: Vec<InstanceId>,
}

/// Tells the renderer only what has changed.
fn hand_over(entities: &mut Vec<Entity>, renderer: &mut Renderer, id: AssetId, asset: &Asset) -> Result<()> {
    for dead in entities.extract_if(.., |entity| !entity.is_alive) {
        dead.instances.into_iter().try_for_each(|instance| renderer.remove_instance(instance))?;
    }
    for entity in entities.iter_mut().filter(|entity| entity.has_moved) {
        for (number, placement) in asset.placements().into_iter().enumerate() {
            let transform = DAffine3::from_translation(entity.position) * placement.transform;
            match entity.instances.get(number) {
                Some(&instance) => renderer.set_transform(instance, transform)?,
                None => {
                    entity.instances.push(renderer.add_instance(id, placement.mesh, transform, Sides::ByMaterial)?)
                }
            }
        }
        entity.has_moved = false;
    }
    Ok(())
}

fn main() -> Result<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    // Any device will do, also one with no optional feature.
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let mut renderer = Renderer::new(&device, &queue, &RendererSettings::default())?;
    let asset = Asset::from_bytes(include_bytes!("../tests/formats/1/model.scree").to_vec())?;
    let id = renderer.add_asset(&asset)?;

    let spawn =
        |(letter, x)| Entity { letter, position: DVec3::X * x, is_alive: true, has_moved: true, instances: Vec::new() };
    let mut entities = Vec::from([('a', -4.0), ('b', 0.0), ('c', 4.0)].map(spawn));
    let (mut view, camera) =
        (renderer.create_view(UVec2::new(39, 16)), Camera::looking_at(DVec3::Z * 5.0, DVec3::ZERO));
    (view.settings.outputs.instances, view.settings.shadows.enabled) = (true, false);
    for frame in 0..10 {
        (entities[0].position.y, entities[0].has_moved) = (0.1 * f64::from(frame), true);
        if frame == 5 {
            entities[1].is_alive = false;
        }
        hand_over(&mut entities, &mut renderer, id, &asset)?;
        let mut encoder = device.create_command_encoder(&Default::default());
        renderer.draw(&mut encoder, &mut view, &camera, None)?;
        queue.submit([encoder.finish()]);
    }

    let letters: HashMap<u32, char> =
        entities.iter().flat_map(|entity| entity.instances.iter().map(|own| (own.index(), entity.letter))).collect();
    let numbers = scree::read_texture(&device, &queue, view.output(Output::Instances).context("no instance numbers")?)?;
    for row in numbers.as_chunks().0.chunks(view.size.x as usize) {
        let letters = row.iter().map(|&bytes| *letters.get(&u32::from_le_bytes(bytes)).unwrap_or(&'.'));
        // A character is twice as high as it is wide.
        println!("{}", letters.flat_map(|letter| [letter; 2]).collect::<String>());
    }
    Ok(())
}
