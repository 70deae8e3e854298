//! The VMs' loads, and their forecasters. Every load is a share of one machine.

use std::{
    array,
    time::{Duration, SystemTime},
};

use loadpred::{
    AnyPredictor, Builtin, Footprint, Forecaster, Result, Settings, Summable, Trace, sums::Recorded,
};

/// The steps from one round of scheduling to the next.
pub(crate) const LEAD: usize = 12;

/// Something for CPU, and the same for memory.
pub(crate) type Both<T> = [T; 2];

/// One resource of one VM.
struct Load {
    /// A value for each step. A gap repeats the last reading.
    steps: Vec<f64>,
    forecaster: Forecaster<Recorded<AnyPredictor>>,
    /// The traces have no requests, so each VM is taken to ask for its highest load so far.
    request: f64,
}

pub(crate) struct Vms {
    step: Duration,
    loads: Both<Vec<Load>>,
    observed: usize,
}

/// One resource of one VM, at the start of a round.
pub(crate) struct Outlook<'a> {
    pub(crate) past: &'a [f64],
    pub(crate) request: f64,
    pub(crate) footprint: Footprint,
    /// The loads during the round, by which it is judged afterwards. No real scheduler knows them.
    pub(crate) coming: [f64; LEAD],
}

/// All VMs at the start of a round.
pub(crate) struct Moment<'a> {
    pub(crate) vms: Both<Vec<Outlook<'a>>>,
    pub(crate) hours: f64,
}

impl Vms {
    pub(crate) fn new(resources: &Both<(Trace, f64)>) -> Result<Self> {
        let (cpu, _) = &resources[0];
        let (step, count) = (cpu.grid().step(), cpu.series().len());
        let forecaster =
            Settings::new(step).lead(LEAD).build_with(&Summable(Builtin::default()))?;
        let loads = resources.each_ref().map(|(trace, capacity)| {
            let load = |series: &loadpred::Series| {
                let steps = trace.indices().scan(0.0, |last, index| {
                    // No VM can use more than a whole machine.
                    *last = series.get(index).map_or(*last, |load| (load / capacity).min(1.0));
                    Some(*last)
                });
                Load { steps: steps.collect(), forecaster: forecaster.clone(), request: 1e-6 }
            };
            trace.series().iter().cycle().take(count).map(load).collect()
        });
        Ok(Self { step, loads, observed: 0 })
    }

    pub(crate) fn steps(&self) -> usize {
        self.loads.iter().flatten().map(|load| load.steps.len()).min().unwrap_or(0)
    }

    /// Shows the forecasters every reading up to and with this step's.
    pub(crate) fn at(&mut self, step: usize) -> Result<Moment<'_>> {
        let time = |step: usize| SystemTime::UNIX_EPOCH + self.step * step as u32;
        for Load { steps, forecaster, request } in self.loads.iter_mut().flatten() {
            forecaster.backfill((self.observed..=step).map(|n| (time(n), steps[n])))?;
            *request =
                steps[self.observed..=step].iter().fold(*request, |most, load| most.max(*load));
        }
        self.observed = step + 1;

        let [cpu, memory] = self.loads.each_ref().map(|loads| {
            let outlooks = loads.iter().map(|Load { steps, forecaster, request }| {
                Ok(Outlook {
                    past: &steps[..=step],
                    request: *request,
                    footprint: forecaster.footprint(time(step), *request)?,
                    coming: array::from_fn(|ahead| steps[step + 1 + ahead]),
                })
            });
            outlooks.collect::<Result<Vec<_>>>()
        });
        Ok(Moment { vms: [cpu?, memory?], hours: LEAD as f64 * self.step.as_secs_f64() / 3600.0 })
    }
}

impl Moment<'_> {
    /// The highest load that these VMs will have together during the round.
    pub(crate) fn coming_peak(&self, vms: &[usize]) -> Both<f64> {
        self.vms.each_ref().map(|all| {
            (0..LEAD)
                .map(|step| vms.iter().map(|&vm| all[vm].coming[step]).sum())
                .fold(0.0, f64::max)
        })
    }
}
