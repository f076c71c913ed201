//! Sockets, and attaching to them.

use super::graph::{Entry, Record, Scene};
use super::node::NodeId;
use super::prefab::Role;
use super::spring_arm::SpringArm;
use super::transform::Transform;
use crate::error::{Result, ensure};

/// What a socket's transform is relative to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The world.
    World,
    /// The [root of its node's object](Scene::object_root).
    Object,
    /// Its node.
    Node,
}

/// What becomes of one part of a node's transform when it gets another parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AttachRule {
    /// Its own value stays, and now counts from the new socket.
    KeepRelative,
    /// Its own value changes, so that nothing does in the world.
    KeepWorld,
    /// It takes the socket's. On detaching, that is the world's origin.
    SnapToTarget,
}

/// An [`AttachRule`] for each part of a transform. One rule converts into the same for all three.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AttachRules {
    /// For its translation.
    pub location: AttachRule,
    /// For its rotation.
    pub rotation: AttachRule,
    /// For its scale.
    pub scale: AttachRule,
}

impl From<AttachRule> for AttachRules {
    fn from(rule: AttachRule) -> Self {
        Self { location: rule, rotation: rule, scale: rule }
    }
}

impl Scene {
    /// The names of a node's sockets, in order: its own and its mesh's, or just the end of a spring arm.
    pub fn sockets(&self, id: NodeId) -> Vec<&str> {
        let Some(node) = self.node(id) else { return Vec::new() };
        if node.spring_arm.is_some() {
            return vec![SpringArm::SOCKET];
        }
        let of_mesh =
            node.mesh.iter().filter_map(|mesh| self.tables.meshes.get(mesh)).flat_map(|mesh| mesh.sockets.keys());
        let mut names: Vec<&str> = node.sockets.keys().chain(of_mesh).map(String::as_str).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    /// Whether it is among [`Scene::sockets`].
    pub fn has_socket(&self, id: NodeId, socket: &str) -> bool {
        self.sockets(id).contains(&socket)
    }

    /// Where a socket is. No name, or an unknown one, means the node's origin; on a spring arm, any name means its end.
    pub fn socket_transform(&self, id: NodeId, socket: &str, space: Space) -> Option<Transform> {
        let entry = self.entries.get(&id)?;
        let own = self.socket_of(entry, entry.world, socket);
        Some(match space {
            Space::Node => own,
            Space::World => entry.world * own,
            Space::Object => (entry.world * own).relative_to(self.entries[&self.object_root(id)?].world),
        })
    }

    /// The node or its nearest ancestor that is a prefab's instance, is marked as an object, or has no parent.
    pub fn object_root(&self, id: NodeId) -> Option<NodeId> {
        self.ancestors(id).find(|id| {
            let record = &self.entries[id].record;
            record.parent.is_none() || record.node.is_object || matches!(record.role, Role::Instance(_))
        })
    }

    /// A node's parent, and the socket that it names there.
    pub fn parent(&self, id: NodeId) -> Option<(NodeId, &str)> {
        let record = &self.entries.get(&id)?.record;
        Some((record.parent?, &record.socket))
    }

    /// Hangs a node on a socket of another. It is an error if that is the node itself or one of its descendants.
    pub fn attach(&mut self, child: NodeId, parent: NodeId, socket: &str, rules: impl Into<AttachRules>) -> Result<()> {
        self.entry(parent)?;
        ensure!(
            self.ancestors(parent).all(|ancestor| ancestor != child),
            "attaching {} to {} would make a cycle",
            self.label(child),
            self.label(parent)
        );
        self.rehang(child, Some(parent), socket, rules.into())
    }

    /// Takes a node off its parent, if it has one.
    pub fn detach(&mut self, child: NodeId, rules: impl Into<AttachRules>) -> Result<()> {
        if self.entry(child)?.record.parent.is_none() { Ok(()) } else { self.rehang(child, None, "", rules.into()) }
    }

    fn rehang(&mut self, id: NodeId, parent: Option<NodeId>, socket: &str, rules: AttachRules) -> Result<()> {
        let entry = self.entry(id)?;
        let may_leave = !entry.record.role.is_part() || entry.record.parent == parent;
        ensure!(may_leave, "{}: a component cannot leave its prefab", self.label(id));
        let mut record = Record { parent, socket: socket.to_owned(), ..entry.record.clone() };
        let frame = self.frame_of(&record);
        let by = |rule| match rule {
            AttachRule::KeepRelative => record.node.transform,
            AttachRule::KeepWorld => entry.own_for(entry.world, frame),
            AttachRule::SnapToTarget => record.node.absolute.choose(frame, Transform::IDENTITY),
        };
        record.node.transform = Transform {
            translation: by(rules.location).translation,
            rotation: by(rules.rotation).rotation,
            scale: by(rules.scale).scale,
        };
        self.commit_one(id, record)
    }

    /// The world transform of the socket that a node hangs on.
    pub(super) fn frame_of(&self, record: &Record) -> Transform {
        let Some(parent) = record.parent.map(|parent| &self.entries[&parent]) else { return Transform::IDENTITY };
        parent.world * self.socket_of(parent, parent.world, &record.socket)
    }

    /// In the space of its node, which stands at `world`.
    pub(super) fn socket_of(&self, entry: &Entry, world: Transform, socket: &str) -> Transform {
        let node = &entry.record.node;
        if let Some(arm) = &node.spring_arm {
            return entry
                .live
                .as_ref()
                .and_then(|live| live.arm)
                .map_or_else(|| arm.end_at_rest(node.transform, world), |state| state.end);
        }
        let of_mesh = || self.tables.meshes.get(node.mesh.as_ref()?)?.sockets.get(socket);
        node.sockets.get(socket).or_else(of_mesh).copied().unwrap_or_default()
    }
}
