use indexmap::IndexSet;
use mdnf_core::BitColumn;

/// The cells of one column, as a reader hands them over.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Zeros and ones, with none missing.
    Bits(BitColumn),
    /// Numbers. NaN is a missing value.
    Numbers(Vec<f64>),
    /// Numbers that are zero except in these rows, which must increase. NaN is a missing value.
    Sparse(Vec<(usize, f64)>),
    /// Words. If each is a [`flag`], the column is one of flags that remembers their spelling.
    Categories(Categories),
}

/// How a column of flags writes 0 and 1, such as `["no", "yes"]`.
pub type Spelling = [String; 2];

/// The value of `0`, `1`, `no`, `yes`, `false` or `true`, in any case.
pub fn flag(text: &str) -> Option<bool> {
    let spells = |words: [&str; 3]| words.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_one = spells(["1", "yes", "true"]);
    (is_one || spells(["0", "no", "false"])).then_some(is_one)
}

/// A column of words, each stored once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Categories {
    values: IndexSet<String>,
    codes: Vec<u32>,
}

impl Categories {
    /// The code of a missing cell.
    pub const MISSING: u32 = u32::MAX;

    /// The column whose cells are `values[code]`. A code past the end of `values` is a missing
    /// cell. Values may repeat or go unused.
    pub fn from_codes(values: impl IntoIterator<Item: AsRef<str>>, codes: &[u32]) -> Self {
        let mut column = Self::default();
        column.extend_coded(values, codes);
        column
    }

    /// Adds a row. `None` is a missing cell.
    pub fn push(&mut self, cell: Option<&str>) {
        let code = cell.map_or(Self::MISSING, |value| self.code_of(value));
        self.codes.push(code);
    }

    /// Adds the rows of `batch`.
    pub fn append(&mut self, batch: &Self) {
        self.extend_coded(&batch.values, &batch.codes);
    }

    /// The values, in the order of their codes.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.values.iter().map(String::as_str)
    }

    /// The code of each row.
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    fn extend_coded(&mut self, values: impl IntoIterator<Item: AsRef<str>>, codes: &[u32]) {
        let own: Vec<u32> = values.into_iter().map(|value| self.code_of(value.as_ref())).collect();
        let recode = |&code| own.get(code as usize).copied().unwrap_or(Self::MISSING);
        self.codes.extend(codes.iter().map(recode));
    }

    fn code_of(&mut self, value: &str) -> u32 {
        let known = self.values.get_index_of(value);
        known.unwrap_or_else(|| self.values.insert_full(value.into()).0) as u32
    }
}

impl<'a> FromIterator<Option<&'a str>> for Categories {
    fn from_iter<I: IntoIterator<Item = Option<&'a str>>>(cells: I) -> Self {
        let mut column = Self::default();
        cells.into_iter().for_each(|cell| column.push(cell));
        column
    }
}

impl Column {
    /// Whether this can be a column of `rows` rows.
    pub(crate) fn has_rows(&self, rows: usize) -> bool {
        match self {
            Self::Bits(bits) => bits.rows() == rows,
            Self::Numbers(numbers) => numbers.len() == rows,
            Self::Sparse(cells) => {
                cells.iter().map(|cell| cell.0).chain([rows]).is_sorted_by(|a, b| a < b)
            }
            Self::Categories(words) => words.codes.len() == rows,
        }
    }

    /// The column with each number as a word.
    pub(crate) fn into_words(self, rows: usize) -> Categories {
        let numbers = match self {
            Self::Categories(words) => return words,
            Self::Numbers(numbers) => numbers,
            Self::Bits(bits) => bits.iter().map(f64::from).collect(),
            Self::Sparse(cells) => {
                let mut numbers = vec![0.0; rows];
                cells.into_iter().for_each(|(row, number)| numbers[row] = number);
                numbers
            }
        };
        let mut distinct = IndexSet::new();
        let code = |number: f64| {
            if number.is_nan() {
                Categories::MISSING
            } else {
                distinct.insert_full(number.to_bits()).0 as u32
            }
        };
        let codes: Vec<u32> = numbers.into_iter().map(code).collect();
        Categories::from_codes(
            distinct.into_iter().map(|bits| f64::from_bits(bits).to_string()),
            &codes,
        )
    }

    /// The column as bits, if it holds only zeros and ones.
    pub(crate) fn into_bits(self, rows: usize) -> Result<BitColumn, Self> {
        let is_bit = |number: f64| number == 0.0 || number == 1.0;
        match self {
            Self::Bits(bits) => Ok(bits),
            Self::Numbers(numbers) if numbers.iter().copied().all(is_bit) => {
                Ok(numbers.iter().map(|&number| number == 1.0).collect())
            }
            Self::Sparse(cells) if cells.iter().all(|cell| is_bit(cell.1)) => {
                let mut bits = BitColumn::zeros(rows);
                cells.iter().for_each(|&(row, number)| bits.set(row, number == 1.0));
                Ok(bits)
            }
            other => Err(other),
        }
    }
}
