pub(crate) mod backtest;
pub(crate) mod forecast;
pub(crate) mod inspect;
pub(crate) mod outlook;
pub(crate) mod sites;
pub(crate) mod standings;
pub(crate) mod train;
