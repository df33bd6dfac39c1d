//! `mdnf._native`, the compiled part of the Python package. Its interface is `_native.pyi`.
//!
//! It moves arrays in and out of the `mdnf` crate, and knows nothing of pandas or scikit-learn.

mod cells;
mod formula;
mod fourier;
mod matrix;
mod memory;
mod model;
mod tree;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        cells::{Cells, Table},
        formula::Formula,
        fourier::{Counts, Fourier},
        model::Model,
        tree::Tree,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
