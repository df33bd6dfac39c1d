//! Parquet. Groups of columns are decoded side by side.

use std::fs::File;
use std::iter::zip;
use std::path::PathBuf;
use std::sync::Arc;

use arrow_schema::{DataType, Field, Schema as ArrowSchema};
use bytes::Bytes;
use itertools::Itertools;
use mdnf_table::cell::{Raw, Reading, Typed};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::errors::ParquetError;
use parquet::file::reader::ChunkReader;
use rayon::prelude::*;

use super::arrow::ArrowColumn;
use super::{Counts, Portion, Source, TableFile, assemble, check_rows, guarded};
use crate::csv::Layout;
use crate::error::excerpt;
use crate::{CsvOptions, Error, ErrorKind, LineMap, Schema};

const FORMAT: &str = "Parquet";
/// About the cells that are decoded at a time, and the range of rows that this may come to.
const BATCH_CELLS: usize = 1 << 20;
const BATCH_ROWS: (usize, usize) = (1 << 10, 1 << 15);
/// Room is made ahead for at most so many rows, since a damaged footer may claim any number.
const TRUSTED_ROWS: usize = 1 << 26;

/// Where the bytes are.
pub(super) enum Store {
    /// Opened anew for each group, as handles to one file would share their position.
    File(PathBuf),
    Memory(Bytes),
}

/// A reader of Parquet.
pub(super) struct Parquet {
    layout: Layout,
    schema: Schema,
    groups: Vec<Group>,
    rows_read: usize,
    rows: usize,
    batch_rows: usize,
}

/// Some columns, with their positions in the layout and their declared types.
struct Group {
    reader: ParquetRecordBatchReader,
    columns: Vec<(usize, DataType)>,
}

impl Parquet {
    pub(super) fn new(store: Store, options: &CsvOptions) -> Result<Self, Error> {
        match store {
            Store::File(path) => Self::open(|| Ok(File::open(&path)?), options),
            Store::Memory(bytes) => Self::open(|| Ok(bytes.clone()), options),
        }
    }

    fn open<R: ChunkReader + 'static>(
        open: impl Fn() -> Result<R, ParquetError>,
        options: &CsvOptions,
    ) -> Result<Self, Error> {
        let declared =
            guarded(FORMAT, || ArrowReaderMetadata::load(&open()?, ArrowReaderOptions::new()))?;
        let (fields, order) = (declared.schema().fields(), column_order(&declared));
        let names = order.iter().map(|&field| fields[field].name().clone()).collect();
        let (layout, schema) =
            Layout::declared(Some(names), order.len(), 1, options).map_err(Error::without_line)?;
        let read =
            zip(order, 0..).filter(|&(_, column)| layout.is_read(column)).sorted().collect_vec();
        if let Some(field) = read
            .iter()
            .map(|own| &fields[own.0])
            .find(|field| ArrowColumn::new(field.data_type(), 0).is_none())
        {
            let (name, found) = (excerpt(field.name()), excerpt(field.data_type().to_string()));
            return Err(ErrorKind::ColumnType { name, found: crate::printable(&found) }.into());
        }
        // Text is nearly always stored as a dictionary, and is cheapest to take as one.
        let coded = |field: &Arc<Field>| match field.data_type() {
            DataType::Utf8 | DataType::LargeUtf8 | DataType::Utf8View => Field::clone(field)
                .with_data_type(DataType::Dictionary(
                    DataType::Int32.into(),
                    DataType::Utf8.into(),
                )),
            _ => Field::clone(field),
        };
        let wanted = ArrowReaderOptions::new()
            .with_schema(ArrowSchema::new(fields.iter().map(coded).collect_vec()).into());
        let metadata =
            guarded(FORMAT, || ArrowReaderMetadata::try_new(declared.metadata().clone(), wanted))?;
        let batch_rows = (BATCH_CELLS / read.len().max(1)).clamp(BATCH_ROWS.0, BATCH_ROWS.1);
        let group = |own: &[(usize, usize)]| {
            let mask =
                ProjectionMask::roots(metadata.parquet_schema(), own.iter().map(|own| own.0));
            let builder =
                ParquetRecordBatchReaderBuilder::new_with_metadata(open()?, metadata.clone());
            let columns = own
                .iter()
                .map(|&(field, column)| (column, fields[field].data_type().clone()))
                .collect();
            Ok::<_, ParquetError>(Group {
                reader: builder.with_projection(mask).with_batch_size(batch_rows).build()?,
                columns,
            })
        };
        let size = read.len().div_ceil((8 * rayon::current_num_threads()).min(128)).max(1);
        let groups =
            guarded(FORMAT, || read.chunks(size).map(group).try_collect::<_, _, ParquetError>())?;
        let rows = usize::try_from(metadata.metadata().file_metadata().num_rows()).unwrap_or(0);
        if rows == 0 {
            return Err(ErrorKind::NoRows.into());
        }
        Ok(Self { layout, schema, groups, rows_read: 0, rows, batch_rows })
    }
}

/// The fields in the order of a CSV file of the same frame. pandas stores its index last, where it
/// would be taken for the labels, so that goes first or, if it has no name, is left out.
fn column_order(metadata: &ArrowReaderMetadata) -> Vec<usize> {
    let schema = metadata.schema();
    let pandas = schema.metadata().get("pandas").and_then(|text| serde_json::from_str(text).ok());
    let pandas: serde_json::Value = pandas.unwrap_or_default();
    let is_index = |name: &str| {
        pandas["index_columns"].as_array().is_some_and(|names| names.iter().any(|own| own == name))
    };
    let named =
        schema.fields().iter().positions(|field| !field.name().starts_with("__index_level_"));
    named.sorted_by_key(|&field| !is_index(schema.field(field).name())).collect()
}

impl Source for Parquet {
    fn read(&mut self, options: &CsvOptions, portion: Portion) -> Result<Option<TableFile>, Error> {
        let (layout, left) = (&self.layout, self.rows - self.rows_read);
        let rows = if portion == Portion::Whole { left } else { left.min(self.batch_rows) };
        if rows == 0 {
            return Ok(None);
        }
        check_rows(rows)?;
        let mut lines = LineMap::default();
        lines.push(0, self.rows_read as u64 + 1);
        self.rows_read += rows;
        let read = |group: &mut Group| -> Result<Vec<(usize, Typed)>, Error> {
            let typed = |(&(column, _), raw): (&(usize, _), Raw)| {
                let reading = Reading {
                    name: layout.name(column, &self.schema),
                    ..layout.reading(column, options)
                };
                Ok((
                    column,
                    reading
                        .column(raw, rows)
                        .map_err(|fault| layout.blame(fault, column, &lines))?,
                ))
            };
            let raw = group.gather(rows, layout, &lines)?;
            zip(&group.columns, raw).map(typed).collect()
        };
        let groups: Vec<_> = self.groups.par_iter_mut().with_max_len(1).map(read).collect();
        let mut typed: std::collections::HashMap<_, _> =
            groups.into_iter().flatten_ok().try_collect()?;
        let mut take = |column| typed.remove(&column).expect("each column has one role");
        let counts = Counts::from_column(layout, |column| take(column).column.into_numbers(rows));
        assemble(layout, self.schema.clone(), rows, lines, counts, |column, _| Ok(take(column)))
            .map(Some)
    }
}

impl Group {
    fn gather(&mut self, rows: usize, layout: &Layout, lines: &LineMap) -> Result<Vec<Raw>, Error> {
        let mut columns = Vec::from_iter(
            self.columns.iter().filter_map(|own| ArrowColumn::new(&own.1, rows.min(TRUSTED_ROWS))),
        );
        let mut gathered = 0;
        while gathered < rows
            && let Some(batch) = guarded(FORMAT, || self.reader.next().transpose())?
        {
            for ((own, array), &(column, _)) in
                zip(zip(&mut columns, batch.columns()), &self.columns)
            {
                own.push(array).map_err(|fault| layout.blame(fault, column, lines))?;
            }
            gathered += batch.num_rows();
        }
        if gathered != rows {
            let cause = "its columns do not have the rows that its footer gives".into();
            return Err(ErrorKind::Unreadable { format: FORMAT, cause }.into());
        }
        Ok(columns.into_iter().map(ArrowColumn::finish).collect())
    }
}
