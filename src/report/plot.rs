//! Draws one plot as inline SVG.

use std::ops::Range;

use plotters::prelude::*;

use crate::numeric::stats::range;

const SIZE: (u32, u32) = (440, 310);
const INK: RGBColor = RGBColor(31, 95, 160);
const ACCENT: RGBColor = RGBColor(205, 75, 25);

#[derive(Default)]
pub struct Plot {
    pub points: Vec<(f64, f64)>,
    pub line: Vec<(f64, f64)>,
    /// A point to put a ring around.
    pub marked: Option<(f64, f64)>,
}

impl Plot {
    /// With numbers on its axes but no words, so that no user's text enters the SVG.
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing into a string cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let is_drawable = |&(x, y): &(f64, f64)| x.abs() < 1e300 && y.abs() < 1e300;
        let points: Vec<_> = self.points.iter().copied().filter(is_drawable).collect();
        let (xs, ys): (Vec<_>, Vec<_>) = points.iter().copied().unzip();
        let (across, up) = (padded(&xs), padded(&ys));
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(14)
            .x_label_area_size(24)
            .y_label_area_size(62)
            .build_cartesian_2d(across.clone(), up.clone())?;
        (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)).x_labels(6).y_labels(7))
            .label_style(("sans-serif", 15))
            .x_label_formatter(&|x| tick(*x, &across))
            .y_label_formatter(&|y| tick(*y, &up))
            .draw()?;
        let (radius, opacity) = if points.len() < 100 { (4, 0.9) } else { (2, 0.4) };
        chart.draw_series(points.into_iter().map(|point| Circle::new(point, radius, INK.mix(opacity).filled())))?;
        let pieces = self.line.split(|point| !is_drawable(point) || !up.contains(&point.1));
        chart.draw_series(pieces.map(|piece| PathElement::new(piece, ACCENT.stroke_width(2))))?;
        chart
            .draw_series(self.marked.filter(is_drawable).map(|point| Circle::new(point, 9, ACCENT.stroke_width(2))))?;
        Ok(area.present()?)
    }
}

fn padded(values: &[f64]) -> Range<f64> {
    let (low, high) = if values.is_empty() { (0.0, 1.0) } else { range(values) };
    let margin = (0.05 * (high - low)).max(1e-9 * high.abs()).max(1e-290);
    low - margin..high + margin
}

/// With as many digits as tell the ticks apart.
fn tick(value: f64, axis: &Range<f64>) -> String {
    let step = ((axis.end - axis.start) / 20.0).log10().floor();
    if value.abs() < 10f64.powf(step) / 2.0 {
        return "0".to_owned();
    }
    let digits = (value.abs().log10().floor() - step).max(0.0) as usize;
    let rounded: f64 = format!("{value:.digits$e}").parse().unwrap_or(value);
    if (1e-3..1e6).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}
