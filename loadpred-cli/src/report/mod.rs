//! A page to send to a team: one file with no script and no request, in light and dark.

mod bill;
mod load;
mod pages;

use std::path::Path;

use maud::{Markup, html};
pub(crate) use pages::{Outlooks, backtest, forecast, sites};

use crate::output::Table;

/// The rows of a table that a page shows.
const MAX_ROWS: usize = 2000;

pub(crate) struct Page {
    title: String,
    body: Markup,
}

impl Page {
    pub(crate) fn titled(self, title: Option<&str>) -> Self {
        Self { title: title.map_or(self.title, Into::into), ..self }
    }

    pub(crate) fn save(self, path: &Path) -> anyhow::Result<()> {
        let page = loadpred_charts::document(&self.title, &self.body);
        loadpred::saved::replace_file(path, |file| Ok(file.write_all(page.0.as_bytes())?))
    }
}

fn table(table: &Table) -> Markup {
    let class = |column| table.is_text(column).then_some("text");
    let classes: Vec<_> = (0..table.columns.len()).map(class).collect();
    html! {
        div.scrolls { table {
            thead { tr { @for (name, class) in table.columns.iter().zip(&classes) { th class=[class] { (name.replace('_', " ")) } } } }
            tbody { @for row in table.rows.iter().take(MAX_ROWS) {
                tr { @for (cell, class) in row.iter().zip(&classes) { td class=[class] { (cell.to_string()) } } }
            } }
        } }
        p.note {
            @if table.rows.len() > MAX_ROWS { "These are the first " (MAX_ROWS) " rows of " (table.rows.len()) ". " }
            (table.notes.join(" ").replace('_', " ").replace('`', ""))
        }
    }
}
