//! Pictures of a fault tree. `layout` places the parts, `svg` draws them, and `html` adds the figures.

mod html;
mod layout;
mod svg;

pub use html::write_html;
pub use svg::write_svg;

/// Users' text, as markup that shows it.
fn escaped(text: &str) -> String {
    let shown = crate::printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    html_escape::encode_quoted_attribute(&shown).into_owned()
}
