//! Keeps a playback for each node that has an animation and a mesh.

use super::Scene;
use crate::scene::core::id::NodeId;

impl Scene {
    pub(in crate::scene) fn follow_animation(&mut self, id: NodeId) {
        let entry = self.graph.entries.get(&id);
        let wanted =
            entry.and_then(|entry| Some((entry.record.node.animation.as_deref()?, self.geometry_of(entry)?.clone())));
        let Some((animation, geometry)) = wanted else {
            self.playbacks.leave(id);
            return;
        };
        if self.playbacks.has(id, &geometry.asset, animation) {
            return;
        }
        // These are no errors: the model may have been exported again since the scene was saved.
        let warn = |error| log::warn!("{}: it stays at rest: {error}", self.label(id));
        let clip = animation.clip.as_ref().and_then(|name| geometry.asset.find_clip(name).map_err(warn).ok());
        let is_new = |bone: &&String| self.playbacks.of(id).is_none_or(|playback| !playback.has_limb(bone));
        for bone in animation.limbs.keys().filter(is_new).filter(|bone| geometry.limb(bone).is_none()) {
            log::warn!(
                "{}: a limb is left out: its mesh has no bone {bone:?} with a parent and a grandparent",
                self.label(id)
            );
        }
        self.playbacks.follow(id, &geometry.asset, animation, clip);
    }
}
