//! The sections of clips, and of the meshes that bend.

use glam::{DAffine3, IVec3};

use crate::asset::binding::{JointShare, Sway};
use crate::asset::cluster::GridBox;
use crate::asset::format::bytes::{Index, records};
use crate::asset::{self, Directory, Offset};
use crate::error::{Fault, fault};
use crate::mesh::{self, Interpolation, Property};

/// In the order of their numbers in the file.
const PROPERTIES: [Property; 4] = [Property::Translation, Property::Rotation, Property::Scale, Property::Weights];
const INTERPOLATIONS: [Interpolation; 3] = [Interpolation::Step, Interpolation::Linear, Interpolation::Cubic];

records! {
    struct Clip {
        name: String,
        model_from_roots: [f64; 12],
        channels: Vec<Channel>,
    }

    struct Channel {
        node: u32,
        property: u8,
        interpolation: u8,
        times: Vec<f32>,
        values: Vec<f32>,
    }

    struct Rig {
        mesh: u32,
        /// The mesh that it is the bind pose of.
        stands_in_for: Index,
        joints: Vec<Joint>,
        rest_weights: Vec<f32>,
        offset_step: f32,
        offsets: Vec<[u16; 8]>,
        groups: Vec<GroupSway>,
    }

    struct Joint {
        node: Index,
        joint_from_mesh: [f64; 12],
        bounds: [[i32; 3]; 2],
    }

    struct GroupSway {
        group: u32,
        mask: u32,
        morphs: bool,
        shares: Vec<Share>,
    }

    struct Share {
        joint: u16,
        least: u8,
        most: u8,
    }
}

impl Clip {
    pub fn load(self) -> Result<mesh::Clip, Fault> {
        let channels = self.channels.into_iter().map(|Channel { node, property, interpolation, times, values }| {
            let choices = PROPERTIES.get(usize::from(property)).zip(INTERPOLATIONS.get(usize::from(interpolation)));
            let (&property, &interpolation) = choices.ok_or_else(|| fault!("a channel is of an unknown kind"))?;
            Ok(mesh::Channel { node: node as usize, property, interpolation, times, values })
        });
        Ok(mesh::Clip {
            name: self.name,
            model_from_roots: DAffine3::from_cols_array(&self.model_from_roots),
            channels: channels.collect::<Result<_, Fault>>()?,
        })
    }

    #[cfg(feature = "bake")]
    pub fn of(clip: &mesh::Clip) -> Self {
        let channels = clip.channels.iter().map(|channel| Channel {
            node: channel.node as u32,
            property: PROPERTIES.iter().take_while(|&&other| other != channel.property).count() as u8,
            interpolation: INTERPOLATIONS.iter().take_while(|&&other| other != channel.interpolation).count() as u8,
            times: channel.times.clone(),
            values: channel.values.clone(),
        });
        Self {
            name: clip.name.clone(),
            model_from_roots: clip.model_from_roots.to_cols_array(),
            channels: channels.collect(),
        }
    }
}

impl Rig {
    pub fn apply(self, directory: &mut Directory) -> Result<(), Fault> {
        let missing = |what: &str, number: u32| fault!("{what} {number} does not exist");
        for GroupSway { group, mask, morphs, shares } in self.groups {
            let shares =
                shares.into_iter().map(|Share { joint, least, most }| JointShare { joint, least, most }).collect();
            let group = directory.groups.get_mut(group as usize).ok_or_else(|| missing("group", group))?;
            group.sway = Some(Sway { shares, morphs, mask }.into());
        }
        if let Some(other) = self.stands_in_for.0 {
            directory.meshes.get_mut(other as usize).ok_or_else(|| missing("mesh", other))?.in_bind_pose =
                Some(self.mesh);
        }
        let joints = self.joints.iter().map(|joint| mesh::Joint {
            node: joint.node.0.map(|node| node as usize),
            joint_from_mesh: DAffine3::from_cols_array(&joint.joint_from_mesh),
        });
        let boxes =
            self.joints.iter().map(|joint| joint.bounds.map(IVec3::from)).map(|[min, max]| GridBox { min, max });
        let rig = asset::Rig {
            joints: joints.collect(),
            boxes: boxes.collect(),
            rest_weights: self.rest_weights,
            reaches: Vec::new(),
            offset_step: self.offset_step,
            offsets: self.offsets.into_iter().map(bytemuck::cast::<_, Offset>).collect(),
        };
        let mesh = directory.meshes.get_mut(self.mesh as usize).ok_or_else(|| missing("mesh", self.mesh))?;
        mesh.rig = Some(rig.with_reaches().into());
        Ok(())
    }

    /// None for a mesh that does not bend.
    #[cfg(feature = "bake")]
    pub fn of(directory: &Directory, number: usize) -> Option<Self> {
        let (mesh, number) = (&directory.meshes[number], number as u32);
        let rig = mesh.rig.as_ref()?;
        let joints = rig.joints.iter().zip(&rig.boxes).map(|(joint, bounds)| Joint {
            node: Index(joint.node.map(|node| node as u32)),
            joint_from_mesh: joint.joint_from_mesh.to_cols_array(),
            bounds: [bounds.min.into(), bounds.max.into()],
        });
        let groups = directory.groups_of(mesh).into_iter().filter_map(|group| {
            let Sway { shares, morphs, mask } = directory.groups[group as usize].sway.as_deref()?;
            let shares = shares.iter().map(|&JointShare { joint, least, most }| Share { joint, least, most }).collect();
            Some(GroupSway { group, mask: *mask, morphs: *morphs, shares })
        });
        let original = directory.meshes.iter().position(|other| other.in_bind_pose == Some(number));
        Some(Self {
            mesh: number,
            stands_in_for: Index(original.map(|mesh| mesh as u32)),
            joints: joints.collect(),
            rest_weights: rig.rest_weights.clone(),
            offset_step: rig.offset_step,
            offsets: bytemuck::cast_slice(&rig.offsets).to_vec(),
            groups: groups.collect(),
        })
    }
}
