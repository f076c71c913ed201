//! Virtual shadow maps, which `docs/shadows.md` explains. The GPU decides which pages are wanted, kept and drawn. This sizes
//! their pool, and tells it of the lights, of what has changed, and of how earlier frames went.

mod lights;
mod pool;
mod run;

pub(crate) use pool::ShadowPool;
pub(crate) use run::{ShadowRun, ShadowSetup};
