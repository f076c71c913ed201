//! What must be read before an asset shows: its root pages and its textures.

use futures_util::future::{try_join, try_join_all};
use rayon::prelude::*;

use super::textures::Place;
use crate::asset::Asset;
use crate::error::Result;
use crate::render::streaming::{Backoff, Load, Streamer};

pub(crate) struct Essentials {
    pub roots: Vec<Vec<u32>>,
    pub textures: Vec<Vec<u8>>,
}

impl Essentials {
    /// Waits for the source, and decodes on all cores.
    pub fn read_now(asset: &Asset, places: &[Place]) -> Result<Self> {
        let roots = (0..asset.root_pages()).into_par_iter().map(|page| pollster::block_on(asset.packed_page(page)));
        let textures = places.iter().enumerate().map(|(number, place)| pollster::block_on(place.read(asset, number)));
        Ok(Self { textures: textures.collect::<Result<_>>()?, roots: roots.collect::<Result<_>>()? })
    }

    async fn read(asset: Asset, places: Vec<Place>) -> Result<Self> {
        let roots = try_join_all((0..asset.root_pages()).map(|page| asset.packed_page(page)));
        let textures = try_join_all((0..places.len()).map(|number| places[number].read(&asset, number)));
        let (roots, textures) = try_join(roots, textures).await?;
        Ok(Self { roots, textures })
    }
}

/// Essentials that are read in the background.
pub(crate) struct Arrival {
    asset: Asset,
    places: Vec<Place>,
    /// None after a failure.
    load: Option<Load<Essentials>>,
    backoff: Backoff,
}

impl Arrival {
    pub fn start(asset: &Asset, places: &[Place], streamer: &Streamer) -> Self {
        let mut arrival =
            Self { asset: asset.clone(), places: places.to_vec(), load: None, backoff: Backoff::default() };
        arrival.start_load(streamer);
        arrival
    }

    fn start_load(&mut self, streamer: &Streamer) {
        self.load = Some(streamer.loader.start(Essentials::read(self.asset.clone(), self.places.clone())));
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
