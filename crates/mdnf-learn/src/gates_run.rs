//! A run of the search for gates.

use mdnf_core::BitColumn;
use mdnf_tree::Tree;

use crate::gates::{self, Circuit, Found};
use crate::run::{Run, Tested};
use crate::search::Context;
use crate::truth_table::TruthTable;
use crate::{Fit, Learned, Rates};

impl Run<'_> {
    pub(crate) fn learn_gates(&self, context: &mut Context) -> Learned<Tree> {
        let plan = self.plan(false, self.table.as_ref().is_some_and(TruthTable::is_monotone));
        let mut code_length = None;
        let ((found, predicted), taken_in) = self.take_in(
            &plan,
            context,
            |result: &(Found, BitColumn)| &result.1,
            |training, earlier, context| {
                let found = gates::search(
                    &plan.problem,
                    training,
                    earlier.map(|(found, _)| found.circuit),
                    context,
                );
                code_length.get_or_insert(found.cost);
                let holds = found.circuit.evaluate(self.sample.inputs(), self.language);
                let predicted = found
                    .one_label
                    .map_or(holds, |label| (0..self.sample.rows()).map(|_| label).collect());
                (found, predicted)
            },
        );

        let Found { circuit, support, mut weak, gate_price, one_label, .. } = found;
        let known = self.language.vars();
        let Circuit { tree, cuts } = circuit.with_cuts(circuit.used_cuts(known), known);
        let own = Fit::of_predictions(
            &circuit.evaluate(self.sample.inputs(), self.language),
            self.sample,
        );
        let rates =
            one_label.map_or_else(|| Rates::of_fit(&own), |label| Rates::on_one_side(&own, label));
        // Held-out rows could turn the order of two close rates.
        let rates = Rates { baseline: rates.baseline.min(rates.terms[0]), ..rates };
        let fit = Fit { terms: own.terms, ..Fit::of_predictions(&predicted, self.sample) };
        let tested = Tested {
            fit: &fit,
            predicted: &predicted,
            taken_in: &taken_in,
            is_limited: false,
            is_empty: tree.as_constant().is_some(),
            term_price: gate_price,
        };
        let (ending, trust) = self.judge(&plan, &tested, &mut weak, context.stopped);
        Learned {
            formula: tree,
            rates,
            fit,
            ending,
            trust,
            weak,
            support,
            sibling_share: 0.0,
            cuts,
            code_length: code_length.unwrap_or_default(),
            near_fit: None,
            weighted_error: self.weighted_error(&predicted),
        }
    }
}
