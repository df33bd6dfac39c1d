//! Workbooks. A sheet is read as the CSV file that it would be saved as, titles and all.

use std::fmt::Write;
use std::io::Cursor;

use calamine::{Data, Range, Reader, open_workbook_auto_from_rs};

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
    let names = book.sheet_names();
    let sheets = names.iter().map(|name| guarded(FORMAT, || book.worksheet_range(name)));
    let mut sheets = sheets.filter(|sheet| !sheet.as_ref().is_ok_and(Range::is_empty));
    let text = as_csv(&sheets.next().ok_or(ErrorKind::Empty)??);
    let decimal = options.decimal.or(Some(Decimal::Point));
    let options = &CsvOptions { delimiter: Some(b','), decimal, ..options.clone() };
    let mut file = Delimited::new(Blocks::new(text.as_bytes())?, options)?.whole(options)?;
    file.notes.extend(sheets.next().map(|_| Note::FirstSheet));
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
