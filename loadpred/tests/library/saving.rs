//! Saved state: exact, small, streamed, and refused or salvaged when damaged.

use std::{
    fs, io,
    time::{Duration, SystemTime},
};

use loadpred::*;

const STEP: Duration = Duration::from_hours(1);

fn at(step: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + STEP * step
}

fn load(step: u32) -> f64 {
    f64::from(100 + step * step % 7 + step % 24)
}

fn history() -> Result<Series> {
    Series::regular("cpu", STEP, (0..100).map(load).collect())
}

fn fitted(name: StrategyName) -> Result<Forecaster> {
    let settings =
        Forecaster::builder(STEP).lead(3).unit(2.0).hold(4).time_zone(time_zone("Europe/Berlin")?);
    settings.fit(&Builtin::new(name, Config::default()), &history()?)
}

/// Members that have each had this many readings.
fn fleet(size: u32, settings: &Settings, readings: u32) -> Result<Fleet<String>> {
    let mut member = settings.build()?;
    member.backfill((0..readings).map(|step| (at(step), load(step) / 7.0)))?;
    let mut fleet = Fleet::new(settings.build()?)?;
    (0..size).for_each(|n| fleet.insert(format!("pod-{n:05}"), member.clone()));
    Ok(fleet)
}

fn model() -> Result<Model> {
    Model::new(
        [(
            "cpu".into(),
            "dlstm".parse::<Builtin>()?.fit(Target::peak(STEP, 3, 0.01)?, &history()?)?,
        )],
        loadpred::Timestamp::UNIX_EPOCH,
    )
}

#[test]
fn saving_at_every_step_gives_the_same_bits_as_never_stopping() -> Result<()> {
    for name in StrategyName::all() {
        let (mut steady, mut restarted) = (fitted(name)?, fitted(name)?);
        for step in (100..400).filter(|step| step % 53 > 2) {
            restarted = Forecaster::from_bytes(&restarted.to_bytes()?)?;
            steady.observe(at(step), load(step))?;
            restarted.observe(at(step), load(step))?;
            assert_eq!(restarted.last_decision(), steady.last_decision(), "{name} at {step}");
        }
        assert_eq!(restarted.to_bytes()?, steady.to_bytes()?, "{name}");
    }
    Ok(())
}

#[test]
fn truncated_altered_or_other_bytes_are_refused() -> Result<()> {
    let bytes = fitted("last".parse()?)?.to_bytes()?;
    let refused = |bytes: &[u8]| Forecaster::<AnyPredictor>::from_bytes(bytes).is_err();
    for place in 0..bytes.len() {
        let mut altered = bytes.clone();
        altered[place] ^= 4;
        assert!(refused(&altered) && refused(&bytes[..place]));
    }
    assert!(Model::from_bytes(&bytes).unwrap_err().to_string().contains("forecaster"));
    Ok(())
}

#[test]
fn a_fleet_holds_its_weights_once() -> Result<()> {
    let mut fleet = Fleet::new(Forecaster::builder(STEP).lead(3).build_with(&model()?)?)?;
    let empty = fleet.to_bytes()?.len();
    fleet.entry(0_u8);
    assert!(fleet.to_bytes()?.len() - empty < empty / 4);
    Ok(())
}

#[test]
fn auto_restores_exactly_at_any_age_and_lead_and_in_the_middle_of_a_step() -> Result<()> {
    for lead in [3, 300] {
        let settings = Forecaster::builder(STEP).lead(lead);
        let (mut steady, mut restarted) = (settings.build()?, settings.build()?);
        for step in (0..700).filter(|step| step % 211 < 190) {
            let spell = if step == 400 || (500..502).contains(&step) { 8.0 } else { 1.0 };
            for load in [load(step) - 9.0, spell * load(step)] {
                restarted = Forecaster::from_bytes(&restarted.to_bytes()?)?;
                steady.observe(at(step), load).and(restarted.observe(at(step), load))?;
                assert_eq!(restarted.last_decision(), steady.last_decision(), "{lead} at {step}");
            }
        }
    }
    Ok(())
}

#[test]
fn a_series_takes_room_in_step_with_what_it_has_seen() -> Result<()> {
    for lead in [1, 16, 5000] {
        let settings = Forecaster::builder(STEP).lead(lead).hold(30).unit(5.0);
        let each = |size, readings| {
            fleet(size, &settings, readings)?.to_bytes().map(|bytes| bytes.len() / size as usize)
        };
        let sizes = [each(2000, 20)?, each(10, 300)?, each(10, 9000)?];
        assert!(sizes[0] < 3000 && 2 * sizes[1] < sizes[2] && sizes[2] < 48_000, "{sizes:?}");
    }
    Ok(())
}

/// The most bytes that saving a mature fleet, and then loading it, hold beyond the fleet itself.
fn memory_beyond_a_fleet(size: u32) -> Result<[u64; 2], Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let (path, fleet) =
        (folder.path().join("fleet"), fleet(size, &Forecaster::builder(STEP), 9500)?);
    let saving = allocation_counter::measure(|| assert!(fleet.save(&path).is_ok()));
    drop(fleet);
    let mut loaded = None;
    let loading = allocation_counter::measure(|| loaded = Fleet::<String>::load(&path).ok());
    assert_eq!(loaded.map(|fleet| fleet.iter().len()), Some(size as usize));
    Ok([saving.bytes_max, loading.bytes_max - loading.bytes_current as u64])
}

#[test]
fn saving_and_loading_hold_one_series_at_a_time() {
    let beyond = memory_beyond_a_fleet(500).unwrap();
    assert!(beyond.iter().all(|&bytes| bytes < 500_000), "{beyond:?}");
}

#[test]
#[ignore = "it takes 6 GiB of memory and 3 GB of disk"]
#[expect(clippy::print_stdout, reason = "the manual quotes the figures")]
fn a_hundred_thousand_series_are_saved_and_loaded_in_under_100_mib() {
    let beyond = memory_beyond_a_fleet(100_000).unwrap();
    println!("bytes beyond the fleet, saving and loading: {beyond:?}");
    assert!(beyond.iter().all(|&bytes| bytes < 100 << 20));
}

#[test]
fn damage_anywhere_costs_at_most_one_series_by_name() -> Result<(), Box<dyn std::error::Error>> {
    let (folder, fleet) = (tempfile::tempdir()?, fleet(3, &Forecaster::builder(STEP), 10)?);
    let (path, bytes) = (folder.path().join("fleet"), fleet.to_bytes()?);
    let salvage = |bytes: &[u8]| {
        assert!(Fleet::<String>::from_bytes(bytes).is_err());
        fs::write(&path, bytes).expect("a writable folder");
        let salvaged = Fleet::<String>::salvage(&path)?;
        for (key, member) in fleet.iter() {
            let kept = salvaged.fleet.get(key).map(Forecaster::last_decision);
            assert_eq!(kept, (!salvaged.lost.contains(key)).then(|| member.last_decision()));
        }
        Ok::<_, Error>(salvaged.lost)
    };
    // The first ten bytes say what the file is.
    for place in 10..bytes.len() {
        let mut altered = bytes.clone();
        altered[place] ^= 0x10;
        assert!(salvage(&altered)?.len() <= 1, "{place}");
    }
    assert_eq!(salvage(&bytes[..bytes.len() / 2])?, ["pod-00001", "pod-00002"]);
    Ok(())
}

#[test]
fn writers_of_one_file_take_turns_and_leave_nothing_behind() -> io::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("count");
    let add_one = || {
        saved::replace_file(&path, |file| {
            let count = fs::read(&path).map_or(0, |bytes| bytes.len());
            file.write_all(&vec![0; count + 1]).map_err(|cause| Error::io("count", cause))
        })
    };
    std::thread::scope(|scope| {
        (0..4).for_each(|_| drop(scope.spawn(|| (0..25).for_each(|_| assert!(add_one().is_ok())))));
    });
    assert!(saved::replace_file(&path, |_| Err::<(), _>(Error::Stopped)).is_err());
    assert_eq!((fs::read(&path)?.len(), fs::read_dir(&folder)?.count()), (100, 1));
    Ok(())
}
