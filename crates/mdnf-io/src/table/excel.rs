//! Workbooks. A sheet is read as the CSV file that it would be saved as, titles and all.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{Data, Range, Reader, SheetVisible, open_workbook_auto_from_rs};

use super::{Source, TableFile, guarded};
use crate::csv::Delimited;
use crate::text::Blocks;
use crate::{CsvOptions, Decimal, Error, ErrorKind, Note};

const FORMAT: &str = "Excel";

pub(super) fn read(bytes: &[u8], options: &CsvOptions) -> Result<TableFile, Error> {
    let mut book =
        guarded(FORMAT, || open_workbook_auto_from_rs(Cursor::new(bytes))).map_err(|_| {
            ErrorKind::OtherFormat(
                "a ZIP archive, an Office document or a workbook that is damaged or locked",
            )
        })?;
    let visible =
        book.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
    let mut names = Vec::from_iter(visible.map(|sheet| sheet.name.clone())).into_iter();
    let (name, sheet) = loop {
        let name = names.next().ok_or(ErrorKind::Empty)?;
        let sheet = guarded(FORMAT, || book.worksheet_range(&name))?;
        if !sheet.is_empty() {
            break (name, sheet);
        }
    };
    let formulas = guarded(FORMAT, || book.worksheet_formula(&name))?;
    let (top, left) = formulas.start().unwrap_or_default();
    let mut places =
        formulas.used_cells().map(|(row, column, _)| (top + row as u32, left + column as u32));
    if let Some((row, _)) =
        places.find(|&place| sheet.get_value(place).is_none_or(|cell| *cell == Data::Empty))
    {
        return Err(ErrorKind::UncomputedFormula.at(u64::from(row) + 1));
    }
    let text = as_csv(&sheet);
    let decimal = options.decimal.or(Some(Decimal::Point));
    let options = &CsvOptions { delimiter: Some(b','), decimal, ..options.clone() };
    let mut file = Delimited::new(Blocks::new(text.as_bytes())?, options)?.whole(options)?;
    file.notes.extend(
        names
            .any(|name| {
                guarded(FORMAT, || book.worksheet_range(&name)).is_ok_and(|sheet| !sheet.is_empty())
            })
            .then_some(Note::FirstSheet),
    );
    Ok(file)
}

fn as_csv(sheet: &Range<Data>) -> String {
    let mut text = "\n".repeat(sheet.start().map_or(0, |(row, _)| row as usize));
    for row in sheet.rows() {
        for cell in row {
            let written = match cell {
                Data::String(word) if word.contains([',', '"', '\n', '\r']) => {
                    write!(text, "\"{}\",", word.replace('"', "\"\""))
                }
                Data::DateTime(span) if span.is_duration() => {
                    write!(text, "{},", (span.as_f64() * 86_400e3).round() / 1e3)
                }
                Data::DateTime(moment) => {
                    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
                    let date = format!("{year:04}-{month:02}-{day:02}");
                    let time = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
                    match moment.as_f64() {
                        0.0..1.0 => write!(text, "{time},"),
                        days if days.fract() == 0.0 => write!(text, "{date},"),
                        _ => write!(text, "{date} {time},"),
                    }
                }
                Data::Error(_) => write!(text, ","),
                other => write!(text, "{other},"),
            };
            written.expect("a string takes any text");
        }
        text.pop();
        text.push('\n');
    }
    text
}
