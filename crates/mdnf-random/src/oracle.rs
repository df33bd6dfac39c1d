use std::collections::BTreeMap;
use std::ops::Range;

use mdnf_core::{BitColumn, Columns, Dnf, Oracle, Sample, SignedDnf, Var};
use mdnf_tree::Tree;
use rayon::prelude::*;

use crate::Error;
use crate::coin::Coin;
use crate::stream::Stream;

/// Rows that share their generators. Changing it changes what every seed gives.
const BLOCK_ROWS: u64 = 16_384;
/// Blocks made at once by each thread, which bounds the memory beside the result.
const BLOCKS_PER_THREAD: usize = 8;

/// The example oracle EX(f, U_n), with optional input bias and label noise.
///
/// A seed fixes one endless sequence of examples, however it is cut into draws and whatever the
/// number of threads. Noise flips labels of the same inputs.
#[derive(Clone, Debug)]
pub struct ExampleOracle {
    target: Target,
    seed: u64,
    input: Coin,
    /// The variables that have a bias of their own.
    own_inputs: BTreeMap<Var, Coin>,
    flip: Coin,
    drawn: u64,
}

#[derive(Clone, Debug)]
enum Target {
    /// This spares each block a conversion.
    Monotone(Dnf),
    Signed(SignedDnf),
    Tree(Tree),
}

impl ExampleOracle {
    /// Uniform inputs, labelled by `target`.
    pub fn new(target: impl Into<SignedDnf>, seed: u64) -> Self {
        let target = target.into();
        Self::of(target.to_monotone().map_or(Target::Signed(target), Target::Monotone), seed)
    }

    /// Uniform inputs, labelled by the top event of `tree`.
    pub fn of_tree(tree: Tree, seed: u64) -> Self {
        tree.as_formula()
            .map_or_else(|| Self::of(Target::Tree(tree), seed), |formula| Self::new(formula, seed))
    }

    fn of(target: Target, seed: u64) -> Self {
        Self {
            target,
            seed,
            input: Coin::FAIR,
            own_inputs: BTreeMap::new(),
            flip: Coin::NEVER,
            drawn: 0,
        }
    }

    /// Makes each of these variables 1 with its own probability, whatever the bias of the others.
    ///
    /// # Errors
    /// If one is not a probability.
    pub fn with_probabilities(
        self,
        probabilities: impl IntoIterator<Item = (Var, f64)>,
    ) -> Result<Self, Error> {
        let coins =
            probabilities.into_iter().map(|(var, chance)| Ok((var, Coin::new("bias", chance)?)));
        Ok(Self { own_inputs: coins.collect::<Result<_, Error>>()?, ..self })
    }

    /// Makes each variable 1 with probability `bias`.
    ///
    /// # Errors
    /// If `bias` is not a probability.
    pub fn with_bias(self, bias: f64) -> Result<Self, Error> {
        Ok(Self { input: Coin::new("bias", bias)?, ..self })
    }

    /// Flips each label with probability `noise`.
    ///
    /// # Errors
    /// If `noise` is not a probability.
    pub fn with_noise(self, noise: f64) -> Result<Self, Error> {
        Ok(Self { flip: Coin::new("noise", noise)?, ..self })
    }

    /// How many examples have been drawn.
    pub fn drawn(&self) -> u64 {
        self.drawn
    }

    /// The examples of `block` whose places in the sequence lie in `wanted`.
    fn block(&self, block: u64, wanted: &Range<u64>) -> (Columns, BitColumn) {
        let origin = block * BLOCK_ROWS;
        let skipped = wanted.start.saturating_sub(origin) as usize;
        let rows = (wanted.end - origin).min(BLOCK_ROWS) as usize;
        let mut inputs = Columns::zeros(self.vars(), rows);
        for var in Var::all(self.vars()) {
            let mut rng = Stream::Inputs { block, var: var.index() }.generator(self.seed);
            let coin = self.own_inputs.get(&var).unwrap_or(&self.input);
            inputs.edit(var, |words| words.fill_with(|| coin.toss(&mut rng)));
        }
        let mut labels = match &self.target {
            Target::Monotone(formula) => formula.evaluate_all(&inputs),
            Target::Signed(formula) => formula.evaluate_all(&inputs),
            Target::Tree(tree) => tree.evaluate_all(&inputs),
        };
        let mut rng = Stream::Noise { block }.generator(self.seed);
        labels.edit(|words| words.iter_mut().for_each(|word| *word ^= self.flip.toss(&mut rng)));
        match skipped {
            0 => (inputs, labels),
            _ => (inputs.slice(skipped..rows), labels.slice(skipped..rows)),
        }
    }
}

impl Oracle for ExampleOracle {
    fn vars(&self) -> usize {
        match &self.target {
            Target::Monotone(formula) => formula.vars(),
            Target::Signed(formula) => formula.vars(),
            Target::Tree(tree) => tree.vars(),
        }
    }

    fn draw(&mut self, rows: usize) -> Sample {
        let wanted = self.drawn..self.drawn + rows as u64;
        let blocks = Vec::from_iter(wanted.start / BLOCK_ROWS..wanted.end.div_ceil(BLOCK_ROWS));
        let (mut inputs, mut labels) = (Columns::zeros(self.vars(), rows), BitColumn::zeros(rows));
        let mut filled = 0;
        for group in blocks.chunks(BLOCKS_PER_THREAD * rayon::current_num_threads()) {
            let parts: Vec<_> = group.par_iter().map(|&block| self.block(block, &wanted)).collect();
            for (part_inputs, part_labels) in parts {
                inputs.paste(filled, &part_inputs);
                labels.paste(filled, &part_labels);
                filled += part_labels.rows();
            }
        }
        self.drawn = wanted.end;
        Sample::new(inputs, labels).expect("each row has a label")
    }
}
