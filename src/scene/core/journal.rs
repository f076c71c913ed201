//! Writes down what records were, so that they can change back.

use rustc_hash::FxHashMap;

use super::id::{NodeId, unique};

/// What was there before the changes between two versions: the records of nodes, and the catalog that they share.
pub(in crate::scene) struct Undo<R, C> {
    pub before: u64,
    pub after: u64,
    /// None for a node that did not exist.
    pub records: FxHashMap<NodeId, Option<R>>,
    pub catalog: Option<C>,
}

impl<R, C> Undo<R, C> {
    /// Takes in the changes that came right after its own.
    pub fn absorb(&mut self, later: Self) {
        for (id, record) in later.records {
            self.records.entry(id).or_insert(record);
        }
        self.after = later.after;
        self.catalog = self.catalog.take().or(later.catalog);
    }
}

pub(in crate::scene) struct Journal<R, C> {
    pub version: u64,
    /// While changes are written down.
    pub open: Option<Undo<R, C>>,
}

impl<R, C: Clone> Journal<R, C> {
    pub fn new() -> Self {
        Self { version: unique(), open: None }
    }

    pub fn begin(&mut self) {
        let version = self.version;
        self.open.get_or_insert_with(|| Undo {
            before: version,
            after: version,
            records: FxHashMap::default(),
            catalog: None,
        });
    }

    /// None if nothing has changed.
    pub fn end(&mut self) -> Option<Undo<R, C>> {
        self.open.take().filter(|undo| undo.before != self.version).map(|undo| Undo { after: self.version, ..undo })
    }

    /// A node changes. `before` gives what it was.
    pub fn note_record(&mut self, id: NodeId, before: impl FnOnce() -> Option<R>) {
        self.version = unique();
        if let Some(undo) = &mut self.open {
            undo.records.entry(id).or_insert_with(before);
        }
    }

    pub fn note_catalog(&mut self, before: &C) {
        self.version = unique();
        if let Some(undo) = &mut self.open {
            undo.catalog.get_or_insert_with(|| before.clone());
        }
    }
}
