//! Plans for sites that are new, ended, flat, holed or measured hourly.

use std::time::Duration;

use loadpred_cluster::{DemandConfig, Site, SiteScores, feature_matrix};
use loadpred_core::{Result, Series};
use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};

const DAY: Duration = Duration::from_hours(24);
const WEEK: [f64; 7] = [1.0, 1.1, 1.2, 1.1, 1.0, 0.5, 0.4];

fn series(load: impl Fn(usize) -> f64) -> Series {
    Series::regular("", DAY, (0..280).map(load).collect()).expect("finite loads")
}

fn sites() -> Result<Vec<Site>> {
    let weekly =
        |size: f64| move |day: usize| size * WEEK[day % 7] * (1.0 + (day * day % 5) as f64 / 200.0);
    let only = |days: std::ops::Range<usize>| {
        series(|day| if days.contains(&day) { weekly(50.0)(day) } else { f64::NAN })
    };
    let metered = series(weekly(1000.0)).joined(&[&series(weekly(1400.0))])?;
    let holed = series(|day| if day % 11 == 4 { f64::NAN } else { weekly(400.0)(day) });
    [metered, holed, series(|_| 30.0), only(272..280), only(0..200)]
        .into_iter()
        .map(Site::new)
        .collect()
}

#[test]
fn each_kind_of_site_gets_a_sensible_plan() -> Result<()> {
    let sites = sites()?;
    let demand = DemandConfig { days: 6, ..Default::default() }.fit(&sites, 280)?;
    let plans = demand.plan(&sites, 279, 6)?;
    let got: Vec<_> =
        plans.iter().map(|plan| (plan.site, plan.is_plain, plan.tier.to_string())).collect();
    let expected = [(0, false, "high"), (1, false, "medium"), (2, false, "low"), (3, true, "low")];
    assert_eq!(got, expected.map(|(site, plain, tier)| (site, plain, tier.to_owned())));
    for (plan, load) in plans.iter().zip([505.0, 202.0, 30.0, 25.0]) {
        assert!(
            (plan.forecast / load - 1.0).abs() < 0.05 && plan.bound >= plan.forecast,
            "{plan:?}"
        );
    }
    assert!((plans[0].power().unwrap() / plans[0].forecast - 1.4).abs() < 1e-12);
    assert_eq!(plans[1].power(), None);
    assert!(feature_matrix(&sites, 252..280).iter().all(|feature| feature.is_finite()));
    Ok(())
}

#[test]
fn the_bound_holds_for_a_few_sites_with_few_days() -> Result<()> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut site = |size: f64| {
        let loads =
            (0..400).map(|day| size + f64::from(day % 7 < 5) * 100.0 + rng.random_range(0.0..20.0));
        Site::new(Series::regular("", DAY, loads.collect())?)
    };
    let sites = [site(700.0)?, site(1400.0)?, site(2100.0)?];
    let (demand, mut scores) = (DemandConfig::default().fit(&sites, 130)?, SiteScores::default());
    for today in 130..399 {
        demand.plan(&sites, today, 1)?.iter().for_each(|plan| scores.add(plan, &sites[plan.site]));
    }
    assert!(scores.violations().is_some_and(|share| share < 0.03), "{scores:?}");
    Ok(())
}

#[test]
fn the_published_network_suits_a_small_site_beside_a_large_one() -> Result<()> {
    let sizes = [5.0, 300.0, 20_000.0];
    let site = |size: f64| Site::new(series(|day| size * (0.98 + (day * day % 5) as f64 / 100.0)));
    let sites: Vec<_> = sizes.into_iter().map(site).collect::<Result<_>>()?;
    let plans = DemandConfig::published().fit(&sites, 280)?.plan(&sites, 279, 1)?;
    assert_eq!(plans.len(), 3);
    for (plan, size) in plans.iter().zip(sizes) {
        assert!(!plan.is_plain && (plan.forecast / size - 1.0).abs() < 0.05, "{plan:?}");
    }
    Ok(())
}

#[test]
fn later_days_change_no_plan() -> Result<()> {
    let whole = sites()?;
    let cut: Vec<_> =
        whole.iter().map(|site| Site::new(site.series().before(240))).collect::<Result<_>>()?;
    for config in [DemandConfig::default(), DemandConfig::published()] {
        assert_eq!(
            config.fit(&whole, 210)?.plan(&whole, 239, 1)?,
            config.fit(&cut, 210)?.plan(&cut, 239, 1)?
        );
    }
    Ok(())
}

#[test]
fn finer_readings_are_averaged_into_days() -> Result<()> {
    let loads = vec![1.0, 2.0, 6.0, f64::NAN, 10.0, 20.0];
    assert_eq!(
        Site::new(Series::regular("", Duration::from_hours(8), loads)?)?.series().loads(),
        [3.0, 15.0]
    );
    Ok(())
}

#[test]
fn a_total_below_the_load_is_refused_with_its_day() -> Result<()> {
    let refusal =
        Site::new(series(|_| 9.0).joined(&[&series(|day| if day == 2 { 8.0 } else { 12.0 })])?);
    assert!(refusal.unwrap_err().to_string().contains("1970-01-03"));
    Ok(())
}
