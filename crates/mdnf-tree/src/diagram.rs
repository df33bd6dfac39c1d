//! The binary decision diagram of a tree (Bryant, 1986). Only this module knows the library that builds it.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};

use biodivine_lib_bdd::op_function::{and, and_not, or};
use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet};
use mdnf_core::{Diagram, Literal, Node};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::order::Order;
use crate::{Error, Gate, Input, Tree};

/// The most nodes in a decision diagram.
pub const NODE_LIMIT: usize = 1 << 22;
/// The most events in a decision diagram.
pub const EVENT_LIMIT: usize = 1 << 15;
/// The steps towards a diagram may be this many times the most nodes. A node takes about four.
const STEPS: usize = 24;

/// What the diagrams are for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// One for each tree.
    Function,
    /// For two trees: where only the first holds, and where only the second does.
    Differences,
    /// One for each tree that is no formula. Each sign of a variable has a level, and the two are neighbours.
    CutSets,
}

/// What each level tests, from the root down, and the diagrams.
pub(crate) fn compile(
    trees: &[&Tree],
    purpose: Purpose,
    limit: usize,
) -> Result<(Vec<Literal>, Vec<Diagram>), Error> {
    // The orders race. The winner is the one of less work, so timing decides only when the other gives up.
    let least_work = &AtomicUsize::new(STEPS * limit);
    let attempt = |order: Order| {
        let used = FxHashSet::from_iter(trees.iter().flat_map(|tree| tree.literals()));
        let literals = order
            .of(trees)
            .into_iter()
            .flat_map(|var| [false, true].map(|negated| Literal { var, negated }));
        let literals = Vec::from_iter(literals.filter(|at| {
            if purpose == Purpose::CutSets { used.contains(at) } else { !at.negated }
        }));
        let trees = Vec::from_iter(
            trees.iter().filter(|tree| purpose != Purpose::CutSets || tree.as_formula().is_none()),
        );
        if trees.is_empty() {
            return Ok((0, literals, Vec::new()));
        }
        let mut compiler = Compiler::new(&literals, limit, least_work)?;
        let mut done: Vec<_> =
            trees.into_iter().map(|tree| compiler.compile(tree)).collect::<Result<_, _>>()?;
        if purpose == Purpose::Differences {
            done = vec![
                compiler.apply(&done[0], &done[1], and_not)?,
                compiler.apply(&done[1], &done[0], and_not)?,
            ];
        }
        least_work.fetch_min(compiler.work, Ordering::Relaxed);
        Ok((compiler.work, literals, done))
    };
    let (first, second) =
        rayon::join(|| attempt(Order::LightFirst), || attempt(Order::SharedFirst));
    let work =
        |result: &Result<(usize, _, _), Error>| result.as_ref().map_or(usize::MAX, |found| found.0);
    let (_, literals, done) = if work(&first) <= work(&second) { first } else { second }?;
    let flatten = |bdd: Bdd| {
        let nodes = bdd.to_nodes().into_iter().map(|node| Node {
            level: node.var.to_index() as u32,
            low: node.low_link.to_index() as u32,
            high: node.high_link.to_index() as u32,
        });
        Diagram { nodes: nodes.collect() }
    };
    Ok((literals, done.into_iter().map(flatten).collect()))
}

impl Tree {
    /// Whether both trees have the same value at every point. They need not have as many variables.
    ///
    /// # Errors
    /// If a decision diagram is past a limit.
    pub fn is_equivalent(&self, other: &Self) -> Result<bool, Error> {
        Ok(compile(&[self, other], Purpose::Differences, NODE_LIMIT)?
            .1
            .iter()
            .all(|diagram| diagram.nodes.len() == 1))
    }
}

struct Compiler<'a> {
    variables: BddVariableSet,
    levels: FxHashMap<Literal, usize>,
    limit: usize,
    /// The steps so far, and the most that are of any use.
    work: usize,
    most_work: &'a AtomicUsize,
}

impl<'a> Compiler<'a> {
    fn new(literals: &[Literal], limit: usize, most_work: &'a AtomicUsize) -> Result<Self, Error> {
        if literals.len() > EVENT_LIMIT {
            return Err(Error::TooManyEvents);
        }
        let (variables, levels) = (
            BddVariableSet::new_anonymous(literals.len() as u16),
            literals.iter().copied().zip(0..).collect(),
        );
        Ok(Self { variables, levels, limit, work: 0, most_work })
    }

    fn compile(&mut self, tree: &Tree) -> Result<Bdd, Error> {
        let mut readers = vec![0_usize; tree.gates().len()];
        readers[tree.top()] = 1;
        for (place, gate) in tree.gates().iter().enumerate().rev() {
            let is_used = usize::from(readers[place] > 0);
            gate.inputs
                .iter()
                .filter_map(|input| input.as_gate())
                .for_each(|other| readers[other] += is_used);
        }
        let mut done = vec![None::<Bdd>; tree.gates().len()];
        for (place, gate) in tree.gates().iter().enumerate() {
            if readers[place] == 0 {
                continue;
            }
            let operand = |&input: &Input| match input {
                Input::Literal(literal) => {
                    let (own, plain) = (self.levels.get(&literal), Literal::from(literal.var));
                    let level = own.unwrap_or_else(|| &self.levels[&plain]);
                    self.variables.mk_literal(BddVariable::from_index(*level), own.is_some())
                }
                Input::Gate(other) => {
                    readers[other] -= 1;
                    if readers[other] == 0 { done[other].take() } else { done[other].clone() }
                        .expect("it is kept for its last reader")
                }
            };
            let operands = gate.inputs.iter().map(operand).collect();
            done[place] = Some(self.combine(gate, operands)?);
        }
        Ok(done.pop().flatten().expect("the top gate is last"))
    }

    fn combine(&mut self, gate: &Gate, mut operands: Vec<Bdd>) -> Result<Bdd, Error> {
        let constants = [self.variables.mk_false(), self.variables.mk_true()];
        if !(1..=operands.len()).contains(&gate.threshold) {
            return Ok(constants[usize::from(gate.threshold == 0)].clone());
        }
        // The deepest come first, so that each step builds on top of the last.
        operands.sort_by_key(|operand| Reverse(operand.var_of(operand.root_pointer())));
        if gate.is_or() || gate.is_and() {
            // Each step copies its operands, so the smallest are joined first.
            let mut queue = BTreeMap::from_iter(
                operands.into_iter().zip(0..).map(|(bdd, place)| ((bdd.size(), place), bdd)),
            );
            loop {
                let ((_, place), first) = queue.pop_first().expect("there is an operand");
                let Some((_, second)) = queue.pop_first() else { return Ok(first) };
                let both = if gate.is_or() {
                    self.apply(&first, &second, or)
                } else {
                    self.apply(&first, &second, and)
                }?;
                queue.insert((both.size(), place), both);
            }
        }
        let mut at_least = Vec::from_iter(
            (0..=gate.threshold).map(|count| constants[usize::from(count == 0)].clone()),
        );
        for (place, operand) in operands.iter().enumerate() {
            let fewest = (gate.threshold + place + 1).saturating_sub(operands.len()).max(1);
            for count in (fewest..=gate.threshold.min(place + 1)).rev() {
                let with = self.apply(operand, &at_least[count - 1], and)?;
                at_least[count] = self.apply(&at_least[count], &with, or)?;
            }
        }
        Ok(at_least.swap_remove(gate.threshold))
    }

    fn apply(
        &mut self,
        left: &Bdd,
        right: &Bdd,
        operator: impl Fn(Option<bool>, Option<bool>) -> Option<bool>,
    ) -> Result<Bdd, Error> {
        // The operator is called at every step, and can end the walk by calling all that is left false.
        let work = Cell::new(self.work);
        let is_spent = || work.get() > self.most_work.load(Ordering::Relaxed);
        let counted = |left, right| {
            work.set(work.get() + 1);
            if is_spent() { Some(false) } else { operator(left, right) }
        };
        let result =
            Bdd::binary_op_with_limit(self.limit, left, right, counted).filter(|_| !is_spent());
        self.work = work.get();
        result.ok_or(Error::TooManyNodes(self.limit))
    }
}
