//! Lines over the picture for what has no surface: the frozen camera, and the selection's sockets, arm and volume.

use egui::{Align2, Color32, FontId, Painter, Rect, Stroke};
use scree::Camera;
use scree::glam::{DVec2, Vec3};
use scree::scene::{NodeId, Scene, Space};

use crate::viewer::core::sight::Sight;

/// More would hide the picture.
const MOST_SOCKETS: usize = 32;
const MOST_WIRE_TRIANGLES: u64 = 5000;

pub fn paint(scene: &Scene, selected: Option<NodeId>, frozen_camera: Option<Camera>, sight: &Sight, painter: &Painter) {
    if let Some(frozen) = frozen_camera.filter(|frozen| *frozen != sight.camera) {
        let distances = [frozen.near, frozen.eye.distance(frozen.target)];
        let corner = |[right, down, far]: [bool; 3]| {
            let pixel = sight.size() * DVec2::new(right.into(), down.into());
            frozen.unproject(pixel, sight.size(), distances[usize::from(far)])
        };
        sight.cage(painter, corner, Stroke::new(1.5, Color32::YELLOW));
    }
    if let Some(node) = selected {
        selection(scene, node, sight, painter);
    }
}

fn selection(scene: &Scene, id: NodeId, sight: &Sight, painter: &Painter) -> Option<()> {
    let (node, world, color) = (scene.node(id)?, scene.world_transform(id)?, Color32::LIGHT_BLUE);
    // Every group in a model is a socket too. Those show only once something hangs on them.
    let used: Vec<&str> =
        scene.children(id).take(MOST_SOCKETS).filter_map(|child| Some(scene.parent(child)?.1)).collect();
    let is_shown = |name: &&str| node.spring_arm.is_some() || node.sockets.contains_key(*name) || used.contains(name);
    let mut labelled: Vec<Rect> = Vec::new();
    for socket in scene.sockets(id).into_iter().filter(is_shown).take(MOST_SOCKETS) {
        let point = scene.socket_transform(id, socket, Space::World)?.translation;
        if node.spring_arm.is_some() {
            sight.line(painter, [world.translation, point], Stroke::new(1.5, color));
        }
        if let Some(place) = sight.place(point) {
            painter.circle_filled(place, 3.0, color);
            let text = painter.layout_no_wrap(socket.to_owned(), FontId::proportional(12.0), color);
            let rect = Align2::LEFT_CENTER.anchor_size(place + egui::vec2(6.0, 0.0), text.size());
            if labelled.iter().all(|other| !other.intersects(rect)) {
                painter.galley(rect.min, text, color);
                labelled.push(rect);
            }
        }
    }
    node.volume?;
    let (name, stroke) = (node.mesh.as_ref()?, Stroke::new(1.0, Color32::ORANGE));
    match scene
        .editable_model(name)
        .filter(|model| model.triangle_count() <= MOST_WIRE_TRIANGLES && !scene.is_z_up(name))
    {
        Some(model) => {
            let mesh = model.merged();
            let point = |vertex: u32| {
                world.transform_point(mesh.origin + Vec3::from(mesh.positions[vertex as usize]).as_dvec3())
            };
            mesh.triangles.iter().for_each(|&[a, b, c]| sight.lines(painter, &[a, b, c, a].map(point), stroke));
        }
        None => sight.bounds(painter, scene.bounds_of(id), stroke),
    }
    Some(())
}
