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

    /// The known event that bears on its prediction. Only a calendar's wrapper has one.
    fn influence(&self) -> Option<Influence> {
        None
    }
}

/// Implements every method of [`Predictor`] by passing it on, inside an `impl` block.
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

        fn influence(&self) -> Option<$crate::Influence> {
            let $this = self;
            $inner.influence()
        }
    };
}

impl<P: Predictor + ?Sized> Predictor for Box<P> {
    forward_predictor!(this => **this);
}

impl<P: Predictor + ?Sized> Predictor for &mut P {
    forward_predictor!(this => **this);
}
