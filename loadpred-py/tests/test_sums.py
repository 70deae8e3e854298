import pickle

import pytest

import loadpred


def followed(series):
    workload = loadpred.Workload("5m", 1e6, lead=12)
    assert workload.backfill(series) == series.count()
    return workload


def test_footprints_add_subtract_scale_and_pickle(wide):
    now = wide.index[-1]
    a, b, c = (followed(wide[name]).footprint(now) for name in wide)
    own = loadpred.Forecaster.fit(wide.iloc[:, 0], lead=12).decision(now).upper
    assert a.peak().bound() == pytest.approx(own)
    assert (3 * a).peak().bound() == pytest.approx(3 * own)
    assert (sum([a, b, c]) - b - c).peak().bound() == pytest.approx(own, rel=1e-5)
    assert pickle.loads(pickle.dumps(a)).peak().chance_above(own) == pytest.approx(0.01)
    assert loadpred.Peak.chance_of_any([(a.peak(), own)] * 2) == pytest.approx(0.02)


def test_a_workload_pickles_and_counts_as_its_request_once_it_is_silent(wide):
    workload, now = followed(wide.iloc[:, 0]), wide.index[-1].timestamp()
    restored = pickle.loads(pickle.dumps(workload))
    assert bytes(restored.footprint(now)) == bytes(workload.footprint(now))
    assert restored.footprint(now + 7200).peak().bound() == 1e6
    with pytest.raises(ValueError, match="for the same time"):
        workload.footprint(now) + workload.footprint(now + 300)


def test_a_calibration_raises_bounds_that_fail_and_pickles(wide):
    peak = followed(wide.iloc[:, 0]).footprint(wide.index[-1]).peak()
    calibration = loadpred.Calibration()
    for _ in range(20):
        calibration.learn(peak, peak.bound(0.001))
    assert pickle.loads(pickle.dumps(calibration)).apply(peak).bound() > peak.bound(0.002)
