//! Format 1: `loadpred`, the version as two bytes, the kind's name and the value in postcard, and
//! a CRC-32 of all that.
//!
//! The types here have the fields that it stored, in its order. A type that is not here still has
//! them in that order, apart from those that it reads as [`tagged::added`](super::tagged::added).
//! `loadpred-auto` has the same kind of module for its own memory.

use std::collections::BTreeMap;

use loadpred_core::{Planner, Target, Timestamp, saved::Context};
use loadpred_events::Scheduled;
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    frames::checked,
    records::{DAMAGED, MAGIC, decode, ensure_kind},
};
use crate::{
    AnyPredictor, Decision, SameStep, StrategyName,
    forecaster::{Clock, OpenStep, State, Tally},
};

pub(super) fn read<T: DeserializeOwned>(bytes: &[u8], wanted: &str) -> Result<T, String> {
    let body = checked(bytes).and_then(|bytes| bytes.get(MAGIC.len() + 2..)).ok_or(DAMAGED)?;
    let (kind, value) = postcard::take_from_bytes::<&str>(body).map_err(|_| DAMAGED)?;
    ensure_kind(&kind.replace("built-in strategy", "any strategy"), wanted)?;
    decode(&mut Context::of_format_1(), value, kind)
}

#[derive(Deserialize)]
pub(crate) struct Forecaster<P> {
    target: Target,
    same_step: SameStep,
    clock: Clock,
    predictor: P,
    observed: Option<i64>,
    open: Option<OpenStep>,
    tally: Tally,
    planner: Planner,
    decision: Option<Decision>,
}

impl<P> From<Forecaster<P>> for crate::Forecaster<P> {
    fn from(old: Forecaster<P>) -> Self {
        let Forecaster {
            target, same_step, clock, observed, open, tally, planner, decision, ..
        } = old;
        let advice = None;
        let state =
            State { target, same_step, clock, observed, open, tally, planner, decision, advice };
        Self { predictor: Scheduled::new(old.predictor), state }
    }
}

#[derive(Deserialize)]
pub(crate) struct Model {
    _name: StrategyName,
    predictors: BTreeMap<String, AnyPredictor>,
    trained_until: Timestamp,
}

impl From<Model> for crate::Model {
    fn from(Model { predictors, trained_until, .. }: Model) -> Self {
        Self { predictors, trained_until }
    }
}
