//! The built-in tasks that move a model: `play` and `stand`.

use glam::{DAffine3, DVec3};

use super::signature::Status;
use super::task::{StateTask, TaskContext};
use crate::scene::animation::settings::Animation;
use crate::scene::core::id::NodeId;
use crate::scene::ik::{Target, TwoBoneIk};
use crate::scene::store::Scene;
use crate::spatial::Ray;

/// Starts a clip, and is done when that has ended. The clip goes on after its state is left, so that the next can fade from it.
#[derive(Default)]
pub(super) struct Play {
    has_started: bool,
}

impl StateTask for Play {
    fn tick(&mut self, context: &mut TaskContext) -> Status {
        Status::of(self.advance(context))
    }
}

impl Play {
    fn advance(&mut self, context: &mut TaskContext) -> Option<bool> {
        let (node, name, is_looping) = (context.node("node")?, context.text("clip")?, context.is_set("loop"));
        let scene = &*context.scene;
        let asset = scene.mesh_asset(scene.node(node)?.mesh.as_ref()?)?;
        let warn = |error| log::warn!("{}: its task fails: {error}", scene.label(node));
        let clip = asset.find_clip(name).map_err(warn).ok()?;
        let (speed, duration) = (context.number("speed")?, asset.clips()[clip].duration());
        let before = scene.node(node)?.animation.as_deref().cloned().unwrap_or_default();
        let is_first_tick = !std::mem::replace(&mut self.has_started, true);
        let time = match is_first_tick {
            true if speed < 0.0 => duration,
            true => 0.0,
            false => before.time,
        };
        let wanted =
            Animation { clip: Some(name.to_owned()), time, speed, is_looping, fade: context.number("fade")?, ..before };
        context.scene.change(node, |node| node.animation = Some(wanted.into())).ok()?;
        // A loop that is under way goes on, as from one state of a walk to the next.
        if is_first_tick && !is_looping {
            context.scene.seek(node, time).ok()?;
        }
        let player = context.scene.player(node)?;
        let (time, has_ended) = (player.time(), player.has_ended());
        context.set_output("time", time);
        Some(has_ended)
    }
}

/// Keeps each foot as high above the ground as the clip has it above the node's origin.
#[derive(Default)]
pub(super) struct Stand {
    feet: Vec<String>,
}

impl StateTask for Stand {
    fn tick(&mut self, context: &mut TaskContext) -> Status {
        Status::of(self.advance(context))
    }

    fn exit(&mut self, context: &mut TaskContext) {
        if let Some(node) = context.node("node") {
            let release = |animation: &mut Box<Animation>| animation.limbs.retain(|bone, _| !self.feet.contains(bone));
            _ = context.scene.change(node, |node| node.animation.iter_mut().for_each(release));
        }
    }
}

impl Stand {
    fn advance(&mut self, context: &mut TaskContext) -> Option<bool> {
        let node = context.node("node")?;
        let places = footholds(context.scene, node, context.text("feet")?).filter(|places| !places.is_empty())?;
        self.feet = places.iter().map(|(bone, _)| bone.clone()).collect();
        let plant = |node: &mut crate::scene::node::Node| {
            let limbs = &mut node.animation.get_or_insert_default().limbs;
            for (bone, place) in places {
                limbs.entry(bone).or_insert(TwoBoneIk::new(Target::Point(place))).effector = Target::Point(place);
            }
        };
        context.scene.change(node, plant).ok().map(|()| false)
    }
}

/// For each bone of a name, where it is to be. One that has no ground within a leg's length stays where the clip has it.
fn footholds(scene: &Scene, node: NodeId, feet: &str) -> Option<Vec<(String, DVec3)>> {
    let entry = scene.graph.entries.get(&node)?;
    let geometry = scene.geometry_of(entry)?;
    let (asset, world_from_model) = (&geometry.asset, DAffine3::from(entry.world) * geometry.turn);
    let placed =
        scene.player(node).map_or_else(|| asset.rest_pose(), |player| player.pose()).in_model_space(asset.nodes());
    let names = asset.parts().find(feet).into_iter().filter_map(|bone| Some(&asset.nodes().get(bone)?.name));
    let footholds = names.filter_map(|name| {
        let [hip, knee, foot] =
            geometry.limb(name)?.map(|bone| world_from_model.transform_point3(placed[bone].translation));
        let (leg, sole) =
            (DVec3::Y * (hip.distance(knee) + knee.distance(foot)), foot.with_y(entry.world.translation.y));
        let is_ground = |other, own: &crate::scene::node::Node| {
            own.volume.is_none() && scene.ancestors(other).all(|above| above != node)
        };
        let ground = scene.trace_where(&Ray::between(sole + leg, sole - leg), is_ground).ok().flatten();
        Some((name.clone(), foot + ground.map_or(DVec3::ZERO, |hit| hit.point - sole)))
    });
    Some(footholds.collect())
}
