//! The shape of a mesh's 8-wide bounds tree.
//!
//! Each level of the LOD graph has a subtree of its own, so that levels that are too fine are pruned
//! whole. The coarsest levels hang from the root, so that a far instance visits one node.

use std::collections::VecDeque;

use super::spatial;
use crate::asset::{Child, Group, TREE_WIDTH};

/// What is to hang from one child of a node.
enum Branch {
    Groups(Vec<u32>),
    /// Coarsest first.
    Levels(Vec<Vec<u32>>),
}

/// Appends the nodes over `members`, which are indices into `groups`, and gives the root.
pub(super) fn append(mut members: Vec<u32>, groups: &[Group], nodes: &mut Vec<Vec<Child>>) -> Option<u32> {
    let level = |member: &u32| groups[*member as usize].level;
    members.sort_by_key(|member| std::cmp::Reverse(level(member)));
    let levels: Vec<Vec<u32>> = members.chunk_by(|a, b| level(a) == level(b)).map(<[u32]>::to_vec).collect();
    let root = (!levels.is_empty()).then_some(nodes.len() as u32)?;

    // Breadth first: a branch's node number is known when it is queued.
    let mut waiting = VecDeque::from([Branch::Levels(levels)]);
    while let Some(branch) = waiting.pop_front() {
        let children = branches(branch, groups).into_iter().map(|branch| match branch {
            Branch::Groups(only) if only.len() == 1 => Child::Group(only[0]),
            branch => {
                waiting.push_back(branch);
                Child::Node((nodes.len() + waiting.len()) as u32)
            }
        });
        let children = children.collect();
        nodes.push(children);
    }
    Some(root)
}

fn branches(branch: Branch, groups: &[Group]) -> Vec<Branch> {
    match branch {
        Branch::Groups(mut members) => {
            let parts = spatial::branch(&mut members, TREE_WIDTH, |&member| groups[member as usize].bounds.center());
            parts.into_iter().map(|part| Branch::Groups(part.to_vec())).collect()
        }
        Branch::Levels(mut levels) => {
            let finer = (levels.len() > TREE_WIDTH).then(|| Branch::Levels(levels.split_off(TREE_WIDTH - 1)));
            levels.into_iter().map(Branch::Groups).chain(finer).collect()
        }
    }
}
