mod events;
mod tick;

use std::{
    borrow::Borrow,
    collections::BTreeMap,
    time::{Duration, SystemTime},
};

use events::Sharing;
use loadpred_core::{Error, Predictor, Result};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{AnyPredictor, Decision, Forecaster, Settings, Taken};

/// A [`Forecaster`] for each key. A key appears with its first reading.
///
/// Its members share one grid, so their steps coincide: at one-minute steps, each reading counts
/// for the nearest whole minute.
///
/// ```
/// use loadpred::{Fleet, Forecaster};
/// use std::time::{Duration, SystemTime};
///
/// let settings = Forecaster::builder(Duration::from_secs(60)).unit(100.0);
/// let mut fleet = Fleet::new(settings.build()?)?;
/// fleet.configure("db", &settings.risk(0.001).min(300.0))?;
///
/// let now = SystemTime::now();
/// let results = fleet.tick(now, [("web", 420.0), ("db", 80.0), ("cache", f64::NAN)]);
/// let units: Vec<_> = results.iter().map(|(_, result)| result.as_ref().ok()?.map(|d| d.units)).collect();
/// assert_eq!(units, [Some(6), Some(3), None]); // one bad reading fails one key
/// # Ok::<(), loadpred::Error>(())
/// ```
#[derive(Clone, Debug, Serialize)]
pub struct Fleet<K, P = AnyPredictor> {
    template: Box<Forecaster<P>>,
    members: BTreeMap<K, Box<Forecaster<P>>>,
    #[serde(skip)]
    sharing: Sharing<K>,
}

impl<K: Ord, P: Predictor + Clone> Fleet<K, P> {
    /// An empty fleet, whose new keys start as copies of `template`. Copies share its weights. A
    /// template that has taken readings is refused, since each key would inherit them.
    pub fn new(template: Forecaster<P>) -> Result<Self> {
        if template.last_decision().is_some() {
            return Err(Error::input(
                "the fleet's template",
                "it has taken readings; build a fresh one",
            ));
        }
        Ok(Self::empty(template))
    }

    /// The key's forecaster, which is made if it is new.
    pub fn entry(&mut self, key: K) -> &mut Forecaster<P> {
        self.members.entry(key).or_insert_with_key(|key| self.sharing.member(&self.template, key))
    }

    /// Gives a key its own settings. It keeps what it has learned of the load.
    pub fn configure(&mut self, key: K, settings: &Settings) -> Result<()> {
        self.change(key, |forecaster| forecaster.reconfigure(settings))
    }

    /// Changes the settings that new keys start with.
    pub fn configure_template(&mut self, settings: &Settings) -> Result<()> {
        self.template.reconfigure(settings)
    }

    /// Puts in a forecaster that was made elsewhere, such as one fitted to the key's history or one
    /// of another strategy. Its steps move onto the clock's, by half a step at most, and it takes up
    /// the fleet's calendar.
    pub fn insert(&mut self, key: K, mut forecaster: Forecaster<P>) {
        self.sharing.introduce(&mut forecaster, &self.template, &key);
        self.insert_boxed(key, Box::new(forecaster));
    }

    /// Takes one key's reading. A bad one changes nothing, and makes no key.
    pub fn observe(&mut self, key: K, time: SystemTime, load: f64) -> Result<Taken> {
        self.share_effects_hourly(time);
        self.change(key, |forecaster| forecaster.observe(time, load))
    }

    fn change<T>(
        &mut self,
        key: K,
        change: impl FnOnce(&mut Forecaster<P>) -> Result<T>,
    ) -> Result<T> {
        if let Some(member) = self.members.get_mut(&key) {
            return change(member);
        }
        let mut member = self.sharing.member(&self.template, &key);
        let result = change(&mut member)?;
        self.members.insert(key, member);
        Ok(result)
    }
}

#[cfg(feature = "run")]
impl Fleet<String> {
    /// A fleet whose members are all made elsewhere, so that its template serves only for its step.
    pub(crate) fn for_inserting(settings: &Settings) -> Result<Self> {
        Self::new(settings.build_with(&"last".parse::<crate::Builtin>()?)?)
    }
}

impl<K: Ord, P> Fleet<K, P> {
    pub(crate) fn empty(mut template: Forecaster<P>) -> Self {
        template.align_to_the_clock();
        Self { template: Box::new(template), members: BTreeMap::new(), sharing: Sharing::default() }
    }

    /// What new keys start as.
    pub fn template(&self) -> &Forecaster<P> {
        &self.template
    }

    /// A key's forecaster.
    pub fn get<Q: Ord + ?Sized>(&self, key: &Q) -> Option<&Forecaster<P>>
    where
        K: Borrow<Q>,
    {
        self.members.get(key).map(|member| &**member)
    }

    pub(crate) fn insert_boxed(&mut self, key: K, mut forecaster: Box<Forecaster<P>>) {
        forecaster.align_to_the_clock();
        self.members.insert(key, forecaster);
    }

    /// Takes a key out.
    pub fn remove<Q: Ord + ?Sized>(&mut self, key: &Q) -> Option<Forecaster<P>>
    where
        K: Borrow<Q>,
    {
        self.members.remove(key).map(|member| *member)
    }

    /// Drops the keys whose last reading is more than `idle` before `now`, and returns them. A key
    /// that has had no reading stays until it is removed.
    pub fn drop_idle(&mut self, now: SystemTime, idle: Duration) -> Vec<K> {
        let is_idle = |last: Decision| now.duration_since(last.time).is_ok_and(|age| age > idle);
        let dropped =
            self.members.extract_if(.., |_, member| member.last_decision().is_some_and(is_idle));
        dropped.map(|(key, _)| key).collect()
    }

    /// Every forecaster, in order of key.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&K, &Forecaster<P>)> {
        self.members.iter().map(|(key, member)| (key, &**member))
    }

    /// Every forecaster, in order of key. They are independent, so any thread may take any of them.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&K, &mut Forecaster<P>)> {
        self.members.iter_mut().map(|(key, member)| (key, &mut **member))
    }
}

impl<'de, K: Ord + Serialize + Deserialize<'de>, P: Deserialize<'de>> Deserialize<'de>
    for Fleet<K, P>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Saved<K: Ord, P> {
            template: Forecaster<P>,
            members: BTreeMap<K, Box<Forecaster<P>>>,
        }

        let Saved { template, members } = Saved::deserialize(deserializer)?;
        let mut fleet = Self { members, ..Self::restored(template) };
        fleet.members.values_mut().for_each(|member| member.align_to_the_clock());
        Ok(fleet)
    }
}
