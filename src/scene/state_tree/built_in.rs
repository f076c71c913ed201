//! The tasks and evaluators that every scene knows.

use glam::{DVec3, FloatExt};

use super::motion::{Play, Stand};
use super::signature::{Fallback, Signatures, Status};
use super::task::{StateTask, TaskContext, TaskKind};
use super::value::{Value, ValueType};
use crate::scene::core::attachment::{AttachRule, AttachRules};
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::Transform;
use crate::scene::ik::{Target, TwoBoneIk};
use crate::scene::node::Mobility;

/// Sums of time steps fall just short of round numbers.
const SLACK: f64 = 1e-9;

pub(in crate::scene) fn signatures() -> Signatures {
    let on_node = |kind: TaskKind| kind.with_input("node", ValueType::Node, Fallback::OwnNode);
    let from_here = |kind: TaskKind| kind.with_input("from", ValueType::Place, Fallback::OwnNode);
    let mut kinds = Signatures::default();
    let all = [
        TaskKind::evaluator("clock", || timed(clock)).output("seconds", ValueType::Number),
        from_here(TaskKind::evaluator("distance", || timed(distance)))
            .input("to", ValueType::Place)
            .output("distance", ValueType::Number),
        TaskKind::task("wait", || timed(wait)).input("seconds", ValueType::Number),
        on_node(TaskKind::task("move", || timed(move_to)))
            .input("to", ValueType::Place)
            .input_or("speed", 1.0)
            .output("position", ValueType::Point),
        on_node(TaskKind::task("follow_path", FollowPath::default))
            .input("path", ValueType::Path)
            .input_or("speed", 1.0)
            .input_or("loop", false)
            .input_or("look_ahead", 1.0)
            .output("position", ValueType::Point)
            .output("ahead", ValueType::Point),
        on_node(TaskKind::task("look_at", || timed(look_at)))
            .input("target", ValueType::Place)
            .input_or("speed", 0.0)
            .input_or("keep", false),
        on_node(TaskKind::task("attach", || timed(attach)))
            .input("to", ValueType::Node)
            .input_or("socket", "")
            .input_or("snap", false),
        on_node(TaskKind::task("detach", || timed(detach))),
        on_node(TaskKind::task("reach", Reach::default))
            .input("target", ValueType::Place)
            .input_or("seconds", 0.0)
            .input_or("keep", false),
        on_node(TaskKind::task("play", Play::default))
            .input("clip", ValueType::Text)
            .input_or("speed", 1.0)
            .input_or("loop", false)
            .input_or("fade", 0.0)
            .output("time", ValueType::Number),
        on_node(TaskKind::task("stand", Stand::default)).input("feet", ValueType::Text),
        on_node(TaskKind::task("send_event", || timed(send_event))).input("event", ValueType::Text),
    ];
    all.into_iter().for_each(|kind| kinds.add(kind.0));
    kinds
}

/// A task of a function that is given the seconds since it began, and tells whether it is done. `None` is a failure.
fn timed(work: fn(&mut TaskContext, f64) -> Option<bool>) -> impl StateTask {
    let mut seconds = 0.0;
    move |context: &mut TaskContext| {
        seconds += context.time_step;
        Status::of(work(context, seconds))
    }
}

/// The task's node and where it is, if it may move.
fn movable(context: &TaskContext) -> Option<(NodeId, Transform)> {
    let node = context
        .node("node")
        .filter(|&node| context.scene.node(node).is_some_and(|node| node.mobility == Mobility::Movable))?;
    Some((node, context.scene.world_transform(node)?))
}

fn put_at(context: &mut TaskContext, translation: DVec3) -> Option<()> {
    let (node, world) = movable(context)?;
    context.set_output("position", translation);
    context.scene.set_world_transform(node, Transform { translation, ..world }).ok()
}

fn clock(context: &mut TaskContext, seconds: f64) -> Option<bool> {
    Some(context.set_output("seconds", seconds))
}

fn distance(context: &mut TaskContext, _: f64) -> Option<bool> {
    let distance = context.place("from").zip(context.place("to")).map_or(f64::MAX, |(from, to)| from.distance(to));
    Some(context.set_output("distance", distance))
}

fn wait(context: &mut TaskContext, seconds: f64) -> Option<bool> {
    Some(seconds + SLACK >= context.number("seconds")?)
}

fn move_to(context: &mut TaskContext, _: f64) -> Option<bool> {
    let (from, to, stride) =
        (movable(context)?.1.translation, context.place("to")?, context.number("speed")?.max(0.0) * context.time_step);
    let arrives = from.distance(to) <= stride * (1.0 + SLACK);
    put_at(context, if arrives { to } else { from.move_towards(to, stride) }).map(|()| arrives)
}

fn look_at(context: &mut TaskContext, _: f64) -> Option<bool> {
    let ((node, world), speed) = (movable(context)?, context.number("speed")?.to_radians());
    let wanted = world.looking_at(context.place("target")?).rotation;
    let angle = 2.0 * (world.rotation.conjugate() * wanted).xyz().length().min(1.0).asin();
    let arrives = speed <= 0.0 || angle <= speed * context.time_step + SLACK;
    let rotation = if arrives { wanted } else { world.rotation.slerp(wanted, speed * context.time_step / angle) };
    context.scene.set_world_transform(node, world.with_rotation(rotation)).ok()?;
    Some(arrives && !context.is_set("keep"))
}

fn attach(context: &mut TaskContext, _: f64) -> Option<bool> {
    let (node, parent, socket) = (movable(context)?.0, context.node("to")?, context.text("socket")?.to_owned());
    let rule = if context.is_set("snap") { AttachRule::SnapToTarget } else { AttachRule::KeepWorld };
    let rules = AttachRules { scale: AttachRule::KeepWorld, ..rule.into() };
    context.scene.attach(node, parent, &socket, rules).ok().map(|()| true)
}

fn detach(context: &mut TaskContext, _: f64) -> Option<bool> {
    context.scene.detach(movable(context)?.0, AttachRule::KeepWorld).ok().map(|()| true)
}

fn send_event(context: &mut TaskContext, _: f64) -> Option<bool> {
    let (node, event) = (context.node("node")?, context.text("event")?.to_owned());
    context.scene.send_event(node, &event).ok().map(|()| true)
}

#[derive(Default)]
struct FollowPath {
    travelled: f64,
}

impl StateTask for FollowPath {
    fn tick(&mut self, context: &mut TaskContext) -> Status {
        Status::of(self.advance(context))
    }
}

impl FollowPath {
    fn advance(&mut self, context: &mut TaskContext) -> Option<bool> {
        let (Value::Path(points), loops) = (context.input("path")?, context.is_set("loop")) else { return None };
        let first = *points.first()?;
        let legs =
            || points.iter().zip(points[1..].iter().chain(loops.then_some(&points[0]))).filter(|(from, to)| from != to);
        let length: f64 = legs().map(|(from, to)| from.distance(*to)).sum();
        // Past an open path's end, its last leg goes on.
        let along = |distance: f64| {
            let (mut left, mut point) = (if loops { distance.rem_euclid(length) } else { distance }, first);
            for (from, to) in legs() {
                if left >= 0.0 {
                    point = from.lerp(*to, left / from.distance(*to));
                }
                left -= from.distance(*to);
            }
            point
        };
        self.travelled += context.number("speed")?.max(0.0) * context.time_step;
        let arrives = !loops && self.travelled >= length * (1.0 - SLACK);
        let travelled = if arrives { length } else { self.travelled };
        let (position, ahead) = (along(travelled), along(travelled + context.number("look_ahead")?));
        context.set_output("ahead", ahead);
        put_at(context, position).map(|()| arrives)
    }
}

/// Moves the effector from where the node was to the target.
#[derive(Default)]
struct Reach {
    start: Option<DVec3>,
    seconds: f64,
}

impl StateTask for Reach {
    fn tick(&mut self, context: &mut TaskContext) -> Status {
        Status::of(self.advance(context))
    }

    fn exit(&mut self, context: &mut TaskContext) {
        Self::hold_pose(context);
    }
}

impl Reach {
    /// From now on the effector goes along with what the chain hangs on, and does not stay behind in the world.
    fn hold_pose(context: &mut TaskContext) -> Option<()> {
        let node = context.node("node")?;
        let (body, effector) = (
            context.scene.ancestors(node).nth(3)?,
            context.scene.node(node)?.ik.as_ref()?.effector.position(context.scene)?,
        );
        let offset = Transform::at(effector).relative_to(context.scene.world_transform(body)?).translation;
        context
            .scene
            .change(node, |node| node.ik.iter_mut().for_each(|ik| ik.effector = Target::Offset(body, offset)))
            .ok()
    }

    fn advance(&mut self, context: &mut TaskContext) -> Option<bool> {
        let ((node, world), target, duration) =
            (movable(context)?, context.place("target")?, context.number("seconds")?);
        self.seconds += context.time_step;
        let share = if self.seconds + SLACK >= duration { 1.0 } else { self.seconds / duration };
        let effector = Target::Point(
            self.start.get_or_insert(world.translation).lerp(target, share * share * 3.0.lerp(1.0, share)),
        );
        let aimed =
            |ik: Option<TwoBoneIk>| TwoBoneIk { effector, weight: 1.0, ..ik.unwrap_or(TwoBoneIk::new(effector)) };
        context.scene.change(node, |node| node.ik = Some(aimed(node.ik.as_deref().copied()).into())).ok()?;
        // At once, so that the next task finds the node in its place.
        let chain = context.scene.solve_ik(node)?;
        let [root, joint, end] = chain.map(|node| context.scene.graph.entries[&node].world.translation);
        let is_there = end.distance(target) <= 1e-6 * (root.distance(joint) + joint.distance(end));
        if share < 1.0 || context.is_set("keep") { Some(false) } else { is_there.then_some(true) }
    }
}
