//! Sorting for all that is off the accepting path. The standard library compiles its sort anew for
//! each type and order, and those copies came to 2% of the WebAssembly module.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Stable sorts that share one copy of the algorithm.
pub(crate) trait Arrange<T> {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn arrange_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.arrange_by(|left, right| key(left).cmp(&key(right)));
    }

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        let swaps = swaps(self.len(), &|left, right| compare(&self[left], &self[right]));
        swaps.into_iter().enumerate().for_each(|(place, other)| self.swap(place, other));
    }
}

/// For each place in turn, the place to swap it with. It is empty if the items are in order.
#[inline(never)]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> SmallVec<[usize; 32]> {
    if (1..count).all(|place| compare(place - 1, place).is_le()) {
        return SmallVec::new();
    }
    let mut sources = SmallVec::from_iter(0..count);
    sources.sort_by(|&left, &right| compare(left, right));
    for place in 0..count {
        // An earlier swap may have moved the item on.
        while sources[place] < place {
            sources[place] = sources[sources[place]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use crate::sort::Arrange;

    #[test]
    fn gives_the_order_of_a_stable_sort() {
        for count in 0..200 {
            let items = Vec::from_iter((0..count).map(|place| (place * 7919 % 31, place)));
            let (mut ours, mut standard) = (items.clone(), items);
            ours.arrange_by_key(|item| item.0);
            standard.sort_by_key(|item| item.0);
            assert_eq!(ours, standard);
        }
    }
}
