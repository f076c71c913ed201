//! The bindings of a cluster's vertices, each as its differences from the one before.

use crate::asset::binding::{Binding, MOST_INFLUENCES, WEIGHT_STEPS};
use crate::asset::bits::{BitReader, unzigzag};
#[cfg(feature = "bake")]
use crate::asset::bits::{BitWriter, zigzag};

/// Rice shifts. Neighbours mostly have the same joints, and weights that differ by a few in a hundred.
const JOINT_SHIFT: u32 = 0;
const WEIGHT_SHIFT: u32 = 5;
const OFFSETS_SHIFT: u32 = 0;
const COUNT_BITS: u32 = MOST_INFLUENCES.ilog2();

#[cfg(feature = "bake")]
pub(super) fn encode(bindings: impl Iterator<Item = Binding>, out: &mut BitWriter) {
    let mut before = Binding::default();
    for binding in bindings {
        out.write((binding == before).into(), 1);
        if binding == before {
            continue;
        }
        let used = binding.used();
        out.write(used.len() as u32 - 1, COUNT_BITS);
        let mut write =
            |value: u32, earlier: u32, shift| out.write_rice(zigzag(value.wrapping_sub(earlier) as i32), shift);
        for (place, (&[joint, weight], earlier)) in used.iter().zip(before.influences).enumerate() {
            write(joint.into(), earlier[0].into(), JOINT_SHIFT);
            // The last weight is what the others leave.
            if place + 1 < used.len() {
                write(weight.into(), earlier[1].into(), WEIGHT_SHIFT);
            }
        }
        write(binding.offsets, before.offsets, OFFSETS_SHIFT);
        before = binding;
    }
}

/// None if they are broken.
pub(super) fn decode(count: usize, bits: &mut BitReader) -> Option<Vec<Binding>> {
    let mut before = Binding::default();
    let next = |_| {
        if bits.read(1) == 0 {
            let (used, mut binding, mut left) = (bits.read(COUNT_BITS) as usize + 1, Binding::default(), WEIGHT_STEPS);
            let mut read = |earlier: u32, shift| earlier.wrapping_add_signed(unzigzag(bits.read_rice(shift)));
            for (place, [joint, weight]) in before.influences.into_iter().enumerate().take(used) {
                let joint = read(joint.into(), JOINT_SHIFT).try_into().ok()?;
                let weight = if place + 1 < used { read(weight.into(), WEIGHT_SHIFT).try_into().ok()? } else { left };
                left = left.checked_sub(weight).filter(|_| weight > 0)?;
                binding.influences[place] = [joint, weight];
            }
            binding.offsets = read(before.offsets, OFFSETS_SHIFT);
            before = binding;
        }
        before.is_sound().then_some(before)
    };
    (0..count).map(next).collect()
}
