//! Splitting sets of things by where they are.

use glam::Vec3;

/// Splits along the longest axis, with `count` items in the first part.
pub(super) fn halve<T>(items: &mut [T], count: usize, place: impl Fn(&T) -> Vec3) -> (&mut [T], &mut [T]) {
    if count > 0 && count < items.len() {
        let (low, high) =
            items.iter().map(&place).fold((Vec3::MAX, Vec3::MIN), |(low, high), p| (low.min(p), high.max(p)));
        let axis = (high - low).max_position();
        items.select_nth_unstable_by(count, |a, b| place(a)[axis].total_cmp(&place(b)[axis]));
    }
    items.split_at_mut(count.min(items.len()))
}

/// Splits into at most `width` compact parts. All but one hold a power of `width`, so that a tree
/// made of them has full nodes.
pub(super) fn branch<T>(items: &mut [T], width: usize, place: impl Fn(&T) -> Vec3 + Copy) -> Vec<&mut [T]> {
    fn split<'a, T>(items: &'a mut [T], size: usize, place: impl Fn(&T) -> Vec3 + Copy, parts: &mut Vec<&'a mut [T]>) {
        if items.len() <= size {
            return parts.push(items);
        }
        let (first, second) = halve(items, items.len().div_ceil(size) / 2 * size, place);
        split(first, size, place, parts);
        split(second, size, place, parts);
    }
    let size = width.pow(items.len().saturating_sub(1).max(1).ilog(width));
    let mut parts = Vec::with_capacity(width);
    split(items, size, place, &mut parts);
    parts
}

/// Orders items so that neighbours in the list are neighbours in space.
pub(super) fn sort<T>(items: &mut [T], place: impl Fn(&T) -> Vec3 + Copy) {
    if items.len() > 1 {
        let (first, second) = halve(items, items.len() / 2, place);
        sort(first, place);
        sort(second, place);
    }
}
