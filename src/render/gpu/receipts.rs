//! Keeps each frame's uploads until the GPU has them. If the host drops an encoder, they are recorded again.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::staging::{self, Staging};

/// One copy on the GPU. To do it again, with all that followed it, gives the same contents.
pub(super) enum Transfer {
    Buffer {
        from: wgpu::Buffer,
        from_offset: u64,
        to: wgpu::Buffer,
        to_offset: u64,
        bytes: u64,
    },
    Rows {
        from: wgpu::Buffer,
        layout: wgpu::TexelCopyBufferLayout,
        to: wgpu::Texture,
        origin: wgpu::Origin3d,
        size: wgpu::Extent3d,
    },
    /// All of `from`.
    Layers {
        from: wgpu::Texture,
        to: wgpu::Texture,
    },
}

impl Transfer {
    fn into_staging(self) -> Option<wgpu::Buffer> {
        match self {
            Self::Buffer { from, .. } | Self::Rows { from, .. } if from.usage() == staging::USAGE => Some(from),
            _ => None,
        }
    }

    fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        match *self {
            Self::Buffer { ref from, from_offset, ref to, to_offset, bytes } => {
                encoder.copy_buffer_to_buffer(from, from_offset, to, to_offset, bytes);
            }
            Self::Rows { ref from, layout, ref to, origin, size } => {
                let to = wgpu::TexelCopyTextureInfo { origin, ..to.as_image_copy() };
                encoder.copy_buffer_to_texture(wgpu::TexelCopyBufferInfo { buffer: from, layout }, to, size);
            }
            Self::Layers { ref from, ref to } => {
                encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), from.size());
            }
        }
    }
}

struct Receipt {
    transfers: Vec<Transfer>,
    /// Set once the encoder's work is done, or the encoder is gone.
    has_run: Arc<OnceLock<bool>>,
}

/// It travels in a callback of the encoder, and so is dropped with one that is never submitted.
struct Tag(Arc<OnceLock<bool>>);

impl Tag {
    fn confirm(self) {
        _ = self.0.set(true);
    }
}

impl Drop for Tag {
    fn drop(&mut self) {
        _ = self.0.set(false);
    }
}

#[derive(Default)]
pub(crate) struct Receipts {
    /// Oldest first.
    open: VecDeque<Receipt>,
    /// The transfers that the next frame starts with.
    to_repeat: Vec<Transfer>,
    pub staging: Staging,
}

impl Receipts {
    /// Lets go of what has arrived. Tells whether an encoder has been dropped since the last call.
    pub fn check(&mut self) -> bool {
        while let Some(receipt) = self.open.pop_front_if(|receipt| receipt.has_run.get() == Some(&true)) {
            let mut sources: Vec<_> = receipt.transfers.into_iter().filter_map(Transfer::into_staging).collect();
            // The transfers from one buffer follow each other.
            sources.dedup();
            sources.into_iter().for_each(|buffer| self.staging.recycle(buffer));
        }
        let Some(lost) = self.open.iter().position(|receipt| receipt.has_run.get() == Some(&false)) else {
            return false;
        };
        // Later transfers may have built on the lost ones, or replaced what those wrote.
        self.to_repeat.splice(..0, self.open.drain(lost..).flat_map(|receipt| receipt.transfers));
        // A host may drop every frame for a long time, as while its window is minimised. Each writes the same constants.
        #[expect(clippy::mutable_key_type, reason = "a buffer is hashed by its identity")]
        let mut written_later = FxHashSet::default();
        self.to_repeat.reverse();
        self.to_repeat.retain(|transfer| match transfer {
            Transfer::Buffer { to, to_offset, bytes, .. } => written_later.insert((to.clone(), *to_offset, *bytes)),
            _ => true,
        });
        self.to_repeat.reverse();
        true
    }

    #[cfg(test)]
    pub fn kept_transfers(&self) -> usize {
        self.to_repeat.len() + self.open.iter().map(|receipt| receipt.transfers.len()).sum::<usize>()
    }

    pub(super) fn record(&mut self, encoder: &mut wgpu::CommandEncoder, new: Vec<Transfer>) {
        let transfers: Vec<Transfer> = self.to_repeat.drain(..).chain(new).collect();
        transfers.iter().for_each(|transfer| transfer.record(encoder));
        let has_run = Arc::new(OnceLock::new());
        let tag = Tag(has_run.clone());
        encoder.on_submitted_work_done(move || tag.confirm());
        self.open.push_back(Receipt { transfers, has_run });
        self.staging.end_draw();
    }
}
