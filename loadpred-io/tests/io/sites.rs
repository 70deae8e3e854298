use loadpred_core::Trace;
use loadpred_io::TraceBuilder;

use crate::reading::{assert_says, options, save, show};

/// The loads, and then every total.
fn sites(table: &str, spelled: &str) -> String {
    let (_folder, paths) = save(&[("sites.csv", table)]);
    let sites = options(spelled).read_sites(&paths);
    let readings = sites.iter().flatten().flat_map(|site| site.readings());
    let totals: Vec<_> = readings.flat_map(|reading| reading.others.to_vec()).collect();
    format!("{} {totals:?}", show(sites.and_then(Trace::new)))
}

#[test]
fn sites_share_a_daily_grid_whether_long_or_wide() {
    for table in [
        "site,day,load\n1,2026-05-20,5\n1,2026-05-22,6\n2,2026-05-21,7\n1,2026-05-20,5\n",
        "day,1,2\n2026-05-20,5,\n2026-05-21,,7\n2026-05-22,6,\n",
        "day,1,2,Total\n2026-05-20,5,,5\n2026-05-21,,7,7\n2026-05-22,6,,6\n",
    ] {
        assert_eq!(sites(table, ""), "2026-05-20T00:00:00Z 1d | 1: 5 _ 6 | 2: _ 7 []", "{table}");
    }
}

#[test]
fn readings_are_averaged_into_local_days_and_a_repeated_row_counts_once() {
    let table = "site,time,load\nx,2026-03-28T23:00Z,1\nx,2026-03-28T23:00Z,1\n\
                 x,2026-03-29T21:00Z,4\nx,2026-03-29T22:00Z,9\n";
    assert_eq!(sites(table, "zone=Europe/Berlin"), "2026-03-29T00:00:00Z 1d | x: 2.5 9 []");
}

#[test]
fn the_total_is_found_by_its_name_or_by_the_option() {
    let rows = "x,2026-05-20,,1.2,5\nx,2026-05-21,9,1.5,6\ny,2026-05-21,8,1.1,7\n";
    let expected = "2026-05-20T00:00:00Z 1d | x: 5 6 | y: _ 7 [NaN, 9.0, 8.0]";
    assert_eq!(sites(&format!("Site,Day,Total (kWh),PUE,IT load\n{rows}"), ""), expected);
    let unnamed = format!("site,day,a,b,c\n{rows}");
    assert_says(&sites(&unnamed, ""), &["`value_columns`"]);
    assert_eq!(sites(&unnamed, "value=c value=a"), expected);
}

#[test]
fn a_total_below_the_load_is_refused_with_its_line() {
    let table = "site,day,load,total\nx,2026-05-20,5,5\nx,2026-05-21,6,4\n";
    assert_says(&sites(table, ""), &["line 3", "4, below its load of 6"]);
}

#[test]
fn two_loads_for_a_site_and_day_are_refused() {
    let table = "site,day,load\nx,2026-05-20,5\nx,2026-05-20,6\n";
    assert_says(&sites(table, ""), &["line 3", "`aggregate`"]);
    assert_says(&sites(table, "aggregate=sum"), &["x: 11"]);
}

#[test]
fn a_column_of_pue_gives_the_total() {
    let rows = "2026-05-20,1.5,4\n2026-05-21,,6\n";
    assert_says(&sites(&format!("day,PUE,x\n{rows}"), ""), &["| x: 4 6 [6.0, NaN]"]);
    let long = format!("site,day,pue,load\n{}", rows.replace("2026", "x,2026"));
    for spelled in ["", "value=load value=pue"] {
        assert_says(&sites(&long, spelled), &["| x: 4 6 [6.0, NaN]"]);
    }
    assert_says(&sites(&long.replace("1.5", "0.5"), ""), &["line 2", "below its load"]);
}

#[test]
fn totals_join_their_sites_by_name_and_date() {
    let builder = |readings: &[(&str, &str, f64)]| {
        let mut builder = TraceBuilder::new(&options(""));
        for (site, day, load) in readings {
            builder.push(site, format!("2026-05-{day}T00:00Z").parse().unwrap(), *load).unwrap();
        }
        builder
    };
    let loads = builder(&[("x", "20", 1.0), ("y", "21", 2.0), ("z", "21", 3.0)]);
    let totals = builder(&[("z", "21", 30.0), ("y", "21", 20.0)]);
    let trace = loads.build_sites(Some(totals)).unwrap().trace;
    let totals: Vec<_> =
        trace.series().iter().flat_map(|s| s.readings()).map(|r| r.others[0]).collect();
    assert_eq!(format!("{totals:?}"), "[NaN, 20.0, 30.0]");
}
