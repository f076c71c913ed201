//! One pool's reads: what the views ask for, what is on its way, and what has failed.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::backoff::Backoff;
use super::loader::Load;
use super::residency::{Plan, Policy, Request, Residency};
use crate::error::Error;

/// A page that is resident from now on, and so must be uploaded.
pub(super) struct Delivery<T> {
    pub page: u32,
    pub slot: u32,
    pub contents: T,
}

pub(super) struct Traffic<T> {
    pub residency: Residency,
    /// Each after those that it depends on.
    pub loading: Vec<(u32, Load<T>)>,
    failures: FxHashMap<u32, Backoff>,
    /// A view holds its own, so they lapse with the view or with its next report.
    demands: Vec<Weak<Vec<Request>>>,
    has_more_to_load: bool,
}

impl<T> Traffic<T> {
    pub fn new(policy: Policy) -> Self {
        Self {
            residency: Residency::new(policy),
            loading: Vec::new(),
            failures: FxHashMap::default(),
            demands: Vec::new(),
            has_more_to_load: false,
        }
    }

    /// No page that is wanted and fits is still to come.
    pub fn is_settled(&self) -> bool {
        self.loading.is_empty() && !self.has_more_to_load
    }

    pub fn has_retries_pending(&self) -> bool {
        self.failures.values().any(Backoff::is_pausing)
    }

    /// Frees the slots that are kept for pages on their way.
    pub fn abandon_loads(&mut self) {
        self.has_more_to_load |= !self.loading.is_empty();
        self.loading.drain(..).for_each(|(page, _)| self.residency.abandon(page));
    }

    pub fn remove(&mut self, pages: Range<u32>) {
        self.loading.retain(|(page, _)| !pages.contains(page));
        self.failures.retain(|page, _| !pages.contains(page));
        self.residency.remove(pages);
    }

    /// Lets the pages be read again whose pause after a failure is over. Tells whether there were any.
    pub fn retry_failed(&mut self) -> bool {
        let due: Vec<u32> =
            self.failures.iter_mut().filter_map(|(&page, backoff)| backoff.take_due().then_some(page)).collect();
        if !due.is_empty() {
            self.residency.try_again(&due);
        }
        !due.is_empty()
    }

    /// For as long as they are held.
    pub fn heed(&mut self, requests: &Arc<Vec<Request>>) {
        self.demands.push(Arc::downgrade(requests));
    }

    /// Lets up to `most_loading` pages be on their way. A late report may ask for numbers that have gone to something else,
    /// so only those count that `is_ready` vouches for.
    pub fn plan(&mut self, most_loading: usize, is_ready: impl Fn(u32) -> bool) -> Plan {
        // On a slow connection they would hold up what the camera has turned to.
        let left_behind: Vec<_> =
            self.loading.extract_if(.., |(page, _)| self.residency.is_left_behind(*page)).collect();
        left_behind.into_iter().for_each(|(page, _)| self.residency.abandon(page));

        let demands: Vec<_> = self.demands.iter().filter_map(Weak::upgrade).collect();
        self.demands.retain(|demand| demand.strong_count() > 0);
        let requests = demands.iter().flat_map(|demand| demand.iter().copied());
        let most_loads = most_loading.saturating_sub(self.loading.len());
        let plan = self.residency.plan(requests.filter(|request| is_ready(request.page)), most_loads);
        self.has_more_to_load = plan.is_partial;
        plan
    }

    /// Up to `most` of the pages that have been read.
    pub fn deliver(&mut self, most: usize, errors: &mut VecDeque<Error>) -> Vec<Delivery<T>> {
        let mut deliveries = Vec::new();
        for (page, load) in std::mem::take(&mut self.loading) {
            // One that has overtaken a page that it depends on waits for that.
            let is_next = deliveries.len() < most && !self.residency.awaits_dependency(page);
            match is_next.then(|| load.take()).flatten() {
                None => self.loading.push((page, load)),
                Some(Ok(contents)) => {
                    self.failures.remove(&page);
                    deliveries.extend(self.residency.arrive(page, true).map(|slot| Delivery { page, slot, contents }));
                }
                Some(Err(error)) => {
                    self.residency.arrive(page, false);
                    errors.extend(self.failures.entry(page).or_default().fail(error));
                }
            }
        }
        deliveries
    }
}
