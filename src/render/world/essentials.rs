//! What must be read before an asset shows: its root pages and its textures' tails.

use futures_util::future::try_join;
use futures_util::{StreamExt, TryStreamExt, stream};
use rayon::prelude::*;

use crate::asset::Asset;
use crate::asset::texture::Texels;
use crate::error::Result;
use crate::render::streaming::{Backoff, Load, Streamer};

pub(crate) struct Essentials {
    pub roots: Vec<Vec<u32>>,
    pub tails: Vec<Texels>,
}

impl Essentials {
    /// Waits for the source, and decodes on all cores.
    pub fn read_now(asset: &Asset) -> Result<Self> {
        let roots = (0..asset.root_pages()).into_par_iter().map(|page| pollster::block_on(asset.packed_page(page)));
        let textures = (0..asset.directory().textures.len()).into_par_iter();
        let tails = textures.map(|texture| pollster::block_on(asset.tile(texture, 0)));
        Ok(Self { tails: tails.collect::<Result<_>>()?, roots: roots.collect::<Result<_>>()? })
    }

    async fn read(asset: Asset) -> Result<Self> {
        /// The time of a read runs while it waits for the others, so all at once would fail on a slow connection.
        const AT_ONCE: usize = 32;
        let roots = stream::iter(0..asset.root_pages()).map(|page| asset.packed_page(page));
        let tails = stream::iter(0..asset.directory().textures.len()).map(|texture| asset.tile(texture, 0));
        let (roots, tails) =
            try_join(roots.buffered(AT_ONCE).try_collect(), tails.buffered(AT_ONCE).try_collect()).await?;
        Ok(Self { roots, tails })
    }
}

/// Essentials that are read in the background.
pub(crate) struct Arrival {
    asset: Asset,
    /// None after a failure.
    load: Option<Load<Essentials>>,
    backoff: Backoff,
}

impl Arrival {
    pub fn start(asset: &Asset, streamer: &Streamer) -> Self {
        let mut arrival = Self { asset: asset.clone(), load: None, backoff: Backoff::default() };
        arrival.start_load(streamer);
        arrival
    }

    fn start_load(&mut self, streamer: &Streamer) {
        self.load = Some(streamer.loader.start(Essentials::read(self.asset.clone())));
    }

    pub fn is_under_way(&self) -> bool {
        self.load.is_some()
    }

    pub fn is_retry_pending(&self) -> bool {
        self.backoff.is_pausing()
    }

    /// A failure goes to the streamer's errors.
    pub fn poll(&mut self, streamer: &mut Streamer) -> Option<Essentials> {
        if self.backoff.take_due() {
            self.start_load(streamer);
        }
        let outcome = self.load.as_ref()?.take()?;
        self.load = None;
        outcome.map_err(|error| streamer.errors.extend(self.backoff.fail(error))).ok()
    }
}
