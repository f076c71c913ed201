//! Sockets, and attaching to them.

use super::core::attachment::AttachRules;
use super::core::id::NodeId;
use super::core::transform::Transform;
use super::prefab::role::Role;
use super::record::Record;
use super::spring_arm::arm::SpringArm;
use super::store::Scene;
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

impl Scene {
    /// The names of a node's sockets, in order: its own and its mesh's, or just the end of a spring arm.
    pub fn sockets(&self, id: NodeId) -> Vec<&str> {
        let Some(node) = self.node(id) else { return Vec::new() };
        if node.spring_arm.is_some() {
            return vec![SpringArm::SOCKET];
        }
        let of_mesh =
            node.mesh.iter().filter_map(|mesh| self.catalog.meshes.get(mesh)).flat_map(|mesh| mesh.sockets.keys());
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
        let entry = self.graph.entries.get(&id)?;
        let own = self.socket_of(entry, entry.world, socket);
        Some(match space {
            Space::Node => own,
            Space::World => entry.world * own,
            Space::Object => (entry.world * own).relative_to(self.graph.entries[&self.object_root(id)?].world),
        })
    }

    /// The node or its nearest ancestor that is a prefab's instance, is marked as an object, or has no parent.
    pub fn object_root(&self, id: NodeId) -> Option<NodeId> {
        self.ancestors(id).find(|id| {
            let record = &self.graph.entries[id].record;
            record.parent.is_none() || record.node.is_object || matches!(record.role, Role::Instance(_))
        })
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
        let may_leave = !entry.record.role.is_component() || entry.record.parent == parent;
        ensure!(may_leave, "{}: a component cannot leave its prefab", self.label(id));
        let mut record = Record { parent, socket: socket.to_owned(), ..entry.record.clone() };
        record.node.transform = entry.rehung(self.frame_of(&record), rules);
        self.commit_one(id, record)
    }
}
