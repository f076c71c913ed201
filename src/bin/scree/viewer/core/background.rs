//! Long work, on threads of its own. In rayon's global pool it would hold up the UI thread's short parallel loops.

use std::sync::LazyLock;

use rayon::{ThreadPool, ThreadPoolBuilder};
use scree::{Progress, Task};

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| ThreadPoolBuilder::new().build().ok());

pub fn spawn<T: Send + 'static>(work: impl FnOnce(&Progress) -> scree::Result<T> + Send + 'static) -> Task<T> {
    Task::spawn(|progress| match &*POOL {
        Some(pool) => pool.install(|| work(progress)),
        None => work(progress),
    })
}
