//! Decides which pages are in a pool. It knows nothing of files or of the GPU.
//!
//! A page is loaded after the pages that it depends on, and evicted before them, so the resident
//! pages always hold a whole cut. Pages that no view wants go first, least recently used first.
//!
//! A plan visits the pages that are asked for and those that they depend on; in a full pool also the resident ones.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

/// A wanted page gives way only to one whose absence shows this much more. Otherwise two pages of
/// about the same worth would take turns.
const HYSTERESIS: f32 = 1.25;
/// A read goes on for so many plans that lack its page. Anti-aliasing asks for some only with one of its 16 samples.
const PLANS_OF_GRACE: u64 = 17;

/// A page that a view wants, as the GPU lists it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Request {
    pub page: u32,
    /// The error in pixels that its absence would show.
    pub priority: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum State {
    #[default]
    Absent,
    /// With the slot that is kept for it.
    Loading(u32),
    Resident(u32),
    /// A root that lies in a part of a pinned slot.
    Shared,
    /// It could not be read.
    Failed,
    /// A page that it depends on could not be read.
    CutOff,
    /// Its asset has been removed, though a late report may still ask for it.
    Gone,
}

impl State {
    fn is_unavailable(self) -> bool {
        matches!(self, Self::Failed | Self::CutOff)
    }
}

#[derive(Clone, Default)]
struct Page {
    state: State,
    /// Numbered below it.
    dependencies: Vec<u32>,
    /// Loading and resident pages that depend on it.
    dependents: u32,
    is_root: bool,
    /// The error in pixels that its absence would show; zero if no view wants it.
    priority: f32,
    last_used: u64,
    /// The clock of the latest plan that visited it.
    last_visited: u64,
}

#[derive(Default)]
pub(super) struct Plan {
    /// Each comes after those that it depends on.
    pub loads: Vec<u32>,
    pub evictions: Vec<u32>,
    /// The highest priority among the wanted pages that do not fit, or cannot be read.
    pub unmet_error: f32,
    /// There were more loads than allowed.
    pub is_partial: bool,
    /// A wanted page found no room.
    pub is_full: bool,
}

/// What differs from pool to pool.
#[derive(Clone, Copy)]
pub(super) struct Policy {
    /// A page is wanted this many times as much as those that depend on it. At least one.
    pub gain_of_dependencies: f32,
    /// The pool does not grow to keep more pages than these that no view wants.
    pub most_unwanted: u32,
}

impl Default for Policy {
    fn default() -> Self {
        Self { gain_of_dependencies: 1.0, most_unwanted: u32::MAX }
    }
}

#[derive(Default)]
pub(super) struct Residency {
    policy: Policy,
    pages: Vec<Page>,
    /// The most slots in use at once.
    pub capacity: u32,
    /// The page that each slot was last given to, unless it was pinned.
    slot_pages: Vec<Option<u32>>,
    pinned_slots: u32,
    free_slots: BinaryHeap<Reverse<u32>>,
    /// Roots that have no slot yet.
    new_roots: Vec<u32>,
    /// By the latest plan, in rising order. All others have no priority.
    visited: Vec<u32>,
    clock: u64,
}

/// Pages that could go, the first to go on top: by priority, then by last use, then finer first.
type Victims = BinaryHeap<Reverse<(u32, u64, Reverse<u32>)>>;

impl Residency {
    pub fn new(policy: Policy) -> Self {
        Self { policy, ..Self::default() }
    }

    pub fn used_slots(&self) -> u32 {
        (self.slot_pages.len() - self.free_slots.len()) as u32
    }

    /// By the latest plan.
    pub fn slots_worth_having(&self) -> u32 {
        (self.pinned_slots + self.visited.len() as u32).saturating_add(self.policy.most_unwanted)
    }

    pub fn state(&self, page: u32) -> State {
        self.pages[page as usize].state
    }

    /// Registers pages from `first` on, each with its dependencies. The first `roots` are always wanted.
    pub fn add(&mut self, first: u32, dependencies: impl Iterator<Item = Vec<u32>>, roots: usize) {
        for (index, dependencies) in dependencies.enumerate() {
            let number = first as usize + index;
            self.pages.resize_with(self.pages.len().max(number + 1), Page::default);
            self.pages[number] = Page { dependencies, is_root: index < roots, ..Page::default() };
        }
        self.new_roots.extend((first..).take(roots));
    }

    /// Forgets pages that no other page depends on.
    pub fn remove(&mut self, pages: Range<u32>) {
        for page in pages.rev() {
            self.release(page, State::Absent);
            self.pages[page as usize] = Page { state: State::Gone, ..Page::default() };
        }
    }

    /// Takes a slot that no page has, even beyond the capacity.
    pub fn pin_slot(&mut self) -> u32 {
        self.pinned_slots += 1;
        self.take_slot(None)
    }

    pub fn unpin_slot(&mut self, slot: u32) {
        self.pinned_slots -= 1;
        self.free_slots.push(Reverse(slot));
    }

    /// Frees the slot of a resident root, which stays resident.
    pub fn share(&mut self, root: u32) {
        self.release(root, State::Shared);
    }

    fn take_slot(&mut self, page: Option<u32>) -> u32 {
        let slot = self.free_slots.pop().map_or(self.slot_pages.len() as u32, |Reverse(slot)| slot);
        match self.slot_pages.get_mut(slot as usize) {
            Some(holder) => *holder = page,
            None => self.slot_pages.push(page),
        }
        slot
    }

    /// Gives up a load. Those that depend on it must be given up too.
    pub fn abandon(&mut self, page: u32) {
        self.release(page, State::Absent);
    }

    /// Whether no view has wanted it for some time, and so none of the pages that depend on it either.
    pub fn is_left_behind(&self, page: u32) -> bool {
        self.clock - self.pages[page as usize].last_visited >= PLANS_OF_GRACE
    }

    /// Whether a page that it depends on is still on its way.
    pub fn awaits_dependency(&self, page: u32) -> bool {
        self.pages[page as usize].dependencies.iter().any(|&other| matches!(self.state(other), State::Loading(_)))
    }

    /// Lets pages that have failed be planned again, and all that were cut off.
    pub fn try_again(&mut self, failed: &[u32]) {
        for &page in failed {
            self.pages[page as usize].state = State::Absent;
        }
        for page in self.pages.iter_mut().filter(|page| page.state == State::CutOff) {
            page.state = State::Absent;
        }
    }

    /// Ends a load, after those of the pages that it depends on. Gives the slot if the page is now resident.
    pub fn arrive(&mut self, page: u32, was_read: bool) -> Option<u32> {
        let State::Loading(slot) = self.state(page) else { return None };
        let is_supported = self.pages[page as usize]
            .dependencies
            .iter()
            .all(|&other| matches!(self.state(other), State::Resident(_) | State::Shared));
        if !(was_read && is_supported) {
            self.release(page, if was_read { State::Absent } else { State::Failed });
            return None;
        }
        self.pages[page as usize].state = State::Resident(slot);
        Some(slot)
    }

    /// Takes the requests of all views, and starts up to `most_loads` of the loads that would help most.
    pub fn plan(&mut self, requests: impl IntoIterator<Item = Request>, most_loads: usize) -> Plan {
        let mut plan = Plan::default();
        self.visit(requests);
        let wanted = self.prioritize(&mut plan);
        let mut victims = Victims::new();
        let capacity = self.capacity.min(self.slots_worth_having().max(self.used_slots()));
        if self.used_slots() as usize + wanted.len() > capacity as usize {
            victims.extend(self.slot_pages.iter().filter_map(|&page| self.as_victim(page?)));
        }
        while self.used_slots() > capacity && self.evict(&mut victims, f32::INFINITY, &mut plan) {}

        for page in wanted {
            let priority = self.pages[page as usize].priority;
            if plan.loads.len() >= most_loads && priority.is_finite() {
                plan.is_partial = true;
                break;
            }
            // Held first, so that making room cannot evict them.
            self.count_dependent(page, 1);
            let is_supported =
                self.pages[page as usize].dependencies.iter().all(|&other| self.state(other) != State::Absent);
            if !is_supported
                || (self.used_slots() >= capacity && !self.evict(&mut victims, priority / HYSTERESIS, &mut plan))
            {
                self.count_dependent(page, -1);
                plan.unmet_error = plan.unmet_error.max(priority);
                plan.is_full = true;
                break;
            }
            self.pages[page as usize].state = State::Loading(self.take_slot(Some(page)));
            plan.loads.push(page);
        }
        plan
    }

    /// Gives each page the highest priority that is asked for it, and lists those pages with all that they depend on.
    fn visit(&mut self, requests: impl IntoIterator<Item = Request>) {
        let Self { pages, new_roots, visited, clock, .. } = self;
        *clock += 1;
        visited.drain(..).for_each(|page| pages[page as usize].priority = 0.0);
        new_roots.retain(|&root| pages[root as usize].is_root && pages[root as usize].state == State::Absent);
        let roots = new_roots.iter().map(|&page| Request { page, priority: f32::INFINITY });
        let mut open: Vec<Request> = roots.chain(requests).collect();
        while let Some(request) = open.pop() {
            let Some(page) = pages.get_mut(request.page as usize) else { continue };
            page.priority = page.priority.max(request.priority);
            if std::mem::replace(&mut page.last_visited, *clock) != *clock {
                visited.push(request.page);
                open.extend(page.dependencies.iter().map(|&page| Request { page, priority: 0.0 }));
            }
        }
        visited.sort_unstable();
    }

    /// Passes priorities on to dependencies, and gives the absent pages that are wanted, most wanted first.
    fn prioritize(&mut self, plan: &mut Plan) -> Vec<u32> {
        for number in self.visited.iter().map(|&page| page as usize) {
            let is_cut_off = self.pages[number].dependencies.iter().any(|&other| self.state(other).is_unavailable());
            let page = &mut self.pages[number];
            if is_cut_off && page.state == State::Absent {
                page.state = State::CutOff;
            }
            if page.state.is_unavailable() {
                plan.unmet_error = plan.unmet_error.max(page.priority);
            }
        }
        let mut wanted = Vec::new();
        for number in self.visited.iter().rev().map(|&page| page as usize) {
            let (coarser, [page, ..]) = self.pages.split_at_mut(number) else { continue };
            if page.priority > 0.0 {
                page.last_used = self.clock;
                // Also from a page that cannot be read, since they stand in for it.
                let passed_on = page.priority * self.policy.gain_of_dependencies;
                for &other in &page.dependencies {
                    coarser[other as usize].priority = coarser[other as usize].priority.max(passed_on);
                }
                wanted.extend((page.state == State::Absent).then_some(number as u32));
            }
        }
        // A dependency's priority is at least as high, and its number lower, so it comes first.
        wanted.sort_unstable_by_key(|&page| (Reverse(self.pages[page as usize].priority.to_bits()), page));
        wanted
    }

    fn as_victim(&self, number: u32) -> Option<Reverse<(u32, u64, Reverse<u32>)>> {
        let page = &self.pages[number as usize];
        let can_go = matches!(page.state, State::Resident(_)) && page.dependents == 0 && !page.is_root;
        can_go.then_some(Reverse((page.priority.to_bits(), page.last_used, Reverse(number))))
    }

    /// Evicts one page whose priority is below `worth`, if there is one.
    fn evict(&mut self, victims: &mut Victims, worth: f32, plan: &mut Plan) -> bool {
        while let Some(Reverse((priority, _, Reverse(page)))) = victims.pop() {
            if f32::from_bits(priority) >= worth {
                return false;
            }
            if self.as_victim(page).is_some() {
                self.release(page, State::Absent);
                victims
                    .extend(self.pages[page as usize].dependencies.iter().filter_map(|&other| self.as_victim(other)));
                plan.evictions.push(page);
                return true;
            }
        }
        false
    }

    fn release(&mut self, page: u32, state: State) {
        if let State::Loading(slot) | State::Resident(slot) =
            std::mem::replace(&mut self.pages[page as usize].state, state)
        {
            self.free_slots.push(Reverse(slot));
            self.count_dependent(page, -1);
        }
    }

    fn count_dependent(&mut self, page: u32, change: i32) {
        let (coarser, rest) = self.pages.split_at_mut(page as usize);
        for &other in &rest[0].dependencies {
            coarser[other as usize].dependents = coarser[other as usize].dependents.saturating_add_signed(change);
        }
    }
}
