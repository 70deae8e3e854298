//! Weights, zero or more and summing to 1, under which the ranges' upper ends predict the load.
//!
//! Since the weights sum to 1, the merged error is the weighted sum of each range's own error. So
//! both fits take a row for each outcome, holding each range's upper end minus that outcome.

use loadpred_core::{Error, Ledger, Predictor, RangeEstimator, Result, Series, Target};
use microlp::{ComparisonOp, OptimizationDirection, Problem};
use ndarray::{Array1, Array2, Axis};

use super::feature::checked_confidence;

/// The simplex method's time grows faster than the square of the rows, so more are sampled.
const MAX_PROGRAMME_ROWS: usize = 1000;

/// Replays a history, and returns the rows at which every range and the outcome are known.
pub(crate) fn upper_errors(
    mut predictor: impl Predictor,
    mut parts: Vec<impl RangeEstimator>,
    target: Target,
    history: &Series,
) -> Vec<Vec<f64>> {
    let (mut ledger, outcomes) =
        (Ledger::new(target.horizon()), history.outcomes(target.horizon()));
    let row = |reading| {
        let matured = ledger.settle(reading);
        parts.iter_mut().for_each(|part| part.observe(reading, matured));
        predictor.observe(reading);
        let prediction = predictor.prediction()?;
        ledger.record(reading.index, prediction);
        let outcome = outcomes[(reading.index - history.indices().start) as usize];
        let errors = parts.iter().map(|part| Some(part.range(&prediction)?.upper - outcome));
        errors.map(|error| error.filter(|error| error.is_finite())).collect()
    };
    history.readings().filter_map(row).collect()
}

/// The errors as a matrix whose largest size is 1, which the solvers' tolerances suit.
fn scaled(errors: &[Vec<f64>]) -> Result<Array2<f64>> {
    let ranges = errors.first().map_or(0, Vec::len);
    let usable = |row: &Vec<f64>| row.len() == ranges && row.iter().all(|error| error.is_finite());
    if ranges == 0 || !errors.iter().all(usable) {
        return Err(failure("they need at least one outcome, with a finite error for each range"));
    }
    let largest =
        errors.iter().flatten().fold(f64::MIN_POSITIVE, |most, error| most.max(error.abs()));
    Ok(Array2::from_shape_fn((errors.len(), ranges), |(row, range)| errors[row][range] / largest))
}

fn failure(problem: impl std::fmt::Display) -> Error {
    Error::input("fitting the merge weights", problem)
}

/// The weights with the least squared error. A row of `errors` holds each range's upper end minus
/// one outcome.
pub fn least_squares_weights(errors: &[Vec<f64>]) -> Result<Vec<f64>> {
    // With a row of ones whose target is 1, the free solution is a multiple of the constrained one.
    let mut matrix = scaled(errors)?;
    matrix.push_row(Array1::ones(matrix.ncols()).view()).map_err(failure)?;
    let target = Array1::from_shape_fn(matrix.nrows(), |row| f64::from(row == errors.len()));
    let solution = non_negative_least_squares(&matrix, &target)?;
    Ok((&solution / solution.sum()).to_vec())
}

/// Lawson and Hanson's active-set method.
fn non_negative_least_squares(matrix: &Array2<f64>, target: &Array1<f64>) -> Result<Array1<f64>> {
    let mut solution = Array1::<f64>::zeros(matrix.ncols());
    let mut free: Vec<usize> = Vec::new();
    for _ in 0..3 * matrix.ncols() {
        let descent = matrix.t().dot(&(target - matrix.dot(&solution)));
        let held =
            (0..matrix.ncols()).filter(|column| !free.contains(column) && descent[*column] > 1e-12);
        let Some(steepest) = held.max_by(|&a, &b| descent[a].total_cmp(&descent[b])) else { break };
        free.push(steepest);
        loop {
            let trial = least_squares(matrix.select(Axis(1), &free), target.clone())?;
            // Go towards the trial until a weight reaches zero, and hold that one there.
            let negative = free.iter().zip(&trial).filter(|(_, trial)| **trial < 0.0);
            let shares = negative
                .map(|(&column, trial)| (solution[column] / (solution[column] - trial), column));
            let blocked = shares.min_by(|a, b| a.0.total_cmp(&b.0));
            for (&column, trial) in free.iter().zip(&trial) {
                solution[column] +=
                    blocked.map_or(1.0, |(share, _)| share) * (trial - solution[column]);
            }
            let Some((_, column)) = blocked else { break };
            solution[column] = 0.0;
            free.retain(|&other| other != column);
        }
    }
    Ok(solution)
}

/// By LAPACK's singular value decomposition.
#[cfg(feature = "lapack")]
fn least_squares(matrix: Array2<f64>, target: Array1<f64>) -> Result<Array1<f64>> {
    use ndarray_linalg::LeastSquaresSvdInto;
    Ok(matrix.least_squares_into(target).map_err(failure)?.solution)
}

/// By a QR decomposition in Rust.
#[cfg(not(feature = "lapack"))]
fn least_squares(matrix: Array2<f64>, target: Array1<f64>) -> Result<Array1<f64>> {
    use linfa_linalg::qr::LeastSquaresQrInto;
    let solution = matrix.least_squares_into(target.insert_axis(Axis(1))).map_err(failure)?;
    Ok(solution.remove_axis(Axis(1)))
}

/// The weights with the least pinball loss at `confidence`, on at most 1,000 evenly spaced rows. A
/// row of `errors` holds each range's upper end minus one outcome.
pub fn pinball_weights(errors: &[Vec<f64>], confidence: f64) -> Result<Vec<f64>> {
    let risk = 1.0 - checked_confidence(confidence)?;
    let sample: Vec<_> =
        errors.iter().step_by(errors.len().div_ceil(MAX_PROGRAMME_ROWS).max(1)).cloned().collect();
    let errors = scaled(&sample)?;

    // An error's loss is risk·error + max(−error, 0), and the second term is a variable.
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let totals = errors.sum_axis(Axis(0));
    let weights: Vec<_> =
        totals.iter().map(|total| problem.add_var(risk * total, (0.0, 1.0))).collect();
    problem.add_constraint(weights.iter().map(|&weight| (weight, 1.0)), ComparisonOp::Eq, 1.0);
    for row in errors.rows().into_iter().filter(|row| row.iter().any(|&error| error < 0.0)) {
        let shortfall = problem.add_var(1.0, (0.0, f64::INFINITY));
        let terms = weights.iter().copied().zip(row.iter().copied()).chain([(shortfall, 1.0)]);
        problem.add_constraint(terms, ComparisonOp::Ge, 0.0);
    }
    let solution = problem.solve().map_err(failure)?.into_solution();
    let solution = solution.map_err(|_| failure("the solver stopped early"))?;
    Ok(weights.iter().map(|&weight| solution[weight].max(0.0)).collect())
}
