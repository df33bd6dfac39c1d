use itertools::Itertools;
use mdnf_core::{Literal, SignedDnf, Term, Var};

use crate::{Builder, Error};

/// A circuit of gates over literals. Gates may be shared, and only variables are negated.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree {
    vars: usize,
    // Never empty, and each gate comes after those that it reads.
    gates: Vec<Gate>,
}

/// Holds if at least `threshold` of its inputs do. With no inputs it is a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Gate {
    /// 1 for an OR, and the number of inputs for an AND.
    pub threshold: usize,
    /// One that is listed twice counts twice.
    pub inputs: Vec<Input>,
}

/// What a gate reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Input {
    /// A basic event, or its negation.
    Literal(Literal),
    /// An earlier gate, by its position.
    Gate(usize),
}

impl Tree {
    /// The tree whose top event is the last of `gates`. A [`Builder`] also simplifies them.
    ///
    /// # Errors
    /// If there is no gate, or one reads a later gate or a variable past `vars`.
    pub fn new(vars: usize, gates: Vec<Gate>) -> Result<Self, Error> {
        if vars > Var::LIMIT {
            return Err(Error::TooManyVars);
        }
        for (place, gate) in gates.iter().enumerate() {
            for &input in &gate.inputs {
                match input {
                    Input::Gate(other) if other >= place => return Err(Error::OutOfOrder(place)),
                    Input::Literal(Literal { var, .. }) if var.index() >= vars => {
                        return Err(Error::UnknownVar { var, vars });
                    }
                    _ => {}
                }
            }
        }
        if gates.is_empty() { Err(Error::NoGates) } else { Ok(Self { vars, gates }) }
    }

    /// The tree that is always `value`.
    pub fn constant(vars: usize, value: bool) -> Self {
        Self { vars, gates: vec![Gate::constant(value)] }
    }

    /// The number of variables, used or not.
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The gates. Each comes after those that it reads, and the last is the top event.
    pub fn gates(&self) -> &[Gate] {
        &self.gates
    }

    /// The position of the top gate.
    pub fn top(&self) -> usize {
        self.gates.len() - 1
    }

    /// The value, if the top gate has no inputs.
    pub fn as_constant(&self) -> Option<bool> {
        self.gates[self.top()].as_constant()
    }

    /// The inputs of all gates, in the order of the gates.
    pub fn inputs(&self) -> impl Iterator<Item = Input> + Clone {
        self.gates.iter().flat_map(|gate| gate.inputs.iter().copied())
    }

    /// The literals that gates read, in order, each once.
    pub fn literals(&self) -> Vec<Literal> {
        self.inputs().filter_map(Input::as_literal).sorted_unstable().dedup().collect()
    }

    /// The variables that gates read, in order.
    pub fn events(&self) -> Vec<Var> {
        self.literals().into_iter().map(|literal| literal.var).dedup().collect()
    }

    /// Whether no variable is negated.
    pub fn is_coherent(&self) -> bool {
        self.inputs().filter_map(Input::as_literal).all(|literal| !literal.negated)
    }

    /// The same gates over `vars` other variables.
    ///
    /// # Errors
    /// If `rename` gives a variable past `vars`.
    pub fn renamed(
        &self,
        vars: usize,
        mut rename: impl FnMut(Literal) -> Literal,
    ) -> Result<Self, Error> {
        let mut gates = self.gates.clone();
        for input in gates.iter_mut().flat_map(|gate| &mut gate.inputs) {
            if let Input::Literal(literal) = input {
                *literal = rename(*literal);
            }
        }
        Self::new(vars, gates)
    }

    /// The terms, if the tree is an OR of literals and of ANDs of literals, or less than that.
    pub fn as_formula(&self) -> Option<SignedDnf> {
        let term = |input: &Input| match *input {
            Input::Literal(literal) => Some(Term::from_iter([literal.code()])),
            Input::Gate(gate) => {
                let gate = Some(&self.gates[gate]).filter(|gate| gate.is_and())?;
                gate.inputs.iter().map(|input| Some(input.as_literal()?.code())).collect()
            }
        };
        let (top, whole) = (&self.gates[self.top()], [Input::Gate(self.top())]);
        let terms = if top.is_or() { &top.inputs[..] } else { &whole }.iter().map(term);
        SignedDnf::new(self.vars, terms.collect::<Option<_>>()?).ok()
    }

    /// The events that gates read, and the same tree over those alone.
    pub fn over_own_events(&self) -> (Vec<Var>, Self) {
        let events = self.events();
        let place = |literal: Literal| Literal {
            var: Var::new(events.partition_point(|&var| var < literal.var)),
            ..literal
        };
        let tree = self.renamed(events.len(), place).expect("each event has a place");
        (events, tree)
    }

    /// The literals that gates read, and the coherent tree that has a variable for each of those.
    pub fn over_own_literals(&self) -> (Vec<Literal>, Self) {
        let literals = self.literals();
        let place = |literal| Var::new(literals.partition_point(|&other| other < literal)).into();
        let tree = self.renamed(literals.len(), place).expect("each literal has a place");
        (literals, tree)
    }

    /// Each input once, as a depth-first walk from the top first meets it.
    pub fn depth_first(&self) -> Vec<Input> {
        let (mut order, mut stack) = (Vec::new(), vec![Input::Gate(self.top())]);
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(input) = stack.pop() {
            if seen.insert(input) {
                order.push(input);
                if let Input::Gate(gate) = input {
                    stack.extend(self.gates[gate].inputs.iter().rev());
                }
            }
        }
        order
    }
}

impl From<&SignedDnf> for Tree {
    fn from(formula: &SignedDnf) -> Self {
        let mut builder = Builder::new(formula.vars());
        let terms = formula.terms().iter();
        let terms = terms.map(|term| builder.and(Literal::of_term(term).map(Input::Literal)));
        let terms = terms.collect_vec();
        let top = builder.or(terms);
        builder.finish(top).expect("the terms are over the formula's variables")
    }
}

impl Gate {
    pub(crate) fn constant(value: bool) -> Self {
        Self { threshold: usize::from(!value), inputs: Vec::new() }
    }

    /// The value, if there are no inputs.
    pub fn as_constant(&self) -> Option<bool> {
        self.inputs.is_empty().then_some(self.threshold == 0)
    }

    /// Whether any one input makes it hold.
    pub fn is_or(&self) -> bool {
        self.threshold == 1
    }

    /// Whether it needs every input. A gate of one input is both an AND and an OR.
    pub fn is_and(&self) -> bool {
        self.threshold == self.inputs.len()
    }
}

impl Input {
    /// The position of the gate, unless this is a literal.
    pub fn as_gate(self) -> Option<usize> {
        match self {
            Self::Literal(_) => None,
            Self::Gate(gate) => Some(gate),
        }
    }

    /// The literal, unless this is a gate.
    pub fn as_literal(self) -> Option<Literal> {
        match self {
            Self::Literal(literal) => Some(literal),
            Self::Gate(_) => None,
        }
    }
}

impl From<Var> for Input {
    fn from(var: Var) -> Self {
        Self::Literal(var.into())
    }
}

impl From<Literal> for Input {
    fn from(literal: Literal) -> Self {
        Self::Literal(literal)
    }
}
