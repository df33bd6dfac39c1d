use std::collections::VecDeque;

use mdnf_core::{Literal, Var};
use mdnf_tree::{Builder, Input, Tree};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::Error;
use crate::stream::Stream;

/// The chance that a gate also reads something that another gate has read, and that it may be a vote.
const SHARING: f64 = 0.3;
const VOTING: f64 = 0.25;

/// Random fault trees, in which every event is read.
///
/// Gates are added from the bottom up. Each reads two or more of the oldest inputs that nothing reads yet,
/// and takes the threshold that keeps it most nearly balanced on uniform inputs.
#[derive(Clone, Copy, Debug)]
pub struct RandomTree {
    /// The number of events.
    pub vars: usize,
    /// The most inputs of a gate. The default is 4.
    pub width: usize,
    /// The most gates that read one event or gate. The default is 2.
    pub reads: usize,
    /// Whether each event is negated with probability 1/2.
    pub signed: bool,
}

impl RandomTree {
    /// The most events.
    pub const VAR_LIMIT: usize = 1 << 20;
    /// The most inputs of a gate.
    pub const WIDTH_LIMIT: usize = 64;

    /// Coherent trees over `vars` events.
    pub fn new(vars: usize) -> Self {
        Self { vars, width: 4, reads: 2, signed: false }
    }

    /// The tree that `seed` fixes.
    ///
    /// # Errors
    /// If a size is out of its range.
    pub fn draw(&self, seed: u64) -> Result<Tree, Error> {
        let ranges = [
            ("events", self.vars, 1, Self::VAR_LIMIT),
            ("inputs of a gate", self.width, 2, Self::WIDTH_LIMIT),
            ("reads", self.reads, 1, Self::VAR_LIMIT),
        ];
        if let Some((what, value, least, most)) =
            ranges.into_iter().find(|range| !(range.2..=range.3).contains(&range.1))
        {
            return Err(Error::TreeSize { what, value, least, most });
        }
        let (rng, signs) =
            (&mut Stream::Formula.generator(seed), &mut Stream::Signs.generator(seed));
        let event =
            |var| (Input::from(Literal { var, negated: self.signed && signs.random() }), 0.5);
        let mut events = Vec::from_iter(Var::all(self.vars).map(event));
        events.shuffle(rng);
        // Each input goes with its probability, as if all were independent.
        let (mut builder, mut unread, mut spare) =
            (Builder::new(self.vars), VecDeque::from(events), Vec::new());
        while unread.len() > 1 {
            let width = rng.random_range(2..=self.width);
            let shared = (width > 2 && !spare.is_empty() && rng.random_bool(SHARING))
                .then(|| spare.swap_remove(rng.random_range(0..spare.len())));
            let fresh = unread.drain(..unread.len().min(width - usize::from(shared.is_some())));
            let inputs = Vec::from_iter(fresh.map(|input| (input, self.reads)).chain(shared));
            spare.extend(
                inputs.iter().filter(|input| input.1 > 1).map(|&(input, reads)| (input, reads - 1)),
            );

            let mut at_least = vec![0.0; inputs.len() + 1];
            at_least[0] = 1.0;
            for &((_, chance), _) in &inputs {
                (1..at_least.len()).rev().for_each(|count| {
                    at_least[count] += chance * (at_least[count - 1] - at_least[count])
                });
            }
            let (may_vote, aim) = (rng.random_bool(VOTING), rng.random_range(0.4..0.6));
            let thresholds =
                (1..=inputs.len()).filter(|&count| may_vote || count == 1 || count == inputs.len());
            let distance = |count: &usize| f64::abs(at_least[*count] - aim);
            let threshold = thresholds
                .min_by(|a, b| distance(a).total_cmp(&distance(b)))
                .expect("a gate has inputs");
            unread.push_back((
                builder.at_least(threshold, inputs.iter().map(|input| input.0.0)),
                at_least[threshold],
            ));
        }
        Ok(builder.finish(unread[0].0).expect("the events are the tree's"))
    }
}
