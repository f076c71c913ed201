//! Whether a mesh's triangles enclose a volume, which a section then gives a cap.

use glam::IVec3;

use crate::asset::cluster::Cluster;

/// Sums over triangles, so clusters may come in any order, and need never be in memory together.
#[derive(Clone, Copy, Default)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Enclosure {
    /// A hash of the open edges. An edge and its reverse cancel.
    boundary: u64,
    /// Six times the signed volume, in steps of the grid.
    volume: i128,
}

impl Enclosure {
    pub fn of(cluster: &Cluster) -> Self {
        let hashes: Vec<[u64; 2]> = cluster.vertices.iter().map(|vertex| hashes_of(vertex.position)).collect();
        let mut sum = Self::default();
        for &[a, b, c] in &cluster.triangles {
            for edge in [[a, b], [b, c], [c, a]] {
                let [from, to] = edge.map(|corner| hashes[usize::from(corner)]);
                let term = from[0].wrapping_mul(to[1]).wrapping_sub(to[0].wrapping_mul(from[1]));
                sum.boundary = sum.boundary.wrapping_add(term);
            }
            let [a, b, c] =
                [a, b, c].map(|corner| IVec3::from(cluster.vertices[usize::from(corner)].position).as_i64vec3());
            let normal = (b - a).cross(c - a);
            sum.volume += (0..3).map(|axis| i128::from(a[axis]) * i128::from(normal[axis])).sum::<i128>();
        }
        sum
    }

    pub fn plus(self, other: Self) -> Self {
        Self { boundary: self.boundary.wrapping_add(other.boundary), volume: self.volume + other.volume }
    }

    /// A room, whose walls face inward, is closed but no solid.
    pub fn is_solid(self) -> bool {
        self.boundary == 0 && self.volume > 0
    }
}

/// Two that are independent. Neither may be linear in the position, or the rims of a tube would cancel.
fn hashes_of(position: [i32; 3]) -> [u64; 2] {
    let scrambled = |value: u64| (value ^ value >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let first = position.into_iter().fold(1, |hash, value| scrambled(hash ^ u64::from(value as u32)));
    [scrambled(first), scrambled(scrambled(!first))]
}
