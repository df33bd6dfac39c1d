//! One form for the result of every learner, with what each has to say about it.

use mdnf::learn::paper::{self, Accuracy, Bias, Parameters, Shortfall, find_bias};
use mdnf::learn::{CalibratedRun, NearFit, Trust};
use mdnf::table::{Encoding, Note};
use mdnf::{CrossValidation, Dnf, Ending, Fit, Fitted, Learned, Model, named_model};
use serde_json::{Value, json};

use crate::text::{counted, names_in, percent};

/// What any learner found.
pub struct Found {
    pub model: Model,
    /// Whether neither the user nor the labels said which class is positive.
    pub chose_class: bool,
    pub column_notes: Vec<Note>,
    pub cross_validation: Option<CrossValidation>,
    pub fit: Fit,
    /// `None` if the formula errs and the learner does not know why.
    pub ending: Option<Ending>,
    /// Only the default learner holds examples out.
    pub trust: Option<Trust>,
    pub near_fit: Option<NearFit>,
    pub weighted_error: Option<f64>,
    /// Whether negations were forbidden.
    pub is_monotone: bool,
    /// The learner's name and its own figures, for `--json`.
    pub details: Value,
    pub note: Option<String>,
    pub warnings: Vec<String>,
}

impl Found {
    /// What the model's parts are called, and their conditions.
    pub fn nouns(&self) -> [&'static str; 2] {
        if self.model.gates.is_some() { ["gate", "input"] } else { ["term", "literal"] }
    }

    fn measured(formula: Dnf, encoding: &Encoding) -> Self {
        let fit = Fit::measure(&formula, encoding.sample());
        let ending = (fit.error() == 0.0).then(|| match formula.as_constant() {
            Some(_) => Ending::OneLabel,
            None => Ending::Fitted,
        });
        let formula = formula.into();
        Self {
            model: named_model(encoding, &formula, &fit),
            chose_class: false,
            column_notes: encoding.notes().into(),
            cross_validation: None,
            fit,
            ending,
            trust: None,
            near_fit: None,
            weighted_error: None,
            is_monotone: true,
            details: Value::Null,
            note: None,
            warnings: Vec::new(),
        }
    }
}

pub(super) fn auto<Formula>(
    fitted: Fitted<Formula>,
    is_monotone: bool,
    cross_validation: Option<CrossValidation>,
) -> Found {
    let Fitted { model, learned, chose_class, notes, .. } = fitted;
    let note = learned.suggests_tree().then(|| "these terms come in families and many are weak, as the cut sets of a fault tree are; try --tree".into());
    let Learned { fit, ending, trust, near_fit, weighted_error, .. } = learned;
    let is_cut_short = cross_validation
        .iter()
        .flat_map(|run| &run.folds)
        .any(|fold| fold.ending == Ending::CutShort);
    let warning = "the cross-validation was cut short, so its accuracy may be too low";
    Found {
        model,
        chose_class,
        column_notes: notes,
        cross_validation,
        fit,
        ending: Some(ending),
        trust: Some(trust),
        near_fit,
        weighted_error,
        is_monotone,
        details: json!({"name": "auto"}),
        note,
        warnings: Vec::from_iter(is_cut_short.then(|| warning.into())),
    }
}

pub(super) fn calibrated(run: CalibratedRun, degree: usize, encoding: &Encoding) -> Found {
    let details = json!({
        "name": "calibrated",
        "guaranteed": false,
        "degree": degree,
        "rounds": run.rounds,
        "hyperedges": run.hyperedges,
        "candidates": run.candidates,
    });
    let note = Some("the calibrated algorithm carries no guarantee".into());
    let misfit =
        "the formula does not fit every example; try another --degree, or --algorithm auto";
    let warnings = Vec::from_iter((!run.fits).then(|| misfit.into()));
    Found { details, note, warnings, ..Found::measured(run.formula, encoding) }
}

pub(super) fn paper(
    run: paper::Run,
    parameters: Parameters,
    guesses: Option<usize>,
    accuracy: Accuracy,
    encoding: &Encoding,
) -> Found {
    let found = Found::measured(run.formula, encoding);
    let (epsilon, delta) = (accuracy.epsilon(), accuracy.delta());
    let mut warnings = Vec::new();
    if let Some(Shortfall { needed, available }) = run.shortfall {
        let available = counted(available, "example");
        warnings
            .push(format!("too short for the guarantee: it has {available} and needs {needed}"));
    }
    if let Some(Bias { set, share }) = find_bias(encoding.sample()) {
        let names = names_in(&set, &encoding.names());
        let event = match &names[..] {
            [first, second] => format!("{first:?} and {second:?} differ"),
            _ => format!("{:?} is 1", names[0]),
        };
        let share = percent(share);
        warnings.push(format!(
            "the guarantee needs uniform inputs, but {event} in {share} of the examples"
        ));
    }
    if found.fit.error() > epsilon {
        warnings.push(format!(
            "the error on this table is above epsilon = {epsilon}: the parameters may not hold \
             for its formula; try --algorithm auto"
        ));
    }
    let premise = match guesses {
        Some(_) => "the rows are independent and uniform",
        None => "the rows are independent and uniform, and the parameters hold",
    };
    let note = warnings.is_empty().then(|| {
        format!("if {premise}, the error is at most {epsilon} but for a chance of {delta}")
    });
    let details = json!({
        "name": "paper",
        "guaranteed": warnings.is_empty(),
        "degree": parameters.set_size,
        "alpha": parameters.alpha,
        "upsilon": parameters.upsilon,
        "gamma": parameters.gamma,
        "kappa": parameters.max_width,
        "guesses": guesses,
        "hyperedges": run.hypergraph.edge_count(),
        "candidates": run.candidates,
        "examples_needed": run.shortfall.map(|shortfall| shortfall.needed),
    });
    Found { details, note, warnings, ..found }
}
