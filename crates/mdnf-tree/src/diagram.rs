//! The binary decision diagram of a tree (Bryant, 1986). Only this module knows the library that builds it.

use biodivine_lib_bdd::op_function::{and, and_not, or};
use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet};
use itertools::Itertools;
use mdnf_core::{Literal, Var};
use rustc_hash::FxHashMap;

use crate::{Error, Gate, Input, Tree};

/// The most nodes in a decision diagram.
pub const NODE_LIMIT: usize = 1 << 22;
/// The most events in a decision diagram.
pub const EVENT_LIMIT: usize = 1 << 15;

/// Node 0 is false and node 1 is true. The others come after their children, and the root is last.
pub(crate) struct Diagram {
    /// The variable at each level, from the root down.
    pub(crate) order: Vec<Var>,
    pub(crate) nodes: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    /// Past every variable for the two constants.
    pub(crate) level: u32,
    pub(crate) low: u32,
    pub(crate) high: u32,
}

impl Diagram {
    pub(crate) fn new(tree: &Tree, order: Vec<Var>, limit: usize) -> Result<Self, Error> {
        Ok(Self::of(Compiler::new(&order, limit)?.compile(tree)?, order))
    }

    /// The points where only the first tree holds, and those where only the second does.
    pub(crate) fn of_differences(trees: [&Tree; 2]) -> Result<[Self; 2], Error> {
        let order = order(&trees);
        let compiler = Compiler::new(&order, NODE_LIMIT)?;
        let (left, right) = (compiler.compile(trees[0])?, compiler.compile(trees[1])?);
        Ok([compiler.apply(&left, &right, and_not)?, compiler.apply(&right, &left, and_not)?]
            .map(|bdd| Self::of(bdd, order.clone())))
    }

    fn of(bdd: Bdd, order: Vec<Var>) -> Self {
        let nodes = bdd.to_nodes().into_iter().map(|node| Node {
            level: node.var.to_index() as u32,
            low: node.low_link.to_index() as u32,
            high: node.high_link.to_index() as u32,
        });
        Self { order, nodes: nodes.collect() }
    }
}

impl Tree {
    /// Whether both trees have the same value at every point. They need not have as many variables.
    ///
    /// # Errors
    /// If a decision diagram is past a limit.
    pub fn is_equivalent(&self, other: &Self) -> Result<bool, Error> {
        let compiler = Compiler::new(&order(&[self, other]), NODE_LIMIT)?;
        Ok(compiler.compile(self)? == compiler.compile(other)?)
    }
}

/// An order of the events of `trees` that keeps those of one branch together.
pub(crate) fn order(trees: &[&Tree]) -> Vec<Var> {
    // A list of terms says less of what belongs together than gates do.
    let trees = trees.iter().sorted_by_cached_key(|tree| tree.as_formula().is_some());
    let literals = trees.flat_map(|tree| tree.depth_first()).filter_map(Input::as_literal);
    literals.map(|literal| literal.var).unique().collect()
}

struct Compiler {
    variables: BddVariableSet,
    levels: FxHashMap<Var, usize>,
    limit: usize,
}

impl Compiler {
    fn new(order: &[Var], limit: usize) -> Result<Self, Error> {
        if order.len() > EVENT_LIMIT {
            return Err(Error::TooManyEvents);
        }
        Ok(Self {
            limit,
            variables: BddVariableSet::new_anonymous(order.len() as u16),
            levels: order.iter().copied().zip(0..).collect(),
        })
    }

    fn compile(&self, tree: &Tree) -> Result<Bdd, Error> {
        let mut readers = vec![0_usize; tree.gates().len()];
        readers[tree.top()] = 1;
        for (place, gate) in tree.gates().iter().enumerate().rev() {
            for input in &gate.inputs {
                if let (&Input::Gate(other), 1..) = (input, readers[place]) {
                    readers[other] += 1;
                }
            }
        }
        let (mut done, mut held) = (vec![None::<Bdd>; tree.gates().len()], 0);
        for (place, gate) in tree.gates().iter().enumerate() {
            if readers[place] == 0 {
                continue;
            }
            let operand = |&input: &Input| match input {
                Input::Literal(Literal { var, negated }) => {
                    self.variables.mk_literal(BddVariable::from_index(self.levels[&var]), !negated)
                }
                Input::Gate(other) => {
                    readers[other] -= 1;
                    let kept = done[other].take().expect("it is kept for its last reader");
                    match readers[other] {
                        0 => held -= kept.size(),
                        _ => done[other] = Some(kept.clone()),
                    }
                    kept
                }
            };
            let result = self.combine(gate, gate.inputs.iter().map(operand).collect())?;
            held += result.size();
            if held > 4 * self.limit {
                return Err(Error::TooManyNodes(self.limit));
            }
            done[place] = Some(result);
        }
        Ok(done.pop().flatten().expect("the top gate is last"))
    }

    fn combine(&self, gate: &Gate, mut operands: Vec<Bdd>) -> Result<Bdd, Error> {
        let constant =
            |value| if value { self.variables.mk_true() } else { self.variables.mk_false() };
        if !(1..=operands.len()).contains(&gate.threshold) {
            return Ok(constant(gate.threshold == 0));
        }
        // The deepest come first, so that each step builds on top of the last.
        operands.sort_by_key(|operand| std::cmp::Reverse(operand.var_of(operand.root_pointer())));
        if gate.is_or() || gate.is_and() {
            let join = |left: Result<Bdd, Error>, right: Result<Bdd, Error>| match gate.is_or() {
                true => self.apply(&left?, &right?, or),
                false => self.apply(&left?, &right?, and),
            };
            return operands.into_iter().map(Ok).tree_reduce(join).expect("there is an operand");
        }
        let mut at_least = Vec::from_iter((0..=gate.threshold).map(|count| constant(count == 0)));
        for (place, operand) in operands.iter().enumerate() {
            let fewest = (gate.threshold + place + 1).saturating_sub(operands.len()).max(1);
            for count in (fewest..=gate.threshold.min(place + 1)).rev() {
                let with = self.apply(operand, &at_least[count - 1], and)?;
                at_least[count] = self.apply(&at_least[count], &with, or)?;
            }
            if at_least.iter().map(Bdd::size).sum::<usize>() > self.limit {
                return Err(Error::TooManyNodes(self.limit));
            }
        }
        Ok(at_least.swap_remove(gate.threshold))
    }

    fn apply(
        &self,
        left: &Bdd,
        right: &Bdd,
        operator: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> Result<Bdd, Error> {
        Bdd::binary_op_with_limit(self.limit, left, right, operator)
            .ok_or(Error::TooManyNodes(self.limit))
    }
}
