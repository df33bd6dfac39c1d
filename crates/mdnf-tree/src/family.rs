//! Families of sets, as a zero-suppressed decision diagram (Minato, 1993).

use std::iter::zip;

use mdnf_core::Node;
use rustc_hash::FxHashMap;

use crate::Error;

/// The family with no set.
pub(crate) const EMPTY: u32 = 0;
/// The family of the empty set alone.
pub(crate) const UNIT: u32 = 1;

/// A node's high child holds the sets that have its variable, less that variable.
pub(crate) struct Families {
    /// Each comes after its children.
    pub(crate) nodes: Vec<Node>,
    /// The most nodes.
    limit: usize,
    known: FxHashMap<Node, u32>,
    differences: FxHashMap<(u32, u32), u32>,
    /// How many more of those may be worked out.
    steps: usize,
    /// The stack of `difference`, which can be as deep as there are events.
    waiting: Vec<Waiting>,
}

/// A difference that waits for those of its children.
struct Waiting {
    task: (u32, u32),
    high: (u32, u32),
    low: Option<u32>,
}

impl Families {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            nodes: Node::CONSTANTS.into(),
            known: FxHashMap::default(),
            differences: FxHashMap::default(),
            steps: 4 * limit,
            waiting: Vec::new(),
        }
    }

    pub(crate) fn node(&mut self, node: Node) -> Result<u32, Error> {
        if node.high == EMPTY {
            return Ok(node.low);
        }
        if self.nodes.len() > self.limit {
            return Err(Error::TooManyNodes(self.limit));
        }
        Ok(*self.known.entry(node).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32 - 1
        }))
    }

    /// The family of `sets` of levels. Each is sorted, and none holds another.
    pub(crate) fn of_sets(&mut self, mut sets: Vec<Vec<u32>>) -> Result<u32, Error> {
        sets.sort_unstable();
        // From the last set back. For each length of the set in hand, the later sets with that prefix, less it.
        let mut later = vec![EMPTY];
        for (place, set) in sets.iter().enumerate().rev() {
            let before = place.checked_sub(1).map_or(&[][..], |place| &sets[place]);
            let shared = zip(set, before).take_while(|(own, other)| own == other).count();
            later.resize(set.len() + 1, EMPTY);
            later[set.len()] = UNIT;
            for length in (shared..set.len()).rev() {
                later[length] = self.node(Node {
                    level: set[length],
                    low: later[length],
                    high: later[length + 1],
                })?;
            }
            later.truncate(shared + 1);
        }
        Ok(later[0])
    }

    /// The constants and the nodes under `root`, and its place among those.
    pub(crate) fn extract(&self, root: u32) -> (Vec<Node>, u32) {
        let mut is_used = vec![false; self.nodes.len()];
        is_used[root as usize] = true;
        for (place, node) in self.nodes.iter().enumerate().rev() {
            is_used[node.low as usize] |= is_used[place];
            is_used[node.high as usize] |= is_used[place];
        }
        let (mut nodes, mut places) = (self.nodes[..2].to_vec(), vec![EMPTY, UNIT]);
        for (node, is_used) in zip(&self.nodes, is_used).skip(2) {
            places.push(nodes.len() as u32);
            if is_used {
                nodes.push(Node {
                    low: places[node.low as usize],
                    high: places[node.high as usize],
                    ..*node
                });
            }
        }
        (nodes, places[root as usize])
    }

    /// The sets of `left` that `right` lacks.
    pub(crate) fn difference(&mut self, left: u32, right: u32) -> Result<u32, Error> {
        let mut task = (left, right);
        loop {
            let mut found = match self.known_difference(task) {
                Ok(found) => found,
                Err(own) => {
                    let (left, right) = (self.nodes[own.0 as usize], self.nodes[own.1 as usize]);
                    let (low, high) = if left.level == right.level {
                        (right.low, right.high)
                    } else {
                        (own.1, EMPTY)
                    };
                    self.waiting.push(Waiting { task: own, high: (left.high, high), low: None });
                    task = (left.low, low);
                    continue;
                }
            };
            loop {
                let Some(waiting) = self.waiting.last_mut() else { return Ok(found) };
                let (own, Some(low)) = (waiting.task, waiting.low) else {
                    (waiting.low, task) = (Some(found), waiting.high);
                    break;
                };
                self.waiting.pop();
                let left = self.nodes[own.0 as usize];
                let rest = Node { low, high: found, ..left };
                found = if rest == left { own.0 } else { self.node(rest)? };
                self.differences.insert(own, found);
                self.steps = self.steps.checked_sub(1).ok_or(Error::TooManyNodes(self.limit))?;
            }
        }
    }

    /// The difference, or else the same task without the sets of `right` that cannot matter.
    #[inline]
    fn known_difference(&self, (left, mut right): (u32, u32)) -> Result<u32, (u32, u32)> {
        if left == EMPTY {
            return Ok(EMPTY);
        }
        while self.nodes[right as usize].level < self.nodes[left as usize].level {
            right = self.nodes[right as usize].low;
        }
        match right {
            EMPTY => Ok(left),
            _ if right == left => Ok(EMPTY),
            _ => self.differences.get(&(left, right)).copied().ok_or((left, right)),
        }
    }
}
