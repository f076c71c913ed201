//! Which of the reads that wait go into the next request.

use std::ops::Range;

/// Fetching a gap of this size costs less than another request, whose headers alone take a kilobyte and a round trip.
const LONGEST_GAP: u64 = 16 << 10;
/// A request that is joined no further ends soon, and so leaves room for what the camera turns to.
const LONGEST_JOINED: u64 = 256 << 10;

/// Ranges, each with whoever waits for it.
pub(super) type Reads<T> = Vec<(Range<u64>, T)>;

/// Takes the oldest read, which is the most wanted, with all that lie near it. Gives the range that covers them.
pub(super) fn take_joined<T>(waiting: &mut Reads<T>) -> Option<(Range<u64>, Reads<T>)> {
    let mut covered = waiting.first()?.0.clone();
    let mut taken = vec![waiting.remove(0)];
    loop {
        let with = |range: &Range<u64>| covered.start.min(range.start)..covered.end.max(range.end);
        let is_near = |(range, _): &(Range<u64>, T)| {
            let (joined, longest) = (with(range), LONGEST_JOINED.max(covered.end - covered.start));
            range.start <= covered.end + LONGEST_GAP
                && covered.start <= range.end + LONGEST_GAP
                && joined.end - joined.start <= longest
        };
        let Some(neighbour) = waiting.iter().position(is_near) else { return Some((covered, taken)) };
        covered = with(&waiting[neighbour].0);
        taken.push(waiting.remove(neighbour));
    }
}

#[test]
fn neighbours_are_joined_in_any_order_and_the_oldest_goes_first() {
    let kilobytes = [500..520, 0..20, 560..580, 530..550, 480..500, 20..400, 600..601];
    let mut waiting: Vec<_> = kilobytes.into_iter().map(|range| range.start << 10..range.end << 10).zip(0..).collect();
    let mut requests = Vec::new();
    while let Some((range, reads)) = take_joined(&mut waiting) {
        requests.push((range.start >> 10..range.end >> 10, Vec::from_iter(reads.into_iter().map(|read| read.1))));
    }
    assert_eq!(requests, [(480..580, vec![0, 3, 2, 4]), (0..20, vec![1]), (20..400, vec![5]), (600..601, vec![6])]);
}
