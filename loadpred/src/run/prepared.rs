use std::{borrow::Borrow, collections::HashMap};

use loadpred_core::{Result, Series, Strategy, Target};
use loadpred_nn::Device;

use super::{Terms, Warning, Workers};
use crate::{AnyPredictor, AnyStrategy, Builtin, strategies::Method};

/// A strategy for one target and one history of each series. A CPU fits each series when its turn
/// comes, and a GPU trains all the networks of `dlstm` beforehand, since it needs many at a time.
#[derive(Debug)]
pub(super) struct Prepared {
    pub(super) strategy: AnyStrategy,
    target: Target,
    fitted: HashMap<String, AnyPredictor>,
}

fn trains_networks(strategy: &AnyStrategy) -> Option<&Builtin> {
    strategy.as_builtin().filter(|builtin| builtin.name.method() == Some(Method::Dlstm))
}

/// Warns if fitting these strategies won't use the workers' device.
pub(super) fn idle_device<'a>(
    strategies: impl IntoIterator<Item = &'a AnyStrategy>,
    workers: Workers<'_>,
) -> Option<Warning> {
    let is_used = strategies.into_iter().any(|strategy| trains_networks(strategy).is_some());
    (workers.device != Device::Cpu && !is_used).then_some(Warning::IdleDevice(workers.device))
}

impl Prepared {
    pub(super) fn new(
        strategy: AnyStrategy,
        target: Target,
        histories: impl IntoIterator<Item: Borrow<Series>>,
        workers: Workers<'_>,
    ) -> Result<Self> {
        let dlstm = trains_networks(&strategy).filter(|_| workers.device != Device::Cpu);
        let Some(mut on_device) = dlstm.cloned() else {
            return Ok(Self { strategy, target, fitted: HashMap::new() });
        };
        on_device.config.dlstm.training.device = workers.device;
        let histories: Vec<_> = histories.into_iter().collect();
        let histories: Vec<&Series> = histories.iter().map(Borrow::borrow).collect();
        let results = on_device.fit_together(target, &histories, workers.following("training"))?;
        // A series that is left out here is fitted on the CPU, which reports its failure.
        let named =
            |(history, result): (&&Series, Result<_>)| Some((history.name().into(), result.ok()?));
        let fitted = histories.iter().zip(results).filter_map(named).collect();
        Ok(Self { strategy, target, fitted })
    }

    pub(super) fn fit_on(
        &self,
        terms: &Terms,
        target: Target,
        history: &Series,
    ) -> Result<AnyPredictor> {
        match self.fitted.get(history.name()).filter(|_| target == self.target) {
            Some(predictor) => Ok(predictor.clone()),
            None => terms.suited(&self.strategy).fit(target, history),
        }
    }
}
