use mdnf_core::Var;

use crate::Error;

/// The functions that coefficients are taken against: products of one factor for each variable.
#[derive(Clone, Debug)]
pub(crate) enum Basis {
    /// The factor is 1 − 2x.
    Uniform,
    /// The factor is (p − x) / √(p (1 − p)), which at p = ½ is the uniform one.
    Biased(Vec<f64>),
}

impl Basis {
    pub(crate) fn biased(biases: Vec<f64>, vars: usize) -> Result<Self, Error> {
        if biases.len() != vars {
            return Err(Error::OtherVars { found: biases.len(), expected: vars });
        }
        match biases.iter().find(|bias| !(0.0..=1.0).contains(*bias)) {
            Some(&found) => Err(Error::OutOfRange { name: "a bias", found, range: "from 0 to 1" }),
            None => Ok(Self::Biased(biases)),
        }
    }

    pub(crate) fn biases(&self) -> Option<&[f64]> {
        match self {
            Self::Uniform => None,
            Self::Biased(biases) => Some(biases),
        }
    }

    /// The factor of `var` as `(offset, slope)`: it is offset + slope · x.
    pub(crate) fn factor(&self, var: Var) -> (f64, f64) {
        match self.biases().map(|biases| biases[var.index()]) {
            None => (1.0, -2.0),
            Some(0.0 | 1.0) => (0.0, 0.0),
            Some(bias) => {
                let deviation = (bias * (1.0 - bias)).sqrt();
                (bias / deviation, -1.0 / deviation)
            }
        }
    }

    /// The sum of the function of `set` over examples, from their number at each setting of it.
    pub(crate) fn sum(&self, set: &[Var], cells: &[u64]) -> f64 {
        let Some((&last, rest)) = set.split_last() else {
            return cells[0] as f64;
        };
        let ((offset, slope), (zero, one)) = (self.factor(last), cells.split_at(cells.len() / 2));
        offset * self.sum(rest, zero) + (offset + slope) * self.sum(rest, one)
    }

    /// The largest magnitude of the function of `set`.
    pub(crate) fn peak(&self, set: &[Var]) -> f64 {
        let factors = set.iter().map(|&var| self.factor(var));
        factors.map(|(offset, slope)| offset.max(-offset - slope)).product()
    }
}
