//! Minimal cut sets, as the minimal solutions of a decision diagram (Rauzy, 1993).

use std::collections::BinaryHeap;
use std::ops::Add;

use itertools::Itertools;
use mdnf_core::{Cube, Diagram, Literal, Node, SignedDnf, Term, Var};

use rustc_hash::FxHashMap;

use crate::diagram::{Purpose, compile};
use crate::family::{EMPTY, Families, UNIT};
use crate::{Error, NODE_LIMIT, Tree};

/// The most cut sets that are listed.
pub const LISTING_LIMIT: usize = 1 << 22;

/// The smallest sets of literals that make a tree's top event occur. Their OR is the tree.
///
/// Where a variable occurs with both signs, each sign is taken as an event of its own, and sets that
/// hold both are left out. Equivalent trees may then differ in their cut sets.
pub struct CutSets {
    vars: usize,
    /// The literal at each level.
    literals: Vec<Literal>,
    nodes: Vec<Node>,
    root: u32,
}

/// The cut sets of two trees, by which of them has each.
pub struct CutSetComparison {
    /// Those of both.
    pub shared: CutSets,
    /// Those of the first alone.
    pub missing: CutSets,
    /// Those of the second alone.
    pub extra: CutSets,
}

impl Tree {
    /// The minimal cut sets, in a form that counts them without listing them.
    ///
    /// # Errors
    /// If a decision diagram is past a limit.
    pub fn cut_sets(&self) -> Result<CutSets, Error> {
        self.cut_sets_within(NODE_LIMIT)
    }

    /// As [`cut_sets`](Self::cut_sets), with at most so many nodes in a diagram. A low limit is reached soon.
    ///
    /// # Errors
    /// If a decision diagram is past a limit.
    pub fn cut_sets_within(&self, nodes: usize) -> Result<CutSets, Error> {
        let (solver, [root]) = Solver::solve([self], nodes.min(NODE_LIMIT))?;
        Ok(solver.cut_sets(root))
    }

    /// The minimal cut sets as the terms of a formula, the smallest first.
    ///
    /// # Errors
    /// If they are past a limit.
    pub fn to_formula(&self) -> Result<SignedDnf, Error> {
        self.as_formula()
            .map_or_else(|| self.cut_sets()?.to_formula(), |formula| Ok(formula.reduce()))
    }

    /// Compares the minimal cut sets of `other` with this tree's.
    ///
    /// # Errors
    /// If a decision diagram is past a limit.
    pub fn compare(&self, other: &Self) -> Result<CutSetComparison, Error> {
        let (mut solver, [ours, theirs]) = Solver::solve([self, other], NODE_LIMIT)?;
        let (missing, extra) =
            (solver.families.difference(ours, theirs)?, solver.families.difference(theirs, ours)?);
        let shared = solver.families.difference(ours, missing)?;
        let [shared, missing, extra] = [shared, missing, extra].map(|root| solver.cut_sets(root));
        Ok(CutSetComparison { shared, missing, extra })
    }
}

/// Finds the cut sets of some trees, over one order of their literals.
pub(crate) struct Solver {
    vars: usize,
    /// By level. The two signs of a variable are neighbours.
    literals: Vec<Literal>,
    families: Families,
}

impl Solver {
    pub(crate) fn new(vars: usize, literals: Vec<Literal>, limit: usize) -> Self {
        Self { vars, literals, families: Families::new(limit) }
    }

    /// Also gives the family of each tree.
    fn solve<const N: usize>(trees: [&Tree; N], limit: usize) -> Result<(Self, [u32; N]), Error> {
        let (literals, diagrams) = compile(&trees, Purpose::CutSets, limit)?;
        let levels = FxHashMap::from_iter(literals.iter().copied().zip(0..));
        let mut solver =
            Self::new(trees.iter().map(|tree| tree.vars()).max().unwrap_or(0), literals, limit);
        let (mut diagrams, mut roots) = (diagrams.iter(), [EMPTY; N]);
        for (tree, root) in trees.iter().zip(&mut roots) {
            let set = |term| {
                Literal::of_term(term).map(|literal| levels[&literal]).sorted_unstable().collect()
            };
            // Terms need only be reduced, and their binary diagram can be vast.
            *root = match tree.as_formula() {
                Some(formula) => {
                    solver.families.of_sets(formula.reduce().terms().iter().map(set).collect())
                }
                None => solver.minimal_solutions(diagrams.next().expect("each other tree has one")),
            }?;
        }
        Ok((solver, roots))
    }

    /// The diagram is of a monotone function, and has the levels of the literals.
    pub(crate) fn minimal_solutions(&mut self, diagram: &Diagram) -> Result<u32, Error> {
        let mut minimal = vec![EMPTY, UNIT];
        for &Node { level, low, high } in diagram.nodes.iter().skip(2) {
            let (low, mut high) = (minimal[low as usize], minimal[high as usize]);
            let (next, var) =
                (self.families.nodes[high as usize], self.literals[level as usize].var);
            if self.literals.get(next.level as usize).is_some_and(|literal| literal.var == var) {
                high = next.low;
            }
            let high = self.families.difference(high, low)?;
            minimal.push(self.families.node(Node { level, low, high })?);
        }
        Ok(minimal[diagram.nodes.len() - 1])
    }

    pub(crate) fn cut_sets(&self, root: u32) -> CutSets {
        let (nodes, root) = self.families.extract(root);
        CutSets { vars: self.vars, literals: self.literals.clone(), nodes, root }
    }
}

impl CutSets {
    /// How many there are. It is exact up to 2^53.
    pub fn count(&self) -> f64 {
        self.fold(|_| 1.0, f64::add)[self.root as usize]
    }

    /// The sum of their probabilities, given that of each event: the rare-event approximation.
    pub fn total_probability(&self, probability: impl Fn(Var) -> f64) -> f64 {
        let chances = self.chances(probability);
        self.fold(|level| chances[level], f64::add)[self.root as usize]
    }

    /// The `most` likeliest, each with its probability, given that of each event.
    pub fn most_probable(&self, most: usize, probability: impl Fn(Var) -> f64) -> Vec<(Cube, f64)> {
        let chances = self.chances(probability);
        let best = self.fold(|level| chances[level], f64::max);
        // Best first. An entry is a node, and the set that leads there. Probabilities order as their bits do.
        let (mut found, mut paths) = (Vec::new(), vec![(Cube::default(), 1.0)]);
        let mut queue = BinaryHeap::from([(0, self.root, 0)]);
        while let Some((_, mut at, path)) = queue.pop().filter(|_| found.len() < most) {
            let (mut set, mut chance) = paths[path].clone();
            while at > UNIT {
                let Node { level, low, high } = self.nodes[at as usize];
                let mut ways = [
                    (low, set.clone(), chance),
                    (
                        high,
                        set.with(self.literals[level as usize]),
                        chance * chances[level as usize],
                    ),
                ];
                let promise = |way: &(u32, Cube, f64)| way.2 * best[way.0 as usize];
                if low == EMPTY || promise(&ways[1]) >= promise(&ways[0]) {
                    ways.reverse();
                }
                let [taken, other] = ways;
                if other.0 != EMPTY {
                    queue.push((promise(&other).to_bits(), other.0, paths.len()));
                    paths.push((other.1, other.2));
                }
                (at, set, chance) = taken;
            }
            found.extend((at == UNIT).then_some((set, chance)));
        }
        found
    }

    /// By level.
    fn chances(&self, probability: impl Fn(Var) -> f64) -> Vec<f64> {
        let chance =
            |at: &Literal| if at.negated { 1.0 - probability(at.var) } else { probability(at.var) };
        self.literals.iter().map(chance).collect()
    }

    /// For each node, the products of the `weight`s in its sets, joined.
    fn fold(&self, weight: impl Fn(usize) -> f64, join: impl Fn(f64, f64) -> f64) -> Vec<f64> {
        let mut values = vec![0.0, 1.0];
        for node in &self.nodes[2..] {
            values.push(join(
                values[node.low as usize],
                weight(node.level as usize) * values[node.high as usize],
            ));
        }
        values
    }

    /// How many have no literal, one, two and so on, up to the largest.
    pub fn count_by_size(&self) -> Vec<f64> {
        let mut largest = vec![0, 1];
        for node in &self.nodes[2..] {
            largest.push(usize::max(largest[node.low as usize], largest[node.high as usize] + 1));
        }
        let [mut shorter, mut counts] = [(); 2].map(|()| vec![0.0; self.nodes.len()]);
        let of_size = |size| {
            std::mem::swap(&mut shorter, &mut counts);
            counts[UNIT as usize] = f64::from(size == 0);
            for (place, node) in self.nodes.iter().enumerate().skip(2) {
                counts[place] = counts[node.low as usize] + shorter[node.high as usize];
            }
            counts[self.root as usize]
        };
        (0..largest[self.root as usize]).map(of_size).collect()
    }

    /// All of them, the smallest first.
    ///
    /// # Errors
    /// If they are more than [`LISTING_LIMIT`].
    pub fn to_formula(&self) -> Result<SignedDnf, Error> {
        let count = self.count();
        if count > LISTING_LIMIT as f64 {
            return Err(Error::TooManyCutSets(count));
        }
        let (mut terms, mut path) = (Vec::<Term>::new(), Vec::new());
        let mut stack = vec![(self.root, 0)];
        while let Some((mut at, length)) = stack.pop() {
            path.truncate(length);
            while at > UNIT {
                let node = self.nodes[at as usize];
                stack.push((node.low, path.len()));
                path.push(self.literals[node.level as usize].code());
                at = node.high;
            }
            if at == UNIT {
                terms.push(path.iter().copied().collect());
            }
        }
        terms.sort_unstable();
        Ok(SignedDnf::new(self.vars, terms).expect("the literals are the tree's"))
    }
}
