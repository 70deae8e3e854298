//! Axes and lines in SVG.

use std::fmt::Write;

use maud::{Markup, html};

const WIDTH: f64 = 960.0;
const LEFT: f64 = 64.0;
const RIGHT: f64 = 24.0;
const TOP: f64 = 12.0;
const BOTTOM: f64 = 22.0;

/// The part of the plane that a chart shows.
#[derive(Debug)]
pub struct Chart {
    /// From left to right.
    pub x: [f64; 2],
    /// From bottom to top.
    pub y: [f64; 2],
    /// In pixels.
    pub height: f64,
}

impl Chart {
    /// Where a point is drawn, to a tenth of a pixel.
    pub fn place(&self, x: f64, y: f64) -> [f64; 2] {
        let share = |value: f64, [low, high]: [f64; 2]| {
            if high > low { ((value - low) / (high - low)).clamp(0.0, 1.0) } else { 0.0 }
        };
        let across = LEFT + share(x, self.x) * (WIDTH - LEFT - RIGHT);
        let down = self.height - BOTTOM - share(y, self.y) * (self.height - TOP - BOTTOM);
        [across, down].map(|pixels| (pixels * 10.0).round() / 10.0)
    }

    /// A path through the points, broken at each NaN. Of the points in one column of pixels it
    /// keeps the lowest and the highest, so a long series stays small and keeps its spikes.
    pub fn line(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        let placed: Vec<_> = points.map(|(x, y)| self.place(x, y)).collect();
        let (mut path, mut command) = (String::new(), 'M');
        for column in placed.chunk_by(|a, b| a[0].floor() == b[0].floor()) {
            let [top, bottom] = [f64::min, f64::max]
                .map(|end| column.iter().map(|point| point[1]).fold(f64::NAN, end));
            if top.is_nan() {
                command = 'M';
                continue;
            }
            let _ = write!(path, "{}{} {top}", std::mem::replace(&mut command, 'L'), column[0][0]);
            if bottom != top {
                let _ = write!(path, "V{bottom}");
            }
        }
        path
    }

    /// A path of dots, at most one in each column of pixels.
    pub fn dots(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        let placed: Vec<_> = points.map(|(x, y)| self.place(x, y)).collect();
        let highest = |column: &[[f64; 2]]| {
            format!(
                "M{} {}h0",
                column[0][0],
                column.iter().map(|point| point[1]).fold(f64::NAN, f64::min)
            )
        };
        placed.chunk_by(|a, b| a[0].floor() == b[0].floor()).map(highest).collect()
    }

    /// Draws the axes around `content`. `label` is for a reader who can't see it.
    pub fn draw(
        &self,
        label: &str,
        x_ticks: &[(f64, String)],
        y_label: impl Fn(f64) -> String,
        content: &Markup,
    ) -> Markup {
        html! {
            svg viewBox={ "0 0 " (WIDTH) " " (self.height) } role="img" aria-label=(label) {
                @for tick in round_ticks(self.y) {
                    @let [_, y] = self.place(0.0, tick);
                    path.rule d={ "M" (LEFT) " " (y) "H" (WIDTH - RIGHT) } {}
                    text x=(LEFT - 6.0) y=(y + 4.0) text-anchor="end" { (y_label(tick)) }
                }
                @for (tick, text) in x_ticks {
                    text x=(self.place(*tick, 0.0)[0]) y=(self.height - 5.0) text-anchor="middle" { (text) }
                }
                (content)
            }
        }
    }
}

/// A few multiples of 1, 2 or 5 times a power of ten.
fn round_ticks([low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    let rough = if high > low { (high - low) / 5.0 } else { 1.0 };
    let power = 10f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0]
        .map(|factor| factor * power)
        .into_iter()
        .find(|&step| step >= rough)
        .unwrap_or(10.0 * power);
    (0..7)
        .map(move |n| ((low / step).ceil() + f64::from(n)) * step)
        .filter(move |&tick| tick <= high)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_a_lone_spike_among_a_million_points() {
        let chart = Chart { x: [0.0, 1e6], y: [0.0, 9.0], height: 100.0 };
        let path = chart
            .line((0..1_000_000).map(|n| (f64::from(n), if n == 654_321 { 9.0 } else { 0.0 })));
        assert!(path.len() < 12_000);
        assert_eq!(path.matches(&format!(" {TOP}V")).count(), 1);
    }
}
