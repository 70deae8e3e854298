use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::expired;
use crate::saved::tagged;

const LOW: usize = 0;
const HIGH: usize = 1;

/// Any quantile of a sliding window, exactly.
///
/// A step takes O(log window) time, as long as the rank that is asked for moves slowly.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SlidingRank {
    window: usize,
    /// Two max-heaps that meet at the last rank asked for. The high one holds negated values.
    #[serde(with = "tagged::rows")]
    heaps: [Vec<Node>; 2],
    /// Where each value of the window is, oldest first.
    #[serde(with = "tagged::rows")]
    places: VecDeque<Place>,
    /// The serial number of the oldest value.
    oldest: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Node {
    key: f64,
    serial: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Place {
    index: i64,
    heap: u32,
    slot: u32,
}

impl SlidingRank {
    /// A window of this many steps, at least one.
    pub fn new(window: usize) -> Self {
        Self {
            window: window.max(1),
            heaps: Default::default(),
            places: VecDeque::new(),
            oldest: 0,
        }
    }

    /// Moves the window's end to `index` and adds a value there.
    #[inline]
    pub fn push(&mut self, index: i64, value: f64) {
        let heap =
            if self.heaps[LOW].first().is_some_and(|top| value <= top.key) { LOW } else { HIGH };
        // The new value mostly belongs in the heap of the one that leaves, and takes its slot.
        let mut vacant = None;
        while let Some(&place) = self.places.front()
            && expired(place.index, index, self.window)
        {
            let is_last =
                self.places.get(1).is_none_or(|next| !expired(next.index, index, self.window));
            if is_last && place.heap as usize == heap && !value.is_nan() {
                vacant = Some(place.slot as usize);
            } else {
                self.remove(place.heap as usize, place.slot as usize);
            }
            self.places.pop_front();
            self.oldest = self.oldest.wrapping_add(1);
        }
        if value.is_nan() {
            return;
        }
        let serial = self.oldest.wrapping_add(self.places.len() as u32);
        let node = Node { key: if heap == LOW { value } else { -value }, serial };
        self.places.push_back(Place { index, heap: 0, slot: 0 });
        match vacant {
            Some(slot) => self.sift(heap, slot, node),
            None => self.insert(heap, node),
        }
    }

    /// The number of values in the window.
    #[inline]
    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The value at `rank` in rising order, counted from 1 and held within the window's values.
    #[inline]
    pub fn nth_smallest(&mut self, rank: usize) -> Option<f64> {
        let rank = rank.max(1).min(self.count());
        while self.heaps[LOW].len() != rank {
            let (from, to) = if self.heaps[LOW].len() > rank { (LOW, HIGH) } else { (HIGH, LOW) };
            let top = self.remove(from, 0);
            self.insert(to, Node { key: -top.key, ..top });
        }
        self.heaps[LOW].first().map(|top| top.key)
    }

    /// The quantile at `level`, interpolated between ranks as NumPy and Prometheus do.
    pub fn quantile(&mut self, level: f64) -> Option<f64> {
        let position = level.clamp(0.0, 1.0) * self.count().checked_sub(1)? as f64;
        let below = self.nth_smallest(position as usize + 1)?;
        let above = self.heaps[HIGH].first().map_or(below, |top| -top.key);
        Some(below + position.fract() * (above - below))
    }

    fn insert(&mut self, heap: usize, node: Node) {
        self.heaps[heap].push(node);
        self.sift(heap, self.heaps[heap].len() - 1, node);
    }

    fn remove(&mut self, heap: usize, slot: usize) -> Node {
        let node = self.heaps[heap].swap_remove(slot);
        if let Some(&last) = self.heaps[heap].get(slot) {
            self.sift(heap, slot, last);
        }
        node
    }

    /// Puts `node` at `slot`, and moves it up or down to where it belongs.
    #[inline(always)]
    fn sift(&mut self, heap: usize, mut slot: usize, node: Node) {
        let (nodes, places) = (&mut self.heaps[heap], &mut self.places);
        let mut put = |nodes: &mut [Node], slot: usize, node: Node| {
            nodes[slot] = node;
            let place = &mut places[node.serial.wrapping_sub(self.oldest) as usize];
            (place.heap, place.slot) = (heap as u32, slot as u32);
        };
        while slot > 0 && nodes[(slot - 1) / 2].key < node.key {
            let parent = nodes[(slot - 1) / 2];
            put(nodes, slot, parent);
            slot = (slot - 1) / 2;
        }
        while let Some(left) = nodes.get(2 * slot + 1) {
            let right_is_higher = nodes.get(2 * slot + 2).is_some_and(|right| right.key > left.key);
            let child = 2 * slot + 1 + usize::from(right_is_higher);
            let higher = nodes[child];
            if higher.key <= node.key {
                break;
            }
            put(nodes, slot, higher);
            slot = child;
        }
        put(nodes, slot, node);
    }
}
