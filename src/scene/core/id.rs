//! What names a node, and numbers that are new each time.

use std::fmt;
use std::sync::atomic::{AtomicU64, Ordering};

/// A node of a [`Scene`](crate::scene::Scene). It is saved with the scene, and no other node gets it until the scene is read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(in crate::scene) u64);

impl fmt::Display for NodeId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl NodeId {
    /// The handle as an integer, for a script or another language. It is the node's `id` in the scene's file.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`NodeId::to_bits`] was called on. An integer that no node has gives a stale one.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

/// Unique in the process, so that one scene's numbers mean nothing to another.
pub(in crate::scene) fn unique() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}
