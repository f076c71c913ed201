//! What moves one vertex of a mesh that bends, and what moves a whole box of them.

use std::collections::BTreeMap;

pub(crate) const MOST_INFLUENCES: usize = 8;
/// The sum of a vertex's weights. A step moves a vertex by a 4,096th of how far its joints part.
pub(crate) const WEIGHT_STEPS: u16 = 1 << 12;
/// It bounds a loop in the culling shaders. A box that more joints move is taken to be anywhere in its mesh's.
pub(crate) const MOST_SHARES: usize = 16;
/// Bits of a [joint mask](Sway::mask).
pub(crate) const MASK_BITS: usize = 32;

/// A vertex's joints and morph offsets. Vertices that agree in these and in their position stay together in every pose.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Binding {
    /// Each a joint and its weight, in the order of the joints. Those that are not used are zeros, and come last.
    pub influences: [[u16; 2]; MOST_INFLUENCES],
    /// One more than the place of its first among the [rig's offsets](super::Rig::offsets). Zero if it has none.
    pub offsets: u32,
}

impl Binding {
    /// Those that are used.
    pub fn used(&self) -> &[[u16; 2]] {
        &self.influences[..self.influences.iter().take_while(|[_, weight]| *weight > 0).count()]
    }

    /// The others' weight goes to those, in proportion.
    #[cfg(feature = "bake")]
    pub fn with_strongest(mut self, count: usize) -> Self {
        self.influences.sort_by_key(|&[_, weight]| std::cmp::Reverse(weight));
        let (kept, dropped) = self.influences.split_at_mut(count.min(MOST_INFLUENCES));
        dropped.fill([0; 2]);
        let sum = |kept: &[[u16; 2]]| kept.iter().map(|&[_, weight]| u32::from(weight)).sum::<u32>();
        let before = sum(kept);
        kept.iter_mut().for_each(|[_, own]| *own = (u32::from(*own) * u32::from(WEIGHT_STEPS) / before) as u16);
        kept[0][1] += WEIGHT_STEPS - sum(kept) as u16;
        kept.sort_by_key(|&[joint, weight]| (weight == 0, joint));
        self
    }

    pub fn is_sound(&self) -> bool {
        let used = self.used();
        used.is_sorted_by(|a, b| a[0] < b[0])
            && used.iter().map(|&[_, weight]| u32::from(weight)).sum::<u32>() == u32::from(WEIGHT_STEPS)
    }
}

/// The least and the most weight, of 255, that one joint has at some vertices.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct JointShare {
    pub joint: u16,
    pub least: u8,
    pub most: u8,
}

impl JointShare {
    pub fn word(self) -> u32 {
        u32::from(self.joint) | u32::from(self.least) << 16 | u32::from(self.most) << 24
    }
}

/// What can move the vertices of a cluster, a group or a subtree: all that culling needs to bound them in any pose.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Sway {
    /// The strongest first. Empty if there would be over [`MOST_SHARES`].
    pub shares: Vec<JointShare>,
    pub morphs: bool,
    /// A bit for each run of joints that moves anything in its sphere. A group's holds those of its finer groups, as its sphere does.
    pub mask: u32,
}

impl Sway {
    /// Without its mask.
    pub fn of<'a>(bindings: impl IntoIterator<Item = &'a Binding>) -> Self {
        let (mut ranges, mut count, mut morphs) = (BTreeMap::new(), 0, false);
        for binding in bindings {
            for &[joint, weight] in binding.used() {
                let scaled = u32::from(weight) * 255;
                let (least, most) = (scaled / u32::from(WEIGHT_STEPS), scaled.div_ceil(WEIGHT_STEPS.into()));
                widen(&mut ranges, JointShare { joint, least: least as u8, most: most as u8 });
            }
            count += 1;
            morphs |= binding.offsets != 0;
        }
        Self { shares: shares(ranges, count), morphs, mask: 0 }
    }

    pub fn around<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let (mut ranges, mut count, mut all, mut has_too_many) = (BTreeMap::new(), 0, Self::default(), false);
        for part in parts {
            part.shares.iter().for_each(|&share| widen(&mut ranges, share));
            count += 1;
            has_too_many |= part.shares.is_empty();
            all.morphs |= part.morphs;
            all.mask |= part.mask;
        }
        Self { shares: if has_too_many { Vec::new() } else { shares(ranges, count) }, ..all }
    }
}

/// For each joint: its share among those parts that have it, and how many do.
type Ranges = BTreeMap<u16, (JointShare, usize)>;

fn widen(ranges: &mut Ranges, share: JointShare) {
    let (known, count) = ranges.entry(share.joint).or_insert((share, 0));
    known.least = known.least.min(share.least);
    known.most = known.most.max(share.most);
    *count += 1;
}

fn shares(ranges: Ranges, parts: usize) -> Vec<JointShare> {
    if ranges.len() > MOST_SHARES {
        return Vec::new();
    }
    let among_all =
        |(share, count): (JointShare, usize)| if count < parts { JointShare { least: 0, ..share } } else { share };
    let mut shares: Vec<JointShare> = ranges.into_values().map(among_all).collect();
    shares.sort_by_key(|share| std::cmp::Reverse(u16::from(share.least) + u16::from(share.most)));
    shares
}

/// How many joints in a row share a bit of a mask.
pub(crate) fn joints_per_bit(joint_count: usize) -> usize {
    joint_count.div_ceil(MASK_BITS).max(1)
}
