//! Ways to say how much of a machine some VMs need.

use loadpred::{Footprint, Result, Risk, sums::Calibration};

use crate::vms::{LEAD, Outlook};

/// Sizes one resource. A machine keeps the sum of its VMs' loads, and a candidate is one more.
pub(crate) trait Sizing: Clone {
    type Load: Clone;

    fn load(&self, vm: &Outlook<'_>) -> Self::Load;

    fn add(sum: &mut Self::Load, vm: &Self::Load) -> Result<()>;

    /// The share of a machine that the sum needs, perhaps with a candidate.
    fn need(&self, sum: &Self::Load, candidate: Option<&Self::Load>) -> Result<f64>;

    /// Hears, after the round, how high a machine's load went.
    fn learn(&mut self, _sum: &Self::Load, _peak: f64) -> Result<()> {
        Ok(())
    }
}

#[derive(Clone)]
pub(crate) struct ByFootprints {
    risk: Risk,
    calibration: Calibration,
}

impl ByFootprints {
    pub(crate) fn new(risk: Risk) -> Self {
        Self { risk, calibration: Calibration::default() }
    }
}

impl Sizing for ByFootprints {
    type Load = Footprint;

    fn load(&self, vm: &Outlook<'_>) -> Footprint {
        vm.footprint.clone()
    }

    fn add(sum: &mut Footprint, vm: &Footprint) -> Result<()> {
        sum.add(vm)
    }

    fn need(&self, sum: &Footprint, candidate: Option<&Footprint>) -> Result<f64> {
        let peak =
            candidate.map_or_else(|| Ok(sum.peak()), |candidate| sum.peak_with(candidate))?;
        Ok(self.calibration.apply(peak).bound(self.risk))
    }

    fn learn(&mut self, sum: &Footprint, peak: f64) -> Result<()> {
        self.calibration.learn(&sum.peak(), peak)
    }
}

/// Gives each VM a size of its own, and adds the sizes.
trait OwnSize: Clone {
    fn size(&self, vm: &Outlook<'_>) -> f64;
}

impl<S: OwnSize> Sizing for S {
    type Load = f64;

    fn load(&self, vm: &Outlook<'_>) -> f64 {
        self.size(vm)
    }

    fn add(sum: &mut f64, vm: &f64) -> Result<()> {
        *sum += vm;
        Ok(())
    }

    fn need(&self, sum: &f64, candidate: Option<&f64>) -> Result<f64> {
        Ok(sum + candidate.unwrap_or(&0.0))
    }
}

#[derive(Clone)]
pub(crate) struct ByRequests {
    pub(crate) overcommit: f64,
}

impl OwnSize for ByRequests {
    fn size(&self, vm: &Outlook<'_>) -> f64 {
        vm.request / self.overcommit
    }
}

#[derive(Clone)]
pub(crate) struct BySummedBounds(pub(crate) Risk);

impl OwnSize for BySummedBounds {
    fn size(&self, vm: &Outlook<'_>) -> f64 {
        vm.footprint.peak().bound(self.0)
    }
}

/// Borg's rule: the mean of the machine's load plus some standard deviations. It is given the
/// summed history of the very VMs in question, so it knows how they move together.
#[derive(Clone)]
pub(crate) struct NSigma {
    pub(crate) window: usize,
    pub(crate) sigmas: f64,
}

/// A window of loads, as its mean and the deviations from that.
#[derive(Clone)]
pub(crate) struct Centred {
    mean: f64,
    deviations: Vec<f64>,
    squares: f64,
}

impl Centred {
    fn squares_with(&self, other: &Self) -> f64 {
        let products = self.deviations.iter().zip(&other.deviations).map(|(a, b)| a * b);
        self.squares + 2.0 * products.sum::<f64>() + other.squares
    }
}

impl Sizing for NSigma {
    type Load = Centred;

    fn load(&self, vm: &Outlook<'_>) -> Centred {
        let window = &vm.past[vm.past.len().saturating_sub(self.window)..];
        let mean = window.iter().sum::<f64>() / window.len() as f64;
        let deviations: Vec<_> = window.iter().map(|load| load - mean).collect();
        Centred { mean, squares: deviations.iter().map(|size| size * size).sum(), deviations }
    }

    fn add(sum: &mut Centred, vm: &Centred) -> Result<()> {
        (sum.mean, sum.squares) = (sum.mean + vm.mean, sum.squares_with(vm));
        sum.deviations.iter_mut().zip(&vm.deviations).for_each(|(sum, size)| *sum += size);
        Ok(())
    }

    fn need(&self, sum: &Centred, candidate: Option<&Centred>) -> Result<f64> {
        let (mean, squares) = candidate
            .map_or((sum.mean, sum.squares), |vm| (sum.mean + vm.mean, sum.squares_with(vm)));
        Ok(mean + self.sigmas * (squares.max(0.0) / sum.deviations.len() as f64).sqrt())
    }
}

/// Knows the coming loads, and so shows how few machines any forecast could get by with.
#[derive(Clone)]
pub(crate) struct Clairvoyant;

impl Sizing for Clairvoyant {
    type Load = [f64; LEAD];

    fn load(&self, vm: &Outlook<'_>) -> Self::Load {
        vm.coming
    }

    fn add(sum: &mut Self::Load, vm: &Self::Load) -> Result<()> {
        sum.iter_mut().zip(vm).for_each(|(sum, load)| *sum += load);
        Ok(())
    }

    fn need(&self, sum: &Self::Load, candidate: Option<&Self::Load>) -> Result<f64> {
        let loads = sum.iter().zip(candidate.unwrap_or(&[0.0; LEAD]));
        Ok(loads.map(|(sum, load)| sum + load).fold(0.0, f64::max))
    }
}
