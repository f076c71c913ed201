//! Handles on the selected node or cutter: to move, turn and scale it, and to drag its IK targets.

use anyhow::Result;
use egui::{Color32, Painter, Pos2, Stroke};
use scree::glam::{DQuat, DVec3};
use scree::scene::{NodeId, Scene, Target, Transform, TwoBoneIk};

use crate::viewer::core::sight::{Sight, circle, wide};

/// In the window's points.
pub const ARM_LENGTH: f64 = 80.0;
const GRAB_DISTANCE: f32 = 9.0;
const SNAP_DEGREES: f64 = 15.0;
pub const AXIS_COLORS: [Color32; 3] =
    [Color32::from_rgb(235, 70, 70), Color32::from_rgb(90, 210, 80), Color32::from_rgb(80, 140, 255)];

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Move,
    Turn,
    Scale,
}

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    Axis(usize),
    Center,
    Effector,
    JointTarget,
}

/// What has the handles.
#[derive(Clone, Copy)]
pub enum Handled {
    Node(NodeId),
    /// By its number among the scene's.
    Cutter(usize),
}

impl Handled {
    fn world(self, scene: &Scene) -> Option<Transform> {
        match self {
            Self::Node(node) => scene.world_transform(node),
            Self::Cutter(number) => Some(scene.settings().cutters.get(number)?.transform),
        }
    }

    fn node(self) -> Option<NodeId> {
        if let Self::Node(node) = self { Some(node) } else { None }
    }

    fn put(self, scene: &mut Scene, world: Transform) -> Result<()> {
        Ok(match self {
            Self::Node(node) => scene.set_world_transform(node, world),
            Self::Cutter(number) => scene.change_settings(|settings| {
                if let Some(cutter) = settings.cutters.get_mut(number) {
                    // A plane has no size.
                    cutter.transform = if cutter.is_box { world } else { Transform { scale: DVec3::ONE, ..world } };
                }
            }),
        }?)
    }
}

/// A handle that is held, and how things stood when it was taken.
#[derive(Clone, Copy)]
pub struct Grip {
    handle: Handle,
    handled: Handled,
    place: Pos2,
    world: Transform,
    /// Where the handle's thing was.
    origin: DVec3,
}

#[derive(Default)]
pub struct Gizmo {
    pub tool: Tool,
}

impl Gizmo {
    /// Scaling is along the node's own axes, and the rest along the world's.
    fn axis(&self, world: &Transform, index: usize) -> DVec3 {
        if self.tool == Tool::Scale { world.rotation * DVec3::AXES[index] } else { DVec3::AXES[index] }
    }

    /// Each handle as a line through points, or as one point. The first that is near the pointer is taken.
    fn handles(&self, scene: &Scene, handled: Handled, sight: &Sight) -> Vec<(Handle, Vec<DVec3>)> {
        let Some(world) = handled.world(scene) else { return Vec::new() };
        let (center, ik) = (world.translation, handled.node().and_then(|node| scene.node(node)?.ik.as_deref()));
        let targets =
            [(Handle::Effector, ik.map(|ik| ik.effector)), (Handle::JointTarget, ik.and_then(|ik| ik.joint_target))];
        let targets = targets.into_iter().filter_map(|(handle, target)| Some((handle, vec![target?.position(scene)?])));
        let length = ARM_LENGTH * sight.unit(center);
        let axes = (0..3).map(|index| {
            let axis = self.axis(&world, index);
            let line = match self.tool {
                Tool::Turn => circle(center, axis, length),
                _ => vec![center, center + axis * length],
            };
            (Handle::Axis(index), line)
        });
        let own = (self.tool != Tool::Turn).then(|| (Handle::Center, vec![center])).into_iter().chain(axes);
        targets.chain(own.filter(|_| length > 0.0)).collect()
    }

    pub fn grip(&self, scene: &Scene, handled: Handled, sight: &Sight, place: Pos2) -> Option<Grip> {
        let distance = |points: &[DVec3]| {
            let places: Vec<Pos2> = points.iter().filter_map(|&point| sight.place(point)).collect();
            let to_segments = places.array_windows().map(|&[from, to]| {
                let share = (place - from).dot(to - from) / (to - from).length_sq().max(1e-6);
                place.distance(from.lerp(to, share.clamp(0.0, 1.0)))
            });
            // A point lies on the lines that start from it, and comes before them.
            let to_point = places.first().filter(|_| points.len() == 1).map(|own| place.distance(*own));
            to_point.map_or_else(
                || to_segments.fold(f32::INFINITY, f32::min),
                |own| if own < GRAB_DISTANCE { 0.0 } else { own },
            )
        };
        let handles = self
            .handles(scene, handled, sight)
            .into_iter()
            .map(|(handle, points)| (distance(&points), handle, points[0]));
        let (_, handle, point) = handles.filter(|near| near.0 < GRAB_DISTANCE).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let world = handled.world(scene)?;
        let origin = if matches!(handle, Handle::Axis(_)) { world.translation } else { point };
        Some(Grip { handle, handled, place, world, origin })
    }

    /// If it `snaps`, moves go by round lengths, turns by 15 degrees, and scales by tenths.
    pub fn drag(&self, scene: &mut Scene, grip: &Grip, sight: &Sight, place: Pos2, snaps: bool) -> Result<()> {
        let Grip { handle, handled, mut world, origin, .. } = *grip;
        let snap = |value: f64, step: f64| if snaps { (value / step).round() * step } else { value };
        let length = ARM_LENGTH * sight.unit(origin);
        let across = sight.point(place, origin) - sight.point(grip.place, origin);
        let slide = |axis: DVec3| Some(along(sight, place, origin, axis)? - along(sight, grip.place, origin, axis)?);
        match (handle, self.tool) {
            (Handle::Effector | Handle::JointTarget, _) => {
                return handled.node().map_or(Ok(()), |node| move_target(scene, node, handle, origin + across));
            }
            (Handle::Center, Tool::Scale) => {
                world.scale *= snap(2f64.powf(f64::from(place.x - grip.place.x) / ARM_LENGTH), 0.1).max(0.01)
            }
            (Handle::Center, _) => world.translation += across,
            (Handle::Axis(index), Tool::Move) => {
                let step = 10f64.powf((length / 2.0).log10().floor());
                world.translation[index] += snap(slide(DVec3::AXES[index]).unwrap_or(0.0), step);
            }
            (Handle::Axis(index), Tool::Scale) => {
                let factor = 1.0 + slide(self.axis(&world, index)).unwrap_or(0.0) / length;
                world.scale[index] *= snap(factor, 0.1).max(0.01);
            }
            (Handle::Axis(index), Tool::Turn) => {
                let (center, axis) = (sight.place(origin).unwrap_or(place), DVec3::AXES[index]);
                let (from, to) = (wide(grip.place - center), wide(place - center));
                let clockwise = from.perp_dot(to).atan2(from.dot(to));
                let angle =
                    snap(clockwise * axis.dot(sight.ray(center).direction()).signum(), SNAP_DEGREES.to_radians());
                world.rotation = DQuat::from_axis_angle(axis, angle) * world.rotation;
            }
        }
        handled.put(scene, world)
    }

    pub fn paint(&self, scene: &Scene, handled: Handled, sight: &Sight, painter: &Painter, lit: Option<&Grip>) {
        for (handle, points) in self.handles(scene, handled, sight).into_iter().rev() {
            let color = match handle {
                _ if lit.is_some_and(|grip| grip.handle == handle) => Color32::YELLOW,
                Handle::Axis(index) => AXIS_COLORS[index],
                Handle::Center => Color32::WHITE,
                Handle::Effector => Color32::MAGENTA,
                Handle::JointTarget => Color32::CYAN,
            };
            sight.lines(painter, &points, Stroke::new(2.5, color));
            match (points.last().and_then(|&end| sight.place(end)), handle, self.tool) {
                (Some(end), Handle::Effector | Handle::JointTarget, _) => {
                    _ = painter.circle_stroke(end, 8.0, (3.0, color))
                }
                (Some(end), _, Tool::Move) => _ = painter.circle_filled(end, 5.0, color),
                (Some(end), _, Tool::Scale) => {
                    painter.rect_filled(egui::Rect::from_center_size(end, [10.0; 2].into()), 0.0, color);
                }
                _ => {}
            }
        }
    }
}

/// How far along an axis its point is that comes nearest to the pointer's ray. None if it points at the eye.
fn along(sight: &Sight, place: Pos2, origin: DVec3, axis: DVec3) -> Option<f64> {
    let ray = sight.ray(place);
    let across = axis.reject_from(ray.direction());
    (across.length_squared() > 1e-4).then(|| (ray.at(0.0) - origin).dot(across) / across.length_squared())
}

/// A target that is a node takes that node along.
fn move_target(scene: &mut Scene, end: NodeId, handle: Handle, point: DVec3) -> Result<()> {
    let Some(mut ik): Option<TwoBoneIk> = scene.node(end).and_then(|node| node.ik.as_deref().copied()) else {
        return Ok(());
    };
    let target = if handle == Handle::Effector { Some(&mut ik.effector) } else { ik.joint_target.as_mut() };
    match target {
        Some(&mut Target::Node(node)) => {
            let world = scene.world_transform(node).unwrap_or_default();
            scene.set_world_transform(node, Transform { translation: point, ..world })?;
        }
        Some(Target::Offset(node, offset)) => {
            *offset = Transform::at(point).relative_to(scene.world_transform(*node).unwrap_or_default()).translation;
        }
        Some(other) => *other = Target::Point(point),
        None => {}
    }
    Ok(scene.change(end, |node| node.ik = Some(ik.into()))?)
}
