use std::ops::Range;

use crate::{Error, Influence, Prediction, Reading, Result, Target};

/// Follows one series and answers one [`Target`].
///
/// The first two methods are enough. A wrapper of a predictor is a predictor, which is how bounds
/// are added.
pub trait Predictor {
    /// Takes the next reading. Its time should grow with neither history nor gaps.
    fn observe(&mut self, reading: Reading<'_>);

    /// The answer to its own target, as of the last reading. `None` until there is enough history.
    fn prediction(&self) -> Option<Prediction>;

    /// The answer to another lead or risk at the same step, from the same readings. The default
    /// always refuses.
    fn answer(&self, target: Target) -> Result<Option<Prediction>> {
        let _ = target;
        Err(Error::setting("strategy", "this predictor answers only the lead it was built for"))
    }

    /// Makes another lead or risk its own from the next reading on, keeping what it knows of the
    /// load. The step stays the same. On an error nothing changes; the default always refuses.
    fn retarget(&mut self, target: Target) -> Result<()> {
        let _ = target;
        Err(Error::setting("strategy", "this predictor has no `retarget`, so build a new one"))
    }

    /// Whether it has [`revise`](Self::revise).
    ///
    /// A live step's load can change until the next step begins. A predictor that can revise is
    /// shown the step at once. Any other is shown it when it ends, and a copy answers until then.
    fn can_revise(&self) -> bool {
        false
    }

    /// Takes `reading` in place of the last one, which was for the same step. The result must be
    /// what observing this one alone would have given.
    fn revise(&mut self, reading: Reading<'_>) {
        let _ = reading;
    }

    /// Unlearns the readings whose [`local_seconds`](Reading::local_seconds) are in this range, as
    /// far as it can. The default keeps them.
    fn forget(&mut self, local_seconds: Range<i64>) {
        let _ = local_seconds;
    }

    /// Takes a reading of a history, when its prediction is not needed until `to_come` more steps
    /// have followed. It may leave out work that would have faded by then, and have no prediction
    /// in the meantime. The reading is never revised. The default observes it.
    ///
    /// With no steps to come, the prediction must be the one that observing would give. A backtest
    /// gives the readings after its history in that way.
    fn skim(&mut self, reading: Reading<'_>, to_come: usize) {
        let _ = to_come;
        self.observe(reading);
    }

    /// Gives each of several predictors its next reading, so that they can share work. Each must
    /// end up exactly as if it had observed its reading alone, which is what the default does.
    fn observe_together(batch: &mut [(&mut Self, Reading<'_>)])
    where
        Self: Sized,
    {
        batch.iter_mut().for_each(|(predictor, reading)| predictor.observe(*reading));
    }

    /// The known event that bears on its prediction. Only a calendar's wrapper has one.
    fn influence(&self) -> Option<Influence> {
        None
    }
}

/// Implements the methods of [`Predictor`] that take `self` by passing them on, inside an `impl`
/// block.
///
/// The arguments are a name for `self`, and the predictor to pass it to.
///
/// ```
/// use loadpred_core::{Last, Predictor, forward_predictor};
///
/// struct Named(String, Last);
///
/// impl Predictor for Named {
///     forward_predictor!(this => this.1);
/// }
/// ```
#[macro_export]
macro_rules! forward_predictor {
    ($this:ident => $inner:expr) => {
        fn observe(&mut self, reading: $crate::Reading<'_>) {
            let $this = self;
            $inner.observe(reading);
        }

        fn prediction(&self) -> Option<$crate::Prediction> {
            let $this = self;
            $inner.prediction()
        }

        fn answer(&self, target: $crate::Target) -> $crate::Result<Option<$crate::Prediction>> {
            let $this = self;
            $inner.answer(target)
        }

        fn retarget(&mut self, target: $crate::Target) -> $crate::Result<()> {
            let $this = self;
            $inner.retarget(target)
        }

        fn can_revise(&self) -> bool {
            let $this = self;
            $inner.can_revise()
        }

        fn revise(&mut self, reading: $crate::Reading<'_>) {
            let $this = self;
            $inner.revise(reading);
        }

        fn forget(&mut self, local_seconds: ::std::ops::Range<i64>) {
            let $this = self;
            $inner.forget(local_seconds);
        }

        fn skim(&mut self, reading: $crate::Reading<'_>, to_come: usize) {
            let $this = self;
            $inner.skim(reading, to_come);
        }

        fn influence(&self) -> Option<$crate::Influence> {
            let $this = self;
            $inner.influence()
        }
    };
}

/// Passes a [batch](Predictor::observe_together) of wrappers on to the predictors inside them.
///
/// `open` gives a wrapper's predictor and the reading to show it. Where the wrapper holds something
/// else, `open` shows it the reading itself, and gives `None`.
pub fn observe_inside<'r, W, P: Predictor>(
    batch: &mut [(&mut W, Reading<'r>)],
    mut open: impl for<'w> FnMut(&'w mut W, Reading<'r>) -> Option<(&'w mut P, Reading<'r>)>,
) {
    let mut inner = Vec::with_capacity(batch.len());
    inner.extend(batch.iter_mut().filter_map(|(wrapper, reading)| open(wrapper, *reading)));
    P::observe_together(&mut inner);
}

impl<P: Predictor + ?Sized> Predictor for Box<P> {
    forward_predictor!(this => **this);
}

impl<P: Predictor + ?Sized> Predictor for &mut P {
    forward_predictor!(this => **this);
}
