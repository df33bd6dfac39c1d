//! Arrow arrays as raw columns, for Parquet and for data frames.

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{
    Array, ArrayRef, ArrowPrimitiveType, PrimitiveArray, downcast_dictionary_array,
    downcast_integer_array,
};
use arrow_schema::{DataType, TimeUnit};
use mdnf_core::{BitColumn, with_room};
use mdnf_table::cell::{EXACT_LIMIT, Fault, Raw};
use mdnf_table::{Categories, Column};

/// Gathers the chunks of one Arrow column.
pub struct ArrowColumn {
    data_type: DataType,
    cells: Cells,
    /// The rows that are to come.
    rows: usize,
    /// The last chunk's dictionary, which the next often shares, and the code of each of its entries.
    dictionary: Option<(ArrayRef, Vec<u32>)>,
}

/// Each gives way to the next at the first cell that it cannot hold.
enum Cells {
    Bits(Vec<BitColumn>),
    Numbers(Vec<f64>),
    Words(Categories),
}

impl ArrowColumn {
    /// Starts a column of this type and about so many `rows`, unless it holds lists or the like. Text may come in dictionaries.
    pub fn new(data_type: &DataType, rows: usize) -> Option<Self> {
        let values =
            if let DataType::Dictionary(_, values) = data_type { values } else { data_type };
        let is_known = values.is_numeric()
            || values.is_temporal()
            || is_text(values)
            || matches!(values, DataType::Boolean | DataType::Null);
        let column = Self {
            data_type: data_type.clone(),
            cells: Cells::Bits(Vec::new()),
            rows,
            dictionary: None,
        };
        (is_known && !matches!(values, DataType::Interval(_))).then_some(column)
    }

    /// Adds the next rows.
    ///
    /// # Errors
    /// If they are bytes that are not UTF-8, or too many different words.
    ///
    /// # Panics
    /// If they are of a type that [`new`](Self::new) refuses.
    pub fn push(&mut self, array: &dyn Array) -> Result<(), Fault> {
        macro_rules! text {
            ($array:expr) => {
                self.words().extend($array.iter().map(|cell| cell.map(AsRef::<[u8]>::as_ref)))?
            };
        }
        match array.data_type() {
            DataType::Null => self.numbers().extend(std::iter::repeat_n(f64::NAN, array.len())),
            DataType::Boolean => {
                let bits = array.as_boolean();
                let bytes = Vec::from_iter(bits.values().iter().map(u8::from));
                self.push_numbers(
                    &PrimitiveArray::<UInt8Type>::new(bytes.into(), bits.nulls().cloned()),
                    f64::from,
                );
            }
            DataType::Float16 => self.push_numbers(array.as_primitive::<Float16Type>(), f64::from),
            DataType::Float32 => self.push_numbers(array.as_primitive::<Float32Type>(), f64::from),
            DataType::Float64 => self.push_numbers(array.as_primitive::<Float64Type>(), f64::from),
            DataType::Decimal32(..) => self.push_decimals::<Decimal32Type>(array),
            DataType::Decimal64(..) => self.push_decimals::<Decimal64Type>(array),
            DataType::Decimal128(..) => self.push_decimals::<Decimal128Type>(array),
            DataType::Decimal256(..) => self.push_decimals::<Decimal256Type>(array),
            DataType::Utf8 => text!(array.as_string::<i32>()),
            DataType::LargeUtf8 => text!(array.as_string::<i64>()),
            DataType::Utf8View => text!(array.as_string_view()),
            DataType::Binary => text!(array.as_binary::<i32>()),
            DataType::LargeBinary => text!(array.as_binary::<i64>()),
            DataType::BinaryView => text!(array.as_binary_view()),
            DataType::Dictionary(..) => self.push_dictionary(array)?,
            other if other.is_integer() => downcast_integer_array!(
                array => self.push_integers(array),
                _ => unreachable!("it holds integers"),
            ),
            other => {
                let (times, over) = seconds_in(other);
                // Splitting off the whole seconds keeps them exact.
                let seconds = |count: i64| {
                    (count / over) as f64 * times + (count % over) as f64 / over as f64
                };
                let array =
                    array.to_data().into_builder().data_type(match other.primitive_width() {
                        Some(4) => DataType::Int32,
                        _ => DataType::Int64,
                    });
                let counts = arrow_array::make_array(array.build().expect("times are counts"));
                match counts.as_primitive_opt::<Int32Type>() {
                    Some(counts) => self.push_numbers(counts, |count| seconds(count.into())),
                    None => self.push_numbers(counts.as_primitive::<Int64Type>(), seconds),
                }
            }
        }
        Ok(())
    }

    /// All the rows.
    pub fn finish(self) -> Raw {
        let column = match self.cells {
            Cells::Bits(chunks) => {
                let mut bits = BitColumn::zeros(chunks.iter().map(BitColumn::rows).sum());
                chunks.iter().fold(0, |start, chunk| {
                    bits.paste(start, chunk);
                    start + chunk.rows()
                });
                Column::Bits(bits)
            }
            Cells::Numbers(numbers) => Column::Numbers(numbers),
            Cells::Words(words) if is_text(&self.data_type) => return Raw::Strings(words),
            Cells::Words(words) => return Raw::Plain(Column::Categories(words)),
        };
        // The rows matter only to a sparse column.
        match self.data_type {
            DataType::Boolean => Raw::Booleans(column),
            DataType::Date32 | DataType::Date64 => Raw::Dates(column.into_numbers(0), false),
            DataType::Timestamp(_, zone) => Raw::Dates(column.into_numbers(0), zone.is_some()),
            DataType::Time32(_) | DataType::Time64(_) => Raw::Times(column.into_numbers(0)),
            _ => Raw::Plain(column),
        }
    }

    #[inline]
    fn push_numbers<T: ArrowPrimitiveType>(
        &mut self,
        array: &PrimitiveArray<T>,
        number: impl Fn(T::Native) -> f64,
    ) {
        let numbers = array.values().iter().map(|&value| number(value));
        let are_bits = |values: &[T::Native]| {
            values
                .iter()
                .fold(true, |all, &value| all & ((number(value) == 0.0) | (number(value) == 1.0)))
        };
        match &mut self.cells {
            Cells::Bits(chunks)
                if array.null_count() == 0 && array.values().chunks(256).all(are_bits) =>
            {
                let bytes = Vec::from_iter(numbers.map(|number| u8::from(number == 1.0)));
                chunks.push(BitColumn::from_bytes(&bytes).expect("each byte is 0 or 1"));
            }
            _ => {
                let own = self.numbers();
                let start = own.len();
                own.extend(numbers);
                let gaps = array.nulls().map(|nulls| !nulls.inner());
                gaps.iter()
                    .flat_map(|gaps| gaps.set_indices())
                    .for_each(|row| own[start + row] = f64::NAN);
            }
        }
    }

    fn push_integers<T: ArrowPrimitiveType<Native: Into<i128> + ToString>>(
        &mut self,
        array: &PrimitiveArray<T>,
    ) {
        let is_exact = |&value: &T::Native| {
            size_of_val(&value) < 8 || value.into().abs() < EXACT_LIMIT as i128
        };
        let are_exact = array.values().iter().fold(true, |all, value| all & is_exact(value))
            || array.iter().flatten().all(|value| is_exact(&value));
        if are_exact && !matches!(self.cells, Cells::Words(_)) {
            return self.push_numbers(array, |value| value.into() as i64 as f64);
        }
        let words = self.words();
        array.iter().for_each(|cell| words.push(cell.map(|value| value.to_string()).as_deref()));
    }

    /// By way of their digits, so that they equal the same numbers in a file.
    fn push_decimals<T: DecimalType>(&mut self, array: &dyn Array) {
        let array = array.as_primitive::<T>();
        let text = |value| T::format_decimal(value, T::MAX_PRECISION, array.scale());
        let number = |value| text(value).parse().unwrap_or(f64::NAN);
        let are_codes = array.scale() == 0
            && array.iter().flatten().any(|value| f64::abs(number(value)) >= EXACT_LIMIT);
        if are_codes || matches!(self.cells, Cells::Words(_)) {
            let words = self.words();
            array.iter().for_each(|cell| words.push(cell.map(text).as_deref()));
        } else {
            self.push_numbers(array, number);
        }
    }

    fn push_dictionary(&mut self, array: &dyn Array) -> Result<(), Fault> {
        let values = array.as_any_dictionary().values();
        let codes = match self
            .dictionary
            .take()
            .filter(|last| last.0.to_data().ptr_eq(&values.to_data()))
        {
            Some((_, codes)) => codes,
            None => {
                let mut entries =
                    Self::new(values.data_type(), values.len()).expect("the type was accepted");
                entries.push(values)?;
                let (entries, words) = (entries.finish().into_words(values.len()), self.words());
                let own = Vec::from_iter(entries.values().map(|word| words.code_of(word)));
                entries.codes().iter().map(|&code| code_at(&own, code as usize)).collect()
            }
        };
        let words = self.words();
        downcast_dictionary_array!(
            array => words.extend_codes(array.keys_iter().map(|key| code_at(&codes, key.unwrap_or(usize::MAX)))),
            _ => unreachable!("it is a dictionary"),
        );
        self.dictionary = Some((values.clone(), codes));
        Ok(())
    }

    fn numbers(&mut self) -> &mut Vec<f64> {
        if let Cells::Bits(chunks) = &self.cells {
            let mut numbers = with_room(self.rows);
            numbers.extend(chunks.iter().flat_map(BitColumn::iter).map(f64::from));
            self.cells = Cells::Numbers(numbers);
        }
        let Cells::Numbers(numbers) = &mut self.cells else { unreachable!("words stay words") };
        numbers
    }

    fn words(&mut self) -> &mut Categories {
        if !matches!(self.cells, Cells::Words(_)) {
            let mut words = Categories::with_room(std::mem::take(&mut self.rows));
            words.append(&Column::Numbers(std::mem::take(self.numbers())).into_words(0));
            self.cells = Cells::Words(words);
        }
        let Cells::Words(words) = &mut self.cells else { unreachable!("they are words now") };
        words
    }
}

#[inline]
fn code_at(codes: &[u32], place: usize) -> u32 {
    codes.get(place).copied().unwrap_or(Categories::MISSING)
}

fn is_text(data_type: &DataType) -> bool {
    use DataType::*;
    matches!(data_type, Utf8 | LargeUtf8 | Utf8View | Binary | LargeBinary | BinaryView)
}

/// The seconds in one count of a temporal type, as a fraction.
fn seconds_in(data_type: &DataType) -> (f64, i64) {
    let unit = match data_type {
        DataType::Date32 => return (86_400.0, 1),
        DataType::Timestamp(unit, _)
        | DataType::Time32(unit)
        | DataType::Time64(unit)
        | DataType::Duration(unit) => unit,
        _ => &TimeUnit::Millisecond,
    };
    match unit {
        TimeUnit::Second => (1.0, 1),
        TimeUnit::Millisecond => (1.0, 1_000),
        TimeUnit::Microsecond => (1.0, 1_000_000),
        TimeUnit::Nanosecond => (1.0, 1_000_000_000),
    }
}
