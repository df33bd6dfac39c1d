//! The file that `--parameters` names.

use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use mdnf::Sample;
use mdnf::io::open;
use mdnf::learn::paper::Parameters;
use serde_json::Value;

use crate::files::{blame, input_name};
use crate::text::counted;

/// The output of `mdnf check`.
pub struct ParameterFile {
    file: String,
    /// The variables of the formula that was checked. A file written by hand need not say.
    vars: Option<usize>,
    parameters: Parameters,
}

impl ParameterFile {
    /// Reads the file, which must be for `degree` if that is given.
    pub fn read(path: &Path, degree: Option<usize>) -> Result<Self> {
        const EXPECTED: &str = "expected the output of `mdnf check --json`";
        let file = input_name(path);
        let text = DecodeReaderBytes::new(open(path).map_err(blame(path))?);
        let object: Value = serde_json::from_reader(BufReader::new(text))
            .with_context(|| format!("{file}: {EXPECTED}"))?;
        let lacks = |key: &str, kind: &str| format!("{file}: {key:?} is not {kind}; {EXPECTED}");
        let number = |key| object[key].as_f64().with_context(|| lacks(key, "a number"));
        let count = |key| {
            let count = object[key].as_u64().and_then(|count| usize::try_from(count).ok());
            count.with_context(|| lacks(key, "a whole number"))
        };
        let set_size = count("degree")?;
        let degree = degree.unwrap_or(set_size);
        ensure!(degree == set_size, "{file}: its degree is {set_size}, but --degree is {degree}");
        let (alpha, upsilon) = (number("alpha")?, number("upsilon")?);
        let parameters = Parameters {
            set_size,
            alpha,
            upsilon,
            gamma: count("gamma")?,
            max_width: count("kappa")?,
        };
        parameters.validate().with_context(|| file.clone())?;
        let vars = object.get("vars").map(|_| count("vars")).transpose()?;
        Ok(Self { file, vars, parameters })
    }

    /// The parameters, if they were made for as many variables as `sample` has.
    pub fn for_table(&self, sample: &Sample) -> Result<Parameters> {
        let (file, vars) = (&self.file, self.vars.unwrap_or(sample.vars()));
        let found = counted(sample.vars(), "variable");
        ensure!(vars == sample.vars(), "it has {found}, but {file} was made for {vars}");
        Ok(self.parameters)
    }
}
