//! One plot, drawn as SVG at a size that a phone can show.

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::axis::{Axis, Scale};
use super::statistics::{Estimate, brief};

/// Okabe and Ito's colours. Each also has its own marker.
pub const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
];
const WIDTH: u32 = 420;
const CHART_HEIGHT: u32 = 270;
const LINE_HEIGHT: i32 = 18;
/// A marker that would hide another moves right by this many pixels.
const NUDGE: i32 = 6;
const FONT: (&str, i32) = ("sans-serif", 16);

pub struct Plot {
    pub title: String,
    pub x: (&'static str, Scale),
    pub y: (&'static str, Scale),
    pub series: Vec<Series>,
    /// What the data say.
    pub sentence: String,
}

pub struct Series {
    pub name: String,
    pub points: Vec<(f64, Estimate)>,
    colour: RGBColor,
    /// A reference has none, and is dashed.
    marker: Option<usize>,
}

impl Series {
    /// The `place`-th measured series of a plot.
    pub fn measured(
        place: usize,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, Estimate)>,
    ) -> Self {
        let mut points = Vec::from_iter(points);
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { name: name.into(), points, colour: COLOURS[place], marker: Some(place) }
    }

    /// A bound or a prediction, in black or in the colour of the series at `place`.
    pub fn reference(
        place: Option<usize>,
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64)>,
    ) -> Self {
        let points = points.into_iter().map(|(x, y)| (x, Estimate::exactly(y))).collect();
        let colour = place.map_or(BLACK, |place| COLOURS[place]);
        Self { name: name.into(), points, colour, marker: None }
    }

    fn draw_line(&self, area: &Area, path: Vec<(i32, i32)>) -> Result<()> {
        let style = self.colour.stroke_width(2);
        match self.marker {
            Some(_) => area.draw(&PathElement::new(path, style))?,
            None => area.draw(&plotters::element::DashedPathElement::new(path, 6, 4, style))?,
        }
        Ok(())
    }

    fn draw_marker(&self, area: &Area, (x, y): (i32, i32)) -> Result<()> {
        let Some(marker) = self.marker else { return Ok(()) };
        let style = if marker < 4 { self.colour.filled() } else { self.colour.stroke_width(2) };
        let diamond = [(x - 5, y), (x, y - 5), (x + 5, y), (x, y + 5)];
        match marker {
            0 | 4 => area.draw(&Circle::new((x, y), 4, style))?,
            1 | 5 => area.draw(&Rectangle::new([(x - 3, y - 3), (x + 4, y + 4)], style))?,
            2 => area.draw(&TriangleMarker::new((x, y), 5, style))?,
            _ => area.draw(&Polygon::new(diamond, style))?,
        }
        Ok(())
    }
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

impl Plot {
    pub fn svg(&self) -> Result<String> {
        let mut svg = String::new();
        let header = LINE_HEIGHT * (self.series.len() as i32 + 1) + 10;
        let size = (WIDTH, CHART_HEIGHT + header as u32);
        self.draw(SVGBackend::with_string(&mut svg, size).into_drawing_area(), header)?;
        Ok(svg)
    }

    fn draw(&self, area: Area, header: i32) -> Result<()> {
        area.fill(&WHITE)?;
        area.draw(&Text::new(&*self.title, (8, 6), FONT.into_font().style(FontStyle::Bold)))?;
        let points = || self.series.iter().flat_map(|series| &series.points);
        let x = Axis::around(self.x.1, points().map(|point| point.0));
        let y = Axis::around(self.y.1, points().flat_map(|(_, y)| [y.low, y.high]));
        let mut chart = ChartBuilder::on(&area)
            .margin_top(header)
            .margin_left(4)
            .margin_right(20)
            .x_label_area_size(44)
            .y_label_area_size(68)
            .build_cartesian_2d(x, y)?;
        chart
            .configure_mesh()
            .bold_line_style(RGBColor(228, 228, 228))
            .label_style(FONT)
            .x_label_formatter(&|&x| brief(x))
            .y_label_formatter(&|&y| brief(y))
            .x_desc(self.x.0)
            .y_desc(self.y.0)
            .draw()?;
        let at = |x, y| chart.backend_coord(&(x, y));
        let mut markers = Vec::new();
        for (line, series) in (1..).zip(&self.series) {
            let middle = LINE_HEIGHT * line + 13;
            series.draw_line(&area, vec![(10, middle), (38, middle)])?;
            series.draw_marker(&area, (24, middle))?;
            area.draw(&Text::new(&*series.name, (46, middle - 5), FONT))?;
            series
                .draw_line(&area, series.points.iter().map(|&(x, y)| at(x, y.value)).collect())?;
            if series.marker.is_none() {
                continue;
            }
            let earlier = markers.len();
            for &(x, Estimate { value, low, high }) in &series.points {
                let place = clear_of(&markers[..earlier], at(x, value));
                if low < high {
                    let bar = [low, high].map(|y| (place.0, at(x, y).1));
                    area.draw(&PathElement::new(bar, series.colour))?;
                }
                series.draw_marker(&area, place)?;
                markers.push(place);
            }
        }
        Ok(area.present()?)
    }
}

/// The first place, from this one rightwards, where a marker hides none of `markers`.
fn clear_of(markers: &[(i32, i32)], (mut x, y): (i32, i32)) -> (i32, i32) {
    while markers.iter().any(|other| (other.0 - x).abs().max((other.1 - y).abs()) < NUDGE / 2) {
        x += NUDGE;
    }
    (x, y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_points_stand_side_by_side() {
        let markers = [(10, 50), (10 + NUDGE, 51)];
        assert_eq!(clear_of(&markers, (10, 50)), (10 + 2 * NUDGE, 50));
        assert_eq!(clear_of(&markers, (10, 70)), (10, 70));
    }
}
