//! Gates and events in any order, which refer to each other by name, and the tree that they make.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use mdnf_table::NamedTree;
use mdnf_tree::{Builder, Input, Literal, Var};
use rustc_hash::FxHashMap;

use super::escape::unescape;
use crate::error::excerpt;
use crate::{Error, ErrorKind};

/// A formula, by its place among the definitions.
pub(super) type Id = usize;

pub(super) enum Formula {
    /// With no operands it is a constant.
    AtLeast(usize, Vec<Id>),
    Not(Id),
    /// What the file must define, by `kind`. A basic event needs no definition.
    Reference {
        name: String,
        kind: Option<&'static str>,
        line: u64,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Definition {
    Gate(Id),
    /// A constant that gates may read.
    House(Id),
    Event(Likelihood),
}

#[derive(Clone, Copy)]
pub(super) enum Likelihood {
    Unknown,
    Probability(f64),
    Rate(f64),
}

#[derive(Default)]
pub(super) struct Definitions {
    formulas: Vec<Formula>,
    /// In the order of the file, by their unescaped names.
    named: IndexMap<String, Definition>,
}

impl Definitions {
    pub(super) fn add(&mut self, formula: Formula) -> Id {
        self.formulas.push(match formula {
            Formula::Reference { name, kind, line } => {
                Formula::Reference { name: unescape(&name), kind, line }
            }
            other => other,
        });
        self.formulas.len() - 1
    }

    pub(super) fn define(&mut self, name: &str, definition: Definition) -> Result<(), ErrorKind> {
        if name.contains(char::REPLACEMENT_CHARACTER) {
            let found = format!("the name {:?}", excerpt(name));
            return Err(ErrorKind::BadTreePart {
                found,
                expected: "the file to be saved as UTF-8",
            });
        }
        let (found, expected) = match definition {
            Definition::Event(Likelihood::Probability(value)) if !(0.0..=1.0).contains(&value) => {
                (value, "a probability from 0 to 1")
            }
            Definition::Event(Likelihood::Rate(value))
                if !(0.0..f64::INFINITY).contains(&value) =>
            {
                (value, "a failure rate of 0 or more")
            }
            _ => {
                return self
                    .named
                    .insert(unescape(name), definition)
                    .map_or(Ok(()), |_| Err(ErrorKind::DefinedTwice(excerpt(name))));
            }
        };
        Err(ErrorKind::BadTreePart { found: format!("{found} for {:?}", excerpt(name)), expected })
    }

    /// The tree under `top` or, if the file names none, under the one gate that nothing reads.
    pub(super) fn into_tree(mut self, top: Option<Id>) -> Result<NamedTree, Error> {
        let mut is_read = vec![false; self.named.len()];
        for formula in &self.formulas {
            let Formula::Reference { name, kind, line } = formula else { continue };
            match (self.named.get_index_of(name), kind) {
                (Some(place), _) => {
                    is_read.get_mut(place).into_iter().for_each(|is_read| *is_read = true)
                }
                (None, Some(kind)) => {
                    return Err(ErrorKind::Undefined { kind, name: excerpt(name) }.at(*line));
                }
                (None, None) => {
                    _ = self.named.insert(name.clone(), Definition::Event(Likelihood::Unknown))
                }
            }
        }
        let unread = self.named.iter().zip(is_read).filter(|((_, definition), is_read)| {
            matches!(definition, Definition::Gate(_)) && !is_read
        });
        let unread = Vec::from_iter(unread.map(|((name, _), _)| name.clone()).take(2));
        let top = match (top, &unread[..]) {
            (Some(top), _) => top,
            (None, [name]) => {
                self.formulas.push(Formula::Reference { name: name.clone(), kind: None, line: 0 });
                self.formulas.len() - 1
            }
            _ => return Err(ErrorKind::TopGates(unread.iter().map(excerpt).collect()).into()),
        };

        let (mut names, mut vars) = (Vec::new(), FxHashMap::default());
        let (mut probabilities, mut failure_rates) = (BTreeMap::new(), BTreeMap::new());
        for (name, definition) in &self.named {
            let (&Definition::Event(likelihood), var) = (definition, Var::new(names.len())) else {
                continue;
            };
            match likelihood {
                Likelihood::Unknown => None,
                Likelihood::Probability(value) => probabilities.insert(var, value),
                Likelihood::Rate(value) => failure_rates.insert(var, value),
            };
            vars.insert(name.as_str(), var);
            names.push(name.clone());
        }
        let mut builder = Builder::new(names.len());
        let (top, mut gate_names) = self.build(top, &vars, &mut builder)?;
        let (tree, origins) = builder.finish_with_origins(top)?;
        let gate_names =
            origins.iter().map(|origin| gate_names.remove(origin).unwrap_or_default()).collect();
        let named = NamedTree {
            tree,
            names: Some(names),
            gate_names: Some(gate_names),
            probabilities,
            failure_rates,
            linked: None,
        };
        Ok(NamedTree { gate_names: Some(named.distinct_gate_names()), ..named })
    }

    /// Builds `top` with its negations pushed down to the events. Also gives the names of what was built.
    fn build(
        &self,
        top: Id,
        vars: &FxHashMap<&str, Var>,
        builder: &mut Builder,
    ) -> Result<(Input, FxHashMap<Input, String>), Error> {
        // By formula, and then by whether it is negated. The stack is explicit, since chains of gates can be long.
        let (mut built, mut is_open) =
            (vec![[None; 2]; self.formulas.len()], vec![false; self.formulas.len()]);
        let (mut stack, mut names) = (vec![(top, false, false)], FxHashMap::default());
        while let Some((id, negated, is_ready)) = stack.pop() {
            let (operands, flips) = match &self.formulas[id] {
                Formula::AtLeast(_, operands) => (&operands[..], false),
                Formula::Not(operand) => (std::slice::from_ref(operand), true),
                Formula::Reference { name, .. } => match &self.named[name] {
                    Definition::Gate(body) | Definition::House(body) => {
                        (std::slice::from_ref(body), false)
                    }
                    Definition::Event(_) => (&[][..], false),
                },
            };
            if !is_ready {
                if built[id][usize::from(negated)].is_some() {
                    continue;
                }
                if let (Formula::Reference { name, line, .. }, &[body]) =
                    (&self.formulas[id], operands)
                    && is_open[body]
                {
                    return Err(ErrorKind::Cycle(excerpt(name)).at(*line));
                }
                is_open[id] = true;
                stack.push((id, negated, true));
                stack.extend(
                    operands.iter().rev().map(|&operand| (operand, negated != flips, false)),
                );
                continue;
            }
            let mut inputs = operands.iter().map(|&operand| {
                built[operand][usize::from(negated != flips)].expect("it came first")
            });
            let input = match &self.formulas[id] {
                &Formula::AtLeast(least, _) => builder.at_least(
                    if negated { (operands.len() + 1).saturating_sub(least) } else { least },
                    inputs,
                ),
                Formula::Not(_) => inputs.next().expect("it has an operand"),
                Formula::Reference { name, .. } => {
                    let input = inputs
                        .next()
                        .unwrap_or_else(|| Literal { var: vars[name.as_str()], negated }.into());
                    // A gate that only passes another on gives way to it, unless it is the top.
                    if id == top || !names.contains_key(&input) {
                        names.insert(
                            input,
                            if negated { format!("not {name}") } else { name.clone() },
                        );
                    }
                    input
                }
            };
            (built[id][usize::from(negated)], is_open[id]) = (Some(input), false);
        }
        Ok((built[top][0].expect("it was built last"), names))
    }
}
