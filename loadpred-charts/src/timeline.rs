use loadpred_core::{Prediction, Rounded, Series};
use loadpred_events::{Calendar, Event};
use maud::{Markup, html};

use crate::Chart;

const HEIGHT: f64 = 190.0;
/// A chart has no room for more.
const MOST_SHADES: usize = 500;

/// A chart of one series over time. A point is a step and a load.
#[derive(Debug)]
pub struct Timeline<'a> {
    chart: Chart,
    series: &'a Series,
}

impl<'a> Timeline<'a> {
    /// A chart of these steps, which has room for zero, the series' loads and these heights.
    pub fn new(
        series: &'a Series,
        steps: [i64; 2],
        heights: impl IntoIterator<Item = f64>,
    ) -> Self {
        let heights = loads(series, steps[0]).map(|(_, load)| load).chain(heights);
        let y = heights.fold([0.0_f64; 2], |[low, high], load| [low.min(load), high.max(load)]);
        Self { chart: Chart { x: steps.map(|step| step as f64), y, height: HEIGHT }, series }
    }

    /// A whole chart of these steps, with the series' loads and then a forecast in its band.
    pub fn ahead(
        series: &'a Series,
        steps: [i64; 2],
        future: &[(f64, Prediction)],
        calendar: &Calendar,
    ) -> Markup {
        let along = |value: fn(&Prediction) -> f64| {
            future.iter().map(move |(step, next)| (*step, value(next)))
        };
        let outline = || along(Prediction::upper).chain(along(Prediction::lower).rev());
        let timeline = Self::new(series, steps, outline().map(|(_, height)| height));
        let content = html! {
            @if !future.is_empty() {
                path.band d={ (timeline.chart.line(outline())) "Z" } {}
                (timeline.bound(along(|next| next.point)))
            }
            (timeline.load())
        };
        timeline.draw(calendar, &content)
    }

    /// The line of the series' own loads.
    pub fn load(&self) -> Markup {
        html! { path.load d=(self.chart.line(loads(self.series, self.chart.x[0] as i64))) {} }
    }

    /// A line in the colour of a forecast.
    pub fn bound(&self, points: impl Iterator<Item = (f64, f64)>) -> Markup {
        html! { path.bound d=(self.chart.line(points)) {} }
    }

    /// A line in the other colour.
    pub fn allocation(&self, points: impl Iterator<Item = (f64, f64)>) -> Markup {
        html! { path.allocation d=(self.chart.line(points)) {} }
    }

    /// Dots in the colour of an alarm.
    pub fn violations(&self, points: impl Iterator<Item = (f64, f64)>) -> Markup {
        html! { path.violations d=(self.chart.dots(points)) {} }
    }

    /// Draws the axes and the series' events behind `content`.
    pub fn draw(&self, calendar: &Calendar, content: &Markup) -> Markup {
        let (grid, [first, last]) = (self.series.grid(), self.chart.x);
        let tick = |n| {
            let step = (first + (last - first) * (f64::from(n) + 0.4) / 4.8).round();
            (step, grid.zone().to_datetime(grid.time(step as i64)).strftime("%F %H:%M").to_string())
        };
        let short = |load: f64| {
            if load.abs() < 1e7 { Rounded(load).to_string() } else { format!("{:e}", load as f32) }
        };
        let shades = calendar.events().iter().filter_map(|event| self.shade(event));
        let content = html! { @for shade in shades.take(MOST_SHADES) { (shade) } (content) };
        self.chart.draw(self.series.name(), &[0, 1, 2, 3, 4].map(tick), short, &content)
    }

    fn shade(&self, event: &Event) -> Option<Markup> {
        let Self { chart, series } = self;
        let [start, end] = [event.start, event.end].map(|time| series.grid().index(time) as f64);
        let is_shown =
            end >= chart.x[0] && start <= chart.x[1] && event.series.matches(series.name());
        let ([left, top], [right, bottom]) =
            (chart.place(start, chart.y[1]), chart.place(end, chart.y[0]));
        is_shown.then(|| html! {
            rect.event x=(left) y=(top) width=((right - left).round().max(1.0)) height=((bottom - top).round()) { title { (event.name) } }
        })
    }
}

fn loads(series: &Series, from: i64) -> impl Iterator<Item = (f64, f64)> {
    (from..series.indices().end).map(|index| (index as f64, series.get(index).unwrap_or(f64::NAN)))
}
