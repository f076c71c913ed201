//! How the vertices of every level move: each like one vertex of the source, its *anchor*.
//!
//! A vertex that the simplifier has moved finds its anchor by walking along the source's edges. The nearest vertex in space
//! might belong to the other leg, or the other lip.

use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

use crate::asset::binding::{Binding, joints_per_bit};
use crate::asset::cluster::Cluster;
use crate::asset::{PosedMesh, Rig};
use crate::spatial::most_stretch;

/// An anchor is the number of a *site*, and below that a variant. The vertices of a site stay together in every pose. Its
/// variants differ only in how their normals morph.
const VARIANT_BITS: u32 = 4;
/// The bits from here up tell how many of the site's strongest joints it keeps. With zero, it keeps all.
const KEPT_SHIFT: u32 = 30;
const WITH_ALL_JOINTS: u32 = (1 << KEPT_SHIFT) - 1;
pub(super) const MOST_VERTICES: usize = 1 << (KEPT_SHIFT - VARIANT_BITS);
/// A vertex drops joints that move it by less than this share of its level's distance. Each costs a matrix wherever it is fetched.
const DROPPED_SHARE: f64 = 0.5;

/// It tells apart anchors that keep other joints.
pub(super) fn site_of(anchor: u32) -> u32 {
    anchor >> VARIANT_BITS
}

/// What makes a mesh bend.
pub(super) struct Rigging {
    pub rig: Rig,
    /// For each vertex.
    pub bindings: Vec<Binding>,
    /// The [poses that it is measured in](super::probes).
    pub probes: Vec<PosedMesh>,
}

pub(super) struct Skin<'a> {
    rigging: &'a Rigging,
    /// For each vertex of the mesh.
    pub anchors: Vec<u32>,
    sites: Vec<Site>,
    /// For each anchor that is not its site's first variant, a vertex.
    variants: FxHashMap<u32, u32>,
    /// Pairs of sites that share an edge, both ways round and in order.
    edges: Vec<[u32; 2]>,
    /// For each probe and each joint.
    stretches: Vec<Vec<f64>>,
}

struct Site {
    position: IVec3,
    /// The first that is there.
    vertex: u32,
    first_edge: u32,
}

impl<'a> Skin<'a> {
    /// `welded` has for each vertex the one whose position it takes, and `snapped` gives a vertex's on the grid.
    pub fn new(
        rigging: &'a Rigging,
        triangles: &[[u32; 3]],
        welded: &[u32],
        snapped: impl Fn(u32) -> [i32; 3],
    ) -> Self {
        let Rigging { rig, bindings, probes } = rigging;
        let (mut sites, mut variants, mut known) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
        let anchor_of = |(vertex, binding): (u32, &Binding)| {
            let moves = rig.offsets_of(binding).iter().filter(|offset| offset.position != [0; 3]);
            let moves: Vec<_> = moves.map(|offset| (offset.target, offset.position)).collect();
            let site = *known.entry((welded[vertex as usize], binding.influences, moves)).or_insert_with(|| {
                let position = snapped(welded[vertex as usize]).into();
                sites.push(Site { position, vertex, first_edge: 0 });
                sites.len() as u32 - 1
            });
            let first = site << VARIANT_BITS;
            let mut is_alike = |anchor: &u32| {
                let other = if *anchor == first {
                    sites[site as usize].vertex
                } else {
                    *variants.entry(*anchor).or_insert(vertex)
                };
                bindings[other as usize] == *binding
            };
            (first..=first | ((1 << VARIANT_BITS) - 1)).find(&mut is_alike).unwrap_or(first)
        };
        let anchors: Vec<u32> = (0..).zip(bindings).map(anchor_of).collect();
        drop(known);

        let triangles = triangles.iter().map(|corners| corners.map(|corner| site_of(anchors[corner as usize])));
        let mut edges: Vec<[u32; 2]> =
            triangles.flat_map(|[a, b, c]| [[a, b], [b, a], [b, c], [c, b], [c, a], [a, c]]).collect();
        rayon::slice::ParallelSliceMut::par_sort_unstable(&mut edges[..]);
        edges.dedup();
        edges.shrink_to_fit();
        for (place, [from, _]) in edges.iter().enumerate().rev() {
            sites[*from as usize].first_edge = place as u32;
        }
        let stretches =
            probes.iter().map(|probe| probe.joints.iter().map(|joint| most_stretch(joint.matrix3)).collect());
        Self { rigging, anchors, sites, variants, edges, stretches: stretches.collect() }
    }

    pub fn binding(&self, anchor: u32) -> Binding {
        let (kept, anchor) = (anchor >> KEPT_SHIFT, anchor & WITH_ALL_JOINTS);
        let vertex = self.variants.get(&anchor).copied().unwrap_or(self.sites[site_of(anchor) as usize].vertex);
        let whole = self.rigging.bindings[vertex as usize];
        if kept == 0 { whole } else { whole.with_strongest(kept as usize) }
    }

    /// Fills in a cluster's bindings.
    pub fn bind(&self, cluster: &mut Cluster) {
        cluster.bindings = cluster.vertices.iter().map(|vertex| self.binding(vertex.anchor)).collect();
    }

    /// The bits of a cluster's joints in a [mask](crate::asset::binding::Sway::mask).
    pub fn mask_of(&self, cluster: &Cluster) -> u32 {
        let per_bit = joints_per_bit(self.rigging.rig.joints.len());
        let influences = cluster.bindings.iter().flat_map(Binding::used);
        influences.fold(0, |mask, &[joint, _]| mask | 1 << (usize::from(joint) / per_bit))
    }

    /// The anchor of a vertex that has moved here, in a level that is this far from the source.
    pub fn follow(&self, anchor: u32, position: [i32; 3], distance: f32) -> u32 {
        let nearest = self.walk(anchor & WITH_ALL_JOINTS, position);
        let (probes, counts) = (self.probes_of(&self.binding(nearest)), 1..self.binding(nearest).used().len().min(4));
        let is_near = |fewer: &u32| {
            let apart = |probe: &Probe| probe.place(position, *fewer).distance(probe.place(position, nearest));
            probes.iter().all(|probe| apart(probe) <= DROPPED_SHARE * f64::from(distance))
        };
        counts.map(|kept| nearest | (kept as u32) << KEPT_SHIFT).find(is_near).unwrap_or(nearest)
    }

    fn walk(&self, anchor: u32, position: [i32; 3]) -> u32 {
        let distance =
            |site: u32| (self.sites[site as usize].position - IVec3::from(position)).as_i64vec3().length_squared();
        let mut site = site_of(anchor);
        loop {
            let edges =
                self.edges[self.sites[site as usize].first_edge as usize..].iter().take_while(|edge| edge[0] == site);
            match edges.map(|edge| edge[1]).min_by_key(|&other| distance(other)) {
                Some(nearest) if distance(nearest) < distance(site) => site = nearest,
                _ => return if site == site_of(anchor) { anchor } else { site << VARIANT_BITS },
            }
        }
    }

    /// The probes, for some vertices. There are none if those move as one piece.
    pub fn probes(&self, anchors: impl Iterator<Item = u32> + Clone) -> Vec<Probe<'_>> {
        let mut bindings = anchors.map(|anchor| self.binding(anchor)).peekable();
        let Some(&first) = bindings.peek() else { return Vec::new() };
        if bindings.clone().all(|binding| binding == first) {
            return Vec::new();
        }
        let mut joints = Vec::new();
        bindings.for_each(|binding| joints.extend(binding.used().iter().map(|&[joint, _]| usize::from(joint))));
        joints.sort_unstable();
        joints.dedup();
        self.probes_for(&joints)
    }

    fn probes_of(&self, binding: &Binding) -> Vec<Probe<'_>> {
        self.probes_for(&Vec::from_iter(binding.used().iter().map(|&[joint, _]| usize::from(joint))))
    }

    fn probes_for(&self, joints: &[usize]) -> Vec<Probe<'_>> {
        let probes = self.rigging.probes.iter().zip(&self.stretches).filter_map(|(posed, stretches)| {
            let stretch = joints.iter().map(|&joint| stretches[joint]).fold(0.0, f64::max);
            stretch.is_normal().then_some(Probe { skin: self, posed, shrinking: stretch.recip() })
        });
        probes.collect()
    }
}

/// One of the [poses that a mesh is measured in](super::probes).
pub(super) struct Probe<'a> {
    skin: &'a Skin<'a>,
    posed: &'a PosedMesh,
    /// The renderer multiplies errors by the most that a pose stretches, so that is taken out here.
    shrinking: f64,
}

impl Probe<'_> {
    /// In grid steps, from any origin.
    pub fn place(&self, position: [i32; 3], anchor: u32) -> DVec3 {
        self.skin.rigging.rig.place(self.posed, &self.skin.binding(anchor), IVec3::from(position).as_dvec3())
            * self.shrinking
    }
}
