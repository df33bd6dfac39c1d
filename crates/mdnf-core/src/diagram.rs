//! Binary decision diagrams as plain lists of nodes. Every exact probability is worked out here.

/// Node 0 is false and node 1 is true. The others come after their children, and the root is last.
pub struct Diagram {
    /// Only node 0, for the constant false.
    pub nodes: Vec<Node>,
}

/// A test of one variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Node {
    /// The variable's place in the order. It is past every variable for the two constants.
    pub level: u32,
    /// Where 0 leads.
    pub low: u32,
    /// Where 1 leads.
    pub high: u32,
}

impl Node {
    /// The two constants.
    pub const CONSTANTS: [Self; 2] =
        [Self { level: u32::MAX, low: 0, high: 0 }, Self { level: u32::MAX, low: 1, high: 1 }];
}

impl Diagram {
    /// The probability that the root has `value`, given the chance of a 1 at each level.
    pub fn probability(&self, value: bool, chances: &[f64]) -> f64 {
        self.probabilities(value, chances)[self.nodes.len() - 1]
    }

    /// The same for each node. Only positive numbers are added, so tiny ones keep their digits.
    pub fn probabilities(&self, value: bool, chances: &[f64]) -> Vec<f64> {
        let mut found = vec![f64::from(!value), f64::from(value)];
        for &Node { level, low, high } in self.nodes.iter().skip(2) {
            let chance = chances[level as usize];
            found.push((1.0 - chance) * found[low as usize] + chance * found[high as usize]);
        }
        found
    }
}
