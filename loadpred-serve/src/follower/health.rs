use std::time::SystemTime;

/// How following one load is going.
#[derive(Clone, Debug, Default)]
pub(crate) struct Health {
    /// Whether the last request brought it up to the present.
    pub(crate) is_up: bool,
    /// Whether it has ever been up.
    pub(crate) has_caught_up: bool,
    /// Whether it has ever been up, or has found that it can't be.
    pub(crate) is_ready: bool,
    /// Why it last failed, since it was last up.
    pub(crate) problem: Option<String>,
    pub(crate) queries: u64,
    pub(crate) query_failures: u64,
    pub(super) failures_in_a_row: u32,
    /// The series of the last page that were past the limit, or had bad terms or readings.
    pub(crate) refused_series: usize,
    pub(crate) save_failures: u64,
    pub(crate) saved_at: Option<SystemTime>,
}

impl Health {
    pub(super) fn succeeded(&mut self, is_up: bool) {
        (self.queries, self.failures_in_a_row, self.is_up) = (self.queries + 1, 0, is_up);
        if is_up {
            (self.has_caught_up, self.is_ready, self.problem) = (true, true, None);
        }
    }

    pub(super) fn failed(&mut self, problem: String) {
        self.queries += 1;
        self.query_failures += 1;
        self.failures_in_a_row = self.failures_in_a_row.saturating_add(1);
        (self.is_up, self.problem) = (false, Some(problem));
        // KEDA must hear of the failure, and one bad query must not keep the other loads from it.
        self.is_ready |= self.failures_in_a_row > 1;
    }

    /// Why it is not up.
    pub(crate) fn trouble(&self) -> Option<&str> {
        (!self.is_up).then(|| self.problem.as_deref().unwrap_or("it is reading the history"))
    }
}
