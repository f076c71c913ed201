//! What a node must be for a scene to take it.

use rustc_hash::FxHashSet;

use super::Scene;
use crate::error::{Fault, ensure};
use crate::scene::core::id::NodeId;
use crate::scene::core::transform::{Transform, unit};
use crate::scene::node::{Mobility, Node};
use crate::scene::record::Record;

/// The most copies that a node's grid may have: 2 GiB of instance records.
const MOST_COPIES: u64 = 1 << 26;

impl Scene {
    /// For a file, which is refused before its copies take any memory.
    pub(in crate::scene) fn check_copies(&self) -> Result<(), Fault> {
        let copies: u64 =
            self.graph.entries.values().filter_map(|entry| Some(entry.record.node.repeat.as_ref()?.copy_count())).sum();
        ensure!(copies <= MOST_COPIES, "its nodes make {copies} copies; the limit is {MOST_COPIES}");
        Ok(())
    }

    /// `rooted` gathers the nodes that are known to be in no cycle.
    pub(in crate::scene) fn check(
        &self,
        id: NodeId,
        before: Option<&Record>,
        rooted: &mut FxHashSet<NodeId>,
    ) -> Result<(), Fault> {
        let Some(entry) = self.graph.entries.get(&id) else { return Ok(()) };
        let Record { node, parent, .. } = &entry.record;
        if parent.is_some() && !entry.children.is_empty() && before.is_none_or(|before| before.parent != *parent) {
            self.graph.check_rooted(id, rooted)?;
        }

        let is_static = |id: &NodeId| self.graph.entries[id].record.node.mobility == Mobility::Static;
        let holds_still = |node: &Node| node.mobility == Mobility::Static && node.spring_arm.is_none();
        let parent = parent.and_then(|parent| self.node(parent));
        ensure!(
            !is_static(&id) || parent.is_none_or(holds_still),
            "it is static, so it cannot hang on a node that moves"
        );
        let moves_bones = |node: &Node| node.animation.is_some();
        ensure!(
            !is_static(&id) || entry.record.socket.is_empty() || !parent.is_some_and(moves_bones),
            "it is static, so it cannot hang on a socket of a node that has an animation"
        );
        if moves_bones(node) && before.is_some_and(|before| !moves_bones(&before.node)) {
            let mut on_sockets =
                entry.children.iter().filter(|child| !self.graph.entries[child].record.socket.is_empty());
            ensure!(!on_sockets.any(is_static), "it has a static child on a socket, so it cannot have an animation");
        }
        if !holds_still(node) && before.is_some_and(|before| holds_still(&before.node)) {
            ensure!(!entry.children.iter().any(is_static), "it has a static child, so it cannot move");
        }

        if let Some(before) = before.filter(|before| self.is_playing && before.node.mobility == Mobility::Static) {
            let hangs_alike = (before.parent, &before.socket, before.node.absolute)
                == (entry.record.parent, &entry.record.socket, node.absolute);
            let has_same_sockets = (&before.node.sockets, &before.node.mesh) == (&node.sockets, &node.mesh);
            let holds_children = has_same_sockets
                || !entry
                    .children
                    .iter()
                    .any(|child| is_static(child) && !self.graph.entries[child].record.socket.is_empty());
            ensure!(
                hangs_alike
                    && before.node.transform == node.transform
                    && before.node.repeat == node.repeat
                    && part_moves(&before.node).eq(part_moves(node))
                    && holds_children,
                "it is static, so a task cannot move it"
            );
        }

        node.mesh.iter().try_for_each(|mesh| self.catalog.mesh(mesh).map(drop))?;
        if let Some(repeat) = &node.repeat {
            let copies = repeat.copy_count();
            ensure!(copies <= MOST_COPIES, "its repeat makes {copies} copies; the limit is {MOST_COPIES}");
            ensure!(repeat.step.is_finite(), "its repeat's step is not finite");
        }
        node.spring_arm.iter().try_for_each(|arm| arm.check())?;
        node.ik.iter().try_for_each(|ik| ik.check(|node| self.world_transform(node)))?;
        node.animation.iter().try_for_each(|animation| animation.check(|node| self.world_transform(node)))?;
        ensure!(node.terrain.is_none() || !entry.record.role.is_component(), "a component cannot have a terrain");
        node.terrain.iter().try_for_each(|terrain| terrain.check())?;
        node.behavior.iter().try_for_each(|behavior| {
            behavior.check(self.catalog.state_tree(&behavior.tree)?, |node| self.node(node).is_some())
        })
    }
}

fn part_moves(node: &Node) -> impl Iterator<Item = (&str, Option<usize>, Transform)> {
    node.parts.iter().flatten().filter_map(|own| Some((own.name.as_str(), own.nth, own.transform?)))
}

pub(in crate::scene) fn normalize(node: &mut Node) -> Result<(), Fault> {
    node.transform = node.transform.checked()?;
    for (name, socket) in &mut node.sockets {
        ensure!(!name.is_empty(), "one of its sockets has no name");
        *socket = socket.checked().map_err(|fault| fault.at(format_args!("socket {name:?}")))?;
    }
    for own in node.parts.iter_mut().flatten() {
        own.normalize().map_err(|fault| fault.at(format_args!("part {:?}", own.name)))?;
    }
    if let Some(rotation) = node.spring_arm.as_mut().and_then(|arm| arm.rotation.as_mut()) {
        *rotation = unit(*rotation).map_err(|fault| fault.at("its spring arm"))?;
    }
    Ok(())
}
