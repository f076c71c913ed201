//! A tree of nodes with transforms and sockets, and a journal of its changes. It knows nothing of what stands on the nodes.

pub(super) mod attachment;
pub(super) mod graph;
pub(super) mod id;
pub(super) mod journal;
pub(super) mod transform;
