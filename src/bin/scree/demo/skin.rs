//! One smooth, closed skin around a skeleton, with its weights: a surface net (Gibson, 1998) of the distance to its limbs.

use std::collections::HashMap;

use rayon::prelude::*;
use scree::glam::{DAffine3, DVec3, IVec3};
use scree::{Bounds, Deformation, Influence, Joint, Mesh};

/// Over about this many metres, limbs flow into each other, and so do their weights.
const BLEND: f64 = 0.045;
const INFLUENCES: usize = 4;
/// A weight fades out toward this share of the strongest.
const FAINTEST: f64 = 0.05;

/// The flesh around a bone, which turns about its first end.
#[derive(Clone, Copy)]
pub struct Limb {
    pub ends: [DVec3; 2],
    pub radii: [f64; 2],
}

impl Limb {
    fn distance(&self, point: DVec3) -> f64 {
        let [from, to] = self.ends;
        let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
        point.distance(from.lerp(to, share)) - (self.radii[0] + share * (self.radii[1] - self.radii[0]))
    }

    fn pull(&self, point: DVec3) -> f64 {
        (-self.distance(point) / BLEND).exp()
    }
}

/// Negative within.
fn distance(limbs: &[Limb], point: DVec3) -> f64 {
    -BLEND * limbs.iter().map(|limb| limb.pull(point)).sum::<f64>().ln()
}

/// Each limb is the joint, and the node, of its number. `cell` is the width of the triangles.
pub fn around(limbs: &[Limb], cell: f64) -> Mesh {
    let bounds = limbs.iter().flat_map(|limb| limb.ends).collect::<Bounds>();
    let bounds = bounds.grown(
        limbs.iter().flat_map(|limb| limb.radii).fold(4.0 * BLEND, |most, radius| most.max(radius + 4.0 * BLEND)),
    );
    let (counts, place) =
        ((bounds.size() / cell).ceil().as_ivec3(), |corner: IVec3| bounds.min + corner.as_dvec3() * cell);
    let at = |corner: IVec3| distance(limbs, place(corner));
    // The edges of the lattice that the skin crosses: each a corner and an axis, the crossing, and whether it leads out.
    let of_row = |row: i32| {
        let (mut crossings, mut corner) = (Vec::new(), IVec3::new(row / counts.y, row % counts.y, 0));
        while corner.z < counts.z {
            let own = at(corner);
            for axis in (0..3).filter(|_| own.abs() < 2.0 * cell) {
                let (next, other) = (corner + IVec3::AXES[axis], at(corner + IVec3::AXES[axis]));
                if (own < 0.0) != (other < 0.0) {
                    crossings.push((corner, axis, place(corner).lerp(place(next), own / (own - other)), own < 0.0));
                }
            }
            // No nearer than its distance says, less a margin for the limbs' taper.
            corner.z += ((0.8 * own.abs() / cell) as i32 - 2).max(1);
        }
        crossings
    };
    let crossings: Vec<_> = (0..counts.x * counts.y).into_par_iter().flat_map_iter(of_row).collect();

    let (mut numbers, mut sums, mut triangles) = (HashMap::new(), Vec::<(DVec3, f64)>::new(), Vec::new());
    for (corner, axis, point, leads_out) in crossings {
        let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
        let [a, b, c, d] = [corner - u - v, corner - v, corner, corner - u].map(|cell| {
            let number = *numbers.entry(cell).or_insert(sums.len());
            sums.resize(sums.len().max(number + 1), (DVec3::ZERO, 0.0));
            sums[number] = (sums[number].0 + point, sums[number].1 + 1.0);
            number as u32
        });
        triangles.extend(if leads_out { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
    }
    let points: Vec<DVec3> = sums.into_iter().map(|(sum, count)| sum / count).collect();
    let normal = |&point: &DVec3| {
        let slope = DVec3::AXES.map(|axis| distance(limbs, point + axis * 1e-4) - distance(limbs, point - axis * 1e-4));
        DVec3::from(slope).normalize_or_zero().as_vec3().to_array()
    };
    let mut mesh = Mesh::new(points.iter().map(|point| point.as_vec3().into()).collect(), triangles);
    mesh.normals = points.par_iter().map(normal).collect();
    mesh.colors = points.iter().zip(&mesh.normals).map(|(&point, normal)| hide(point, normal[1].into())).collect();
    let mut deformation = Deformation::default();
    let joint = |(node, limb): (usize, &Limb)| Joint {
        node: Some(node),
        joint_from_mesh: DAffine3::from_translation(-limb.ends[0]),
    };
    deformation.joints = limbs.iter().enumerate().map(joint).collect();
    deformation.influences =
        points.iter().zip(0..).flat_map(|(&point, vertex)| influences(limbs, point, vertex)).collect();
    mesh.deformation = Some(deformation.into());
    mesh
}

fn influences(limbs: &[Limb], point: DVec3, vertex: u32) -> Vec<Influence> {
    let mut pulls: Vec<(f64, u16)> = limbs.iter().map(|limb| limb.pull(point)).zip(0..).collect();
    pulls.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Less the first that is left out, so that no weight ends with a step.
    let floor = (FAINTEST * pulls[0].0).max(pulls[INFLUENCES].0);
    let weighted =
        pulls[..INFLUENCES].iter().map(|&(pull, joint)| Influence { vertex, joint, weight: (pull - floor) as f32 });
    weighted.filter(|influence| influence.weight > 0.0).collect()
}

/// Dark stripes over the back, and a pale belly. `upward` is the normal's y.
fn hide(point: DVec3, upward: f64) -> [u8; 4] {
    let stripe = ((17.0 * point.z + 5.0 * point.y + 2.0 * (7.0 * point.x).cos()).sin() * 3.0 - 1.0).clamp(0.0, 1.0);
    let back =
        DVec3::new(196.0, 122.0, 58.0).lerp(DVec3::new(74.0, 44.0, 30.0), stripe * (upward + 0.6).clamp(0.0, 1.0));
    back.lerp(DVec3::new(228.0, 210.0, 176.0), (-1.6 * upward - 0.3).clamp(0.0, 1.0))
        .extend(255.0)
        .to_array()
        .map(|part| part as u8)
}
