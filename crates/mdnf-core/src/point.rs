use crate::{Var, ones};

/// A point of the Boolean cube {0,1}^n, one bit a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    words: Vec<u64>,
    vars: usize,
}

impl Point {
    /// The point where all `vars` variables are 0.
    pub fn zeros(vars: usize) -> Self {
        Self { words: vec![0; vars.div_ceil(64)], vars }
    }

    /// The number of variables (n).
    pub fn vars(&self) -> usize {
        self.vars
    }

    /// The value of `var`.
    ///
    /// # Panics
    /// If the point has no such variable.
    pub fn get(&self, var: Var) -> bool {
        let (word, bit) = self.locate(var);
        self.words[word] & bit != 0
    }

    /// Gives `var` a value.
    ///
    /// # Panics
    /// If the point has no such variable.
    pub fn set(&mut self, var: Var, value: bool) {
        let (word, bit) = self.locate(var);
        self.words[word] = self.words[word] & !bit | if value { bit } else { 0 };
    }

    /// The variables that are 1, in increasing order.
    pub fn ones(&self) -> impl Iterator<Item = Var> {
        ones(&self.words).map(Var::new)
    }

    fn locate(&self, var: Var) -> (usize, u64) {
        assert!(var.index() < self.vars, "{var} is not among {} variables", self.vars);
        (var.index() / 64, 1 << (var.index() % 64))
    }
}

impl FromIterator<bool> for Point {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let (words, vars) = crate::bit_column::pack(values);
        Self { words, vars }
    }
}
