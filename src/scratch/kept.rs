//! Short lists that can move to a scratch file once they are complete.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::Pod;

use super::{Extent, Scratch};
use crate::error::Result;

#[derive(Clone)]
#[cfg_attr(feature = "cache", derive(serde::Serialize, serde::Deserialize))]
pub(crate) enum Kept<T> {
    InMemory(Vec<T>),
    #[cfg_attr(feature = "cache", serde(skip))]
    Stowed(Arc<Scratch>, Extent),
}

impl<T: Pod> Kept<T> {
    pub fn len(&self) -> usize {
        match self {
            Self::InMemory(values) => values.len(),
            Self::Stowed(_, extent) => extent.count,
        }
    }

    /// See [`Scratch::get_or_zeros`] for a read that fails.
    pub fn get(&self) -> Cow<'_, [T]> {
        match self {
            Self::InMemory(values) => Cow::Borrowed(values),
            Self::Stowed(scratch, extent) => Cow::Owned(scratch.get_or_zeros(*extent)),
        }
    }

    /// Moves those that are still in memory to the file, in few writes.
    pub fn stow<'a>(lists: impl Iterator<Item = &'a mut Self>, scratch: &Arc<Scratch>) -> Result<()> {
        const LISTS_PER_WRITE: usize = 1024;
        let mut lists: Vec<&mut Self> = lists.filter(|list| matches!(list, Self::InMemory(_))).collect();
        for batch in lists.chunks_mut(LISTS_PER_WRITE) {
            let mut values = Vec::new();
            batch.iter().for_each(|list| values.extend_from_slice(&list.get()));
            let mut offset = scratch.put(&values)?.offset;
            for list in batch {
                let count = list.len();
                **list = Self::Stowed(scratch.clone(), Extent { offset, count });
                offset += (count * size_of::<T>()) as u64;
            }
        }
        Ok(())
    }
}
